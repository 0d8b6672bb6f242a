//! What stands above the table: the names for its chips, and what limits the figures.

use crate::base::numbers::{self, Scale};
use crate::figures::change::Change;
use crate::figures::scene::{FEW_SAMPLES, Scene};
use crate::selection::choice::{PartMatch, known_parts};
use crate::selection::cut::time_of;
use crate::selection::operands::{Operands, Side};
use crate::selection::transforms::Amount;
use crate::selection::wording::{cut_text, label_text, parts_text};
use crate::texts::own_summary::own_summary;
use crate::texts::verdict::verdict;
use profscope_analysis::Accuracy;
use profscope_model::names;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Focus, Hidden, Overview};

pub(crate) fn overview(scene: &Scene) -> Overview {
    let data = scene.data;
    let name = |key| Some(scene.name(scene.function(key)?));
    let package = |key| {
        Some(format!(
            "package {}",
            data.packages().name(data.package_with_key(key)?)
        ))
    };
    let path = |key, unknown: &str| {
        let path = data.short_path(data.keys().path(key)?);
        Some(if path.is_empty() { unknown } else { path }.to_owned())
    };
    let hidden = scene.lens.hidden.iter().filter_map(|hidden| {
        let name = match hidden {
            Hidden::Function(key) => name(*key)?,
            Hidden::File(key) => path(*key, "(unknown file)")?,
            Hidden::Object(key) => path(*key, "(unknown object)")?,
            Hidden::Package(key) => package(*key)?,
            Hidden::Matching(pattern) => format!("matches of {}", pattern.text.trim()),
            Hidden::List(_) => "matches of a pattern".into(),
        };
        Some((hidden.clone(), name))
    });
    let focus = scene.lens.focus.and_then(|focus| match focus {
        Focus::Function(key) => name(key),
        Focus::Package(key) => package(key),
    });
    let (slice, misfit) = (&scene.lens.slice, &scene.projection.misfit);
    let chip = |text: String, is_misfit: bool| {
        if is_misfit {
            format!("Not applied: {text}")
        } else {
            text
        }
    };
    let label_chips = |ids: &[u32], start: &str| {
        let text = |&id: &u32| {
            let label = scene.data.profile.labels.list.get(id as usize);
            chip(
                start.to_owned() + &label.map_or_else(|| "?".into(), label_text),
                misfit.cut.is_some(),
            )
        };
        ids.iter().map(text).collect()
    };
    Overview {
        function_count: numbers::counted(listed_count(scene), "function"),
        hottest: scene.hottest().map(|id| scene.key(id)),
        own_code: own_summary(scene),
        hidden: hidden.collect(),
        focus,
        parts: slice
            .parts
            .as_ref()
            .map(|_| chip(chosen_parts(scene), misfit.part_match == PartMatch::None)),
        chosen_labels: label_chips(&slice.labels.chosen, ""),
        excluded_labels: label_chips(&slice.labels.excluded, "Excluded: "),
        sides: scene.projection.operands.compare_within_profile().then(|| {
            let [before, after] = [Side::Before, Side::After].map(|side| scene.operand_name(side));
            format!("Before: {before} · After: {after}")
        }),
        verdict: scene.unfolded(verdict),
        notices: notices(scene),
    }
}

/// How many functions the main table lists.
fn listed_count(scene: &Scene) -> usize {
    if scene.lens.own_code.is_folded {
        let ownership = scene.ownership();
        scene
            .functions()
            .filter(|id| ownership.is_own[id.index()])
            .count()
    } else {
        scene.functions().len()
    }
}

pub(crate) fn notices(scene: &Scene) -> Vec<String> {
    let first = [
        unmatched_parts(scene),
        unmatched_cut(scene),
        short_run(scene),
        larger_snapshots(scene),
        few_samples(scene),
        estimated_stacks(scene),
    ]
    .into_iter()
    .flatten();
    first
        .chain(unshown(scene))
        .chain(guessed_calls(scene))
        .chain(unmatched(scene))
        .collect()
}

