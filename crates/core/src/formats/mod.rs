//! One module for each format. Each feeds the [`Builder`] and knows no other format, except where two are forms of
//! one profiler's output: `gmon` uses `gprof`, and `opreport_xml` uses `opreport`.
//!
//! To add a format, write a module with an [`Entry`], list that in [`FORMATS`], and give [`Format`] a variant.

mod callgrind;
mod cpuprofile;
mod fields;
mod folded;
pub(crate) mod gmon;
mod gprof;
mod loops;
mod massif;
mod opreport;
mod opreport_xml;
mod perf;
pub(crate) mod pprof;
mod units;

use crate::Result;
use crate::order::Order;
use crate::profile::{Builder, Format};
use std::io::BufRead;

/// A reader of a format that is made of lines. Mail quoting, gutters and no-break spaces are already gone;
/// lines that fit no shape are the reader's to [`Builder::skip`].
pub(crate) trait LineReader {
    /// One line, without its line end and trailing white space. It may not be UTF-8.
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()>;

    /// Whole lines, each with its `\n`.
    fn lines(&mut self, block: &[u8], out: &mut Builder) -> Result<()> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block) {
            out.line += 1;
            self.line(block[start..end].trim_ascii_end(), out)?;
            start = end + 1;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()>;
}

/// The start of an input, by which its format is detected. Both forms may end anywhere, even within a line.
pub(crate) struct Head<'a> {
    pub bytes: &'a [u8],
    /// Cleaned up as a [`LineReader`] would get it; empty if the input is not text.
    pub text: &'a str,
}

pub(crate) enum Reader {
    /// Gets the input a block of lines at a time, so the input is never held whole.
    Lines(fn() -> Box<dyn LineReader>),
    /// Takes the input as it likes, in one call.
    Whole(fn(&mut dyn BufRead, &mut Builder) -> Result<()>),
}

/// All that the rest of the crate knows of a format.
pub(crate) struct Entry {
    pub format: Format,
    /// How the message about an unknown file lists it. Empty for a second form of a format that is listed already.
    pub listed_as: &'static [&'static str],
    /// Whether an input that starts like this is in the format. [`detect`] asks each probe in turn.
    pub probe: fn(&Head) -> bool,
    pub reader: Reader,
}

/// The first whose probe agrees reads the input, so the least distinctive formats come last.
const FORMATS: &[Entry] = &[
    pprof::ENTRY,
    cpuprofile::ENTRY,
    opreport_xml::ENTRY,
    massif::ENTRY,
    callgrind::ENTRY,
    loops::ENTRY,
    gprof::ENTRY,
    opreport::ENTRY,
    perf::ENTRY,
    folded::ENTRY,
];

/// The format of an input that starts with `head`.
pub(crate) fn detect(head: &Head) -> Option<&'static Entry> {
    FORMATS.iter().find(|entry| (entry.probe)(head))
}

/// The names of all formats for a message, in the order of [`Format`].
pub(crate) fn listed_names() -> Vec<&'static str> {
    let mut entries: Vec<_> = FORMATS.iter().collect();
    entries.order_by_key(|entry| entry.format as usize);
    entries
        .iter()
        .flat_map(|entry| entry.listed_as)
        .copied()
        .collect()
}
