//! `perf.data`, as `perf record` writes it. Its samples are counted just as those of `perf script` are, so the two forms
//! of one recording give the same profile.
//!
//! The layout is in `tools/perf/Documentation/perf.data-file-format.txt` of Linux, and the records are in
//! `include/uapi/linux/perf_event.h`.

mod address_space;
mod attributes;
mod description;
mod fields;
mod order;
mod processes;
mod records;
mod registers;
mod replay;
mod sample;
mod stacks;

use crate::bytes;
use crate::common::reader::Aids;
use crate::common::reader::{Entry, Reader};
use description::{Description, FileHeader};
use profscope_binaries::Source;
use profscope_model::profile::{Builder, Format};
use profscope_model::{Error, Result};
use records::Ending;
use replay::Replay;
use std::io::{self, BufRead, Read};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("perf-data", "perf.data"),
    listed_as: &["perf.data"],
    probe: |head| head.bytes.starts_with(MAGIC) || head.bytes.starts_with(BIG_ENDIAN_MAGIC),
    reader: Reader::WholeWithAids(read),
};

const MAGIC: &[u8] = b"PERFILE2";
const BIG_ENDIAN_MAGIC: &[u8] = b"2ELIFREP";
/// The magic, and the size of the header. A recording that went through a pipe has no more of a header than that.
const START_BYTES: u64 = 16;

fn damaged(what: &str) -> Error {
    Error::new(format!(
        "This perf.data is damaged or cut off: {what}. Copy it again, as a binary file."
    ))
}

fn read(input: &mut dyn BufRead, aids: Aids, out: &mut Builder) -> Result<()> {
    let mut start = Vec::new();
    input.take(START_BYTES).read_to_end(&mut start)?;
    if start.starts_with(BIG_ENDIAN_MAGIC) {
        return Err(Error::new(
            "This perf.data is from a big-endian machine. Run `perf script > perf.txt` there, and open perf.txt.",
        ));
    }
    if start[MAGIC.len()..] == START_BYTES.to_le_bytes() {
        let mut replay = Replay::new(Description::default(), aids);
        let ending = replay.run(input, out)?;
        return replay.finish(ending, out);
    }
    let mut whole = start.as_slice().chain(input);
    // The names of events and the build ids are at the file's end, and are needed first.
    match aids
        .file
        .map(|file| &*file.source)
        .filter(|file| file.head(START_BYTES).as_ref() == Ok(&start))
    {
        Some(file) => read_file(file, &mut whole, aids, out),
        None => {
            let bytes = bytes::read_all(&mut whole)?;
            read_file(&bytes, &mut bytes.as_slice(), aids, out)
        }
    }
}

/// `stream` gives the same bytes as `file`, from the start.
fn read_file(
    file: &dyn Source,
    stream: &mut dyn BufRead,
    aids: Aids,
    out: &mut Builder,
) -> Result<()> {
    let header = FileHeader::read(file)?;
    let mut description = Description::default();
    description.add_attributes(&header, file)?;
    let is_described = header.data.size > 0 && description.add_features(&header, file, out)?;
    io::copy(&mut stream.take(header.data.offset), &mut io::sink())?;
    let mut replay = Replay::new(description, aids);
    // perf writes the size of its data only when it ends well.
    let ending = if header.data.size == 0 {
        replay.run(stream, out)?;
        Ending::Killed
    } else {
        let mut data = stream.take(header.data.size);
        let ending = replay.run(&mut data, out)?;
        if ending == Ending::Whole && data.limit() > 0 {
            Ending::CutOff
        } else {
            ending
        }
    };
    if ending == Ending::Whole && !is_described {
        out.warn_file("The end of the file is missing. All samples are there, but not all build ids and names of events.");
    }
    replay.finish(ending, out)
}
