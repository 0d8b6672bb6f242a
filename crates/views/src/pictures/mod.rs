//! Pictures as plain shapes with classes. `picture.css` gives them their colours, in the page and in exports.

mod flame;
mod font;
mod graph;
mod layout;
mod shapes;
mod squarify;
mod style;
mod tiles;
mod timeline;
mod tooltip;
mod treemap;

pub(crate) use graph::{Drawing, EdgeText, node_figures};

use crate::figures::scene::Scene;
use profscope_protocol::{Picture, PictureKind, PictureQuery};
use style::Style;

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
