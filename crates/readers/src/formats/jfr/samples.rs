//! The samples of one chunk: which of its events are samples, what each measures, and what it weighs.

use super::chunk::{Chunk, Header, Value};
use super::measures::Measure;
use super::settings::Settings;
use super::threads::ThreadKey;
use profscope_model::profile::Builder;

/// async-profiler gives this state to the samples of its CPU timer, and never to its wall-clock samples.
const STATE_OF_CPU_SAMPLES: &str = "STATE_DEFAULT";
const STATE_OF_WAITS: &str = "STATE_SLEEPING";

/// A type of the recording's events that is read.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Execution,
    NativeMethod,
    CpuTime,
    WallClock,
    Allocation,
    NewBuffer,
    OutsideBuffer,
    Malloc,
}

impl Source {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "jdk.ExecutionSample" => Self::Execution,
            "jdk.NativeMethodSample" => Self::NativeMethod,
            "jdk.CPUTimeSample" => Self::CpuTime,
            "profiler.WallClockSample" => Self::WallClock,
            "jdk.ObjectAllocationSample" => Self::Allocation,
            "jdk.ObjectAllocationInNewTLAB" => Self::NewBuffer,
            "jdk.ObjectAllocationOutsideTLAB" => Self::OutsideBuffer,
            "profiler.Malloc" => Self::Malloc,
            _ => return None,
        })
    }
}

pub(super) struct Recorded<'a> {
    pub event: Value<'a>,
    pub measure: Measure,
    /// In nanoseconds since 1970.
    pub time: i64,
    pub thread: ThreadKey,
    /// async-profiler writes one event for all samples of a thread that has not moved.
    pub count: i64,
    /// The nanoseconds or bytes of each of the `count` samples. `None` where the recording states no period.
    pub weight: Option<i64>,
}

pub(super) fn thread_of<'a>(chunk: &Chunk<'a>, event: Value<'a>) -> Option<Value<'a>> {
    let sampled = chunk.field(event, "sampledThread");
    sampled.or_else(|| chunk.field(event, "eventThread"))
}

fn state_of<'a>(chunk: &Chunk<'a>, event: Value<'a>) -> Option<String> {
    chunk.text(chunk.field(event, "state")?, "name")
}

fn is_of_cpu_timer<'a>(chunk: &Chunk<'a>, event: Value<'a>) -> bool {
    state_of(chunk, event).as_deref() == Some(STATE_OF_CPU_SAMPLES)
}

struct Decoder<'a, 'b> {
    header: &'b Header,
    chunk: &'b Chunk<'a>,
    settings: &'b Settings,
    /// Wall-clock samples are mixed in with the execution samples, as async-profiler writes them before version 4.
    mixes_wall: bool,
}

impl<'a> Decoder<'a, '_> {
    /// Decodes a sample, or returns `None` if it is damaged. Native samples all count as work here; the caller
    /// reclassifies those that wait.
    fn sample(&self, event: Value<'a>, source: Source) -> Option<Recorded<'a>> {
        let Self {
            header,
            chunk,
            settings,
            ..
        } = *self;
        let number = |field| i64::try_from(chunk.number(event, field)?).ok();
        let time = chunk.start_of(header, event)?;
        let of_wall = || match state_of(chunk, event).as_deref() {
            Some(STATE_OF_WAITS) => Measure::WallWait,
            _ => Measure::Wall,
        };
        let (measure, weight) = match source {
            Source::Execution if self.mixes_wall && !is_of_cpu_timer(chunk, event) => {
                (of_wall(), settings.wall.at(time))
            }
            Source::Execution => (Measure::Running, settings.running.at(time)),
            Source::NativeMethod => {
                let period = settings.native.at(time).or(settings.running.at(time));
                (Measure::NativeWork, period)
            }
            Source::CpuTime => {
                let period = number("samplingPeriod").and_then(|ticks| header.nanoseconds(ticks));
                (Measure::CpuTime, period)
            }
            Source::WallClock => (of_wall(), settings.wall.at(time)),
            Source::Allocation => (Measure::Allocated, Some(number("weight")?)),
            Source::NewBuffer => (Measure::AllocatedBuffer, Some(number("tlabSize")?)),
            Source::OutsideBuffer => (Measure::AllocatedBuffer, Some(number("allocationSize")?)),
            Source::Malloc => (Measure::NativeAllocated, Some(number("size")?)),
        };
        let count = match source {
            Source::WallClock => u32::try_from(number("samples")?).ok()?.into(),
            _ => 1,
        };
        Some(Recorded {
            event,
            measure,
            time,
            thread: ThreadKey::of(chunk, thread_of(chunk, event)),
            count,
            weight,
        })
    }
}

/// Returns the chunk's samples, sorted by time.
pub(super) fn of_chunk<'a>(
    header: &Header,
    chunk: &Chunk<'a>,
    settings: &Settings,
    out: &mut Builder,
) -> Vec<Recorded<'a>> {
    let mut executions = chunk.events_named("jdk.ExecutionSample");
    let decoder = Decoder {
        header,
        chunk,
        settings,
        mixes_wall: settings.samples_wall || executions.any(|event| is_of_cpu_timer(chunk, event)),
    };
    let mut samples = Vec::new();
    for (source, event) in chunk.events_known(Source::named) {
        match decoder.sample(event, source) {
            Some(sample) => samples.push(sample),
            None => out.warn_file_incomplete("Some samples are damaged, and are left out."),
        }
    }
    samples.sort_by_key(|sample| sample.time);
    samples
}
