//! Copies the times and the labels of a profile's samples. Each file's time counts from its own first sample, so the
//! runs of a sum lie side by side.

use super::{CostMap, Scope};
use crate::profile::*;

/// The builder's ids for what a profile's samples refer to.
pub(super) struct SampleMap<'a> {
    profile: &'a Profile,
    /// The builder's id for each of the profile's sampled frames.
    leaves: Vec<FrameId>,
    kinds: Vec<SampleKindId>,
    label_sets: Vec<LabelSetId>,
}

impl<'a> SampleMap<'a> {
    /// `frames` and `threads` are the builder's ids of the profile's. `renumbered` gives a frame the builder's function and
    /// file.
    pub fn new(
        out: &mut Builder,
        profile: &'a Profile,
        scope: &Scope,
        costs: &CostMap,
        frames: &[FrameId],
        threads: &[ThreadId],
        renumbered: impl Fn(Frame) -> Frame,
    ) -> Self {
        let mut map = Self {
            profile,
            leaves: frames.to_vec(),
            kinds: Vec::new(),
            label_sets: absorb_labels(out, &profile.labels),
        };
        let Some(timeline) = &profile.timeline else {
            out.give_up_time();
            return map;
        };
        out.note_time_step(timeline.step);
        for (index, &frame) in timeline.lone_frames.iter().enumerate() {
            let absorb = || out.add_lone_frame(renumbered(frame));
            map.leaves
                .push(scope.has_frame(index).then(absorb).unwrap_or_default());
        }
        let converted = |old: &Contribution| {
            let target = &costs.targets[old.event];
            Contribution {
                event: target.event,
                basis: old.basis,
                factor: old.factor.saturating_mul(target.factor),
            }
        };
        // The kinds of elapsed time come last, and are left out with their events.
        for (index, kind) in timeline
            .kinds
            .iter()
            .take_while(|kind| !kind.extent.is_shared())
            .enumerate()
        {
            let absorb = || {
                out.add_sample_kind(SampleKind {
                    contributions: kind.contributions.iter().map(converted).collect(),
                    holder: kind.holder.map(|holder| threads[holder.index()]),
                    ..*kind
                })
            };
            map.kinds.push(
                scope
                    .has_sample_kind(index)
                    .then(absorb)
                    .unwrap_or_default(),
            );
        }
        map
    }

    /// Adds what is known of the samples of this part to the builder's current one.
    pub fn absorb_part(&self, out: &mut Builder, part: usize, costs: &mut CostMap) {
        let leaf = |old: Option<FrameId>| old.map(|old| self.leaves[old.index()]);
        let labelled = &self.profile.parts[part].labelled;
        for (row, &id) in labelled.ids().iter().enumerate() {
            let old = self.profile.labels.stacks[id as usize];
            let stack = LabelledStack {
                leaf: leaf(old.leaf),
                set: self.label_sets[old.set.index()],
            };
            let costs = costs.convert(out, |event| labelled.get(row, event));
            out.add_labelled(stack, costs);
        }
        let Some(timeline) = &self.profile.timeline else {
            return;
        };
        for old in timeline
            .tracks_of(part)
            .iter()
            .filter(|track| track.layer != Layer::Shares)
        {
            let track = out.start_track();
            timeline.visit(old, TimeRange::ALWAYS, |sample| {
                let sample = Sample {
                    leaf: leaf(sample.leaf),
                    kind: self.kinds[sample.kind.index()],
                    ..sample
                };
                out.add_sample(track, sample);
            });
        }
    }
}

fn absorb_labels(out: &mut Builder, labels: &Labels) -> Vec<LabelSetId> {
    let absorb = |set: &Vec<LabelId>| {
        let ids = set
            .iter()
            .map(|&id| out.label(labels.get(id).clone()))
            .collect();
        out.label_set(ids)
    };
    labels.sets.iter().map(absorb).collect()
}
