//! Translates between the [`Key`]s by which the page names things and the indices of a session's tables.

use crate::files::catalog::Catalog;
use foldhash::quality::FixedState;
use hashbrown::HashTable;
use profscope_model::profile::{Function, FunctionId, PathId, Profile};
use profscope_protocol::Key;
use std::hash::{BuildHasher, Hash};

/// Hashes with a fixed seed, so that a key is the same in every worker and a view outlives the worker that made it.
pub(crate) fn key_of(description: impl Hash) -> Key {
    Key::of_digest(FixedState::default().hash_one(description))
}

/// The index that a key stands for among `keys`, if any.
pub(crate) fn index_of(key: Key, mut keys: impl ExactSizeIterator<Item = Key>) -> Option<u32> {
    match key.number() {
        Some(number) => ((number as usize) < keys.len()).then_some(number),
        None => Some(keys.position(|other| other == key)? as u32),
    }
}

pub(crate) struct Keys {
    /// By function.
    functions: Vec<Key>,
    function_index: HashTable<FunctionId>,
    /// In ascending order: the entries that hold no function, whose numbers a link cannot mean.
    vacant: Vec<FunctionId>,
    /// By path.
    paths: Vec<Key>,
}

impl Keys {
    /// `recorded` is the catalog's profile before its addresses were named. A function that a source map or a binary
    /// has renamed keeps the key that it had there.
    pub fn new(catalog: &Catalog, recorded: Option<&Profile>) -> Self {
        let path_ids = (0..catalog.path_count() as u32).map(PathId);
        let mut keys = Self {
            functions: Vec::with_capacity(catalog.function_count()),
            function_index: HashTable::with_capacity(catalog.function_count()),
            vacant: catalog
                .ids()
                .filter(|&id| {
                    catalog.function(id) == Function::default() && catalog.raw_name(id).is_empty()
                })
                .collect(),
            paths: path_ids.map(|id| key_of(catalog.path(id))).collect(),
        };
        let mut namesakes = hashbrown::HashMap::<Key, u32>::new();
        for id in catalog.ids() {
            let (name, function) = match recorded {
                Some(recorded)
                    if id.index() < recorded.functions.len()
                        && !catalog.raw_name(id).is_empty() =>
                {
                    (recorded.name(id), *recorded.function(id))
                }
                _ => (catalog.raw_name(id), catalog.function(id)),
            };
            let first = keys.described(name, function);
            let mut key = first;
            // Static functions can be alike in every way, and are then told apart by their order.
            while keys.function(key).is_some() {
                let count = namesakes.entry(first).or_default();
                *count += 1;
                key = key_of((first, *count));
            }
            keys.functions.push(key);
            let hash_of = |id: &FunctionId| table_hash(keys.functions[id.index()]);
            keys.function_index
                .insert_unique(table_hash(key), id, hash_of);
        }
        keys
    }

    fn described(&self, name: &str, function: Function) -> Key {
        let places =
            [function.file, function.object, function.application].map(|path| self.of_path(path));
        key_of((
            name,
            places,
            function.line,
            function.column,
            function.address,
        ))
    }

    pub fn of_function(&self, id: FunctionId) -> Key {
        self.functions[id.index()]
    }

    pub fn function(&self, key: Key) -> Option<FunctionId> {
        match key.number() {
            Some(number) => Some(FunctionId(number)).filter(|id| {
                id.index() < self.functions.len() && self.vacant.binary_search(id).is_err()
            }),
            None => self
                .function_index
                .find(table_hash(key), |&id| self.of_function(id) == key)
                .copied(),
        }
    }

    pub fn of_path(&self, id: PathId) -> Key {
        self.paths[id.index()]
    }

    pub fn path(&self, key: Key) -> Option<PathId> {
        index_of(key, self.paths.iter().copied()).map(PathId)
    }
}

/// The hash table uses both the lowest and the highest bits of a hash. Every digest key has its top bit set, so the
/// rotation moves that bit away.
fn table_hash(key: Key) -> u64 {
    key.bits().rotate_right(16)
}
