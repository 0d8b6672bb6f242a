//! `--callgraph`: blocks of callers, one function, and its callees with a `[self]` among them.

use super::columns::Columns;
use super::row::Row;
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{Builder, Function, FunctionId, Place};
use profscope_model::{Result, limits};

type Identity = (Function, Place);

fn identity(row: &Row) -> Identity {
    (row.function, row.place)
}

struct Arc {
    caller: FunctionId,
    callee: FunctionId,
    /// The end of the arc that the block merely names, as opposed to the function that the block is about.
    named: FunctionId,
    counts: Vec<i64>,
}

#[derive(Default)]
pub(super) struct CallGraph {
    /// The rows since the last dashes: one block, or many if the dashes were lost.
    rows: Vec<Row>,
    ids: HashMap<Identity, FunctionId>,
    have_blocks: HashSet<FunctionId>,
    /// Maps each function that shares its name and place with another to the first of those twins.
    twins: HashMap<FunctionId, FunctionId>,
    arcs: Vec<Arc>,
    has_rules: bool,
}

impl CallGraph {
    pub fn row(&mut self, row: Row) -> Result<()> {
        self.rows.push(row);
        limits::FUNCTIONS.check(self.rows.len() as u64)?;
        limits::EDGES.check(self.arcs.len() as u64 / 2)
    }

    pub fn rule(&mut self, columns: &mut Columns, out: &mut Builder) {
        self.has_rules = true;
        self.close(columns, out);
    }

    fn close(&mut self, columns: &mut Columns, out: &mut Builder) {
        let rows = std::mem::take(&mut self.rows);
        let heads = find_heads(&rows, columns);
        if let Some(first) = rows.first().filter(|_| heads.is_empty()) {
            return out.warn_incomplete_at(
                first.line,
                "This block of the call graph has no row for its function, so it is left out.",
            );
        }
        let mut start = 0;
        for (index, &head) in heads.iter().enumerate() {
            let end = heads.get(index + 1).map_or(rows.len(), |&next| {
                head + 1 + count_callees(&rows[head + 1..next])
            });
            self.block(
                &rows[start..head],
                &rows[head],
                &rows[head + 1..end],
                columns,
                out,
            );
            start = end;
        }
    }

    fn block(
        &mut self,
        callers: &[Row],
        head: &Row,
        callees: &[Row],
        columns: &mut Columns,
        out: &mut Builder,
    ) {
        let mut id = self.function(head, out);
        if !self.have_blocks.insert(id) {
            let first = std::mem::replace(&mut id, out.distinct_function(head.function));
            self.twins.extend([(first, first), (id, first)]);
        }
        columns.add_self_cost(id, &head.numbers.counts, out);
        columns.tally(&head.numbers);
        if head.place.line > 0 {
            columns.add_site(id, head.place, &head.numbers.counts, out);
        }
        for row in callers.iter().filter(|row| !row.is_self) {
            let named = self.function(row, out);
            self.arcs.push(Arc {
                caller: named,
                callee: id,
                named,
                counts: row.numbers.counts.clone(),
            });
        }
        for row in callees.iter().filter(|row| !row.is_self) {
            let named = self.function(row, out);
            self.arcs.push(Arc {
                caller: id,
                callee: named,
                named,
                counts: row.numbers.counts.clone(),
            });
        }
    }

    fn function(&mut self, row: &Row, out: &mut Builder) -> FunctionId {
        *self
            .ids
            .entry(identity(row))
            .or_insert_with(|| out.distinct_function(row.function))
    }

    /// Each edge is printed in two blocks. Where a name has twins, the twin's own block says which is meant.
    pub fn finish(&mut self, columns: &mut Columns, out: &mut Builder) {
        if self.has_rules && !self.rows.is_empty() {
            out.warn_file_incomplete("The call graph is cut off in its last block.");
        }
        self.close(columns, out);
        let first_twin = |id| self.twins.get(&id).copied().unwrap_or(id);
        let is_exact = |arc: &Arc| !self.twins.contains_key(&arc.named);
        let (exact, vague): (Vec<_>, Vec<_>) = self.arcs.iter().partition(|arc| is_exact(arc));
        let mut seen = HashSet::new();
        let mut seen_by_name = HashSet::new();
        for arc in exact.into_iter().chain(vague) {
            let is_new_by_name =
                seen_by_name.insert((first_twin(arc.caller), first_twin(arc.callee)));
            if (is_exact(arc) || is_new_by_name) && seen.insert((arc.caller, arc.callee)) {
                columns.add_edge(arc.caller, arc.callee, &arc.counts, out);
            }
        }
    }
}

/// Finds the row that heads each block: by the block's `[self]` row, else by indentation, else by the percentages.
fn find_heads(rows: &[Row], columns: &Columns) -> Vec<usize> {
    let mut heads = Vec::new();
    let mut start = 0;
    for (at, self_row) in rows.iter().enumerate().filter(|(_, row)| row.is_self) {
        let alike = || {
            let is_alike = |row: &Row| {
                identity(row) == identity(self_row) && row.numbers.counts == self_row.numbers.counts
            };
            (start..at)
                .rev()
                .filter(move |&index| is_alike(&rows[index]))
        };
        // A recursive call's row can have the same name and count as the head, but it has the `[self]` row's
        // percentage.
        let outdented = alike()
            .find(|&index| rows[index].indent.is_some() && rows[index].indent < self_row.indent);
        let distinct =
            || alike().find(|&index| rows[index].numbers.percents != self_row.numbers.percents);
        heads.extend(outdented.or_else(distinct).or_else(|| alike().next()));
        start = at + 1;
    }
    if !heads.is_empty() || start > 0 {
        return heads;
    }
    let least = rows.iter().map(|row| row.indent).min().flatten();
    let outdented: Vec<_> = (0..rows.len())
        .filter(|&index| rows[index].indent == least)
        .collect();
    if least.is_some() && outdented.len() == 1 && rows.len() > 1 {
        return outdented;
    }
    let after_callers = reaches_hundred(rows).filter(|&callers| callers < rows.len());
    let by_share = || {
        rows.iter()
            .position(|row| columns.knows_total() && columns.has_room_for(&row.numbers))
    };
    after_callers.or_else(by_share).into_iter().collect()
}

/// Where the dashes between two blocks are lost, returns how many of the rows between their heads are callees of the
/// first. The rest are callers of the second.
fn count_callees(rows: &[Row]) -> usize {
    let through_self = rows
        .iter()
        .position(|row| row.is_self)
        .map_or(0, |at| at + 1);
    let Some(base) = rows.first().and_then(|largest| largest.numbers.base(0)) else {
        return through_self;
    };
    // A threshold leaves the callees short of 100%, but their percentages still share one base.
    let of_one_base = rows
        .iter()
        .take_while(|row| row.numbers.is_share_of(0, base))
        .count();
    reaches_hundred(rows)
        .unwrap_or(rows.len())
        .min(of_one_base)
        .max(through_self)
}

/// After how many rows the percentages have added up to 100.
fn reaches_hundred(rows: &[Row]) -> Option<usize> {
    let mut sum = 0.0;
    let last = rows.iter().position(|row| {
        sum += row.numbers.percents[0] + 0.0001;
        sum >= 100.0
    });
    last.filter(|_| sum < 100.1).map(|last| last + 1)
}
