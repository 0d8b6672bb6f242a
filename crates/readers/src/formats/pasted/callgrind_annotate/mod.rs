//! The reports of callgrind_annotate and cg_annotate, which are scripts in Valgrind's source. Only their first table is
//! read: what follows it holds the same costs again.

mod listing;
mod row;

use super::coverage::Coverage;
use super::{Fit, Layout, TableReader, has_shape, has_two_rows};
use crate::common::fields::{is_rule, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use crate::formats::callgrind::event_named;
use listing::{Calls, Listing, Meaning};
use profscope_model::Result;
use profscope_model::profile::{Builder, Capabilities, FactKey, Format};
use row::{Mention, Row};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("callgrind-annotate", "callgrind_annotate"),
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<Annotated>>::default()),
};

const TOTALS: &str = "PROGRAM TOTALS";
const BY_FILE: &str = "file:function";
const BY_FUNCTION: &str = "function:file";
/// Rounded shares of self costs may add up to a little more than the whole.
const MOST_SELF_SHARES: f64 = 110.0;
const SETTINGS: [&str; 18] = [
    "Profile data file",
    "I1 cache:",
    "D1 cache:",
    "LL cache:",
    "L2 cache:",
    "Timerange:",
    "Trigger:",
    "Data file:",
    "Invocation:",
    "Events recorded:",
    "Event sort order:",
    "Threshold",
    "Include dirs:",
    "User annotated:",
    "Auto-annotation:",
    "Annotation:",
    "-- ",
    "Files compared:",
];

fn probe(head: &Head) -> bool {
    let is_heading = |line: &str| {
        let line = line.trim_ascii_end();
        line.contains(TOTALS) && has_shape(line, "9")
            || line.ends_with(BY_FILE) && line.trim_ascii_start().starts_with("Ir")
    };
    let is_row = |line: &str| {
        let subject = line.rsplit_once("%)").map_or("", |(_, subject)| subject);
        let place = subject.split_ascii_whitespace().find(|word| word.len() > 1);
        let has_file = |place: &str| {
            let parts = place.trim_end_matches(':').split_once(':');
            parts.is_some_and(|(file, _)| file.contains(['.', '/', '?']))
        };
        has_shape(line, "9") && place.is_some_and(has_file)
    };
    head.text.lines().any(is_heading) || has_two_rows(head, is_row)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    /// Rows are `file:function`.
    #[default]
    ByFile,
    /// Rows are `function:file`.
    ByFunction,
    AfterTable,
}

#[derive(Default)]
struct Annotated {
    section: Section,
    events: Vec<String>,
    event_count: Option<usize>,
    totals: Vec<i64>,
    listing: Listing,
    sum_of_shares: f64,
    /// In cg_annotate's nested tables: the file or function whose breakdown follows.
    outer: Option<String>,
    /// With `--tree`: the callers that wait for their function, and the function that callees belong to.
    callers: Vec<Calls>,
    current: Option<usize>,
}

impl Annotated {
    /// Adds a row to the listing. Returns `None` if it turns out not to be a row of the table.
    fn take_row(&mut self, row: Row) -> Option<()> {
        let subject = single_spaced(row.subject);
        if subject.is_empty() || row.costs.len() != self.event_count.unwrap_or(row.costs.len()) {
            return None;
        }
        if row.is_outer {
            self.outer = subject.strip_suffix(':').map(String::from);
            if self.outer.is_some() {
                return Some(());
            }
        }
        let (mark, rest) = match subject.split_once(' ') {
            Some((mark @ ("*" | "<" | ">"), rest)) if self.outer.is_none() => (mark, rest),
            _ => ("*", &*subject),
        };
        let mention = match (&self.outer, self.section) {
            (Some(name), Section::ByFunction) => Mention::of(rest, name),
            (Some(file), _) => Mention::of(file, rest),
            (None, Section::ByFunction) => rest
                .rsplit_once(':')
                .map(|(name, file)| Mention::of(file, name))?,
            (None, _) => Mention::parse(rest)?,
        };
        self.event_count = Some(row.costs.len());
        let function = self.listing.function(&mention);
        let calls = |costs| Calls {
            other: function,
            count: mention.calls.unwrap_or(0),
            costs,
        };
        match mark {
            "<" => self.callers.push(calls(row.costs)),
            ">" => self.listing.add_callee(self.current?, calls(row.costs)),
            _ => {
                self.listing.set_costs(function, row.costs).then_some(())?;
                self.sum_of_shares += row.share.unwrap_or(0.0);
                self.current = Some(function);
                for calls in self.callers.drain(..) {
                    self.listing.add_caller(function, calls);
                }
            }
        }
        Some(())
    }

