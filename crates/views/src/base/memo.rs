//! Remembers results that are costly to work out.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

/// All that a result depends on, besides what its [`Memos`] belong to. A module declares such a key for each result that
/// it wants remembered, so the owner of the memos need not know the module.
pub(crate) trait MemoKey: PartialEq + 'static {
    type Value: 'static;
    /// How many results are kept for this type of key. The most recently computed ones stay.
    const KEPT: usize = 1;
}

type Entries<K> = RefCell<Vec<(K, Rc<<K as MemoKey>::Value>)>>;

#[derive(Default)]
pub(crate) struct Memos {
    /// For each type of key, its [`Entries`].
    by_type: RefCell<hashbrown::HashMap<TypeId, Rc<dyn Any>>>,
}

impl Memos {
    fn entries<K: MemoKey>(&self) -> Rc<Entries<K>> {
        let mut by_type = self.by_type.borrow_mut();
        let entries = by_type
            .entry(TypeId::of::<K>())
            .or_insert_with(|| Rc::new(Entries::<K>::default()));
        entries
            .clone()
            .downcast()
            .expect("entries are stored under the type of their key")
    }

    /// The remembered result for `key`, or else the result of `make`, which may itself use these memos.
    pub fn get<K: MemoKey>(&self, key: K, make: impl FnOnce() -> K::Value) -> Rc<K::Value> {
        let entries = self.entries::<K>();
        if let Some((_, value)) = entries.borrow().iter().find(|(known, _)| *known == key) {
            return value.clone();
        }
        // The oldest result is dropped before `make` runs, so that the new one can reuse its memory.
        entries.borrow_mut().truncate(K::KEPT - 1);
        let value = Rc::new(make());
        entries.borrow_mut().insert(0, (key, value.clone()));
        value
    }
}
