//! Pairs a function that is gone with the new one that has taken its place, so that the two count as one.

use super::lone::{cost, in_one_run};
use super::significance::Significance;
use super::{Both, Runs};
use crate::Graph;
use hashbrown::HashSet;
use profscope_model::profile::FunctionId;

/// A pair may show the next one, whose caller or callee it is. This bounds how far that goes.
const MOST_ROUNDS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Renames(pub Vec<Both<FunctionId>>);

impl Renames {
    /// The graph of an earlier run with the later names. `None` if nothing was renamed.
    pub fn applied_to(&self, graph: &Graph) -> Option<Graph> {
        if self.0.is_empty() {
            return None;
        }
        let mut ids: Vec<_> = (0..graph.nodes.len() as u32).map(FunctionId).collect();
        for names in &self.0 {
            ids[names.before.index()] = names.after;
        }
        Some(graph.renumbered(&ids, ids.len()))
    }

    /// The earlier name of a function of the later run.
    pub fn earlier(&self, id: FunctionId) -> Option<FunctionId> {
        Some(self.0.iter().find(|names| names.after == id)?.before)
    }

    fn later(&self, id: FunctionId) -> FunctionId {
        self.0
            .iter()
            .find(|names| names.before == id)
            .map_or(id, |names| names.after)
    }
}

/// A function that only one run has, with the functions around it under their later names.
struct Lone {
    id: FunctionId,
    callers: HashSet<FunctionId>,
    main_callee: Option<FunctionId>,
}

impl Lone {
    fn new(graph: &Graph, id: FunctionId, renames: &Renames) -> Self {
        let callers = graph.callers(id).filter(|call| call.caller != id);
        let main_call = graph
            .callees(id)
            .filter(|call| call.callee != id)
            .max_by_key(|call| (call.cost, call.count));
        Self {
            id,
            callers: callers.map(|call| renames.later(call.caller)).collect(),
            main_callee: main_call.map(|call| renames.later(call.callee)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Likeness {
    None,
    /// The two are in the same place and do similar work, but their costs differ.
    Similar,
    Equal,
}

pub(super) fn find(runs: &Runs) -> Renames {
    let significance = Significance::new(runs, 1);
    let mut lone = in_one_run(runs, &significance);
    let mut renames = Renames::default();
    for _ in 0..MOST_ROUNDS {
        let unpaired = runs.graphs.zip(lone.as_ref()).map(|(graph, ids)| {
            Vec::from_iter(ids.iter().map(|&id| Lone::new(graph, id, &renames)))
        });
        let mut found = pairs(runs, &significance, &unpaired, Likeness::Equal);
        if found.is_empty() {
            found = pairs(runs, &significance, &unpaired, Likeness::Similar);
        }
        if found.is_empty() {
            break;
        }
        lone.before
            .retain(|&id| found.iter().all(|names| names.before != id));
        lone.after
            .retain(|&id| found.iter().all(|names| names.after != id));
        renames.0.extend(found);
    }
    renames
}

/// Of equal functions the nearest in cost are paired. Similar ones are paired only if there is no other choice.
fn pairs(
    runs: &Runs,
    significance: &Significance,
    unpaired: &Both<Vec<Lone>>,
    least: Likeness,
) -> Vec<Both<FunctionId>> {
    let fit =
        |before: &Lone, after: &Lone| likeness(runs, significance, Both { before, after }) >= least;
    let mut found = Vec::<Both<FunctionId>>::new();
    for before in &unpaired.before {
        let is_free = |after: &&Lone| found.iter().all(|names| names.after != after.id);
        let fitting: Vec<_> = unpaired
            .after
            .iter()
            .filter(is_free)
            .filter(|after| fit(before, after))
            .collect();
        let distance = |after: &&&Lone| {
            cost(runs.graphs.after, after.id).abs_diff(cost(runs.graphs.before, before.id))
        };
        let Some(after) = fitting.iter().min_by_key(distance) else {
            continue;
        };
        let rivals = || {
            unpaired
                .before
                .iter()
                .filter(|other| fit(other, after))
                .count()
        };
        if least == Likeness::Equal || fitting.len() == 1 && rivals() == 1 {
            found.push(Both {
                before: before.id,
                after: after.id,
            });
        }
    }
    found
}

fn likeness(runs: &Runs, significance: &Significance, pair: Both<&Lone>) -> Likeness {
    let Both { before, after } = pair;
    let are_roots = before.callers.is_empty() && after.callers.is_empty();
    if runs.is_own[before.id.index()] != runs.is_own[after.id.index()]
        || !are_roots && before.callers.is_disjoint(&after.callers)
    {
        return Likeness::None;
    }
    let sides = runs.graphs.zip(pair);
    let nodes = sides.map(|(graph, lone)| graph.node(lone.id));
    let self_costs = nodes.map(|node| node.self_cost.unwrap_or(0));
    let has_equal_calls = nodes.before.calls == nodes.after.calls;
    if has_equal_calls && significance.are_alike(sides.map(|(graph, lone)| cost(graph, lone.id))) {
        return Likeness::Equal;
    }
    // A count says something only if it is more than 1, which most functions near the top have.
    let calls = nodes.map(|node| node.calls.filter(|&calls| calls > 1));
    let has_same_price = calls
        .before
        .zip(calls.after)
        .is_some_and(|(earlier, later)| {
            let before = (self_costs.before as f64 * later as f64 / earlier as f64) as i64;
            before > 0
                && significance.are_alike(Both {
                    before,
                    ..self_costs
                })
        });
    let has_same_callee = before.main_callee.is_some() && before.main_callee == after.main_callee;
    let has_same_body = self_costs.after > 0
        && significance.are_alike(self_costs)
        && (are_roots || nodes.after.calls.is_some());
    let has_same_work = has_equal_calls && (calls.after.is_some() || has_same_body);
    if has_same_price || has_same_work || has_same_callee && has_equal_calls {
        Likeness::Similar
    } else {
        Likeness::None
    }
}
