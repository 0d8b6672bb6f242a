//! `report.wasm`: the worker of a saved report, which shows the profile in that report and has no readers.

use profscope_model::Error;

fn main() {
    profscope_worker::serve(|_, _, _| {
        Box::pin(async { Err(Error::new("A saved report cannot open other profiles.")) })
    });
}
