use crate::link::Wording;
use crate::{
    Against, BarsQuery, BoxQuery, ChartQuery, ChartView, Code, Key, LanesQuery, OwnCode, Repeats,
    SeriesView, Slice, Syntax,
};
use serde::{Deserialize, Serialize};

/// How a profile is looked at: which event, which samples, and what is hidden. All views share one lens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lens {
    /// An [`EventChoice::name`](crate::EventChoice); `None` is the most useful one.
    pub event: Option<String>,
    pub series: SeriesView,
    pub repeats: Repeats,
    /// It chooses among the samples of the runs that `series` chooses.
    pub slice: Slice,
    /// Compares the slice with other samples of the same profile. Ignored if there is a baseline from another file.
    pub against: Option<Against>,
    pub hidden: Vec<Hidden>,
    pub focus: Option<Focus>,
    pub own_code: OwnCode,
    /// Joins `f'2`, `f'caller` and the names for the lines of `f` into `f`.
    pub joins_names: bool,
    /// Shows whole names in place of short ones.
    pub full_names: bool,
    /// Tells each short name from all its namesakes, and not only from those beside it, so that it can be typed in again.
    pub unique_names: bool,
    pub syntax: Syntax,
    /// Narrows the function table, and highlights matches in pictures.
    pub filter: Pattern,
    /// Compares shares of each total, not absolute costs.
    pub shares: bool,
    /// Takes the baseline as "after".
    pub swapped: bool,
}

impl Default for Lens {
    fn default() -> Self {
        Self {
            event: None,
            series: SeriesView::default(),
            repeats: Repeats::default(),
            slice: Slice::default(),
            against: None,
            hidden: Vec::new(),
            focus: None,
            own_code: OwnCode::default(),
            joins_names: true,
            full_names: false,
            unique_names: false,
            syntax: Syntax::default(),
            filter: Pattern::default(),
            shares: false,
            swapped: false,
        }
    }
}

impl Lens {
    /// Whether hiding or a focus changes the figures.
    pub fn is_narrowed(&self) -> bool {
        !self.hidden.is_empty() || self.focus.is_some()
    }

    /// The same lens with all libraries unfolded.
    pub fn unfolded(mut self) -> Self {
        self.own_code.is_folded = false;
        self
    }

    /// The lens with which the page writes this export. Names are joined by default, but joining would make a
    /// conversion to another profiler's format lose the file's lines and threads. So a conversion keeps joined names
    /// only if something is hidden or focused. It never folds libraries.
    pub fn for_export(mut self, export: &Export) -> Self {
        let is_conversion = matches!(
            export,
            Export::Json | Export::Callgrind | Export::Folded | Export::Pprof
        );
        self.joins_names &= !is_conversion || self.is_narrowed();
        self.own_code.is_folded &= !is_conversion;
        self
    }

    /// Removes all text that the user typed, for a redacted report.
    pub fn redact(&mut self) {
        self.filter.text.clear();
        // The redacted runs are numbered in this order.
        self.series.order = None;
        self.replace_texts_by_lists();
    }

    /// Replaces each hidden pattern and each path of own code with a list, and returns them with their lists' numbers.
    /// They are written for the real names, so in a redacted profile they would reveal those and match nothing.
    pub fn replace_texts_by_lists(&mut self) -> Vec<(u32, Typed)> {
        let of_hidden = self.hidden.iter().filter_map(|hidden| match hidden {
            Hidden::List(number) => Some(*number),
            _ => None,
        });
        let of_rules = self
            .own_code
            .rules
            .iter()
            .filter_map(|rule| match rule.code {
                Code::List(number) => Some(number),
                _ => None,
            });
        let (mut number, mut replaced) = (of_hidden.chain(of_rules).max().unwrap_or(0), Vec::new());
        let mut listed = |typed| {
            number = number.wrapping_add(1);
            replaced.push((number, typed));
            number
        };
        for hidden in &mut self.hidden {
            if let Hidden::Matching(pattern) = hidden {
                *hidden = Hidden::List(listed(Typed::Pattern(std::mem::take(pattern))));
            }
        }
        for rule in &mut self.own_code.rules {
            if let Code::Path(path) = &mut rule.code {
                rule.code = Code::List(listed(Typed::Path(std::mem::take(path))));
            }
        }
        replaced
    }
}

/// Text with which the user has chosen functions.
#[derive(Debug, Clone, PartialEq)]
pub enum Typed {
    Pattern(Pattern),
    /// See [`Code::Path`].
    Path(String),
}

