//! The call graph: where the cost divides and where it ends. Functions that only pass cost on have no box; one edge
//! stands for each chain of them.

mod arrow;
mod drawing;
mod edges;
mod nodes;
mod texts;

pub(crate) use drawing::Drawing;
pub(crate) use texts::{EdgeText, node_figures};

use super::layout::{Point, Size};
use super::shapes::{Area, name, path, text, without_picture};
use super::style::{Style, heat_in_graph, shows_origins};
use super::tooltip::{explained, tooltip};
use crate::base::numbers::{self, Scale};
use crate::figures::scene::Scene;
use crate::selection::wording::costless_choice;
use edges::ShownEdge;
use profscope_model::profile::FunctionId;
use profscope_protocol::{Item, Picture, PictureKind, PictureQuery, Standing, Target};
use texts::{LINE_HEIGHT, NodeText};

/// From the middle of a line of text down to its baseline.
const BASELINE: f32 = 4.3;
const LIBRARY_RADIUS: f32 = 16.0;
const LABEL_LINE_HEIGHT: f32 = 13.0;
/// A click reveals at most `MOST_REVEALED` functions of a chain, and its tooltip names at most `MOST_NAMED`.
const MOST_REVEALED: usize = 40;
const MOST_NAMED: usize = 12;

pub(super) fn draw(scene: &Scene, query: &PictureQuery) -> Picture {
    if !scene.records_calls() {
        return without_picture(
            "This is a flat profile: it records no calls. If it is a printed table, open the file that it was printed from. \
             Otherwise have the profiler record calls or stacks.",
        );
    }
    let (drawing, style) = (Drawing::of(scene, query), Style::new(scene, query));
    if drawing.nodes.is_empty() {
        let reason = costless_choice(scene.data, &scene.projection.operands);
        return without_picture(match reason {
            Some(reason) => reason,
            None if scene.lens.is_narrowed() => "No function is left to show.",
            None => "The file names no function here.",
        });
    }
    let layout = &drawing.layout;
    let mut edges: Vec<_> = drawing
        .edges
        .iter()
        .zip(&drawing.edge_texts)
        .zip(&layout.routes)
        .collect();
    // The selection's edges are drawn over the others.
    edges.sort_by_key(|((edge, _), _)| touches(edge, style.selected));
    let edges = edges.into_iter().map(|((edge, text), route)| {
        edge_item(scene, style, edge, text, &route.points, route.label_centre)
    });
    let nodes = drawing
        .nodes
        .iter()
        .zip(&drawing.node_texts)
        .zip(&layout.centres);
    let items = edges
        .chain(nodes.map(|((&id, text), &centre)| node_item(scene, style, id, text, centre)))
        .collect();

    let just_revealed = match &query.kind {
        PictureKind::Graph { revealed, .. } => revealed.last().and_then(|&id| scene.function(id)),
        _ => None,
    };
    let centre_of = |id| Some(layout.centres[drawing.nodes.iter().position(|&node| node == id)?]);
    let top = layout
        .centres
        .iter()
        .copied()
        .min_by(|a, b| a.1.total_cmp(&b.1));
    let selected = style
        .selected
        .filter(|&id| just_revealed.is_none() || Some(id) != scene.hottest());
    Picture {
        width: layout.size.width,
        height: layout.size.height,
        items,
        interest: selected
            .or(just_revealed)
            .and_then(centre_of)
            .or(top)
            .unwrap_or_default(),
        caption: caption(scene, style, &drawing),
        is_estimate: scene
            .data
            .profiles()
            .any(|profile| profile.capabilities.estimates_edges),
        colouring: style.colouring,
        can_grow: drawing.can_grow,
        can_shrink: drawing.can_shrink,
        ..Picture::default()
    }
}

fn touches(edge: &ShownEdge, function: Option<FunctionId>) -> bool {
    function.is_some_and(|id| id == edge.caller || id == edge.callee)
}

fn caption(scene: &Scene, style: Style, drawing: &Drawing) -> String {
    let terms = scene.terms_of_all(drawing.nodes.iter().copied());
    let all = numbers::count(scene.functions().len());
    let mut parts = vec![format!(
        "{} of {all} {}",
        drawing.nodes.len(),
        terms.plural_in_graph
    )];
    // Loops are coloured by inclusive cost, so with loops the legend would be true of only some of the boxes.
    if scene.graph.total != 0 && !terms.is_coloured_by_inclusive {
        let origins = "orange: adds cost · purple: saves";
        parts.push(
            if shows_origins(scene) {
                origins
            } else {
                style.legend(scene)
            }
            .into(),
        );
    }
    if drawing
        .nodes
        .iter()
        .any(|&id| scene.standing(id) != Standing::Own)
    {
        parts.push("round: library".into());
    }
    parts.join(" · ")
}

