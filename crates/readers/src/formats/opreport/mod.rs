//! OProfile's `opreport` text. It is read word by word, so a copy whose lines were joined or wrapped reads the same.
//!
//! There is no specification. `pp/opreport.cpp` and `libpp/format_output.cpp` of OProfile print it:
//! <https://oprofile.sourceforge.io/>

mod callgraph;
mod columns;
mod layout;
mod preamble;
mod row;
mod summary;
mod symbols;
mod words;

pub(super) use columns::warn_of_missing_rows;
pub(super) use preamble::{Counter, add_events};

use crate::common::fields::{
    Gap, SECOND_REPORT, UNREADABLE_ROW, is_digits, is_rule, real, single_spaced,
};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use callgraph::CallGraph;
use columns::Columns;
use layout::Layout;
use preamble::Preamble;
use profscope_model::profile::{Builder, Capabilities, Evidence, Format, Place};
use profscope_model::{Result, limits};
use row::{Numbers, Row};
use summary::Summary;
use symbols::Symbols;
use words::Words;

pub(super) const FORMAT: Format = Format::new("opreport", "opreport");

pub(super) const ENTRY: Entry = Entry {
    format: &FORMAT,
    listed_as: &["opreport"],
    probe,
    reader: Reader::Lines(|| Box::new(Batches::default())),
};

/// How much text lies ahead of the word that is being read, unless the input has ended.
const LOOKAHEAD_BYTES: usize = 1 << 18;
const CALL_GRAPH_RULE: usize = 70;
const NOTICES: [(&str, &str); 3] = [
    (
        "warning: lost",
        "OProfile says that it lost samples while recording.",
    ),
    (
        "throttl",
        "OProfile says that the kernel throttled the sampling, so samples are missing.",
    ),
    (
        "overflow",
        "OProfile says that its buffer overflowed, so samples are missing.",
    ),
];

/// A report without a call graph is flat, which is the default.
pub(super) fn describe_capabilities(has_edges: bool, out: &mut Builder) {
    if has_edges {
        out.set_capabilities(Capabilities {
            evidence: Evidence::Edges,
            estimates_edges: true,
            absent_is_unknown: true,
            ..Capabilities::default()
        });
    }
}

fn probe(head: &Head) -> bool {
    let mut words = Words::new(head.text, 1);
    let mut guesses = 0;
    while !words.at_end() {
        let mut ahead = words;
        let is_counter = words.peek() == "Counted"
            && Preamble::default().take(&mut ahead)
            && words.until(ahead).contains("unit mask");
        if is_counter
            || ahead.eat("Profiling through timer interrupt")
            || words.starts_line() && Layout::from_rows(words, false, &mut guesses).is_some()
        {
            return true;
        }
        if Layout::may_start(words)
            && Layout::from_heading(&mut words).is_some_and(|(layout, _)| {
                words.take(|word| is_rule(word).then_some(()));
                words.at_end() || Numbers::may_start(words, layout)
            })
        {
            return true;
        }
        pass_table_words(&mut words);
    }
    false
}

/// Passes one word, and the rest of a broken heading or row, so that no word is tried again and again.
fn pass_table_words(words: &mut Words) {
    let is_heading =
        |word: &str| word.ends_with('|') || ["vma", "samples", "%", "cum.", "diff"].contains(&word);
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') && !is_rule(word)
    };
    let first = words.take(Some).unwrap_or("");
    while is_heading(first) && is_heading(words.peek())
        || is_number(first) && is_number(words.peek()) && !words.starts_line()
    {
        words.pass();
    }
}

/// Holds enough lines for the reader to look ahead.
#[derive(Default)]
struct Batches {
    text: String,
    /// Where reading stopped, without its text.
    position: Option<Words<'static>>,
    report: Report,
}

