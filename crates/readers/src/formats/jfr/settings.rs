//! The settings of a chunk that say what its samples mean. The JDK and async-profiler name them differently.

use super::chunk::{Chunk, Header};
use crate::common::fields::count;
use crate::common::units;
use profscope_model::profile::Unit;

/// The events of async-profiler whose interval is a time. The others count cycles, misses or calls.
const TIMERS: [&str; 4] = ["cpu", "cpu-clock", "itimer", "ctimer"];
/// What async-profiler takes for an interval of 0, in nanoseconds.
const USUAL_CPU_INTERVAL: i64 = 10_000_000;
const USUAL_WALL_INTERVAL: i64 = 50_000_000;
/// The JVM raises any shorter period to this one, in nanoseconds.
const SHORTEST_PERIOD: i64 = 1_000_000;

struct Change {
    time: i64,
    period: i64,
}

/// The nanoseconds between two samples. They change when a second recording starts in the same JVM.
#[derive(Default)]
pub(super) struct Periods(Vec<Change>);

impl Periods {
    pub fn at(&self, time: i64) -> Option<i64> {
        let earlier = self.0.partition_point(|change| change.time <= time);
        Some(self.0.get(earlier.saturating_sub(1))?.period)
    }

    fn push(&mut self, time: i64, period: Option<i64>) {
        self.0.extend(period.map(|period| Change { time, period }));
    }

    /// A chunk that states no period goes on with that of the chunk before it.
    fn continue_from(&mut self, earlier: &Self) {
        if self.0.is_empty() {
            self.push(0, earlier.at(i64::MAX));
        }
        self.0.sort_by_key(|change| change.time);
    }
}

#[derive(Default)]
pub(super) struct Settings {
    pub running: Periods,
    pub native: Periods,
    pub wall: Periods,
    /// async-profiler samples threads in all states, perhaps besides those on a CPU.
    pub samples_wall: bool,
    /// async-profiler wrote the chunk. Unlike the JDK's sampler, it misses hardly any samples.
    pub is_of_async_profiler: bool,
    /// The depth at which async-profiler cuts stacks. Unlike the JDK, it does not mark them.
    pub most_frames: Option<usize>,
    /// The types of events that are switched on.
    pub enabled: Vec<String>,
}

/// async-profiler's settings, collected first because the interval's meaning depends on the event.
#[derive(Default)]
struct Sampler {
    event: String,
    interval: Option<i64>,
    wall_interval: Option<i64>,
}

/// `20 ms`. A period may also be a word, such as `everyChunk`.
fn period(text: &str) -> Option<i64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let multiple = units::parse(unit.trim_ascii())?;
    let Unit::Time(nanoseconds) = multiple.unit else {
        return None;
    };
    let period = count(number)?.checked_mul(nanoseconds as i64 * multiple.factor)?;
    (period > 0).then(|| period.max(SHORTEST_PERIOD))
}

impl Settings {
    pub fn read(header: &Header, chunk: &Chunk, earlier: &Self) -> Self {
        let (mut settings, mut sampler) = (Self::default(), Sampler::default());
        for setting in chunk.events_named("jdk.ActiveSetting") {
            let subject = chunk.number(setting, "id");
            let subject = subject.and_then(|id| chunk.types.0.get(&id));
            let (Some(subject), Some(name)) = (subject, chunk.text(setting, "name")) else {
                continue;
            };
            let value = || chunk.text(setting, "value").unwrap_or_default();
            let time = || chunk.start_of(header, setting).unwrap_or(0);
            match (&*subject.name, &*name) {
                ("jdk.ExecutionSample", "period") => {
                    settings.running.push(time(), period(&value()))
                }
                ("jdk.NativeMethodSample", "period") => {
                    settings.native.push(time(), period(&value()))
                }
                ("jdk.ExecutionSample", "interval") => sampler.interval = count(&value()),
                ("jdk.ExecutionSample", "wall") => sampler.wall_interval = count(&value()),
                ("jdk.ActiveRecording", "event") => sampler.event = value(),
                ("jdk.ActiveRecording", "jstackdepth") => {
                    settings.most_frames = value().parse().ok()
                }
                (kind, "enabled") if value() == "true" => settings.enabled.push(kind.into()),
                _ => {}
            }
        }
        settings.take(&sampler);
        // Samples of cycles or cache misses have no period, whatever an earlier chunk had.
        let counts_other_events = !sampler.event.is_empty() && settings.running.0.is_empty();
        if !counts_other_events {
            settings.running.continue_from(&earlier.running);
        }
        settings.native.continue_from(&earlier.native);
        settings.wall.continue_from(&earlier.wall);
        settings
    }

    fn take(&mut self, sampler: &Sampler) {
        let or_usual = |interval: i64, usual| if interval == 0 { usual } else { interval };
        if TIMERS.contains(&&*sampler.event) {
            let interval = sampler.interval;
            self.running.push(
                0,
                interval.map(|stated| or_usual(stated, USUAL_CPU_INTERVAL)),
            );
        }
        let of_main_event = sampler.interval.filter(|_| sampler.event == "wall");
        let interval = sampler.wall_interval.or(of_main_event);
        self.wall.push(
            0,
            interval.map(|stated| or_usual(stated, USUAL_WALL_INTERVAL)),
        );
        self.samples_wall = interval.is_some();
        self.is_of_async_profiler = self.samples_wall || !sampler.event.is_empty();
    }
}
