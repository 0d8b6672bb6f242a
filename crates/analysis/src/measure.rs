//! What can be shown as cost: the file's events, and weighted sums of them.

use profscope_model::profile::{Event, Part, Profile, Rows};

/// One choice of cost. Even a single event is a sum of one term, so that analysis has only one case.
#[derive(Debug, Clone, PartialEq)]
pub struct Measure {
    pub event: Event,
    /// Each an index into the profile's events, and its factor.
    pub terms: Vec<(usize, i64)>,
    pub is_derived: bool,
}

impl Measure {
    pub fn of_event(profile: &Profile, event: usize) -> Self {
        Self {
            event: profile.events[event].clone(),
            terms: vec![(event, 1)],
            is_derived: false,
        }
    }

    /// The index of the event, if the measure is a single event with a factor of 1.
    #[inline]
    fn plain_event(&self) -> Option<usize> {
        match self.terms[..] {
            [(event, 1)] => Some(event),
            _ => None,
        }
    }

    /// The cost in this measure. `cost_of` gives the cost in the event with a given index.
    pub fn apply(&self, cost_of: impl Fn(usize) -> i64) -> i64 {
        // A checked 64-bit product is a slow library call in wasm, and most measures need none.
        if let Some(event) = self.plain_event() {
            return cost_of(event);
        }
        self.terms.iter().fold(0, |sum, &(event, factor)| {
            cost_of(event).saturating_mul(factor).saturating_add(sum)
        })
    }

    pub fn total(&self, part: &Part) -> i64 {
        self.apply(|event| part.total(event))
    }

    /// The indices of the profile's events that the measure is made of.
    pub fn events(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|&(event, _)| event)
    }

    /// Whether the part's file recorded all the events that this is made of.
    pub fn is_recorded_in(&self, part: &Part) -> bool {
        self.events().all(|event| !part.unrecorded.contains(&event))
    }

    /// Every id of `rows` with its cost. The events start at `first_column`.
    pub(super) fn rows<'a>(
        &'a self,
        rows: &'a Rows,
        first_column: usize,
    ) -> impl Iterator<Item = (usize, i64)> + 'a {
        let only_column = self
            .plain_event()
            .map(|event| rows.values(first_column + event));
        rows.ids().iter().enumerate().map(move |(row, &id)| {
            let cost = match only_column {
                Some(costs) => costs.get(row).copied().unwrap_or(0),
                None => self.apply(|event| rows.get(row, first_column + event)),
            };
            (id as usize, cost)
        })
    }

    /// The same measure, converted to the finer unit of `event`.
    pub fn rescaled(&self, event: &Event) -> Self {
        let factor = i64::try_from(self.event.step() / event.step()).unwrap_or(i64::MAX);
        let terms = self
            .terms
            .iter()
            .map(|&(event, weight)| (event, weight.saturating_mul(factor)))
            .collect();
        Self {
            event: Event {
                samples: self.event.samples,
                ..event.clone()
            },
            terms,
            ..*self
        }
    }
}

/// The index of the event to open on: the preferred one, or else the first that is not 0 throughout.
pub fn default_measure(profile: &Profile) -> usize {
    let has_cost = |&event: &usize| profile.parts.iter().any(|part| part.total(event) != 0);
    profile
        .preferred_event
        .into_iter()
        .chain(0..profile.events.len())
        .find(has_cost)
        .unwrap_or(0)
}
