//! The call graph: its nodes and calls, its cycles, and the ways to walk it.

use super::StackTree;
use super::adjacency::Adjacency;
use super::flow::Weights;
use hashbrown::HashMap;
use profscope_model::components::{Components, components};
use profscope_model::profile::{Evidence, FunctionId};
use std::cell::OnceCell;
use std::rc::Rc;

/// How far a figure can be trusted, from most to least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accuracy {
    #[default]
    Exact,
    /// The file does not hold the true figure, which is this or more.
    AtLeast,
    Estimate,
    /// The cost of recursive calls, in which each level counts those below it again.
    Nested,
}

impl Accuracy {
    /// The accuracy of a difference between such figures. That of two lower bounds is no bound, so whatever is not
    /// exact is an estimate.
    pub fn of_difference(self) -> Self {
        match self {
            Self::Exact => Self::Exact,
            _ => Self::Estimate,
        }
    }
}

/// The figures of one function. `None` is unknown, which is not 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Node {
    /// The function occurs in the chosen parts, and is not hidden, out of focus or joined into another recursion level.
    pub present: bool,
    pub self_cost: Option<i64>,
    pub inclusive: Option<i64>,
    /// How often the function was called, recursive calls included. For a loop, how often it was entered.
    pub calls: Option<i64>,
    pub self_accuracy: Accuracy,
    pub accuracy: Accuracy,
    pub calls_accuracy: Accuracy,
    /// Calls to or from the function pass through hidden members of a cycle. Its list of calls may therefore lack some,
    /// or hold some that belong to other functions.
    pub has_unsure_calls: bool,
    /// Into [`Graph::cycles`].
    pub cycle: Option<u32>,
    pub calls_itself: bool,
}

/// All calls from one function to another. `None` is unknown, which is not 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Call {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// How often the call was made.
    pub count: Option<i64>,
    pub cost: Option<i64>,
    pub accuracy: Accuracy,
    /// The accuracy of `count`. A count is exact even where the cost is not, unless hiding or focusing has divided it.
    pub calls_accuracy: Accuracy,
    /// The caller does not call the callee directly, but through hidden functions.
    pub bridged: bool,
}

impl Call {
    /// A direct call, as yet without a count or a cost.
    pub fn between(caller: FunctionId, callee: FunctionId, accuracy: Accuracy) -> Self {
        Self {
            caller,
            callee,
            count: None,
            cost: None,
            accuracy,
            calls_accuracy: Accuracy::Exact,
            bridged: false,
        }
    }
}

/// Two or more functions that reach each other.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cycle {
    pub members: Vec<FunctionId>,
    /// The members' self costs and the calls that leave the cycle.
    pub inclusive: i64,
}

/// The call graph of one selection, with one cost for each function and call. Tables and pictures are made from it,
/// whatever the file's evidence.
///
/// It has a node for every function of the profile, present or not, so a [`FunctionId`] means the same before and after
/// joining, hiding and focusing. No two calls join the same caller and callee.
#[derive(Debug, Clone, Default)]
pub struct Graph {
    pub evidence: Evidence,
    /// The cost that counts as 100%. It does not change when functions are hidden or out of focus.
    pub total: i64,
    /// The time in which the program did nothing, in the unit of the costs. It is no part of the total. Only the caller
    /// that makes a graph knows it, so hiding and focusing do not keep it.
    pub idle: i64,
    /// By function.
    pub nodes: Vec<Node>,
    pub calls: Vec<Call>,
    /// The costliest first.
    pub cycles: Vec<Cycle>,
    pub stacks: Option<StackTree>,
    /// There were too many calls through hidden functions to join each caller to each callee, so the `bridges` module
    /// has guessed which of them belong together.
    pub has_guessed_calls: bool,
    /// The function in focus. All cost arises within it, even if it is in a cycle.
    pub(super) root: Option<FunctionId>,
    pub(super) topology: Rc<Topology>,
    /// The weights of the graph's flow, cached on first use. The graph must not change after that.
    pub(super) weights: OnceCell<Rc<Weights>>,
}

