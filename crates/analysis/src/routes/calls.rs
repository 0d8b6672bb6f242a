//! Routes from a call graph, found by following each chosen function's cost down its calls.

use super::Route;
use crate::flow::Flow;
use crate::graph::{add, sum_of_costs};
use crate::{Accuracy, Call, Graph};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Cost that reaches a function with other callers is followed further only if it is at least this share of the
/// cheapest chosen function's cost.
const LEAST_FOLLOWED: f64 = 0.01;
/// Cost that goes round a cycle comes back smaller each time. It is followed through one function at most this often.
const MOST_ROUNDS: u8 = 3;

/// The cost that has arrived at one function from the chosen function that is being followed.
#[derive(Default)]
struct Arrivals {
    /// From how many callers something has arrived.
    callers: usize,
    cost: f64,
    /// The part of `cost` that has not been passed on yet.
    waiting: f64,
    /// The sums of the file's own costs and counts for the arriving calls. They are valid only if `is_apportioned` is
    /// false.
    measured_cost: Option<i64>,
    calls: Option<i64>,
    is_apportioned: bool,
    is_queued: bool,
    rounds: u8,
    /// The caller through which the most cost came, and how much. A direct call between chosen functions is not
    /// considered.
    mainly_by: Option<(FunctionId, f64)>,
}

/// Follows the cost of one chosen function down to the others.
struct Spread {
    origin: FunctionId,
    arrivals: HashMap<FunctionId, Arrivals>,
    /// Some cost was not followed to its end.
    is_incomplete: bool,
}

/// What the spreads of all chosen functions share.
struct Context<'a> {
    flow: Flow<'a>,
    is_chosen: Vec<bool>,
    leads_to_chosen: Vec<bool>,
    least_followed: f64,
    /// By function: whether it is chosen, or all of its cost comes from one chosen function.
    is_accounted_for: Vec<bool>,
}

pub(super) fn call_routes(
    graph: &Graph,
    chosen: &[FunctionId],
    is_chosen: Vec<bool>,
) -> Vec<Route> {
    let least_cost = chosen
        .iter()
        .map(|&id| graph.likely_inclusive(id))
        .min()
        .filter(|_| graph.has_call_costs());
    let mut context = Context {
        flow: Flow::of(graph),
        leads_to_chosen: graph.reached(chosen.iter().copied(), |id| {
            graph.callers(id).map(|call| call.caller)
        }),
        least_followed: LEAST_FOLLOWED * least_cost.unwrap_or(0) as f64,
        is_accounted_for: is_chosen.clone(),
        is_chosen,
    };
    let spreads: Vec<_> = chosen
        .iter()
        .map(|&origin| Spread::new(origin, &mut context))
        .collect();
    let mut routes = Vec::new();
    for &callee in chosen {
        let has_only_known_callers = graph
            .callers(callee)
            .all(|call| context.is_accounted_for[call.caller.index()]);
        let first = routes.len();
        routes.extend(
            spreads
                .iter()
                .filter_map(|spread| spread.route_to(graph, callee, has_only_known_callers)),
        );
        // Count only cost from functions that come earlier in the flow. Cost from a later one has passed through the
        // callee already, and adds nothing to the callee's cost.
        let is_earlier =
            |id: FunctionId| context.flow.rank[id.index()] < context.flow.rank[callee.index()];
        let from_above = spreads.iter().filter(|spread| is_earlier(spread.origin));
        let arrived: f64 = from_above
            .filter_map(|spread| Some(spread.arrivals.get(&callee)?.cost))
            .sum();
        let calls = routes[first..]
            .iter_mut()
            .map(|route| &mut route.call)
            .filter(|call| is_earlier(call.caller));
        add_missing_cost(
            graph,
            calls.collect(),
            least_from_chosen(&context.flow, chosen, callee) as f64 - arrived,
        );
    }
    for spread in spreads
        .iter()
        .filter(|spread| graph.node(spread.origin).cycle.is_none())
    {
        limit_to_caller(graph, spread.origin, chosen, &mut routes);
    }
    routes
}

