//! One chunk of a recording: a header, and then events in any order. Two kinds of them hold the types and the constants
//! that all others need. A value is decoded only when it is asked for, so private events are never even read.

use super::cursor::{Cursor, Text};
use super::types::{Encoding, Field, Types};
use hashbrown::HashMap;
use profscope_model::profile::TimeRange;

pub(super) const MAGIC: &[u8] = b"FLR\0";
pub(super) const HEADER_BYTES: usize = 68;
const METADATA: u64 = 0;
const CONSTANTS: u64 = 1;
/// A flag in the header's last byte: integers have a variable length.
const HAS_SHORT_NUMBERS: u8 = 1;

pub(super) struct Header {
    pub major_version: u16,
    /// The chunk's size in bytes, header included. It is 0 while the chunk is being written.
    pub size: u64,
    metadata_offset: u64,
    /// In nanoseconds since 1970.
    pub start: i64,
    /// In nanoseconds.
    pub duration: i64,
    start_ticks: i64,
    ticks_per_second: i64,
    has_short_numbers: bool,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = bytes
            .get(..HEADER_BYTES)
            .filter(|bytes| bytes.starts_with(MAGIC))?;
        let number = |at: usize| {
            bytes[at..]
                .first_chunk()
                .map(|&bytes| u64::from_be_bytes(bytes))
        };
        Some(Self {
            major_version: u16::from_be_bytes([bytes[4], bytes[5]]),
            size: number(8)?,
            metadata_offset: number(24)?,
            start: number(32)? as i64,
            duration: number(40)? as i64,
            start_ticks: number(48)? as i64,
            ticks_per_second: number(56)? as i64,
            has_short_numbers: bytes[HEADER_BYTES - 1] & HAS_SHORT_NUMBERS != 0,
        })
    }

    /// Whether the chunk goes on from one that ended at this time. If not, it is of another recording.
    pub fn follows(&self, end_of_last: i64) -> bool {
        const LONGEST_PAUSE_NANOSECONDS: u64 = 10_000_000;
        end_of_last.abs_diff(self.start) <= LONGEST_PAUSE_NANOSECONDS
    }

    pub fn end(&self) -> i64 {
        self.start.saturating_add(self.duration)
    }

    /// In nanoseconds since 1970.
    pub fn time_of(&self, ticks: u64) -> Option<i64> {
        let since_start = self.nanoseconds((ticks as i64).wrapping_sub(self.start_ticks))?;
        self.start.checked_add(since_start)
    }

    pub fn nanoseconds(&self, ticks: i64) -> Option<i64> {
        // Most recordings count in nanoseconds, and a division of 128 bits is slow.
        if self.ticks_per_second == 1_000_000_000 {
            return Some(ticks);
        }
        let scaled = i128::from(ticks) * 1_000_000_000;
        let nanoseconds = scaled.checked_div(self.ticks_per_second.into())?;
        nanoseconds.try_into().ok()
    }
}

/// A value that is not decoded yet.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub type_id: u64,
    cursor: Cursor<'a>,
    /// The key of a constant among those of its type. `None` for a value that is not a constant.
    pub key: Option<u64>,
}

pub(super) struct Chunk<'a> {
    pub types: Types,
    /// By type and key.
    constants: HashMap<(u64, u64), Cursor<'a>>,
    events: Cursor<'a>,
}

/// Takes the next event off `events`. An event starts with its size, which includes the size field itself.
fn next_event<'a>(events: &mut Cursor<'a>) -> Option<Value<'a>> {
    let size = usize::try_from({ *events }.number()?).ok()?;
    let mut cursor = Cursor(events.bytes(size)?);
    cursor.number()?;
    Some(Value {
        type_id: cursor.number()?,
        cursor,
        key: None,
    })
}

impl<'a> Chunk<'a> {
    /// `bytes` start with the header.
    pub fn read(header: &Header, bytes: &'a [u8]) -> Option<Self> {
        let at_metadata = bytes
            .get(usize::try_from(header.metadata_offset).ok()?..)
            .filter(|_| header.has_short_numbers)?;
        let metadata =
            next_event(&mut Cursor(at_metadata)).filter(|event| event.type_id == METADATA)?;
        let mut chunk = Self {
            types: Types::read(metadata.cursor)?,
            constants: HashMap::new(),
            events: Cursor(bytes.get(HEADER_BYTES..)?),
        };
        let mut events = chunk.events;
        while !events.0.is_empty() {
            let event = next_event(&mut events)?;
            if event.type_id == CONSTANTS {
                chunk.find_constants(event.cursor)?;
            }
        }
        Some(chunk)
    }

