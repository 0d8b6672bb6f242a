//! Where a program with several threads uses only one: a serial phase, or a straggler.

use super::item::Item;
use super::wording::{thread_name, time, times_of};
use crate::figures::hot_spots::{HotSpot, HotSpots, STANDS_OUT};
use crate::figures::scene::{FEW_SAMPLES, Scene};
use crate::figures::sentence::Draft;
use crate::figures::time_split::{Owner, Spent, TimeSplit};
use crate::selection::operands::Side;
use profscope_model::profile::{FunctionId, Meaning, State};
use std::cmp::Reverse;

/// A function is serial if this share of its cost arises while no other thread works.
const MOSTLY_ALONE: f64 = 0.8;
/// A program counts as parallel if threads run together for this share of its running time.
const LEAST_PARALLEL: f64 = 0.1;
/// One thread's stretch alone is a finding from this share of the elapsed time on.
const LEAST_SOLO: f64 = 0.2;
/// A straggler runs for at least this multiple of the other workers' time.
const LEAST_EXTRA_WORK: f64 = 1.2;
/// A change is put down to the number of threads if that explains this share of it.
const MOSTLY_SHARING: f64 = 0.6;

fn is_parallel(scene: &Scene, split: &TimeSplit) -> bool {
    let running = split
        .spent
        .iter()
        .filter(|((_, state), _)| *state == State::Running);
    let (cost, alone) = running.fold((0, 0), |(cost, alone), (_, spent)| {
        (cost + spent.cost, alone + spent.alone)
    });
    scene.event().meaning == Meaning::Elapsed
        && split.worker_count > 1
        && (cost - alone) as f64 >= LEAST_PARALLEL * cost as f64
}

/// Whether threads also do this work side by side.
fn is_shared_work(split: &TimeSplit, function: FunctionId) -> bool {
    let spent = split.spent_by(Owner::Own(function), State::Running);
    spent.length - spent.alone > spent.length / 4
}

fn is_serial(split: &TimeSplit, function: FunctionId, cost: i64) -> bool {
    let alone = split.spent_by(Owner::Own(function), State::Running).alone;
    alone as f64 >= MOSTLY_ALONE * cost as f64 && !is_shared_work(split, function)
}

/// A sentence for a hot spot that is a serial phase.
pub(super) fn phase(scene: &Scene, hot: &HotSpots, spot: &HotSpot) -> Option<Draft> {
    let split = TimeSplit::of(scene, Side::After);
    let is_large = spot.amount.cost as f64 >= STANDS_OUT * hot.shown;
    (is_large && is_parallel(scene, &split) && is_serial(&split, spot.function, spot.amount.cost))
        .then(|| {
            format!(
                "It is serial: it runs alone, on one thread of {}",
                split.worker_count
            )
            .into()
        })
}

/// The longest stretch in which one thread runs alone, unless serial hot spots account for it.
pub(super) fn solo(scene: &Scene, hot: &HotSpots) -> Option<Item> {
    let split = TimeSplit::of(scene, Side::After);
    let operand = &scene.projection.operands.after;
    let solo = split
        .solos
        .iter()
        .max_by_key(|solo| solo.elapsed)
        .filter(|_| is_parallel(scene, &split))?;
    let serial = hot
        .own
        .iter()
        .filter(|spot| phase(scene, hot, spot).is_some());
    let is_told = serial.map(|spot| spot.amount.cost).sum::<i64>() >= solo.elapsed / 2;
    let &[division] = &operand.divisions(scene.data)[..] else {
        return None;
    };
    if is_told
        || (solo.elapsed as f64) < LEAST_SOLO * scene.graph.total as f64
        || (solo.elapsed as f64) < FEW_SAMPLES * scene.projection.sample_costs.after.unwrap_or(0.0)
        || scene.lens.is_narrowed()
    {
        return None;
    }
    let mut costs = hashbrown::HashMap::<Owner, i64>::new();
    profscope_analysis::visit_stints(
        operand.profile(scene.data),
        solo.part,
        solo.range,
        |stint| {
            *costs.entry(split.owner_of(stint.leaf)).or_default() += stint.elapsed;
        },
    );
    let function = match costs.into_iter().max_by_key(|&(owner, cost)| (cost, owner)) {
        Some((Owner::Own(function), cost)) if cost >= solo.elapsed / 2 => Some(function),
        _ => None,
    };
    // A straggler goes on with the work that the others have finished.
    let is_last = division.span.to - solo.range.to < solo.range.length() / 4;
    let is_of_several = |function| {
        split
            .spent_by(Owner::Own(function), State::Running)
            .is_of_several_parts
    };
    let is_straggler = is_last
        && function
            .is_some_and(|function| is_shared_work(&split, function) && is_of_several(function));
    let its_work = split.running_by_thread[operand.threads(scene.data).place_of(solo.part)];
    // The median leaves out a main thread that only starts the workers.
    let mut works = split.running_by_thread.clone();
    works.sort_unstable_by_key(|&work| Reverse(work));
    works.remove(works.partition_point(|&work| work > its_work));
    let usual_work = works
        .get((split.worker_count - 2) / 2)
        .map_or(0.0, |&work| work as f64);
    // With no more work than the others, it is late only because it had to wait for a CPU.
    if is_straggler && (its_work as f64) < LEAST_EXTRA_WORK * usual_work {
        return None;
    }
    let what = if is_straggler {
        "is a straggler: it runs alone after the others have finished"
    } else {
        "runs alone, in a serial phase"
    };
    let mut item = Item {
        function,
        duration: Some(solo.range.length()),
        range: Some(solo.range),
        headline: format!("{} {what}", thread_name(scene, solo.part, "Thread")).into(),
        ..Item::default()
    };
    let place =
        function.map(|function| Draft::from(", mostly in ").then(Draft::function(function)));
    item.add_evidence(
        Draft::from(format!(
            "That takes {}, {}",
            time(solo.range.length()),
            times_of(solo.range)
        ))
        .then(place.unwrap_or_default()),
    );
    Some(item)
}

/// Words a cause of a change in elapsed time whose function runs for about as long as before, but beside more or fewer
/// threads. To say that it costs more would send the user to edit the wrong code. Returns whether it did.
pub(super) fn reword_cause(
    scene: &Scene,
    function: FunctionId,
    amount: i64,
    item: &mut Item,
) -> bool {
    if scene.event().meaning != Meaning::Elapsed {
        return false;
    }
    let running = scene.projection.operands.map(|side, operand| {
        let spent = TimeSplit::of(scene, side).spent_by(Owner::Own(function), State::Running);
        let runs = operand.runs(scene.data).len().max(1) as i64;
        Spent {
            cost: spent.cost / runs,
            length: spent.length / runs,
            ..spent
        }
    });
    let (before, after) = (running.get(Side::Before), running.get(Side::After));
    if before.length == 0 || after.length == 0 {
        return false;
    }
    // This is the cost that the later run's work would have had among the earlier run's threads.
    let at_old_share = after.length as f64 * before.cost as f64 / before.length as f64;
    if (after.cost as f64 - at_old_share) / (amount as f64) < MOSTLY_SHARING {
        return false;
    }
    item.headline = Draft::function(function).text(if amount > 0 {
        " shares its time with fewer threads"
    } else {
        " shares its time with more threads"
    });
    item.add_evidence(Draft::from(format!(
        "Over all threads, it runs for {} → {}",
        time(before.length),
        time(after.length)
    )));
    true
}
