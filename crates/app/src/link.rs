//! A view as readable parameters, for links and saved reports.

use crate::view_state::{Listing, TableId, ViewState, ViewTab};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use profscope_protocol::{
    Against, Colouring, Focus, Grouping, Hidden, Pattern, Slice, Sort, SourceLine, TimeRange,
    Within,
};

/// What JavaScript's `encodeURIComponent` escapes, but for `/`, which paths are easier to read with.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')')
    .remove(b'/');
const VERSION: &str = "1";
/// Starts the keys of the samples that a profile is compared with.
const OF_BASELINE: &str = "against-";
const GROUPINGS: [(Grouping, &str); 5] = [
    (Grouping::Package, "package"),
    (Grouping::Object, "object"),
    (Grouping::File, "file"),
    (Grouping::Scope, "scope"),
    (Grouping::Cycle, "cycle"),
];

const COLOURINGS: [(Colouring, &str); 2] = [
    (Colouring::SelfCost, "cost"),
    (Colouring::Package, "package"),
];
const LISTINGS: [(Listing, &str); 2] = [
    (Listing::Instructions, "instructions"),
    (Listing::CostliestLines, "costliest-lines"),
];
/// A link with any of these was copied from a view, or numbers the functions as the file has them. It is folded only
/// if it says so. Any other link opens as a file does.
const OF_A_GIVEN_VIEW: [&str; 7] = [
    "v",
    "select",
    "focus",
    "hide",
    "within",
    "open",
    "flame-zoom",
];

