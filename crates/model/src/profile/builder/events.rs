//! What was measured. An event is known by its index, which is also its place in a slice of costs.

use super::Builder;
use crate::limits;
use crate::profile::{Contribution, Event, Formula, Unit};

impl Builder {
    /// The index of the event of this name, which is added if it is new.
    pub fn event(&mut self, event: Event) -> usize {
        let known = self
            .profile
            .events
            .iter()
            .position(|known| known.name == event.name);
        known.unwrap_or_else(|| self.new_event(event))
    }

    /// Adds an event, even if another has its name.
    pub(in crate::profile) fn new_event(&mut self, event: Event) -> usize {
        if self.has_room(limits::EVENTS, self.profile.events.len() + 1) {
            self.profile.events.push(event);
        }
        self.profile.events.len() - 1
    }

    /// Adds an event that is the sum of the events `terms`, and returns its index. It is for a profile of stacks, after
    /// all of them have been added.
    pub fn sum_of_events(&mut self, event: Event, terms: &[usize]) -> usize {
        let sum = self.new_event(event);
        for part in 0..self.profile.parts.len() {
            let part = &mut self.profile.parts[part];
            part.unassigned.resize(sum + 1, 0);
            let without_stack = terms.iter().try_fold(0i64, |total, &term| {
                total.checked_add(part.unassigned[term])
            });
            part.unassigned[sum] = without_stack.unwrap_or(0);
            let fits = without_stack.and(part.stacks.set_to_sum(sum, terms));
            self.must_fit(fits);
        }
        for kind in &mut self.recorder.timeline.kinds {
            let of_terms = kind
                .contributions
                .iter()
                .filter(|contribution| terms.contains(&contribution.event));
            let to_sum: Vec<_> = of_terms
                .map(|&term| Contribution { event: sum, ..term })
                .collect();
            kind.contributions.extend(to_sum);
        }
        sum
    }

    /// Replaces the description of an event. Costs are not converted, so the event must not have any yet.
    pub(in crate::profile) fn replace_event(&mut self, index: usize, event: Event) {
        self.profile.events[index] = event;
    }

    /// Says what the file's numbers stand for. It changes none of them.
    pub fn set_unit(&mut self, event: usize, unit: Unit) {
        self.profile.events[event].unit = unit;
    }

    pub fn set_long_name(&mut self, event: usize, long_name: &str) {
        self.profile.events[event].long_name = long_name.into();
    }

    /// Says how many samples the event's total rests on.
    pub fn set_samples(&mut self, event: usize, samples: Option<u64>) {
        self.profile.events[event].samples = samples;
    }

    /// Says that the event's total rests on this many more samples.
    pub fn add_samples(&mut self, event: usize, samples: u64) {
        let sum = self.profile.events[event].samples.get_or_insert(0);
        *sum = sum.saturating_add(samples);
    }

    /// Says that some of the event's stacks are guesses.
    pub fn mark_stacks_as_estimated(&mut self, event: usize) {
        self.profile.events[event].has_estimated_stacks = true;
    }

    /// Chooses the event to show first.
    pub fn prefer_event(&mut self, event: usize) {
        self.profile.preferred_event = Some(event);
    }

    /// Adds a formula, unless an identical one is there already.
    pub fn add_formula(&mut self, formula: Formula) {
        if !self.profile.formulas.contains(&formula) {
            self.profile.formulas.push(formula);
        }
    }

    /// Adds a formula, replacing any formula of the same name.
    pub fn redefine_formula(&mut self, formula: Formula) {
        self.profile
            .formulas
            .retain(|known| known.name != formula.name);
        self.add_formula(formula);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::profile::Format;

    #[test]
    fn a_sum_of_events_has_the_costs_that_belong_to_no_function() {
        let mut out = Builder::new(Format::new("test", "Test"));
        let count = |name| Event::new(name, name, Unit::Count);
        let terms = ["java", "native"].map(|name| out.event(count(name)));
        out.add_to_leaf(None, &[3, 4]);
        let sum = out.sum_of_events(count("both"), &terms);
        assert_eq!(out.profile().parts[0].unassigned[sum], 7);
    }
}
