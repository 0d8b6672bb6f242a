//! Which changes are more than chance, the machine's speed or a trifle, and what they mean for the run as a whole.

use super::account::Account;
use super::{Both, Quantity, Runs};

/// A time must move by this share for the run to count as slower or faster.
const LEAST_OF_TIME: f64 = 0.1;
const LEAST_OF_COUNT: f64 = 0.01;
const LEAST_OF_BYTES: f64 = 0.05;
/// If sampling noise alone can move the total by this share, two runs cannot be called the same.
const MOST_NOISE_OF_SAME: f64 = 0.25;
const FEWEST_DEVIATIONS: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Slower,
    Faster,
    Same,
    Unclear,
}

impl Verdict {
    /// The verdict where nothing is known of functions, and nothing was sampled.
    pub fn on_totals(totals: Both<i64>, quantity: Quantity) -> Self {
        let significance = Significance {
            quantity,
            slowness: 1.0,
            sample_costs: Both::default(),
            totals,
            are_totals_measured: true,
            deviations: FEWEST_DEVIATIONS,
        };
        significance.verdict(0.0)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Significance {
    pub quantity: Quantity,
    /// See [`Explanation::slowness`](super::Explanation::slowness).
    pub slowness: f64,
    sample_costs: Both<f64>,
    totals: Both<i64>,
    are_totals_measured: bool,
    /// How many standard deviations a change must exceed.
    deviations: f64,
}

impl Significance {
    /// The more functions are tested, the more chances there are for a fluke, so the more deviations it takes.
    pub fn new(runs: &Runs, function_count: usize) -> Self {
        Self {
            quantity: runs.quantity,
            slowness: 1.0,
            sample_costs: runs.sample_costs,
            totals: runs.totals,
            are_totals_measured: runs.are_totals_measured,
            deviations: (2.0 * (function_count as f64 + 1.0).ln())
                .sqrt()
                .max(FEWEST_DEVIATIONS),
        }
    }

    /// Takes the median ratio of costs that should be equal as the speed of the machine, if there are `fewest` of them.
    pub fn at_speed_of(self, equal_work: impl Iterator<Item = Both<i64>>, fewest: usize) -> Self {
        if self.quantity != Quantity::Time {
            return self;
        }
        let measured = equal_work.filter(|costs| costs.before > 0 && costs.after > 0);
        let mut ratios: Vec<_> = measured
            .map(|costs| costs.after as f64 / costs.before as f64)
            .collect();
        ratios.sort_by(f64::total_cmp);
        Self {
            slowness: if ratios.len() >= fewest {
                ratios[ratios.len() / 2]
            } else {
                1.0
            },
            ..self
        }
    }

    /// The larger total, as if both runs had been made on the later machine.
    pub fn whole(&self) -> f64 {
        self.size(self.totals)
    }

    /// The larger of two costs, at the later machine's speed.
    pub fn size(&self, costs: Both<i64>) -> f64 {
        (self.slowness * costs.before as f64)
            .abs()
            .max((costs.after as f64).abs())
    }

    /// The growth of a cost, less what the machine's speed explains.
    pub fn growth(&self, costs: Both<i64>) -> f64 {
        costs.after as f64 - self.slowness * costs.before as f64
    }

    /// An account's amount, less what the machine's speed explains.
    pub fn adjusted(&self, account: &Account) -> f64 {
        account.amount() as f64 - (self.slowness - 1.0) * account.costs.before as f64
    }

    /// The standard deviation of the growth. A count of n samples has one of √n.
    pub fn deviation(&self, costs: Both<i64>) -> f64 {
        let variances = costs
            .zip(self.sample_costs)
            .map(|(cost, sample)| (cost as f64 * sample).abs());
        (self.slowness.powi(2) * variances.before + variances.after).sqrt()
    }

    /// How far sampling can move the growth of a cost.
    pub fn chance(&self, costs: Both<i64>) -> f64 {
        self.deviations * self.deviation(costs)
    }

    /// Whether a cost moved enough to be a cause: by more than chance, and by a fair share of both the total and itself.
    pub fn is_beyond_chance(&self, costs: Both<i64>) -> bool {
        let (of_total, of_itself) = match self.quantity {
            Quantity::Time => (0.04, 0.2),
            Quantity::Count | Quantity::Bytes => (0.005, 0.02),
        };
        let least = self
            .chance(costs)
            .max(of_total * self.whole())
            .max(of_itself * self.size(costs));
        // The machine's speed is an estimate, so it may excuse a change but not make one.
        let growth = self.growth(costs);
        growth.abs() > least && costs.growth() as f64 / growth > 0.5
    }

    /// Whether two costs are as near as those of the same work in two runs may be.
    pub fn are_alike(&self, costs: Both<i64>) -> bool {
        let tolerance = if self.quantity == Quantity::Time {
            0.25
        } else {
            0.02
        };
        self.growth(costs).abs() <= (tolerance * self.size(costs)).max(2.0 * self.deviation(costs))
    }

    /// `of_causes` is the sum of the [adjusted](Self::adjusted) causes. A time counts as changed only as far as causes
    /// explain it, since the machine alone can make it longer or shorter.
    pub fn verdict(&self, of_causes: f64) -> Verdict {
        let totals = self.totals;
        let (growth, before) = (totals.growth() as f64, (totals.before as f64).abs());
        let at_equal_speed = Self {
            slowness: 1.0,
            ..*self
        };
        let noise = if self.are_totals_measured {
            0.0
        } else {
            2.0 * at_equal_speed.deviation(totals)
        };
        let least = before
            * match self.quantity {
                Quantity::Time => LEAST_OF_TIME,
                Quantity::Count => LEAST_OF_COUNT,
                Quantity::Bytes => LEAST_OF_BYTES,
            };
        let is_explained = self.quantity != Quantity::Time
            || of_causes * growth > 0.0
                && of_causes.abs()
                    >= LEAST_OF_TIME * (self.slowness * before).min(totals.after as f64);
        let has_moved = growth.abs() > noise && growth.abs() >= least;
        match (has_moved, is_explained) {
            (true, true) if growth > 0.0 => Verdict::Slower,
            (true, true) => Verdict::Faster,
            (true, false) => Verdict::Unclear,
            _ if noise > MOST_NOISE_OF_SAME * before => Verdict::Unclear,
            _ if self.quantity == Quantity::Time && of_causes.abs() > least / 2.0 => {
                Verdict::Unclear
            }
            _ => Verdict::Same,
        }
    }
}
