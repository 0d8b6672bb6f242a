//! Where the run divides into parts that do not overlap.

use crate::figures::outline::{Outline, Phase};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::roles::Role;
use profscope_model::profile::FunctionId;

/// The least share of the shown cost at which a phase is named.
const LEAST_PHASE: f64 = 0.07;
/// A phase above this share says too little, so it is replaced by the phases that it divides into.
const LARGEST_PHASE: f64 = 0.6;
/// A phase is replaced only if its parts cover `LEAST_COVERED` of it. If it is the only phase, `LEAST_COVERED_AT_ALL`
/// is enough, since there would otherwise be no division at all.
const LEAST_COVERED: f64 = 0.7;
const LEAST_COVERED_AT_ALL: f64 = 0.5;
/// Of the cost of the functions that are named as parts of the run, this share may lie within another of them.
const MOST_OVERLAP: f64 = 0.05;
/// Where stacks are cut, the run is divided only if no more than this share of it may have lost its callers.
const MOST_WITHOUT_CALLERS: f64 = 0.05;
const MOST_PHASES: usize = 4;

pub(super) fn division(scene: &Scene, shown: f64) -> Option<Draft> {
    if may_lack_callers(scene, shown) {
        return None;
    }
    let outline = Outline::of_scene(scene);
    let mut phases = outline.phases(scene, None, LEAST_PHASE);
    let must_divide = |phase: &Phase, count: usize| count == 1 || phase.weight > LARGEST_PHASE;
    while let Some(first) = phases
        .first()
        .filter(|first| must_divide(first, phases.len()))
    {
        let parts = outline.phases(scene, Some(first), LEAST_PHASE);
        // A function's self cost is in none of its parts. Stop dividing if that would leave too much of the phase
        // unnamed.
        if parts.iter().map(|part| part.weight).sum::<f64>()
            < first.weight
                * if phases.len() == 1 {
                    LEAST_COVERED_AT_ALL
                } else {
                    LEAST_COVERED
                }
        {
            break;
        }
        phases.splice(..1, parts);
        phases.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }
    let mut named = apart_from_each_other(scene, &phases, shown);
    named.sort_by_key(|&(_, cost)| std::cmp::Reverse(cost));
    let share = |&(id, cost): &(FunctionId, i64)| {
        let percent = scene.scale.marked_percent(cost, scene.node(id).accuracy);
        Draft::function(id).text(format!(" {percent}"))
    };
    let whole = if scene.lens.focus.is_some() {
        "The focus"
    } else if let Some(cut) = &scene.projection.operands.after.cut {
        if cut.range().is_some() {
            "This range"
        } else {
            "Their cost"
        }
    } else {
        "The run"
    };
    (named.len() > 1).then(|| {
        Draft::from(format!("{whole} divides into ")).joined(named.iter().map(share), " and ")
    })
}

/// A stack that is cut starts at some function on the way, which would pass for a part of the run beside its own caller.
/// Stacks are taken to be whole if they start at `main` or in the runtime, or if nearly all start at the same function.
fn may_lack_callers(scene: &Scene, shown: f64) -> bool {
    let Some(stacks) = scene.graph.stacks.as_ref().filter(|stacks| stacks.is_cut) else {
        return false;
    };
    let roots = || stacks.children(None).map(|at| stacks.nodes[at as usize]);
    let is_start = |id| {
        let role = scene.data.packages().role(id);
        let is_called = scene.graph.callers(id).next().is_some();
        role == Role::Main || role != Role::Program && !is_called
    };
    let doubtful = roots().filter(|root| !is_start(root.function));
    let doubtful: f64 = doubtful.map(|root| root.total as f64).sum();
    let largest = roots().map(|root| root.total).max().unwrap_or(0);
    doubtful.min(shown - largest as f64) > MOST_WITHOUT_CALLERS * shown
}

/// The functions of the first few phases, with their inclusive costs. One is left out if the file does not give that
/// cost, or if it also runs within another phase, so that their figures would count too much twice.
fn apart_from_each_other(scene: &Scene, phases: &[Phase], shown: f64) -> Vec<(FunctionId, i64)> {
    let (mut named, mut sum, mut in_phases) = (Vec::new(), 0.0, 0.0);
    let with_cost = |phase: &Phase| {
        let cost = scene.node(phase.function).inclusive?;
        let is_named = scene.data.packages().role(phase.function) != Role::Nameless;
        // Without stacks, a phase's weight in the call tree is an estimate, so the function's inclusive cost must
        // confirm it.
        let is_borne_out = cost as f64 >= LEAST_PHASE / 2.0 * shown;
        (phase.is_distinct && is_borne_out && is_named).then_some((*phase, cost))
    };
    for (phase, cost) in phases.iter().filter_map(with_cost).take(MOST_PHASES) {
        let mut functions: Vec<_> = named.iter().map(|&(id, _)| id).collect();
        if functions.contains(&phase.function) {
            continue;
        }
        functions.push(phase.function);
        let new_sum = sum + cost as f64;
        let is_apart = |once: f64| once >= (1.0 - MOST_OVERLAP) * new_sum;
        if new_sum <= scene.graph.total as f64
            && (is_apart(in_phases + phase.weight * shown)
                || is_apart(scene.cost_of_set(&functions).cost as f64))
        {
            named.push((phase.function, cost));
            (sum, in_phases) = (new_sum, in_phases + phase.weight * shown);
        }
    }
    named
}
