//! What is said about a comparison, whether of two runs or of repeated ones.

use super::comparison::Comparison;
use super::trial;
use crate::base::numbers::counted;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::operands::Side;
use crate::texts::findings::{causes, finished};
use crate::texts::{clock, verdict};
use profscope_protocol::{Finding, Phrase, Sentence};

/// Among thousands of functions some pass their spread by chance. Only a change of this share of the total is named.
const LEAST_NAMED_SHARE: f64 = 0.01;

pub(crate) fn verdict(scene: &Scene, comparison: &Comparison) -> Sentence {
    let of_figures = match (&comparison.timing, &comparison.run_counts) {
        (Some(timing), _) => Draft::from(trial::verdict(comparison, timing)).sentence(scene),
        (None, Some(_)) => verdict_on_medians(scene, comparison).sentence(scene),
        (None, None) => verdict::verdict(scene).unwrap_or_default(),
    };
    // A program that is faster and wrong is no gain, so that comes first.
    let mismatches = trial::mismatches(scene)
        .into_iter()
        .map(|sentence| Phrase::Text(sentence + " "));
    Sentence(mismatches.chain(of_figures.0).collect())
}

/// What the figures rest on. `None` for two files with one run each.
pub(crate) fn grounds(scene: &Scene, comparison: &Comparison) -> Option<String> {
    let sentences = [
        trial::about_same_output(scene),
        trial::about_profiles(scene, comparison),
        spreads(scene, comparison),
    ];
    sentences
        .into_iter()
        .flatten()
        .reduce(|text, sentence| format!("{text} {sentence}"))
}

/// The causes of the change, the rest, and what has only moved.
pub(crate) fn causes(scene: &Scene, comparison: &Comparison) -> Vec<Finding> {
    let items = comparison
        .explained()
        .map(|explained| causes::list(scene, explained));
    finished(scene, &items.unwrap_or_default())
}

fn verdict_on_medians(scene: &Scene, comparison: &Comparison) -> Draft {
    let total = &comparison.total;
    let end = match total.is_noise {
        _ if total.change.amount() == 0.0 => ".",
        true => ", within the spread of the runs.",
        false => ", beyond the spread of the runs.",
    };
    let incomplete = verdict::incomplete_runs(scene)
        .map_or("", |_| "A run is incomplete, so this may mislead. ");
    let start = format!(
        "{}{incomplete}The median {}{end}{}",
        verdict::opening(scene, comparison.verdict),
        verdict::change_of_total(scene, total.change),
        clock::remarks(scene)
    );
    let functions = comparison
        .functions
        .iter()
        .map(|function| verdict::FunctionChange {
            self_cost: function.self_cost.change,
            inclusive: function.inclusive.change,
        });
    if !total.is_noise && verdict::only_speed_differs(scene, total.change, functions) {
        return Draft::from(start + verdict::SAME_SHARES);
    }
    let has_moved = total.change.amount() != 0.0 && !total.is_noise;
    let least = if has_moved {
        0.0
    } else {
        LEAST_NAMED_SHARE * total.change.after.unwrap_or(0) as f64
    };
    let real = comparison.functions.iter().filter(|function| {
        !function.self_cost.is_noise && function.self_cost.change.amount().abs() >= least
    });
    let start = start + &verdict::missing_names(scene);
    let explanation = comparison
        .explained()
        .map(|explained| &explained.explanation);
    if explanation.is_some_and(|explanation| {
        !explanation.causes.is_empty() || !explanation.moves.is_empty() && !has_moved
    }) {
        return Draft::from(start);
    }
    match verdict::largest_of(
        scene,
        real.map(|function| (function.id, function.self_cost.change)),
    ) {
        Some(largest) => Draft::from(start + " Beyond their own spread: ").then(largest.named),
        None => Draft::from(start),
    }
}

/// Between which totals the runs of each side lie. `None` for single runs.
fn spreads(scene: &Scene, comparison: &Comparison) -> Option<String> {
    let (counts, scatter) = (
        comparison.run_counts.as_ref()?,
        comparison.total.scatter.as_ref()?,
    );
    let side = |side| {
        let spread = scatter.spreads.get(side);
        let runs = counted(counts.get(side) - spread.outliers, "run");
        let [low, high] = [spread.low, spread.high].map(|cost| scene.scale.in_full(cost));
        let outliers = match spread.outliers {
            0 => String::new(),
            count => format!(", and {} far from those", counted(count, "outlier")),
        };
        if spread.low == spread.high {
            format!("{runs} at {low}{outliers}")
        } else {
            format!("{runs} from {low} to {high}{outliers}")
        }
    };
    Some(format!(
        "Before: {}. After: {}.",
        side(Side::Before),
        side(Side::After)
    ))
}
