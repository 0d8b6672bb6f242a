//! The tables of Python's sampling profiler: the one that `python -m profiling.sampling` prints, and the one that
//! `pstats` prints of its file. They look like cProfile's, but count samples, and have a row for each line of code.

use super::coverage::{Coverage, LACKS_TOTAL};
use super::pstats_text::{self, DECIMALS, HALF_A_MILLISECOND, seconds};
use super::{Fit, Layout, TableReader, has_two_rows, starts_with_words};
use crate::common::fields::{Fields, count, real, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::units;
use hashbrown::HashSet;
use profscope_model::Result;
use profscope_model::profile::{
    Builder, Event, Evidence, Function, FunctionId, Place, Site, SiteKind, Unit,
};
use std::collections::BTreeMap;

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: pstats_text::ENTRY.format,
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<PythonSamples>>::default()),
};

const HEADING: &str = "nsamples sample% tottime";
const HEADING_OF_PSTATS: &str = "nsamples tottime persample";
/// Shares are printed with one decimal.
const SHARE_ROUNDING: f64 = 0.05;

fn probe(head: &Head) -> bool {
    let is_heading =
        |line| starts_with_words(line, HEADING) || starts_with_words(line, HEADING_OF_PSTATS);
    let is_row = |line: &str| Row::parse(line).is_some_and(|row| row.name.contains(".py:"));
    head.text.lines().any(is_heading) || has_two_rows(head, is_row)
}

#[derive(Clone, Copy)]
struct Figures {
    /// The samples in which the line ran.
    direct: i64,
    /// The samples in which the line was anywhere on the stack.
    cumulative: i64,
    /// `cumulative` in percent, which pstats does not print.
    share: Option<f64>,
    /// `cumulative` as a time, in the unit of the heading.
    time: f64,
}

struct Row<'a> {
    figures: Figures,
    name: &'a str,
}

impl<'a> Row<'a> {
    /// `12/48  8.0  12.000  32.0  48.000  kiln.py:10(stack)`
    fn parse(text: &'a str) -> Option<Self> {
        let mut fields = Fields(text);
        let (direct, cumulative) = fields.take(|word| word.split_once('/'))?;
        let share = |word: &str| real(word).filter(|_| word.find('.') == word.len().checked_sub(2));
        fields.take(share).and(fields.take(real))?;
        let figures = Figures {
            direct: count(direct)?,
            cumulative: count(cumulative)?,
            share: Some(fields.take(share)?),
            time: fields.take(real)?,
        };
        let name = fields.rest();
        Some(Self { figures, name })
    }

    /// `48/12  0.012  0.000  0.048  0.004  kiln.py:10(stack)`. A time for each sample is blank where there is none.
    fn parse_of_pstats(text: &'a str) -> Option<Self> {
        let mut fields = Fields(text);
        let counts = fields.take(Some)?;
        let (cumulative, direct) = counts.split_once('/').unwrap_or((counts, counts));
        fields.take(seconds).and(fields.take(seconds))?;
        let figures = Figures {
            direct: count(direct)?,
            cumulative: count(cumulative)?,
            share: None,
            time: fields.take(real)?,
        };
        fields.take(seconds);
        let name = fields.rest();
        Some(Self { figures, name })
    }
}

struct Line {
    function: FunctionId,
    place: Place,
    figures: Figures,
}

#[derive(Default)]
struct PythonSamples {
    lines: Vec<Line>,
    is_of_pstats: bool,
    /// How long the unit of the column `cumtime` is. It is unknown without the heading.
    microseconds: Option<f64>,
    stated_samples: Option<i64>,
    /// The legend and the lists below it repeat the table.
    is_past_table: bool,
}

/// Returns the microseconds in the unit that a heading such as `cumtime (ms)` names.
fn microseconds_of_heading(text: &str) -> Option<f64> {
    let (unit, _) = text.split_once("cumtime (")?.1.split_once(')')?;
    match units::parse(unit)?.unit {
        Unit::Time(nanoseconds) => Some(nanoseconds as f64 / 1000.0),
        _ => None,
    }
}

/// Returns the samples in which any of a function's lines was on the stack, or `None` if the table does not settle it.
/// That is the sum over its lines unless the function is recursive, which the table does not say. The sum is trusted if
/// it equals the total or one of `whole_calls`, the samples that some line spent in its calls.
fn inclusive(lines: &[Figures], total: i64, whole_calls: &HashSet<i64>) -> Option<i64> {
    let sum_of =
        |figure: fn(&Figures) -> i64| lines.iter().map(figure).fold(0, i64::saturating_add);
    let sum = sum_of(|line| line.cumulative);
    let largest = lines.iter().map(|line| line.cumulative).max()?;
    let least = largest.max(sum_of(|line| line.direct));
    if least >= sum.min(total) {
        return Some(least);
    }
    (sum == total || whole_calls.contains(&sum)).then_some(sum)
}

