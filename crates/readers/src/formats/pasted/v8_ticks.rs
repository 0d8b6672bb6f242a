//! The report of `node --prof-process`, which is V8's `tools/tickprocessor.mjs`.

use super::coverage::Coverage;
use super::{Fit, Layout, TableReader, indentation, percentage, starts_with_words};
use crate::common::fields::{Fields, count, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use profscope_model::Result;
use profscope_model::names::path_of_url;
use profscope_model::profile::{
    Builder, Capabilities, Event, Evidence, Format, Function, FunctionId, Unit,
};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("v8-ticks", "node --prof-process"),
    listed_as: &["node --prof-process"],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<Ticks>>::default()),
};

const TITLE: &str = "Statistical profiling result from";
const HEADINGS: [&str; 2] = ["ticks total nonlib name", "ticks parent name"];
const JAVASCRIPT: [&str; 6] = [
    "JS",
    "LazyCompile",
    "Function",
    "InterpretedFunction",
    "Script",
    "Eval",
];
const UNACCOUNTED: &str = "UNKNOWN";
/// V8 prints five callers, unless it is told otherwise.
const MOST_CALLERS: usize = 256;

fn probe(head: &Head) -> bool {
    let is_heading = |line| {
        [TITLE, HEADINGS[0], HEADINGS[1]]
            .iter()
            .any(|words| starts_with_words(line, words))
    };
    head.text.lines().any(is_heading)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    SelfCosts,
    Summary,
    /// A section whose ticks another section has counted already.
    Repetition,
    BottomUp,
}

struct Row<'a> {
    ticks: i64,
    /// The spaces before the name. In the bottom-up section, each caller has two more than its callee.
    gap: usize,
    name: &'a str,
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut fields = Fields(text);
        let ticks = fields.take(count)?;
        fields.take(percentage)?;
        fields.take(percentage);
        Some(Self {
            ticks,
            gap: indentation(fields.0),
            name: fields.rest(),
        })
    }
}

/// `JS: *mix /srv/shop.js:2:13`. The sign is the compiler's tier, and all tiers are one function.
fn javascript_function(text: &str, out: &mut Builder) -> Option<Function> {
    let (_, rest) = text
        .split_once(": ")
        .filter(|(kind, _)| JAVASCRIPT.contains(kind))?;
    let rest = rest.trim_start_matches(['*', '^', '~', '+']);
    // Both a name, as in "get size", and a path may hold spaces.
    let starts_path =
        |&at: &usize| rest[at + 1..].starts_with('/') || rest.get(at + 2..at + 4) == Some(":\\");
    let mut spaces = rest.match_indices(' ').map(|(at, _)| at);
    let end = spaces.clone().find(starts_path).or(spaces.next_back());
    let (name, place) = rest.split_at(end.unwrap_or(rest.len()));
    let mut file = place.trim_ascii_start();
    let mut line = 0;
    for _ in ["column", "line"] {
        if let Some((start, Ok(number))) = file
            .rsplit_once(':')
            .map(|(start, number)| (start, number.parse()))
        {
            (file, line) = (start, number);
        }
    }
    Some(Function {
        name: out.name(if name.is_empty() { "<anonymous>" } else { name }),
        file: out.path(&path_of_url(file)),
        line,
        ..Function::default()
    })
}

/// `None` for the ticks that V8 could give to no code.
fn function(name: &str, out: &mut Builder) -> Option<FunctionId> {
    let name = Some(single_spaced(name)).filter(|name| name != UNACCOUNTED)?;
    Some(match javascript_function(&name, out) {
        Some(function) => out.function(function),
        None => out.function_named(&name, "", ""),
    })
}

#[derive(Default)]
struct Ticks {
    section: Section,
    coverage: Coverage,
    summary_total: Option<i64>,
    has_self_section: bool,
    /// In the bottom-up section: the rows that lead to this one, from the function that ran.
    path: Vec<Option<FunctionId>>,
    has_calls: bool,
    has_lost_indentation: bool,
    /// Whether the bottom-up section has had no row since its last blank line.
    is_between_blocks: bool,
}

