//! Who holds a lock while others wait for it. No file has the holder's stack, so it is taken from what the holder did
//! just before the lock passed on.

use super::stints::{SharedStint, visit_stints};
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{FrameId, Profile, State, ThreadId, TimeRange, WaitRecord};

/// In nanoseconds: how long before a waiter wakes the holder must have been seen. A named holder that runs may have been
/// sampled a few intervals earlier.
const HANDOVER: i64 = 2_000_000;
const HANDOVER_OF_NAMED: i64 = 30_000_000;
/// The search for an unnamed holder looks at this many of the latest waits, and of the latest running stints.
const MOST_CANDIDATES: usize = 16;
/// A thread that does nothing but wait is taken for a holder only if a lock passes on this often just as it wakes.
const LEAST_HANDOVERS: usize = 3;

/// What a holder did while threads with one stack waited.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holding {
    pub waiter: FrameId,
    /// `None` for the waits whose holder was not seen.
    pub deed: Option<Deed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Deed {
    /// The holder's stack.
    pub leaf: FrameId,
    pub state: State,
    /// Whether the file names the holder's thread. If not, the holder is a guess from the order of events.
    pub is_named: bool,
}

#[derive(Clone, Copy)]
struct Record {
    thread: Option<ThreadId>,
    stint: SharedStint,
    /// For a wait for a lock: what the thread that it waited for was doing.
    cause: Option<Deed>,
}

impl Record {
    /// A holder that had itself just waited for the lock only passes on the delay of the thread before it.
    fn deed(&self, is_named: bool) -> Option<Deed> {
        match self.stint.state {
            State::Lock => self.cause.map(|cause| Deed {
                is_named: is_named && cause.is_named,
                ..cause
            }),
            state => Some(Deed {
                leaf: self.stint.leaf?,
                state,
                is_named,
            }),
        }
    }

    /// Whether it lasts into the last `reach` nanoseconds of a wait.
    fn is_near_end_of(&self, wait: TimeRange, reach: i64) -> bool {
        self.stint.range.to >= wait.from.max(wait.to - reach)
    }
}

/// The waits that have ended so far, or the running stints that have started.
#[derive(Default)]
struct Past {
    records: Vec<Record>,
    last_of_thread: HashMap<ThreadId, usize>,
}

impl Past {
    fn push(&mut self, record: Record) {
        self.last_of_thread
            .extend(record.thread.map(|thread| (thread, self.records.len())));
        self.records.push(record);
    }

    fn last_of(&self, thread: ThreadId) -> Option<&Record> {
        Some(&self.records[*self.last_of_thread.get(&thread)?])
    }

    fn latest_near<'a>(&'a self, waiter: &'a Record) -> impl Iterator<Item = &'a Record> {
        let latest = self.records.iter().rev().take(MOST_CANDIDATES);
        latest.filter(|other| {
            other.thread != waiter.thread && other.is_near_end_of(waiter.stint.range, HANDOVER)
        })
    }
}

/// The waiters' time that each holding explains. `parts` are those of one run. `may_hold` says whether a running stack
/// can be inside the lock, which is asked only if the file names no holder.
pub fn holdings(
    profile: &Profile,
    parts: &[usize],
    range: TimeRange,
    may_hold: impl Fn(FrameId) -> bool,
) -> HashMap<Holding, i64> {
    let mut records = Vec::new();
    for &part in parts {
        let thread = profile.parts[part].thread;
        visit_stints(profile, part, range, |stint| {
            if matches!(
                stint.state,
                State::Running | State::Lock | State::Io | State::Sleep | State::Blocked
            ) {
                records.push(Record {
                    thread,
                    stint,
                    cause: None,
                });
            }
        });
    }
    let is_running = |record: &Record| record.stint.state == State::Running;
    let lead = if has_sampled_waits(profile, parts) {
        HANDOVER
    } else {
        0
    };
    records.sort_by_key(|record| match record.stint.state {
        State::Running => (record.stint.range.from, 1),
        State::Lock => (record.stint.range.to, 0),
        _ => (record.stint.range.to - lead, 0),
    });
    let suspects = suspects(&records);
    let (mut sums, mut waits, mut runs) = (HashMap::new(), Past::default(), Past::default());
    for mut record in records {
        if let (State::Lock, Some(waiter)) = (record.stint.state, record.stint.leaf) {
            let wait = record.stint.range;
            // A wait that has just ended says more than a sample, which only stands for the time around it.
            record.cause = match record.stint.holder {
                Some(holder) => {
                    let waited = waits
                        .last_of(holder)
                        .filter(|other| other.is_near_end_of(wait, HANDOVER));
                    let ran = || {
                        runs.last_of(holder)
                            .filter(|other| other.is_near_end_of(wait, HANDOVER_OF_NAMED))
                    };
                    waited.or_else(ran).and_then(|other| other.deed(true))
                }
                None => {
                    let ran = || {
                        runs.latest_near(&record)
                            .find(|other| other.stint.leaf.is_some_and(&may_hold))
                    };
                    waits
                        .latest_near(&record)
                        .find(|other| suspects.contains(&other.thread))
                        .or_else(ran)
                        .and_then(|other| other.deed(false))
                }
            };
            let sum: &mut i64 = sums
                .entry(Holding {
                    waiter,
                    deed: record.cause,
                })
                .or_default();
            *sum = sum.saturating_add(wait.length());
        }
        if is_running(&record) {
            &mut runs
        } else {
            &mut waits
        }
        .push(record);
    }
    sums
}

/// A wait that is known only by its samples may seem to end a little after the lock has passed on.
fn has_sampled_waits(profile: &Profile, parts: &[usize]) -> bool {
    parts
        .first()
        .is_some_and(|&part| profile.wait_record(profile.parts[part].run) == WaitRecord::Sampled)
}

/// The threads that may be guessed to hold a lock. A heartbeat that happens to wake along with a waiter is none of them.
/// The waits among `records` must be in the order of their ends.
fn suspects(records: &[Record]) -> HashSet<Option<ThreadId>> {
    let is_lock = |record: &&Record| record.stint.state == State::Lock;
    let locks: Vec<_> = records
        .iter()
        .filter(is_lock)
        .map(|record| record.stint.range)
        .collect();
    let mut handovers = HashMap::<_, usize>::new();
    for Record { thread, stint, .. } in records {
        *handovers.entry(*thread).or_default() += match stint.state {
            State::Running if stint.leaf.is_none() => 0,
            State::Running | State::Lock => LEAST_HANDOVERS,
            _ => {
                let next = locks.get(locks.partition_point(|lock| lock.to < stint.range.to));
                usize::from(next.is_some_and(|lock| {
                    lock.to <= stint.range.to + HANDOVER && lock.from + HANDOVER >= stint.range.from
                }))
            }
        };
    }
    handovers.retain(|_, count| *count >= LEAST_HANDOVERS);
    handovers.into_keys().collect()
}
