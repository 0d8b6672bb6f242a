//! How the elapsed time of one run is divided among its threads. `analysis` works it out, and no file states it.

use super::TimeRange;
use crate::profile::RunId;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Division {
    pub run: RunId,
    pub span: TimeRange,
    pub meter: Meter,
    /// The stretches in which no thread holds the run up, in the order of time.
    pub lulls: Vec<Lull>,
    /// How many of the file's samples show a running thread.
    pub sample_count: u64,
    /// The elapsed time of all threads' waits and of the collector's pauses, in nanoseconds.
    pub waiting: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lull {
    pub range: TimeRange,
    pub kind: LullKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LullKind {
    /// A thread waits for input.
    Idle,
    /// No thread runs, and the file does not say why.
    Unexplained,
    /// A short gap in a file without waits. A busy machine makes such gaps too.
    Gap,
}

/// The elapsed time that a thread has been given by each moment, if it has held the run up all along. While four
/// threads hold the run up, the meter goes at a quarter of the clock's speed. A thread's share of any stretch is then the
/// difference of two readings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Meter {
    /// In the order of time.
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Step {
    time: i64,
    /// The meter's reading at `time`, in nanoseconds.
    reading: f64,
    /// How many equal shares each instant has from `time` on. With 0 the meter stands still.
    shares: u32,
}

impl Step {
    fn reading_at(self, time: i64) -> f64 {
        match self.shares {
            0 => self.reading,
            shares => self.reading + (time - self.time) as f64 / f64::from(shares),
        }
    }
}

impl Meter {
    /// Says into how many shares time is divided from `time` on, which must be later than that of the previous call.
    pub fn set_shares(&mut self, time: i64, shares: u32) {
        let last = self.steps.last();
        if last.is_none_or(|last| last.shares != shares) {
            let reading = last.map_or(0.0, |last| last.reading_at(time));
            self.steps.push(Step {
                time,
                reading,
                shares,
            });
        }
    }

    /// The stretches in which only one thread holds the run up, in the order of time.
    pub fn undivided(&self) -> Vec<TimeRange> {
        let ends = self
            .steps
            .iter()
            .skip(1)
            .map(|step| step.time)
            .chain([i64::MAX]);
        let steps = self
            .steps
            .iter()
            .zip(ends)
            .filter(|(step, _)| step.shares == 1);
        steps
            .map(|(step, to)| TimeRange {
                from: step.time,
                to,
            })
            .collect()
    }

    /// One thread's share of the range, in nanoseconds. The readings are rounded and not their difference, so the shares
    /// of adjoining ranges add up exactly.
    pub fn share_of(&self, range: TimeRange) -> i64 {
        let reading = |time: i64| {
            let earlier = self.steps.partition_point(|step| step.time <= time);
            self.steps[..earlier]
                .last()
                .map_or(0, |step| step.reading_at(time).round() as i64)
        };
        reading(range.to) - reading(range.from)
    }
}

impl Division {
    /// The parts of the lulls that lie in the range.
    pub fn lulls_in(&self, range: TimeRange) -> impl Iterator<Item = Lull> {
        let first = self
            .lulls
            .partition_point(|lull| lull.range.to <= range.from);
        let reaching = self.lulls[first..]
            .iter()
            .take_while(move |lull| lull.range.from < range.to);
        reaching.map(move |lull| Lull {
            range: lull.range.intersection(range),
            ..*lull
        })
    }
}
