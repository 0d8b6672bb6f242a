//! Hiding gives a function's self cost to its callers, and joins them to its callees.

use super::flow::{Flow, apportion};
use super::graph::{add, united};
use super::{Accuracy, Graph, Link};
use crate::profile::FunctionId;
use hashbrown::HashMap;

/// A hidden function joins its callers to no more than this many callees, the costliest, which keeps hiding linear.
const MOST_BRIDGES: usize = 64;

/// What a hidden function has to hand to its callers.
#[derive(Default)]
struct Estate {
    cost: Option<i64>,
    accuracy: Accuracy,
    /// Calls to visible functions. Their caller is still to be filled in.
    bridges: Vec<Link>,
}

impl Graph {
    /// The cost of a hidden function without a visible caller becomes [`Graph::unassigned`].
    pub fn hiding(&self, is_hidden: impl Fn(FunctionId) -> bool) -> Self {
        if let Some(stacks) = &self.stacks {
            return stacks.mapped(|id| (!is_hidden(id)).then_some(id)).into_graph(self.nodes.len(), self.total);
        }
        let flow = Flow::new(self, None);
        let mut nodes = self.nodes.clone();
        let mut links: Vec<_> =
            self.links.iter().filter(|link| !is_hidden(link.caller) && !is_hidden(link.callee)).copied().collect();
        let mut estates: HashMap<FunctionId, Estate> = HashMap::new();
        for &id in flow.order.iter().rev().filter(|&&id| is_hidden(id) && self.node(id).present) {
            nodes[id.index()].present = false;
            let mut estate = estates.remove(&id).unwrap_or_default();
            add(&mut estate.cost, self.node(id).own);
            estate.bridges.extend(self.callees(id).filter(|link| !is_hidden(link.callee)));
            for (heir, share) in estate.divided(flow.callers(id).collect()) {
                if is_hidden(heir) {
                    let inherited = estates.entry(heir).or_default();
                    add(&mut inherited.cost, share.cost);
                    inherited.accuracy = inherited.accuracy.max(share.accuracy);
                    inherited.bridges.extend(share.bridges);
                } else {
                    let node = &mut nodes[heir.index()];
                    add(&mut node.own, share.cost);
                    node.own_accuracy = node.own_accuracy.max(share.accuracy);
                    links.extend(share.bridges);
                }
            }
        }
        Self::indexed(self.evidence, self.total, nodes, united(links.into_iter()))
    }
}

impl Estate {
    fn divided(self, callers: Vec<(&Link, i64)>) -> Vec<(FunctionId, Self)> {
        let mut bridges = united(self.bridges.into_iter().map(|link| Link { caller: FunctionId::default(), ..link }));
        bridges.sort_by_key(|link| std::cmp::Reverse(link.cost));
        bridges.truncate(MOST_BRIDGES);
        let weights: Vec<_> = callers.iter().map(|&(_, cost)| cost).collect();
        // When all of each call's cost is handed back, nothing is guessed, however it was handed up to here.
        let measured = callers.iter().try_fold(0i64, |sum, &(link, cost)| {
            sum.checked_add(cost).filter(|_| link.accuracy == Accuracy::Exact && link.cost == Some(cost))
        });
        let accuracy = match callers.len() {
            _ if self.cost.is_none() || bridges.is_empty() && measured == self.cost => Accuracy::Exact,
            1 => self.accuracy,
            _ => Accuracy::Estimate,
        };
        let share = |(&(link, _), cost): (&(&Link, i64), i64)| {
            (link.caller, Self { cost: self.cost.map(|_| cost), accuracy, bridges: Vec::new() })
        };
        let mut shares: Vec<_> = callers.iter().zip(apportion(self.cost.unwrap_or(0), &weights)).map(share).collect();
        for bridge in bridges {
            let amounts =
                apportion(bridge.cost.unwrap_or(0), &weights).zip(apportion(bridge.calls.unwrap_or(0), &weights));
            for ((caller, share), (cost, calls)) in shares.iter_mut().zip(amounts) {
                if cost != 0 || calls != 0 || bridge.cost.is_none() {
                    let accuracy =
                        bridge.accuracy.max(if weights.len() > 1 { Accuracy::Estimate } else { Accuracy::Exact });
                    let (cost, calls) = (bridge.cost.map(|_| cost), bridge.calls.map(|_| calls));
                    share.bridges.push(Link {
                        caller: *caller,
                        callee: bridge.callee,
                        calls,
                        cost,
                        accuracy,
                        bridged: true,
                    });
                }
            }
        }
        shares
    }
}
