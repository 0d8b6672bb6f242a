//! From samples to stints: each sample stands for the time around it in which its thread is not known to have waited.
//!
//! Distances are measured in the thread's **free time**, which leaves out its recorded waits and the collector's pauses.

use super::gather::{Recording, Sighting, ThreadRecord};
use profscope_model::profile::*;
use std::ops::Range;

/// Two samples are of one stretch if they are at most this many intervals apart. Sampling is not quite regular.
const JITTER: f64 = 1.5;
const JITTER_OF_WALL_SAMPLES: f64 = 3.0;
/// The JDK's sampler misses samples at random, so it takes this many usual distances to suspect a wait.
const JITTER_OF_JDK: f64 = 6.0;
/// If the JDK's samples are this small a share of the time that they would cover, its threads mostly wait, in waits that
/// are too short to be recorded.
const LEAST_DENSITY: f64 = 0.15;

/// The usual length of a sample is judged by about this many.
const SAMPLES_FOR_INTERVAL: u64 = 10_000;

/// In nanoseconds: how long a thread may have lived before its first record and after its last.
const MOST_MARGIN: i64 = 1_000_000_000;

pub(super) struct Covered {
    /// Those of one thread follow each other, in the order of time. The collector's pauses come last, as if they were a thread.
    pub stints: Vec<Stint>,
    /// Where each thread's stints are.
    pub threads: Vec<Range<usize>>,
    /// The usual distance between two samples of a running thread, in nanoseconds.
    pub interval: i64,
}

/// The stretches in which a thread may have run.
struct FreeTime {
    stretches: Vec<TimeRange>,
}

impl FreeTime {
    fn new(life: TimeRange, waits: &[Stint], pauses: &[Stint]) -> Self {
        let first = pauses.partition_point(|pause| pause.range.to <= life.from);
        let pauses = pauses[first..]
            .iter()
            .take_while(|pause| pause.range.from < life.to);
        let mut taken: Vec<_> = waits
            .iter()
            .chain(pauses)
            .map(|stint| stint.range)
            .collect();
        taken.sort_by_key(|range| range.from);
        let (mut stretches, mut from) = (Vec::new(), life.from);
        for range in taken.into_iter().chain([TimeRange {
            from: life.to,
            to: life.to,
        }]) {
            let free = TimeRange {
                from,
                to: range.from.min(life.to),
            };
            stretches.extend((free.length() > 0).then_some(free));
            from = from.max(range.to);
        }
        Self { stretches }
    }

    fn length(&self) -> i64 {
        self.stretches.iter().map(|stretch| stretch.length()).sum()
    }

    /// Each sighting with the free time before it. A sample of a wait that is also recorded as one is left out.
    fn place<'a>(&self, sightings: &'a [Sighting]) -> Vec<Placed<'a>> {
        let (mut stretches, mut passed) = (self.stretches.iter().peekable(), 0);
        let place = |sighting: &'a Sighting| {
            while let Some(over) = stretches.next_if(|stretch| stretch.to <= sighting.time) {
                passed += over.length();
            }
            let within = stretches
                .peek()
                .map(|stretch| sighting.time - stretch.from)
                .filter(|&within| within >= 0);
            (within.is_some() || sighting.state == State::Running).then(|| Placed {
                at: passed + within.unwrap_or(0),
                sighting,
            })
        };
        sightings.iter().filter_map(place).collect()
    }
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    at: i64,
    sighting: &'a Sighting,
}

/// How far a sample reaches.
#[derive(Clone, Copy)]
struct Reach {
    waits: WaitRecord,
    /// No running thread's sample stands for less than this many nanoseconds. It makes up for samples that were missed.
    least: i64,
}

impl Reach {
    fn length(self, sighting: &Sighting) -> i64 {
        sighting.length.max(if sighting.state == State::Running {
            self.least
        } else {
            0
        })
    }

