//! How much of each member of a cycle runs within the member that is in focus.
//!
//! A cycle can hold most of a program. Python's `exec` runs both the script and each import, so every function that
//! imports something is in one cycle with `main`. Yet hardly anything of `main` runs within such a function. The costs
//! of the calls tell: a member is within the focus as far as the calls that it gets come from there.

use crate::graph::sum_of_costs;
use crate::{Accuracy, Call, Graph};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// Each round follows the calls of the cycle once. The ratios settle long before the amounts do.
const ROUNDS: usize = 20;
/// How often the shares are rescaled towards the wanted sum. No share may exceed 1, so one scaling can fall short.
const SCALINGS: usize = 10;

/// How much of a member's cost has been traced back so far, as shares of it.
#[derive(Clone, Copy, Default)]
struct Traced {
    to_focus: f64,
    to_elsewhere: f64,
}

impl Traced {
    fn share(self) -> f64 {
        if self.to_focus > 0.0 {
            self.to_focus / (self.to_focus + self.to_elsewhere)
        } else {
            0.0
        }
    }
}

impl Graph {
    /// Whether the call cannot have been made within `focus`: it was made only once, and costs more than all of
    /// `focus`.
    pub(super) fn is_beyond(&self, call: &Call, focus: FunctionId) -> bool {
        let node = self.node(focus);
        let is_measured = call.accuracy != Accuracy::Estimate && node.accuracy == Accuracy::Exact;
        let is_costlier =
            matches!((call.cost, node.inclusive), (Some(call), Some(all)) if call > all);
        is_measured && call.count == Some(1) && is_costlier && call.caller != focus
    }

    /// For the other members of the cycle of `focus`: the share of their cost that arises within it. It is empty unless
    /// the file gives the inclusive cost of the focus, which the shares then add up to. `order` has callers first.
    pub(super) fn shares_of_cycle_within(
        &self,
        focus: FunctionId,
        order: &[FunctionId],
    ) -> HashMap<FunctionId, f64> {
        let node = self.node(focus);
        let (Some(cycle), Some(inclusive), Accuracy::Exact) =
            (node.cycle, node.inclusive, node.accuracy)
        else {
            return HashMap::new();
        };
        let is_other_member = |&id: &FunctionId| id != focus && self.node(id).cycle == Some(cycle);
        let members: Vec<_> = order.iter().copied().filter(is_other_member).collect();
        let mut traced = vec![Traced::default(); self.nodes.len()];
        traced[focus.index()].to_focus = 1.0;
        for _ in 0..ROUNDS {
            for &id in &members {
                traced[id.index()] = self.traced_from_callers(id, focus, &traced);
            }
        }

        let own_cost = |&id: &FunctionId| self.self_and_leaving(id) as f64;
        let costs: Vec<_> = members.iter().map(own_cost).collect();
        let mut shares: Vec<_> = members
            .iter()
            .map(|id| traced[id.index()].share())
            .collect();
        let wanted = (inclusive as f64 - own_cost(&focus)).max(0.0);
        for _ in 0..SCALINGS {
            let sum: f64 = shares
                .iter()
                .zip(&costs)
                .map(|(share, cost)| share * cost)
                .sum();
            for share in shares.iter_mut().filter(|_| sum > 0.0) {
                *share = (*share * wanted / sum).min(1.0);
            }
        }
        members.into_iter().zip(shares).collect()
    }

    fn traced_from_callers(&self, id: FunctionId, focus: FunctionId, traced: &[Traced]) -> Traced {
        let calls = || self.callers(id).filter(|call| call.caller != id);
        let called = sum_of_costs(calls());
        let whole = called.max(self.node(id).inclusive.unwrap_or(0)).max(1) as f64;
        // Cost that the function has beyond its incoming calls has no caller, so it does not come from the focus.
        let mut sum = Traced {
            to_focus: 0.0,
            to_elsewhere: (whole - called as f64) / whole,
        };
        for call in calls() {
            let part = call.cost.unwrap_or(0).max(0) as f64 / whole;
            if self.is_recursive(call) && !self.is_beyond(call, focus) {
                let caller = traced[call.caller.index()];
                sum.to_focus += part * caller.to_focus;
                sum.to_elsewhere += part * caller.to_elsewhere;
            } else {
                sum.to_elsewhere += part;
            }
        }
        sum
    }
}
