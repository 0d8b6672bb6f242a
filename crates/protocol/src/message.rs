//! What is posted between the page and a worker. The typed part travels as postcard bytes, which takes little code.

use crate::{Answer, Export, Lens, Opening, ProfileInfo, Question, Redact, Renumbering};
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
    pub payload: J,
    /// The size of the worker's memory.
    pub wasm_bytes: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The payload is an array of files. A profile that is open stays so, unless they can be read.
    OpenFiles(Opening),
    /// The payload is the bytes of [`Export::Report`].
    OpenReport,
    Ask(Lens, Question),
    AsBaseline,
    /// The payload is what [`Request::AsBaseline`] gave, or nothing.
    SetBaseline,
    /// Gives a source file its text, or takes that away.
    SetSource(u32, Option<String>),
    Export(Lens, Export, Option<Redact>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    /// From 0 to 1. Another response follows.
    Progress(f32),
    Opened(Opened),
    Answer(Answer),
    ProfileInfo(ProfileInfo),
    /// The payload is the bytes.
    Bytes {
        note: Option<String>,
    },
    Done,
    Failed(Failure),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opened {
    pub info: ProfileInfo,
    /// The files that the profile is the sum of.
    pub names: Vec<String>,
    pub rejected: Vec<Rejected>,
    /// If it takes the place of a profile that the worker had.
    pub renumbering: Option<Renumbering>,
}

/// A file that was left out of a merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
    pub name: String,
    pub failure: Failure,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub kind: FailureKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    Invalid,
    /// A `gmon.out` came without the executable that wrote it.
    NeedsExecutable,
    /// An executable or another companion came without a profile that has a use for it.
    NeedsProfile,
    /// Text that shows no sign of any profiler, and may be source code.
    OtherText,
    /// A picture, an object file or the like.
    OtherFile,
    /// A zip or tar file, which the page has unpacked and then opens like a folder.
    Archive,
    /// The worker is gone, and its profile with it.
    Died,
    /// A module that the worker needs could not be fetched. Another try may succeed.
    ModuleMissing,
}

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            kind: FailureKind::Invalid,
        }
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
