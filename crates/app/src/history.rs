//! The browser's Back and Forward. An entry holds only its number, and has no address but those that the user went to.

use crate::command::{Command, HistoryEntry};
use crate::dom::address_with;
use gloo::utils::window;
use std::cell::Cell;
use wasm_bindgen::JsValue;

thread_local! {
    /// Marks the entries that are numbered from the same first one. Those from before a reload have another mark.
    static VISIT: Cell<u64> = Cell::new(js_sys::Date::now() as u64);
}

fn state_of(number: usize) -> JsValue {
    format!("{} {number}", VISIT.get()).into()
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

/// Tells what has brought the browser to the entry with this state and this fragment.
pub fn arrive(state: &JsValue, fragment: String) -> Command {
    let Some(state) = state.as_string() else {
        return Command::FollowLink(fragment);
    };
    if let Some(number) = number_in_this_visit(&state) {
        return Command::Retrace(HistoryEntry { number, fragment });
    }
    // It is not known on which side of this entry the numbered ones lie, so their numbers no longer count.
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
