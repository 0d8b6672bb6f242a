//! The outer layout of a trace: a header, and then blocks, each between tags and with the name of its type.

use super::cursor::Cursor;
use crate::bytes::read_up_to;
use profscope_model::{Error, Result, limits};
use std::io::BufRead;

pub(super) const MAGIC: &[u8] = b"Nettrace";
/// What follows the magic in versions 4 and 5. Version 6 has four zero bytes there.
const SERIALIZER: &[u8] = b"\x14\0\0\0!FastSerialization.1";
const NEWEST_VERSION: u32 = 5;
const END_OF_TRACE: u8 = 1;
const END_OF_OBJECT: u8 = 6;
/// An object starts with its type, which is itself an object without a type.
const START_OF_OBJECT: &[u8] = b"\x05\x05\x01";
const LONGEST_TYPE_NAME: u32 = 64;
const HEADER_BYTES: usize = 48;
const ALIGNMENT: u64 = 4;
/// About 36 years in nanoseconds. Times are kept within this, so that no difference of two overflows.
const FARTHEST_TIME: i64 = 1 << 60;

const TOO_NEW: &str = "This .NET trace is of version 6 or later, as `dotnet-trace collect-linux` writes it, which Profscope does not read. \
    Record with `dotnet-trace collect` or `profscope record` instead.";
const NO_HEADER: &str =
    "This .NET trace is damaged or cut off within its header. Copy it again, or record a new one.";

#[derive(Clone, Copy)]
pub(super) struct Header {
    /// In milliseconds since 1970.
    pub recorded_at: i64,
    first_tick: u64,
    nanoseconds_per_tick: f64,
    pub pointer_bytes: usize,
    pub process: u32,
    pub cpu_count: u32,
}

impl Header {
    fn parse(mut bytes: Cursor) -> Option<Self> {
        let mut date = [0; 8];
        for field in &mut date {
            *field = i64::from(bytes.u16()?);
        }
        let [
            year,
            month,
            _weekday,
            day,
            hour,
            minute,
            second,
            millisecond,
        ] = date;
        let hours = days_since_1970(year, month, day) * 24 + hour;
        Some(Self {
            recorded_at: ((hours * 60 + minute) * 60 + second) * 1000 + millisecond,
            first_tick: bytes.u64()?,
            nanoseconds_per_tick: 1e9 / bytes.u64().filter(|&frequency| frequency > 0)? as f64,
            pointer_bytes: bytes.u32().filter(|size| [4, 8].contains(size))? as usize,
            process: bytes.u32()?,
            cpu_count: bytes.u32()?,
        })
    }

    /// In nanoseconds since the trace began.
    pub fn time_of(&self, tick: u64) -> i64 {
        let ticks = tick.wrapping_sub(self.first_tick) as i64;
        ((ticks as f64 * self.nanoseconds_per_tick) as i64).clamp(-FARTHEST_TIME, FARTHEST_TIME)
    }
}

/// Counts years from March, so that a leap day is the last of its year.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    const DAYS_BEFORE_1970: i64 = 719_469;
    let (year, month) = if month < 3 {
        (year - 1, month + 9)
    } else {
        (year, month - 3)
    };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - DAYS_BEFORE_1970
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    Metadata,
    Stacks,
    Events,
    /// No later event refers to an earlier stack.
    SequencePoint,
}

pub(super) enum Next<'a> {
    Block(BlockKind, Cursor<'a>),
    End,
    Damage,
}

struct ObjectType {
    name: Vec<u8>,
    /// The oldest version whose readers understand the object.
    oldest_reader: u32,
}

pub(super) struct Stream<'a> {
    input: &'a mut dyn BufRead,
    /// How many bytes have been taken from the input.
    position: u64,
    buffer: Vec<u8>,
}

impl<'a> Stream<'a> {
    pub fn open(input: &'a mut dyn BufRead) -> Result<(Self, Header)> {
        let mut stream = Self {
            input,
            position: 0,
            buffer: Vec::new(),
        };
        let start = stream.take(MAGIC.len() + SERIALIZER.len())?.at(MAGIC.len());
        if start.0.starts_with(&[0; 4]) {
            return Err(Error::new(TOO_NEW));
        }
        let has_serializer = start.0 == SERIALIZER;
        match stream.object_type()? {
            Some(trace) if has_serializer && trace.name == b"Trace" => {
                if trace.oldest_reader > NEWEST_VERSION {
                    return Err(Error::new(TOO_NEW));
                }
            }
            _ => return Err(Error::new(NO_HEADER)),
        }
        let header = stream.content(HEADER_BYTES)?.and_then(Header::parse);
        Ok((stream, header.ok_or_else(|| Error::new(NO_HEADER))?))
    }

    pub fn next(&mut self) -> Result<Next<'_>> {
        if self.input.fill_buf()?.first() == Some(&END_OF_TRACE) {
            // Whatever followed would be lost without a word, as a second trace that was appended.
            let is_last = self.take(2)?.0.len() == 1;
            return Ok(if is_last { Next::End } else { Next::Damage });
        }
        let kind = match self.object_type()?.as_ref().map(|found| &found.name[..]) {
            Some(b"MetadataBlock") => BlockKind::Metadata,
            Some(b"StackBlock") => BlockKind::Stacks,
            Some(b"EventBlock") => BlockKind::Events,
            Some(b"SPBlock") => BlockKind::SequencePoint,
            _ => return Ok(Next::Damage),
        };
        let Some(size) = self.take(4)?.u32() else {
            return Ok(Next::Damage);
        };
        limits::WHOLE_FILE_BYTES.check(size.into())?;
        self.take((self.position.next_multiple_of(ALIGNMENT) - self.position) as usize)?;
        let content = self.content(size as usize)?;
        Ok(content.map_or(Next::Damage, |bytes| Next::Block(kind, bytes)))
    }

    /// The next `count` bytes, or fewer at the end of the input.
    fn take(&mut self, count: usize) -> Result<Cursor<'_>> {
        self.buffer.clear();
        self.position += read_up_to(self.input, count as u64, &mut self.buffer)?;
        Ok(Cursor(&self.buffer))
    }

    /// The rest of an object. `None` unless its closing tag follows.
    fn content(&mut self, size: usize) -> Result<Option<Cursor<'_>>> {
        let mut taken = self.take(size + 1)?;
        let content = taken.bytes(size).map(Cursor);
        Ok(content.filter(|_| taken.u8() == Some(END_OF_OBJECT)))
    }

    fn object_type(&mut self) -> Result<Option<ObjectType>> {
        let mut start = self.take(START_OF_OBJECT.len() + 12)?;
        let is_object = start.bytes(START_OF_OBJECT.len()) == Some(START_OF_OBJECT);
        let (_version, oldest_reader, length) = (start.u32(), start.u32(), start.u32());
        let (true, Some(oldest_reader), Some(length @ ..=LONGEST_TYPE_NAME)) =
            (is_object, oldest_reader, length)
        else {
            return Ok(None);
        };
        Ok(self.content(length as usize)?.map(|name| ObjectType {
            name: name.0.into(),
            oldest_reader,
        }))
    }
}

#[cfg(test)]
mod tests {
    /// The values are those of `date -u -d DATE +%s`, divided by 86,400.
    #[test]
    fn dates_count_from_1970() {
        assert_eq!(super::days_since_1970(1970, 1, 1), 0);
        assert_eq!(super::days_since_1970(2024, 2, 29), 19_782);
        assert_eq!(super::days_since_1970(2100, 3, 1), 47_541);
    }
}
