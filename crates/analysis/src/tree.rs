//! A call tree that is expanded only as far as the user looks, because a graph can have more paths than fit in memory.

use super::flow::{Flow, apportion};
use super::{Accuracy, Call, Graph, Recursion, StackTree};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the roots to their callees.
    TopDown,
    /// From each function's self cost to its callers.
    BottomUp,
}

/// A node of a [`Tree`]. It holds all that is needed to find its children, so the tree itself stores no nodes.
#[derive(Debug, Clone, Default)]
pub struct Branch {
    pub function: FunctionId,
    /// The cost of the branch, including its children. Top-down, whatever the children do not account for is self cost.
    pub cost: i64,
    /// The cost was not apportioned: the file states it, or it comes from exact stacks.
    pub is_exact: bool,
    /// Some stacks that belong here may lack the frames that would show it.
    pub is_lower_bound: bool,
    /// The nodes of a stack tree that it stands for.
    stack_nodes: Vec<Passage>,
}

/// The cost of a branch that comes through one node of a stack tree.
#[derive(Debug, Clone, Copy)]
struct Passage {
    node: u32,
    cost: i64,
}

enum Source<'a> {
    Stacks(&'a StackTree),
    /// Each function's calls are assumed to cost the same whoever called it.
    Flow(Flow<'a>),
}

/// Gives the children of any branch on demand, from stacks where there are some and else from the graph's flow.
pub struct Tree<'a> {
    source: Source<'a>,
    direction: Direction,
}

impl<'a> Tree<'a> {
    pub fn new(graph: &'a Graph, direction: Direction) -> Self {
        Self::with_recursion(graph, direction, Recursion::Kept)
    }

    pub fn with_recursion(graph: &'a Graph, direction: Direction, recursion: Recursion) -> Self {
        let source = match (&graph.stacks, recursion) {
            (Some(stacks), Recursion::Kept) => Source::Stacks(stacks),
            (Some(stacks), Recursion::Collapsed) => Source::Stacks(stacks.without_recursion()),
            (None, _) => Source::Flow(Flow::of(graph)),
        };
        Self { source, direction }
    }

    /// All that a function costs, wherever it was called. Its children are its callees, or bottom-up its callers.
    pub fn branch_of(&self, function: FunctionId) -> Branch {
        match &self.source {
            Source::Stacks(stacks) => {
                let passage = |node: u32| Passage {
                    node,
                    cost: stacks.nodes[node as usize].total,
                };
                let stack_nodes: Vec<_> = stacks
                    .outermost(function)
                    .into_iter()
                    .map(passage)
                    .collect();
                Branch {
                    function,
                    cost: stack_nodes
                        .iter()
                        .map(|passage| passage.cost)
                        .fold(0, i64::saturating_add),
                    is_exact: stacks.accuracy == Accuracy::Exact,
                    is_lower_bound: stacks.is_cut,
                    stack_nodes,
                }
            }
            Source::Flow(flow) => Branch {
                function,
                cost: flow.graph.likely_inclusive(function),
                is_exact: flow.graph.node(function).accuracy == Accuracy::Exact,
                ..Branch::default()
            },
        }
    }

    /// For a top-down tree: tells whether a branch is a wanted function, or has one below it.
    pub fn leads_to(
        &self,
        is_wanted: &dyn Fn(FunctionId) -> bool,
    ) -> impl Fn(&Branch) -> bool + use<> {
        let mut leads;
        match &self.source {
            Source::Stacks(stacks) => {
                leads = vec![false; stacks.nodes.len()];
                for (at, node) in stacks.nodes.iter().enumerate().rev() {
                    leads[at] |= is_wanted(node.function) && node.total != 0;
                    if let Some(parent) = node.parent() {
                        leads[parent as usize] |= leads[at];
                    }
                }
            }
            Source::Flow(flow) => {
                leads = vec![false; flow.graph.nodes.len()];
                for &id in flow.order.iter().rev() {
                    let leads_on = flow
                        .callees(id)
                        .any(|(call, cost)| cost > 0 && leads[call.callee.index()]);
                    leads[id.index()] = leads_on || is_wanted(id);
                }
            }
        }
        move |branch| match &branch.stack_nodes[..] {
            [] => leads[branch.function.index()],
            passages => passages.iter().any(|passage| leads[passage.node as usize]),
        }
    }

