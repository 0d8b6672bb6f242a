//! Which colour and which marks a function gets, in every picture.

use super::font::Font;
use crate::figures::change::Change;
use crate::figures::explanation;
use crate::figures::scene::Scene;
use crate::selection::transforms::Amount;
use profscope_model::profile::FunctionId;
use profscope_protocol::{ChartKind, ChartView, Colouring, PictureKind, PictureQuery};

pub(super) fn selection(scene: &Scene, query: &PictureQuery) -> Option<FunctionId> {
    query
        .selected
        .and_then(|id| scene.function(id))
        .filter(|&id| scene.is_present(id))
}

/// How the functions of a picture look, whatever their shapes.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub font: Font,
    pub selected: Option<FunctionId>,
    /// `None` where there is no choice.
    pub colouring: Option<Colouring>,
}

impl Style {
    pub fn new(scene: &Scene, query: &PictureQuery) -> Self {
        // Where size already shows cost, colour is free to show packages.
        let usual = if matches!(query.kind, PictureKind::Graph { .. }) {
            Colouring::SelfCost
        } else {
            Colouring::Package
        };
        let chart = match &query.kind {
            PictureKind::Chart(view) => Some(view),
            _ => None,
        };
        Self {
            font: Font::measured(query.sample_width),
            selected: selection(scene, query),
            colouring: colouring(scene, chart, query.colouring.unwrap_or(usual)),
        }
    }

    /// A function's CSS classes: its colour, by its package or by `cost`, and its [marks](Self::marks).
    pub fn classes(&self, scene: &Scene, id: FunctionId, cost: Change) -> String {
        colour_class(scene, self.colouring, id, cost) + &self.marks(scene, id)
    }

    /// The classes, each after a blank, for being library code, selected, or found by the filter.
    pub fn marks(&self, scene: &Scene, id: FunctionId) -> String {
        let selected = if Some(id) == self.selected {
            " selected"
        } else {
            ""
        };
        format!(
            "{}{selected}{}",
            scene.standing(id).classes(),
            scene.matches.class(id)
        )
    }

    pub fn legend(&self, scene: &Scene) -> &'static str {
        legend(scene, self.colouring)
    }
}

/// `wanted`, or `None` if the user has no choice of colouring: there is only one package, or the picture shows both
/// operands and so has the colours of change.
pub(super) fn colouring(
    scene: &Scene,
    chart: Option<&ChartView>,
    wanted: Colouring,
) -> Option<Colouring> {
    let shows_one_run = scene.before.is_none()
        || chart.is_some_and(|view| matches!(view.kind, ChartKind::TimeOrder { .. }));
    (shows_one_run && scene.data.packages().are_several()).then_some(wanted)
}

/// The CSS class that colours a function, by its package or by `cost`.
pub(super) fn colour_class(
    scene: &Scene,
    colouring: Option<Colouring>,
    id: FunctionId,
    cost: Change,
) -> String {
    let packages = scene.data.packages();
    let hue = packages
        .hue(packages.of(id))
        .filter(|_| colouring == Some(Colouring::Package));
    hue.map_or_else(|| colour(scene, cost), |hue| hue.class())
}

pub(super) fn legend(scene: &Scene, colouring: Option<Colouring>) -> &'static str {
    match colouring {
        Some(Colouring::Package) => "colour: package",
        _ if scene.before.is_some() => "orange (+): costs more · purple (−): costs less",
        _ => "warm: self cost",
    }
}

/// The colour of a cost, or in a comparison of its change.
fn colour(scene: &Scene, change: Change) -> String {
    let step =
        |share: f64, bounds: &[f64]| bounds.iter().filter(|&&bound| share.abs() >= bound).count();
    if scene.before.is_some() {
        let amount = if scene.is_noise(change) {
            0.0
        } else {
            change.amount()
        };
        // A change of shares is scaled to the `after` total, so it is measured against that total alone. Against the
        // larger total, no change in a short range would get a colour.
        let totals = scene.graphs().take(if scene.lens.shares { 1 } else { 2 });
        let whole = totals
            .map(|graph| graph.total.unsigned_abs())
            .max()
            .unwrap_or(0)
            .max(1) as f64;
        return match step(amount / whole, &[0.0005, 0.01, 0.04, 0.12]) {
            0 => "same".into(),
            step => format!("{}{step}", if amount > 0.0 { "worse" } else { "better" }),
        };
    }
    let bounds = [0.005, 0.015, 0.035, 0.06, 0.1, 0.16, 0.3];
    change.after.map_or_else(
        || "unknown".into(),
        |cost| format!("heat{}", step(scene.scale.share(cost as f64), &bounds)),
    )
}

/// The cost that decides a function's colour.
pub(super) fn heat(scene: &Scene, id: FunctionId) -> Change {
    if scene.terms(id).is_coloured_by_inclusive {
        scene.inclusive_change(id)
    } else {
        scene.self_change(id)
    }
}

/// Whether a call graph is coloured by where a change arises, and not by the change in self cost.
pub(super) fn shows_origins(scene: &Scene) -> bool {
    explanation::of_scene(scene).is_some()
}

/// The cost that decides the colour of a function's box in the call graph.
pub(super) fn heat_in_graph(scene: &Scene, id: FunctionId) -> Change {
    match &*explanation::of_scene(scene) {
        Some(explained) => {
            let Amount {
                cost: amount,
                accuracy,
            } = explained.arising_in(id, scene.is_timed());
            Change {
                before: Some(amount.min(0).saturating_neg()),
                after: Some(amount.max(0)),
                accuracy,
                totals: None,
            }
        }
        None => heat(scene, id),
    }
}
