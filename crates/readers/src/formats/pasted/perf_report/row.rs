//! The heading and the rows of perf's table. They are told by their words, since a copy may lose the spaces.

use super::super::percentage;
use crate::common::fields::{Fields, count, is_digits, single_spaced};

/// Where the code ran: in the program, the kernel, a guest's kernel or program, or the hypervisor.
pub(super) const LEVELS: [&str; 5] = ["[.]", "[k]", "[g]", "[u]", "[H]"];
/// Percentages are stored in hundredths.
pub(super) const WHOLE: i64 = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum ObjectColumn {
    BeforeSymbol,
    AfterSymbol,
    Absent,
}

/// What the heading says, or what is usual where there is none.
pub(super) struct Columns {
    /// The number of columns with percentages. `None` without a heading.
    pub percentages: Option<usize>,
    /// `children` and `self_cost` are the indexes of those columns among the percentages.
    pub children: Option<usize>,
    pub self_cost: Option<usize>,
    /// For each column of whole numbers, whether it counts samples.
    counts: Vec<bool>,
    has_command: bool,
    object: ObjectColumn,
    has_symbol: bool,
}

impl Default for Columns {
    fn default() -> Self {
        Self {
            percentages: None,
            children: None,
            self_cost: None,
            counts: Vec::new(),
            has_command: true,
            object: ObjectColumn::BeforeSymbol,
            has_symbol: true,
        }
    }
}

pub(super) fn is_heading(text: &str) -> bool {
    let words = || text.trim_start_matches(['#', ' ']).split_ascii_whitespace();
    let is_title = |word: &str| {
        !word.starts_with(|c: char| c.is_ascii_lowercase())
            || ["sys", "usr", "guest"].contains(&word)
    };
    matches!(words().next(), Some("Overhead" | "Children" | "Self"))
        && words().any(|word| ["Symbol", "Object", "Command", "Source:Line"].contains(&word))
        && words().all(is_title)
}

impl Columns {
    pub fn of_heading(text: &str) -> Self {
        let words: Vec<_> = text.split_ascii_whitespace().collect();
        let place = |title| words.iter().position(|&word| word == title);
        let is_percentage =
            |word: &&&str| ["Overhead", "Children", "Self", "sys", "usr"].contains(word);
        let counts = words
            .iter()
            .filter(|word| ["Samples", "Period"].contains(word));
        let percentages = || words.iter().filter(is_percentage);
        Self {
            percentages: Some(percentages().count()),
            children: percentages().position(|&word| word == "Children"),
            self_cost: percentages().position(|word| ["Self", "Overhead"].contains(word)),
            counts: counts.map(|&word| word == "Samples").collect(),
            has_command: words
                .iter()
                .any(|word| word.contains("Command") || *word == "Pid"),
            object: match (place("Object"), place("Symbol")) {
                (None, _) => ObjectColumn::Absent,
                (object, symbol) if object < symbol => ObjectColumn::BeforeSymbol,
                _ => ObjectColumn::AfterSymbol,
            },
            has_symbol: place("Symbol").is_some(),
        }
    }
}

pub(super) struct Row<'a> {
    pub percentages: Vec<i64>,
    pub samples: Option<i64>,
    /// The columns between the figures and the symbol.
    before_symbol: &'a str,
    /// From the symbol on. It is empty if the line ends before that.
    pub from_symbol: &'a str,
}

/// What a row is about.
pub(super) struct Subject {
    pub command: String,
    pub object: String,
    pub name: String,
}

pub(super) fn hundredths(word: &str) -> Option<i64> {
    let percentage = percentage(word).filter(|_| word.contains(['.', ',']))?;
    Some((percentage * 100.0).round() as i64).filter(|&hundredths| hundredths <= 100 * WHOLE)
}

impl<'a> Row<'a> {
    pub fn parse(text: &'a str, columns: &Columns) -> Option<Self> {
        let mut fields = Fields(text);
        // perf's own browser marks the rows that can be opened.
        fields.take(|word| ["+", "-"].contains(&word).then_some(()));
        let percentages: Vec<_> = std::iter::from_fn(|| fields.take(hundredths)).collect();
        percentages.first()?;
        let mut samples = None;
        for &is_samples in &columns.counts {
            samples = fields.take(count).filter(|_| is_samples).or(samples);
        }
        let (rest, mut before_symbol, mut from_symbol) = (fields.rest(), "", fields.rest());
        if columns.has_symbol {
            before_symbol = rest;
            while fields
                .take(|word| (!LEVELS.contains(&word)).then_some(()))
                .is_some()
            {}
            if !fields.rest().is_empty() {
                before_symbol = &rest[..rest.len() - fields.rest().len()];
                fields.take(Some);
            }
            from_symbol = fields.rest();
        }
        Some(Self {
            percentages,
            samples,
            before_symbol,
            from_symbol,
        })
    }

    pub fn subject(&self, columns: &Columns) -> Subject {
        let (mut command, mut object) = (
            without_address(single_spaced(self.before_symbol)),
            String::new(),
        );
        let (mut name, mut later_columns) = match self.from_symbol.split_once("  ") {
            Some((name, later)) if columns.has_symbol => (name, later.trim_ascii_start()),
            _ => (self.from_symbol, ""),
        };
        match columns.object {
            _ if !columns.has_symbol => {}
            ObjectColumn::BeforeSymbol if columns.has_command => {
                object = command.split_off(start_of_object(&command))
            }
            ObjectColumn::BeforeSymbol => object = std::mem::take(&mut command),
            ObjectColumn::AfterSymbol => {
                if later_columns.is_empty() {
                    (name, later_columns) = name.rsplit_once(' ').unwrap_or((name, ""));
                }
                object = later_columns.split("  ").next().unwrap_or_default().into();
            }
            ObjectColumn::Absent => {}
        }
        // Later columns count as part of the command, so rows that differ only there are one function, not overloads.
        command.extend([" ", later_columns]);
        Subject {
            command,
            object,
            // Two dashes stand for the instructions per cycle where those are unknown.
            name: single_spaced(name.trim_end_matches(" -")),
        }
    }
}

/// `perf report -v` puts the symbol's address before it, and a letter for where its name was found.
fn without_address(columns: String) -> String {
    match columns
        .rsplit_once(' ')
        .and_then(|(rest, letter)| Some((rest.rsplit_once(' ')?, letter)))
    {
        Some(((rest, address), letter)) if address.starts_with("0x") && letter.len() == 1 => {
            rest.into()
        }
        _ => columns,
    }
}

/// A command may hold spaces, and so do `[JIT] tid 12` and `libm.so (deleted)`.
fn start_of_object(text: &str) -> usize {
    let words: Vec<_> = text.split(' ').collect();
    let length = match words[..] {
        [.., "[JIT]", "tid", id] if is_digits(id) => 3,
        [.., _, "(deleted)"] => 2,
        _ => 1,
    };
    words[..words.len() - length]
        .iter()
        .map(|word| word.len() + 1)
        .sum()
}
