//! The source view: one function by line or by instruction, or the costliest lines of all.

pub(super) mod costliest;
pub(super) mod excerpt;
mod extra_costs;
mod instructions;
mod jumps;
mod line_changes;
mod listing;

use super::columns::{ColumnId, Field};
use super::extras::Extra;
use super::sheet::{Empty, Sheet, Surroundings};
use super::value::Value;
use crate::base::numbers::Scale;
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::Scene;
use extra_costs::ExtraCosts;
use jumps::JumpArrows;
use line_changes::LineChanges;
use listing::Entry;
use profscope_analysis::{Accuracy, CallCost, PlaceCost};
use profscope_model::profile::{FunctionId, PathId, Place};
use profscope_protocol::{ColumnKind, Priority, Row, Sort, SourceLine, Tone};

const NO_LINES: &str = "This file has no costs by line for this function. Build with -g, and add the executable to a profile of perf, \
                        or record with Callgrind, Xdebug, pprof, py-spy, `opreport --details --debug-info` or `perf script -F +srcline`.";
const NO_LINES_IN_PYTHON: &str = "This file has no costs by line for this function. For those, record with `py-spy record -f speedscope`, \
                                  or from Python 3.15 on with `python -m profiling.sampling run --pstats`.";
const NO_LINES_IN_JAVA: &str = "This file has no costs by line for this function. Java Flight Recorder has them for all \
                                but native and generated methods.";
const NO_ADDRESSES: &str = "This file has no costs by instruction for this function. Add the executable to a profile of perf or pprof, \
                            or record with `valgrind --tool=callgrind --dump-instr=yes --collect-jumps=yes`.";
const NO_BINARY: &str = "Add the executable or library to see the instructions themselves.";
const TOO_CHEAP: &str = "Only the costliest functions are disassembled here. `profscope annotate --instructions` does any.";
/// The width that a call's row gets beyond its indentation, in characters.
const CALL_WIDTH: usize = 40;

/// What is asked of one function's listing.
pub(super) struct Request<'q> {
    pub function: FunctionId,
    pub positions: Positions,
    pub extras: &'q [String],
    pub wanted: Option<SourceLine>,
    pub sort: Option<&'q Sort>,
}

/// A row's id is the index of its entry.
struct CodeSheet<'a> {
    scene: &'a Scene<'a>,
    lines: OperandLines<'a>,
    function: FunctionId,
    by_address: bool,
    /// The length in characters of the longest `file:line` before an instruction. `None` without a disassembly.
    place_width: Option<usize>,
    wanted: Option<SourceLine>,
    entries: Vec<Entry>,
    /// Why the entries have no costs, if they have none.
    lack: Option<&'static str>,
    /// The self cost of the hottest row.
    hottest: i64,
    /// The added columns, less those in which the function has no cost.
    extras: Vec<ExtraCosts>,
    changes: Option<LineChanges>,
    is_in_order: bool,
    /// Arrows make sense only while the rows are in their own order.
    arrows: Option<JumpArrows>,
}

/// How to record costs by line, which depends on the program's language. That is guessed from all the profile's paths,
/// because a built-in function has no file of its own.
fn advice_on_lines(scene: &Scene) -> &'static str {
    let profile = &scene.data.profile;
    let has_file = |ending| profile.paths.iter().any(|path| path.ends_with(ending));
    if profile.capabilities.takes_companions {
        NO_LINES
    } else if has_file(".py") {
        NO_LINES_IN_PYTHON
    } else if has_file(".java") {
        NO_LINES_IN_JAVA
    } else {
        NO_LINES
    }
}

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, request: &Request) -> Box<dyn Sheet + 'a> {
    match code_sheet(scene, request) {
        Ok(sheet) => Box::new(sheet),
        Err(empty) => match definition_sheet(scene, request, empty.0) {
            Some(sheet) => Box::new(sheet),
            None => Box::new(empty),
        },
    }
}

/// The function's text alone. `lack` says why it has no costs.
fn definition_sheet<'a>(
    scene: &'a Scene<'a>,
    request: &Request,
    lack: &'static str,
) -> Option<CodeSheet<'a>> {
    let function = Some(request.function).filter(|_| request.positions == Positions::Lines)?;
    Some(CodeSheet {
        scene,
        lines: OperandLines::of_function(scene, function),
        function,
        by_address: false,
        place_width: None,
        wanted: request.wanted,
        entries: listing::definition(scene, function)?,
        lack: Some(lack),
        hottest: 0,
        extras: Vec::new(),
        changes: None,
        is_in_order: true,
        arrows: None,
    })
}

