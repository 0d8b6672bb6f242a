//! The kinds of line in the loop profiler's log.

use crate::common::fields::{Fields, address, count, is_rule, real};

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub entries: Option<i64>,
    pub iterations: Option<i64>,
    pub self_cost: Option<i64>,
    pub total: Option<i64>,
}

pub(super) struct Node<'a> {
    pub address: u64,
    pub name: &'a str,
    /// A loop's figures. `None` for a function.
    pub figures: Option<Figures>,
}

pub(super) enum LineShape<'a> {
    Total(i64),
    /// The first line of a loop in the flat profile, with its number.
    Record(i64, Node<'a>),
    /// A label, its count and its percentage.
    Field(&'a str, i64, Option<f64>),
    LoopCount(i64),
    /// The first line of a block of the graph, with its number.
    Head(i64, Node<'a>),
    Child(Node<'a>),
    /// Dashes, and how many.
    Rule(usize),
    /// A banner, a heading or a figure that follows from others.
    Other,
}

pub(super) fn shape(text: &str) -> Option<LineShape<'_>> {
    let after = |label: &str| {
        let mut fields = Fields(text);
        label
            .split(' ')
            .try_for_each(|expected| fields.take(|word| (word == expected).then_some(())))?;
        Some(fields.rest())
    };
    if is_rule(text) {
        Some(LineShape::Rule(text.len()))
    } else if let Some(rest) = after("total instructions:") {
        count(rest).map(LineShape::Total)
    } else if let Some(rest) = after("note: loops in total :") {
        count(rest).map(LineShape::LoopCount)
    } else if let Some(rest) = after("->") {
        field(rest)
    } else if is_banner(text)
        || after("index iteration")
            .or(after("Done!generate"))
            .is_some()
    {
        Some(LineShape::Other)
    } else {
        record(text).or_else(|| graph_line(text))
    }
}

pub(super) fn starts_with_number(text: &str) -> bool {
    text.strip_prefix('[')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_banner(text: &str) -> bool {
    text.starts_with("****")
        && ["", "Loop Flat Profile", "Loop Call Graph"].contains(&text.trim_matches('*'))
}

fn record(text: &str) -> Option<LineShape<'_>> {
    let (number, rest) = text.strip_prefix('[')?.split_once(']')?;
    let place = rest
        .trim_start_matches(['-', ' '])
        .strip_prefix("loop at:")?
        .trim_end_matches(['-', ' ']);
    let (name, head) = place.strip_suffix(')')?.rsplit_once('(')?;
    let node = Node {
        address: address(head)?,
        name: name.trim_ascii(),
        figures: Some(Figures::default()),
    };
    Some(LineShape::Record(count(number)?, node))
}

fn field(text: &str) -> Option<LineShape<'_>> {
    let (label, rest) = text.split_once(':')?;
    let mut fields = Fields(rest);
    match label {
        "loop_head" | "trip_count" => Some(LineShape::Other),
        "entries" | "iterations" => Some(LineShape::Field(label, count(fields.rest())?, None)),
        "self_ins" | "total_ins" => Some(LineShape::Field(
            label,
            fields.take(count)?,
            fields.take(percentage)?,
        )),
        _ => None,
    }
}

/// Parses `(12.5%)`. Returns `Some(None)` for the `(-nan%)` of a run without instructions.
fn percentage(word: &str) -> Option<Option<f64>> {
    Some(real(word.strip_prefix('(')?.strip_suffix("%)")?))
}

fn graph_line(text: &str) -> Option<LineShape<'_>> {
    let (rest, tag) = text.strip_suffix(']')?.rsplit_once('[')?;
    let is_head = matches!(tag, "caller" | "top_level_loop");
    let is_loop = matches!(tag, "top_level_loop" | "sub_loop");
    if !is_head && !is_loop && tag != "callee" {
        return None;
    }
    let mut fields = Fields(rest);
    let number = if is_head {
        Some(fields.take(|word| count(word.strip_prefix('[')?.strip_suffix(']')?))?)
    } else {
        None
    };
    let mut figures = None;
    if is_loop {
        let iterations = fields.take(count)?;
        let mut instructions = || {
            fields
                .take(count)
                .filter(|_| fields.take(percentage).is_some())
        };
        let self_cost = instructions()?;
        let total = instructions()?;
        figures = Some(Figures {
            entries: None,
            iterations: Some(iterations),
            self_cost: Some(self_cost),
            total: Some(total),
        });
    }
    let address = fields.take(address)?;
    let node = Node {
        address,
        name: Some(fields.rest())
            .filter(|name| !name.is_empty())
            .unwrap_or("??"),
        figures,
    };
    Some(match number {
        Some(number) => LineShape::Head(number, node),
        None => LineShape::Child(node),
    })
}
