//! Chooses and lays out as much of a call graph as can be read in its pane: fewer boxes rather than smaller ones.

use super::edges::{Density, ShownEdge, edges};
use super::nodes::{Chosen, Levels, MOST_NODES, way_up};
use super::texts::{EdgeText, NodeText};
use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use crate::pictures::font::Font;
use crate::pictures::layout::{Connection, Layout, LayoutRequest, Size, lay_out};
use crate::pictures::style::selection;
use profscope_model::profile::FunctionId;
use profscope_protocol::{PictureKind, PictureQuery, SMALLEST_GRAPH_SCALE};
use std::rc::Rc;

const FEWEST_NODES: usize = 3;
/// The room for each box at which a graph can still be taken in at a glance.
const AREA_PER_NODE: f32 = 40_000.0;
const FEWEST_TRIED: usize = 8;
const MOST_TRIED: usize = 30;
/// Each press of More or Fewer changes the number of boxes by this factor.
const GROWTH_PER_STEP: f64 = 1.5;
/// The pane's sides are rounded down to this, so that a small change of the window does not rearrange the graph.
const ROOM_STEP: u32 = 16;

/// All that a drawing depends on, besides the graphs.
#[derive(Clone, PartialEq)]
struct DrawingKey {
    room: Size,
    font: Font,
    detail: i32,
    centre: Option<FunctionId>,
    /// The functions that are shown even if they do not fit: those of opened chains, and the selection.
    added: Vec<FunctionId>,
    full_names: bool,
    shares: bool,
}

impl MemoKey for DrawingKey {
    type Value = Drawing;
    const KEPT: usize = 4;
}

pub(crate) struct Drawing {
    /// The functions that have a box, the most important first.
    pub nodes: Vec<FunctionId>,
    pub edges: Vec<ShownEdge>,
    pub labels: ShortNames,
    pub(super) node_texts: Vec<NodeText>,
    pub(super) edge_texts: Vec<EdgeText>,
    pub(super) layout: Layout,
    pub(super) can_grow: bool,
    pub(super) can_shrink: bool,
    /// The functions that need no caller above them.
    tops: Vec<FunctionId>,
}

impl Drawing {
    /// A query for another kind of picture gives the plain overview.
    pub fn of(scene: &Scene, query: &PictureQuery) -> Rc<Self> {
        let (detail, around, revealed) = match &query.kind {
            PictureKind::Graph {
                detail,
                around,
                revealed,
            } => ((*detail).clamp(-8, 16), *around, &revealed[..]),
            _ => (0, false, &[][..]),
        };
        let selected = selection(scene, query);
        let [width, height] = [query.width, query.height]
            .map(|side| (side.clamp(200, 4000) / ROOM_STEP * ROOM_STEP) as f32);
        let mut key = DrawingKey {
            room: Size {
                width: width / SMALLEST_GRAPH_SCALE,
                height: height / SMALLEST_GRAPH_SCALE,
            },
            font: Font::measured(query.sample_width),
            detail,
            centre: selected.filter(|_| around),
            added: Vec::new(),
            full_names: scene.lens.full_names,
            shares: scene.lens.shares,
        };
        let drawings = &scene.projection.memos;
        let plain = drawings.get(key.clone(), || Self::choose(scene, &key));
        let mut nodes = Chosen {
            ids: plain.nodes.clone(),
        };
        let revealed = revealed
            .iter()
            .filter_map(|&id| scene.function(id))
            .filter(|&id| scene.is_present(id));
        nodes.add(
            revealed
                .filter(|_| !around)
                .take(MOST_NODES)
                .chain(selected),
        );
        key.added = nodes.ids[plain.nodes.len()..].to_vec();
        drawings.get(key.clone(), || Self {
            can_grow: plain.can_grow,
            can_shrink: plain.can_shrink,
            ..Self::new(scene, &key, nodes, plain.tops.clone())
        })
    }

