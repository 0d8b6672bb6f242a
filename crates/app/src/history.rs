//! The browser's Back and Forward. An entry holds only its number, and has no address but those that the user went to.

use crate::command::HistoryEntry;
use crate::dom::address_with;
use gloo::utils::window;
use wasm_bindgen::JsValue;

thread_local! {
    /// Tells this load's entries from those left by an earlier one, which counted from another entry.
    static VISIT: u64 = js_sys::Date::now() as u64;
}

fn state_of(number: usize) -> JsValue {
    format!("{} {number}", VISIT.with(u64::clone)).into()
}

/// Overwrites the present entry.
pub fn replace(entry: &HistoryEntry) {
    let address = address_with(&entry.fragment);
    window()
        .history()
        .and_then(|history| {
            history.replace_state_with_url(&state_of(entry.number), "", Some(&address))
        })
        .ok();
}

/// Adds an entry, and tells whether that worked: browsers refuse entries that come too fast.
pub fn push(number: usize) -> bool {
    window()
        .history()
        .and_then(|history| history.push_state(&state_of(number), ""))
        .is_ok()
}

/// The number of an entry, if this load made it.
pub fn read(state: &JsValue) -> Option<usize> {
    let state = state.as_string()?;
    let (visit, number) = state.split_once(' ')?;
    number
        .parse()
        .ok()
        .filter(|_| visit == VISIT.with(u64::to_string))
}
