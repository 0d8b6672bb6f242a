//! The flame graph and the time order. Both are rows of boxes, which the page can pan and zoom without asking the
//! worker for each frame.
//!
//! A position along a row is a fraction of the chart's whole width.

use crate::{Breadcrumb, Colouring, Key, ShortName, Standing, TimeRange};
use serde::{Deserialize, Serialize};

/// In pixels.
pub const CHART_ROW_HEIGHT: f32 = 20.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ChartKind {
    /// `zoom` is the path of functions from a root to the box that fills the width.
    Flame { bottom_up: bool, zoom: Vec<Key> },
    /// A function with its callers above it and its callees below. `None` is the hottest.
    Sandwich(Option<Key>),
    /// The stacks of the thread that has this part. `None` is the busiest of the chosen threads.
    TimeOrder { part: Option<u32> },
}

/// A stretch of a chart's width.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub start: f64,
    pub end: f64,
}

impl Stretch {
    pub const WHOLE: Self = Self {
        start: 0.0,
        end: 1.0,
    };

    pub fn length(self) -> f64 {
        self.end - self.start
    }

    pub fn middle(self) -> f64 {
        self.start + self.length() / 2.0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// This stretch with its own length added on each side, within the chart: 0.4 to 0.5 becomes 0.3 to 0.6.
    pub fn with_neighbours(self) -> Self {
        Self {
            start: (self.start - self.length()).max(0.0),
            end: (self.end + self.length()).min(1.0),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartView {
    pub kind: ChartKind,
    /// Puts all calls of a recursive function into its outermost one.
    pub collapses_recursion: bool,
    /// The stretch that fills the screen's width. It and the stretches beside it are laid out to the pixel. The rest is
    /// laid out as coarsely as if the whole chart filled the width.
    pub detail: Stretch,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartQuery {
    pub view: ChartView,
    /// In pixels.
    pub width: u32,
    pub selected: Option<Key>,
    pub colouring: Option<Colouring>,
}

/// Where a box is, or would be if it were wide enough to be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub row: u32,
    pub stretch: Stretch,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartBox {
    pub stretch: Stretch,
    /// An index into [`Chart::functions`]. `None` stands for several functions that are too narrow to draw apart.
    pub function: Option<u32>,
    /// An index into [`Chart::colours`].
    pub colour: u8,
    /// In a comparison: the change, which stands before the name.
    pub lead: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChartFunction {
    pub key: Key,
    pub label: ShortName,
    pub is_match: bool,
    pub standing: Standing,
}

/// Where the filter finds something.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChartMatches {
    /// Such as "12.5% matches".
    pub share: String,
    /// The outermost matches: the widest first, or in the order of time.
    pub spots: Vec<Spot>,
    /// Whether there are more matches than `spots` holds.
    pub are_more: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ThreadChoice {
    /// For [`ChartKind::TimeOrder`].
    pub part: u32,
    pub name: String,
    pub is_shown: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    /// The rows from the top down, each with its boxes from left to right.
    pub rows: Vec<Vec<ChartBox>>,
    pub functions: Vec<ChartFunction>,
    /// Classes of `picture.css`.
    pub colours: Vec<String>,
    /// The row to open on: the middle of a sandwich, or the last of many start-up frames.
    pub first_row: u32,
    /// The widest place of the selected function.
    pub selection: Option<Spot>,
    /// `None` without a filter.
    pub matches: Option<ChartMatches>,
    /// In the time order: the time that the whole width stands for, and the threads to choose from.
    pub time: Option<TimeRange>,
    pub threads: Vec<ThreadChoice>,
    /// Says what is shown or, if there are no rows, why there is no chart.
    pub caption: String,
    pub is_estimate: bool,
    pub has_recursion: bool,
    /// Each step of the zoom.
    pub breadcrumbs: Vec<Breadcrumb>,
    /// The colouring in force, where there is a choice.
    pub colouring: Option<Colouring>,
}

/// One of a chart's boxes, for its tooltip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BoxQuery {
    pub chart: ChartQuery,
    pub row: u32,
    /// The box's index in its row.
    pub index: u32,
}
