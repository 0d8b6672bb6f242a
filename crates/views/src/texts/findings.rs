//! What a stranger should know first: where the run divides, its costliest function, and any large overhead.
//! Each figure is one that the tables show too, and a sentence with nothing to say is left out.

use crate::base::memo::MemoKey;
use crate::base::numbers::{Scale, mark};
use crate::figures::outline::{Outline, Phase};
use crate::figures::scene::{Scene, largest};
use crate::figures::sentence::Draft;
use crate::files::packages::Role;
use crate::selection::transforms::Amount;
use crate::texts::range_finding::range_finding;
use profscope_analysis::{Accuracy, Cause};
use profscope_model::names::Overhead;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Findings, Hue, PackageShare, Sentence};

/// The least share of the shown cost at which each kind of finding is mentioned.
const LEAST_PHASE: f64 = 0.07;
const LEAST_OVERHEAD: f64 = 0.05;
const LEAST_COSTLIEST: f64 = 0.01;
const LEAST_PACKAGE: f64 = 0.01;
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
const MOST_OVERHEADS: usize = 2;
const MOST_PACKAGES: usize = 7;
/// A cause is named if it accounts for this share of an overhead.
const LEAST_CAUSE: f64 = 0.15;
const MOST_CAUSES: usize = 2;

#[derive(PartialEq)]
struct FindingsKey {
    full_names: bool,
}

impl MemoKey for FindingsKey {
    type Value = Findings;
}

pub(crate) fn findings(scene: &Scene) -> Findings {
    let find = || Findings {
        sentences: sentences(scene),
        packages: package_shares(scene),
    };
    Findings::clone(&scene.projection.memos.get(
        FindingsKey {
            full_names: scene.lens.full_names,
        },
        find,
    ))
}

fn sentences(scene: &Scene) -> Vec<Sentence> {
    let shown = scene.graph.total.saturating_sub(scene.graph.unassigned()) as f64;
    if scene.before.is_some()
        || scene.graph.total <= 0
        || shown <= 0.0
        || scene.functions().len() < 2
    {
        return Vec::new();
    }
    let drafts: Vec<_> = [
        range_finding(scene).or_else(|| division(scene, shown)),
        costliest(scene, shown),
        overheads(scene, shown),
    ]
    .into_iter()
    .flatten()
    .collect();
    let labels = scene.short_names(drafts.iter().flat_map(Draft::functions));
    drafts
        .into_iter()
        .map(|draft| draft.text(".").labelled(scene, &labels))
        .collect()
}

