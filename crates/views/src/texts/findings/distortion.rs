//! The warning that a profiler which times every call inflates small functions.

use super::item::Item;
use super::wording::count;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use profscope_model::profile::FunctionId;

/// Timing one call costs cProfile or Xdebug some hundreds of nanoseconds, so much of a shorter call is that overhead.
const LONGEST_SMALL_NANOSECONDS: f64 = 2000.0;
const FEWEST_CALLS: i64 = 10_000;
/// The small functions must have this share of the cost together.
const LEAST_SHARE: f64 = 0.15;

pub(super) fn distortion(scene: &Scene, busy: f64) -> Option<Item> {
    if scene.projection.sample_costs.after.is_some() {
        return None;
    }
    let nanoseconds = scene.scale.nanoseconds(1.0)?;
    let small = |id: FunctionId| {
        let node = scene.graph.node(id);
        let (self_cost, calls) = (
            node.self_cost?,
            node.calls.filter(|&calls| calls >= FEWEST_CALLS)?,
        );
        (self_cost as f64 * nanoseconds < LONGEST_SMALL_NANOSECONDS * calls as f64)
            .then_some((self_cost, calls, id))
    };
    let all: Vec<_> = scene.functions().filter_map(small).collect();
    let &(_, calls, costliest) = all.iter().max()?;
    let in_all: f64 = all.iter().map(|(self_cost, ..)| *self_cost as f64).sum();
    (in_all >= LEAST_SHARE * busy).then(|| {
        let text = Draft::from("The profiler times every call, which inflates small functions that run very often, such as ");
        Item::remark(text.then(Draft::function(costliest)).text(format!(" ({} calls).", count(calls))))
    })
}
