//! Feeds an input to the reader of its format.

use super::cleanup::Cleanup;
use super::head::{Buffered, Detected};
use crate::bytes::BLOCK_BYTES;
use crate::common::cut_stacks;
use crate::common::reader::{Aids, LineReader, Reader};
use profscope_model::profile::{Builder, Profile};
use profscope_model::{Error, Result, limits};
use std::io::{BufRead, BufReader, Read};

/// For a reader that takes the whole input.
const WHOLE_BUFFER_BYTES: usize = 1 << 16;

/// Reads a whole input, which may be compressed. The profile may still [await its names](Profile::awaits_names).
pub fn read_recorded(input: impl Read, aids: Aids) -> Result<Profile> {
    let mut loader = Loader::start(input, aids)?;
    while loader.step()? {}
    loader.finish()
}

/// A host reads no larger file ahead of its turn, since its profile has to wait in memory and shows no progress meanwhile.
pub const MOST_BYTES_READ_AHEAD: u64 = 128 << 20;

/// [`read_recorded`] for a thread that has no companions. `None` if the format would use any, or if the input is bad.
pub fn read_unaided(input: impl Read) -> Option<Profile> {
    let mut loader = Loader::start_with(input, None).ok()?;
    while loader.step().ok()? {}
    loader.finish().ok()
}

/// [`read_recorded`] in steps, so that a host can wait for more bytes between them.
pub struct Loader<'a> {
    /// Its unread bytes always begin at the start of a line.
    buffered: Buffered<'a>,
    /// How many of the unread bytes are known to hold no line end.
    searched: usize,
    cleanup: Cleanup,
    /// `None` for a format without lines.
    reader: Option<Box<dyn LineReader>>,
    out: Builder,
}

impl<'a> Loader<'a> {
    /// Detects the format. A format without lines is read to its end at once.
    pub fn start(input: impl Read + 'a, aids: Aids) -> Result<Self> {
        Self::start_with(input, Some(aids))
    }

    fn start_with(input: impl Read + 'a, aids: Option<Aids>) -> Result<Self> {
        let mut buffered = Buffered::open(input)?;
        let (entry, cleanup) = match buffered.detect("")? {
            Detected::Format(entry, cleanup) => (entry, cleanup),
            Detected::Other(inspection) => return Err(Error::new(inspection.refusal)),
        };
        let mut loader = Self {
            buffered,
            searched: 0,
            cleanup,
            reader: None,
            out: Builder::new(entry.format.clone()),
        };
        match entry.reader {
            Reader::Lines(start) => loader.reader = Some(start()),
            Reader::Whole(read) => loader.read_whole(read)?,
            Reader::WholeWithAids(read) | Reader::WithExecutable(read) => {
                let aids = aids.ok_or_else(|| Error::new("This format needs its companions."))?;
                loader.read_whole(|input, out| read(input, aids, out))?
            }
        }
        Ok(loader)
    }

    /// Reads one block and feeds its whole lines to the reader. Returns `false` when it is time to [`Loader::finish`].
    pub fn step(&mut self) -> Result<bool> {
        if self.reader.is_none() {
            return Ok(false);
        }
        self.buffered.fill(BLOCK_BYTES)?;
        self.feed_whole_lines()?;
        limits::LINE_BYTES
            .check(self.buffered.filled as u64)
            .map_err(|error| error.at(self.out.line + 1))?;
        Ok(!self.buffered.input.has_ended)
    }

    pub fn finish(mut self) -> Result<Profile> {
        let is_cut_off = self.buffered.input.is_cut_off;
        // The last line of a truncated compressed file is certainly cut, so it is dropped. In any other input the last
        // line may just lack its line end.
        if self.reader.is_some() && !is_cut_off && !self.buffered.unread().trim_ascii().is_empty() {
            self.out.ends_mid_line = true;
            let Buffered { buffer, filled, .. } = &mut self.buffered;
            buffer.truncate(*filled);
            buffer.push(self.cleanup.line_end());
            *filled += 1;
            self.feed_whole_lines()?;
        }
        if is_cut_off {
            self.out.warn_incomplete(
                "The compressed file is cut off. This shows what it holds up to there.",
            );
        }
        if let Some(mut reader) = self.reader {
            reader.finish(&mut self.out)?;
        }
        let mut profile = self.out.finish()?;
        if !profile.awaits_names() {
            cut_stacks::recognise(&mut profile);
        }
        // Costs can belong to no function, as a heap profile's do where it has no tree.
        let has_cost = |event| profile.parts.iter().any(|part| part.total(event) != 0);
        if profile.events.is_empty()
            || profile.functions.is_empty() && !(0..profile.events.len()).any(has_cost)
        {
            return Err(Error::new(format!(
                "This is {} output, but it holds no measurements. It may be cut off, or the program ended before any were taken.",
                profile.format_title()
            )));
        }
        Ok(profile)
    }

    fn read_whole(
        &mut self,
        read: impl FnOnce(&mut dyn BufRead, &mut Builder) -> Result<()>,
    ) -> Result<()> {
        let Buffered {
            input,
            buffer,
            filled,
        } = &mut self.buffered;
        let mut whole =
            BufReader::with_capacity(WHOLE_BUFFER_BYTES, buffer[..*filled].chain(input));
        read(&mut whole, &mut self.out)
    }

    fn feed_whole_lines(&mut self) -> Result<()> {
        let Buffered { buffer, filled, .. } = &mut self.buffered;
        if let (Some(last), Some(reader)) = (
            memchr::memrchr(self.cleanup.line_end(), &buffer[self.searched..*filled]),
            &mut self.reader,
        ) {
            let end = self.searched + last + 1;
            let result = reader.lines(self.cleanup.clean(&buffer[..end]), &mut self.out);
            self.out.check()?;
            result.map_err(|error| error.at(self.out.line))?;
            buffer.copy_within(end..*filled, 0);
            *filled -= end;
        }
        self.searched = *filled;
        Ok(())
    }
}
