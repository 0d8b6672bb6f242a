//! The cost of a call within a cycle, with each stack counted once.
//!
//! A file adds such a call up again at each level of recursion, which can come to many times the whole run. Those sums
//! still tell how a function's calls divide among its callers, so each call gets that share of the callee's cost.
//! gprof gives such calls no cost at all. Those that lead deeper into the cycle get what lies below them.

use super::flow::Flow;
use super::{Accuracy, Graph, Link};
use profscope_model::profile::FunctionId;

impl Graph {
    /// The link as it is shown. A function's call to itself has no cost to show, except from stacks.
    pub fn counted_once(&self, link: &Link) -> Link {
        match link.cost {
            _ if link.caller == link.callee && self.stacks.is_none() => Link {
                cost: None,
                ..*link
            },
            Some(nested) if link.accuracy == Accuracy::Nested => {
                let all_calls = Flow::of(self).incoming[link.callee.index()].max(1);
                let share =
                    self.likely_inclusive(link.callee) as f64 * (nested as f64 / all_calls as f64);
                let cost = nested
                    .min(share.round() as i64)
                    .min(self.likely_inclusive(link.caller));
                Link {
                    cost: Some(cost),
                    accuracy: Accuracy::Estimate,
                    ..*link
                }
            }
            None if self.is_recursive(link) && self.has_call_costs() => {
                match Flow::of(self).carried_by(link) {
                    Some(carried) => Link {
                        cost: Some(carried),
                        accuracy: Accuracy::Estimate,
                        ..*link
                    },
                    None => *link,
                }
            }
            _ => *link,
        }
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
