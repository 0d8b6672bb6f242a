//! The causes of a change in words, with the rest that makes them add up, and what has only moved.

use super::inlining::name_inlined;
use super::item::{Item, locate};
use super::pauses::Allocator;
use super::waits;
use super::wording::{costlier_side, count, library_function, library_work, times};
use crate::base::numbers::percent;
use crate::figures::explanation::{Explained, callee_of};
use crate::figures::own_code::work_of;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::roles::Role;
use crate::selection::transforms::Amount;
use hashbrown::HashMap;
use profscope_analysis::{
    Accuracy, Both, Graph, Move, NetChange, Reason, Spending, TimeUse, Verdict,
};
use profscope_model::names::{Overhead, Work};
use profscope_model::profile::{FunctionId, Unit};
use std::rc::Rc;

const MOST_MOVES: usize = 3;
/// A difference in the machine's speed is mentioned from this share on.
const LEAST_SLOWNESS: f64 = 0.05;
const DOMINANT: f64 = 0.8;

/// The causes, then the rest, and then one remark on what has only moved.
pub(crate) fn list(scene: &Scene, explained: &Explained) -> Vec<Item> {
    let mut items = causes(scene, explained);
    items.extend(rest(explained));
    let moves = &explained.explanation.moves;
    let clauses = moves.iter().take(MOST_MOVES).map(move_clause);
    let more = (moves.len() > MOST_MOVES)
        .then(|| Draft::from(format!("{} more", moves.len() - MOST_MOVES)));
    items.extend((!moves.is_empty()).then(|| {
        Item::remark(
            Draft::from("Only moved: ")
                .joined(clauses.chain(more), ", and ")
                .text("."),
        )
    }));
    items
}

pub(crate) fn causes(scene: &Scene, explained: &Explained) -> Vec<Item> {
    let mut items: Vec<_> = explained
        .explanation
        .causes
        .iter()
        .map(|cause| item(scene, explained, cause))
        .collect();
    locate(scene, &mut items);
    name_inlined(scene, &mut items);
    items
}

fn rest(explained: &Explained) -> Option<Item> {
    let explanation = &explained.explanation;
    let accuracy = explanation
        .causes
        .iter()
        .map(|cause| cause.accuracy)
        .max()?;
    let mut item = Item {
        amount: Some(Amount {
            cost: explanation.rest,
            accuracy,
        }),
        evidence: Draft::from("The rest is spread over changes that are small or uncertain."),
        ..Item::default()
    };
    let slowness = explanation.slowness - 1.0;
    item.add_evidence((slowness.abs() >= LEAST_SLOWNESS && slowness * explanation.rest as f64 > 0.0).then(|| {
        let way = if slowness > 0.0 { "more" } else { "less" };
        Draft::from(format!("Most functions took about {:.0}% {way} time, as they do when the machine's speed differs", 100.0 * slowness.abs()))
    }));
    let largest = explanation
        .causes
        .iter()
        .map(|cause| cause.amount.unsigned_abs())
        .max()?;
    // A rest that is lost in the rounding of the causes needs no row.
    (explanation.rest.unsigned_abs() > largest / 1000).then_some(item)
}

/// The words do not claim a rename, since a function of equal cost may also be other code.
pub(crate) fn move_clause(moved: &Move) -> Draft {
    let pair = |first, words: &str, second| {
        Draft::function(first)
            .text(words)
            .then(Draft::function(second))
    };
    match *moved {
        Move::Renamed(Both { before, after }) => pair(after, " takes the place of ", before),
        Move::Inlined { function, host } => pair(function, " is now counted in ", host),
        Move::Split { function, host } => pair(function, " was counted in ", host),
        Move::CalledElsewhere(function) => Draft::function(function).text(" has other callers"),
    }
}

