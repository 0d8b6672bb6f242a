//! Which functions the text or the regular expression in the filter finds.

use crate::files::data::Data;
use profscope_model::names::contains_ignoring_case;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::Pattern;
use regex::{Regex, RegexBuilder};
use std::cell::OnceCell;

/// A larger expression could take seconds on the names of a large profile. `\w` stands for all of Unicode's letters, so
/// `\w{1,40}` alone takes about 2 MB.
const LARGEST_REGEX_BYTES: usize = 1 << 22;

/// Which functions a pattern finds, by short name, full name, file or object. Case does not matter.
#[derive(Default)]
pub(crate) struct Matches {
    /// By function: whether the pattern finds it. `None` if the pattern is empty or invalid.
    found: Option<Vec<bool>>,
    pub error: Option<String>,
}

enum Search {
    /// The text to look for, in lower case.
    Text(String),
    Regex(Regex),
}

impl Search {
    fn new(text: &str, is_regex: bool) -> Result<Self, String> {
        if !is_regex {
            return Ok(Self::Text(text.to_lowercase()));
        }
        let regex = RegexBuilder::new(text)
            .case_insensitive(true)
            .size_limit(LARGEST_REGEX_BYTES)
            .build();
        regex.map(Self::Regex).map_err(|error| {
            if let regex::Error::CompiledTooBig(_) = error {
                return "This regular expression is too large. Use + or * instead of large counts."
                    .into();
            }
            // The library's message first repeats the expression, and has the reason in its last line.
            let message = error.to_string();
            let reason = message.lines().last().unwrap_or_default();
            let reason = reason.trim_start_matches("error: ").trim_end_matches('.');
            format!("Not a valid regular expression: {reason}.")
        })
    }

    fn finds(&self, text: &str) -> bool {
        match self {
            Self::Text(needle) => contains_ignoring_case(text, needle),
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    /// Searches `text`. A regular expression is also tried on `ends`, the suffixes of `text` that are shown by
    /// themselves, because it may be anchored: `^push_back` should find `std::vector::push_back`.
    fn finds_or_ends(&self, text: &str, ends: &[&str]) -> bool {
        let is_shorter = |end: &&&str| end.len() < text.len();
        self.finds(text)
            || matches!(self, Self::Regex(_))
                && ends.iter().filter(is_shorter).any(|end| self.finds(end))
    }
}

/// Filter text that may be a short name with additions that tell it from a namesake, such as `lexer<…char…>::scan` or
/// `init util.c`. Such text is no substring of any name or path, so the base name and the added words are matched
/// separately. Both fields are in lower case.
struct TypedShortName {
    /// The text without its brackets and their contents, such as `lexer::scan`.
    outline: String,
    added: Vec<String>,
}

impl TypedShortName {
    fn new(pattern: &Pattern) -> Option<Self> {
        let text = pattern.text.trim().to_lowercase();
        let (mut outline, mut inside, mut depth) = (String::new(), String::new(), 0usize);
        for character in text.chars() {
            match character {
                '<' | '(' => depth += 1,
                '>' | ')' if depth > 0 => (depth, inside) = (depth - 1, inside + " "),
                _ if depth > 0 => inside.push(character),
                _ => outline.push(character),
            }
        }
        let added = inside
            .split(['…', ',', ' '])
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect();
        (!pattern.is_regex && depth == 0 && (outline != text || text.contains(' ')))
            .then_some(Self { outline, added })
    }

    /// Whether a function's `qualified` name ends in the base name, and each added word occurs in one of `texts`.
    fn fits(&self, qualified: &str, texts: &[&str]) -> bool {
        let has_word = |word: &str| texts.iter().any(|text| contains_ignoring_case(text, word));
        let ends_in = |name: &str| {
            let end = qualified
                .len()
                .checked_sub(name.len())
                .and_then(|start| qualified.get(start..));
            !name.is_empty() && end.is_some_and(|end| end.eq_ignore_ascii_case(name))
        };
        let mut name_ends = self
            .outline
            .match_indices(' ')
            .map(|(at, _)| at)
            .chain([self.outline.len()]);
        // A word such as `#2` only numbers the namesakes, and `←` only introduces a caller, so neither is looked for.
        let rest_fits = |rest: &str| {
            rest.split([' ', '/'])
                .all(|word| word.starts_with(['#', '←']) || has_word(word))
        };
        name_ends.any(|at| ends_in(&self.outline[..at]) && rest_fits(&self.outline[at..]))
            && self.added.iter().all(|word| has_word(word))
    }
}

/// Tests one function at a time against a pattern.
struct Finder {
    search: Search,
    label: Option<TypedShortName>,
    names_only: bool,
    joins_names: bool,
    /// By path: whether the pattern is in it. Many functions share a path, so each is searched only once.
    in_path: Vec<OnceCell<bool>>,
}

impl Finder {
    fn finds(&self, data: &Data, id: FunctionId) -> bool {
        let (function, index) = (data.function(id), data.name_index());
        let qualified = index.qualified(id);
        if self
            .search
            .finds_or_ends(qualified, &[index.shown(id), index.own(id)])
        {
            return true;
        }
        if self.names_only && self.label.is_none() {
            return false;
        }
        let full_name = data.full_name(id, self.joins_names);
        let texts = [
            qualified,
            &full_name,
            data.path(function.file),
            data.path(function.object),
        ];
        self.label
            .as_ref()
            .is_some_and(|label| label.fits(qualified, &texts))
            || !self.names_only
                && (self.is_in_path(data, function.file)
                    || self.is_in_path(data, function.object)
                    || full_name != qualified && self.search.finds(&full_name))
    }

    fn is_in_path(&self, data: &Data, id: PathId) -> bool {
        *self.in_path[id.index()].get_or_init(|| {
            let path = data.path(id);
            !path.is_empty() && self.search.finds_or_ends(path, &[data.short_path(id)])
        })
    }
}

impl Matches {
    pub fn new(data: &Data, pattern: &Pattern, joins_names: bool) -> Self {
        let text = pattern.text.trim();
        if text.is_empty() {
            return Self::default();
        }
        let search = match Search::new(text, pattern.is_regex) {
            Ok(search) => search,
            Err(error) => {
                return Self {
                    found: None,
                    error: Some(error),
                };
            }
        };
        let finder = Finder {
            search,
            label: TypedShortName::new(pattern),
            names_only: pattern.names_only,
            joins_names,
            in_path: vec![OnceCell::new(); data.path_count()],
        };
        let is_found =
            |id| (!joins_names || data.representative(id) == id) && finder.finds(data, id);
        Self {
            found: Some(data.ids().map(is_found).collect()),
            error: None,
        }
    }

    /// Everything passes when there is no filter.
    pub fn passes(&self, id: FunctionId) -> bool {
        self.found.as_ref().is_none_or(|found| found[id.index()])
    }

    /// Nothing is found when there is no filter.
    pub fn finds(&self, id: FunctionId) -> bool {
        self.is_active() && self.passes(id)
    }

    pub fn is_active(&self) -> bool {
        self.found.is_some()
    }

    /// The class that makes a picture's item stand out or recede.
    pub fn class(&self, id: FunctionId) -> &'static str {
        self.found.as_ref().map_or("", |found| {
            if found[id.index()] {
                " match"
            } else {
                " faded"
            }
        })
    }
}
