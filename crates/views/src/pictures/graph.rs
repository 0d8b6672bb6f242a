//! The call graph.

use super::layout::{LayoutRequest, Point, lay_out};
use super::pruning::{Pruned, ShownEdge, prune};
use super::{
    Area, CHARACTER_WIDTH, colour, explained, heat, legend, path, selection, state_classes, text, tooltip,
    without_picture,
};
use crate::figures::{self, Scale, clipped, mark};
use crate::scene::Scene;
use profscope_core::analysis::Accuracy;
use profscope_core::order::Order;
use profscope_core::profile::{Evidence, FunctionId};
use profscope_protocol::{Item, Picture, PictureQuery};
use std::fmt::Write;

const BOX_HEIGHT: f32 = 42.0;
const LONGEST_NAME: usize = 26;
const FIGURE_WIDTH: f32 = 6.6;
const TAG_HEIGHT: f32 = 12.0;
const BEND_RADIUS: f32 = 26.0;

#[inline(never)]
pub(super) fn draw(scene: &Scene, query: &PictureQuery) -> Picture {
    if scene.graphs().all(|graph| graph.evidence == Evidence::Flat) {
        return without_picture(
            "This is a flat profile: it records no calls. For a call graph, record with Callgrind, `perf record -g`, \
             `operf --callgraph`, or open the whole gprof report.",
        );
    }
    let (pruned, selected) = (prune(scene, query), selection(scene, query));
    let labels: Vec<_> = pruned.nodes.iter().map(|&id| node_label(scene, id)).collect();
    let edge_labels: Vec<_> = pruned.edges.iter().map(|edge| edge_label(scene, edge)).collect();
    let width = |text: &str, per_character: f32| text.chars().count() as f32 * per_character;
    let size = |(&id, (name, figures)): (&FunctionId, &(String, String))| {
        let height = if figures.is_empty() { 28.0 } else { BOX_HEIGHT };
        let tag = if scene.node(id).cycle.is_some() { TAG_HEIGHT } else { 0.0 };
        (width(name, CHARACTER_WIDTH).max(width(figures, FIGURE_WIDTH)).max(44.0) + 18.0, height + tag)
    };
    let index = |id| pruned.nodes.iter().position(|&node| node == id).unwrap_or(0);
    let edges = pruned
        .edges
        .iter()
        .zip(&edge_labels)
        .map(|(edge, label)| (index(edge.caller), index(edge.callee), width(label, FIGURE_WIDTH + 0.6)));
    // Rounded, so that a small change of the window does not rearrange the graph.
    let [width, height] = [query.width, query.height].map(|side| side.clamp(200, 4000).next_multiple_of(100) as f32);
    let room = (width - 50.0, height - 50.0);
    let request =
        LayoutRequest { boxes: pruned.nodes.iter().zip(&labels).map(size).collect(), edges: edges.collect(), room };
    let layout = scene.view.layout.get(request.clone(), || lay_out(&request));
    if pruned.nodes.is_empty() {
        return without_picture("No function is left to show.");
    }

    let edges = pruned.edges.iter().zip(edge_labels).zip(&layout.routes);
    let mut items: Vec<_> = edges
        .map(|((edge, label), (points, anchor))| edge_item(scene, edge, points, (*anchor, label), selected))
        .collect();
    items.order_by_key(|item| item.class.contains("selected"));
    for (((&id, label), &(x, y)), &(width, height)) in
        pruned.nodes.iter().zip(labels).zip(&layout.centres).zip(&request.boxes)
    {
        items.push(node_item(
            scene,
            id,
            Area { x: x - width / 2.0, y: y - height / 2.0, width, height },
            label,
            selected,
        ));
    }
    let top = layout.centres.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1));
    Picture {
        width: layout.size.0,
        height: layout.size.1,
        items,
        interest: selected.map(|id| layout.centres[index(id)]).or(top).unwrap_or_default(),
        caption: caption(scene, &pruned),
        is_estimate: scene.data.profile.traits.estimates_edges,
        can_grow: pruned.can_grow,
        can_shrink: pruned.can_shrink,
        ..Picture::default()
    }
}

