//! The change that each function answers for, which a limit on any function judges. Renames and inlining net out.

use super::comparison::{Comparison, Judged};
use super::repeats;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::selection::operands::{Operands, Side};
use profscope_analysis::{Graph, Move, NetChange};
use profscope_model::profile::FunctionId;

pub(super) struct NetCost {
    /// `None` for all the cost that runs beneath no own function.
    pub function: Option<FunctionId>,
    pub cost: Judged,
}

/// The largest growth first.
pub(super) fn net_costs(scene: &Scene, comparison: &Comparison) -> Vec<NetCost> {
    // A filter asks about the functions that it finds, so their cost must not be passed on to their callers.
    let lists_all = !scene.omits_functions(Side::Before) && !scene.omits_functions(Side::After);
    let has_causes = comparison.run_counts.is_none() && !scene.matches.is_active() && lists_all;
    let mut costs = match comparison.explained() {
        Some(explained) if has_causes => {
            let changes = explained
                .explanation
                .causes
                .iter()
                .chain(&explained.explanation.lesser);
            changes.map(|change| of_change(scene, change)).collect()
        }
        _ => with_library_calls(scene, comparison),
    };
    costs.sort_by(|a, b| b.cost.change.amount().total_cmp(&a.cost.change.amount()));
    costs
}

fn of_change(scene: &Scene, net: &NetChange) -> NetCost {
    let change = |after| Change {
        before: Some(net.costs.before),
        after: Some(after),
        accuracy: net.accuracy,
        totals: None,
    };
    let change = change(net.costs.before.saturating_add(net.amount));
    NetCost {
        function: net.function,
        cost: Judged {
            change,
            scatter: None,
            is_noise: scene.is_noise(change),
        },
    }
}

/// Each own function that both sides have, with its calls to libraries and to the functions that only one side has.
fn with_library_calls(scene: &Scene, comparison: &Comparison) -> Vec<NetCost> {
    let is_flat = !scene.graphs().all(Graph::has_call_costs);
    let ownership = scene.ownership();
    let is_own = comparison
        .explained()
        .map_or(&ownership.is_own, |explained| &explained.is_own);
    let is_in_both = |id| scene.graphs().all(|graph| graph.node(id).present);
    let is_chosen = |id| scene.matches.is_active() && scene.matches.passes(id);
    let is_kept: Vec<_> = scene
        .data
        .ids()
        .map(|id| is_flat || is_chosen(id) || is_own[id.index()] && is_in_both(id))
        .collect();
    let kept: Vec<_> = scene
        .functions()
        .filter(|id| is_kept[id.index()] && scene.matches.passes(*id))
        .collect();
    // Without calls, a renamed function has no caller in which its two names could cancel.
    let moves = comparison
        .explained()
        .into_iter()
        .flat_map(|explained| &explained.explanation.moves)
        .filter(|_| is_flat);
    let renames: Vec<_> = moves
        .filter_map(|moved| {
            if let Move::Renamed(names) = moved {
                Some(names)
            } else {
                None
            }
        })
        .collect();
    let of_run = |graph: &Graph| {
        let charges = graph.charges(&is_kept);
        let cost = |&id: &FunctionId| {
            let old_names = renames
                .iter()
                .filter(|names| names.after == id)
                .map(|names| names.before);
            old_names
                .chain([id])
                .map(|id| charges.cost_of(graph, id))
                .fold(0, i64::saturating_add)
        };
        Vec::from_iter(kept.iter().map(cost).chain([charges.outside()]))
    };
    let runs: Operands<Vec<Vec<i64>>> = scene.projection.graphs.map(|side, graph| match comparison
        .run_counts
    {
        Some(_) => repeats::runs(scene, side)
            .iter()
            .map(|run| of_run(&scene.graph_maker().shown(run)))
            .collect(),
        None => vec![of_run(graph)],
    });
    let functions = kept
        .iter()
        .copied()
        .map(Some)
        .chain((!scene.matches.is_active()).then_some(None));
    let judge = |(at, function): (usize, Option<FunctionId>)| {
        let costs = runs.map(|_, runs| Vec::from_iter(runs.iter().map(|run| run[at])));
        let cost = if comparison.run_counts.is_some() {
            repeats::judged(&costs)
        } else {
            let change = Change::between(&costs.map(|_, costs| costs[0]));
            Judged {
                change,
                scatter: None,
                is_noise: scene.is_noise(change),
            }
        };
        NetCost { function, cost }
    };
    functions.enumerate().map(judge).collect()
}
