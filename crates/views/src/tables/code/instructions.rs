//! The rows of one function by instruction. With its disassembly, those without cost are listed too.

use super::listing::{Entry, push_place, source_line};
use crate::base::numbers;
use crate::figures::operand_lines::OperandLines;
use crate::figures::scene::Scene;
use crate::files::source::CodeLine;
use profscope_analysis::PlaceCost;
use profscope_model::profile::{Disassembly, Place, Routine};

/// For an inlined function, this many instructions of its host are shown around its own.
const CONTEXT_INSTRUCTIONS: usize = 3;
const LONGEST_FILE_NAME: usize = 20;

/// Such as `main.c:12`. Empty where the line is unknown.
pub(super) fn place_text(scene: &Scene, place: Place) -> String {
    match place.line {
        0 => String::new(),
        line => format!(
            "{}:{line}",
            numbers::clipped(scene.data.short_path(place.file), LONGEST_FILE_NAME)
        ),
    }
}

fn unindented_line(scene: &Scene, place: Place) -> Option<CodeLine> {
    let mut text = source_line(scene, place.file, place.line)?;
    text.outdent(usize::MAX);
    Some(text)
}

/// The rows without a disassembly. Each address shows its source line in place of the instruction's text.
pub(super) fn bare(scene: &Scene, places: Vec<PlaceCost>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for cost in places {
        let text = unindented_line(scene, cost.place);
        push_place(&mut entries, cost, text, None);
    }
    entries
}

/// `places` are in the order of their addresses.
pub(super) fn disassembled(
    scene: &Scene,
    lines: OperandLines,
    disassembly: &Disassembly,
    places: &[PlaceCost],
) -> Vec<Entry> {
    let routine_of = |cost: &PlaceCost| disassembly.routine_at(cost.place.address);
    let start_of = |cost: &PlaceCost| routine_of(cost).map(|routine| routine.start);
    let by_routine: Vec<_> = places.chunk_by(|a, b| start_of(a) == start_of(b)).collect();
    let mut entries = Vec::new();
    for places in &by_routine {
        let Some(routine) = routine_of(&places[0]) else {
            entries.push(Entry::Routine("(not disassembled)".into()));
            for cost in *places {
                push_place(&mut entries, cost.clone(), None, None);
            }
            continue;
        };
        let is_in_host = places.iter().all(|cost| cost.is_in_host);
        if is_in_host {
            entries.push(Entry::Routine(format!("Inlined into {}", routine.name)));
        } else if by_routine.len() > 1 {
            entries.push(Entry::Routine(routine.name.clone()));
        }
        let context = if is_in_host {
            CONTEXT_INSTRUCTIONS
        } else {
            usize::MAX
        };
        push_routine(&mut entries, scene, lines, routine, places, context);
    }
    entries
}

/// Lists the instructions that are at most `context` from one of the places.
fn push_routine(
    entries: &mut Vec<Entry>,
    scene: &Scene,
    lines: OperandLines,
    routine: &Routine,
    places: &[PlaceCost],
    context: usize,
) {
    let index_of = |cost: &PlaceCost| routine.index_at(cost.place.address).unwrap_or(0);
    let mut waiting = places.iter().peekable();
    let (mut last_own, mut last_shown, mut last_line) = (None::<usize>, None, None);
    for (index, instruction) in routine.instructions.iter().enumerate() {
        let mut own = Vec::new();
        while let Some(cost) = waiting.next_if(|cost| index_of(cost) <= index) {
            own.push(cost.clone());
            last_own = Some(index);
        }
        let mut nearest = last_own
            .into_iter()
            .chain(waiting.peek().map(|cost| index_of(cost)));
        if !nearest.any(|other| other.abs_diff(index) <= context) {
            continue;
        }
        if last_shown
            .replace(index)
            .is_some_and(|last| last + 1 < index)
        {
            entries.push(Entry::Gap);
            last_line = None;
        }
        if own.is_empty() {
            own.push(PlaceCost {
                place: lines.place_of(instruction),
                ..PlaceCost::default()
            });
        }
        for cost in own {
            let line = Place {
                address: 0,
                ..cost.place
            };
            if last_line.replace(line) != Some(line) {
                entries.extend(
                    unindented_line(scene, line).map(|text| Entry::Source { place: line, text }),
                );
            }
            let text = CodeLine::of_instruction(lines.text_of(instruction));
            push_place(entries, cost, Some(text), instruction.jump);
        }
    }
}
