use crate::files::data::Data;
use profscope_model::names::contains_ignoring_case;
use profscope_model::profile::{FunctionId, PathId};
use profscope_protocol::Pattern;
use regex_lite::{Regex, RegexBuilder};
use std::cell::OnceCell;

const LARGEST_REGEX_BYTES: usize = 1 << 18;

/// Which functions a pattern finds, by short name, full name, file or object. Case does not matter.
#[derive(Default)]
pub(crate) struct Matches {
    /// By function; `None` without a filter.
    found: Option<Vec<bool>>,
    pub error: Option<String>,
}

/// The texts are in lower case.
enum Search {
    /// `a|b` is by far the commonest expression, and this is many times faster than a regex.
    AnyOf(Vec<String>),
    Regex(Regex),
}

impl Search {
    fn new(text: &str, is_regex: bool) -> Result<Self, String> {
        if !is_regex {
            return Ok(Self::AnyOf(vec![text.to_lowercase()]));
        }
        if !text.contains(|c| "\\.+*?()[]{}^$".contains(c)) {
            return Ok(Self::AnyOf(
                text.to_lowercase().split('|').map(String::from).collect(),
            ));
        }
        match RegexBuilder::new(text)
            .case_insensitive(true)
            .size_limit(LARGEST_REGEX_BYTES)
            .build()
        {
            Ok(regex) => Ok(Self::Regex(regex)),
            Err(error) => Err(format!("Not a valid regular expression: {error}.")),
        }
    }

    /// Asking the time costs about as much as a plain search of dozens of names, but an expression can take a large part of
    /// a second on a single long name.
    fn functions_between_pauses(&self) -> usize {
        match self {
            Self::AnyOf(_) => 256,
            Self::Regex(_) => 1,
        }
    }

    fn finds(&self, text: &str) -> bool {
        match self {
            Self::AnyOf(needles) => needles
                .iter()
                .any(|needle| contains_ignoring_case(text, needle)),
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    /// An expression may be anchored, so it is also tried on the ends of a text that are shown by themselves.
    fn finds_or_ends(&self, text: &str, ends: &[&str]) -> bool {
        let is_shorter = |end: &&&str| end.len() < text.len();
        self.finds(text)
            || matches!(self, Self::Regex(_))
                && ends.iter().filter(is_shorter).any(|end| self.finds(end))
    }
}

/// A label that was told from a namesake, such as `lexer<…char…>::scan` or `init util.c`, is no run of any one text.
/// It is found by the name that it is built on and the words that were added to it. All is in lower case.
struct TypedLabel {
    /// Without what stands in brackets.
    outline: String,
    added: Vec<String>,
}

impl TypedLabel {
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

    /// `texts` are those that the added words may be from.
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
        // A number only counts the namesakes.
        let rest_fits = |rest: &str| {
            rest.split([' ', '/'])
                .all(|word| word.starts_with(['#', '←']) || has_word(word))
        };
        name_ends.any(|at| ends_in(&self.outline[..at]) && rest_fits(&self.outline[at..]))
            && self.added.iter().all(|word| has_word(word))
    }
}

/// Finds the matches function by function. An expression can take seconds, and the user may type on meanwhile.
pub(crate) struct Finder {
    search: Search,
    label: Option<TypedLabel>,
    names_only: bool,
    fold: bool,
    /// By path, once a function of it has been looked at.
    in_path: Vec<OnceCell<bool>>,
    /// By function, as far as the work has come.
    found: Vec<bool>,
}

impl Finder {
    /// The error is all that there is to find: the matches of an empty or a faulty pattern.
    pub fn new(data: &Data, pattern: &Pattern, fold: bool) -> Result<Self, Matches> {
        let text = Some(pattern.text.trim())
            .filter(|text| !text.is_empty())
            .ok_or_else(Matches::default)?;
        Ok(Self {
            search: Search::new(text, pattern.is_regex).map_err(|error| Matches {
                found: None,
                error: Some(error),
            })?,
            label: TypedLabel::new(pattern),
            names_only: pattern.names_only,
            fold,
            in_path: vec![OnceCell::new(); data.path_count()],
            found: Vec::with_capacity(data.function_count()),
        })
    }

    /// Goes on until all functions are looked at, or `should_pause` says so. Tells whether it is done.
    pub fn advance(&mut self, data: &Data, should_pause: &dyn Fn() -> bool) -> bool {
        let between_pauses = self.search.functions_between_pauses();
        let mut searched = 0usize;
        for id in data.ids().skip(self.found.len()) {
            let is_shown = !self.fold || data.representative(id) == id;
            self.found.push(is_shown && self.finds(data, id));
            searched += usize::from(is_shown);
            if is_shown && searched.is_multiple_of(between_pauses) && should_pause() {
                break;
            }
        }
        self.found.len() == data.function_count()
    }

    pub fn finish(mut self, data: &Data) -> Matches {
        self.advance(data, &|| false);
        Matches {
            found: Some(self.found),
            error: None,
        }
    }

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
        let full_name = data.full_name(id, self.fold);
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
    pub fn new(data: &Data, pattern: &Pattern, fold: bool) -> Self {
        Finder::new(data, pattern, fold)
            .map_or_else(|matches| matches, |finder| finder.finish(data))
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
