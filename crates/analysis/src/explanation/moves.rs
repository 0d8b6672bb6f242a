//! What only looks like a change: a function that has another name, is inlined, or is called from elsewhere.

use super::significance::Significance;
use super::{Both, NetChange, Quantity, Reason, Runs};
use crate::Graph;
use profscope_model::profile::FunctionId;
use std::cmp::Reverse;

/// Of the functions that only one run has, this many of the costliest are examined.
const MOST_EXAMINED: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    /// A function of the later run takes the place of one of the earlier run, at about the same cost.
    Renamed(Both<FunctionId>),
    /// What was the cost of `function` is now that of `host`.
    Inlined {
        function: FunctionId,
        host: FunctionId,
    },
    /// The reverse of `Inlined`.
    Split {
        function: FunctionId,
        host: FunctionId,
    },
    /// The function costs the same, but for other callers.
    CalledElsewhere(FunctionId),
}

fn cost(graph: &Graph, id: FunctionId) -> i64 {
    let node = graph.node(id);
    node.inclusive.or(node.self_cost).unwrap_or(0)
}

fn main_caller(graph: &Graph, id: FunctionId) -> Option<FunctionId> {
    graph.main_call_to(id).map(|call| call.caller)
}

/// For each run, the costliest functions that the other lacks. Among samples, small ones come and go by chance.
pub(super) fn in_one_run(runs: &Runs, significance: &Significance) -> Both<Vec<FunctionId>> {
    let least_share = if runs.quantity == Quantity::Time {
        0.02
    } else {
        0.001
    };
    runs.graphs
        .zip(runs.sample_costs)
        .map(|(graph, sample_cost)| {
            let least = (least_share * significance.whole()).max(10.0 * sample_cost);
            let is_lone = |&id: &FunctionId| {
                !runs.is_in_both(id) && cost(graph, id) as f64 >= least && (runs.may_be_new)(id)
            };
            let mut lone: Vec<_> = graph.present().filter(is_lone).collect();
            lone.sort_by_key(|&id| Reverse(cost(graph, id)));
            lone.truncate(MOST_EXAMINED);
            lone
        })
}

/// Pairs the functions that have the same main caller, the same number of calls and about the same cost.
pub(super) fn renames(
    runs: &Runs,
    significance: &Significance,
    lone: Both<Vec<FunctionId>>,
) -> Vec<Both<FunctionId>> {
    let Both {
        before: gone,
        after: mut new,
    } = lone;
    let mut pairs = Vec::<Both<FunctionId>>::new();
    for before in gone {
        let costs = |after| {
            runs.graphs
                .zip(Both { before, after })
                .map(|(graph, id)| cost(graph, id))
        };
        let fits = |&after: &FunctionId| {
            let sides = runs.graphs.zip(Both { before, after });
            let callers = sides.map(|(graph, id)| main_caller(graph, id));
            let is_renamed = pairs.iter().any(|names| names.map(Some) == callers);
            let nodes = sides.map(|(graph, id)| graph.node(id));
            // A function at the top has the cost of the whole run, which may have changed, so its own code decides.
            let self_costs = nodes.map(|node| node.self_cost.unwrap_or(0));
            (callers.before == callers.after || is_renamed)
                && nodes.before.calls == nodes.after.calls
                && significance.are_alike(if callers.after.is_none() {
                    self_costs
                } else {
                    costs(after)
                })
        };
        let nearest = new
            .iter()
            .copied()
            .filter(fits)
            .min_by_key(|&after| costs(after).growth().unsigned_abs());
        if let Some(after) = nearest {
            new.retain(|&other| other != after);
            pairs.push(Both { before, after });
        }
    }
    pairs
}

/// The renames of own functions, and the own functions of one run whose cost their caller has in the other.
pub(super) fn listed(
    runs: &Runs,
    lone: Both<Vec<FunctionId>>,
    renames: Vec<Both<FunctionId>>,
    causes: &[NetChange],
    lesser: &[NetChange],
) -> Vec<Move> {
    let is_named = |id| {
        renames.iter().any(|names| [names.before, names.after].contains(&id))
            || causes.iter().any(|cause| {
                cause.function == Some(id) || matches!(cause.reason, Reason::OneRun { counterpart, .. } if counterpart == Some(id))
            })
    };
    let answered_by = |host| {
        let is_of_host = |change: &&NetChange| {
            change.function == Some(host)
                || matches!(change.reason, Reason::OneRun { caller, .. } if caller == Some(host))
        };
        causes
            .iter()
            .chain(lesser)
            .filter(is_of_host)
            .fold(0u64, |sum, change| {
                sum.saturating_add(change.amount.unsigned_abs())
            })
    };
    let with_hosts = runs.graphs.zip(lone).map(|(graph, lone)| {
        let with_host = |function: FunctionId| {
            let call = graph.main_call_to(function)?;
            let is_move = runs.is_own[function.index()]
                && runs.is_own[call.caller.index()]
                && runs.is_in_both(call.caller)
                && !is_named(function)
                && answered_by(call.caller) < call.cost?.unsigned_abs() / 2;
            is_move.then_some((function, call.caller))
        };
        Vec::from_iter(lone.into_iter().filter_map(with_host))
    });
    let inlined = with_hosts
        .before
        .into_iter()
        .map(|(function, host)| Move::Inlined { function, host });
    let split = with_hosts
        .after
        .into_iter()
        .map(|(function, host)| Move::Split { function, host });
    let renamed = renames
        .iter()
        .filter(|names| runs.is_own[names.after.index()]);
    renamed
        .copied()
        .map(Move::Renamed)
        .chain(inlined)
        .chain(split)
        .collect()
}
