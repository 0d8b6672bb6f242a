//! A table for a terminal: exact figures, with the names last, where their length does no harm.

use crate::figures::{UNKNOWN, mark};
use crate::printable;
use crate::scene::Scene;
use crate::tables::{Sheet, Value};
use profscope_core::order::Order;
use profscope_protocol::{ColumnKind, TableQuery};

pub(crate) fn table(scene: &Scene, query: &TableQuery) -> String {
    let sheet = Sheet::new(scene, query);
    let order = sheet.order(scene, &query.kind);
    let keys = &order[..order.len().min(query.rows as usize)];
    let mut fields: Vec<_> = sheet.fields.iter().collect();
    fields.order_by_key(|field| (field.column.kind == ColumnKind::Name, field.column.kind == ColumnKind::Text));
    let mut columns = Vec::new();
    for field in fields {
        let is_figure = matches!(field.column.kind, ColumnKind::Number | ColumnKind::Cost);
        let cell = |&key: &u32| match (field.value)(key) {
            Value::Amount(Some(cost), accuracy, _) => {
                (format!("{}{}", mark(accuracy), field.scale.in_full(cost)), field.scale.percent(cost))
            }
            Value::Amount(None, ..) => (UNKNOWN.into(), String::new()),
            value => {
                let cell = value.cell(scene, field);
                (cell.text, cell.aside)
            }
        };
        let (texts, shares): (Vec<_>, Vec<_>) = keys.iter().map(cell).unzip();
        columns.push((is_figure, field.column.title.clone(), texts));
        if field.column.kind == ColumnKind::Cost {
            columns.push((true, if scene.before.is_some() { "Ratio" } else { "%" }.into(), shares));
        }
    }
    let mut lines = vec![String::new(); keys.len() + 1];
    for (is_figure, title, cells) in columns {
        let cells: Vec<_> = [title].iter().chain(&cells).map(|cell| printable(cell)).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if is_figure { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") };
        }
    }
    let title = crate::summary::event_title(&scene.view.measure.event);
    let mut text = printable(&format!("{title}: {} in all", scene.scale.exact(scene.graph.total))) + "\n\n";
    text.extend(lines.iter().map(|line| format!("{}\n", line.trim_end())));
    if keys.len() < order.len() {
        text += &format!("… and {} more\n", crate::figures::count(order.len() - keys.len()));
    }
    text
}
