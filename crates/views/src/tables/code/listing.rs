//! The rows of the source view: one function's lines, with the calls that each makes below it.

use crate::figures::scene::Scene;
use crate::files::source::CodeLine;
use crate::files::source_files::shows_definitions;
use profscope_analysis::{CallCost, PlaceCost};
use profscope_model::profile::{Function, FunctionId, PathId, Place};

/// Source lines without cost are shown this far around those with cost.
const CONTEXT_LINES: u32 = 4;
const MOST_LINES_OF_DEFINITION: u32 = 10_000;

pub(super) enum Entry {
    /// A heading for the lines of a file. `is_inlined` is set if that is not the function's own file.
    File { file: PathId, is_inlined: bool },
    /// A heading for the instructions of a symbol.
    Routine(String),
    /// A heading for the instructions that were compiled from this line.
    Source { place: Place, text: CodeLine },
    /// Lines are left out here.
    Gap,
    /// A line or an instruction. One that is only context has no cost.
    Code {
        cost: PlaceCost,
        text: Option<CodeLine>,
        /// Where the instruction may jump to, whether or not the file says that it did.
        target: Option<u64>,
    },
    /// A call. `indent` is the indentation of the line that makes it.
    Call {
        place: Place,
        call: CallCost,
        indent: usize,
    },
}

impl Entry {
    pub fn cost(&self) -> Option<&PlaceCost> {
        if let Self::Code { cost, .. } = self {
            Some(cost)
        } else {
            None
        }
    }

    pub fn text(&self) -> Option<&CodeLine> {
        if let Self::Code { text, .. } = self {
            text.as_ref()
        } else {
            None
        }
    }
}

pub(super) fn source_line(scene: &Scene, file: PathId, line: u32) -> Option<CodeLine> {
    scene.data.source(file)?.line(scene.data.path(file), line)
}

pub(super) fn push_place(
    entries: &mut Vec<Entry>,
    mut cost: PlaceCost,
    text: Option<CodeLine>,
    target: Option<u64>,
) {
    let (place, indent) = (
        cost.place,
        text.as_ref().and_then(CodeLine::indent).unwrap_or(0),
    );
    let mut calls = std::mem::take(&mut cost.calls);
    calls.sort_by_key(|call| std::cmp::Reverse(call.cost));
    entries.push(Entry::Code { cost, text, target });
    entries.extend(calls.into_iter().map(|call| Entry::Call {
        place,
        call,
        indent,
    }));
}

/// The function's own file comes first, and then those that it has inlined code from.
pub(super) fn by_line(scene: &Scene, id: FunctionId, mut places: Vec<PlaceCost>) -> Vec<Entry> {
    let own_file = scene.data.function(id).file;
    places.sort_by_key(|found| found.place.file != own_file);
    let mut entries = Vec::new();
    for places in places.chunk_by(|a, b| a.place.file == b.place.file) {
        let file = places[0].place.file;
        entries.push(Entry::File {
            file,
            is_inlined: file != own_file && own_file != PathId::UNKNOWN,
        });
        let mut lines = lines_of_file(scene, file, places);
        remove_common_indentation(&mut lines);
        entries.extend(lines);
    }
    entries
}

/// A Python function's text, without costs. `None` without its source.
pub(super) fn definition(scene: &Scene, id: FunctionId) -> Option<Vec<Entry>> {
    let Function {
        file, line: first, ..
    } = scene.data.function(id);
    if first == 0 || !shows_definitions(scene.data.path(file)) {
        return None;
    }
    let margin = source_line(scene, file, first)?.indent();
    let (is_module, mut has_begun) = (scene.data.raw_name(id) == "<module>", false);
    let mut is_within = |text: &CodeLine| {
        let start = text.text().trim_start().chars().next();
        let is_outer = text.indent().is_some() && text.indent() <= margin && start != Some(')');
        // Decorators come before the line that starts the function.
        let is_past = is_outer && has_begun;
        has_begun |= is_outer && start != Some('@');
        is_module || !is_past
    };
    let lines = (first..first.saturating_add(MOST_LINES_OF_DEFINITION))
        .map_while(|line| context_line(scene, file, line));
    let mut lines =
        Vec::from_iter(lines.take_while(|entry| entry.text().is_some_and(&mut is_within)));
    while lines
        .pop_if(|entry| {
            entry
                .text()
                .is_some_and(|text| text.text().trim().is_empty())
        })
        .is_some()
    {}
    remove_common_indentation(&mut lines);
    lines.insert(
        0,
        Entry::File {
            file,
            is_inlined: false,
        },
    );
    Some(lines)
}

fn context_line(scene: &Scene, file: PathId, line: u32) -> Option<Entry> {
    let cost = PlaceCost {
        place: Place {
            file,
            line,
            address: 0,
        },
        ..PlaceCost::default()
    };
    Some(Entry::Code {
        cost,
        text: Some(source_line(scene, file, line)?),
        target: None,
    })
}

fn lines_of_file(scene: &Scene, file: PathId, places: &[PlaceCost]) -> Vec<Entry> {
    let context = |line| context_line(scene, file, line);
    let (mut entries, mut last_shown) = (Vec::new(), 0u32);
    for (index, cost) in places.iter().enumerate() {
        let (line, next) = (
            cost.place.line,
            places
                .get(index + 1)
                .map_or(u32::MAX, |next| next.place.line),
        );
        let mut first = line.saturating_sub(CONTEXT_LINES).max(last_shown + 1);
        // A gap marker takes a row itself, so a single skipped line is shown instead.
        if last_shown > 0 && first <= last_shown + 2 {
            first = last_shown + 1;
        } else if last_shown > 0 && scene.data.source(file).is_some() {
            entries.push(Entry::Gap);
        }
        entries.extend((first..line).map_while(context));
        push_place(
            &mut entries,
            cost.clone(),
            source_line(scene, file, line),
            None,
        );
        if line > 0 {
            last_shown = line
                .saturating_add(CONTEXT_LINES + 1)
                .min(next)
                .min(u32::MAX - 2)
                - 1;
            entries.extend((line.saturating_add(1)..=last_shown).map_while(context));
        }
    }
    entries
}

fn remove_common_indentation(entries: &mut [Entry]) {
    let common = entries
        .iter()
        .filter_map(|entry| entry.text()?.indent())
        .min()
        .unwrap_or(0);
    for entry in entries {
        match entry {
            Entry::Code {
                text: Some(text), ..
            } => text.outdent(common),
            Entry::Call { indent, .. } => *indent = indent.saturating_sub(common),
            _ => {}
        }
    }
}
