//! All that the user can ask of the workspace.

use crate::files::FileHandle;
use crate::settings::{PaneLayout, Settings};
use crate::view_state::ViewChange;
use profscope_protocol::{Export, Inlining, Key, Redact, SourceFile, Syntax, TableQuery};
use std::rc::Rc;
use yew::Callback;

pub type Dispatch = Callback<Command>;

/// An entry of the browser's history.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HistoryEntry {
    /// The entry at which the page loaded has 0, and each later one has one more.
    pub number: usize,
    /// The part of the address from `#` on, which may be empty.
    pub fragment: String,
}

/// A menu or a dialog. One is open at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    ViewMenu,
    CompareMenu,
    ExportMenu,
    /// The ways to hide the selected function.
    Hide,
    /// The packages and paths that count as own code.
    OwnCode,
    Facts,
    Shortcuts,
    Licences,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourcePicker {
    Files,
    Folder,
}

/// Profiles are named by their ids; where none is named, the current one is meant.
#[derive(Clone)]
pub enum Command {
    PickProfiles,
    OpenFiles(Vec<FileHandle>),
    /// Profiles, or source files while the Source view is shown.
    Dropped(Vec<FileHandle>),
    /// Pasted text, made into a file.
    OpenPasted(FileHandle),
    /// An example, and the one that is its baseline.
    OpenExample(&'static str, Option<&'static str>),
    /// Follows a link, given as the part of the address from `#` on.
    FollowLink(String),
    Show(u32),
    Close(u32),
    ReadAgain(u32),
    /// Tries again to fetch the worker's module, for the profiles that lack it.
    RetryModules,
    Merge(Vec<u32>),
    /// Gives each file of a series a tab of its own.
    Separate(u32),
    Compare {
        profile: u32,
        baseline: Option<u32>,
    },
    DismissOffer,
    DismissMessage(usize),
    Fail(String),

    ChangeView(ViewChange),
    /// A change that adds no step for Back: one that the user did not ask for, or the second half of a double click.
    AmendStep(ViewChange),
    /// Selects a function as a step of its own. Moving through a table makes one step of many selections.
    Visit(Key),
    /// Like `Visit`, with another change in the same step.
    VisitAnd(Key, ViewChange),
    /// Back or Forward has led to this entry.
    Retrace(HistoryEntry),
    /// Back or Forward has led to an entry whose steps are lost, as after a reload. The text is the entry's fragment.
    RestartSteps(String),
    OpenHottestPath,
    PickSources(SourcePicker),
    PickCompanionFolder,
    /// All files of a folder, among which the profile finds its executables.
    AddCompanionFolder(Vec<FileHandle>),
    DismissWantedFiles,
    Inlining(Inlining),
    Syntax(Syntax),
    AddSources(Vec<FileHandle>),
    /// Uses the user's file as the text of this source file of the profile.
    GiveSource(SourceFile, Rc<FileHandle>),
    /// The user's answer to which of their files this source file is. `None` means none of them.
    ChooseSource(SourceFile, Option<Rc<FileHandle>>),

    /// What to save, and the end of the file's name.
    Save(Export, String),
    SaveReport,
    CopyTable(TableQuery),
    CopyLink,
    CopyName(String),
    Redact(Option<Redact>),
    IncludeSource(bool),
    IncludeDisassembly(bool),

    Panel(Option<Panel>),
    Settings(Settings),
    PaneLayout(PaneLayout),
}

impl Command {
    /// A double click is one step of Back, which its first click may have made already by selecting a function.
    pub fn of_double_click(change: ViewChange, has_made_step: bool) -> Self {
        if has_made_step {
            Self::AmendStep(change)
        } else {
            Self::ChangeView(change)
        }
    }
}

impl From<ViewChange> for Command {
    fn from(change: ViewChange) -> Self {
        Self::ChangeView(change)
    }
}
