//! How long each sample of the wall clock lasted.

use super::dump::Dump;

/// In microseconds, by sample. `are_of_collector` is by sample too.
///
/// stackprof cannot take a sample during a call to C, but notes at once that the collector runs. The time of a long call
/// then lies in the gap before a sample of the collector, or in no gap at all. It belongs to the next sample with a stack.
pub(super) fn durations(dump: &Dump, are_of_collector: &[bool]) -> Vec<i64> {
    let with_stacks = dump.timestamps.iter().zip(are_of_collector);
    let has_timestamps = dump.timestamps.len() == dump.gaps.len()
        && with_stacks
            .filter(|(_, is_of_collector)| !**is_of_collector)
            .is_sorted();
    // Since the last sample with a stack: its timestamp, the sum of the gaps, and the part of that which the collector got.
    let (mut last_timestamp, mut passed, mut collected) = (None::<i64>, 0i64, 0i64);
    let duration = |(place, &is_of_collector): (usize, &bool)| {
        // Older releases read a clock that can be set back.
        let gap = dump.gaps[place].max(0);
        passed = passed.saturating_add(gap);
        if is_of_collector {
            let duration = gap.min(dump.interval.max(0));
            collected = collected.saturating_add(duration);
            return duration;
        }
        if has_timestamps && let Some(last) = last_timestamp.replace(dump.timestamps[place]) {
            passed = dump.timestamps[place].saturating_sub(last);
        }
        (std::mem::take(&mut passed) - std::mem::take(&mut collected)).max(0)
    };
    are_of_collector.iter().enumerate().map(duration).collect()
}
