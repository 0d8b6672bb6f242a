//! Goes through a run's time once, and decides for each instant who holds the run up.

use super::edges::{Edge, Edges};
use super::roles::{Cast, Role};
use profscope_model::profile::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The waits of last choice are blamed if this share of a run is unexplained without them.
const MOSTLY_UNEXPLAINED: f64 = 0.25;
/// Without records of switches, a shorter silence may be a busy machine's. It is in nanoseconds, or else in intervals.
const SHORTEST_SILENCE: i64 = 50_000_000;
const SHORTEST_SILENCE_INTERVALS: i64 = 5;
/// Samples that overlap by chance leave gaps nearby. Overlaps of up to this many intervals pay for such gaps.
const MOST_CREDIT_INTERVALS: i64 = 4;
/// The number of CPUs is the most threads that ran at once for this share of the run.
const LEAST_AT_PEAK: f64 = 0.005;

/// A range in which a stint holds the run up although its role does not always.
#[derive(Clone, Copy)]
struct Turn {
    stint: u32,
    range: TimeRange,
}

/// How many threads have each role at the moment.
#[derive(Default)]
struct Counts {
    running: u32,
    holding_up: u32,
    awaiting_input: u32,
    awaiting_cpu: u32,
    pauses: u32,
}

#[derive(Default)]
struct Outcome {
    meter: Meter,
    lulls: Vec<Lull>,
    turns: Vec<Turn>,
    /// The gaps after running stints that overlaps have paid for.
    fillings: Vec<Turn>,
}

struct Sweep<'a> {
    cast: &'a Cast,

    span: TimeRange,
    cpu_count: u32,
    most_credit: i64,
}

/// `interval` is the usual distance between two samples.
pub(super) fn divide(
    cast: Cast,
    backdrop: &Backdrop,
    span: TimeRange,
    interval: i64,
) -> DividedRun {
    let has_switches = backdrop.waits == WaitRecord::Every;
    let sweep = Sweep {
        cast: &cast,

        span,
        cpu_count: if has_switches {
            cpu_count(&cast, span)
        } else {
            0
        },
        most_credit: if has_switches {
            0
        } else {
            MOST_CREDIT_INTERVALS * interval
        },
    };
    let mut outcome = sweep.run(false);
    let unexplained = outcome
        .lulls
        .iter()
        .filter(|lull| lull.kind == LullKind::Unexplained);
    let unexplained: i64 = unexplained.map(|lull| lull.range.length()).sum();
    // In a window, a thread that only sleeps is far more often a heartbeat than the work.
    if backdrop.coverage != Coverage::Window
        && unexplained as f64 >= MOSTLY_UNEXPLAINED * span.length() as f64
        && cast.roles.contains(&Role::LastChoice)
    {
        outcome = sweep.run(true);
    }

    let Outcome {
        meter,
        mut lulls,
        turns,
        fillings,
    } = outcome;
    let shortest = SHORTEST_SILENCE.max(SHORTEST_SILENCE_INTERVALS * interval);
    for lull in lulls.iter_mut().filter(|lull| {
        !has_switches && lull.kind == LullKind::Unexplained && lull.range.length() < shortest
    }) {
        lull.kind = LullKind::Gap;
    }
    let stints = rewritten(cast.stints, turns, fillings);
    let waits = stints
        .iter()
        .filter(|stint| stint.state != State::Running && stint.counts_in.elapsed);
    let waiting = waits
        .map(|wait| {
            if wait.state == State::Pause {
                wait.range.length()
            } else {
                meter.share_of(wait.range)
            }
        })
        .sum();
    DividedRun {
        division: Division {
            run: backdrop.run,
            span,
            meter,
            lulls,
            sample_count: 0,
            waiting,
        },
        stints,
    }
}

/// The recording does not say how many CPUs the program was allowed to use.
fn cpu_count(cast: &Cast, span: TimeRange) -> u32 {
    let (mut time_by_count, mut running, mut last) = (vec![0i64], 0, span.from);
    for edge in Edges::of(cast).filter(|edge| cast.roles[edge.stint as usize] == Role::Runs) {
        time_by_count[running] += edge.time - last;
        (running, last) = (
            if edge.is_start {
                running + 1
            } else {
                running - 1
            },
            edge.time,
        );
        time_by_count.resize(time_by_count.len().max(running + 1), 0);
    }
    let peak = time_by_count
        .iter()
        .rposition(|&time| time as f64 >= LEAST_AT_PEAK * span.length() as f64);
    peak.unwrap_or(0).max(1) as u32
}

