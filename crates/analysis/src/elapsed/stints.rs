//! Reads back what each thread did, from a profile that has elapsed time.

use profscope_model::profile::{FrameId, Layer, Meaning, Profile, State, ThreadId, TimeRange};

/// A stretch in which one thread did one thing. A long wait may be several, if it held the run up for only some of its time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SharedStint {
    pub range: TimeRange,
    pub leaf: Option<FrameId>,
    pub state: State,
    /// For a wait for a lock: the thread that held the lock last, if the file says.
    pub holder: Option<ThreadId>,
    /// Its share of the elapsed time, and its busy time, in nanoseconds.
    pub elapsed: i64,
    pub busy: i64,
}

/// Visits the stints of one part in the order of time, cut to the range. There are none without elapsed time.
pub fn visit_stints(
    profile: &Profile,
    part: usize,
    range: TimeRange,
    mut visit: impl FnMut(SharedStint),
) {
    let (Some(timeline), Some(elapsed)) =
        (&profile.timeline, profile.event_meaning(Meaning::Elapsed))
    else {
        return;
    };
    timeline.visit_layer(part, Layer::Shares, range, |sample| {
        let kind = timeline.kind(&sample);
        let mut stint = SharedStint {
            range: TimeRange {
                from: sample.time,
                to: kind.end_of(&sample),
            },
            leaf: sample.leaf,
            state: kind.state.unwrap_or(State::Running),
            holder: kind.holder,
            elapsed: 0,
            busy: 0,
        };
        for contribution in &kind.contributions {
            let cost = if contribution.event == elapsed {
                &mut stint.elapsed
            } else {
                &mut stint.busy
            };
            *cost = contribution.of(&sample);
        }
        visit(stint);
    });
}