fn code_sheet<'a>(scene: &'a Scene<'a>, request: &Request) -> Result<CodeSheet<'a>, Empty> {
    let (function, by_address) = (request.function, request.positions == Positions::Addresses);
    let lines = OperandLines::of_function(scene, function);
    let places = lines.places(function, &lines.operand().measure, request.positions);
    let disassembly = lines.disassembly(function).filter(|disassembly| {
        by_address
            && places
                .iter()
                .any(|found| disassembly.routine_at(found.place.address).is_some())
    });
    let changes = (!by_address)
        .then(|| LineChanges::new(scene, lines, function, &places))
        .flatten();
    let entries = match request.positions {
        Positions::Lines if places.iter().all(|found| found.place.line == 0) => {
            return Err(Empty(
                lines
                    .lost_to_range()
                    .unwrap_or_else(|| advice_on_lines(scene)),
            ));
        }
        Positions::Lines => listing::by_line(scene, function, places),
        Positions::Addresses if places.iter().all(|found| found.place.address == 0) => {
            return Err(Empty(NO_ADDRESSES));
        }
        Positions::Addresses => match disassembly {
            Some(disassembly) => instructions::disassembled(scene, lines, disassembly, &places),
            None => instructions::bare(scene, places),
        },
    };
    let place_widths = entries
        .iter()
        .filter_map(Entry::cost)
        .map(|cost| instructions::place_text(scene, cost.place).chars().count());
    let is_in_order = request
        .sort
        .is_none_or(|sort| sort.column == ColumnId::Position.key() && !sort.descending);
    let with_costs = |extra| {
        ExtraCosts::new(extra, |measure| {
            lines.places(function, measure, request.positions)
        })
    };
    Ok(CodeSheet {
        scene,
        lines,
        function,
        by_address,
        place_width: disassembly.and_then(|_| place_widths.max()),
        wanted: request.wanted,
        hottest: entries
            .iter()
            .filter_map(Entry::cost)
            .map(|cost| cost.self_cost)
            .max()
            .unwrap_or(0),
        extras: Extra::chosen(scene, request.extras)
            .filter_map(with_costs)
            .collect(),
        lack: None,
        changes,
        is_in_order,
        arrows: JumpArrows::new(&entries, by_address).filter(|_| is_in_order),
        entries,
    })
}

