//! The findings and a table for a terminal: exact figures, with the names last, where their length does no harm.

use super::aligned::{self, Align, TextColumn};
use crate::base::numbers::{UNKNOWN, count, mark, printable};
use crate::figures::scene::Scene;
use crate::tables::{SortedSheet, Value};
use crate::texts::findings::findings;
use crate::texts::summary::subject;
use profscope_model::order::SharedSort;
use profscope_model::profile::Unit;
use profscope_protocol::{ColumnKind, Findings, TableQuery};

pub(crate) fn table(scene: &Scene, query: &TableQuery) -> String {
    let sheet = SortedSheet::new(scene, query);
    let shown = sheet.keys.len().min(query.rows as usize);
    let mut text = heading(scene) + &aligned::lines(&columns(scene, &sheet, &sheet.keys[..shown]));
    if shown < sheet.keys.len() {
        text += &format!("… and {} more\n", count(sheet.keys.len() - shown));
    }
    text
}

/// The total and the findings, each followed by an empty line.
fn heading(scene: &Scene) -> String {
    let (scale, total) = (&scene.scale, scene.graph.total);
    let total = if matches!(scale.unit, Unit::Time(_)) {
        scale.readable(total)
    } else {
        scale.exact(total)
    };
    let mut text = printable(&format!("{}: {total} in all", subject(scene))) + "\n\n";
    let Findings {
        sentences,
        packages,
    } = findings(scene);
    let mut sentences: Vec<_> = sentences.iter().map(ToString::to_string).collect();
    if !packages.is_empty() {
        let shares: Vec<_> = packages
            .iter()
            .map(|package| format!("{} {}", package.name, package.percent))
            .collect();
        sentences.push(format!("By package: {}.", shares.join(", ")));
    }
    if !sentences.is_empty() {
        text.extend(sentences.iter().map(|sentence| printable(sentence) + "\n"));
        text += "\n";
    }
    text
}

fn columns(scene: &Scene, sheet: &SortedSheet, keys: &[u32]) -> Vec<TextColumn> {
    let (mut values, labels) = sheet.values(scene, keys);
    let mut fields: Vec<_> = sheet.fields.iter().enumerate().collect();
    fields.order_by_key(|(_, field)| {
        (
            field.column.kind == ColumnKind::Name,
            field.column.kind == ColumnKind::Text,
        )
    });
    let mut columns = Vec::new();
    for (index, field) in fields {
        let (kind, scale) = (field.column.kind, &field.scale);
        let text_and_share =
            |row: &mut Vec<Value>| match std::mem::replace(&mut row[index], Value::Blank) {
                Value::Amount(Some(cost), accuracy, _) => (
                    format!("{}{}", mark(accuracy), scale.in_full(cost)),
                    scale.percent(cost),
                ),
                Value::Amount(None, ..) => (UNKNOWN.into(), String::new()),
                value => {
                    let cell = value.cell(scene, kind, scale, &labels);
                    (cell.text, cell.aside)
                }
            };
        let (cells, shares) = values.iter_mut().map(text_and_share).unzip();
        let align = if matches!(kind, ColumnKind::Number | ColumnKind::Cost) {
            Align::Right
        } else {
            Align::Left
        };
        columns.push(TextColumn {
            align,
            title: field.column.title.clone(),
            cells,
        });
        if kind == ColumnKind::Cost {
            let title = if scene.before.is_some() { "Ratio" } else { "%" };
            columns.push(TextColumn {
                align: Align::Right,
                title: title.into(),
                cells: shares,
            });
        }
    }
    columns
}
