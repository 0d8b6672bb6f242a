//! Tells from the start of a file what it holds. [`inspect`] stops there, to plan what to open; the loader reads on.

use super::cleanup::Cleanup;
use super::{archive, diagnose};
use crate::bytes::decompress::Decompressed;
use crate::common::reader::{Entry, Head, Reader};
use crate::formats;
use profscope_binaries::Kind;
use profscope_model::Result;
use profscope_plan::{Content, Inspection};
use std::io::{self, Read};

/// The format is sought in this much of the input, and then in more: a web page's gutter can be very long.
const HEAD_SIZES: [usize; 2] = [1 << 16, 8 << 20];

/// An input, and what has been taken from it that no reader has seen yet.
pub(super) struct Buffered<'a> {
    pub input: Decompressed<'a>,
    /// Only the first `filled` bytes count.
    pub buffer: Vec<u8>,
    pub filled: usize,
}

pub(super) enum Detected {
    /// A profile's format, and the cleanup that its lines need.
    Format(&'static Entry, Cleanup),
    Other(Inspection),
}

/// Says what a file holds, by its start and, for some companions, by its name.
///
/// A file that cannot be read, or is of a profiler that Profscope does not read, counts as a profile: the user meant to
/// open it, and opening it gives the error.
pub fn inspect(path: &str, input: impl Read) -> Inspection {
    let detected = Buffered::open(input).and_then(|mut input| input.detect(path));
    match detected {
        Ok(Detected::Format(entry, _)) if matches!(entry.reader, Reader::WithExecutable(_)) => {
            Inspection::new(Content::ProfileNeedingExecutable, formats::NEEDS_EXECUTABLE)
        }
        Ok(Detected::Other(inspection)) => inspection,
        Ok(Detected::Format(entry, _)) => Inspection {
            format: entry.format.name().into(),
            ..Inspection::profile()
        },
        Err(error) => Inspection::new(Content::Profile, error.to_string()),
    }
}

impl<'a> Buffered<'a> {
    pub fn open(input: impl Read + 'a) -> Result<Self> {
        Ok(Self {
            input: Decompressed::open(Box::new(input))?,
            buffer: Vec::new(),
            filled: 0,
        })
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    /// Appends the result of one read of the input, at most `most` bytes, to the buffer.
    pub fn fill(&mut self, most: usize) -> Result<()> {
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

    /// `path` may be empty. Companions that can be recognised only by their names are then taken for plain text.
    pub fn detect(&mut self, path: &str) -> Result<Detected> {
        let detect = |bytes: &[u8], text: &[u8]| {
            let text = &String::from_utf8_lossy(text);
            formats::detect(&Head { bytes, text })
        };
        for size in HEAD_SIZES {
            while self.filled < size && !self.input.has_ended {
                self.fill(size - self.filled)?;
            }
            let bytes = self.unread();
            if let Some(kind) = Kind::of(path, bytes) {
                return Ok(Detected::Other(diagnose::companion(kind)));
            }
            if archive::is_start(bytes) {
                return Ok(Detected::Other(diagnose::archive()));
            }
            let is_text = diagnose::is_text(bytes);
            for cleanup in
                Cleanup::candidates(bytes, |text| is_text && detect(text, text).is_some())
            {
                let mut trial = cleanup.clone();
                if let Some(entry) = detect(bytes, if is_text { trial.clean(bytes) } else { &[] }) {
                    return Ok(Detected::Format(entry, cleanup));
                }
            }
            if self.input.has_ended || !is_text {
                break;
            }
        }
        Ok(Detected::Other(if self.input.is_cut_off {
            diagnose::cut_off()
        } else {
            diagnose::explain(self.unread())
        }))
    }
}
