//! The cost of a call within a cycle, with each stack counted once.
//!
//! A file counts such a call again at each level of recursion, which can come to many times the whole run. Those sums
//! still tell how the calls to a function divide among its callers, so each call gets that share of the callee's cost.
//!
//! gprof gives calls within a cycle no cost at all. There, a call that leads deeper into the cycle gets the cost that
//! it carries in the flow.

use super::flow::Flow;
use super::graph::sum_of_costs;
use super::{Accuracy, Call, Graph};
use profscope_model::profile::{Evidence, FunctionId};

/// Figures that were rounded one by one may add up to slightly more than their stated sum, by at most this factor.
const ROUNDING: f64 = 1.001;

impl Graph {
    /// The call with the cost to show for it, in which no stack counts twice. A function's call to itself has such a
    /// cost only if the profile has stacks.
    pub fn counted_once(&self, call: &Call) -> Call {
        match call.cost {
            _ if call.caller == call.callee && self.stacks.is_none() => Call {
                cost: None,
                ..*call
            },
            Some(nested) if call.accuracy == Accuracy::Nested => {
                let all_calls = Flow::of(self).incoming[call.callee.index()].max(1);
                let share =
                    self.likely_inclusive(call.callee) as f64 * (nested as f64 / all_calls as f64);
                let cost = nested
                    .min(share.round() as i64)
                    .min(self.likely_inclusive(call.caller));
                Call {
                    cost: Some(cost),
                    accuracy: Accuracy::Estimate,
                    ..*call
                }
            }
            None if self.is_recursive(call) && self.has_call_costs() => {
                match Flow::of(self).carried_by(call) {
                    Some(carried) => Call {
                        cost: Some(carried),
                        accuracy: Accuracy::Estimate,
                        ..*call
                    },
                    None => *call,
                }
            }
            _ => *call,
        }
    }

    /// Whether one call of a function may run within another. Membership of a cycle does not show that: the calls that
    /// make the cycle may never be on one stack. Where the file states a function's inclusive cost, as cProfile does,
    /// the calls to it tell, since they add up to more than that only if some lie within others.
    pub fn may_run_within_itself(&self, id: FunctionId) -> bool {
        let node = self.node(id);
        let is_stated = self.evidence == Evidence::Stated
            && node.accuracy == Accuracy::Exact
            && self.callers(id).all(|call| call.cost.is_some());
        let calls_nest = || match node.inclusive.filter(|_| is_stated) {
            Some(inclusive) => sum_of_costs(self.callers(id)) as f64 > ROUNDING * inclusive as f64,
            None => true,
        };
        node.calls_itself || node.cycle.is_some() && calls_nest()
    }

    /// A function's inclusive cost, or an estimate where the file gives only a lower bound.
    pub(super) fn likely_inclusive(&self, id: FunctionId) -> i64 {
        let node = self.node(id);
        match node.inclusive {
            Some(inclusive) if node.accuracy == Accuracy::Exact => inclusive,
            bound => bound.unwrap_or(0).max(Flow::of(self).weight[id.index()]),
        }
    }
}
