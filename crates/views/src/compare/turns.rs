//! The change of elapsed time, from two commands that ran in turns.
//!
//! Each turn gives one ratio of the two times, so a machine whose speed drifts does no harm. A usual confidence interval
//! holds only if the number of turns was fixed beforehand: whoever looks after each turn, and stops at the first
//! difference, finds one far too often. This interval holds at all turns at once. It is the confidence sequence for a
//! normal mean of unknown variance, by Wang and Ramdas, "Anytime-valid t-tests and confidence sequences for Gaussian
//! means with unknown variance", applied to the logarithms of the ratios.

use super::ruling::{Limit, Ruling};
use super::spread::Margins;
use profscope_analysis::Verdict;

/// The chance that the interval misses the true ratio at any turn.
const ERROR_RATE: f64 = 0.01;
/// The precision of the method's prior. This value makes the interval narrow soon, as suits slow commands.
const PRIOR_PRECISION: f64 = 0.01;
/// The time must move by this share to count as changed.
const LEAST_CHANGE: f64 = 0.01;
/// Commands are about the same if no larger change than the first is possible. From the second on, more turns are not worth
/// their time.
const WIDEST_SAME: f64 = 0.1;
const FIRMLY_SAME: f64 = 0.02;
const FEWEST_FIRM_TURNS: usize = 5;
/// An outlier is this many times as far from the median turn as the usual turn is. At most one turn in so many is one.
const OUTLIER_DISTANCE: f64 = 8.0;
const TURNS_PER_OUTLIER: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// With the outliers, which no other figure counts.
    pub turns: usize,
    pub outliers: usize,
    /// The geometric means of the times, in nanoseconds.
    pub before: f64,
    pub after: f64,
    /// The true ratio of `after` to `before` lies between these. With too few turns they are 0 and infinite.
    pub low: f64,
    pub high: f64,
}

impl Timing {
    /// Takes the nanoseconds of each command by turn. `None` without a turn.
    pub fn of(before: &[i64], after: &[i64]) -> Option<Self> {
        let logarithm = |time: &i64| (*time.max(&1) as f64).ln();
        let turn = |(before, after)| Turn {
            start: logarithm(before),
            change: logarithm(after) - logarithm(before),
        };
        let all = Vec::from_iter(before.iter().zip(after).map(turn));
        let kept = without_outliers(all.clone())?;
        let mean = |figure: &dyn Fn(&Turn) -> f64| {
            kept.iter().map(figure).sum::<f64>() / kept.len() as f64
        };
        let (start, change) = (mean(&|turn| turn.start), mean(&|turn| turn.change));
        let radius = radius(kept.len(), mean(&|turn| (turn.change - change).powi(2)));
        Some(Self {
            turns: all.len(),
            outliers: all.len() - kept.len(),
            before: start.exp(),
            after: (start + change).exp(),
            low: (change - radius).exp(),
            high: (change + radius).exp(),
        })
    }

    pub(crate) fn verdict(&self) -> Verdict {
        let change = self.after / self.before - 1.0;
        if self.low > 1.0 && change > LEAST_CHANGE {
            Verdict::Slower
        } else if self.high < 1.0 && change < -LEAST_CHANGE {
            Verdict::Faster
        } else if self.is_within(WIDEST_SAME) {
            Verdict::Same
        } else {
            Verdict::Unclear
        }
    }

    pub fn has_changed(&self) -> bool {
        matches!(self.verdict(), Verdict::Slower | Verdict::Faster)
    }

    fn is_within(&self, share: f64) -> bool {
        self.low >= 1.0 - share && self.high <= 1.0 + share
    }

    /// Whether no more turns are needed. `limit` is the allowed growth in percent, which must be judged too.
    pub fn is_firm(&self, limit: Option<f64>) -> bool {
        self.turns >= FEWEST_FIRM_TURNS
            && (self.has_changed() || self.is_within(FIRMLY_SAME))
            && limit.is_none_or(|percent| self.rule(percent) != Ruling::Open)
    }

    pub(super) fn rule(&self, percent: f64) -> Ruling {
        let margins = Margins {
            of_chance: self.after - self.low * self.before,
            of_hiding: self.high * self.before - self.after,
        };
        Limit {
            percent,
            of: self.before as i64,
        }
        .rule(self.after - self.before, margins)
    }
}

/// The logarithms of the earlier command's time, and of the ratio.
#[derive(Clone)]
struct Turn {
    start: f64,
    change: f64,
}

