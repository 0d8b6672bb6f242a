//! The call tree that Instruments puts on the clipboard for Edit → Deep Copy. It has no specification.
//!
//! Tabs part the columns, and each space before a name is one level. Figures are rounded to two decimals of their unit.
//! The percentages are not read, since some versions write wrong ones.

use super::{Fit, Layout, TableReader, has_two_rows};
use crate::common::fields::{count, real};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::threads::ThreadParts;
use crate::common::units::{self, Multiple};
use crate::formats::xctrace::{is_process_title, thread_in_title};
use profscope_model::profile::{Builder, Event, Evidence, Format, FrameId, Unit};
use profscope_model::{Error, Result};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("instruments-copy", "Instruments"),
    listed_as: &[],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<CallTree>>::default()),
};

const FIRST_HEADINGS: [&str; 3] = ["Weight", "Running Time", "Bytes Used"];
const LAST_HEADING: &str = "Symbol Name";
const NANOSECONDS_PER_MILLISECOND: f64 = 1e6;

const NO_TABS: &str = "This copy from Instruments has lost its tabs, so its indentation no longer says who calls whom. \
    Paste it straight from Instruments, or save it in a plain text file.";
const OTHER_COLUMNS: &str = "This copy from Instruments has unusual columns. Show only the weight, the self weight or count, \
    and the symbol name, and copy it again.";
const TOO_HEAVY: &str = "This line weighs more than its caller has left. Switch off “Invert Call Tree” in Instruments, \
    and copy the tree again with its indentation.";
const TOO_LIGHT: &str = "The lines below this one do not add up to its weight, so some are missing. Their cost goes to no function.";

fn probe(head: &Head) -> bool {
    head.text.lines().any(is_heading) || has_two_rows(head, |line| Row::parse(line).is_some())
}

fn is_heading(line: &str) -> bool {
    let line = line.trim_ascii();
    FIRST_HEADINGS.iter().any(|first| line.starts_with(first)) && line.contains(LAST_HEADING)
}

/// The user can choose other columns, whose figures would be taken for self weights or names.
fn has_usual_columns(heading: &str) -> bool {
    let second = heading.split('\t').nth(1).unwrap_or_default().trim_ascii();
    (second.starts_with("Self") || second == "Count")
        && heading.trim_end_matches('s').ends_with(LAST_HEADING)
}

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Time,
    Cycles,
    Bytes,
}

/// A figure in nanoseconds, cycles or bytes.
#[derive(Clone, Copy, Default)]
struct Figure {
    amount: i64,
    /// How far rounding may have moved it.
    slack: i64,
}

impl Figure {
    fn new(number: &str, unit: f64) -> Option<Self> {
        let decimals = number
            .find(['.', ','])
            .map_or(0, |mark| number.len() - mark - 1);
        let amount = units::scaled(real(number)? * unit, 1).ok()?;
        let last_digit = unit / 10f64.powi(decimals.try_into().ok()?);
        Some(Self {
            amount,
            slack: if amount == 0 { 0 } else { last_digit as i64 },
        })
    }

    /// `846.00 ms`, `4273.0ms` or `1.34 Kc`, perhaps followed by a percentage.
    fn parse(cell: &str) -> Option<(Self, Quantity)> {
        let cell = cell.trim_start();
        let (number, rest) =
            cell.split_at(cell.find(|c: char| !matches!(c, '0'..='9' | '.' | ','))?);
        let (unit, quantity) = match rest.split_whitespace().next()? {
            "cycles" | "cycle" => (1.0, Quantity::Cycles),
            "Kc" => (1e3, Quantity::Cycles),
            "Mc" => (1e6, Quantity::Cycles),
            "Gc" => (1e9, Quantity::Cycles),
            "Tc" => (1e12, Quantity::Cycles),
            word => match units::parse(if word == "h" { "hour" } else { word })? {
                Multiple {
                    unit: Unit::Time(each),
                    factor,
                } => (each as f64 * factor as f64, Quantity::Time),
                Multiple { factor, .. } => (factor as f64, Quantity::Bytes),
            },
        };
        Some((Self::new(number, unit)?, quantity))
    }
}

/// What a row's second column says.
#[derive(Clone, Copy)]
enum Detail {
    SelfWeight(Figure),
    /// The allocations of the row and of those below it.
    Count(i64),
}

struct Row<'a> {
    weight: Figure,
    quantity: Quantity,
    detail: Detail,
    depth: usize,
    name: &'a str,
}

