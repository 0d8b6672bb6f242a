//! Draws the header, the rows and the cells of a table.

use super::widths::{Indentation, Layout, has_percent};
use crate::components::basics::controls::{label, span, swatch, when};
use crate::dom::aria;
use profscope_protocol::{
    ArrowPiece, Badge, CODE_ROW_HEIGHT, Cell, ColumnKind, Markup, Table, Token, TokenKind, Tone,
};
use std::rc::Rc;
use yew::prelude::*;

fn class(kind: ColumnKind) -> &'static str {
    match kind {
        ColumnKind::Name => "name",
        ColumnKind::Code => "code",
        ColumnKind::Jumps => "jumps",
        ColumnKind::Trend => "trend",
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
                <button type="button" title={column.meaning.clone()} disabled={column.kind == ColumnKind::Jumps}>
                    { &column.title }
                </button>
            </div>
        }
    });
    html! { <div role="row" class="row head" aria-rowindex="1">{ Html::from_iter(cells) }</div> }
}

#[derive(PartialEq)]
pub struct RowState {
    /// Counted from 0, without the header.
    pub index: u32,
    pub is_selected: bool,
    /// The element's id. Only the row that the keys act on has one.
    pub id: Option<String>,
    pub indentation: Indentation,
}

#[derive(Properties)]
pub struct RowProps {
    pub table: Rc<Table>,
    pub layout: Rc<Layout>,
    pub state: RowState,
}

impl PartialEq for RowProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.table, &other.table)
            && self.layout == other.layout
            && self.state == other.state
    }
}

/// A row is a component of its own so that it is drawn only once for each answer. That keeps the main thread's tasks
/// short, and the next question is sent only when drawing is done.
#[function_component]
pub fn TableRow(
    RowProps {
        table,
        layout,
        state,
    }: &RowProps,
) -> Html {
    let row = &table.rows[(state.index - table.first_row) as usize];
    // A place that has a column of its own is not repeated beside the name.
    let shows_place = layout.shown.iter().any(|&index| {
        table.columns[index].kind == ColumnKind::Text
            && ["place", "line"].contains(&&*table.columns[index].key)
    });
    let cells = layout.shown.iter().filter_map(|&index| {
        let (kind, cell) = (table.columns[index].kind, row.cells.get(index)?);
        let mut content = content(cell, kind, layout.is_tight);
        let mut style = (cell.bar > 0.0).then(|| format!("--bar:{}", (cell.bar.min(1.0) * 1000.0).ceil() as u32));
        if kind == ColumnKind::Name {
            if !row.path.is_empty() {
                style = Some(format!("--indent:{}px", state.indentation.pixels(row) as u32));
                content.insert(0, span("twisty", ""));
            }
            content.push(badges(&row.badges));
            content.push(when(!shows_place, || aside(cell)));
        }
        let (class, title) =
            (classes!(class(kind), tone_class(cell.tone)), (!cell.exact.is_empty()).then(|| cell.exact.clone()));
        Some(html! { <div role="gridcell" {class} {style} {title}>{ Html::from_iter(content) }</div> })
    });
    let cells = Html::from_iter(cells);
    let is_link = row.group.is_some() || row.line.is_some();
    let class = classes!(
        "row",
        row.heading.then_some("heading"),
        is_link.then_some("group"),
        row.standing.classes(),
        state.id.as_ref().map(|_| "cursor")
    );
    html! {
        <div role="row" {class} id={state.id.clone()} aria-rowindex={(state.index + 2).to_string()}
            aria-selected={aria(state.is_selected)} aria-expanded={row.expanded.map(aria)}
            aria-level={(!row.path.is_empty()).then(|| (row.depth + 1).to_string())}>
            { cells }
        </div>
    }
}

pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Hot => "hot",
        Tone::Better => "better",
        Tone::Worse => "worse",
    }
}

fn content(cell: &Cell, kind: ColumnKind, is_tight: bool) -> Vec<Html> {
    match &cell.markup {
        Markup::Name { label: name, hue } => {
            vec![hue.map(swatch).unwrap_or_default(), label("value", name)]
        }
        Markup::Code(tokens) => {
            vec![html! { <span class="value">{ Html::from_iter(tokens.iter().map(token)) }</span> }]
        }
        Markup::Call { indent, callee } => {
            let lead = format!("{}→ ", " ".repeat(*indent as usize));
            vec![
                html! { <span class="value call">{ lead }{ label("", callee) }</span> },
                aside(cell),
            ]
        }
        Markup::Trend(heights) => vec![trend(heights)],
        Markup::Arrows { width, pieces } => {
            vec![when(!pieces.is_empty(), || arrows(*width, pieces))]
        }
        // A narrow column shows only the percentage, but keeps the figure's `≈` or `≥`.
        Markup::Plain if kind == ColumnKind::Cost && is_tight && has_percent(cell) => {
            vec![span("value", &format!("{}{}", cell.mark, cell.aside))]
        }
        Markup::Plain if kind == ColumnKind::Cost && is_tight => vec![span("value", &cell.text)],
        Markup::Plain if has_percent(cell) => {
            vec![span("value beside-percent", &cell.text), aside(cell)]
        }
        Markup::Plain => vec![span("value", &cell.text), aside(cell)],
    }
}

fn aside(cell: &Cell) -> Html {
    when(
        !cell.aside.is_empty(),
        || html! { <>{ " " }{ span("aside", &cell.aside) }</> },
    )
}

fn token(token: &Token) -> Html {
    match token.kind {
        TokenKind::Plain => Html::from(&token.text),
        TokenKind::Keyword => span("keyword", &token.text),
        TokenKind::Quoted => span("quoted", &token.text),
        TokenKind::Number => span("numeral", &token.text),
        TokenKind::Comment => span("comment", &token.text),
    }
}

fn arrows(width: u32, pieces: &[ArrowPiece]) -> Html {
    let path = |piece: &ArrowPiece| html! { <path d={piece.outline.clone()} class={piece.is_backward.then_some("backward")} /> };
    html! {
        <svg aria-hidden="true" width={width.to_string()} height={CODE_ROW_HEIGHT.to_string()}>
            { Html::from_iter(pieces.iter().map(path)) }
        </svg>
    }
}

/// The line is drawn downwards from 100, and stretched to its cell.
fn trend(heights: &[u8]) -> Html {
    let points = heights
        .iter()
        .enumerate()
        .map(|(place, &height)| format!("{place},{} {},{0}", 100 - height.min(100), place + 1));
    let (points, width) = (points.collect::<Vec<_>>().join(" "), heights.len());
    html! {
        <svg aria-hidden="true" viewBox={format!("0 0 {width} 100")} preserveAspectRatio="none">
            <polygon points={format!("0,100 {points} {width},100")} />
            <polyline {points} />
        </svg>
    }
}

pub fn badges(badges: &[Badge]) -> Html {
    let badge = |badge: &Badge| {
        // A badge that is a symbol, such as ↻, needs no frame to set it off from the name.
        let class = if badge.text.chars().all(char::is_alphabetic) {
            "badge"
        } else {
            "badge sign"
        };
        html! { <span {class} title={badge.meaning.clone()}>{ &badge.text }</span> }
    };
    badges.iter().map(badge).collect()
}
