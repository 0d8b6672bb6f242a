//! Whole stacks as a tree of functions. Every figure that comes from it is as exact as the stacks are.

use super::{Accuracy, Call, Graph, Node, Paths, Recursion, Selection};
use crate::paths::PackedNode;
use hashbrown::HashMap;
use profscope_model::profile::{Evidence, FunctionId, Part};
use std::cell::OnceCell;

/// One function at the end of one path from a root. `total` is its self cost and the totals of its children.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StackNode {
    parent: PackedNode,
    pub function: FunctionId,
    pub self_cost: i64,
    pub total: i64,
}

impl StackNode {
    pub fn parent(&self) -> Option<u32> {
        self.parent.get()
    }
}

/// A tree in depth-first order: each node is followed by all nodes below it. Siblings are different functions.
#[derive(Debug, Clone, Default)]
pub struct StackTree {
    pub nodes: Vec<StackNode>,
    /// By node: the first node after it that is not below it. As a field of the node, it would take eight bytes.
    ends: Vec<u32>,
    /// The accuracy of the stacks, leaving aside any missing outer frames, which `is_cut` covers.
    pub accuracy: Accuracy,
    /// Some stacks lack their outer frames, so all totals are lower bounds.
    pub is_cut: bool,
    /// Functions were hidden or left out of focus. Self costs are then lower bounds too if stacks are cut, because the
    /// caller that should receive a hidden function's cost may be among the missing frames.
    is_rebuilt: bool,
    /// By node: how often it was entered. Empty unless the file counts calls.
    calls: Vec<i64>,
    without_recursion: OnceCell<Box<Self>>,
}

impl StackTree {
    /// `paths` must have been made from the profile's frames.
    pub(super) fn new(selection: Selection, paths: &Paths) -> Self {
        let costs = selection
            .chosen_parts()
            .flat_map(|part| selection.measure.rows(&part.stacks, 0));
        let costs: Vec<_> = costs.collect();
        // A sum of files has call counts only if all of the files do.
        let is_counted = |part: &Part| !part.stack_calls.is_empty() || part.stacks.is_empty();
        let has_counts = selection.chosen_parts().all(is_counted);
        let counted_parts = selection.chosen_parts().filter(|_| has_counts);
        let calls = counted_parts.flat_map(|part| part.stack_calls.column(0));
        Self {
            accuracy: selection.accuracy_of_stacks(),
            is_cut: selection.profile.capabilities.has_cut_stacks,
            ..Self::with_costs(paths, costs.iter().copied(), &calls.collect::<Vec<_>>())
        }
    }

    /// The accuracy of every figure that includes what runs below a function.
    pub fn inclusive_accuracy(&self) -> Accuracy {
        self.accuracy.max(if self.is_cut {
            Accuracy::AtLeast
        } else {
            Accuracy::Exact
        })
    }

    /// The tree of those paths that lead to a cost or a call. Each cost and count is paired with a node of the paths'
    /// source.
    fn with_costs(
        paths: &Paths,
        costs: impl Iterator<Item = (usize, i64)> + Clone,
        calls: &[(usize, i64)],
    ) -> Self {
        const UNREACHED: u32 = 0;
        let targeted =
            |(source, amount): (usize, i64)| Some((paths.target(source)? as usize, amount));
        // By node of `paths`: at first only whether a cost or a call reaches it, and later its index in the new tree.
        let mut places = vec![UNREACHED; paths.nodes.len()];
        for (target, _) in costs
            .clone()
            .chain(calls.iter().copied())
            .filter_map(targeted)
        {
            places[target] = !UNREACHED;
        }
        let mut count = 0;
        for (at, node) in paths.nodes.iter().enumerate().rev() {
            if places[at] != UNREACHED {
                count += 1;
                places[node.parent().map_or(at, |parent| parent as usize)] = !UNREACHED;
            }
        }
        let mut nodes = Vec::with_capacity(count);
        for (at, node) in paths.nodes.iter().enumerate() {
            if places[at] != UNREACHED {
                places[at] = nodes.len() as u32;
                nodes.push(StackNode {
                    parent: PackedNode::new(node.parent().map(|parent| places[parent as usize])),
                    function: node.function,
                    self_cost: 0,
                    total: 0,
                });
            }
        }
        for (target, cost) in costs.filter_map(targeted) {
            let node = &mut nodes[places[target] as usize];
            node.self_cost = node.self_cost.saturating_add(cost);
        }
        let mut calls_of_nodes = vec![0i64; if calls.is_empty() { 0 } else { count }];
        for (target, calls) in calls.iter().copied().filter_map(targeted) {
            let sum = &mut calls_of_nodes[places[target] as usize];
            *sum = sum.saturating_add(calls);
        }
        let mut ends: Vec<_> = (1..=nodes.len() as u32).collect();
        for at in (0..nodes.len()).rev() {
            let total = nodes[at].total.saturating_add(nodes[at].self_cost);
            nodes[at].total = total;
            if let Some(parent) = nodes[at].parent().map(|parent| parent as usize) {
                nodes[parent].total = nodes[parent].total.saturating_add(total);
                ends[parent] = ends[parent].max(ends[at]);
            }
        }
        Self {
            nodes,
            ends,
            calls: calls_of_nodes,
            ..Self::default()
        }
    }

    /// The first node after this one that is not below it.
    pub(super) fn end(&self, node: usize) -> usize {
        self.ends[node] as usize
    }

    /// The children of a node, or the roots.
    pub fn children(&self, parent: Option<u32>) -> impl Iterator<Item = u32> {
        let (first, end) = parent.map_or((0, self.nodes.len() as u32), |parent| {
            (parent + 1, self.ends[parent as usize])
        });
        let siblings =
            std::iter::successors(Some(first), |&child| self.ends.get(child as usize).copied());
        siblings.take_while(move |&child| child < end)
    }

