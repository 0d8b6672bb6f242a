//! The samples and waits of one run, by thread and in the order of time.

use hashbrown::HashMap;
use profscope_model::names::WaitClue;
use profscope_model::profile::*;

/// A sample whose file gives it no length, as of the JDK's threads that wait in native code, stands for this long.
const USUAL_INTERVAL: i64 = 20_000_000;
/// About 13 days in nanoseconds. A longer sample is damaged, and sums of such lengths could overflow.
const LONGEST_SAMPLE: i64 = 1 << 50;
/// The rate of a counter of cycles is judged by this many samples of each thread.
const SAMPLES_FOR_RATE: usize = 2000;

/// A moment at which a thread was seen.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub time: i64,
    /// The nanoseconds that it stands for.
    pub length: i64,
    pub part: u32,
    pub leaf: Option<FrameId>,
    pub state: State,
}

#[derive(Default)]
pub(super) struct ThreadRecord {
    pub sightings: Vec<Sighting>,
    /// They do not overlap.
    pub waits: Vec<Stint>,
}

#[derive(Default)]
pub(super) struct Recording {
    pub threads: Vec<ThreadRecord>,
    /// They do not overlap.
    pub pauses: Vec<Stint>,
    pub running_samples: u64,
}

/// What each stack waits for, worked out when first needed.
pub(super) struct StackStates<'a> {
    profile: &'a Profile,
    clues: HashMap<FunctionId, Option<WaitClue>>,
    states: HashMap<FrameId, State>,
}

impl<'a> StackStates<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            clues: HashMap::new(),
            states: HashMap::new(),
        }
    }

    fn refined(&mut self, state: State, leaf: Option<FrameId>) -> State {
        let (State::Blocked, Some(leaf)) = (state, leaf) else {
            return state;
        };
        let (profile, frames) = (self.profile, self.profile.sampled_frames());
        *self.states.entry(leaf).or_insert_with(|| {
            let stack = std::iter::successors(Some(leaf), |frame| frames[frame.index()].parent);
            let functions = stack.map(|frame| frames[frame.index()].function);
            WaitClue::state_of_stack(functions.map(|id| {
                *self
                    .clues
                    .entry(id)
                    .or_insert_with(|| WaitClue::of(profile.name(id)))
            }))
        })
    }
}

/// What the weight of a kind of sample says about its length.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Nanoseconds,
    /// Cycles, or just 1.
    Count,
    Nothing,
}

impl Weight {
    fn of(kind: &SampleKind, profile: &Profile) -> Self {
        match kind
            .contributions
            .iter()
            .find(|each| each.basis == Basis::Weight)
        {
            Some(each) if profile.events[each.event].unit == Unit::NANOSECONDS => Self::Nanoseconds,
            Some(_) => Self::Count,
            None => Self::Nothing,
        }
    }
}

pub(super) fn recording(
    profile: &Profile,
    timeline: &Timeline,
    parts: &[usize],
    states: &mut StackStates,
) -> Recording {
    let (mut recording, mut places, mut are_counted) =
        (Recording::default(), HashMap::new(), false);
    for &part in parts {
        let next = recording.threads.len();
        let place = profile.parts[part]
            .thread
            .map_or(next, |thread| *places.entry(thread).or_insert(next));
        recording
            .threads
            .resize_with(next.max(place + 1), ThreadRecord::default);
        let thread = &mut recording.threads[place];
        timeline.visit_part(part, TimeRange::ALWAYS, |sample| {
            let (kind, part, leaf) = (timeline.kind(&sample), part as u32, sample.leaf);
            let Some(state) = kind.state.map(|state| states.refined(state, leaf)) else {
                return;
            };
            if kind.extent.is_wait() {
                let range = TimeRange {
                    from: sample.time,
                    to: kind.end_of(&sample),
                };
                let waits = if state == State::Pause {
                    &mut recording.pauses
                } else {
                    &mut thread.waits
                };
                return waits.push(Stint {
                    range,
                    part,
                    leaf,
                    state,
                    holder: kind.holder,
                    counts_in: CountsIn::NEITHER,
                });
            }
            let weight = Weight::of(kind, profile);
            let length = if weight == Weight::Nothing {
                USUAL_INTERVAL
            } else {
                sample.weight.clamp(1, LONGEST_SAMPLE)
            };
            are_counted |= weight == Weight::Count;
            recording.running_samples +=
                u64::from(state == State::Running) * sample.count.unsigned_abs();
            // A batch has the time of its first sample, and the others follow that.
            let time = sample.time + (length - length / sample.count.max(1)) / 2;
            thread.sightings.push(Sighting {
                time,
                length,
                part,
                leaf,
                state,
            });
        });
        thread.sightings.shrink_to_fit();
    }
    for thread in &mut recording.threads {
        thread.sightings.sort_by_key(|sighting| sighting.time);
        separate(&mut thread.waits);
    }
    separate(&mut recording.pauses);
    if are_counted {
        turn_counts_into_lengths(&mut recording.threads);
    }
    recording
}

/// Sorts waits, and cuts from each what an earlier one covers. The JDK records a lock within a read as a wait of its own.
fn separate(waits: &mut Vec<Stint>) {
    waits.sort_by_key(|wait| wait.range.from);
    let mut end = i64::MIN;
    waits.retain_mut(|wait| {
        wait.range.from = wait.range.from.max(end);
        end = end.max(wait.range.to);
        wait.range.length() > 0
    });
}

/// A sample of cycles does not say how long they took. They pass fastest while a thread runs without a break, so a rate
/// near the highest one is that of the processor.
fn turn_counts_into_lengths(threads: &mut [ThreadRecord]) {
    let pairs = threads.iter().flat_map(|thread| {
        let step = thread.sightings.len() / SAMPLES_FOR_RATE + 1;
        thread
            .sightings
            .windows(2)
            .step_by(step)
            .filter(|pair| pair[1].time > pair[0].time)
    });
    let mut rates: Vec<_> = pairs
        .map(|pair| pair[1].length as f64 / (pair[1].time - pair[0].time) as f64)
        .collect();
    rates.sort_by(f64::total_cmp);
    let rate = rates.get(rates.len() * 4 / 5).copied().unwrap_or(1.0);
    for sighting in threads.iter_mut().flat_map(|thread| &mut thread.sightings) {
        sighting.length = ((sighting.length as f64 / rate) as i64).clamp(1, LONGEST_SAMPLE);
    }
}
