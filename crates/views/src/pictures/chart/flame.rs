//! Lays out the flame graph, with its roots on top, and the sandwich of a function's callers and callees.

use super::layout::{Content, Layout, Placed, Resolution, has_room};
use crate::figures::forest::{CallNode, Forest, NO_CALL_COSTS, graphs_below};
use crate::figures::scene::Scene;
use crate::figures::start_up::start_up_paths;
use crate::selection::transforms::Amount;
use profscope_analysis::{Accuracy, Direction, Recursion};
use profscope_model::profile::FunctionId;
use profscope_protocol::{Spot, Stretch};

const NO_COST: &str = "Nothing here has a cost above 0 in this event.";
/// With more start-up frames than this, the chart opens below them.
const MOST_START_UP_IN_VIEW: usize = 8;
/// A search follows at most so many nodes of each row.
const WIDEST_SEARCH: usize = 1000;

/// A node whose children are still to be placed. Without a node, they are the roots.
struct Open {
    call_node: Option<CallNode>,
    stretch: Stretch,
}

pub(super) struct Flame<'a> {
    scene: &'a Scene<'a>,
    forest: Forest<'a>,
}

impl<'a> Flame<'a> {
    /// `None` where calls have no costs.
    pub fn new(scene: &'a Scene<'a>, direction: Direction, recursion: Recursion) -> Option<Self> {
        Forest::with_recursion(scene, direction, recursion).map(|forest| Self { scene, forest })
    }

    fn children(&self, parent: &Open) -> Vec<(CallNode, Stretch)> {
        let children = self.forest.children(parent.call_node.as_ref());
        // Costs below 0 have no width, so the others can come to more than their parent.
        let whole = children.iter().map(CallNode::size).sum::<f64>();
        let whole = whole.max(parent.call_node.as_ref().map_or(0.0, CallNode::size));
        let mut end = parent.stretch.start;
        let placed = children
            .into_iter()
            .filter(|child| child.size() > 0.0)
            .map(|child| {
                let start = end;
                end = (start + child.size() / whole * parent.stretch.length())
                    .min(parent.stretch.end);
                (child, Stretch { start, end })
            });
        placed.collect()
    }

    fn placed(&self, call_node: &CallNode, stretch: Stretch) -> Placed {
        Placed {
            stretch,
            content: Content::Call(call_node.function, call_node.change(self.scene)),
        }
    }

    /// Lays out the rows below `top`, which fills the first row. Without `top`, it starts at the roots.
    fn lay_out(&self, top: Option<CallNode>, resolution: Resolution) -> Layout {
        let mut layout = Layout::default();
        layout
            .rows
            .extend(top.iter().map(|top| vec![self.placed(top, Stretch::WHOLE)]));
        let mut parents = vec![Open {
            call_node: top,
            stretch: Stretch::WHOLE,
        }];
        let mut box_count = 0;
        while !parents.is_empty() {
            let mut row = Vec::new();
            for parent in std::mem::take(&mut parents) {
                let first_sibling = row.len();
                for (call_node, stretch) in self.children(&parent) {
                    if stretch.length() >= resolution.at(stretch) {
                        row.push(self.placed(&call_node, stretch));
                        parents.push(Open {
                            call_node: Some(call_node),
                            stretch,
                        });
                    } else {
                        add_narrow(&mut row, first_sibling, &call_node, stretch);
                    }
                }
            }
            row.retain(|placed| placed.stretch.length() >= resolution.at(placed.stretch) / 2.0);
            if row.is_empty() {
                break;
            }
            if !has_room(layout.rows.len(), box_count) {
                layout.is_cut = true;
                break;
            }
            box_count += row.len();
            layout.rows.push(row);
        }
        layout
    }

    /// Finds the outermost boxes of the wanted functions in a top-down tree, however narrow. The flag is `false` if
    /// some may have been missed.
    pub fn search(
        &self,
        zoom: &[FunctionId],
        is_wanted: &dyn Fn(FunctionId) -> bool,
    ) -> (Vec<Spot>, bool) {
        let leads_to = self.forest.leads_to(is_wanted);
        let top = self.forest.follow(zoom).pop();
        let (mut spots, mut is_all) = (Vec::new(), true);
        let mut nodes = match top {
            Some(top) => vec![(top, Stretch::WHOLE)],
            None => self.children(&Open {
                call_node: None,
                stretch: Stretch::WHOLE,
            }),
        };
        for row in (0..).take_while(|&row| has_room(row as usize, 0)) {
            nodes.retain(|(call_node, _)| leads_to(call_node));
            if nodes.is_empty() {
                break;
            }
            // Too many nodes: drop those narrower than half the mean first.
            while nodes.len() > WIDEST_SEARCH {
                let mean = nodes
                    .iter()
                    .map(|(_, stretch)| stretch.length())
                    .sum::<f64>()
                    / nodes.len() as f64;
                let count = nodes.len();
                nodes.retain(|(_, stretch)| stretch.length() >= mean / 2.0);
                if nodes.len() == count {
                    nodes.truncate(WIDEST_SEARCH);
                }
                is_all = false;
            }
            for (call_node, stretch) in std::mem::take(&mut nodes) {
                if is_wanted(call_node.function) {
                    spots.push(Spot { row, stretch });
                } else {
                    nodes.extend(self.children(&Open {
                        call_node: Some(call_node),
                        stretch,
                    }));
                }
            }
        }
        (spots, is_all)
    }
}

