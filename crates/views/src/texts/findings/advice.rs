//! The remedy for a library call, where three things speak for one: a telling word in a name within the call, a large
//! share of the cost, and signs that the work is repeated.

use super::wording::{count, roughly};
use crate::figures::hot_spots::HotSpots;
use crate::figures::own_code::work_of;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::roles::Role;
use crate::selection::cut::in_profile;
use crate::selection::transforms::Transforms;
use profscope_analysis::{InnerCost, LibraryCall};
use profscope_model::names::{COLLECTOR, Overhead, Work};
use profscope_model::profile::{FunctionId, Layer, Unit};

const LEAST_SHARE: f64 = 0.2;
/// Constructing objects is what many healthy programs do, so it must have more. Where its calls are not counted, nothing
/// tells set-up from a small value, so it must have more still.
const LEAST_SHARE_OF_CONSTRUCTOR: f64 = 0.3;
const LEAST_SHARE_OF_UNCOUNTED_CONSTRUCTOR: f64 = 0.5;
/// A constructor that takes less than this many nanoseconds, or events, a call makes a value and sets nothing up.
const LEAST_OF_SET_UP: f64 = 50_000.0;
/// Where nothing shows that the work is repeated, it must have this share.
const LEAST_SHARE_UNCOUNTED: f64 = 0.4;
/// The work must also be this share of its library call.
const LEAST_OF_CALL: f64 = 0.3;
const FEWEST_CALLS: i64 = 100;
const FEWEST_STRETCHES: usize = 8;

pub(super) struct Remedy {
    pub call: LibraryCall,
    pub evidence: Option<Draft>,
    pub advice: String,
}

/// `inner` is what runs within `call`, the costliest first.
pub(super) fn remedy(
    scene: &Scene,
    hot: &HotSpots,
    call: &LibraryCall,
    inner: &[InnerCost],
) -> Option<Remedy> {
    // Every byte is some function's, so a share of a heap says nothing of what is needless.
    if scene.scale.unit == Unit::Bytes {
        return None;
    }
    let share = |inner: &InnerCost| inner.inclusive as f64 / hot.shown;
    let large: Vec<_> = inner
        .iter()
        .filter(|inner| {
            share(inner) >= LEAST_SHARE
                && inner.inclusive as f64 >= LEAST_OF_CALL * call.cost as f64
        })
        .collect();
    let saving = |cost| format!("That could save about {}.", roughly(scene, cost));
    if let Some(lock) = large.iter().find(|inner| {
        scene.data.packages().role(inner.function) == Role::Overhead(Overhead::Locking)
    }) {
        return Some(Remedy {
            call: *call,
            evidence: Some("That is the cost of a lock".into()),
            advice: format!(
                "Take the lock less often, or do the slow work outside it. {}",
                saving(lock.inclusive)
            ),
        });
    }
    let works: Vec<_> = large
        .into_iter()
        .filter_map(|inner| Some((work_of(scene, inner.function)?, inner)))
        .collect();
    if works.iter().any(|(work, _)| *work == Work::Import) {
        return None;
    }
    let remedy = |&(work, inner): &(Work, &InnerCost)| {
        let advice = match work {
            Work::Compile => {
                "If it compiles the same thing again and again, compile that once and keep the result."
            }
            Work::Connect => "Keep the connection open, or use a pool.",
            Work::Query => "If these are small queries, one for each row, do them all in one.",
            Work::DeepCopy => "Share the value, or copy only the part that changes.",
            Work::Construct
                if inner.function == call.entry && is_set_up(scene, inner, share(inner)) =>
            {
                "If it builds the same object again and again, build that once and keep it."
            }
            Work::Construct | Work::Import => return None,
        };
        // With a query go the steps that build it and read its result.
        let saved = if work == Work::Query {
            call.cost
        } else {
            inner.inclusive
        };
        let name = Draft::function(inner.function);
        let evidence = match repetition(scene, call, inner.function) {
            Repetition::Calls(calls @ FEWEST_CALLS..) => Some(
                Draft::from("It runs ")
                    .then(name)
                    .text(format!(" {} times", count(calls))),
            ),
            Repetition::Stretches(stretches @ FEWEST_STRETCHES..) => Some(
                Draft::from("It runs ")
                    .then(name)
                    .text(format!(" at least {} times", count(stretches as i64))),
            ),
            // Only advice that starts with "if" may do without a count.
            Repetition::Unknown
                if work == Work::Compile
                    && (share(inner) >= LEAST_SHARE_UNCOUNTED || inner.function != call.entry)
                    && scene.data.packages().role(call.caller) != Role::Main =>
            {
                (inner.function != call.entry).then(|| {
                    name.text(format!(
                        " has {}",
                        scene.scale.marked_percent(inner.inclusive, inner.accuracy)
                    ))
                })
            }
            _ => return None,
        };
        Some(Remedy {
            call: *call,
            evidence,
            advice: format!("{advice} {}", saving(saved)),
        })
    };
    // A constructor's name says least, so any other word within it goes first.
    let (constructors, others): (Vec<_>, Vec<_>) = works
        .into_iter()
        .partition(|(work, _)| *work == Work::Construct);
    others.iter().chain(&constructors).find_map(remedy)
}

