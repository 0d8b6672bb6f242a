//! Adds elapsed and busy time to a finished profile as two more events, so that every view can show them.
//!
//! This is the last change to a profile. Sums and the naming of addresses start from profiles without these events.

use super::sites::SiteWriter;
use super::*;
use hashbrown::HashMap;

/// A stretch in which one thread did one thing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stint {
    pub range: TimeRange,
    /// Into [`Profile::parts`]. The part must have a sample or a wait that ends in `leaf`.
    pub part: u32,
    pub leaf: Option<FrameId>,
    pub state: State,
    /// For a wait for a lock: the thread that held the lock last, if the file says.
    pub holder: Option<ThreadId>,
    pub counts_in: CountsIn,
}

/// The events that a [`Stint`] adds to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CountsIn {
    pub elapsed: bool,
    pub busy: bool,
}

impl CountsIn {
    pub const BOTH: Self = Self {
        elapsed: true,
        busy: true,
    };
    pub const ELAPSED: Self = Self {
        elapsed: true,
        busy: false,
    };
    pub const NEITHER: Self = Self {
        elapsed: false,
        busy: false,
    };
}

/// One run, with all that its threads did. The stints of a part must be in the order of time, and must not overlap.
pub struct DividedRun {
    pub division: Division,
    pub stints: Vec<Stint>,
}

/// What some stints cost, in nanoseconds.
#[derive(Clone, Copy, Default)]
struct Times {
    elapsed: i64,
    busy: i64,
}

impl Times {
    fn add(&mut self, more: Self) {
        self.elapsed = self.elapsed.saturating_add(more.elapsed);
        self.busy = self.busy.saturating_add(more.busy);
    }
}

/// The indices of the two new events.
#[derive(Clone, Copy)]
struct Events {
    elapsed: usize,
    busy: usize,
}

impl Events {
    fn kind(self, stint: &Stint, division: usize) -> SampleKind {
        // A pause stops all threads, so the meter stands still and the pause has all of its time.
        let share = if stint.state == State::Pause {
            Basis::Weight
        } else {
            Basis::Count
        };
        let contributions = [
            stint
                .counts_in
                .elapsed
                .then(|| Contribution::new(self.elapsed, share)),
            stint
                .counts_in
                .busy
                .then(|| Contribution::new(self.busy, Basis::Weight)),
        ];
        SampleKind {
            contributions: contributions.into_iter().flatten().collect(),
            extent: Extent::Shared(division),
            state: Some(stint.state),
            holder: stint.holder,
        }
    }

    fn times(self, kind: &SampleKind, sample: &Sample) -> Times {
        let cost_in = |event| {
            let contribution = kind.contributions.iter().find(|each| each.event == event);
            contribution.map_or(0, |each| each.of(sample))
        };
        Times {
            elapsed: cost_in(self.elapsed),
            busy: cost_in(self.busy),
        }
    }
}

impl Profile {
    /// Which of its threads' waits a run has recorded.
    pub fn wait_record(&self, run: RunId) -> WaitRecord {
        let backdrop = self
            .timeline
            .as_ref()
            .and_then(|timeline| timeline.backdrop(run));
        backdrop.map_or(WaitRecord::Unusable, |backdrop| backdrop.waits)
    }

    /// The index of the first event that has this meaning.
    pub fn event_meaning(&self, meaning: Meaning) -> Option<usize> {
        self.events
            .iter()
            .position(|event| event.meaning == meaning)
    }

