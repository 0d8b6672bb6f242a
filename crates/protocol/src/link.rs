//! Readable parameters, for links and saved reports, and a lens among them. The page adds the rest of its view.

use crate::{Against, Focus, Hidden, Lens, Pattern, Slice, TimeRange};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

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
/// Starts the keys of the samples that a profile is compared with.
const OF_BASELINE: &str = "against-";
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

    pub fn add_numbers(&mut self, key: &str, numbers: &[u32]) {
        self.add(
            key,
            &numbers
                .iter()
                .map(u32::to_string)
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

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// Whether the viewer wrote it, and not a person or a script.
    pub fn is_copied(&self) -> bool {
        self.get("v").is_some()
    }

    pub fn is_of_other_version(&self) -> bool {
        self.get("v").is_some_and(|version| version != VERSION)
    }

    /// Leaves out [`Lens::full_names`], which is a setting of whoever looks.
    pub fn add_lens(&mut self, lens: &Lens) {
        self.add("v", VERSION);
        self.add("event", lens.event.as_deref().unwrap_or_default());
        self.add("filter", &lens.filter.text);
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
        for (key, flag) in flags(&mut lens.clone()) {
            self.add(key, if *flag { "1" } else { "" });
        }
    }

    /// What is unknown or malformed is left out.
    pub fn lens(&self) -> Lens {
        let mut lens = Lens {
            slice: self.slice(""),
            ..Lens::default()
        };
        for (key, value) in self.pairs() {
            let number = value.parse::<u32>().ok();
            match key {
                "event" => lens.event = Some(value.into()),
                "filter" => lens.filter.text = value.into(),
                "focus" => lens.focus = number.map(Focus::Function),
                "focus-package" => lens.focus = number.map(Focus::Package),
                "against" if value == "rest" => lens.against = Some(Against::Rest),
                "against" if value == "chosen" => {
                    lens.against = Some(Against::Slice(self.slice(OF_BASELINE)))
                }
                "hide" => lens.hidden.extend(number.map(Hidden::Function)),
                "hide-file" => lens.hidden.extend(number.map(Hidden::File)),
                "hide-object" => lens.hidden.extend(number.map(Hidden::Object)),
                "hide-package" => lens.hidden.extend(number.map(Hidden::Package)),
                "hide-list" => lens.hidden.extend(number.map(Hidden::List)),
                _ => lens
                    .hidden
                    .extend(hidden_pattern(key, value).map(Hidden::Matching)),
            }
        }
        for (key, flag) in flags(&mut lens) {
            *flag = self.get(key) == Some("1");
        }
        lens.joins_names |=
            self.get("fold").is_none() && OF_A_GIVEN_VIEW.iter().all(|key| self.get(key).is_none());
        lens
    }
}

/// What a sum of files goes by, on its tab and in a report.
pub fn name_of_sum(names: &[String]) -> String {
    match names {
        [first, rest @ ..] if !rest.is_empty() => format!("{first} + {} more", rest.len()),
        _ => names.concat(),
    }
}

/// Those of a value such as `4.1`.
pub fn numbers(value: &str) -> Option<Vec<u32>> {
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

fn flags(lens: &mut Lens) -> [(&'static str, &mut bool); 5] {
    [
        ("regex", &mut lens.filter.is_regex),
        ("names-only", &mut lens.filter.names_only),
        ("fold", &mut lens.joins_names),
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
