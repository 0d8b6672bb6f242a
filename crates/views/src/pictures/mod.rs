//! Pictures as plain shapes with classes. `picture.css` gives them their colours, in the page and in exports.

mod flame;
mod font;
mod graph;
mod layout;
mod squarify;
mod tiles;
mod timeline;
mod treemap;

pub(crate) use graph::{Drawing, EdgeText, node_figures};

use crate::base::numbers::clipped;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use font::Font;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Colouring, Geometry, Label, Picture, PictureKind, PictureQuery, Shape};

const LONGEST_TOOLTIP_NAME: usize = 300;
const SMALLEST_SIDE: u32 = 120;
const LARGEST_SIDE: u32 = 8000;

pub(crate) fn picture(scene: &Scene, query: &PictureQuery) -> Picture {
    let [width, height] =
        [query.width, query.height].map(|side| side.clamp(SMALLEST_SIDE, LARGEST_SIDE) as f32);
    match &query.kind {
        PictureKind::Graph { .. } => graph::draw(scene, query),
        PictureKind::Flame { bottom_up, zoom } => {
            flame::draw(scene, *bottom_up, zoom, width, Style::new(scene, query))
        }
        PictureKind::Treemap { grouping, zoom } => treemap::draw(
            scene,
            *grouping,
            zoom,
            (width, height),
            Style::new(scene, query),
        ),
        PictureKind::Timeline => {
            timeline::draw(scene, width, query.height.clamp(60, LARGEST_SIDE) as f32)
        }
    }
}

fn selection(scene: &Scene, query: &PictureQuery) -> Option<FunctionId> {
    query
        .selected
        .and_then(|id| scene.function(id))
        .filter(|&id| scene.is_present(id))
}

/// How the functions of a picture look, whatever their shapes.
#[derive(Clone, Copy)]
struct Style {
    font: Font,
    selected: Option<FunctionId>,
    /// `None` where there is no choice: in a comparison, and with only one package.
    colouring: Option<Colouring>,
}

impl Style {
    fn new(scene: &Scene, query: &PictureQuery) -> Self {
        // Where size already shows cost, colour is free to show packages.
        let usual = if matches!(query.kind, PictureKind::Graph { .. }) {
            Colouring::SelfCost
        } else {
            Colouring::Package
        };
        let has_choice = scene.before.is_none() && scene.data.packages().are_several();
        Self {
            font: Font::measured(query.sample_width),
            selected: selection(scene, query),
            colouring: has_choice.then(|| query.colouring.unwrap_or(usual)),
        }
    }

    /// Its colour, by its package or by `cost`, and whether it is selected or found by the filter.
    fn classes(&self, scene: &Scene, id: FunctionId, cost: Change) -> String {
        let packages = scene.data.packages();
        let hue = packages
            .hue(packages.of(id))
            .filter(|_| self.colouring == Some(Colouring::Package));
        let colour = hue.map_or_else(|| colour(scene, cost), |hue| hue.class());
        format!(
            "{colour}{}{}",
            if Some(id) == self.selected {
                " selected"
            } else {
                ""
            },
            scene.matches.class(id)
        )
    }

    fn legend(&self, scene: &Scene) -> &'static str {
        match self.colouring {
            _ if scene.before.is_some() => "orange (+): costs more · purple (−): costs less",
            Some(Colouring::Package) => "colour: package",
            _ => "warmer: more self cost",
        }
    }
}

fn without_picture(reason: &str) -> Picture {
    Picture {
        caption: reason.into(),
        ..Picture::default()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Area {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
}

impl Area {
    fn shape(self, class: &str, radius: f32) -> Shape {
        let Self {
            x,
            y,
            width,
            height,
        } = self;
        Shape {
            class: class.into(),
            geometry: Geometry::Rect {
                x,
                y,
                width: width.max(0.4),
                height: height.max(0.4),
                radius,
            },
        }
    }
}

fn text(class: &str, x: f32, y: f32, text: String) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Text { x, y, text },
    }
}

fn name(class: &str, x: f32, y: f32, label: Label) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Name { x, y, label },
    }
}

fn path(class: &str, outline: String, stroke_width: f32) -> Shape {
    Shape {
        class: class.into(),
        geometry: Geometry::Path {
            outline,
            stroke_width,
        },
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
        let whole = scene
            .graphs()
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

/// What colours a function.
fn heat(scene: &Scene, id: FunctionId) -> Change {
    if scene.terms(id).is_coloured_by_inclusive {
        scene.inclusive_change(id)
    } else {
        scene.self_change(id)
    }
}

fn explained(scene: &Scene, change: Change) -> String {
    match scene.before {
        Some(_) => change.summarised(&scene.scale),
        None => scene.scale.summarised(change.after, change.accuracy),
    }
}

/// A whole name, its place and package, and then the given lines.
fn tooltip(scene: &Scene, id: FunctionId, lines: &[String]) -> String {
    let name = clipped(
        &scene.data.full_name(id, scene.lens.fold),
        LONGEST_TOOLTIP_NAME,
    );
    let packages = scene.data.packages();
    let package = if packages.are_several() {
        packages.name(packages.of(id))
    } else {
        ""
    };
    let place: Vec<_> = [scene.data.place(id), package]
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect();
    let lines = [name, place.join(" · ")]
        .into_iter()
        .chain(lines.iter().cloned());
    lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}
