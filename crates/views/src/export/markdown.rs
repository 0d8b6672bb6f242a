//! The pieces of a comment in Markdown. Text from a profile stays text in them.

use super::document::{Content, TextColumn};
use crate::base::numbers::{clipped, printable};
use profscope_protocol::Finding;

pub(super) const LONGEST_REMARK_CHARS: usize = 400;
pub(super) const LONGEST_NAME_CHARS: usize = 70;

pub(super) fn list_item(cause: &Finding) -> String {
    let text = escaped(&clipped(&cause.text(), LONGEST_REMARK_CHARS));
    match &*cause.figure {
        "" => format!("- {text}"),
        figure => format!("- **{figure}** {text}"),
    }
}

pub(super) fn table(columns: &[TextColumn], rows: &[String]) -> String {
    let titles = line(columns.iter().map(|column| column.title.clone()));
    let alignments = line(columns.iter().map(|column| match column.content {
        Content::Figures => "---:".into(),
        _ => "---".into(),
    }));
    [titles, alignments, rows.join("\n")].join("\n")
}

pub(super) fn row_line(columns: &[TextColumn], row: usize) -> String {
    line(columns.iter().map(|column| {
        let text = &column.cells[row].text;
        match column.content {
            Content::Figures => text.clone(),
            Content::WholeNames => escaped(text),
            Content::Names | Content::Code => escaped(&clipped(text, LONGEST_NAME_CHARS)),
        }
    }))
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// Escapes whatever could start markup, a link or a mention.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '@' => "@&#8203;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' | '!' => {
            format!("\\{c}")
        }
        _ => c.to_string(),
    };
    printable(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("://", "\\://")
}
