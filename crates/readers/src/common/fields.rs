//! Helpers for reports that were printed for people. Rows are recognised by the shape of their words, never by column.

use profscope_model::profile::Builder;

pub(crate) const SECOND_REPORT: &str =
    "Another report starts here. Only the first is shown: open each by itself.";
pub(crate) const UNREADABLE_ROW: &str =
    "This line of the table could not be read, so it is left out.";
/// How many lines a mail program may have made of one row.
pub(crate) const MOST_WRAPS: usize = 64;
pub(crate) const LONGEST_WRAPPED_ROW: usize = 1 << 14;

/// The unread rest of a line, from which words are taken one by one.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a str);

impl<'a> Fields<'a> {
    /// Takes the next word, but only if `parse` accepts it.
    pub fn take<T>(&mut self, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let text = self.0.trim_ascii_start();
        let (word, rest) = text.split_at(
            text.bytes()
                .position(|byte| byte.is_ascii_whitespace())
                .unwrap_or(text.len()),
        );
        let value = parse(Some(word).filter(|word| !word.is_empty())?)?;
        self.0 = rest;
        Some(value)
    }

    pub fn rest(self) -> &'a str {
        self.0.trim_ascii()
    }
}

pub(crate) fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn count(word: &str) -> Option<i64> {
    is_digits(word).then(|| word.parse().ok())?
}

pub(crate) fn address(word: &str) -> Option<u64> {
    word.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then(|| u64::from_str_radix(word, 16).ok())?
}

/// A number without a sign, perhaps with a decimal comma or an exponent.
pub(crate) fn real(word: &str) -> Option<f64> {
    let number: f64 = word
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| word.replace(',', ".").parse().ok())??;
    number.is_finite().then_some(number)
}

pub(crate) fn is_rule(text: &str) -> bool {
    text.len() >= 10 && text.bytes().all(|byte| byte == b'-')
}

/// Collapses white space, so that a name is the same whether or not a copy kept its spacing.
pub(crate) fn single_spaced(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether the line is a bare number or a code fence, which pages and mails insert between the rows of a table.
pub(crate) fn is_decoration(text: &str) -> bool {
    is_digits(text) || text.starts_with("```") || text.starts_with("~~~")
}

/// Whether a name breaks off inside its parameters.
pub(crate) fn is_unfinished(name: &str) -> bool {
    let is_open = |open, close| name.matches(open).count() > name.matches(close).count();
    name.ends_with(',') || is_open('(', ')') || is_open('<', '>') && !name.contains("operator<")
}

/// Whether a line that starts with this word can only be the rest of a C++ name.
pub(crate) fn continues_name(word: &str) -> bool {
    let is_code = word.contains("::")
        || word.contains(['(', '<']) && word.starts_with(|c: char| c.is_alphabetic());
    is_code
        || word.starts_with('>')
        || word.starts_with('<') && word.ends_with(',')
        || ["const", "[clone"].contains(&word)
}

/// Holds the number of the first unreadable line since the last row. If more rows of the same table follow, that line
/// was a damaged row and gets a warning. Otherwise it was prose after the table.
#[derive(Default)]
pub(crate) struct Gap(Option<u64>);

impl Gap {
    pub fn note(&mut self, line: u64, text: &str) {
        if !is_decoration(text) {
            self.0.get_or_insert(line);
        }
    }

    /// `same_table` is whether the row before the gap and this one belong together.
    pub fn close(&mut self, same_table: bool, out: &mut Builder) {
        if let Some(line) = self.0.take().filter(|_| same_table) {
            out.warn_incomplete_at(line, UNREADABLE_ROW);
        }
    }
}