/// A hiccup of the machine hits one run, and would widen the interval for many turns to come.
fn without_outliers(mut turns: Vec<Turn>) -> Option<Vec<Turn>> {
    turns.sort_by(|a, b| a.change.total_cmp(&b.change));
    let count = turns.len();
    let median = turns
        .get(count / 2)?
        .change
        .midpoint(turns[(count - 1) / 2].change);
    let distance = |turn: &Turn| (turn.change - median).abs();
    turns.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let farthest = (OUTLIER_DISTANCE * distance(&turns[count / 2])).max(LEAST_CHANGE);
    let near = turns.partition_point(|turn| distance(turn) <= farthest);
    turns.truncate(near.max(count - count / TURNS_PER_OUTLIER));
    Some(turns)
}

/// Half the width of the interval for the mean. `variance` is the mean of the squared distances from it.
fn radius(count: usize, variance: f64) -> f64 {
    let weight = count as f64 + PRIOR_PRECISION;
    let root = (ERROR_RATE.powi(2) * PRIOR_PRECISION / weight).powf(1.0 / count as f64);
    let divisor = weight * root - PRIOR_PRECISION;
    if divisor > 0.0 {
        (variance * weight * (1.0 - root) / divisor).sqrt()
    } else {
        f64::INFINITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOST_TURNS: usize = 60;
    const TRIES: usize = 1000;

    /// A seeded xorshift generator.
    struct Noise(u64);

    impl Noise {
        fn uniform(&mut self) -> f64 {
            self.0 ^= self.0 << 13;
            self.0 ^= self.0 >> 7;
            self.0 ^= self.0 << 17;
            ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
        }

        /// The time of a run of one second, which scatters by 5%. A share of the runs takes up to twice as long.
        fn time(&mut self, hiccups: f64) -> f64 {
            let normal = (-2.0 * self.uniform().ln()).sqrt()
                * (std::f64::consts::TAU * self.uniform()).cos();
            let hiccup = if self.uniform() < hiccups {
                1.0 + self.uniform()
            } else {
                1.0
            };
            1e9 * (0.05 * normal).exp() * hiccup
        }
    }

    /// In how many of the tries this verdict is given, if each stops as soon as it is firm.
    fn verdicts(wanted: &[Verdict], ratio: f64, hiccups: f64) -> usize {
        let mut noise = Noise(0x9e37_79b9_7f4a_7c15);
        let mut attempt = || {
            let (mut before, mut after) = (Vec::new(), Vec::new());
            loop {
                let drift = 1.0 + before.len() as f64 / MOST_TURNS as f64;
                before.push((noise.time(hiccups) * drift) as i64);
                after.push((noise.time(hiccups) * drift * ratio) as i64);
                let timing = Timing::of(&before, &after).unwrap();
                if timing.is_firm(None) || before.len() == MOST_TURNS {
                    return timing.verdict();
                }
            }
        };
        (0..TRIES).filter(|_| wanted.contains(&attempt())).count()
    }

    #[test]
    fn stopping_early_keeps_false_alarms_within_the_stated_rate() {
        for hiccups in [0.0, 0.1] {
            let alarms = verdicts(&[Verdict::Slower, Verdict::Faster], 1.0, hiccups);
            assert!(
                alarms as f64 <= ERROR_RATE * TRIES as f64,
                "{alarms} with {hiccups}"
            );
        }
    }

    #[test]
    fn a_change_of_twice_the_scatter_is_nearly_always_found() {
        assert!(verdicts(&[Verdict::Slower], 1.1, 0.0) >= TRIES * 99 / 100);
        assert!(verdicts(&[Verdict::Faster], 0.9, 0.1) >= TRIES * 80 / 100);
    }

    #[test]
    fn the_figures_are_geometric_means_and_two_turns_prove_nothing() {
        let timing = Timing::of(&[100, 400], &[50, 200]).unwrap();
        assert_eq!(
            (timing.before.round(), timing.after.round()),
            (200.0, 100.0)
        );
        assert_eq!(
            (timing.low, timing.high, timing.verdict()),
            (0.0, f64::INFINITY, Verdict::Unclear)
        );
    }

    #[test]
    fn one_hiccup_in_six_turns_is_left_out() {
        let timing = Timing::of(&[1000; 6], &[800, 802, 798, 3000, 801, 799]).unwrap();
        assert_eq!((timing.outliers, timing.after.round()), (1, 800.0));
        assert!(timing.is_firm(Some(0.0)));
    }
}
