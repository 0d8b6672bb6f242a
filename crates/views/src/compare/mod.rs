//! The figures of a comparison and what they mean: medians and spreads of repeated runs, and whether limits hold.

pub(crate) mod comparison;
pub(crate) mod gate;
pub(crate) mod groups;
mod net_costs;
pub(crate) mod on_page;
pub(crate) mod repeats;
mod ruling;
pub(crate) mod spread;
pub(crate) mod trial;
mod turns;
pub(crate) mod words;

pub use gate::{Judgement, Limits};
pub use turns::Timing;

use crate::figures::scene::Scene;
use comparison::Comparison;

/// Compares the two operands, by their medians if either has several runs.
pub(crate) fn compare(scene: &Scene) -> Comparison {
    let of_profiles = if repeats::are_in(scene) {
        repeats::compare(scene)
    } else {
        Comparison::of_single_runs(scene)
    };
    trial::with_clock(scene, of_profiles)
}
