//! Allocation, copying, locking, garbage collection and the kernel, with the own functions that ask for them.

use super::item::Item;
use super::pauses;
use crate::figures::hot_spots::HotSpots;
use crate::figures::scene::{Scene, largest};
use crate::figures::sentence::Draft;
use crate::figures::time_split::{HOLDING_WAITS, TimeSplit};
use crate::files::roles::Role;
use crate::selection::operands::Side;
use crate::selection::transforms::Amount;
use profscope_analysis::{Accuracy, Cause};
use profscope_model::names::{Overhead, ParsedName};
use profscope_model::profile::{FunctionId, Meaning};

const LEAST_OVERHEAD: f64 = 0.05;
/// From this share on, waits would distort the figures of the kernel and of locking.
const LEAST_WAITING: f64 = 0.01;
const MOST_OVERHEADS: usize = 2;
/// A function is named if it accounts for this share of an overhead.
const LEAST_CAUSE: f64 = 0.15;
const MOST_CAUSES: usize = 2;
/// An overhead says nothing new if a hot spot is known to spend this share of it.
const TOLD_BY_SPOT: f64 = 0.8;
/// `malloc` must run this often, and this many times as often as `free`, for that to be remarked on.
const FEWEST_ALLOCATIONS: i64 = 1000;
const LEAST_IMBALANCE: f64 = 1.5;

struct Found {
    overhead: Overhead,
    members: Vec<FunctionId>,
    amount: Amount,
}

fn find(scene: &Scene, overhead: Overhead, hot: &HotSpots) -> Option<Found> {
    let least = LEAST_OVERHEAD * hot.shown;
    let packages = scene.data.packages();
    let members: Vec<_> = scene
        .functions()
        .filter(|&id| packages.role(id) == Role::Overhead(overhead))
        .collect();
    // A set costs at most the sum of its members. This cheap bound rules out most sets before their exact cost is needed.
    let costs = members
        .iter()
        .map(|&id| scene.graph.node(id))
        .filter_map(|node| node.inclusive.or(node.self_cost));
    if costs.map(|cost| cost as f64).sum::<f64>() < least {
        return None;
    }
    let amount = scene.cost_of_set(&members);
    (amount.cost as f64 >= least).then_some(Found {
        overhead,
        members,
        amount,
    })
}

/// A collector mostly runs beneath no own function, so it is ranked among the hot spots.
pub(super) fn garbage_collection(scene: &Scene, hot: &HotSpots) -> Option<Item> {
    let found = find(scene, Overhead::GarbageCollection, hot)?;
    let mut item = item(scene, &found, &causes(scene, &found));
    pauses::describe(scene, hot, &mut item);
    Some(item)
}

/// The largest of the other overheads. They are part of the hot spots, but spread over several.
pub(super) fn spread(scene: &Scene, hot: &HotSpots) -> Vec<Item> {
    // A waiting thread is in the kernel or in a lock's code, which would only repeat the findings about its wait.
    let split = TimeSplit::of(scene, Side::After);
    let waiting: i64 = HOLDING_WAITS
        .into_iter()
        .map(|state| split.cost_in(state))
        .sum();
    let has_waits = waiting as f64 >= LEAST_WAITING * hot.shown
        || matches!(scene.event().meaning, Meaning::Waiters | Meaning::Holders);
    let others = Overhead::ALL.into_iter().filter(|overhead| match overhead {
        Overhead::Allocation | Overhead::Copying => true,
        Overhead::Locking | Overhead::Kernel => !has_waits,
        Overhead::GarbageCollection => false,
    });
    let mut large: Vec<_> = others
        .filter_map(|overhead| find(scene, overhead, hot))
        .collect();
    large.sort_by_key(|found| std::cmp::Reverse(found.amount.cost));
    let is_told = |found: &Found| {
        let of_spots = hot.own.iter().map(|spot| {
            let calls = spot
                .calls
                .iter()
                .filter(|call| found.members.contains(&call.entry));
            calls.map(|call| call.cost as f64).sum::<f64>()
        });
        let of_outside = hot
            .outside
            .iter()
            .filter(|group| found.members.contains(&group.costliest.0));
        of_spots
            .chain(of_outside.map(|group| group.amount.cost as f64))
            .any(|cost| cost >= TOLD_BY_SPOT * found.amount.cost as f64)
    };
    let new = large
        .iter()
        .filter(|found| !is_told(found))
        .take(MOST_OVERHEADS);
    new.map(|found| item(scene, found, &causes(scene, found)))
        .collect()
}

