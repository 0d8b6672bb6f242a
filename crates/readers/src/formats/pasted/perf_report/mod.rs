//! The table of `perf report` and `perf top`, with or without call trees: `tools/perf/ui/stdio/hist.c` in Linux.

mod row;
mod title;
mod tree;

use super::coverage::Coverage;
use super::{Fit, Layout, TableReader, has_shape, indentation, starts_with_words};
use crate::common::reader::{Entry, Head, Reader};
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Event, Evidence, Format, Function, FunctionId, Unit};
use profscope_model::{Error, Result};
use row::{Columns, LEVELS, Row, Subject, WHOLE, is_heading};
use title::{Title, Whole};
use tree::{Route, Step, Tree, starts_tree, symbol_key};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("perf-report", "perf report"),
    listed_as: &["perf report"],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<PerfReport>>::default()),
};

/// A line without a symbol that is indented at least this far is part of the tree under a row.
const TREE_INDENTATION: usize = 8;
/// More overloads than this are not searched for the one that a tree means.
const MOST_OVERLOADS: usize = 64;
const SIDE_BY_SIDE: &str = "This table has several events or runs side by side, as `perf diff` and groups of events print them. \
                            Paste the output of `perf report --stdio --no-group` for one run.";
const NO_SELF_COLUMN: &str =
    "This table lacks the column Self. Paste the output of `perf report --stdio` without `-F`.";
const HIERARCHY: &str =
    "This table is nested. Paste the output of `perf report --stdio` without `--hierarchy`.";

fn probe(head: &Head) -> bool {
    let is_row = |line: &str| {
        has_shape(line.trim_start_matches([' ', '+', '-']), "%")
            && line
                .split_ascii_whitespace()
                .any(|word| LEVELS.contains(&word))
    };
    head.text
        .lines()
        .any(|line| is_heading(line) || is_row(line))
}

/// A row, with the calls that its tree shows.
struct Listed {
    function: FunctionId,
    self_cost: i64,
    inclusive: Option<i64>,
    samples: Option<i64>,
    steps: Vec<Step>,
}

#[derive(Default)]
struct PerfReport {
    columns: Columns,
    title: Title,
    rows: Vec<Listed>,
    /// The functions of each name and object. perf prints no parameters, so a repeated row under one command is an
    /// overload. The nth row of a name is taken to be the same function under every command.
    overloads: HashMap<Function, Vec<FunctionId>>,
    rows_by_command: HashMap<(Function, String), usize>,
    /// `None` where the last row's tree cannot be read.
    tree: Option<Tree>,
    is_in_tree: bool,
    has_unread_trees: bool,
}

/// Turns a share into costs: one in the event `percent`, and one in what it is a share of, where the text states that.
struct Scale {
    total: Option<i64>,
}

impl Scale {
    fn costs(&self, share: i64) -> Vec<i64> {
        let amount = |total| (total as f64 * share as f64 / WHOLE as f64).round() as i64;
        [share].into_iter().chain(self.total.map(amount)).collect()
    }
}

impl PerfReport {
    fn function(&mut self, subject: Subject, out: &mut Builder) -> FunctionId {
        let function = Function {
            name: out.name(&subject.name),
            object: out.path(&subject.object),
            ..Function::default()
        };
        let earlier_rows = self
            .rows_by_command
            .entry((function, subject.command))
            .or_default();
        let overloads = self.overloads.entry(function).or_default();
        if *earlier_rows == overloads.len() {
            overloads.push(out.distinct_function(function));
        }
        *earlier_rows += 1;
        overloads[*earlier_rows - 1]
    }

