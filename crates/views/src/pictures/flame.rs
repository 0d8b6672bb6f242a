//! The flame graph, with its roots on top. The widest boxes are placed first, so any limit drops only the smallest.

use super::shapes::{Area, without_picture};
use super::style::Style;
use super::tiles::Tiles;
use super::tooltip::{explained, tooltip};
use crate::base::numbers::counted;
use crate::figures::forest::{CallNode, Forest, NO_CALL_COSTS};
use crate::figures::scene::Scene;
use crate::figures::start_up::start_up_paths;
use profscope_analysis::Accuracy;
use profscope_protocol::{Breadcrumb, Item, Picture, Target};

const ROW_HEIGHT: f32 = 24.0;
const BASELINE: f32 = 16.0;
const NARROWEST: f32 = 3.0;
const MOST_BOXES: usize = 700;
const MOST_ROWS: usize = 150;
/// With more start-up frames than this, the picture opens below them.
const MOST_START_UP_IN_VIEW: usize = 8;

/// A box whose children are still to be placed.
struct Open {
    call_node: Option<CallNode>,
    path: Vec<u32>,
    area: Area,
}

struct Painter<'a> {
    scene: &'a Scene<'a>,
    style: Style,
    tiles: Tiles,
    is_estimate: bool,
}

pub(super) fn draw(
    scene: &Scene,
    bottom_up: bool,
    zoom: &[u32],
    width: f32,
    style: Style,
) -> Picture {
    let Some(forest) = Forest::new(scene, bottom_up) else {
        return without_picture(NO_CALL_COSTS);
    };
    let zoomed = forest.follow(zoom);
    let path = zoom[..zoomed.len()].to_vec();
    let mut painter = Painter {
        scene,
        style,
        tiles: Tiles::new(style.font),
        is_estimate: false,
    };
    let mut top = Area {
        x: 0.0,
        y: -ROW_HEIGHT,
        width,
        height: ROW_HEIGHT,
    };
    if let Some(call_node) = zoomed.last() {
        top.y = 0.0;
        painter.paint(call_node, &path, top);
    }
    let mut open = vec![Open {
        call_node: zoomed.last().cloned(),
        path,
        area: top,
    }];
    let mut bottom = top.y + ROW_HEIGHT;
    while let Some(widest) =
        (0..open.len()).max_by(|&a, &b| open[a].area.width.total_cmp(&open[b].area.width))
    {
        let parent = open.swap_remove(widest);
        let children = forest.children(parent.call_node.as_ref());
        // Costs below 0 have no width, so the others can come to more than their parent.
        let whole = children
            .iter()
            .map(CallNode::size)
            .sum::<f64>()
            .max(parent.call_node.as_ref().map_or(0.0, CallNode::size));
        let width_of = |size: f64| (size / whole) as f32 * parent.area.width;
        let mut area = Area {
            y: parent.area.y + ROW_HEIGHT,
            ..parent.area
        };
        let mut children = children
            .into_iter()
            .filter(|call_node| call_node.size() > 0.0)
            .peekable();
        let has_room = parent.path.len() - zoomed.len() < MOST_ROWS;
        while let Some(call_node) = children.next_if(|call_node| {
            has_room
                && width_of(call_node.size()) >= NARROWEST
                && painter.tiles.count() < MOST_BOXES
        }) {
            area.width = width_of(call_node.size());
            let path = [&parent.path[..], &[call_node.function.0]].concat();
            painter.paint(&call_node, &path, area);
            open.push(Open {
                call_node: Some(call_node),
                path,
                area,
            });
            (area.x, bottom) = (area.x + area.width, bottom.max(area.y + ROW_HEIGHT));
        }
        let rest: Vec<_> = children.collect();
        area.width = width_of(rest.iter().map(CallNode::size).sum());
        if !rest.is_empty() && area.width >= 0.5 {
            painter.paint_rest(&rest, area);
            bottom = bottom.max(area.y + ROW_HEIGHT);
        }
    }
    if painter.tiles.count() == 0 {
        return without_picture("Nothing here has a cost above 0 in this event.");
    }
    let kind = if painter.is_estimate {
        "Apportioned from the call graph: the file holds no stacks"
    } else {
        "Exact"
    };
    let size = match (scene.before, bottom_up) {
        (Some(_), _) => "width: both runs' cost",
        (None, true) => "width: self cost, callers below",
        (None, false) => "width: inclusive cost",
    };
    let (items, labels) = painter
        .tiles
        .finish(scene, zoomed.iter().map(|call_node| call_node.function));
    let breadcrumb = |call_node: &CallNode| Breadcrumb {
        label: labels.of(call_node.function).clone(),
        full_name: scene.full_name(call_node.function),
    };
    Picture {
        width,
        height: bottom,
        items,
        colouring: style.colouring,
        interest: (
            width / 2.0,
            if bottom_up || !zoomed.is_empty() {
                0.0
            } else {
                start_of_program(scene, &forest)
            },
        ),
        caption: format!("{kind} · {size} · {}", style.legend(scene)),
        is_estimate: painter.is_estimate,
        breadcrumbs: zoomed.iter().map(breadcrumb).collect(),
        ..Picture::default()
    }
}

/// The top of the last start-up frame, where there are enough of them to fill the screen.
fn start_of_program(scene: &Scene, forest: &Forest) -> f32 {
    let frames = start_up_paths(scene, forest).first().map_or(0, Vec::len);
    if frames > MOST_START_UP_IN_VIEW {
        (frames - 1) as f32 * ROW_HEIGHT
    } else {
        0.0
    }
}

fn inset(area: Area) -> Area {
    Area {
        width: area.width - 1.0,
        height: area.height - 1.0,
        ..area
    }
}

impl Painter<'_> {
    fn paint(&mut self, call_node: &CallNode, path: &[u32], area: Area) {
        let (scene, id, change) = (self.scene, call_node.function, call_node.change(self.scene));
        self.is_estimate |= call_node.accuracy() != Accuracy::Exact || scene.graph.stacks.is_none();
        let is_change = scene.before.is_some() && change.amount() != 0.0;
        let lead = if is_change {
            change.short(&scene.scale.compact()) + " "
        } else {
            String::new()
        };
        let cost = if scene.before.is_some() {
            change
        } else {
            scene.self_change(id)
        };
        let item = Item {
            class: format!("tile {}", self.style.classes(scene, id, cost)),
            tooltip: tooltip(scene, id, &[explained(scene, change)]),
            function: Some(id.0),
            target: Some(Target::Path(path.to_vec())),
            shapes: vec![inset(area).shape("box", 2.0)],
        };
        self.tiles.push_function(item, id, area, BASELINE, lead);
    }

    fn paint_rest(&mut self, rest: &[CallNode], area: Area) {
        let cost = rest.iter().map(CallNode::cost).fold(0, i64::saturating_add);
        let accuracy = rest
            .iter()
            .map(CallNode::accuracy)
            .max()
            .unwrap_or_default();
        let shapes = [
            Some(inset(area).shape("box", 2.0)),
            self.tiles
                .figure(area, BASELINE, format!("{} more", rest.len())),
        ];
        self.tiles.push(Item {
            class: "tile rest".into(),
            tooltip: format!(
                "{} too small to draw\n{}",
                counted(rest.len(), "function"),
                self.scene.scale.summarised(Some(cost), accuracy)
            ),
            shapes: shapes.into_iter().flatten().collect(),
            ..Item::default()
        });
    }
}
