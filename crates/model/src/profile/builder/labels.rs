//! The labels of samples, each kept once however many samples have it.

use super::Builder;
use crate::limits;
use crate::profile::{Label, LabelId, LabelSetId, LabelledStack};
use hashbrown::HashMap;
use std::hash::Hash;

#[derive(Default)]
pub(super) struct LabelIndex {
    labels: HashMap<Label, u32>,
    sets: HashMap<Vec<LabelId>, u32>,
    stacks: HashMap<LabelledStack, u32>,
}

/// The place of `item` in `list`, to which it is added if it is new.
fn intern<T: Clone + Eq + Hash>(index: &mut HashMap<T, u32>, list: &mut Vec<T>, item: T) -> u32 {
    *index.entry(item).or_insert_with_key(|item| {
        list.push(item.clone());
        list.len() as u32 - 1
    })
}

impl Builder {
    /// The id of the label, which is added if it is new. Its value must not be empty: the empty value is reserved for
    /// the samples that lack the key.
    pub fn label(&mut self, label: Label) -> LabelId {
        if !self.has_room(limits::LABELS, self.profile.labels.list.len()) {
            return LabelId(0);
        }
        let (index, list) = (&mut self.label_index.labels, &mut self.profile.labels.list);
        let lack = Label {
            key: label.key.clone(),
            value: String::new(),
        };
        intern(index, list, lack);
        LabelId(intern(index, list, label))
    }

    /// There must be at least one label. Their order does not matter.
    pub fn label_set(&mut self, mut labels: Vec<LabelId>) -> LabelSetId {
        labels.sort();
        labels.dedup();
        let sets = &mut self.profile.labels.sets;
        LabelSetId(intern(&mut self.label_index.sets, sets, labels))
    }

    /// Notes that some of a stack's cost has these labels. It adds to no total.
    pub fn add_labelled(&mut self, stack: LabelledStack, costs: &[i64]) {
        if !self.has_room(limits::FRAMES, self.profile.labels.stacks.len()) {
            return;
        }
        let stacks = &mut self.profile.labels.stacks;
        let id = intern(&mut self.label_index.stacks, stacks, stack);
        let (part, index) = self.indexed_part();
        let sum = index.labelled.add(&mut part.labelled, id, 0, costs);
        self.must_fit(sum);
    }
}
