//! How one profile is being looked at, and the ways in which that changes.

use profscope_protocol::{
    Colouring, Focus, Grouping, Hidden, Lens, PictureKind, Sort, SourceLine, Summary, TableKind,
    TableQuery, Within,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Graph,
    Flame,
    Tree,
    Treemap,
    Source,
}

impl Tab {
    pub const ALL: [Self; 5] = [
        Self::Graph,
        Self::Flame,
        Self::Tree,
        Self::Treemap,
        Self::Source,
    ];

    pub fn title(self) -> &'static str {
        [
            "Call graph",
            "Flame graph",
            "Call tree",
            "Treemap",
            "Source",
        ][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["graph", "flame", "tree", "treemap", "source"][self as usize]
    }
}

/// The tables of the page. Each has its own order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grid {
    Functions,
    Callers,
    Callees,
    Tree,
    Lines,
    Instructions,
    CostliestLines,
}

/// What the Source view lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Listing {
    #[default]
    Lines,
    Instructions,
    CostliestLines,
}

impl Grid {
    pub const ALL: [Self; 7] = [
        Self::Functions,
        Self::Callers,
        Self::Callees,
        Self::Tree,
        Self::Lines,
        Self::Instructions,
        Self::CostliestLines,
    ];

    /// Whether its rows are those of source code, which are lower than others.
    pub fn is_code(self) -> bool {
        matches!(
            self,
            Self::Lines | Self::Instructions | Self::CostliestLines
        )
    }

    pub fn title(self) -> &'static str {
        [
            "Functions",
            "Callers",
            "Callees",
            "Call tree",
            "Lines",
            "Instructions",
            "Costliest lines",
        ][self as usize]
    }

    pub fn key(self) -> &'static str {
        [
            "functions",
            "callers",
            "callees",
            "tree",
            "lines",
            "instructions",
            "costliest-lines",
        ][self as usize]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub lens: Lens,
    /// `None` is the first picture that the profile can fill.
    pub tab: Option<Tab>,
    /// `None` is the hottest function.
    pub selected: Option<u32>,
    pub sorts: [Option<Sort>; 7],
    pub grouping: Option<Grouping>,
    pub within: Option<Within>,
    pub extras: Vec<String>,
    pub detail: i32,
    pub around: bool,
    /// The functions of the call graph's chains that were opened.
    pub revealed: Vec<u32>,
    /// `None` is what suits each picture.
    pub colouring: Option<Colouring>,
    pub bottom_up: bool,
    pub flame_zoom: Vec<u32>,
    pub treemap_zoom: Vec<u32>,
    /// The call tree's open rows. `None` leaves the choice to the tree.
    pub expanded: Option<Vec<Vec<u32>>>,
    pub with_start_up: bool,
    pub listing: Listing,
    /// The line of the selected function that was chosen from the costliest.
    pub line: Option<SourceLine>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Tab(Tab),
    Select(Option<u32>),
    Sort(Grid, Sort),
    Event(String),
    Parts(Option<Vec<u32>>),
    Filter(String),
    Group(Option<Grouping>, Option<Within>),
    Hide(Hidden),
    /// Hides what the filter finds, and clears it.
    HideMatches,
    Unhide(Hidden),
    Focus(Option<Focus>),
    Fold(bool),
    Regex(bool),
    NamesOnly(bool),
    Shares(bool),
    Swap,
    ToggleExtra(String),
    Detail(i32),
    Around(bool),
    Reveal(Vec<u32>),
    CloseChains,
    Colouring(Colouring),
    BottomUp(bool),
    Zoom(Vec<u32>),
    OpenRows(Vec<Vec<u32>>),
    StartUp(bool),
    /// Expands every row above the last one of the path.
    OpenPath(Vec<u32>),
    Listing(Listing),
    /// Shows a line within the function that is selected.
    Line(SourceLine),
}

pub fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|each| *each == item) {
        Some(index) => drop(items.remove(index)),
        None => items.push(item),
    }
}

