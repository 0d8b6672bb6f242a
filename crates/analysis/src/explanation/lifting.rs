//! Passes the cost of extra calls up to the function that makes them.
//!
//! ```text
//! main --1 -> 1--> tally --20 -> 25--> row --20,000 -> 25,000--> lookup
//! ```
//!
//! `lookup` is called a quarter more often, but so is `row`, which therefore passes the cost on. `tally` still runs
//! once, so the extra calls are its doing.

use super::account::Part;
use super::{Both, Runs};
use crate::flow::{Flow, apportion};
use crate::graph::merged_calls;
use crate::{Accuracy, Graph, Node};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

/// Calls that cancel are looked for in functions that have the total divided by this, or more.
const LEAST_EXCHANGED_SHARE: i64 = 200;

/// An amount that has reached the function that answers for it. Without a function, it has left all kept ones.
pub(super) struct Lifted {
    pub function: Option<FunctionId>,
    pub part: Part,
    pub accuracy: Accuracy,
}

/// What a function has to pass to its callers.
#[derive(Clone, Copy, Default)]
struct Load {
    amount: i64,
    accuracy: Accuracy,
    /// For a function that is not kept: the largest contribution, and the kept function whose calls it is for.
    largest: u64,
    origin: Option<(FunctionId, Both<i64>)>,
}

#[derive(Clone, Copy)]
struct Caller {
    function: FunctionId,
    counts: Both<i64>,
    costs: Both<i64>,
}

pub(super) fn calls_from_others(graph: &Graph, id: FunctionId) -> i64 {
    let others = graph.callers(id).filter(|call| call.caller != id);
    others
        .filter_map(|call| call.count)
        .fold(0, i64::saturating_add)
}

/// `amounts` has the part of each kept function's change that is due to the number of its calls.
pub(super) fn lift(runs: &Runs, is_kept: &[bool], amounts: &[(FunctionId, i64)]) -> Vec<Lifted> {
    let mut exchanges = exchanges(runs, is_kept);
    if amounts.is_empty() && exchanges.is_empty() {
        return Vec::new();
    }
    let union = union(runs.graphs);
    let loads = amounts.iter().map(|&(id, amount)| {
        (
            id,
            Load {
                amount,
                ..Load::default()
            },
        )
    });
    let mut lifter = Lifter {
        runs,
        is_kept,
        flow: Flow::of(&union),
        loads: loads.collect(),
        lifted: Vec::new(),
    };
    for id in lifter.flow.order.clone().into_iter().rev() {
        let exchanged = exchanges
            .remove(&id)
            .into_iter()
            .flat_map(|amount| [amount, -amount]);
        let exchanged = exchanged.map(|amount| Load {
            amount,
            accuracy: Accuracy::Estimate,
            ..Load::default()
        });
        for load in lifter
            .loads
            .remove(&id)
            .into_iter()
            .chain(exchanged)
            .filter(|load| load.amount != 0)
        {
            lifter.pass_up(id, load);
        }
    }
    lifter.lifted
}

struct Lifter<'a> {
    runs: &'a Runs<'a>,
    is_kept: &'a [bool],
    /// Puts the functions of both runs in order.
    flow: Flow<'a>,
    loads: HashMap<FunctionId, Load>,
    lifted: Vec<Lifted>,
}

impl Lifter<'_> {
    /// Divides a function's load among its callers, each of which answers for its share or takes it on as a load.
    fn pass_up(&mut self, id: FunctionId, load: Load) {
        let (runs, is_kept, flow) = (self.runs, self.is_kept, &self.flow);
        let calls = |id| runs.graphs.map(|graph| calls_from_others(graph, id));
        let leads_on = |caller: &Caller| flow.rank[caller.function.index()] < flow.rank[id.index()];
        let mut callers = callers_of(runs.graphs, id);
        // Recursive calls multiply along with those from outside. They are to blame only if those do not.
        let from_outside = callers
            .iter()
            .filter(|caller| leads_on(caller))
            .fold(Both::default(), |sum, caller| caller.counts.plus(sum));
        if !is_kept[id.index()] || relative_growth(from_outside) / relative_growth(calls(id)) >= 0.5
        {
            callers.retain(leads_on);
        }
        let weights = weights(&callers, load.amount);
        let is_divided = weights.iter().filter(|&&weight| weight > 0).count() > 1;
        let accuracy = if is_divided {
            Accuracy::Estimate
        } else {
            load.accuracy
        };
        if callers.is_empty() {
            let part = Part {
                amount: load.amount,
                ..Part::default()
            };
            self.lifted.push(Lifted {
                function: is_kept[id.index()].then_some(id),
                part,
                accuracy,
            });
        }
        for (caller, share) in callers
            .iter()
            .zip(apportion(load.amount, &weights))
            .filter(|(_, share)| *share != 0)
        {
            let has_moved = caller.counts.growth().signum() == share.signum();
            let origin = match load.origin {
                Some(origin) if !is_kept[id.index()] => origin,
                _ => (id, caller.counts),
            };
            // The counts of a function that only one run has say nothing, since it may have been renamed.
            let recount = if runs.is_in_both(id) && has_moved {
                (id, caller.counts)
            } else {
                origin
            };
            let explained = match caller.function {
                _ if !leads_on(caller) => 0.0,
                function if !is_kept[function.index()] => 1.0,
                function => explained_share(calls(function), recount.1),
            };
            let passed_on = if explained == 1.0 {
                share
            } else {
                (share as f64 * explained).round() as i64
            };
            let accuracy = if [0, share].contains(&passed_on) {
                accuracy
            } else {
                Accuracy::Estimate
            };
            if passed_on != share {
                let part = Part {
                    callee: Some(id),
                    amount: share - passed_on,
                    recount: Some(recount),
                };
                self.lifted.push(Lifted {
                    function: is_kept[caller.function.index()].then_some(caller.function),
                    part,
                    accuracy,
                });
            }
            if passed_on != 0 {
                let above = self.loads.entry(caller.function).or_default();
                above.amount = above.amount.saturating_add(passed_on);
                above.accuracy = above.accuracy.max(accuracy);
                if passed_on.unsigned_abs() > above.largest {
                    // Where the caller was renamed, the calls under its two names belong together.
                    let whole = if runs.is_in_both(caller.function) || !is_kept[id.index()] {
                        origin
                    } else {
                        (id, calls(id))
                    };
                    (above.largest, above.origin) = (passed_on.unsigned_abs(), Some(whole));
                }
            }
        }
    }
}

