//! The list of symbols, with the addresses that `--details` puts under each.

use super::columns::Columns;
use super::row::{Numbers, Row};
use crate::common::fields::UNREADABLE_ROW;
use profscope_model::profile::{Builder, FunctionId, Place};

struct Symbol {
    id: FunctionId,
    place: Place,
    /// For each column, the samples that no row of details has accounted for yet.
    rest: Vec<i64>,
}

#[derive(Default)]
pub(super) struct Symbols {
    last: Option<Symbol>,
    has_details: bool,
}

impl Symbols {
    pub fn expects_detail(&self) -> bool {
        self.has_details
            && self
                .last
                .as_ref()
                .is_some_and(|symbol| symbol.rest.iter().any(|&count| count > 0))
    }

    pub fn symbol(&mut self, row: Row, columns: &mut Columns, out: &mut Builder) {
        self.finish(columns, out);
        let id = out.distinct_function(row.function);
        columns.add_self_cost(id, &row.numbers.counts, out);
        columns.tally(&row.numbers);
        self.last = Some(Symbol {
            id,
            place: row.place,
            rest: row.numbers.counts,
        });
    }

    pub fn detail(
        &mut self,
        line: u64,
        place: Place,
        numbers: &Numbers,
        columns: &Columns,
        out: &mut Builder,
    ) {
        let fits = |symbol: &&mut Symbol| {
            symbol
                .rest
                .iter()
                .zip(&numbers.counts)
                .all(|(rest, count)| count <= rest)
        };
        let Some(symbol) = self.last.as_mut().filter(fits) else {
            return out.warn_incomplete_at(line, UNREADABLE_ROW);
        };
        for (rest, count) in symbol.rest.iter_mut().zip(&numbers.counts) {
            *rest -= count;
        }
        columns.add_site(symbol.id, place, &numbers.counts, out);
        self.has_details = true;
    }

    /// Samples without details go to the symbol's own place, so that its sites add up to its cost.
    pub fn finish(&mut self, columns: &Columns, out: &mut Builder) {
        if self.expects_detail() {
            out.warn_file_incomplete(
                "The details of a symbol hold fewer samples than the symbol: rows are missing.",
            );
        }
        if let Some(symbol) = self
            .last
            .take()
            .filter(|symbol| self.has_details || symbol.place.line > 0)
        {
            columns.add_site(symbol.id, symbol.place, &symbol.rest, out);
        }
    }
}
