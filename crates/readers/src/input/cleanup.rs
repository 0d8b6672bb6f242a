//! Undoes what copying does to lines: a mail's quote marks, a log's times, a listing's line numbers, no-break spaces, a
//! terminal's colours and other line ends.

use super::gutter::{GutterStyle, after_number, find_gutter};
use super::log_prefix::LogPrefix;

/// perf pads the name of a thread on its left, to this width.
const THREAD_NAME_WIDTH: usize = 16;
const ESCAPE: &[u8] = b"\x1b[";
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

/// Cleans lines before a reader sees them, so that no reader has to know of such changes. It keeps the number of lines,
/// so that a warning names the line that the user sees.
#[derive(Clone, Default)]
pub(super) struct Cleanup {
    quoted: bool,
    log_prefix: Option<LogPrefix>,
    coloured: bool,
    carriage_returns_only: bool,
    /// The line number that the gutter shows next. `None` if the text has no gutter of line numbers.
    gutter: Option<u64>,
    gutter_style: GutterStyle,
    cleaned: Vec<u8>,
}

impl Cleanup {
    /// Returns the ways to clean this text, the likeliest first. A name may start with `>` too, as Haskell's `>>=`
    /// does, so the text is not taken for a quotation if its unmarked lines form a profile by themselves. If every
    /// folded stack starts with `> `, that is taken for a mail's quote mark and not for part of a name.
    pub fn candidates(head: &[u8], is_profile: impl Fn(&[u8]) -> bool) -> Vec<Self> {
        let carriage_returns_only =
            memchr::memchr(b'\n', head.trim_ascii_end()).is_none() && head.contains(&b'\r');
        let unquoted = Self {
            carriage_returns_only,
            coloured: memchr::memmem::find(head, ESCAPE).is_some(),
            ..Self::default()
        };
        let line_end = unquoted.line_end();
        let lines = || lines_of(head, line_end);
        let is_marked = |line: &[u8]| line.trim_ascii_start().starts_with(b">");
        if !lines().any(is_marked) {
            return unquoted.with_prefixes_of(head).collect();
        }
        // The first line is skipped, because a selection often starts after that line's quote mark.
        let others = lines()
            .skip(1)
            .filter(|line| !is_marked(line))
            .collect::<Vec<_>>()
            .concat();
        let is_quotation =
            lines().any(looks_quoted) && !is_profile(unquoted.clone().clean(&others));
        let with_quoting = |quoted| Self {
            quoted,
            ..unquoted.clone()
        };
        [is_quotation, !is_quotation]
            .into_iter()
            .flat_map(|quoted| with_quoting(quoted).with_prefixes_of(head))
            .collect()
    }

    /// Returns a copy of this cleanup for each log prefix that the lines may have, and one without a prefix. Prefixes
    /// that may be part of the profile itself are tried last.
    fn with_prefixes_of(self, head: &[u8]) -> impl Iterator<Item = Self> {
        let prefixes = LogPrefix::candidates(lines_of(self.clone().clean(head), b'\n'));
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            prefixes.into_iter().partition(LogPrefix::is_certain);
        let choices = certain.into_iter().map(Some).chain([None]);
        choices
            .chain(doubtful.into_iter().map(Some))
            .map(move |log_prefix| {
                Self {
                    log_prefix,
                    ..self.clone()
                }
                .with_gutter_of(head)
            })
    }

    fn with_gutter_of(mut self, head: &[u8]) -> Self {
        let mut trial = self.clone();
        let lines: Vec<_> = lines_of(trial.clean(head), b'\n')
            .map(<[u8]>::trim_ascii)
            .collect();
        if let Some(style) = find_gutter(&lines) {
            self.gutter = Some(1);
            self.gutter_style = style;
        }
        self
    }

    pub fn line_end(&self) -> u8 {
        if self.carriage_returns_only {
            b'\r'
        } else {
            b'\n'
        }
    }

