//! Whether a growth is above a limit, given how far chance can move it.

use super::spread::Margins;

/// Repeated runs must rule out a growth of twice the limit, but they need never rule out one below this many percent.
/// Otherwise no two real runs could meet a limit of 0.
const NEGLIGIBLE_PERCENT: f64 = 1.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ruling {
    Within,
    Above,
    /// Undecided: chance could have made the growth, or hidden a much larger one.
    Open,
}

/// A limit on the growth of one cost.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limit {
    /// The allowed growth. A negative value demands that the cost falls.
    pub percent: f64,
    /// The cost that it is a percentage of.
    pub of: i64,
}

impl Limit {
    fn cost(self, percent: f64) -> f64 {
        percent * (self.of as f64).abs() / 100.0
    }

    pub fn is_exceeded_by(self, growth: f64) -> bool {
        growth * 100.0 > self.percent * (self.of as f64).abs()
    }

    pub fn rule(self, growth: f64, margins: Margins) -> Ruling {
        // A limit must tell a good outcome from a bad one. For a limit of 5%, good is no change and bad is a growth of
        // 10%. For a limit of −5%, good is a fall of 10% and bad is no change.
        let (good, bad) = if self.percent < 0.0 {
            (self.cost(2.0 * self.percent), 0.0)
        } else {
            (0.0, self.cost(NEGLIGIBLE_PERCENT.max(2.0 * self.percent)))
        };
        let at_most = growth + margins.of_hiding;
        if !self.is_exceeded_by(growth) {
            if at_most <= bad {
                Ruling::Within
            } else {
                Ruling::Open
            }
        } else if growth - margins.of_chance > good {
            Ruling::Above
        } else if self.percent >= 0.0 && at_most <= self.cost(NEGLIGIBLE_PERCENT) {
            Ruling::Within
        } else {
            Ruling::Open
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::spread::Scatter;
    use super::*;
    use crate::selection::operands::{Operands, Side};
    use proptest::prelude::Rng;
    use proptest::test_runner::{RngAlgorithm, TestRng};

    #[test]
    fn without_chance_a_limit_holds_as_it_is_given() {
        let rule = |percent, growth| Limit { percent, of: 1000 }.rule(growth, Margins::default());
        for (percent, most) in [(5.0, 50.0), (0.0, 0.0), (-10.0, -100.0)] {
            assert_eq!(rule(percent, most), Ruling::Within);
            assert_eq!(rule(percent, most + 1.0), Ruling::Above);
        }
    }

    #[test]
    fn wide_margins_leave_a_limit_open_unless_all_is_negligible() {
        let rule = |percent, growth, margin| {
            let margins = Margins {
                of_chance: margin,
                of_hiding: margin,
            };
            Limit { percent, of: 1000 }.rule(growth, margins)
        };
        assert_eq!(rule(5.0, 0.0, 100.0), Ruling::Within);
        assert_eq!(rule(5.0, 0.0, 101.0), Ruling::Open);
        assert_eq!(rule(5.0, 80.0, 80.0), Ruling::Open);
        assert_eq!(rule(0.0, 2.0, 3.0), Ruling::Within);
        assert_eq!(rule(-5.0, -60.0, 70.0), Ruling::Open);
    }

    const COMPARISONS: usize = 10_000;
    const COST: f64 = 1_000_000.0;
    const LIMIT_PERCENT: f64 = 5.0;

    /// A standard normal number, by the method of Box and Muller.
    fn normal(random: &mut TestRng) -> f64 {
        let mut uniform = || (f64::from(random.next_u32()) + 1.0) / 2f64.powi(32);
        (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
    }

    /// How many percent of the comparisons pass, fail and stay open. An outlier takes twice as long, on each side in turn.
    fn rates(deviation: f64, runs: usize, has_outlier: bool, growth: f64) -> [f64; 3] {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        let mut rulings = Vec::new();
        for comparison in 0..COMPARISONS {
            let means = Operands {
                before: Some(1.0),
                after: 1.0 + growth,
            };
            let scatter = Scatter::of(&means.map(|side, mean| {
                let run = |_| (COST * mean * (1.0 + deviation * normal(&mut random))) as i64;
                let mut costs: Vec<_> = (0..runs).map(run).collect();
                if has_outlier && side == [Side::Before, Side::After][comparison % 2] {
                    costs[0] *= 2;
                }
                costs
            }));
            let limit = Limit {
                percent: LIMIT_PERCENT,
                of: scatter.spreads.get(Side::Before).median,
            };
            rulings.push(limit.rule(scatter.growth(), scatter.margins));
        }
        [Ruling::Within, Ruling::Above, Ruling::Open].map(|wanted| {
            let count = rulings.iter().filter(|&&ruling| ruling == wanted).count();
            100.0 * count as f64 / COMPARISONS as f64
        })
    }

    /// With `--nocapture` this prints the table of `docs/command-line.md`.
    #[test]
    fn false_alarms_and_misses_are_about_as_rare_as_the_margins_promise() {
        for (deviation, runs) in [0.02, 0.05]
            .into_iter()
            .flat_map(|each| [3, 5, 10].map(|runs| (each, runs)))
        {
            for has_outlier in [false, true] {
                let rates = |growth| rates(deviation, runs, has_outlier, growth);
                let [_, false_alarms, open_if_same] = rates(0.0);
                let [misses, _, open_if_slower] = rates(0.1);
                println!(
                    "| {}% | {runs} | {} | {false_alarms:.1}% | {open_if_same:.1}% | {misses:.1}% | {open_if_slower:.1}% |",
                    100.0 * deviation,
                    if has_outlier { "one" } else { "none" }
                );
                // Leaving out outliers makes a few runs look closer than they are, so the margins hold only roughly.
                assert!(false_alarms < 2.0 && misses < 7.0);
                if deviation < LIMIT_PERCENT / 200.0 {
                    assert!(rates(0.5)[1] > 99.9);
                    assert!(runs < 5 || open_if_same.max(open_if_slower) < 5.0);
                }
            }
        }
    }
}
