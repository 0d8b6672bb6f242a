//! How one profile is being looked at, and the ways in which that changes.

use crate::view_kinds::{Listing, TableId, ViewTab};
use profscope_protocol::{
    Against, ChartKind, ChartView, Colouring, Focus, Grouping, Hidden, Key, LabelChoice, Lens,
    OwnRule, PictureKind, ProfileInfo, RunChoice, RunOrder, Slice, Sort, SourceLine, Stretch,
    TableKind, TableQuery, TimeRange, Within,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ViewState {
    pub lens: Lens,
    /// `None` is the first picture that the profile can fill.
    pub tab: Option<ViewTab>,
    /// `None` is the hottest function.
    pub selected: Option<Key>,
    pub sorts: [Option<Sort>; 7],
    pub grouping: Option<Grouping>,
    pub within: Option<Within>,
    pub extras: Vec<String>,
    pub detail: i32,
    pub around: bool,
    /// The functions of the call graph's chains that were opened.
    pub revealed: Vec<Key>,
    /// `None` is what suits each picture.
    pub colouring: Option<Colouring>,
    pub bottom_up: bool,
    /// The flame graph shows the selected function's callers and callees.
    pub sandwich: bool,
    /// The charts show every level of recursion.
    pub keeps_recursion: bool,
    /// A part of the thread that the time order shows. `None` is the busiest.
    pub ordered_part: Option<u32>,
    /// The time that the lanes show. `None` is all.
    pub time_zoom: Option<TimeRange>,
    pub flame_zoom: Vec<Key>,
    pub treemap_zoom: Vec<Key>,
    /// The call tree's open rows. `None` leaves the choice to the tree.
    pub expanded: Option<Vec<Vec<Key>>>,
    pub with_start_up: bool,
    pub listing: Listing,
    /// The line of the selected function that was chosen from the costliest.
    pub line: Option<SourceLine>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ViewChange {
    Tab(ViewTab),
    Select(Option<Key>),
    Sort(TableId, Sort),
    Event(String),
    Runs(Option<RunChoice>),
    /// Moves to another run by a key. Several in a row make one step.
    NudgeRuns(RunChoice),
    OrderRuns(RunOrder),
    ReverseRuns(bool),
    Sizes(Vec<f64>),
    Parts(Option<Vec<u32>>),
    Range(Option<TimeRange>),
    /// Moves an end of the range by a key. Several in a row make one step.
    NudgeRange(TimeRange),
    Labels(LabelChoice),
    /// Compares the profile with other samples of its own, by shares or by absolute costs.
    CompareWithin {
        against: Against,
        shares: bool,
    },
    StopComparingWithin,
    TimeZoom(Option<TimeRange>),
    OrderThread(u32),
    Sandwich,
    KeepRecursion(bool),
    Filter(String),
    Group(Option<Grouping>, Option<Within>),
    Hide(Hidden),
    /// Hides what the filter finds, and clears it.
    HideMatches,
    Unhide(Hidden),
    Focus(Option<Focus>),
    /// Shows only own code and its library calls, or all functions again.
    FoldLibraries(bool),
    /// Opens one folded library call.
    Unfold(Key),
    CorrectOwnCode(OwnRule),
    JoinNames(bool),
    Regex(bool),
    NamesOnly(bool),
    Shares(bool),
    Swap,
    ToggleExtra(String),
    Detail(i32),
    Around(bool),
    Reveal(Vec<Key>),
    CloseChains,
    Colouring(Colouring),
    BottomUp(bool),
    Zoom(Vec<Key>),
    OpenRows(Vec<Vec<Key>>),
    StartUp(bool),
    /// Expands every row above the last one of the path.
    OpenPath(Vec<Key>),
    Listing(Listing),
    /// Shows a line within the function that is selected.
    Line(SourceLine),
    /// Like `Line`, and turns to the source.
    LineInSource(SourceLine),
}

pub fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|each| *each == item) {
        Some(index) => {
            items.remove(index);
        }
        None => items.push(item),
    }
}

fn keep_slice_to(slice: &mut Slice, info: &ProfileInfo) {
    slice
        .parts
        .take_if(|parts| parts.iter().any(|&part| part as usize >= info.parts.len()));
    slice.range.take_if(|_| info.time.is_none());
    for labels in [&mut slice.labels.chosen, &mut slice.labels.excluded] {
        labels.retain(|&label| label < info.label_count);
    }
}

