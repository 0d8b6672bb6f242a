//! Reports that profilers print for people, and that people paste. One reader takes any of them line by line: it joins
//! the rows that a mail has wrapped, sets the surrounding text aside, and notices damaged rows and a second report.
//! Each format only says what its lines mean, as a [`Layout`].

pub(super) mod callgrind_annotate;
mod coverage;
pub(super) mod instruments;
mod margin;
pub(super) mod perf_report;
pub(super) mod pprof_top;
pub(super) mod pstats_text;
pub(super) mod python_samples;
pub(super) mod sample;
pub(super) mod stack_counts;
pub(super) mod v8_ticks;

use crate::common::fields::{
    Fields, Gap, LONGEST_WRAPPED_ROW, SECOND_REPORT, continues_name, is_decoration, is_unfinished,
    real,
};
use crate::common::reader::{Head, LineReader};
use margin::Margin;
use profscope_model::Result;
use profscope_model::profile::Builder;

/// No mail program wraps a line that would have been shorter than this.
const NARROWEST_MAIL: usize = 60;

/// What a line is to a report.
enum Fit {
    Row,
    /// A heading, a rule, a blank line or anything else of the report's own.
    Furniture,
    /// No part of the report, or else a damaged row.
    Stray,
    StartsSecondReport,
}

trait Layout: Default {
    /// Returns the name in a line that starts like a row, or `None` for any other line. The name is empty if the line
    /// ends too early to hold a whole one.
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str>;

    /// `text` still has its indentation.
    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit>;

    fn finish(&mut self, out: &mut Builder) -> Result<()>;
}

/// A row that the next line may continue.
struct OpenRow {
    line: u64,
    text: String,
}

#[derive(Default)]
struct TableReader<L> {
    layout: L,
    open_row: Option<OpenRow>,
    gap: Gap,
    margin: Margin,
    has_rows: bool,
    is_past_first_report: bool,
}

impl<L: Layout> LineReader for TableReader<L> {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let name = self.layout.name_in(&text);
        let is_row = name.is_some();
        self.margin.note(out.line, &text, name);
        if let Some(row) = &mut self.open_row
            && !is_row
            && continues(
                &row.text,
                self.layout.name_in(&row.text).unwrap_or_default(),
                &text,
            )
        {
            row.text.extend([" ", &text]);
            return Ok(());
        }
        self.close_row(out)?;
        if is_row {
            self.open_row = Some(OpenRow {
                line: out.line,
                text: text.into(),
            });
            return Ok(());
        }
        self.take(&text, out)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.close_row(out)?;
        self.margin.warn(out);
        self.layout.finish(out)
    }
}

impl<L: Layout> TableReader<L> {
    fn close_row(&mut self, out: &mut Builder) -> Result<()> {
        let Some(OpenRow { line, text }) = self.open_row.take() else {
            return Ok(());
        };
        let current = std::mem::replace(&mut out.line, line);
        self.take(&text, out).map_err(|error| error.at(line))?;
        out.line = current;
        Ok(())
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<()> {
        if self.is_past_first_report {
            out.skip(text);
            return Ok(());
        }
        match self.layout.take(text, out)? {
            Fit::Row => self
                .gap
                .close(std::mem::replace(&mut self.has_rows, true), out),
            _ if text.is_empty() => {}
            Fit::Furniture => self.gap.close(false, out),
            Fit::Stray => {
                self.gap.note(out.line, text.trim_ascii());
                out.skip(text);
            }
            Fit::StartsSecondReport => {
                self.is_past_first_report = true;
                out.warn_incomplete(SECOND_REPORT);
            }
        }
        Ok(())
    }
}

/// Whether a mail program made `next` by wrapping `row`, whose name so far is `name`.
fn continues(row: &str, name: &str, next: &str) -> bool {
    let first_word = next.split(' ').next().unwrap_or_default();
    if first_word.is_empty()
        || next.starts_with(['\t', '|', '-', '#'])
        || is_decoration(next)
        || !(NARROWEST_MAIL..LONGEST_WRAPPED_ROW).contains(&(row.len() + 1 + first_word.len()))
    {
        return false;
    }
    let is_object = next.starts_with('[') && next.ends_with(']');
    let is_in_braces = name.starts_with('{') && !name.ends_with('}');
    name.is_empty()
        || is_object
        || is_in_braces
        || is_unfinished(name)
        || continues_name(first_word)
}

/// Whether the line starts with these words, however they are spaced.
fn starts_with_words(text: &str, words: &str) -> bool {
    let mut found = text.split_ascii_whitespace();
    words.split(' ').all(|word| found.next() == Some(word))
}

fn percentage(word: &str) -> Option<f64> {
    real(word.strip_suffix('%')?)
}

/// Whether a line's first words have these shapes: `9` is a figure, `%` a percentage, and `a` anything.
fn has_shape(text: &str, shapes: &str) -> bool {
    let mut fields = Fields(text);
    shapes.chars().all(|shape| {
        let fits = |word: &str| {
            let is_figure = word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains(':');
            shape == 'a' || is_figure && word.ends_with('%') == (shape == '%')
        };
        fields.take(|word| fits(word).then_some(())).is_some()
    })
}

/// Whether at least two lines look like rows, for a table without its heading. A single one may be chance.
fn has_two_rows(head: &Head, is_row: fn(&str) -> bool) -> bool {
    head.text
        .lines()
        .filter(|line| is_row(line))
        .nth(1)
        .is_some()
}

fn indentation(text: &str) -> usize {
    text.len() - text.trim_ascii_start().len()
}
