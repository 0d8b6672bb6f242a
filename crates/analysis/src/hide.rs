//! Hiding gives a function's self cost to its callers, and joins them to its callees.
//!
//! ```text
//! read  --30--+
//! self 10     +--> copy --24--> check
//! write --10--+    self 16      self 24
//! self 20
//! ```
//!
//! `read` causes three quarters of the cost of `copy`, and `write` one quarter. Hiding `copy` divides its self cost of
//! 16 and its call of 24 in that proportion:
//!
//! ```text
//! read  --18--+
//! self 22     +--> check
//! write ---6--+    self 24
//! self 24
//! ```
//!
//! The total stays 70, and every inclusive cost stays too. The new calls are called bridges. They and the new self
//! costs are estimates, since the file does not say for which caller `copy` called `check`. With one caller, or with
//! whole stacks, they are exact.

use super::bridges::{Budget, Divider};
use super::flow::{Flow, apportion};
use super::graph::{add, merged_calls};
use super::{Accuracy, Call, Graph};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// What a hidden function has to hand to its callers.
#[derive(Default)]
struct Handover {
    cost: Option<i64>,
    accuracy: Accuracy,
    /// The hidden function's calls to visible functions. Their callers are replaced when the handover is divided.
    bridges: Vec<Call>,
}

/// What one caller gets of the cost of a [`Handover`].
struct Share {
    recipient: FunctionId,
    cost: Option<i64>,
    accuracy: Accuracy,
}

impl Graph {
    /// The graph without the functions that satisfy `is_hidden`. The cost of a hidden function without a visible caller
    /// becomes [`Graph::unassigned`].
    pub fn hiding(&self, is_hidden: impl Fn(FunctionId) -> bool) -> Self {
        if let Some(stacks) = &self.stacks {
            return stacks
                .mapped(|id| (!is_hidden(id)).then_some(id))
                .into_graph(self.nodes.len(), self.total);
        }
        let flow = Flow::of(self);
        let mut nodes = self.nodes.clone();
        let mut calls: Vec<_> = self
            .calls
            .iter()
            .filter(|call| !is_hidden(call.caller) && !is_hidden(call.callee))
            .copied()
            .collect();
        let mut handovers: HashMap<FunctionId, Handover> = HashMap::new();
        let mut budget = Budget::for_calls(self.calls.len());
        for &id in flow
            .order
            .iter()
            .rev()
            .filter(|&&id| is_hidden(id) && self.node(id).present)
        {
            nodes[id.index()].present = false;
            let mut handover = handovers.remove(&id).unwrap_or_default();
            add(&mut handover.cost, self.node(id).self_cost);
            handover.accuracy = handover.accuracy.max(self.node(id).self_accuracy);
            handover
                .bridges
                .extend(self.callees(id).filter(|call| !is_hidden(call.callee)));
            let first_new = calls.len();
            for share in handover.divide(flow.callers(id).collect(), &mut budget, &mut calls) {
                if is_hidden(share.recipient) {
                    let received = handovers.entry(share.recipient).or_default();
                    add(&mut received.cost, share.cost);
                    received.accuracy = received.accuracy.max(share.accuracy);
                } else {
                    let node = &mut nodes[share.recipient.index()];
                    add(&mut node.self_cost, share.cost);
                    node.self_accuracy = node.self_accuracy.max(share.accuracy);
                }
            }
            for bridge in calls.extract_if(first_new.., |bridge| is_hidden(bridge.caller)) {
                handovers
                    .entry(bridge.caller)
                    .or_default()
                    .bridges
                    .push(bridge);
            }
        }
        if !self.cycles.is_empty() {
            for (node, _) in nodes
                .iter_mut()
                .zip(self.unsure_recipients(&flow, &is_hidden))
                .filter(|(_, unsure)| *unsure)
            {
                node.self_accuracy = Accuracy::Estimate;
            }
            for id in self.unsure_neighbours(&flow, &is_hidden) {
                nodes[id.index()].has_unsure_calls = true;
            }
            for call in calls
                .iter_mut()
                .filter(|call| call.bridged && nodes[call.caller.index()].has_unsure_calls)
            {
                call.accuracy = call.accuracy.max(Accuracy::Estimate);
                call.calls_accuracy = Accuracy::Estimate;
            }
        }
        let graph = Self::indexed(self.evidence, self.total, nodes, merged_calls(calls));
        Self {
            has_guessed_calls: budget.is_exceeded,
            root: self.root,
            ..graph
        }
    }

