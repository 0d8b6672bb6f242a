//! How far each pane of a profile is scrolled or moved. A pane leaves its position here when it is taken off the page,
//! as for another tab, and finds it again when it returns.

use crate::camera::Camera;
use crate::view_kinds::TableId;
use crate::viewport::Viewport;
use profscope_protocol::{Against, ChartView, Key, Lens, Pattern, PictureQuery, Slice, TableQuery};
use std::collections::HashMap;

#[derive(Default)]
pub struct Positions {
    pub tables: HashMap<TableId, TablePosition>,
    /// By the picture's label.
    pub pictures: HashMap<&'static str, PicturePosition>,
    pub charts: Vec<ChartPosition>,
    /// The viewport of the chart on the screen, to put in a link or a report.
    pub shown_zoom: Option<Viewport>,
    /// The viewport that a link or a report asks for, until its chart has applied it.
    pub linked_zoom: Option<Viewport>,
}

/// What a chart shows. Two charts with the same subject have all their boxes in the same positions.
#[derive(Clone, PartialEq)]
pub struct ChartSubject {
    pub view: ChartView,
    /// The lens without its filter, which moves no box.
    pub lens: Lens,
}

pub struct ChartPosition {
    pub label: &'static str,
    pub subject: ChartSubject,
    pub viewport: Viewport,
    pub selected: Option<Key>,
}

/// The parts of a lens that change a table's rows or their order. When they change, a scroll position among the old
/// rows means nothing.
#[derive(PartialEq)]
pub struct Ranking {
    filter: Pattern,
    event: Option<String>,
    slice: Slice,
    against: Option<Against>,
}

impl Ranking {
    pub fn of(lens: &Lens) -> Self {
        Self {
            filter: lens.filter.clone(),
            event: lens.event.clone(),
            slice: lens.slice.clone(),
            against: lens.against.clone(),
        }
    }
}

pub struct TablePosition {
    /// `query` and `ranking` identify the rows that the position refers to.
    pub query: TableQuery,
    pub ranking: Ranking,
    pub selected: Option<Key>,
    pub row_count: u32,
    pub scroll_top: f64,
    pub scroll_left: i32,
    pub cursor: Option<u32>,
    pub all_columns: bool,
}

/// How a picture was asked for, and how large it came out.
#[derive(Clone)]
pub struct Framing {
    pub query: PictureQuery,
    pub size: (f32, f32),
}

pub struct PicturePosition {
    pub framing: Framing,
    pub camera: Camera,
    /// Whether the user has moved the camera.
    pub is_moved: bool,
}
