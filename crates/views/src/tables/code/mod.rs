//! The source view: one function by line or by instruction, or the costliest lines of all.

pub(super) mod costliest;
mod jumps;
mod listing;
pub(super) mod run_lines;

use super::extras::{Extra, ExtraKind};
use super::fields::{field, number, text, with_priority};
use super::{Field, Sheet, Value};
use crate::figures::Scale;
use crate::scene::Scene;
use hashbrown::HashMap;
use jumps::Margin;
use listing::Entry;
use profscope_core::analysis::{Accuracy, CallCost, Measure, PlaceCost};
use profscope_core::profile::{FunctionId, PathId, Place};
use profscope_protocol::{ColumnKind, Priority, Row, Sort, SourceLine, Tone};
use run_lines::RunLines;
use std::rc::Rc;

const NO_LINES: &str = "This file has no costs by line for this function. Build with -g and record with Callgrind, Xdebug, \
                        pprof, py-spy, `opreport --details --debug-info` or `perf script -F +srcline`.";
const NO_LINES_AT_ALL: &str = "No line has a cost in this event.";
const NO_ADDRESSES: &str = "This file has no costs by instruction for this function. Record with \
                            `valgrind --tool=callgrind --dump-instr=yes --collect-jumps=yes`.";
/// What a call's row is allowed beyond its indentation, in characters.
const CALL_WIDTH: usize = 40;

/// What is asked of one function's listing.
pub(super) struct Request<'q> {
    pub function: FunctionId,
    pub by_address: bool,
    pub extras: &'q [String],
    pub wanted: Option<SourceLine>,
    pub sort: Option<&'q Sort>,
}

#[derive(Clone)]
struct Listing<'a> {
    scene: &'a Scene<'a>,
    lines: RunLines<'a>,
    function: FunctionId,
    by_address: bool,
    entries: Rc<Vec<Entry>>,
}

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, request: &Request) -> Sheet<'a> {
    let Request {
        function,
        by_address,
        ..
    } = *request;
    let lines = RunLines::of_function(scene, function);
    let places = lines.places(function, &lines.run().measure, by_address);
    if places.iter().all(|found| {
        if by_address {
            found.place.address == 0
        } else {
            found.place.line == 0
        }
    }) {
        return Sheet::with_note(if by_address { NO_ADDRESSES } else { NO_LINES });
    }
    let entries = if by_address {
        listing::by_instruction(scene, places)
    } else {
        listing::by_line(scene, function, places)
    };
    let listing = Listing {
        scene,
        lines,
        function,
        by_address,
        entries: Rc::new(entries),
    };
    let is_in_order = request
        .sort
        .is_none_or(|sort| sort.column == "position" && !sort.descending);

    let mut fields = vec![listing.position_field()];
    fields.extend(listing.self_field());
    fields.extend(listing.call_fields());
    fields.extend(
        Extra::chosen(scene, request.extras).filter_map(|extra| listing.extra_field(extra)),
    );
    fields.extend(listing.jump_field().filter(|_| is_in_order));
    fields.push(listing.source_field());

    let entries = listing.entries.clone();
    let row = move |key: u32| match &entries[key as usize] {
        Entry::Call { call, .. } => Row {
            function: Some(call.callee.0),
            ..Row::default()
        },
        entry => Row {
            heading: matches!(entry, Entry::File { .. } | Entry::Gap),
            ..Row::default()
        },
    };
    Sheet {
        keys: (0..listing.entries.len() as u32).collect(),
        fields,
        row: Some(Box::new(row)),
        found: listing.row_to_show(request.wanted).map(|key| key as u32),
        code_width: listing.code_width(),
        note: lines.note().unwrap_or_default(),
        ..Sheet::default()
    }
}

