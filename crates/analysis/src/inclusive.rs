//! Completes a graph that was added up from edges: each function's calls and inclusive cost, and how exact they are.

use super::graph::{add, sum_of_costs};
use super::{Accuracy, Graph};
use profscope_model::profile::{FunctionId, Profile};

impl Graph {
    pub(super) fn count_calls(&mut self, profile: &Profile) {
        let capabilities = profile.capabilities;
        let may_lack_callers = capabilities.absent_is_unknown || profile.notes.is_incomplete();
        let uncalled_is_zero = capabilities.counts_calls && !may_lack_callers;
        let mut counted = vec![uncalled_is_zero.then_some(0); self.nodes.len()];
        for call in &self.calls {
            add(&mut counted[call.callee.index()], call.count);
        }
        for (node, counted) in self.nodes.iter_mut().zip(counted) {
            // A function that the file omits may have made further calls.
            if capabilities.omits_functions && node.calls.is_none() && counted.is_some() {
                node.calls_accuracy = Accuracy::AtLeast;
            }
            node.calls = node.calls.or(counted);
        }
    }

    /// Sets each inclusive cost to the self cost plus the calls to other functions. Within a cycle that sum counts
    /// nested calls again, so there it is used only for functions that satisfy `never_nests`. The other members get the
    /// highest lower bound that is certain.
    pub(super) fn derive_inclusive(&mut self, never_nests: impl Fn(FunctionId) -> bool) {
        let mut nests = vec![true; self.nodes.len()];
        for id in (0..self.nodes.len() as u32).map(FunctionId) {
            let node = self.node(id);
            // Skip absent nodes, which have no calls to add. They are the majority once Valgrind's caller chains are
            // joined.
            if !node.present {
                self.nodes[id.index()].inclusive = node.self_cost;
                continue;
            }
            let to_others = || self.callees(id).filter(|call| call.callee != id);
            let whole = node
                .self_cost
                .unwrap_or(0)
                .saturating_add(sum_of_costs(to_others()));
            let estimates = to_others().any(|call| call.accuracy == Accuracy::Estimate)
                || node.self_accuracy == Accuracy::Estimate;
            let (inclusive, accuracy) = match node
                .cycle
                .map(|cycle| self.cycles[cycle as usize].inclusive)
            {
                None => (whole, Accuracy::Exact),
                Some(of_cycle) if never_nests(id) && !node.calls_itself => {
                    nests[id.index()] = false;
                    (
                        if of_cycle > 0 {
                            whole.min(of_cycle)
                        } else {
                            whole
                        },
                        Accuracy::Exact,
                    )
                }
                Some(of_cycle) => {
                    let entering =
                        sum_of_costs(self.callers(id).filter(|call| !self.is_recursive(call)));
                    let certain = self.self_and_leaving(id).max(entering.min(of_cycle));
                    (
                        certain,
                        if certain == of_cycle {
                            Accuracy::Exact
                        } else {
                            Accuracy::AtLeast
                        },
                    )
                }
            };
            let node = &mut self.nodes[id.index()];
            node.inclusive = node.self_cost.map(|_| {
                if estimates && self.total > 0 {
                    inclusive.min(self.total)
                } else {
                    inclusive
                }
            });
            node.accuracy = if estimates {
                Accuracy::Estimate
            } else {
                accuracy
            };
        }
        for at in 0..self.calls.len() {
            let call = self.calls[at];
            if self.is_recursive(&call) && nests[call.caller.index()] && nests[call.callee.index()]
            {
                self.calls[at].accuracy = Accuracy::Nested;
            }
        }
    }

    /// Marks all inclusive costs and call costs as lower bounds, for a profile in which some stacks lack their outer
    /// frames.
    pub(super) fn mark_as_lower_bounds(&mut self) {
        let of_nodes = self.nodes.iter_mut().map(|node| &mut node.accuracy);
        for accuracy in of_nodes.chain(self.calls.iter_mut().map(|call| &mut call.accuracy)) {
            *accuracy = Accuracy::AtLeast.max(*accuracy);
        }
    }

    /// Sets the accuracy of inclusive costs that the file states. gprof's are estimates, because it apportions the time
    /// of callees. It also leaves out what a member of a cycle spends in the other members, so that figure is a lower
    /// bound.
    pub(super) fn qualify_stated(&mut self, accuracy: Accuracy) {
        for node in self
            .nodes
            .iter_mut()
            .filter(|node| accuracy != Accuracy::Exact && node.inclusive.is_some())
        {
            node.accuracy = match node.cycle {
                _ if node.inclusive != node.self_cost => accuracy,
                Some(_) => Accuracy::AtLeast,
                None => Accuracy::Exact,
            };
        }
    }
}