/// Joins a node to the narrow siblings before it.
fn add_narrow(row: &mut Vec<Placed>, first_sibling: usize, call_node: &CallNode, stretch: Stretch) {
    if let Some(Placed {
        stretch: joined,
        content: Content::Calls { count, amount },
    }) = row[first_sibling..].last_mut()
    {
        joined.end = stretch.end;
        *count += 1;
        amount.cost = amount.cost.saturating_add(call_node.cost());
        amount.accuracy = amount.accuracy.max(call_node.accuracy());
        return;
    }
    let amount = Amount {
        cost: call_node.cost(),
        accuracy: call_node.accuracy(),
    };
    row.push(Placed {
        stretch,
        content: Content::Calls { count: 1, amount },
    });
}

pub(super) fn flame(
    scene: &Scene,
    direction: Direction,
    recursion: Recursion,
    zoom: &[FunctionId],
    resolution: Resolution,
) -> Layout {
    let Some(flame) = Flame::new(scene, direction, recursion) else {
        return Layout::nothing(NO_CALL_COSTS);
    };
    let zoomed = flame.forest.follow(zoom);
    let mut layout = flame.lay_out(zoomed.last().cloned(), resolution);
    layout.zoom = zoomed.iter().map(|call_node| call_node.function).collect();
    if direction == Direction::TopDown && zoomed.is_empty() {
        let start_up = start_up_paths(scene, &flame.forest)
            .first()
            .map_or(0, Vec::len);
        layout.first_row = if start_up > MOST_START_UP_IN_VIEW {
            start_up - 1
        } else {
            0
        };
    }
    let widths = match direction {
        Direction::TopDown => "inclusive cost",
        Direction::BottomUp => "self cost, callers below",
    };
    described(layout, scene, widths)
}

pub(super) fn sandwich(
    scene: &Scene,
    function: Option<FunctionId>,
    recursion: Recursion,
    resolution: Resolution,
) -> Layout {
    let Some(function) = function else {
        return Layout::nothing("Select a function to see its callers and callees.");
    };
    let within = match recursion {
        Recursion::Collapsed => graphs_below(scene, function),
        Recursion::Kept => scene.projection.graphs.clone(),
    };
    let half = |forest: Forest| {
        let top = Some(forest.node_of(function)).filter(|top| top.size() > 0.0)?;
        Some(Flame { scene, forest }.lay_out(Some(top), resolution))
    };
    let callers = Forest::with_recursion(scene, Direction::BottomUp, Recursion::Kept);
    let Some((callers, callees)) = callers.zip(Forest::of_graphs(
        scene,
        &within,
        Direction::TopDown,
        recursion,
    )) else {
        return Layout::nothing(NO_CALL_COSTS);
    };
    let Some((mut layout, callees)) = half(callers).zip(half(callees)) else {
        return Layout::nothing("The selected function has no cost here.");
    };
    layout.rows.reverse();
    layout.rows.pop();
    layout.first_row = layout.rows.len();
    layout.rows.extend(callees.rows);
    layout.is_cut |= callees.is_cut;
    described(
        layout,
        scene,
        "the selection's cost, callers above and callees below",
    )
}

fn described(layout: Layout, scene: &Scene, widths: &str) -> Layout {
    if layout.rows.is_empty() {
        return Layout::nothing(NO_COST);
    }
    let accuracy = scene
        .graphs()
        .map(|graph| Some(graph.stacks.as_ref()?.inclusive_accuracy()))
        .try_fold(Accuracy::Exact, |worst, accuracy| {
            Some(worst.max(accuracy?))
        });
    let kind = match accuracy {
        None => "Apportioned from the call graph: the file holds no stacks",
        Some(Accuracy::Exact) => "Exact",
        Some(Accuracy::AtLeast) => "Some stacks lack their outer frames",
        Some(_) if scene.event().meaning.is_worked_out() => {
            "Time is shared out among the threads' stacks"
        }
        Some(_) => "Some stacks are guessed",
    };
    let widths = match scene.before {
        Some(_) if scene.lens.shares => "the share on both sides",
        Some(_) => "both runs' cost",
        None => widths,
    };
    Layout {
        caption: format!("{kind} · width: {widths}"),
        is_estimate: accuracy.is_none_or(|accuracy| accuracy > Accuracy::AtLeast),
        ..layout
    }
}