    fn take_row(&mut self, row: &Row, has_spacing: bool, out: &mut Builder) -> Result<()> {
        let (inclusive, self_cost) = match (self.columns.percentages, &row.percentages[..]) {
            (Some(count), found) if count != found.len() => return Err(Error::new(SIDE_BY_SIDE)),
            (Some(_), found) => {
                let self_cost = self
                    .columns
                    .self_cost
                    .ok_or_else(|| Error::new(NO_SELF_COLUMN))?;
                (
                    self.columns.children.map(|column| found[column]),
                    found[self_cost],
                )
            }
            (None, &[self_cost]) => (None, self_cost),
            (None, &[children, self_cost]) if children >= self_cost => (Some(children), self_cost),
            _ => return Err(Error::new(SIDE_BY_SIDE)),
        };
        let subject = row.subject(&self.columns);
        if subject.command.split(' ').any(|word| word.ends_with('%')) {
            return Err(Error::new(SIDE_BY_SIDE));
        }
        self.tree = inclusive
            .filter(|_| has_spacing)
            .map(|cost| Tree::under(subject.name.clone(), cost));
        self.is_in_tree = false;
        let function = self.function(subject, out);
        self.rows.push(Listed {
            function,
            self_cost,
            inclusive,
            samples: row.samples,
            steps: Vec::new(),
        });
        Ok(())
    }

    fn take_tree_line(&mut self, text: &str) {
        self.is_in_tree = true;
        match (&mut self.tree, self.rows.last_mut()) {
            (Some(tree), Some(row)) => row.steps.extend(tree.take(text)),
            _ => self.has_unread_trees = true,
        }
    }

    /// Adds the events and the rows' costs. The profile opens on an absolute amount if there is one, since shares
    /// cannot be compared or added up.
    fn add_rows(&self, out: &mut Builder) -> Scale {
        let counted = self
            .rows
            .iter()
            .filter_map(|row| row.samples)
            .reduce(i64::saturating_add);
        let has_inclusive = self.rows.iter().any(|row| row.inclusive.is_some());
        out.set_evidence(if has_inclusive {
            Evidence::Stated
        } else {
            Evidence::Flat
        });
        let shares = out.event(Event {
            decimals: 2,
            ..Event::new("percent", "Share", Unit::Percent)
        });
        let whole = self.title.whole(counted);
        let whole = whole.filter(|whole| whole.event.name != out.profile().events[shares].name);
        let scale = Scale {
            total: whole.as_ref().map(|whole| whole.total),
        };
        let amounts = whole.map(|Whole { event, .. }| out.event(event));
        for row in &self.rows {
            let mut costs = scale.costs(row.self_cost);
            costs.extend(row.samples);
            out.add_self_cost(row.function, &costs);
            if let Some(inclusive) = row.inclusive {
                out.state_inclusive(row.function, &scale.costs(inclusive));
            }
        }
        let samples = counted.map(|_| {
            let event = out.event(Event {
                has_self_costs_only: true,
                ..Event::new("samples", "Samples", Unit::Samples)
            });
            self.check_samples(event, out);
            event
        });
        let samples = samples.filter(|_| !has_inclusive);
        out.prefer_event(amounts.or(samples).unwrap_or(shares));
        scale
    }

    /// Whether the trees list callees with shares of the whole. Trees of callers, and trees with shares of the parent,
    /// look the same, but their steps add up to more than the row's children cost.
    fn trees_show_callees(&self, out: &Builder) -> bool {
        let mut with_trees = self.rows.iter().filter(|row| !row.steps.is_empty());
        with_trees.all(|row| {
            let to_others = row
                .steps
                .iter()
                .filter(|step| step.route == Route::Direct)
                .filter(|step| step.callee != out.profile().name(row.function));
            let least: i64 = to_others.map(|step| step.cost - 1).sum();
            least <= row.inclusive.unwrap_or(0) - row.self_cost + 1
        })
    }

    fn add_calls(&self, scale: &Scale, out: &mut Builder) {
        let mut by_name = HashMap::<String, Vec<&Listed>>::new();
        for row in &self.rows {
            by_name
                .entry_ref(symbol_key(out.profile().name(row.function)))
                .or_default()
                .push(row);
        }
        for row in &self.rows {
            let namesakes = &by_name[symbol_key(out.profile().name(row.function))];
            let mut namesakes = namesakes.iter().take(MOST_OVERLOADS);
            // Further down in the tree, the name of the row may mean another of its overloads.
            let is_only_one = namesakes.all(|other| other.function == row.function);
            let is_own = |step: &&Step| is_only_one || step.route == Route::Direct;
            for Step { callee, cost, .. } in row.steps.iter().filter(is_own) {
                let callee = match by_name.get(symbol_key(callee)) {
                    Some(namesakes) => only_one_with(*cost, namesakes),
                    None => Some(out.function_named(callee, "", "")),
                };
                if let Some(callee) = callee {
                    out.add_edge(row.function, callee, 0, Some(&scale.costs(*cost)));
                }
            }
        }
    }

