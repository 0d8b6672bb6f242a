//! The page's view among the parameters of a link or a saved report.

use crate::view_kinds::{Listing, TableId, ViewTab};
use crate::view_state::ViewState;
use crate::viewport::Viewport;
use profscope_protocol::link::{Parameters, keys};
use profscope_protocol::{Colouring, Key, Sort, SourceLine, Stretch, TimeRange, Within};

const COLOURINGS: [(Colouring, &str); 2] = [
    (Colouring::SelfCost, "cost"),
    (Colouring::Package, "package"),
];
const LISTINGS: [(Listing, &str); 2] = [
    (Listing::Instructions, "instructions"),
    (Listing::CostliestLines, "costliest-lines"),
];

/// A link gives a position in a chart as a count of 1/`CHART_PARTS` of its width. That is exact to a pixel at the
/// deepest zoom.
const CHART_PARTS: f64 = 1e14;

pub trait ViewParameters {
    fn add_view(&mut self, view_state: &ViewState);

    /// What is unknown, malformed or of another version is left out.
    fn view_state(&self) -> ViewState;

    /// Adds nothing for a chart that shows its whole width.
    fn add_chart_zoom(&mut self, viewport: Option<Viewport>);

    /// `None` unless the link opens on a chart, and zooms it.
    fn chart_zoom(&self) -> Option<Viewport>;
}

impl ViewParameters for Parameters {
    fn add_view(&mut self, view_state: &ViewState) {
        self.add_lens(&view_state.lens);
        self.add("view", view_state.tab.map_or("", ViewTab::key));
        self.add_numbers("select", view_state.selected.as_slice());
        self.add_range("time-zoom", view_state.time_zoom);
        self.add_numbers("thread-in-order", view_state.ordered_part.as_slice());
        for table_id in TableId::ALL {
            if let Some(sort) = &view_state.sorts[table_id as usize] {
                self.add(&sort_key(table_id, sort.descending), &sort.column);
            }
        }
        self.add_grouping(view_state.grouping);
        match view_state.within {
            Some(Within::Group(group)) => self.add_numbers("within", &[group]),
            Some(Within::GroupOf(member)) => self.add_numbers("within-that-of", &[member]),
            None => {}
        }
        if let Some(SourceLine { file, line }) = view_state.line {
            self.add_numbers("line", &[file, Key::of_number(line)]);
        }
        for key in &view_state.extras {
            self.add("column", key);
        }
        if view_state.detail != 0 {
            self.add("detail", &view_state.detail.to_string());
        }
        self.add_numbers("flame-zoom", &view_state.flame_zoom);
        self.add_numbers("treemap-zoom", &view_state.treemap_zoom);
        self.add_numbers("reveal", &view_state.revealed);
        self.add(
            "colour",
            COLOURINGS
                .iter()
                .find(|each| Some(each.0) == view_state.colouring)
                .map_or("", |each| each.1),
        );
        match view_state.expanded.as_deref() {
            Some([]) => self.add("open", "none"),
            Some(paths) => {
                for path in paths {
                    self.add_numbers("open", path);
                }
            }
            None => {}
        }
        if let Some((_, key)) = LISTINGS.iter().find(|each| each.0 == view_state.listing) {
            self.add(key, "1");
        }
        for (key, flag) in flags(&mut view_state.clone()) {
            self.add(key, if *flag { "1" } else { "" });
        }
    }

