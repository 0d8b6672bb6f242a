//! `readers.wasm`: every reader and decoder. It reads a file and hands the profile over as bytes.

use js_sys::{Function, Uint8Array};
use profscope_readers::input::ReaderSet;
use wasm_bindgen::prelude::*;
use web_sys::File;

fn main() {
    profscope_worker::throw_on_panic();
}

/// Gives an encoded `Result<Profile>`.
#[wasm_bindgen(js_name = readFile)]
pub async fn read_file(file: File, executable: Option<File>, on_read: Function) -> Uint8Array {
    let on_read = |position: f64| drop(on_read.call1(&JsValue::NULL, &position.into()));
    let outcome =
        profscope_web_readers::read_file(&file, executable.as_ref(), &ReaderSet::ALL, &on_read)
            .await;
    Uint8Array::from(&profscope_protocol::encode(&outcome)[..])
}
