//! Recognises stacks that lack their outer frames, in files that do not say so.
//!
//! Every profiler keeps only so many frames of a stack, and drops the outer ones. What called the first frame that is
//! left then seems cheaper than it is. A whole stack starts where a thread does, at a function that nothing calls. So a
//! stack is suspect if it starts at a function that does have a caller elsewhere, or if it is as deep as a usual limit.

use super::roots::{self, Stack};
use profscope_model::names::{is_address, may_start_thread};
use profscope_model::profile::{Evidence, Profile, Warning, WarningKind};

/// The default depth limits of JFR (64), perf and bpftrace (127), V8 (255) and async-profiler (2048). Some are also
/// listed plus one, because folded stacks may start with an extra frame for the program's name.
const USUAL_LIMITS: [usize; 7] = [64, 127, 128, 255, 256, 2048, 2049];
/// No profiler cuts stacks at a smaller depth than this, unless it is told to.
const LOWEST_LIMIT: usize = 8;
/// A stack may be at the limit if it has this share of the greatest depth. Inlined functions do not count towards a
/// limit, so the stacks that were cut differ in depth.
const NEARLY_DEEPEST: f64 = 0.75;
/// Stacks that look cut by a depth limit are reported if they hold more than this share of the cost.
const LEAST_AT_LIMIT: f64 = 0.01;
/// Stacks that look cut at any depth are reported above this share. It is higher because nearly every recording has a
/// few such stacks, for example where unwinding failed.
const LEAST_BROKEN: f64 = 0.05;

const WARNING: &str = "Some stacks seem to lack their outer frames, so inclusive costs are lower bounds. \
    A profiler drops those of a stack that is too deep for it, or that it cannot unwind.";

/// What is known of a function that stacks may start at.
#[derive(Clone, Copy, Default)]
struct Root {
    /// Threads may start in this function, so a stack that starts here is whole.
    is_whole: bool,
    is_called: bool,
    is_called_from_other_root: bool,
    least_depth: Option<usize>,
}

/// Marks the profile's stacks as cut, and warns, if they look so.
pub(crate) fn recognise(profile: &mut Profile) {
    let capabilities = profile.capabilities;
    let is_known =
        capabilities.has_cut_stacks || capabilities.knows_cut_stacks || profile.has_every_call();
    if capabilities.evidence == Evidence::Stacks && !is_known && look_cut(profile) {
        profile.capabilities.has_cut_stacks = true;
        profile.notes.warnings.push(Warning {
            kind: WarningKind::Caution,
            line: None,
            message: WARNING.into(),
        });
    }
}

fn look_cut(profile: &Profile) -> bool {
    let mut roots = vec![Root::default(); profile.functions.len()];
    let stacks = roots::of_frames(profile);
    for (frame, stack) in profile.frames.iter().zip(&stacks) {
        if frame.parent.is_some() {
            let root = &mut roots[frame.function.index()];
            root.is_called = true;
            root.is_called_from_other_root |= stack.root != frame.function;
        }
    }
    let mut greatest_depth = 0;
    for &leaf in profile.parts.iter().flat_map(|part| part.stacks.ids()) {
        let Stack { root, depth } = stacks[leaf as usize];
        let least = roots[root.index()].least_depth.get_or_insert(depth);
        *least = depth.min(*least);
        greatest_depth = depth.max(greatest_depth);
    }
    for (id, root) in profile.function_ids().zip(&mut roots) {
        if root.least_depth.is_some() {
            let name = profile.name(id);
            root.is_whole = may_start_thread(name);
            // All code without a name counts as one function, so its callers elsewhere say nothing.
            if root.is_whole || is_address(name) || name.starts_with(['[', '?']) {
                (root.is_called, root.is_called_from_other_root) = (false, false);
            }
        }
    }

    let is_deep_orphan = |root: Root| root.is_called && root.least_depth >= Some(LOWEST_LIMIT);
    let is_at_limit = |stack: Stack| {
        let root = roots[stack.root.index()];
        let is_deepest = stack.depth == greatest_depth && !root.is_whole;
        is_deepest && USUAL_LIMITS.contains(&greatest_depth)
            || is_deep_orphan(root) && stack.depth as f64 >= NEARLY_DEEPEST * greatest_depth as f64
    };
    (0..profile.events.len()).any(|event| {
        let (mut all, mut at_limit, mut broken) = (0.0, 0.0, 0.0);
        for (leaf, cost) in profile
            .parts
            .iter()
            .flat_map(|part| part.stacks.column(event))
        {
            let (stack, cost) = (stacks[leaf], (cost as f64).abs());
            all += cost;
            if is_at_limit(stack) {
                at_limit += cost;
            }
            let root = roots[stack.root.index()];
            if root.is_called_from_other_root || is_deep_orphan(root) {
                broken += cost;
            }
        }
        at_limit > LEAST_AT_LIMIT * all || broken > LEAST_BROKEN * all
    })
}