    fn find_constants(&mut self, mut cursor: Cursor<'a>) -> Option<()> {
        for _ in ["start", "duration", "distance to the previous"] {
            cursor.number()?;
        }
        cursor.byte()?;
        for _ in 0..cursor.count()? {
            let type_id = cursor.number()?;
            for _ in 0..cursor.count()? {
                let key = cursor.number()?;
                self.constants.insert((type_id, key), cursor);
                self.types.skip_value(type_id, &mut cursor, 0)?;
            }
        }
        Some(())
    }

    pub fn events(&self) -> impl Iterator<Item = Value<'a>> {
        let mut events = self.events;
        std::iter::from_fn(move || next_event(&mut events))
    }

    /// The events of the types that `meaning_of` knows by their names, each with that meaning.
    pub fn events_known<T: Copy>(
        &self,
        meaning_of: impl Fn(&str) -> Option<T>,
    ) -> impl Iterator<Item = (T, Value<'a>)> {
        let types = self.types.0.iter();
        let known: HashMap<_, _> = types
            .filter_map(|(&id, declared)| Some((id, meaning_of(&declared.name)?)))
            .collect();
        self.events()
            .filter_map(move |event| Some((*known.get(&event.type_id)?, event)))
    }

    /// The events of one type.
    pub fn events_named(&self, name: &str) -> impl Iterator<Item = Value<'a>> {
        let mut types = self.types.0.iter();
        let id = types.find_map(|(&id, declared)| (declared.name == name).then_some(id));
        self.events().filter(move |event| Some(event.type_id) == id)
    }

    fn find_field(&self, value: Value<'a>, name: &str) -> Option<(&Field, Cursor<'a>)> {
        let mut cursor = value.cursor;
        for field in &self.types.0.get(&value.type_id)?.fields {
            if field.name == name {
                return Some((field, cursor));
            }
            self.types.skip_field(field, &mut cursor, 0)?;
        }
        None
    }

    fn constant(&self, type_id: u64, key: u64) -> Option<Value<'a>> {
        Some(Value {
            type_id,
            cursor: *self.constants.get(&(type_id, key))?,
            key: Some(key),
        })
    }

    /// `None` also for a constant that is null.
    pub fn field(&self, value: Value<'a>, name: &str) -> Option<Value<'a>> {
        let (field, mut cursor) = self
            .find_field(value, name)
            .filter(|(field, _)| !field.is_array)?;
        let type_id = field.type_id;
        if field.is_constant {
            self.constant(type_id, cursor.number()?)
        } else {
            Some(Value {
                type_id,
                cursor,
                key: None,
            })
        }
    }

    /// The items of a field that is an array of values.
    pub fn items(&self, value: Value<'a>, name: &str) -> Option<Vec<Value<'a>>> {
        let (field, mut cursor) = self
            .find_field(value, name)
            .filter(|(field, _)| field.is_array && !field.is_constant)?;
        let mut items = Vec::new();
        for _ in 0..cursor.count()? {
            items.push(Value {
                type_id: field.type_id,
                cursor,
                key: None,
            });
            self.types.skip_value(field.type_id, &mut cursor, 0)?;
        }
        Some(items)
    }

    pub fn number(&self, value: Value<'a>, name: &str) -> Option<u64> {
        let Value {
            type_id,
            mut cursor,
            ..
        } = self.field(value, name)?;
        match self.types.0.get(&type_id)?.encoding {
            Encoding::Number => cursor.number(),
            Encoding::Bytes(1) => cursor.byte().map(u64::from),
            _ => None,
        }
    }

    pub fn float(&self, value: Value<'a>, name: &str) -> Option<f64> {
        let mut value = self.field(value, name)?;
        (self.types.0.get(&value.type_id)?.encoding == Encoding::Bytes(4)).then_some(())?;
        Some(f32::from_be_bytes(*value.cursor.bytes(4)?.first_chunk()?).into())
    }

    /// When an event started, in nanoseconds since 1970.
    pub fn start_of(&self, header: &Header, event: Value<'a>) -> Option<i64> {
        header.time_of(self.number(event, "startTime")?)
    }

    /// From the start of an event to its end.
    pub fn range_of(&self, header: &Header, event: Value<'a>) -> Option<TimeRange> {
        let from = self.start_of(header, event)?;
        let length = header.nanoseconds(self.number(event, "duration")? as i64)?;
        Some(TimeRange {
            from,
            to: from.checked_add(length.max(0))?,
        })
    }

    /// A string, or the one in a symbol.
    pub fn text(&self, value: Value<'a>, name: &str) -> Option<String> {
        let value = self.field(value, name)?;
        let mut string = self.field(value, "string").unwrap_or(value);
        (self.types.0.get(&string.type_id)?.encoding == Encoding::Text).then_some(())?;
        let text = match string.cursor.text()? {
            Text::Constant(key) => self.constant(string.type_id, key)?.cursor.text()?,
            text => text,
        };
        match text {
            Text::Literal(text) => Some(text),
            Text::Constant(_) => None,
        }
    }
}
