//! The keys and values that a program has put on its samples, such as `tenant=acme`.

use super::{FrameId, LabelId, LabelSetId};
use serde::{Deserialize, Serialize};

/// An empty value stands for the samples that lack the key, so that those can be chosen like any others.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label {
    pub key: String,
    pub value: String,
}

/// The samples that have one stack and one set of labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LabelledStack {
    /// `None` for samples without a stack.
    pub leaf: Option<FrameId>,
    pub set: LabelSetId,
}

/// Which labels there are. Their costs are in [`Part::labelled`](super::Part::labelled).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    /// All labels. Before the first label of each key comes one with that key and the empty value. Links (URLs) hold
    /// indices into this list.
    pub list: Vec<Label>,
    /// No set is empty, and no set holds a label with an empty value. A set may have several values of one key.
    pub sets: Vec<Vec<LabelId>>,
    pub stacks: Vec<LabelledStack>,
}

impl Labels {
    pub fn get(&self, id: LabelId) -> &Label {
        &self.list[id.index()]
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.list.iter().any(|label| label.key == key)
    }

    fn set_has(&self, set: &[LabelId], wanted: &Label) -> bool {
        let mut labels = set.iter().map(|&id| self.get(id));
        if wanted.value.is_empty() {
            labels.all(|label| label.key != wanted.key)
        } else {
            labels.any(|label| label == wanted)
        }
    }
}

/// Which samples to keep. The filter holds keys and values as text and not as ids, so it applies to any profile.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LabelFilter {
    /// For each key among these, a sample must have one of the values.
    pub chosen: Vec<Label>,
    /// A sample must have none of these labels.
    pub excluded: Vec<Label>,
}

impl LabelFilter {
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.chosen.iter().chain(&self.excluded)
    }

    pub(super) fn keeps(&self, labels: &Labels, set: &[LabelId]) -> bool {
        let has = |label: &Label| labels.set_has(set, label);
        let has_value_of = |key: &str| {
            self.chosen
                .iter()
                .any(|other| other.key == key && has(other))
        };
        self.chosen.iter().all(|label| has_value_of(&label.key)) && !self.excluded.iter().any(has)
    }
}
