//! The parts, samples and measure that all figures are computed from.

use super::graph::add;
use super::{Accuracy, Measure};
use profscope_model::profile::{Excerpt, FrameId, Part, Profile};

/// Some parts of a profile, in one measure. Totals, graphs and lines all come from the same selection, so they agree.
#[derive(Debug, Clone, Copy)]
pub struct Selection<'a> {
    pub profile: &'a Profile,
    /// Into [`Profile::parts`], each at most once.
    pub parts: &'a [usize],
    pub measure: &'a Measure,
    /// The sums of the chosen samples, if a range or a label filter applies. They take the place of the profile's
    /// parts.
    pub excerpt: Option<&'a Excerpt>,
}

impl<'a> Selection<'a> {
    pub fn new(profile: &'a Profile, parts: &'a [usize], measure: &'a Measure) -> Self {
        Self {
            profile,
            parts,
            measure,
            excerpt: None,
        }
    }

    /// The same parts in another measure.
    pub fn measured_in(self, measure: &'a Measure) -> Self {
        Self { measure, ..self }
    }

    pub fn chosen_parts(self) -> impl Iterator<Item = &'a Part> {
        self.parts.iter().map(move |&part| self.part(part))
    }

    /// One of the chosen parts, reduced to the excerpt if there is one.
    pub fn part(self, index: usize) -> &'a Part {
        self.excerpt
            .map_or(&self.profile.parts[index], |excerpt| excerpt.part(index))
    }

    /// Whether no part and no sample is left out.
    pub fn is_whole(self) -> bool {
        self.excerpt.is_none() && self.parts.len() == self.profile.parts.len()
    }

    /// The accuracy of every figure that depends on which stack a cost belongs to.
    pub fn accuracy_of_stacks(self) -> Accuracy {
        let mut events = self.measure.events();
        if events.any(|event| self.profile.events[event].has_estimated_stacks) {
            Accuracy::Estimate
        } else {
            Accuracy::Exact
        }
    }

    /// The cost that counts as 100%.
    pub fn total(self) -> i64 {
        self.chosen_parts()
            .map(|part| self.measure.total(part))
            .fold(0, i64::saturating_add)
    }

    /// The cost of the stacks that end in one of these frames, which must be sorted.
    pub fn cost_of_leaves(self, leaves: &[FrameId]) -> i64 {
        let rows = self
            .chosen_parts()
            .flat_map(|part| self.measure.rows(&part.stacks, 0));
        let found = rows.filter(|&(frame, _)| leaves.binary_search(&FrameId(frame as u32)).is_ok());
        found.map(|(_, cost)| cost).fold(0, i64::saturating_add)
    }

    /// Whether every chosen part has figures for the measure. Files that were added up may differ in their events.
    pub fn is_all_recorded(self) -> bool {
        self.chosen_parts()
            .all(|part| self.measure.is_recorded_in(part))
    }

    /// By frame: the cost of the stack that ends in it. `None` for a frame that is on no stack of these parts.
    pub(super) fn frame_costs(self) -> Vec<Option<i64>> {
        let mut costs = vec![None; self.profile.frames.len()];
        for (frame, cost) in self
            .chosen_parts()
            .flat_map(|part| self.measure.rows(&part.stacks, 0))
        {
            add(&mut costs[frame], Some(cost));
        }
        for (at, frame) in self.profile.frames.iter().enumerate().rev() {
            if let Some(parent) = frame.parent.filter(|_| costs[at].is_some()) {
                costs[parent.index()].get_or_insert(0);
            }
        }
        costs
    }
}
