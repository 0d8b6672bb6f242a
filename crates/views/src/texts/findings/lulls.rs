//! The findings about the time in which nothing runs: a stall with its range, and who was waiting.

use super::item::Item;
use super::waits::verb;
use super::wording::{thread_name, time, times_of};
use crate::base::numbers::count;
use crate::figures::clock::Clock;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::figures::time_split::{Owner, TimeSplit};
use crate::selection::operands::Side;
use hashbrown::HashSet;
use profscope_analysis::{SharedStint, visit_stints};
use profscope_model::profile::{Division, Lull, LullKind, State, TimeRange, WaitRecord};

/// A silence is a stall if it lasts this many nanoseconds, and this share of the time.
const SHORTEST_STALL: i64 = 100_000_000;
const LEAST_STALL: f64 = 0.05;
/// It must also be this share of all the unexplained time. Many equal silences are a way of working, and no stall.
const LEAST_OF_SILENCES: f64 = 0.2;
/// Idle or unexplained time is remarked on from this share on.
const MUCH: f64 = 0.25;
/// A thread that has run alone before a stall is mentioned if it did so for this share of the stall's length.
const LEAST_LEAD_IN: f64 = 0.1;
/// In nanoseconds: how near to a stall such a stretch must end.
const LONGEST_DISTANCE: i64 = 20_000_000;
const MOST_WAITERS: usize = 2;

/// The longest lull of a kind among the chosen times, with its run.
fn longest<'a>(scene: &'a Scene, kind: LullKind) -> Option<(&'a Division, TimeRange)> {
    let operand = &scene.projection.operands.after;
    let ranges = operand.ranges();
    let of_run = |division: &'a Division| {
        let lulls = ranges.iter().flat_map(|&range| division.lulls_in(range));
        lulls
            .filter(|lull| lull.kind == kind)
            .max_by_key(|lull| lull.range.length())
            .map(|Lull { range, .. }| (division, range))
    };
    operand
        .divisions(scene.data)
        .into_iter()
        .filter_map(of_run)
        .max_by_key(|(_, range)| range.length())
}

pub(super) fn stall(scene: &Scene, clock: &Clock) -> Option<Item> {
    let (division, silence) = longest(scene, LullKind::Unexplained)?;
    let profile = scene.projection.operands.after.profile(scene.data);
    // The JDK records nothing of the JVM's own start and end.
    let is_at_edge = silence.from == division.span.from || silence.to == division.span.to;
    let is_chosen =
        scene.lens.slice.range.is_some() && silence.length() as f64 >= 0.5 * clock.duration as f64;
    let least =
        (LEAST_STALL * clock.duration as f64).max(LEAST_OF_SILENCES * clock.unexplained as f64);
    let is_long = silence.length() >= SHORTEST_STALL && silence.length() as f64 >= least;
    // The JDK would have recorded so long a wait. If it has none, its sampler has only missed the threads.
    let is_missed = profile.wait_record(division.run) == WaitRecord::LongOnes
        && !has_waiting_worker(scene, division, silence);
    if is_missed || !is_chosen && (!is_long || is_at_edge) {
        return None;
    }
    let mut item = Item {
        duration: Some(silence.length()),
        range: Some(silence),
        headline: format!("The program stalls: no thread runs {}", times_of(silence)).into(),
        ..Item::default()
    };
    let solos = &TimeSplit::of(scene, Side::After).solos;
    let lead_in = solos.iter().find(|solo| {
        profile.parts[solo.part].run == division.run
            && (silence.from - solo.range.to).abs() <= LONGEST_DISTANCE
            && solo.range.length() as f64 >= LEAST_LEAD_IN * silence.length() as f64
    });
    if let Some(solo) = lead_in.filter(|_| clock.worker_count > 1) {
        item.range = Some(silence.hull(solo.range));
        let thread = thread_name(scene, solo.part, "thread");
        item.add_evidence(Draft::from(format!(
            "Just before, {thread} runs alone for {}",
            time(solo.range.length())
        )));
    }
    if profile.wait_record(division.run) != WaitRecord::Absent {
        item.add_evidence(
            waiters(scene, division, silence).map(|who| Draft::from("Meanwhile ").then(who)),
        );
    } else if item.evidence.is_empty() {
        item.add_evidence(last_runner(scene, division, silence));
    }
    item.add_evidence(how_to_record(scene));
    Some(item)
}

/// A remark if much of the time is idle or unexplained. It has no figure, since the head of the findings gives that.
pub(super) fn remark(scene: &Scene, clock: &Clock, stall: Option<&Item>) -> Option<Item> {
    let is_much = |time: i64| time as f64 >= MUCH * clock.duration as f64;
    let mut item = Item::default();
    if is_much(clock.idle) {
        match longest(scene, LullKind::Idle) {
            Some((division, range)) => item.add_evidence(waiters(scene, division, range).map(|who| Draft::from("In its longest idle time, ").then(who))),
            None => item.add_evidence(Draft::from("While idle, it waits for input, a timer or a reply. The file does not say for which")),
        }
    } else if is_much(clock.unexplained - stall.and_then(|stall| stall.duration).unwrap_or(0)) {
        let lull = longest(scene, LullKind::Unexplained)
            .and_then(|(division, range)| waiters(scene, division, range));
        item.add_evidence(Draft::from(
            "The file does not say what holds the program up while no thread runs",
        ));
        item.add_evidence(
            lull.map(|who| Draft::from("In the longest such time, ").then(who))
                .filter(|_| stall.is_none()),
        );
        if stall.is_none() {
            item.add_evidence(how_to_record(scene));
        }
    }
    (!item.evidence.is_empty()).then_some(item)
}

