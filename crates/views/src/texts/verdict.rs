//! The sentence that sums up a comparison: what happened to the total, and which functions account for it.

use crate::base::numbers;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::runs::Side;
use profscope_model::order::SharedSort;
use profscope_protocol::Sentence;

const NAMED_IN_VERDICT: usize = 3;
/// A function is named only if its change is this share of the largest.
const LEAST_NAMED: f64 = 0.05;

pub(crate) fn verdict(scene: &Scene) -> Option<Sentence> {
    let total = Change {
        before: Some(scene.before?.total),
        after: Some(scene.graph.total),
        ..Change::default()
    };
    let draft = if scene.projection.runs.compare_within_profile() {
        within_profile(scene, total)
    } else {
        let text =
            incomplete_runs(scene).unwrap_or_default().to_owned() + &change_of_total(scene, total);
        match largest_changes(scene) {
            Some(named) => Draft::from(text + " Most of the change: ").then(named),
            None => Draft::from(text + " No function changed."),
        }
    };
    Some(draft.sentence(scene))
}

/// Two ranges or threads differ in size by the user's choice, so their totals are no news.
fn within_profile(scene: &Scene, total: Change) -> Draft {
    let runs = &scene.projection.runs;
    let (before, after) = (runs.get(Side::Before), &runs.after);
    if (&before.parts, &before.cut) == (&after.parts, &after.cut) {
        return Draft::from("This is the baseline. Now choose what to compare with it.");
    }
    let empty = [Side::Before, Side::After]
        .into_iter()
        .find(|&side| scene.projection.graphs.get(side).total == 0);
    if let Some(side) = empty {
        return Draft::from(format!(
            "There is nothing to compare: {} has no cost.",
            scene.run_name(side)
        ));
    }
    let what = if scene.lens.shares { "share" } else { "cost" };
    let text = format!("Totals: {}. ", total.both(&scene.scale.compact()));
    match largest_changes(scene) {
        Some(named) => Draft::from(format!("{text}The {what}s differ most in ")).then(named),
        None => Draft::from(format!(
            "{text}Every function has the same {what} on both sides."
        )),
    }
}

fn change_of_total(scene: &Scene, total: Change) -> String {
    let scale = scene.scale.compact();
    let text = match (total.amount(), total.ratio()) {
        (0.0, _) => format!(
            "The total is unchanged at {}",
            scale.short(scene.graph.total as f64)
        ),
        (amount, ratio) => {
            let by = ratio.map_or_else(String::new, |ratio| {
                format!(" by {}", numbers::percent((ratio - 1.0).abs()))
            });
            let verb = if amount > 0.0 { "grew" } else { "fell" };
            format!("The total {verb}{by}, {}", total.both(&scale))
        }
    };
    text + if scene.is_noise(total) {
        ", within sampling noise."
    } else {
        "."
    }
}

/// The end of a sentence. `None` if no function changed.
fn largest_changes(scene: &Scene) -> Option<Draft> {
    let mut changes: Vec<_> = scene
        .functions()
        .map(|id| (id, scene.self_change(id)))
        .filter(|(_, change)| change.amount() != 0.0)
        .collect();
    changes.order_by(|a, b| b.1.amount().abs().total_cmp(&a.1.amount().abs()));
    let largest = changes.first()?.1.amount().abs();
    changes.truncate(NAMED_IN_VERDICT);
    changes.retain(|(_, change)| change.amount().abs() >= LEAST_NAMED * largest);
    let is_noise = scene.projection.runs.compare_within_profile()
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
    Some(Draft::default().joined(named, ", ").text(end))
}

/// Says which runs lack measurements, since that alone can look like a change.
fn incomplete_runs(scene: &Scene) -> Option<&'static str> {
    let is_incomplete = scene
        .projection
        .runs
        .map(|_, run| run.profile(scene.data).notes.is_incomplete());
    match (is_incomplete.before?, is_incomplete.after) {
        (false, false) => None,
        (true, false) => Some("The earlier run is incomplete, so this may mislead. "),
        (false, true) => Some("The later run is incomplete, so this may mislead. "),
        (true, true) => Some("Both runs are incomplete, so this may mislead. "),
    }
}