    /// Replaces each function by what `map` returns. One that becomes `None` leaves its self cost and its callees to
    /// its caller.
    pub(super) fn mapped(&self, map: impl Fn(FunctionId) -> Option<FunctionId>) -> Self {
        self.rebuilt(
            self.nodes.iter().map(|node| map(node.function)),
            Recursion::Kept,
        )
    }

    /// Keeps only what runs within the focus. Each stack starts at its outermost function that is in focus.
    pub(super) fn focused(&self, is_focus: impl Fn(FunctionId) -> bool) -> Self {
        let mut end_of_focus = 0;
        let shown = self.nodes.iter().zip(0..).map(|(node, at)| {
            if at >= end_of_focus && is_focus(node.function) {
                end_of_focus = self.ends[at as usize];
            }
            (at < end_of_focus).then_some(node.function)
        });
        self.rebuilt(shown, Recursion::Kept)
    }

    /// See [`Recursion::Collapsed`].
    pub(super) fn without_recursion(&self) -> &Self {
        let shown = self.nodes.iter().map(|node| Some(node.function));
        self.without_recursion
            .get_or_init(|| Box::new(self.rebuilt(shown, Recursion::Collapsed)))
    }

    /// Whether some function is on one stack twice.
    pub fn has_recursion(&self) -> bool {
        // By function: the `end` of its latest node. If another node of the function comes before that end, it lies
        // below.
        let mut ends = Vec::new();
        self.nodes.iter().zip(0..).any(|(node, at)| {
            ends.resize(ends.len().max(node.function.index() + 1), 0);
            at < std::mem::replace(&mut ends[node.function.index()], self.ends[at as usize])
        })
    }

    /// The function's nodes that have no other node of the same function above them.
    pub(super) fn outermost(&self, function: FunctionId) -> Vec<u32> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(node) = self.nodes.get(at as usize) {
            if node.function == function {
                found.push(at);
                at = self.ends[at as usize];
            } else {
                at += 1;
            }
        }
        found
    }

    /// A new tree in which each node becomes the function that `shown` gives for it, or is left out for `None`.
    pub(super) fn rebuilt(
        &self,
        shown: impl Iterator<Item = Option<FunctionId>>,
        recursion: Recursion,
    ) -> Self {
        // A node that is left out passes its cost to its caller, but not its call count.
        let mut calls = Vec::new();
        let shown = shown.enumerate().map(|(at, function)| {
            calls.extend(function.and(self.calls.get(at)).map(|&count| (at, count)));
            function
        });
        let paths = Paths::new(
            &mut self.nodes.iter().map(StackNode::parent).zip(shown),
            recursion,
        );
        let costs = self.nodes.iter().map(|node| node.self_cost).enumerate();
        Self {
            accuracy: self.accuracy,
            is_cut: self.is_cut,
            is_rebuilt: true,
            ..Self::with_costs(&paths, costs, &calls)
        }
    }

    /// For each key, the cost of the stacks on which it occurs, however often. `key_of` takes a node's index.
    pub(super) fn cost_by_key(
        &self,
        key_count: usize,
        key_of: impl Fn(usize) -> Option<usize>,
    ) -> Vec<i64> {
        let mut costs = vec![0i64; key_count];
        // By key: the `end` of the last node that was counted. A node before that end lies below it, and is counted
        // already.
        let mut counted_until = vec![0; key_count];
        for (at, node) in self.nodes.iter().enumerate() {
            if let Some(key) = key_of(at).filter(|&key| at >= counted_until[key]) {
                costs[key] = costs[key].saturating_add(node.total);
                counted_until[key] = self.ends[at] as usize;
            }
        }
        costs
    }

    pub(super) fn into_graph(self, function_count: usize, total: i64) -> Graph {
        const NO_CALL: u32 = u32::MAX;
        let inclusive =
            self.cost_by_key(function_count, |at| Some(self.nodes[at].function.index()));
        let accuracy = self.inclusive_accuracy();
        let mut nodes: Vec<_> = inclusive
            .into_iter()
            .map(|cost| Node {
                self_cost: Some(0),
                inclusive: Some(cost),
                self_accuracy: if self.is_rebuilt {
                    accuracy
                } else {
                    self.accuracy
                },
                accuracy,
                ..Node::default()
            })
            .collect();
        let mut calls = Vec::new();
        let mut call_index = HashMap::new();
        let mut call_of_node = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let callee = node.function;
            nodes[callee.index()].present = true;
            super::graph::add(&mut nodes[callee.index()].self_cost, Some(node.self_cost));
            let caller = node
                .parent()
                .map(|parent| self.nodes[parent as usize].function);
            call_of_node.push(caller.map_or(NO_CALL, |caller| {
                *call_index.entry((caller, callee)).or_insert_with(|| {
                    calls.push(Call::between(caller, callee, accuracy));
                    calls.len() as u32 - 1
                })
            }));
        }
        let call_of =
            |at: usize| (call_of_node[at] != NO_CALL).then_some(call_of_node[at] as usize);
        for (at, (node, &count)) in self.nodes.iter().zip(&self.calls).enumerate() {
            super::graph::add(&mut nodes[node.function.index()].calls, Some(count));
            if let Some(call) = call_of(at) {
                super::graph::add(&mut calls[call].count, Some(count));
            }
        }
        let costs = self.cost_by_key(calls.len(), call_of);
        for (call, cost) in calls.iter_mut().zip(costs) {
            call.cost = Some(cost);
        }
        let mut graph = Graph::indexed(Evidence::Stacks, total, nodes, calls);
        graph.stacks = Some(self);
        graph
    }
}
