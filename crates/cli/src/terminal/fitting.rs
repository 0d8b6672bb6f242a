//! Fits a document to a width: sentences are wrapped, and tables lose columns and cut their names. No figure is ever cut.

use profscope_protocol::Priority;
use profscope_views::export::document::{
    Block, COLUMN_GAP, Content, Document, Emphasis, Span, TextColumn, TextTable,
};
use unicode_truncate::UnicodeTruncateStr;

/// Columns are dropped until the names have this width, or half of the line if that is less. Source code gets twice as
/// much.
const WANTED_NAME_WIDTH: usize = 32;
const LEAST_NAME_WIDTH: usize = 8;
/// The width that other columns of names, such as the location, are cut to when the table is too wide.
const ASIDE_WIDTH: usize = 20;

pub(super) fn fit(document: &mut Document, width: usize) {
    for block in &mut document.0 {
        match block {
            Block::Lines(lines) => wrap(lines, width),
            Block::Commands(_) => {}
            Block::Table(table) => fit_table(table, width),
        }
    }
}

fn wrap(lines: &mut Vec<Span>, width: usize) {
    let options =
        textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let pieces = |line: &Span| -> Vec<_> {
        let pieces = textwrap::wrap(&line.text, &options);
        pieces
            .iter()
            .map(|piece| Span::new(piece, line.emphasis))
            .collect()
    };
    *lines = lines.iter().flat_map(pieces).collect();
}

fn fit_table(table: &mut TextTable, width: usize) {
    let Some(mut names) = table.columns.pop() else {
        return;
    };
    let others = &mut table.columns;
    let room = |others: &[TextColumn]| {
        width.saturating_sub(
            others
                .iter()
                .map(|column| column.width() + COLUMN_GAP.len())
                .sum(),
        )
    };
    if room(others) < names.width() {
        for column in others
            .iter_mut()
            .filter(|column| column.content == Content::Names)
        {
            cut(column, ASIDE_WIDTH);
        }
    }
    let wanted = WANTED_NAME_WIDTH * if names.content == Content::Code { 2 } else { 1 };
    let wanted = wanted.min(width / 2).min(names.width());
    let mut dropped = Vec::new();
    while room(others) < wanted
        && let Some(at) = least_needed(others)
    {
        dropped.push(others.remove(at).title);
    }
    if names.content != Content::WholeNames {
        cut(&mut names, room(others).max(LEAST_NAME_WIDTH));
    }
    others.push(names);
    dropped.retain(|title| title != "%");
    if !dropped.is_empty() {
        dropped.reverse();
        let remark = format!("A wider terminal also shows: {}.", dropped.join(", "));
        table.remarks.push(Span::new(&remark, Emphasis::Quiet));
    }
    wrap(&mut table.remarks, width);
}

/// The column to drop next: the last of those with the lowest priority, so that a percentage goes before its cost.
fn least_needed(columns: &[TextColumn]) -> Option<usize> {
    let dispensable = (0..columns.len())
        .rev()
        .filter(|&at| columns[at].priority < Priority::Essential);
    dispensable.min_by_key(|&at| columns[at].priority)
}

fn cut(column: &mut TextColumn, width: usize) {
    let is_code = column.content == Content::Code;
    for text in column
        .cells
        .iter_mut()
        .map(|cell| &mut cell.text)
        .chain([&mut column.title])
    {
        if text.unicode_truncate(width).0.len() < text.len() {
            let tail_width = if is_code { 0 } else { (width - 1) * 2 / 5 };
            let (head, tail) = (
                text.unicode_truncate(width - 1 - tail_width).0,
                text.unicode_truncate_start(tail_width).0,
            );
            *text = format!("{head}…{tail}");
        }
    }
}
