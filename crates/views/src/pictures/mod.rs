//! Pictures as plain shapes with classes. `picture.css` gives them their colours, in the page and in exports.

mod flame;
mod graph;
mod layout;
mod pruning;
mod squarify;
mod timeline;
mod treemap;

pub(crate) use graph::{edge_label, node_label};
pub(crate) use layout::{Layout, LayoutRequest};
pub(crate) use pruning::prune;

use crate::change::Change;
use crate::figures::clipped;
use crate::scene::Scene;
use profscope_core::profile::FunctionId;
use profscope_protocol::{Geometry, Picture, PictureKind, PictureQuery, Shape};

/// The advance of a character in the 12 px monospaced font of names. No font can be measured here.
const CHARACTER_WIDTH: f32 = 7.3;
const LONGEST_TOOLTIP_NAME: usize = 300;
const SMALLEST_SIDE: u32 = 120;
const LARGEST_SIDE: u32 = 8000;

pub(crate) fn picture(scene: &Scene, query: &PictureQuery) -> Picture {
    let [width, height] = [query.width, query.height].map(|side| side.clamp(SMALLEST_SIDE, LARGEST_SIDE) as f32);
    let selected = selection(scene, query);
    match &query.kind {
        PictureKind::Graph { .. } => graph::draw(scene, query),
        PictureKind::Flame { bottom_up, zoom } => flame::draw(scene, *bottom_up, zoom, width, selected),
        PictureKind::Treemap { grouping, zoom } => treemap::draw(scene, *grouping, zoom, (width, height), selected),
        PictureKind::Timeline => timeline::draw(scene, width, query.height.clamp(60, LARGEST_SIDE) as f32),
    }
}

fn selection(scene: &Scene, query: &PictureQuery) -> Option<FunctionId> {
    query
        .selected
        .and_then(|id| scene.data.known(id))
        .map(|id| scene.representative(id))
        .filter(|&id| scene.is_present(id))
}

fn without_picture(reason: &str) -> Picture {
    Picture { caption: reason.into(), ..Picture::default() }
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
        let Self { x, y, width, height } = self;
        Shape {
            class: class.into(),
            geometry: Geometry::Rect { x, y, width: width.max(0.4), height: height.max(0.4), radius },
        }
    }

    /// A line of text within it, `baseline` below its top, if enough of the text fits to be of use.
    fn label(self, class: &str, baseline: f32, text: &str) -> Option<Shape> {
        let room = ((self.width - 8.0) / CHARACTER_WIDTH) as usize;
        (room >= 4 && self.height >= baseline + 3.0)
            .then(|| self::text(class, self.x + 4.0, self.y + baseline, clipped(text, room)))
    }
}

fn text(class: &str, x: f32, y: f32, text: String) -> Shape {
    Shape { class: class.into(), geometry: Geometry::Text { x, y, text } }
}

fn path(class: &str, outline: String, stroke_width: f32) -> Shape {
    Shape { class: class.into(), geometry: Geometry::Path { outline, stroke_width } }
}

/// The colour of a cost, or in a comparison of its change.
fn colour(scene: &Scene, change: Change) -> String {
    let step = |share: f64, bounds: &[f64]| bounds.iter().filter(|&&bound| share.abs() >= bound).count();
    if scene.before.is_some() {
        let amount = if scene.is_noise(change) { 0.0 } else { change.amount() };
        let whole = scene.graphs().map(|graph| graph.total.unsigned_abs()).max().unwrap_or(0).max(1) as f64;
        return match step(amount / whole, &[0.0005, 0.01, 0.04, 0.12]) {
            0 => "same".into(),
            step => format!("{}{step}", if amount > 0.0 { "worse" } else { "better" }),
        };
    }
    let bounds = [0.005, 0.015, 0.035, 0.06, 0.1, 0.16, 0.3];
    change
        .after
        .map_or_else(|| "unknown".into(), |cost| format!("heat{}", step(scene.scale.share(cost as f64), &bounds)))
}

/// What colours a function. gzip's outer loop costs little itself, but it is the place to look.
fn heat(scene: &Scene, id: FunctionId) -> Change {
    if scene.is_loop(id) { scene.inclusive_change(id) } else { scene.own_change(id) }
}

fn state_classes(scene: &Scene, id: FunctionId, selected: Option<FunctionId>) -> String {
    format!("{}{}", if Some(id) == selected { " selected" } else { "" }, scene.matches.class(id))
}

fn explained(scene: &Scene, change: Change) -> String {
    match scene.before {
        Some(_) => change.explained(&scene.scale),
        None => scene.scale.explained(change.after, change.accuracy),
    }
}

/// A name, its place and then the given lines.
fn tooltip(scene: &Scene, id: FunctionId, lines: &[String]) -> String {
    let name = clipped(&scene.data.full_name(id, scene.lens.fold), LONGEST_TOOLTIP_NAME);
    let lines = [name, scene.data.place(id).into()].into_iter().chain(lines.iter().cloned());
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn legend(scene: &Scene, of_profile: &'static str) -> &'static str {
    if scene.before.is_some() { "orange (+): costs more · purple (−): costs less" } else { of_profile }
}
