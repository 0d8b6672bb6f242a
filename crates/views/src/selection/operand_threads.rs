//! The threads of an operand, and how the lens names them. A lens always has the ids of the session's own profile, even
//! when a swap shows the baseline.

use crate::files::data::Data;
use crate::files::threads::Threads;
use crate::selection::cut::time_of;
use crate::selection::operands::{Operand, Operands, Origin};
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::LabelId;
use profscope_protocol::TimeRange;

impl Operand {
    pub fn threads<'a>(&self, data: &'a Data) -> &'a Threads {
        data.baseline_threads()
            .filter(|_| self.origin == Origin::Baseline)
            .unwrap_or_else(|| data.threads())
    }

    /// The operand's cost in each of its [`Operand::threads`].
    pub fn costs_of_threads(&self, data: &Data) -> Vec<i64> {
        let (threads, selection) = (self.threads(data), self.selection(data));
        let mut costs = vec![0i64; threads.list.len()];
        for &part in &self.parts {
            let sum = &mut costs[threads.place_of(part)];
            *sum = sum.saturating_add(self.measure.total(selection.part(part)));
        }
        costs
    }

    /// The time span of the operand's file. `None` also if the session's own profile has no timeline, since no range
    /// could be chosen then.
    pub fn time(&self, data: &Data) -> Option<TimeRange> {
        time_of(&data.profile).and(time_of(self.profile(data)))
    }

    /// Translates a label id of this operand's file to the id of the same label in the session's own profile.
    pub fn label_in_profile(&self, data: &Data, id: LabelId) -> Option<LabelId> {
        if self.origin != Origin::Baseline {
            return Some(id);
        }
        let label = self.profile(data).labels.get(id);
        let mut own_labels = data.profile.labels.list.iter();
        Some(LabelId(own_labels.position(|own| own == label)? as u32))
    }
}

impl Operands<Operand> {
    /// The axis of the lanes, which covers both runs of a comparison.
    pub fn time_of_lanes(&self, data: &Data) -> Option<TimeRange> {
        let after = self.after.time(data)?;
        let before = self
            .before
            .as_ref()
            .and_then(|before| before.time(data))
            .unwrap_or(after);
        Some(TimeRange {
            from: after.from.min(before.from),
            to: after.to.max(before.to),
        })
    }
}

/// Finds the parts of an operand's file among the parts of the session's own profile.
pub(crate) struct PartMap<'a> {
    data: &'a Data,
    operand: &'a Operand,
    /// Maps a part of the baseline to the matching part of the profile. `None` unless the operand is the baseline.
    partners: Option<HashMap<usize, usize>>,
}

impl<'a> PartMap<'a> {
    pub fn new(data: &'a Data, operand: &'a Operand) -> Self {
        let baseline = data.baseline.as_ref();
        let partners = baseline
            .filter(|_| operand.origin == Origin::Baseline)
            .map(|baseline| {
                let pairs = baseline.partners_of_parts.iter().enumerate();
                pairs
                    .filter_map(|(own, partner)| Some(((*partner)?, own)))
                    .collect()
            });
        Self {
            data,
            operand,
            partners,
        }
    }

    /// An id for `part` that is the same in both files if both have the part. Parts that only the baseline has are
    /// numbered after the profile's.
    pub fn shared_id(&self, part: usize) -> u32 {
        let id = self.partners.as_ref().map_or(part, |partners| {
            let partner = partners.get(&part).copied();
            partner.unwrap_or(self.data.profile.parts.len() + part)
        });
        id as u32
    }

    /// The parts of the profile that a lens must choose to select `parts` of this operand. A baseline thread without a
    /// partner, as in a pool that has changed its size, maps to all the profile's threads of the same name.
    pub fn to_choose(&self, parts: &[usize]) -> Vec<usize> {
        let Some(partners) = &self.partners else {
            return parts.to_vec();
        };
        let threads = self.operand.threads(self.data);
        let (mut chosen, mut names) = (Vec::new(), HashSet::new());
        for &part in parts {
            if let Some(&partner) = partners.get(&part) {
                chosen.push(partner);
            } else if self.operand.profile(self.data).parts[part].thread.is_some() {
                names.insert(&threads.list[threads.place_of(part)].name);
            }
        }
        let own_threads = self.data.threads().list.iter();
        let namesakes = own_threads.filter(|thread| names.contains(&thread.name));
        chosen.extend(namesakes.flat_map(|thread| &thread.parts));
        chosen.sort();
        chosen.dedup();
        chosen
    }
}
