//! How many samples each node has, and how long they lasted.

use super::json::Recording;
use super::places::Places;
use crate::common::units;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, add_cost};
use profscope_model::{Result, limits};

/// Bun takes no samples while the program waits, so the last function to run would get all of the wait. A gap counts as
/// a wait if it exceeds both this many intervals and `SHORTEST_WAIT_MICROSECONDS`. On a busy machine, V8's sampler is
/// late by up to 30 intervals, or 50 ms.
const SHORTEST_WAIT_INTERVALS: i64 = 50;
const SHORTEST_WAIT_MICROSECONDS: i64 = 50_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub samples: i64,
    /// In microseconds.
    pub time: i64,
}

impl Cost {
    /// A recording without times has no second event, so a time of 0 is left out.
    pub fn by_event(self) -> Vec<i64> {
        if self.time == 0 {
            vec![self.samples]
        } else {
            vec![self.samples, self.time]
        }
    }
}

pub(super) struct Costs<'a> {
    pub by_node: Vec<Cost>,
    /// The microseconds in which nothing was sampled.
    pub idle_time: i64,
    /// The samples with their times. `None` if the file does not say when they were taken.
    pub samples: Option<TimedSamples<'a>>,
}

/// All times are in microseconds.
pub(super) struct TimedSample {
    pub node: usize,
    pub start: i64,
    pub length: i64,
    /// The wait that follows it.
    pub idle: i64,
}

/// The samples in the order of time. They are unpacked anew for each pass, since there may be many millions.
pub(super) struct TimedSamples<'a> {
    recording: &'a Recording,
    index: &'a Places,
    duration: i64,
    /// The start and node id of each sample that starts before an earlier one in the file, sorted by start. V8 can
    /// record samples out of order, which shows as a negative delta.
    late_written: Vec<(i64, u64)>,
    /// The file does not state its sampling interval. The median length of a sample stands in for it.
    interval: i64,
}

/// `index` gives the place of each sample's id among the nodes.
pub(super) fn costs<'a>(
    recording: &'a Recording,
    index: &'a Places,
    out: &mut Builder,
) -> Result<Costs<'a>> {
    let mut by_node = vec![Cost::default(); recording.nodes.len()];
    for id in recording.samples.iter() {
        by_node[index.of_sample(id)].samples += 1;
    }
    if recording.samples.is_empty() {
        for (cost, node) in by_node.iter_mut().zip(&recording.nodes) {
            cost.samples = node.hit_count.into();
        }
    }
    let duration = units::scaled((recording.end_time - recording.start_time).max(0.0), 1)?;
    if recording.samples.is_empty() || recording.starts.count() < recording.samples.count() {
        let count = by_node.iter().map(|cost| cost.samples).sum();
        for cost in &mut by_node {
            cost.time = share(duration, cost.samples, count);
        }
        if duration > 0 {
            out.warn_file("The samples have no times, so microseconds are estimates: the duration, shared out evenly.");
        }
        return Ok(Costs {
            by_node,
            idle_time: 0,
            samples: None,
        });
    }

    if recording.starts.has_overflowed {
        return Err(limits::overflow());
    }
    let samples = TimedSamples::new(recording, index, duration)?;
    let (mut idle_time, mut fits) = (0, true);
    samples.visit(&mut |sample| {
        fits &= add_cost(&mut by_node[sample.node].time, sample.length)
            & add_cost(&mut idle_time, sample.idle);
    })?;
    if !fits {
        return Err(limits::overflow());
    }
    if idle_time > 0 {
        out.warn_file("The samples have long gaps, in which the program was idle. That time is in no function.");
    }
    Ok(Costs {
        by_node,
        idle_time,
        samples: Some(samples),
    })
}

impl<'a> TimedSamples<'a> {
    fn new(recording: &'a Recording, index: &'a Places, duration: i64) -> Result<Self> {
        let mut latest = i64::MIN;
        let is_late_written = |&(start, _): &(i64, u64)| {
            latest = latest.max(start);
            start < latest
        };
        let mut late_written: Vec<_> = as_written(recording).filter(is_late_written).collect();
        late_written.sort_by_key(|&(start, _)| start);
        let mut samples = Self {
            recording,
            index,
            duration,
            late_written,
            interval: 0,
        };
        let mut counts = HashMap::<i64, u32>::new();
        samples.visit_lengths(&mut |_, _, length| {
            if length > 0 {
                *counts.entry(length).or_default() += 1;
            }
        })?;
        samples.interval = median(counts.into_iter().collect());
        Ok(samples)
    }

    pub fn visit(&self, visit: &mut impl FnMut(TimedSample)) -> Result<()> {
        let longest = self
            .interval
            .saturating_mul(SHORTEST_WAIT_INTERVALS)
            .max(SHORTEST_WAIT_MICROSECONDS);
        self.visit_lengths(&mut |id, start, length| {
            let node = self.index.of_sample(id);
            let is_wait =
                length > longest && self.recording.nodes[node].call().function_name != "(idle)";
            let running = if is_wait { self.interval } else { length };
            visit(TimedSample {
                node,
                start,
                length: running,
                idle: length - running,
            });
        })
    }

    /// Calls `visit` with each sample's node id, start and length. A sample lasts until the next or the recording's
    /// end.
    fn visit_lengths(&self, visit: &mut impl FnMut(u64, i64, i64)) -> Result<()> {
        let mut late_written = self.late_written.iter().copied().peekable();
        let mut last: Option<(i64, u64)> = None;
        let mut end_last = |last: Option<(i64, u64)>, end: i64| {
            if let Some((start, id)) = last {
                visit(
                    id,
                    start,
                    end.max(start)
                        .checked_sub(start)
                        .ok_or_else(limits::overflow)?,
                );
            }
            Result::Ok(())
        };
        for (start, id) in as_written(self.recording) {
            if last.is_some_and(|(latest, _)| start < latest) {
                continue;
            }
            while let Some(earlier) = late_written.next_if(|earlier| earlier.0 < start) {
                end_last(last.replace(earlier), earlier.0)?;
            }
            end_last(last.replace((start, id)), start)?;
        }
        end_last(last, self.duration)
    }
}

fn as_written(recording: &Recording) -> impl Iterator<Item = (i64, u64)> {
    recording.starts.iter().zip(recording.samples.iter())
}

/// Returns the median of pairs of a value and its count. With an even count, it is the lower of the two middle values.
fn median(mut counted: Vec<(i64, u32)>) -> i64 {
    counted.sort_unstable();
    let all: u64 = counted.iter().map(|&(_, count)| u64::from(count)).sum();
    let mut passed = 0;
    let is_past_middle = |&(_, count): &(i64, u32)| {
        passed += u64::from(count);
        2 * passed >= all
    };
    counted
        .into_iter()
        .find(is_past_middle)
        .map_or(0, |(value, _)| value)
}

pub(super) fn share(amount: i64, part: i64, whole: i64) -> i64 {
    (i128::from(amount) * i128::from(part) / i128::from(whole.max(1))) as i64
}