impl ViewState {
    pub fn apply(&mut self, change: ViewChange) {
        let changes_functions = matches!(
            change,
            ViewChange::Hide(_)
                | ViewChange::HideMatches
                | ViewChange::Unhide(_)
                | ViewChange::Focus(_)
                | ViewChange::JoinNames(_)
                | ViewChange::FoldLibraries(_)
                | ViewChange::CorrectOwnCode(_)
        );
        let changes_filter = matches!(
            change,
            ViewChange::Filter(_) | ViewChange::Regex(_) | ViewChange::NamesOnly(_)
        );
        let changes_direction = matches!(change, ViewChange::BottomUp(_));
        if changes_functions {
            self.revealed.clear();
        }
        if changes_functions || matches!(change, ViewChange::Group(..)) {
            self.treemap_zoom.clear();
        }
        if changes_functions
            || changes_direction
            || matches!(change, ViewChange::KeepRecursion(_) | ViewChange::Sandwich)
        {
            self.flame_zoom.clear();
        }
        let changes_samples = matches!(
            change,
            ViewChange::Runs(_)
                | ViewChange::NudgeRuns(_)
                | ViewChange::Parts(_)
                | ViewChange::Range(_)
                | ViewChange::NudgeRange(_)
                | ViewChange::Labels(_)
        );
        // These changes alter the stacks or what is listed, so the rows that were open may not exist any more.
        if changes_functions || changes_direction || changes_filter || changes_samples {
            self.expanded = None;
        }
        // Cycles are numbered by cost, so once costs change, the same number may mean another cycle.
        let changes_costs = changes_functions
            || changes_samples
            || matches!(change, ViewChange::Event(_) | ViewChange::Swap);
        if changes_costs && self.grouping == Some(Grouping::Cycle) {
            self.treemap_zoom.clear();
            self.within
                .take_if(|within| matches!(within, Within::Group(_)));
        }
        match change {
            ViewChange::Tab(tab) => self.tab = Some(tab),
            ViewChange::Select(function) => (self.selected, self.line) = (function, None),
            ViewChange::Sort(table_id, sort) => self.sorts[table_id as usize] = Some(sort),
            ViewChange::Event(name) => self.lens.event = Some(name),
            ViewChange::Runs(runs) => self.choose_runs(runs),
            ViewChange::NudgeRuns(runs) => self.choose_runs(Some(runs)),
            // Runs and sizes are known by their places, which another order gives to other runs.
            ViewChange::OrderRuns(order) => {
                self.choose_runs(None);
                self.lens.series.order = Some(order);
                self.lens.series.sizes.clear();
            }
            ViewChange::ReverseRuns(is_reversed) => {
                self.choose_runs(None);
                self.lens.series.is_reversed = is_reversed;
                self.lens.series.sizes.reverse();
            }
            ViewChange::Sizes(sizes) => {
                self.choose_runs(None);
                self.lens.series.sizes = sizes;
            }
            ViewChange::Parts(parts) => self.lens.slice.parts = parts,
            ViewChange::Range(range) => self.lens.slice.range = range,
            ViewChange::NudgeRange(range) => self.lens.slice.range = Some(range),
            ViewChange::Labels(labels) => self.lens.slice.labels = labels,
            ViewChange::CompareWithin { against, shares } => {
                self.compare_within(Some(against), shares)
            }
            ViewChange::StopComparingWithin => self.compare_within(None, false),
            ViewChange::TimeZoom(zoom) => self.time_zoom = zoom,
            ViewChange::OrderThread(part) => self.ordered_part = Some(part),
            ViewChange::Sandwich => self.sandwich = true,
            ViewChange::KeepRecursion(keeps) => self.keeps_recursion = keeps,
            ViewChange::Filter(text) => self.lens.filter.text = text,
            ViewChange::Group(grouping, within) => {
                (self.grouping, self.within) = (grouping, within)
            }
            ViewChange::Hide(hidden) => self.hide(hidden),
            ViewChange::HideMatches => {
                self.hide(Hidden::Matching(self.lens.filter.clone()));
                self.lens.filter.text.clear();
            }
            ViewChange::Unhide(hidden) => self.lens.hidden.retain(|each| *each != hidden),
            ViewChange::Focus(focus) => self.set_focus(focus),
            ViewChange::FoldLibraries(folds) => {
                (self.lens.own_code.is_folded, self.lens.own_code.opened) = (folds, Vec::new());
            }
            ViewChange::Unfold(function) => {
                let opened = &mut self.lens.own_code.opened;
                opened.extend((!opened.contains(&function)).then_some(function));
            }
            ViewChange::CorrectOwnCode(rule) => self.lens.own_code.correct(rule),
            ViewChange::JoinNames(joins_names) => self.lens.joins_names = joins_names,
            ViewChange::Regex(regex) => self.lens.filter.is_regex = regex,
            ViewChange::NamesOnly(names_only) => self.lens.filter.names_only = names_only,
            ViewChange::Shares(shares) => self.lens.shares = shares,
            ViewChange::Swap => self.lens.swapped = !self.lens.swapped,
            ViewChange::ToggleExtra(key) => toggle(&mut self.extras, key),
            ViewChange::Detail(step) => self.detail = self.detail.saturating_add(step),
            ViewChange::Around(around) => self.around = around,
            ViewChange::Reveal(chain) => self.revealed.extend(chain),
            ViewChange::CloseChains => self.revealed.clear(),
            ViewChange::Colouring(colouring) => self.colouring = Some(colouring),
            ViewChange::BottomUp(bottom_up) => (self.bottom_up, self.sandwich) = (bottom_up, false),
            ViewChange::Zoom(path) if self.tab == Some(ViewTab::Flame) => self.flame_zoom = path,
            ViewChange::Zoom(path) => self.treemap_zoom = path,
            ViewChange::OpenRows(paths) => self.expanded = Some(paths),
            ViewChange::StartUp(with_start_up) => self.with_start_up = with_start_up,
            // A filter that finds nothing leaves no path.
            ViewChange::OpenPath(path) if path.is_empty() => self.tab = Some(ViewTab::Tree),
            ViewChange::OpenPath(path) => {
                self.expanded = Some(
                    (1..path.len())
                        .map(|depth| path[..depth].to_vec())
                        .collect(),
                );
                self.selected = path.last().copied();
                self.tab = Some(ViewTab::Tree);
            }
            ViewChange::Listing(listing) => self.listing = listing,
            ViewChange::Line(line) => (self.listing, self.line) = (Listing::Lines, Some(line)),
            ViewChange::LineInSource(line) => {
                self.apply(ViewChange::Line(line));
                self.tab = Some(ViewTab::Source);
            }
        }
        // The whole profile leaves no rest to compare with.
        if self.lens.against == Some(Against::Rest) && self.lens.slice == Slice::default() {
            self.compare_within(None, false);
        }
    }