/// Who calls whom, whatever the costs.
#[derive(Debug, Default)]
pub struct Topology {
    pub(super) components: Components,
    outgoing: Adjacency,
    incoming: Adjacency,
    /// By function, for the members of cycles.
    pub(super) first_levels: OnceCell<Vec<bool>>,
}

impl Topology {
    pub(super) fn members_of_components(&self) -> Adjacency {
        Adjacency::new(self.components.count, &self.components.of)
    }

    pub(super) fn new(node_count: usize, calls: &[Call]) -> Rc<Self> {
        let (callers, callees): (Vec<_>, Vec<_>) = calls
            .iter()
            .map(|call| (call.caller.0, call.callee.0))
            .unzip();
        let outgoing = Adjacency::new(node_count, &callers);
        let incoming = Adjacency::new(node_count, &callees);
        let components = components(node_count, |node| {
            outgoing
                .of(node)
                .iter()
                .map(|&call| callees[call as usize] as usize)
        });
        Rc::new(Self {
            components,
            outgoing,
            incoming,
            first_levels: OnceCell::new(),
        })
    }
}

pub(super) fn add(sum: &mut Option<i64>, more: Option<i64>) {
    *sum = more
        .map(|more| more.saturating_add(sum.unwrap_or(0)))
        .or(*sum);
}

pub(super) fn sum_of_costs<'a>(calls: impl Iterator<Item = &'a Call>) -> i64 {
    calls.fold(0, |sum, call| sum.saturating_add(call.cost.unwrap_or(0)))
}

/// Adds up the calls that join the same two functions.
pub(super) fn merged_calls(mut calls: Vec<Call>) -> Vec<Call> {
    let mut index = HashMap::with_capacity(calls.len());
    for at in 0..calls.len() {
        let (call, end) = (calls[at], index.len());
        let place = *index.entry((call.caller, call.callee)).or_insert(end);
        let known = &mut calls[place];
        if place == end {
            *known = call;
        } else {
            add(&mut known.count, call.count);
            add(&mut known.cost, call.cost);
            known.accuracy = known.accuracy.max(call.accuracy);
            known.calls_accuracy = known.calls_accuracy.max(call.calls_accuracy);
            known.bridged &= call.bridged;
        }
    }
    calls.truncate(index.len());
    calls
}

impl Graph {
    /// Makes a graph from its nodes and calls, indexing each function's calls and finding the cycles. No cost changes.
    pub(super) fn indexed(
        evidence: Evidence,
        total: i64,
        nodes: Vec<Node>,
        calls: Vec<Call>,
    ) -> Self {
        Self::with_topology(
            Topology::new(nodes.len(), &calls),
            evidence,
            total,
            nodes,
            calls,
        )
    }

    pub(super) fn with_topology(
        topology: Rc<Topology>,
        evidence: Evidence,
        total: i64,
        mut nodes: Vec<Node>,
        calls: Vec<Call>,
    ) -> Self {
        for node in &mut nodes {
            node.cycle = None;
            node.calls_itself = false;
        }
        for call in calls.iter().filter(|call| call.caller == call.callee) {
            nodes[call.caller.index()].calls_itself = true;
        }
        let mut graph = Self {
            evidence,
            total,
            nodes,
            calls,
            topology,
            ..Self::default()
        };
        graph.find_cycles();
        graph
    }

