//! The middle of one figure over repeated runs, and how large a change of it chance can make.
//!
//! A run that lies far from all others, as after a hiccup of the machine, says nothing about the rest. It is left out
//! of the scatter, and the median hardly feels it. What remains of both sides gives one standard deviation, from which
//! Student's t distribution gives the margins.

use crate::selection::operands::{Operands, Side};

/// An outlier is this many times as far from its median as the usual run is. Of normally scattered runs, that is more
/// than five standard deviations.
const OUTLIER_DISTANCE: f64 = 8.0;
/// However close the other runs are, an outlier is more than this share of the median away from it.
const LEAST_OUTLIER_SHARE: f64 = 0.01;
/// At most one run in this many, rounded up, may be an outlier: 1 of 5 runs, 2 of 6. Further ones count as scatter.
const RUNS_PER_OUTLIER: usize = 5;
/// Of two runs, either could be the odd one.
const FEWEST_RUNS_WITH_OUTLIER: usize = 3;
/// The median of three or more runs scatters about this much more than their mean.
const SCATTER_OF_MEDIAN: f64 = 1.2;

/// One-sided quantiles of Student's t distribution, to about two decimals.
struct Quantiles {
    least_degrees_of_freedom: usize,
    of_95_percent: f64,
    of_99_percent: f64,
}

const fn quantiles(degrees: usize, of_95_percent: f64, of_99_percent: f64) -> Quantiles {
    Quantiles {
        least_degrees_of_freedom: degrees,
        of_95_percent,
        of_99_percent,
    }
}

const STUDENT: [Quantiles; 11] = [
    quantiles(1, 6.31, 31.82),
    quantiles(2, 2.92, 6.96),
    quantiles(3, 2.35, 4.54),
    quantiles(4, 2.13, 3.75),
    quantiles(5, 2.02, 3.36),
    quantiles(6, 1.94, 3.15),
    quantiles(7, 1.89, 3.00),
    quantiles(8, 1.86, 2.90),
    quantiles(10, 1.81, 2.76),
    quantiles(15, 1.75, 2.60),
    quantiles(30, 1.70, 2.46),
];

/// One figure over the runs of one side.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Spread {
    /// The lowest and the highest run that is no outlier.
    pub low: i64,
    pub high: i64,
    /// The median of all runs, outliers included.
    pub median: i64,
    pub outliers: usize,
}

/// How far chance can move the difference of two medians.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Margins {
    /// Chance adds more than this once in 100 comparisons, so a larger change counts as real.
    pub of_chance: f64,
    /// Chance hides more than this of a growth once in 20 comparisons.
    pub of_hiding: f64,
}

/// One figure over the runs of both sides.
#[derive(Debug, Clone)]
pub(crate) struct Scatter {
    pub spreads: Operands<Spread>,
    pub margins: Margins,
}

/// The figures of one side, the nearest to their median first.
struct Figures {
    median: i64,
    by_distance: Vec<i64>,
}

impl Figures {
    fn new(figures: &[i64]) -> Self {
        let mut by_distance = figures.to_vec();
        by_distance.sort();
        let last = by_distance.len() - 1;
        let median = by_distance[last / 2].midpoint(by_distance[last.div_ceil(2)]);
        by_distance.sort_by_key(|figure| figure.abs_diff(median));
        Self {
            median,
            by_distance,
        }
    }

    /// Each run's distance from the median. A run that is the median itself is left out, since its distance of 0 would
    /// make the runs look closer than they are.
    fn distances(&self) -> impl Iterator<Item = u64> {
        let others = self.by_distance.iter().skip(self.by_distance.len() % 2);
        others.map(|figure| figure.abs_diff(self.median))
    }

    fn without_outliers(&self, usual_distance: u64) -> &[i64] {
        let count = self.by_distance.len();
        if count < FEWEST_RUNS_WITH_OUTLIER {
            return &self.by_distance;
        }
        let farthest = (OUTLIER_DISTANCE * usual_distance as f64)
            .max(LEAST_OUTLIER_SHARE * self.median.unsigned_abs() as f64);
        let is_near = |figure: &i64| figure.abs_diff(self.median) as f64 <= farthest;
        let near = self.by_distance.partition_point(is_near);
        &self.by_distance[..near.max(count - count.div_ceil(RUNS_PER_OUTLIER))]
    }
}