fn item(scene: &Scene, explained: &Explained, cause: &NetChange) -> Item {
    let mut item = Item {
        amount: Some(Amount {
            cost: cause.amount,
            accuracy: cause.accuracy,
        }),
        function: cause.function,
        spending: cause.function.map(|function| Spending {
            function,
            callee: callee_of(cause),
        }),
        ..Item::default()
    };
    let more = if cause.amount > 0 { "more" } else { "less" };
    let costs = if scene.scale.unit == Unit::Bytes {
        "accounts for"
    } else {
        "costs"
    };
    let Some(function) = cause.function else {
        item.headline = match cause.reason {
            Reason::Idle => idle_headline(scene, cause.amount, more),
            _ => format!("Code that runs beneath no own function {costs} {more}"),
        }
        .into();
        return item;
    };
    let (subject, callee) = (Draft::function(function), |id| {
        library_function(scene, id, None)
    });
    let graphs = explained.graphs.as_ref().map(Rc::as_ref);
    let graph = graphs.larger(cause.amount);
    let caller = || {
        let caller =
            graph.dominant_caller(function, DOMINANT, &|id| explained.is_own[id.index()])?;
        Some(Draft::from("Its main caller is ").then(Draft::function(caller)))
    };
    if scene.data.packages().role(function) == Role::Overhead(Overhead::GarbageCollection) {
        let allocator = Allocator::of(scene, costlier_side(cause.amount));
        (item.function, item.spending) =
            (allocator.as_ref().map(|allocator| allocator.function), None);
        item.headline = format!("Garbage collection costs {more}").into();
        item.add_evidence(allocator.map(|allocator| {
            Draft::from(format!(
                "In {}, ",
                scene.operand_name(costlier_side(cause.amount))
            ))
            .then(allocator.sentence())
        }));
        return item;
    }
    match cause.reason {
        _ if waits::reword_cause(scene, function, cause.amount, &mut item) => {}
        _ if super::serial::reword_cause(scene, function, cause.amount, &mut item) => {}
        Reason::Calls { callee: id, counts } => {
            item.headline = match counts {
                Both { before: 0, .. } => subject.text(" now calls "),
                Both { after: 0, .. } => subject.text(" no longer calls "),
                _ if counts.growth() > 0 => subject.text(" makes more calls of "),
                _ => subject.text(" makes fewer calls of "),
            }
            .then(callee(id));
            item.add_evidence(Draft::from(match counts {
                Both { before: 0, after } => format!("It does so {}", times(after)),
                Both { before, after: 0 } => format!("It did so {}", times(before)),
                Both { before: 1, after } => format!("1 call becomes {}", count(after)),
                Both { before, after } => {
                    format!("{} calls become {}", count(before), count(after))
                }
            }));
            item.add_evidence(
                (work_of(scene, id) == Some(Work::DeepCopy) && !scene.name(id).contains("copy"))
                    .then(|| Draft::from("Each is a copy")),
            );
        }
        Reason::Cost { within } => {
            let price = price_of_calls(scene, graphs, function, cause.amount);
            let per_call = if price.is_some() { " per call" } else { "" };
            let place = within.map(|id| Draft::from(", in ").then(library_work(scene, id, None)));
            item.headline = subject
                .text(format!(" {costs} {more}{per_call}"))
                .then(place.unwrap_or_default());
            item.add_evidence(
                price
                    .or_else(|| recursive_calls(graphs, function))
                    .or_else(caller),
            );
            item.add_evidence(only_changed_caller(graphs, function, cause.amount));
            item.add_evidence(cause.largest_part.filter(|_| within.is_none()).map(
                |(id, amount)| {
                    let remark = if work_of(scene, id) == Some(Work::DeepCopy) {
                        ", which makes a copy"
                    } else {
                        ""
                    };
                    let size = scene.scale.compact().short((amount as f64).abs());
                    Draft::from(format!("Of the difference, {size} is in "))
                        .then(library_work(scene, id, None))
                        .text(remark)
                },
            ));
        }
        Reason::OnlyCaller { callee: id } => {
            item.headline = subject.text(format!(" spends {more} in ")).then(callee(id));
            item.add_evidence(
                Draft::from("The other callers of ")
                    .then(Draft::function(id))
                    .text(" spend about the same in it as before"),
            );
        }
        Reason::Even => {
            item.spending = None;
            item.headline = subject.text(format!(" {costs} {more} throughout"));
            item.add_evidence(Draft::from(format!(
                "What it calls changed by about the same factor, as if it ran {more} often"
            )));
            item.add_evidence(caller());
        }
        Reason::OneRun {
            caller,
            counterpart,
        } => {
            // Samples may miss a function that ran.
            let is_sampled = scene.projection.sample_costs.after.is_some()
                || graph.node(function).calls.is_none() && scene.is_timed();
            item.headline = subject.text(match (cause.amount > 0, is_sampled) {
                (true, false) => " is new",
                (false, false) => " is gone",
                (true, true) => " appears only in the later run",
                (false, true) => " appears only in the earlier run",
            });
            let call = graph
                .callers(function)
                .find(|call| Some(call.caller) == caller);
            let calls = call
                .and_then(|call| call.count)
                .filter(|&calls| calls > 0)
                .map(|calls| format!(" {}", times(calls)));
            let verb = if cause.amount > 0 {
                "It runs"
            } else {
                "It ran"
            };
            item.add_evidence(caller.map(|caller| {
                Draft::from(format!("{verb}{} under ", calls.unwrap_or_default()))
                    .then(Draft::function(caller))
            }));
            item.add_evidence(counterpart.map(|other| {
                Draft::from("The figure is net of ")
                    .then(Draft::function(other))
                    .text(", which only the other run has")
            }));
        }
        Reason::Outside | Reason::Idle => {
            item.headline = subject.text(format!(" {costs} {more} outside own code"))
        }
    }
    let earlier = explained.explanation.renames.earlier(function);
    item.add_evidence(
        earlier.map(|earlier| Draft::from("It takes the place of ").then(Draft::function(earlier))),
    );
    item.add_evidence(share_of_change(explained, cause));
    item
}