impl View {
    pub fn apply(&mut self, change: Change) {
        let changes_functions = matches!(
            change,
            Change::Hide(_)
                | Change::HideMatches
                | Change::Unhide(_)
                | Change::Focus(_)
                | Change::Fold(_)
        );
        let changes_filter = matches!(
            change,
            Change::Filter(_) | Change::Regex(_) | Change::NamesOnly(_)
        );
        let changes_direction = matches!(change, Change::BottomUp(_));
        if changes_functions {
            self.revealed.clear();
        }
        if changes_functions || matches!(change, Change::Group(..)) {
            self.treemap_zoom.clear();
        }
        if changes_functions || changes_direction {
            self.flame_zoom.clear();
        }
        if changes_functions || changes_direction || changes_filter {
            self.expanded = None;
        }
        // Cycles are numbered by cost, so a number means another one once costs change.
        let changes_costs = changes_functions
            || matches!(change, Change::Event(_) | Change::Parts(_) | Change::Swap);
        if changes_costs && self.grouping == Some(Grouping::Cycle) {
            self.treemap_zoom.clear();
            self.within
                .take_if(|within| matches!(within, Within::Group(_)));
        }
        match change {
            Change::Tab(tab) => self.tab = Some(tab),
            Change::Select(function) => (self.selected, self.line) = (function, None),
            Change::Sort(grid, sort) => self.sorts[grid as usize] = Some(sort),
            Change::Event(name) => self.lens.event = Some(name),
            Change::Parts(parts) => self.lens.parts = parts,
            Change::Filter(text) => self.lens.filter.text = text,
            Change::Group(grouping, within) => (self.grouping, self.within) = (grouping, within),
            Change::Hide(hidden) => self.hide(hidden),
            Change::HideMatches => {
                self.hide(Hidden::Matching(self.lens.filter.clone()));
                self.lens.filter.text.clear();
            }
            Change::Unhide(hidden) => self.lens.hidden.retain(|each| *each != hidden),
            Change::Focus(focus) => self.set_focus(focus),
            Change::Fold(fold) => self.lens.fold = fold,
            Change::Regex(regex) => self.lens.filter.is_regex = regex,
            Change::NamesOnly(names_only) => self.lens.filter.names_only = names_only,
            Change::Shares(shares) => self.lens.shares = shares,
            Change::Swap => self.lens.swapped ^= true,
            Change::ToggleExtra(key) => toggle(&mut self.extras, key),
            Change::Detail(step) => self.detail = self.detail.saturating_add(step),
            Change::Around(around) => self.around = around,
            Change::Reveal(chain) => self.revealed.extend(chain),
            Change::CloseChains => self.revealed.clear(),
            Change::Colouring(colouring) => self.colouring = Some(colouring),
            Change::BottomUp(bottom_up) => self.bottom_up = bottom_up,
            Change::Zoom(path) if self.tab == Some(Tab::Flame) => self.flame_zoom = path,
            Change::Zoom(path) => self.treemap_zoom = path,
            Change::OpenRows(paths) => self.expanded = Some(paths),
            Change::StartUp(with_start_up) => self.with_start_up = with_start_up,
            Change::OpenPath(path) => {
                self.expanded = Some(
                    (1..path.len())
                        .map(|depth| path[..depth].to_vec())
                        .collect(),
                );
                self.selected = path.last().copied().or(self.selected);
                self.tab = Some(Tab::Tree);
            }
            Change::Listing(listing) => self.listing = listing,
            Change::Line(line) => (self.listing, self.line) = (Listing::Lines, Some(line)),
        }
    }

