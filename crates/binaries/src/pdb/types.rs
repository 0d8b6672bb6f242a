//! The names of inlined functions. A site has only an id, whose record gives the function's own name and leads to its
//! namespace, or to its class among the types. Types are most of a large PDB, so only the needed records are read.

use super::fields::{Fields, Record};
use super::streams::{Stream, Streams};
use crate::Source;
use crate::source::damaged;
use profscope_model::Result;

const TYPE_STREAM: u16 = 2;
const ID_STREAM: u16 = 4;
const HEADER_BYTES: u64 = 56;

/// The kinds of record.
const CLASS: u16 = 0x1504;
const STRUCTURE: u16 = 0x1505;
const UNION: u16 = 0x1506;
const ENUM: u16 = 0x1507;
const INTERFACE: u16 = 0x1519;
const FUNCTION: u16 = 0x1601;
const METHOD: u16 = 0x1602;
const STRING_LIST: u16 = 0x1604;
const STRING: u16 = 0x1605;
/// Visual Studio writes these since 2019.
const WIDE_CLASS: u16 = 0x1608;
const WIDE_STRUCTURE: u16 = 0x1609;

/// A longer name of a namespace is taken for damage.
const LONGEST_SCOPE_BYTES: usize = 1 << 16;

/// A record whose place is known. A PDB lists one about every 8 kB.
struct Landmark {
    number: u32,
    offset: u64,
}

/// A stream of numbered records.
struct Records {
    stream: Stream,
    landmarks: Vec<Landmark>,
}

impl Records {
    fn open(streams: &Streams, number: u16) -> Result<Self> {
        let stream = streams.needed(number)?.clone();
        let header = stream.slice(0, HEADER_BYTES)?;
        let header = Fields(&header);
        let start = u64::from(header.at(4)?.u32()?);
        let mut landmarks = vec![Landmark {
            number: header.at(8)?.u32()?,
            offset: start,
        }];
        if let Some(hashes) = streams.get(header.at(20)?.u16()?) {
            let list = hashes.slice(header.at(40)?.u32()?.into(), header.at(44)?.u32()?.into())?;
            let mut list = Fields(&list);
            while !list.is_empty() {
                landmarks.push(Landmark {
                    number: list.u32()?,
                    offset: start + u64::from(list.u32()?),
                });
            }
        }
        Ok(Self { stream, landmarks })
    }

    fn with_record<T>(&self, number: u32, work: impl FnOnce(Record) -> Result<T>) -> Result<T> {
        let (before, after) = self
            .landmarks
            .split_at(self.landmarks.partition_point(|each| each.number <= number));
        let from = before.last().ok_or_else(damaged)?;
        let end = after.first().map_or(self.stream.size(), |next| next.offset);
        let bytes = self
            .stream
            .slice(from.offset, end.saturating_sub(from.offset))?;
        let mut rest = Fields(&bytes);
        for _ in from.number..number {
            rest.record()?;
        }
        work(rest.record()?)
    }
}

pub(super) struct Types {
    types: Records,
    ids: Records,
}

impl Types {
    pub fn open(streams: &Streams) -> Result<Self> {
        Ok(Self {
            types: Records::open(streams, TYPE_STREAM)?,
            ids: Records::open(streams, ID_STREAM)?,
        })
    }

    /// Qualified, and without parameters.
    pub fn function_name(&self, id: u32) -> Result<String> {
        self.ids.with_record(id, |Record { kind, mut fields }| {
            let (scope, _type, name) = (fields.u32()?, fields.u32()?, fields.text()?);
            let scope = match kind {
                FUNCTION if scope == 0 => return Ok(name),
                FUNCTION => self.namespace(scope)?,
                METHOD => self.types.with_record(scope, class_name)?,
                _ => return Err(damaged()),
            };
            Ok(format!("{scope}::{name}"))
        })
    }

    /// A long string has a list of the strings that it starts with.
    fn namespace(&self, id: u32) -> Result<String> {
        let string = |id| {
            self.ids
                .with_record(id, |Record { kind, mut fields }| match kind {
                    STRING => Ok((fields.u32()?, fields.text()?)),
                    _ => Err(damaged()),
                })
        };
        let (list, end) = string(id)?;
        if list == 0 {
            return Ok(end);
        }
        self.ids.with_record(list, |Record { kind, mut fields }| {
            let mut start = String::new();
            for _ in 0..fields.u32()? {
                let (_list, piece) = string(fields.u32()?)?;
                start += &piece;
                if kind != STRING_LIST || start.len() > LONGEST_SCOPE_BYTES {
                    return Err(damaged());
                }
            }
            Ok(start + &end)
        })
    }
}

fn class_name(Record { kind, mut fields }: Record) -> Result<String> {
    let bytes_before_size = match kind {
        CLASS | STRUCTURE | INTERFACE => 16,
        WIDE_CLASS | WIDE_STRUCTURE => 18,
        UNION => 8,
        ENUM => return fields.at(12)?.text(),
        _ => return Err(damaged()),
    };
    fields.skip(bytes_before_size)?;
    // A small size is its own two bytes. Otherwise those say what type of number follows.
    let size_bytes = match fields.u16()? {
        ..0x8000 => 0,
        0x8000 => 1,
        0x8001 | 0x8002 => 2,
        0x8003 | 0x8004 => 4,
        0x8009 | 0x800a => 8,
        _ => return Err(damaged()),
    };
    fields.at(size_bytes)?.text()
}
