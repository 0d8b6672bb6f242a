//! What is posted between the page and a worker. The typed part travels as postcard bytes, which takes little code.

use crate::{Answer, Export, Lens, Opening, ProfileInfo, Question, Redact, RunChoice};
use profscope_plan::Inspection;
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
    /// Files, or a byte array that may be large.
    pub payload: J,
    /// The size of the worker's memory.
    pub wasm_bytes: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Asks what each file holds. The strings are the files' paths, and the payload is an array of the files.
    Inspect(Vec<String>),
    /// The payload is an array of files. A worker holds one profile for life, so a later request repeats the profile's
    /// files and changes only the companions. If that request fails, the profile stays as it was.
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
    /// The share that has been read, from 0 to 1. Another response follows.
    Progress(f32),
    Inspections(Vec<Inspection>),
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
    /// The runs that a series opens on.
    pub suggested_runs: Option<RunChoice>,
    /// The files that the profile is the sum of.
    pub names: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// Empty for a profile that takes no companions at all.
    pub unused: Vec<UnusedCompanion>,
}

/// A profile that could not be read or added to the sum.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub name: String,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnusedCompanion {
    pub path: String,
    /// Why the file does not fit the profile. `None` if the profile names no file of its name or build id.
    pub refusal: Option<String>,
}

impl UnusedCompanion {
    /// What to tell the user where there is no refusal.
    pub const NOT_NEEDED: &str =
        "The profile has no use for it: it names no file of that name or build id.";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub kind: FailureKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    Invalid,
    /// The worker is gone, and its profile with it.
    Died,
    /// The worker's module could not be fetched. Another try may succeed.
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
