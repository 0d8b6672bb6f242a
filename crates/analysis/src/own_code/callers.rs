//! The way to a function: who asks for its cost, and where the calls multiply.

use crate::{Call, Graph};
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

const LONGEST_WAY: usize = 60;
const NEARLY_ALL: f64 = 0.999;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Asker {
    pub function: FunctionId,
    pub is_sole: bool,
}

/// The `calls_in` calls of `caller` make `calls_out` calls of `callee`, directly or through libraries.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FanOut {
    pub caller: FunctionId,
    pub calls_in: i64,
    pub callee: FunctionId,
    pub calls_out: i64,
}

impl FanOut {
    pub fn factor(&self) -> f64 {
        self.calls_out as f64 / self.calls_in as f64
    }
}

impl Graph {
    /// The call from another function that costs most, or else is made most often.
    pub fn main_call_to(&self, id: FunctionId) -> Option<&Call> {
        let others = self.callers(id).filter(|call| call.caller != id);
        others.max_by_key(|call| (call.cost, call.count))
    }

    /// The nearest function that satisfies `answers` and through which `share` of the cost of `id` comes.
    pub fn dominant_caller(
        &self,
        id: FunctionId,
        share: f64,
        answers: &dyn Fn(FunctionId) -> bool,
    ) -> Option<FunctionId> {
        let mut callee = id;
        for _ in 0..LONGEST_WAY {
            let main = self.main_call_to(callee)?;
            let others = self.callers(callee).filter(|call| call.caller != callee);
            let from_all: f64 = others
                .filter_map(|call| call.cost)
                .map(|cost| cost as f64)
                .sum();
            // A function may also run without a caller, as at the start of a thread.
            let whole = from_all.max(self.node(callee).inclusive.unwrap_or(0) as f64);
            if main.caller == id || (main.cost? as f64) < share * whole {
                return None;
            }
            if answers(main.caller) {
                return Some(main.caller);
            }
            callee = main.caller;
        }
        None
    }

    /// The nearest function that satisfies `answers` and asks for `share`, which must be above half, of what `id` costs
    /// with its library calls. Without stacks, that cost is assumed to divide among the callers as the inclusive
    /// cost does.
    pub fn main_asker(
        &self,
        id: FunctionId,
        share: f64,
        answers: &dyn Fn(FunctionId) -> bool,
    ) -> Option<Asker> {
        let Some(stacks) = &self.stacks else {
            let function = self.dominant_caller(id, share, answers)?;
            return Some(Asker {
                function,
                is_sole: self.dominant_caller(id, NEARLY_ALL, answers) == Some(function),
            });
        };
        let mut costs = HashMap::<Option<FunctionId>, f64>::new();
        // By node: the nearest other function that answers, and whether `id` runs between that and the node.
        let mut contexts = Vec::<(Option<FunctionId>, bool)>::with_capacity(stacks.nodes.len());
        for node in &stacks.nodes {
            let above = node
                .parent()
                .map_or((None, false), |parent| contexts[parent as usize]);
            let (asker, is_within) = match node.function {
                function if function == id => (above.0, true),
                function if answers(function) => (Some(function), false),
                _ => above,
            };
            if is_within && node.self_cost != 0 {
                *costs.entry(asker).or_default() += node.self_cost as f64;
            }
            contexts.push((asker, is_within));
        }
        let whole: f64 = costs.values().sum();
        let (function, cost) = costs.into_iter().find(|&(_, cost)| cost >= share * whole)?;
        Some(Asker {
            function: function?,
            is_sole: cost >= NEARLY_ALL * whole,
        })
    }

    /// Goes up the costliest callers from `start`, and gives the step between two functions that satisfy `answers` at
    /// which the calls multiply most. `None` if the file counts no calls.
    pub fn fan_out(&self, start: &Call, answers: &dyn Fn(FunctionId) -> bool) -> Option<FanOut> {
        let (mut call, mut way) = (start, vec![start.callee]);
        let (mut callee, mut calls_out) = (start.callee, start.count?);
        let mut steps = Vec::new();
        while way.len() < LONGEST_WAY && !way.contains(&call.caller) {
            way.push(call.caller);
            let above = self.main_call_to(call.caller);
            if answers(call.caller) {
                let calls_in = self.node(call.caller).calls.unwrap_or(1).max(1);
                steps.push(FanOut {
                    caller: call.caller,
                    calls_in,
                    callee,
                    calls_out,
                });
                (callee, calls_out) = (call.caller, above.and_then(|call| call.count).unwrap_or(0));
            }
            let Some(above) = above else { break };
            call = above;
        }
        steps
            .into_iter()
            .max_by(|a, b| a.factor().total_cmp(&b.factor()))
    }
}