impl<'a> Row<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (first, rest) = text.split_once('\t')?;
        let (second, _) = rest.split_once('\t')?;
        let (_, indented) = rest.rsplit_once('\t')?;
        let (weight, quantity) =
            Figure::parse(first).filter(|_| first.trim_end().ends_with('%'))?;
        let detail = match (quantity, second.trim()) {
            (Quantity::Bytes, cell) => Detail::Count(count(cell)?),
            (_, "-") => Detail::SelfWeight(Figure::default()),
            (_, cell) => Detail::SelfWeight(match Figure::parse(cell) {
                Some((figure, own_quantity)) => (own_quantity == quantity).then_some(figure)?,
                // The column "Self (ms)" has bare numbers.
                None => Figure::new(cell, NANOSECONDS_PER_MILLISECOND)?,
            }),
        };
        let name = indented.trim_start_matches(' ');
        (!name.is_empty()).then_some(Self {
            weight,
            quantity,
            detail,
            depth: indented.len() - name.len(),
            name,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Process,
    Thread,
    Function(FrameId),
}

/// A row whose children may still follow.
struct Open {
    line: u64,
    depth: usize,
    subject: Subject,
    detail: Detail,
    /// Its weight, less its self weight and the weights of its children so far.
    rest: Figure,
}

impl Open {
    fn claim(&mut self, figure: Figure) {
        self.rest.amount = self.rest.amount.saturating_sub(figure.amount);
        self.rest.slack = self.rest.slack.saturating_add(figure.slack);
    }

    fn frame(&self) -> Option<FrameId> {
        match self.subject {
            Subject::Function(frame) => Some(frame),
            Subject::Process | Subject::Thread => None,
        }
    }
}

#[derive(Default)]
struct CallTree {
    quantity: Option<Quantity>,
    open: Vec<Open>,
    threads: ThreadParts,
    process: String,
}

impl CallTree {
    fn take_row(&mut self, row: &Row, out: &mut Builder) -> Result<()> {
        if *self
            .quantity
            .get_or_insert_with(|| add_events(row.quantity, out))
            != row.quantity
        {
            return Err(Error::new(
                "This line measures something else than those before it. Paste one call tree at a time.",
            ));
        }
        self.close_from(row.depth, out);
        if let Some(caller) = self.open.last_mut() {
            if row.depth != caller.depth + 1 {
                out.warn_incomplete("This line is not one level below its caller, so a line may be missing above it.");
            }
            caller.claim(row.weight);
            if let (Detail::Count(left), Detail::Count(taken)) = (&mut caller.detail, row.detail) {
                *left = left.saturating_sub(taken);
            }
            let lacks_allocations = matches!(caller.detail, Detail::Count(..0));
            if caller.rest.amount < -caller.rest.slack || lacks_allocations {
                return Err(Error::new(TOO_HEAVY));
            }
        }
        let mut open = Open {
            line: out.line,
            depth: row.depth,
            subject: self.subject(row.name, out),
            detail: row.detail,
            rest: row.weight,
        };
        if let Detail::SelfWeight(own) = row.detail {
            open.claim(own);
        }
        self.open.push(open);
        Ok(())
    }

    /// A tree may start with a process, and may be separated by thread.
    fn subject(&mut self, name: &str, out: &mut Builder) -> Subject {
        let caller = self.open.last();
        if caller.is_none() && is_process_title(name) {
            self.process = name.into();
            return Subject::Process;
        }
        let may_be_thread = caller.is_none_or(|caller| caller.subject == Subject::Process);
        match thread_in_title(name).filter(|thread| may_be_thread && !thread.name.is_empty()) {
            Some(thread) => {
                self.threads
                    .start(thread.name, Some(thread.id), &self.process, out);
                Subject::Thread
            }
            None => {
                let function = out.function_named(name, "", "");
                Subject::Function(out.frame_of(caller.and_then(Open::frame), function))
            }
        }
    }

    fn close_from(&mut self, depth: usize, out: &mut Builder) {
        while let Some(open) = self.open.pop_if(|open| open.depth >= depth) {
            let Figure { amount, slack } = open.rest;
            match open.detail {
                // Without an allocation of its own, what is left of its bytes is only rounding.
                Detail::Count(0) => {}
                Detail::Count(own) => out.add_to_leaf(open.frame(), &[amount.max(0), own]),
                Detail::SelfWeight(own) => {
                    if own.amount > 0 {
                        out.add_to_leaf(open.frame(), &[own.amount]);
                    }
                    if amount > slack {
                        out.warn_incomplete_at(open.line, TOO_LIGHT);
                        out.add_to_leaf(None, &[amount]);
                    }
                }
            }
        }
    }
}

fn add_events(quantity: Quantity, out: &mut Builder) -> Quantity {
    out.event(match quantity {
        Quantity::Time => Event {
            decimals: 6,
            ..Event::new("milliseconds", "Time", Unit::MILLISECONDS)
        },
        Quantity::Cycles => Event::new("cycles", "Cycles", Unit::Count),
        Quantity::Bytes => Event::new("bytes", "Bytes used", Unit::Bytes),
    });
    if quantity == Quantity::Bytes {
        out.event(Event::new("allocations", "Allocations", Unit::Count));
    }
    quantity
}

impl Layout for CallTree {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        Row::parse(text).map(|row| row.name)
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        if let Some(row) = Row::parse(text) {
            return self.take_row(&row, out).map(|()| Fit::Row);
        }
        match self.quantity {
            _ if !is_heading(text) => Ok(Fit::Stray),
            Some(_) => Ok(Fit::StartsSecondReport),
            None if !text.contains('\t') => Err(Error::new(NO_TABS)),
            None if !has_usual_columns(text) => Err(Error::new(OTHER_COLUMNS)),
            None => Ok(Fit::Furniture),
        }
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.close_from(0, out);
        out.set_evidence(Evidence::Stacks);
        out.fact("Figures", "rounded, as Instruments shows them");
        Ok(())
    }
}
