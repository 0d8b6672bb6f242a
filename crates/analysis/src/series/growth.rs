//! Three ways in which a figure grows little by little: over commits, over snapshots of a heap, and with the input.

use super::noise::{deviation, jumps, median};

const FEWEST_RUNS_OF_DRIFT: usize = 4;
const FEWEST_TIMES_OF_DRIFT: usize = 9;
/// How many standard deviations the runs must lean to one side. Chance gives 3.7 about once in 5,000 series, and fewer than
/// nine runs never do.
const LEAST_LEANING: f64 = 3.7;
/// A count that moves by this many standard deviations of a run needs fewer runs.
const FAR_DRIFT: f64 = 2.5;

/// The levels at the start and at the end of a series.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drift {
    pub from: f64,
    pub to: f64,
}

/// Whether so many runs can show a drift at all.
pub fn can_drift(run_count: usize, is_timed: bool) -> bool {
    run_count
        >= if is_timed {
            FEWEST_TIMES_OF_DRIFT
        } else {
            FEWEST_RUNS_OF_DRIFT
        }
}

/// A rise or fall of at least `least` that no one jump makes up.
pub fn drift(values: &[f64], least: f64, is_timed: bool) -> Option<Drift> {
    let count = Some(values.len()).filter(|&count| can_drift(count, is_timed))?;
    // The median of three neighbours takes out single outliers.
    let smooth: Vec<_> = (0..count)
        .map(|place| median(&values[place.saturating_sub(1).min(count - 3)..][..3]))
        .collect();
    let (levels, width) = if is_timed {
        (&smooth[..], (count / 5).clamp(2, 10))
    } else {
        (values, 1)
    };
    let (from, to) = (median(&levels[..width]), median(&levels[count - width..]));
    let gain = to - from;
    if gain.abs() < least || gain == 0.0 {
        return None;
    }
    let shares: Vec<_> = jumps(levels).into_iter().map(|jump| jump / gain).collect();
    let half = count / 2;
    let halfway = (median(&smooth[half - 1..=half]) - from) / gain;
    let always_moves_on = !is_timed
        && jumps(values)
            .iter()
            .all(|jump| jump * gain.signum() >= least / 2.0);
    let is_gradual = (always_moves_on || shares.iter().all(|share| share.abs() < 0.5))
        && (!is_timed || (0.1..0.9).contains(&halfway));
    let never_turns = !is_timed
        && shares.iter().all(|&share| share > -0.02)
        && gain.abs() > FAR_DRIFT * deviation(values);
    (is_gradual && (never_turns || leaning(values) * gain.signum() >= LEAST_LEANING))
        .then_some(Drift { from, to })
}

/// Mann and Kendall's test: how many more pairs of runs rise than fall, in standard deviations of what chance gives.
fn leaning(values: &[f64]) -> f64 {
    let mut balance = 0.0;
    for (place, earlier) in values.iter().enumerate() {
        for later in &values[place + 1..] {
            balance += later.total_cmp(earlier) as i8 as f64;
        }
    }
    let count = values.len() as f64;
    balance / (count * (count - 1.0) * (2.0 * count + 5.0) / 18.0).sqrt()
}

/// Whether memory grows from snapshot to snapshot without levelling off, by at least `least`.
pub fn keeps_growing(values: &[f64], least: f64) -> bool {
    let [first, _, .., last] = values[..] else {
        return false;
    };
    let (jumps, gain, middle) = (jumps(values), last - first, values.len() / 2);
    let even_pace = gain * (jumps.len() - middle) as f64 / jumps.len() as f64;
    // A slow leak rises in few steps by more than the samples scatter, but it leans clearly.
    let rises = 4 * jumps.iter().filter(|&&jump| jump > 0.0).count() >= 3 * jumps.len()
        || leaning(values) >= LEAST_LEANING;
    gain > least.max(0.1 * last)
        && rises
        && last - values[middle] > even_pace / 2.0
        && jumps.iter().all(|&jump| jump < 0.8 * gain)
}

/// How a cost grows with the size of the input, from some size on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Power {
    pub exponent: f64,
    /// `None` if it holds for all sizes.
    pub from_size: Option<f64>,
}

/// The power of the size with which a cost grows up to the largest size, if that is clearly more than 1. At small sizes, a
/// fixed cost may hide it.
pub fn power_of_growth(values: &[f64], sizes: &[f64]) -> Option<Power> {
    const LEAST_POWER: f64 = 1.5;
    const LEAST_POWER_OF_EACH_STEP: f64 = 1.2;
    /// Between sizes that are closer than this, noise decides the power. They count as one, by their medians.
    const LEAST_STEP: f64 = 1.2;
    /// A part of the sizes must span this ratio.
    const LEAST_SPAN: f64 = 4.0;
    let mut runs: Vec<_> = sizes.iter().copied().zip(values.iter().copied()).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut points, mut rest) = (Vec::new(), &runs[..]);
    while let [(smallest, _), ..] = rest {
        let (alike, larger) = rest.split_at(
            rest.partition_point(|(size, _)| *size < LEAST_STEP * smallest)
                .max(1),
        );
        let (sizes, costs): (Vec<_>, Vec<_>) = alike.iter().copied().unzip();
        points.push((median(&sizes), median(&costs)));
        rest = larger;
    }
    let power = |(size, cost): (f64, f64), (later_size, later_cost): (f64, f64)| {
        (later_cost / cost).ln() / (later_size / size).ln()
    };
    let is_steep = |pair: &[(f64, f64)]| {
        (LEAST_POWER_OF_EACH_STEP..f64::INFINITY).contains(&power(pair[0], pair[1]))
    };
    let start = points
        .windows(2)
        .rposition(|pair| !is_steep(pair))
        .map_or(0, |flat| flat + 1);
    let (first, last) = (*points.get(start)?, *points.last()?);
    let exponent = power(first, last);
    (exponent >= LEAST_POWER && (start == 0 || last.0 >= LEAST_SPAN * first.0)).then_some(Power {
        exponent,
        from_size: (start > 0).then_some(first.0),
    })
}