impl Ticks {
    fn take_bottom_up(&mut self, row: &Row, out: &mut Builder) {
        let is_first = std::mem::take(&mut self.is_between_blocks);
        self.has_lost_indentation |= row.gap < 2;
        let depth = (row.gap / 2).saturating_sub(1);
        if self.has_lost_indentation && !is_first || depth > self.path.len().min(MOST_CALLERS) {
            return;
        }
        let function = function(row.name, out);
        self.path.truncate(depth);
        if let Some(function) = function.filter(|_| depth == 0 && !self.has_self_section) {
            out.add_self_cost(function, &[row.ticks]);
        }
        // A stack counts once for each function and each call on it, however often those recur.
        if let (Some(caller), Some(&callee)) = (function, self.path.last()) {
            self.has_calls = true;
            if !self.path.contains(&function) {
                out.state_inclusive(caller, &[row.ticks]);
            }
            if let Some(callee) = callee
                && !self
                    .path
                    .windows(2)
                    .any(|pair| pair == [Some(callee), function])
            {
                out.add_edge(caller, callee, 0, Some(&[row.ticks]));
            }
        }
        self.path.push(function);
    }

    /// "… v8.log, (600 ticks, 140 unaccounted, 0 excluded)."
    fn take_title(&mut self, text: &str) {
        let figures = text.rsplit_once('(').map_or("", |(_, figures)| figures);
        if let [ticks, unaccounted, excluded] = figures
            .split_ascii_whitespace()
            .filter_map(count)
            .collect::<Vec<_>>()[..]
        {
            self.coverage.totals = vec![ticks - excluded];
            self.coverage.unaccounted = unaccounted;
        }
    }
}

impl Layout for Ticks {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        Row::parse(text).map(|row| row.name)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        if let Some(row) = Row::parse(text).filter(|row| !row.name.is_empty()) {
            match (self.section, row.name) {
                (Section::Repetition, _) => {}
                // The collector's ticks are in the other rows too.
                (Section::Summary, "GC") => {}
                (Section::Summary, name) => {
                    self.summary_total =
                        Some(self.summary_total.unwrap_or(0).saturating_add(row.ticks));
                    if name == "Unaccounted" {
                        self.coverage.unaccounted = row.ticks;
                    }
                }
                (Section::SelfCosts, name) => {
                    self.has_self_section = true;
                    if let Some(function) = function(name, out) {
                        out.add_self_cost(function, &[row.ticks]);
                    }
                }
                (Section::BottomUp, _) => self.take_bottom_up(&row, out),
            }
            return Ok(Fit::Row);
        }
        let text = single_spaced(text);
        self.is_between_blocks = true;
        self.section = match &*text {
            _ if text.starts_with(TITLE) && !out.profile().functions.is_empty() => {
                return Ok(Fit::StartsSecondReport);
            }
            _ if text.starts_with(TITLE) => {
                self.take_title(&text);
                Section::SelfCosts
            }
            "[Shared libraries]:" | "[JavaScript]:" | "[C++]:" | "[Unknown]:" => Section::SelfCosts,
            "[Summary]:" => Section::Summary,
            "[Bottom up (heavy) profile]:" | "ticks parent name" => Section::BottomUp,
            _ if text.starts_with('[') && text.ends_with("]:")
                || text == "ticks cpp total name" =>
            {
                Section::Repetition
            }
            _ if [
                "ticks ",
                "Note: percentage",
                "amount of its",
                "Callers occupying",
            ]
            .iter()
            .any(|start| text.starts_with(start)) =>
            {
                self.section
            }
            _ => return Ok(Fit::Stray),
        };
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        out.event(Event::new("ticks", "", Unit::Samples));
        if self.has_calls {
            out.set_capabilities(Capabilities {
                evidence: Evidence::Stated,
                estimates_edges: true,
                ..Capabilities::default()
            });
            let self_costs: Vec<_> = out.profile().parts[0].self_cost.column(0).collect();
            for (function, ticks) in self_costs {
                out.state_inclusive(FunctionId(function as u32), &[ticks]);
            }
            out.warn_file("The text stops at five callers and omits those under 1%, so inclusive costs may be too low.");
        } else if self.has_lost_indentation {
            out.warn_file("The callers are left out, since this copy has lost the indentation that says who calls whom.");
        }
        if self.coverage.totals.is_empty() {
            self.coverage.totals.extend(self.summary_total);
        }
        self.coverage.state(out);
        Ok(())
    }
}
