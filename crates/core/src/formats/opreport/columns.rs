//! Puts a row's counts where they belong: columns are events, or parts of one event.

use super::row::Numbers;
use crate::profile::{Builder, FunctionId, Place, Site, SiteKind};

pub(super) struct Columns {
    are_parts: bool,
    /// By column, of the rows that make up the total.
    sums: Vec<i64>,
    /// By column: the largest percentage, and the least and the most total that it allows.
    bases: Vec<Option<(f64, (f64, f64))>>,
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
            if best.is_none_or(|(largest, _)| percent > largest) {
                *best = numbers.base(column).map(|base| (percent, base));
            }
        }
    }

    /// Whether a row can be one more of those that make up the total. True until the total is known.
    pub fn has_room_for(&self, numbers: &Numbers) -> bool {
        self.bases.iter().enumerate().all(|(column, best)| {
            let sum = self.sums[column] as f64 + numbers.counts[column] as f64;
            best.is_none_or(|(_, base)| numbers.is_share_of(column, base) && sum <= base.1)
        })
    }

    pub fn knows_total(&self) -> bool {
        self.bases.iter().any(Option::is_some)
    }

    /// Makes the tallied rows the total, where what was added is only a breakdown of them.
    pub fn state_totals(&self, out: &mut Builder) {
        self.spread(&self.sums, out, |out, sums| {
            for (event, &sum) in sums.iter().enumerate() {
                out.state_total(event, sum);
            }
        });
    }

    pub fn check_percentages(&self, out: &mut Builder) {
        let columns = || {
            self.sums.iter().zip(&self.bases).map(|(&sum, best)| {
                (
                    sum as f64,
                    best.map_or((sum as f64, sum as f64), |best| best.1),
                )
            })
        };
        let is_short = |(sum, base): &(f64, (f64, f64))| *sum < base.0;
        if let Some(first) = columns().find(is_short) {
            let about = |(sum, base): (f64, (f64, f64))| (sum, (base.0 + base.1) / 2.0);
            let add = |all: (f64, f64), one: (f64, f64)| (all.0 + one.0, all.1 + one.1);
            let (shown, total) = if self.are_parts {
                columns().map(about).fold((0.0, 0.0), add)
            } else {
                about(first)
            };
            warn_of_missing_rows(shown as i64, total.round() as i64, out);
        }
        if columns().any(|(sum, base)| sum > base.1) {
            out.warn_file_incomplete(
                "The rows add up to more than their percentages allow: some are repeated or damaged.",
            );
        }
    }
}
