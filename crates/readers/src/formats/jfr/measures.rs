//! The events that a recording's samples add to.

use crate::common::threads::ThreadPart;
use hashbrown::HashMap;
use profscope_model::profile::{
    Basis, Builder, Contribution, Event, Sample, SampleKind, SampleKindId, State, Unit,
};

const SAMPLES: &str = "samples";
const NATIVE_SAMPLES: &str = "native_samples";
const RUN_TIME: &str = "run_time";
const CPU_TIME: &str = "cpu_time";
const WALL_SAMPLES: &str = "wall_samples";
const WALL_TIME: &str = "wall_time";
const WORK_SAMPLES: &str = "work_samples";

/// The profile opens on the first of these events that it has. Times come before counts, which depend on the period.
const PREFERRED: [&str; 6] = [
    CPU_TIME,
    RUN_TIME,
    WORK_SAMPLES,
    SAMPLES,
    WALL_TIME,
    WALL_SAMPLES,
];

/// What a sample shows. Events are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Measure {
    /// For the JDK, a thread that runs Java code. For async-profiler, one that is on a CPU.
    Running,
    /// A thread in a native method that computes.
    NativeWork,
    CpuTime,
    /// A thread that is sampled in any state, and runs.
    Wall,
    /// Such a thread that waits. It adds to the same events.
    WallWait,
    Allocated,
    /// Java before 16 and async-profiler sample an allocation whenever a thread needs a new allocation buffer (TLAB).
    AllocatedBuffer,
    NativeAllocated,
    NativeLeaked,
    /// A thread in a native method that waits for input, output or another process.
    NativeWait,
}

impl Measure {
    /// The event that counts such samples.
    fn counter(self) -> Option<Event> {
        let (name, long_name) = match self {
            Self::Running => (SAMPLES, "Samples"),
            Self::NativeWork => (NATIVE_SAMPLES, "Samples in native methods"),
            Self::NativeWait => ("native_wait_samples", "Samples of waits in native methods"),
            Self::CpuTime => ("cpu_time_samples", "Samples by CPU time"),
            Self::Wall | Self::WallWait => (WALL_SAMPLES, "Samples by the clock"),
            _ => return None,
        };
        Some(Event::new(name, long_name, Unit::Samples))
    }

    /// The event that adds up their weights.
    fn amount(self) -> Option<Event> {
        let time = |name, long_name| Some(Event::new(name, long_name, Unit::NANOSECONDS));
        let bytes = |name, long_name| Some(Event::new(name, long_name, Unit::Bytes));
        match self {
            Self::Running | Self::NativeWork => time(RUN_TIME, "Time running"),
            Self::CpuTime => time(CPU_TIME, "CPU time"),
            Self::Wall | Self::WallWait => time(WALL_TIME, "Time running or waiting"),
            Self::Allocated => bytes("allocated_bytes", "Allocated, estimated"),
            Self::AllocatedBuffer => bytes("tlab_bytes", "Allocated, estimated"),
            Self::NativeAllocated => bytes("native_allocated_bytes", "Allocated by malloc"),
            Self::NativeLeaked => bytes("native_leaked_bytes", "Allocated by malloc, not freed"),
            Self::NativeWait => None,
        }
    }
}

/// Where the samples of one measure go.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub kind: SampleKindId,
    counter: Option<usize>,
    amount: Option<usize>,
}

impl Target {
    fn new(measure: Measure, has_weights: bool, out: &mut Builder) -> Self {
        let counter = measure.counter().map(|event| out.event(event));
        let amount = measure.amount().filter(|_| has_weights);
        let amount = amount.map(|event| out.event(event));
        let contributions = [
            counter.map(|event| Contribution::new(event, Basis::Count)),
            amount.map(|event| Contribution::new(event, Basis::Weight)),
        ];
        let kind = out.add_sample_kind(SampleKind {
            contributions: contributions.into_iter().flatten().collect(),
            ..SampleKind::default()
        });
        Self {
            kind,
            counter,
            amount,
        }
    }

    pub fn add(self, sample: Sample, thread: ThreadPart, out: &mut Builder) {
        match (self.counter, self.amount) {
            (counter, Some(amount)) => {
                thread.add(sample, amount, out);
                out.add_samples(amount, sample.count.unsigned_abs());
                if let Some(counter) = counter {
                    out.add_to_leaf_in(counter, sample.leaf, sample.count);
                }
            }
            (Some(counter), None) => {
                let weight = sample.count;
                thread.add(Sample { weight, ..sample }, counter, out);
            }
            (None, None) => {}
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sampler {
    /// It samples threads that run.
    Cpu,
    Wall,
    /// Its samples stand for no known time.
    WithoutPeriod,
}

#[derive(Default)]
pub(super) struct Targets(HashMap<Measure, Target>);

impl Targets {
    /// The first sample of a measure decides whether it has weights, so that no event holds only a part of the run.
    pub fn of(&mut self, measure: Measure, has_weight: bool, out: &mut Builder) -> Target {
        let target = self.0.entry(measure);
        *target.or_insert_with(|| Target::new(measure, has_weight, out))
    }

    /// Gives a state to the samples of the one sampler that tells most about how threads spent their time, and returns
    /// that sampler.
    pub fn choose_sampler(&self, out: &mut Builder) -> Sampler {
        let has = |measure| self.0.contains_key(&measure);
        let (sampler, running) = if has(Measure::Wall) || has(Measure::WallWait) {
            (Sampler::Wall, &[Measure::Wall][..])
        } else if has(Measure::CpuTime) {
            (Sampler::Cpu, &[Measure::CpuTime][..])
        } else {
            (Sampler::Cpu, &[Measure::Running, Measure::NativeWork][..])
        };
        let targets = |measures: &'static [Measure]| {
            measures.iter().filter_map(|measure| self.0.get(measure))
        };
        if targets(running)
            .chain(targets(&[Measure::WallWait]))
            .any(|target| target.amount.is_none())
        {
            return Sampler::WithoutPeriod;
        }
        for target in targets(running) {
            out.set_sample_state(target.kind, State::Running);
        }
        for target in targets(&[Measure::WallWait, Measure::NativeWait]) {
            out.set_sample_state(target.kind, State::Blocked);
        }
        sampler
    }
}

/// Call it after the last sample.
pub(super) fn choose_first_event(out: &mut Builder) {
    let find = |name: &str, out: &Builder| {
        let mut events = out.profile().events.iter();
        events.position(|event| event.name == name)
    };
    // Without periods there is no time in which Java and native code could be added up.
    if let [Some(java), Some(native), None] =
        [SAMPLES, NATIVE_SAMPLES, RUN_TIME].map(|name| find(name, out))
    {
        let event = Event::new(
            WORK_SAMPLES,
            "Samples in Java and native code",
            Unit::Samples,
        );
        out.sum_of_events(event, &[java, native]);
    }
    if let Some(event) = PREFERRED.iter().find_map(|name| find(name, out)) {
        out.prefer_event(event);
    }
}