fn node_item(
    scene: &Scene,
    style: Style,
    id: FunctionId,
    written: &NodeText,
    (x, y): Point,
) -> Item {
    let Size { width, height } = written.size;
    let area = Area {
        x: x - width / 2.0,
        y: y - height / 2.0,
        width,
        height,
    };
    let lines_around = |text: &str| if text.is_empty() { 0.0 } else { 1.0 };
    let name_line = y
        + BASELINE
        + (lines_around(&written.above) - lines_around(&written.figures)) * LINE_HEIGHT / 2.0;
    let standing = scene.standing(id);
    let mut shapes = vec![area.shape(
        "box",
        match standing {
            _ if scene.terms(id).is_round => height / 2.0,
            Standing::Own => 2.0,
            Standing::Library | Standing::Folded => LIBRARY_RADIUS.min(height / 2.0),
        },
    )];
    shapes.extend(
        (!written.above.is_empty())
            .then(|| text("scope", x, name_line - LINE_HEIGHT, written.above.clone())),
    );
    shapes.push(name("name", x, name_line, written.name.clone()));
    shapes.extend((!written.figures.is_empty()).then(|| {
        text(
            "figure",
            x,
            name_line + LINE_HEIGHT,
            written.figures.clone(),
        )
    }));
    let mut lines = vec![
        format!("Self: {}", explained(scene, scene.self_change(id))),
        format!(
            "Inclusive: {}",
            explained(scene, scene.inclusive_change(id))
        ),
    ];
    let counted = scene.terms(id).calls_title;
    lines.extend(
        scene
            .node(id)
            .calls
            .map(|calls| format!("{counted}: {}", Scale::CALLS.exact(calls))),
    );
    lines.extend(
        scene
            .is_marked_recursive(id)
            .then(|| "↻ It calls itself, directly or through others".into()),
    );
    let is_folded = standing == Standing::Folded;
    lines.extend(is_folded.then(|| {
        "Its self cost holds the library functions that it calls. Click to show them".into()
    }));
    let class = format!(
        "node {}",
        style.classes(scene, id, heat_in_graph(scene, id))
    );
    Item {
        class,
        tooltip: tooltip(scene, id, &lines),
        function: Some(scene.key(id)),
        target: is_folded.then(|| Target::Library(scene.key(id))),
        shapes,
    }
}

fn edge_item(
    scene: &Scene,
    style: Style,
    edge: &ShownEdge,
    written: &EdgeText,
    points: &[Point],
    (x, y): Point,
) -> Item {
    let cost = scene.call_cost_change(&edge.calls);
    let largest = cost.before.max(cost.after).unwrap_or(0);
    let stroke_width = 1.0 + 3.0 * scene.scale.share(largest as f64).clamp(0.0, 1.0).sqrt() as f32;
    let (line, head) = arrow::arrow(points, stroke_width);
    let mut shapes = vec![
        path("trail", line.clone(), 14.0),
        path("line", line, stroke_width),
        path("head", head, 0.0),
    ];
    let (width, height) = (
        written.width(style.font),
        written.lines().count() as f32 * LABEL_LINE_HEIGHT,
    );
    // A little above the middle, which leaves the head of the arrow its room.
    let top = y - height / 2.0 - 3.0;
    shapes.extend((height > 0.0).then(|| {
        Area {
            x: x - width / 2.0,
            y: top,
            width,
            height,
        }
        .shape("ground", 5.0)
    }));
    for ((line, class), row) in written
        .lines()
        .zip(["label", "label count"])
        .zip([0.5, 1.5])
    {
        shapes.push(text(
            class,
            x,
            top + row * LABEL_LINE_HEIGHT + BASELINE,
            line.into(),
        ));
    }
    let is_chain = !edge.through.is_empty();
    let classes = [
        (true, "edge"),
        (edge.is_indirect(), " indirect"),
        (is_chain, " chain"),
        (touches(edge, style.selected), " selected"),
    ];
    Item {
        class: classes
            .iter()
            .filter(|class| class.0)
            .map(|class| class.1)
            .collect(),
        tooltip: edge_tooltip(scene, edge),
        function: None,
        target: is_chain.then(|| {
            Target::Chain(
                edge.through
                    .iter()
                    .take(MOST_REVEALED)
                    .map(|&id| scene.key(id))
                    .collect(),
            )
        }),
        shapes,
    }
}

fn edge_tooltip(scene: &Scene, edge: &ShownEdge) -> String {
    let named = &edge.through[..edge.through.len().min(MOST_NAMED)];
    let labels = scene.short_names([edge.caller, edge.callee].iter().chain(named).copied());
    let (cost, calls) = (
        scene.call_cost_change(&edge.calls),
        scene.call_count_change(&edge.calls),
    );
    let mut lines = vec![format!(
        "{} → {}",
        labels.of(edge.caller),
        labels.of(edge.callee)
    )];
    lines.extend(
        cost.after
            .map(|_| format!("Cost: {}", explained(scene, cost))),
    );
    lines.extend(calls.after.map(|count| {
        format!(
            "Calls: {}",
            Scale::CALLS.explained(Some(count), calls.accuracy)
        )
    }));
    if !named.is_empty() {
        let names: Vec<_> = named.iter().map(|&id| labels.of(id).to_string()).collect();
        let more = if named.len() < edge.through.len() {
            " → …"
        } else {
            ""
        };
        lines.push(format!(
            "The figures are of all paths between the two. The costliest is through {}{more}",
            names.join(" → ")
        ));
        lines.push("Click to show these functions".into());
    } else if edge.is_indirect() {
        lines.push("Through hidden functions".into());
    }
    lines.join("\n")
}
