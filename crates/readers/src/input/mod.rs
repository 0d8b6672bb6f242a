//! From bytes as people have them to a profile: decompress, decode, clean, detect the format, and feed its reader.

mod cleanup;
pub(crate) mod decompress;
mod diagnose;
pub(crate) mod foreign;
mod gutter;
mod log_prefix;
mod members;
mod zstd;

pub(crate) use decompress::check_growth;
pub(crate) use diagnose::companion_alone;
pub(crate) use members::Member;
pub(crate) use zstd::Zstd;

use crate::archive;
use crate::formats::{self, Formats, Head, Known, LineReader, Reader};
use cleanup::Cleanup;
use decompress::{Decompressed, Open};
use profscope_binaries::{Companions, Source};
use profscope_model::profile::{Builder, Format, Profile};
use profscope_model::{Error, Result, limits};
use std::io::{self, BufRead, BufReader, Read};

/// The format is sought in this much of the input, and then in more: a web page's gutter can be very long.
const HEAD_SIZES: [usize; 2] = [1 << 16, 8 << 20];
/// Small enough to stay in the processor's cache while it is read.
const BLOCK_BYTES: usize = 1 << 17;
/// For a reader that takes the whole input.
const WHOLE_BUFFER_BYTES: usize = 1 << 16;

/// The formats and the decoders that one program has. The linker leaves out those that it does not name.
pub struct ReaderSet {
    formats: Formats,
    open: Open,
    /// The advice is long and seldom needed, so the worker's module leaves it to the other.
    refuse: fn(foreign::Foreign) -> Error,
    /// Adds what its companions know to a Callgrind profile, whose reader is in the worker's module too.
    locate: fn(&Companions, &mut Builder),
}

impl ReaderSet {
    pub const ALL: Self = Self {
        formats: Formats::ALL,
        open: |input| Decompressed::open(input),
        refuse: foreign::Foreign::refusal,
        locate: formats::locate_addresses,
    };
    /// What it cannot read fails with `ErrorKind::NeedsReadersModule`.
    pub const OF_WORKER_MODULE: Self = Self {
        formats: Formats::OF_WORKER_MODULE,
        open: |input| Decompressed::open_plain_or_gzip(input),
        refuse: |_| diagnose::needs_readers_module(),
        locate: |_, out| out.fail(diagnose::needs_readers_module()),
    };
}

/// What a reader may need besides its input.
#[derive(Clone, Copy)]
pub struct Aids<'a> {
    /// The ELF file that a `gmon.out` needs. It may be compressed.
    pub executable: Option<&'a dyn Source>,
    pub companions: &'a Companions,
    /// The input itself, unless it is a pipe.
    pub file: Option<&'a dyn Source>,
}

impl<'a> Aids<'a> {
    pub fn new(companions: &'a Companions) -> Self {
        Self {
            executable: None,
            companions,
            file: None,
        }
    }
}

/// Reads a whole input without companions. `executable` is the ELF file that a `gmon.out` needs.
pub fn read(input: impl Read, executable: Option<&[u8]>) -> Result<Profile> {
    let executable = executable.as_ref().map(|bytes| bytes as &dyn Source);
    read_with(
        input,
        Aids {
            executable,
            ..Aids::new(&Companions::default())
        },
    )
}

/// Reads a whole input, which may be compressed.
pub fn read_with(input: impl Read, aids: Aids) -> Result<Profile> {
    let mut loader = Loader::start(input, aids, &ReaderSet::ALL)?;
    while loader.step()? {}
    loader.finish()
}

/// Whether an input starts as a profiler's output does. Only that start is read, so reading it all may still fail.
pub fn is_profile(input: impl Read) -> bool {
    let companions = Companions::default();
    Loader::open(input, &companions, &ReaderSet::ALL)
        .is_ok_and(|mut loader| matches!(loader.detect_format(&Formats::ALL), Ok(Some(_))))
}

/// Reads in steps, so that a host can wait for more bytes between them.
pub struct Loader<'a> {
    input: Decompressed<'a>,
    /// `buffer[..filled]` is input that no reader has seen; it starts at the start of a line.
    buffer: Vec<u8>,
    filled: usize,
    /// How much of that is known to hold no line end.
    searched: usize,
    cleanup: Cleanup,
    reader: Option<Box<dyn LineReader + 'a>>,
    companions: &'a Companions,
    locate: fn(&Companions, &mut Builder),
    out: Builder,
}

impl<'a> Loader<'a> {
    fn open(
        input: impl Read + 'a,
        companions: &'a Companions,
        reader_set: &ReaderSet,
    ) -> Result<Self> {
        Ok(Self {
            input: (reader_set.open)(Box::new(input))?,
            buffer: Vec::new(),
            filled: 0,
            searched: 0,
            cleanup: Cleanup::default(),
            reader: None,
            companions,
            locate: reader_set.locate,
            out: Builder::default(),
        })
    }

    /// Detects the format. A format without lines is read to its end at once.
    pub fn start(input: impl Read + 'a, aids: Aids<'a>, reader_set: &ReaderSet) -> Result<Self> {
        let ReaderSet { formats, open, .. } = reader_set;
        let mut loader = Self::open(input, aids.companions, reader_set)?;
        let Some(known) = loader.detect_format(formats)? else {
            return Err(if loader.input.is_cut_off {
                Error::new(
                    "The compressed file is cut off before any profile shows. Copy it again.",
                )
            } else {
                diagnose::explain(loader.unread(), reader_set)
            });
        };
        loader.out = Builder::new(known.format.clone());
        match known.reader {
            Some(Reader::Lines(start)) => loader.reader = Some(start()),
            Some(Reader::LinesWithAids(start)) => loader.reader = Some(start(aids)),
            Some(Reader::Whole(read)) => loader.read_whole(read)?,
            Some(Reader::WholeWithAids(read)) => {
                loader.read_whole(|input, out| read(input, aids, out))?
            }
            Some(Reader::WithExecutable(read)) => {
                let executable = aids.executable.ok_or_else(diagnose::needs_executable)?;
                let executable = decompressed_executable(executable.whole()?, *open)?;
                loader.read_whole(|input, out| read(&read_all(input)?, &executable, out))?;
            }
            None => return Err(diagnose::needs_readers_module()),
        }
        Ok(loader)
    }