    /// Restores the lines as the profiler wrote them, and keeps their number. A clean block is not copied.
    pub fn clean<'a>(&'a mut self, block: &'a [u8]) -> &'a [u8] {
        let has_no_break_spaces = memchr::memchr(NO_BREAK_SPACE[1], block).is_some();
        if !self.quoted
            && self.log_prefix.is_none()
            && !self.coloured
            && !self.carriage_returns_only
            && self.gutter.is_none()
            && !has_no_break_spaces
        {
            return block;
        }
        let line_end = self.line_end();
        let mut spaced = Vec::new();
        let mut uncoloured = Vec::new();
        self.cleaned.clear();
        for line in block.split_inclusive(|&byte| byte == line_end) {
            let text = line.strip_suffix(&[line_end]).unwrap_or(line);
            let text = if self.coloured {
                without_colours(text, &mut uncoloured)
            } else {
                text
            };
            let text = if has_no_break_spaces {
                with_plain_spaces(text, &mut spaced)
            } else {
                text
            };
            let text = if self.quoted {
                without_quote_marks(text)
            } else {
                text
            };
            let text = self
                .log_prefix
                .as_ref()
                .map_or(text, |prefix| prefix.strip(text));
            let text = self.without_gutter(text);
            self.cleaned.extend_from_slice(text);
            if line.ends_with(&[line_end]) {
                self.cleaned.push(b'\n');
            }
        }
        &self.cleaned
    }

    fn without_gutter<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        let Some(next) = self.gutter else { return line };
        match after_number(line, next)
            .filter(|rest| self.gutter_style == GutterStyle::Beside || rest.trim_ascii().is_empty())
        {
            Some(rest) => {
                self.gutter = Some(next + 1);
                rest
            }
            None => line,
        }
    }
}

/// Splits the text into lines that keep their line ends. The last line may lack one.
fn lines_of(mut text: &[u8], line_end: u8) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = memchr::memchr(line_end, text).map_or(text.len(), |end| end + 1);
        text.split_off(..length).filter(|line| !line.is_empty())
    })
}

/// What follows the run of `>` that starts the line.
fn after_marks(line: &[u8]) -> Option<&[u8]> {
    let text = line.trim_ascii_start();
    let marks = text.iter().take_while(|&&byte| byte == b'>').count();
    (marks > 0).then(|| &text[marks..])
}

/// Whether a leading `>` is a quote mark. A quote mark is followed by a blank or a word, whereas the `>` of an operator
/// is followed by more punctuation.
fn looks_quoted(line: &[u8]) -> bool {
    let is_padded_name = line.starts_with(b" ")
        && matches!(line.get(THREAD_NAME_WIDTH - 1..), Some([last, b' ', ..] ) if *last != b' ');
    !is_padded_name
        && after_marks(line).is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_punctuation))
}

fn without_quote_marks(mut line: &[u8]) -> &[u8] {
    while let Some(rest) = after_marks(line) {
        line = rest.strip_prefix(b" ").unwrap_or(rest);
        if !looks_quoted(line) {
            break;
        }
    }
    line
}

fn without_colours<'a>(mut line: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    while let Some(at) = memchr::memmem::find(line, ESCAPE) {
        let after = &line[at + ESCAPE.len()..];
        let parameters = after
            .iter()
            .take_while(|byte| byte.is_ascii_digit() || **byte == b';')
            .count();
        let is_colour = matches!(after.get(parameters), Some(b'm' | b'K'));
        plain.extend_from_slice(&line[..if is_colour { at } else { at + ESCAPE.len() }]);
        line = if is_colour {
            &after[parameters + 1..]
        } else {
            after
        };
    }
    plain.extend_from_slice(line);
    plain
}

fn with_plain_spaces<'a>(line: &[u8], spaced: &'a mut Vec<u8>) -> &'a [u8] {
    spaced.clear();
    let mut start = 0;
    for at in memchr::memmem::find_iter(line, NO_BREAK_SPACE) {
        spaced.extend_from_slice(&line[start..at]);
        spaced.push(b' ');
        start = at + NO_BREAK_SPACE.len();
    }
    spaced.extend_from_slice(&line[start..]);
    spaced
}
