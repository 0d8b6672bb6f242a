//! Tells successive profiles of one process from those of several processes.
//!
//! Go's heap, mutex and block profiles count from the start of the process. A later one holds all that an earlier one
//! does, so their sum would count the same bytes again. The files name no process, but the counts give it away.
//! Within one process, each stack either has exactly the figures that it had before, or all its figures have grown.

use crate::profile::{Profile, Unit};
use hashbrown::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// How many processes are held back at most, each in case a later profile of it follows.
const MOST_HELD: usize = 100;
/// If at least this many stacks all grow, that is taken as proof of one process and not as chance.
const FEWEST_TELLING_STACKS: usize = 5;

/// A profile with the name of its file.
pub(in crate::profile) struct Named {
    pub name: String,
    pub profile: Profile,
}

struct Counts {
    /// Each stack's figures in the events that count from the start of the process. The key is a hash of the stack's
    /// function names and lines, and of the name of the first such event.
    stacks: HashMap<u64, Vec<i64>>,
    /// The figures measure waiting. Such profiles have so few stacks that all of them may grow by chance.
    are_of_waits: bool,
}

impl Counts {
    /// The counts of each run. `None` unless the profile counts from the start of its process.
    fn of_runs(profile: &Profile) -> Option<Vec<Self>> {
        let counts_since_start = |&event: &usize| profile.events[event].counts_since_start;
        let events: Vec<_> = (0..profile.events.len())
            .filter(counts_since_start)
            .collect();
        let first = *events.first()?;
        let mut hashes = Vec::with_capacity(profile.frames.len());
        for frame in &profile.frames {
            let above: Option<u64> = frame.parent.map(|parent| hashes[parent.index()]);
            let (name, event) = (profile.name(frame.function), &profile.events[first].name);
            let mut hasher = DefaultHasher::new();
            (above, name, frame.line, event).hash(&mut hasher);
            hashes.push(hasher.finish());
        }
        let is_time = |&event: &usize| matches!(profile.events[event].unit, Unit::Time(_));
        let blank = |_| Self {
            stacks: HashMap::new(),
            are_of_waits: events.iter().any(is_time),
        };
        let mut runs: Vec<_> = profile.runs.iter().map(blank).collect();
        for part in &profile.parts {
            for (row, &leaf) in part.stacks.ids().iter().enumerate() {
                let sums = runs[part.run.index()].stacks.entry(hashes[leaf as usize]);
                let sums = sums.or_insert_with(|| vec![0i64; events.len()]);
                for (sum, &event) in sums.iter_mut().zip(&events) {
                    *sum = sum.saturating_add(part.stacks.get(row, event));
                }
            }
        }
        Some(runs)
    }

    fn are_within(&self, later: &Self) -> bool {
        let goes_on = |(stack, now): (&u64, &Vec<i64>)| match later.stacks.get(stack) {
            Some(then) => then == now || now.iter().zip(then).all(|(now, then)| now < then),
            None => now.iter().all(|&figure| figure == 0),
        };
        // Two processes never wait equally long to the nanosecond, so one unchanged stack shows a single process.
        let stays = |(stack, now)| later.stacks.get(stack) == Some(now);
        let is_telling = !self.are_of_waits
            || self.stacks.len() >= FEWEST_TELLING_STACKS
            || self.stacks.iter().any(stays);
        !self.stacks.is_empty() && is_telling && self.stacks.iter().all(goes_on)
    }
}

/// Marks each run of which the profile has a later one of the same process. A series keeps those, where a sum drops
/// them. Returns whether there are any.
pub(in crate::profile) fn mark_superseded(profile: &mut Profile) -> bool {
    let counts = Counts::of_runs(profile).unwrap_or_default();
    let mut latest = Vec::<usize>::new();
    for run in 0..counts.len() {
        let recent = &latest[latest.len().saturating_sub(MOST_HELD)..];
        // Of two equal profiles, the one that came later stays.
        let is_earlier = |&held: &usize| {
            counts[run].stacks != counts[held].stacks && counts[run].are_within(&counts[held])
        };
        let mut kin = recent.iter().copied().find(is_earlier);
        if kin.is_none() {
            let start = latest.len() - recent.len();
            kin = latest
                .extract_if(start.., |held| counts[*held].are_within(&counts[run]))
                .last();
            latest.push(run);
        }
        profile.runs[run].process = kin.map_or(run as u32, |kin| profile.runs[kin].process);
    }
    for run in 0..counts.len() {
        profile.runs[run].is_superseded = latest.binary_search(&run).is_err();
    }
    latest.len() < counts.len()
}

/// The latest profile of each process so far.
#[derive(Default)]
pub(in crate::profile) struct Latest {
    held: Vec<(Named, Counts)>,
    /// Some profile was dropped because there is a later one of the same process.
    pub has_dropped: bool,
}

impl Latest {
    /// Takes a profile, and returns those that need not be held back any longer, in the order in which they came.
    pub fn take_in(&mut self, new: Named) -> Vec<Named> {
        let Some([counts]) =
            Counts::of_runs(&new.profile).and_then(|runs| <[_; 1]>::try_from(runs).ok())
        else {
            let mut ready = self.take_all();
            ready.push(new);
            return ready;
        };
        if self.held.iter().any(|(_, held)| counts.are_within(held)) {
            self.has_dropped = true;
            return Vec::new();
        }
        let count_before = self.held.len();
        self.held.retain(|(_, held)| !held.are_within(&counts));
        self.has_dropped |= self.held.len() < count_before;
        self.held.push((new, counts));
        let surplus = self.held.len().saturating_sub(MOST_HELD);
        self.held.drain(..surplus).map(|(named, _)| named).collect()
    }

    pub fn take_all(&mut self) -> Vec<Named> {
        self.held.drain(..).map(|(named, _)| named).collect()
    }
}