impl<'a> Listing<'a> {
    fn column<F: Fn(&Self, &Entry) -> Value>(
        &self,
        value: F,
    ) -> impl Fn(u32) -> Value + use<'a, F> {
        let listing = self.clone();
        move |key| value(&listing, &listing.entries[key as usize])
    }

    fn hottest(&self) -> i64 {
        self.entries
            .iter()
            .filter_map(Entry::cost)
            .map(|cost| cost.self_cost)
            .max()
            .unwrap_or(0)
    }

    fn calls(&self) -> impl Iterator<Item = &CallCost> {
        self.entries.iter().filter_map(|entry| {
            if let Entry::Call { call, .. } = entry {
                Some(call)
            } else {
                None
            }
        })
    }

    fn has_text(&self) -> bool {
        self.entries.iter().any(|entry| entry.text().is_some())
    }

    /// The wanted line, or else the hottest. Where no line has a cost itself, the costliest call.
    fn row_to_show(&self, wanted: Option<SourceLine>) -> Option<usize> {
        let is_wanted = |place: Place| {
            Some(SourceLine {
                file: place.file.0,
                line: place.line,
            }) == wanted
        };
        let importance = |&(row, entry): &(usize, &Entry)| match entry {
            Entry::Code { cost, .. } => Some((
                is_wanted(cost.place),
                cost.self_cost,
                0,
                std::cmp::Reverse(row),
            )),
            Entry::Call { call, .. } => Some((false, 0, call.cost, std::cmp::Reverse(row))),
            Entry::File { .. } | Entry::Gap => None,
        };
        self.entries
            .iter()
            .enumerate()
            .max_by_key(importance)
            .map(|(row, _)| row)
    }

    fn code_width(&self) -> usize {
        let width = |entry: &Entry| match entry {
            Entry::Code { cost, text } => {
                self.place_before_text(cost.place).chars().count()
                    + text.as_ref().map_or(0, |text| text.text().chars().count())
            }
            Entry::Call { indent, .. } => indent + CALL_WIDTH,
            _ => 0,
        };
        self.entries.iter().map(width).max().unwrap_or(0)
    }

    fn position_field(&self) -> Field<'a> {
        let heading = if self.by_address {
            ("position", "Address", "Within its object")
        } else {
            ("position", "Line", "In the source file")
        };
        number(
            heading,
            self.column(|listing, entry| match entry.cost().map(|cost| cost.place) {
                None => Value::Blank,
                Some(place) if listing.by_address => {
                    Value::Position(place.address, format!("{:#x}", place.address))
                }
                Some(Place { line: 0, .. }) => Value::Position(0, "?".into()),
                Some(place) => Value::Position(place.line.into(), place.line.to_string()),
            }),
        )
    }

    fn self_field(&self) -> Option<Field<'a>> {
        self.entries
            .iter()
            .filter_map(Entry::cost)
            .find(|cost| cost.self_cost != 0)?;
        let hottest = self.hottest();
        let self_cost = self.column(move |_, entry| match entry.cost() {
            Some(cost) if cost.self_cost != 0 => Value::Heat(cost.self_cost, hottest),
            _ => Value::Blank,
        });
        Some(field(
            (
                "self",
                "Self",
                "The cost of this place; the longest bar is the hottest",
            ),
            ColumnKind::Cost,
            self.lines.scale(),
            self_cost,
        ))
    }

    fn call_fields(&self) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        if self.calls().any(|call| call.cost != 0) {
            let cost = self.column(|listing, entry| match entry {
                Entry::Call { call, .. } => listing.call_cost(call),
                _ => Value::Blank,
            });
            let heading = (
                "in-calls",
                "In calls",
                "The inclusive cost of the calls made here",
            );
            fields.push(field(heading, ColumnKind::Cost, self.lines.scale(), cost));
        }
        if self.counts_calls() && self.calls().next().is_some() {
            let count = self.column(|_, entry| match entry {
                Entry::Call { call, .. } => Value::count(Some(call.calls)),
                _ => Value::Blank,
            });
            fields.push(with_priority(
                Priority::OnRequest,
                number(("count", "Calls", "How many calls were made here"), count),
            ));
        }
        fields
    }

    fn counts_calls(&self) -> bool {
        self.lines
            .run()
            .profile(self.scene.data)
            .capabilities
            .counts_calls
    }

    /// Calls that lead back count nested levels again, and can come to more than the whole run.
    fn is_nested(&self, callee: FunctionId) -> bool {
        self.lines
            .graph()
            .callees(self.function)
            .any(|link| link.callee == callee && link.accuracy == Accuracy::Nested)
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
            Value::Amount(Some(call.cost), Accuracy::Exact, Tone::Plain)
        }
    }

    /// `None` where the function has nothing in that event.
    fn extra_field(&self, extra: Extra) -> Option<Field<'a>> {
        let by_place = |measure: &Measure| -> HashMap<Place, PlaceCost> {
            self.lines
                .places(self.function, measure, self.by_address)
                .into_iter()
                .map(|cost| (cost.place, cost))
                .collect()
        };
        let heading = (&*extra.key, &*extra.title, &*extra.meaning);
        match &extra.kind {
            ExtraKind::Event { measure, scale } => {
                let costs = by_place(measure);
                costs.values().find(|cost| {
                    cost.self_cost != 0 || cost.calls.iter().any(|call| call.cost != 0)
                })?;
                let value = self.column(move |listing, entry| {
                    let cost = match entry {
                        Entry::Code { cost, .. } => {
                            costs.get(&cost.place).map(|cost| cost.self_cost)
                        }
                        Entry::Call { place, call, .. } if !listing.is_nested(call.callee) => {
                            let calls = costs.get(place).map_or(&[][..], |cost| &cost.calls);
                            calls
                                .iter()
                                .find(|other| other.callee == call.callee)
                                .map(|call| call.cost)
                        }
                        _ => None,
                    };
                    cost.filter(|&cost| cost != 0)
                        .map_or(Value::Blank, |cost| Value::count(Some(cost)))
                });
                Some(field(
                    (
                        heading.0,
                        heading.1,
                        "The cost of this place, or of these calls",
                    ),
                    ColumnKind::Number,
                    *scale,
                    value,
                ))
            }
            ExtraKind::Rate(rate) => {
                let (misses, accesses) = (by_place(&rate.misses), by_place(&rate.accesses));
                misses.values().find(|cost| cost.self_cost != 0)?;
                let value = self.column(move |_, entry| {
                    let self_cost = |costs: &HashMap<Place, PlaceCost>| {
                        Some(costs.get(&entry.cost()?.place)?.self_cost)
                            .filter(|&self_cost| self_cost > 0)
                    };
                    self_cost(&misses)
                        .zip(self_cost(&accesses))
                        .map_or(Value::Blank, |(misses, accesses)| {
                            Value::Share(Some(misses as f64 / accesses as f64))
                        })
                });
                Some(number(heading, value))
            }
        }
    }

    fn jump_field(&self) -> Option<Field<'a>> {
        let (margin, entries) = (
            Margin::new(&self.entries, self.by_address)?,
            self.entries.clone(),
        );
        let value = move |key: u32| Value::Jumps {
            width: margin.width,
            pieces: margin.pieces(key as usize),
            text: margin.described(&entries[key as usize]),
        };
        Some(text(
            (
                "jumps",
                "Jumps",
                "The jumps taken most often; those that lead back, as loops do, are warm",
            ),
            ColumnKind::Jumps,
            value,
        ))
    }

    /// An instruction's row says which line it is of.
    fn place_before_text(&self, place: Place) -> String {
        if self.by_address && place.line > 0 {
            format!(
                "{}:{}  ",
                self.scene.data.short_path(place.file),
                place.line
            )
        } else {
            String::new()
        }
    }

    fn source_field(&self) -> Field<'a> {
        let value = self.column(|listing, entry| match entry {
            Entry::File { file, is_inlined } => {
                let data = listing.scene.data;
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
            Entry::Code { cost, text } => Value::Code(
                listing.place_before_text(cost.place),
                text.clone().unwrap_or_default(),
            ),
            Entry::Call { call, indent, .. } => Value::Call {
                indent: *indent as u32,
                callee: call.callee,
                count: if listing.counts_calls() {
                    format!("{}×", Scale::CALLS.exact(call.calls))
                } else {
                    String::new()
                },
            },
        });
        let title = match (self.has_text(), self.calls().next()) {
            (true, _) => "Source",
            (false, Some(_)) => "File and calls",
            (false, None) => "File",
        };
        text(
            ("source", title, "The source, and the calls made here"),
            ColumnKind::Code,
            value,
        )
    }
}
