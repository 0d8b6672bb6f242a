//! A comparison for people: its verdict and warnings, and then a table.

use super::changed::Changed;
use crate::base::numbers::{Scale, count, printable};
use crate::export::aligned::{self, Align, TextColumn};
use crate::figures::scene::Scene;
use crate::files::labels::Labels;
use crate::texts::overview::notices;
use crate::texts::summary::{subject, warnings};
use crate::texts::verdict::verdict;

const COLUMNS: usize = 8;
const TITLES: [&str; COLUMNS] = [
    "Self before",
    "Self after",
    "Δ self",
    "Ratio",
    "Δ inclusive",
    "Δ calls",
    "Note",
    "Function",
];
const MARKDOWN_ALIGNMENTS: [&str; COLUMNS] =
    ["---:", "---:", "---:", "---:", "---:", "---:", "---", "---"];

pub(super) fn text(scene: &Scene, changed: &[Changed], left_out: usize) -> String {
    let rows = rows(scene, changed, printable);
    let column = |(index, title): (usize, &&str)| TextColumn {
        align: if index + 1 == COLUMNS {
            Align::Left
        } else {
            Align::Right
        },
        title: title.to_string(),
        cells: rows.iter().map(|row| row[index].clone()).collect(),
    };
    let table = (!rows.is_empty())
        .then(|| aligned::lines(&TITLES.iter().enumerate().map(column).collect::<Vec<_>>()));
    document(
        sentences(scene).map(|sentence| printable(&sentence)),
        table,
        left_out,
    )
}

pub(super) fn markdown(scene: &Scene, changed: &[Changed], left_out: usize) -> String {
    let head = [TITLES, MARKDOWN_ALIGNMENTS].map(|row| row.map(String::from));
    let lines = head
        .into_iter()
        .chain(rows(scene, changed, escaped))
        .map(|row| format!("| {} |\n", row.join(" | ")));
    let table = (!changed.is_empty()).then(|| lines.collect());
    document(
        sentences(scene).map(|sentence| escaped(&sentence)),
        table,
        left_out,
    )
}

fn document(
    sentences: impl Iterator<Item = String>,
    table: Option<String>,
    left_out: usize,
) -> String {
    let mut paragraphs: Vec<_> = sentences
        .map(|sentence| sentence + "\n")
        .chain(table)
        .collect();
    if left_out > 0 {
        paragraphs.push(format!("… and {} more\n", count(left_out)));
    }
    paragraphs.join("\n")
}

fn sentences(scene: &Scene) -> impl Iterator<Item = String> {
    let verdict = verdict(scene).map(|verdict| format!("{}: {verdict}", subject(scene)));
    let warnings = warnings(scene.data, &scene.projection.runs)
        .into_iter()
        .map(|warning| warning.text);
    verdict.into_iter().chain(warnings).chain(notices(scene))
}

/// `make_safe` is applied to what comes from the profile.
fn rows(
    scene: &Scene,
    changed: &[Changed],
    make_safe: fn(&str) -> String,
) -> Vec<[String; COLUMNS]> {
    let (labels, scale) = (
        scene.labels(changed.iter().map(|function| function.id)),
        &scene.scale,
    );
    let row = |function: &Changed| {
        let Changed {
            self_cost,
            inclusive,
            calls,
            note,
            ..
        } = function;
        let side = |cost: Option<i64>| {
            cost.map_or_else(String::new, |cost| {
                format!("{}{}", self_cost.mark(), scale.in_full(cost))
            })
        };
        [
            side(self_cost.before),
            side(self_cost.after),
            self_cost.short(scale),
            self_cost.short_ratio(),
            inclusive.short(scale),
            calls.short(&Scale::CALLS),
            note.unwrap_or_default().into(),
            make_safe(&name_and_place(scene, &labels, function)),
        ]
    };
    changed.iter().map(row).collect()
}

fn name_and_place(scene: &Scene, labels: &Labels, function: &Changed) -> String {
    let label = labels.of(function.id);
    format!("{label}  {}", scene.place_beside(function.id, label))
        .trim_end()
        .into()
}

/// Escapes whatever could start markup, a link or a mention.
fn escaped(text: &str) -> String {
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
