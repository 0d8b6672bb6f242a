//! Which of a profile's samples count.

use crate::TimeRange;
use serde::{Deserialize, Serialize};

/// The default is the whole profile.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    /// `None` is all parts, or the peak snapshot.
    pub parts: Option<Vec<u32>>,
    pub range: Option<TimeRange>,
    pub labels: LabelChoice,
}

/// Labels by their ids. A label stands for a key with a value, or for the lack of that key.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LabelChoice {
    /// For each key among these, a sample must have one of the values.
    pub chosen: Vec<u32>,
    /// A sample must have none of these labels.
    pub excluded: Vec<u32>,
}

impl LabelChoice {
    /// A copy in which the labels `ids` are neither chosen nor excluded.
    pub fn without(&self, ids: &[u32]) -> Self {
        let others = |list: &[u32]| {
            list.iter()
                .copied()
                .filter(|id| !ids.contains(id))
                .collect()
        };
        Self {
            chosen: others(&self.chosen),
            excluded: others(&self.excluded),
        }
    }
}

/// Other samples of the same profile, as the baseline of a comparison.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Against {
    /// What the slice leaves out: the other times or labels of its parts, or else the other parts.
    Rest,
    Slice(Slice),
}
