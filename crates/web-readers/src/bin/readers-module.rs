//! `readers.wasm`: every reader and decoder. It reads a file and hands the profile over as bytes.

use js_sys::{Array, Function, Uint8Array};
use profscope_readers::input::ReaderSet;
use wasm_bindgen::prelude::*;
use web_sys::File;

fn main() {
    profscope_worker::throw_on_panic();
}

/// `opening` is an encoded `Opening` of the companions. Gives an encoded `Result<Profile>`.
#[wasm_bindgen(js_name = readFile)]
pub async fn read_file(
    file: File,
    executable: Option<File>,
    companions: Vec<File>,
    opening: Vec<u8>,
    on_read: Function,
) -> Uint8Array {
    let on_read = |position: f64| drop(on_read.call1(&JsValue::NULL, &position.into()));
    let companions = profscope_web_readers::companions(
        companions,
        profscope_protocol::decode(&opening).unwrap_or_default(),
    );
    let outcome =
        profscope_web_readers::read_file(&file, executable, &companions, &ReaderSet::ALL, &on_read)
            .await;
    Uint8Array::from(&profscope_protocol::encode(&outcome)[..])
}

/// Gives a list with the path and the bytes of each file in an archive, or throws a message.
#[wasm_bindgen(js_name = unpackFile)]
pub async fn unpack_file(file: File) -> Result<Array, String> {
    let attempt = async || {
        let files = Array::new();
        profscope_web_readers::unpack_file(&file, &mut |path, bytes| {
            files.push(&Array::of2(&path.into(), &Uint8Array::from(&bytes[..])));
        })?;
        Ok(files)
    };
    let unpacked = profscope_web_readers::reading(std::slice::from_ref(&file), attempt).await;
    unpacked.map_err(|error| error.to_string())
}
