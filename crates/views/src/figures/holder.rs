//! The own function that holds the lock which another waits for.

use crate::figures::scene::Scene;
use crate::figures::time_split::{Owner, TimeSplit};
use hashbrown::HashMap;
use profscope_analysis::{Holding, holdings};
use profscope_model::profile::{FrameId, FunctionId, State, TimeRange};

/// A holder is named if it explains this share of the waiters' time. A guessed one must explain more.
const LEAST_OF_NAMED: f64 = 0.5;
const LEAST_OF_GUESSED: f64 = 0.6;
/// Of a recording with more stints, only a stretch around the longest wait is searched, which bounds time and memory.
const MOST_STINTS: f64 = 200_000.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Holder {
    /// The last own function on the holder's stack.
    pub function: FunctionId,
    /// The own function that called it. The lock is often taken there.
    pub caller: Option<FunctionId>,
    pub state: State,
    /// Whether the waiters' function is on the holder's stack too, as it is for a synchronised method.
    pub is_within_waiter: bool,
    /// Whether the file names the holder's thread.
    pub is_named: bool,
}

/// `split` is that of the scene's `after` operand. Holders are sought in all threads, whichever are chosen.
pub(crate) fn holder(scene: &Scene, split: &TimeSplit, waiter: Owner) -> Option<Holder> {
    let operand = &scene.projection.operands.after;
    let profile = operand.profile(scene.data);
    let spent = split.spent_by(waiter, State::Lock);
    let run = profile.parts[spent.part].run;
    let parts = &profile.parts_by_run()[run.index()];
    let span = profile.timeline.as_ref()?.span_of(run, parts);
    let reach =
        (span.length() as f64 * (MOST_STINTS / split.stint_count as f64).min(2.0) / 2.0) as i64;
    let near = TimeRange {
        from: spent.longest.from - reach,
        to: spent.longest.to + reach,
    };
    let range = operand
        .ranges()
        .into_iter()
        .find(|range| range.contains(spent.longest.from))?
        .intersection(near);

    let frames = profile.sampled_frames();
    let stack =
        |leaf: FrameId| std::iter::successors(Some(leaf), |frame| frames[frame.index()].parent);
    let passes_waiter = |leaf| {
        matches!(waiter, Owner::Own(_))
            && stack(leaf).any(|frame| split.owner_of(Some(frame)) == waiter)
    };
    // Where the waiters are held up by the only thread that runs, that thread is the holder, whatever it runs.
    let may_hold = |leaf| passes_waiter(leaf) || split.worker_count == 1;
    let (mut votes, mut in_all) = (HashMap::<Holder, f64>::new(), 0.0);
    for (Holding { waiter: leaf, deed }, time) in holdings(profile, parts, range, may_hold) {
        if split.owner_of(Some(leaf)) != waiter {
            continue;
        }
        in_all += time as f64;
        if let Some(deed) = deed
            && let Owner::Own(function) = split.owner_of(Some(deed.leaf))
        {
            let holder = Holder {
                function,
                caller: stack(deed.leaf).find_map(|frame| match split.owner_of(Some(frame)) {
                    Owner::Own(caller) if caller != function => Some(caller),
                    _ => None,
                }),
                state: deed.state,
                is_within_waiter: passes_waiter(deed.leaf),
                is_named: deed.is_named,
            };
            *votes.entry(holder).or_default() += time as f64;
        }
    }
    let (holder, time) = votes
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)))?;
    (time
        >= in_all
            * if holder.is_named {
                LEAST_OF_NAMED
            } else {
                LEAST_OF_GUESSED
            })
    .then_some(holder)
}
