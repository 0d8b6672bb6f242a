//! The findings about hot spots: which own function spends the cost, in which library call, and who asks it to.

use super::advice::{self, Remedy};
use super::inlining::name_inlined;
use super::item::{Item, locate};
use super::wording::{count, in_brackets, library_function, library_work, times};
use super::{serial, waits};
use crate::base::numbers::{counted, mark};
use crate::figures::hot_spots::{HotSpot, HotSpots, STANDS_OUT};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::figures::time_split::{Owner, TimeSplit};
use crate::files::roles::Role;
use crate::selection::operands::Side;
use profscope_analysis::{Accuracy, InnerCost, LibraryCall, Spending};
use profscope_model::profile::{FunctionId, Unit};

/// A library call, or the function's own code, is named if it has this share of a hot spot.
const LEAST_PIECE: f64 = 0.15;
/// One that has this share stands for the whole hot spot.
const NEARLY_ALL: f64 = 0.9;
const MOST_PIECES: usize = 2;
/// A function within a library call is named if its self cost is this share of the call.
const LEAST_WITHIN: f64 = 0.3;
/// A caller is named if this share of a function's cost comes through it.
const DOMINANT: f64 = 0.8;
/// Calls that multiply by less are those of any main loop.
const LEAST_FAN_OUT: f64 = 50.0;

pub(super) fn own(scene: &Scene, hot: &HotSpots) -> Vec<Item> {
    let ownership = scene.ownership();
    let mut items: Vec<_> = hot
        .own
        .iter()
        .map(|spot| item(scene, hot, spot, &ownership.is_own))
        .collect();
    locate(scene, &mut items);
    name_inlined(scene, &mut items);
    items
}

/// The hot spots within a library that own code only drives.
pub(super) fn driven(scene: &Scene, hot: &HotSpots) -> Vec<Item> {
    let Some(driven) = &hot.driven else {
        return Vec::new();
    };
    let packages = scene.data.packages();
    let within = |spot: &HotSpot| {
        let item = item(scene, hot, spot, &driven.is_own);
        let start = Draft::from(format!(
            "Within {}, ",
            packages.name(packages.of(spot.function))
        ));
        Item {
            headline: start.then(item.headline),
            advice: None,
            ..item
        }
    };
    let mut items: Vec<_> = driven.spots.iter().map(within).collect();
    locate(scene, &mut items);
    name_inlined(scene, &mut items);
    items
}

fn item(scene: &Scene, hot: &HotSpots, spot: &HotSpot, is_own: &[bool]) -> Item {
    let main_call = spot.calls.first().filter(|call| call.cost > spot.self_cost);
    let mut item = Item {
        amount: Some(spot.amount),
        function: Some(spot.function),
        headline: headline(scene, spot),
        spending: Some(match main_call {
            Some(call) => Spending {
                function: call.caller,
                callee: Some(call.entry),
            },
            None => Spending {
                function: spot.site,
                callee: None,
            },
        }),
        ..Item::default()
    };
    if scene.terms(spot.function).iterates {
        item.spending = None;
        item.add_evidence(iterations(scene, spot.function));
        return item;
    }
    if scene.event().is_never_freed {
        item.add_evidence(Draft::from(format!(
            "That is {}",
            scene.scale.readable(spot.amount.cost)
        )));
    }
    let is_complete = scene.is_own(spot.function) && waits::reword(scene, hot, spot, &mut item);
    if is_complete || (spot.amount.cost as f64) < STANDS_OUT * hot.shown {
        return item;
    }
    item.add_evidence(serial::phase(scene, hot, spot));
    // How the kernel or a runtime makes a thread wait is nothing that a user can change.
    let has_waits = TimeSplit::of(scene, Side::After)
        .main_wait(Owner::Own(spot.function))
        .is_some_and(|(_, spent)| spent.cost >= spot.amount.cost / 2);
    let large_calls = spot
        .calls
        .iter()
        .take(MOST_PIECES)
        .filter(|call| call.cost as f64 >= STANDS_OUT * hot.shown);
    let insides: Vec<_> = large_calls
        .map(|call| (call, scene.graph.beneath(call, is_own)))
        .collect();
    let remedy = insides
        .iter()
        .find_map(|(call, inner)| advice::remedy(scene, hot, call, inner));
    let answers =
        |id: FunctionId| is_own[id.index()] && !scene.data.packages().is_part_of_caller(id);
    match remedy {
        Some(Remedy {
            call,
            evidence,
            advice,
        }) => {
            item.add_evidence(evidence);
            item.add_evidence(
                fan_out(scene, &call, &answers).or_else(|| callers(scene, spot.function, &answers)),
            );
            item.advice = Some(advice);
            item.spending = Some(Spending {
                function: call.caller,
                callee: Some(call.entry),
            });
        }
        None => {
            item.add_evidence(callers(scene, spot.function, &answers));
            item.add_evidence(
                insides
                    .first()
                    .filter(|_| hot.driven.is_none() && !has_waits)
                    .and_then(|(call, inner)| within(scene, call, inner)),
            );
        }
    }
    item
}