    fn find_cycles(&mut self) {
        if self.topology.components.count == self.nodes.len() {
            return;
        }
        let members = self.topology.members_of_components();
        for members in (0..self.topology.components.count)
            .map(|component| members.of(component))
            .filter(|members| members.len() > 1)
        {
            let members: Vec<_> = members.iter().map(|&member| FunctionId(member)).collect();
            let inclusive = members.iter().fold(0, |sum, &member| {
                self.self_and_leaving(member).saturating_add(sum)
            });
            self.cycles.push(Cycle { members, inclusive });
        }
        self.cycles
            .sort_by_key(|cycle| std::cmp::Reverse(cycle.inclusive));
        for (number, cycle) in self.cycles.iter().enumerate() {
            for member in &cycle.members {
                self.nodes[member.index()].cycle = Some(number as u32);
            }
        }
    }

    pub(super) fn self_and_leaving(&self, id: FunctionId) -> i64 {
        let leaving = sum_of_costs(self.callees(id).filter(|call| !self.is_recursive(call)));
        leaving.saturating_add(self.node(id).self_cost.unwrap_or(0))
    }

    /// By function: whether it is one of `starts`, or `next` leads to it from one.
    pub(super) fn reached<I: Iterator<Item = FunctionId>>(
        &self,
        starts: impl IntoIterator<Item = FunctionId>,
        next: impl Fn(FunctionId) -> I,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut waiting = Vec::from_iter(starts);
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                waiting.extend(next(id));
            }
        }
        reached
    }

    /// By function: whether it is `start`, or is called by it directly or through others.
    pub fn reached_from(&self, start: FunctionId) -> Vec<bool> {
        self.reached([start], |id| self.callees(id).map(|call| call.callee))
    }

    /// Whether the callee leads back to the caller.
    pub fn is_recursive(&self, call: &Call) -> bool {
        self.topology.components.of[call.caller.index()]
            == self.topology.components.of[call.callee.index()]
    }

    pub fn node(&self, id: FunctionId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn present(&self) -> impl Iterator<Item = FunctionId> {
        self.nodes
            .iter()
            .zip(0..)
            .filter(|(node, _)| node.present)
            .map(|(_, id)| FunctionId(id))
    }

    pub fn callees(&self, id: FunctionId) -> impl Iterator<Item = &Call> {
        self.calls_from(id)
            .iter()
            .map(|&call| &self.calls[call as usize])
    }

    pub fn call(&self, caller: FunctionId, callee: FunctionId) -> Option<&Call> {
        self.callees(caller).find(|call| call.callee == callee)
    }

    pub fn callers(&self, id: FunctionId) -> impl Iterator<Item = &Call> {
        self.calls_to(id)
            .iter()
            .map(|&call| &self.calls[call as usize])
    }

    pub(super) fn calls_from(&self, id: FunctionId) -> &[u32] {
        self.topology.outgoing.of(id.index())
    }

    pub(super) fn calls_to(&self, id: FunctionId) -> &[u32] {
        self.topology.incoming.of(id.index())
    }

    /// The part of the total that no present function has as self cost.
    pub fn unassigned(&self) -> i64 {
        self.nodes
            .iter()
            .filter(|node| node.present)
            .fold(self.total, |rest, node| {
                rest.saturating_sub(node.self_cost.unwrap_or(0))
            })
    }

    /// Whether cost can be followed from caller to callee, as a tree or a flame graph needs.
    pub fn has_call_costs(&self) -> bool {
        self.stacks.is_some() || self.calls.iter().any(|call| call.cost.is_some())
    }

    /// The same graph among `count` functions, with `ids` giving each present function its new and distinct id.
    pub fn renumbered(&self, ids: &[FunctionId], count: usize) -> Self {
        let mut nodes = vec![Node::default(); count];
        for id in self.present() {
            nodes[ids[id.index()].index()] = *self.node(id);
        }
        let calls = self.calls.iter().map(|call| Call {
            caller: ids[call.caller.index()],
            callee: ids[call.callee.index()],
            ..*call
        });
        let stacks = self
            .stacks
            .as_ref()
            .map(|stacks| stacks.mapped(|id| Some(ids[id.index()])));
        Self {
            stacks,
            ..Self::indexed(self.evidence, self.total, nodes, calls.collect())
        }
    }
}