    /// Starts or ends a comparison within the profile. Sorts, extra columns and the selection are reset, because a
    /// comparison has other columns and other functions at the top.
    fn compare_within(&mut self, against: Option<Against>, shares: bool) {
        (self.lens.against, self.lens.shares, self.lens.swapped) = (against, shares, false);
        (self.sorts, self.extras, self.selected, self.line) = Default::default();
    }

    /// Threads and times are those of the runs that were shown, so their choice ends. The selected function stays, since
    /// the bars show its part in every run.
    fn choose_runs(&mut self, runs: Option<RunChoice>) {
        let compares = |runs: Option<RunChoice>| runs.and_then(RunChoice::compared).is_some();
        if compares(runs) != compares(self.lens.series.runs) || self.lens.against.is_some() {
            (self.sorts, self.extras, self.lens.shares) = Default::default();
        }
        (self.lens.slice, self.lens.against, self.lens.swapped) = Default::default();
        (self.time_zoom, self.ordered_part, self.line) = Default::default();
        self.lens.series.runs = runs;
    }

    fn hide(&mut self, hidden: Hidden) {
        // Drop the selection if it may be hidden. The page cannot tell which functions a file, object or package holds.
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
        // Show all that runs within the package, and drop the selection, which may lie outside it.
        if matches!(focus, Some(Focus::Package(_))) {
            (self.selected, self.grouping, self.within) = (None, None, None);
        }
    }

    /// The change that sets this focus, or ends it if it is set.
    pub fn toggling_focus(&self, focus: Focus) -> ViewChange {
        ViewChange::Focus(Some(focus).filter(|_| self.lens.focus != Some(focus)))
    }