    /// Takes what one read of the input gives. `false` means that it is time to [`Loader::finish`].
    pub fn step(&mut self) -> Result<bool> {
        if self.reader.is_none() {
            return Ok(false);
        }
        self.fill(BLOCK_BYTES)?;
        self.feed_whole_lines()?;
        limits::LINE_BYTES
            .check(self.filled as u64)
            .map_err(|error| error.at(self.out.line + 1))?;
        Ok(!self.input.has_ended)
    }

    pub fn finish(mut self) -> Result<Profile> {
        // The last line of a broken archive is certainly cut; any other may just lack its line end.
        if self.reader.is_some() && !self.input.is_cut_off && !self.unread().trim_ascii().is_empty()
        {
            self.out.ends_mid_line = true;
            self.buffer.truncate(self.filled);
            self.buffer.push(self.cleanup.line_end());
            self.filled += 1;
            self.feed_whole_lines()?;
        }
        if self.input.is_cut_off {
            self.out.warn_incomplete(
                "The compressed file is cut off. This shows what it holds up to there.",
            );
        }
        if let Some(reader) = &mut self.reader {
            reader.finish(&mut self.out)?;
        }
        let profile = self.out.profile();
        if profile.format == Format::CALLGRIND
            && profile.capabilities.takes_companions
            && !self.companions.is_empty()
        {
            (self.locate)(self.companions, &mut self.out);
        }
        let mut profile = self.out.finish()?;
        crate::formats::cut_stacks::recognise(&mut profile);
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

    fn unread(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    fn fill(&mut self, most: usize) -> Result<()> {
        if self.buffer.len() < self.filled + most {
            self.buffer.resize(self.filled + most, 0);
        }
        match self
            .input
            .read(&mut self.buffer[self.filled..self.filled + most])
        {
            Ok(count) => self.filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn detect_format(&mut self, formats: &Formats) -> Result<Option<Known>> {
        let detect = |bytes: &[u8], text: &[u8]| {
            let text = &String::from_utf8_lossy(text);
            formats.detect(&Head { bytes, text }).copied()
        };
        for size in HEAD_SIZES {
            while self.filled < size && !self.input.has_ended {
                self.fill(size - self.filled)?;
            }
            let bytes = &self.buffer[..self.filled];
            if archive::is_start(bytes) {
                return Err(diagnose::archive());
            }
            let is_text = diagnose::is_text(bytes);
            for cleanup in
                Cleanup::candidates(bytes, |text| is_text && detect(text, text).is_some())
            {
                let mut trial = cleanup.clone();
                if let Some(known) = detect(bytes, if is_text { trial.clean(bytes) } else { &[] }) {
                    self.cleanup = cleanup;
                    return Ok(Some(known));
                }
            }
            if self.input.has_ended || !is_text {
                break;
            }
        }
        Ok(None)
    }

    fn read_whole(
        &mut self,
        read: impl FnOnce(&mut dyn BufRead, &mut Builder) -> Result<()>,
    ) -> Result<()> {
        let mut whole = BufReader::with_capacity(
            WHOLE_BUFFER_BYTES,
            self.buffer[..self.filled].chain(&mut self.input),
        );
        read(&mut whole, &mut self.out)
    }

    fn feed_whole_lines(&mut self) -> Result<()> {
        let fresh = &self.buffer[self.searched..self.filled];
        if let (Some(last), Some(reader)) = (
            memchr::memrchr(self.cleanup.line_end(), fresh),
            &mut self.reader,
        ) {
            let end = self.searched + last + 1;
            let result = reader.lines(self.cleanup.clean(&self.buffer[..end]), &mut self.out);
            self.out.check()?;
            result.map_err(|error| error.at(self.out.line))?;
            self.buffer.copy_within(end..self.filled, 0);
            self.filled -= end;
        }
        self.searched = self.filled;
        Ok(())
    }
}

fn decompressed_executable(bytes: Vec<u8>, open: Open) -> Result<Vec<u8>> {
    if !decompress::is_compressed(&bytes) {
        return Ok(bytes);
    }
    let mut input = open(Box::new(bytes.as_slice()))?;
    let decompressed = read_all(&mut input)?;
    if input.is_cut_off {
        return Err(Error::new(
            "The compressed executable is cut off. Copy it again.",
        ));
    }
    Ok(decompressed)
}

/// For a format that must be held whole before it can be understood.
pub fn read_all(input: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_up_to(input, limits::WHOLE_FILE_BYTES.most + 1, &mut bytes)?;
    limits::WHOLE_FILE_BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}

/// Appends so many bytes, or all that are left, and gives their number.
///
/// It goes in steps, because `read_to_end` clears all the room that is left before each read. With a pipe, which gives
/// little at a time, that takes quadratic time.
pub(crate) fn read_up_to(input: &mut dyn Read, most: u64, bytes: &mut Vec<u8>) -> io::Result<u64> {
    let mut count = 0;
    loop {
        let step = (most - count).min(BLOCK_BYTES as u64);
        match input.take(step).read_to_end(bytes)? {
            0 => return Ok(count),
            more => count += more as u64,
        }
    }
}
