//! The own functions that cost most with their library calls, and the cost that runs beneath none of them.

use crate::base::memo::MemoKey;
use crate::figures::own_code::work_of;
use crate::figures::scene::{Scene, largest};
use crate::figures::time_split::{HOLDING_WAITS, Owner, TimeSplit};
use crate::files::roles::Role;
use crate::selection::operands::Side;
use crate::selection::transforms::Amount;
use hashbrown::HashMap;
use profscope_analysis::{Accuracy, Charges, LibraryCall};
use profscope_model::names::{Overhead, Work};
use profscope_model::profile::FunctionId;
use std::cmp::Reverse;
use std::rc::Rc;

/// The least share of the shown cost for a hot spot, and for cost outside own code.
const LEAST_SPOT: f64 = 0.03;
const LEAST_OUTSIDE: f64 = 0.05;
/// Even where nothing reaches `LEAST_SPOT`, the costliest function is named if it has this share.
const LEAST_COSTLIEST: f64 = 0.01;
/// A hot spot stands out from this share of the shown cost on.
pub(crate) const STANDS_OUT: f64 = 0.1;
pub(crate) const FEWEST_SAMPLES: f64 = 5.0;
const MOST_SPOTS: usize = 4;
const MOST_OUTSIDE: usize = 2;
/// This many of the costliest own functions are examined, since several may turn out to be parts of one.
const MOST_EXAMINED: usize = 24;
/// Own code is only a driver if the calls of one function to one library have this share.
const SHARE_OF_DRIVER: f64 = 0.75;
/// A library may in turn only drive another.
const MOST_LIBRARIES_ENTERED: usize = 3;

/// An own function with its library calls.
pub(crate) struct HotSpot {
    pub function: FunctionId,
    pub amount: Amount,
    pub self_cost: i64,
    /// The costliest first. A call's `caller` may be a part of `function`, such as a list comprehension.
    pub calls: Vec<LibraryCall>,
    /// The function, or the part of it, that has most of `self_cost`.
    pub site: FunctionId,
}

impl HotSpot {
    /// The library call that has more than half of the cost.
    fn dominant_call(&self) -> Option<&LibraryCall> {
        self.calls
            .first()
            .filter(|call| call.cost > self.amount.cost / 2)
    }
}

