//! The middle of one figure over repeated runs, and how far the runs lie apart.

use profscope_model::order::SharedSort;

/// Of every so many runs, the highest and the lowest are left out of the spread. Otherwise it would grow with each
/// further run, and more runs would make the gate blinder.
const RUNS_PER_OUTLIER: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Spread {
    pub low: i64,
    pub median: i64,
    pub high: i64,
    runs: usize,
}

impl Spread {
    /// There must be at least one figure.
    pub fn of(figures: impl Iterator<Item = i64>) -> Self {
        let mut figures: Vec<_> = figures.collect();
        figures.order_by(Ord::cmp);
        let (last, outliers) = (figures.len() - 1, figures.len() / RUNS_PER_OUTLIER);
        Self {
            low: figures[outliers],
            median: figures[last / 2].midpoint(figures[last.div_ceil(2)]),
            high: figures[last - outliers],
            runs: figures.len(),
        }
    }

    pub fn width(self) -> u64 {
        self.high.abs_diff(self.low)
    }

    /// Whether they differ by more than chance: the medians by more than the wider spread, or the nearest runs by more
    /// than the spread of the cheaper side. Without the second test, one very slow run would hide any regression.
    pub fn is_apart_from(self, other: Self) -> bool {
        let (cheaper, costlier) = if self.median < other.median {
            (self, other)
        } else {
            (other, self)
        };
        let gap = costlier.low.saturating_sub(cheaper.high).max(0) as u64;
        self.median.abs_diff(other.median) > self.width().max(other.width())
            || cheaper.runs > 1 && gap > cheaper.width()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_is_left_out_from_eight_runs_on() {
        let spread = |figures: &[i64]| {
            let spread = Spread::of(figures.iter().copied());
            [spread.low, spread.median, spread.high]
        };
        assert_eq!(spread(&[5]), [5, 5, 5]);
        assert_eq!(spread(&[30, 10]), [10, 20, 30]);
        assert_eq!(spread(&[900, 1, 2, 3, 4, 5, 6]), [1, 4, 900]);
        assert_eq!(spread(&[900, 1, 2, 3, 4, 6, 7, 8]), [2, 5, 8]);
    }

    #[test]
    fn one_slow_run_hides_no_change_and_makes_none() {
        let are_apart = |a: &[i64], b: &[i64]| {
            Spread::of(a.iter().copied()).is_apart_from(Spread::of(b.iter().copied()))
        };
        assert!(are_apart(&[20, 21, 22], &[210, 211, 460]));
        assert!(!are_apart(&[20, 21, 22], &[21, 23, 460]));
        // One run has no spread to judge by.
        assert!(!are_apart(&[20], &[21, 22, 25]));
    }
}
