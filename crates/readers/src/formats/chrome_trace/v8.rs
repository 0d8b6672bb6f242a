//! The samples of V8's profiler in a DevTools recording. They are a `.cpuprofile` for each thread, cut into chunks: see
//! `SamplesHandler.ts` in the DevTools front end.

use super::event::{Id, ThreadKey, Threads, TraceEvent};
use crate::common::scalar::Scalar;
use crate::formats::cpuprofile::{self, FrameLimit, Functions, Recording, Tree};
use hashbrown::HashMap;
use profscope_model::profile::Builder;
use profscope_model::{Result, limits};
use serde::Deserialize;

#[derive(Deserialize)]
struct Arguments {
    data: Option<Data>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    source: Scalar,
    cpu_profile: Recording,
    time_deltas: Vec<f64>,
}

/// Who started a profiler. If two ran on one thread at once, the one that is later in this enum is read.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// The page, with `new Profiler()`. It samples seldom, and only the page's own scripts.
    Page,
    #[default]
    Other,
    /// The recording of the trace.
    Trace,
}

struct V8Profile {
    thread: ThreadKey,
    /// Whether the `Profile` event was seen. Without it the start is unknown, and `thread` is merely the chunks'
    /// writer.
    has_start: bool,
    has_unreadable_chunk: bool,
    source: Source,
    recording: Recording,
}

impl V8Profile {
    fn new(thread: ThreadKey) -> Self {
        Self {
            thread,
            has_start: false,
            has_unreadable_chunk: false,
            source: Source::default(),
            recording: Recording::default(),
        }
    }

    fn end_time(&self) -> f64 {
        self.recording.start_time + self.recording.starts.iter().max().unwrap_or(0) as f64
    }
}

/// A profile that has samples, and is not damaged.
pub(super) struct Sound<'a> {
    profile: &'a V8Profile,
    tree: Tree<'a>,
}

#[derive(Default)]
pub(super) struct V8Profiles {
    list: Vec<V8Profile>,
    /// The index into `list` by process and profile id. The thread is no key: another thread writes the chunks.
    places: HashMap<(Id, String), usize>,
}

impl V8Profiles {
    /// Takes a `Profile`, a `ProfileChunk`, or a whole `CpuProfile` of Chrome before version 69.
    pub fn take(&mut self, name: &str, event: &TraceEvent) -> Result<()> {
        if event.args.is_none() {
            return Ok(());
        }
        limits::PARTS.check(self.list.len() as u64)?;
        let profile = self.profile_of(name, event);
        let Some(Arguments { data }) = event.args() else {
            profile.has_unreadable_chunk = true;
            return Ok(());
        };
        let Some(mut data) = data else {
            return Ok(());
        };
        let recording = &mut profile.recording;
        if name == "CpuProfile" {
            *recording = data.cpu_profile;
            profile.has_start = true;
            return Ok(());
        }
        if name == "Profile" {
            profile.thread = event.thread();
            profile.has_start = true;
            profile.source = match &*data.source.text() {
                "SelfProfiling" => Source::Page,
                "Internal" => Source::Trace,
                _ => Source::Other,
            };
            recording.start_time = data.start_time.or(event.time.number()).unwrap_or(0.0);
        }
        recording.nodes.append(&mut data.cpu_profile.nodes);
        for id in data.cpu_profile.samples.iter() {
            recording.samples.push(id);
        }
        for delta in data.time_deltas {
            recording.starts.push_delta(delta);
        }
        Ok(())
    }

    fn profile_of(&mut self, name: &str, event: &TraceEvent) -> &mut V8Profile {
        let (thread, next) = (event.thread(), self.list.len());
        let place = if name == "CpuProfile" {
            next
        } else {
            let key = (thread.process.clone(), event.id.text());
            *self.places.entry(key).or_insert(next)
        };
        if place == next {
            self.list.push(V8Profile::new(thread));
        }
        &mut self.list[place]
    }

    /// Returns the usable profiles, and warns of damaged ones. A trace whose buffer ran full has lost its first chunks.
    pub fn sound_ones(&mut self, out: &mut Builder) -> Vec<Sound<'_>> {
        let recordings = self.list.iter_mut().map(|profile| &mut profile.recording);
        for recording in recordings.filter(|recording| !recording.nodes.is_empty()) {
            let gaps = cpuprofile::fill_gaps(recording);
            if gaps.lacks_callers {
                out.mark_stacks_as_cut();
            }
            if gaps.lacks_callers || gaps.lacks_sampled_nodes {
                out.warn_file_incomplete(
                    "The trace has lost some of its JavaScript stacks. Their samples lack their callers, or are in no function.",
                );
            }
        }
        let mut sound = Vec::new();
        for profile in &self.list {
            let is_readable = !profile.has_unreadable_chunk;
            if is_readable && profile.recording.samples.is_empty() {
                continue;
            }
            match Tree::of(&profile.recording) {
                Ok(tree) if is_readable => sound.push(Sound { profile, tree }),
                _ => out.warn_file_incomplete(
                    "The JavaScript samples of a thread are damaged or lack their stacks, and are left out.",
                ),
            }
        }
        sound
    }
}

/// By profile: whether a better one sampled its thread at the same time. Both together would count that time twice.
fn find_repeats(profiles: &[Sound]) -> Vec<bool> {
    let profile = |at: usize| profiles[at].profile;
    let rank = |at: usize| (profile(at).source, profile(at).recording.samples.count());
    let start_time = |at: usize| profile(at).recording.start_time;
    let end_times: Vec<_> = profiles
        .iter()
        .map(|each| each.profile.end_time())
        .collect();
    let mut by_start: Vec<_> = (0..profiles.len())
        .filter(|&at| profile(at).has_start)
        .collect();
    by_start.sort_by(|&a, &b| start_time(a).total_cmp(&start_time(b)));
    let mut is_repeat = vec![false; profiles.len()];
    let mut last_kept = HashMap::new();
    for at in by_start {
        let kept = last_kept.entry(&profile(at).thread).or_insert(at);
        let overlaps = *kept != at && start_time(at) < end_times[*kept];
        if overlaps && rank(at) <= rank(*kept) {
            is_repeat[at] = true;
        } else {
            is_repeat[*kept] = overlaps;
            *kept = at;
        }
    }
    is_repeat
}

pub(super) fn write(profiles: &[Sound], threads: &mut Threads, out: &mut Builder) -> Result<()> {
    cpuprofile::add_both_events(out);
    let mut functions = Functions::default();
    for (Sound { profile, tree }, is_repeat) in profiles.iter().zip(find_repeats(profiles)) {
        if is_repeat {
            out.fact(
                "Left out",
                "the samples of a second profiler that ran on the same thread",
            );
            continue;
        }
        let track = threads.start_part(&profile.thread, out).track;
        cpuprofile::add_recording(tree, &mut functions, track, out)?;
    }
    FrameLimit::OF_SAMPLES.check(out);
    Ok(())
}
