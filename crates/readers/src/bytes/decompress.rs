//! Compression and text encodings, each told by its first bytes and undone by its library.

use super::members::{Bzip2, Gzip, Member, Members, Xz};
use super::zstd::Zstd;
use encoding_rs_io::DecodeReaderBytesBuilder;
use profscope_model::Result;
use profscope_model::limits::{self, Limit};
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::rc::Rc;

const COMPRESSED_BUFFER_BYTES: usize = 1 << 18;
const MAGIC_BYTES: u64 = 6;

enum Compression {
    Gzip,
    Bzip2,
    Zstd,
    Xz,
}

impl Compression {
    fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // A text may start with `BZh9` too, so the start of the first block, or of the end mark, must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, ..] => Some(Self::Bzip2),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }
}

pub fn is_compressed(start: &[u8]) -> bool {
    Compression::of(start).is_some()
}

/// The input, decompressed and as UTF-8. A compressed file that is cut off simply ends there, and
/// [`Decompressed::is_cut_off`] says so.
pub(crate) struct Decompressed<'a> {
    input: Box<dyn Read + 'a>,
    pub has_ended: bool,
    pub is_cut_off: bool,
}

impl<'a> Decompressed<'a> {
    pub fn open(input: Box<dyn Read + 'a>) -> Result<Self> {
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(decompressed(input)?);
        Ok(Self {
            input: Box::new(decoded),
            has_ended: false,
            is_cut_off: false,
        })
    }
}

/// The input without its compression, if it has any. One that is cut off ends in [`io::ErrorKind::UnexpectedEof`].
pub fn decompressed<'a>(input: Box<dyn Read + 'a>) -> io::Result<Box<dyn Read + 'a>> {
    let (start, input) = peek(input)?;
    Ok(match Compression::of(&start) {
        Some(Compression::Gzip) => within_limits::<_, Gzip<_>>(input, limits::GZIP_RATIO),
        Some(Compression::Bzip2) => within_limits::<_, Bzip2<_>>(input, limits::COMPRESSION_RATIO),
        Some(Compression::Zstd) => within_limits::<_, Zstd<_>>(input, limits::COMPRESSION_RATIO),
        Some(Compression::Xz) => within_limits::<_, Xz<_>>(input, limits::COMPRESSION_RATIO),
        None => input,
    })
}

/// Returns the first bytes of the input, and a reader that still yields the whole input.
fn peek<'a>(mut input: Box<dyn Read + 'a>) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    input.by_ref().take(MAGIC_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

impl Read for Decompressed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || buffer.is_empty() {
            return Ok(0);
        }
        let count = match self.input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.is_cut_off = true;
                0
            }
            result => result?,
        };
        self.has_ended = count == 0;
        Ok(count)
    }
}

/// Decompresses within the limits that stop a compression bomb.
fn within_limits<'a, R: Read, M: Member<Input = Compressed<R>> + 'a>(
    input: R,
    ratio: Limit,
) -> Box<dyn Read + 'a> {
    let compressed_bytes = Rc::new(Cell::new(0));
    let compressed = Compressed {
        input: BufReader::with_capacity(COMPRESSED_BUFFER_BYTES, input),
        used: compressed_bytes.clone(),
    };
    Box::new(Limited {
        input: Members::<M>::new(compressed),
        compressed_bytes,
        decompressed_bytes: 0,
        ratio,
    })
}

/// Counts the bytes that a decoder has used, which are fewer than those that were read ahead.
struct Compressed<R> {
    input: BufReader<R>,
    used: Rc<Cell<u64>>,
}

impl<R: Read> Read for Compressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Compressed<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        // A read error is wrapped in Profscope's own error, so that `as_damage` does not report it as a damaged file.
        self.input.fill_buf().map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted => error,
            _ => io::Error::other(profscope_model::Error::from(error)),
        })
    }

    fn consume(&mut self, count: usize) {
        self.input.consume(count);
        self.used.set(self.used.get() + count as u64);
    }
}

/// Fails once the output is too large, either in total or relative to the compressed input.
struct Limited<R> {
    input: R,
    compressed_bytes: Rc<Cell<u64>>,
    decompressed_bytes: u64,
    ratio: Limit,
}

/// Refuses output that exceeds the total size limit, or that is more than `ratio` times its compressed size.
pub(crate) fn check_growth(
    compressed_bytes: u64,
    decompressed_bytes: u64,
    ratio: Limit,
) -> Result<()> {
    limits::DECOMPRESSED_BYTES.check(decompressed_bytes)?;
    if decompressed_bytes > limits::COMPRESSION_RATIO_FROM {
        ratio.check(decompressed_bytes / compressed_bytes.max(1))?;
    }
    Ok(())
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer).map_err(as_damage)?;
        self.decompressed_bytes += count as u64;
        check_growth(
            self.compressed_bytes.get(),
            self.decompressed_bytes,
            self.ratio,
        )
        .map_err(io::Error::other)?;
        Ok(count)
    }
}

/// Puts a decoder's complaint into words that say what to do.
fn as_damage(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            io::Error::other(profscope_model::Error::new(format!(
                "The compressed file is damaged: {error}. Copy it again."
            )))
        }
        _ => error,
    }
}