impl Batches {
    fn read(&mut self, reserve: usize, out: &mut Builder) -> Result<()> {
        let mut words = self.position.map_or(Words::new(&self.text, 1), |position| {
            position.moved_to(&self.text)
        });
        let line = out.line;
        while words.rest().len() > reserve {
            out.line = words.line;
            self.report
                .step(&mut words, out)
                .map_err(|error| error.at(out.line))?;
            out.check()?;
        }
        out.line = line;
        self.position = Some(words.moved_to(""));
        self.text.drain(..self.text.len() - words.rest().len());
        Ok(())
    }
}

impl LineReader for Batches {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        self.text.extend([&String::from_utf8_lossy(line), "\n"]);
        if self.text.len() > 4 * LOOKAHEAD_BYTES {
            self.read(LOOKAHEAD_BYTES, out)
        } else {
            Ok(())
        }
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.read(0, out)?;
        if let Some((table, columns)) = &mut self.report.table {
            match table {
                Table::Symbols(symbols) => symbols.finish(columns, out),
                Table::Summary(summary) => summary.finish(columns, out),
                Table::CallGraph(graph) => graph.finish(columns, out),
            }
            columns.check_percentages(out);
            describe_capabilities(!out.profile().edges.is_empty(), out);
        }
        Ok(())
    }
}

enum Table {
    Symbols(Symbols),
    Summary(Summary),
    CallGraph(CallGraph),
}

#[derive(Default)]
struct Report {
    preamble: Preamble,
    /// `layout.groups` is 0 until a heading or rows have been seen.
    layout: Layout,
    guesses: usize,
    titles: Vec<String>,
    below_long_rule: bool,
    /// `None` until the first row.
    table: Option<(Table, Columns)>,
    /// Some row started in the middle of a line, so lines were joined and a line end says little about where a row
    /// ends.
    flows: bool,
    in_second_report: bool,
    gap: Gap,
}

impl Report {
    /// Reads the next row, rule, heading, statement or stray text. It always consumes at least one word.
    fn step(&mut self, words: &mut Words, out: &mut Builder) -> Result<()> {
        let start = *words;
        if self.in_second_report {
            self.stray(words, out);
        } else if let Some(numbers) = self.numbers(words, out) {
            self.gap.close(self.table.is_some(), out);
            self.flows |= !start.starts_line();
            self.row(start, numbers, words, out)?;
        } else if let Some(length) = words.take(|word| is_rule(word).then_some(word.len())) {
            self.below_long_rule = self.layout.groups > 0 && length >= CALL_GRAPH_RULE;
            if let Some((Table::CallGraph(graph), columns)) = &mut self.table {
                self.gap.close(true, out);
                graph.rule(columns, out);
            }
        } else if let Some((layout, titles)) = Layout::from_heading(words) {
            limits::PARTS.check(layout.groups as u64)?;
            match &mut self.table {
                Some((Table::Summary(summary), _)) if layout == self.layout => summary.heading(),
                Some(_) => self.stop(out),
                None => {
                    (self.layout, self.titles) =
                        (layout, titles.into_iter().map(String::from).collect())
                }
            }
        } else if self.preamble.take(words) {
            self.preamble.check_size()?;
            if self.table.is_some() {
                self.stop(out);
            }
        } else {
            self.stray(words, out);
        }
        Ok(())
    }

    fn numbers(&mut self, words: &mut Words, out: &mut Builder) -> Option<Numbers> {
        if self.layout.groups == 0 {
            self.layout = Layout::from_rows(*words, self.preamble.has_events(), &mut self.guesses)?;
            out.warn("The table has no heading, so its columns are guessed from the rows.");
        }
        Numbers::take(words, self.layout)
    }

