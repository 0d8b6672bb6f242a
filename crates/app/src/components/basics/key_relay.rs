//! Passes keys from the component that hears them to the one that they are meant for.

use std::cell::RefCell;
use std::rc::Rc;
use yew::Callback;

#[derive(Clone, Default)]
pub struct KeyRelay(Rc<RefCell<Callback<String>>>);

impl KeyRelay {
    /// From now on, passed keys go to `receiver`.
    pub fn connect(&self, receiver: Callback<String>) {
        self.0.replace(receiver);
    }

    /// `key` is named as in a keyboard event, such as `ArrowDown`.
    pub fn pass(&self, key: &str) {
        let receiver = self.0.borrow().clone();
        receiver.emit(key.into());
    }
}

impl PartialEq for KeyRelay {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
