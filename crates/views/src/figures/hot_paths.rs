//! The costliest paths of the call tree, within a budget of rows.

use super::forest::{CallNode, Forest};
use super::scene::Scene;
use profscope_model::profile::FunctionId;
use profscope_protocol::Standing;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A library's frame only passes the call on if one of its callees has this share of its cost.
const NEARLY_ALL: f64 = 0.98;
/// A tree that is estimated from a call graph may have no end.
const MOST_SKIPPED: usize = 1000;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub rows: usize,
    /// A path gets no row below this percentage of the total, or of the function that the tree starts at.
    pub least_percent: f64,
}

pub(crate) struct PathRow {
    pub node: CallNode,
    pub depth: usize,
    /// The frames of libraries between the row and its parent, which only pass the call on.
    pub skipped: usize,
}

pub(crate) struct HotPaths {
    /// Each row is followed by those below it.
    pub rows: Vec<PathRow>,
    /// The paths that branch off from the rows, and get none.
    pub branches_left_out: usize,
}

/// A row that may get a place.
struct Candidate {
    row: PathRow,
    parent: Option<usize>,
}

/// Gives the next row to the costliest path that is still without one, so that the budget goes where the cost is.
pub(crate) fn hot_paths(
    scene: &Scene,
    forest: &Forest,
    from: Option<FunctionId>,
    budget: Budget,
) -> HotPaths {
    let roots = from.map_or_else(|| forest.children(None), |id| vec![forest.node_of(id)]);
    let least = roots.iter().map(CallNode::size).sum::<f64>() * budget.least_percent / 100.0;
    let mut candidates = Vec::from_iter(roots.into_iter().map(|node| Candidate {
        row: PathRow {
            node,
            depth: 0,
            skipped: 0,
        },
        parent: None,
    }));
    let entry = |at: usize, node: &CallNode| (node.cost(), Reverse(at));
    let mut waiting: BinaryHeap<_> = candidates
        .iter()
        .enumerate()
        .map(|(at, each)| entry(at, &each.row.node))
        .collect();
    let (mut chosen, mut passed_over) = (Vec::new(), 0);
    while chosen.len() < budget.rows
        && let Some(&(_, Reverse(at))) = waiting.peek()
        && candidates[at].row.node.size() >= least
    {
        waiting.pop();
        let is_library = |node: &CallNode| scene.standing(node.function) != Standing::Own;
        // The call with which the program enters a library says what it asks of it.
        let may_skip = candidates[at]
            .parent
            .is_some_and(|parent| is_library(&candidates[parent].row.node));
        let row = &mut candidates[at].row;
        let (mut children, size) = (forest.children(Some(&row.node)), row.node.size());
        // Without a least share, nothing may be passed over.
        while may_skip
            && (least > 0.0 || children.len() == 1)
            && is_library(&row.node)
            && row.skipped < MOST_SKIPPED
            && children
                .first()
                .is_some_and(|next| next.size() >= NEARLY_ALL * size)
        {
            passed_over += children.len() - 1;
            (row.node, row.skipped) = (children.swap_remove(0), row.skipped + 1);
            children = forest.children(Some(&row.node));
        }
        let depth = row.depth + 1;
        for node in children {
            waiting.push(entry(candidates.len(), &node));
            candidates.push(Candidate {
                row: PathRow {
                    node,
                    depth,
                    skipped: 0,
                },
                parent: Some(at),
            });
        }
        chosen.push(at);
    }
    HotPaths {
        rows: in_order(candidates, &chosen),
        branches_left_out: waiting.len() + passed_over,
    }
}

/// `chosen` has each parent before its children, and costlier children first.
fn in_order(candidates: Vec<Candidate>, chosen: &[usize]) -> Vec<PathRow> {
    let (mut children, mut stack) = (vec![Vec::new(); candidates.len()], Vec::new());
    for &at in chosen.iter().rev() {
        candidates[at]
            .parent
            .map_or(&mut stack, |parent| &mut children[parent])
            .push(at);
    }
    let mut rows = Vec::from_iter(candidates.into_iter().map(|candidate| Some(candidate.row)));
    let mut ordered = Vec::new();
    while let Some(at) = stack.pop() {
        ordered.extend(rows[at].take());
        stack.append(&mut children[at]);
    }
    ordered
}
