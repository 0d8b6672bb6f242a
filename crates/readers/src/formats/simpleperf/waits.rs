//! The time that threads spent off the CPU, which `--trace-offcpu` records.
//!
//! A wait lasts from a thread's switch off the CPU to its next switch onto it. The switches have no stacks, but a sample
//! of `sched:sched_switch` comes just before and has the very stack. If it is missing, the thread's last sample stands in
//! for it. The file does not say whether the thread had to wait for something, or only lost its CPU.

use super::messages::Switch;
use crate::common::threads::ThreadPart;
use profscope_model::profile::*;

/// The event and the kinds of sample that waits become.
#[derive(Clone, Copy)]
pub(super) struct WaitKinds {
    event: usize,
    blocked: SampleKindId,
    /// For a wait whose stack is that of an earlier sample.
    unplaced: SampleKindId,
}

impl WaitKinds {
    fn new(out: &mut Builder) -> Self {
        let event = out.event(Event {
            meaning: Meaning::Waiters,
            ..Event::new("off-cpu", "Time off the CPU", Unit::NANOSECONDS)
        });
        Self {
            event,
            blocked: out.add_sample_kind(SampleKind::of_wait(event, State::Blocked)),
            unplaced: out.add_sample_kind(SampleKind::of_wait(event, State::Unplaced)),
        }
    }
}

/// What is known of one thread so far.
#[derive(Default)]
pub(super) struct ThreadWaits {
    last_leaf: Option<FrameId>,
    /// The last sample was taken as the thread left the CPU, and the thread has not run since.
    is_last_at_switch: bool,
    waits_since: Option<i64>,
    track: Option<TrackId>,
}

impl ThreadWaits {
    pub fn note_sample(&mut self, leaf: Option<FrameId>, is_at_switch: bool) {
        (self.last_leaf, self.is_last_at_switch) = (leaf, is_at_switch);
        // The thread is running. If a wait is still open, its end was lost and its length is unknown.
        self.waits_since = None;
    }

    /// `kinds` are made at the first wait of any thread.
    pub fn switch(
        &mut self,
        switch: &Switch,
        thread: ThreadPart,
        kinds: &mut Option<WaitKinds>,
        out: &mut Builder,
    ) {
        if !switch.is_onto_cpu {
            self.waits_since = Some(switch.time);
            return;
        }
        let is_placed = std::mem::take(&mut self.is_last_at_switch);
        let Some(since) = self.waits_since.take().filter(|&since| since < switch.time) else {
            return;
        };
        let kinds = *kinds.get_or_insert_with(|| WaitKinds::new(out));
        if !is_placed && self.last_leaf.is_some() {
            out.mark_stacks_as_estimated(kinds.event);
        }
        let wait = Sample {
            time: since,
            leaf: self.last_leaf,
            kind: if is_placed {
                kinds.blocked
            } else {
                kinds.unplaced
            },
            count: 1,
            weight: switch.time.saturating_sub(since),
        };
        let track = *self.track.get_or_insert_with(|| thread.another_track(out));
        thread.on_track(track).add(wait, kinds.event, out);
    }
}
