//! `report.wasm`: the worker of a saved report, which shows the profile in that report and has no readers.

use profscope_model::{Error, Result};
use profscope_protocol::{Inspection, Opening};
use profscope_worker::{ReadProfile, Readers};
use web_sys::File;

struct NoReaders;

const REFUSAL: &str = "A saved report cannot open other profiles.";

impl Readers for NoReaders {
    async fn inspect(&self, _: &[File], _: &[String]) -> Result<Vec<Inspection>> {
        Err(Error::new(REFUSAL))
    }

    async fn open(&self, _: &[File], _: &Opening, _: &dyn Fn(f32)) -> Result<ReadProfile> {
        Err(Error::new(REFUSAL))
    }
}

fn main() {
    profscope_worker::serve(NoReaders);
}
