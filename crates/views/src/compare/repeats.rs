//! Compares repeated runs by their medians.
//!
//! The runs of a side are added up into one profile, in which each keeps its parts. So functions are matched, hidden and
//! redacted once for all runs, and a run's own figures are those of its parts.

use super::comparison::{Changed, Comparison, Judged};
use super::spread::Scatter;
use crate::figures::change::Change;
use crate::figures::explanation::{self, Explained};
use crate::figures::scene::Scene;
use crate::selection::operands::{Operand, Operands, Side};
use crate::texts::clock;
use crate::texts::verdict::{FunctionChange, are_identical, only_speed_differs};
use profscope_analysis::{Accuracy, Node, Verdict};
use profscope_model::profile::FunctionId;
use std::rc::Rc;

/// What is kept of one run's graph.
struct RunFigures {
    total: i64,
    unassigned: i64,
    unmatched: i64,
    /// By function.
    nodes: Vec<Node>,
}

/// Whether either side of the comparison has several runs.
pub(crate) fn are_in(scene: &Scene) -> bool {
    let mut operands = scene.projection.operands.iter();
    scene.data.baseline.is_some()
        && operands.any(|(_, operand)| operand.profile(scene.data).has_repeated_runs())
}

/// Each run of a side, with those of its parts that the lens chooses.
pub(super) fn runs(scene: &Scene, side: Side) -> Vec<Operand> {
    scene
        .projection
        .operands
        .get(side)
        .repeated_runs(scene.data)
}

/// What some run lacks of the chosen event or threads. Such a run would otherwise pass for one that cost nothing.
pub(crate) fn lacking(scene: &Scene) -> Option<&'static str> {
    let mut runs = [Side::Before, Side::After]
        .into_iter()
        .flat_map(|side| runs(scene, side));
    runs.find_map(|run| {
        if run.parts.is_empty() {
            Some("these threads")
        } else {
            (!run.selection(scene.data).is_all_recorded()).then_some("this event")
        }
    })
}

pub(super) fn compare(scene: &Scene) -> Comparison {
    let sides = scene.projection.operands.map(|side, _| {
        let runs = runs(scene, side);
        runs.iter()
            .map(|run| figures_of(scene, side, run))
            .collect::<Vec<_>>()
    });
    let of_runs = |figure: &dyn Fn(&RunFigures) -> i64| {
        judged(&sides.map(|_, runs| runs.iter().map(figure).collect()))
    };
    // The sums say whether a figure is known at all, and how exact it is.
    let of_function = |id: FunctionId, of_sums: Change, figure: fn(&Node) -> Option<i64>| {
        let in_run = |run: &RunFigures| {
            Some(&run.nodes[id.index()])
                .filter(|node| node.present)
                .and_then(figure)
        };
        let medians = of_runs(&|run| in_run(run).unwrap_or(0));
        let is_known = of_sums.difference().is_some();
        Judged {
            change: Change {
                before: of_sums.before.and(medians.change.before),
                after: of_sums.after.and(medians.change.after),
                ..of_sums
            },
            scatter: medians.scatter.filter(|_| is_known),
            is_noise: medians.is_noise && is_known,
        }
    };
    let changed = |id| Changed {
        id,
        self_cost: of_function(id, scene.self_change(id), |node| node.self_cost),
        inclusive: of_function(id, scene.inclusive_change(id), |node| node.inclusive),
        calls: of_function(id, scene.calls_change(id), |node| node.calls).change,
    };
    let total = of_runs(&|run| run.total);
    let functions: Vec<_> = scene.functions().map(changed).collect();
    let explained = explained(scene, &sides, &total, &functions);
    Comparison {
        verdict: clock::within_basis(
            scene,
            verdict(scene, &total, &functions, explained.as_ref()),
        ),
        explained: Rc::new(explained),
        timing: None,
        run_counts: Some(sides.map(|_, runs| runs.len())),
        largest_total: total.change,
        total,
        has_empty_run: sides
            .iter()
            .flat_map(|(_, runs)| runs)
            .any(|run| run.total == 0),
        unassigned: of_runs(&|run| run.unassigned).change,
        unmatched: of_runs(&|run| run.unmatched).change,
        functions,
    }
}