fn caption(scene: &Scene, pruned: &Pruned) -> String {
    let own = pruned.nodes.iter().map(|&id| scene.own_change(id).after.unwrap_or(0)).fold(0, i64::saturating_add);
    let has_loops = pruned.nodes.iter().any(|&id| scene.is_loop(id));
    let mut caption = format!(
        "{} of {} {}",
        pruned.nodes.len(),
        figures::count(scene.functions().count()),
        if has_loops { "loops and functions" } else { "functions" }
    );
    if scene.graph.total != 0 {
        write!(caption, ", {} of the cost", scene.scale.percent(own)).ok();
        write!(
            caption,
            " · {}",
            legend(
                scene,
                if has_loops {
                    "round: loops, self of inclusive"
                } else {
                    "boxes: self of inclusive · warmer: more self"
                }
            )
        )
        .ok();
    }
    if pruned.edges.iter().any(ShownEdge::is_indirect) {
        caption += " · dotted: indirect";
    }
    caption
}

/// A name, and a line of figures.
pub(crate) fn node_label(scene: &Scene, id: FunctionId) -> (String, String) {
    let (node, scale) = (scene.node(id), &scene.scale);
    let name = clipped(&scene.name(id), LONGEST_NAME) + if node.calls_itself { " ↻" } else { "" };
    let share = |cost: Option<i64>, accuracy| cost.map(|cost| format!("{}{}", mark(accuracy), scale.percent(cost)));
    let figures = match (share(node.own, node.own_accuracy), share(node.inclusive, node.accuracy)) {
        (None, None) => String::new(),
        _ if scene.before.is_some() => {
            let state =
                scene.badges(id).into_iter().map(|badge| badge.text).find(|text| text == "new" || text == "gone");
            let changes =
                [scene.own_change(id), scene.inclusive_change(id)].map(|change| change.short(&scale.compact()));
            format!("{}{} of {}", state.map_or_else(String::new, |state| state + ": "), changes[0], changes[1])
        }
        _ if scale.total == 0 => {
            node.calls.map_or_else(String::new, |calls| format!("{}×", Scale::CALLS.short(calls as f64)))
        }
        (Some(own), Some(inclusive)) => format!("{own} of {inclusive}"),
        (own, inclusive) => own.or(inclusive).unwrap_or_default(),
    };
    (name, figures)
}

fn node_item(
    scene: &Scene,
    id: FunctionId,
    area: Area,
    (name, figures): (String, String),
    selected: Option<FunctionId>,
) -> Item {
    let (node, centre) = (scene.node(id), area.x + area.width / 2.0);
    let mut shapes = vec![
        area.shape("box", if scene.is_loop(id) { area.height / 2.0 } else { 6.0 }),
        text("name", centre, area.y + 18.0, name),
    ];
    shapes.extend((!figures.is_empty()).then(|| text("figure", centre, area.y + 33.0, figures)));
    shapes.extend(
        node.cycle.map(|cycle| text("tag", centre, area.y + area.height - 8.0, format!("cycle {}", cycle + 1))),
    );
    let mut lines = vec![
        format!("Self: {}", explained(scene, scene.own_change(id))),
        format!("Inclusive: {}", explained(scene, scene.inclusive_change(id))),
    ];
    lines.extend(node.calls.map(|calls| {
        format!("{}: {}", if scene.is_loop(id) { "Entries" } else { "Calls" }, Scale::CALLS.exact(calls))
    }));
    let class = format!(
        "node {}{}{}",
        colour(scene, heat(scene, id)),
        if node.cycle.is_some() { " cycle" } else { "" },
        state_classes(scene, id, selected)
    );
    Item { class, tooltip: tooltip(scene, id, &lines), function: Some(id.0), target: None, shapes }
}