    /// The view to use after the baseline changes. Sorts and the selection are reset, because a comparison has other
    /// columns and other functions at the top. What is hidden or in focus stays so.
    pub fn for_other_baseline(&self) -> Self {
        let Lens {
            event,
            filter,
            joins_names,
            hidden,
            focus,
            own_code,
            ..
        } = self.lens.clone();
        let lens = Lens {
            event,
            filter,
            joins_names,
            hidden,
            focus,
            own_code,
            ..Lens::default()
        };
        Self {
            lens,
            tab: self.tab,
            grouping: self.grouping,
            bottom_up: self.bottom_up,
            keeps_recursion: self.keeps_recursion,
            ..Self::default()
        }
    }

    /// Drops the choices that the profile does not offer, such as an unknown event from a link.
    pub fn keep_to(&mut self, info: &ProfileInfo) {
        self.lens
            .event
            .take_if(|name| !info.events.iter().any(|event| event.name == *name));
        let run_count = info
            .series
            .as_ref()
            .map_or(0, |series| series.run_count as usize);
        self.lens.series.runs.take_if(|runs| !runs.fits(run_count));
        keep_slice_to(&mut self.lens.slice, info);
        if let Some(Against::Slice(slice)) = &mut self.lens.against {
            keep_slice_to(slice, info);
        }
        self.tab
            .take_if(|tab| !ViewTab::offered(info).contains(tab));
        self.grouping
            .take_if(|grouping| !info.groupings.contains(grouping));
        self.within = self.grouping.and(self.within);
    }

    /// The tab to show: the chosen one if the profile offers it, or else the default. The chosen one may be missing,
    /// for example after a swap to a run that has no time order.
    pub fn tab(&self, info: &ProfileInfo) -> ViewTab {
        let offered = self.tab.filter(|tab| ViewTab::offered(info).contains(tab));
        offered.unwrap_or(if info.has_graph {
            ViewTab::Graph
        } else {
            ViewTab::Treemap
        })
    }

    pub fn graph(&self) -> PictureKind {
        PictureKind::Graph {
            detail: self.detail,
            around: self.around,
            revealed: self.revealed.clone(),
        }
    }

    /// `selected` is the function that a sandwich is of.
    pub fn picture(&self, tab: ViewTab, selected: Option<Key>) -> Option<PictureKind> {
        let chart = |kind| {
            Some(PictureKind::Chart(ChartView {
                kind,
                collapses_recursion: !self.keeps_recursion,
                detail: Stretch::WHOLE,
            }))
        };
        match tab {
            ViewTab::Graph => Some(self.graph()),
            ViewTab::Flame if self.sandwich => chart(ChartKind::Sandwich(selected)),
            ViewTab::Flame => chart(ChartKind::Flame {
                bottom_up: self.bottom_up,
                zoom: self.flame_zoom.clone(),
            }),
            ViewTab::TimeOrder => chart(ChartKind::TimeOrder {
                part: self.ordered_part,
            }),
            ViewTab::Treemap => Some(PictureKind::Treemap {
                grouping: self.grouping,
                zoom: self.treemap_zoom.clone(),
            }),
            ViewTab::Tree | ViewTab::Source => None,
        }
    }

    /// The query for a table, as yet for no rows. `function` is the one whose callers, callees or lines are meant.
    pub fn table(&self, table_id: TableId, function: Key) -> TableQuery {
        let kind = match table_id {
            TableId::Functions => TableKind::Functions {
                grouping: self.grouping,
                within: self.within,
                extras: self.extras.clone(),
            },
            TableId::Callers => TableKind::Callers(function),
            TableId::Callees => TableKind::Callees(function),
            TableId::Tree => TableKind::Tree {
                bottom_up: self.bottom_up,
                open: self.expanded.clone(),
                with_start_up: self.with_start_up,
            },
            TableId::Lines => TableKind::Lines {
                function,
                extras: self.extras.clone(),
                wanted: self.line,
            },
            TableId::Instructions => TableKind::Instructions {
                function,
                extras: self.extras.clone(),
            },
            TableId::CostliestLines => TableKind::CostliestLines,
        };
        TableQuery {
            kind,
            sort: self.sorts[table_id as usize].clone(),
            first_row: 0,
            rows: 0,
            find: None,
        }
    }
}