fn division(scene: &Scene, shown: f64) -> Option<Draft> {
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
        // Without stacks, a phase's weight in the call tree is an estimate, so the function's inclusive cost must
        // confirm it.
        let is_borne_out = cost as f64 >= LEAST_PHASE / 2.0 * shown;
        (phase.is_distinct && is_borne_out).then_some((*phase, cost))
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

fn costliest(scene: &Scene, shown: f64) -> Option<Draft> {
    let is_function = |&id: &FunctionId| {
        let role = scene.data.packages().role(id);
        role != Role::Placeholder
            && (role != Role::Overhead(Overhead::GarbageCollection)
                || !scene.data.raw_name(id).starts_with('('))
    };
    let id = scene.leaders().iter().copied().find(is_function)?;
    let node = scene.node(id);
    let self_cost = node
        .self_cost
        .filter(|&self_cost| self_cost as f64 >= LEAST_COSTLIEST * shown)?;
    let mut draft = Draft::function(id).text(format!(
        " is costliest: {} self",
        scene.scale.marked_percent(self_cost, node.self_accuracy)
    ));
    if let Some(calls) = node
        .calls
        .filter(|&calls| calls > 1 && !scene.terms(id).iterates)
    {
        draft = draft.text(format!(
            " ({}{} calls)",
            mark(node.calls_accuracy),
            Scale::CALLS.rounding_from(1e5).short(calls as f64)
        ));
    }
    Some(draft.then(main_callers(scene, id).unwrap_or_default()))
}

/// Who asks for a function's self cost: the nearest of the program's own functions above it, or else any caller.
fn main_callers(scene: &Scene, id: FunctionId) -> Option<Draft> {
    let causes_among =
        |answers: &dyn Fn(FunctionId) -> bool| scene.graph.causes_of_self(id, answers);
    let mut causes = causes_among(&|other| scene.data.packages().is_program(other));
    if causes.is_empty() {
        causes = causes_among(&|_| true);
    }
    let sum = |count: usize| {
        causes
            .iter()
            .take(count)
            .map(|cause| cause.cost as f64)
            .sum::<f64>()
    };
    // Some of its cost may have no such caller at all.
    let whole = sum(usize::MAX).max(scene.node(id).self_cost? as f64);
    let (how_much, count) = match (sum(1) / whole, sum(2) / whole) {
        (0.999.., _) if causes.len() == 1 => ("all", 1),
        (0.9.., _) => ("nearly all", 1),
        (0.6.., _) => ("mostly", 1),
        (_, 0.6..) => ("mostly", 2),
        _ => return None,
    };
    let named = &causes[..count];
    let is_estimate = causes.len() > 1
        && named
            .iter()
            .any(|cause| cause.accuracy >= Accuracy::Estimate);
    let draft = Draft::from(format!(", {how_much} from ")).joined(
        named.iter().map(|cause| Draft::function(cause.function)),
        " and ",
    );
    Some(draft.text(if is_estimate { " (estimated)" } else { "" }))
}

fn overheads(scene: &Scene, shown: f64) -> Option<Draft> {
    let (graph, packages) = (scene.graph, scene.data.packages());
    let mut members = Overhead::ALL.map(|_| Vec::new());
    for id in scene.functions() {
        if let Role::Overhead(overhead) = packages.role(id) {
            members[overhead as usize].push(id);
        }
    }
    let mut large = Vec::new();
    for (overhead, members) in Overhead::ALL.into_iter().zip(members) {
        // A set costs at most the sum of its members. This cheap bound rules out most sets before their exact cost is
        // needed.
        let at_most: f64 = members
            .iter()
            .map(|&id| graph.node(id))
            .filter_map(|node| node.inclusive.or(node.self_cost))
            .map(|cost| cost as f64)
            .sum();
        if at_most >= LEAST_OVERHEAD * shown {
            let Amount { cost, accuracy } = scene.cost_of_set(&members);
            large.extend(
                (cost as f64 >= LEAST_OVERHEAD * shown).then_some((overhead, cost, accuracy)),
            );
        }
    }
    large.sort_by_key(|&(_, cost, _)| std::cmp::Reverse(cost));
    let (mut draft, mut sum) = (None, 0.0);
    for (overhead, cost, accuracy) in large.into_iter().take(MOST_OVERHEADS) {
        // One overhead may run within another, as the kernel does within a lock. Together they must not exceed the
        // total.
        sum += cost as f64;
        if sum > scene.graph.total as f64 {
            break;
        }
        let mut subject = subject(overhead).to_owned();
        if draft.is_none() {
            subject[..1].make_ascii_uppercase();
        }
        let start = draft.map_or_else(Draft::default, |draft: Draft| draft.text("; "));
        let entries = if overhead == Overhead::Allocation {
            entry_points(scene, overhead, cost)
        } else {
            Draft::default()
        };
        let clause = start.text(subject).then(entries).text(format!(
            " is {}",
            scene.scale.marked_percent(cost, accuracy)
        ));
        draft = Some(clause.then(causes(scene, overhead, cost)));
    }
    draft
}

fn subject(overhead: Overhead) -> &'static str {
    match overhead {
        Overhead::Allocation => "allocation",
        Overhead::Copying => "copying memory",
        Overhead::Locking => "locking",
        Overhead::GarbageCollection => "garbage collection",
        Overhead::Kernel => "the kernel",
    }
}