    /// The rows count samples but the text has no exact total of them, so a share tells whether rows are missing.
    fn check_samples(&self, event: usize, out: &mut Builder) {
        let total = out.part_total(event) as f64;
        let has_its_share = |row: &Listed| {
            let share = row.samples.unwrap_or(0) as f64 / total * WHOLE as f64;
            (share - row.self_cost as f64).abs() <= 0.5
        };
        let sum: i64 = self.rows.iter().map(|row| row.self_cost).sum();
        // Where samples differ in their periods, only the sum of the shares can tell.
        if sum < WHOLE - self.rows.len() as i64 / 2 && !self.rows.iter().all(has_its_share) {
            out.warn_file_incomplete(
                "Rows are missing, so the total of samples is that of the listed rows only.",
            );
        }
    }
}

/// Picks the overload that a name in a tree means: the only one whose inclusive cost is at least `cost`, or else the
/// only one whose cost equals it.
fn only_one_with(cost: i64, namesakes: &[&Listed]) -> Option<FunctionId> {
    let only_one = |fits: &dyn Fn(Option<i64>) -> bool| {
        let rows = namesakes.iter().take(MOST_OVERLOADS);
        let mut functions = rows
            .filter(|row| fits(row.inclusive))
            .map(|row| row.function);
        let first = functions.next()?;
        functions.all(|other| other == first).then_some(first)
    };
    only_one(&|inclusive| inclusive >= Some(cost))
        .or_else(|| only_one(&|inclusive| inclusive == Some(cost)))
}

impl Layout for PerfReport {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        Row::parse(text, &self.columns).map(|row| row.from_symbol)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        let row = Row::parse(text, &self.columns);
        if let Some(row) = row.as_ref().filter(|row| !row.from_symbol.is_empty()) {
            self.take_row(row, text.contains("  "), out)?;
            return Ok(Fit::Row);
        }
        let comment = text.trim_start_matches(['#', ' ']);
        let is_title = Title::has_line(comment);
        if is_title || is_heading(text) {
            if !self.rows.is_empty() {
                return Ok(Fit::StartsSecondReport);
            } else if is_title {
                self.title.take(comment);
            } else if comment.contains(" / ") {
                return Err(Error::new(HIERARCHY));
            } else {
                self.columns = Columns::of_heading(text);
            }
        } else if starts_with_words(comment, "Baseline") {
            return Err(Error::new(SIDE_BY_SIDE));
        } else if starts_with_words(comment, "Total Lost Samples:") && !comment.ends_with(" 0") {
            out.warn_incomplete("perf lost samples while it recorded.");
        } else if text.is_empty() || text.trim_ascii_start().starts_with('#') {
            self.is_in_tree = false;
        } else if self.rows.is_empty() || text.starts_with("```") {
            return Ok(Fit::Stray);
        } else if self.is_in_tree || starts_tree(text) {
            self.take_tree_line(text);
        } else if indentation(text) >= TREE_INDENTATION
            || row.is_some() && comment.starts_with(['+', '-'])
        {
            self.has_unread_trees = true;
        } else {
            return Ok(Fit::Stray);
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        out.fact("Event", &self.title.event);
        let scale = self.add_rows(out);
        if self.has_unread_trees || !self.trees_show_callees(out) {
            out.warn_file(
                "The call trees are left out. They are read only in their usual form, with their indentation and the \
                 column Children.",
            );
        } else {
            // `trees_show_callees` can detect reversed trees only if some function has a self cost.
            let has_calls = self.rows.iter().any(|row| !row.steps.is_empty());
            if has_calls && self.rows.iter().all(|row| row.self_cost == 0) {
                out.warn_file(
                    "This excerpt does not show which way its trees run. They are read as perf usually prints them, \
                     callers first. If it is from `-g callee`, its calls are reversed.",
                );
            }
            self.add_calls(&scale, out);
        }
        let coverage = Coverage {
            totals: scale.costs(WHOLE),
            rounding: 0.5,
            ..Coverage::default()
        };
        coverage.state(out);
        Ok(())
    }
}