fn causes(scene: &Scene, found: &Found) -> Vec<Cause> {
    let (packages, ownership) = (scene.data.packages(), scene.ownership());
    let mut causes = scene.graph.causes(
        &|id| packages.role(id) == Role::Overhead(found.overhead),
        &|id| ownership.is_own[id.index()],
    );
    causes.truncate(MOST_CAUSES);
    causes.retain(|cause| cause.cost as f64 >= LEAST_CAUSE * found.amount.cost as f64);
    causes
}

fn item(scene: &Scene, found: &Found, causes: &[Cause]) -> Item {
    let subject = match found.overhead {
        Overhead::Allocation => "Allocation",
        Overhead::Copying => "Copying memory",
        Overhead::Locking => "Locking",
        Overhead::GarbageCollection => "Garbage collection",
        Overhead::Kernel => "The kernel",
    };
    let mut item = Item {
        amount: Some(found.amount),
        function: causes.first().map(|cause| cause.function),
        headline: Draft::from(subject),
        ..Item::default()
    };
    let share = |cause: &Cause| {
        Draft::function(cause.function).text(format!(
            " ({})",
            scene.scale.marked_percent(cause.cost, cause.accuracy)
        ))
    };
    if found.overhead == Overhead::Allocation {
        item.headline = item.headline.then(entry_points(scene, found));
    }
    item.add_evidence(
        (!causes.is_empty())
            .then(|| Draft::from("It comes from ").joined(causes.iter().map(share), " and ")),
    );
    item.add_evidence(imbalance(scene, found));
    item
}

/// " in malloc and free": the functions through which most of an overhead is asked for.
fn entry_points(scene: &Scene, found: &Found) -> Draft {
    let is_member = |id| scene.data.packages().role(id) == Role::Overhead(found.overhead);
    let entering = |id| {
        let calls = scene
            .graph
            .callers(id)
            .filter(|call| !is_member(call.caller));
        calls
            .filter_map(|call| call.cost)
            .map(|cost| cost as f64)
            .sum::<f64>()
    };
    let members = found.members.iter().map(|&id| (entering(id), id));
    let named = largest(
        members.filter(|(entering, _)| *entering >= LEAST_CAUSE * found.amount.cost as f64),
        MOST_CAUSES,
    );
    if named.is_empty() {
        Draft::default()
    } else {
        Draft::from(" in ").joined(named.into_iter().map(Draft::function), " and ")
    }
}

/// Says so if `malloc` runs far more often than `free`.
fn imbalance(scene: &Scene, found: &Found) -> Option<Draft> {
    let called = |name: &str| {
        let is_named =
            |&&id: &&FunctionId| ParsedName::new(&scene.data.joined_full_name(id)).own.name == name;
        let counted = |&id: &FunctionId| {
            let node = scene.graph.node(id);
            Some((
                node.calls
                    .filter(|_| node.calls_accuracy == Accuracy::Exact)?,
                id,
            ))
        };
        found
            .members
            .iter()
            .filter(is_named)
            .filter_map(counted)
            .max()
    };
    // What is left out of the picture may do the freeing.
    let is_whole = !scene.lens.is_narrowed()
        && scene
            .projection
            .operands
            .after
            .selection(scene.data)
            .is_whole();
    let ((allocations, malloc), (releases, free)) =
        called("malloc").zip(called("free")).filter(|_| is_whole)?;
    let factor = allocations as f64 / releases as f64;
    let how_often = match format!("{factor:.1}") {
        digits if digits == "2.0" => "twice".into(),
        digits => digits + " times",
    };
    (allocations >= FEWEST_ALLOCATIONS && releases > 0 && factor >= LEAST_IMBALANCE).then(|| {
        Draft::function(malloc)
            .text(format!(" runs {how_often} as often as "))
            .then(Draft::function(free))
    })
}
