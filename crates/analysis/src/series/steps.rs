//! The places at which a figure jumps to another level and stays there.

use super::noise::{FAR, deviation, jumps, median};

/// The level on each side of a step is the median of up to this many runs.
const RUNS_OF_TIMED_LEVEL: usize = 5;
const RUNS_OF_COUNTED_LEVEL: usize = 3;
/// A series has a chance for a fluke between any two runs, so a step takes this many standard errors.
const STANDARD_ERRORS: f64 = 4.0;
/// A median scatters about this much more than a mean.
const SCATTER_OF_MEDIAN: f64 = 1.2;
/// A jump the other way rivals a step if it is this share of it. Requests of two kinds in any order have many such jumps,
/// and no step.
const RIVAL: f64 = 0.75;
const MOST_RIVALS: usize = 3;
const RUNS_PER_RIVAL: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// The place of the first run at the new level.
    pub place: usize,
    pub amount: f64,
}

/// The steps of at least `least`, the largest jump first. `is_timed` says that no single run can be trusted.
pub fn steps(values: &[f64], least: f64, is_timed: bool) -> Vec<Step> {
    let (jumps, deviation) = (jumps(values), deviation(values));
    let width = if is_timed {
        RUNS_OF_TIMED_LEVEL
    } else {
        RUNS_OF_COUNTED_LEVEL
    };
    let mut places: Vec<_> = (1..values.len())
        .filter(|&place| jumps[place - 1].abs() >= least / 2.0)
        .collect();
    places.sort_by(|&a, &b| jumps[b - 1].abs().total_cmp(&jumps[a - 1].abs()));
    let mut found = Vec::<Step>::new();
    for place in places {
        let borders = || found.iter().map(|step| step.place);
        let start = borders()
            .filter(|&other| other < place)
            .fold(place.saturating_sub(width), usize::max);
        let end = borders()
            .filter(|&other| other > place)
            .fold(values.len().min(place + width), usize::min);
        let (before, after) = (&values[start..place], &values[place..end]);
        let jump = jumps[place - 1];
        // A count that hardly scatters needs no median, and so may step in several runs in a row.
        let is_sharp = !is_timed && jump.abs() > FAR * deviation;
        let (low, amount) = match is_sharp {
            true => (values[place - 1], jump),
            false => (median(before), median(after) - median(before)),
        };
        // A drift has no one jump that is half of it, and after an outlier the level stays as it was.
        let is_abrupt = (0.5..=2.0).contains(&(jump / amount));
        let is_beyond = |value: &f64| (value - low) / amount > 0.5;
        let strays = before.iter().filter(|value| is_beyond(value)).count()
            + after.iter().filter(|value| !is_beyond(value)).count();
        let lasts = !is_beyond(&values[place - 1])
            && is_beyond(&values[place])
            && strays <= if is_sharp { 0 } else { (end - start) / 6 };
        let error = SCATTER_OF_MEDIAN
            * deviation
            * (1.0 / before.len() as f64 + 1.0 / after.len() as f64).sqrt();
        let rivals = jumps
            .iter()
            .filter(|&&other| other / amount <= -RIVAL)
            .count();
        let is_certain = if before.len().min(after.len()) > 1 {
            amount.abs() > STANDARD_ERRORS * error
                && rivals <= MOST_RIVALS.max(values.len() / RUNS_PER_RIVAL)
        } else {
            is_sharp && rivals < MOST_RIVALS
        };
        if amount.abs() >= least && is_abrupt && lasts && is_certain {
            found.push(Step { place, amount });
        }
    }
    found
}

/// The values as they would be if they did not jump at these places.
pub fn without_steps(values: &[f64], places: &[usize]) -> Vec<f64> {
    let mut offset = 0.0;
    let level = |(place, value): (usize, &f64)| {
        if places.contains(&place) {
            offset += value - values[place - 1];
        }
        value - offset
    };
    values.iter().enumerate().map(level).collect()
}
