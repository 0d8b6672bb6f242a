//! Some of a profile's samples, added up into parts again: those of a range of time, or those with some labels.
//!
//! An excerpt's parts take the place of the profile's own, so no later step needs to know about time or labels.

use super::builder::{PartIndex, flatten};
use super::{Evidence, FrameId, LabelFilter, Part, Profile, TimeRange};
use hashbrown::HashMap;

/// Whether to keep the samples that a range or a filter finds, or all the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Found,
    Rest,
}

#[derive(Debug, Default)]
pub struct Excerpt {
    /// The parts that are not empty, by their index in the profile. This is a map because few of thousands of threads
    /// run in a short range.
    parts: HashMap<usize, Part>,
    empty: Part,
}

impl Excerpt {
    pub fn part(&self, index: usize) -> &Part {
        self.parts.get(&index).unwrap_or(&self.empty)
    }

    /// Adds up the samples inside or outside `range`. The excerpt is empty if the profile has no timeline.
    pub fn of_range(profile: &Profile, parts: &[usize], range: TimeRange, keep: Keep) -> Self {
        let Some(timeline) = &profile.timeline else {
            return Self::default();
        };
        let ranges = match keep {
            Keep::Found => &[range][..],
            Keep::Rest => &range.rest(),
        };
        Self::new(profile, parts, |part, sums| {
            for &range in ranges {
                timeline.visit_part(part, range, |sample| {
                    let costs = sums.of_leaf(sample.leaf);
                    for contribution in &timeline.kind(&sample).contributions {
                        let sum = &mut costs[contribution.event];
                        *sum = sum.saturating_add(contribution.of(&sample));
                    }
                });
            }
        })
    }

    pub fn of_labels(profile: &Profile, parts: &[usize], filter: &LabelFilter, keep: Keep) -> Self {
        let labels = &profile.labels;
        let keeps = |set: &[_]| filter.keeps(labels, set) == (keep == Keep::Found);
        let keeps_unlabelled = keeps(&[]);
        let keeps_set: Vec<_> = labels.sets.iter().map(|set| keeps(set)).collect();
        Self::new(profile, parts, |part, sums| {
            // Only labelled samples are listed by their labels. If the unlabelled ones are to be kept, start from all
            // of the part's costs and subtract the labelled samples that are not wanted.
            let part = &profile.parts[part];
            let sign = if keeps_unlabelled { -1 } else { 1 };
            if keeps_unlabelled {
                sums.add(None, |event| {
                    part.unassigned.get(event).map_or(0, |&cost| cost)
                });
                for (row, &leaf) in part.stacks.ids().iter().enumerate() {
                    sums.add(Some(FrameId(leaf)), |event| part.stacks.get(row, event));
                }
            }
            for (row, &id) in part.labelled.ids().iter().enumerate() {
                let stack = labels.stacks[id as usize];
                if keeps_set[stack.set.index()] != keeps_unlabelled {
                    sums.add(stack.leaf, |event| {
                        part.labelled.get(row, event).saturating_mul(sign)
                    });
                }
            }
        })
    }

    /// `add_samples` is called once for each of the parts.
    fn new(profile: &Profile, parts: &[usize], add_samples: impl Fn(usize, &mut LeafSums)) -> Self {
        let frames = profile.sampled_frames();
        let mut sums = LeafSums::new(frames.len(), profile.events.len());
        let mut excerpt = Self::default();
        for &number in parts {
            add_samples(number, &mut sums);
            let unrecorded = &profile.parts[number].unrecorded;
            if sums.leaves.is_empty() && unrecorded.is_empty() {
                continue;
            }
            let mut part = Part {
                unrecorded: unrecorded.clone(),
                ..Part::default()
            };
            // Overflow is not checked: these sums are portions of the profile's costs, which are known to fit.
            let mut index = PartIndex::default();
            sums.drain(|leaf, costs| match leaf {
                Some(leaf) => {
                    index.stacks.add(&mut part.stacks, leaf.0, 0, costs);
                }
                None => part.unassigned = costs.to_vec(),
            });
            if profile.capabilities.evidence != Evidence::Stacks {
                flatten(
                    &mut part,
                    &mut index,
                    frames,
                    &profile.addresses,
                    profile.events.len(),
                );
                part.sites.seal(&index.sites);
            }
            excerpt.parts.insert(number, part);
        }
        excerpt
    }
}

/// Costs by innermost frame. Millions of samples are added, so it finds a frame's costs without hashing.
struct LeafSums {
    event_count: usize,
    /// For each frame, its index in `leaves`. The extra entry at the end is for samples without a frame.
    places: Vec<Option<u32>>,
    leaves: Vec<Option<FrameId>>,
    /// For each of the leaves, a cost in every event.
    costs: Vec<i64>,
}

impl LeafSums {
    fn new(frame_count: usize, event_count: usize) -> Self {
        Self {
            event_count,
            places: vec![None; frame_count + 1],
            leaves: Vec::new(),
            costs: Vec::new(),
        }
    }

    fn slot(&self, leaf: Option<FrameId>) -> usize {
        leaf.map_or(self.places.len() - 1, FrameId::index)
    }

    fn of_leaf(&mut self, leaf: Option<FrameId>) -> &mut [i64] {
        let slot = self.slot(leaf);
        let place = *self.places[slot].get_or_insert_with(|| {
            self.leaves.push(leaf);
            self.costs.resize(self.leaves.len() * self.event_count, 0);
            self.leaves.len() as u32 - 1
        });
        &mut self.costs[place as usize * self.event_count..][..self.event_count]
    }

    fn add(&mut self, leaf: Option<FrameId>, cost_of: impl Fn(usize) -> i64) {
        for (event, sum) in self.of_leaf(leaf).iter_mut().enumerate() {
            *sum = sum.saturating_add(cost_of(event));
        }
    }

    /// Visits the leaves that have some cost, and then clears the sums for the next part.
    fn drain(&mut self, mut visit: impl FnMut(Option<FrameId>, &[i64])) {
        for (place, leaf) in std::mem::take(&mut self.leaves).into_iter().enumerate() {
            let slot = self.slot(leaf);
            self.places[slot] = None;
            let costs = &self.costs[place * self.event_count..][..self.event_count];
            if costs.iter().any(|&cost| cost != 0) {
                visit(leaf, costs);
            }
        }
        self.costs.clear();
    }
}