    fn view_state(&self) -> ViewState {
        let mut view_state = ViewState::default();
        if self.is_of_other_version() {
            return view_state;
        }
        view_state.lens = self.lens();
        for (key, value) in self.pairs() {
            let (named, keys) = (value.parse::<Key>().ok(), keys(value));
            match key {
                "view" => view_state.tab = ViewTab::ALL.into_iter().find(|tab| tab.key() == value),
                "select" => view_state.selected = named,
                "time-zoom" => view_state.time_zoom = TimeRange::parse(value),
                "thread-in-order" => view_state.ordered_part = value.parse().ok(),
                "reveal" => view_state.revealed = keys.unwrap_or_default(),
                "colour" => {
                    view_state.colouring = COLOURINGS
                        .iter()
                        .find(|each| each.1 == value)
                        .map(|each| each.0)
                }
                "within" => view_state.within = named.map(Within::Group),
                "within-that-of" => view_state.within = named.map(Within::GroupOf),
                "line" => view_state.line = keys.and_then(|keys| source_line(&keys)),
                "column" => view_state.extras.push(value.into()),
                "detail" => view_state.detail = value.parse::<i8>().map_or(0, i32::from),
                "flame-zoom" => view_state.flame_zoom = keys.unwrap_or_default(),
                "treemap-zoom" => view_state.treemap_zoom = keys.unwrap_or_default(),
                "open" => view_state.expanded.get_or_insert_default().extend(keys),
                _ => {}
            }
        }
        for table_id in TableId::ALL {
            let sort = |descending| {
                Some(Sort {
                    column: self.get(&sort_key(table_id, descending))?.into(),
                    descending,
                })
            };
            view_state.sorts[table_id as usize] = sort(true).or_else(|| sort(false));
        }
        view_state.grouping = self.grouping();
        for (key, flag) in flags(&mut view_state) {
            *flag = self.get(key) == Some("1");
        }
        view_state.listing = LISTINGS
            .iter()
            .find(|each| self.get(each.1) == Some("1"))
            .map_or(Listing::Lines, |each| each.0);
        view_state
    }

    fn add_chart_zoom(&mut self, viewport: Option<Viewport>) {
        if let Some(Viewport { stretch, top }) = viewport
            && stretch.length() < 1.0
        {
            let [start, end] = [stretch.start, stretch.end].map(|at| (at * CHART_PARTS) as u64);
            self.add("chart-zoom", &format!("{start}.{end}.{}", top as u32));
        }
    }

    fn chart_zoom(&self) -> Option<Viewport> {
        let numbers = self.get("chart-zoom")?.split('.').map(str::parse);
        let [start, end, top] = numbers.collect::<Result<Vec<u64>, _>>().ok()?[..] else {
            return None;
        };
        let [start, end] = [start, end].map(|parts| parts as f64 / CHART_PARTS);
        let tab = self.view_state().tab;
        let is_chart = matches!(tab, Some(ViewTab::Flame | ViewTab::TimeOrder));
        (is_chart && start < end && end <= 1.0).then_some(Viewport {
            stretch: Stretch { start, end },
            top: top as f32,
        })
    }
}

/// `sort` and `sort-up` for the function table, and `sort-callers`, `sort-up-callers` and so on for the others.
fn sort_key(table_id: TableId, descending: bool) -> String {
    let key = if descending { "sort" } else { "sort-up" };
    if table_id == TableId::Functions {
        key.into()
    } else {
        format!("{key}-{}", table_id.key())
    }
}

fn source_line(keys: &[Key]) -> Option<SourceLine> {
    let [file, line] = *keys else { return None };
    let line = line.number()?;
    Some(SourceLine { file, line })
}

