//! The JSON of a `.cpuprofile`: the DevTools protocol's `Profiler.Profile`, or the nested form before 2016.

use super::packed::{Numbers, Starts};
use crate::common::json::{Stream, TOO_DEEP};
use memchr::memmem;
use profscope_model::profile::Builder;
use profscope_model::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::{self, value::MapAccessDeserializer};
use std::io::BufRead;

/// The protocol's answer to `Profiler.stop` wraps the recording in `profile`, and a whole message wraps that.
/// This leaves room for a tool that logs the message within its own.
const MOST_WRAPPERS: usize = 8;

/// Serde deserialises the small recordings inside Chrome traces. A `.cpuprofile` file is streamed by [`parse`].
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::formats) struct Recording {
    pub nodes: Vec<Node>,
    /// The root of the nested form, whose start and end are in seconds.
    pub head: Option<Node>,
    pub start_time: f64,
    pub end_time: f64,
    /// The id of each sample's node.
    pub samples: Numbers,
    #[serde(rename = "timeDeltas")]
    pub starts: Starts,
    /// What the nested form has in place of deltas.
    pub timestamps: Vec<f64>,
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
pub(super) fn parse(input: &mut dyn BufRead, out: &mut Builder) -> Result<Recording> {
    let mut stream = Stream::open_at(start, input, ".cpuprofile", out)?;
    let mut reading = Reading::default();
    match reading.object(&mut stream, MOST_WRAPPERS) {
        Ok(()) => {
            if stream.skip_rest(|text| memmem::find(text, b"\"callFrame\"").is_some(), out)? {
                out.warn_file_incomplete("A second profile follows the first, and was left out.");
            }
            Ok(reading.recording)
        }
        // The nodes come before the samples and have hit counts of their own, so a cut here still leaves a profile.
        Err(_) if stream.is_cut_off && reading.is_past_nodes => {
            out.warn_file_incomplete(
                "The file is cut off within its samples. This shows the counts that its functions hold.",
            );
            Ok(Recording {
                samples: Numbers::default(),
                ..reading.recording
            })
        }
        Err(_) if stream.is_cut_off => Err(Error::new(
            "This .cpuprofile is cut off before its samples. Save or copy it again.",
        )),
        Err(error) if error.kind == ErrorKind::PastLimit || error.line.is_none() => Err(error),
        Err(error) => {
            let message = if error.message.contains(TOO_DEEP) {
                "This .cpuprofile is in the old, nested form, which Profscope reads only to a depth of 60 calls.".into()
            } else {
                let column = stream.current_column();
                format!("This .cpuprofile is damaged at column {column}. Save or copy it again.")
            };
            Err(Error { message, ..error })
        }
    }
}

#[derive(Default)]
struct Reading {
    recording: Recording,
    /// The samples have begun, and the nodes before them are whole.
    is_past_nodes: bool,
}

impl Reading {
    fn object(&mut self, stream: &mut Stream, wrappers_left: usize) -> Result<()> {
        let mut is_wrapper = false;
        stream.each_member(|stream, key| {
            let recording = &mut self.recording;
            match key {
                _ if is_wrapper => stream.skip(),
                "profile" | "result" | "params"
                    if wrappers_left > 0 && stream.peek()? == Some(b'{') =>
                {
                    is_wrapper = true;
                    *self = Self::default();
                    self.object(stream, wrappers_left - 1)
                }
                "samples" if !recording.samples.is_empty() => {
                    Err(stream.damaged("it has two lists of samples"))
                }
                "timeDeltas" if recording.starts.count() > 0 => {
                    Err(stream.damaged("it has two lists of times"))
                }
                "nodes" => stream
                    .each_element(|stream| stream.value().map(|node| recording.nodes.push(node))),
                "head" => stream.value().map(|head| recording.head = head),
                "startTime" => stream.value().map(|time| recording.start_time = time),
                "endTime" => stream.value().map(|time| recording.end_time = time),
                "samples" => {
                    self.is_past_nodes = !recording.nodes.is_empty() || recording.head.is_some();
                    // A negative or fractional number becomes `u64::MAX`, an id that no node has.
                    let id_of = |number: f64| {
                        Some(number as u64)
                            .filter(|&id| id as f64 == number)
                            .unwrap_or(u64::MAX)
                    };
                    stream.each_number(|number| recording.samples.push(id_of(number)))
                }
                "timeDeltas" => stream.each_number(|delta| recording.starts.push_delta(delta)),
                "timestamps" => stream.each_number(|time| recording.timestamps.push(time)),
                _ => stream.skip(),
            }
        })
    }
}
