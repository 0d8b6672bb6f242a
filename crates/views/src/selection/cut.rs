//! Which samples of an operand's parts count: those in a range of time or with some labels, or all the others.

use profscope_model::profile::{Excerpt, Keep, Label, LabelFilter, Profile, TimeRange};
use profscope_protocol::{self as protocol, Slice};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cut {
    pub criterion: Criterion,
    pub keep: Keep,
}

/// What a cut selects samples by. It is never both a range and labels, since no profile has both.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Criterion {
    Range(protocol::TimeRange),
    Labels(LabelFilter),
}

impl Cut {
    /// `None` if the slice has no range and no label that the profile knows of.
    pub fn of(slice: &Slice, profile: &Profile) -> Option<Self> {
        let known = |ids: &[u32]| -> Vec<Label> {
            let labels = ids.iter().map(|&id| profile.labels.list.get(id as usize));
            labels.flatten().cloned().collect()
        };
        let filter = LabelFilter {
            chosen: known(&slice.labels.chosen),
            excluded: known(&slice.labels.excluded),
        };
        let criterion = match slice.range.filter(|_| profile.timeline.is_some()) {
            Some(range) => Criterion::Range(range),
            None if filter == LabelFilter::default() => return None,
            None => Criterion::Labels(filter),
        };
        Some(Self {
            criterion,
            keep: Keep::Found,
        })
    }

    pub fn to(range: TimeRange) -> Self {
        Self {
            criterion: Criterion::Range(in_protocol(range)),
            keep: Keep::Found,
        }
    }

    /// Whether the cut can be applied to `profile`: a range needs a timeline, and labels need their keys.
    pub fn fits(&self, profile: &Profile) -> bool {
        match &self.criterion {
            Criterion::Range(_) => profile.timeline.is_some(),
            Criterion::Labels(filter) => filter
                .labels()
                .all(|label| profile.labels.has_key(&label.key)),
        }
    }

    /// The range whose samples the cut keeps. `None` if it cuts by labels or keeps what is outside the range.
    pub fn range(&self) -> Option<protocol::TimeRange> {
        match (&self.criterion, self.keep) {
            (Criterion::Range(range), Keep::Found) => Some(*range),
            _ => None,
        }
    }

    /// The stretches of `all` whose samples the cut keeps.
    pub fn times_within(&self, all: protocol::TimeRange) -> Vec<protocol::TimeRange> {
        match (&self.criterion, self.keep) {
            (Criterion::Range(range), Keep::Found) => vec![range.within(all)],
            (Criterion::Range(range), Keep::Rest) => {
                let protocol::TimeRange { from, to } = range.within(all);
                vec![
                    protocol::TimeRange { to: from, ..all },
                    protocol::TimeRange { from: to, ..all },
                ]
            }
            (Criterion::Labels(_), _) => vec![all],
        }
    }

    pub fn apply(&self, profile: &Profile, parts: &[usize]) -> Excerpt {
        match &self.criterion {
            Criterion::Range(range) => {
                Excerpt::of_range(profile, parts, in_profile(*range), self.keep)
            }
            Criterion::Labels(filter) => Excerpt::of_labels(profile, parts, filter, self.keep),
        }
    }
}

/// Converts the protocol's range to the model's. There are two types because the page is built without the model.
pub(crate) fn in_profile(protocol::TimeRange { from, to }: protocol::TimeRange) -> TimeRange {
    TimeRange { from, to }
}

pub(crate) fn in_protocol(TimeRange { from, to }: TimeRange) -> protocol::TimeRange {
    protocol::TimeRange { from, to }
}

/// The span of a profile's timeline. `None` if it has no timeline.
pub(crate) fn time_of(profile: &Profile) -> Option<protocol::TimeRange> {
    Some(in_protocol(profile.timeline.as_ref()?.span))
}