#[derive(Debug, Default, PartialEq)]
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// Unlike in a form's data, `+` stands for itself: file names have it.
    pub fn parse(text: &str) -> Self {
        let pairs = text
            .trim_start_matches('#')
            .split('&')
            .filter_map(|pair| pair.split_once('='));
        Self(
            pairs
                .map(|(key, value)| (key.into(), decode(value)))
                .collect(),
        )
    }

    pub fn text(&self) -> String {
        self.0
            .iter()
            .map(|(key, value)| format!("{key}={}", utf8_percent_encode(value, ESCAPED)))
            .collect::<Vec<_>>()
            .join("&")
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|pair| pair.0 == key && !pair.1.is_empty())
            .map(|pair| pair.1.as_str())
    }

    pub fn add(&mut self, key: &str, value: &str) {
        if !value.is_empty() {
            self.0.push((key.into(), value.into()));
        }
    }

    fn add_numbers(&mut self, key: &str, numbers: &[u32]) {
        self.add(
            key,
            &numbers
                .iter()
                .map(u32::to_string)
                .collect::<Vec<_>>()
                .join("."),
        );
    }

    fn add_range(&mut self, key: &str, range: Option<TimeRange>) {
        self.add(
            key,
            &range
                .map(|range| range.ends().join(","))
                .unwrap_or_default(),
        );
    }

    /// Each key starts with `prefix`.
    fn add_slice(&mut self, prefix: &str, slice: &Slice) {
        let key = |name| format!("{prefix}{name}");
        self.add_numbers(&key("parts"), slice.parts.as_deref().unwrap_or_default());
        self.add_range(&key("time"), slice.range);
        self.add_numbers(&key("labels"), &slice.labels.chosen);
        self.add_numbers(&key("without-labels"), &slice.labels.excluded);
    }

    fn slice(&self, prefix: &str) -> Slice {
        let mut slice = Slice::default();
        for (key, value) in &self.0 {
            match key.strip_prefix(prefix) {
                Some("parts") => slice.parts = numbers(value),
                Some("time") => slice.range = TimeRange::parse(value),
                Some("labels") => slice.labels.chosen = numbers(value).unwrap_or_default(),
                Some("without-labels") => {
                    slice.labels.excluded = numbers(value).unwrap_or_default()
                }
                _ => {}
            }
        }
        slice
    }

    pub fn add_view(&mut self, view_state: &ViewState) {
        let lens = &view_state.lens;
        self.add("v", VERSION);
        self.add("view", view_state.tab.map_or("", ViewTab::key));
        self.add("event", lens.event.as_deref().unwrap_or_default());
        self.add("filter", &lens.filter.text);
        self.add_numbers("select", view_state.selected.as_slice());
        match lens.focus {
            Some(Focus::Function(id)) => self.add_numbers("focus", &[id]),
            Some(Focus::Package(id)) => self.add_numbers("focus-package", &[id]),
            None => {}
        }
        self.add_slice("", &lens.slice);
        match &lens.against {
            Some(Against::Rest) => self.add("against", "rest"),
            Some(Against::Slice(slice)) => {
                self.add("against", "chosen");
                self.add_slice(OF_BASELINE, slice);
            }
            None => {}
        }
        self.add_range("time-zoom", view_state.time_zoom);
        self.add_numbers("thread-in-order", view_state.ordered_part.as_slice());
        if view_state.keeps_recursion == view_state.flame_zoom.is_empty() {
            self.add(
                "recursion",
                if view_state.keeps_recursion { "1" } else { "0" },
            );
        }
        for hidden in &lens.hidden {
            match *hidden {
                Hidden::Function(id) => self.add_numbers("hide", &[id]),
                Hidden::File(id) => self.add_numbers("hide-file", &[id]),
                Hidden::Object(id) => self.add_numbers("hide-object", &[id]),
                Hidden::Package(id) => self.add_numbers("hide-package", &[id]),
                Hidden::List(id) => self.add_numbers("hide-list", &[id]),
                Hidden::Matching(ref pattern) => self.add(
                    pattern_key(pattern.is_regex, pattern.names_only),
                    &pattern.text,
                ),
            }
        }
        for table_id in TableId::ALL {
            if let Some(sort) = &view_state.sorts[table_id as usize] {
                self.add(&sort_key(table_id, sort.descending), &sort.column);
            }
        }
        self.add(
            "group",
            GROUPINGS
                .iter()
                .find(|each| Some(each.0) == view_state.grouping)
                .map_or("", |each| each.1),
        );
        match view_state.within {
            Some(Within::Group(number)) => self.add_numbers("within", &[number]),
            Some(Within::GroupOf(member)) => self.add_numbers("within-that-of", &[member]),
            None => {}
        }
        if let Some(SourceLine { file, line }) = view_state.line {
            self.add_numbers("line", &[file, line]);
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
        if view_state.with_start_up != view_state.expanded.is_some() {
            self.add("start-up", if view_state.with_start_up { "1" } else { "0" });
        }
        if let Some((_, key)) = LISTINGS.iter().find(|each| each.0 == view_state.listing) {
            self.add(key, "1");
        }
        for (key, flag) in flags(&mut view_state.clone()) {
            self.add(key, if *flag { "1" } else { "" });
        }
    }

    /// What is unknown, malformed or of another version is left out.
    pub fn view_state(&self) -> ViewState {
        let mut view_state = ViewState::default();
        if self.get("v").is_some_and(|version| version != VERSION) {
            return view_state;
        }
        for (key, value) in &self.0 {
            let number = value.parse::<u32>().ok();
            let numbers = numbers(value);
            match key.as_str() {
                "view" => view_state.tab = ViewTab::ALL.into_iter().find(|tab| tab.key() == value),
                "event" => view_state.lens.event = Some(value.clone()),
                "filter" => view_state.lens.filter.text = value.clone(),
                "select" => view_state.selected = number,
                "focus" => view_state.lens.focus = number.map(Focus::Function),
                "focus-package" => view_state.lens.focus = number.map(Focus::Package),
                "against" if value == "rest" => view_state.lens.against = Some(Against::Rest),
                "against" if value == "chosen" => {
                    view_state.lens.against = Some(Against::Slice(self.slice(OF_BASELINE)))
                }
                "time-zoom" => view_state.time_zoom = TimeRange::parse(value),
                "thread-in-order" => view_state.ordered_part = number,
                "hide" => view_state.lens.hidden.extend(number.map(Hidden::Function)),
                "hide-file" => view_state.lens.hidden.extend(number.map(Hidden::File)),
                "hide-object" => view_state.lens.hidden.extend(number.map(Hidden::Object)),
                "hide-package" => view_state.lens.hidden.extend(number.map(Hidden::Package)),
                "hide-list" => view_state.lens.hidden.extend(number.map(Hidden::List)),
                "reveal" => view_state.revealed = numbers.unwrap_or_default(),
                "colour" => {
                    view_state.colouring = COLOURINGS
                        .iter()
                        .find(|each| each.1 == value)
                        .map(|each| each.0)
                }
                "group" => {
                    view_state.grouping = GROUPINGS
                        .iter()
                        .find(|each| each.1 == value)
                        .map(|each| each.0)
                }
                "within" => view_state.within = number.map(Within::Group),
                "within-that-of" => view_state.within = number.map(Within::GroupOf),
                "line" => view_state.line = numbers.and_then(|numbers| source_line(&numbers)),
                "column" => view_state.extras.push(value.clone()),
                "detail" => view_state.detail = value.parse::<i8>().map_or(0, i32::from),
                "flame-zoom" => view_state.flame_zoom = numbers.unwrap_or_default(),
                "treemap-zoom" => view_state.treemap_zoom = numbers.unwrap_or_default(),
                "open" => view_state.expanded.get_or_insert_default().extend(numbers),
                _ => view_state
                    .lens
                    .hidden
                    .extend(hidden_pattern(key, value).map(Hidden::Matching)),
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
        view_state.lens.slice = self.slice("");
        // A path to zoom to may go through every level of a recursion, unless the link says otherwise.
        view_state.keeps_recursion = self
            .get("recursion")
            .map_or(!view_state.flame_zoom.is_empty(), |value| value == "1");
        for (key, flag) in flags(&mut view_state) {
            *flag = self.get(key) == Some("1");
        }
        view_state.lens.fold |=
            self.get("fold").is_none() && OF_A_GIVEN_VIEW.iter().all(|key| self.get(key).is_none());
        // Rows are opened from the roots down, so a link that opens some shows the start-up frames unless it says otherwise.
        view_state.with_start_up = self
            .get("start-up")
            .map_or(view_state.expanded.is_some(), |value| value == "1");
        view_state.listing = LISTINGS
            .iter()
            .find(|each| self.get(each.1) == Some("1"))
            .map_or(Listing::Lines, |each| each.0);
        view_state
    }
}

fn numbers(value: &str) -> Option<Vec<u32>> {
    value.split('.').map(|each| each.parse().ok()).collect()
}

/// A value that JavaScript's `decodeURIComponent` would refuse is taken as it stands.
fn decode(value: &str) -> String {
    let starts_with_byte =
        |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_well_formed = value.split('%').skip(1).all(starts_with_byte);
    match percent_decode_str(value).decode_utf8() {
        Ok(decoded) if is_well_formed => decoded.into(),
        _ => value.into(),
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

fn source_line(numbers: &[u32]) -> Option<SourceLine> {
    if let [file, line] = *numbers {
        Some(SourceLine { file, line })
    } else {
        None
    }
}

fn pattern_key(is_regex: bool, names_only: bool) -> &'static str {
    match (is_regex, names_only) {
        (false, false) => "hide-text",
        (true, false) => "hide-regex",
        (false, true) => "hide-name",
        (true, true) => "hide-name-regex",
    }
}

fn hidden_pattern(key: &str, text: &str) -> Option<Pattern> {
    let mut kinds = [false, true]
        .into_iter()
        .flat_map(|is_regex| [(is_regex, false), (is_regex, true)]);
    let (is_regex, names_only) =
        kinds.find(|&(is_regex, names_only)| pattern_key(is_regex, names_only) == key)?;
    Some(Pattern {
        text: text.into(),
        is_regex,
        names_only,
    })
}

fn flags(view_state: &mut ViewState) -> [(&'static str, &mut bool); 8] {
    [
        ("regex", &mut view_state.lens.filter.is_regex),
        ("names-only", &mut view_state.lens.filter.names_only),
        ("fold", &mut view_state.lens.fold),
        ("shares", &mut view_state.lens.shares),
        ("swap", &mut view_state.lens.swapped),
        ("around", &mut view_state.around),
        ("bottom-up", &mut view_state.bottom_up),
        ("sandwich", &mut view_state.sandwich),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view_state::ViewChange;
    use profscope_protocol::LabelChoice;

    fn parameters(pairs: &[(&str, &str)]) -> Parameters {
        Parameters(
            pairs
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_string()))
                .collect(),
        )
    }

    #[test]
    fn a_view_survives_its_parameters() {
        let mut view_state = ViewState::default();
        for change in [
            ViewChange::Event("D1mr".into()),
            ViewChange::Filter("a&b".into()),
            ViewChange::Regex(true),
            ViewChange::Hide(Hidden::Object(2)),
            ViewChange::Hide(Hidden::Function(7)),
            ViewChange::Parts(Some(vec![0, 2])),
            ViewChange::Group(Some(Grouping::File), Some(Within::Group(3))),
            ViewChange::Group(Some(Grouping::Cycle), Some(Within::GroupOf(4))),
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
            ViewChange::Line(SourceLine { file: 2, line: 40 }),
            ViewChange::Sort(
                TableId::Functions,
                Sort {
                    column: "calls".into(),
                    descending: false,
                },
            ),
            ViewChange::Detail(-2),
            ViewChange::BottomUp(true),
            ViewChange::Zoom(vec![4, 1]),
            ViewChange::OpenPath(vec![1, 5, 9]),
            ViewChange::Swap,
            ViewChange::NamesOnly(true),
            ViewChange::HideMatches,
            ViewChange::Hide(Hidden::Package(3)),
            ViewChange::Focus(Some(Focus::Package(1))),
            ViewChange::Reveal(vec![8, 2]),
            ViewChange::Colouring(Colouring::Package),
            ViewChange::StartUp(true),
            ViewChange::OpenRows(Vec::new()),
            ViewChange::StartUp(false),
            ViewChange::Listing(Listing::CostliestLines),
            ViewChange::Fold(false),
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
            ViewChange::Zoom(vec![3]),
            ViewChange::KeepRecursion(true),
            ViewChange::Zoom(vec![3, 3]),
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
    fn a_copied_link_is_folded_only_if_it_says_so() {
        let is_folded = |pairs: &[(&str, &str)]| parameters(pairs).view_state().lens.fold;
        assert!(
            is_folded(&[("profile", "a.out"), ("view", "flame")])
                && is_folded(&[("v", "1"), ("fold", "1")])
        );
        assert!(
            !is_folded(&[("v", "1")])
                && !is_folded(&[("select", "7")])
                && !is_folded(&[("fold", "0")])
        );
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
        let mut expected = ViewState {
            tab: Some(ViewTab::Flame),
            ..ViewState::default()
        };
        // The link has `select`, and so is folded only if it says so.
        expected.lens.fold = false;
        assert_eq!(read, expected);
        assert_eq!(
            parameters(&[("v", "2"), ("view", "flame")]).view_state(),
            ViewState::default()
        );
    }

    /// Links and saved reports of the first release hold such texts, so they must never be edited to suit the code.
    #[test]
    fn a_link_of_the_first_release_opens_the_same_view() {
        let text = "profile=runs/a%20b+c.out&baseline=old.out&v=1&view=flame&event=D1mr&filter=a%26b&select=7&focus=3\
                    &parts=0.2&hide=4&hide-file=5&hide-object=6&sort-up=calls&group=file&within=8&column=Dr\
                    &column=Dw&detail=-2&flame-zoom=4.1&treemap-zoom=9&open=1&open=1.5&regex=1&fold=1&shares=1\
                    &swap=1&around=1&bottom-up=1&instructions=1";
        let parameters = Parameters::parse(&format!("#{text}"));
        assert_eq!(parameters.get("profile"), Some("runs/a b+c.out"));
        assert_eq!(parameters.get("baseline"), Some("old.out"));
        let mut expected = ViewState {
            lens: profscope_protocol::Lens {
                event: Some("D1mr".into()),
                slice: Slice {
                    parts: Some(vec![0, 2]),
                    ..Slice::default()
                },
                against: None,
                hidden: vec![Hidden::Function(4), Hidden::File(5), Hidden::Object(6)],
                focus: Some(Focus::Function(3)),
                fold: true,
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
            selected: Some(7),
            grouping: Some(Grouping::File),
            within: Some(Within::Group(8)),
            extras: vec!["Dr".into(), "Dw".into()],
            detail: -2,
            around: true,
            bottom_up: true,
            keeps_recursion: true,
            flame_zoom: vec![4, 1],
            treemap_zoom: vec![9],
            expanded: Some(vec![vec![1], vec![1, 5]]),
            with_start_up: true,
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

    #[test]
    fn values_are_escaped_as_in_javascript_but_for_the_slash() {
        let value = "a/b c+&=#%?:,;@$\"<>[]\\^`{|}-_.!~*'()é😀";
        let text = "k=a/b%20c%2B%26%3D%23%25%3F%3A%2C%3B%40%24%22%3C%3E%5B%5D%5C%5E%60%7B%7C%7D-_.!~*'()%C3%A9%F0%9F%98%80";
        assert_eq!(parameters(&[("k", value)]).text(), text);
        assert_eq!(Parameters::parse(text).get("k"), Some(value));
    }

    #[test]
    fn a_value_with_a_bad_escape_is_taken_as_it_stands() {
        for value in ["100%", "a%20b%2", "%20%zz", "%20%FF", "%é"] {
            assert_eq!(decode(value), value);
        }
    }
}