    /// Where the time of one sample ends and that of the next starts.
    fn between(self, first: Placed, second: Placed) -> TimeRange {
        let (gap, lengths) = (
            second.at - first.at,
            [first, second].map(|each| self.length(each.sighting)),
        );
        let jitter = match self.waits {
            WaitRecord::Every => f64::INFINITY,
            // The JDK samples threads in native code in turns, so those of one wait may lie far apart.
            WaitRecord::LongOnes
                if first.sighting.state != State::Running
                    && first.sighting.leaf == second.sighting.leaf =>
            {
                f64::INFINITY
            }
            WaitRecord::LongOnes if self.least > 0 => JITTER_OF_JDK,
            WaitRecord::Sampled => JITTER_OF_WALL_SAMPLES,
            _ => JITTER,
        };
        let both = (lengths[0] + lengths[1]) as f64;
        if gap as f64 <= jitter * lengths[0].max(lengths[1]) as f64 {
            let middle = first.at + ((gap as f64 * lengths[0] as f64 / both) as i64).min(gap);
            TimeRange {
                from: middle,
                to: middle,
            }
        } else {
            TimeRange {
                from: first.at + lengths[0] / 2,
                to: second.at - lengths[1] / 2,
            }
        }
    }

    /// How far the first and the last sample of a thread reach outwards.
    fn outwards(self, sighting: &Sighting, free: i64) -> i64 {
        if self.waits == WaitRecord::Every {
            free
        } else {
            self.length(sighting) / 2
        }
    }
}

/// Turns stretches of free time, which must come in order, into stints.
struct Writer<'a> {
    stretches: &'a [TimeRange],
    /// The free time before the first of `stretches`.
    passed: i64,
    stints: &'a mut Vec<Stint>,
}

impl Writer<'_> {
    fn write(&mut self, free: TimeRange, like: Stint) {
        while let [stretch, later @ ..] = self.stretches {
            let shift = stretch.from - self.passed;
            let range = stretch.intersection(TimeRange {
                from: free.from + shift,
                to: free.to + shift,
            });
            match self.stints.last_mut() {
                _ if range.length() == 0 => {}
                Some(last)
                    if last.range.to == range.from
                        && *last
                            == (Stint {
                                range: last.range,
                                ..like
                            }) =>
                {
                    last.range.to = range.to
                }
                _ => self.stints.push(Stint { range, ..like }),
            }
            if free.to + shift < stretch.to {
                return;
            }
            (self.stretches, self.passed) = (later, self.passed + stretch.length());
        }
    }
}

pub(super) fn stints(recording: Recording, backdrop: &Backdrop, span: TimeRange) -> Covered {
    let Recording {
        threads,
        mut pauses,
        running_samples,
    } = recording;
    let free_time = |thread: &ThreadRecord| {
        let sightings = thread.sightings.iter().map(|each| TimeRange {
            from: each.time,
            to: each.time + 1,
        });
        let seen = sightings
            .chain(thread.waits.iter().map(|wait| wait.range))
            .reduce(TimeRange::hull)
            .unwrap_or_default();
        // With every switch, a thread lives from its first record to its last. Else only its samples' reach limits it.
        let margin = if backdrop.waits == WaitRecord::Every || thread.sightings.is_empty() {
            0
        } else {
            MOST_MARGIN
        };
        let life = TimeRange {
            from: seen.from - margin,
            to: seen.to + margin,
        };
        FreeTime::new(life.intersection(span), &thread.waits, &pauses)
    };
    let lengths = threads
        .iter()
        .flat_map(|thread| &thread.sightings)
        .filter(|each| each.state == State::Running);
    let step = (running_samples / SAMPLES_FOR_INTERVAL) as usize + 1;
    let mut interval = median(lengths.step_by(step).map(|each| each.length).collect());
    let mut reach = Reach {
        waits: backdrop.waits,
        least: 0,
    };
    if backdrop.waits == WaitRecord::LongOnes {
        let distances = threads.iter().flat_map(|thread| {
            let placed = free_time(thread).place(&thread.sightings);
            let running = placed.windows(2).filter(|pair| {
                pair.iter()
                    .all(|each| each.sighting.state == State::Running)
            });
            Vec::from_iter(running.map(|pair| pair[1].at - pair[0].at))
        });
        let widened = Reach {
            least: median(distances.collect()).max(interval),
            ..reach
        };
        let mut trial = Vec::new();
        for thread in &threads {
            cover_samples(thread, &free_time(thread), widened, &mut trial);
        }
        if is_believable(trial, backdrop, span) {
            (reach, interval) = (widened, widened.least);
        }
    }
    // One list with room for all stints needs the least memory, since it is never copied.
    let records = threads
        .iter()
        .map(|thread| thread.sightings.len() + 2 * thread.waits.len());
    let mut stints = Vec::with_capacity(records.sum::<usize>() + pauses.len());
    let mut places = Vec::new();
    for thread in threads {
        let start = stints.len();
        cover_samples(&thread, &free_time(&thread), reach, &mut stints);
        if !thread.waits.is_empty() {
            stints.extend(thread.waits);
            stints[start..].sort_by_key(|stint| stint.range.from);
        }
        places.push(start..stints.len());
    }
    for pause in &mut pauses {
        pause.counts_in = CountsIn::BOTH;
    }
    places.push(stints.len()..stints.len() + pauses.len());
    stints.extend(pauses);
    Covered {
        stints,
        threads: places,
        interval,
    }
}

