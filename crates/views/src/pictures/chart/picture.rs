//! A chart as shapes, for a file. It shows the stretch that the user has in view, with all of its rows.

use super::layout::Layout;
use super::look;
use crate::figures::scene::Scene;
use crate::pictures::shapes::{Area, text, without_picture};
use crate::pictures::style::Style;
use crate::pictures::tiles::Tiles;
use profscope_protocol::{CHART_ROW_HEIGHT, ChartView, Item, Picture, TimeRange};

const BASELINE: f32 = 14.0;

pub(super) fn picture(
    scene: &Scene,
    view: &ChartView,
    layout: &Layout,
    width: f32,
    style: Style,
) -> Picture {
    if layout.rows.is_empty() {
        return without_picture(&layout.caption);
    }
    let shown = view.detail;
    let mut tiles = Tiles::new(style.font);
    let mut top = 0.0;
    if let Some(time) = layout.time {
        let time = TimeRange {
            from: time.time_at(shown.start),
            to: time.time_at(shown.end),
        };
        let ticks = time.ticks(width.into()).into_iter();
        tiles.push(Item {
            shapes: ticks
                .map(|tick| text("axis", tick.at as f32 * width, BASELINE, tick.text))
                .collect(),
            ..Item::default()
        });
        top = CHART_ROW_HEIGHT;
    }
    let mut height = top;
    for (spot, placed) in layout
        .boxes()
        .filter(|(spot, _)| spot.stretch.overlaps(shown))
    {
        let x = |at: f64| ((at - shown.start) / shown.length()).clamp(0.0, 1.0) as f32 * width;
        let area = Area {
            x: x(spot.stretch.start),
            y: top + spot.row as f32 * CHART_ROW_HEIGHT,
            width: x(spot.stretch.end) - x(spot.stretch.start),
            height: CHART_ROW_HEIGHT,
        };
        height = height.max(area.y + area.height);
        let marks = placed
            .function()
            .map(|function| style.marks(scene, function));
        let mut item = Item {
            class: format!(
                "tile {}{}",
                look::colour(scene, style.colouring, placed),
                marks.unwrap_or_default()
            ),
            tooltip: look::tooltip_text(scene, layout, placed),
            function: placed.function().map(|function| scene.key(function)),
            target: None,
            shapes: vec![
                Area {
                    width: area.width - 1.0,
                    height: area.height - 1.0,
                    ..area
                }
                .shape("box", 2.0),
            ],
        };
        let lead = look::lead(scene, placed);
        match placed.function() {
            Some(function) => tiles.push_function(item, function, area, BASELINE, lead),
            None => {
                item.shapes.extend(
                    Some(lead)
                        .filter(|lead| !lead.is_empty())
                        .and_then(|lead| tiles.figure(area, BASELINE, lead)),
                );
                tiles.push(item);
            }
        }
    }
    Picture {
        width,
        height,
        items: tiles.finish(scene, []).0,
        colouring: style.colouring,
        caption: look::caption(scene, view, layout, style.colouring),
        is_estimate: layout.is_estimate,
        ..Picture::default()
    }
}