fn headline(scene: &Scene, spot: &HotSpot) -> Draft {
    if scene.terms(spot.function).iterates {
        let is_function = |id| !scene.terms(id).iterates;
        let mut enclosing = std::iter::successors(Some(spot.function), |&id| {
            Some(scene.graph.main_call_to(id)?.caller)
        })
        .take(100);
        let place = enclosing
            .find(|&id| is_function(id))
            .map(|id| Draft::from(" in ").then(Draft::function(id)));
        return Draft::from("The loop ")
            .then(Draft::function(spot.function))
            .then(place.unwrap_or_default());
    }
    let subject = Draft::function(spot.function);
    let main_call = spot
        .calls
        .first()
        .filter(|call| call.cost as f64 >= 0.5 * spot.amount.cost as f64);
    let through = || {
        main_call
            .map(|call| Draft::from(" through ").then(library_function(scene, call.entry, None)))
            .unwrap_or_default()
    };
    if scene.event().is_never_freed {
        return subject
            .text(" allocates it")
            .then(through())
            .text(", and it is never freed");
    }
    if scene.scale.unit == Unit::Bytes {
        return subject.text(" allocates it").then(through());
    }
    let share = |cost: i64| cost as f64 / spot.amount.cost as f64;
    let calls = spot
        .calls
        .iter()
        .map(|call| (call.cost, call.accuracy, Some(call.entry)));
    let mut pieces: Vec<_> = calls
        .take(MOST_PIECES)
        .chain([(spot.self_cost, scene.node(spot.site).self_accuracy, None)])
        .collect();
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.0));
    pieces.truncate(if share(pieces[0].0) >= NEARLY_ALL {
        1
    } else {
        MOST_PIECES
    });
    pieces.retain(|piece| share(piece.0) >= LEAST_PIECE);
    let piece = |&(cost, accuracy, entry): &(i64, Accuracy, Option<FunctionId>)| {
        let percent =
            (share(cost) < NEARLY_ALL).then(|| scene.scale.marked_percent(cost, accuracy));
        match entry {
            Some(entry) => library_work(scene, entry, percent),
            None => Draft::from(if scene.is_own(spot.function) {
                "its own code"
            } else {
                "its body"
            })
            .text(in_brackets(percent)),
        }
    };
    match &pieces[..] {
        [] => subject.text(format!(
            " spends it in {}",
            counted(spot.calls.len(), "library function")
        )),
        pieces => subject
            .text(" spends it in ")
            .joined(pieces.iter().map(piece), " and "),
    }
}

fn callers(scene: &Scene, id: FunctionId, answers: &dyn Fn(FunctionId) -> bool) -> Option<Draft> {
    let node = scene.graph.node(id);
    let origin = scene.graph.main_asker(id, DOMINANT, answers).map(|asker| {
        Draft::from(if asker.is_sole {
            "from "
        } else {
            "mostly from "
        })
        .then(Draft::function(asker.function))
    });
    let calls = node
        .calls
        .filter(|&calls| calls > 1)
        .map(|calls| format!("It runs {}{}", mark(node.calls_accuracy), times(calls)));
    match (calls, origin) {
        (Some(calls), Some(origin)) if !scene.is_marked_recursive(id) => {
            Some(Draft::from(calls + ", called ").then(origin))
        }
        (Some(calls), _) => Some(calls.into()),
        (None, origin) => Some(Draft::from("It is called ").then(origin?)),
    }
}

/// The function that has much of a library call's cost.
fn within(scene: &Scene, call: &LibraryCall, inner: &[InnerCost]) -> Option<Draft> {
    let costliest = inner.iter().max_by_key(|inner| inner.self_cost)?;
    let (packages, entry) = (scene.data.packages(), call.entry);
    // How an allocator or the runtime does its work is nothing that a user can change.
    let is_telling = packages.role(costliest.function) != Role::Nameless
        && packages.role(entry) == Role::Program;
    (costliest.function != entry
        && is_telling
        && costliest.self_cost as f64 >= LEAST_WITHIN * call.cost as f64)
        .then(|| {
            let share = scene
                .scale
                .marked_percent(costliest.self_cost, costliest.accuracy);
            Draft::from("Within ")
                .then(Draft::function(call.entry))
                .text(", ")
                .then(Draft::function(costliest.function))
                .text(format!(" has {share}"))
        })
}

fn fan_out(
    scene: &Scene,
    call: &LibraryCall,
    answers: &dyn Fn(FunctionId) -> bool,
) -> Option<Draft> {
    let start = scene.graph.call(call.caller, call.entry)?;
    let step = scene
        .graph
        .fan_out(start, answers)
        .filter(|step| step.factor() >= LEAST_FAN_OUT)?;
    let (calls, verb) = if step.calls_in == 1 {
        ("call", "becomes")
    } else {
        ("calls", "become")
    };
    let start = Draft::from(format!("{} {calls} of ", count(step.calls_in)))
        .then(Draft::function(step.caller));
    Some(
        start
            .text(format!(" {verb} {} of ", count(step.calls_out)))
            .then(Draft::function(step.callee)),
    )
}

fn iterations(scene: &Scene, id: FunctionId) -> Option<Draft> {
    let run = &scene.projection.operands.after;
    let iterations = *run.profile(scene.data).iterations(&run.parts).get(&id)?;
    Some(
        format!(
            "It is entered {}, and iterates {}",
            times(scene.graph.node(id).calls?),
            times(iterations)
        )
        .into(),
    )
}
