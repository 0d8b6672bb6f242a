//! Charges each library function's self cost to the last own function on the way to it.
//!
//! ```text
//! enrich (own) -> apply -> categorise (own) -> search -> compile
//! ```
//!
//! The self cost of `apply` goes to the call from `enrich`. That of `search` and `compile` goes to the call from
//! `categorise`. So no cost is charged twice, even where a library calls back into own code.

use crate::flow::{Flow, apportion};
use crate::{Accuracy, Graph, StackTree};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// How often cost may go round a cycle of library functions. What is left then takes only calls that lead out of it.
const MOST_ROUNDS: usize = 12;

/// What the calls from one own function to one entry cost, without any own code that they call back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LibraryCall {
    pub caller: FunctionId,
    pub entry: FunctionId,
    pub cost: i64,
    pub accuracy: Accuracy,
}

#[derive(Debug, Default)]
pub struct Charges {
    /// Sorted by caller, and for each caller with the costliest first.
    calls: Vec<LibraryCall>,
    /// The self cost of library functions that run beneath no own function.
    outside: i64,
}

#[derive(Default)]
struct Ledger {
    calls: Vec<LibraryCall>,
    index: HashMap<(FunctionId, FunctionId), usize>,
}

impl Ledger {
    fn place(&mut self, caller: FunctionId, entry: FunctionId) -> usize {
        *self.index.entry((caller, entry)).or_insert_with(|| {
            self.calls.push(LibraryCall {
                caller,
                entry,
                cost: 0,
                accuracy: Accuracy::Exact,
            });
            self.calls.len() - 1
        })
    }

    fn add(&mut self, place: usize, cost: i64, accuracy: Accuracy) {
        let call = &mut self.calls[place];
        call.cost = call.cost.saturating_add(cost);
        call.accuracy = call.accuracy.max(accuracy);
    }

    fn charge(&mut self, caller: FunctionId, entry: FunctionId, cost: i64, accuracy: Accuracy) {
        let place = self.place(caller, entry);
        self.add(place, cost, accuracy);
    }
}

impl Charges {
    pub fn all(&self) -> &[LibraryCall] {
        &self.calls
    }

    /// The library calls of one own function, the costliest first.
    pub fn of(&self, caller: FunctionId) -> &[LibraryCall] {
        let start = self.calls.partition_point(|call| call.caller < caller);
        let length = self.calls[start..]
            .iter()
            .take_while(|call| call.caller == caller)
            .count();
        &self.calls[start..start + length]
    }

    /// An own function's self cost and the cost of its library calls.
    pub fn cost_of(&self, graph: &Graph, id: FunctionId) -> i64 {
        let node = graph.node(id);
        let self_cost = node.self_cost.filter(|_| node.present).unwrap_or(0);
        let costs = self.of(id).iter().map(|call| call.cost);
        costs.fold(self_cost, i64::saturating_add)
    }

    /// The accuracy of [`Self::cost_of`].
    pub fn accuracy_of(&self, graph: &Graph, id: FunctionId) -> Accuracy {
        let of_calls = self.of(id).iter().map(|call| call.accuracy);
        of_calls.fold(graph.node(id).self_accuracy, Accuracy::max)
    }

    /// The cost that runs beneath no own function.
    pub fn outside(&self) -> i64 {
        self.outside
    }
}

impl Graph {
    /// `is_own` is by function.
    pub fn charges(&self, is_own: &[bool]) -> Charges {
        let mut ledger = Ledger::default();
        let in_libraries = || self.present().filter(|id| !is_own[id.index()]);
        match &self.stacks {
            _ if in_libraries().next().is_none() => {}
            Some(stacks) => charge_stacks(stacks, is_own, &mut ledger),
            None if self.has_call_costs() => self.charge_calls(is_own, &mut ledger),
            None => {}
        }
        let mut calls = ledger.calls;
        calls.retain(|call| call.cost != 0);
        calls.sort_unstable_by_key(|call| (call.caller, std::cmp::Reverse(call.cost), call.entry));
        let self_costs = in_libraries().filter_map(|id| self.node(id).self_cost);
        let in_all = self_costs.fold(0, i64::saturating_add);
        let charged = calls.iter().map(|call| call.cost);
        Charges {
            outside: charged.fold(in_all, i64::saturating_sub),
            calls,
        }
    }

    /// By function: the part of its self cost that runs beneath no own function. Without stacks it is an estimate.
    pub fn self_costs_outside(&self, is_own: &[bool]) -> Vec<i64> {
        let mut costs = vec![0i64; self.nodes.len()];
        if let Some(stacks) = &self.stacks {
            let mut is_within = Vec::<bool>::with_capacity(stacks.nodes.len());
            for node in &stacks.nodes {
                let is_inside = is_own[node.function.index()]
                    || node.parent().is_some_and(|at| is_within[at as usize]);
                is_within.push(is_inside);
                if !is_inside {
                    let cost = &mut costs[node.function.index()];
                    *cost = cost.saturating_add(node.self_cost);
                }
            }
            return costs;
        }
        let shares = self
            .has_call_costs()
            .then(|| Flow::of(self).shares_within(|id| is_own[id.index()]));
        for id in self.present().filter(|id| !is_own[id.index()]) {
            let within = shares.as_ref().and_then(|shares| shares[id.index()]);
            let self_cost = self.node(id).self_cost.unwrap_or(0) as f64;
            costs[id.index()] = (self_cost * (1.0 - within.unwrap_or(0.0))).round() as i64;
        }
        costs
    }