pub(crate) fn edge_label(scene: &Scene, edge: &ShownEdge) -> String {
    let (cost, calls) =
        (scene.link_change(&edge.links, |link| link.cost), scene.link_change(&edge.links, |link| link.calls));
    match (cost.after.filter(|&cost| cost != 0 || scene.before.is_some()), calls.after) {
        _ if edge.links == [None; 2] => String::new(),
        (Some(_), _) if scene.before.is_some() => Some(cost)
            .filter(|cost| cost.amount() != 0.0)
            .map_or_else(String::new, |cost| cost.short(&scene.scale.compact())),
        (Some(after), _) if scene.scale.total != 0 => format!("{}{}", mark(cost.accuracy), scene.scale.percent(after)),
        (_, Some(calls)) => format!("{}×", Scale::CALLS.compact().short(calls as f64)),
        _ => String::new(),
    }
}

fn edge_item(
    scene: &Scene,
    edge: &ShownEdge,
    points: &[Point],
    ((x, y), label): (Point, String),
    selected: Option<FunctionId>,
) -> Item {
    let (cost, calls) =
        (scene.link_change(&edge.links, |link| link.cost), scene.link_change(&edge.links, |link| link.calls));
    let largest = [cost.before, cost.after].into_iter().flatten().max().unwrap_or(0);
    let stroke_width = 1.0 + 3.0 * scene.scale.share(largest as f64).clamp(0.0, 1.0).sqrt() as f32;
    let (line, head) = arrow(points, stroke_width);
    let mut shapes = vec![path("line", line, stroke_width), path("head", head, 0.0)];
    if !label.is_empty() {
        let width = label.chars().count() as f32 * FIGURE_WIDTH + 2.0;
        shapes.push(Area { x: x - width / 2.0, y: y - 7.0, width, height: 14.0 }.shape("ground", 5.0));
        shapes.push(text("label", x, y + 4.0, label));
    }

    let is_indirect = edge.is_indirect();
    let is_recursive = edge.links[1].is_some_and(|link| scene.graph.is_recursive(&link));
    let is_selected = selected.is_some_and(|id| id == edge.caller || id == edge.callee);
    let classes = [(true, "edge"), (is_indirect, " indirect"), (is_recursive, " cycle"), (is_selected, " selected")];
    let mut lines =
        vec![format!("{} → {}", clipped(&scene.name(edge.caller), 80), clipped(&scene.name(edge.callee), 80))];
    if edge.links != [None; 2] {
        lines.extend(cost.after.map(|_| format!("Cost: {}", explained(scene, cost))));
        lines.extend(
            calls.after.map(|calls| format!("Calls: {}", Scale::CALLS.explained(Some(calls), Accuracy::Exact))),
        );
    }
    lines.extend(is_indirect.then(|| "Through functions that are not shown".into()));
    Item {
        class: classes.iter().filter(|class| class.0).map(|class| class.1).collect(),
        tooltip: lines.join("\n"),
        shapes,
        ..Item::default()
    }
}

/// A line with rounded bends that stops short of its end, and the head that completes it.
fn arrow(points: &[Point], stroke_width: f32) -> (String, String) {
    let distance = |a: Point, b: Point| (b.0 - a.0).hypot(b.1 - a.1).max(0.001);
    let towards = |from: Point, to: Point, length: f32| {
        let share = length / distance(from, to);
        (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
    };
    let spelled = |point: Point| format!("{:.1} {:.1}", point.0, point.1);
    let [start, .., tip] = *points else { return Default::default() };
    let length = 6.0 + stroke_width;
    let mut points: Vec<_> = points.to_vec();
    points.pop();
    while points.len() > 1 && points.last().is_some_and(|&last| distance(last, tip) < length) {
        points.pop();
    }
    let base = towards(tip, points[points.len() - 1], length);
    points.push(base);
    let mut line = format!("M{}", spelled(start));
    for bend in points.windows(3) {
        let rounded = |other: Point| spelled(towards(bend[1], other, BEND_RADIUS.min(distance(bend[1], other) / 2.0)));
        write!(line, "L{}Q{} {}", rounded(bend[0]), spelled(bend[1]), rounded(bend[2])).ok();
    }
    let side = ((base.1 - tip.1) * 0.48, (tip.0 - base.0) * 0.48);
    let head = format!(
        "M{}L{}L{}Z",
        spelled(tip),
        spelled((base.0 + side.0, base.1 + side.1)),
        spelled((base.0 - side.0, base.1 - side.1))
    );
    (format!("{line}L{}", spelled(base)), head)
}
