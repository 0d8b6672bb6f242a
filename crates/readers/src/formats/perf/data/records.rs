//! Splits a recording into its records, and unpacks those of `perf record -z`.

use super::fields::Fields;
use crate::bytes::{Member, Zstd, check_growth};
use profscope_model::{Result, limits};
use std::io::{self, BufRead, Read};

/// The kinds of record that are read. Those from [`kind::FIRST_OF_PERF`] on are perf's own, and the others the kernel's.
pub(super) mod kind {
    pub const MAPPING: u32 = 1;
    pub const LOST: u32 = 2;
    pub const THREAD_NAME: u32 = 3;
    pub const FORK: u32 = 7;
    pub const SAMPLE: u32 = 9;
    pub const DETAILED_MAPPING: u32 = 10;
    pub const LOST_SAMPLES: u32 = 13;
    pub const SWITCH: u32 = 14;
    pub const SWITCH_OF_CPU: u32 = 15;
    pub const KERNEL_SYMBOL: u32 = 17;
    pub const DEFERRED_CALL_CHAIN: u32 = 22;
    pub const FIRST_OF_PERF: u32 = 64;
    pub const ATTRIBUTES: u32 = 64;
    pub const TRACING_DATA: u32 = 66;
    pub const BUILD_ID: u32 = 67;
    pub const END_OF_ROUND: u32 = 68;
    pub const PROCESSOR_TRACE: u32 = 71;
    pub const EVENT_UPDATE: u32 = 78;
    pub const FEATURE: u32 = 80;
    pub const COMPRESSED: u32 = 81;
    pub const PADDED_COMPRESSED: u32 = 83;
    /// Far more kinds than exist, so that the new kinds of a later perf are skipped and only garbage is refused.
    pub const HIGHEST_PLAUSIBLE: u32 = 255;
}

const HEADER_BYTES: usize = 8;

pub(super) struct Record {
    pub kind: u32,
    pub flags: u16,
    /// Without the header.
    pub bytes: Vec<u8>,
}

impl Record {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.bytes)
    }

    /// Returns the payload of a compressed record, and `None` for any other kind.
    fn packed_bytes(&self) -> Option<&[u8]> {
        let mut fields = self.fields();
        match self.kind {
            kind::COMPRESSED => Some(&self.bytes),
            kind::PADDED_COMPRESSED => Some(
                fields
                    .u64()
                    .and_then(|size| fields.bytes(size))
                    .unwrap_or_default(),
            ),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Whole,
    CutOff,
    /// Something that is no record stood where one should.
    Damaged,
    Killed,
}

enum Next {
    Record(Record),
    End(Ending),
}

/// Reads until the buffer is full or the input ends, and returns the count. A truncated input is not an error.
fn fill(input: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

fn next(input: &mut dyn Read) -> io::Result<Next> {
    let mut header = [0; HEADER_BYTES];
    match fill(input, &mut header)? {
        0 => return Ok(Next::End(Ending::Whole)),
        HEADER_BYTES => {}
        _ => return Ok(Next::End(Ending::CutOff)),
    }
    let mut fields = Fields(&header);
    let (Some(kind @ 1..=kind::HIGHEST_PLAUSIBLE), Some(flags), Some(size @ 8..)) =
        (fields.u32(), fields.u16(), fields.u16())
    else {
        return Ok(Next::End(Ending::Damaged));
    };
    let mut bytes = vec![0; usize::from(size) - HEADER_BYTES];
    if fill(input, &mut bytes)? < bytes.len() {
        return Ok(Next::End(Ending::CutOff));
    }
    // These are followed by data that their size does not count.
    let appendix = match kind {
        kind::TRACING_DATA => Fields(&bytes).u32().map(u64::from),
        kind::PROCESSOR_TRACE => Fields(&bytes).u64(),
        _ => None,
    };
    if let Some(size) = appendix {
        io::copy(&mut input.take(size), &mut io::sink())?;
    }
    Ok(Next::Record(Record { kind, flags, bytes }))
}

pub(super) fn read_each(
    input: &mut dyn Read,
    take: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Ending> {
    loop {
        match next(input)? {
            Next::End(ending) => return Ok(ending),
            Next::Record(record) => match record.packed_bytes() {
                Some(first) => return read_compressed(first.into(), input, take),
                None => take(record)?,
            },
        }
    }
}

/// All compressed records together hold one zstd frame, which is never ended.
fn read_compressed(
    first: Vec<u8>,
    input: &mut dyn Read,
    take: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<Ending> {
    let mut unpacked = Zstd::open(Packed {
        input,
        packed_bytes: first.len() as u64,
        current: io::Cursor::new(first),
        take,
        outcome: None,
    });
    let mut unpacked_bytes = 0;
    let ending = loop {
        let record = match next(&mut unpacked) {
            Ok(Next::Record(record)) => record,
            Ok(Next::End(ending)) => break ending,
            Err(_) => break Ending::Damaged,
        };
        let packed = unpacked.input();
        unpacked_bytes += (HEADER_BYTES + record.bytes.len()) as u64;
        check_growth(
            packed.packed_bytes,
            unpacked_bytes,
            limits::COMPRESSION_RATIO,
        )?;
        (packed.take)(record)?;
    };
    match unpacked.close().outcome {
        Some(Ok(Ending::Whole)) => Ok(ending),
        Some(outcome) => outcome,
        None => Ok(Ending::Damaged),
    }
}

/// The bytes within the compressed records. It hands on the plain records that lie between those.
struct Packed<'a> {
    input: &'a mut dyn Read,
    current: io::Cursor<Vec<u8>>,
    packed_bytes: u64,
    take: &'a mut dyn FnMut(Record) -> Result<()>,
    /// `None` until the input has ended.
    outcome: Option<Result<Ending>>,
}

impl Packed<'_> {
    fn advance(&mut self) -> Result<Option<Ending>> {
        let record = match next(self.input)? {
            Next::Record(record) => record,
            Next::End(ending) => return Ok(Some(ending)),
        };
        match record.packed_bytes() {
            Some(bytes) => {
                self.packed_bytes += bytes.len() as u64;
                self.current = io::Cursor::new(bytes.into());
            }
            // Ignored: the decoder holds records back, so the end of a round would overtake some of that round's
            // records.
            None if record.kind == kind::END_OF_ROUND => {}
            None => (self.take)(record)?,
        }
        Ok(None)
    }
}

impl BufRead for Packed<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.current.fill_buf()?.is_empty() && self.outcome.is_none() {
            self.outcome = self.advance().transpose();
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.current.consume(count);
    }
}

impl Read for Packed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