/// The hot spots within a library that own code only drives.
pub(crate) struct Driven {
    pub spots: Vec<HotSpot>,
    /// By function: own code, and the packages that it drives.
    pub is_own: Vec<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Outsider {
    Package(u32),
    /// The code without symbols in a package.
    Nameless(u32),
}

/// Cost that runs beneath no own function.
pub(crate) struct Outside {
    pub outsider: Outsider,
    pub amount: Amount,
    /// The function with the most of that cost, and how much.
    pub costliest: (FunctionId, i64),
}

#[derive(Default)]
pub(crate) struct HotSpots {
    /// The cost that the shown functions have.
    pub shown: f64,
    pub own: Vec<HotSpot>,
    pub driven: Option<Driven>,
    pub outside: Vec<Outside>,
}

impl HotSpots {
    /// The functions of the hot spots, and then the library functions in which the large ones spend their cost.
    pub fn blamed(&self) -> Vec<FunctionId> {
        let inner = self.driven.iter().flat_map(|driven| &driven.spots);
        let spots = self.own.iter().chain(inner).map(|spot| spot.function);
        let large = self
            .own
            .iter()
            .filter(|spot| spot.amount.cost as f64 >= STANDS_OUT * self.shown);
        let entries = large.filter_map(|spot| Some(spot.dominant_call()?.entry));
        spots.chain(entries).collect()
    }
}

#[derive(PartialEq)]
struct HotSpotsKey;

impl MemoKey for HotSpotsKey {
    type Value = HotSpots;
}

/// `scene` must be unfolded.
pub(crate) fn of_scene(scene: &Scene) -> Rc<HotSpots> {
    scene.projection.memos.get(HotSpotsKey, || find(scene))
}

fn find(scene: &Scene) -> HotSpots {
    let graph = scene.graph;
    let shown = graph.total as f64 - graph.unassigned() as f64;
    if graph.total <= 0 || shown <= 0.0 {
        return HotSpots::default();
    }
    let (ownership, charges) = (scene.ownership(), scene.charges());
    let own = spots(scene, &ownership.is_own, &charges.after, shown);
    HotSpots {
        shown,
        driven: own.first().and_then(|spot| driven(scene, spot, shown)),
        outside: if charges.after.outside() as f64 >= LEAST_OUTSIDE * shown {
            outside(scene, shown)
        } else {
            Vec::new()
        },
        own,
    }
}

fn fewest_cost(scene: &Scene) -> f64 {
    FEWEST_SAMPLES * scene.projection.sample_costs.after.unwrap_or(0.0)
}

fn spots(scene: &Scene, is_own: &[bool], charges: &Charges, shown: f64) -> Vec<HotSpot> {
    let graph = scene.graph;
    let mut calls = charges.all().iter().peekable();
    // Both the functions and the calls are in the order of their ids.
    let costs = scene.functions().filter(|id| is_own[id.index()]).map(|id| {
        let own_calls = std::iter::from_fn(|| calls.next_if(|call| call.caller <= id));
        (
            own_calls.fold(graph.node(id).self_cost.unwrap_or(0), |sum, call| {
                call.cost.saturating_add(sum)
            }),
            id,
        )
    });
    let mut spots = Vec::<HotSpot>::new();
    for id in largest(costs, MOST_EXAMINED) {
        let is_whole = |id: FunctionId| !scene.data.packages().is_part_of_caller(id);
        let host = (!is_whole(id))
            .then(|| graph.dominant_caller(id, 0.99, &is_whole))
            .flatten();
        let function = host.filter(|host| is_own[host.index()]).unwrap_or(id);
        if spots.iter().all(|spot| spot.function != function) {
            let parts = graph.callees(function).map(|call| call.callee);
            let parts = parts.filter(|&part| {
                is_own[part.index()]
                    && !is_whole(part)
                    && graph.dominant_caller(part, 0.99, &is_whole) == Some(function)
            });
            spots.push(spot(scene, charges, function, &Vec::from_iter(parts)));
        }
    }
    // Every script loads modules. That is worth a finding only if it stands out.
    spots.retain(|spot| {
        spot.amount.cost as f64 >= STANDS_OUT * shown
            || spot
                .dominant_call()
                .is_none_or(|call| work_of(scene, call.entry) != Some(Work::Import))
    });
    spots.sort_by_key(|spot| Reverse(spot.amount.cost));
    let is_large = |(rank, spot): &(usize, HotSpot)| {
        // A few samples may be rounded to a little less than their cost.
        let least = if *rank == 0 {
            LEAST_COSTLIEST * shown
        } else {
            (LEAST_SPOT * shown).max(0.99 * fewest_cost(scene))
        };
        spot.amount.cost as f64 >= least
    };
    spots
        .into_iter()
        .enumerate()
        .take(MOST_SPOTS)
        .filter(is_large)
        .map(|(_, spot)| spot)
        .collect()
}

fn spot(scene: &Scene, charges: &Charges, function: FunctionId, parts: &[FunctionId]) -> HotSpot {
    let (graph, members) = (scene.graph, || parts.iter().copied().chain([function]));
    let self_cost = |id| graph.node(id).self_cost.unwrap_or(0);
    let mut calls: Vec<_> = members().flat_map(|id| charges.of(id)).copied().collect();
    let packages = scene.data.packages();
    let in_runtime_pieces = calls
        .extract_if(.., |call| packages.is_part_of_caller(call.entry))
        .fold(0, |sum: i64, call| sum.saturating_add(call.cost));
    // The entries without names in one library cannot be told apart in a sentence, so they count as one.
    let key = |call: &LibraryCall| {
        (
            packages.of(call.entry),
            (packages.role(call.entry) != Role::Nameless).then_some(call.entry),
        )
    };
    calls.sort_by_key(|call| (key(call), Reverse(call.cost)));
    calls.dedup_by(|later, first| {
        if key(later) == key(first) {
            first.cost = first.cost.saturating_add(later.cost);
            first.accuracy = first.accuracy.max(later.accuracy);
        }
        key(later) == key(first)
    });
    calls.sort_by_key(|call| Reverse(call.cost));
    // The calls of a file that is cut off may add up to more than its total.
    let within_total = |cost: i64| cost.min(graph.total.max(self_cost(function)));
    for call in &mut calls {
        call.cost = within_total(call.cost);
    }
    HotSpot {
        function,
        amount: Amount {
            cost: within_total(
                members()
                    .map(|id| charges.cost_of(graph, id))
                    .fold(0, i64::saturating_add),
            ),
            accuracy: members()
                .map(|id| charges.accuracy_of(graph, id))
                .max()
                .unwrap_or_default(),
        },
        self_cost: members()
            .map(self_cost)
            .fold(in_runtime_pieces, i64::saturating_add),
        calls,
        site: members()
            .max_by_key(|&id| self_cost(id))
            .unwrap_or(function),
    }
}

/// The library that has the `least` cost, or more, in the calls of this one function.
fn library_driven_by(scene: &Scene, driver: &HotSpot, least: f64) -> Option<u32> {
    let package = scene.chosen_library(driver.calls.first()?.entry)?;
    let into_it = driver
        .calls
        .iter()
        .filter(|call| scene.chosen_library(call.entry) == Some(package));
    (into_it.map(|call| call.cost as f64).sum::<f64>() >= least).then_some(package)
}

fn driven(scene: &Scene, driver: &HotSpot, shown: f64) -> Option<Driven> {
    let mut package = library_driven_by(scene, driver, SHARE_OF_DRIVER * shown)?;
    let mut driven = Driven {
        spots: Vec::new(),
        is_own: scene.ownership().is_own.clone(),
    };
    for _ in 0..MOST_LIBRARIES_ENTERED {
        driven.is_own = scene.with_package(&driven.is_own, package);
        driven.spots = spots(
            scene,
            &driven.is_own,
            &scene.graph.charges(&driven.is_own),
            shown,
        );
        match driven
            .spots
            .first()
            .and_then(|spot| library_driven_by(scene, spot, shown / 2.0))
        {
            Some(next) => package = next,
            None => break,
        }
    }
    driven.spots.retain(|spot| !scene.is_own(spot.function));
    driven.spots.truncate(MOST_SPOTS - 1);
    Some(driven)
}

/// Garbage collection and waits are left out, because they are findings of their own.
fn outside(scene: &Scene, shown: f64) -> Vec<Outside> {
    let (graph, packages, ownership) = (scene.graph, scene.data.packages(), scene.ownership());
    let is_told_elsewhere = |id: FunctionId| {
        ownership.is_own[id.index()]
            || matches!(
                packages.role(id),
                Role::Placeholder | Role::Overhead(Overhead::GarbageCollection)
            )
    };
    let mut costs =
        graph.self_costs_outside(&Vec::from_iter(scene.data.ids().map(is_told_elsewhere)));
    for (&(owner, state), spent) in &TimeSplit::of(scene, Side::After).spent {
        if let Owner::Outside(id) = owner
            && HOLDING_WAITS.contains(&state)
        {
            costs[id.index()] -= spent.cost;
        }
    }
    let accuracy = match &graph.stacks {
        Some(stacks) => stacks.accuracy,
        None if graph.has_call_costs() => Accuracy::Estimate,
        None => Accuracy::Exact,
    };
    let mut groups = HashMap::new();
    for id in scene.functions().filter(|id| costs[id.index()] > 0) {
        let (package, cost) = (packages.of(id), costs[id.index()]);
        let outsider = if packages.role(id) == Role::Nameless {
            Outsider::Nameless(package)
        } else {
            Outsider::Package(package)
        };
        let group = groups.entry(outsider).or_insert(Outside {
            outsider,
            amount: Amount { cost: 0, accuracy },
            costliest: (id, 0),
        });
        group.amount.cost = group.amount.cost.saturating_add(cost);
        if cost > group.costliest.1 {
            group.costliest = (id, cost);
        }
    }
    let is_large = |group: &Outside| {
        group.amount.cost as f64 >= (LEAST_OUTSIDE * shown).max(fewest_cost(scene))
    };
    let mut groups: Vec<_> = groups.into_values().filter(is_large).collect();
    groups.sort_by_key(|group| (Reverse(group.amount.cost), group.outsider));
    groups.truncate(MOST_OUTSIDE);
    groups
}
