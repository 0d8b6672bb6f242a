//! The change that each function answers for, which a limit on any function judges. Renames and inlining net out.

use super::comparison::{Comparison, Judged};
use super::repeats;
use crate::figures::change::Change;
use crate::figures::explanation::Explained;
use crate::figures::scene::Scene;
use crate::selection::operands::Operands;
use profscope_analysis::{Graph, NetChange, Reason};
use profscope_model::profile::FunctionId;

/// The median of a function may be this many times its cause, which is that of the median runs, and still be the same growth.
const SLACK: f64 = 1.1;

pub(super) struct NetCost {
    /// `None` for all the cost that runs beneath no own function.
    pub function: Option<FunctionId>,
    pub cost: Judged,
}

/// The largest growth first.
pub(super) fn net_costs(scene: &Scene, comparison: &Comparison) -> Vec<NetCost> {
    // A filter asks about the functions that it finds, so their cost must not be passed on to their callers.
    let explained = comparison
        .explained()
        .filter(|_| !scene.matches.is_active() && scene.both_list_all());
    let mut costs =
        match explained {
            Some(explained) if comparison.run_counts.is_some() => {
                of_repeated_runs(scene, comparison, explained)
            }
            Some(Explained { explanation, .. }) => {
                // No function answers for idle time.
                let is_of_code = |net: &&NetChange| net.reason != Reason::Idle;
                let causes = explanation
                    .causes
                    .iter()
                    .filter(is_of_code)
                    .map(|cause| of_change(scene, cause, cause.amount));
                // A time that is no cause counts only as far as the machine's speed does not explain it.
                let excused = |net: &NetChange| {
                    ((explanation.slowness - 1.0).max(0.0) * net.costs.before as f64) as i64
                };
                causes
                    .chain(
                        explanation.lesser.iter().filter(is_of_code).map(|net| {
                            of_change(scene, net, net.amount.saturating_sub(excused(net)))
                        }),
                    )
                    .collect()
            }
            None => with_library_calls(scene, comparison),
        };
    costs.sort_by(|a, b| b.cost.change.amount().total_cmp(&a.cost.change.amount()));
    costs
}

fn of_change(scene: &Scene, net: &NetChange, amount: i64) -> NetCost {
    let change = Change {
        before: Some(net.costs.before),
        after: Some(net.costs.before.saturating_add(amount)),
        accuracy: net.accuracy,
        totals: None,
    };
    NetCost {
        function: net.function,
        cost: Judged {
            change,
            scatter: None,
            is_noise: scene.is_noise(change),
        },
    }
}

/// The causes, each with the scatter of its function's inclusive cost, and the medians of the functions whose growth no
/// cause above them accounts for.
fn of_repeated_runs(scene: &Scene, comparison: &Comparison, explained: &Explained) -> Vec<NetCost> {
    let mut costs = with_library_calls(scene, comparison);
    let mut of_causes = Vec::new();
    for cause in explained
        .explanation
        .causes
        .iter()
        .filter(|cause| cause.amount > 0)
    {
        let Some(changed) = comparison
            .functions
            .iter()
            .find(|changed| Some(changed.id) == cause.function)
        else {
            continue;
        };
        let host = if let Reason::OneRun { caller, .. } = cause.reason {
            caller
        } else {
            None
        };
        let is_within = explained.graphs.after.reached_from(changed.id);
        let is_told = |net: &NetCost| {
            let is_part = net
                .function
                .is_some_and(|id| is_within[id.index()] || Some(id) == host);
            is_part && net.cost.change.amount() <= SLACK * cause.amount as f64
        };
        costs.retain(|net| !is_told(net));
        let scatter = changed
            .inclusive
            .scatter
            .clone()
            .or_else(|| changed.self_cost.scatter.clone());
        let change = of_change(scene, cause, cause.amount).cost.change;
        of_causes.push(NetCost {
            function: cause.function,
            cost: Judged {
                change,
                scatter,
                is_noise: false,
            },
        });
    }
    costs.extend(of_causes);
    costs
}

/// Each own function that both sides have, with its calls to libraries and to the functions that only one side has.
fn with_library_calls(scene: &Scene, comparison: &Comparison) -> Vec<NetCost> {
    let is_flat = !scene.graphs().all(Graph::has_call_costs);
    let ownership = scene.ownership();
    let is_own = comparison
        .explained()
        .map_or(&ownership.is_own, |explained| &explained.is_own);
    let renames = comparison
        .explained()
        .map(|explained| explained.explanation.renames.clone())
        .unwrap_or_default();
    let is_in_both =
        |id| renames.earlier(id).is_some() || scene.graphs().all(|graph| graph.node(id).present);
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
    let of_run = |graph: &Graph| {
        let renamed = renames.applied_to(graph);
        let graph = renamed.as_ref().unwrap_or(graph);
        let charges = graph.charges(&is_kept);
        Vec::from_iter(
            kept.iter()
                .map(|&id| charges.cost_of(graph, id))
                .chain([charges.outside()]),
        )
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
