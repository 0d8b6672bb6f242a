//! What stands above the table: the verdict of a comparison, and what limits the figures.

use crate::base::numbers;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::selection::runs::{Choice, PartMatch, Runs, Side};
use crate::selection::transforms::Amount;
use crate::texts::summary;
use profscope_analysis::Accuracy;
use profscope_model::names;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::{Focus, Hidden, Overview, Sentence};

/// With fewer samples, even a share of a tenth is uncertain by more than half of itself.
const FEW_SAMPLES: f64 = 100.0;
const NAMED_IN_VERDICT: usize = 3;

pub(crate) fn overview(scene: &Scene) -> Overview {
    let name = |id| {
        scene
            .function(id)
            .map_or_else(|| "?".into(), |id| scene.name(id))
    };
    let package = |number| format!("package {}", scene.data.packages().name(number));
    let path = |id, unknown: &str| {
        Some(scene.data.short_path(PathId(id)))
            .filter(|path| !path.is_empty())
            .unwrap_or(unknown)
            .to_owned()
    };
    let hidden = scene.lens.hidden.iter().map(|hidden| match hidden {
        Hidden::Function(id) => name(*id),
        Hidden::File(id) => path(*id, "(unknown file)"),
        Hidden::Object(id) => path(*id, "(unknown object)"),
        Hidden::Package(number) => package(*number),
        Hidden::Matching(pattern) => format!("matches of {}", pattern.text.trim()),
        Hidden::List(_) => "matches of a pattern".into(),
    });
    let focus = scene.lens.focus.map(|focus| match focus {
        Focus::Function(id) => name(id),
        Focus::Package(number) => package(number),
    });
    Overview {
        function_count: numbers::counted(scene.functions().len(), "function"),
        hottest: scene.hottest().map(|id| id.0),
        hidden: hidden.collect(),
        focus,
        parts: scene
            .lens
            .parts
            .as_ref()
            .map(|_| match scene.projection.part_match {
                PartMatch::None => format!("Not applied: {}", chosen_parts(scene)),
                _ => chosen_parts(scene),
            }),
        verdict: verdict(scene),
        notices: notices(scene),
    }
}

pub(crate) fn notices(scene: &Scene) -> Vec<String> {
    let first = [
        unmatched_parts(scene),
        larger_snapshots(scene),
        few_samples(scene),
    ]
    .into_iter()
    .flatten();
    first
        .chain(unshown(scene))
        .chain(lost_links(scene))
        .chain(unmatched(scene))
        .collect()
}

fn few_samples(scene: &Scene) -> Option<String> {
    let samples = (scene.graph.total as f64 / scene.projection.sample_costs.after?).round();
    match samples {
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

/// Each part of the total that no function on the screen has, under its own name.
fn unshown(scene: &Scene) -> impl Iterator<Item = String> {
    let unshown = scene.projection.unshown;
    let unlisted = scene.terms_of_all(scene.functions()).elsewhere;
    let amounts = [
        (
            Amount {
                cost: unshown.unlisted,
                accuracy: Accuracy::Exact,
            },
            unlisted,
        ),
        (unshown.outside_focus, "outside the focus"),
        (unshown.hidden, "in hidden code without a visible caller"),
    ];
    amounts
        .into_iter()
        .filter(|(amount, _)| amount.cost > 0)
        .map(|(Amount { cost, accuracy }, place)| {
            let about = if accuracy == Accuracy::Exact {
                ""
            } else {
                "About "
            };
            format!(
                "{about}{} ({}) is {place}.",
                scene.scale.short(cost as f64),
                scene.scale.percent(cost)
            )
        })
}

fn lost_links(scene: &Scene) -> Option<String> {
    let text = "So many calls pass through hidden functions that the cheapest are left out of the pictures and groups.";
    scene
        .graphs()
        .any(|graph| graph.lacks_links)
        .then(|| text.into())
}

/// The parts that the user chose, whether or not they could be applied.
fn chosen_parts(scene: &Scene) -> String {
    let profile = &scene.data.profile;
    summary::parts_text(profile, &Choice::of(scene.lens).known_parts(profile))
}

fn unmatched_parts(scene: &Scene) -> Option<String> {
    let other = if scene.lens.swapped {
        Side::After
    } else {
        Side::Before
    }
    .run_name();
    let shown = if scene.data.profile.capabilities.snapshots {
        "the two peaks"
    } else {
        "the whole runs"
    };
    match scene.projection.part_match {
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
    let largest = scene
        .projection
        .runs
        .map(|_, run| run.largest_total(scene.data));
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
    (scene.lens.parts.is_none() && !are_shown).then(text)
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

/// In each run, the self cost of the functions that the other lacks and that `is_counted`.
pub(crate) fn unmatched_costs(scene: &Scene, is_counted: impl Fn(FunctionId) -> bool) -> Runs<i64> {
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
    scene.before?;
    let shares = |costs: Runs<i64>| {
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
    let mut text = format!("Unmatched: {gone} of the cost before (gone), {new} after (new).");
    if let Some([gone, new]) = shares(unmatched_costs(scene, |id| {
        names::is_address(scene.data.raw_name(id))
    })) {
        text += &format!(" Code known only by address: {gone} and {new}.");
    }
    Some(text)
}

pub(crate) fn verdict(scene: &Scene) -> Option<Sentence> {
    let scale = scene.scale.compact();
    let total = Change {
        before: Some(scene.before?.total),
        after: Some(scene.graph.total),
        ..Change::default()
    };
    let mut text = match (total.amount(), total.ratio()) {
        (0.0, _) => format!(
            "The total is unchanged at {}",
            scale.short(scene.graph.total as f64)
        ),
        (amount, ratio) => {
            let by = ratio.map_or_else(String::new, |ratio| {
                format!(" by {}", numbers::percent((ratio - 1.0).abs()))
            });
            format!(
                "The total {}{by}, {}",
                if amount > 0.0 { "grew" } else { "fell" },
                total.both(&scale)
            )
        }
    };
    text.insert_str(0, incomplete_runs(scene).unwrap_or_default());
    text += if scene.is_noise(total) {
        ", within sampling noise."
    } else {
        "."
    };
    let mut changes: Vec<_> = scene
        .functions()
        .map(|id| (id, scene.self_change(id)))
        .filter(|(_, change)| change.amount() != 0.0)
        .collect();
    changes.sort_by(|a, b| b.1.amount().abs().total_cmp(&a.1.amount().abs()));
    let Some(largest) = changes.first().map(|(_, change)| change.amount().abs()) else {
        return Some(Draft::from(text + " No function changed.").sentence(scene));
    };
    let named = changes
        .iter()
        .take(NAMED_IN_VERDICT)
        .filter(|(_, change)| change.amount().abs() * 20.0 >= largest);
    let named =
        named.map(|&(id, change)| Draft::function(id).text(format!(" {}", change.short(&scale))));
    Some(
        Draft::from(text + " Most of the change: ")
            .joined(named, ", ")
            .text(".")
            .sentence(scene),
    )
}