/// " (malloc and free)": the functions through which most of an overhead is asked for.
fn entry_points(scene: &Scene, overhead: Overhead, cost: i64) -> Draft {
    let is_member = |id| scene.data.packages().role(id) == Role::Overhead(overhead);
    let entering = |id| {
        scene
            .graph
            .callers(id)
            .filter(|call| !is_member(call.caller))
            .filter_map(|call| call.cost)
            .map(|cost| cost as f64)
            .sum::<f64>()
    };
    let members = scene
        .functions()
        .filter(|&id| is_member(id))
        .map(|id| (entering(id), id));
    let named = largest(
        members.filter(|(entering, _)| *entering >= LEAST_CAUSE * cost as f64),
        MOST_CAUSES,
    );
    if named.is_empty() {
        Draft::default()
    } else {
        Draft::from(" (")
            .joined(named.into_iter().map(Draft::function), " and ")
            .text(")")
    }
}

/// The program's own functions that an overhead runs for.
fn causes(scene: &Scene, overhead: Overhead, cost: i64) -> Draft {
    let packages = scene.data.packages();
    let causes = scene
        .graph
        .causes(&|id| packages.role(id) == Role::Overhead(overhead), &|id| {
            packages.is_program(id)
        });
    let large = causes
        .iter()
        .take(MOST_CAUSES)
        .filter(|cause| cause.cost as f64 >= LEAST_CAUSE * cost as f64);
    let share = |cause: &Cause| {
        Draft::function(cause.function).text(format!(
            " {}",
            scene.scale.marked_percent(cause.cost, cause.accuracy)
        ))
    };
    let named: Vec<_> = large.map(share).collect();
    if named.is_empty() {
        Draft::default()
    } else {
        Draft::from(", from ").joined(named.into_iter(), " and ")
    }
}

/// Self cost by package. The small packages are summed into one last entry.
fn package_shares(scene: &Scene) -> Vec<PackageShare> {
    let packages = scene.data.packages();
    let mut costs = vec![(0i64, Accuracy::Exact); packages.list().len()];
    for id in scene.functions() {
        let (node, (cost, accuracy)) = (scene.node(id), &mut costs[packages.of(id) as usize]);
        (*cost, *accuracy) = (
            cost.saturating_add(node.self_cost.unwrap_or(0)),
            node.self_accuracy.max(*accuracy),
        );
    }
    let mut ranked: Vec<_> = (0..)
        .zip(costs)
        .filter(|(_, (cost, _))| *cost > 0)
        .collect();
    ranked.sort_by_key(|(_, (cost, _))| std::cmp::Reverse(*cost));
    let whole: f64 = ranked.iter().map(|(_, (cost, _))| *cost as f64).sum();
    if scene.before.is_some() || ranked.len() < 2 || scene.graph.total <= 0 {
        return Vec::new();
    }
    let share =
        |group: Option<u32>, name: String, (cost, accuracy): (i64, Accuracy)| PackageShare {
            group: group.map(|number| scene.data.package_key(number)),
            name,
            percent: scene.scale.marked_percent(cost, accuracy),
            width: (cost as f64 / whole) as f32,
            hue: group
                .and_then(|group| packages.hue(group))
                .unwrap_or(Hue::Other),
        };
    let large = ranked
        .iter()
        .take(MOST_PACKAGES)
        .take_while(|(_, (cost, _))| *cost as f64 >= LEAST_PACKAGE * whole)
        .count();
    let (large, small) = ranked.split_at(if large + 1 == ranked.len() {
        ranked.len()
    } else {
        large
    });
    let rest = small
        .iter()
        .map(|(_, cost)| *cost)
        .reduce(|a, b| (a.0.saturating_add(b.0), a.1.max(b.1)));
    let large = large
        .iter()
        .map(|&(group, cost)| share(Some(group), packages.name(group).into(), cost));
    large
        .chain(rest.map(|cost| {
            share(
                None,
                format!("{} others", crate::base::numbers::count(small.len())),
                cost,
            )
        }))
        .collect()
}
