//! What is posted between the page and a worker. The typed part travels as postcard bytes, which takes little code.

use crate::{Answer, Export, Lens, Question, Redact, Summary};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Starts the message of the exception that a panic in the worker becomes.
pub const PANIC_MARK: &str = "Profscope panicked: ";

/// The posted object. `J` is a JavaScript value that is passed as it is.
#[derive(Serialize, Deserialize)]
pub struct Envelope<J> {
    /// A response has the id of its request.
    pub id: u32,
    /// An encoded [`Request`] or [`Response`].
    pub message: J,
    /// Files, or bytes that may be many.
    pub cargo: J,
    /// The size of the worker's memory.
    pub wasm_bytes: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The cargo is an array of files.
    OpenFiles,
    /// The cargo is the bytes of [`Export::Report`].
    OpenReport,
    Ask(Lens, Question),
    AsBaseline,
    /// The cargo is what [`Request::AsBaseline`] gave, or nothing.
    SetBaseline,
    AddSource(u32, String),
    Export(Lens, Export, Option<Redact>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    /// From 0 to 1. Another response follows.
    Progress(f32),
    Opened(Opened),
    Answer(Answer),
    Summary(Summary),
    /// The cargo is the bytes.
    Bytes {
        note: Option<String>,
    },
    Done,
    Failed(Failure),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub summary: Summary,
    /// The name of each file that was left out of a merge, and why.
    pub rejected: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub kind: FailureKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    Invalid,
    /// A `gmon.out` came without its executable.
    NeedsExecutable,
    /// An executable came without its `gmon.out`.
    NeedsGmon,
    /// The worker is gone, and its profile with it.
    Died,
}

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { message: message.into(), kind: FailureKind::Invalid }
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
