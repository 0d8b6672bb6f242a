//! One module for each format. Each feeds the [`Builder`] and knows no other format.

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

/// The start of an input, by which its format is told. Both forms may end anywhere, even within a line.
pub(crate) struct Head<'a> {
    pub bytes: &'a [u8],
    /// Tidied as a [`LineReader`] would get it; empty if the input is not text.
    pub text: &'a str,
}

pub(crate) enum Reader {
    Lines(fn() -> Box<dyn LineReader>),
    Whole(fn(&mut dyn BufRead, &mut Builder) -> Result<()>),
}

pub(crate) struct Entry {
    pub format: Format,
    pub probe: fn(&Head) -> bool,
    pub reader: Reader,
}

/// The first whose probe agrees reads the input, so the least distinctive formats come last.
pub(crate) const FORMATS: [Entry; 10] = [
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
