//! The sentence that sums up a comparison: its verdict, and what happened to the total. Where the findings name no cause,
//! it also names the largest changes.

use crate::base::numbers;
use crate::figures::change::Change;
use crate::figures::explanation;
use crate::figures::nameless::{self, NamelessObject};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::operands::Side;
use crate::texts::clock;
use profscope_analysis::{Explanation, Verdict};
use profscope_model::profile::{FunctionId, Unit};
use profscope_protocol::Sentence;

const NAMED_IN_VERDICT: usize = 3;
/// A function is named only if its change is this share of the largest.
const LEAST_NAMED: f64 = 0.05;
/// The verdict speaks of an object without names if it has this share of the total.
const LEAST_NAMELESS: f64 = 0.01;
/// A self or inclusive share that moves by less than these amounts counts as the same. Between two identical runs of
/// the TypeScript compiler, self shares moved by up to 1.6 points, and inclusive ones by up to 3.8.
const SAME_SELF_SHARE_WITHIN: f64 = 0.02;
const SAME_INCLUSIVE_SHARE_WITHIN: f64 = 0.05;

pub(crate) const SAME_SHARES: &str =
    " All shares stayed about the same, as they do when only the machine's speed differs.";

pub(crate) fn verdict(scene: &Scene) -> Option<Sentence> {
    scene.before?;
    let total = scene.total_change();
    let draft = if scene.projection.operands.compare_within_profile() {
        within_profile(scene, total)
    } else {
        let explained = explanation::of_scene(scene);
        let explanation = explained
            .as_ref()
            .as_ref()
            .map(|explained| &explained.explanation);
        let verdict = of_single_runs(scene, explanation);
        let opening = if scene.lens.shares {
            String::new()
        } else {
            opening(scene, verdict)
        };
        let start = opening + incomplete_runs(scene).unwrap_or_default();
        Draft::from(start).then(between_files(scene, total, verdict, explanation))
    };
    Some(draft.sentence(scene))
}

/// The verdict on two single runs. Where no causes can be given, only the totals decide.
pub(crate) fn of_single_runs(scene: &Scene, explanation: Option<&Explanation>) -> Verdict {
    let total = scene.total_change();
    let verdict = match explanation {
        _ if are_identical(total, function_changes(scene)) => Verdict::Same,
        Some(explanation)
            if explanation.verdict != Verdict::Same
                && only_speed_differs(scene, total, function_changes(scene)) =>
        {
            Verdict::Unclear
        }
        Some(explanation) => explanation.verdict,
        None if total.difference().is_none()
            || scene.lens.focus.is_some()
            || scene.data.is_incomplete() =>
        {
            Verdict::Unclear
        }
        None => explanation::verdict_on_totals(scene),
    };
    clock::within_basis(scene, verdict)
}

/// Whether no figure differs. However few its samples, a run is the same as itself.
pub(crate) fn are_identical(
    total: Change,
    mut functions: impl Iterator<Item = FunctionChange>,
) -> bool {
    total.amount() == 0.0
        && functions.all(|function| {
            function.self_cost.amount() == 0.0 && function.inclusive.amount() == 0.0
        })
}

/// The verdict as a sentence of its own, with a space after it.
pub(crate) fn opening(scene: &Scene, verdict: Verdict) -> String {
    let is_memory = scene.scale.unit == Unit::Bytes;
    let word = match verdict {
        Verdict::Slower if is_memory => "More memory",
        Verdict::Faster if is_memory => "Less memory",
        Verdict::Slower => "Slower",
        Verdict::Faster => "Faster",
        Verdict::Same => "About the same",
        Verdict::Unclear => "Unclear",
    };
    let scope = if scene.lens.focus.is_some() {
        " within the focus"
    } else if explanation::is_partial(scene) {
        " without the hidden code"
    } else {
        ""
    };
    format!("{word}{scope}. ")
}

fn function_changes(scene: &Scene) -> impl Iterator<Item = FunctionChange> {
    scene.functions().map(|id| FunctionChange {
        self_cost: scene.self_change(id),
        inclusive: scene.inclusive_change(id),
    })
}

