//! The causes of the change between two files, under one lens.

use crate::base::memo::MemoKey;
use crate::figures::nameless;
use crate::figures::scene::Scene;
use crate::files::roles::{Independence, Role};
use crate::selection::operands::{Operands, Side};
use crate::selection::transforms::Amount;
use profscope_analysis::{Both, Explanation, Graph, NetChange, Quantity, Reason, Runs, Verdict};
use profscope_model::profile::{FunctionId, Unit};
use std::rc::Rc;

/// Own code only drives a library if the calls of one function to it have the first share of one run, and the second of
/// the other. Much of a short run is spent in starting.
const SHARE_OF_DRIVER: f64 = 0.5;
const LEAST_SHARE_OF_DRIVER: f64 = 0.15;
/// A library may in turn only drive another.
const MOST_LIBRARIES_ENTERED: usize = 2;

/// A file that does not say how many samples it has is taken to have at least this many.
const FEWEST_SAMPLES_ASSUMED: f64 = 1000.0;

pub(crate) struct Explained {
    pub explanation: Explanation,
    /// The graphs that were compared. With repeated runs, they are those of the two median runs. A renamed function has
    /// its later id in both.
    pub graphs: Both<Rc<Graph>>,
    pub totals: Both<i64>,
    /// By function: whether it may answer for a change.
    pub is_own: Vec<bool>,
}

impl Explained {
    /// The functions that the causes name, the most important first.
    pub fn blamed(&self) -> Vec<FunctionId> {
        let causes = || self.explanation.causes.iter();
        let callees = causes().filter_map(callee_of);
        causes()
            .filter_map(|cause| cause.function)
            .chain(callees)
            .collect()
    }

    /// The change that arises in a function. A time has one only if it is a cause, since the others may be chance.
    pub fn arising_in(&self, id: FunctionId, is_timed: bool) -> Amount {
        let lesser = self.explanation.lesser.iter().filter(|_| !is_timed);
        let changes = self
            .explanation
            .causes
            .iter()
            .chain(lesser)
            .filter(|change| change.function == Some(id));
        changes.fold(Amount::default(), |sum, change| Amount {
            cost: sum.cost.saturating_add(change.amount),
            accuracy: sum.accuracy.max(change.accuracy),
        })
    }
}

/// The function that a cause's function calls, if the cause names one.
pub(crate) fn callee_of(cause: &NetChange) -> Option<FunctionId> {
    match cause.reason {
        Reason::Calls { callee, .. } | Reason::OnlyCaller { callee } => Some(callee),
        Reason::Cost { within } => within.or(cause.largest_part.map(|(callee, _)| callee)),
        Reason::Even | Reason::OneRun { .. } | Reason::Outside | Reason::Idle => None,
    }
}

#[derive(PartialEq)]
struct ExplainedKey;

impl MemoKey for ExplainedKey {
    type Value = Option<Explained>;
}

/// `None` where no causes can be given. See [`between`].
pub(crate) fn of_scene(scene: &Scene) -> Rc<Option<Explained>> {
    // Shares are compared where the totals are not meant to be, so there is no change to explain.
    if scene.lens.shares {
        return Rc::new(None);
    }
    scene.unfolded(|scene| {
        scene
            .projection
            .memos
            .get(ExplainedKey, || between(scene, &scene.projection.graphs))
    })
}

/// Whether a focus or hiding leaves some cost to no function. The verdict is then about the cost that is shown.
pub(crate) fn is_partial(scene: &Scene) -> bool {
    scene.lens.focus.is_some()
        || scene.lens.is_narrowed() && scene.graphs().any(|graph| graph.unassigned() != 0)
}

fn both<T: Clone>(operands: &Operands<T>) -> Both<T> {
    Both {
        before: operands.get(Side::Before).clone(),
        after: operands.after.clone(),
    }
}

