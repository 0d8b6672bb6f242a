//! Detects what a file lacks. Many writers state no closing total, but a cut still shows in calls to missing functions.

use crate::common::heap;
use crate::common::roots::{self, Stack};
use hashbrown::HashMap;
use profscope_model::components::{Components, components};
use profscope_model::profile::{Builder, Edge, Part, Profile};

/// Calls to undescribed functions are notable above 1/100 of the total, which is more than rounding can explain.
const NOTABLE_SHARE: i128 = 100;

/// Whether calls with a notable cost lead to functions of which the file gives neither a cost nor a call.
pub(super) fn has_calls_into_nothing(profile: &Profile) -> bool {
    let mut is_described = vec![false; profile.functions.len()];
    for &function in profile.parts.iter().flat_map(|part| part.self_cost.ids()) {
        is_described[function as usize] = true;
    }
    for edge in &profile.edges {
        is_described[edge.caller.index()] = true;
    }
    let mut total = 0;
    let mut unexplained = 0;
    for part in &profile.parts {
        total += i128::from(part.total(0));

        let calls = part
            .edges
            .column(Part::FIRST_EDGE_COST)
            .filter(|&(edge, _)| !is_described[profile.edges[edge].callee.index()]);
        unexplained += calls.map(|(_, cost)| i128::from(cost)).sum::<i128>();
    }
    unexplained * NOTABLE_SHARE > total.abs()
}

/// For a file that has lost lines and states no total: the run cost at least as much as its costliest function.
pub(super) fn add_lost_costs(out: &mut Builder) {
    let mut callees = vec![Vec::new(); out.profile().functions.len()];
    for edge in &out.profile().edges {
        callees[edge.caller.index()].push(edge.callee.index());
    }
    let cycles = components(callees.len(), |caller| callees[caller].iter().copied());
    for part in 0..out.profile().parts.len() {
        out.resume_part(part);
        for event in 0..out.profile().events.len() {
            let least =
                largest_inclusive(out.profile(), &cycles, &out.profile().parts[part], event);
            // Memory that is freed is a negative cost, and then the whole may well be less than a part.
            let part = &out.profile().parts[part];
            let has_refunds = part.self_cost.column(event).any(|(_, cost)| cost < 0);
            if least > part.total(event) && !has_refunds {
                out.state_total(event, least);
            }
        }
    }
}

/// A function's cost shows both in the calls to it, and in its own lines and calls. Calls within a cycle hold each
/// other's costs, so a cycle is taken as one function.
fn largest_inclusive(profile: &Profile, cycles: &Components, part: &Part, event: usize) -> i64 {
    let (mut spent, mut received) = (HashMap::new(), HashMap::new());
    let add = |sums: &mut HashMap<u32, i64>, cycle: u32, cost: i64| {
        let sum = sums.entry(cycle).or_insert(0);
        *sum = sum.saturating_add(cost);
    };
    for (function, cost) in part.self_cost.column(event) {
        add(&mut spent, cycles.of[function], cost);
    }
    for (edge, cost) in part.edges.column(Part::FIRST_EDGE_COST + event) {
        let Edge { caller, callee, .. } = profile.edges[edge];
        let [caller, callee] = [caller, callee].map(|function| cycles.of[function.index()]);
        if caller != callee {
            add(&mut spent, caller, cost);
            add(&mut received, callee, cost);
        }
    }
    spent
        .into_values()
        .chain(received.into_values())
        .max()
        .unwrap_or(0)
}

/// Whether the deepest stacks of a memory report have lost their outer frames.
pub(super) fn has_cut_stacks(profile: &Profile) -> bool {
    /// Valgrind keeps 12 frames unless it is told otherwise, and may leave the allocator's out of the report. Shorter
    /// stacks may start in code without a name.
    const USUAL_DEPTH: usize = 11;
    let stacks = roots::of_frames(profile);
    let deepest = stacks.iter().map(|stack| stack.depth).max().unwrap_or(0);
    let is_cut = |stack: &Stack| !heap::is_start_of_thread(profile.name(stack.root), "");
    deepest >= USUAL_DEPTH
        && stacks
            .iter()
            .any(|stack| stack.depth == deepest && is_cut(stack))
}
