//! What a format gives the rest of the crate: a probe that recognises it, and a reader that feeds the [`Builder`].

use profscope_binaries::{Companion, Companions};
use profscope_model::Result;
use profscope_model::profile::{Builder, Format};
use std::io::BufRead;

/// What a reader may need besides its input. Only two do: that of `perf.data` to unwind stacks, and that of `gmon.out`.
/// All other readers keep addresses as they are, and leave the names to a later pass.
#[derive(Clone, Copy)]
pub struct Aids<'a> {
    pub companions: &'a Companions,
    /// The input itself, to be read anywhere. `None` for a pipe.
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
    /// The same, for a format that needs more than its input as a stream.
    WholeWithAids(fn(&mut dyn BufRead, Aids, &mut Builder) -> Result<()>),
    /// The same, for a format that cannot be read at all without the executable that wrote it.
    WithExecutable(fn(&mut dyn BufRead, Aids, &mut Builder) -> Result<()>),
}

/// All that the rest of the crate knows of a format.
pub(crate) struct Entry {
    pub format: &'static Format,
    /// How the message about an unknown file lists it. Empty for a second form of a format that is listed already.
    pub listed_as: &'static [&'static str],
    /// Whether an input that starts like this is in the format. The probes of all formats are asked in turn.
    pub probe: fn(&Head) -> bool,
    pub reader: Reader,
}
