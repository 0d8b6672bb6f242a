//! The readable `key=value` parameters of links and saved reports. This module reads and writes the lens; the page adds
//! the rest of its view.

use crate::{
    Against, Code, Focus, Grouping, Hidden, Key, Lens, OwnRule, Pattern, RunChoice, RunOrder,
    RunSpan, SeriesView, Slice, TimeRange, parse_sizes, sizes_text,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::str::FromStr;

/// The keys for the names of the files in a saved report.
pub const NAME: &str = "name";
pub const BASELINE_NAME: &str = "baseline-name";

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
/// The prefix of the parameters that choose the baseline's samples in a profile that is compared with itself, as in
/// `against-parts`.
const OF_BASELINE: &str = "against-";
const GROUPINGS: [(Grouping, &str); 5] = [
    (Grouping::Package, "package"),
    (Grouping::Object, "object"),
    (Grouping::File, "file"),
    (Grouping::Scope, "scope"),
    (Grouping::Cycle, "cycle"),
];

/// What the value of a parameter names. A link has names or numbers there, and the page's view has [`Key`]s.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Function,
    Functions,
    /// A file or an object.
    Path,
    /// A file, and the number of a line in it.
    Line,
    Package,
    /// One of the groups that the parameter `group` makes.
    Group,
    /// A group of each level of the treemap.
    TreemapGroups,
}

impl Named {
    /// `None` for a parameter that names nothing in the profile.
    pub fn by(parameter: &str, value: &str) -> Option<Self> {
        Some(match parameter {
            "select" | "focus" | "hide" | "within-that-of" | "unfold" => Self::Function,
            "open" if value == "none" => return None,
            "reveal" | "flame-zoom" | "open" => Self::Functions,
            "hide-file" | "hide-object" => Self::Path,
            "line" => Self::Line,
            "focus-package" | "hide-package" | "own-package" | "not-own-package" => Self::Package,
            "within" => Self::Group,
            "treemap-zoom" => Self::TreemapGroups,
            _ => return None,
        })
    }

    /// Whether the value is a list, such as `4.1`. A list has numbers with dots between them, and never names.
    pub fn is_list(self) -> bool {
        matches!(self, Self::Functions | Self::Line | Self::TreemapGroups)
    }
}

/// How a link is to give functions, files and packages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wording {
    /// By name, where that is unambiguous. Such a link still works when the file has changed.
    Names,
    /// By number, for a saved report. The report's profile never changes, and its names may be redacted.
    Numbers,
}

