//! Pictures as plain shapes with classes. `picture.css` gives them their colours, in the page and in exports.

mod chart;
mod font;
mod graph;
mod heap_chart;
mod lanes;
mod layout;
mod samples;
mod shapes;
mod squarify;
mod style;
mod tiles;
mod tooltip;
mod treemap;

pub(crate) use chart::{chart, tooltip_of_box};
pub(crate) use graph::{Drawing, EdgeText, node_figures};
pub(crate) use lanes::lanes;

pub(crate) use treemap::levels as treemap_levels;

use crate::figures::scene::Scene;
use profscope_protocol::{Picture, PictureKind, PictureQuery};
use shapes::{LARGEST_SIDE, SMALLEST_SIDE};
use style::Style;

pub(crate) fn picture(scene: &Scene, query: &PictureQuery) -> Picture {
    let [width, height] =
        [query.width, query.height].map(|side| side.clamp(SMALLEST_SIDE, LARGEST_SIDE) as f32);
    match &query.kind {
        PictureKind::Graph { .. } => graph::draw(scene, query),
        PictureKind::Chart(view) => chart::draw(scene, view, width, Style::new(scene, query)),
        PictureKind::Treemap { grouping, zoom } => treemap::draw(
            scene,
            *grouping,
            zoom,
            (width, height),
            Style::new(scene, query),
        ),
        PictureKind::HeapChart => {
            heap_chart::draw(scene, width, query.height.clamp(60, LARGEST_SIDE) as f32)
        }
    }
}
