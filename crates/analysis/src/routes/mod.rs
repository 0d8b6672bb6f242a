//! What passes between a few chosen functions by way of all the others.
//!
//! If `main` calls `load`, which calls `read`, which calls `copy`, and only `main` and `copy` are chosen, there is one
//! route: from `main` to `copy`, through `load` and `read`. Its cost is that of the calls to `copy` whose nearest
//! chosen caller is `main`. From stacks that is exact. In a call graph it is exact if nothing else calls `load` or
//! `read`; otherwise the part of their cost that came from `main` is taken to divide as their whole cost does.

mod calls;
mod stacks;

use super::{Call, Graph};
use calls::call_routes;
use profscope_model::profile::FunctionId;
use stacks::stack_routes;

/// All paths from one chosen function to another that pass through no third chosen function. That includes the direct
/// call, if there is one.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The route as one call. Its `count` is the number of calls that arrive at the callee, and is given only if it is
    /// exact.
    pub call: Call,
    /// The functions on the costliest path that is no direct call, outermost first. It is never empty.
    pub through: Vec<FunctionId>,
}

impl Graph {
    /// The routes between the chosen functions. A pair that is connected only by a direct call has no route.
    pub fn routes(&self, chosen: &[FunctionId]) -> Vec<Route> {
        let mut is_chosen = vec![false; self.nodes.len()];
        for id in chosen {
            is_chosen[id.index()] = true;
        }
        match &self.stacks {
            Some(stacks) => stack_routes(stacks, |id| is_chosen[id.index()]),
            None => call_routes(self, chosen, is_chosen),
        }
    }
}
