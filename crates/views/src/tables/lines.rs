//! One function by line or by instruction. Calls and jumps stand below the place that makes them.

use super::fields::{field, number, optional, text};
use super::{Sheet, Value};
use crate::figures::{Scale, printable};
use crate::scene::Scene;
use profscope_core::analysis::{Accuracy, CallCost, JumpCount, PlaceCost, place_costs};
use profscope_core::order::Order;
use profscope_core::profile::{FunctionId, PathId, Place};
use profscope_protocol::{ColumnKind, Row, Tone};
use std::rc::Rc;

/// Source lines without cost are shown this far around those with cost.
const CONTEXT_LINES: u32 = 4;
const NO_LINES: &str = "This file has no costs by line for this function. Build with -g and record with Callgrind, Xdebug, \
                        pprof, `opreport --details --debug-info` or `perf script -F +srcline`.";
const NO_ADDRESSES: &str = "This file has no costs by instruction for this function. Record with \
                            `valgrind --tool=callgrind --dump-instr=yes --collect-jumps=yes`.";

enum Line<'a> {
    Heading(String, String),
    Code { place: Place, own: Option<i64>, text: &'a str },
    Call(CallCost),
    Jump(JumpCount),
}

pub(crate) fn places(scene: &Scene, id: FunctionId, by_address: bool) -> Vec<PlaceCost> {
    let view = scene.view;
    place_costs(&scene.data.profile, &view.parts, &view.measure, |other| scene.representative(other) == id, by_address)
}

pub(super) fn sheet<'a>(scene: &'a Scene<'a>, id: FunctionId, by_address: bool) -> Sheet<'a> {
    let places = places(scene, id, by_address);
    if places.iter().all(|found| if by_address { found.place.address == 0 } else { found.place.line == 0 }) {
        return Sheet::with_note(if by_address { NO_ADDRESSES } else { NO_LINES });
    }
    let hottest = places.iter().map(|found| found.own).max().unwrap_or(0);
    let has_calls = places.iter().any(|found| !found.calls.is_empty());
    let has_counts =
        scene.data.profile.traits.counts_calls && has_calls || places.iter().any(|found| !found.jumps.is_empty());
    let lines = Rc::new(if by_address { by_instruction(scene, places) } else { by_line(scene, id, places) });
    let cell = |get: Box<dyn Fn(&Line) -> Value + 'a>| {
        let lines = lines.clone();
        move |key: u32| get(&lines[key as usize])
    };
    let position = Box::new(move |line: &Line| match line {
        Line::Code { place, .. } if by_address => Value::Position(place.address, format!("{:#x}", place.address)),
        Line::Code { place, .. } => {
            Value::Position(place.line.into(), if place.line == 0 { "?".into() } else { place.line.to_string() })
        }
        _ => Value::Blank,
    });
    let own = Box::new(move |line: &Line| match line {
        Line::Code { own: Some(own), .. } if *own != 0 => Value::Heat(*own, hottest),
        _ => Value::Blank,
    });
    let heading = if by_address {
        ("position", "Address", "Within its object")
    } else {
        ("position", "Line", "In the source file")
    };
    let mut fields = vec![
        number(heading, cell(position)),
        field(
            ("self", "Self", "The cost of this place; the longest bar is the hottest"),
            ColumnKind::Cost,
            scene.scale,
            cell(own),
        ),
        text(
            ("source", "Source", "The source, and the calls and jumps made here"),
            ColumnKind::Code,
            cell(Box::new(move |line| source(scene, line, by_address))),
        ),
    ];
    if has_calls {
        let cost = Box::new(move |line: &Line| match line {
            Line::Call(call) => call_cost(scene, id, call),
            _ => Value::Blank,
        });
        fields.push(field(
            ("in-calls", "In calls", "The inclusive cost of the calls made here"),
            ColumnKind::Cost,
            scene.scale,
            cell(cost),
        ));
    }
    if has_counts {
        let count = Box::new(|line: &Line| match line {
            Line::Call(call) => Value::count(Some(call.calls)),
            Line::Jump(jump) => Value::count(Some(jump.taken)),
            _ => Value::Blank,
        });
        fields.push(optional(number(("count", "Count", "Calls made, or jumps taken"), cell(count))));
    }
    let found = lines.iter().position(|line| matches!(line, Line::Code { own: Some(own), .. } if *own == hottest));
    let keys = (0..lines.len() as u32).collect();
    let row = move |key: u32| match &lines[key as usize] {
        Line::Call(call) => Row { function: Some(scene.representative(call.callee).0), ..Row::default() },
        line => Row { heading: matches!(line, Line::Heading(..)), ..Row::default() },
    };
    let is_changed = !scene.lens.hidden.is_empty() || scene.lens.focus.is_some() || scene.before.is_some();
    let note =
        if is_changed { "Lines show this profile as recorded, without hiding, focus or comparison." } else { "" };
    Sheet {
        keys,
        fields,
        row: Some(Box::new(row)),
        found: found.map(|key| key as u32),
        note: note.into(),
        ..Sheet::default()
    }
}

