//! What runs within one library call.

use super::LibraryCall;
use crate::flow::Flow;
use crate::{Accuracy, Graph, StackTree};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A function with less than this share of the library call is left out.
const LEAST_SHARE: f64 = 0.01;

/// A library function's cost as far as it arises within one library call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InnerCost {
    pub function: FunctionId,
    pub inclusive: i64,
    pub self_cost: i64,
    pub accuracy: Accuracy,
}

impl Graph {
    /// The entry and the library functions beneath it, the costliest first.
    pub fn beneath(&self, call: &LibraryCall, is_own: &[bool]) -> Vec<InnerCost> {
        let mut found = match &self.stacks {
            Some(stacks) => in_stacks(stacks, call, is_own),
            None => self.by_proportion(call, is_own),
        };
        found.retain(|inner| inner.inclusive as f64 >= LEAST_SHARE * call.cost as f64);
        found.sort_by_key(|inner| {
            (
                Reverse(inner.inclusive),
                inner.function != call.entry,
                inner.function,
            )
        });
        found
    }

    /// Assumes that a function divides its cost alike for all its callers.
    fn by_proportion(&self, call: &LibraryCall, is_own: &[bool]) -> Vec<InnerCost> {
        let flow = Flow::of(self);
        let place = |id: FunctionId| (flow.rank[id.index()], id);
        let mut waiting = BTreeMap::from([(place(call.entry), call.cost as f64)]);
        let mut found = Vec::new();
        while let Some(((_, id), cost)) = waiting.pop_first() {
            let whole = flow.weight[id.index()] as f64;
            if cost < LEAST_SHARE * call.cost as f64 || whole <= 0.0 {
                continue;
            }
            let share = (cost / whole).min(1.0);
            found.push(InnerCost {
                function: id,
                inclusive: cost.round() as i64,
                self_cost: (share * self.node(id).self_cost.unwrap_or(0) as f64).round() as i64,
                accuracy: Accuracy::Estimate,
            });
            for (inner, carried) in flow.callees(id) {
                if !is_own[inner.callee.index()] {
                    *waiting.entry(place(inner.callee)).or_default() += share * carried as f64;
                }
            }
        }
        found
    }
}

fn in_stacks(stacks: &StackTree, call: &LibraryCall, is_own: &[bool]) -> Vec<InnerCost> {
    let nodes = &stacks.nodes;
    let mut is_within = Vec::<bool>::with_capacity(nodes.len());
    for node in nodes {
        let continues = |parent: u32| {
            is_within[parent as usize]
                || node.function == call.entry && nodes[parent as usize].function == call.caller
        };
        is_within.push(!is_own[node.function.index()] && node.parent().is_some_and(continues));
    }
    let within = || (0..nodes.len()).filter(|&at| is_within[at]);
    let mut totals = vec![0i64; nodes.len()];
    for at in within().rev() {
        totals[at] = totals[at].saturating_add(nodes[at].self_cost);
        if let Some(parent) = nodes[at]
            .parent()
            .filter(|&parent| is_within[parent as usize])
        {
            totals[parent as usize] = totals[parent as usize].saturating_add(totals[at]);
        }
    }
    // With each function's costs is kept the node that was last counted for it.
    let mut found = HashMap::<FunctionId, (InnerCost, Option<usize>)>::new();
    // By node: the entry's node above it. A callback may make the same library call again, within the first.
    let mut entries = vec![0u32; nodes.len()];
    for at in within() {
        let node = &nodes[at];
        let parent = node.parent().filter(|&parent| is_within[parent as usize]);
        entries[at] = parent.map_or(at as u32, |parent| entries[parent as usize]);
        let blank = InnerCost {
            function: node.function,
            inclusive: 0,
            self_cost: 0,
            accuracy: call.accuracy,
        };
        let (inner, counted) = found.entry(node.function).or_insert((blank, None));
        inner.self_cost = inner.self_cost.saturating_add(node.self_cost);
        if !counted.is_some_and(|outer| at < stacks.end(outer) && entries[outer] == entries[at]) {
            inner.inclusive = inner.inclusive.saturating_add(totals[at]).min(call.cost);
            *counted = Some(at);
        }
    }
    found.into_values().map(|(inner, _)| inner).collect()
}
