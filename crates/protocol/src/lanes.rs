//! The strip above the panes: a lane for each thread, other part or label, by which the user chooses samples.

use crate::{Hue, Key, Shape, TimeRange};
use serde::{Deserialize, Serialize};

/// In pixels. The shapes of a lane are drawn for this height.
pub const LANE_HEIGHT: u32 = 19;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LanesQuery {
    /// The width of the time axis, in pixels.
    pub width: u32,
    /// The time range to draw. `None` is the whole run.
    pub zoom: Option<TimeRange>,
    pub first_row: u32,
    pub rows: u32,
    /// The function that lights up.
    pub selected: Option<Key>,
    /// The sections that the user has opened or closed, by their [`LaneSection::id`].
    pub toggled: Vec<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lanes {
    /// Such as "6 threads".
    pub title: String,
    pub row_count: u32,
    pub first_row: u32,
    pub rows: Vec<Lane>,
    pub legend: Vec<LegendEntry>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub name: String,
    /// For hover: the name with its id, and the exact cost.
    pub description: String,
    /// The lane's cost in the whole run.
    pub cost: String,
    /// How many sections the lane is listed under.
    pub depth: u8,
    /// Whether it has markers or a counter, which are no costs.
    pub is_quiet: bool,
    /// Set if the lane is the heading of a section of lanes.
    pub section: Option<LaneSection>,
    pub content: LaneContent,
    /// The lane's activity over time or, if the profile has no times, a bar for its cost.
    pub shapes: Vec<Shape>,
    pub markers: Vec<LaneMarker>,
}

/// A marker that a click chooses. It stands for all that are too close to be drawn apart.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LaneMarker {
    /// In pixels.
    pub x: u32,
    pub width: u32,
    /// That of the longest marker here.
    pub range: TimeRange,
    /// The name to write in the marker, if there is room for one.
    pub label: String,
    /// For hover.
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LaneSection {
    pub id: u32,
    pub is_open: bool,
}

/// The samples that a lane stands for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum LaneContent {
    Parts(Vec<u32>),
    Label {
        id: u32,
        /// The labels with this label's key that the lens chooses or excludes.
        of_same_key: Vec<u32>,
    },
    /// A thread or label that only the baseline has. It appears after a swap, and a lens cannot choose it.
    Unmatched,
    /// A row of markers, with the range of its longest.
    Markers {
        longest: TimeRange,
    },
    /// A lane that stands for no samples to choose: a heading, or a counter.
    #[default]
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LegendEntry {
    pub name: String,
    pub paint: LanePaint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LanePaint {
    Package(Hue),
    /// The selected function and all that it calls.
    Selected,
    Wait(Wait),
}

/// Why a thread does not run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    Paused,
    Lock,
    Preempted,
    Blocked,
    /// It waits for work.
    Idle,
}

impl Wait {
    /// From the bottom of a bar to its top.
    pub const ALL: [Self; 5] = [
        Self::Paused,
        Self::Lock,
        Self::Preempted,
        Self::Blocked,
        Self::Idle,
    ];

    /// Its name in the legend.
    pub fn name(self) -> &'static str {
        match self {
            Self::Paused => "paused",
            Self::Lock => "lock",
            Self::Preempted => "preempted",
            Self::Blocked => "blocked",
            Self::Idle => "idle",
        }
    }
}

impl LanePaint {
    /// The CSS class, to which `packages.css` gives a colour.
    pub fn class(self) -> String {
        match self {
            Self::Package(hue) => hue.class(),
            Self::Selected => "lit".into(),
            Self::Wait(wait) => format!("wait-{}", wait.name()),
        }
    }
}