/// What to look for among functions. Case does not matter.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    pub text: String,
    pub is_regex: bool,
    /// Whether matching ignores paths, parameters and template arguments.
    pub names_only: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hidden {
    Function(Key),
    File(Key),
    Object(Key),
    Package(Key),
    Matching(Pattern),
    /// The functions that a pattern found before the profile was redacted. The profile holds the list.
    List(u32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Focus {
    Function(Key),
    Package(Key),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: Key,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    Package,
    Object,
    File,
    /// Class or namespace.
    Scope,
    Cycle,
}

/// One group of a [`Grouping`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Within {
    /// The group with this key. A cycle's key is only its number.
    Group(Key),
    /// The group that this function is in. Cycles are numbered by cost, which differs between events, so only a member
    /// identifies the same cycle in every event.
    GroupOf(Key),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    /// A [`Column::key`](crate::Column).
    pub column: String,
    pub descending: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TableKind {
    /// Lists the functions. With a `grouping` it lists the groups instead, and with `within` too, the functions of that
    /// group. `extras` are the [`extra_columns`](crate::ProfileInfo::extra_columns) to add.
    Functions {
        grouping: Option<Grouping>,
        within: Option<Within>,
        extras: Vec<String>,
    },
    Callers(Key),
    Callees(Key),
    /// `open` has the [`Row::path`](crate::Row) of each expanded row; `None` opens the hot path, or the ways to what
    /// the filter finds. `with_start_up` also lists the frames that only lead to the program.
    Tree {
        bottom_up: bool,
        open: Option<Vec<Vec<Key>>>,
        with_start_up: bool,
    },
    /// One function's cost by line, with its source where that was given. `wanted` is the line to find in place of
    /// the hottest.
    Lines {
        function: Key,
        extras: Vec<String>,
        wanted: Option<SourceLine>,
    },
    Instructions {
        function: Key,
        extras: Vec<String>,
    },
    /// The lines of the whole program, by self cost.
    CostliestLines,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableQuery {
    pub kind: TableKind,
    /// `None` is the table's own order.
    pub sort: Option<Sort>,
    pub first_row: u32,
    pub rows: u32,
    /// A function whose row is wanted in [`Table::found`](crate::Table).
    pub find: Option<Key>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PictureKind {
    /// `detail` is the number of presses of More minus those of Fewer. `around` shows only the selected function's
    /// neighbourhood. `revealed` are the functions of the chains that the user has opened.
    Graph {
        detail: i32,
        around: bool,
        revealed: Vec<Key>,
    },
    /// Used only to save a chart as a file, since the page draws charts itself. It shows [`ChartView::detail`].
    Chart(ChartView),
    /// With no `grouping`: by object, then file, then function. `zoom` is a [`Target::Path`](crate::Target).
    Treemap {
        grouping: Option<Grouping>,
        zoom: Vec<Key>,
    },
    /// A heap's size over time.
    HeapChart,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colouring {
    SelfCost,
    Package,
}

/// The page measures this in its font, bold and 100 px high, so that the worker can tell how wide a name will be.
pub const FONT_SAMPLE: &str = "std::basic_string::push_back getSourceFile _int_malloc 12.5%";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PictureQuery {
    pub kind: PictureKind,
    /// The available space, in CSS pixels.
    pub width: u32,
    pub height: u32,
    pub selected: Option<Key>,
    /// `None` is what suits the picture.
    pub colouring: Option<Colouring>,
    /// The width of [`FONT_SAMPLE`] in pixels. `None` allows for a wide font.
    pub sample_width: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Question {
    ProfileInfo,
    Overview,
    Findings,
    Details(Key),
    /// The name and place of a function. Without a chosen line, the place is its costliest one.
    Selected(Key, Option<SourceLine>),
    Table(TableQuery),
    Picture(PictureQuery),
    Chart(ChartQuery),
    Tooltip(BoxQuery),
    Lanes(LanesQuery),
    RunBars(BarsQuery),
    /// The path down the costliest children, from the row at `from` or from the top. It keeps to what the filter lists.
    HottestPath {
        bottom_up: bool,
        from: Vec<Key>,
    },
    FilterError,
    /// Gives a link's parameters with keys in the place of names and numbers.
    ReadLink(String),
    /// The reverse of `ReadLink`: replaces the keys in the parameters with names or numbers.
    WriteLink(String, Wording),
    /// The source files that the list of the costliest lines would show.
    CostliestFiles,
    /// Every source file in which the profile or its baseline has lines.
    SourceFiles,
}

impl Question {
    /// Whether the answer depends on the filter. If it does not, typing in the filter need not repeat the question.
    pub fn heeds_filter(&self) -> bool {
        match self {
            Self::Table(query) => matches!(
                query.kind,
                TableKind::Functions { .. } | TableKind::Tree { .. }
            ),
            Self::Picture(_) | Self::Chart(_) | Self::HottestPath { .. } | Self::FilterError => {
                true
            }
            Self::ProfileInfo
            | Self::Overview
            | Self::Findings
            | Self::Details(_)
            | Self::Selected(..)
            | Self::Tooltip(_)
            | Self::Lanes(_)
            | Self::RunBars(_)
            | Self::CostliestFiles
            | Self::ReadLink(_)
            | Self::WriteLink(..)
            | Self::SourceFiles => false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Redact {
    Paths,
    Names,
}

/// Every export follows the lens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Export {
    Json,
    Callgrind,
    Folded,
    Pprof,
    /// Has all rows of the table, whatever range of rows the query asks for.
    Csv(TableQuery),
    /// Like `Csv`, but for the clipboard: with tabs, names as people read them, and units in the titles.
    Tsv(TableQuery),
    Svg(PictureQuery),
    /// The query must be for a graph.
    Dot(PictureQuery),
    /// The payload of a saved report, with the baseline if there is one. Redaction leaves source and disassembly out.
    Report {
        with_source: bool,
        with_disassembly: bool,
    },
}
