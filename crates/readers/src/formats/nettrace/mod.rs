//! The traces of .NET's EventPipe, in versions 4 and 5 of PerfView's `NetTraceFormat`.
//!
//! The runtime lists its methods only when the trace ends, and a sample's names decide whether its thread ran or waited.
//! So the file is read in two steps. `stream`, `events` and `runtime` decode it into a `recording`, which keeps a few
//! bytes of each sample. Then `replay` names the stacks and feeds the builder.

mod cursor;
mod events;
mod losses;
mod measures;
mod methods;
mod recording;
mod replay;
mod runtime;
mod samples;
mod stacks;
mod stream;

use crate::common::reader::{Entry, Reader};
use profscope_model::Result;
use profscope_model::profile::{Builder, Capabilities, Evidence, Format};
use recording::Recording;
use std::io::BufRead;
use stream::{Next, Stream};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("nettrace", ".NET trace"),
    listed_as: &[".nettrace"],
    probe: |head| head.text.is_empty() && head.bytes.starts_with(stream::MAGIC),
    reader: Reader::Whole(read),
};

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        knows_cut_stacks: true,
        is_compiled_at_run_time: true,
        ..Capabilities::default()
    });
    let (mut stream, header) = Stream::open(input)?;
    let mut recording = Recording::new(header);
    loop {
        let is_sound = match stream.next()? {
            Next::Block(kind, bytes) => recording.add_block(kind, bytes).is_some(),
            Next::End => break,
            Next::Damage => false,
        };
        recording.check_limits()?;
        if !is_sound {
            out.warn_file_incomplete(
                "The trace is damaged or cut off, as it is if the program was interrupted or crashed. This shows what it holds up to there.",
            );
            break;
        }
    }
    replay::replay(recording, out)
}
