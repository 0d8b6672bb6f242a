//! How far each pane of a profile is scrolled or moved. A pane leaves its position here when it is taken off the page,
//! as for another tab, and finds it again when it returns.

use crate::camera::Camera;
use crate::view_state::TableId;
use crate::viewport::Viewport;
use profscope_protocol::{ChartView, Lens, Pattern, PictureQuery, TableQuery};
use std::collections::HashMap;

#[derive(Default)]
pub struct Positions {
    pub tables: HashMap<TableId, TablePosition>,
    /// By the picture's label.
    pub pictures: HashMap<&'static str, PicturePosition>,
    pub charts: Vec<ChartPosition>,
}

/// What a chart is of. Where it is the same, so are the places of all boxes.
#[derive(Clone, PartialEq)]
pub struct ChartSubject {
    pub view: ChartView,
    /// Without its filter.
    pub lens: Lens,
}

pub struct ChartPosition {
    pub label: &'static str,
    pub subject: ChartSubject,
    pub viewport: Viewport,
    pub selected: Option<u32>,
}

pub struct TablePosition {
    /// With the filter, the rows that the position is among.
    pub query: TableQuery,
    pub filter: Pattern,
    pub selected: Option<u32>,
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
