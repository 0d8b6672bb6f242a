//! Programs and libraries whose functions have names in one run only, as when its executable was gone when it was read.
//! Each of their functions then looks new or gone, whatever became of it.

use crate::figures::scene::Scene;
use crate::files::packages::Role;
use crate::selection::runs::Side;
use hashbrown::HashMap;
use profscope_analysis::Graph;
use profscope_model::order::SharedSort;
use profscope_model::profile::PathId;

/// Nameless code that takes less than this share of a run is too little to tell.
const LEAST_SHARE: f64 = 0.01;
/// An object lacks names if its costliest named function has less than the first share of its costliest nameless code,
/// and has names if that is at least the second. A stripped library still names what it exports.
const NAMED_WHERE_LACKING: f64 = 0.25;
const NAMED_WHERE_PRESENT: f64 = 0.5;

#[derive(Debug, Clone)]
pub(crate) struct NamelessObject {
    pub object: PathId,
    /// The run that lacks the names.
    pub side: Side,
    pub later_self_cost: i64,
}

/// Of one object in one run.
#[derive(Clone, Copy, Default)]
struct Costs {
    self_cost: i64,
    /// The largest inclusive costs among its functions.
    named: i64,
    nameless: i64,
}

fn costs_by_object(scene: &Scene, graph: &Graph) -> HashMap<PathId, Costs> {
    let mut objects = HashMap::<_, Costs>::new();
    for id in graph.present() {
        let node = graph.node(id);
        let costs = objects.entry(scene.data.function(id).object).or_default();
        costs.self_cost = costs.self_cost.saturating_add(node.self_cost.unwrap_or(0));
        let largest = match scene.data.packages().role(id) {
            Role::Nameless => &mut costs.nameless,
            _ => &mut costs.named,
        };
        *largest = node.inclusive.or(node.self_cost).unwrap_or(0).max(*largest);
    }
    objects
}

/// The costliest first.
pub(crate) fn in_one_run(scene: &Scene) -> Vec<NamelessObject> {
    if scene.data.baseline.is_none() {
        return Vec::new();
    }
    let graphs = &scene.projection.graphs;
    let costs = graphs.map(|_, graph| costs_by_object(scene, graph));
    let mut found = Vec::new();
    for (side, objects) in costs.iter() {
        let least = LEAST_SHARE * graphs.get(side).total as f64;
        for (&object, here) in objects {
            let lacks_names = here.nameless as f64 >= least
                && (here.named as f64) < NAMED_WHERE_LACKING * here.nameless as f64;
            let has_names = |there: &Costs| {
                there.named > 0 && there.named as f64 >= NAMED_WHERE_PRESENT * there.nameless as f64
            };
            if lacks_names && costs.get(side.other()).get(&object).is_some_and(has_names) {
                found.push(NamelessObject {
                    object,
                    side,
                    later_self_cost: costs.after[&object].self_cost,
                });
            }
        }
    }
    found.order_by_key(|each| (std::cmp::Reverse(each.later_self_cost), each.object));
    found
}
