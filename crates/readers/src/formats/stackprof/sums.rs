//! A dump without `raw`. It states the self and inclusive samples of each function, and the samples of each call.

use super::dump::Dump;
use profscope_model::Result;
use profscope_model::profile::{Builder, Evidence};

pub(super) fn add(dump: &Dump, out: &mut Builder) -> Result<()> {
    out.set_evidence(Evidence::Stated);
    // Frames that look alike stay apart. One may call the other, so their inclusive samples cannot be added up.
    let functions: Vec<_> = dump
        .frames
        .iter()
        .map(|frame| out.distinct_function(frame.function))
        .collect();
    for (frame, &function) in dump.frames.iter().zip(&functions) {
        out.add_self_cost(function, &[frame.self_samples]);
        out.state_inclusive(function, &[frame.inclusive_samples]);
        frame.add_lines(function, out);
        for callee in &frame.callees {
            let called = functions[dump.place_of(callee.id)?];
            out.add_edge(function, called, 0, Some(&[callee.samples]));
        }
        out.check()?;
    }
    Ok(())
}
