//! How one profile is being looked at, and the ways in which that changes.

use profscope_protocol::{Grouping, Hidden, Lens, PictureKind, Sort, Summary, TableKind, TableQuery};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Graph,
    Flame,
    Tree,
    Treemap,
    Source,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Graph, Self::Flame, Self::Tree, Self::Treemap, Self::Source];

    pub fn title(self) -> &'static str {
        ["Call graph", "Flame graph", "Call tree", "Treemap", "Source"][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["graph", "flame", "tree", "treemap", "source"][self as usize]
    }
}

/// The tables of the page. Each has its own order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grid {
    Functions,
    Callers,
    Callees,
    Tree,
    Lines,
    Instructions,
}

impl Grid {
    pub fn title(self) -> &'static str {
        ["Functions", "Callers", "Callees", "Call tree", "Lines", "Instructions"][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["functions", "callers", "callees", "tree", "lines", "instructions"][self as usize]
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub lens: Lens,
    /// `None` is the first picture that the profile can fill.
    pub tab: Option<Tab>,
    /// `None` is the hottest function.
    pub selected: Option<u32>,
    pub sorts: [Option<Sort>; 6],
    pub grouping: Option<Grouping>,
    pub within: Option<u32>,
    pub extras: Vec<String>,
    pub detail: i32,
    pub around: bool,
    pub bottom_up: bool,
    pub flame_zoom: Vec<u32>,
    pub treemap_zoom: Vec<u32>,
    pub expanded: Vec<Vec<u32>>,
    pub instructions: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Tab(Tab),
    Select(Option<u32>),
    Sort(Grid, Sort),
    Event(String),
    Parts(Option<Vec<u32>>),
    Filter(String),
    Group(Option<Grouping>, Option<u32>),
    Hide(Hidden),
    Unhide(Hidden),
    Focus(Option<u32>),
    Fold(bool),
    Regex(bool),
    Shares(bool),
    Swap,
    ToggleExtra(String),
    Detail(i32),
    Around(bool),
    BottomUp(bool),
    Zoom(Vec<u32>),
    ToggleRow(Vec<u32>),
    /// Expands every row above the last one of the path.
    OpenPath(Vec<u32>),
    Instructions(bool),
}

pub fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|each| *each == item) {
        Some(index) => drop(items.remove(index)),
        None => items.push(item),
    }
}

impl View {
    pub fn apply(&mut self, change: Change) {
        if matches!(
            change,
            Change::Hide(_) | Change::Unhide(_) | Change::Focus(_) | Change::Fold(_) | Change::Group(..)
        ) {
            self.treemap_zoom.clear();
        }
        if matches!(
            change,
            Change::Hide(_) | Change::Unhide(_) | Change::Focus(_) | Change::Fold(_) | Change::BottomUp(_)
        ) {
            self.flame_zoom.clear();
            self.expanded.clear();
        }
        match change {
            Change::Tab(tab) => self.tab = Some(tab),
            Change::Select(function) => self.selected = function,
            Change::Sort(grid, sort) => self.sorts[grid as usize] = Some(sort),
            Change::Event(name) => self.lens.event = Some(name),
            Change::Parts(parts) => self.lens.parts = parts,
            Change::Filter(text) => self.lens.filter = text,
            Change::Group(grouping, within) => (self.grouping, self.within) = (grouping, within),
            Change::Hide(hidden) => self.hide(hidden),
            Change::Unhide(hidden) => self.lens.hidden.retain(|each| *each != hidden),
            Change::Focus(function) => self.lens.focus = function,
            Change::Fold(fold) => self.lens.fold = fold,
            Change::Regex(regex) => self.lens.regex = regex,
            Change::Shares(shares) => self.lens.shares = shares,
            Change::Swap => self.lens.swapped ^= true,
            Change::ToggleExtra(key) => toggle(&mut self.extras, key),
            Change::Detail(step) => self.detail = self.detail.saturating_add(step),
            Change::Around(around) => self.around = around,
            Change::BottomUp(bottom_up) => self.bottom_up = bottom_up,
            Change::Zoom(path) if self.tab == Some(Tab::Flame) => self.flame_zoom = path,
            Change::Zoom(path) => self.treemap_zoom = path,
            Change::ToggleRow(path) => toggle(&mut self.expanded, path),
            Change::OpenPath(path) => {
                self.expanded = (1..path.len()).map(|depth| path[..depth].to_vec()).collect();
                self.selected = path.last().copied().or(self.selected);
                self.tab = Some(Tab::Tree);
            }
            Change::Instructions(instructions) => self.instructions = instructions,
        }
    }

    fn hide(&mut self, hidden: Hidden) {
        if !self.lens.hidden.contains(&hidden) {
            self.lens.hidden.push(hidden);
        }
        // The page cannot tell which functions a file or an object holds.
        if !matches!(hidden, Hidden::Function(function) if Some(function) != self.selected) {
            self.selected = None;
        }
        if self.lens.focus.map(Hidden::Function) == Some(hidden) {
            self.lens.focus = None;
        }
    }

    /// A comparison has other columns and other functions; only what does not name them is kept.
    pub fn for_other_baseline(&self) -> Self {
        let Lens { event, filter, regex, fold, .. } = self.lens.clone();
        let lens = Lens { event, filter, regex, fold, ..Lens::default() };
        Self { lens, tab: self.tab, grouping: self.grouping, bottom_up: self.bottom_up, ..Self::default() }
    }

    /// Drops the choices that the profile does not offer, as a link may hold.
    pub fn keep_to(&mut self, summary: &Summary) {
        self.lens.event.take_if(|name| !summary.events.iter().any(|event| event.name == *name));
        self.lens.parts.take_if(|parts| parts.iter().any(|part| *part as usize >= summary.parts.len()));
        self.grouping.take_if(|grouping| !summary.groupings.contains(grouping));
        self.within = self.grouping.and(self.within);
    }

    pub fn tab(&self, summary: &Summary) -> Tab {
        self.tab.unwrap_or(if summary.has_graph { Tab::Graph } else { Tab::Treemap })
    }

    pub fn graph(&self) -> PictureKind {
        PictureKind::Graph { detail: self.detail, around: self.around }
    }

    pub fn picture(&self, tab: Tab) -> Option<PictureKind> {
        match tab {
            Tab::Graph => Some(self.graph()),
            Tab::Flame => Some(PictureKind::Flame { bottom_up: self.bottom_up, zoom: self.flame_zoom.clone() }),
            Tab::Treemap => Some(PictureKind::Treemap { grouping: self.grouping, zoom: self.treemap_zoom.clone() }),
            Tab::Tree | Tab::Source => None,
        }
    }

    /// The query for a table, as yet for no rows. `function` is the one whose callers, callees or lines are meant.
    pub fn table(&self, grid: Grid, function: u32) -> TableQuery {
        let kind = match grid {
            Grid::Functions => {
                TableKind::Functions { grouping: self.grouping, within: self.within, extras: self.extras.clone() }
            }
            Grid::Callers => TableKind::Callers(function),
            Grid::Callees => TableKind::Callees(function),
            Grid::Tree => TableKind::Tree { bottom_up: self.bottom_up, open: self.expanded.clone() },
            Grid::Lines => TableKind::Lines(function),
            Grid::Instructions => TableKind::Instructions(function),
        };
        TableQuery { kind, sort: self.sorts[grid as usize].clone(), first_row: 0, rows: 0, find: None }
    }
}
