//! Focusing keeps only the cost that arises within one function, or within any of several.
//!
//! ```text
//! read  --30--+
//! self 10     +--> copy --24--> check
//! write --10--+    self 16      self 24
//! self 20
//! ```
//!
//! Focusing on `read` drops `write`, and keeps the three quarters of `copy` that `read` causes:
//!
//! ```text
//! read --30--> copy --18--> check
//! self 10      self 12      self 18
//! ```
//!
//! The inclusive cost of `copy`, 30, is exact, because the file measured that call. How it divides into 12 and 18 is an
//! estimate, except with whole stacks. The total stays 70, so percentages mean what they did before.

mod cycle;

use super::flow::Flow;
use super::{Accuracy, Call, Graph};
use profscope_model::profile::FunctionId;

impl Graph {
    /// The graph of the cost that arises within the functions that satisfy `is_focus`. Without stacks, the file does
    /// not say which of a shared callee's own calls were made for which caller, so those calls are apportioned.
    pub fn focused(&self, is_focus: impl Fn(FunctionId) -> bool) -> Self {
        if let Some(stacks) = &self.stacks {
            return stacks
                .focused(is_focus)
                .into_graph(self.nodes.len(), self.total);
        }
        let members: Vec<_> = self.present().filter(|&id| is_focus(id)).collect();
        let flow = Flow::led_by(
            self,
            members
                .iter()
                .copied()
                .max_by_key(|&id| self.node(id).inclusive),
        );
        let root = if let [only] = members[..] {
            Some(only)
        } else {
            None
        };
        let within_cycle = root.map(|root| self.shares_of_cycle_within(root, &flow.order));
        let mut shares = flow.shares_from(|id| match &within_cycle {
            _ if is_focus(id) => Some(1.0),
            shares => shares.as_ref()?.get(&id).copied(),
        });
        let is_possible = |call: &&Call| root.is_none_or(|root| !self.is_beyond(call, root));
        // The flow drops calls within cycles, so which functions can be inside or outside the focus is worked out from
        // the whole graph.
        let callees = |id| {
            self.callees(id)
                .map(|call| call.callee)
                .filter(|&callee| !is_focus(callee))
        };
        let may_be_inside = self.reached(members, |id| {
            self.callees(id).filter(is_possible).map(|call| call.callee)
        });
        for (share, _) in shares.iter_mut().zip(&may_be_inside).filter(|each| !each.1) {
            *share = None;
        }
        let is_entry = |&id: &FunctionId| {
            !is_focus(id) && (shares[id.index()].is_none() || flow.rooted[id.index()] > 0)
        };
        let may_be_outside = self.reached(self.present().filter(is_entry), callees);
        let is_whole = |id: FunctionId| !may_be_outside[id.index()];
        // A function that only a dropped call leads to is still listed, with an estimate of nothing.
        let share_of =
            |id: FunctionId| shares[id.index()].or(may_be_inside[id.index()].then_some(0.0));
        let scaled = |id: FunctionId, value: Option<i64>| match share_of(id) {
            Some(share) if share < 1.0 => value.map(|value| (value as f64 * share).round() as i64),
            _ => value,
        };
        let is_inside = |id: FunctionId| share_of(id).is_some();
        let scaled_call = |call: &Call| {
            let of_division = if is_whole(call.caller) {
                Accuracy::Exact
            } else {
                Accuracy::Estimate
            };
            Call {
                count: scaled(call.caller, call.count),
                cost: scaled(call.caller, call.cost),
                accuracy: call.accuracy.max(of_division),
                calls_accuracy: of_division,
                ..*call
            }
        };
        let calls = self
            .calls
            .iter()
            .filter(|call| is_inside(call.caller) && is_inside(call.callee) && is_possible(call))
            .map(scaled_call);
        let mut graph = Self::indexed(
            self.evidence,
            self.total,
            self.nodes.clone(),
            calls.collect(),
        );
        for id in self.present() {
            let mut node = *graph.node(id);
            node.present = is_inside(id);
            if node.present && !is_whole(id) && self.has_call_costs() {
                let from_inside = || {
                    self.callers(id)
                        .filter(|call| may_be_inside[call.caller.index()])
                };
                // The inclusive cost stays exact if each caller inside the focus lies wholly inside it. The file
                // measured those calls, so it does not matter that the callee has other callers outside.
                let is_measured = self.node(id).cycle.is_none()
                    && from_inside()
                        .all(|call| call.accuracy == Accuracy::Exact && is_whole(call.caller));
                let accuracy = if is_measured {
                    node.accuracy
                } else {
                    Accuracy::Estimate
                };
                let is_leaf = node.self_cost == node.inclusive;
                node.self_cost = scaled(id, node.self_cost);
                node.inclusive = scaled(id, node.inclusive);
                node.calls = graph
                    .callers(id)
                    .map(|call| call.count)
                    .reduce(|sum, calls| Some(sum?.saturating_add(calls?)))
                    .flatten();
                node.calls_accuracy = if from_inside().all(|call| is_whole(call.caller)) {
                    Accuracy::Exact
                } else {
                    Accuracy::Estimate
                };
                node.self_accuracy = if is_leaf {
                    accuracy
                } else {
                    Accuracy::Estimate
                };
                node.accuracy = accuracy;
            }
            graph.nodes[id.index()] = node;
        }
        let mut focused = Self::indexed(self.evidence, self.total, graph.nodes, graph.calls);
        for node in &mut focused.nodes {
            if !node.present {
                node.self_cost = None;
            }
        }
        focused.root = root;
        focused
    }
}