    /// By function: whether the self cost that it received from hidden functions is uncertain. The flow drops the calls
    /// that lead back in a cycle, so their callers receive too little and the other callers too much. That does not
    /// matter if all of the cost goes to one visible function anyway.
    fn unsure_recipients(&self, flow: &Flow, is_hidden: &impl Fn(FunctionId) -> bool) -> Vec<bool> {
        let hidden_callees = |id| {
            self.callees(id)
                .map(|call| call.callee)
                .filter(|&callee| is_hidden(callee))
        };
        // For each hidden function, up to two functions that receive its cost. Two are enough to tell one from several.
        let mut recipients = vec![[None; 2]; self.nodes.len()];
        // A hidden function that runs without a caller counts as a recipient too: it stands for the unassigned cost.
        for recipient in self
            .present()
            .filter(|&id| !is_hidden(id) || flow.rooted[id.index()] > 0)
        {
            let mut waiting: Vec<_> = if is_hidden(recipient) {
                vec![recipient]
            } else {
                hidden_callees(recipient).collect()
            };
            while let Some(id) = waiting.pop() {
                let known = &mut recipients[id.index()];
                if !known.contains(&Some(recipient)) && known[1].is_none() {
                    known[usize::from(known[0].is_some())] = Some(recipient);
                    waiting.extend(hidden_callees(id));
                }
            }
        }
        let disputed = self
            .present()
            .filter(|&id| recipients[id.index()][1].is_some() && flow.lost_a_caller(id));
        self.reached(disputed, |id| {
            self.callers(id)
                .map(|call| call.caller)
                .filter(move |_| is_hidden(id))
        })
    }

    /// The visible callers and callees of each hidden function that lost an incoming call in the flow. No bridge is
    /// made across a dropped call, so their lists of calls are uncertain.
    fn unsure_neighbours(
        &self,
        flow: &Flow,
        is_hidden: &impl Fn(FunctionId) -> bool,
    ) -> Vec<FunctionId> {
        let disputed = || {
            self.present()
                .filter(|&id| is_hidden(id) && flow.lost_a_caller(id))
        };
        let above = self.reached(disputed(), |id| {
            self.callers(id)
                .map(|call| call.caller)
                .filter(move |_| is_hidden(id))
        });
        let below = self.reached(disputed(), |id| {
            self.callees(id)
                .map(|call| call.callee)
                .filter(move |_| is_hidden(id))
        });
        let visible = |reached: Vec<bool>| {
            self.present()
                .filter(move |&id| reached[id.index()] && !is_hidden(id))
        };
        let callees: Vec<_> = visible(below).collect();
        // Without a visible callee, there is nothing to join.
        if callees.is_empty() {
            callees
        } else {
            visible(above).chain(callees).collect()
        }
    }
}

impl Handover {
    /// Returns each caller's share of the cost, and appends its shares of the bridges to `calls`.
    fn divide(
        mut self,
        callers: Vec<(&Call, i64)>,
        budget: &mut Budget,
        calls: &mut Vec<Call>,
    ) -> Vec<Share> {
        for call in &mut self.bridges {
            call.caller = FunctionId::default();
        }
        let mut bridges = merged_calls(self.bridges);
        bridges.sort_by_key(|call| std::cmp::Reverse(call.cost));
        let weights: Vec<_> = callers.iter().map(|&(_, cost)| cost).collect();
        // If the cost equals the measured costs of the incoming calls, each caller gets back exactly what its call
        // cost. The shares are then exact, even if the cost was estimated on its way up to here.
        let measured = callers.iter().try_fold(0i64, |sum, &(call, cost)| {
            sum.checked_add(cost)
                .filter(|_| call.accuracy == Accuracy::Exact && call.cost == Some(cost))
        });
        let accuracy = match callers.len() {
            _ if self.cost.is_none() || bridges.is_empty() && measured == self.cost => {
                Accuracy::Exact
            }
            1 => self.accuracy,
            _ => Accuracy::Estimate,
        };
        let share = |(&(call, _), cost): (&(&Call, i64), i64)| Share {
            recipient: call.caller,
            cost: self.cost.map(|_| cost),
            accuracy,
        };
        let shares: Vec<_> = callers
            .iter()
            .zip(apportion(self.cost.unwrap_or(0), &weights))
            .map(share)
            .collect();
        let costs: Vec<_> = bridges
            .iter()
            .map(|bridge| bridge.cost.unwrap_or(0).max(0))
            .collect();
        let mut divider = Divider::new(&weights, &costs, budget);
        calls.reserve(divider.most());
        for bridge in bridges {
            divider.go_to_next_callee();
            let [costs, counts] =
                [bridge.cost, bridge.count].map(|amount| divider.divide(amount.unwrap_or(0)));
            for ((number, cost), (_, count)) in costs.into_iter().zip(counts) {
                if cost != 0 || count != 0 || bridge.cost.is_none() {
                    let of_division = if weights.len() > 1 {
                        Accuracy::Estimate
                    } else {
                        Accuracy::Exact
                    };
                    calls.push(Call {
                        caller: shares[number].recipient,
                        callee: bridge.callee,
                        count: bridge.count.map(|_| count),
                        cost: bridge.cost.map(|_| cost),
                        accuracy: bridge.accuracy.max(of_division),
                        calls_accuracy: bridge.calls_accuracy.max(of_division),
                        bridged: true,
                    });
                }
            }
        }
        shares
    }
}