fn between_files(
    scene: &Scene,
    total: Change,
    verdict: Verdict,
    explanation: Option<&Explanation>,
) -> Draft {
    let is_of_shares = total.difference().is_none();
    let text = if is_of_shares {
        "These figures are only shares, so they say nothing about the total.".into()
    } else if scene.is_total_noise() {
        format!(
            "The {}, within sampling noise.",
            change_of_total(scene, total)
        )
    } else {
        format!("The {}.", change_of_total(scene, total))
    };
    let text = text + &clock::remarks(scene);
    if let Some(reason) = totals_only(scene) {
        return Draft::from(format!("{text} {reason}"));
    }
    if scene.lens.focus.is_some() && scene.has_cut_stacks() {
        return Draft::from(
            text + " Some stacks are cut, so what changed within the focus is not known.",
        );
    }
    let missing_names = missing_names(scene);
    let functions = || function_changes(scene);
    let draft = Draft::from(text + &missing_names);
    if let Some(explanation) = explanation {
        let has_findings = !explanation.causes.is_empty() || !explanation.moves.is_empty();
        match verdict {
            _ if total.amount() == 0.0 && !has_findings => {}
            Verdict::Same | Verdict::Unclear
                if !scene.is_total_noise() && only_speed_differs(scene, total, functions()) =>
            {
                return draft.text(SAME_SHARES);
            }
            Verdict::Same => return draft,
            _ if !explanation.causes.is_empty() => return draft,
            Verdict::Unclear if scene.is_timed() => {
                return draft.text(
                    " No function's change is larger than chance or the machine's speed can make.",
                );
            }
            _ => {}
        }
    }
    match largest_changes(scene) {
        Some(largest) if !missing_names.is_empty() => {
            draft.text(" Elsewhere: ").then(largest.named)
        }
        Some(largest) if is_of_shares => draft.text(" They differ most in ").then(largest.named),
        Some(_) if only_speed_differs(scene, total, functions()) => draft.text(SAME_SHARES),
        Some(largest) if largest.are_most_of(total) => {
            draft.text(" Most of the change: ").then(largest.named)
        }
        Some(largest) => draft.text(" Largest changes: ").then(largest.named),
        None if !missing_names.is_empty() => draft,
        None if functions().any(|function| function.inclusive.amount() != 0.0) => {
            draft.text(" Only inclusive costs changed.")
        }
        None if is_of_shares || scene.lens.shares => draft.text(" No share changed."),
        None => draft.text(" No function changed."),
    }
}

/// Why no function can be compared, if none can.
fn totals_only(scene: &Scene) -> Option<String> {
    let mut sides = [Side::Before, Side::After].into_iter();
    let bare = sides.find(|&side| scene.lacks_functions(side))?;
    Some(format!(
        "Only the totals can be compared, since {} was recorded without stacks.",
        scene.operand_name(bare)
    ))
}

/// Why the functions of an object cannot be compared.
pub(crate) fn lacks_names(scene: &Scene, nameless: &NamelessObject) -> String {
    let run = scene.operand_name(nameless.side);
    match scene.data.short_path(nameless.object) {
        "" => format!("Most functions have no names in {run}, so they cannot be compared."),
        object => format!(
            "The functions of {object} have no names in {run}, so they cannot be compared. That takes the build of \
             {object} that was recorded."
        ),
    }
}

/// A sentence, with a leading space, on the costliest object that has names in one run only. Empty if none matters.
pub(crate) fn missing_names(scene: &Scene) -> String {
    let least = LEAST_NAMELESS * scene.graph.total as f64;
    let nameless = nameless::in_one_run(scene);
    let costliest = nameless.first();
    costliest
        .filter(|object| object.later_self_cost as f64 >= least)
        .map_or_else(String::new, |object| {
            format!(" {}", lacks_names(scene, object))
        })
}

/// The verdict when a profile is compared with itself. Two ranges or threads differ in size by the user's choice, so it
/// does not dwell on the change of the total.
fn within_profile(scene: &Scene, total: Change) -> Draft {
    let operands = &scene.projection.operands;
    let (before, after) = (operands.get(Side::Before), &operands.after);
    if (&before.parts, &before.cut) == (&after.parts, &after.cut) {
        return Draft::from("This is the baseline. Now choose what to compare with it.");
    }
    let empty = [Side::Before, Side::After]
        .into_iter()
        .find(|&side| scene.projection.graphs.get(side).total == 0);
    if let Some(side) = empty {
        return Draft::from(format!(
            "There is nothing to compare: {} has no cost.",
            scene.operand_name(side)
        ));
    }
    let what = if scene.lens.shares { "share" } else { "cost" };
    let text = format!("Totals: {}. ", total.both(&scene.scale.compact()));
    if let Some(reason) = totals_only(scene) {
        return Draft::from(text + &reason);
    }
    match largest_changes(scene) {
        Some(largest) => {
            Draft::from(format!("{text}The {what}s differ most in ")).then(largest.named)
        }
        None => Draft::from(format!(
            "{text}Every function has the same {what} on both sides."
        )),
    }
}

