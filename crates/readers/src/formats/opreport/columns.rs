//! Puts a row's counts where they belong: columns are events, or parts of one event.

use super::row::{Bounds, Numbers};
use profscope_model::profile::{Builder, FunctionId, Place, Site, SiteKind};

pub(super) struct Columns {
    are_parts: bool,
    /// For each column, the sum of the rows that make up the total.
    sums: Vec<i64>,
    /// For each column, the row from which the report's total is estimated.
    bases: Vec<Option<LargestRow>>,
}

/// The row with the largest percentage, which tells the total most exactly.
#[derive(Clone, Copy)]
struct LargestRow {
    percent: f64,
    total: Bounds,
}

pub(in crate::formats) fn warn_of_missing_rows(shown: i64, total: i64, out: &mut Builder) {
    out.warn_file_incomplete(&format!(
        "The rows hold {shown} of about {total} samples: the report is cut off or filtered. Shares are of the rows shown."
    ));
}

impl Columns {
    pub fn new(count: usize, are_parts: bool) -> Self {
        Self {
            are_parts,
            sums: vec![0; count],
            bases: vec![None; count],
        }
    }

    fn spread(&self, counts: &[i64], out: &mut Builder, mut add: impl FnMut(&mut Builder, &[i64])) {
        if !self.are_parts {
            return add(out, counts);
        }
        for (part, &count) in counts.iter().enumerate() {
            out.resume_part(part);
            add(out, &[count]);
        }
    }

    pub fn add_self_cost(&self, function: FunctionId, counts: &[i64], out: &mut Builder) {
        self.spread(counts, out, |out, costs| out.add_self_cost(function, costs));
    }

    pub fn add_edge(
        &self,
        caller: FunctionId,
        callee: FunctionId,
        counts: &[i64],
        out: &mut Builder,
    ) {
        self.spread(counts, out, |out, costs| {
            out.add_edge(caller, callee, 0, Some(costs))
        });
    }

    pub fn add_site(&self, function: FunctionId, place: Place, counts: &[i64], out: &mut Builder) {
        self.spread(counts, out, |out, costs| {
            if costs.iter().any(|&cost| cost != 0) {
                out.add_site(
                    &Site {
                        function,
                        place,
                        kind: SiteKind::SelfCost,
                    },
                    costs,
                );
            }
        });
    }

    /// Notes a row whose percentage is of the whole report.
    pub fn tally(&mut self, numbers: &Numbers) {
        for (column, (sum, best)) in self.sums.iter_mut().zip(&mut self.bases).enumerate() {
            *sum = sum.saturating_add(numbers.counts[column]);
            let percent = numbers.percents[column];
            if best.is_none_or(|largest| percent > largest.percent) {
                *best = numbers
                    .base(column)
                    .map(|total| LargestRow { percent, total });
            }
        }
    }

    /// Whether a row can be one more of those that make up the total. True until the total is known.
    pub fn has_room_for(&self, numbers: &Numbers) -> bool {
        self.bases.iter().enumerate().all(|(column, best)| {
            let sum = self.sums[column] as f64 + numbers.counts[column] as f64;
            best.is_none_or(|row| numbers.is_share_of(column, row.total) && sum <= row.total.most)
        })
    }

    pub fn knows_total(&self) -> bool {
        self.bases.iter().any(Option::is_some)
    }

    /// States the sums of the tallied rows as the totals, for a table whose added costs only break those rows down.
    pub fn state_totals(&self, out: &mut Builder) {
        self.spread(&self.sums, out, |out, sums| {
            for (event, &sum) in sums.iter().enumerate() {
                out.state_total(event, sum);
            }
        });
    }

    pub fn check_percentages(&self, out: &mut Builder) {
        let columns = || {
            self.sums.iter().zip(&self.bases).map(|(&sum, largest)| {
                let sum = sum as f64;
                let exactly = Bounds {
                    least: sum,
                    most: sum,
                };
                (sum, largest.map_or(exactly, |row| row.total))
            })
        };
        if let Some(first_short) = columns().find(|(sum, total)| *sum < total.least) {
            // Parts add up, but events do not.
            let counted = if self.are_parts {
                columns().collect()
            } else {
                vec![first_short]
            };
            let mut shown = 0.0;
            let mut total = 0.0;
            for (sum, bounds) in counted {
                shown += sum;
                total += (bounds.least + bounds.most) / 2.0;
            }
            warn_of_missing_rows(shown as i64, total.round() as i64, out);
        }
        if columns().any(|(sum, total)| sum > total.most) {
            out.warn_file_incomplete(
                "The rows add up to more than their percentages allow: some are repeated or damaged.",
            );
        }
    }
}