    fn name_events(&mut self, names: &str) {
        self.events = names
            .split_ascii_whitespace()
            .map(|name| name.trim_end_matches('_').into())
            .collect();
        self.event_count = Some(self.events.len()).filter(|&count| count > 0);
    }

    /// `--inclusive=yes` prints the same table, whose rows then add up to more than the whole.
    fn meaning(&self) -> Meaning {
        let is_difference = self.listing.costs().any(|cost| cost < 0);
        let exceeds_whole = match self.totals.first() {
            Some(&total) => self.listing.costs().fold(0, i64::saturating_add) > total,
            None => self.sum_of_shares > MOST_SELF_SHARES,
        };
        if exceeds_whole && !is_difference {
            Meaning::InclusiveCosts
        } else {
            Meaning::SelfCosts
        }
    }
}

impl Layout for Annotated {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        // A number alone on its line is more likely from a gutter.
        let row = Row::parse(text)
            .filter(|row| row.share.is_some() || text.contains(',') || !row.subject.is_empty())?;
        Some(row.subject.trim_start_matches(['*', '<', '>', ' ']))
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        let (row, text) = (Row::parse(text), single_spaced(text));
        let has_rows = !self.listing.is_empty();
        let heading = [BY_FILE, BY_FUNCTION]
            .into_iter()
            .find_map(|title| Some((title, text.strip_suffix(title)?)));
        match (row, heading) {
            (Some(row), _) if single_spaced(row.subject).starts_with(TOTALS) => {
                if has_rows {
                    return Ok(Fit::StartsSecondReport);
                }
                self.event_count = Some(row.costs.len());
                self.totals = row.costs;
            }
            _ if self.section == Section::AfterTable => {}
            (_, Some((BY_FILE, _))) if has_rows => return Ok(Fit::StartsSecondReport),
            (Some(row), _) => return Ok(self.take_row(row).map_or(Fit::Stray, |()| Fit::Row)),
            _ if has_rows
                && (heading.is_some()
                    || text.starts_with("-- ")
                    || text.starts_with("The following files")) =>
            {
                self.section = Section::AfterTable;
            }
            (_, Some((title, events))) => {
                self.name_events(events);
                self.section = if title == BY_FILE {
                    Section::ByFile
                } else {
                    Section::ByFunction
                };
            }
            _ if text.is_empty() => (self.outer, self.current) = (None, None),
            _ => match text.split_once(": ") {
                Some(("Events shown", events)) if !has_rows => self.name_events(events),
                Some(("Profiled target" | "Command", command)) => {
                    out.keyed_fact(
                        FactKey::Command,
                        command.split(" (PID ").next().unwrap_or(command),
                    );
                }
                _ if is_rule(&text) || SETTINGS.iter().any(|setting| text.starts_with(setting)) => {
                }
                _ if self
                    .events
                    .first()
                    .is_some_and(|first| text.starts_with(first)) => {}
                _ => return Ok(Fit::Stray),
            },
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        if !self.callers.is_empty() {
            out.warn_file_incomplete("The text is cut off among the callers of a function. This shows what it holds up to there.");
        }
        let count = self.event_count.unwrap_or(0);
        if self.events.len() != count {
            out.warn_file("This text lacks the heading that says what was counted.");
            self.events = (1..=count)
                .map(|column| format!("column{column}"))
                .collect();
        }
        for name in &self.events {
            out.event(event_named(name));
        }
        out.set_capabilities(Capabilities {
            counts_calls: true,
            states_program: true,
            context_suffixes: true,
            ..Capabilities::default()
        });
        let meaning = self.meaning();
        if meaning == Meaning::InclusiveCosts {
            out.warn_file("These rows add up to more than the whole, so they are taken as inclusive costs. Self costs are unknown.");
        }
        self.listing.write(meaning, out);
        let coverage = Coverage {
            totals: std::mem::take(&mut self.totals),
            ..Coverage::default()
        };
        coverage.state(out);
        Ok(())
    }
}
