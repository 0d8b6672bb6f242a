//! The threads of a run, and how the lens names them. A lens always has the ids of the session's own profile, also
//! where a swap shows the baseline.

use crate::files::data::Data;
use crate::files::threads::Threads;
use crate::selection::cut::time_of;
use crate::selection::operands::{Operand, Origin};
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::LabelId;
use profscope_protocol::TimeRange;

impl Operand {
    pub fn threads<'a>(&self, data: &'a Data) -> &'a Threads {
        data.baseline_threads()
            .filter(|_| self.origin == Origin::Baseline)
            .unwrap_or_else(|| data.threads())
    }

    /// Its cost in each of its [`Operand::threads`].
    pub fn costs_of_threads(&self, data: &Data) -> Vec<i64> {
        let (threads, selection) = (self.threads(data), self.selection(data));
        let mut costs = vec![0i64; threads.list.len()];
        for &part in &self.parts {
            let sum = &mut costs[threads.place_of(part)];
            *sum = sum.saturating_add(self.measure.total(selection.part(part)));
        }
        costs
    }

    /// All the time of its file. `None` unless the session's own profile has time too, as no range could be chosen.
    pub fn time(&self, data: &Data) -> Option<TimeRange> {
        time_of(&data.profile).and(time_of(self.profile(data)))
    }

    /// The profile's id for a label of this run's file.
    pub fn label_in_profile(&self, data: &Data, id: LabelId) -> Option<LabelId> {
        if self.origin != Origin::Baseline {
            return Some(id);
        }
        let label = self.profile(data).labels.get(id);
        let mut own_labels = data.profile.labels.list.iter();
        Some(LabelId(own_labels.position(|own| own == label)? as u32))
    }
}

/// Finds the parts of a run's file among those of the session's own profile.
pub(crate) struct PartMap<'a> {
    data: &'a Data,
    operand: &'a Operand,
    /// By part of the baseline, for those that have a partner. `None` for a run of the profile itself.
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

    /// The same in both runs for a part that both have. Those that only the baseline has come after the profile's.
    pub fn shared_id(&self, part: usize) -> u32 {
        let id = self.partners.as_ref().map_or(part, |partners| {
            let partner = partners.get(&part).copied();
            partner.unwrap_or(self.data.profile.parts.len() + part)
        });
        id as u32
    }

    /// The parts of the profile to choose in order to get these. A thread without a partner, as in a pool that has
    /// changed its size, comes with all threads of its name.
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
