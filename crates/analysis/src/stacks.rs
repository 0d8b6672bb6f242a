//! Whole stacks as a tree of functions. Every figure that comes from it is as exact as the stacks are.

use super::adjacency::Adjacency;
use super::fold::representative;
use super::{Accuracy, Folding, Graph, Link, Node, Selection};
use hashbrown::HashMap;
use profscope_model::profile::{Evidence, Frame, FunctionId};
use std::cell::OnceCell;

/// One function at the end of one path from a root. `total` is its self cost and the totals of its children.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StackNode {
    pub parent: Option<u32>,
    pub function: FunctionId,
    pub self_cost: i64,
    pub total: i64,
}

/// Parents come before their children, and siblings are different functions.
#[derive(Debug, Clone, Default)]
pub struct StackTree {
    pub nodes: Vec<StackNode>,
    pub accuracy: Accuracy,
    /// The key after the last node has the roots.
    children: Adjacency,
    without_recursion: OnceCell<Box<Self>>,
}

/// What becomes of a function that is called again further down its own stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recursion {
    Kept,
    /// The stack goes on from its first call. The work of a recursive function is then in one place, however deep it
    /// ran. The tree of a call graph is always so.
    Collapsed,
}

/// Keeps siblings distinct while nodes are added, and works out the totals at the end.
#[derive(Default)]
struct TreeBuilder {
    nodes: Vec<StackNode>,
    index: HashMap<(Option<u32>, FunctionId), u32>,
}

impl TreeBuilder {
    fn add(&mut self, parent: Option<u32>, function: FunctionId, self_cost: i64) -> u32 {
        let at = *self.index.entry((parent, function)).or_insert_with(|| {
            self.nodes.push(StackNode {
                parent,
                function,
                self_cost: 0,
                total: 0,
            });
            self.nodes.len() as u32 - 1
        });
        self.charge(at, self_cost);
        at
    }

    /// Like [`Self::add`], unless the function is on the stack already. Then that node takes the cost.
    fn add_once(&mut self, parent: Option<u32>, function: FunctionId, self_cost: i64) -> u32 {
        /// Looking no further up keeps this linear. It costs nothing but a less compact tree.
        const LONGEST_ROUND: usize = 256;
        let above = std::iter::successors(parent, |&at| self.nodes[at as usize].parent);
        let first = above
            .take(LONGEST_ROUND)
            .find(|&at| self.nodes[at as usize].function == function);
        match first {
            Some(first) => {
                self.charge(first, self_cost);
                first
            }
            None => self.add(parent, function, self_cost),
        }
    }

    fn charge(&mut self, at: u32, cost: i64) {
        let node = &mut self.nodes[at as usize];
        node.self_cost = node.self_cost.saturating_add(cost);
    }

    fn finish(self, accuracy: Accuracy) -> StackTree {
        let mut nodes = self.nodes;
        for at in (0..nodes.len()).rev() {
            nodes[at].total = nodes[at].total.saturating_add(nodes[at].self_cost);
            if let Some(parent) = nodes[at].parent.map(|parent| parent as usize) {
                nodes[parent].total = nodes[parent].total.saturating_add(nodes[at].total);
            }
        }
        let parents: Vec<_> = nodes
            .iter()
            .map(|node| node.parent.unwrap_or(nodes.len() as u32))
            .collect();
        StackTree {
            children: Adjacency::new(nodes.len() + 1, &parents),
            nodes,
            accuracy,
            without_recursion: OnceCell::new(),
        }
    }
}

/// The tree of a profile's frames, without costs, for looking at single samples.
pub struct FrameTree {
    pub tree: StackTree,
    /// By frame: the node that a sample in it belongs to.
    pub nodes_of_frames: Vec<Option<u32>>,
}

impl FrameTree {
    /// `shown` is by frame. A frame that is shown as no function leaves its samples to its caller.
    pub fn new(frames: &[Frame], shown: &[Option<FunctionId>], recursion: Recursion) -> Self {
        let mut tree = TreeBuilder::default();
        let mut nodes_of_frames = Vec::<Option<u32>>::with_capacity(frames.len());
        for (frame, function) in frames.iter().zip(shown) {
            let parent = frame
                .parent
                .and_then(|parent| nodes_of_frames[parent.index()]);
            let node = function.map(|function| match recursion {
                Recursion::Kept => tree.add(parent, function, 0),
                Recursion::Collapsed => tree.add_once(parent, function, 0),
            });
            nodes_of_frames.push(node.or(parent));
        }
        Self {
            tree: tree.finish(Accuracy::Exact),
            nodes_of_frames,
        }
    }
}

impl StackTree {
    pub(super) fn new(selection: Selection, folding: Option<&Folding>) -> Self {
        let frames = &selection.profile.frames;
        let mut tree = TreeBuilder::default();
        let mut node_of_frame = Vec::with_capacity(frames.len());
        for (frame, cost) in frames.iter().zip(selection.frame_costs()) {
            let parent = frame
                .parent
                .and_then(|parent| node_of_frame[parent.index()]);
            node_of_frame.push(
                cost.map(|cost| tree.add(parent, representative(folding, frame.function), cost)),
            );
        }
        tree.finish(selection.accuracy_of_stacks())
    }