impl CodeSheet<'_> {
    fn calls(&self) -> impl Iterator<Item = &CallCost> {
        self.entries.iter().filter_map(|entry| {
            if let Entry::Call { call, .. } = entry {
                Some(call)
            } else {
                None
            }
        })
    }

    fn counts_calls(&self) -> bool {
        self.lines
            .operand()
            .profile(self.scene.data)
            .capabilities
            .counts_calls
    }

    fn is_nested(&self, callee: FunctionId) -> bool {
        self.lines.accuracy_of_calls(self.function, callee) == Accuracy::Nested
    }

    /// The wanted line, or else the hottest. Where no line has a cost itself, the costliest call.
    fn row_to_show(&self) -> Option<usize> {
        let is_wanted = |place: Place| {
            self.wanted.is_some_and(|wanted| {
                wanted.line == place.line
                    && self.scene.data.keys().path(wanted.file) == Some(place.file)
            })
        };
        let importance = |&(row, entry): &(usize, &Entry)| match entry {
            Entry::Code { cost, .. } => Some((
                is_wanted(cost.place),
                cost.self_cost,
                0,
                std::cmp::Reverse(row),
            )),
            Entry::Call { call, .. } => Some((false, 0, call.cost, std::cmp::Reverse(row))),
            _ => None,
        };
        self.entries
            .iter()
            .enumerate()
            .max_by_key(importance)
            .map(|(row, _)| row)
    }

    fn code_width(&self) -> usize {
        let width = |(row, entry): (usize, &Entry)| {
            let own = match entry {
                Entry::Code { text, .. } => {
                    text.as_ref().map_or(0, |text| text.text().chars().count())
                }
                Entry::Source { text, .. } => text.text().chars().count(),
                Entry::Call { indent, .. } => self.margin() + indent + CALL_WIDTH,
                Entry::File { .. } | Entry::Routine(_) | Entry::Gap => 0,
            };
            self.place_before_text(row).chars().count() + own
        };
        self.entries
            .iter()
            .enumerate()
            .map(width)
            .max()
            .unwrap_or(0)
    }

    /// The width in characters of the `file:line` column before each instruction.
    fn margin(&self) -> usize {
        self.place_width
            .filter(|&width| width > 0)
            .map_or(0, |width| width + 2)
    }

    /// The `file:line` to put before an instruction. In a disassembly it is blank if the row above is of the same line.
    fn place_before_text(&self, row: usize) -> String {
        let line_of = |entry: &Entry| match entry {
            Entry::Code {
                cost: PlaceCost { place, .. },
                ..
            }
            | Entry::Source { place, .. }
            | Entry::Call { place, .. } => Some(Place {
                address: 0,
                ..*place
            }),
            _ => None,
        };
        let entry = &self.entries[row];
        let Some(line) =
            line_of(entry).filter(|_| self.by_address && !matches!(entry, Entry::Call { .. }))
        else {
            return String::new();
        };
        let is_repeated =
            self.is_in_order && self.entries[..row].last().and_then(line_of) == Some(line);
        match instructions::place_text(self.scene, line) {
            text if self.place_width.is_some() => {
                format!("{:1$}", if is_repeated { "" } else { &text }, self.margin())
            }
            text if text.is_empty() => text,
            text => text + "  ",
        }
    }

    fn note(&self) -> String {
        if let Some(lack) = self.lack {
            return lack.replace('`', "");
        }
        let can_add = self
            .lines
            .operand()
            .profile(self.scene.data)
            .capabilities
            .takes_companions;
        let about_code = match self.lines.disassembly(self.function) {
            _ if !self.by_address || self.place_width.is_some() => None,
            Some(_) => Some(TOO_CHEAP.into()),
            None => can_add.then(|| NO_BINARY.into()),
        };
        let about_changes = self
            .changes
            .as_ref()
            .map(|changes| changes.note(self.scene));
        let about_run = self
            .lines
            .note()
            .filter(|_| self.changes.is_none() || self.scene.lens.is_narrowed());
        let sentences: Vec<_> = about_run
            .into_iter()
            .chain(about_changes)
            .chain(about_code)
            .collect();
        sentences.join(" ")
    }

    fn position(&self, place: Place) -> Value {
        match place.line {
            _ if self.by_address => Value::Position(place.address, format!("{:#x}", place.address)),
            0 => Value::Position(0, "?".into()),
            line => Value::Position(line.into(), line.to_string()),
        }
    }

    fn call_cost(&self, call: &CallCost) -> Value {
        if self.is_nested(call.callee) {
            Value::Text(
                "recursive".into(),
                self.lines
                    .scale()
                    .explained(Some(call.cost), Accuracy::Nested),
            )
        } else {
            let accuracy = self.lines.accuracy_of_calls(self.function, call.callee);
            Value::Amount(Some(call.cost), accuracy, Tone::Plain)
        }
    }

    fn source(&self, row: usize) -> Value {
        let data = self.scene.data;
        match &self.entries[row] {
            Entry::Routine(name) => Value::text(name),
            Entry::Source { text, .. } => Value::Code(self.place_before_text(row), text.clone()),
            Entry::File { file, is_inlined } => {
                let name = if *file == PathId::UNKNOWN {
                    "(unknown file)"
                } else {
                    data.short_path(*file)
                };
                Value::Text(
                    format!("{name}{}", if *is_inlined { " (inlined)" } else { "" }),
                    data.path(*file).into(),
                )
            }
            Entry::Gap => Value::text("⋯"),
            Entry::Code { text, .. } => Value::Code(
                self.place_before_text(row),
                text.clone().unwrap_or_default(),
            ),
            Entry::Call { call, indent, .. } => Value::Call {
                indent: (self.margin() + indent) as u32,
                callee: call.callee,
                count: if self.counts_calls() {
                    format!("{}×", Scale::CALLS.exact(call.calls))
                } else {
                    String::new()
                },
            },
        }
    }

    fn source_title(&self) -> &'static str {
        if self.place_width.is_some() {
            "Instruction"
        } else if self.entries.iter().any(|entry| entry.text().is_some()) {
            "Source"
        } else if self.calls().next().is_some() {
            "File and calls"
        } else {
            "File"
        }
    }
}

