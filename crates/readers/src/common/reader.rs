//! What a format gives the rest of the crate: a probe that recognises it, and a reader that feeds the [`Builder`].

use profscope_binaries::{Companion, Companions};
use profscope_model::Result;
use profscope_model::profile::{Builder, Format};
use std::io::BufRead;

/// What a reader may need besides its input. Only two readers consult binaries: `perf.data` to unwind stacks, and
/// `gmon.out`. All others record addresses, which a later pass in the `binaries` crate names.
#[derive(Clone, Copy)]
pub struct Aids<'a> {
    pub companions: &'a Companions,
    /// The input as a file with random access. `None` for a pipe.
    pub file: Option<&'a Companion>,
}

impl<'a> Aids<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            companions,
            file: None,
        }
    }
}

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

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// Gets the input a block of lines at a time, so the input is never held whole.
    Lines(fn() -> Box<dyn LineReader>),
    /// Takes the input as it likes, in one call.
    Whole(fn(&mut dyn BufRead, &mut Builder) -> Result<()>),
    /// Like `Whole`, for a format that needs companion files or random access to its input.
    WholeWithAids(fn(&mut dyn BufRead, Aids, &mut Builder) -> Result<()>),
    /// Like `WholeWithAids`, for a format that cannot be read at all without the executable that wrote it.
    WithExecutable(fn(&mut dyn BufRead, Aids, &mut Builder) -> Result<()>),
}

/// All that the rest of the crate knows of a format.
pub(crate) struct Entry {
    pub format: &'static Format,
    /// The format's names in the message about an unknown file. Empty if another entry already lists the format.
    pub listed_as: &'static [&'static str],
    /// Whether an input that starts like this is in the format. The probes of all formats are asked in turn.
    pub probe: fn(&Head) -> bool,
    pub reader: Reader,
}
