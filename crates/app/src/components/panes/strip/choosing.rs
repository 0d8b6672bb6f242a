//! What a lane's tick and its name do to the choice of samples.

use crate::view_state::ViewChange;
use profscope_protocol::{LaneContent, Slice};

pub struct Chooser<'a> {
    slice: &'a Slice,
    /// Whether each part is chosen, indexed by part.
    is_chosen: Vec<bool>,
}

impl<'a> Chooser<'a> {
    pub fn new(slice: &'a Slice, part_count: usize) -> Self {
        let mut is_chosen = vec![slice.parts.is_none(); part_count];
        for &part in slice.parts.iter().flatten() {
            if let Some(is_chosen) = is_chosen.get_mut(part as usize) {
                *is_chosen = true;
            }
        }
        Self { slice, is_chosen }
    }

    /// Whether any value of this key is explicitly chosen. If so, the key's other values are left out.
    fn has_chosen_value(&self, of_same_key: &[u32]) -> bool {
        of_same_key
            .iter()
            .any(|label| self.slice.labels.chosen.contains(label))
    }

    /// Whether any of the lane's samples count.
    pub fn is_ticked(&self, content: &LaneContent) -> bool {
        let labels = &self.slice.labels;
        match content {
            LaneContent::Parts(parts) => parts.iter().any(|&part| self.has_part(part)),
            LaneContent::Label { id, of_same_key } if self.has_chosen_value(of_same_key) => {
                labels.chosen.contains(id)
            }
            LaneContent::Label { id, .. } => !labels.excluded.contains(id),
            LaneContent::Unmatched => self.slice.parts.is_none() && labels.chosen.is_empty(),
            LaneContent::Markers { .. } | LaneContent::Nothing => true,
        }
    }

    /// Whether the lane has all the chosen parts, or is the only chosen value of its key. At least one lane must stay
    /// chosen.
    pub fn is_last(&self, content: &LaneContent) -> bool {
        match (content, &self.slice.parts) {
            (LaneContent::Parts(parts), Some(chosen)) => {
                parts.iter().filter(|&&part| self.has_part(part)).count() == chosen.len()
            }
            (LaneContent::Label { id, of_same_key }, _) => {
                let chosen = self.slice.labels.chosen.iter();
                chosen.filter(|label| of_same_key.contains(label)).eq([id])
            }
            _ => false,
        }
    }

    fn has_part(&self, part: u32) -> bool {
        self.is_chosen.get(part as usize) == Some(&true)
    }

    pub fn toggled(mut self, content: &LaneContent) -> Option<ViewChange> {
        let was_ticked = self.is_ticked(content);
        match content {
            LaneContent::Parts(parts) => {
                for &part in parts {
                    *self.is_chosen.get_mut(part as usize)? = !was_ticked;
                }
                let chosen = (0..)
                    .zip(&self.is_chosen)
                    .filter_map(|(part, &is_chosen)| is_chosen.then_some(part));
                Some(self.choosing_parts(chosen.collect()))
            }
            LaneContent::Label { id, of_same_key } => {
                let mut labels = self.slice.labels.without(&[*id]);
                match (self.has_chosen_value(of_same_key), was_ticked) {
                    (true, false) => labels.chosen.push(*id),
                    (false, true) => labels.excluded.push(*id),
                    _ => {}
                }
                Some(ViewChange::Labels(labels))
            }
            LaneContent::Unmatched | LaneContent::Markers { .. } | LaneContent::Nothing => None,
        }
    }

    /// Chooses the lane alone, or all again if it is alone already.
    pub fn alone(&self, content: &LaneContent) -> Option<ViewChange> {
        match content {
            LaneContent::Parts(parts) if self.slice.parts.as_ref() == Some(parts) => {
                Some(ViewChange::Parts(None))
            }
            LaneContent::Parts(parts) => Some(self.choosing_parts(parts.clone())),
            LaneContent::Label { id, of_same_key } => {
                let mut labels = self.slice.labels.without(of_same_key);
                if *of_same_key != [*id] || !self.has_chosen_value(of_same_key) {
                    labels.chosen.push(*id);
                }
                Some(ViewChange::Labels(labels))
            }
            LaneContent::Unmatched | LaneContent::Markers { .. } | LaneContent::Nothing => None,
        }
    }

    fn choosing_parts(&self, parts: Vec<u32>) -> ViewChange {
        ViewChange::Parts(
            Some(parts).filter(|parts| (1..self.is_chosen.len()).contains(&parts.len())),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use profscope_protocol::LabelChoice;

    #[test]
    fn ticks_add_and_remove_threads_and_all_of_them_are_no_choice() {
        let toggled = |parts: Option<Vec<u32>>, lane: Vec<u32>| {
            Chooser::new(
                &Slice {
                    parts,
                    ..Slice::default()
                },
                4,
            )
            .toggled(&LaneContent::Parts(lane))
        };
        assert_eq!(
            toggled(None, vec![1, 3]),
            Some(ViewChange::Parts(Some(vec![0, 2])))
        );
        assert_eq!(
            toggled(Some(vec![0, 2]), vec![1, 3]),
            Some(ViewChange::Parts(None))
        );
    }

    #[test]
    fn the_only_chosen_value_of_a_key_keeps_its_tick() {
        // Labels 1 and 2 share a key, and label 7 has another.
        let is_last = |chosen: &[u32], of_same_key: &[u32]| {
            let mut slice = Slice::default();
            slice.labels.chosen = chosen.into();
            Chooser::new(&slice, 1).is_last(&LaneContent::Label {
                id: 1,
                of_same_key: of_same_key.into(),
            })
        };
        assert!(is_last(&[7, 1], &[1]));
        assert!(!is_last(&[1, 2], &[1, 2]) && !is_last(&[2], &[2]) && !is_last(&[], &[]));
    }

    #[test]
    fn a_label_is_excluded_unless_others_of_its_key_are_chosen() {
        let choice = |chosen: &[u32], excluded: &[u32]| LabelChoice {
            chosen: chosen.into(),
            excluded: excluded.into(),
        };
        // Labels 1 and 2 share a key, and label 7 has another.
        let toggled = |labels, of_same_key: &[u32]| {
            let lane = LaneContent::Label {
                id: 1,
                of_same_key: of_same_key.into(),
            };
            Chooser::new(
                &Slice {
                    labels,
                    ..Slice::default()
                },
                1,
            )
            .toggled(&lane)
        };
        assert_eq!(
            toggled(choice(&[7], &[]), &[]),
            Some(ViewChange::Labels(choice(&[7], &[1])))
        );
        assert_eq!(
            toggled(choice(&[2], &[]), &[2]),
            Some(ViewChange::Labels(choice(&[2, 1], &[])))
        );
        assert_eq!(
            toggled(choice(&[], &[1]), &[1]),
            Some(ViewChange::Labels(choice(&[], &[])))
        );
    }
}