pub(crate) struct FunctionChange {
    pub self_cost: Change,
    pub inclusive: Change,
}

/// Whether a timed total changed although no function accounts for most of the change and no function's share moved.
/// Naming the largest changes would then only blame the costliest functions.
pub(crate) fn only_speed_differs(
    scene: &Scene,
    total: Change,
    mut functions: impl Iterator<Item = FunctionChange>,
) -> bool {
    let (before, after) = (total.before.unwrap_or(0), total.after.unwrap_or(0));
    let growth = (after as f64 - before as f64).abs();
    let has_same_share = |change: Change, tolerance: f64| {
        let of_shares = Change {
            totals: Some((before, after)),
            ..change
        };
        // The tolerance is capped at half the growth, or else a function could cause all of a small growth and still
        // pass.
        of_shares.amount().abs() < (tolerance * after as f64).min(growth / 2.0)
    };
    let is_blameless = |FunctionChange {
                            self_cost,
                            inclusive,
                        }| {
        self_cost.absolute().amount().abs() < growth / 2.0
            && has_same_share(self_cost, SAME_SELF_SHARE_WITHIN)
            && has_same_share(inclusive, SAME_INCLUSIVE_SHARE_WITHIN)
    };
    scene.is_timed() && !scene.lens.is_narrowed() && growth > 0.0 && functions.all(is_blameless)
}

/// Such as "total grew by 10.0%, 100 → 110".
pub(crate) fn change_of_total(scene: &Scene, total: Change) -> String {
    let (scale, name) = (scene.scale.compact(), clock::name_of_total(scene));
    match (total.amount(), total.ratio()) {
        (0.0, _) => format!(
            "{name} is unchanged at {}",
            scale.short(total.after.unwrap_or(0) as f64)
        ),
        (amount, ratio) => {
            let by = ratio.map_or_else(String::new, |ratio| {
                format!(" by {}", numbers::percent((ratio - 1.0).abs()))
            });
            let verb = if amount > 0.0 { "grew" } else { "fell" };
            format!("{name} {verb}{by}, {}", total.both(&scale))
        }
    }
}

/// The few functions that changed most.
pub(crate) struct Largest {
    /// The functions with their changes, worded as the end of a sentence.
    pub named: Draft,
    /// What they add to the total together.
    growth: f64,
}

impl Largest {
    fn are_most_of(&self, total: Change) -> bool {
        total.amount() != 0.0 && self.growth / total.amount() > 0.5
    }
}

fn largest_changes(scene: &Scene) -> Option<Largest> {
    largest_of(
        scene,
        scene.functions().map(|id| (id, scene.self_change(id))),
    )
}

/// `None` if no function changed.
pub(crate) fn largest_of(
    scene: &Scene,
    changes: impl Iterator<Item = (FunctionId, Change)>,
) -> Option<Largest> {
    let nameless = nameless::in_one_run(scene);
    let is_comparable = |id| nameless::object_of(scene, &nameless, id).is_none();
    let mut changes: Vec<_> = changes
        .filter(|&(id, change)| change.amount() != 0.0 && is_comparable(id))
        .collect();
    changes.sort_by(|a, b| b.1.amount().abs().total_cmp(&a.1.amount().abs()));
    let largest = changes.first()?.1.amount().abs();
    changes.truncate(NAMED_IN_VERDICT);
    changes.retain(|(_, change)| change.amount().abs() >= LEAST_NAMED * largest);
    let is_noise = scene.projection.operands.compare_within_profile()
        && changes.iter().all(|&(_, change)| scene.is_noise(change));
    let scale = scene.scale.compact();
    let named = changes
        .iter()
        .map(|&(id, change)| Draft::function(id).text(format!(" {}", change.short(&scale))));
    let end = if is_noise {
        ", within sampling noise."
    } else {
        "."
    };
    Some(Largest {
        named: Draft::default().joined(named, ", ").text(end),
        growth: changes
            .iter()
            .map(|(_, change)| change.absolute().amount())
            .sum(),
    })
}

/// Says which runs lack measurements, since that alone can look like a change.
pub(crate) fn incomplete_runs(scene: &Scene) -> Option<&'static str> {
    let is_incomplete = scene
        .projection
        .operands
        .map(|_, operand| operand.profile(scene.data).notes.is_incomplete());
    match (is_incomplete.before?, is_incomplete.after) {
        (false, false) => None,
        (true, false) => Some("The earlier run is incomplete, so this may mislead. "),
        (false, true) => Some("The later run is incomplete, so this may mislead. "),
        (true, true) => Some("Both runs are incomplete, so this may mislead. "),
    }
}
