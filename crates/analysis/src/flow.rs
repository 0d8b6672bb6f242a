//! A call graph without its cycles, through which cost can be apportioned in one pass.
//!
//! ```text
//!                     110
//! main --90--> even ------> odd --40--> log
//! self 10      self 20 <--- self 30     self 40
//!                       40
//! ```
//!
//! The total is 100, yet the calls from `even` to `odd` cost 110, because a file counts each nested level again. The
//! flow puts the functions in the order `main`, `even`, `odd`, `log`, and drops the call from `odd` back to `even`. The
//! call from `even` to `odd` then carries what lies below it: 30 + 40 = 70. Each function now passes on exactly what it
//! receives, less its self cost. `main` has no caller, so its 100 are called rooted.
//!
//! A cycle starts at the member that gets the most cost from outside, and goes on by the heaviest call first. Where
//! several calls within a cycle lead to one function, the file's costs for them serve as proportions.

use super::{Accuracy, Call, Graph};
use profscope_model::profile::FunctionId;
use std::collections::BinaryHeap;
use std::ops::Deref;
use std::rc::Rc;

/// Profilers that round their figures make the calls to a function add up to a little less than its cost. So a function
/// that has callers counts as a root only if the shortfall exceeds the total divided by this number.
const ROUNDING_SHARE: i64 = 200;
/// The shortfall must also exceed the cost of the function, or of its cycle, divided by this number.
const LEAST_ROOTED_SHARE: i64 = 4;

/// A graph seen without the calls that lead back. Every call that is left goes from an earlier function in
/// [`Weights::order`] to a later one, so one pass in that order, or against it, reaches each function after all that it
/// depends on.
pub(super) struct Flow<'a> {
    pub graph: &'a Graph,
    weights: Rc<Weights>,
}

/// The figures of a [`Flow`]. They borrow nothing, so the graph can keep them for the next flow.
#[derive(Debug)]
pub(super) struct Weights {
    /// All present functions, with callers before their callees.
    pub order: Vec<FunctionId>,
    /// By function: its place in the order.
    pub rank: Vec<u32>,
    /// By call: the cost that it carries in the flow, which is 0 for a call that leads back.
    carried: Vec<i64>,
    /// By function: its self cost and all that it passes on.
    pub weight: Vec<i64>,
    /// By function: the cost that it has without any caller.
    pub rooted: Vec<i64>,
    /// By function: the file's costs of all calls to it from others, nested levels counted again. A call for which
    /// the file has no cost counts with what it carries.
    pub incoming: Vec<i64>,
}

impl Deref for Flow<'_> {
    type Target = Weights;

    fn deref(&self) -> &Weights {
        &self.weights
    }
}

/// Splits `amount` in proportion to `weights`, or evenly if all are 0, so that the shares add up to it exactly.
pub(super) fn apportion(amount: i64, weights: &[i64]) -> impl Iterator<Item = i64> {
    let sum: i128 = weights.iter().map(|&weight| i128::from(weight)).sum();
    // Keeps the product below within 128 bits.
    let shift = (128 - sum.leading_zeros()).saturating_sub(63);
    let mut reached = 0;
    let mut given = 0;
    weights.iter().map(move |&weight| {
        reached += if sum == 0 { 1 } else { i128::from(weight) };
        let whole = if sum == 0 { weights.len() as i128 } else { sum };
        let product = i128::from(amount) * (reached >> shift);
        // Dividing 128 bits is a slow library call, and the product mostly has no more than 64.
        let due = match i64::try_from(product) {
            Ok(product) => product / (whole >> shift) as i64,
            Err(_) => (product / (whole >> shift)) as i64,
        };
        due - std::mem::replace(&mut given, due)
    })
}

fn positive(cost: Option<i64>) -> i64 {
    cost.unwrap_or(0).max(0)
}

fn entering(graph: &Graph, id: FunctionId) -> i64 {
    let from_outside = graph.callers(id).filter(|call| !graph.is_recursive(call));
    from_outside.fold(0, |sum, call| positive(call.cost).saturating_add(sum))
}