fn flags(view_state: &mut ViewState) -> [(&'static str, &mut bool); 5] {
    [
        ("around", &mut view_state.around),
        ("bottom-up", &mut view_state.bottom_up),
        ("recursion", &mut view_state.keeps_recursion),
        ("start-up", &mut view_state.with_start_up),
        ("sandwich", &mut view_state.sandwich),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view_state::ViewChange;
    use profscope_protocol::{Against, Focus, Grouping, Hidden, LabelChoice, Pattern, Slice};

    fn parameters(pairs: &[(&str, &str)]) -> Parameters {
        let mut parameters = Parameters::default();
        for (key, value) in pairs {
            parameters.add(key, value);
        }
        parameters
    }

    #[test]
    fn a_view_survives_its_parameters() {
        let mut view_state = ViewState::default();
        for change in [
            ViewChange::Event("D1mr".into()),
            ViewChange::Filter("a&b".into()),
            ViewChange::Regex(true),
            ViewChange::Hide(Hidden::Object(Key::of_number(2))),
            ViewChange::Hide(Hidden::Function(Key::of_number(7))),
            ViewChange::Parts(Some(vec![0, 2])),
            ViewChange::Group(Some(Grouping::File), Some(Within::Group(Key::of_number(3)))),
            ViewChange::Group(
                Some(Grouping::Cycle),
                Some(Within::GroupOf(Key::of_number(4))),
            ),
            ViewChange::Sort(
                TableId::Callees,
                Sort {
                    column: "calls".into(),
                    descending: true,
                },
            ),
            ViewChange::Sort(
                TableId::CostliestLines,
                Sort {
                    column: "line".into(),
                    descending: false,
                },
            ),
            ViewChange::Line(SourceLine {
                file: Key::of_number(2),
                line: 40,
            }),
            ViewChange::Sort(
                TableId::Functions,
                Sort {
                    column: "calls".into(),
                    descending: false,
                },
            ),
            ViewChange::Detail(-2),
            ViewChange::BottomUp(true),
            ViewChange::Zoom(vec![Key::of_number(4), Key::of_number(1)]),
            ViewChange::OpenPath(vec![
                Key::of_number(1),
                Key::of_number(5),
                Key::of_number(9),
            ]),
            ViewChange::Swap,
            ViewChange::NamesOnly(true),
            ViewChange::HideMatches,
            ViewChange::Hide(Hidden::Package(Key::of_number(3))),
            ViewChange::Focus(Some(Focus::Package(Key::of_number(1)))),
            ViewChange::Reveal(vec![Key::of_number(8), Key::of_number(2)]),
            ViewChange::Colouring(Colouring::Package),
            ViewChange::StartUp(true),
            ViewChange::OpenRows(Vec::new()),
            ViewChange::StartUp(false),
            ViewChange::Listing(Listing::CostliestLines),
            ViewChange::JoinNames(false),
            ViewChange::Range(TimeRange::parse("-0.5,2.000000001")),
            ViewChange::CompareWithin {
                against: Against::Rest,
                shares: true,
            },
            ViewChange::Labels(LabelChoice {
                chosen: vec![1, 2],
                excluded: vec![5],
            }),
            ViewChange::CompareWithin {
                against: Against::Slice(Slice::default()),
                shares: false,
            },
            ViewChange::CompareWithin {
                against: Against::Slice(Slice {
                    parts: Some(vec![1]),
                    range: TimeRange::parse(",1"),
                    ..Slice::default()
                }),
                shares: true,
            },
            ViewChange::TimeZoom(TimeRange::parse("1,2")),
            ViewChange::OrderThread(2),
            ViewChange::Tab(ViewTab::Flame),
            ViewChange::Zoom(vec![Key::of_number(3)]),
            ViewChange::KeepRecursion(true),
            ViewChange::Zoom(vec![Key::of_number(3), Key::of_number(3)]),
            ViewChange::Sandwich,
            ViewChange::Tab(ViewTab::TimeOrder),
        ] {
            view_state.apply(change);
            let mut written = Parameters::default();
            written.add_view(&view_state);
            assert_eq!(written.view_state(), view_state);
        }
    }

    #[test]
    fn the_zoom_of_a_chart_survives_and_one_that_fits_no_chart_is_ignored() {
        let zoom = Some(Viewport {
            stretch: Stretch {
                start: 0.25,
                end: 0.375,
            },
            top: 40.0,
        });
        let mut written = parameters(&[("view", "time")]);
        written.add_chart_zoom(Some(Viewport::START));
        assert_eq!(written.text(), "view=time");
        written.add_chart_zoom(zoom);
        assert_eq!(written.chart_zoom(), zoom);
        for text in [
            "view=tree&chart-zoom=1.2.0",
            "view=flame&chart-zoom=2.1.0",
            "view=flame&chart-zoom=1.2",
            "view=flame&chart-zoom=0.200000000000000.0",
        ] {
            assert_eq!(Parameters::parse(text).chart_zoom(), None, "{text}");
        }
    }

    #[test]
    fn an_absent_parameter_has_its_default_whatever_else_the_link_says() {
        let read = |text: &str| Parameters::parse(text).view_state();
        let usual = read("v=1&select=7&flame-zoom=4.1&open=1");
        assert!(usual.lens.joins_names && !usual.keeps_recursion && !usual.with_start_up);
        let other = read("fold=0&recursion=1&start-up=1");
        assert!(!other.lens.joins_names && other.keeps_recursion && other.with_start_up);
    }

    #[test]
    fn bad_parameters_are_ignored() {
        let read = parameters(&[
            ("view", "flame"),
            ("select", "-1"),
            ("parts", "1.x"),
            ("colour", "red"),
        ])
        .view_state();
        let expected = ViewState {
            tab: Some(ViewTab::Flame),
            ..ViewState::default()
        };
        assert_eq!(read, expected);
        assert_eq!(
            parameters(&[("v", "2"), ("view", "flame")]).view_state(),
            ViewState::default()
        );
    }

    /// Links and saved reports of the first release hold such texts, so they must never be edited to suit the code.
    #[test]
    fn the_parameters_of_the_first_release_are_all_read() {
        let text = "profile=runs/a%20b+c.out&baseline=old.out&v=1&view=flame&event=D1mr&filter=a%26b&select=7&focus=3\
                    &parts=0.2&hide=4&hide-file=5&hide-object=6&sort-up=calls&group=file&within=8&column=Dr\
                    &column=Dw&detail=-2&flame-zoom=4.1&treemap-zoom=9&open=1&open=1.5&regex=1&fold=1&shares=1\
                    &swap=1&around=1&bottom-up=1&instructions=1";
        let parameters = Parameters::parse(&format!("#{text}"));
        assert_eq!(parameters.get("profile"), Some("runs/a b+c.out"));
        assert_eq!(parameters.get("baseline"), Some("old.out"));
        let mut expected = ViewState {
            lens: profscope_protocol::Lens {
                unique_names: false,
                series: Default::default(),
                repeats: Default::default(),
                syntax: Default::default(),
                event: Some("D1mr".into()),
                slice: Slice {
                    parts: Some(vec![0, 2]),
                    ..Slice::default()
                },
                against: None,
                own_code: Default::default(),
                hidden: vec![
                    Hidden::Function(Key::of_number(4)),
                    Hidden::File(Key::of_number(5)),
                    Hidden::Object(Key::of_number(6)),
                ],
                focus: Some(Focus::Function(Key::of_number(3))),
                joins_names: true,
                full_names: false,
                filter: Pattern {
                    text: "a&b".into(),
                    is_regex: true,
                    names_only: false,
                },
                shares: true,
                swapped: true,
            },
            tab: Some(ViewTab::Flame),
            selected: Some(Key::of_number(7)),
            grouping: Some(Grouping::File),
            within: Some(Within::Group(Key::of_number(8))),
            extras: vec!["Dr".into(), "Dw".into()],
            detail: -2,
            around: true,
            bottom_up: true,
            flame_zoom: vec![Key::of_number(4), Key::of_number(1)],
            treemap_zoom: vec![Key::of_number(9)],
            expanded: Some(vec![
                vec![Key::of_number(1)],
                vec![Key::of_number(1), Key::of_number(5)],
            ]),
            listing: Listing::Instructions,
            ..ViewState::default()
        };
        expected.sorts[TableId::Functions as usize] = Some(Sort {
            column: "calls".into(),
            descending: false,
        });
        assert_eq!(parameters.view_state(), expected);
    }

    #[test]
    fn the_words_of_the_first_release_keep_their_meanings() {
        let read = |text: &str| Parameters::parse(text).view_state();
        for (text, tab) in [
            ("view=graph", ViewTab::Graph),
            ("view=tree", ViewTab::Tree),
            ("view=treemap", ViewTab::Treemap),
            ("view=source", ViewTab::Source),
        ] {
            assert_eq!(read(text).tab, Some(tab));
        }
        for (text, grouping) in [
            ("group=object", Grouping::Object),
            ("group=scope", Grouping::Scope),
            ("group=cycle", Grouping::Cycle),
        ] {
            assert_eq!(read(text).grouping, Some(grouping));
        }
        let sort = Sort {
            column: "self".into(),
            descending: true,
        };
        assert_eq!(
            read("sort=self").sorts[TableId::Functions as usize],
            Some(sort)
        );
    }
}