impl Scatter {
    /// Each side must have at least one figure, and one side at least two.
    pub fn of(figures: &Operands<Vec<i64>>) -> Self {
        let sides = figures.map(|_, figures| Figures::new(figures));
        let mut distances: Vec<_> = sides
            .iter()
            .flat_map(|(_, side)| side.distances())
            .collect();
        distances.sort();
        let usual_distance = distances[(distances.len() - 1) / 2];
        let kept = sides.map(|_, side| side.without_outliers(usual_distance));

        let (mut squares, mut degrees_of_freedom, mut variance_factor) = (0.0, 0, 0.0);
        for (side, kept) in kept.iter() {
            squares += sum_of_squares(kept);
            degrees_of_freedom += kept.len() - 1;
            let is_mean = figures.get(side).len() <= 2;
            let of_median = if is_mean { 1.0 } else { SCATTER_OF_MEDIAN };
            variance_factor += of_median.powi(2) / kept.len() as f64;
        }
        let standard_error = (squares / degrees_of_freedom as f64 * variance_factor).sqrt();
        let student = STUDENT
            .iter()
            .rfind(|row| row.least_degrees_of_freedom <= degrees_of_freedom)
            .unwrap_or(&STUDENT[0]);
        let spread = |side: Side, figures: &Figures| {
            let kept = kept.get(side);
            Spread {
                low: kept.iter().copied().min().unwrap_or(figures.median),
                high: kept.iter().copied().max().unwrap_or(figures.median),
                median: figures.median,
                outliers: figures.by_distance.len() - kept.len(),
            }
        };
        Self {
            spreads: sides.map(spread),
            margins: Margins {
                of_chance: student.of_99_percent * standard_error,
                of_hiding: student.of_95_percent * standard_error,
            },
        }
    }

    /// The later median less the earlier.
    pub fn growth(&self) -> f64 {
        let before = self.spreads.get(Side::Before).median;
        self.spreads.after.median.saturating_sub(before) as f64
    }

    /// Whether the medians differ, but by no more than chance can make them.
    pub fn is_noise(&self) -> bool {
        self.growth() != 0.0 && self.growth().abs() <= self.margins.of_chance
    }
}

/// The sum of the squared distances of the figures from their mean.
fn sum_of_squares(figures: &[i64]) -> f64 {
    // Measuring from the first figure makes equal figures give exactly 0, however large they are.
    let offsets = || {
        let offset = |&figure: &i64| figure.saturating_sub(figures[0]) as f64;
        figures.iter().map(offset)
    };
    let mean = offsets().sum::<f64>() / figures.len() as f64;
    offsets().map(|offset| (offset - mean).powi(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scatter(before: &[i64], after: &[i64]) -> Scatter {
        Scatter::of(&Operands {
            before: Some(before.to_vec()),
            after: after.to_vec(),
        })
    }

    #[test]
    fn only_a_run_far_from_all_others_is_an_outlier() {
        let spread = |figures: &[i64]| {
            let spread = scatter(&[9, 10, 11], figures).spreads.after;
            ([spread.low, spread.median, spread.high], spread.outliers)
        };
        assert_eq!(spread(&[5]), ([5, 5, 5], 0));
        assert_eq!(spread(&[900, 10]), ([10, 455, 900], 0));
        assert_eq!(spread(&[900, 1, 2]), ([1, 2, 2], 1));
        assert_eq!(spread(&[1, 2, 3, 4, 9]), ([1, 3, 9], 0));
        assert_eq!(spread(&[2000, 2000, 2019]), ([2000, 2000, 2019], 0));
        assert_eq!(spread(&[800, 900, 1, 2, 3]), ([1, 3, 800], 1));
    }

    #[test]
    fn the_margins_are_students() {
        // The deviation is 10, from four degrees of freedom.
        let margins = scatter(&[90, 100, 110], &[190, 200, 210]).margins;
        let standard_error = 10.0 * 1.2 * (2.0f64 / 3.0).sqrt();
        assert!((margins.of_chance - 3.75 * standard_error).abs() < 1e-9);
        assert!((margins.of_hiding - 2.13 * standard_error).abs() < 1e-9);
        let equal = [i64::MAX - 1; 3];
        assert_eq!(scatter(&equal, &equal).margins, Margins::default());
    }

    #[test]
    fn one_slow_run_hides_no_change_and_makes_none() {
        assert!(!scatter(&[20, 21, 22], &[210, 211, 460]).is_noise());
        assert!(!scatter(&[20, 21, 460], &[40, 41, 42]).is_noise());
        assert!(scatter(&[20, 21, 22], &[21, 23, 460]).is_noise());
    }
}
