//! Java Flight Recorder's files, as the JDK's `jdk.jfr.internal.consumer` reads them. async-profiler writes them too.
//! Samples of execution and of allocation are read, with the settings that say what they weigh, and so are waits,
//! collections and the load. A recording also holds the environment, the machine's processes, and the paths and hosts
//! of its input and output. None of those reaches the profile.
//!
//! The crate `jfrs` reads the format too, but it trusts the sizes in a file: a damaged one makes it loop for ever or
//! ask for all memory.

mod allocations;
mod backdrop;
mod chunk;
mod cursor;
mod measures;
mod native;
mod recording;
mod samples;
mod settings;
mod stacks;
mod threads;
mod types;
mod waits;

use crate::bytes::read_up_to;
use crate::common::reader::{Entry, Reader};
use chunk::{Chunk, HEADER_BYTES, Header, MAGIC};
use profscope_model::profile::{Builder, Capabilities, Evidence, Format};
use profscope_model::{Error, Result, limits};
use recording::Recording;
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("jfr", "Java Flight Recorder"),
    listed_as: &["Java Flight Recorder"],
    probe: |head| head.bytes.starts_with(MAGIC),
    reader: Reader::Whole(read),
};

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        adds_parameters: true,
        knows_cut_stacks: true,
        ..Capabilities::default()
    });
    let (mut recording, mut bytes) = (Recording::default(), Vec::new());
    while !input.fill_buf()?.is_empty() {
        let header = read_chunk(input, &mut bytes)?;
        match header
            .as_ref()
            .and_then(|header| Some((header, Chunk::read(header, &bytes)?)))
        {
            Some((header, chunk)) => {
                out.set_recorded_at(header.start / 1_000_000);
                recording.add(header, &chunk, out)?
            }
            None if out.profile().events.is_empty() => {
                return Err(Error::new(
                    "This flight recording is damaged or cut off. It is whole only once it has been stopped or dumped.",
                ));
            }
            None => {
                out.warn_file_incomplete(
                    "The recording is damaged or cut off. This shows what it holds up to there.",
                );
                break;
            }
        }
    }
    recording.finish(out);
    Ok(())
}

/// Fills `bytes` with the next chunk. `None` if that is not whole.
fn read_chunk(input: &mut dyn BufRead, bytes: &mut Vec<u8>) -> Result<Option<Header>> {
    bytes.clear();
    read_up_to(input, HEADER_BYTES as u64, bytes)?;
    let Some(header) = Header::parse(bytes) else {
        return Ok(None);
    };
    if !(1..=2).contains(&header.major_version) {
        return Err(Error::new(
            "This flight recording is in another format than that of OpenJDK 8u262 and later, as Oracle's Java 8 writes one.",
        ));
    }
    limits::WHOLE_FILE_BYTES.check(header.size)?;
    read_up_to(
        input,
        header.size.saturating_sub(HEADER_BYTES as u64),
        bytes,
    )?;
    Ok(Some(header).filter(|header| header.size == bytes.len() as u64))
}