#[derive(Debug, Default, PartialEq)]
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    /// Parses `a=1&b=2`. Unlike in form data, `+` does not mean a space, because file names may contain it.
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

    pub fn add_numbers(&mut self, key: &str, numbers: &[impl Display]) {
        self.add(
            key,
            &numbers
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join("."),
        );
    }

    pub fn add_range(&mut self, key: &str, range: Option<TimeRange>) {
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

    fn add_series(&mut self, series: &SeriesView) {
        self.add("order", series.order.map_or("", RunOrder::key));
        self.add("reverse", if series.is_reversed { "1" } else { "" });
        self.add("sizes", &sizes_text(&series.sizes));
        let spans = [
            ("runs", series.runs.map(|runs| runs.shown)),
            ("against-runs", series.runs.and_then(RunChoice::compared)),
        ];
        for (key, span) in spans {
            self.add(key, &span.map(|span| span.to_string()).unwrap_or_default());
        }
    }

    fn series(&self) -> SeriesView {
        let span = |key| self.get(key).and_then(RunSpan::parse);
        SeriesView {
            order: RunOrder::ALL
                .into_iter()
                .find(|order| self.get("order") == Some(order.key())),
            is_reversed: self.get("reverse") == Some("1"),
            sizes: self.get("sizes").and_then(parse_sizes).unwrap_or_default(),
            runs: span("runs").map(|shown| RunChoice {
                shown,
                baseline: span("against-runs"),
            }),
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// Whether any parameter names something that only the profile's worker can look up, such as a function.
    pub fn names_anything(&self) -> bool {
        self.pairs()
            .any(|(key, value)| Named::by(key, value).is_some())
    }

    pub fn add_grouping(&mut self, grouping: Option<Grouping>) {
        let word = GROUPINGS.iter().find(|each| Some(each.0) == grouping);
        self.add("group", word.map_or("", |each| each.1));
    }

    pub fn grouping(&self) -> Option<Grouping> {
        let word = self.get("group")?;
        Some(GROUPINGS.iter().find(|each| each.1 == word)?.0)
    }

    /// Whether the viewer wrote the link, and not a person or a script. The viewer always adds the version, `v`.
    pub fn is_copied(&self) -> bool {
        self.get("v").is_some()
    }

    pub fn is_of_other_version(&self) -> bool {
        self.get("v").is_some_and(|version| version != VERSION)
    }

    /// Leaves out [`Lens::full_names`], which is a personal setting and not part of the view.
    pub fn add_lens(&mut self, lens: &Lens) {
        self.add("v", VERSION);
        self.add("event", lens.event.as_deref().unwrap_or_default());
        self.add("filter", &lens.filter.text);
        match lens.focus {
            Some(Focus::Function(id)) => self.add_numbers("focus", &[id]),
            Some(Focus::Package(id)) => self.add_numbers("focus-package", &[id]),
            None => {}
        }
        self.add_series(&lens.series);
        self.add_slice("", &lens.slice);
        match &lens.against {
            Some(Against::Rest) => self.add("against", "rest"),
            Some(Against::Slice(slice)) => {
                self.add("against", "chosen");
                self.add_slice(OF_BASELINE, slice);
            }
            None => {}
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
        for OwnRule { code, is_own } in &lens.own_code.rules {
            let key = |kind| format!("{}own-{kind}", if *is_own { "" } else { "not-" });
            match code {
                Code::Package(id) => self.add_numbers(&key("package"), &[id]),
                Code::Path(path) => self.add(&key("path"), path),
                Code::List(id) => self.add_numbers(&key("list"), &[id]),
            }
        }
        for id in &lens.own_code.opened {
            self.add_numbers("unfold", &[id]);
        }
        self.add("fold", if lens.joins_names { "" } else { "0" });
        for (key, flag) in flags(&mut lens.clone()) {
            self.add(key, if *flag { "1" } else { "" });
        }
    }

    /// What is unknown or malformed is left out.
    pub fn lens(&self) -> Lens {
        let mut lens = Lens {
            series: self.series(),
            slice: self.slice(""),
            ..Lens::default()
        };
        for (key, value) in self.pairs() {
            let named = value.parse::<Key>().ok();
            match key {
                "event" => lens.event = Some(value.into()),
                "filter" => lens.filter.text = value.into(),
                "focus" => lens.focus = named.map(Focus::Function),
                "focus-package" => lens.focus = named.map(Focus::Package),
                "against" if value == "rest" => lens.against = Some(Against::Rest),
                "against" if value == "chosen" => {
                    lens.against = Some(Against::Slice(self.slice(OF_BASELINE)))
                }
                "hide" => lens.hidden.extend(named.map(Hidden::Function)),
                "hide-file" => lens.hidden.extend(named.map(Hidden::File)),
                "hide-object" => lens.hidden.extend(named.map(Hidden::Object)),
                "hide-package" => lens.hidden.extend(named.map(Hidden::Package)),
                "hide-list" => lens.hidden.extend(value.parse().ok().map(Hidden::List)),
                "unfold" => lens.own_code.opened.extend(named),
                _ => {
                    lens.hidden
                        .extend(hidden_pattern(key, value).map(Hidden::Matching));
                    lens.own_code.rules.extend(own_rule(key, value));
                }
            }
        }
        for (key, flag) in flags(&mut lens) {
            *flag = self.get(key) == Some("1");
        }
        lens.joins_names = self.get("fold") != Some("0");
        lens
    }
}

/// The name for a sum of files on its tab and in a report, such as "a.out + 2 more".
pub fn name_of_sum(names: &[String]) -> String {
    match names {
        [first, rest @ ..] if !rest.is_empty() => format!("{first} + {} more", rest.len()),
        _ => names.concat(),
    }
}

/// The name for a series of the files at these paths, such as "nightly/ · 20 runs". Without a folder, it is that of a sum.
pub fn name_of_series(paths: &[String]) -> String {
    let folders = |path: &'_ String| {
        Vec::from_iter(
            path.split_inclusive(['/', '\\'])
                .filter(|step| step.ends_with(['/', '\\']))
                .map(String::from),
        )
    };
    let shared = paths.iter().map(folders).reduce(|shared, other| {
        shared
            .into_iter()
            .zip(other)
            .take_while(|(a, b)| a == b)
            .map(|(step, _)| step)
            .collect()
    });
    let folder = shared
        .and_then(|mut steps| steps.pop())
        .filter(|folder| folder.contains(char::is_alphanumeric));
    match folder {
        Some(folder) => format!("{folder} · {} runs", paths.len()),
        None => {
            name_of_sum(&Vec::from_iter(paths.iter().map(|path| {
                path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
            })))
        }
    }
}

/// The keys or numbers of a value such as `4.1`.
pub fn keys(value: &str) -> Option<Vec<Key>> {
    numbers(value)
}

fn numbers<Number: FromStr>(value: &str) -> Option<Vec<Number>> {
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

fn own_rule(key: &str, value: &str) -> Option<OwnRule> {
    let negated = key.strip_prefix("not-");
    let code = match negated.unwrap_or(key) {
        "own-package" => Code::Package(value.parse().ok()?),
        "own-path" if !value.is_empty() => Code::Path(value.into()),
        "own-list" => Code::List(value.parse().ok()?),
        _ => return None,
    };
    Some(OwnRule {
        code,
        is_own: negated.is_none(),
    })
}

fn flags(lens: &mut Lens) -> [(&'static str, &mut bool); 5] {
    [
        ("own-code", &mut lens.own_code.is_folded),
        ("regex", &mut lens.filter.is_regex),
        ("names-only", &mut lens.filter.names_only),
        ("shares", &mut lens.shares),
        ("swap", &mut lens.swapped),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_escaped_as_in_javascript_but_for_the_slash() {
        let value = "a/b c+&=#%?:,;@$\"<>[]\\^`{|}-_.!~*'()é😀";
        let text = "k=a/b%20c%2B%26%3D%23%25%3F%3A%2C%3B%40%24%22%3C%3E%5B%5D%5C%5E%60%7B%7C%7D-_.!~*'()%C3%A9%F0%9F%98%80";
        assert_eq!(Parameters(vec![("k".into(), value.into())]).text(), text);
        assert_eq!(Parameters::parse(text).get("k"), Some(value));
    }

    #[test]
    fn a_value_with_a_bad_escape_is_taken_as_it_stands() {
        for value in ["100%", "a%20b%2", "%20%zz", "%20%FF", "%é"] {
            assert_eq!(decode(value), value);
        }
    }
}
