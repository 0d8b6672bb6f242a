use crate::{Hidden, Sort};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnKind {
    /// Takes the width that is left. Its cells have a name in `text` and may have a place in `aside`.
    Name,
    /// Source code: monospaced, with white space kept; it takes the width that is left.
    Code,
    /// Short text, aligned left.
    Text,
    /// A figure in `text`, aligned right.
    Number,
    /// A figure in `text`, a percentage in `aside`, and a `bar`.
    Cost,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub key: String,
    pub title: String,
    /// For the header's tooltip.
    pub meaning: String,
    pub kind: ColumnKind,
    pub priority: Priority,
}

/// A narrow pane does without some columns, the lowest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Priority {
    Optional,
    Wanted,
    Essential,
}

/// The colour of a bar.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    /// Inclusive cost.
    #[default]
    Plain,
    /// Self cost.
    Hot,
    Better,
    Worse,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Rounded, and led by `≈` or `≥` where it is not exact. `–` is unknown.
    pub text: String,
    pub aside: String,
    /// For hover: the whole name, or the exact figure.
    pub exact: String,
    /// From 0 to 1.
    pub bar: f32,
    pub tone: Tone,
}

/// A small label after a name, such as "cycle 1", "loop", "new" or "gone".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub text: String,
    pub meaning: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// What a click selects.
    pub function: Option<u32>,
    /// What a click drills into, as `within`.
    pub group: Option<u32>,
    /// What the row's Hide button hides.
    pub hide: Option<Hidden>,
    /// In a call tree: the functions from the root to this row.
    pub path: Vec<u32>,
    /// In a call tree, for a row with children.
    pub expanded: Option<bool>,
    /// It heads the rows below it, as a file does its lines. Only its Name or Code cell has text.
    pub heading: bool,
    pub badges: Vec<Badge>,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The order in force.
    pub sort: Option<Sort>,
    pub row_count: u32,
    pub first_row: u32,
    pub rows: Vec<Row>,
    /// The row of the function that was to be found; among lines and instructions, the hottest.
    pub found: Option<u32>,
    /// The name of the group that was drilled into.
    pub within: Option<String>,
    /// Why there are no rows, or what to know about them. May be empty.
    pub note: String,
}
