//! Finds a node by its id. That is done several times for each of millions of samples.

use hashbrown::HashMap;

const NO_NODE: u32 = u32::MAX;

pub(in crate::formats) struct Places {
    /// By id. V8 numbers its nodes from 1, so this mostly has all of them.
    of_small_ids: Vec<u32>,
    of_other_ids: HashMap<u64, usize>,
}

impl Places {
    /// `None` if two nodes have the same id.
    pub fn new(ids: impl ExactSizeIterator<Item = u64>) -> Option<Self> {
        let mut places = Self {
            of_small_ids: vec![NO_NODE; 2 * ids.len()],
            of_other_ids: HashMap::new(),
        };
        for (place, id) in ids.enumerate() {
            let is_taken = match usize::try_from(id)
                .ok()
                .and_then(|id| places.of_small_ids.get_mut(id))
            {
                Some(known) => std::mem::replace(known, place as u32) != NO_NODE,
                None => places.of_other_ids.insert(id, place).is_some(),
            };
            if is_taken {
                return None;
            }
        }
        Some(places)
    }

    #[inline(always)]
    pub fn get(&self, id: u64) -> Option<usize> {
        match usize::try_from(id)
            .ok()
            .and_then(|id| self.of_small_ids.get(id))
        {
            Some(&place) => (place != NO_NODE).then_some(place as usize),
            None => self.of_other_ids.get(&id).copied(),
        }
    }

    /// For the id of a sample, which the tree has checked.
    #[inline(always)]
    pub fn of_sample(&self, id: u64) -> usize {
        self.get(id).expect("every sample has a node")
    }
}