fn cover_samples(thread: &ThreadRecord, free: &FreeTime, reach: Reach, stints: &mut Vec<Stint>) {
    let mut writer = Writer {
        stretches: &free.stretches,
        passed: 0,
        stints,
    };
    let (placed, all) = (free.place(&thread.sightings), free.length());
    let Some(first) = placed.first() else {
        // The thread ran between its waits, but too briefly to be sampled.
        if let Some(wait) = thread
            .waits
            .first()
            .filter(|_| reach.waits == WaitRecord::Every)
        {
            let like = Stint {
                leaf: None,
                state: State::Running,
                holder: None,
                counts_in: CountsIn::BOTH,
                ..*wait
            };
            writer.write(TimeRange { from: 0, to: all }, like);
        }
        return;
    };
    let mut from = first.at - reach.outwards(first.sighting, all);
    for (number, &each) in placed.iter().enumerate() {
        let Placed {
            at,
            sighting:
                &Sighting {
                    part,
                    leaf,
                    state,
                    length,
                    ..
                },
        } = each;
        let end = at + reach.outwards(each.sighting, all);
        let gap = placed
            .get(number + 1)
            .map_or(TimeRange { from: end, to: end }, |&next| {
                reach.between(each, next)
            });
        let cell = TimeRange { from, to: gap.from };
        let like = |counts_in| Stint {
            range: cell,
            part,
            leaf,
            state,
            holder: None,
            counts_in,
        };
        if state != State::Running {
            writer.write(cell, like(CountsIn::NEITHER));
        } else if reach.least == 0 {
            writer.write(cell, like(CountsIn::BOTH));
        } else {
            // Busy time must grow with the work, so it has only the time that was sampled, and not what is filled in.
            let sampled = cell.intersection(TimeRange {
                from: at - length / 2,
                to: at + length / 2,
            });
            writer.write(
                TimeRange {
                    to: sampled.from,
                    ..cell
                },
                like(CountsIn::ELAPSED),
            );
            writer.write(sampled, like(CountsIn::BOTH));
            writer.write(
                TimeRange {
                    from: sampled.to,
                    ..cell
                },
                like(CountsIn::ELAPSED),
            );
        }
        from = gap.to;
    }
}

/// Whether the threads can have run for all the time of these stints, to judge by the samples and by the JVM's load.
fn is_believable(mut stints: Vec<Stint>, backdrop: &Backdrop, span: TimeRange) -> bool {
    stints.retain(|stint| stint.state == State::Running);
    stints.sort_by_key(|stint| stint.range.from);
    let (mut end, mut covered, mut sampled) = (i64::MIN, 0.0, 0.0);
    for Stint {
        range, counts_in, ..
    } in stints
    {
        covered += TimeRange {
            from: range.from.max(end),
            ..range
        }
        .length() as f64;
        sampled += if counts_in.busy {
            range.length() as f64
        } else {
            0.0
        };
        end = end.max(range.to);
    }
    match backdrop.mean_of(&CounterKind::CpuLoad) {
        Some(cpus) if cpus * (span.length() as f64) < covered / 2.0 => false,
        _ => sampled >= LEAST_DENSITY * covered,
    }
}

fn median(mut values: Vec<i64>) -> i64 {
    let middle = values.len() / 2;
    if values.is_empty() {
        0
    } else {
        *values.select_nth_unstable(middle).1
    }
}
