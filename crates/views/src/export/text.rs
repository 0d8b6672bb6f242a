//! Tables for a terminal: exact figures, with the names last, where their length does no harm.

use super::document::{Block, Content, Emphasis, Span, TextColumn, TextTable};
use super::left_out::LeftOut;
use crate::base::numbers::{UNKNOWN, mark};
use crate::figures::scene::Scene;
use crate::files::short_names::ShortNames;
use crate::tables::{ColumnId, Field, Form, SortedSheet, Value};
use crate::texts::profile_info::subject;
use profscope_analysis::Accuracy;
use profscope_model::profile::{Meaning, Unit};
use profscope_protocol::{ColumnKind, Priority, Tone};

/// A self cost is highlighted from `HOT_SHARE` of the total on, and a line from `HOT_LINE_SHARE` of the hottest line.
const HOT_SHARE: f64 = 0.05;
const HOT_LINE_SHARE: f64 = 0.25;

pub(super) fn total(scene: &Scene) -> Span {
    let (scale, total) = (&scene.scale, scene.graph.total);
    let total = if matches!(scale.unit, Unit::Time(_)) {
        scale.readable(total)
    } else {
        scale.exact(total)
    };
    // The head of the findings says where the rest of the time went.
    let is_part_of_run = scene.graph.idle > 0 && scene.graph.idle >= scene.graph.total / 100
        || scene.event().meaning == Meaning::Elapsed;
    let is_of_clock = is_part_of_run && scene.data.profile.timeline.is_some();
    Span::new(
        &format!(
            "{}: {total} {}",
            subject(scene),
            if is_of_clock {
                "in functions"
            } else {
                "in all"
            }
        ),
        Emphasis::Strong,
    )
}

/// The first rows of a sheet, as text and JSON both list them.
pub(super) struct Page<'a> {
    pub sheet: SortedSheet<'a>,
    count: usize,
    pub left_out: Vec<LeftOut>,
}

impl<'a> Page<'a> {
    /// `kind` names the rows, in the plural.
    pub fn new(sheet: SortedSheet<'a>, kind: &'static str, limit: usize) -> Self {
        let count = sheet.row_ids.len().min(limit);
        Self {
            left_out: Vec::from_iter(LeftOut::by_limit(kind, sheet.row_ids.len() - count)),
            sheet,
            count,
        }
    }

    pub fn row_ids(&self) -> &[u32] {
        &self.sheet.row_ids[..self.count]
    }
}

/// A table, or why it has no rows.
pub(super) fn table(scene: &Scene, page: &Page) -> Block {
    let sheet = &page.sheet;
    if sheet.row_ids.is_empty() {
        return Block::Lines(vec![Span::plain(&sheet.note())]);
    }
    let (mut values, labels) = sheet.values(scene, page.row_ids());
    let mut fields: Vec<_> = sheet.fields.iter().enumerate().collect();
    fields.retain(|(_, field)| field.column.kind != ColumnKind::Jumps);
    fields.sort_by_key(|(_, field)| match field.column.kind {
        ColumnKind::Name | ColumnKind::Code => 2,
        ColumnKind::Text => 1,
        _ => 0,
    });
    let has_places = sheet.fields.iter().any(|field| field.id == ColumnId::Place);
    let mut columns = Vec::new();
    for (index, field) in fields {
        let cell = |row: &mut Vec<Value>| {
            let value = std::mem::replace(&mut row[index], Value::Blank);
            TextCell::of(scene, field, value, &labels)
        };
        let cells: Vec<_> = values.iter_mut().map(cell).collect();
        let (main, asides) = cells
            .into_iter()
            .map(|cell| (cell.main, cell.aside))
            .unzip();
        let column = TextColumn {
            content: content(scene, field),
            priority: priority(sheet, field),
            title: field.column.title.clone(),
            cells: main,
        };
        let beside = |content, priority, title: &str| TextColumn {
            content,
            priority,
            title: title.into(),
            cells: asides,
        };
        match field.column.kind {
            ColumnKind::Cost => {
                let is_change = matches!(field.form, Form::Difference { .. })
                    || field.id == ColumnId::LineChange;
                let shares = beside(
                    Content::Figures,
                    column.priority,
                    if is_change { "Ratio" } else { "%" },
                );
                columns.extend([column, shares]);
            }
            ColumnKind::Name if !has_places => {
                let places = beside(Content::Names, Priority::Optional, "Place");
                let has_any = places.cells.iter().any(|place| !place.text.is_empty());
                columns.extend(has_any.then_some(places).into_iter().chain([column]));
            }
            _ => columns.push(column),
        }
    }
    Block::Table(TextTable::new(columns, page.left_out.clone()))
}

fn content(scene: &Scene, field: &Field) -> Content {
    match field.column.kind {
        ColumnKind::Number | ColumnKind::Cost | ColumnKind::Trend => Content::Figures,
        ColumnKind::Code | ColumnKind::Jumps => Content::Code,
        ColumnKind::Name if scene.lens.full_names => Content::WholeNames,
        ColumnKind::Name | ColumnKind::Text => Content::Names,
    }
}

/// A narrow terminal keeps the column that gives the order, even if it has to do without the other figures.
fn priority(sheet: &SortedSheet, field: &Field) -> Priority {
    match field.id {
        ColumnId::Name | ColumnId::Source | ColumnId::Position => Priority::Essential,
        id if id == sheet.sorted_by().unwrap_or(ColumnId::SelfCost) => Priority::Essential,
        _ => field.column.priority.min(Priority::Wanted),
    }
}

struct TextCell {
    main: Span,
    /// The share of a cost, or the place of a function.
    aside: Span,
}

impl TextCell {
    fn of(scene: &Scene, field: &Field, value: Value, labels: &ShortNames) -> Self {
        let scale = &field.scale;
        let amount = |cost: i64, accuracy, is_hot: bool| {
            let emphasis = if is_hot {
                Emphasis::Hot
            } else {
                Emphasis::Plain
            };
            Self {
                main: Span::new(
                    &format!("{}{}", mark(accuracy), scale.in_full(cost)),
                    emphasis,
                ),
                aside: Span::new(&scale.percent(cost), emphasis),
            }
        };
        let alone = |text: &str, emphasis| Self {
            main: Span::new(text, emphasis),
            aside: Span::default(),
        };
        match value {
            Value::Amount(Some(cost), accuracy, tone) => amount(
                cost,
                accuracy,
                tone == Tone::Hot && scale.share(cost as f64) >= HOT_SHARE,
            ),
            Value::Heat(cost, hottest) => amount(
                cost,
                Accuracy::Exact,
                cost as f64 >= HOT_LINE_SHARE * hottest as f64,
            ),
            Value::Amount(None, ..) => alone(UNKNOWN, Emphasis::Quiet),
            Value::Call { indent, callee, .. } => {
                let indent = " ".repeat(indent as usize);
                alone(&format!("{indent}→ {}", labels.of(callee)), Emphasis::Quiet)
            }
            Value::Text(heading, _) if field.id == ColumnId::Source => {
                alone(&heading, Emphasis::Strong)
            }
            value => {
                let cell = value.cell(scene, field.column.kind, scale, labels);
                let is_aside = matches!(field.id, ColumnId::Place | ColumnId::Position);
                let emphasis = if is_aside {
                    Emphasis::Quiet
                } else {
                    Emphasis::Plain
                };
                Self {
                    main: Span::new(&cell.text, emphasis),
                    aside: Span::new(&cell.aside, Emphasis::Quiet),
                }
            }
        }
    }
}
