use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// Many strings in one allocation. Id 0 is the empty string.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Default for Strings {
    fn default() -> Self {
        Self {
            text: String::new(),
            ends: vec![0],
        }
    }
}

impl Strings {
    pub fn get(&self, id: u32) -> &str {
        let start = id
            .checked_sub(1)
            .map_or(0, |before| self.ends[before as usize]);
        &self.text[start as usize..self.ends[id as usize] as usize]
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32).map(|id| self.get(id))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn push(&mut self, string: &str) -> u32 {
        self.text.push_str(string);
        self.ends.push(self.text.len() as u32);
        self.ends.len() as u32 - 1
    }

    /// The same ids with other texts.
    pub(crate) fn map(&self, mut change: impl FnMut(&str) -> String) -> Self {
        let mut changed = Self::default();
        for string in self.iter().skip(1) {
            changed.push(&change(string));
        }
        changed
    }
}

/// Finds a string's id. It is needed only while a profile is built.
#[derive(Default)]
pub(super) struct StringIndex {
    /// Each id with its hash, so that growing the table reads no text.
    entries: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl StringIndex {
    pub fn intern(&mut self, strings: &mut Strings, string: &str) -> u32 {
        if string.is_empty() {
            return 0;
        }
        let hash = self.hasher.hash_one(string) as u32;
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_it = |&(id, other): &(u32, u32)| other == hash && strings.get(id) == string;
        if let Some(&(id, _)) = self.entries.find(widen(hash), is_it) {
            return id;
        }
        let id = strings.push(string);
        self.entries
            .insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }
}
