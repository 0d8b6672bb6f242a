//! The table that Python's cProfile and pstats print: `Stats.print_stats` in CPython's `Lib/pstats.py`.

use super::coverage::Coverage;
use super::{Fit, Layout, TableReader, has_shape, has_two_rows, starts_with_words};
use crate::common::fields::{Fields, count, real, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use profscope_model::Result;
use profscope_model::profile::{Builder, Event, Evidence, Format, Function, Unit};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("pstats-text", "cProfile's table"),
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<PstatsText>>::default()),
};

const HEADING: &str = "ncalls tottime percall cumtime percall";
/// Times keep six decimals. Python prints three, but people patch it to print more.
pub(super) const DECIMALS: u8 = 6;
pub(super) const HALF_A_MILLISECOND: f64 = 500.0;

fn probe(head: &Head) -> bool {
    let is_row = |line: &str| {
        let line = line.trim_ascii_end();
        let ends_in_place = || {
            line.rsplit_once('(')
                .is_some_and(|(place, _)| place.contains(".py:"))
        };
        let is_built_in =
            line.ends_with('}') && (line.contains(" {built-in ") || line.contains(" {method "));
        has_shape(line, "99999a") && (is_built_in || line.ends_with(')') && ends_in_place())
    };
    head.text
        .lines()
        .any(|line| starts_with_words(line, HEADING))
        || has_two_rows(head, is_row)
}

#[derive(Default)]
struct PstatsText {
    coverage: Coverage,
    /// The number of calls in the whole run, as the first line states it.
    all_calls: Option<i64>,
    listed_calls: i64,
    has_rows: bool,
}

struct Row<'a> {
    /// The number of calls. `None` for the -1 of a profiler that does not count calls.
    calls: Option<i64>,
    self_time: i64,
    inclusive_time: i64,
    name: &'a str,
}

/// Parses a figure in seconds, and returns it in microseconds.
pub(super) fn seconds(word: &str) -> Option<i64> {
    let seconds = real(word).filter(|_| word.contains(['.', ',']))?;
    Some((seconds * 10f64.powi(DECIMALS.into())).round() as i64)
}

/// `22500/1500` is all calls, and those that are not recursive. yappi has them the other way round.
fn all_calls(word: &str) -> Option<i64> {
    let (first, second) = word.split_once('/').unwrap_or((word, word));
    Some(count(first)?.max(count(second)?))
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut fields = Fields(text);
        let calls = fields.take(|word| {
            if word == "-1" {
                Some(None)
            } else {
                all_calls(word).map(Some)
            }
        })?;
        let self_time = fields.take(seconds)?;
        let time_per_call = |word: &str| seconds(word.trim_start_matches('-'));
        // A function that was never called has blanks for its times per call.
        if calls != Some(0) {
            fields.take(time_per_call)?;
        }
        let inclusive_time = fields.take(seconds)?;
        fields.take(time_per_call);
        Some(Self {
            calls,
            self_time,
            inclusive_time,
            name: fields.rest(),
        })
    }
}

/// `shop.py:8(mix)`, or a built-in function in braces.
pub(super) fn function(name: &str, out: &mut Builder) -> Option<Function> {
    if name.starts_with('{') && name.ends_with('}') {
        return Some(Function {
            name: out.name(name),
            ..Function::default()
        });
    }
    let open = name.strip_suffix(')')?;
    // Both the file and the name may hold brackets.
    let (file, line, name) = open.match_indices('(').find_map(|(at, _)| {
        let (file, line) = open[..at].rsplit_once(':')?;
        Some((file, line.parse().ok()?, &open[at + 1..]))
    })?;
    Some(Function {
        name: out.name(name),
        file: out.path(file),
        line,
        ..Function::default()
    })
}

impl Layout for PstatsText {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        Row::parse(text).map(|row| row.name)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        if let Some(row) = Row::parse(text) {
            let Some(function) = function(&single_spaced(row.name), out) else {
                return Ok(Fit::Stray);
            };
            let id = out.function(function);
            out.add_self_cost(id, &[row.self_time]);
            out.state_inclusive(id, &[row.inclusive_time]);
            if let Some(calls) = row.calls {
                out.state_calls(id, calls);
                self.listed_calls = self.listed_calls.saturating_add(calls);
            }
            self.has_rows = true;
            return Ok(Fit::Row);
        }
        let words: Vec<_> = text.split_ascii_whitespace().collect();
        match words[..] {
            [_, "function", "calls", .., "seconds"] | ["ncalls", "tottime", "percall", ..]
                if self.has_rows =>
            {
                return Ok(Fit::StartsSecondReport);
            }
            [calls, "function", "calls", .., "in", total, "seconds"]
            | [
                calls,
                "function",
                "calls",
                ..,
                "in",
                total,
                "CPU",
                "seconds",
            ] => {
                let primitive_calls = words[3].strip_prefix('(').and_then(count);
                self.all_calls = count(calls).max(primitive_calls);
                self.coverage.totals = seconds(total).into_iter().collect();
            }
            // A second restriction starts from what the first has left.
            ["List", "reduced", "from", all, ..] => {
                self.coverage.function_count = self.coverage.function_count.max(all.parse().ok());
            }
            ["Ordered", "by:", ..] | ["Random", "listing", ..] | ["ncalls", ..] => {}
            _ => return Ok(Fit::Stray),
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        out.event(Event {
            decimals: DECIMALS,
            ..Event::new("seconds", "Time", Unit::SECONDS)
        });
        out.set_evidence(Evidence::Stated);
        self.coverage.rounding = HALF_A_MILLISECOND;
        self.coverage.is_known_to_omit = self.all_calls.is_some_and(|all| all > self.listed_calls);
        self.coverage.state(out);
        Ok(())
    }
}
