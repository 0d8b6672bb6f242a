//! Draws the cells of a table, and shares its width among the columns.

use super::controls::{span, when};
use crate::dom::aria;
use profscope_protocol::{Badge, Cell, Column, ColumnKind, Priority, Row, Table, Tone};
use yew::prelude::*;

const LETTER_WIDTH: f64 = 7.6;
const PADDING: f64 = 16.0;
const LEAST_NAME_WIDTH: f64 = 130.0;
/// Deeper rows of a tree are indented as a whole, so that their names stay in view.
const MOST_INDENTS: usize = 14;

fn is_flexible(column: &Column) -> bool {
    matches!(column.kind, ColumnKind::Name | ColumnKind::Code)
}

/// The width that each column needs. They only grow, so that scrolling does not make them jitter.
#[derive(Default)]
pub struct Widths {
    columns: Vec<Column>,
    needed: Vec<f64>,
}

impl Widths {
    pub fn fit(&mut self, table: &Table) {
        if self.columns != table.columns {
            *self = Self { columns: table.columns.clone(), needed: vec![0.0; table.columns.len()] };
        }
        let width = |text: &str| text.chars().count() as f64 * LETTER_WIDTH;
        for (index, (column, needed)) in table.columns.iter().zip(&mut self.needed).enumerate() {
            let cells = table.rows.iter().filter_map(|row| row.cells.get(index));
            let widest = cells.map(|cell| match column.kind {
                ColumnKind::Cost if !cell.aside.is_empty() => width(&cell.text) + width(&cell.aside).max(46.0) + 6.0,
                // One long file name must not push a column of figures out.
                ColumnKind::Text => width(&cell.text).min(106.0),
                _ => width(&cell.text).min(180.0),
            });
            let content = widest.fold(width(&column.title) + 10.0, f64::max) + PADDING;
            *needed = if is_flexible(column) { LEAST_NAME_WIDTH } else { needed.max(content.ceil()) };
        }
    }

    /// The columns that there is room for, and the style that lays them out.
    pub fn layout(&self, table: &Table, room: f64) -> (Vec<usize>, String) {
        let mut shown: Vec<usize> = (0..self.columns.len()).collect();
        let total = |shown: &[usize]| shown.iter().map(|index| self.needed[*index]).sum::<f64>();
        let can_go = |column: &Column| {
            column.priority != Priority::Essential && table.sort.as_ref().is_none_or(|by| by.column != column.key)
        };
        // Among equals they go from the right.
        while total(&shown) + 20.0 > room
            && let Some(last) = (0..shown.len())
                .filter(|at| can_go(&self.columns[shown[*at]]))
                .max_by_key(|at| std::cmp::Reverse(self.columns[shown[*at]].priority))
        {
            shown.remove(last);
        }
        let track = |index: &usize| match self.needed[*index] as u32 {
            width if is_flexible(&self.columns[*index]) => format!(" minmax({width}px,1fr)"),
            width => format!(" {width}px"),
        };
        let style =
            format!("--columns:{};--least:{}px", shown.iter().map(track).collect::<String>(), total(&shown) as u32);
        (shown, style)
    }
}

fn class(kind: ColumnKind) -> &'static str {
    match kind {
        ColumnKind::Name => "name",
        ColumnKind::Code => "code",
        ColumnKind::Text => "text",
        ColumnKind::Number => "number",
        ColumnKind::Cost => "cost",
    }
}

pub fn header(table: &Table, shown: &[usize]) -> Html {
    let cells = shown.iter().map(|&index| {
        let column = &table.columns[index];
        let order = match table.sort.as_ref().filter(|sort| sort.column == column.key) {
            Some(sort) if sort.descending => "descending",
            Some(_) => "ascending",
            None => "none",
        };
        html! {
            <div role="columnheader" class={class(column.kind)} aria-sort={order} data-column={index.to_string()}>
                <button type="button" title={column.meaning.clone()}>{ &column.title }</button>
            </div>
        }
    });
    html! { <div role="row" class="row head" aria-rowindex="1">{ Html::from_iter(cells) }</div> }
}

pub struct RowState {
    /// Counted from 0, without the header.
    pub index: u32,
    pub is_selected: bool,
    /// Only the row that the keys act on has one.
    pub id: Option<String>,
    /// Levels of a tree that are not indented.
    pub outdent: usize,
}

pub fn outdent(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.path.len()).max().unwrap_or(0).saturating_sub(MOST_INDENTS)
}

pub fn row(table: &Table, shown: &[usize], row: &Row, state: RowState) -> Html {
    let first_name = table.columns.iter().position(is_flexible);
    let cells = shown.iter().filter_map(|&index| {
        let (kind, content) = (table.columns[index].kind, row.cells.get(index)?);
        Some(cell(kind, content, (Some(index) == first_name).then_some((row, state.outdent))))
    });
    let cells = Html::from_iter(cells);
    let class = classes!(
        "row",
        row.heading.then_some("heading"),
        row.group.map(|_| "group"),
        state.id.as_ref().map(|_| "cursor")
    );
    html! {
        <div key={state.index} role="row" {class} id={state.id} aria-rowindex={(state.index + 2).to_string()}
            aria-selected={aria(state.is_selected)} aria-expanded={row.expanded.map(aria)}
            aria-level={(!row.path.is_empty()).then(|| row.path.len().to_string())}>
            { cells }
        </div>
    }
}

/// `named` is the row and its outdent, if this cell names it.
fn cell(kind: ColumnKind, cell: &Cell, named: Option<(&Row, usize)>) -> Html {
    let tone = match cell.tone {
        Tone::Plain => "plain",
        Tone::Hot => "hot",
        Tone::Better => "better",
        Tone::Worse => "worse",
    };
    let mut style = (cell.bar > 0.0).then(|| format!("--bar:{}", (cell.bar.min(1.0) * 1000.0).ceil() as u32));
    let mut content = vec![span("value", &cell.text)];
    if !cell.aside.is_empty() {
        content.extend([Html::from(" "), span("aside", &cell.aside)]);
    }
    if let Some((row, outdent)) = named {
        if !row.path.is_empty() {
            style = Some(format!("--depth:{}", (row.path.len() - 1).saturating_sub(outdent)));
            content.insert(0, span("twisty", ""));
        }
        content.push(badges(&row.badges));
        content.push(when(row.hide.is_some(), || {
            let title = "Hide; its cost goes to its callers";
            html! { <button type="button" class="hide" tabindex="-1" aria-label="Hide" {title} /> }
        }));
    }
    let title = (!cell.exact.is_empty()).then(|| cell.exact.clone());
    let class = classes!(class(kind), tone);
    html! { <div role="gridcell" {class} {style} {title}>{ Html::from_iter(content) }</div> }
}

pub fn badges(badges: &[Badge]) -> Html {
    badges
        .iter()
        .map(|badge| html! { <span class="badge" title={badge.meaning.clone()}>{ &badge.text }</span> })
        .collect()
}