    fn choose(scene: &Scene, key: &DrawingKey) -> Self {
        let most = ((key.room.width * key.room.height / AREA_PER_NODE) as usize)
            .clamp(FEWEST_TRIED, MOST_TRIED);
        let levels = match key.centre {
            Some(centre) => Levels::around(
                scene,
                centre,
                if key.detail > 0 { MOST_NODES } else { most + 1 },
            ),
            None if key.detail > 0 => Levels::overview(scene).with_all_others(),
            None => Levels::overview(scene),
        };
        let mut always_shown = scene.blamed();
        always_shown.extend(scene.hottest());
        always_shown.retain(|_| key.centre.is_none());
        let functions = |level| {
            let (mut nodes, tops) = levels.functions(level);
            nodes.add(always_shown.iter().copied());
            (nodes, tops)
        };
        let function_count = |level| {
            let (nodes, _) = functions(level);
            nodes.ids.len()
        };
        // The last of the first `count` levels that has at most this many functions.
        let last_within = |count: usize, most: usize| {
            last_where(0, count.max(1) - 1, |level| function_count(level) <= most)
        };
        let draw = |level, key: &DrawingKey| {
            let (nodes, tops) = functions(level);
            Self::new(scene, key, nodes, tops)
        };
        let (plain_key, mut fitting) = (
            DrawingKey {
                detail: 0,
                ..key.clone()
            },
            None,
        );
        let least = last_within(levels.unasked_count(), FEWEST_NODES.max(always_shown.len()));
        last_where(least, last_within(levels.unasked_count(), most), |level| {
            let drawing = draw(level, &plain_key);
            let fits = drawing.layout.size.width <= key.room.width
                && drawing.layout.size.height <= key.room.height;
            fitting = if fits { Some(drawing) } else { fitting.take() };
            fits
        });
        let mut drawing = fitting.unwrap_or_else(|| draw(least, &plain_key));
        if key.detail != 0 {
            let wanted =
                (drawing.nodes.len() as f64 * GROWTH_PER_STEP.powi(key.detail)).round() as usize;
            drawing = draw(
                last_within(levels.count(), wanted.clamp(FEWEST_NODES, MOST_NODES)),
                key,
            );
        }
        let available = if key.centre.is_some() {
            levels.count()
        } else {
            scene.functions().len().min(MOST_NODES)
        };
        (drawing.can_grow, drawing.can_shrink) = (
            drawing.nodes.len() < available,
            drawing.nodes.len() > function_count(least).max(FEWEST_NODES),
        );
        drawing
    }

    fn new(scene: &Scene, key: &DrawingKey, mut nodes: Chosen, tops: Vec<FunctionId>) -> Self {
        let density = match key.centre {
            Some(centre) => Density::Around(centre),
            None if key.detail > 0 => Density::Dense,
            None => Density::Sparse,
        };
        let mut shown = edges(scene, &nodes.ids, &tops, density);
        // A function that runs outside all phases, such as the loader's, gets the root that it shares with them.
        let floats =
            |id: &&FunctionId| !tops.contains(id) && shown.iter().all(|edge| edge.callee != **id);
        let roots = nodes
            .ids
            .iter()
            .filter(floats)
            .filter_map(|&id| way_up(scene, id).pop());
        let roots: Vec<_> = roots
            .filter(|root| key.centre.is_none() && !nodes.ids.contains(root))
            .collect();
        if !roots.is_empty() && nodes.ids.len() > 1 {
            nodes.add(roots);
            shown = edges(scene, &nodes.ids, &[], density);
        }
        let (nodes, labels) = (nodes.ids.clone(), scene.short_names(nodes.ids));
        let node_texts: Vec<_> = nodes
            .iter()
            .map(|&id| NodeText::new(scene, key.font, id, labels.of(id)))
            .collect();
        let edge_texts: Vec<_> = shown
            .iter()
            .map(|edge| EdgeText::new(scene, edge))
            .collect();
        let index = |id| nodes.iter().position(|&node| node == id).unwrap_or(0);
        let layout = lay_out(&LayoutRequest {
            boxes: node_texts.iter().map(|text| text.size).collect(),
            edges: shown
                .iter()
                .zip(&edge_texts)
                .map(|(edge, text)| Connection {
                    from: index(edge.caller),
                    to: index(edge.callee),
                    label_width: text.width(key.font),
                })
                .collect(),
            room: key.room,
        });
        Self {
            nodes,
            edges: shown,
            labels,
            node_texts,
            edge_texts,
            layout,
            can_grow: false,
            can_shrink: false,
            tops,
        }
    }
}

/// Binary search for the last value in `first..=last` for which `holds` is true. The true values must come before the
/// false ones. `first` is not tested.
fn last_where(mut first: usize, mut last: usize, mut holds: impl FnMut(usize) -> bool) -> usize {
    while first < last {
        let middle = (first + last).div_ceil(2);
        if holds(middle) {
            first = middle;
        } else {
            last = middle - 1;
        }
    }
    first
}