impl PythonSamples {
    fn row<'a>(&self, text: &'a str) -> Option<Row<'a>> {
        if self.is_of_pstats {
            Row::parse_of_pstats(text)
        } else {
            Row::parse(text)
        }
    }

    /// The line above the table counts attempts, so the run's samples follow only from the shares.
    fn total_samples(&self, longest: Figures) -> i64 {
        let direct = self.lines.iter().map(|line| line.figures.direct);
        let listed = direct.fold(0, i64::saturating_add).max(longest.cumulative);
        let share_of_listed = 100.0 * longest.cumulative as f64 / listed as f64;
        match longest.share {
            Some(share) if share > 0.0 && share_of_listed - share > SHARE_ROUNDING => {
                (100.0 * longest.cumulative as f64 / share).round() as i64
            }
            _ => self.stated_samples.unwrap_or(listed),
        }
    }
}

impl Layout for PythonSamples {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.row(text).map(|row| row.name)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        if let Some(Row { figures, name }) = self.row(text) {
            let Some(function) = pstats_text::function(&single_spaced(name), out) else {
                return Ok(Fit::Stray);
            };
            self.lines.push(Line {
                function: out.function(Function {
                    line: 0,
                    ..function
                }),
                place: Place {
                    file: function.file,
                    line: function.line,
                    address: 0,
                },
                figures,
            });
            return Ok(Fit::Row);
        }
        let text = single_spaced(text);
        match text.split(' ').collect::<Vec<_>>()[..] {
            ["nsamples", ..] if !self.lines.is_empty() => return Ok(Fit::StartsSecondReport),
            ["nsamples", "tottime", ..] => {
                (self.is_of_pstats, self.microseconds) = (true, Some(1e6))
            }
            ["nsamples", ..] => self.microseconds = microseconds_of_heading(&text),
            _ if self.is_past_table => {}
            ["Legend:"] => self.is_past_table = true,
            [all, "function", "calls", next, ..] if self.lines.is_empty() => {
                self.stated_samples = count(next.strip_prefix('(').unwrap_or(all));
            }
            ["Captured", _, "samples", ..]
            | ["Sample" | "Error", "rate:", ..]
            | ["Profile", "Stats:"]
            | ["Ordered", "by:", ..]
            | ["Random", "listing", ..]
            | ["List", "reduced", ..] => {}
            _ => return Ok(Fit::Stray),
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let figures = || self.lines.iter().map(|line| line.figures);
        let Some(longest) = figures().max_by_key(|line| line.cumulative) else {
            return Ok(());
        };
        let total = self.total_samples(longest);
        let unit = self.microseconds.filter(|_| longest.time > 0.0);
        let period = unit.map(|unit| unit * longest.time / longest.cumulative.max(1) as f64);
        out.event(match period {
            Some(_) => Event {
                decimals: DECIMALS,
                samples: Some(total.unsigned_abs()),
                ..Event::new("seconds", "Time", Unit::SECONDS)
            },
            None => Event::new("samples", "Samples", Unit::Samples),
        });
        out.set_evidence(Evidence::Stated);
        let cost = |samples: i64| (samples as f64 * period.unwrap_or(1.0)).round() as i64;
        let mut functions = BTreeMap::<FunctionId, Vec<Figures>>::new();
        for line in &self.lines {
            functions
                .entry(line.function)
                .or_default()
                .push(line.figures);
            let site = Site {
                function: line.function,
                place: line.place,
                kind: SiteKind::SelfCost,
            };
            out.add_self_cost(line.function, &[cost(line.figures.direct)]);
            out.add_site(&site, &[cost(line.figures.direct)]);
        }
        let whole_calls = figures()
            .map(|line| line.cumulative - line.direct)
            .collect();
        for (function, lines) in functions {
            match inclusive(&lines, total, &whole_calls) {
                Some(samples) => out.state_inclusive(function, &[cost(samples)]),
                None => out.warn_file(
                    "This table lists lines, from which the inclusive cost of some functions does not follow. \
                     The file of --pstats has it.",
                ),
            }
        }
        let listed = figures()
            .map(|line| line.direct)
            .fold(0, i64::saturating_add);
        let coverage = Coverage {
            totals: vec![cost(total)],
            rounding: period.map_or(0.0, |_| HALF_A_MILLISECOND),
            is_known_to_omit: listed < total,
            ..Coverage::default()
        };
        coverage.state(out);
        if self.is_of_pstats && self.stated_samples.is_none() {
            out.warn_file_incomplete(LACKS_TOTAL);
        }
        Ok(())
    }
}
