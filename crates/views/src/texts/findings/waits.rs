//! The findings about waits that hold the run up: for a lock, with its holder, and for input, output or a timer.

use super::item::Item;
use super::wording::{
    costlier_side, count, library_function, roughly, thread_name, time, times_of,
};
use crate::figures::holder::{Holder, holder};
use crate::figures::hot_spots::{HotSpot, HotSpots};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::figures::time_split::{HOLDING_WAITS, Owner, Spent, TimeSplit};
use crate::selection::operands::Side;
use crate::selection::transforms::Amount;
use profscope_analysis::{Accuracy, Spending};
use profscope_model::profile::{FunctionId, Meaning, State};

/// A hot spot is worded as a wait if one kind of wait has this share of it. A smaller one is only mentioned, from the second
/// share on.
const MOSTLY: f64 = 0.5;
const LEAST_MENTIONED: f64 = 0.2;
const NEARLY_ALL: f64 = 0.9;
/// A lock gets advice from this share of the shown cost on.
const LEAST_FOR_ADVICE: f64 = 0.2;
/// Waits beneath no own function are a finding from this share on.
const LEAST_OUTSIDE: f64 = 0.05;

/// What a thread in this state does, as the verb of a sentence.
pub(super) fn verb(state: State) -> &'static str {
    match state {
        State::Running => "runs",
        State::Lock => "waits for a lock",
        State::Io => "waits for a file or the network",
        State::Sleep => "sleeps",
        State::Peer => "waits for another thread or a timer",
        State::Input => "waits for input",
        State::Preempted => "waits for a CPU",
        State::Pause => "collects garbage",
        State::Blocked | State::Unplaced => "waits",
    }
}

/// Rewords the item of a hot spot whose cost is waiting. Returns whether the item is then complete.
pub(super) fn reword(scene: &Scene, hot: &HotSpots, spot: &HotSpot, item: &mut Item) -> bool {
    let subject = Draft::function(spot.function);
    let within = |figure| {
        spot.calls
            .first()
            .map(|call| Draft::from(" in ").then(library_function(scene, call.entry, figure)))
            .unwrap_or_default()
    };
    let is_large = spot.amount.cost as f64 >= LEAST_FOR_ADVICE * hot.shown;
    match scene.event().meaning {
        Meaning::Waiters => {
            item.headline = subject.text(" waits").then(within(None));
            return true;
        }
        Meaning::Holders => {
            item.headline = subject.text(" holds a lock that others wait for");
            item.advice = is_large
                .then(|| "Hold the lock for less time, or do the slow work outside it.".into());
            return true;
        }
        Meaning::Plain | Meaning::Active => return false,
        Meaning::Elapsed | Meaning::Busy => {}
    }
    let (split, owner) = (TimeSplit::of(scene, Side::After), Owner::Own(spot.function));
    let Some((state, spent)) = split.main_wait(owner) else {
        return false;
    };
    let share = spent.cost as f64 / spot.amount.cost as f64;
    if share < MOSTLY {
        let percent = scene.scale.marked_percent(spent.cost, Accuracy::Estimate);
        item.add_evidence(
            (share >= LEAST_MENTIONED)
                .then(|| Draft::from(format!("For {percent} it {}", verb(state)))),
        );
        return false;
    }
    item.headline = subject.text(format!(" {}", verb(state)));
    if state == State::Lock {
        describe_lock(scene, hot, &split, owner, spent, item);
        return true;
    }
    let figure =
        (share < NEARLY_ALL).then(|| scene.scale.marked_percent(spent.cost, Accuracy::Estimate));
    item.headline = std::mem::take(&mut item.headline).then(within(figure));
    describe_waits(spent, item);
    false
}

/// The waits beneath no own function, as where stacks are cut short.
pub(super) fn outside(scene: &Scene, hot: &HotSpots) -> Vec<Item> {
    let split = TimeSplit::of(scene, Side::After);
    let item = |state: State| {
        let outside = || {
            split.spent.iter().filter(move |((owner, each), _)| {
                *each == state && matches!(owner, Owner::Outside(_))
            })
        };
        let cost: i64 = outside().map(|(_, spent)| spent.cost).sum();
        let (&(owner, _), &spent) = outside().max_by_key(|&(&key, spent)| (spent.cost, key))?;
        let is_of_one_thread = outside().all(|(_, other)| {
            other.cost == 0 || other.part == spent.part && !other.is_of_several_parts
        });
        let mut item = Item {
            amount: Some(Amount {
                cost,
                accuracy: Accuracy::Estimate,
            }),
            headline: format!(
                "{}{} {}",
                thread_name(scene, spent.part, "Thread"),
                if is_of_one_thread {
                    ""
                } else {
                    ", among others,"
                },
                verb(state)
            )
            .into(),
            ..Item::default()
        };
        (cost as f64 >= LEAST_OUTSIDE * hot.shown).then_some(())?;
        if state == State::Lock {
            describe_lock(scene, hot, &split, owner, spent, &mut item);
        } else if is_of_one_thread && spent.cost as f64 >= NEARLY_ALL * cost as f64 {
            describe_waits(spent, &mut item);
        }
        item.add_evidence(Draft::from(
            "No own function is on the stack of the wait, which may be cut",
        ));
        Some(item)
    };
    HOLDING_WAITS.into_iter().filter_map(item).collect()
}

