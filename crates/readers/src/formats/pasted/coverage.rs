//! How much of a run a printed table lists. The total is the one that the text states, and not the sum of its rows.

use profscope_model::profile::{Builder, Capabilities, Unit};

pub(super) const LACKS_TOTAL: &str = "This text lacks the line with the run's total, so the total and the shares rest on its rows alone.";

#[derive(Default)]
pub(super) struct Coverage {
    /// By event. Empty if the text does not state them.
    pub totals: Vec<i64>,
    /// How many functions the run has, if the text says so.
    pub function_count: Option<usize>,
    /// The most that a printed figure is off by, in the first event.
    pub rounding: f64,
    /// The cost that the text itself assigns to no function, in the first event.
    pub unaccounted: i64,
    /// Something other than the costs shows that functions are missing.
    pub is_known_to_omit: bool,
}

impl Coverage {
    /// Call it after the last row. It sets the totals, and tells the user what the text lacks.
    pub fn state(&self, out: &mut Builder) {
        let Some(part) = out.profile().parts.first() else {
            return;
        };
        let has_self_costs = !part.self_cost.is_empty();
        let listed = part.self_cost.ids().len().max(part.inclusive.ids().len());
        let largest_inclusive = part.inclusive.column(0).map(|(_, cost)| cost).max();
        let sum = out.part_total(0);
        if self.rounding > 0.0 {
            out.fact("Figures", "rounded, as the text prints them");
        }
        let omits_functions = match self.totals.first() {
            Some(&total) => {
                let missing = total as f64 - sum as f64 - self.unaccounted as f64;
                let omits = self.is_known_to_omit
                    || self.function_count.is_some_and(|count| count > listed)
                    || missing > self.rounding * listed as f64;
                if omits {
                    let share = (has_self_costs && total > 0).then(|| sum as f64 / total as f64);
                    out.warn_file(&self.sentence(listed, share, out.profile().events[0].unit));
                }
                omits
            }
            None => {
                out.state_total(0, sum.max(largest_inclusive.unwrap_or(sum)));
                out.warn_file_incomplete(LACKS_TOTAL);
                true
            }
        };
        for (event, &total) in self.totals.iter().enumerate() {
            out.state_total(event, total);
        }
        out.set_capabilities(Capabilities {
            absent_is_unknown: true,
            omits_functions,
            ..out.profile().capabilities
        });
    }

    fn sentence(&self, listed: usize, share: Option<f64>, unit: Unit) -> String {
        let functions = match self.function_count.filter(|&count| count > listed) {
            Some(count) => format!("the top {listed} of {count} functions"),
            None if listed == 1 => "only one function".into(),
            None => format!("only the top {listed} functions"),
        };
        let whole = match unit {
            Unit::Time(_) => "time",
            Unit::Bytes => "bytes",
            Unit::Count | Unit::Samples | Unit::Percent => "total",
        };
        // It is rounded down, so that a part never passes for the whole.
        let share = share.map(|share| {
            format!(
                ", with {}% of the {whole}",
                (share * 100.0).min(100.0).floor()
            )
        });
        format!("This text lists {functions}{}.", share.unwrap_or_default())
    }
}