/// Calls that lead back count nested levels again, and can come to more than the whole run.
fn call_cost(scene: &Scene, id: FunctionId, call: &CallCost) -> Value {
    let callee = scene.representative(call.callee);
    let is_nested = scene.graph.callees(id).any(|link| link.callee == callee && link.accuracy == Accuracy::Nested);
    if is_nested {
        Value::Text("recursive".into(), scene.scale.explained(Some(call.cost), Accuracy::Nested))
    } else {
        Value::Amount(Some(call.cost), Accuracy::Exact, Tone::Plain)
    }
}

fn source(scene: &Scene, line: &Line, by_address: bool) -> Value {
    match line {
        Line::Heading(short, whole) => Value::Text(short.clone(), whole.clone()),
        Line::Code { place, text, .. } => {
            let text = printable(&text.replace('\t', "    "));
            Value::text(if by_address && place.line > 0 {
                format!("{}:{}  {}", scene.data.short_path(place.file), place.line, text.trim())
            } else {
                text
            })
        }
        Line::Call(call) => Value::text(format!("  → {}", scene.name(call.callee))),
        Line::Jump(jump) => {
            let target = if by_address { format!("{:#x}", jump.to_address) } else { format!("line {}", jump.to_line) };
            Value::text(format!(
                "  ↷ {target}, taken {} of {}",
                Scale::CALLS.exact(jump.taken),
                Scale::CALLS.exact(jump.executed)
            ))
        }
    }
}

fn source_lines<'a>(scene: &Scene<'a>, file: PathId) -> Vec<&'a str> {
    scene.data.source(file).map_or_else(Vec::new, |text| text.lines().collect())
}

fn push_place<'a>(lines: &mut Vec<Line<'a>>, found: &PlaceCost, source: &[&'a str], with_jumps: bool) {
    let text = found.place.line.checked_sub(1).and_then(|index| source.get(index as usize));
    lines.push(Line::Code { place: found.place, own: Some(found.own), text: text.unwrap_or(&"") });
    lines.extend(found.calls.iter().copied().map(Line::Call));
    lines.extend(
        found.jumps.iter().filter(|jump| with_jumps || jump.to_line != found.place.line).copied().map(Line::Jump),
    );
}

fn by_instruction<'a>(scene: &Scene<'a>, places: Vec<PlaceCost>) -> Vec<Line<'a>> {
    let (mut lines, mut sources) = (Vec::new(), hashbrown::HashMap::new());
    for found in &places {
        push_place(
            &mut lines,
            found,
            sources.entry(found.place.file).or_insert_with(|| source_lines(scene, found.place.file)),
            true,
        );
    }
    lines
}

fn by_line<'a>(scene: &Scene<'a>, id: FunctionId, mut places: Vec<PlaceCost>) -> Vec<Line<'a>> {
    let own_file = scene.data.function(id).file;
    places.order_by_key(|found| found.place.file != own_file);
    let mut lines = Vec::new();
    for places in places.chunk_by(|a, b| a.place.file == b.place.file) {
        let file = places[0].place.file;
        let name = if file == PathId::UNKNOWN { "(unknown file)" } else { scene.data.short_path(file) };
        let is_inlined = file != own_file && own_file != PathId::UNKNOWN;
        lines.push(Line::Heading(
            format!("{name}{}", if is_inlined { " (inlined)" } else { "" }),
            scene.data.path(file).into(),
        ));
        let source = source_lines(scene, file);
        let mut shown = 0;
        for (index, found) in places.iter().enumerate() {
            let (line, next) = (found.place.line, places.get(index + 1).map_or(u32::MAX, |next| next.place.line));
            let context = |lines: &mut Vec<Line<'a>>, numbers: std::ops::Range<u32>| {
                let texts = numbers.map_while(|line| Some((line, *source.get(line as usize - 1)?)));
                lines.extend(texts.map(|(line, text)| Line::Code {
                    place: Place { file, line, address: 0 },
                    own: None,
                    text,
                }));
            };
            let first = line.saturating_sub(CONTEXT_LINES).max(shown + 1);
            if first > shown + 1 && shown > 0 && !source.is_empty() {
                lines.push(Line::Heading("⋯".into(), String::new()));
            }
            context(&mut lines, first..line);
            push_place(&mut lines, found, &source, false);
            if line > 0 {
                shown = line.saturating_add(CONTEXT_LINES + 1).min(next) - 1;
                context(&mut lines, line.saturating_add(1)..shown + 1);
            }
        }
    }
    lines
}