/// How many waits there are and, if one has most of their time, when it is.
fn describe_waits(spent: Spent, item: &mut Item) {
    item.range = Some(spent.longest)
        .filter(|longest| longest.length() as f64 >= MOSTLY * spent.length as f64);
    item.add_evidence(Draft::from(match (spent.count, item.range) {
        (1, _) => format!(
            "That is one wait of {}, {}",
            time(spent.length),
            times_of(spent.longest)
        ),
        (waits, Some(longest)) => format!(
            "Its {} waits last {}, and the longest is {}",
            count(waits as i64),
            time(spent.length),
            times_of(longest)
        ),
        (waits, None) => format!(
            "Its {} waits last {} in all",
            count(waits as i64),
            time(spent.length)
        ),
    }));
}

fn describe_lock(
    scene: &Scene,
    hot: &HotSpots,
    split: &TimeSplit,
    waiter: Owner,
    spent: Spent,
    item: &mut Item,
) {
    let holder = holder(scene, split, waiter);
    let waits = if spent.count == 1 {
        "one wait".into()
    } else {
        format!("{} waits", count(spent.count as i64))
    };
    item.add_evidence(Draft::from(format!(
        "The figure is that of the waiters: {waits}, {} over all threads",
        time(spent.length)
    )));
    item.range =
        Some(spent.longest).filter(|longest| longest.length() as f64 >= MOSTLY * spent.cost as f64);
    item.add_evidence(
        item.range
            .map(|longest| format!("The longest is {}", times_of(longest)).into()),
    );
    if let Some(holder) = holder {
        item.add_evidence(holder_sentence(holder));
        if !holder.is_within_waiter {
            blame_holder(holder.function, item);
        }
    }
    let remedy = match holder.map(|holder| holder.state) {
        None => "Take the lock less often, or do the slow work outside it.",
        Some(State::Running) => "Do that work outside the lock.",
        Some(_) => "Wait outside the lock.",
    };
    // The work under the lock must still be done, so the waiters' share is the most that can be won.
    item.advice =
        (spent.cost as f64 >= LEAST_FOR_ADVICE * hot.shown).then(|| match scene.event().meaning {
            Meaning::Elapsed => format!(
                "{remedy} That could save up to {}.",
                roughly(scene, spent.cost)
            ),
            _ => remedy.into(),
        });
}

fn holder_sentence(holder: Holder) -> Draft {
    let who = if holder.is_named {
        "Meanwhile the holder"
    } else {
        "Meanwhile the thread that seems to hold it"
    };
    let what = if holder.state == State::Blocked {
        "is blocked"
    } else {
        verb(holder.state)
    };
    let caller = holder
        .caller
        .filter(|_| !holder.is_within_waiter)
        .map(|caller| Draft::from(", called from ").then(Draft::function(caller)));
    Draft::from(format!("{who} {what} in "))
        .then(Draft::function(holder.function))
        .then(caller.unwrap_or_default())
}

/// The waiters are only the victims of other code, so the function to edit is the holder's.
fn blame_holder(holder: FunctionId, item: &mut Item) {
    let waiter = item
        .function
        .map_or_else(|| "other threads".into(), Draft::function);
    item.headline = Draft::function(holder)
        .text(" keeps ")
        .then(waiter)
        .text(" waiting for a lock");
    item.function = Some(holder);
    item.spending = Some(Spending {
        function: holder,
        callee: None,
    });
}

/// Words a cause of a change whose function mostly waits in the costlier run. Returns whether it did.
pub(super) fn reword_cause(
    scene: &Scene,
    function: FunctionId,
    amount: i64,
    item: &mut Item,
) -> bool {
    if !scene.event().meaning.is_worked_out() {
        return false;
    }
    let side = costlier_side(amount);
    let runs = scene.projection.operands.get(side).runs(scene.data).len();
    let splits = scene
        .projection
        .operands
        .map(|side, _| TimeSplit::of(scene, side));
    let owner = if scene.is_own(function) {
        Owner::Own(function)
    } else {
        Owner::Outside(function)
    };
    let Some((state, spent)) = splits.get(side).main_wait(owner) else {
        return false;
    };
    let other_runs = scene
        .projection
        .operands
        .get(side.other())
        .runs(scene.data)
        .len();
    let other = splits.get(side.other()).spent_by(owner, state);
    let of_a_run = |sum: i64, runs: usize| sum as f64 / runs.max(1) as f64;
    let of_waits = of_a_run(spent.cost, runs) - of_a_run(other.cost, other_runs);
    if of_waits < MOSTLY * (amount as f64).abs() {
        return false;
    }
    let more = if amount > 0 { "more" } else { "less" };
    let doing = match state {
        State::Lock => "waiting for a lock",
        State::Io => "waiting for a file or the network",
        State::Sleep => "asleep",
        _ => "waiting",
    };
    item.headline = match owner {
        Owner::Own(_) => Draft::function(function).text(format!(" spends {more} time {doing}")),
        _ => format!("Threads spend {more} time {doing}, outside own code").into(),
    };
    let is_mixed = of_waits < NEARLY_ALL * (amount as f64).abs();
    item.add_evidence(is_mixed.then(|| {
        Draft::from(format!(
            "Waiting is {} of this, and the rest is work",
            time(of_waits as i64)
        ))
    }));
    let mut lengths = [
        of_a_run(other.length, other_runs),
        of_a_run(spent.length, runs),
    ]
    .map(|length| time(length as i64));
    if amount < 0 {
        lengths.reverse();
    }
    let whose = if state == State::Lock {
        "the waiters wait for"
    } else {
        "those waits last"
    };
    item.add_evidence(Draft::from(format!(
        "Over all threads, {whose} {} → {}",
        lengths[0], lengths[1]
    )));
    if state == State::Lock && side == Side::After {
        item.add_evidence(holder(scene, splits.get(side), owner).map(holder_sentence));
    }
    true
}