/// If one caller makes more calls of a function and another fewer, the function's own figures show only the balance. This
/// gives, by function, what the calls that cancel in it cost. Calls that leave one caller for a new one are only a move.
fn exchanges(runs: &Runs, is_kept: &[bool]) -> HashMap<FunctionId, i64> {
    let Both { before, after } = runs.graphs;
    let exchange = |id: FunctionId| {
        let inclusive = before
            .node(id)
            .inclusive
            .filter(|&cost| cost > before.total / LEAST_EXCHANGED_SHARE)?;
        let is_simple = runs.graphs.map(|graph| {
            graph.node(id).cycle.is_none()
                && graph.callers(id).all(|call| is_kept[call.caller.index()])
        });
        let callers = (is_simple.before && is_simple.after).then(|| callers_of(runs.graphs, id))?;
        let is_move = callers.iter().all(|caller| {
            caller.counts.growth() == 0 || caller.counts.before == 0 || caller.counts.after == 0
        });
        let moved = |sign: i64| {
            callers
                .iter()
                .map(|caller| caller.counts.growth().saturating_mul(sign).max(0))
                .fold(0, i64::saturating_add)
        };
        let price = inclusive as f64 / calls_from_others(before, id) as f64;
        let amount = (moved(1).min(moved(-1)) as f64 * price) as i64;
        (amount > 0 && !is_move && price.is_finite()).then_some((id, amount))
    };
    after
        .present()
        .filter(|id| is_kept[id.index()])
        .filter_map(exchange)
        .collect()
}

/// One graph with the calls of both runs, which puts the functions of both in one order.
fn union(graphs: Both<&Graph>) -> Graph {
    let either = |(before, after): (&Node, &Node)| if after.present { *after } else { *before };
    let nodes = graphs
        .before
        .nodes
        .iter()
        .zip(&graphs.after.nodes)
        .map(either);
    let calls = merged_calls([&graphs.before.calls[..], &graphs.after.calls].concat());
    Graph::indexed(
        graphs.after.evidence,
        graphs.after.total,
        nodes.collect(),
        calls,
    )
}

fn callers_of(graphs: Both<&Graph>, id: FunctionId) -> Vec<Caller> {
    let (mut callers, mut places) = (Vec::new(), HashMap::new());
    let earlier = graphs.before.callers(id).map(|call| {
        (
            call,
            Both {
                before: 1,
                after: 0,
            },
        )
    });
    let later = graphs.after.callers(id).map(|call| {
        (
            call,
            Both {
                before: 0,
                after: 1,
            },
        )
    });
    for (call, is_of_run) in earlier.chain(later).filter(|(call, _)| call.caller != id) {
        let at = *places.entry(call.caller).or_insert_with(|| {
            callers.push(Caller {
                function: call.caller,
                counts: Both::default(),
                costs: Both::default(),
            });
            callers.len() - 1
        });
        let caller = &mut callers[at];
        caller.counts = caller
            .counts
            .plus(is_of_run.map(|factor: i64| factor * call.count.unwrap_or(0)));
        caller.costs = caller
            .costs
            .plus(is_of_run.map(|factor| factor * call.cost.unwrap_or(0)));
    }
    callers
}

/// How an amount divides among callers: by how far their counts moved its way, or else their costs.
fn weights(callers: &[Caller], amount: i64) -> Vec<i64> {
    let by = |figures: fn(&Caller) -> Both<i64>| {
        let moved = callers.iter().map(|caller| {
            figures(caller)
                .growth()
                .saturating_mul(amount.signum())
                .max(0)
        });
        Some(Vec::from_iter(moved)).filter(|weights| weights.iter().any(|&weight| weight > 0))
    };
    by(|caller| caller.counts)
        .or_else(|| by(|caller| caller.costs))
        .unwrap_or_else(|| {
            callers
                .iter()
                .map(|caller| caller.costs.max().max(0))
                .collect()
        })
}

fn relative_growth(counts: Both<i64>) -> f64 {
    counts.growth() as f64 / counts.before as f64
}

/// How much of the change in the calls that a function `makes` follows from the change in those that it `gets`.
fn explained_share(gets: Both<i64>, makes: Both<i64>) -> f64 {
    let share = relative_growth(gets) / relative_growth(makes);
    if share.is_finite() {
        share.clamp(0.0, 1.0)
    } else {
        0.0
    }
}