    fn row(
        &mut self,
        start: Words,
        numbers: Numbers,
        words: &mut Words,
        out: &mut Builder,
    ) -> Result<()> {
        let layout = self.layout;
        let (table, columns) = match &mut self.table {
            Some(table) => table,
            None => {
                let table = self.start_table(start, out)?;
                self.table.insert(table)
            }
        };
        let expects_detail = matches!(table, Table::Symbols(symbols) if symbols.expects_detail());
        let wrapping = row::Wrapping {
            flows: self.flows,
            may_lack_name: expects_detail,
        };
        let text = row::take_text(words, layout, wrapping);
        let parts = row::split(text, layout);
        let is_cut =
            out.ends_mid_line && words.at_end() && crate::common::fields::is_unfinished(text);
        match (table, parts.filter(|_| !is_cut)) {
            _ if numbers.is_gone => {}
            (Table::Symbols(symbols), Some(parts))
                if layout.vma && parts.name.is_empty() && parts.image.is_empty() =>
            {
                let place = Place {
                    file: out.path(parts.file),
                    line: parts.line,
                    address: numbers.vma.unwrap_or(0),
                };
                symbols.detail(start.line, place, &numbers, columns, out);
            }
            (table, Some(parts)) if !parts.name.is_empty() => {
                let row = Row::new(start, numbers, &parts, out);
                match table {
                    Table::Symbols(symbols) => symbols.symbol(row, columns, out),
                    Table::Summary(summary) => {
                        summary.row(row, out.path(&single_spaced(parts.name)), columns, out)
                    }
                    Table::CallGraph(graph) => graph.row(row)?,
                }
            }
            _ => {
                out.warn_incomplete(UNREADABLE_ROW);
                out.skip(start.until(*words));
            }
        }
        Ok(())
    }

    fn start_table(&mut self, words: Words, out: &mut Builder) -> Result<(Table, Columns)> {
        let are_parts =
            std::mem::take(&mut self.preamble).describe(self.layout.groups, &self.titles, out)?;
        if self.layout.diff {
            out.warn_file(
                "This report compares two profiles. The samples of the second are shown.",
            );
        }
        let ahead = &words.rest()[..words.rest().floor_char_boundary(LOOKAHEAD_BYTES)];
        let end = ["CPU:", "symbol name"]
            .iter()
            .filter_map(|start| ahead.find(start))
            .min()
            .unwrap_or(ahead.len());
        let table = if self.layout.summary {
            Table::Summary(Summary::default())
        } else if self.below_long_rule || ahead[..end].contains("[self]") {
            Table::CallGraph(CallGraph::default())
        } else {
            Table::Symbols(Symbols::default())
        };
        Ok((table, Columns::new(self.layout.groups, are_parts)))
    }

    /// Skips text that is no part of the report, up to the end of the line or to where the report resumes within it.
    fn stray(&mut self, words: &mut Words, out: &mut Builder) {
        let start = *words;
        // Prose may quote a row, so rows are sought within a line only where they are known to flow.
        let layout = if self.flows {
            self.layout
        } else {
            Layout::default()
        };
        let may_resume = !self.in_second_report && (self.flows || self.table.is_none());
        pass_table_words(words);
        while !(words.starts_line() || may_resume && row::starts_something(*words, layout)) {
            pass_table_words(words);
        }
        let text = start.until(*words);
        out.skip(text);
        if self.in_second_report {
            return;
        }
        let lower_case = text.to_ascii_lowercase();
        let is_notice = lower_case.contains("warning") || lower_case.contains("kernel");
        if let Some((_, notice)) = NOTICES
            .iter()
            .find(|(phrase, _)| is_notice && lower_case.contains(phrase))
        {
            out.warn_incomplete(notice);
        } else if self.layout.groups > 0
            && is_damaged_row(text, self.flows || out.ends_mid_line && words.at_end())
        {
            out.warn_incomplete(UNREADABLE_ROW);
        } else if !lower_case.starts_with("warning") {
            self.gap.note(start.line, text);
        }
    }

    fn stop(&mut self, out: &mut Builder) {
        out.warn_incomplete(SECOND_REPORT);
        self.in_second_report = true;
    }
}

/// `may_be_cut` is whether a count alone can be what is left of a row, and not a page's gutter.
fn is_damaged_row(text: &str, may_be_cut: bool) -> bool {
    let mut words = text.split_ascii_whitespace();
    match (words.next().unwrap_or(""), words.next()) {
        (first, None) => may_be_cut && is_digits(first),
        (first, Some(second)) => {
            [first, second].into_iter().any(row::is_printed_percentage)
                || is_digits(first) && real(second).is_some()
        }
    }
}
