//! The table of `go tool pprof -top`, and of gperftools' `pprof --text`: `printText` in pprof's
//! `internal/report/report.go`.

use super::coverage::Coverage;
use super::{Fit, Layout, TableReader, has_shape, percentage, starts_with_words};
use crate::common::fields::{Fields, is_rule, real, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::units;
use crate::formats::pprof;
use profscope_model::profile::{Builder, Event, Evidence, Format, Unit};
use profscope_model::{Error, Result};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("pprof-top", "pprof -top"),
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<PprofTop>>::default()),
};

/// gperftools prints percentages with one decimal.
const MOST_ROUNDING: f64 = 0.16;

const DIFFERENCE: &str = "This table is the difference of two profiles, as `-diff_base` and `-base` print it. \
                          Open the two profiles themselves, and compare them.";

fn probe(head: &Head) -> bool {
    head.text
        .lines()
        .any(|line| starts_with_words(line, "flat flat% sum% cum cum%"))
        || has_running_sum(head)
}

/// Recognises rows without their heading: the second percentage is the running sum of the first.
fn has_running_sum(head: &Head) -> bool {
    let mut rows = head.text.lines().filter(|line| has_shape(line, "9%%9%a"));
    let mut next_shares = || {
        let mut shares = rows.next()?.split_ascii_whitespace().filter_map(percentage);
        Some((shares.next()?, shares.next()?))
    };
    match (next_shares(), next_shares()) {
        (Some((_, earlier_sum)), Some((share, sum))) => {
            (earlier_sum + share - sum).abs() < MOST_ROUNDING
        }
        _ => false,
    }
}

/// A figure such as `38.17MB`. Each has a unit of its own, except for 0 and for counts.
#[derive(Clone, Copy)]
struct Quantity {
    number: f64,
    scale: Option<Scale>,
}

/// A unit, in nanoseconds or bytes.
#[derive(Clone, Copy)]
struct Scale {
    unit: Unit,
    factor: f64,
}

impl Scale {
    fn parse(word: &str) -> Option<Self> {
        let multiple = units::parse(word)?;
        let (unit, step) = match multiple.unit {
            Unit::Time(nanoseconds) => (Unit::NANOSECONDS, nanoseconds as f64),
            unit => (unit, 1.0),
        };
        Some(Self {
            unit,
            factor: step * multiple.factor as f64,
        })
    }
}

impl Quantity {
    fn parse(word: &str) -> Option<Self> {
        let (sign, word) = word
            .strip_prefix('-')
            .map_or((1.0, word), |word| (-1.0, word));
        let (number, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        Some(Self {
            number: sign * real(number)?,
            scale: if unit.is_empty() {
                None
            } else {
                Some(Scale::parse(unit)?)
            },
        })
    }
}

struct Row<'a> {
    flat: Quantity,
    cumulative: Quantity,
    name: &'a str,
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (mut fields, share) = (Fields(text), |word: &str| {
            percentage(word.trim_start_matches('-'))
        });
        let flat = fields.take(Quantity::parse)?;
        fields.take(share).and(fields.take(share))?;
        let cumulative = fields.take(Quantity::parse)?;
        fields.take(share)?;
        Some(Self {
            flat,
            cumulative,
            name: fields.rest(),
        })
    }
}

#[derive(Default)]
struct PprofTop {
    coverage: Coverage,
    event: String,
    unit: Option<Unit>,
    /// gperftools gives its unit only once, with the total.
    usual_scale: Option<Scale>,
    /// How many functions pprof dropped as too cheap, before it chose the top ones.
    dropped: usize,
    has_rows: bool,
    has_unlocking_leaf: bool,
}

impl PprofTop {
    fn cost(&mut self, quantity: Quantity) -> i64 {
        let Some(scale) = quantity.scale.or(self.usual_scale) else {
            return quantity.number.round() as i64;
        };
        self.unit = Some(scale.unit);
        self.coverage.rounding = 0.005 * scale.factor;
        (quantity.number * scale.factor).round() as i64
    }

    fn state_total(&mut self, word: &str) {
        self.coverage.totals = Quantity::parse(word)
            .map(|total| self.cost(total))
            .into_iter()
            .collect();
    }
}

impl Layout for PprofTop {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        Row::parse(text).map(|row| row.name)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        if let Some(row) = Row::parse(text).filter(|row| !row.name.is_empty()) {
            if row.flat.number < 0.0 || row.cumulative.number < 0.0 {
                return Err(Error::new(DIFFERENCE));
            }
            let name = single_spaced(row.name);
            let name = name
                .trim_start_matches("| ")
                .trim_end_matches(" (inline)")
                .trim_end_matches(" (partial-inline)");
            self.has_unlocking_leaf |= row.flat.number > 0.0 && pprof::go::is_unlock(name);
            let id = out.function_named(name, "", "");
            out.add_self_cost(id, &[self.cost(row.flat)]);
            out.state_inclusive(id, &[self.cost(row.cumulative)]);
            self.has_rows = true;
            return Ok(Fit::Row);
        }
        let words: Vec<_> = text.split_ascii_whitespace().collect();
        match words[..] {
            ["Type:", _] | ["Showing", "nodes", ..] | ["flat", "flat%", ..] | ["Total:", ..]
                if self.has_rows =>
            {
                return Ok(Fit::StartsSecondReport);
            }
            ["Type:", event] => self.event = event.into(),
            ["File:", program] => out.private_fact("Program", program),
            ["Showing", "nodes", .., "of", total, "total"] | [_, "of", total, "total", ..] => {
                self.state_total(total)
            }
            ["Total:", total, unit] => {
                self.usual_scale = Scale::parse(unit);
                self.state_total(total);
            }
            ["Dropped", dropped, "node" | "nodes", ..] => {
                self.dropped = dropped.parse().unwrap_or(0)
            }
            ["Showing", "top", _, "nodes", "out", "of", all, ..] => {
                self.coverage.function_count = all.parse().ok()
            }
            ["Active", "filters:"] => {
                out.warn("pprof has filtered this table, so its rows need not be the costliest.")
            }
            ["Build", "ID:", ..] | ["Time:" | "Duration:", ..] | ["flat", "flat%", ..] => {}
            // `-tree` and `-peek` put callers and callees around each row, and rules between the rows.
            [_, _, "|", ..] => out.warn_file("The callers and callees in this text are left out."),
            [rule] if rule.split('+').all(is_rule) => {}
            _ => return Ok(Fit::Stray),
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let name = match (&*self.event, self.unit) {
            ("", Some(Unit::Bytes)) => "bytes",
            ("", Some(_)) => "nanoseconds",
            ("", None) => "samples",
            (name, _) if self.has_unlocking_leaf => {
                pprof::go::name_in_mutex_profile(name).unwrap_or(name)
            }
            (name, _) => name,
        };
        let unit = self.unit.unwrap_or(if name == "samples" {
            Unit::Samples
        } else {
            Unit::Count
        });
        out.event(Event::new(name, "", unit));
        out.set_evidence(Evidence::Stated);
        let function_count = &mut self.coverage.function_count;
        *function_count = function_count.map(|count| count.saturating_add(self.dropped));
        self.coverage.is_known_to_omit = self.dropped > 0;
        self.coverage.state(out);
        Ok(())
    }
}
