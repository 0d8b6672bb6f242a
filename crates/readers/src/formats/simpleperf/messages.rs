//! The records of a file, and those of their fields that a profile needs.

use profscope_model::{Error, Result, limits};
use prost::Message;

pub(super) fn broken() -> Error {
    Error::new("This simpleperf file is damaged or cut off. Copy it again, as a binary file.")
}

/// The records that are still to be read. Each comes after its length, and the length 0 ends them.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    pub rest: &'a [u8],
}

impl<'a> Records<'a> {
    pub fn next_record(&mut self) -> Result<Option<&'a [u8]>> {
        let (&length, rest) = self.rest.split_first_chunk().ok_or_else(broken)?;
        let length = u32::from_le_bytes(length);
        let (record, rest) = rest.split_at_checked(length as usize).ok_or_else(broken)?;
        limits::SIMPLEPERF_RECORD_BYTES.check(length.into())?;
        self.rest = rest;
        Ok((length > 0).then_some(record))
    }
}

/// A record as the first pass sees it. At most one field is set.
#[derive(Message)]
pub(super) struct Description {
    #[prost(message, optional, tag = "2")]
    pub losses: Option<Losses>,
    #[prost(message, optional, tag = "3")]
    pub file: Option<File>,
    #[prost(message, optional, tag = "4")]
    pub thread: Option<Thread>,
    #[prost(message, optional, tag = "5")]
    pub recording: Option<Recording>,
}

/// A record as the second pass sees it. At most one field is set.
#[derive(Message)]
pub(super) struct Measurement {
    #[prost(message, optional, tag = "1")]
    pub sample: Option<Sample>,
    #[prost(message, optional, tag = "6")]
    pub switch: Option<Switch>,
}

#[derive(Message)]
pub(super) struct Sample {
    /// In nanoseconds.
    #[prost(int64, tag = "1")]
    pub time: i64,
    #[prost(uint32, tag = "2")]
    pub thread: u32,
    /// From the innermost.
    #[prost(message, repeated, tag = "3")]
    pub calls: Vec<Call>,
    /// How often the event happened since the thread's previous sample of it.
    #[prost(int64, tag = "4")]
    pub period: i64,
    /// Into [`Recording::events`].
    #[prost(uint32, tag = "5")]
    pub event: u32,
}

#[derive(Message)]
pub(super) struct Call {
    #[prost(uint32, tag = "2")]
    pub file: u32,
    /// Into [`File::symbols`], or -1 for code without a name.
    #[prost(int32, tag = "3")]
    pub symbol: i32,
}

/// A thread got a CPU, or left it.
#[derive(Message)]
pub(super) struct Switch {
    #[prost(bool, tag = "1")]
    pub is_onto_cpu: bool,
    #[prost(int64, tag = "2")]
    pub time: i64,
    #[prost(uint32, tag = "3")]
    pub thread: u32,
}

#[derive(Message)]
pub(super) struct Losses {
    #[prost(uint64, tag = "2")]
    pub lost_samples: u64,
}

/// Texts are taken as bytes, because they need not be UTF-8: Linux may cut a thread's name within a character.
#[derive(Message)]
pub(super) struct File {
    #[prost(uint32, tag = "1")]
    pub id: u32,
    #[prost(bytes = "vec", tag = "2")]
    pub path: Vec<u8>,
    #[prost(bytes = "vec", repeated, tag = "3")]
    pub symbols: Vec<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Thread {
    #[prost(uint32, tag = "1")]
    pub id: u32,
    #[prost(uint32, tag = "2")]
    pub process: u32,
    #[prost(bytes = "vec", tag = "3")]
    pub name: Vec<u8>,
}

#[derive(Message)]
pub(super) struct Recording {
    #[prost(bytes = "vec", repeated, tag = "1")]
    pub events: Vec<Vec<u8>>,
    /// The name of the app's package, if an app was recorded.
    #[prost(bytes = "vec", tag = "2")]
    pub app: Vec<u8>,
    /// Whether the app is `debuggable` or `profileable`.
    #[prost(bytes = "vec", tag = "3")]
    pub app_type: Vec<u8>,
    #[prost(bytes = "vec", tag = "4")]
    pub api_level: Vec<u8>,
}
