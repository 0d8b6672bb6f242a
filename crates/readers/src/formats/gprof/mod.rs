//! gprof's text report: GNU's and BSD's layout, in any language.
//!
//! `gprof/hist.c` and `gprof/cg_print.c` of GNU binutils print it, and the manual explains its columns:
//! <https://sourceware.org/binutils/docs/gprof/>

mod flat;
mod graph;
mod report;
mod shapes;

pub(super) use report::describe;
pub(super) use shapes::ONE;

use crate::common::fields::{
    self, Gap, LONGEST_WRAPPED_ROW, MOST_WRAPS, SECOND_REPORT, UNREADABLE_ROW, single_spaced,
};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use profscope_model::profile::{Builder, Format};
use profscope_model::{Error, Result};
use report::Report;
use shapes::{HUNDREDTH, LineShape, shape};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("gprof", "gprof"),
    listed_as: &["gprof"],
    probe,
    reader: Reader::Lines(|| Box::new(Gprof::default())),
};

const ROWS_THAT_CONVINCE: usize = 3;

fn probe(head: &Head) -> bool {
    let mut cumulative = 0;
    let mut run = 0;
    let mut headed = false;
    head.text
        .lines()
        .map(str::trim_ascii)
        .filter(|text| !text.is_empty())
        .any(|text| match shape(text) {
            Some(LineShape::Primary(..)) => true,
            Some(LineShape::Flat(row)) => {
                let adds_up = (row.cumulative - row.self_cost - cumulative).abs() <= HUNDREDTH;
                run = if adds_up && run > 0 {
                    run + 1
                } else {
                    usize::from(row.self_cost > 0 && row.percent > 0)
                };
                cumulative = row.cumulative;
                headed || run >= ROWS_THAT_CONVINCE
            }
            _ => {
                run = 0;
                headed = shapes::is_heading(text) && text.split_ascii_whitespace().count() >= 4;
                text.starts_with("Each sample counts as ") && head.text.contains("Flat profile:")
                    || has_lost_its_lines(text)
                    || is_vtune_heading(text)
            }
        })
}

fn has_lost_its_lines(text: &str) -> bool {
    text.contains("Each sample counts as ")
        && text.contains("cumulative")
        && text.contains("s/call")
}

/// `Index  % CPU Time:Total  CPU Time:Self  CPU Time:Children  Name  Index`, with blanks or as CSV. The entries below
/// it look like gprof's, but their callers and callees do not.
fn is_vtune_heading(text: &str) -> bool {
    text.ends_with("Index")
        && [":Total", ":Self", ":Children"]
            .iter()
            .all(|column| text.contains(column))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Outside,
    Flat,
    Graph,
    Explanation,
    NameIndex,
    SecondReport,
}

/// A line that waits for the next, which may be the rest of it.
struct Held {
    line: u64,
    text: String,
    wraps: usize,
}

#[derive(Default)]
struct Gprof {
    report: Report,
    section: Section,
    held: Option<Held>,
    /// A line of no known shape, which the next may show to be a translated title.
    title: Option<(u64, String)>,
    /// A granularity line that no table has followed yet, with its total.
    announced: Option<Option<i64>>,
    flat_has_ended: bool,
    gap: Gap,
}

impl LineReader for Gprof {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_ascii();
        let has_room =
            |held: &Held| held.wraps < MOST_WRAPS && held.text.len() < LONGEST_WRAPPED_ROW;
        if let Some(held) = self
            .held
            .as_mut()
            .filter(|held| has_room(held) && is_wrapped(&held.text, text))
        {
            held.text.extend([" ", text]);
            held.wraps += 1;
            return Ok(());
        }
        self.release(out)?;
        self.held = (!text.is_empty()).then(|| Held {
            line: out.line,
            text: text.into(),
            wraps: 0,
        });
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.release(out)?;
        self.skip_title(out);
        if self.announced.is_some()
            && self.report.flat.cumulative > 0
            && !self.report.graph.has_entries()
        {
            out.warn_file_incomplete(
                "The call graph has a heading but no entries. The report may be cut off.",
            );
        }
        std::mem::take(&mut self.report).build(out);
        Ok(())
    }
}

/// Whether a mail program broke one row into these two lines.
fn is_wrapped(row: &str, next: &str) -> bool {
    let Some(word) = next.split_ascii_whitespace().next() else {
        return false;
    };
    if !row.starts_with(|c: char| c.is_ascii_digit() || c == '[') || fields::is_decoration(next) {
        return false;
    }
    let is_own_line = || shape(next).is_some_and(|shape| !matches!(shape, LineShape::Spontaneous));
    match shape(row) {
        _ if is_own_line() => false,
        Some(LineShape::Flat(flat)) if flat.index.is_none() => {
            let is_index = word.starts_with(['[', '('])
                && next.len() == word.len()
                && word.ends_with([']', ')']);
            fields::is_unfinished(flat.name) || fields::continues_name(word) || is_index
        }
        Some(_) => false,
        None if shape(&format!("{row} {next}")).is_some() => true,
        None if shapes::starts_like_row(row) => {
            !shapes::starts_like_row(next) && !shapes::is_heading(next)
        }
        // A recursive arc starts with a bare count, as a numbered line does, so its name must look wrapped too.
        None => {
            let has_count = row
                .split_once([' ', '\t'])
                .is_some_and(|(first, _)| fields::is_digits(first));
            has_count && (fields::is_unfinished(row) || fields::continues_name(word))
        }
    }
}