/// The exact inclusive cost of a function that has received cost from hidden functions, and `None` for any other. The
/// received cost is rounded piece by piece, so adding up the pieces may miss the exact figure by a little.
fn inclusive_after_hiding(graph: &Graph, id: FunctionId) -> Option<i64> {
    let node = graph.node(id);
    let has_received =
        node.self_accuracy == Accuracy::Estimate || graph.callees(id).any(|call| call.bridged);
    node.inclusive
        .filter(|_| node.cycle.is_none() && node.accuracy == Accuracy::Exact && has_received)
}

impl Weights {
    fn new(graph: &Graph, first: Option<FunctionId>) -> Self {
        let count = graph.nodes.len();
        let mut weights = Self {
            order: Vec::new(),
            rank: vec![u32::MAX; count],
            carried: vec![0; graph.calls.len()],
            weight: vec![0; count],
            rooted: vec![0; count],
            incoming: vec![0; count],
        };
        let members = graph.topology.members_of_components();
        for members in (0..graph.topology.components.count)
            .rev()
            .map(|component| members.of(component))
        {
            if graph.nodes[members[0] as usize].present {
                let start = weights.order.len();
                weights.put_in_order(graph, members, first);
                weights.weigh(graph, start);
            }
        }
        // In a focused graph, the focus is the only root. The costs apportioned below it need not add up to the last
        // digit, and such a remainder must not make another function a root.
        let has_cost =
            |&root: &FunctionId| graph.node(root).present && graph.node(root).inclusive.is_some();
        if let Some(root) = graph.root.filter(has_cost) {
            weights.rooted.fill(0);
            weights.rooted[root.index()] = positive(graph.node(root).inclusive);
        }
        for (call, &carried) in graph
            .calls
            .iter()
            .zip(&weights.carried)
            .filter(|(call, _)| call.caller != call.callee)
        {
            let sum = &mut weights.incoming[call.callee.index()];
            *sum = sum.saturating_add(call.cost.unwrap_or(carried).max(0));
        }
        weights
    }

    fn put_in_order(&mut self, graph: &Graph, members: &[u32], first: Option<FunctionId>) {
        if let [only] = *members {
            return self.append(FunctionId(only));
        }
        let claim = |id| {
            if Some(id) == first {
                i64::MAX
            } else {
                entering(graph, id)
            }
        };
        let members = members.iter().map(|&member| FunctionId(member));
        let head = members.max_by_key(|&id| (claim(id), graph.node(id).inclusive));
        let mut reachable: BinaryHeap<_> = head.map(|head| (0, head)).into_iter().collect();
        while let Some((_, id)) = reachable.pop() {
            if self.rank[id.index()] == u32::MAX {
                self.append(id);
                let within = graph.callees(id).filter(|call| graph.is_recursive(call));
                reachable.extend(within.map(|call| (proportion(call), call.callee)));
            }
        }
    }

    fn append(&mut self, id: FunctionId) {
        self.rank[id.index()] = self.order.len() as u32;
        self.order.push(id);
    }

    /// Weighs the component that starts at `start` in the order, callees first.
    fn weigh(&mut self, graph: &Graph, start: usize) {
        let mut whole = 0i64;
        let mut entered = 0i64;
        for at in (start..self.order.len()).rev() {
            let id = self.order[at];
            let mut weight = positive(graph.node(id).self_cost);
            whole = whole.saturating_add(weight);
            for &call in graph.calls_from(id) {
                let (call, carried) = (
                    &graph.calls[call as usize],
                    &mut self.carried[call as usize],
                );
                if !graph.is_recursive(call) {
                    *carried = positive(call.cost);
                    whole = whole.saturating_add(*carried);
                }
                weight = weight.saturating_add(*carried);
            }
            self.weight[id.index()] = weight;
            let from_outside = entering(graph, id);
            entered = entered.saturating_add(from_outside);
            if at > start {
                let is_within = |&call: &usize| {
                    graph.is_recursive(&graph.calls[call]) && self.leads_on(&graph.calls[call])
                };
                let within: Vec<_> = graph
                    .calls_to(id)
                    .iter()
                    .map(|&call| call as usize)
                    .filter(is_within)
                    .collect();
                let proportions: Vec<_> = within
                    .iter()
                    .map(|&call| proportion(&graph.calls[call]))
                    .collect();
                for (call, share) in within
                    .into_iter()
                    .zip(apportion((weight - from_outside).max(0), &proportions))
                {
                    self.carried[call] = share;
                }
            }
        }
        let head = self.order[start];
        let uncalled = inclusive_after_hiding(graph, head).unwrap_or(whole) - entered;
        if uncalled > 0
            && (entered == 0
                || uncalled > graph.total / ROUNDING_SHARE && uncalled > whole / LEAST_ROOTED_SHARE)
        {
            self.rooted[head.index()] = uncalled;
        }
    }

