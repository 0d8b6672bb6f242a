//! One row of any of opreport's tables: numbers, then text up to where the next row starts.

use super::layout::Layout;
use super::preamble::Preamble;
use super::words::Words;
use crate::common::fields::{
    self, Fields, MOST_WRAPS, address, count, is_digits, is_rule, real, single_spaced,
};
use profscope_model::profile::{Builder, Function, Place};

const NO_LOCATION: [&str; 3] = ["(no", "location", "information)"];
const SECTION_SYMBOL: &str = "anonymous symbol from section";
const IMAGE_WIDTH: usize = 25;

/// A total that is known only from a rounded percentage.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: f64,
    pub most: f64,
}

/// What the rows before have shown, which decides whether the next line still belongs to a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Wrapping {
    /// Lines were joined or wrapped, so a line end does not end a row.
    pub flows: bool,
    /// A row of `--details` is due.
    pub may_lack_name: bool,
}

#[derive(Clone, Default)]
pub(super) struct Numbers {
    pub vma: Option<u64>,
    /// By column.
    pub counts: Vec<i64>,
    pub percents: Vec<f64>,
    /// In a comparison, a symbol that only the first profile has.
    pub is_gone: bool,
}

impl Numbers {
    pub fn take(words: &mut Words, layout: Layout) -> Option<Self> {
        let mut ahead = *words;
        let mut numbers = Self::default();
        if layout.vma {
            numbers.vma = Some(ahead.take(|word| address(word).filter(|_| word.len() >= 8))?);
        }
        for _ in 0..layout.groups {
            let samples = ahead.take(count)?;
            if layout.cumulative_samples {
                ahead.take(count)?;
            }
            let is_gone = layout.diff && ahead.eat("---");
            let is_percent = |word: &&str| !is_digits(word) || *word == "0" && samples == 0;
            let percent = if is_gone {
                0.0
            } else {
                ahead.take(|word| Some(word).filter(is_percent).and_then(real))?
            };
            if layout.cumulative_percent {
                ahead.take(real)?;
            }
            if layout.diff {
                ahead.take(|word| {
                    Some(word.trim_start_matches(['+', '-']))
                        .filter(|rest| rest.is_empty() || real(rest).is_some())
                })?;
            }
            numbers.counts.push(if is_gone { 0 } else { samples });
            numbers
                .percents
                .push(Some(percent).filter(|&percent| percent <= 100.0)?);
            numbers.is_gone |= is_gone;
        }
        numbers.is_gone &= numbers.counts.iter().all(|&count| count == 0);
        *words = ahead;
        Some(numbers)
    }

    /// A test of the first columns alone, which keeps the search for rows linear.
    pub fn may_start(mut words: Words, layout: Layout) -> bool {
        layout.groups > 0
            && Self::take(
                &mut words,
                Layout {
                    groups: 1,
                    ..layout
                },
            )
            .is_some()
    }

    /// Returns the bounds of the total that this row's percentage refers to, given its rounding.
    pub fn base(&self, column: usize) -> Option<Bounds> {
        let hundredfold = self.counts[column] as f64 * 100.0;
        let percent = self.percents[column];
        let error = rounding(percent);
        (percent > 0.0).then(|| Bounds {
            least: hundredfold / (percent + error),
            most: hundredfold / (percent - error),
        })
    }

    pub fn is_share_of(&self, column: usize, total: Bounds) -> bool {
        self.base(column)
            .is_none_or(|base| base.least <= total.most && total.least <= base.most)
    }
}

fn rounding(percent: f64) -> f64 {
    match percent {
        ..=0.001 => percent / 10.0,
        100.0.. => 0.001,
        _ => 0.0001,
    }
}

/// `16.1327`, `100.000` or `6.4e-05`: forms that prose and other tables seldom have.
pub(super) fn is_printed_percentage(word: &str) -> bool {
    let has_form = |(_, fraction): (&str, &str)| {
        fraction.len() == 4 || fraction.contains("e-") || word == "100.000"
    };
    word.split_once(['.', ',']).is_some_and(has_form) && real(word).is_some()
}

pub(super) fn starts_something(words: Words, layout: Layout) -> bool {
    Numbers::may_start(words, layout)
        || is_rule(words.peek())
        || Layout::may_start(words)
        || Preamble::may_start(words)
}

/// Takes what follows a row's numbers.
pub(super) fn take_text<'a>(words: &mut Words<'a>, layout: Layout, wrapping: Wrapping) -> &'a str {
    let first = *words;
    let columns = [layout.location, layout.image, layout.application]
        .iter()
        .filter(|&&present| present)
        .count();
    let mut taken = 0;
    let mut wraps = 0;
    while !words.at_end() && !starts_something(*words, layout) {
        if words.starts_line() {
            wraps += 1;
            let goes_on = || is_wrapped(first.until(*words), *words, layout, wrapping);
            if wraps > MOST_WRAPS || words.breaks > 1 || !goes_on() {
                break;
            }
        }
        if taken > columns && starts_damaged_row(*words) {
            break;
        }
        words.pass();
        taken += 1;
    }
    first.until(*words)
}