    /// The children of a node, or the roots.
    pub fn children(&self, parent: Option<u32>) -> &[u32] {
        self.children
            .of(parent.map_or(self.nodes.len(), |parent| parent as usize))
    }

    /// Renames functions. One that becomes `None` leaves its self cost and its callees to its caller.
    pub(super) fn mapped(&self, map: impl Fn(FunctionId) -> Option<FunctionId>) -> Self {
        self.rebuilt(|function, _| map(function))
    }

    /// Only what runs within the focus, from its outermost call on.
    pub(super) fn focused(&self, is_focus: impl Fn(FunctionId) -> bool) -> Self {
        self.rebuilt(|function, has_parent| (has_parent || is_focus(function)).then_some(function))
    }

    /// See [`Recursion::Collapsed`].
    pub(super) fn without_recursion(&self) -> &Self {
        self.without_recursion
            .get_or_init(|| Box::new(self.collapsed()))
    }

    /// Whether some function is on one stack twice.
    pub fn has_recursion(&self) -> bool {
        self.without_recursion().nodes.len() < self.nodes.len()
    }

    /// The nodes of a function that have none of the same above them.
    pub(super) fn outermost(&self, function: FunctionId) -> Vec<u32> {
        let mut found = Vec::new();
        let mut is_within = Vec::<bool>::with_capacity(self.nodes.len());
        for (node, at) in self.nodes.iter().zip(0..) {
            let is_below = node.parent.is_some_and(|parent| is_within[parent as usize]);
            if node.function == function && !is_below {
                found.push(at);
            }
            is_within.push(is_below || node.function == function);
        }
        found
    }

    fn collapsed(&self) -> Self {
        let mut tree = TreeBuilder::default();
        let mut new_nodes = Vec::<u32>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.map(|parent| new_nodes[parent as usize]);
            new_nodes.push(tree.add_once(parent, node.function, node.self_cost));
        }
        tree.finish(self.accuracy)
    }

    fn rebuilt(&self, keep: impl Fn(FunctionId, bool) -> Option<FunctionId>) -> Self {
        let mut tree = TreeBuilder::default();
        let mut new_nodes = Vec::<Option<u32>>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parent = node.parent.and_then(|parent| new_nodes[parent as usize]);
            new_nodes.push(match keep(node.function, parent.is_some()) {
                Some(function) => Some(tree.add(parent, function, node.self_cost)),
                None => {
                    if let Some(parent) = parent {
                        tree.charge(parent, node.self_cost);
                    }
                    parent
                }
            });
        }
        tree.finish(self.accuracy)
    }

    /// For each key, the cost of the stacks on which it occurs, however often. `key_of` takes a node's index.
    pub(super) fn cost_by_key(
        &self,
        key_count: usize,
        key_of: impl Fn(usize) -> Option<usize>,
    ) -> Vec<i64> {
        /// A step of a depth-first walk.
        enum Visit {
            Enter(u32),
            LeaveKey(usize),
        }

        let mut costs = vec![0i64; key_count];
        // By key: how often it occurs between the root and the current node.
        let mut on_stack = vec![0u32; key_count];
        let enter_children = |parent| self.children(parent).iter().copied().map(Visit::Enter);
        let mut waiting: Vec<_> = enter_children(None).collect();
        while let Some(visit) = waiting.pop() {
            match visit {
                Visit::Enter(at) => {
                    if let Some(key) = key_of(at as usize) {
                        if on_stack[key] == 0 {
                            costs[key] = costs[key].saturating_add(self.nodes[at as usize].total);
                        }
                        on_stack[key] += 1;
                        waiting.push(Visit::LeaveKey(key));
                    }
                    waiting.extend(enter_children(Some(at)));
                }
                Visit::LeaveKey(key) => on_stack[key] -= 1,
            }
        }
        costs
    }

    pub(super) fn into_graph(self, function_count: usize, total: i64) -> Graph {
        let inclusive =
            self.cost_by_key(function_count, |at| Some(self.nodes[at].function.index()));
        let mut nodes: Vec<_> = inclusive
            .into_iter()
            .map(|cost| Node {
                self_cost: Some(0),
                inclusive: Some(cost),
                self_accuracy: self.accuracy,
                accuracy: self.accuracy,
                ..Node::default()
            })
            .collect();
        let mut links = Vec::new();
        let mut link_index = HashMap::new();
        let mut link_of_node = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let callee = node.function;
            nodes[callee.index()].present = true;
            super::graph::add(&mut nodes[callee.index()].self_cost, Some(node.self_cost));
            link_of_node.push(
                node.parent
                    .map(|parent| self.nodes[parent as usize].function)
                    .map(|caller| {
                        *link_index.entry((caller, callee)).or_insert_with(|| {
                            links.push(Link::between(caller, callee, self.accuracy));
                            links.len() - 1
                        })
                    }),
            );
        }
        let costs = self.cost_by_key(links.len(), |at| link_of_node[at]);
        for (link, cost) in links.iter_mut().zip(costs) {
            link.cost = Some(cost);
        }
        let mut graph = Graph::indexed(Evidence::Stacks, total, nodes, links);
        graph.stacks = Some(self);
        graph
    }
}
