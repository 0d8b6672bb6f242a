//! What the profiles of Go's runtime mean, but do not state.

use super::tables::{Fields, Tables, Value, decode};
use crate::common::roots::{self, Stack};
use profscope_model::profile::{Meaning, Profile};
use profscope_pprof_messages::{Sample, field};

/// The events that Go's runtime counts from the start of the process.
pub(super) const CUMULATIVE: [&str; 6] = [
    "alloc_objects",
    "alloc_space",
    "contentions",
    "delay",
    "mutex_contentions",
    "mutex_delay",
];
/// Up to Go 1.22, stacks end at 64 frames in a CPU profile and at 32 in the others. Since then they end at 128.
const DEPTHS_OF_CPU_PROFILE: [usize; 2] = [64, 128];
const OTHER_DEPTHS: [usize; 2] = [32, 128];
/// After the cut, Go adds the functions that the last frame is inlined into.
const MOST_ADDED_FRAMES: usize = 3;
/// Go removes up to this many of the allocator's frames from a stack of a heap profile.
const MOST_REMOVED_FRAMES: usize = 6;

/// The block profile has the stacks of those who waited, and the mutex profile the stacks of those who made them wait.
/// Go gives both the same sample types, but their sum would mean nothing.
pub(in crate::formats) fn name_in_mutex_profile(sample_type: &str) -> Option<&'static str> {
    match sample_type {
        "contentions" => Some("mutex_contentions"),
        "delay" => Some("mutex_delay"),
        _ => None,
    }
}

/// Whose stacks an event of a block or mutex profile has.
pub(super) fn meaning_of(event: &str) -> Meaning {
    match event {
        "delay" => Meaning::Waiters,
        "mutex_delay" => Meaning::Holders,
        _ => Meaning::Plain,
    }
}

/// Whether a stack that ends in this function is from a mutex profile.
pub(in crate::formats) fn is_unlock(name: &str) -> bool {
    let is_of_sync = name.trim_start_matches("internal/").starts_with("sync.");
    is_of_sync && name.ends_with("Unlock")
        || ["runtime.unlock", "runtime._LostContendedRuntimeLock"].contains(&name)
}

pub(super) fn is_mutex_profile(bytes: &[u8], tables: &Tables) -> bool {
    let innermost_name = |sample: &[u8]| {
        let sample: Sample = decode(sample).ok()?;
        let line = tables
            .locations
            .get(sample.locations.first()?)?
            .lines
            .first()?;
        tables.text(tables.functions.get(&line.function)?.name).ok()
    };
    let mut names = tables
        .sample_types
        .iter()
        .flat_map(|kind| tables.text(kind.name));
    names.any(|name| name_in_mutex_profile(&name).is_some())
        && (Fields { rest: bytes }).any(|field| match field {
            (field::SAMPLE, Value::Bytes(sample)) => {
                innermost_name(sample).is_some_and(|name| is_unlock(&name))
            }
            _ => false,
        })
}

pub(super) fn is_of_go(profile: &Profile) -> bool {
    let mut files = profile.functions.iter().map(|function| function.file);
    files.any(|file| profile.path(file).is_some_and(|file| file.ends_with(".go")))
}

/// Go marks no stack as cut, and a goroutine may start in any function. So a cut shows only in that the deepest stacks
/// end at the limit, or end near it in a function that has a caller elsewhere.
pub(super) fn has_cut_stacks(profile: &Profile) -> bool {
    let stacks = roots::of_frames(profile);
    let has_caller = roots::have_callers(profile);
    let is_of_cpu = profile.events.iter().any(|event| event.name == "cpu");
    let limits = if is_of_cpu {
        DEPTHS_OF_CPU_PROFILE
    } else {
        OTHER_DEPTHS
    };
    let deepest = stacks.iter().map(|stack| stack.depth).max().unwrap_or(0);
    let Some(limit) = limits
        .into_iter()
        .find(|limit| deepest <= limit + MOST_ADDED_FRAMES)
    else {
        return false;
    };
    let leaves = profile.parts.iter().flat_map(|part| part.stacks.ids());
    leaves
        .map(|&leaf| stacks[leaf as usize])
        .any(|Stack { root, depth }| {
            profile.name(root) != "runtime.main"
                && (depth == limit
                    || depth + MOST_REMOVED_FRAMES >= limit && has_caller[root.index()])
        })
}
