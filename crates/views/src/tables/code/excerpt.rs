//! The part of a function's listing that is worth a terminal's lines: the costliest of its own, and then the costliest of
//! those that were inlined from other files.

use super::listing::Entry;
use super::{Request, code_sheet};
use crate::figures::change::Change;
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::Scene;
use crate::tables::sheet::{Empty, Sheet};
use profscope_analysis::PlaceCost;
use profscope_model::profile::FunctionId;
use profscope_model::{Error, Result};
use std::cmp::Reverse;

/// This many rows are shown before and after each chosen row of the function's own.
const CONTEXT_ROWS: usize = 2;

/// How many rows are chosen at most.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    /// Lines of the function's own file, or instructions.
    pub own: usize,
    pub inlined: usize,
    pub calls_of_line: usize,
}

/// A line or an instruction that has a cost or a call.
pub(crate) struct Listed {
    pub cost: PlaceCost,
    /// Against the earlier run, with its calls.
    pub change: Option<Change>,
}

pub(crate) struct Excerpt<'a> {
    pub sheet: Box<dyn Sheet + 'a>,
    /// The rows of the sheet that are no headings and no mere context, in its order.
    pub listed: Vec<Listed>,
    pub places_left_out: usize,
    /// Those of the listed rows.
    pub calls_left_out: usize,
}

/// A line or an instruction of the whole listing.
struct Row {
    /// Its cost with its calls. `None` for mere context.
    weight: Option<u64>,
    is_inlined: bool,
    /// Counts the stretches of rows that follow each other without a gap or a heading.
    stretch: usize,
}

pub(crate) fn has_lines(scene: &Scene, function: FunctionId) -> bool {
    let lines = OperandLines::of_function(scene, function);
    lines
        .places(function, &lines.operand().measure, Positions::Lines)
        .iter()
        .any(|found| found.place.line > 0)
}

/// Without bounds, it is the whole listing. If the file has none for this function, the error says how to record one.
pub(crate) fn excerpt<'a>(
    scene: &'a Scene<'a>,
    function: FunctionId,
    positions: Positions,
    bounds: Option<Bounds>,
) -> Result<Excerpt<'a>> {
    let request = Request {
        function,
        positions,
        extras: &[],
        wanted: None,
        sort: None,
    };
    let mut sheet = code_sheet(scene, &request).map_err(|Empty(reason)| Error::new(reason))?;
    let (mut places_left_out, mut calls_left_out) = (0, 0);
    if let Some(bounds) = bounds {
        let rows = rows(&sheet.entries);
        let is_kept = kept(&rows, bounds);
        places_left_out = rows
            .iter()
            .zip(&is_kept)
            .filter(|(row, is_kept)| row.weight.is_some() && !**is_kept)
            .count();
        (sheet.entries, calls_left_out) = only(
            std::mem::take(&mut sheet.entries),
            &is_kept,
            bounds.calls_of_line,
        );
        sheet.arrows = None;
    }
    let mut listed: Vec<Listed> = Vec::new();
    for entry in &sheet.entries {
        match (entry, listed.last_mut()) {
            (Entry::Code { cost, .. }, _) => listed.push(Listed {
                cost: cost.clone(),
                change: sheet
                    .changes
                    .as_ref()
                    .and_then(|changes| changes.of(cost.place)),
            }),
            (Entry::Call { call, .. }, Some(last)) => last.cost.calls.push(*call),
            _ => {}
        }
    }
    listed.retain(|row| row.cost.self_cost != 0 || !row.cost.calls.is_empty());
    Ok(Excerpt {
        sheet: Box::new(sheet),
        listed,
        places_left_out,
        calls_left_out,
    })
}

fn rows(entries: &[Entry]) -> Vec<Row> {
    let (mut rows, mut is_inlined, mut stretch) = (Vec::<Row>::new(), false, 0);
    for entry in entries {
        match entry {
            Entry::File {
                is_inlined: of_file,
                ..
            } => (is_inlined, stretch) = (*of_file, stretch + 1),
            Entry::Routine(_) | Entry::Gap => stretch += 1,
            Entry::Source { .. } => {}
            Entry::Code { cost, .. } => rows.push(Row {
                weight: Some(cost.self_cost.unsigned_abs()).filter(|&cost| cost > 0),
                is_inlined,
                stretch,
            }),
            Entry::Call { call, .. } => {
                if let Some(row) = rows.last_mut() {
                    row.weight = Some(
                        row.weight
                            .unwrap_or(0)
                            .saturating_add(call.cost.unsigned_abs()),
                    );
                }
            }
        }
    }
    rows
}

/// By row: whether it is shown.
fn kept(rows: &[Row], bounds: Bounds) -> Vec<bool> {
    let mut is_kept = vec![false; rows.len()];
    for (is_inlined, most, context) in
        [(false, bounds.own, CONTEXT_ROWS), (true, bounds.inlined, 0)]
    {
        let mut ranked = Vec::from_iter(
            (0..rows.len())
                .filter(|&at| rows[at].is_inlined == is_inlined && rows[at].weight.is_some()),
        );
        ranked.sort_by_key(|&at| Reverse(rows[at].weight));
        for &at in ranked.iter().take(most) {
            for near in at.saturating_sub(context)..rows.len().min(at + context + 1) {
                is_kept[near] |= rows[near].stretch == rows[at].stretch;
            }
        }
    }
    is_kept
}

/// The kept rows with their headings and their costliest calls, and the number of their other calls.
fn only(entries: Vec<Entry>, is_kept: &[bool], most_calls: usize) -> (Vec<Entry>, usize) {
    let (mut shown, mut is_kept, mut calls_left_out) = (Vec::new(), is_kept.iter(), 0);
    // A heading waits for the first row below it that is kept.
    let (mut heading, mut source) = (None, None);
    let (mut has_gap, mut is_inlined, mut calls_of_row) = (false, false, None);
    for entry in entries {
        match entry {
            Entry::File { .. } | Entry::Routine(_) => {
                is_inlined = matches!(
                    entry,
                    Entry::File {
                        is_inlined: true,
                        ..
                    }
                );
                heading = Some(entry);
            }
            Entry::Source { .. } => source = Some(entry),
            Entry::Gap => has_gap = true,
            Entry::Code { .. } if is_kept.next() == Some(&true) => {
                let gap = (has_gap && !is_inlined && !shown.is_empty()).then_some(Entry::Gap);
                shown.extend(
                    heading
                        .take()
                        .or(gap)
                        .into_iter()
                        .chain(source.take())
                        .chain([entry]),
                );
                (has_gap, calls_of_row) = (false, Some(0));
            }
            Entry::Code { .. } => (has_gap, calls_of_row) = (true, None),
            Entry::Call { .. } => match &mut calls_of_row {
                Some(count) if *count < most_calls => {
                    *count += 1;
                    shown.push(entry);
                }
                Some(_) => calls_left_out += 1,
                None => {}
            },
        }
    }
    (shown, calls_left_out)
}
