use hashbrown::HashMap;

/// Producers count ids up from 0 or 1. A larger one must not size an array.
const DENSE_IDS: u64 = 1 << 22;

/// What the `(7)` of `fn=(7)` stands for. A later definition replaces an earlier one.
#[derive(Default)]
pub(super) struct Aliases {
    dense: Vec<Option<u32>>,
    sparse: HashMap<u64, u32>,
}

impl Aliases {
    #[inline]
    pub fn get(&self, id: u64) -> Option<u32> {
        if id < DENSE_IDS { *self.dense.get(id as usize)? } else { self.sparse.get(&id).copied() }
    }

    pub fn define(&mut self, id: u64, string: u32) {
        if id < DENSE_IDS {
            self.dense.resize(self.dense.len().max(id as usize + 1), None);
            self.dense[id as usize] = Some(string);
        } else {
            self.sparse.insert(id, string);
        }
    }
}