/// It is not given if the JDK has recorded what the workers wait for.
fn how_to_record(scene: &Scene) -> Option<Draft> {
    let operand = &scene.projection.operands.after;
    let profile = operand.profile(scene.data);
    let is_recorded = longest(scene, LullKind::Unexplained).is_some_and(|(division, lull)| {
        profile.wait_record(division.run) == WaitRecord::LongOnes
            && has_waiting_worker(scene, division, lull)
    });
    let sentence = profile
        .notes
        .how_to_record_waits
        .as_ref()
        .filter(|_| !is_recorded);
    sentence.map(|sentence| Draft::from(sentence.trim_end_matches('.').to_owned()))
}

/// Whether a thread that does some of the work has a recorded wait in the middle of a lull.
fn has_waiting_worker(scene: &Scene, division: &Division, lull: TimeRange) -> bool {
    let split = TimeSplit::of(scene, Side::After);
    let most = split
        .solos
        .iter()
        .map(|solo| solo.elapsed)
        .max()
        .unwrap_or(0);
    let workers: HashSet<_> = split
        .solos
        .iter()
        .filter(|solo| solo.elapsed >= most / 2)
        .map(|solo| solo.part)
        .collect();
    let (middle, mut waits) = (lull.from.midpoint(lull.to), false);
    visit_run(
        scene,
        division,
        TimeRange {
            from: middle,
            to: middle + 1,
        },
        |part, _| waits |= workers.contains(&part),
    );
    waits
}

/// The chosen parts of a run, each with its stints in the range.
fn visit_run(
    scene: &Scene,
    division: &Division,
    range: TimeRange,
    mut visit: impl FnMut(usize, SharedStint),
) {
    let operand = &scene.projection.operands.after;
    let profile = operand.profile(scene.data);
    for &part in operand
        .parts
        .iter()
        .filter(|&&part| profile.parts[part].run == division.run)
    {
        visit_stints(profile, part, range, |stint| visit(part, stint));
    }
}

fn last_runner(scene: &Scene, division: &Division, silence: TimeRange) -> Option<Draft> {
    let mut last = None;
    visit_run(
        scene,
        division,
        TimeRange {
            from: silence.from - 1,
            to: silence.from,
        },
        |part, stint| last = Some((part, stint.leaf)),
    );
    let (part, leaf) = last?;
    let place = match TimeSplit::of(scene, Side::After).owner_of(leaf) {
        Owner::Own(function) => Draft::from(", in ").then(Draft::function(function)),
        _ => Draft::default(),
    };
    Some(
        Draft::from(format!(
            "{} is the last to run before it",
            thread_name(scene, part, "Thread")
        ))
        .then(place),
    )
}

/// A clause that names the threads that wait through a lull. The one that wakes first comes first, since no other thread
/// can have woken it.
fn waiters(scene: &Scene, division: &Division, lull: TimeRange) -> Option<Draft> {
    let middle = lull.from.midpoint(lull.to);
    let mut waits = Vec::new();
    visit_run(
        scene,
        division,
        TimeRange {
            from: middle,
            ..division.span
        },
        |part, stint| {
            waits.extend(
                (stint.range.from == middle && stint.state != State::Running)
                    .then_some((part, stint)),
            );
        },
    );
    let split = TimeSplit::of(scene, Side::After);
    let is_own = |stint: &SharedStint| {
        stint.state != State::Unplaced && matches!(split.owner_of(stint.leaf), Owner::Own(_))
    };
    waits.sort_by_key(|(part, stint)| {
        // A heartbeat's wait ends while the lull goes on.
        (
            stint.range.to < lull.to - LONGEST_DISTANCE,
            stint.state != State::Input && !is_own(stint),
            stint.range.to,
            *part,
        )
    });
    let is_unplaced = waits.first()?.1.state == State::Unplaced;
    let named = if is_unplaced {
        1
    } else {
        waits.len().min(MOST_WAITERS)
    };
    let clause = |(part, stint): &(usize, SharedStint)| {
        let place = match split.owner_of(stint.leaf) {
            Owner::Own(function) if is_own(stint) => {
                Draft::from(" in ").then(Draft::function(function))
            }
            _ if is_unplaced && waits.len() > 1 => ", and is the first to wake".into(),
            _ => Draft::default(),
        };
        Draft::from(format!(
            "{} {}",
            thread_name(scene, *part, "thread"),
            verb(stint.state)
        ))
        .then(place)
    };
    let others = match waits.len() - named {
        0 => None,
        1 => Some(Draft::from("one other thread waits too")),
        more => Some(Draft::from(format!(
            "{} other threads wait too",
            count(more)
        ))),
    };
    Some(Draft::default().joined(
        waits[..named].iter().map(clause).chain(others),
        if is_unplaced { "; " } else { ", and " },
    ))
}