/// The notices that still hold when each side is a sum of repeated runs. Medians are shown then, so notices that quote
/// an amount of the sum are left out.
pub(crate) fn notices_about_sums(scene: &Scene) -> Vec<String> {
    let notices = [
        unmatched_parts(scene),
        few_samples(scene),
        estimated_stacks(scene),
        unmatched(scene),
    ];
    notices.into_iter().flatten().collect()
}

fn few_samples(scene: &Scene) -> Option<String> {
    let samples = (scene.graph.total as f64 / scene.projection.sample_costs.after?).round();
    let is_cut = scene.projection.operands.after.cut.is_some();
    match samples {
        _ if scene.graph.total == 0 && scene.graph.idle > 0 => None,
        _ if is_cut && scene.graph.total == 0 => Some("No sample is among those chosen.".into()),
        ..FEW_SAMPLES if is_cut => Some(format!(
            "Only {} chosen: too few to trust the shares.",
            numbers::counted(samples as usize, "sample")
        )),
        _ if scene.graph.total == 0 => Some(
            "No samples were taken: the run was too short. Only call counts mean anything.".into(),
        ),
        ..FEW_SAMPLES => Some(format!(
            "Only {}: too few to trust the shares. Profile a longer run.",
            numbers::counted(samples as usize, "sample")
        )),
        _ => None,
    }
}

fn estimated_stacks(scene: &Scene) -> Option<String> {
    let text = "The total is measured, but the stacks are estimates: a wait gets that of its thread's last sample. \
                For exact ones, add `-e context-switches/period=1/` to the events of `perf record`.";
    let mut operands = scene.projection.operands.iter();
    operands
        .any(|(_, operand)| {
            // The head of the findings says that elapsed time is an estimate.
            !operand.measure.event.meaning.is_worked_out()
                && operand.selection(scene.data).accuracy_of_stacks() != Accuracy::Exact
        })
        .then(|| text.into())
}

/// A sentence for each kind of cost that no shown function has: unlisted, outside the focus, hidden or folded away.
fn unshown(scene: &Scene) -> impl Iterator<Item = String> {
    let unshown = scene.projection.unshown;
    let unlisted = scene.terms_of_all(scene.functions()).elsewhere;
    // Nearly every run has a little cost in starting up, which is no news.
    let outside_own_code = Some(unshown.outside_own_code)
        .filter(|amount| amount.cost >= scene.graph.total / 100)
        .unwrap_or_default();
    let amounts = [
        (
            Amount {
                // Nor are a few samples without a stack.
                cost: Some(unshown.unlisted)
                    .filter(|cost| cost.unsigned_abs() >= scene.graph.total.unsigned_abs() / 1000)
                    .unwrap_or(0),
                accuracy: Accuracy::Exact,
            },
            unlisted,
        ),
        (unshown.outside_focus, "outside the focus"),
        (unshown.hidden, "in hidden code without a visible caller"),
        (outside_own_code, "outside own code and its library calls"),
    ];
    amounts
        .into_iter()
        .filter(|(amount, _)| amount.cost > 0)
        .map(|(Amount { cost, accuracy }, place)| {
            let about = match accuracy {
                Accuracy::Exact => "",
                // What is shown is a lower bound, so the rest may be less.
                Accuracy::AtLeast => "Up to ",
                Accuracy::Estimate | Accuracy::Nested => "About ",
            };
            format!(
                "{about}{} ({}) is {place}.",
                scene.scale.short(cost as f64),
                scene.scale.percent(cost)
            )
        })
}

fn guessed_calls(scene: &Scene) -> Option<String> {
    let text = "So many calls pass through hidden functions that each of their cheaper callers is joined to only a few of their callees, which is a guess.";
    scene
        .graphs()
        .any(|graph| graph.has_guessed_calls)
        .then(|| text.into())
}

/// The parts that the user chose, whether or not they could be applied.
fn chosen_parts(scene: &Scene) -> String {
    parts_text(
        scene.data,
        &known_parts(&scene.lens.slice, &scene.data.profile),
    )
}

