//! Which waits hold a run up. That depends on what a wait is for, and on what else its thread does.

use hashbrown::HashMap;
use profscope_model::profile::{CountsIn, FrameId, State, Stint, TimeRange};
use std::ops::Range;

/// A thread that sleeps or reads for the first share of its life is a heartbeat, a poller or a listener, if it is seen for
/// the second share of the run. The wait that is still going on when a recording ends is not seen.
const ALL_THE_TIME: f64 = 0.9;
const LONG_LIFE: f64 = 0.5;
/// One read that lasts this share of the run is that of a connection without traffic.
const LONGEST_REPLY: f64 = 0.5;

/// In nanoseconds: the shortest break between two bursts of work.
const SHORTEST_BREAK: i64 = 5_000_000;
/// In nanoseconds: how soon after a thread's end another that waits for it wakes.
const LATEST_WAKING: i64 = 3_000_000;
/// A thread sets the pace if others wake after this share of its waits, and after at least this many.
const MOSTLY_FOLLOWED: f64 = 0.6;
const FEWEST_FOLLOWED: usize = 5;
/// Bursts count if they are this share of the run.
const LEAST_OF_BURSTS: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Runs,
    /// It has a share of every instant, like a thread that runs.
    HoldsUp,
    /// It holds the run up only while nothing runs, and only if it is the first such wait to end. No other thread can
    /// have woken it then.
    MayHoldUp,
    /// Like `MayHoldUp`, but only if nothing else explains the run.
    LastChoice,
    AwaitsInput,
    AwaitsCpu,
    StopsAll,
    Bystander,
}

pub(super) struct Cast {
    /// Those of one thread follow each other, in the order of time.
    pub stints: Vec<Stint>,
    /// By stint.
    pub roles: Vec<Role>,
    /// Where each thread's stints are.
    pub threads: Vec<Range<usize>>,
}

/// `places` says where each thread's stints are.
pub(super) fn cast(mut all: Vec<Stint>, places: Vec<Range<usize>>, span: TimeRange) -> Cast {
    let threads: Vec<_> = places.iter().map(|place| &all[place.clone()]).collect();
    // By stack: the one thread that waits there, or `None` if several do, as the workers of a pool.
    let mut users = HashMap::<Option<FrameId>, Option<usize>>::new();
    for (thread, stints) in threads.iter().enumerate() {
        for stint in stints.iter().filter(is_timed_or_io) {
            users
                .entry(stint.leaf)
                .or_insert(Some(thread))
                .take_if(|user| *user != thread);
        }
    }
    let whole = span.length() as f64;
    let waits_throughout = |stints: &[Stint]| {
        let waiting: i64 = stints
            .iter()
            .filter(is_timed_or_io)
            .map(|stint| stint.range.length())
            .sum();
        let life = stints
            .iter()
            .map(|stint| stint.range)
            .reduce(TimeRange::hull)
            .unwrap_or_default()
            .length() as f64;
        life >= LONG_LIFE * whole && waiting as f64 >= ALL_THE_TIME * life
    };
    let is_paced_by_others = threads.iter().any(|stints| waits_throughout(stints))
        && works_in_bursts(
            threads
                .iter()
                .filter(|stints| !waits_throughout(stints))
                .copied()
                .flatten(),
            span,
        );
    let joins = joins(&threads);
    let mut roles = Vec::with_capacity(all.len());
    for place in &places {
        let stints = &mut all[place.clone()];
        // A thread that also waits for input handles requests, and its other waits are part of them.
        let is_handler = stints.iter().any(|stint| stint.state == State::Input);
        let waits_throughout = waits_throughout(stints)
            && !is_handler
            && !is_awaited(stints, &joins)
            && !sets_the_pace(stints, &joins);
        for stint in stints {
            let is_of_pool = || users[&stint.leaf].is_none();
            let role = match stint.state {
                State::Running => Role::Runs,
                State::Lock => Role::HoldsUp,
                State::Io
                    if waits_throughout && stint.range.length() as f64 >= LONGEST_REPLY * whole =>
                {
                    Role::LastChoice
                }
                State::Io if waits_throughout && !is_of_pool() => Role::MayHoldUp,
                State::Io => Role::HoldsUp,
                State::Sleep | State::Blocked if waits_throughout => Role::LastChoice,
                State::Sleep | State::Blocked => Role::MayHoldUp,
                State::Input => Role::AwaitsInput,
                State::Preempted => Role::AwaitsCpu,
                State::Pause => Role::StopsAll,
                State::Peer | State::Unplaced => Role::Bystander,
            };
            let is_heartbeat = role == Role::LastChoice && is_paced_by_others && !is_of_pool();
            let role = if is_heartbeat { Role::Bystander } else { role };
            match role {
                Role::HoldsUp => stint.counts_in = CountsIn::BOTH,
                // The sleep of a handler, or one that a pool's workers share, is part of their work, such as a retry's.
                Role::MayHoldUp if stint.state == State::Sleep => {
                    stint.counts_in.busy = is_handler || is_of_pool()
                }
                _ => {}
            }
            roles.push(role);
        }
    }
    Cast {
        stints: all,
        roles,
        threads: places,
    }
}

