//! All of a pprof file but its samples, which refer to these tables wherever in the file they stand.
//!
//! Go writes the string table last, so its file has no names when it is cut off, and is refused.

use hashbrown::HashMap;
use profscope_model::{Error, ErrorKind, Result, limits};
use profscope_pprof_messages::{Function, Location, Mapping, ValueType, field};
use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};
use std::borrow::Cow;

/// A decoded message is many times its size on disk. This leaves room for the deepest stack allowed.
const LARGEST_MESSAGE: usize = 8 << 20;
const MOST_COMMENTS: usize = 100;

pub(super) enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

/// The fields of the outermost message. `rest` is not empty at the end if the file is cut off or damaged.
pub(super) struct Fields<'a> {
    pub rest: &'a [u8],
}

impl<'a> Iterator for Fields<'a> {
    type Item = (u32, Value<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.rest;
        let (field, kind) = decode_key(&mut rest).ok()?;
        let number = decode_varint(&mut rest).ok()?;
        let value = match kind {
            WireType::Varint => Value::Number(number),
            WireType::LengthDelimited => {
                Value::Bytes(rest.split_off(..usize::try_from(number).ok()?)?)
            }
            _ => return None,
        };
        self.rest = rest;
        Some((field, value))
    }
}

pub(super) fn broken(what: &str) -> Error {
    Error::new(format!(
        "This pprof file is cut off or damaged: {what}. Copy it again, as a binary file."
    ))
}

pub(super) fn without_function_ids() -> Error {
    Error::new(
        "The functions of this pprof file have no ids, so no stack can name them. That is a fault of the program \
         that wrote it. Have it write another format, such as folded stacks.",
    )
}

pub(super) fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M> {
    if bytes.len() > LARGEST_MESSAGE {
        let message =
            "This pprof file has a record of more than 8 MiB, which is Profscope's limit.";
        return Err(Error::of_kind(ErrorKind::PastLimit, message));
    }
    M::decode(bytes).map_err(|_| broken("a record cannot be decoded"))
}

#[derive(Default)]
pub(super) struct Tables<'a> {
    strings: Vec<&'a [u8]>,
    pub sample_types: Vec<ValueType>,
    pub mappings: HashMap<u64, Mapping>,
    pub locations: HashMap<u64, Location>,
    pub functions: HashMap<u64, Function>,
    pub comments: Vec<u64>,
    pub period_type: ValueType,
    pub period: u64,
    pub time_nanos: u64,
    pub duration_nanos: u64,
    pub default_sample_type: u64,
    pub drop_frames: u64,
    pub keep_frames: u64,
    pub is_cut_off: bool,
}

impl<'a> Tables<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut tables = Self::default();
        let mut fields = Fields { rest: bytes };
        let mut lines = 0;
        let mut empty_strings = 0;
        let mut repeats_ids = false;
        let mut lacks_function_ids = false;
        for field in &mut fields {
            match field {
                (field::SAMPLE_TYPE, Value::Bytes(bytes)) => {
                    tables.sample_types.push(decode(bytes)?)
                }
                (field::MAPPING, Value::Bytes(bytes)) => {
                    let mapping: Mapping = decode(bytes)?;
                    tables.mappings.insert(mapping.id, mapping);
                }
                (field::LOCATION, Value::Bytes(bytes)) => {
                    let location: Location = decode(bytes)?;
                    lines += location.lines.len().max(1) as u64;
                    repeats_ids |= tables.locations.insert(location.id, location).is_some();
                }
                (field::FUNCTION, Value::Bytes(bytes)) => {
                    let function: Function = decode(bytes)?;
                    let id = function.id;
                    lacks_function_ids |=
                        tables.functions.insert(id, function).is_some() && id == 0;
                }
                (field::STRING, Value::Bytes(bytes)) => {
                    empty_strings += usize::from(bytes.is_empty());
                    tables.strings.push(bytes);
                }
                (field::DROP_FRAMES, Value::Number(text)) => tables.drop_frames = text,
                (field::KEEP_FRAMES, Value::Number(text)) => tables.keep_frames = text,
                (field::TIME_NANOS, Value::Number(nanos)) => tables.time_nanos = nanos,
                (field::DURATION_NANOS, Value::Number(nanos)) => tables.duration_nanos = nanos,
                (field::PERIOD_TYPE, Value::Bytes(bytes)) => tables.period_type = decode(bytes)?,
                (field::PERIOD, Value::Number(period)) => tables.period = period,
                (field::COMMENT, Value::Number(text)) => tables.comments.push(text),
                (field::COMMENT, Value::Bytes(mut packed)) => {
                    tables.comments.extend(
                        std::iter::from_fn(|| decode_varint(&mut packed).ok()).take(MOST_COMMENTS),
                    );
                }
                (field::DEFAULT_SAMPLE_TYPE, Value::Number(text)) => {
                    tables.default_sample_type = text
                }
                _ => {}
            }
            tables.comments.truncate(MOST_COMMENTS);
            limits::EVENTS.check(tables.sample_types.len() as u64)?;
            limits::FRAMES.check(lines)?;
            // A function has up to three texts of its own.
            limits::FUNCTIONS.check(
                tables
                    .functions
                    .len()
                    .max(tables.mappings.len())
                    .max(tables.strings.len() / 4) as u64,
            )?;
        }
        // Two profiles in one file (`cat a.pb.gz b.pb.gz`) are refused, as pprof refuses them. The sign is that each
        // starts its strings with an empty one, and repeats location ids or sample types.
        let repeats_types = tables
            .sample_types
            .iter()
            .skip(1)
            .any(|kind| tables.sample_types[0] == *kind);
        if empty_strings > 1 && (repeats_ids || repeats_types) {
            return Err(Error::new(
                "This file holds two pprof profiles or more, one after the other. \
                 Give them as separate files, which Profscope can add up.",
            ));
        }
        if lacks_function_ids {
            return Err(without_function_ids());
        }
        tables.is_cut_off = !fields.rest.trim_ascii().is_empty();
        Ok(tables)
    }

    pub fn text(&self, index: u64) -> Result<Cow<'a, str>> {
        let text = usize::try_from(index)
            .ok()
            .and_then(|index| self.strings.get(index));
        text.map(|text| String::from_utf8_lossy(text))
            .ok_or_else(|| broken("some of its names are missing"))
    }
}
