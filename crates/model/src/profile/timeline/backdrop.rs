//! What a file says about a run's time beside its samples: how the run was recorded, its markers and its counters.
//!
//! None of it is a cost, so it adds to no total.

use super::TimeRange;
use crate::profile::RunId;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Backdrop {
    pub run: RunId,
    /// From the start of the recording to its end, if the file states those.
    pub span: Option<TimeRange>,
    pub coverage: Coverage,
    pub waits: WaitRecord,
    /// How many CPUs the machine has, if the file says.
    pub cpu_count: Option<u32>,
    pub marker_rows: Vec<MarkerRow>,
    pub counters: Vec<Counter>,
}

/// How much of a program's life a recording holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    #[default]
    Unknown,
    /// From its start to its end, so the recording's length is how long the program took.
    Whole,
    /// A stretch of a program that ran before or after it.
    Window,
}

/// What a recording tells of the time in which a thread did not run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WaitRecord {
    /// Its samples do not say whether a thread ran or waited, or are not of one program. No time can be divided.
    #[default]
    Unusable,
    /// Only running threads were sampled, and none was missed.
    Absent,
    /// It has every switch of every thread, as perf's `--switch-events` does.
    Every,
    /// It has the waits above some length, and its sampler misses many samples, as the JDK's does.
    LongOnes,
    /// Waiting threads were sampled like running ones, as in async-profiler's wall mode.
    Sampled,
    /// Each sample lasts until the next, and idle time has samples of its own, as in V8. The file's own event of time
    /// follows the clock.
    IdleSamples,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MarkerKind {
    /// A pause of the garbage collector.
    Collection,
    /// A task that kept a browser's thread from answering for 50 ms or more.
    LongTask,
    /// A stretch that the program has named itself. The name is private.
    Span,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkerRow {
    pub kind: MarkerKind,
    /// The distinct names of the markers.
    pub names: Vec<String>,
    /// In the order of their starts. They may overlap.
    pub markers: Vec<Marker>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub range: TimeRange,
    /// Into [`MarkerRow::names`].
    pub name: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CounterKind {
    /// In bytes.
    Heap,
    /// How many CPUs the program kept busy since the previous reading.
    CpuLoad,
    /// The share of the machine that other programs used since the previous reading, from 0 to 1.
    LoadOfOthers,
    /// A number that the program has named itself. The name is private.
    Named(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    pub kind: CounterKind,
    /// In the order of time. There is at least one.
    pub readings: Vec<Reading>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub time: i64,
    pub value: f64,
}

impl Backdrop {
    /// The mean of a counter's readings. `None` if the run has no such counter.
    pub fn mean_of(&self, kind: &CounterKind) -> Option<f64> {
        let counter = self.counters.iter().find(|counter| counter.kind == *kind)?;
        let sum: f64 = counter.readings.iter().map(|reading| reading.value).sum();
        Some(sum / counter.readings.len() as f64)
    }

    /// Puts markers and readings in order, and counts their times from `origin`. What lies outside `span` is dropped,
    /// since no axis shows it.
    pub(super) fn settle(&mut self, origin: i64, span: TimeRange) {
        let shifted = |range: TimeRange| TimeRange {
            from: range.from.saturating_sub(origin),
            to: range.to.saturating_sub(origin),
        };
        self.span = self.span.map(shifted);
        for row in &mut self.marker_rows {
            for marker in &mut row.markers {
                marker.range = shifted(marker.range);
            }
            row.markers
                .retain(|marker| marker.range.intersection(span).length() > 0);
            row.markers.sort_by_key(|marker| marker.range.from);
        }
        for counter in &mut self.counters {
            for reading in &mut counter.readings {
                reading.time = reading.time.saturating_sub(origin);
            }
            counter
                .readings
                .retain(|reading| (span.from..=span.to).contains(&reading.time));
            counter.readings.sort_by_key(|reading| reading.time);
        }
        self.marker_rows.retain(|row| !row.markers.is_empty());
        self.marker_rows.sort_by_key(|row| row.kind);
        self.counters.retain(|counter| !counter.readings.is_empty());
        self.counters.sort_by(|a, b| a.kind.cmp(&b.kind));
    }
}
