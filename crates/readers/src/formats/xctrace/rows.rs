//! Adds each row of a table of samples to its thread.

use super::thread_in_title;
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use profscope_model::profile::*;

/// A `thread` element.
#[derive(Clone, Default)]
pub(super) struct ThreadElement {
    pub title: String,
    pub id: Option<i64>,
    pub process: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum WeightUnit {
    Nanoseconds,
    Cycles,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub time: Option<i64>,
    /// What [`Rows::add_thread`] returned.
    pub thread: Option<usize>,
    pub state: Option<State>,
    pub unit: Option<WeightUnit>,
    pub weight: i64,
    pub leaf: Option<FrameId>,
}

/// Instruments samples only running threads, unless it is told to record waiting ones too.
pub(super) fn state_named(name: &str) -> State {
    match name {
        "Running" | "Interrupted" => State::Running,
        "Runnable" | "Preempted" => State::Preempted,
        _ => State::Blocked,
    }
}

#[derive(Clone, Copy)]
struct Target {
    kind: SampleKindId,
    counter: usize,
    amount: Option<usize>,
}

#[derive(Default)]
pub(super) struct Rows {
    threads: Vec<ThreadElement>,
    thread_parts: ThreadParts,
    /// By [`Row::thread`].
    parts: HashMap<Option<usize>, ThreadPart>,
    targets: HashMap<(Option<WeightUnit>, State), Target>,
}

impl Rows {
    pub fn add_thread(&mut self, thread: ThreadElement) -> usize {
        self.threads.push(thread);
        self.threads.len() - 1
    }

    pub fn add(&mut self, row: Row, out: &mut Builder) {
        let part = *self.parts.entry(row.thread).or_insert_with(|| {
            let thread = row.thread.map(|number| self.threads[number].clone());
            let ThreadElement { title, id, process } = thread.unwrap_or_default();
            let name = thread_in_title(&title).map_or(&*title, |thread| thread.name);
            self.thread_parts.start(name, id, &process, out)
        });
        let state = row.state.unwrap_or(State::Running);
        let target = self.targets.entry((row.unit, state));
        let target = *target.or_insert_with(|| Target::new(row.unit, state, out));
        let sample = Sample {
            time: row.time.unwrap_or(0),
            leaf: row.leaf,
            kind: target.kind,
            count: 1,
            weight: if row.unit.is_some() { row.weight } else { 1 },
        };
        part.add(sample, target.amount.unwrap_or(target.counter), out);
        if let Some(amount) = target.amount {
            out.add_to_leaf_in(target.counter, row.leaf, 1);
            out.add_samples(amount, 1);
        }
        if row.time.is_none() {
            out.give_up_time();
        }
    }

    pub fn finish(&self, out: &mut Builder) {
        let mut kinds = self.targets.keys();
        let unit = kinds.clone().next().and_then(|(unit, _)| *unit);
        let has_one_unit = unit.is_some() && kinds.clone().all(|(other, _)| *other == unit);
        let has_waits = kinds.any(|(_, state)| *state != State::Running);
        let waits = match unit {
            _ if !has_one_unit || out.profile().processes.len() > 1 => WaitRecord::Unusable,
            _ if !has_waits => WaitRecord::Absent,
            Some(WeightUnit::Nanoseconds) => WaitRecord::Sampled,
            _ => WaitRecord::Unusable,
        };
        if waits == WaitRecord::Absent {
            out.tell_how_to_record_waits(
                "To see what threads wait for, choose “Record Waiting Threads” in the Time Profiler's options.",
            );
        }
        out.describe_recording(Coverage::Unknown, waits);
    }
}

impl Target {
    fn new(unit: Option<WeightUnit>, state: State, out: &mut Builder) -> Self {
        let amount = unit.map(|unit| {
            out.event(match unit {
                WeightUnit::Nanoseconds => Event::new("nanoseconds", "Time", Unit::NANOSECONDS),
                WeightUnit::Cycles => Event::new("cycles", "Cycles", Unit::Count),
            })
        });
        let counter = out.event(Event::new("samples", "Samples", Unit::Samples));
        let weighed = amount.map(|event| Contribution::new(event, Basis::Weight));
        let kind = out.add_sample_kind(SampleKind {
            contributions: weighed
                .into_iter()
                .chain([Contribution::new(counter, Basis::Count)])
                .collect(),
            state: Some(state),
            ..SampleKind::default()
        });
        Self {
            kind,
            counter,
            amount,
        }
    }
}
