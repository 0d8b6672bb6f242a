//! The boxes of a chart, before they get names and colours.

use crate::figures::change::Change;
use crate::selection::transforms::Amount;
use profscope_model::profile::FunctionId;
use profscope_protocol::{ChartView, Spot, Stretch, ThreadChoice, TimeRange};

/// No rows are added past either limit. Zooming into a box makes room for the rows below it.
const MOST_ROWS: usize = 2000;
const MOST_BOXES: usize = 300_000;

#[derive(Clone, Copy)]
pub(super) enum Content {
    /// A node of a tree of calls, with its cost.
    Call(FunctionId, Change),
    /// Sibling nodes that are too narrow to draw apart.
    Calls { count: usize, amount: Amount },
    /// Samples in a row that all have the function at this depth.
    Stay(FunctionId),
    /// Samples that differ at this depth, and are too close to draw apart. The function of one of them gives the
    /// colour.
    Blur(FunctionId),
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub stretch: Stretch,
    pub content: Content,
}

impl Placed {
    /// The one function that it stands for.
    pub fn function(&self) -> Option<FunctionId> {
        match self.content {
            Content::Call(function, _) | Content::Stay(function) => Some(function),
            Content::Calls { .. } | Content::Blur(_) => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Layout {
    /// The rows from the top down, each from left to right. If there are none, the caption says why.
    pub rows: Vec<Vec<Placed>>,
    pub first_row: usize,
    /// The functions from a root to the box that was zoomed into.
    pub zoom: Vec<FunctionId>,
    pub time: Option<TimeRange>,
    pub threads: Vec<ThreadChoice>,
    /// What the widths mean.
    pub caption: String,
    pub is_estimate: bool,
    /// Whether rows were left out because of `MOST_ROWS` or `MOST_BOXES`.
    pub is_cut: bool,
}

impl Layout {
    pub fn nothing(reason: &str) -> Self {
        Self {
            caption: reason.into(),
            ..Self::default()
        }
    }

    pub fn boxes(&self) -> impl Iterator<Item = (Spot, &Placed)> {
        self.rows.iter().zip(0..).flat_map(|(boxes, row)| {
            boxes.iter().map(move |placed| {
                (
                    Spot {
                        row,
                        stretch: placed.stretch,
                    },
                    placed,
                )
            })
        })
    }
}

pub(super) fn has_room(rows: usize, boxes: usize) -> bool {
    rows < MOST_ROWS && boxes < MOST_BOXES
}

/// The narrowest box, as a share of the chart's width. It is one pixel: `fine` within `fine_stretch`, around where the
/// user has zoomed in, and `coarse` elsewhere.
#[derive(Clone, Copy)]
pub(super) struct Resolution {
    pub fine_stretch: Stretch,
    pub fine: f64,
    pub coarse: f64,
}

impl Resolution {
    pub fn new(view: &ChartView, width: f32) -> Self {
        let coarse = 1.0 / f64::from(width);
        Self {
            fine_stretch: view.detail.with_neighbours(),
            fine: view.detail.length() * coarse,
            coarse,
        }
    }

    pub fn at(&self, stretch: Stretch) -> f64 {
        if stretch.overlaps(self.fine_stretch) {
            self.fine
        } else {
            self.coarse
        }
    }
}
