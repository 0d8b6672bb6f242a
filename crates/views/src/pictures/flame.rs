//! The flame graph, with its roots on top. The widest boxes are placed first, so any limit drops only the smallest.

use super::{Area, colour, explained, legend, state_classes, tooltip, without_picture};
use crate::figures::counted;
use crate::forest::{Forest, NO_CALL_COSTS, Twig};
use crate::scene::Scene;
use profscope_core::analysis::Accuracy;
use profscope_core::profile::FunctionId;
use profscope_protocol::{Item, Picture, Target};

const ROW_HEIGHT: f32 = 24.0;
const NARROWEST: f32 = 3.0;
const MOST_BOXES: usize = 700;
const MOST_ROWS: usize = 150;

/// A box whose children are still to be placed.
struct Open {
    twig: Option<Twig>,
    path: Vec<u32>,
    area: Area,
}

struct Painter<'a> {
    scene: &'a Scene<'a>,
    selected: Option<FunctionId>,
    items: Vec<Item>,
    is_estimate: bool,
}

#[inline(never)]
pub(super) fn draw(scene: &Scene, bottom_up: bool, zoom: &[u32], width: f32, selected: Option<FunctionId>) -> Picture {
    let Some(forest) = Forest::new(scene, bottom_up) else { return without_picture(NO_CALL_COSTS) };
    let zoomed = forest.follow(zoom);
    let path = zoom[..zoomed.len()].to_vec();
    let mut painter = Painter { scene, selected, items: Vec::new(), is_estimate: false };
    let mut top = Area { x: 0.0, y: -ROW_HEIGHT, width, height: ROW_HEIGHT };
    if let Some(twig) = zoomed.last() {
        top.y = 0.0;
        painter.paint(twig, &path, top);
    }
    let mut open = vec![Open { twig: zoomed.last().cloned(), path, area: top }];
    let mut bottom = top.y + ROW_HEIGHT;
    while let Some(widest) = (0..open.len()).max_by(|&a, &b| open[a].area.width.total_cmp(&open[b].area.width)) {
        let parent = open.swap_remove(widest);
        let children = forest.children(parent.twig.as_ref());
        // Costs below 0 have no width, so the others can come to more than their parent.
        let whole = children.iter().map(Twig::size).sum::<f64>().max(parent.twig.as_ref().map_or(0.0, Twig::size));
        let width_of = |size: f64| (size / whole) as f32 * parent.area.width;
        let mut area = Area { y: parent.area.y + ROW_HEIGHT, ..parent.area };
        let mut children = children.into_iter().filter(|twig| twig.size() > 0.0).peekable();
        let has_room = parent.path.len() - zoomed.len() < MOST_ROWS;
        while let Some(twig) =
            children.next_if(|twig| has_room && width_of(twig.size()) >= NARROWEST && painter.items.len() < MOST_BOXES)
        {
            area.width = width_of(twig.size());
            let path = [&parent.path[..], &[twig.function.0]].concat();
            painter.paint(&twig, &path, area);
            open.push(Open { twig: Some(twig), path, area });
            (area.x, bottom) = (area.x + area.width, bottom.max(area.y + ROW_HEIGHT));
        }
        let rest: Vec<_> = children.collect();
        area.width = width_of(rest.iter().map(Twig::size).sum());
        if !rest.is_empty() && area.width >= 0.5 {
            painter.paint_rest(&rest, area);
            bottom = bottom.max(area.y + ROW_HEIGHT);
        }
    }
    if painter.items.is_empty() {
        return without_picture("Nothing here has a cost above 0 in this event.");
    }
    let kind = if painter.is_estimate { "Apportioned from the call graph: the file holds no stacks" } else { "Exact" };
    let size = match (scene.before, bottom_up) {
        (Some(_), _) => "width: both runs' cost",
        (None, true) => "width: self cost, callers below",
        (None, false) => "width: inclusive cost",
    };
    Picture {
        width,
        height: bottom,
        items: painter.items,
        interest: (width / 2.0, 0.0),
        caption: format!("{kind} · {size} · {}", legend(scene, "warmer: more self")),
        is_estimate: painter.is_estimate,
        breadcrumbs: zoomed.iter().map(|twig| scene.name(twig.function)).collect(),
        ..Picture::default()
    }
}

fn inset(area: Area) -> Area {
    Area { width: area.width - 1.0, height: area.height - 1.0, ..area }
}

impl Painter<'_> {
    fn paint(&mut self, twig: &Twig, path: &[u32], area: Area) {
        let (scene, id, change) = (self.scene, twig.function, twig.change(self.scene));
        self.is_estimate |= twig.accuracy() != Accuracy::Exact || scene.graph.stacks.is_none();
        let is_change = scene.before.is_some() && change.amount() != 0.0;
        let label = if is_change {
            format!("{} {}", change.short(&scene.scale.compact()), scene.name(id))
        } else {
            scene.name(id)
        };
        let colour = colour(scene, if scene.before.is_some() { change } else { scene.own_change(id) });
        self.items.push(Item {
            class: format!("tile {colour}{}", state_classes(scene, id, self.selected)),
            tooltip: tooltip(scene, id, &[explained(scene, change)]),
            function: Some(id.0),
            target: Some(Target::Path(path.to_vec())),
            shapes: [Some(inset(area).shape("box", 2.0)), area.label("name", 16.0, &label)]
                .into_iter()
                .flatten()
                .collect(),
        });
    }

    fn paint_rest(&mut self, rest: &[Twig], area: Area) {
        let cost = rest.iter().map(Twig::cost).fold(0, i64::saturating_add);
        let accuracy = rest.iter().map(Twig::accuracy).max().unwrap_or_default();
        let shapes = [Some(inset(area).shape("box", 2.0)), area.label("figure", 16.0, &format!("{} more", rest.len()))];
        self.items.push(Item {
            class: "tile rest".into(),
            tooltip: format!(
                "{} too small to draw\n{}",
                counted(rest.len(), "function"),
                self.scene.scale.explained(Some(cost), accuracy)
            ),
            shapes: shapes.into_iter().flatten().collect(),
            ..Item::default()
        });
    }
}
