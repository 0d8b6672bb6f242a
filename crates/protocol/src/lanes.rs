//! The strip above the panes: a lane for each thread, other part or label, by which the user chooses samples.

use crate::{Hue, Key, Shape, TimeRange};
use serde::{Deserialize, Serialize};

/// In pixels. The shapes of a lane are drawn for this height.
pub const LANE_HEIGHT: u32 = 19;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LanesQuery {
    /// Of the axis of time, in pixels.
    pub width: u32,
    /// The time to draw. `None` is all.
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
    /// In the whole run.
    pub cost: String,
    /// It belongs to the section above it.
    pub is_indented: bool,
    /// For a lane that heads others.
    pub section: Option<LaneSection>,
    pub content: LaneContent,
    /// Its activity along time, or where there is no time a bar of its cost.
    pub shapes: Vec<Shape>,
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
        /// Of the labels that the lens chooses or excludes, those that have the same key.
        of_same_key: Vec<u32>,
    },
    /// A thread or label that only the baseline has, which a swap brings into the lanes. No lens can name it.
    Unmatched,
    /// The key of the labels below it.
    #[default]
    Key,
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
    /// One of the events that measure waiting, by its place among them.
    Wait(u8),
}

impl LanePaint {
    /// `packages.css` gives each a colour.
    pub fn class(self) -> String {
        match self {
            Self::Package(hue) => hue.class(),
            Self::Selected => "lit".into(),
            Self::Wait(number) => format!("wait{number}"),
        }
    }
}
