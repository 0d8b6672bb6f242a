//! A comparison for people: its verdict and warnings, and then a table.

use super::rows::{Row, Rows, Subject};
use crate::base::numbers::{Scale, UNKNOWN};
use crate::compare::comparison::{Comparison, Judged};
use crate::compare::gate::Judgement;
use crate::compare::words::{self, causes};
use crate::export::document::{Block, Content, Document, Emphasis, Span, TextColumn, TextTable};
use crate::export::findings;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;

use crate::texts::overview::{notices, notices_about_sums};
use crate::texts::profile_info::{subject, warnings};

use profscope_protocol::{Priority, Sentence};

const NOTE: &str = "Note";

pub(super) fn document(
    scene: &Scene,
    comparison: &Comparison,
    rows: &Rows,
    judgement: &Judgement,
) -> Document {
    let mut document = Document::default();
    // Breaches go to standard error. They are repeated here if there are doubts, which alone would pass for the
    // outcome.
    if !judgement.doubts.is_empty() {
        let line = |(outcome, text)| Span::new(&format!("{outcome}: {text}"), Emphasis::Worse);
        document.add_lines(judgement.sentences().map(line));
    }
    document.add_lines([Span::new(
        &headline(scene, comparison).to_string(),
        Emphasis::Strong,
    )]);
    document.add_lines(findings::lines(&causes(scene, comparison)));
    document.add_lines(
        remarks(scene, comparison)
            .iter()
            .map(|remark| Span::plain(remark)),
    );
    if !rows.listed.is_empty() {
        let table = TextTable::new(
            columns(scene, rows.title(), &rows.listed),
            rows.left_out_of(rows.listed.len()),
        );
        document.0.push(Block::Table(table));
    }
    document
}

pub(super) fn headline(scene: &Scene, comparison: &Comparison) -> Sentence {
    if comparison.timing.is_some() {
        return words::verdict(scene, comparison);
    }
    let mut headline = Draft::from(subject(scene) + ": ").sentence(scene);
    headline.0.extend(words::verdict(scene, comparison).0);
    headline
}

/// What to know before trusting the headline.
pub(super) fn remarks(scene: &Scene, comparison: &Comparison) -> Vec<String> {
    let mut remarks = Vec::new();
    let is_timed = scene.is_timed();
    remarks.extend(words::grounds(scene, comparison));
    if is_timed
        && comparison.timing.is_none()
        && comparison.run_counts.is_none()
        && comparison.total.change.amount() != 0.0
    {
        remarks.push(
            "Each side is one timed run, so the difference may be noise. To tell, compare two folders of repeated runs.".into(),
        );
    }
    if comparison.run_counts.is_some() && scene.lens.focus.is_some() {
        remarks.push("The total is that of the whole runs, and not of the focus.".into());
    }
    let operands = &scene.projection.operands;
    let warnings = warnings(scene.data, operands)
        .into_iter()
        .filter(|warning| !warning.is_about_times || operands.after.cut.is_some());
    remarks.extend(warnings.map(|warning| warning.text));
    remarks.extend(match comparison.run_counts {
        // The commands were timed, but not profiled.
        _ if comparison.timing.is_some() && scene.functions().len() == 0 => Vec::new(),
        Some(_) => notices_about_sums(scene),
        None => notices(scene),
    });
    remarks
}

/// The table's columns. A column of figures is left out if no row has a figure in it.
pub(super) fn columns(scene: &Scene, title_of_names: &str, rows: &[Row]) -> Vec<TextColumn> {
    let functions = rows.iter().filter_map(|row| match row.id {
        Subject::Function(id) => Some(id),
        Subject::Group { .. } => None,
    });
    let (labels, scale) = (scene.short_names(functions), &scene.scale);
    let column = |title: &str, content, priority, cell: &dyn Fn(&Row) -> Span| TextColumn {
        content,
        priority,
        title: title.into(),
        cells: rows.iter().map(cell).collect(),
    };
    let figures = |title, priority, cell: &dyn Fn(&Row) -> Span| {
        column(title, Content::Figures, priority, cell)
    };
    let side = |change: Change, cost: Option<i64>| {
        Span::plain(&cost.map_or_else(String::new, |cost| {
            format!("{}{}", change.mark(), scale.in_full(cost))
        }))
    };
    let difference = |judged: &Judged| Span::new(&judged.change.short(scale), emphasis(judged));
    let names = if scene.lens.full_names {
        Content::WholeNames
    } else {
        Content::Names
    };
    let mut columns = vec![
        figures("Self before", Priority::Wanted, &|row| {
            side(row.self_cost.change, row.self_cost.change.before)
        }),
        figures("Self after", Priority::Wanted, &|row| {
            side(row.self_cost.change, row.self_cost.change.after)
        }),
        figures("Δ self", Priority::Essential, &|row| {
            difference(&row.self_cost)
        }),
        figures("Spread", Priority::Essential, &|row| {
            Span::plain(&margin(&row.self_cost, scale))
        }),
        figures("Ratio", Priority::Optional, &|row| {
            Span::plain(&row.self_cost.change.short_ratio())
        }),
        figures("Δ inclusive", Priority::Optional, &|row| {
            difference(&row.inclusive)
        }),
        figures("Δ calls", Priority::Optional, &|row| {
            Span::plain(&row.calls.short(&Scale::CALLS))
        }),
        figures(NOTE, Priority::Essential, &|row| {
            Span::new(row.note(scene).unwrap_or_default(), Emphasis::Quiet)
        }),
        column(
            title_of_names,
            names,
            Priority::Essential,
            &|row| match &row.id {
                Subject::Function(id) => {
                    let label = labels.of(*id);
                    Span::plain(format!("{label}  {}", scene.place_beside(*id, label)).trim_end())
                }
                Subject::Group { short, .. } => Span::plain(short),
            },
        ),
    ];
    let says_something = |column: &TextColumn| {
        column
            .cells
            .iter()
            .any(|cell| !["", UNKNOWN].contains(&&*cell.text))
    };
    columns.retain(|column| {
        column.title == NOTE || column.content != Content::Figures || says_something(column)
    });
    columns
}

fn emphasis(judged: &Judged) -> Emphasis {
    match judged.change.amount() {
        amount if judged.is_noise || amount == 0.0 => Emphasis::Plain,
        0.0.. => Emphasis::Worse,
        _ => Emphasis::Better,
    }
}

/// The size that a change must exceed to count as real. Empty for single runs.
fn margin(judged: &Judged, scale: &Scale) -> String {
    let margin = judged.scatter.as_ref().map(|each| each.margins.of_chance);
    margin.map_or_else(String::new, |margin| scale.short(margin.round()))
}