/// Caps the estimated routes out of `caller`, which must be in no cycle. Its routes exclude each other, so together
/// they cannot cost more than it passes on to its callees. The smallest estimates are cut first.
fn limit_to_caller(graph: &Graph, caller: FunctionId, chosen: &[FunctionId], routes: &mut [Route]) {
    let mut calls: Vec<_> = routes
        .iter_mut()
        .map(|route| &mut route.call)
        .filter(|call| call.caller == caller)
        .collect();
    let is_direct_only = |call: &&Call| {
        call.callee != caller
            && chosen.contains(&call.callee)
            && calls.iter().all(|routed| routed.callee != call.callee)
    };
    let direct = sum_of_costs(graph.callees(caller).filter(is_direct_only));
    let mut left = graph
        .likely_inclusive(caller)
        .saturating_sub(graph.node(caller).self_cost.unwrap_or(0))
        .saturating_sub(direct);
    calls.sort_by_key(|call| (call.accuracy != Accuracy::Exact, Reverse(call.cost)));
    for call in calls {
        if call.accuracy == Accuracy::Estimate {
            call.cost = call.cost.map(|cost| cost.min(left.max(0)));
        }
        left = left.saturating_sub(call.cost.unwrap_or(0));
    }
}

/// How much of a function's cost must have come from the other chosen ones. If it has 80% of the total and one that is
/// above it has 95%, then 75% is in both.
fn least_from_chosen(flow: &Flow, chosen: &[FunctionId], callee: FunctionId) -> i64 {
    let graph = flow.graph;
    let known = |id| {
        graph
            .node(id)
            .inclusive
            .filter(|_| graph.node(id).accuracy != Accuracy::Estimate)
            .unwrap_or(0)
    };
    let cycle = graph.node(callee).cycle;
    let is_above = |&&id: &&FunctionId| {
        flow.rank[id.index()] < flow.rank[callee.index()]
            && (cycle.is_none() || graph.node(id).cycle != cycle)
    };
    let largest = chosen
        .iter()
        .filter(is_above)
        .map(|&id| known(id))
        .max()
        .unwrap_or(0);
    known(callee)
        .saturating_add(largest)
        .saturating_sub(graph.total)
}

/// Following cost through a large cycle loses some of it. This scales the estimated calls up by the amount that is
/// known to be `missing`.
fn add_missing_cost(graph: &Graph, mut estimates: Vec<&mut Call>, missing: f64) {
    estimates.retain(|call| call.accuracy == Accuracy::Estimate);
    let sum: f64 = estimates
        .iter()
        .filter_map(|call| call.cost)
        .map(|cost| cost as f64)
        .sum();
    for call in estimates.iter_mut().filter(|_| missing > 0.0 && sum > 0.0) {
        call.cost = call
            .cost
            .map(|cost| bounded(graph, call, cost as f64 * (1.0 + missing / sum)));
    }
}

/// Rounds the estimate, and caps it at the inclusive costs of the caller and the callee.
fn bounded(graph: &Graph, call: &Call, estimate: f64) -> i64 {
    (estimate.round() as i64)
        .min(graph.likely_inclusive(call.caller))
        .min(graph.likely_inclusive(call.callee))
}

