//! One open profile: where it came from, how far it is read, and how it is looked at.

use super::WorkerId;
use super::companions::{Companions, Earlier};
use super::linked_view::LinkedView;
use crate::files::FileHandle;
use crate::positions::Positions;
use crate::sources::SourceChoices;
use crate::view_state::ViewState;
use profscope_protocol::{Against, Lens, ProfileInfo, SeriesView, Slice};
use std::cell::RefCell;
use std::rc::Rc;

/// More profiles than this share one tab, whatever they are.
pub(super) const MOST_TABS_AT_ONCE: usize = 12;

/// The files that a profile comes from, kept so that it can be read again.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// Files that have come together and are not yet inspected. Their tab goes to the first profile among them.
    Given(Vec<FileHandle>),
    /// Profile files. Several are added up to one profile.
    Files(Vec<FileHandle>),
    /// Profile files that are a series if they turn out to be runs of one program. If not, a few get a tab each, and
    /// many are added up.
    Runs(Vec<FileHandle>),
    /// This page is a saved report, and the profile has this index among the report's profiles.
    Report(usize),
}

impl Origin {
    pub fn files(&self) -> Vec<FileHandle> {
        match self {
            Self::Given(files) | Self::Files(files) | Self::Runs(files) => files.clone(),
            Self::Report(_) => Vec::new(),
        }
    }
}

pub enum Stage {
    Fetching,
    Queued,
    /// The profile's files are being inspected or read, or its addresses named. `share` is the progress, from 0 to 1.
    Reading {
        worker: WorkerId,
        share: f32,
    },
    Ready {
        worker: WorkerId,
        info: Rc<ProfileInfo>,
    },
    /// The profile's worker has died more than once. The text is the cause of the last death.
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
    /// A comparison with the baseline of this id is wanted, and starts once both profiles are read. `None` asks to end
    /// the comparison.
    Wanted(Option<u32>),
    Running,
}

/// The choices of a lens that a [`ProfileInfo`] depends on. When they change, the worker is asked again.
#[derive(Clone, Default, PartialEq)]
pub struct InfoKey {
    series: SeriesView,
    slice: Slice,
    against: Option<Against>,
    swapped: bool,
}

impl InfoKey {
    pub fn of(lens: &Lens) -> Self {
        Self {
            series: lens.series.clone(),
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
    /// The file's name with as many of its folders as are known, to tell it from other files of that name.
    pub path: String,
    /// The file's path on this host, if a link opened it.
    pub link: Option<String>,
    /// The number of the batch, which files that came together share.
    pub batch: u32,
    pub is_pasted: bool,
    /// Whether a link compares this profile or gives it a view, which needs a single tab. If the file is an archive,
    /// its profiles are then added up instead of getting a tab each.
    pub must_stay_one: bool,
    /// Whether the files were dropped on the Source view. Any text that is no profile then counts as source code,
    /// whatever its name.
    pub takes_text_as_source: bool,
}

pub struct OpenProfile {
    pub id: u32,
    /// The name on the tab, unique among the open profiles.
    pub name: String,
    pub stage: Stage,
    pub view_state: Rc<ViewState>,
    pub baseline: Option<Baseline>,
    pub comparing: Option<Comparing>,
    /// The view that a link or report asked for, until the worker has looked up the keys in it.
    pub(super) linked_view: Option<LinkedView>,
    pub positions: Rc<RefCell<Positions>>,
    pub source_choices: Rc<SourceChoices>,
    /// Grows when the worker gets a profile, a baseline or a source file, so that the panes ask their questions again.
    pub revision: u32,
    /// Whether the user has dismissed the list of files that the profile wants.
    pub hides_wanted_files: bool,
    pub(super) arrival: Arrival,
    pub(super) companions: Companions,
    /// The paths of the companions that the last naming did not use.
    pub(super) unused: Vec<String>,
    /// The state to go back to if naming with new companions fails. `None` unless such a naming is under way.
    pub(super) earlier: Option<Earlier>,
    /// The choices for which the [`ProfileInfo`] was last requested.
    pub(super) info_key: InfoKey,
    pub(super) has_lost_a_worker: bool,
    /// Whether naming with the other run's companions has failed. The profile is then compared without them.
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

    /// Whether no comparison and no linked view is pending, so that the profile can be drawn once it is read.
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

    /// Whether it is a series of so few files that each could have a tab.
    pub fn can_separate(&self) -> bool {
        matches!(&self.arrival.origin, Origin::Runs(files) if files.len() <= MOST_TABS_AT_ONCE)
    }

    /// Call this when the worker has a new profile or a new baseline.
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
