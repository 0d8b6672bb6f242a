use crate::{Focus, Hidden, Hue, Key, ShortName, Sort, SourceLine, Standing, Within};
use serde::{Deserialize, Serialize};

/// The height in pixels of a row of source code, which the arrows of its jumps are drawn for.
pub const CODE_ROW_HEIGHT: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnKind {
    /// Takes the remaining width. Its cells have a name in `text`, and may have a location in `aside`.
    Name,
    /// Source code: monospaced, with white space kept; it is as wide as its longest line.
    Code,
    /// The arrows of jumps, in the margin of source code.
    Jumps,
    /// A small line chart of a figure over the runs of a series.
    Trend,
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

/// Decides which columns a narrow pane drops. The lowest priority goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Priority {
    /// Other columns say the same more briefly, so this one shows only when the user asks for all columns.
    OnRequest,
    /// The column shows only if names still fit in full, with their scopes and details.
    Optional,
    /// The column shows if the functions' own names still fit, even if their scopes are cut.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenKind {
    Plain,
    Keyword,
    /// A string or a character.
    Quoted,
    Number,
    Comment,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub kind: TokenKind,
    pub text: String,
}

/// The piece of a jump's arrow that lies within one row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ArrowPiece {
    /// An SVG path.
    pub outline: String,
    /// Whether the jump leads upwards, as that of a loop does.
    pub is_backward: bool,
}

/// How a cell is drawn. The cell's `text` always has the same content as plain text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Markup {
    #[default]
    Plain,
    /// `hue` is the colour of the function's package, if the profile has several packages.
    Name {
        label: ShortName,
        hue: Option<Hue>,
    },
    Code(Vec<Token>),
    /// The heights of a line, from 0 to 100, at equal distances.
    Trend(Vec<u8>),
    /// A call made by the line above, which starts `indent` characters in.
    Call {
        indent: u32,
        callee: ShortName,
    },
    Arrows {
        width: u32,
        pieces: Vec<ArrowPiece>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Rounded, and led by `≈` or `≥` where it is not exact. `–` is unknown.
    pub text: String,
    pub aside: String,
    /// The `≈` or `≥` of a cost, which stays when a narrow column shows only the percentage in `aside`.
    pub mark: String,
    /// For hover: the whole name, or the exact figure.
    pub exact: String,
    /// From 0 to 1.
    pub bar: f32,
    pub tone: Tone,
    pub markup: Markup,
}

/// A small label after a name, such as "↻", "loop", "new" or "gone".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub text: String,
    pub meaning: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// What a click selects.
    pub function: Option<Key>,
    /// What a click drills into.
    pub group: Option<Group>,
    /// The line of `function` that a click shows.
    pub line: Option<SourceLine>,
    /// In a call tree: the functions from the root to this row.
    pub path: Vec<Key>,
    /// In a call tree: how many rows above it are its callers. Start-up frames are in `path`, but may have no row.
    pub depth: u32,
    /// In a call tree, for a row with children.
    pub expanded: Option<bool>,
    /// Whether the row is a heading, such as a file's name above its lines. Only its Name or Code cell has text.
    pub heading: bool,
    /// That of `function`.
    pub standing: Standing,
    pub badges: Vec<Badge>,
    pub cells: Vec<Cell>,
}

/// A group of functions, and what can be done with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub key: Within,
    pub name: String,
    pub hide: Option<Hidden>,
    pub focus: Option<Focus>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    /// The order in force.
    pub sort: Option<Sort>,
    pub row_count: u32,
    pub first_row: u32,
    pub rows: Vec<Row>,
    /// The index of the row that [`TableQuery::find`](crate::TableQuery::find) asked for. In a table of lines or
    /// instructions it is the hottest row.
    pub found: Option<u32>,
    pub within: Option<Group>,
    /// In a call tree that chose for itself which rows to open: their paths.
    pub opened: Vec<Vec<Key>>,
    /// In a call tree: how many start-up frames it has, listed or not.
    pub start_up_frames: u32,
    /// The length in characters of the longest line of code in any row.
    pub code_width: u32,
    /// Why there are no rows, or what to know about them. May be empty.
    pub note: String,
}