impl Spread {
    fn new(origin: FunctionId, context: &mut Context) -> Self {
        let mut spread = Self {
            origin,
            arrivals: HashMap::new(),
            is_incomplete: false,
        };
        let graph = context.flow.graph;
        // The queue gives callers first, so a function outside cycles is visited only once, after all its cost has
        // arrived.
        let mut queue = BinaryHeap::new();
        spread.pass_on(origin, None, context, &mut queue);
        while let Some((_, id)) = queue.pop() {
            let arrivals = spread.arrivals.entry(id).or_default();
            let waiting = std::mem::take(&mut arrivals.waiting);
            arrivals.is_queued = false;
            arrivals.rounds = arrivals.rounds.saturating_add(1);
            let is_whole = arrivals.rounds == 1
                && !arrivals.is_apportioned
                && context.flow.rooted[id.index()] == 0
                && graph
                    .callers(id)
                    .filter(|call| call.caller != id)
                    .nth(arrivals.callers)
                    .is_none();
            if is_whole {
                context.is_accounted_for[id.index()] = true;
                spread.pass_on(id, None, context, &mut queue);
            } else if waiting >= context.least_followed && arrivals.rounds <= MOST_ROUNDS {
                let whole = context.flow.incoming[id.index()]
                    .saturating_add(context.flow.rooted[id.index()]);
                spread.pass_on(
                    id,
                    Some((waiting / whole.max(1) as f64).min(1.0)),
                    context,
                    &mut queue,
                );
            } else {
                spread.is_incomplete = true;
            }
        }
        spread
    }

    /// Hands a `share` of each of a function's calls to the callee. With `None`, it hands on the whole calls.
    fn pass_on(
        &mut self,
        id: FunctionId,
        share: Option<f64>,
        context: &Context,
        queue: &mut BinaryHeap<(Reverse<u32>, FunctionId)>,
    ) {
        let graph = context.flow.graph;
        for call in graph
            .callees(id)
            .filter(|call| call.callee != id && context.leads_to_chosen[call.callee.index()])
        {
            let call = if share.is_none() || call.cost.is_none() {
                graph.counted_once(call)
            } else {
                *call
            };
            let cost = call.cost.unwrap_or(0) as f64 * share.unwrap_or(1.0);
            let arrivals = self.arrivals.entry(call.callee).or_default();
            let is_chosen = context.is_chosen[call.callee.index()];
            arrivals.callers += 1;
            arrivals.cost += cost;
            arrivals.waiting += cost;
            add(&mut arrivals.measured_cost, call.cost);
            add(&mut arrivals.calls, call.count);
            arrivals.is_apportioned |= share.is_some() || call.accuracy != Accuracy::Exact;
            // `mainly_by` is frozen once a function has been visited, so that following it backwards cannot loop.
            let may_be_way = arrivals.rounds == 0 && !(is_chosen && id == self.origin);
            if may_be_way && arrivals.mainly_by.is_none_or(|(_, most)| cost > most) {
                arrivals.mainly_by = Some((id, cost));
            }
            if !is_chosen && !std::mem::replace(&mut arrivals.is_queued, true) {
                queue.push((Reverse(context.flow.rank[call.callee.index()]), call.callee));
            }
        }
    }

    fn route_to(
        &self,
        graph: &Graph,
        callee: FunctionId,
        has_only_known_callers: bool,
    ) -> Option<Route> {
        let caller = self.origin;
        let arrivals = self
            .arrivals
            .get(&callee)
            .filter(|_| callee != self.origin)?;
        let way_in =
            |id: &FunctionId| Some(self.arrivals.get(id)?.mainly_by?.0).filter(|&by| by != caller);
        let mut through: Vec<_> = std::iter::successors(Some(way_in(&callee)?), way_in).collect();
        through.reverse();
        let direct = Call::between(caller, callee, Accuracy::Exact);
        let mut call = Call {
            count: arrivals.calls,
            cost: arrivals.measured_cost,
            bridged: true,
            ..direct
        };
        // Within a cycle, two paths can be on one stack, and their costs would count that stack twice.
        let may_overlap = arrivals.callers > 1 && graph.is_recursive(&call);
        if arrivals.is_apportioned || may_overlap || self.is_incomplete && !has_only_known_callers {
            call.cost = call.cost.map(|_| bounded(graph, &call, arrivals.cost));
            call.count = None;
            call.accuracy = Accuracy::Estimate;
        }
        Some(Route { call, through })
    }
}
