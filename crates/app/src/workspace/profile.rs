//! One open profile: where it came from, how far it is read, and how it is looked at.

use super::WorkerId;
use super::companions::{Companions, Earlier};
use super::linked_view::LinkedView;
use crate::files::FileHandle;
use crate::positions::Positions;
use crate::sources::SourceChoices;
use crate::view_state::ViewState;
use profscope_protocol::{Against, Lens, ProfileInfo, Slice};
use std::cell::RefCell;
use std::rc::Rc;

/// Kept so that the profile can be read again.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// Files that have come together and are not yet inspected. Their tab goes to the first profile among them.
    Given(Vec<FileHandle>),
    /// Profiles, which are added up if they are several.
    Files(Vec<FileHandle>),
    /// By its index among the profiles of the saved report that this page is.
    Report(usize),
}

impl Origin {
    pub fn files(&self) -> Vec<FileHandle> {
        match self {
            Self::Given(files) | Self::Files(files) => files.clone(),
            Self::Report(_) => Vec::new(),
        }
    }
}

pub enum Stage {
    Fetching,
    Queued,
    /// Its files are being inspected, read or named. `share` is from 0 to 1.
    Reading {
        worker: WorkerId,
        share: f32,
    },
    Ready {
        worker: WorkerId,
        info: Rc<ProfileInfo>,
    },
    /// Its worker has died more than once, for this cause.
    Dead(String),
    /// The module that reads profiles could not be fetched. The text tells the user so.
    LacksModule(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Baseline {
    /// `None` for the baseline within a saved report, which has no tab.
    pub id: Option<u32>,
    pub name: String,
    pub link: Option<String>,
}

impl Baseline {
    pub(super) fn in_report(name: &str) -> Self {
        Self {
            id: None,
            name: name.into(),
            link: None,
        }
    }
}

pub enum Comparing {
    /// With the baseline of this id, or with none. Starts once both profiles are read.
    Wanted(Option<u32>),
    Running,
}

/// The choices that a profile's summary depends on.
#[derive(Clone, Default, PartialEq)]
pub struct InfoKey {
    slice: Slice,
    against: Option<Against>,
    swapped: bool,
}

impl InfoKey {
    pub fn of(lens: &Lens) -> Self {
        Self {
            slice: lens.slice.clone(),
            against: lens.against.clone(),
            swapped: lens.swapped,
        }
    }
}

/// How a profile came into the workspace.
pub(super) struct Arrival {
    pub origin: Origin,
    pub file_name: String,
    /// The file's name with the folders that are known, which tell it from a namesake.
    pub path: String,
    /// Its path on this host, if a link opened it.
    pub link: Option<String>,
    /// Files that came together share it.
    pub batch: u32,
    pub is_pasted: bool,
    /// A link compares it or gives it a view. So if it is an archive, its profiles are added up and get no tabs.
    pub must_stay_one: bool,
    /// It was dropped on the Source view, so any text that is no profile is source, whatever its name.
    pub takes_text_as_source: bool,
}

pub struct OpenProfile {
    pub id: u32,
    /// As on its tab. No two open profiles have the same.
    pub name: String,
    pub stage: Stage,
    pub view_state: Rc<ViewState>,
    pub baseline: Option<Baseline>,
    pub comparing: Option<Comparing>,
    /// `None` unless it was opened with a view that its worker has yet to look up.
    pub(super) linked_view: Option<LinkedView>,
    pub positions: Rc<RefCell<Positions>>,
    pub source_choices: Rc<SourceChoices>,
    /// Grows when its worker gets a profile, a baseline or a source file, so that the panes ask again.
    pub revision: u32,
    /// The user has dismissed the list of the files that it wants.
    pub hides_wanted_files: bool,
    pub(super) arrival: Arrival,
    pub(super) companions: Companions,
    /// The paths of the companions that it has no use for, which the user has been told of.
    pub(super) unused: Vec<String>,
    /// Only while it is being given new companions.
    pub(super) earlier: Option<Earlier>,
    /// What the summary was last asked for.
    pub(super) info_key: InfoKey,
    pub(super) has_lost_a_worker: bool,
    /// It could not be named with the companions of another run, and is compared without them.
    pub(super) has_failed_to_share: bool,
}

impl OpenProfile {
    pub(super) fn new(id: u32, name: String, arrival: Arrival) -> Self {
        Self {
            id,
            name,
            stage: Stage::Queued,
            view_state: Rc::default(),
            baseline: None,
            comparing: None,
            linked_view: None,
            positions: Rc::default(),
            source_choices: Rc::default(),
            revision: 0,
            hides_wanted_files: false,
            arrival,
            companions: Companions::default(),
            unused: Vec::new(),
            earlier: None,
            info_key: InfoKey::default(),
            has_lost_a_worker: false,
            has_failed_to_share: false,
        }
    }

    pub fn info(&self) -> Option<&Rc<ProfileInfo>> {
        match &self.stage {
            Stage::Ready { info, .. } => Some(info),
            _ => None,
        }
    }

    pub fn worker(&self) -> Option<WorkerId> {
        match self.stage {
            Stage::Reading { worker, .. } | Stage::Ready { worker, .. } => Some(worker),
            _ => None,
        }
    }

    pub fn is_loading(&self) -> bool {
        matches!(
            self.stage,
            Stage::Fetching | Stage::Queued | Stage::Reading { .. }
        )
    }

    /// Whether it has its baseline and its view, so that it can be drawn once it is read.
    pub fn is_prepared(&self) -> bool {
        self.comparing.is_none() && self.linked_view.is_none()
    }

    pub fn missing_module(&self) -> Option<&str> {
        match &self.stage {
            Stage::LacksModule(message) => Some(message),
            _ => None,
        }
    }

    pub fn can_merge(&self) -> bool {
        self.info().is_some() && !matches!(self.arrival.origin, Origin::Report(_))
    }

    /// Its worker has a new profile or a new baseline.
    pub(super) fn take_new_info(&mut self, worker: WorkerId, info: ProfileInfo) {
        self.stage = Stage::Ready {
            worker,
            info: Rc::new(info),
        };
        self.info_key = InfoKey::default();
        self.revision += 1;
        Rc::make_mut(&mut self.source_choices).forget_given();
    }
}