fn unmatched_cut(scene: &Scene) -> Option<String> {
    let misfit = &scene.projection.misfit;
    let (cut, lacking) = (cut_text(misfit.cut.as_ref()?), misfit.lacking()?);
    let other = scene.operand_name(scene.own_side().other());
    Some(format!(
        "There are {lacking} in {other}, so {cut} is not applied."
    ))
}

/// Warns if the range goes past the end of one run, since the missing time would look like a change.
fn short_run(scene: &Scene) -> Option<String> {
    let operands = &scene.projection.operands;
    let range = operands.after.cut.as_ref()?.range()?;
    [Side::Before, Side::After].into_iter().find_map(|side| {
        let [own, other] =
            [side, side.other()].map(|side| time_of(operands.get(side).profile(scene.data)));
        let end = own?.to;
        (end < range.within(other?).to).then(|| {
            format!(
                "The range goes past the end of {}, at {}.",
                scene.operand_name(side),
                Scale::NANOSECONDS.short(end as f64)
            )
        })
    })
}

fn unmatched_parts(scene: &Scene) -> Option<String> {
    let other = scene.operand_name(scene.own_side().other());
    let shown = if scene.data.profile.capabilities.snapshots {
        "the two peaks"
    } else {
        "the whole runs"
    };
    match scene.projection.misfit.part_match {
        PartMatch::All => None,
        PartMatch::Lacking(count) => Some(format!(
            "Of the chosen parts, {other} lacks {count}. Their cost counts as change."
        )),
        PartMatch::None => Some(format!(
            "Nothing in {other} corresponds to {}, so {shown} are compared.",
            chosen_parts(scene)
        )),
    }
}

fn larger_snapshots(scene: &Scene) -> Option<String> {
    scene.data.baseline.as_ref().filter(|_| {
        scene
            .data
            .profiles()
            .any(|profile| profile.capabilities.snapshots)
    })?;
    let largest = scene
        .projection
        .operands
        .map(|_, operand| operand.largest_total(scene.data));
    let change = Change {
        before: Some(largest.before?),
        after: Some(largest.after),
        ..Change::default()
    };
    let are_shown = largest
        .iter()
        .all(|(side, &size)| size == scene.projection.graphs.get(side).total);
    let text = || {
        format!(
            "The largest snapshots, with or without stacks: {}.",
            change.both(&scene.scale)
        )
    };
    (scene.lens.slice.parts.is_none() && !are_shown).then(text)
}

/// For each operand, the self cost of the functions that the other lacks and that pass `is_counted`.
pub(crate) fn unmatched_costs(
    scene: &Scene,
    is_counted: impl Fn(FunctionId) -> bool,
) -> Operands<i64> {
    let graphs = &scene.projection.graphs;
    graphs.map(|side, graph| {
        let alone = graph
            .present()
            .filter(|&id| !graphs.get(side.other()).node(id).present && is_counted(id));
        alone
            .filter_map(|id| graph.node(id).self_cost)
            .fold(0, i64::saturating_add)
    })
}

fn unmatched(scene: &Scene) -> Option<String> {
    // Within one profile every function is itself, so nothing can be left unmatched.
    scene.data.baseline.as_ref()?;
    let shares = |costs: Operands<i64>| {
        let share = |side| {
            numbers::percent(
                *costs.get(side) as f64 / scene.projection.graphs.get(side).total.max(1) as f64,
            )
        };
        costs
            .iter()
            .any(|(_, &cost)| cost != 0)
            .then(|| [Side::Before, Side::After].map(share))
    };
    let [gone, new] = shares(unmatched_costs(scene, |_| true))?;
    if !scene.both_list_all() {
        return Some(format!(
            "Listed on one side only: {gone} of the cost before, {new} after. On the other side it counts as 0, so its change is an estimate."
        ));
    }
    let mut text = format!("Unmatched: {gone} of the cost before (gone), {new} after (new).");
    if let Some([gone, new]) = shares(unmatched_costs(scene, |id| {
        names::is_address(scene.data.raw_name(id))
    })) {
        text += &format!(" Code known only by address: {gone} and {new}.");
    }
    Some(text)
}
