use serde::{Deserialize, Serialize};

/// How a profile is looked at. All views share one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lens {
    /// An [`EventChoice::name`](crate::EventChoice); `None` is the most useful one.
    pub event: Option<String>,
    /// `None` is all parts, or the peak snapshot.
    pub parts: Option<Vec<u32>>,
    pub hidden: Vec<Hidden>,
    pub focus: Option<u32>,
    /// Joins `f'2` and `f'caller` into `f`.
    pub fold: bool,
    /// Shows template arguments.
    pub full_names: bool,
    /// Narrows the function table, and highlights matches in pictures.
    pub filter: String,
    pub regex: bool,
    /// Compares shares of each total, not absolute costs.
    pub shares: bool,
    /// Takes the baseline as "after".
    pub swapped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hidden {
    Function(u32),
    File(u32),
    Object(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    Object,
    File,
    /// Class or namespace.
    Scope,
    Cycle,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    /// A [`Column::key`](crate::Column).
    pub column: String,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TableKind {
    /// Functions; or with a `grouping`, its groups; or with `within` too, the functions of that group.
    /// `extras` are [`Summary::extra_columns`](crate::Summary) to add.
    Functions {
        grouping: Option<Grouping>,
        within: Option<u32>,
        extras: Vec<String>,
    },
    Callers(u32),
    Callees(u32),
    /// `open` has the [`Row::path`](crate::Row) of each expanded row.
    Tree {
        bottom_up: bool,
        open: Vec<Vec<u32>>,
    },
    /// One function's cost by line, with its source where that was given.
    Lines(u32),
    Instructions(u32),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableQuery {
    pub kind: TableKind,
    /// `None` is the table's own order.
    pub sort: Option<Sort>,
    pub first_row: u32,
    pub rows: u32,
    /// A function whose row is wanted in [`Table::found`](crate::Table).
    pub find: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PictureKind {
    /// `detail` counts presses of More less those of Fewer. `around` keeps to the selection's neighbourhood.
    Graph { detail: i32, around: bool },
    /// `zoom` is a [`Target::Path`](crate::Target), here and in the treemap.
    Flame { bottom_up: bool, zoom: Vec<u32> },
    /// With no `grouping`: by object, then file, then function.
    Treemap { grouping: Option<Grouping>, zoom: Vec<u32> },
    /// A heap's size over time.
    Timeline,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PictureQuery {
    pub kind: PictureKind,
    /// The room that there is, in CSS pixels.
    pub width: u32,
    pub height: u32,
    pub selected: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Overview,
    Details(u32),
    Table(TableQuery),
    Picture(PictureQuery),
    /// The path down the costliest children, from the row at `from` or from the top.
    HottestPath {
        bottom_up: bool,
        from: Vec<u32>,
    },
    FilterError,
}

impl Question {
    /// If not, typing in the filter need not ask it again.
    pub fn heeds_filter(&self) -> bool {
        match self {
            Self::Table(query) => matches!(query.kind, TableKind::Functions { .. } | TableKind::Tree { .. }),
            Self::Picture(_) | Self::FilterError => true,
            Self::Overview | Self::Details(_) | Self::HottestPath { .. } => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Redact {
    Paths,
    Names,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Export {
    Json,
    Callgrind,
    Folded,
    Pprof,
    /// All rows, whichever the query asks for.
    Csv(TableQuery),
    /// The same with tabs, which a spreadsheet takes from the clipboard.
    Tsv(TableQuery),
    Svg(PictureQuery),
    /// The query must be for a graph.
    Dot(PictureQuery),
    /// The payload of a saved report, with the baseline if there is one. Redaction leaves source out.
    Report {
        with_source: bool,
    },
}