impl Sheet for CodeSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let number = |id, title, meaning| Field::new(id, ColumnKind::Number, title, meaning);
        let cost = |id, title, meaning| {
            Field::new(id, ColumnKind::Cost, title, meaning).in_scale(self.lines.scale())
        };
        let mut fields = vec![if self.by_address {
            number(ColumnId::Position, "Address", "Within its object")
        } else {
            number(ColumnId::Position, "Line", "In the source file")
        }];
        if self
            .entries
            .iter()
            .filter_map(Entry::cost)
            .any(|cost| cost.self_cost != 0)
        {
            fields.push(cost(
                ColumnId::SelfCost,
                "Self",
                if self.by_address {
                    "The cost of this instruction, even if it is of an inlined function"
                } else {
                    "The cost of this place; the longest bar is the hottest"
                },
            ));
        }
        if self.calls().any(|call| call.cost != 0) {
            fields.push(cost(
                ColumnId::InCalls,
                "In calls",
                "The inclusive cost of the calls made here",
            ));
        }
        if self.changes.is_some() {
            let meaning = "The cost of this line with its calls, less that of the same line in the earlier run";
            fields.push(
                Field::new(ColumnId::LineChange, ColumnKind::Cost, "Δ", meaning)
                    .in_scale(self.scene.scale),
            );
        }
        if self.counts_calls() && self.calls().next().is_some() {
            let count = number(
                ColumnId::CallsOfLine,
                "Calls",
                "How many calls were made here",
            );
            fields.push(count.with_priority(Priority::OnRequest));
        }
        fields.extend(
            self.extras
                .iter()
                .enumerate()
                .map(|(index, extra)| extra.field(index)),
        );
        if self.arrows.is_some() {
            let meaning = "The jumps that matter most; those that lead back, as loops do, are warm";
            fields.push(Field::new(
                ColumnId::Jumps,
                ColumnKind::Jumps,
                "Jumps",
                meaning,
            ));
        }
        let meaning = "The source, and the calls made here";
        fields.push(Field::new(
            ColumnId::Source,
            ColumnKind::Code,
            self.source_title(),
            meaning,
        ));
        fields
    }

    fn keys(&self) -> Vec<u32> {
        (0..self.entries.len() as u32).collect()
    }

    fn value(&self, row_id: u32, column: ColumnId) -> Value {
        let entry = &self.entries[row_id as usize];
        match (column, entry) {
            (ColumnId::Position, Entry::Code { cost, .. }) => self.position(cost.place),
            (ColumnId::SelfCost, Entry::Code { cost, .. }) if cost.self_cost != 0 => {
                Value::Heat(cost.self_cost, self.hottest)
            }
            (ColumnId::LineChange, Entry::Code { cost, .. }) => {
                let change = self
                    .changes
                    .as_ref()
                    .and_then(|changes| changes.of(cost.place));
                change.map_or(Value::Blank, Value::Difference)
            }
            (ColumnId::InCalls, Entry::Call { call, .. }) => self.call_cost(call),
            (ColumnId::CallsOfLine, Entry::Call { call, .. }) => Value::count(Some(call.calls)),
            (ColumnId::Extra(index), Entry::Code { cost, .. }) => {
                self.extras[index].of_place(cost.place)
            }
            (ColumnId::Extra(index), Entry::Call { place, call, .. })
                if !self.is_nested(call.callee) =>
            {
                self.extras[index].of_call(*place, call.callee)
            }
            (ColumnId::Jumps, _) => {
                self.arrows
                    .as_ref()
                    .map_or(Value::Blank, |arrows| Value::Jumps {
                        width: arrows.width,
                        pieces: arrows.pieces(row_id as usize),
                        text: arrows.described(entry),
                    })
            }
            (ColumnId::Source, _) => self.source(row_id as usize),
            _ => Value::Blank,
        }
    }

    fn row(&self, row_id: u32) -> Row {
        match &self.entries[row_id as usize] {
            Entry::Call { call, .. } => Row {
                function: Some(self.scene.key(call.callee)),
                ..Row::default()
            },
            entry => Row {
                heading: entry.cost().is_none(),
                ..Row::default()
            },
        }
    }

    fn surroundings(&self) -> Surroundings {
        Surroundings {
            found: self.row_to_show().map(|row_id| row_id as u32),
            code_width: self.code_width(),
            note: self.note(),
            ..Surroundings::default()
        }
    }
}
