//! A comparison as a comment on a pull request: the verdict, its causes and a few rows, with the rest folded away.

use super::prose;
use super::rows::Rows;
use crate::base::numbers::{clipped, count, counted};
use crate::compare::comparison::Comparison;
use crate::compare::gate::Judgement;
use crate::compare::words;
use crate::export::left_out::LeftOut;
use crate::export::markdown::{
    LONGEST_NAME_CHARS, LONGEST_REMARK_CHARS, escaped, list_item, row_line, table,
};
use crate::figures::scene::Scene;
use profscope_protocol::Phrase;

/// GitHub refuses a comment of more than 65,536 characters. This leaves room for what a CI job adds, such as a link.
const MOST_BYTES: usize = 60_000;
/// Even the shortest rows would fill a comment from this many on.
const MOST_ROWS: usize = 3000;
const OPEN_ROWS: usize = 10;
const MOST_REMARKS: usize = 10;

pub(super) fn write(
    scene: &Scene,
    comparison: &Comparison,
    rows: &Rows,
    judgement: &Judgement,
) -> String {
    let paragraph = |(outcome, text)| format!("**{outcome}:** {}", escaped(text));
    let mut paragraphs: Vec<_> = judgement.sentences().map(paragraph).collect();
    let phrases = prose::headline(scene, comparison)
        .0
        .into_iter()
        .map(|phrase| match phrase {
            Phrase::Text(text) => text,
            Phrase::Function(mention) => clipped(&mention.label.to_string(), LONGEST_NAME_CHARS),
        });
    paragraphs.push(escaped(&phrases.collect::<String>()));
    let causes: Vec<_> = words::causes(scene, comparison)
        .iter()
        .map(list_item)
        .collect();
    paragraphs.extend((!causes.is_empty()).then(|| causes.join("\n")));
    let remarks = prose::remarks(scene, comparison);
    let shown_remarks = remarks.iter().take(MOST_REMARKS);
    paragraphs.extend(shown_remarks.map(|remark| escaped(&clipped(remark, LONGEST_REMARK_CHARS))));
    paragraphs.extend(
        (remarks.len() > MOST_REMARKS)
            .then(|| format!("… and {} more", count(remarks.len() - MOST_REMARKS))),
    );

    let wanted = &rows.listed[..rows.listed.len().min(MOST_ROWS)];
    let columns = prose::columns(scene, rows.title(), wanted);
    let mut size: usize = paragraphs.iter().map(String::len).sum();
    let fits = |line: &String| {
        size += line.len() + 1;
        size <= MOST_BYTES
    };
    let lines: Vec<_> = (0..wanted.len())
        .map(|row| row_line(&columns, row))
        .take_while(fits)
        .collect();
    let (open, folded) = lines.split_at(lines.len().min(OPEN_ROWS));
    if !open.is_empty() {
        paragraphs.push(table(&columns, open));
    }
    // A comment that is full would not grow with a higher limit.
    let option = if lines.len() < rows.listed.len() {
        "--format text --limit 0"
    } else {
        "--limit 0"
    };
    let more = rows
        .left_out_of(lines.len())
        .map(|left_out| LeftOut { option, ..left_out }.to_string());
    if folded.is_empty() {
        paragraphs.extend(more);
    } else {
        paragraphs.push(format!(
            "<details><summary>{}</summary>",
            counted(
                folded.len(),
                &format!("more {}", rows.kind().trim_end_matches('s'))
            )
        ));
        paragraphs.push(table(&columns, folded));
        paragraphs.extend(more);
        paragraphs.push("</details>".into());
    }
    paragraphs.join("\n\n") + "\n"
}
