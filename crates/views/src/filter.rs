use crate::data::Data;
use profscope_core::names::contains_ignoring_case;
use profscope_core::profile::FunctionId;
use regex_lite::{Regex, RegexBuilder};

const LARGEST_REGEX_BYTES: usize = 1 << 18;

/// Which functions a filter finds, by name, file or object. Case does not matter.
#[derive(Default)]
pub(crate) struct Matches {
    /// By function; `None` without a filter.
    found: Option<Vec<bool>>,
    pub error: Option<String>,
}

enum Pattern {
    /// In lower case. `a|b` is by far the commonest expression, and this is many times faster than a regex.
    AnyOf(Vec<String>),
    Regex(Regex),
}

impl Pattern {
    fn new(filter: &str, is_regex: bool) -> Result<Self, String> {
        let is_literal = |text: &str| !text.contains(|c| "\\.+*?()[]{}^$".contains(c));
        match is_regex {
            false => Ok(Self::AnyOf(vec![filter.to_lowercase()])),
            true if is_literal(filter) => Ok(Self::AnyOf(filter.to_lowercase().split('|').map(String::from).collect())),
            true => match RegexBuilder::new(filter).case_insensitive(true).size_limit(LARGEST_REGEX_BYTES).build() {
                Ok(regex) => Ok(Self::Regex(regex)),
                Err(error) => Err(format!("Not a valid regular expression: {error}.")),
            },
        }
    }

    fn finds(&self, text: &str) -> bool {
        match self {
            Self::AnyOf(needles) => needles.iter().any(|needle| contains_ignoring_case(text, needle)),
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

impl Matches {
    pub fn new(data: &Data, filter: &str, is_regex: bool, fold: bool) -> Self {
        if filter.trim().is_empty() {
            return Self::default();
        }
        match Pattern::new(filter.trim(), is_regex) {
            Err(error) => Self { found: None, error: Some(error) },
            Ok(pattern) => {
                let paths =
                    (0..data.path_count() as u32).map(|id| data.short_path(profscope_core::profile::PathId(id)));
                let in_path: Vec<_> = paths.map(|path| !path.is_empty() && pattern.finds(path)).collect();
                let finds = |id| {
                    let function = data.function(id);
                    in_path[function.file.index()]
                        || in_path[function.object.index()]
                        || pattern.finds(&data.full_name(id, fold))
                };
                Self { found: Some(data.ids().map(finds).collect()), error: None }
            }
        }
    }

    /// Everything passes when there is no filter.
    pub fn passes(&self, id: FunctionId) -> bool {
        self.found.as_ref().is_none_or(|found| found[id.index()])
    }

    pub fn is_active(&self) -> bool {
        self.found.is_some()
    }

    /// The class that makes a picture's item stand out or recede.
    pub fn class(&self, id: FunctionId) -> &'static str {
        self.found.as_ref().map_or("", |found| if found[id.index()] { " match" } else { " faded" })
    }
}
