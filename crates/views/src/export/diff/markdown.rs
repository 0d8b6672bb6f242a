//! A comparison as a comment on a pull request: the verdict, its causes and a few rows, with the rest folded away.

use super::prose;
use crate::base::numbers::{clipped, counted};
use crate::compare::comparison::Comparison;
use crate::compare::gate::Judgement;
use crate::compare::words;
use crate::export::document::and_more;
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
    rows: usize,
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
    paragraphs
        .extend((remarks.len() > MOST_REMARKS).then(|| and_more(remarks.len() - MOST_REMARKS)));

    let listed = comparison.listed(scene);
    let wanted = &listed[..listed.len().min(rows).min(MOST_ROWS)];
    let columns = prose::columns(scene, wanted);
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
    let more = (lines.len() < listed.len()).then(|| and_more(listed.len() - lines.len()));
    if folded.is_empty() {
        paragraphs.extend(more);
    } else {
        paragraphs.push(format!(
            "<details><summary>{}</summary>",
            counted(folded.len(), "more function")
        ));
        paragraphs.push(table(&columns, folded));
        paragraphs.extend(more);
        paragraphs.push("</details>".into());
    }
    paragraphs.join("\n\n") + "\n"
}
