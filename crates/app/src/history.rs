//! The browser's Back and Forward. An entry stores only its number. The page never makes up an address: entries have
//! only those that the user went to. A frame shares its history with the page around it, so it adds nothing there.

use crate::command::{Command, HistoryEntry};
use crate::dom::address_with;
use crate::host::is_framed;
use gloo::utils::window;
use std::cell::Cell;
use wasm_bindgen::JsValue;

thread_local! {
    /// Identifies the present numbering of entries. Entries from before a reload have another value.
    static VISIT: Cell<u64> = Cell::new(js_sys::Date::now() as u64);
}

fn state_of(number: usize) -> JsValue {
    format!("{} {number}", VISIT.get()).into()
}

/// Overwrites the present entry.
pub fn replace(entry: &HistoryEntry) {
    if is_framed() {
        return;
    }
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
    !is_framed()
        && window()
            .history()
            .and_then(|history| history.push_state(&state_of(number), ""))
            .is_ok()
}

/// The command for arriving at the history entry with this state and fragment.
pub fn arrive(state: &JsValue, fragment: String) -> Command {
    let Some(state) = state.as_string() else {
        return Command::FollowLink(fragment);
    };
    if let Some(number) = number_in_this_visit(&state) {
        return Command::Retrace(HistoryEntry { number, fragment });
    }
    // This entry is from another visit. Its position among the numbered entries is unknown, so start a new numbering.
    VISIT.set(VISIT.get() + 1);
    Command::RestartSteps(fragment)
}

fn number_in_this_visit(state: &str) -> Option<usize> {
    let (visit, number) = state.split_once(' ')?;
    number
        .parse()
        .ok()
        .filter(|_| visit == VISIT.get().to_string())
}