/// `None` unless two files are compared, and both say what their functions cost. Two parts of one profile differ by the
/// user's choice, so nothing is to blame there.
pub(crate) fn between(scene: &Scene, graphs: &Operands<Rc<Graph>>) -> Option<Explained> {
    scene.data.baseline.as_ref()?;
    let is_focused = scene.lens.focus.is_some();
    let lacks_functions = [Side::Before, Side::After]
        .into_iter()
        .any(|side| scene.lacks_functions(side));
    if scene.scale.unit == Unit::Percent || lacks_functions || is_focused && scene.has_cut_stacks()
    {
        return None;
    }
    let (mut graphs, packages) = (both(graphs), scene.data.packages());
    let nameless = nameless::in_one_run(scene);
    let lists_all = scene.both_list_all();
    let may_be_new = |id| {
        lists_all
            && packages.role(id) != Role::Nameless
            && nameless::object_of(scene, &nameless, id).is_none()
            && !packages.is_part_of_caller(id)
    };
    // Where calls are counted, they show who asks for a special method's work.
    let counts_calls = scene
        .data
        .profiles()
        .all(|profile| profile.capabilities.counts_calls);
    let answers = |id: FunctionId| match packages.independence(id) {
        Independence::Whole => true,
        Independence::Special => counts_calls,
        Independence::PartOfCaller => false,
    };
    let borrowed = graphs.as_ref().map(Rc::as_ref);
    let is_partial = is_partial(scene);
    let totals = borrowed.map(|graph| match is_partial {
        true => graph.total.saturating_sub(graph.unassigned()),
        false => scene.compared_total(graph),
    });
    // A focus that one run lacks may have been renamed.
    if is_focused && (totals.before == 0 || totals.after == 0) {
        return None;
    }
    let stated = both(&scene.projection.sample_costs);
    let sample_cost = |stated: Option<f64>, graph| {
        stated
            .or_else(|| smallest_time(scene, graph))
            .unwrap_or(0.0)
    };
    let sample_costs = Both {
        before: sample_cost(stated.before, borrowed.before),
        after: sample_cost(stated.after, borrowed.after),
    };
    let explain = |is_own: &mut [bool]| {
        for id in scene.data.ids().filter(|&id| !answers(id)) {
            is_own[id.index()] = false;
        }
        let runs = Runs {
            graphs: borrowed,
            totals,
            idle: borrowed.map(|graph| {
                if is_partial {
                    0
                } else {
                    scene.counted_idle(graph)
                }
            }),
            are_totals_measured: scene.is_total_measured() && !is_partial,
            sample_costs,
            quantity: quantity(scene),
            is_own,
            may_be_new: &may_be_new,
        };
        runs.explain()
    };
    let mut is_own = scene.ownership().is_own.clone();
    let mut explanation = explain(&mut is_own);
    for _ in 0..MOST_LIBRARIES_ENTERED {
        // A change of a fifth is no cause in a driver, but it may be one in the function that has all of it.
        let largest_lesser = explanation
            .lesser
            .iter()
            .max_by_key(|change| change.amount.unsigned_abs());
        let mut changes = explanation.causes.iter().chain(largest_lesser);
        let Some(package) =
            changes.find_map(|change| driven_library(scene, borrowed, &is_own, change))
        else {
            break;
        };
        let mut widened = scene.with_package(&is_own, package);
        let within = explain(&mut widened);
        let has_moved = matches!(explanation.verdict, Verdict::Slower | Verdict::Faster);
        if has_moved && within.verdict != explanation.verdict {
            break;
        }
        (is_own, explanation) = (widened, within);
    }
    if let Some(renamed) = explanation.renames.applied_to(&graphs.before) {
        graphs.before = Rc::new(renamed);
    }
    for cause in &mut explanation.causes {
        look_into_part(scene, graphs.as_ref().map(Rc::as_ref), cause);
    }
    if scene.data.is_incomplete() {
        explanation.verdict = Verdict::Unclear;
    }
    Some(Explained {
        explanation,
        graphs,
        totals,
        is_own,
    })
}

/// Many files of sampled times do not say how many samples they rest on. The cheapest stack is then taken for one.
fn smallest_time(scene: &Scene, graph: &Graph) -> Option<f64> {
    let is_sampled = scene.is_timed() && graph.calls.iter().all(|call| call.count.is_none());
    let stacks = graph.stacks.as_ref().filter(|_| is_sampled)?;
    let smallest = stacks
        .nodes
        .iter()
        .map(|node| node.self_cost)
        .filter(|&cost| cost > 0)
        .min()?;
    // In a file of a few large stacks, the cheapest is far more than a sample.
    Some((smallest as f64).min(graph.total as f64 / FEWEST_SAMPLES_ASSUMED))
}

/// A list comprehension is its function's own code. If a cause lies in one, this names what that calls instead.
fn look_into_part(scene: &Scene, graphs: Both<&Graph>, cause: &mut NetChange) {
    let is_part = |&id: &FunctionId| scene.data.packages().is_part_of_caller(id);
    let Some(part) = callee_of(cause).filter(is_part) else {
        return;
    };
    let costliest = graphs
        .larger(cause.amount)
        .callees(part)
        .max_by_key(|call| call.cost)
        .map(|call| call.callee);
    let calls = graphs.map(|graph| graph.call(part, costliest?));
    let costs = calls.map(|call| call.and_then(|call| call.cost).unwrap_or(0));
    let counts = calls.map(|call| call.and_then(|call| call.count).unwrap_or(0));
    cause.largest_part = None;
    cause.reason = match costliest.filter(|_| costs.growth() as f64 / cause.amount as f64 >= 0.5) {
        Some(callee) if counts.growth().signum() == cause.amount.signum() => {
            Reason::Calls { callee, counts }
        }
        within => Reason::Cost { within },
    };
}

/// The verdict for runs of which only the totals can be compared.
pub(crate) fn verdict_on_totals(scene: &Scene) -> Verdict {
    let totals = scene
        .projection
        .graphs
        .map(|_, graph| scene.compared_total(graph));
    Verdict::on_totals(both(&totals), quantity(scene))
}

fn quantity(scene: &Scene) -> Quantity {
    match scene.scale.unit {
        _ if scene.is_timed() => Quantity::Time,
        Unit::Bytes => Quantity::Bytes,
        _ => Quantity::Count,
    }
}

/// The library that has changed, if the cause is only a driver that makes the same calls to it as before. That is how
/// two releases of a package are compared, and the cause is then to be found within the package.
fn driven_library(
    scene: &Scene,
    graphs: Both<&Graph>,
    is_own: &[bool],
    cause: &NetChange,
) -> Option<u32> {
    let (driver, Reason::Cost { .. }) = (cause.function?, cause.reason) else {
        return None;
    };
    let package = scene.chosen_library(callee_of(cause).filter(|entry| !is_own[entry.index()])?)?;
    // Two runs nearly always have the same standard library, so what changed is how it is used.
    if scene.data.packages().is_standard(package) {
        return None;
    }
    let shares = graphs.map(|graph| {
        let into_it = graph
            .callees(driver)
            .filter(|call| scene.chosen_library(call.callee) == Some(package));
        let shown = scene.compared_total(graph) as f64 - graph.unassigned() as f64;
        into_it
            .filter_map(|call| call.cost)
            .map(|cost| cost as f64)
            .sum::<f64>()
            / shown
    });
    (shares.before.max(shares.after) >= SHARE_OF_DRIVER
        && shares.before.min(shares.after) >= LEAST_SHARE_OF_DRIVER)
        .then_some(package)
}