    /// The children of a branch, or the roots. Those without cost are left out.
    pub fn children(&self, parent: Option<&Branch>) -> Vec<Branch> {
        let mut children = match (&self.source, parent) {
            (Source::Stacks(stacks), _) => self.stack_children(stacks, parent),
            (Source::Flow(flow), None) => self.flow_roots(flow),
            (Source::Flow(flow), Some(parent)) => self.flow_children(flow, parent),
        };
        children.retain(|child| child.cost != 0);
        children
    }

    fn stack_children(&self, stacks: &StackTree, parent: Option<&Branch>) -> Vec<Branch> {
        let node = |at: u32| &stacks.nodes[at as usize];
        let with_total = |at: u32| (at, node(at).total);
        let reached: Vec<(u32, i64)> = match (self.direction, parent) {
            (Direction::TopDown, None) => stacks.children(None).map(with_total).collect(),
            (Direction::TopDown, Some(parent)) => parent
                .stack_nodes
                .iter()
                .flat_map(|passage| stacks.children(Some(passage.node)))
                .map(with_total)
                .collect(),
            (Direction::BottomUp, None) => (0..)
                .zip(&stacks.nodes)
                .map(|(at, node)| (at, node.self_cost))
                .filter(|&(_, self_cost)| self_cost != 0)
                .collect(),
            (Direction::BottomUp, Some(parent)) => parent
                .stack_nodes
                .iter()
                .filter_map(|passage| Some((node(passage.node).parent()?, passage.cost)))
                .collect(),
        };
        let mut branches = Vec::new();
        let mut index = HashMap::new();
        for (at, cost) in reached {
            let function = node(at).function;
            let branch = *index.entry(function).or_insert_with(|| {
                branches.push(Branch {
                    function,
                    is_exact: stacks.accuracy == Accuracy::Exact,
                    is_lower_bound: stacks.is_cut,
                    ..Branch::default()
                });
                branches.len() - 1
            });
            branches[branch].cost = branches[branch].cost.saturating_add(cost);
            branches[branch]
                .stack_nodes
                .push(Passage { node: at, cost });
        }
        branches
    }

    fn flow_roots(&self, flow: &Flow) -> Vec<Branch> {
        let root = |function: FunctionId| {
            let node = flow.graph.node(function);
            let (cost, is_exact) = match self.direction {
                Direction::TopDown => (
                    flow.rooted[function.index()],
                    is_exact_root(flow.graph, function),
                ),
                Direction::BottomUp => (
                    node.self_cost.unwrap_or(0).max(0),
                    node.self_accuracy == Accuracy::Exact,
                ),
            };
            Branch {
                function,
                cost,
                is_exact,
                ..Branch::default()
            }
        };
        flow.graph.present().map(root).collect()
    }

    fn flow_children(&self, flow: &Flow, parent: &Branch) -> Vec<Branch> {
        let id = parent.function;
        let (calls, ending): (Vec<_>, _) = match self.direction {
            Direction::TopDown => (
                flow.callees(id).collect(),
                flow.graph.node(id).self_cost.unwrap_or(0).max(0),
            ),
            Direction::BottomUp => (flow.callers(id).collect(), flow.rooted[id.index()]),
        };
        let weights: Vec<_> = calls
            .iter()
            .map(|&(_, cost)| cost)
            .chain([ending])
            .collect();
        if weights.iter().all(|&weight| weight == 0) {
            return Vec::new();
        }
        let child = |(&(call, _), cost): (&(&Call, i64), i64)| {
            let is_measured = call.cost == Some(cost) && call.accuracy == Accuracy::Exact;
            let is_only_caller =
                self.direction == Direction::BottomUp && calls.len() == 1 && cost == parent.cost;
            let function = if self.direction == Direction::TopDown {
                call.callee
            } else {
                call.caller
            };
            let is_exact = parent.is_exact
                && (is_measured || is_only_caller)
                && !flow.graph.is_recursive(call);
            Branch {
                function,
                cost,
                is_exact,
                ..Branch::default()
            }
        };
        calls
            .iter()
            .zip(apportion(parent.cost, &weights))
            .map(child)
            .collect()
    }
}

/// What a function has without a caller is its inclusive cost less the calls to it, so all of those must be exact. The
/// first member of a cycle stands for the whole cycle, whichever member was really uncalled.
fn is_exact_root(graph: &Graph, id: FunctionId) -> bool {
    let node = graph.node(id);
    let has_exact_calls = || {
        !node.has_unsure_calls
            && graph
                .callers(id)
                .all(|call| call.caller == id || call.accuracy == Accuracy::Exact)
    };
    node.accuracy == Accuracy::Exact
        && (graph.root == Some(id) || node.cycle.is_none() && has_exact_calls())
}
