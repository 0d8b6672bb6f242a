//! How many samples each node has, and how long they lasted.

use super::damaged;
use super::json::Recording;
use hashbrown::HashMap;
use profscope_model::profile::Builder;
use profscope_model::{Result, limits};

/// Bun takes no samples while the program waits, so the last function to run would get all of the wait. A gap is
/// a wait if it passes both of these. On a busy machine, V8's sampler is late by up to 30 intervals, or 50 ms.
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

pub(super) struct Costs {
    pub by_node: Vec<Cost>,
    /// The microseconds in which nothing was sampled.
    pub idle_time: i64,
    /// In the order of time. Empty if the file does not say when they were taken.
    pub samples: Vec<TimedSample>,
}

/// All times are in microseconds.
pub(super) struct TimedSample {
    pub node: usize,
    pub start: i64,
    pub length: i64,
    /// The wait that follows it.
    pub idle: i64,
}

/// `index` gives the place of each id among the nodes.
pub(super) fn costs(
    recording: &Recording,
    index: &HashMap<u64, usize>,
    out: &mut Builder,
) -> Result<Costs> {
    let find = |id| {
        index
            .get(id)
            .copied()
            .ok_or_else(|| damaged("a sample refers to a node that is missing"))
    };
    let sampled = recording
        .samples
        .iter()
        .map(find)
        .collect::<Result<Vec<_>>>()?;
    let mut by_node = vec![Cost::default(); recording.nodes.len()];
    for &node in &sampled {
        by_node[node].samples += 1;
    }
    if sampled.is_empty() {
        for (cost, node) in by_node.iter_mut().zip(&recording.nodes) {
            cost.samples = node.hit_count.into();
        }
    }
    let duration = (recording.end_time - recording.start_time).round().max(0.0) as i64;
    let starts = starts(recording);
    if sampled.is_empty() || starts.len() < sampled.len() {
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
            samples: Vec::new(),
        });
    }

    let mut samples = in_order(sampled, starts, duration)?;
    let interval = usual_interval(&samples);
    let longest = interval
        .saturating_mul(SHORTEST_WAIT_INTERVALS)
        .max(SHORTEST_WAIT_MICROSECONDS);
    let mut idle_time = 0i64;
    for sample in &mut samples {
        let TimedSample { node, length, .. } = *sample;
        let is_wait = length > longest && recording.nodes[node].call().function_name != "(idle)";
        let running = if is_wait { interval } else { length };
        sample.length = running;
        sample.idle = length - running;
        by_node[node].time = by_node[node]
            .time
            .checked_add(running)
            .ok_or_else(limits::overflow)?;
        idle_time = idle_time
            .checked_add(sample.idle)
            .ok_or_else(limits::overflow)?;
    }
    if idle_time > 0 {
        out.warn_file("The samples have long gaps, in which the program was idle. That time is in no function.");
    }
    Ok(Costs {
        by_node,
        idle_time,
        samples,
    })
}

/// When each sample was taken, in microseconds since the recording started.
fn starts(recording: &Recording) -> Vec<i64> {
    if recording.time_deltas.is_empty() {
        return recording
            .timestamps
            .iter()
            .map(|time| (time - recording.start_time).round() as i64)
            .collect();
    }
    let mut clock = 0.0;
    let after = |delta: &f64| {
        clock += delta;
        clock.round() as i64
    };
    recording.time_deltas.iter().map(after).collect()
}

/// A sample lasts until the next in time, and the last until the recording ends.
fn in_order(nodes: Vec<usize>, starts: Vec<i64>, duration: i64) -> Result<Vec<TimedSample>> {
    let mut samples: Vec<_> = starts.into_iter().zip(nodes).collect();
    // V8 can record samples out of order, which shows as a negative delta.
    samples.sort_by_key(|&(start, _)| start);
    let sample = |(at, &(start, node)): (usize, &(i64, usize))| {
        let end = samples
            .get(at + 1)
            .map_or(duration.max(start), |&(next, _)| next);
        Ok(TimedSample {
            node,
            start,
            idle: 0,
            length: end.checked_sub(start).ok_or_else(limits::overflow)?,
        })
    };
    samples.iter().enumerate().map(sample).collect()
}

/// The file does not state its sampling interval. The median length of a sample stands in for it.
fn usual_interval(samples: &[TimedSample]) -> i64 {
    let mut lengths: Vec<_> = samples
        .iter()
        .map(|sample| sample.length)
        .filter(|&length| length > 0)
        .collect();
    lengths.sort_by_key(|&length| length);
    lengths
        .get(lengths.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or(0)
}

pub(super) fn share(amount: i64, part: i64, whole: i64) -> i64 {
    (i128::from(amount) * i128::from(part) / i128::from(whole.max(1))) as i64
}
