//! Programs and libraries whose functions have names in one run only, as when its executable was gone when it was read.
//! Each of their functions then looks new or gone, whatever became of it.

use crate::base::memo::MemoKey;
use crate::figures::scene::Scene;
use crate::files::roles::Role;
use crate::selection::operands::Side;
use hashbrown::HashMap;
use profscope_analysis::Graph;
use profscope_model::profile::{FunctionId, PathId};
use std::rc::Rc;

/// Nameless code with less than this share of an operand's total is ignored.
const LEAST_SHARE: f64 = 0.01;
/// An object lacks names if its named functions have less than the first share of its self cost, and has names if they
/// have at least the second. A stripped library still names what it exports.
const NAMED_WHERE_LACKING: f64 = 0.2;
const NAMED_WHERE_PRESENT: f64 = 0.5;

#[derive(Debug)]
pub(crate) struct NamelessObject {
    pub object: PathId,
    /// The operand that lacks the names.
    pub side: Side,
    pub later_self_cost: i64,
}

/// The costs of one object in one operand.
#[derive(Clone, Copy, Default)]
struct Costs {
    self_cost: i64,
    /// `None` if none of its functions has a name.
    named_self_cost: Option<i64>,
    /// The largest inclusive cost among the object's functions.
    largest_inclusive: i64,
}

impl Costs {
    fn lacks_names(self, least_cost: f64) -> bool {
        let self_cost = self.self_cost as f64;
        match self.named_self_cost {
            // The inclusive cost counts too, because a program may spend all its time in libraries.
            None => self_cost.max(self.largest_inclusive as f64) >= least_cost,
            Some(named) => {
                self_cost >= least_cost && (named as f64) < NAMED_WHERE_LACKING * self_cost
            }
        }
    }

    fn has_names(&self) -> bool {
        let least = NAMED_WHERE_PRESENT * self.self_cost as f64;
        self.named_self_cost
            .is_some_and(|named| named as f64 >= least)
    }
}

fn costs_by_object(scene: &Scene, graph: &Graph) -> HashMap<PathId, Costs> {
    let mut objects = HashMap::<_, Costs>::new();
    for id in graph.present() {
        let (node, object) = (graph.node(id), scene.data.function(id).object);
        let (costs, self_cost) = (
            objects.entry(object).or_default(),
            node.self_cost.unwrap_or(0),
        );
        costs.self_cost = costs.self_cost.saturating_add(self_cost);
        costs.largest_inclusive = costs.largest_inclusive.max(node.inclusive.unwrap_or(0));
        if scene.data.packages().role(id) != Role::Nameless {
            let named = costs.named_self_cost.get_or_insert(0);
            *named = named.saturating_add(self_cost);
        }
    }
    objects
}

#[derive(PartialEq)]
struct NamelessKey;

impl MemoKey for NamelessKey {
    type Value = Vec<NamelessObject>;
}

/// The objects that have names in only one operand, the costliest first.
pub(crate) fn in_one_run(scene: &Scene) -> Rc<Vec<NamelessObject>> {
    scene.projection.memos.get(NamelessKey, || find(scene))
}

/// The one among `objects` that the function is in.
pub(crate) fn object_of<'a>(
    scene: &Scene,
    objects: &'a [NamelessObject],
    id: FunctionId,
) -> Option<&'a NamelessObject> {
    let object = scene.data.function(id).object;
    objects.iter().find(|each| each.object == object)
}

fn find(scene: &Scene) -> Vec<NamelessObject> {
    if scene.data.baseline.is_none() {
        return Vec::new();
    }
    let graphs = &scene.projection.graphs;
    let costs = graphs.map(|_, graph| costs_by_object(scene, graph));
    let mut found = Vec::new();
    for (side, objects) in costs.iter() {
        let least = LEAST_SHARE * graphs.get(side).total as f64;
        for (&object, here) in objects {
            let there = costs.get(side.other()).get(&object);
            if here.lacks_names(least) && there.is_some_and(Costs::has_names) {
                found.push(NamelessObject {
                    object,
                    side,
                    later_self_cost: costs.after[&object].self_cost,
                });
            }
        }
    }
    found.sort_by_key(|each| (std::cmp::Reverse(each.later_self_cost), each.object));
    found
}
