//! The events of the profile, and the kinds of samples that add to them.

use super::recording::ThreadRecord;
use super::runtime::Code;
use profscope_model::profile::*;

/// What a trace can hold. Each has its own events, which are added only if the trace has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Measures {
    pub sampling: Option<Sampling>,
    pub allocation: Option<SampleKindId>,
    pub contention: Option<ContentionEvents>,
    pub pause: Option<SampleKindId>,
}

#[derive(Clone, Copy)]
pub(super) struct Sampling {
    managed: SampleKindId,
    native: SampleKindId,
    waiting: SampleKindId,
}

#[derive(Clone, Copy)]
pub(super) struct ContentionEvents {
    /// A wait is counted at its start, apart from its time, so that two adjoining ranges do not both count it.
    pub start: SampleKindId,
    time: usize,
}

/// Keeps each kind's contributions at hand, since a sample's costs are added to its stack as well as to the timeline.
#[derive(Default)]
pub(super) struct Kinds(Vec<Vec<Contribution>>);

impl Kinds {
    pub fn add(&mut self, kind: SampleKind, out: &mut Builder) -> SampleKindId {
        self.0.push(kind.contributions.clone());
        out.add_sample_kind(kind)
    }

    pub fn contributions(&self, kind: SampleKindId) -> &[Contribution] {
        &self.0[kind.index()]
    }
}

impl Measures {
    pub fn of<'a>(
        threads: impl Iterator<Item = &'a ThreadRecord> + Clone,
        kinds: &mut Kinds,
        out: &mut Builder,
    ) -> Self {
        let any = |has: fn(&ThreadRecord) -> bool| threads.clone().any(has);
        let mut measures = Self::default();
        if any(|thread| !thread.samples.is_empty()) {
            measures.sampling = Some(Sampling::new(kinds, out));
        }
        if any(|thread| !thread.allocations.is_empty()) {
            let event = Event::new("allocated_bytes", "Allocated, estimated", Unit::Bytes);
            let kind = SampleKind::of_weight(out.event(event), Extent::Instant);
            measures.allocation = Some(kinds.add(kind, out));
        }
        if any(|thread| !thread.contentions.is_empty()) {
            let time = out.event(Event {
                meaning: Meaning::Waiters,
                ..Event::new(
                    "contention_nanoseconds",
                    "Waiting for locks",
                    Unit::NANOSECONDS,
                )
            });
            let count = out.event(Event::new("contentions", "Waits for locks", Unit::Count));
            let start = kinds.add(SampleKind::of_weight(count, Extent::Instant), out);
            measures.contention = Some(ContentionEvents { start, time });
        }
        if any(|thread| !thread.pauses.is_empty()) {
            let event = Event::new("gc_pause", "Pauses of the collector", Unit::NANOSECONDS);
            let kind = SampleKind::of_wait(out.event(event), State::Pause);
            measures.pause = Some(kinds.add(kind, out));
        }
        measures
    }
}

impl Sampling {
    fn new(kinds: &mut Kinds, out: &mut Builder) -> Self {
        let mut event = |name, long_name, unit| {
            let basis = match unit {
                Unit::Samples => Basis::Count,
                _ => Basis::Weight,
            };
            Contribution::new(out.event(Event::new(name, long_name, unit)), basis)
        };
        let run_time = event("run_time", "Time running, estimated", Unit::NANOSECONDS);
        let time = event("nanoseconds", "Time running or waiting", Unit::NANOSECONDS);
        let samples = event("samples", "Samples by the clock", Unit::Samples);
        let in_managed = event("managed_samples", "Samples in managed code", Unit::Samples);
        let mut kind = |contributions: &[Contribution], state| {
            let kind = SampleKind {
                contributions: contributions.into(),
                state: Some(state),
                ..SampleKind::default()
            };
            kinds.add(kind, out)
        };
        Self {
            managed: kind(&[run_time, time, samples, in_managed], State::Running),
            native: kind(&[run_time, time, samples], State::Running),
            waiting: kind(&[time, samples], State::Blocked),
        }
    }

    pub fn is_waiting(self, kind: SampleKindId) -> bool {
        kind == self.waiting
    }

    /// `is_wait` is asked only about a thread that is outside managed code.
    pub fn kind(self, code: Code, is_wait: impl FnOnce() -> bool) -> SampleKindId {
        match code {
            Code::Managed => self.managed,
            Code::External if is_wait() => self.waiting,
            Code::External => self.native,
        }
    }
}

impl ContentionEvents {
    pub fn kind(
        self,
        holder: Option<ThreadId>,
        kinds: &mut Kinds,
        out: &mut Builder,
    ) -> SampleKindId {
        let kind = SampleKind::of_wait(self.time, State::Lock);
        kinds.add(SampleKind { holder, ..kind }, out)
    }
}