/// The causes of the change between the two median runs, as far as the other runs bear them out.
fn explained(
    scene: &Scene,
    sides: &Operands<Vec<RunFigures>>,
    total: &Judged,
    functions: &[Changed],
) -> Option<Explained> {
    let graphs = sides.map(|side, figures| {
        let mut ranked: Vec<_> = figures
            .iter()
            .map(|run| run.total)
            .zip(runs(scene, side))
            .collect();
        ranked.sort_by_key(|(total, _)| *total);
        scene.graph_maker().shown(&ranked[ranked.len() / 2].1)
    });
    let mut explained = explanation::between(scene, &graphs)?;
    let is_noise = |id| {
        let mut of_it = functions.iter().filter(|function| function.id == id);
        of_it.any(|function| {
            function.self_cost.is_noise
                && (function.inclusive.is_noise || function.inclusive.scatter.is_none())
        })
    };
    let explanation = &mut explained.explanation;
    explanation
        .causes
        .retain(|cause| !cause.function.map_or(total.is_noise, is_noise));
    // The median of an even number of runs lies between two of them, so no one run has its figures.
    if sides.iter().any(|(_, runs)| runs.len().is_multiple_of(2)) {
        for cause in &mut explanation.causes {
            cause.accuracy = Accuracy::Estimate;
        }
    }
    if !explanation::is_partial(scene) {
        explained.totals.before = total.change.before?;
        explained.totals.after = total.change.after?;
    }
    explanation.rest = explanation
        .causes
        .iter()
        .fold(explained.totals.growth(), |rest, cause| {
            rest.saturating_sub(cause.amount)
        });
    Some(explained)
}

/// The spread of the runs takes the place of the margins that one run a side needs.
fn verdict(
    scene: &Scene,
    total: &Judged,
    functions: &[Changed],
    explained: Option<&Explained>,
) -> Verdict {
    /// A median must move by this share to count, and a margin of more than the second leaves too much unknown.
    const LEAST_CHANGE: f64 = 0.01;
    const WIDEST_MARGIN_OF_SAME: f64 = 0.25;
    if explanation::is_partial(scene)
        || scene.data.is_incomplete()
        || total.change.difference().is_none()
    {
        return explained.map_or(Verdict::Unclear, |explained| explained.explanation.verdict);
    }
    let (growth, before) = (
        total.change.amount(),
        (total.change.before.unwrap_or(0) as f64).abs(),
    );
    let changes = functions.iter().map(|function| FunctionChange {
        self_cost: function.self_cost.change,
        inclusive: function.inclusive.change,
    });
    if are_identical(total.change, changes.clone()) {
        Verdict::Same
    } else if total.is_noise && total.margins().of_chance > WIDEST_MARGIN_OF_SAME * before {
        Verdict::Unclear
    } else if total.is_noise || growth.abs() <= LEAST_CHANGE * before {
        Verdict::Same
    } else if only_speed_differs(scene, total.change, changes) {
        Verdict::Unclear
    } else if growth > 0.0 {
        Verdict::Slower
    } else {
        Verdict::Faster
    }
}

fn figures_of(scene: &Scene, side: Side, run: &Operand) -> RunFigures {
    let (graph, other) = (
        scene.graph_maker().shown(run),
        scene.projection.graphs.get(side.other()),
    );
    let unmatched = graph.present().filter(|&id| !other.node(id).present);
    RunFigures {
        total: scene.compared_total(&graph),
        unassigned: graph.unassigned(),
        unmatched: unmatched
            .filter_map(|id| graph.node(id).self_cost)
            .fold(0, i64::saturating_add),
        nodes: graph.nodes.clone(),
    }
}

pub(super) fn judged(figures: &Operands<Vec<i64>>) -> Judged {
    let scatter = Scatter::of(figures);
    Judged {
        change: Change::between(&scatter.spreads.map(|_, spread| spread.median)),
        is_noise: scatter.is_noise(),
        scatter: Some(scatter),
    }
}
