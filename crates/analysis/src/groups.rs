//! The cost of sets of functions, counting nothing twice.

use super::adjacency::Adjacency;
use super::flow::Flow;
use super::graph::add;
use super::{Accuracy, Graph};
use profscope_model::components::components;
use profscope_model::profile::FunctionId;

/// A group that calls out and is then entered again needs its own pass over the graph. The costliest such groups get a
/// pass until this many steps are spent; the others get only a lower bound.
const STEP_BUDGET: usize = 12_000_000;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct GroupCost {
    pub members: u32,
    pub self_cost: Option<i64>,
    pub self_accuracy: Accuracy,
    /// The cost while any member is running or waiting for a call.
    pub inclusive: Option<i64>,
    pub accuracy: Accuracy,
    /// The number of calls to members from outside the group.
    pub calls: Option<i64>,
    pub calls_accuracy: Accuracy,
}

/// `group_of` is by function, and each of its values is below `count`.
pub fn group_costs(graph: &Graph, group_of: &[u32], count: usize) -> Vec<GroupCost> {
    let of = |id: FunctionId| group_of[id.index()] as usize;
    let mut groups = vec![GroupCost::default(); count];
    for id in graph.present() {
        let node = graph.node(id);
        let group = &mut groups[of(id)];
        group.members += 1;
        add(&mut group.self_cost, node.self_cost);
        group.self_accuracy = group.self_accuracy.max(node.self_accuracy);
    }
    if let Some(stacks) = &graph.stacks {
        let costs = stacks.cost_by_key(count, |at| Some(of(stacks.nodes[at].function)));
        for (group, cost) in groups.iter_mut().zip(costs) {
            group.inclusive = group.self_cost.map(|_| cost);
            group.accuracy = group.self_accuracy.max(stacks.inclusive_accuracy());
        }
        return groups;
    }
    if !graph.has_call_costs() {
        return groups;
    }
    for group in &mut groups {
        group.inclusive = group.self_cost;
        group.accuracy = group.self_accuracy;
    }
    for id in graph
        .present()
        .filter(|&id| graph.node(id).has_unsure_calls)
    {
        let group = &mut groups[of(id)];
        group.accuracy = Accuracy::Estimate;
        group.calls_accuracy = Accuracy::Estimate;
    }
    let crossing: Vec<_> = graph
        .calls
        .iter()
        .filter(|call| of(call.caller) != of(call.callee))
        .collect();
    for call in &crossing {
        let callee = &mut groups[of(call.callee)];
        add(&mut callee.calls, call.count);
        callee.calls_accuracy = callee.calls_accuracy.max(call.calls_accuracy);
        let caller = &mut groups[of(call.caller)];
        add(&mut caller.inclusive, call.cost);
        caller.accuracy = caller.accuracy.max(call.accuracy).min(Accuracy::Estimate);
    }
    // A group's inclusive cost is its self cost plus the calls that leave it, unless one of those calls leads back into
    // the group. Find the groups for which that can happen: those in a cycle of groups.
    let leaving = Adjacency::new(
        count,
        &Vec::from_iter(crossing.iter().map(|call| of(call.caller) as u32)),
    );
    let component = components(count, |group| {
        leaving
            .of(group)
            .iter()
            .map(|&call| of(crossing[call as usize].callee))
    })
    .of;
    let mut reentered: Vec<_> = crossing
        .iter()
        .filter(|call| component[of(call.caller)] == component[of(call.callee)])
        .map(|call| of(call.caller))
        .collect();
    reentered.sort();
    reentered.dedup();
    if !reentered.is_empty() {
        settle_reentered(graph, &of, reentered, &mut groups);
    }
    for group in groups
        .iter_mut()
        .filter(|group| group.accuracy != Accuracy::Exact && graph.total > 0)
    {
        group.inclusive = group.inclusive.min(Some(graph.total));
    }
    groups
}

fn settle_reentered(
    graph: &Graph,
    of: &impl Fn(FunctionId) -> usize,
    mut reentered: Vec<usize>,
    groups: &mut [GroupCost],
) {
    let mut at_least: Vec<_> = groups.iter().map(|group| group.self_cost).collect();
    for id in graph.present() {
        at_least[of(id)] = at_least[of(id)].max(graph.node(id).inclusive);
    }
    reentered.sort_by_key(|&group| std::cmp::Reverse(at_least[group]));
    let flow = Flow::of(graph);
    let passes = STEP_BUDGET / (graph.nodes.len() + graph.calls.len());
    for (rank, index) in reentered.into_iter().enumerate() {
        let group = &mut groups[index];
        if at_least[index] >= group.inclusive
            || at_least[index] >= Some(graph.total)
            || rank >= passes
        {
            let is_certain = !graph.has_guessed_calls
                && at_least[index] >= group.inclusive.min(Some(graph.total));
            group.accuracy = if is_certain {
                group.self_accuracy
            } else {
                Accuracy::AtLeast
            };
            group.inclusive = at_least[index];
            continue;
        }
        // Add up the cost that enters the group from callers that are not themselves running within the group.
        let shares = flow.shares_within(|id| of(id) == index);
        let mut inclusive = 0.0;
        let mut is_exact = group.accuracy == Accuracy::Exact;
        for id in graph.present().filter(|&id| of(id) == index) {
            inclusive += flow.rooted[id.index()] as f64;
            is_exact &= graph.node(id).cycle.is_none();
            for (call, cost) in flow.callers(id) {
                let share = shares[call.caller.index()].unwrap_or(0.0);
                inclusive += cost as f64 * (1.0 - share);
                is_exact &=
                    (share == 0.0 || share == 1.0) && graph.node(call.caller).cycle.is_none();
            }
        }
        group.inclusive = Some(inclusive.round() as i64).max(at_least[index]);
        group.accuracy = if is_exact {
            Accuracy::Exact
        } else {
            Accuracy::Estimate
        };
    }
}