    fn leads_on(&self, call: &Call) -> bool {
        self.rank[call.caller.index()] < self.rank[call.callee.index()]
    }
}

impl<'a> Flow<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        Self {
            graph,
            weights: graph
                .weights
                .get_or_init(|| Rc::new(Weights::new(graph, graph.root)))
                .clone(),
        }
    }

    /// A flow in which `first` comes before the other members of its cycle, if it is in one.
    pub fn led_by(graph: &'a Graph, first: Option<FunctionId>) -> Self {
        Self {
            graph,
            weights: Rc::new(Weights::new(graph, first)),
        }
    }

    fn onward(&self, calls: &'a [u32]) -> impl Iterator<Item = (&'a Call, i64)> {
        let with_cost = |&call: &u32| {
            (
                &self.graph.calls[call as usize],
                self.carried[call as usize],
            )
        };
        calls
            .iter()
            .map(with_cost)
            .filter(|(call, _)| self.leads_on(call))
    }

    /// The calls that are kept, with the cost that each carries.
    pub fn callers(&self, id: FunctionId) -> impl Iterator<Item = (&'a Call, i64)> {
        self.onward(self.graph.calls_to(id))
    }

    pub fn callees(&self, id: FunctionId) -> impl Iterator<Item = (&'a Call, i64)> {
        self.onward(self.graph.calls_from(id))
    }

    /// Whether a call from another function to this one leads back, and so was dropped.
    pub fn lost_a_caller(&self, id: FunctionId) -> bool {
        self.callers(id).count()
            < self
                .graph
                .callers(id)
                .filter(|call| call.caller != id)
                .count()
    }

    /// The cost that the call carries in the flow, or `None` if it leads back and was dropped.
    pub fn carried_by(&self, call: &Call) -> Option<i64> {
        self.callers(call.callee)
            .find(|(other, _)| other.caller == call.caller)
            .map(|(_, carried)| carried)
    }

    /// For each function, the share of its cost that arises within a function that satisfies `is_inside`. The share is
    /// `None` if no such function leads to it.
    pub fn shares_within(&self, is_inside: impl Fn(FunctionId) -> bool) -> Vec<Option<f64>> {
        self.shares_from(|id| is_inside(id).then_some(1.0))
    }

    /// Like [`Self::shares_within`], but `known` gives the shares of some functions. The share of any other function is
    /// the mean of its callers' shares, weighted by the cost of their calls.
    pub fn shares_from(&self, known: impl Fn(FunctionId) -> Option<f64>) -> Vec<Option<f64>> {
        let mut shares = vec![None; self.rank.len()];
        for &id in &self.order {
            let mut all = self.rooted[id.index()] as f64;
            let mut inside = 0.0;
            let mut reached = None;
            if let Some(share) = known(id) {
                shares[id.index()] = Some(share);
                continue;
            }
            for (call, cost) in self.callers(id) {
                let share = shares[call.caller.index()];
                all += cost as f64;
                inside += cost as f64 * share.unwrap_or(0.0);
                reached = reached.or(share);
            }
            shares[id.index()] = reached.map(|share| if all > 0.0 { inside / all } else { share });
        }
        shares
    }
}

/// The weight of a call when cost is divided within a cycle: its cost, or else its count, which is all that gprof
/// gives.
fn proportion(call: &Call) -> i64 {
    positive(call.cost.or(call.count))
}
