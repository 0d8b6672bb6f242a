//! Routes from whole stacks.

use super::Route;
use crate::{Call, StackTree};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

pub(super) fn stack_routes(
    stacks: &StackTree,
    is_chosen: impl Fn(FunctionId) -> bool,
) -> Vec<Route> {
    struct Pair {
        caller: FunctionId,
        callee: FunctionId,
        /// The costliest node at which a path from the caller to the callee ends, not counting direct calls.
        costliest: Option<usize>,
    }
    let nodes = &stacks.nodes;
    let mut pairs = Vec::new();
    let mut numbers = HashMap::new();
    // By node: the nearest chosen function at or above it, and the pair that ends at it.
    let mut nearest = Vec::with_capacity(nodes.len());
    let mut pair_of = vec![None; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        let above: Option<FunctionId> = node.parent().and_then(|parent| nearest[parent as usize]);
        let callee = Some(node.function).filter(|&id| is_chosen(id));
        nearest.push(callee.or(above));
        let (Some(caller), Some(callee), Some(parent)) = (above, callee, node.parent()) else {
            continue;
        };
        let number = *numbers.entry((caller, callee)).or_insert_with(|| {
            pairs.push(Pair {
                caller,
                callee,
                costliest: None,
            });
            pairs.len() - 1
        });
        pair_of[at] = Some(number);
        let is_direct = nodes[parent as usize].function == caller;
        if !is_direct
            && pairs[number]
                .costliest
                .is_none_or(|other| nodes[other].total < node.total)
        {
            pairs[number].costliest = Some(at);
        }
    }
    let costs = stacks.cost_by_key(pairs.len(), |at| pair_of[at]);
    let route = |(
        Pair {
            caller,
            callee,
            costliest,
        },
        cost,
    ): (Pair, i64)| {
        let above = std::iter::successors(nodes[costliest?].parent(), |&at| {
            nodes[at as usize].parent()
        });
        let mut through: Vec<_> = above
            .map(|at| nodes[at as usize].function)
            .take_while(|&id| id != caller)
            .collect();
        through.reverse();
        let call = Call {
            cost: Some(cost),
            bridged: true,
            ..Call::between(caller, callee, stacks.inclusive_accuracy())
        };
        Some(Route { call, through })
    };
    pairs
        .into_iter()
        .zip(costs)
        .filter(|(pair, _)| pair.caller != pair.callee)
        .filter_map(route)
        .collect()
}
