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
    /// `None` unless the profile counts from the start of its process.
    fn of(profile: &Profile) -> Option<Self> {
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
        let mut counts = HashMap::new();
        for stacks in profile.parts.iter().map(|part| &part.stacks) {
            for (row, &leaf) in stacks.ids().iter().enumerate() {
                let sums = counts.entry(hashes[leaf as usize]);
                let sums = sums.or_insert_with(|| vec![0i64; events.len()]);
                for (sum, &event) in sums.iter_mut().zip(&events) {
                    *sum = sum.saturating_add(stacks.get(row, event));
                }
            }
        }
        let is_time = |&event: &usize| matches!(profile.events[event].unit, Unit::Time(_));
        Some(Self {
            stacks: counts,
            are_of_waits: events.iter().any(is_time),
        })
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
        let Some(counts) = Counts::of(&new.profile) else {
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