/// Whether these stints have work again and again between the program's start and its end. Something wakes their threads
/// then, and a thread that sleeps all the while only stands by.
fn works_in_bursts<'a>(stints: impl Iterator<Item = &'a Stint>, span: TimeRange) -> bool {
    let mut bursts: Vec<_> = stints
        .filter(|stint| stint.state == State::Running)
        .map(|stint| stint.range)
        .collect();
    bursts.sort_by_key(|burst| burst.from);
    bursts.dedup_by(|later, earlier| {
        let goes_on = later.from < earlier.to + SHORTEST_BREAK;
        if goes_on {
            *earlier = earlier.hull(*later);
        }
        goes_on
    });
    let [_, between @ .., _] = &bursts[..] else {
        return false;
    };
    between.len() > 1
        && between.iter().map(|burst| burst.length()).sum::<i64>() as f64
            >= LEAST_OF_BURSTS * span.length() as f64
}

/// The waits for other threads, in the order of their ends. A thread that never works is left out unless it is the first:
/// it is a spare of some pool, and wakes only because the program ends.
fn joins(threads: &[&[Stint]]) -> Vec<TimeRange> {
    let start = |stints: &[Stint]| stints.first().map(|stint| stint.range.from);
    let earliest = threads.iter().filter_map(|stints| start(stints)).min();
    let is_sampled = |stint: &Stint| stint.state == State::Running && stint.leaf.is_some();
    let mut joins: Vec<_> = threads
        .iter()
        .filter(|stints| start(stints) == earliest || stints.iter().any(is_sampled))
        .copied()
        .flatten()
        .filter(|stint| stint.state == State::Peer)
        .map(|join| join.range)
        .collect();
    joins.sort_by_key(|join| join.to);
    joins
}

/// Whether another thread has waited for this one to finish, and for longer than it takes to stop a heartbeat. `joins` are
/// in the order of their ends.
fn is_awaited(stints: &[Stint], joins: &[TimeRange]) -> bool {
    let (Some(last), Some(last_wait)) = (stints.last(), stints.iter().rfind(is_timed_or_io)) else {
        return false;
    };
    let first = joins.partition_point(|join| join.to < last_wait.range.to);
    let mut after_it = joins[first..]
        .iter()
        .take_while(|join| join.to <= last.range.to + LATEST_WAKING);
    after_it.any(|join| {
        join.from < last_wait.range.from - last_wait.range.length()
            || join.length() >= (last.range.to - stints[0].range.from) / 2
    })
}

/// Whether other threads wait along with this one and wake when it does, as a producer does for a slow consumer. `joins` are
/// in the order of their ends.
fn sets_the_pace(stints: &[Stint], joins: &[TimeRange]) -> bool {
    let is_followed = |wait: &&Stint| {
        let next = joins.get(joins.partition_point(|join| join.to < wait.range.to));
        next.is_some_and(|join| {
            join.to <= wait.range.to + LATEST_WAKING && join.length() >= wait.range.length() / 2
        })
    };
    let waits = || stints.iter().filter(is_timed_or_io);
    let followed = waits().filter(is_followed).count();
    followed >= FEWEST_FOLLOWED && followed as f64 >= MOSTLY_FOLLOWED * waits().count() as f64
}

fn is_timed_or_io(stint: &&Stint) -> bool {
    matches!(stint.state, State::Sleep | State::Blocked | State::Io)
}