fn is_set_up(scene: &Scene, constructor: &InnerCost, share: f64) -> bool {
    let node = scene.graph.node(constructor.function);
    match node.inclusive.zip(node.calls.filter(|&calls| calls > 0)) {
        Some((cost, calls)) => {
            let price = cost as f64 / calls as f64;
            share >= LEAST_SHARE_OF_CONSTRUCTOR
                && scene.scale.nanoseconds(price).unwrap_or(price) >= LEAST_OF_SET_UP
        }
        None => share >= LEAST_SHARE_OF_UNCOUNTED_CONSTRUCTOR,
    }
}

enum Repetition {
    Calls(i64),
    /// The number of separate stretches of samples, which is a lower bound.
    Stretches(usize),
    Unknown,
}

/// How often `worker` runs within the library call.
fn repetition(scene: &Scene, call: &LibraryCall, worker: FunctionId) -> Repetition {
    let direct = scene.graph.call(call.caller, call.entry);
    match direct
        .and_then(|direct| direct.count.filter(|_| !direct.bridged))
        .zip(scene.graph.node(worker).calls)
    {
        Some((of_entry, of_worker)) if of_entry > 0 => Repetition::Calls(of_entry.min(of_worker)),
        _ => {
            stretches(scene, call.caller, worker).map_or(Repetition::Unknown, Repetition::Stretches)
        }
    }
}

/// `None` unless the file says when each sample was taken.
fn stretches(scene: &Scene, caller: FunctionId, worker: FunctionId) -> Option<usize> {
    #[derive(Clone, Copy, PartialEq)]
    enum Frame {
        Elsewhere,
        InCaller,
        InWork,
        /// The garbage collector interrupts a call without ending it, and so does V8's `(program)`.
        Pause,
    }
    let (data, run) = (scene.data, &scene.projection.operands.after);
    let (profile, ownership) = (run.profile(data), scene.ownership());
    let (timeline, all) = profile.timeline.as_ref().zip(run.time(data))?;
    let mut frames = Vec::<Frame>::new();
    for (frame, shown) in profile
        .sampled_frames()
        .iter()
        .zip(Transforms::of(scene.lens).shown_frames(data, run))
    {
        let above = frame
            .parent
            .map_or(Frame::Elsewhere, |parent| frames[parent.index()]);
        frames.push(match shown {
            _ if above == Frame::InWork => Frame::InWork,
            Some(id) if id == caller => Frame::InCaller,
            Some(id) if id == worker && above == Frame::InCaller => Frame::InWork,
            Some(id) if ownership.is_own[id.index()] => Frame::Elsewhere,
            Some(id)
                if frame.parent.is_none()
                    && [COLLECTOR, "(program)"].contains(&data.raw_name(id)) =>
            {
                Frame::Pause
            }
            _ => above,
        });
    }
    let mut stretches = 0;
    for time in run.times_within(all) {
        let tracks = run.parts.iter().flat_map(|&part| timeline.tracks_of(part));
        for track in tracks.filter(|track| track.layer == Layer::Recorded) {
            let mut was_in_work = false;
            timeline.visit(track, in_profile(time), |sample| {
                // A sample without a stack may well be within the call.
                let Some(frame) = sample
                    .leaf
                    .map(|leaf| frames[leaf.index()])
                    .filter(|&frame| frame != Frame::Pause)
                else {
                    return;
                };
                stretches += usize::from(frame == Frame::InWork && !was_in_work);
                was_in_work = frame == Frame::InWork;
            });
        }
    }
    Some(stretches)
}
