//! The object of `www/js/relayed-files.js`, which explains its methods.

use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::File;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Relay;
    #[wasm_bindgen(thread_local_v2, js_namespace = globalThis, js_name = relayedFiles)]
    static RELAY: Option<Relay>;
    #[wasm_bindgen(method)]
    pub fn begin(relay: &Relay, files: Array) -> Promise;
    #[wasm_bindgen(method, js_name = readAhead)]
    pub fn read_ahead(relay: &Relay, file: &File, position: f64) -> Promise;
    #[wasm_bindgen(method, catch, js_name = readOn)]
    pub fn read_on(relay: &Relay, file: &File, position: f64) -> Result<Uint8Array, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn slice(relay: &Relay, file: &File, start: f64, end: f64) -> Result<Uint8Array, JsValue>;
    #[wasm_bindgen(method, js_name = fetchMissed)]
    pub fn fetch_missed(relay: &Relay) -> Promise;
    #[wasm_bindgen(method)]
    pub fn end(relay: &Relay);
}

/// `None` where the worker can read files itself.
pub fn relay() -> Option<Relay> {
    RELAY.with(Clone::clone)
}