    fn hide(&mut self, hidden: Hidden) {
        // The page cannot tell which functions a file, an object or a package holds.
        if !matches!(hidden, Hidden::Function(function) if Some(function) != self.selected) {
            self.selected = None;
        }
        self.lens.focus.take_if(|focus| match *focus {
            Focus::Function(function) => hidden == Hidden::Function(function),
            Focus::Package(package) => hidden == Hidden::Package(package),
        });
        // A group that is hidden has no functions left to list.
        if matches!(
            hidden,
            Hidden::File(_) | Hidden::Object(_) | Hidden::Package(_)
        ) {
            self.within = None;
        }
        if !self.lens.hidden.contains(&hidden) {
            self.lens.hidden.push(hidden);
        }
    }

    fn set_focus(&mut self, focus: Option<Focus>) {
        self.lens.focus = focus;
        // What matters now is all that runs within the package, of which the selection may be no part.
        if matches!(focus, Some(Focus::Package(_))) {
            (self.selected, self.grouping, self.within) = (None, None, None);
        }
    }

    /// The change that sets this focus, or ends it if it is set.
    pub fn toggling_focus(&self, focus: Focus) -> Change {
        Change::Focus(Some(focus).filter(|_| self.lens.focus != Some(focus)))
    }

    /// A comparison has other columns and other functions; only what does not name them is kept.
    pub fn for_other_baseline(&self) -> Self {
        let Lens {
            event,
            filter,
            fold,
            ..
        } = self.lens.clone();
        let lens = Lens {
            event,
            filter,
            fold,
            ..Lens::default()
        };
        Self {
            lens,
            tab: self.tab,
            grouping: self.grouping,
            bottom_up: self.bottom_up,
            ..Self::default()
        }
    }

    /// Drops the choices that the profile does not offer, as a link may hold.
    pub fn keep_to(&mut self, summary: &Summary) {
        self.lens
            .event
            .take_if(|name| !summary.events.iter().any(|event| event.name == *name));
        self.lens.parts.take_if(|parts| {
            parts
                .iter()
                .any(|part| *part as usize >= summary.parts.len())
        });
        self.grouping
            .take_if(|grouping| !summary.groupings.contains(grouping));
        self.within = self.grouping.and(self.within);
    }

    pub fn tab(&self, summary: &Summary) -> Tab {
        self.tab.unwrap_or(if summary.has_graph {
            Tab::Graph
        } else {
            Tab::Treemap
        })
    }

    pub fn graph(&self) -> PictureKind {
        PictureKind::Graph {
            detail: self.detail,
            around: self.around,
            revealed: self.revealed.clone(),
        }
    }

    pub fn picture(&self, tab: Tab) -> Option<PictureKind> {
        match tab {
            Tab::Graph => Some(self.graph()),
            Tab::Flame => Some(PictureKind::Flame {
                bottom_up: self.bottom_up,
                zoom: self.flame_zoom.clone(),
            }),
            Tab::Treemap => Some(PictureKind::Treemap {
                grouping: self.grouping,
                zoom: self.treemap_zoom.clone(),
            }),
            Tab::Tree | Tab::Source => None,
        }
    }

    /// The query for a table, as yet for no rows. `function` is the one whose callers, callees or lines are meant.
    pub fn table(&self, grid: Grid, function: u32) -> TableQuery {
        let kind = match grid {
            Grid::Functions => TableKind::Functions {
                grouping: self.grouping,
                within: self.within,
                extras: self.extras.clone(),
            },
            Grid::Callers => TableKind::Callers(function),
            Grid::Callees => TableKind::Callees(function),
            Grid::Tree => TableKind::Tree {
                bottom_up: self.bottom_up,
                open: self.expanded.clone(),
                with_start_up: self.with_start_up,
            },
            Grid::Lines => TableKind::Lines {
                function,
                extras: self.extras.clone(),
                wanted: self.line,
            },
            Grid::Instructions => TableKind::Instructions {
                function,
                extras: self.extras.clone(),
            },
            Grid::CostliestLines => TableKind::CostliestLines,
        };
        TableQuery {
            kind,
            sort: self.sorts[grid as usize].clone(),
            first_row: 0,
            rows: 0,
            find: None,
        }
    }
}
