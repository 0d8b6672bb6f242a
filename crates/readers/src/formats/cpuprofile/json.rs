//! The JSON of a `.cpuprofile`: the DevTools protocol's `Profiler.Profile`, or the nested form before 2016.

use crate::formats::json::find_key;
use memchr::memmem;
use profscope_model::profile::Builder;
use profscope_model::{Error, Result};
use serde::Deserialize;
use serde::de::{self, value::MapAccessDeserializer};

/// A recording is one object, and lies in at most two others.
const MOST_OPEN_OBJECTS: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::formats) struct Recording {
    pub nodes: Vec<Node>,
    /// The root of the nested form, whose start and end are in seconds.
    pub head: Option<Node>,
    pub start_time: f64,
    pub end_time: f64,
    pub samples: Vec<u64>,
    pub time_deltas: Vec<f64>,
    pub timestamps: Vec<f64>,
    /// The protocol's answer to `Profiler.stop` wraps the recording in `profile`, and a whole message wraps that.
    #[serde(alias = "result", alias = "params")]
    profile: Option<Box<Recording>>,
}

/// The nested form has the fields of a call frame in the node itself, so one type serves for both.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::formats) struct Node {
    pub id: u64,
    pub parent: Option<u64>,
    pub children: Vec<Child>,
    pub hit_count: u32,
    pub position_ticks: Vec<Ticks>,
    pub call_frame: Option<Box<Node>>,
    pub function_name: String,
    pub url: String,
    pub line_number: Option<i32>,
    pub column_number: Option<i32>,
}

impl Node {
    /// What holds the function's name and place, in either form.
    pub fn call(&self) -> &Node {
        self.call_frame.as_deref().unwrap_or(self)
    }
}

#[derive(Deserialize)]
pub(in crate::formats) struct Ticks {
    pub line: i32,
    pub ticks: u32,
}

pub(in crate::formats) enum Child {
    Id(u64),
    Nested(Box<Node>),
}

impl<'de> Deserialize<'de> for Child {
    fn deserialize<D: de::Deserializer<'de>>(
        deserializer: D,
    ) -> std::result::Result<Self, D::Error> {
        struct ChildVisitor;

        impl<'de> de::Visitor<'de> for ChildVisitor {
            type Value = Child;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a node or its id")
            }

            fn visit_u64<E>(self, id: u64) -> std::result::Result<Child, E> {
                Ok(Child::Id(id))
            }

            fn visit_map<A: de::MapAccess<'de>>(
                self,
                map: A,
            ) -> std::result::Result<Child, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(Child::Nested)
            }
        }

        deserializer.deserialize_any(ChildVisitor)
    }
}

/// Where the first object with a key starts.
pub(super) fn start(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'{', bytes)
        .find(|&at| bytes[at + 1..].trim_ascii_start().starts_with(b"\""))
}

/// The text around the JSON is skipped.
pub(super) fn parse(mut bytes: Vec<u8>, out: &mut Builder) -> Result<Recording> {
    let start = start(&bytes).unwrap_or(0);
    out.line = 1;
    skip_lines(&bytes[..start], out);
    let (recording, length) = match first_value(&bytes[start..]) {
        // The nodes come first, and hold counts of their own.
        Err(error) if error.is_eof() => {
            let samples = find_key(&bytes[start..], "samples")
                .ok_or_else(|| Error::new("This .cpuprofile is cut off before its samples. Save or copy it again."))?;
            bytes.truncate(start + samples);
            bytes.extend_from_slice(b"\"samples\":[]");
            // Reading ends with the outermost object, so a brace too many does no harm.
            bytes.extend([b'}'; MOST_OPEN_OBJECTS]);
            out.warn_file_incomplete(
                "The file is cut off within its samples. This shows the counts that its functions hold.",
            );
            first_value(&bytes[start..]).inspect(|&(_, length)| bytes.truncate(start + length))
        }
        result => result,
    }
    .map_err(|error| {
        // serde_json has no code for this error, only its text.
        let message = if error.to_string().starts_with("recursion limit") {
"This .cpuprofile is in the old, nested form, which Profscope reads only to a depth of 60 calls.".into()
} else {
let column = error.column();
format!("This .cpuprofile is damaged at column {column}. Save or copy it again.") };
        Error::new(message).at(out.line + (error.line() as u64).saturating_sub(1))
    })?;
    let (json, after) = bytes[start..].split_at(length);
    out.line += memchr::memchr_iter(b'\n', json).count() as u64;
    if memmem::find(after, b"\"callFrame\"").is_some() {
        out.warn_incomplete("A second profile follows the first, and was left out.");
    }
    skip_lines(after, out);
    out.line = 0;
    Ok(recording)
}

fn first_value(bytes: &[u8]) -> serde_json::Result<(Recording, usize)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<Recording>();
    let mut recording = values.next().transpose()?.unwrap_or_default();
    while let Some(inner) = recording.profile.take() {
        recording = *inner;
    }
    Ok((recording, values.byte_offset()))
}

fn skip_lines(text: &[u8], out: &mut Builder) {
    for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
        out.line += u64::from(index > 0);
        out.skip(String::from_utf8_lossy(line).trim_start_matches(['>', ' ']));
    }
}
