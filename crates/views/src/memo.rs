use std::cell::RefCell;
use std::rc::Rc;

/// Remembers the results for the few keys that were last asked for.
pub(crate) struct Memo<K, V, const SIZE: usize = 1>(RefCell<Vec<(K, Rc<V>)>>);

impl<K, V, const SIZE: usize> Default for Memo<K, V, SIZE> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V, const SIZE: usize> Memo<K, V, SIZE> {
    pub fn has(&self, key: &K) -> bool {
        self.0.borrow().iter().any(|(known, _)| known == key)
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Rc<V> {
        if let Some((_, value)) = self.0.borrow().iter().find(|(known, _)| *known == key) {
            return value.clone();
        }
        // The oldest goes first, so that its memory can serve the new one.
        self.0.borrow_mut().truncate(SIZE - 1);
        let value = Rc::new(make());
        self.0.borrow_mut().insert(0, (key, value.clone()));
        value
    }
}