impl Gprof {
    fn release(&mut self, out: &mut Builder) -> Result<()> {
        let Some(held) = self.held.take() else {
            return Ok(());
        };
        let line = std::mem::replace(&mut out.line, held.line);
        let result = self.whole_line(&held.text, out);
        out.line = line;
        result
    }

    fn whole_line(&mut self, text: &str, out: &mut Builder) -> Result<()> {
        if self.section == Section::SecondReport {
            out.skip(text);
            return Ok(());
        }
        let in_graph = self.section == Section::Graph || self.announced.is_some();
        let shape = shape(text).filter(|shape| match shape {
            LineShape::Flat(_) | LineShape::Primary(..) | LineShape::Arc(_, _, Some(_)) => true,
            _ => in_graph || text == "<spontaneous>",
        });
        let Some(shape) = shape else {
            return self.other_line(text, out);
        };
        self.skip_title(out);
        let section = if matches!(shape, LineShape::Flat(_)) {
            Section::Flat
        } else {
            Section::Graph
        };
        let is_repeat = match &shape {
            LineShape::Flat(row) => self.flat_has_ended || self.report.flat.is_restarted_by(row),
            LineShape::Primary(mention, _) => self.report.graph.has_entry(mention.index),
            _ => false,
        };
        if is_repeat {
            self.stop(text, out);
            return Ok(());
        }
        let follows_rows = section == Section::Flat || self.report.graph.has_entries();
        self.gap.close(self.section == section && follows_rows, out);
        self.section = section;
        match shape {
            LineShape::Flat(row) => {
                self.announced = None;
                self.report.flat.push(&row, out)?;
            }
            LineShape::Primary(mention, entry) => {
                self.flat_has_ended = !self.report.flat.rows.is_empty();
                self.report.graph_total =
                    self.report.graph_total.or(self.announced.take().flatten());
                self.report.graph.primary(mention, entry, out)?;
            }
            LineShape::Arc(mention, calls, share) => {
                self.report.graph.arc(mention, calls, share, out)?
            }
            LineShape::Spontaneous => self.report.graph.close_entry(),
            LineShape::Rule => self.report.graph.rule(),
            LineShape::CycleMember => {}
        }
        Ok(())
    }

    fn other_line(&mut self, text: &str, out: &mut Builder) -> Result<()> {
        if has_lost_its_lines(text) {
            return Err(Error::new(
                "This gprof report has lost its line breaks. Copy it again from the raw file.",
            )
            .at(out.line));
        }
        if is_vtune_heading(text) {
            let message = "This is VTune's gprof-cc report, which Profscope does not read. \
                           Convert it with `vtune -report top-down` and stackcollapse-vtune.pl, and open the stacks.";
            return Err(Error::new(message).at(out.line));
        }
        let has_flat = !self.report.flat.rows.is_empty();
        let has_graph = self.report.graph.has_entries();
        let below_title = self
            .title
            .as_ref()
            .is_some_and(|(_, title)| title.ends_with(':'));
        let may_be_translated = below_title && !has_flat && shapes::granularity(text).is_none();
        if let Some((period, unit)) = shapes::sample_period(text, may_be_translated) {
            self.title = None;
            if has_flat {
                self.stop(text, out);
                return Ok(());
            }
            self.report.period = Some(period);
            self.report.unit = Some(single_spaced(unit)).filter(|unit| unit != "seconds");
        } else if let Some(total) = shapes::granularity(text) {
            self.title = None;
            if has_flat && has_graph {
                self.stop(text, out);
                return Ok(());
            }
            self.announced = Some(total);
            self.flat_has_ended = has_flat;
            self.leave_table(Section::Outside);
        } else if shapes::starts_explanation(text) {
            self.skip_title(out);
            self.leave_table(Section::Explanation);
        } else if has_graph && shapes::is_name_index(text) {
            self.title = None;
            self.section = Section::NameIndex;
        } else if shapes::is_heading(text) {
            self.skip_title(out);
            self.heading(text);
        } else if self.section == Section::Explanation {
            if text.ends_with("are preserved.") {
                self.section = Section::Outside;
            }
        } else {
            self.skip_title(out);
            let is_damaged_row = shapes::starts_like_row(text) || shapes::has_columns(text);
            if is_damaged_row && (has_flat || has_graph || self.report.period.is_some()) {
                out.warn_incomplete(UNREADABLE_ROW);
            }
            self.gap.note(out.line, text);
            self.title = Some((out.line, text.into()));
        }
        Ok(())
    }

    /// Xtensa's gprof counts cycles, and says so only in its headings.
    fn heading(&mut self, text: &str) {
        for word in text.split_ascii_whitespace() {
            match word {
                "cycles" if self.section != Section::Explanation => {
                    self.report.unit = Some(word.into())
                }
                "(K)" | "(M)" | "(G)" => {
                    _ = self.report.multiplier.get_or_insert(format!(" {word}"))
                }
                _ => {}
            }
        }
    }

    fn leave_table(&mut self, section: Section) {
        if !self.report.graph.has_entries() {
            self.report.graph = Default::default();
        }
        self.section = section;
    }

    fn skip_title(&mut self, out: &mut Builder) {
        if let Some((line, text)) = self.title.take() {
            out.skip_at(line, &text);
        }
    }

    fn stop(&mut self, text: &str, out: &mut Builder) {
        out.warn_incomplete(SECOND_REPORT);
        out.skip(text);
        self.report.graph.forget_callers();
        self.section = Section::SecondReport;
    }
}
