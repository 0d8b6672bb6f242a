//! What goes into the workspace, and what comes out. An effect that has an outcome names the event that reports it.

use super::{Baseline, Companions, Handover, InfoKey, Origin};
use crate::command::{Command, HistoryEntry, SourcePicker};
use crate::files::FileHandle;
use crate::question::GetSelected;
use crate::settings::Settings;
use crate::sources::SourceChoices;
use profscope_protocol::{Export, Failure, Inspection, Key, Lens, Opened, ProfileInfo, Redact};
use std::rc::Rc;

/// Identifies a worker. No id is used twice, so the events of a worker that has ended match no profile and are ignored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WorkerId(pub(super) u32);

/// Work for the runner.
#[derive(Debug, PartialEq)]
pub enum Effect {
    PickProfiles,
    PickSources(SourcePicker),
    PickCompanionFolder,
    /// Gives [`PageEvent::Fetched`].
    Fetch {
        profile: u32,
        file: RemoteFile,
    },
    /// Gives [`PageEvent::Unpacked`].
    Unpack {
        profile: u32,
        archive: FileHandle,
    },
    /// Gives [`PageEvent::Licences`].
    FetchLicences,

    /// Starts the worker, and asks it what these files hold. Gives [`PageEvent::Inspected`].
    Inspect {
        worker: WorkerId,
        files: Vec<FileHandle>,
    },
    /// Has the worker open a profile, and starts the worker first if it is new. A worker that already holds the profile
    /// names its addresses again with the companions. Gives [`PageEvent::Progress`], then [`PageEvent::Read`].
    Read {
        worker: WorkerId,
        origin: Origin,
        companions: Companions,
    },
    EndWorker(WorkerId),
    /// Gives [`PageEvent::Compared`]. Without a baseline it ends the comparison.
    Compare {
        worker: WorkerId,
        baseline: Option<BaselineWorker>,
    },
    /// Gives [`PageEvent::InfoArrived`].
    AskForInfo {
        worker: WorkerId,
        lens: Lens,
    },
    /// Gives [`PageEvent::LinkRead`].
    ReadLink {
        worker: WorkerId,
        lens: Lens,
        parameters: String,
    },
    /// Gives [`PageEvent::HottestPath`].
    FindHottestPath {
        worker: WorkerId,
        lens: Lens,
        bottom_up: bool,
    },
    /// Gives the worker the text of one of the profile's files, or takes it away. Gives [`PageEvent::SourceSent`].
    SendSource {
        worker: WorkerId,
        file: u32,
        source: Option<FileHandle>,
    },
    /// Gives [`PageEvent::Exported`].
    Export(Box<ExportJob>),

    /// Gives [`PageEvent::Copied`].
    CopyName(String),
    /// Copies the page's address with these parameters, once the worker has put names in the place of their keys.
    /// Gives [`PageEvent::Copied`].
    CopyLink {
        worker: WorkerId,
        lens: Lens,
        parameters: String,
    },
    /// Gives [`PageEvent::ToastExpired`], unless it is started again before that.
    StartToastTimer,
    SaveSettings(Settings),

    /// Answers a [`PageEvent::Handover`] with its errors, if it had any.
    AnswerEmbedder(Vec<String>),
    /// Gives [`PageEvent::SelectionTold`].
    TellSelection {
        worker: WorkerId,
        lens: Lens,
        question: GetSelected,
    },

    /// Overwrites the browser's present history entry.
    ReplaceHistory(HistoryEntry),
    /// Adds an entry with this number. Gives [`PageEvent::HistoryPushed`] before any other event.
    PushHistory(usize),
}

pub enum PageEvent {
    Command(Command),
    Handover(Handover),
    SelectionTold,
    Fetched {
        profile: u32,
        outcome: Result<FileHandle, String>,
    },
    Unpacked {
        profile: u32,
        outcome: Result<Vec<FileHandle>, String>,
    },
    Licences(String),

    Inspected {
        worker: WorkerId,
        outcome: Result<Vec<Inspection>, Failure>,
    },
    /// `share` is from 0 to 1.
    Progress {
        worker: WorkerId,
        share: f32,
    },
    Read {
        worker: WorkerId,
        outcome: Result<Opened, Failure>,
    },
    /// May come at any time.
    WorkerDied {
        worker: WorkerId,
        cause: String,
    },
    Compared {
        worker: WorkerId,
        baseline: Option<Baseline>,
        outcome: Result<ProfileInfo, Failure>,
    },
    InfoArrived {
        worker: WorkerId,
        key: InfoKey,
        outcome: Result<ProfileInfo, Failure>,
    },
    /// The outcome holds the link's parameters, with keys in place of the names and numbers.
    LinkRead {
        worker: WorkerId,
        outcome: Result<String, Failure>,
    },
    HottestPath {
        worker: WorkerId,
        outcome: Result<Vec<Key>, Failure>,
    },
    SourceSent {
        worker: WorkerId,
        outcome: Result<(), String>,
    },
    /// A success may come with a note on what was estimated or left out.
    Exported {
        worker: WorkerId,
        destination: Destination,
        outcome: Result<Option<String>, String>,
    },

    Copied {
        kind: CopyKind,
        text: String,
        outcome: Result<(), String>,
    },
    ToastExpired,
    /// The browser may not accept the entry: browsers refuse entries that are pushed too fast.
    HistoryPushed {
        is_accepted: bool,
    },
}

#[derive(Debug, PartialEq)]
pub enum RemoteFile {
    Example(String),
    /// A file that a link names by its path on this host.
    Link(String),
}

#[derive(Debug, PartialEq)]
pub struct BaselineWorker {
    pub worker: WorkerId,
    pub baseline: Baseline,
}

#[derive(Debug, PartialEq)]
pub struct ExportJob {
    pub worker: WorkerId,
    pub lens: Lens,
    pub export: Export,
    pub redact: Option<Redact>,
    pub destination: Destination,
    /// This field and `sources` are needed only for a report that includes source.
    pub source_choices: Rc<SourceChoices>,
    pub sources: Rc<Vec<Rc<FileHandle>>>,
}

#[derive(Debug, PartialEq)]
pub enum Destination {
    Download {
        name: String,
    },
    /// `parameters` are those of a link, and say how the report opens.
    Report {
        name: String,
        parameters: String,
    },
    Clipboard,
}

#[derive(Debug, Clone, Copy)]
pub enum CopyKind {
    Link,
    Name,
}