fn starts_damaged_row(mut words: Words) -> bool {
    let word = words.peek();
    words.pass();
    is_digits(word)
        || is_printed_percentage(word)
        || !words.starts_line()
            && is_printed_percentage(words.peek())
            && word.starts_with(|c: char| c.is_ascii_digit())
}

fn is_wrapped(text: &str, next: Words, layout: Layout, wrapping: Wrapping) -> bool {
    let Wrapping {
        flows,
        may_lack_name,
    } = wrapping;
    let word = next.peek();
    if fields::is_decoration(word) || starts_damaged_row(next) {
        return false;
    }
    let Some(Text { name, .. }) = split(text, layout) else {
        return true;
    };
    let has_more_rows = || {
        let mut ahead = next;
        (0..MOST_WRAPS).any(|_| {
            ahead.pass();
            starts_something(ahead, layout)
        })
    };
    name.is_empty() && !may_lack_name
        || fields::is_unfinished(name)
        || !name.is_empty()
            && SECTION_SYMBOL.starts_with(&single_spaced(name))
            && name.starts_with("anonymous")
        || fields::continues_name(word)
        || word == "[self]"
        || word.starts_with("(tgid:")
        || flows && has_more_rows()
}

#[derive(Default)]
pub(super) struct Text<'a> {
    pub file: &'a str,
    pub line: u32,
    pub image: &'a str,
    pub application: &'a str,
    /// Empty in a row of `--details`.
    pub name: &'a str,
}

/// `None` if the location is missing or malformed.
pub(super) fn split(text: &str, layout: Layout) -> Option<Text<'_>> {
    let mut fields = Fields(text);
    let mut parts = Text::default();
    if layout.location
        && !NO_LOCATION
            .iter()
            .all(|&known| fields.take(|word| (word == known).then_some(())).is_some())
    {
        // A file's name can hold spaces, so the location ends with the first word that ends in a line number.
        fields = Fields(text);
        let line = loop {
            let word = fields.take(Some)?;
            if let Some((_, line)) = word
                .rsplit_once(':')
                .filter(|(_, line)| is_digits(line) && !word.starts_with('('))
            {
                break line;
            }
        };
        parts.file = text[..text.len() - fields.0.len() - line.len() - 1].trim_ascii();
        parts.line = line.parse().ok()?;
    }
    if layout.image {
        parts.image = take_image(&mut fields);
    }
    if layout.application {
        parts.application = take_image(&mut fields);
    }
    parts.name = fields.rest();
    Some(parts)
}

fn take_image<'a>(fields: &mut Fields<'a>) -> &'a str {
    let text = fields.rest();
    // Only intact padding can show that a name holds a space.
    let is_padded = |(column, rest): &(&str, &str)| {
        column.ends_with("  ") && !rest.starts_with(' ') && !column.trim_ascii_end().contains("  ")
    };
    if let Some((column, rest)) = text.split_at_checked(IMAGE_WIDTH).filter(is_padded) {
        *fields = Fields(rest);
        return column.trim_ascii_end();
    }
    *fields = Fields(text);
    fields.take(Some);
    for prefix in ["(tgid:", "range:", "(deleted)"] {
        fields.take(|word| word.strip_prefix(prefix));
    }
    &text[..text.len() - fields.0.len()]
}

pub(super) struct Row {
    pub line: u64,
    /// Unknown where the row does not start a line.
    pub indent: Option<usize>,
    pub numbers: Numbers,
    pub function: Function,
    pub place: Place,
    /// A callee that stands for the function's own samples.
    pub is_self: bool,
}

impl Row {
    pub fn new(start: Words, numbers: Numbers, text: &Text, out: &mut Builder) -> Self {
        let own_name = text.name.strip_suffix("[self]");
        let name = out.name(&single_spaced(own_name.unwrap_or(text.name)));
        let mut path = |path| out.path(&single_spaced(path));
        let file = path(text.file);
        let application = path(text.application);
        let object = if text.image.is_empty() {
            application
        } else {
            path(text.image)
        };
        Self {
            line: start.line,
            indent: start.starts_line().then_some(start.indent),
            place: Place {
                file,
                line: text.line,
                address: numbers.vma.unwrap_or(0),
            },
            numbers,
            function: Function {
                name,
                file,
                object,
                application,
                ..Function::default()
            },
            is_self: own_name.is_some(),
        }
    }
}
