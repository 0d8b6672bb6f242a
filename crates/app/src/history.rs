//! The browser's Back and Forward. An entry holds only the number of a step, and the address never changes.

use gloo::utils::window;
use wasm_bindgen::JsValue;

thread_local! {
    /// Tells this load's entries from those left by an earlier one, whose numbers meant other steps.
    static VISIT: u64 = js_sys::Date::now() as u64;
}

fn entry(step: usize) -> JsValue {
    format!("{} {step}", VISIT.with(u64::clone)).into()
}

/// Makes the present entry that of a step.
pub fn replace(step: usize) {
    window()
        .history()
        .and_then(|history| history.replace_state(&entry(step), ""))
        .ok();
}

/// Adds an entry, and tells whether that worked: browsers refuse entries that come too fast.
pub fn push(step: usize) -> bool {
    window()
        .history()
        .and_then(|history| history.push_state(&entry(step), ""))
        .is_ok()
}

/// Goes forward by so many entries, or back.
pub fn go(entries: i32) {
    window()
        .history()
        .and_then(|history| history.go_with_delta(entries))
        .ok();
}

/// The step of an entry, if this load made it.
pub fn read(state: &JsValue) -> Option<usize> {
    let state = state.as_string()?;
    let (visit, step) = state.split_once(' ')?;
    step.parse()
        .ok()
        .filter(|_| visit == VISIT.with(u64::to_string))
}