    /// `runs` has one entry for each run. It does nothing for a profile without a timeline.
    pub fn add_elapsed(&mut self, runs: Vec<DividedRun>) {
        let Some(mut timeline) = self.timeline.take() else {
            return;
        };
        let events = Events {
            elapsed: self.events.len(),
            busy: self.events.len() + 1,
        };
        let (mut of_running, mut in_all, mut sample_count) =
            (Times::default(), Times::default(), 0);
        let mut sums = vec![Times::default(); self.frames.len().max(timeline.lone_frames.len())];
        for DividedRun {
            division,
            mut stints,
        } in runs
        {
            let (number, mut kinds) = (timeline.divisions.len(), HashMap::new());
            sample_count += division.sample_count;
            // Sorting sets aside much memory even if there is nothing to do, which is the usual case.
            if !stints.is_sorted_by_key(|stint| stint.part) {
                stints.sort_by_key(|stint| stint.part);
            }
            for stints in stints.chunk_by(|a, b| a.part == b.part) {
                let (part, mut leaves, mut without_leaf) =
                    (stints[0].part as usize, Vec::new(), Times::default());
                let mut track = timeline.start_shares(part);
                // Most stints are of the same kind as the one before, which saves looking it up.
                let mut previous = None;
                for stint in stints {
                    let key = (stint.state, stint.holder, stint.counts_in);
                    let kind = match previous {
                        Some((same, kind)) if same == key => kind,
                        _ => *kinds.entry(key).or_insert_with(|| {
                            timeline.kinds.push(events.kind(stint, number));
                            SampleKindId(timeline.kinds.len() as u32 - 1)
                        }),
                    };
                    previous = Some((key, kind));
                    let sample = Sample {
                        time: stint.range.from,
                        leaf: stint.leaf,
                        kind,
                        count: division.meter.share_of(stint.range),
                        weight: stint.range.length(),
                    };
                    timeline.push_share(&mut track, sample);
                    let times = events.times(timeline.kind(&sample), &sample);
                    let sum = stint
                        .leaf
                        .map_or(&mut without_leaf, |leaf| &mut sums[leaf.index()]);
                    // A leaf that is listed twice does no harm, since its times are taken out the first time.
                    leaves.extend(stint.leaf.filter(|_| sum.elapsed == 0 && sum.busy == 0));
                    sum.add(times);
                    in_all.add(times);
                    if stint.state == State::Running {
                        of_running.add(times);
                    }
                }
                timeline.tracks.push(track);
                self.add_times(part, events, &timeline, &leaves, &mut sums);
                let unassigned = &mut self.parts[part].unassigned;
                unassigned.resize(events.elapsed, 0);
                unassigned.extend([without_leaf.elapsed, without_leaf.busy]);
            }
            timeline.divisions.push(division);
        }
        timeline.tracks.sort_by_key(|track| track.part);
        self.timeline = Some(timeline);
        // Waits are measured and not sampled. They count as samples of the same worth, which overstates their noise.
        let event = |name, long_name, meaning, time: fn(Times) -> i64| Event {
            samples: (time(of_running) > 0).then(|| {
                (sample_count as f64 * time(in_all) as f64 / time(of_running) as f64) as u64
            }),
            has_estimated_stacks: true,
            meaning,
            ..Event::new(name, long_name, Unit::NANOSECONDS)
        };
        self.events.extend([
            event("elapsed", "Elapsed time", Meaning::Elapsed, |times| {
                times.elapsed
            }),
            event("busy", "Busy time of all threads", Meaning::Busy, |times| {
                times.busy
            }),
        ]);
    }

    /// Moves the times of `leaves` from `sums`, which is by frame, into the part's rows.
    fn add_times(
        &mut self,
        part: usize,
        events: Events,
        timeline: &Timeline,
        leaves: &[FrameId],
        sums: &mut [Times],
    ) {
        let part = &mut self.parts[part];
        if self.capabilities.evidence == Evidence::Stacks {
            part.stacks
                .set_column(events.elapsed, |frame| sums[frame as usize].elapsed);
            part.stacks.set_column(events.busy, |frame| {
                std::mem::take(&mut sums[frame as usize]).busy
            });
            return;
        }
        let (mut by_function, mut writer) = (
            HashMap::<u32, Times>::new(),
            SiteWriter::at_end_of(&part.sites),
        );
        let mut costs = vec![0; events.busy + 1];
        for leaf in leaves {
            let (frame, times) = (
                timeline.lone_frames[leaf.index()],
                std::mem::take(&mut sums[leaf.index()]),
            );
            by_function.entry(frame.function.0).or_default().add(times);
            (costs[events.elapsed], costs[events.busy]) = (times.elapsed, times.busy);
            if let Some(site) = builder::site_of(frame, &self.addresses) {
                part.sites.push(&mut writer, &site, &costs);
            }
        }
        part.sites.seal(&writer);
        let times = |function| by_function.get(&function).copied().unwrap_or_default();
        part.self_cost
            .set_column(events.elapsed, |function| times(function).elapsed);
        part.self_cost
            .set_column(events.busy, |function| times(function).busy);
    }
}
