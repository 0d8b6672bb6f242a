//! Many writers of this format state no closing total. A cut in their files still shows in what the rest refers to.

use profscope_model::profile::{Part, Profile};

/// Rounding cannot explain calls to unknown functions that cost more than one part in this many of the total.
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
