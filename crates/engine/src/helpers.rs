//! The workers that read the next files of a sum while this one adds up. `www/js/helpers.js` runs them.

use js_sys::{Array, Promise, Uint8Array};
use profscope_model::profile::Profile;
use profscope_readers::input::MOST_BYTES_READ_AHEAD;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

#[wasm_bindgen]
extern "C" {
    type ReadAhead;

    #[wasm_bindgen(js_name = startHelpers)]
    fn start_helpers(files: Array, most_bytes: f64) -> ReadAhead;

    #[wasm_bindgen(method)]
    fn take(this: &ReadAhead, place: usize) -> Promise;

    #[wasm_bindgen(method)]
    fn stop(this: &ReadAhead);
}

/// The helpers end when this is dropped.
pub struct Helpers(ReadAhead);

impl Helpers {
    pub fn start(files: &[File]) -> Self {
        Self(start_helpers(
            files.iter().collect(),
            MOST_BYTES_READ_AHEAD as f64,
        ))
    }

    /// The profile of the file at this place. With `None`, the caller must read the file itself, which also gives it the
    /// error of a bad one.
    pub async fn take(&self, place: usize) -> Option<Profile> {
        let bytes = JsFuture::from(self.0.take(place)).await.ok()?;
        Profile::from_bytes(&bytes.dyn_into::<Uint8Array>().ok()?.to_vec()).ok()
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.0.stop();
    }
}
