//! Back and Forward retrace the selection. Entries hold ids only, and the address never changes.

use gloo::utils::window;
use wasm_bindgen::JsValue;

thread_local! {
    /// Tells this load's entries from those left by an earlier one, whose ids meant other profiles.
    static VISIT: u64 = js_sys::Date::now() as u64;
}

fn entry(profile: u32, selected: Option<u32>) -> JsValue {
    let selected = selected.map(|function| function.to_string()).unwrap_or_default();
    format!("{} {profile} {selected}", VISIT.with(u64::clone)).into()
}

pub fn record_step(profile: u32, from: Option<u32>, to: u32) {
    let Ok(history) = window().history() else { return };
    // Browsers refuse steps that come too fast; such a step is just not retraced.
    let _ = history.replace_state(&entry(profile, from), "");
    let _ = history.push_state(&entry(profile, Some(to)), "");
}

/// The profile and the selection of an entry.
pub fn read(state: &JsValue) -> Option<(u32, Option<u32>)> {
    let state = state.as_string()?;
    let mut fields = state.split(' ');
    fields.next().filter(|visit| *visit == VISIT.with(u64::to_string))?;
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()))
}
