use crate::base::numbers::{self, Scale, UNKNOWN};
use crate::selection::operands::{Operands, Pair, Side};
use profscope_analysis::Accuracy;
use profscope_model::profile::Unit;

/// A cost or a count in one operand. A `value` of `None` is unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Figure {
    pub value: Option<i64>,
    pub accuracy: Accuracy,
}

impl Figure {
    pub fn new(value: Option<i64>, accuracy: Accuracy) -> Self {
        Self { value, accuracy }
    }
}

/// One figure in both operands.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Change {
    pub before: Option<i64>,
    pub after: Option<i64>,
    pub accuracy: Accuracy,
    /// The two totals, when shares of them are compared.
    pub totals: Option<(i64, i64)>,
}

impl Change {
    /// The change of a figure that is exact in both operands. A profile that is shown alone counts as unchanged.
    pub fn between(figures: &Operands<i64>) -> Self {
        Self {
            before: Some(*figures.get(Side::Before)),
            after: Some(figures.after),
            ..Self::default()
        }
    }

    /// Compares the amounts even if the lens compares shares. Call counts need this, as they are no share of the total.
    pub fn absolute(self) -> Self {
        Self {
            totals: None,
            ..self
        }
    }

    /// What the `before` costs are multiplied by to be comparable. It is 1 unless shares are compared.
    fn factor(&self) -> f64 {
        self.totals
            .filter(|totals| totals.0 != 0)
            .map_or(1.0, |(before, after)| after as f64 / before as f64)
    }

    pub fn difference(&self) -> Option<i64> {
        Some(self.after?.saturating_sub(self.before?))
    }

    /// The difference, or 0 if either side is unknown. When shares are compared, `before` is first scaled to the
    /// `after` total: going from 10 of 100 to 30 of 200 is a change of +10.
    pub fn amount(&self) -> f64 {
        match (self.totals, self.before, self.after) {
            (Some((total_before, total_after)), Some(before), Some(after)) if total_before != 0 => {
                // Cross-multiplying in integers makes equal shares differ by exactly 0.
                let crossed = i128::from(after) * i128::from(total_before)
                    - i128::from(before) * i128::from(total_after);
                crossed as f64 / total_before as f64
            }
            _ => self.difference().unwrap_or(0) as f64,
        }
    }

    pub fn ratio(&self) -> Option<f64> {
        Some(self.after? as f64 / (self.before? as f64 * self.factor()))
            .filter(|ratio| ratio.is_finite())
    }

    /// Whether sampling alone could explain the change. A count of n samples has a standard deviation of √n, and a
    /// change of less than two deviations may be chance.
    pub fn is_noise(&self, sample_costs: &Operands<Option<f64>>) -> bool {
        let (Some(Some(sample_before)), Some(sample_after)) =
            (sample_costs.before, sample_costs.after)
        else {
            return false;
        };
        let variance = |cost: Option<i64>, sample: f64| (cost.unwrap_or(0) as f64 * sample).abs();
        let apart = variance(self.before, sample_before) * self.factor().powi(2)
            + variance(self.after, sample_after);
        // A side with few samples may by chance have none in a function, which would make its variance 0. So the
        // variance is also estimated from the share in both sides pooled, and the larger estimate is used.
        let pooled = self.totals.map_or(0.0, |(total_before, total_after)| {
            let samples = |cost: i64, sample: f64| cost as f64 / sample;
            let (count_before, count_after) = (
                samples(total_before, sample_before),
                samples(total_after, sample_after),
            );
            let found = samples(self.before.unwrap_or(0), sample_before)
                + samples(self.after.unwrap_or(0), sample_after);
            let share = found / (count_before + count_after);
            share
                * (1.0 - share)
                * (1.0 / count_before + 1.0 / count_after)
                * (total_after as f64).powi(2)
        });
        let deviation = apart
            .max(if pooled.is_finite() { pooled } else { 0.0 })
            .sqrt();
        self.amount() != 0.0 && self.amount().abs() < 2.0 * deviation
    }

    /// The signed difference: a cost, or percentage points when shares are compared.
    pub fn short(&self, scale: &Scale) -> String {
        let amount = self.amount();
        let text = match self.totals {
            _ if self.difference().is_none() => return UNKNOWN.into(),
            _ if amount == 0.0 => return "0".into(),
            Some(_) => format!("{:.2} pp", 100.0 * scale.share(amount)).replace('-', "−"),
            None if scale.unit == Unit::Percent => format!("{} pp", scale.short(amount)),
            None => scale.short(amount),
        };
        format!("{}{}", self.mark(), numbers::signed(text, amount))
    }

    pub fn mark(&self) -> &'static str {
        numbers::mark(self.accuracy.of_difference())
    }

    /// Each operand's figure as a share of its total. `None` unless shares are compared.
    pub fn shares(&self) -> Option<Pair<f64>> {
        let (total_before, total_after) = self.totals?;
        let share = |cost: Option<i64>, total: i64| {
            Some(cost? as f64 / total as f64).filter(|share| share.is_finite())
        };
        Some(Pair {
            before: share(self.before, total_before),
            after: share(self.after, total_after),
        })
    }

    pub fn short_ratio(&self) -> String {
        self.ratio().filter(|_| self.amount() != 0.0).map_or_else(
            String::new,
            |ratio| match ratio {
                0.0..1000.0 => format!("×{ratio:.*}", if ratio < 10.0 { 2 } else { 0 }),
                1000.0.. => "×>999".into(),
                _ => String::new(),
            },
        )
    }

    /// "before → after", rounded.
    pub fn both(&self, scale: &Scale) -> String {
        let side = |cost: Option<i64>, total: Option<i64>| match (cost, total) {
            (None, _) => UNKNOWN.into(),
            (Some(cost), Some(total)) if total != 0 => numbers::percent(cost as f64 / total as f64),
            (Some(cost), _) => scale.compact().short(cost as f64),
        };
        format!(
            "{}{} → {}",
            self.mark(),
            side(self.before, self.totals.map(|totals| totals.0)),
            side(self.after, self.totals.map(|totals| totals.1))
        )
    }

    /// Both figures and their difference, with every digit.
    pub fn explained(&self, scale: &Scale) -> String {
        self.described(&|cost| scale.exact(cost))
    }

    /// Like [`Self::explained`], but with [readable](Scale::readable) figures.
    pub fn summarised(&self, scale: &Scale) -> String {
        self.described(&|cost| scale.readable(cost))
    }

    fn described(&self, figure: &dyn Fn(i64) -> String) -> String {
        let side = |cost: Option<i64>| cost.map_or_else(|| UNKNOWN.into(), figure);
        let difference = self.difference().map(|difference| {
            format!(
                " ({})",
                numbers::signed(figure(difference), difference as f64)
            )
        });
        let remark = if self.accuracy == Accuracy::Exact {
            ""
        } else {
            ", an estimate"
        };
        format!(
            "{} → {}{}{remark}",
            side(self.before),
            side(self.after),
            difference.unwrap_or_default()
        )
    }
}
