//! Tells successive profiles of one process from those of several processes.
//!
//! Go's heap, mutex and block profiles count from the start of the process. A later one holds all that an earlier one
//! does, so their sum would count the same bytes again. The files name no process, but the counts give it away: only
//! within one process does no stack's count ever go down.

use crate::profile::Profile;
use hashbrown::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// How many processes are held back at most, each in case a later profile of it follows.
const MOST_HELD: usize = 100;

/// A profile with the name of its file.
pub(in crate::profile) struct Named {
    pub name: String,
    pub profile: Profile,
}

/// By a hash of a stack's names and lines, and of the event's name.
struct Counts(HashMap<u64, i64>);

impl Counts {
    /// `None` unless the profile counts from the start of its process.
    fn of(profile: &Profile) -> Option<Self> {
        let mut events = profile.events.iter();
        let event = events.position(|event| event.counts_since_start)?;
        let mut hashes = Vec::with_capacity(profile.frames.len());
        for frame in &profile.frames {
            let above: Option<u64> = frame.parent.map(|parent| hashes[parent.index()]);
            let (name, event) = (profile.name(frame.function), &profile.events[event].name);
            let mut hasher = DefaultHasher::new();
            (above, name, frame.line, event).hash(&mut hasher);
            hashes.push(hasher.finish());
        }
        let mut counts = HashMap::<_, i64>::new();
        for (leaf, count) in profile
            .parts
            .iter()
            .flat_map(|part| part.stacks.column(event))
        {
            let sum = counts.entry(hashes[leaf]).or_default();
            *sum = sum.saturating_add(count);
        }
        Some(Self(counts))
    }

    fn are_within(&self, later: &Self) -> bool {
        let later_count = |stack| later.0.get(stack).copied().unwrap_or(0);
        let mut counts = self.0.iter();
        !self.0.is_empty() && counts.all(|(stack, &count)| count <= later_count(stack))
    }
}

/// The latest profile of each process so far.
#[derive(Default)]
pub(in crate::profile) struct Latest {
    held: Vec<(Named, Counts)>,
    /// Some profile gave way to a later one of its process.
    pub has_dropped: bool,
}

impl Latest {
    /// Gives the profiles that can be added up now, in the order in which they came.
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
