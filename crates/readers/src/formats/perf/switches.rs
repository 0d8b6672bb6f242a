//! The time that threads spent off the CPU, from the records of `perf record --switch-events`.
//!
//! A wait lasts from a thread's `PERF_RECORD_SWITCH OUT` to its next `IN`. The records have no call chain. If the event
//! `sched:sched_switch` or `context-switches` was sampled too, its sample comes just before and has the very stack.
//! Otherwise the thread's last sample stands in for it.

use super::threads::Threads;
use super::words::words;
use hashbrown::HashMap;
use profscope_model::profile::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reason {
    /// The thread had to wait for something, or chose to sleep.
    Blocked,
    /// It could have run on, but its CPU was given to another.
    Preempted,
}

impl Reason {
    const ALL: [Self; 2] = [Self::Blocked, Self::Preempted];

    fn event(self) -> Event {
        match self {
            Self::Blocked => Event {
                meaning: Meaning::Waiters,
                ..Event::new("blocked", "Time blocked", Unit::NANOSECONDS)
            },
            Self::Preempted => Event::new("preempted", "Time preempted", Unit::NANOSECONDS),
        }
    }
}

/// The kinds of sample that waits become.
#[derive(Clone, Copy)]
struct WaitKinds {
    blocked: SampleKindId,
    /// For a blocked thread whose stack is that of an earlier sample.
    unplaced: SampleKindId,
    preempted: SampleKindId,
}

#[derive(Clone, Copy)]
pub(super) enum Switch {
    Out(Reason),
    In,
}

impl Switch {
    /// From the text that starts at `PERF_RECORD_`.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let mut words = words(record).map(|word| &record[word]);
        words
            .next()
            .filter(|kind| kind.starts_with(b"PERF_RECORD_SWITCH"))?;
        match (words.next()?, words.next()) {
            (b"IN", _) => Some(Self::In),
            (b"OUT", Some(b"preempt")) => Some(Self::Out(Reason::Preempted)),
            (b"OUT", _) => Some(Self::Out(Reason::Blocked)),
            _ => None,
        }
    }
}

/// A thread's last sample.
#[derive(Clone, Copy, Default)]
struct LastStack {
    leaf: Option<FrameId>,
    /// The sample was taken as the thread left the CPU, and the thread has not run since.
    is_at_switch: bool,
}

#[derive(Clone, Copy)]
struct OpenWait {
    since: i64,
    reason: Reason,
}

/// The waits of one thread under one stack.
struct WaitSum {
    leaf: Option<FrameId>,
    /// In nanoseconds, by [`Reason`].
    lengths: [i64; 2],
}

#[derive(Default)]
struct ThreadWaits {
    last_stack: LastStack,
    open: Option<OpenWait>,
    track: Option<TrackId>,
    sums: Vec<WaitSum>,
}

/// Collects the sums of waits. Their events are added only at the end, so that the recorded events keep their indexes.
#[derive(Default)]
pub(super) struct Switches {
    /// By the number of a thread among the [`Threads`].
    threads: Vec<ThreadWaits>,
    /// For a thread and a leaf, its place in that thread's sums.
    places: HashMap<(usize, Option<FrameId>), usize>,
    /// Made at the first wait.
    kinds: Option<WaitKinds>,
    /// For each [`Reason`], whether some wait borrowed the stack of a sample that was not taken at the switch.
    has_guessed: [bool; 2],
    has_sample_at_switch: bool,
}

impl Switches {
    fn thread(&mut self, thread: usize) -> &mut ThreadWaits {
        if self.threads.len() <= thread {
            self.threads.resize_with(thread + 1, ThreadWaits::default);
        }
        &mut self.threads[thread]
    }

    pub fn has_waits(&self) -> bool {
        self.kinds.is_some()
    }

    /// Whether any sample was taken at a switch, and so has the very stack of a wait.
    pub fn has_stacks(&self) -> bool {
        self.has_waits() && self.has_sample_at_switch
    }

    pub fn note_sample(&mut self, thread: usize, leaf: FrameId, is_at_switch: bool) {
        self.has_sample_at_switch |= is_at_switch;
        let waits = self.thread(thread);
        waits.last_stack = LastStack {
            leaf: Some(leaf),
            is_at_switch,
        };
        // The thread is running. If a wait is still open, its `IN` record was lost and its length is unknown.
        waits.open = None;
    }

    pub fn switch(&mut self, thread: usize, switch: Switch, time: i64, out: &mut Builder) {
        let waits = self.thread(thread);
        match switch {
            Switch::Out(reason) => {
                waits.open = Some(OpenWait {
                    since: time,
                    reason,
                })
            }
            Switch::In => {
                let stack = waits.last_stack;
                waits.last_stack.is_at_switch = false;
                if let Some(wait) = waits.open.take().filter(|wait| wait.since < time) {
                    self.add_wait(thread, stack, wait, time - wait.since, out);
                }
            }
        }
    }

    fn add_wait(
        &mut self,
        thread: usize,
        stack: LastStack,
        wait: OpenWait,
        length: i64,
        out: &mut Builder,
    ) {
        let reason = wait.reason as usize;
        self.has_guessed[reason] |= stack.leaf.is_some() && !stack.is_at_switch;
        let kinds = self.kinds.get_or_insert_with(|| {
            let mut kind = || {
                out.add_sample_kind(SampleKind {
                    extent: Extent::Waiting(1),
                    ..SampleKind::default()
                })
            };
            WaitKinds {
                blocked: kind(),
                unplaced: kind(),
                preempted: kind(),
            }
        });
        let waits = &mut self.threads[thread];
        let place = *self.places.entry((thread, stack.leaf)).or_insert_with(|| {
            waits.sums.push(WaitSum {
                leaf: stack.leaf,
                lengths: [0; 2],
            });
            waits.sums.len() - 1
        });
        if !add_cost(&mut waits.sums[place].lengths[reason], length) {
            out.overflowed();
        }
        let track = *waits.track.get_or_insert_with(|| out.start_track());
        let sample = Sample {
            time: wait.since,
            leaf: stack.leaf,
            kind: match wait.reason {
                Reason::Blocked if stack.is_at_switch => kinds.blocked,
                Reason::Blocked => kinds.unplaced,
                Reason::Preempted => kinds.preempted,
            },
            count: 1,
            weight: length,
        };
        out.add_sample(track, sample);
    }

    /// Adds the events and their costs.
    pub fn finish(&self, threads: &mut Threads, out: &mut Builder) {
        let Some(kinds) = self.kinds else {
            return;
        };
        let events = Reason::ALL.map(|reason| {
            let event = out.event(reason.event());
            if self.has_guessed[reason as usize] {
                out.mark_stacks_as_estimated(event);
            }
            event
        });
        for (kind, reason, state) in [
            (kinds.blocked, Reason::Blocked, State::Blocked),
            (kinds.unplaced, Reason::Blocked, State::Unplaced),
            (kinds.preempted, Reason::Preempted, State::Preempted),
        ] {
            out.redefine_sample_kind(kind, SampleKind::of_wait(events[reason as usize], state));
        }
        let mut costs = vec![0; out.profile().events.len()];
        for (thread, waits) in self.threads.iter().enumerate() {
            let Some(track) = waits.track else {
                continue;
            };
            threads.enter_last_part(thread, out);
            out.take_over_track(track);
            for sum in &waits.sums {
                for (event, length) in events.into_iter().zip(sum.lengths) {
                    costs[event] = length;
                }
                out.add_to_leaf(sum.leaf, &costs);
            }
        }
    }
}