impl Sweep<'_> {
    fn run(&self, blames_last_choice: bool) -> Outcome {
        let (mut outcome, mut counts) = (Outcome::default(), Counts::default());
        // The open waits that may hold the run up, the first to end on top. Those that have ended are removed late.
        let [mut candidates, mut last_choices] = [(); 2].map(|()| BinaryHeap::new());
        let (mut from, mut credit, mut last_runner) = (self.span.from, 0, None::<Edge>);
        let mut edges = Edges::of(self.cast).peekable();
        while from < self.span.to {
            while let Some(edge) = edges.next_if(|edge| edge.time <= from) {
                let end = Reverse((self.cast.stints[edge.stint as usize].range.to, edge.stint));
                let count = match self.cast.roles[edge.stint as usize] {
                    Role::Runs => {
                        last_runner = Some(edge);
                        &mut counts.running
                    }
                    Role::HoldsUp => &mut counts.holding_up,
                    Role::AwaitsInput => &mut counts.awaiting_input,
                    Role::AwaitsCpu => &mut counts.awaiting_cpu,
                    Role::StopsAll => &mut counts.pauses,
                    role => {
                        match role {
                            Role::MayHoldUp if edge.is_start => candidates.push(end),
                            Role::LastChoice if edge.is_start && blames_last_choice => {
                                last_choices.push(end)
                            }
                            _ => {}
                        }
                        continue;
                    }
                };
                *count = if edge.is_start {
                    *count + 1
                } else {
                    *count - 1
                };
            }
            let mut range = TimeRange {
                from,
                to: edges
                    .peek()
                    .map_or(self.span.to, |edge| edge.time.min(self.span.to)),
            };
            // A CPU that could have run one of the program's threads, and did not, has a share that goes to nobody.
            let lost_cpus = (counts.running + counts.awaiting_cpu)
                .min(self.cpu_count)
                .saturating_sub(counts.running);
            let mut shares = counts.running + lost_cpus + counts.holding_up;
            if counts.pauses > 0 {
                shares = 0;
            } else if counts.running + lost_cpus > 0 {
                credit =
                    (credit + i64::from(counts.running > 1) * range.length()).min(self.most_credit);
            } else if let Some(stint) = first_to_end(&mut candidates, from) {
                outcome.add_turn(stint, range);
                shares += 1;
            } else if shares == 0 {
                if let Some(runner) = last_runner.filter(|runner| runner.time == from && credit > 0)
                {
                    range.to = range
                        .to
                        .min(from + credit)
                        .min(self.start_of_next(runner.stint));
                    if range.length() == 0 {
                        last_runner = None;
                        continue;
                    }
                    credit -= range.length();
                    outcome.fillings.push(Turn {
                        stint: runner.stint,
                        range,
                    });
                    shares = 1;
                } else if counts.awaiting_input > 0 {
                    outcome.add_lull(LullKind::Idle, range);
                } else if let Some(stint) = first_to_end(&mut last_choices, from) {
                    outcome.add_turn(stint, range);
                    shares = 1;
                } else {
                    outcome.add_lull(LullKind::Unexplained, range);
                }
            }
            outcome.meter.set_shares(from, shares);
            from = range.to;
        }
        outcome.meter.set_shares(self.span.to, 0);
        outcome
    }

    /// When the stint that follows this one in its thread starts.
    fn start_of_next(&self, stint: u32) -> i64 {
        match self.cast.stints[stint as usize..] {
            [this, next, ..] if next.range.from >= this.range.to => next.range.from,
            _ => i64::MAX,
        }
    }
}

fn first_to_end(waits: &mut BinaryHeap<Reverse<(i64, u32)>>, now: i64) -> Option<u32> {
    while waits.peek()?.0.0 <= now {
        waits.pop();
    }
    Some(waits.peek()?.0.1)
}

impl Outcome {
    fn add_turn(&mut self, stint: u32, range: TimeRange) {
        match self.turns.last_mut() {
            Some(last) if last.stint == stint && last.range.to == range.from => {
                last.range.to = range.to
            }
            _ => self.turns.push(Turn { stint, range }),
        }
    }

    fn add_lull(&mut self, kind: LullKind, range: TimeRange) {
        match self.lulls.last_mut() {
            Some(last) if last.kind == kind && last.range.to == range.from => {
                last.range.to = range.to
            }
            _ => self.lulls.push(Lull { kind, range }),
        }
    }
}

/// Splits each wait at its turns, and adds the fillings after their stints.
fn rewritten(stints: Vec<Stint>, mut turns: Vec<Turn>, mut fillings: Vec<Turn>) -> Vec<Stint> {
    if turns.is_empty() && fillings.is_empty() {
        return stints;
    }
    turns.sort_by_key(|turn| turn.stint);
    fillings.sort_by_key(|filling| filling.stint);
    let mut all = Vec::with_capacity(stints.len() + turns.len() + fillings.len());
    let (mut turns, mut fillings) = (
        turns.into_iter().peekable(),
        fillings.into_iter().peekable(),
    );
    let mut push = |stint: Stint| all.extend((stint.range.length() > 0).then_some(stint));
    for (mut stint, number) in stints.into_iter().zip(0..) {
        while let Some(Turn { range, .. }) = turns.next_if(|turn| turn.stint == number) {
            push(Stint {
                range: TimeRange {
                    to: range.from,
                    ..stint.range
                },
                ..stint
            });
            let busy = stint.counts_in.busy || stint.state == State::Io;
            push(Stint {
                range,
                counts_in: CountsIn {
                    elapsed: true,
                    busy,
                },
                ..stint
            });
            stint.range.from = range.to;
        }
        push(stint);
        while let Some(Turn { range, .. }) = fillings.next_if(|filling| filling.stint == number) {
            push(Stint {
                range,
                counts_in: CountsIn::ELAPSED,
                ..stint
            });
        }
    }
    all
}
