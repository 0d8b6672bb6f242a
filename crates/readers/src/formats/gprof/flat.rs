//! The flat profile, and which of its rows is which function of the call graph.

use super::graph::{Graph, Node};
use super::shapes::{FlatLine, HUNDREDTH, ONE};
use crate::common::fields::single_spaced;
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{Builder, NameId};
use profscope_model::{Result, limits};

pub(super) struct Row {
    pub name: NameId,
    pub self_cost: i64,
    pub calls: Option<i64>,
    /// The index of the row's node in the call graph.
    pub index: Option<i64>,
}

#[derive(Default)]
pub(super) struct Flat {
    pub rows: Vec<Row>,
    pub cumulative: i64,
    percent_sum: i64,
    last_percent: i64,
}

impl Flat {
    /// Whether the running sum starts anew.
    pub fn is_restarted_by(&self, line: &FlatLine) -> bool {
        line.cumulative < self.cumulative
            || line.cumulative == line.self_cost && self.cumulative > HUNDREDTH
    }

    pub fn push(&mut self, line: &FlatLine, out: &mut Builder) -> Result<()> {
        if (line.cumulative - line.self_cost - self.cumulative).abs() > HUNDREDTH {
            out.warn_incomplete(
                "The cumulative time does not add up here: rows of the flat profile are missing or damaged.",
            );
        }
        self.cumulative = line.cumulative;
        self.percent_sum += line.percent;
        self.last_percent = line.percent;
        let name = out.name(&single_spaced(line.name));
        self.rows.push(Row {
            name,
            self_cost: line.self_cost,
            calls: line.calls,
            index: line.index,
        });
        limits::FUNCTIONS.check(self.rows.len() as u64)
    }

    /// Whether rows with time are missing. Rows are sorted by time, so a table that has reached 0% lacks no time.
    pub fn is_cut(&self) -> bool {
        self.last_percent > 0 && self.percent_sum < 99 * ONE
    }

    /// Matches each row with its node in the call graph, since GNU's rows have no index. Equal names are told apart by
    /// their calls and time, and each node is used once.
    pub fn join(&mut self, graph: &Graph) {
        let mut taken = HashSet::new();
        for row in &mut self.rows {
            row.index = row
                .index
                .filter(|&index| graph.nodes.contains_key(&index) && taken.insert(index));
        }
        let calls_of = |node: &Node| node.entry.map_or(node.calls, |entry| entry.calls);
        for likeness in [
            Likeness::NameCallsAndTime,
            Likeness::NameAndCalls,
            Likeness::Name,
        ] {
            let by_calls = likeness != Likeness::Name;
            let by_time = likeness == Likeness::NameCallsAndTime;
            let key = |name, calls: Option<i64>, self_cost: Option<i64>| {
                (
                    name,
                    calls.filter(|&calls| by_calls && calls > 0),
                    self_cost.filter(|_| by_time),
                )
            };
            let mut free: HashMap<_, Vec<i64>> = HashMap::new();
            for (&index, node) in graph
                .nodes
                .iter()
                .rev()
                .filter(|(index, _)| !taken.contains(*index))
            {
                free.entry(key(
                    node.name,
                    calls_of(node),
                    node.entry.map(|entry| entry.self_cost),
                ))
                .or_default()
                .push(index);
            }
            for row in self.rows.iter_mut().filter(|row| row.index.is_none()) {
                row.index = free
                    .get_mut(&key(row.name, row.calls, Some(row.self_cost)))
                    .and_then(Vec::pop);
                taken.extend(row.index);
            }
        }
    }
}

/// What a row and a node must have in common to be joined.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    NameCallsAndTime,
    NameAndCalls,
    Name,
}
