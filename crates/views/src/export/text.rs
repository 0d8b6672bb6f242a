//! The findings and a table for a terminal: exact figures, with the names last, where their length does no harm.

use crate::figures::{UNKNOWN, mark};
use crate::findings::findings;
use crate::printable;
use crate::scene::Scene;
use crate::tables::{Sheet, Value};
use profscope_core::order::Order;
use profscope_core::profile::Unit;
use profscope_protocol::{ColumnKind, Findings, TableQuery};

pub(crate) fn table(scene: &Scene, query: &TableQuery) -> String {
    let sheet = Sheet::new(scene, query);
    let order = sheet.order(scene, &query.kind);
    let keys = &order[..order.len().min(query.rows as usize)];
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
        let is_figure = matches!(field.column.kind, ColumnKind::Number | ColumnKind::Cost);
        let cell = |row: &mut Vec<Value>| match std::mem::replace(&mut row[index], Value::Blank) {
            Value::Amount(Some(cost), accuracy, _) => (
                format!("{}{}", mark(accuracy), field.scale.in_full(cost)),
                field.scale.percent(cost),
            ),
            Value::Amount(None, ..) => (UNKNOWN.into(), String::new()),
            value => {
                let cell = value.cell(scene, field, &labels);
                (cell.text, cell.aside)
            }
        };
        let (texts, shares): (Vec<_>, Vec<_>) = values.iter_mut().map(cell).unzip();
        columns.push((is_figure, field.column.title.clone(), texts));
        if field.column.kind == ColumnKind::Cost {
            columns.push((
                true,
                if scene.before.is_some() { "Ratio" } else { "%" }.into(),
                shares,
            ));
        }
    }
    let mut lines = vec![String::new(); keys.len() + 1];
    for (is_figure, title, cells) in columns {
        let cells: Vec<_> = [title]
            .iter()
            .chain(&cells)
            .map(|cell| printable(cell))
            .collect();
        let width = cells
            .iter()
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if is_figure {
                format!("{cell:>width$}  ")
            } else {
                format!("{cell:width$}  ")
            };
        }
    }
    let title = crate::summary::event_title(scene.event());
    let (scale, total) = (&scene.scale, scene.graph.total);
    let total = if matches!(scale.unit, Unit::Time(_)) {
        scale.readable(total)
    } else {
        scale.exact(total)
    };
    let mut text = printable(&format!("{title}: {total} in all")) + "\n\n";
    let Findings {
        sentences,
        packages,
    } = findings(scene);
    let packages: Vec<_> = packages
        .iter()
        .map(|package| format!("{} {}", package.name, package.percent))
        .collect();
    let packages = (!packages.is_empty()).then(|| format!("By package: {}.", packages.join(", ")));
    let sentences: Vec<_> = sentences
        .iter()
        .map(ToString::to_string)
        .chain(packages)
        .collect();
    text.extend(sentences.iter().map(|sentence| printable(sentence) + "\n"));
    text += if sentences.is_empty() { "" } else { "\n" };
    text.extend(lines.iter().map(|line| format!("{}\n", line.trim_end())));
    if keys.len() < order.len() {
        text += &format!(
            "… and {} more\n",
            crate::figures::count(order.len() - keys.len())
        );
    }
    text
}