/// Only V8's samples and recorded waits for input show that a program is idle. Of other time, the file only lacks samples.
fn idle_headline(scene: &Scene, amount: i64, more: &str) -> String {
    let operand = scene.projection.operands.get(costlier_side(amount));
    let lulls = TimeUse::of(operand.divisions(scene.data), &operand.ranges());
    if !operand.idle_frames(scene.data).is_empty() || lulls.idle > lulls.in_lulls() / 2 {
        format!("The program is idle for {more} time")
    } else {
        format!("The program spends {more} time waiting, and the file does not say where")
    }
}

/// A function that calls itself answers for those calls.
fn recursive_calls(graphs: Both<&Graph>, id: FunctionId) -> Option<Draft> {
    let calls = graphs.map(|graph| graph.node(id).calls.filter(|_| graph.node(id).calls_itself));
    let (before, after) = (calls.before?, calls.after?);
    (before != after).then(|| {
        format!(
            "With its recursive calls, {} calls become {}",
            count(before),
            count(after)
        )
        .into()
    })
}

/// Names the one caller whose calls have all of the change, if other callers have a fair part of the function.
fn only_changed_caller(graphs: Both<&Graph>, id: FunctionId, amount: i64) -> Option<Draft> {
    let inclusive = graphs.map(|graph| {
        graph
            .node(id)
            .inclusive
            .filter(|_| graph.stacks.is_none() && !graph.may_run_within_itself(id))
    });
    let (before, after) = (inclusive.before? as f64, inclusive.after? as f64);
    let earlier: HashMap<_, _> = graphs
        .before
        .callers(id)
        .map(|call| (call.caller, call.cost))
        .collect();
    let changed = graphs.after.callers(id).find(|call| {
        let (Some(new), Some(&Some(old))) = (call.cost, earlier.get(&call.caller)) else {
            return false;
        };
        let growth = new as f64 - old as f64;
        (growth / amount as f64 - 1.0).abs() < 0.05
            && (growth / (after - before) - 1.0).abs() < 0.05
            && (old as f64) < DOMINANT * before
    })?;
    Some(
        Draft::from("Only the calls from ")
            .then(Draft::function(changed.caller))
            .text(" have changed"),
    )
}

/// What a call of the function costs in each run, if that is known and makes up the cause.
fn price_of_calls(
    scene: &Scene,
    graphs: Both<&Graph>,
    id: FunctionId,
    amount: i64,
) -> Option<Draft> {
    let prices = graphs.map(|graph| {
        let node =
            Some(graph.node(id)).filter(|node| node.present && node.accuracy == Accuracy::Exact)?;
        let calls = node
            .calls
            .filter(|&calls| calls > 0 && !graph.may_run_within_itself(id))?;
        Some((node.inclusive? as f64 / calls as f64, calls))
    });
    let ((before, _), (after, calls)) = (prices.before?, prices.after?);
    let [old, new] = [before, after].map(|price| scene.scale.compact().short(price));
    let start = if calls == 1 {
        format!("Its one call costs {new}")
    } else {
        format!("Its {} calls cost {new} each", count(calls))
    };
    (((after - before) * calls as f64 / amount as f64 - 1.0).abs() < 0.2 && old != new)
        .then(|| format!("{start}, against {old} before").into())
}

/// Only the first cause gets its share, and only if that is not more than the whole.
fn share_of_change(explained: &Explained, cause: &NetChange) -> Option<Draft> {
    let explanation = &explained.explanation;
    let share = cause.amount as f64 / explained.totals.growth() as f64;
    let has_moved = matches!(explanation.verdict, Verdict::Slower | Verdict::Faster);
    (has_moved && explanation.causes.first() == Some(cause) && (0.0..=1.0).contains(&share))
        .then(|| format!("This cause is {} of the change", percent(share)).into())
}
