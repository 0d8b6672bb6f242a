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
        }
    }

    pub fn width(self) -> u64 {
        self.high.abs_diff(self.low)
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
}
