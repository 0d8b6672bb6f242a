//! Translates between the [`Key`]s by which the page names things and the indices of a session's tables.

use crate::files::catalog::Catalog;
use foldhash::quality::FixedState;
use hashbrown::hash_table::{Entry, HashTable};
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

/// By function and by path of some runs of a series: its id in the series.
pub(crate) struct Origins {
    pub functions: Vec<FunctionId>,
    pub paths: Vec<PathId>,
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
            vacant: Vec::new(),
            paths: path_ids.map(|id| key_of(catalog.path(id))).collect(),
        };
        // Neighbours mostly share their place, so its digest is worked out once for them.
        let mut place = (Function::default(), keys.of_place(Function::default()));
        for id in catalog.ids() {
            let (mut name, mut function) = (catalog.raw_name(id), catalog.function(id));
            if name.is_empty() && function == Function::default() {
                keys.vacant.push(id);
            } else if let Some(recorded) = recorded.filter(|each| id.index() < each.functions.len())
            {
                (name, function) = (recorded.name(id), *recorded.function(id));
            }
            function.name = Default::default();
            if function != place.0 {
                place = (function, keys.of_place(function));
            }
            keys.functions.push(key_of((name, place.1)));
        }
        keys.index_functions();
        keys
    }

    pub fn of_subset(&self, origins: &Origins) -> Self {
        let mut keys = Self {
            functions: origins
                .functions
                .iter()
                .map(|&id| self.of_function(id))
                .collect(),
            function_index: HashTable::with_capacity(origins.functions.len()),
            vacant: Vec::new(),
            paths: origins.paths.iter().map(|&id| self.of_path(id)).collect(),
        };
        keys.index_functions();
        keys
    }

    /// This is a loop of its own because a short loop lets the processor wait for several cache misses at once.
    fn index_functions(&mut self) {
        let mut namesakes = hashbrown::HashMap::<Key, u32>::new();
        for index in 0..self.functions.len() {
            let first = self.functions[index];
            loop {
                let key = self.functions[index];
                let key_at = |id: &FunctionId| self.functions[id.index()];
                let entry = self.function_index.entry(
                    table_hash(key),
                    |id| key_at(id) == key,
                    |id| table_hash(key_at(id)),
                );
                if let Entry::Vacant(entry) = entry {
                    entry.insert(FunctionId(index as u32));
                    break;
                }
                // Static functions can be alike in every way, and are then told apart by their order.
                let count = namesakes.entry(first).or_default();
                *count += 1;
                self.functions[index] = key_of((first, *count));
            }
        }
    }

    /// The digest of all that tells a function from others of its name.
    fn of_place(&self, function: Function) -> Key {
        let places =
            [function.file, function.object, function.application].map(|path| self.of_path(path));
        key_of((places, function.line, function.column, function.address))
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
