//! A series: many runs of one program, which the strip shows as bars.

use crate::Key;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunOrder {
    Given,
    Recorded,
    Modified,
    Name,
}

impl RunOrder {
    pub const ALL: [Self; 4] = [Self::Given, Self::Recorded, Self::Modified, Self::Name];

    /// Its name in links and on the command line.
    pub fn key(self) -> &'static str {
        match self {
            Self::Given => "given",
            Self::Recorded => "recorded",
            Self::Modified => "modified",
            Self::Name => "name",
        }
    }
}

/// One run or several neighbours, by their places in the order. Both ends are inside, and places count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSpan {
    pub first: u32,
    pub last: u32,
}

impl RunSpan {
    pub fn one(place: u32) -> Self {
        Self::between(place, place)
    }

    pub fn between(one: u32, other: u32) -> Self {
        Self {
            first: one.min(other),
            last: one.max(other),
        }
    }

    pub fn places(self) -> Range<usize> {
        self.first as usize..self.last as usize + 1
    }

    /// Reads `3` or `3-5`, in which runs count from 1.
    pub fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let place = |number: &str| number.parse::<u32>().ok()?.checked_sub(1);
        Some(Self::between(place(first)?, place(last)?))
    }
}

/// Writes what [`RunSpan::parse`] reads.
impl fmt::Display for RunSpan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.places() {
            Range { start, end } if start + 1 == end => write!(out, "{end}"),
            Range { start, end } => write!(out, "{}-{end}", start + 1),
        }
    }
}

/// The runs that the panes show. No choice at all stands for all runs, added up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunChoice {
    pub shown: RunSpan,
    /// While it equals `shown`, the user has yet to choose what to compare with it.
    pub baseline: Option<RunSpan>,
}

impl RunChoice {
    pub fn alone(shown: RunSpan) -> Self {
        Self {
            shown,
            baseline: None,
        }
    }

    pub fn comparing(baseline: RunSpan, shown: RunSpan) -> Self {
        Self {
            shown,
            baseline: Some(baseline),
        }
    }

    /// The baseline, once there is something else to compare with it.
    pub fn compared(self) -> Option<RunSpan> {
        self.baseline.filter(|&baseline| baseline != self.shown)
    }

    pub fn fits(self, run_count: usize) -> bool {
        self.baseline
            .into_iter()
            .chain([self.shown])
            .all(|span| span.first <= span.last && (span.last as usize) < run_count)
    }
}

/// The part of a lens that only a series heeds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SeriesView {
    /// `None` is the series' own.
    pub order: Option<RunOrder>,
    pub is_reversed: bool,
    /// The size of each run's input, in the order of the runs. It counts only if there is one for each run.
    pub sizes: Vec<f64>,
    pub runs: Option<RunChoice>,
}

/// Reads sizes such as `1,2,4` or `1000 2000`. `None` unless all are numbers above 0.
pub fn parse_sizes(text: &str) -> Option<Vec<f64>> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    words
        .map(|word| {
            word.parse()
                .ok()
                .filter(|size: &f64| size.is_finite() && *size > 0.0)
        })
        .collect()
}

pub fn sizes_text(sizes: &[f64]) -> String {
    sizes
        .iter()
        .map(f64::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

/// What stands for a side of a comparison that has repeated runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Repeats {
    /// The run with the median total. The table of functions has each function's own median.
    #[default]
    MedianRun,
    AddedUp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeriesInfo {
    /// How many runs have a bar.
    pub run_count: u32,
    pub orders: Vec<RunOrder>,
    pub usual_order: RunOrder,
    /// The runs are snapshots of one process, which never add up.
    pub is_of_one_process: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BarsQuery {
    /// The function whose part of each bar is coloured.
    pub selected: Option<Key>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunBars {
    /// In the order of the runs.
    pub bars: Vec<RunBar>,
    /// The short name of the selected function, if the series has it.
    pub selected: Option<String>,
    /// What the bars show, with the figure of the highest.
    pub legend: String,
    /// A short label for each thing that was found, and the runs that show it.
    pub marks: Vec<RunMark>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunBar {
    /// What tells its name from those of the others.
    pub label: String,
    /// For hover: its name and its figures.
    pub description: String,
    /// From 0 to 1.
    pub height: f32,
    /// The height of the selected function's part.
    pub part: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunMark {
    pub text: String,
    pub runs: Option<RunChoice>,
}
