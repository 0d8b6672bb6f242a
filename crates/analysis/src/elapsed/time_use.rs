//! The time of a run that is no thread's share.

use profscope_model::profile::{Division, LullKind, TimeRange};

/// In nanoseconds. What the fields leave of `duration` is the threads' elapsed time, and the time that the program waited
/// for a CPU.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TimeUse {
    pub duration: i64,
    /// The sums of the lulls of each [`LullKind`].
    pub idle: i64,
    pub unexplained: i64,
    pub gaps: i64,
}

impl TimeUse {
    /// `ranges` must not overlap.
    pub fn of<'a>(divisions: impl IntoIterator<Item = &'a Division>, ranges: &[TimeRange]) -> Self {
        let mut sums = Self::default();
        for division in divisions {
            for &range in ranges {
                sums.duration = sums
                    .duration
                    .saturating_add(division.span.intersection(range).length());
                for lull in division.lulls_in(range) {
                    let sum = match lull.kind {
                        LullKind::Idle => &mut sums.idle,
                        LullKind::Unexplained => &mut sums.unexplained,
                        LullKind::Gap => &mut sums.gaps,
                    };
                    *sum = sum.saturating_add(lull.range.length());
                }
            }
        }
        sums
    }

    pub fn in_lulls(self) -> i64 {
        self.idle
            .saturating_add(self.unexplained)
            .saturating_add(self.gaps)
    }
}