    /// A call to a library function that never leads back to own code costs what the file says. Only the cost of the
    /// other library functions has to climb to their callers, in proportion to what those calls cost.
    fn charge_calls(&self, is_own: &[bool], ledger: &mut Ledger) {
        let own = self.present().filter(|id| is_own[id.index()]);
        // Hiding a member of a cycle leaves calls that lie within each other, so their costs must not be added up either.
        let overlapping = self.calls.iter().filter(|call| {
            call.bridged && call.accuracy != Accuracy::Exact
                || call.accuracy == Accuracy::Nested && !self.is_recursive(call)
        });
        let is_entangled = self.reached(own.chain(overlapping.map(|call| call.callee)), |id| {
            self.callers(id).map(|call| call.caller)
        });
        let climbs = |id: FunctionId| is_entangled[id.index()] && !is_own[id.index()];
        let mut owed = vec![(0i64, Accuracy::Exact); self.nodes.len()];
        for id in self.present().filter(|&id| climbs(id)) {
            let node = self.node(id);
            owed[id.index()] = (node.self_cost.unwrap_or(0), node.self_accuracy);
        }
        let mut pass_on =
            |owed: &mut [(i64, Accuracy)], caller: FunctionId, callee, cost: i64, accuracy| {
                if is_own[caller.index()] {
                    ledger.charge(caller, callee, cost, accuracy);
                } else {
                    let (sum, known) = &mut owed[caller.index()];
                    (*sum, *known) = (sum.saturating_add(cost), accuracy.max(*known));
                }
            };
        for call in &self.calls {
            if is_entangled[call.caller.index()] && !is_entangled[call.callee.index()] {
                let cost = call.cost.unwrap_or(0);
                pass_on(&mut owed, call.caller, call.callee, cost, call.accuracy);
            }
        }
        // A function that starts the program, such as Python's `exec`, has the whole run as its rooted cost. Only what
        // is not within an own function can be the cost of the library functions beneath it.
        let own_costs = self
            .present()
            .filter(|id| is_own[id.index()])
            .filter_map(|id| self.node(id).inclusive);
        let most_outside = self.total.saturating_sub(own_costs.max().unwrap_or(0));
        if owed.iter().all(|&(cost, _)| cost == 0) {
            return;
        }
        let flow = Flow::of(self);
        let climbers: Vec<_> = flow.order.iter().rev().filter(|&&id| climbs(id)).collect();
        for round in 1..=MOST_ROUNDS {
            for &&id in &climbers {
                let (cost, accuracy) = std::mem::take(&mut owed[id.index()]);
                if cost == 0 {
                    continue;
                }
                let others = || self.callers(id).filter(|call| call.caller != id);
                let callers: Vec<_> =
                    if round < MOST_ROUNDS && others().all(|call| call.cost.is_some()) {
                        others()
                            .map(|call| (call.caller, call.cost.unwrap_or(0).max(0)))
                            .collect()
                    } else {
                        flow.callers(id)
                            .map(|(call, cost)| (call.caller, cost))
                            .collect()
                    };
                // The last share is that of the runs without any caller, and stays outside own code.
                let rooted = Some(flow.rooted[id.index()])
                    .filter(|&rooted| rooted > 0)
                    .map(|rooted| rooted.min(most_outside).max(0));
                let weights: Vec<_> = callers
                    .iter()
                    .map(|caller| caller.1)
                    .chain(rooted)
                    .collect();
                let accuracy = if weights.len() > 1 {
                    Accuracy::Estimate
                } else {
                    accuracy
                };
                for (&(caller, _), share) in callers.iter().zip(apportion(cost, &weights)) {
                    pass_on(&mut owed, caller, id, share, accuracy);
                }
            }
        }
    }
}

fn charge_stacks(stacks: &StackTree, is_own: &[bool], ledger: &mut Ledger) {
    const NOWHERE: u32 = u32::MAX;
    let accuracy = stacks.inclusive_accuracy();
    // By node: the library call that it runs within.
    let mut places = Vec::<u32>::with_capacity(stacks.nodes.len());
    for node in &stacks.nodes {
        let place = match node.parent().map(|at| at as usize) {
            Some(parent) if !is_own[node.function.index()] => {
                let caller = stacks.nodes[parent].function;
                if is_own[caller.index()] {
                    ledger.place(caller, node.function) as u32
                } else {
                    places[parent]
                }
            }
            _ => NOWHERE,
        };
        if place != NOWHERE {
            ledger.add(place as usize, node.self_cost, accuracy);
        }
        places.push(place);
    }
}
