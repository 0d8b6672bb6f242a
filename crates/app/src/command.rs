//! All that the user can ask of the workspace.

use crate::host::DroppedFile;
use crate::settings::{Room, Settings};
use crate::view::Change;
use profscope_protocol::{Export, Redact, SourceLine, TableQuery};
use std::rc::Rc;
use web_sys::File;
use yew::Callback;

pub type Dispatch = Callback<Command>;

/// A menu or a dialog. One is open at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    View,
    Compare,
    Export,
    /// The ways to hide the selected function.
    Hide,
    Facts,
    Shortcuts,
    Licences,
}

/// Profiles are named by their ids; where none is named, the current one is meant.
#[derive(Clone)]
pub enum Command {
    PickProfiles,
    OpenFiles(Vec<File>),
    /// Profiles, or source files while the Source view is shown.
    Dropped(Rc<Vec<DroppedFile>>),
    OpenText(String),
    /// An example, and the one that is its baseline.
    OpenExample(&'static str, Option<&'static str>),
    FollowLink,
    Show(u32),
    Close(u32),
    ReadAgain(u32),
    Merge(Vec<u32>),
    Compare {
        profile: u32,
        baseline: Option<u32>,
    },
    DismissOffer,
    DismissMessage(usize),
    Fail(String),

    Change(Change),
    /// Selects a function as a step that Back undoes.
    Visit(u32),
    /// The same, and shows this line of it.
    VisitLine(u32, SourceLine),
    /// Returns to a profile and its selection.
    Retrace(u32, Option<u32>),
    OpenHottestPath,
    PickSources {
        folder: bool,
    },
    AddSources(Rc<Vec<DroppedFile>>),
    /// A file of the profile, and its text.
    GiveSource(u32, File),

    /// What to save, and the end of the file's name.
    Save(Export, String),
    SaveReport,
    CopyTable(TableQuery),
    CopyLink,
    CopyName(String),
    Redact(Option<Redact>),
    IncludeSource(bool),

    Panel(Option<Panel>),
    Settings(Settings),
    Room(Room),
}

impl From<Change> for Command {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}
