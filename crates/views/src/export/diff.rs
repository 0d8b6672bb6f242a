//! A comparison for a terminal, a pull request or a program.

use super::decimal;
use super::json::{array, object, or_null, string, unit_name, warning_fields};
use crate::change::Change;
use crate::figures::Scale;
use crate::overview::{notices, unmatched_costs, verdict};
use crate::printable;
use crate::runs::Side;
use crate::scene::Scene;
use crate::summary::{event_title, warnings};
use profscope_core::analysis::Accuracy;
use profscope_core::order::Order;
use profscope_core::profile::FunctionId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
    Json,
}

pub struct Differences {
    pub text: String,
    /// In the same unit. Those of heaps are of their largest snapshots.
    pub total_before: i64,
    pub total_after: i64,
    /// One of the runs lacks measurements, so the totals prove nothing.
    pub is_incomplete: bool,
}

const TITLES: [&str; 8] = [
    "Self before",
    "Self after",
    "Δ self",
    "Ratio",
    "Δ inclusive",
    "Δ calls",
    "Note",
    "Function",
];

fn changes(scene: &Scene, id: FunctionId) -> [Change; 3] {
    [
        scene.self_change(id),
        scene.inclusive_change(id),
        scene.calls_change(id),
    ]
}

fn state(scene: &Scene, id: FunctionId) -> Option<&'static str> {
    match scene.before?.node(id).present {
        false => Some("new"),
        true if !scene.graph.node(id).present => Some("gone"),
        true => scene.is_noise(scene.self_change(id)).then_some("noise"),
    }
}

pub(crate) fn differences(scene: &Scene, style: Style, limit: usize) -> Differences {
    let sizes = |id| changes(scene, id).map(|change| change.amount().abs());
    let listed = scene
        .functions()
        .filter(|&id| scene.matches.passes(id))
        .map(|id| (sizes(id), id));
    let mut changed: Vec<_> = listed
        .filter(|&(sizes, id)| sizes != [0.0; 3] || state(scene, id).is_some())
        .collect();
    changed.order_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
    let left_out = changed.len().saturating_sub(limit);
    let changed: Vec<_> = changed.into_iter().take(limit).map(|(_, id)| id).collect();
    let text = match style {
        Style::Json => json(scene, &changed),
        _ => prose(scene, &changed, left_out, style == Style::Markdown),
    };
    let totals = scene
        .projection
        .runs
        .map(|_, run| run.largest_total(scene.data));
    Differences {
        text,
        total_before: totals.before.unwrap_or(0),
        total_after: totals.after,
        is_incomplete: scene.data.is_incomplete(),
    }
}

fn prose(scene: &Scene, changed: &[FunctionId], left_out: usize, is_markdown: bool) -> String {
    let safe = |text: &str| {
        if is_markdown {
            markdown(text)
        } else {
            printable(text)
        }
    };
    let (labels, scale) = (scene.labels(changed.iter().copied()), &scene.scale);
    let title = event_title(scene.event());
    let warnings = warnings(scene.data, &scene.projection.runs)
        .into_iter()
        .map(|warning| warning.text);
    let verdict = verdict(scene).map(|verdict| format!("{title}: {verdict}"));
    let sentences = verdict.into_iter().chain(warnings).chain(notices(scene));
    let mut text: String = sentences.map(|sentence| safe(&sentence) + "\n\n").collect();
    let row = |&id: &FunctionId| {
        let [self_cost, inclusive, calls] = changes(scene, id);
        let side = |cost: Option<i64>| {
            cost.map_or_else(String::new, |cost| {
                format!("{}{}", self_cost.mark(), scale.in_full(cost))
            })
        };
        let (label, place) = (labels.of(id), scene.data.place(id));
        let name = format!(
            "{label}  {}",
            if label.detail.contains(place) {
                ""
            } else {
                place
            }
        );
        let note = state(scene, id).unwrap_or("").into();
        [
            side(self_cost.before),
            side(self_cost.after),
            self_cost.short(scale),
            self_cost.short_ratio(),
            inclusive.short(scale),
            calls.short(&Scale::CALLS),
            note,
            safe(name.trim_end()),
        ]
    };
    let mut rows: Vec<_> = [TITLES.map(String::from)]
        .into_iter()
        .chain(changed.iter().map(row))
        .collect();
    if changed.is_empty() {
        return text.trim_end().to_owned() + "\n";
    }
    let widths: Vec<_> = (0..TITLES.len() - 1)
        .map(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        })
        .collect();
    if is_markdown {
        rows.insert(
            1,
            std::array::from_fn(|column| {
                if column < TITLES.len() - 2 {
                    "---:"
                } else {
                    "---"
                }
                .into()
            }),
        );
    }
    for row in rows {
        let padded: Vec<_> = row
            .iter()
            .zip(widths.iter().chain([&0]))
            .map(|(cell, &width)| format!("{cell:>width$}"))
            .collect();
        text += &if is_markdown {
            format!("| {} |\n", row.join(" | "))
        } else {
            padded.join("  ") + "\n"
        };
    }
    if left_out > 0 {
        text += &format!("\n… and {} more\n", crate::figures::count(left_out));
    }
    text
}

/// Escapes whatever could start markup, a link or a mention.
fn markdown(text: &str) -> String {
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

fn json(scene: &Scene, changed: &[FunctionId]) -> String {
    let event = scene.event();
    let pair = |change: Change, decimals| {
        let number = |cost: Option<i64>| or_null(cost.map(|cost| decimal(cost, decimals)));
        let ratio = or_null(change.absolute().ratio());
        object(&[
            ("before", number(change.before)),
            ("after", number(change.after)),
            ("difference", number(change.difference())),
            ("ratio", ratio),
        ])
    };
    let costs = |[before, after]: [i64; 2]| {
        pair(
            Change {
                before: Some(before),
                after: Some(after),
                ..Change::default()
            },
            event.decimals,
        )
    };
    let function = |&id: &FunctionId| {
        let ([self_cost, inclusive, calls], function) =
            (changes(scene, id), scene.data.function(id));
        let path = |id| {
            or_null(
                Some(scene.data.path(id))
                    .filter(|path| !path.is_empty())
                    .map(string),
            )
        };
        let mut fields = vec![
            ("name", string(&scene.written_name(id))),
            ("file", path(function.file)),
            ("object", path(function.object)),
            ("note", or_null(state(scene, id).map(string))),
            ("self", pair(self_cost, event.decimals)),
            ("inclusive", pair(inclusive, event.decimals)),
            ("calls", pair(calls, 0)),
        ];
        let figures = [
            ("self_is", self_cost),
            ("inclusive_is", inclusive),
            ("calls_is", calls),
        ];
        let estimates = figures
            .into_iter()
            .filter(|(_, change)| change.accuracy != Accuracy::Exact);
        fields.extend(estimates.map(|(key, _)| (key, string("estimate"))));
        object(&fields)
    };
    let warnings = scene.projection.runs.iter().flat_map(|(side, run)| {
        let run_field = (
            "run",
            string(if side == Side::Before {
                "before"
            } else {
                "after"
            }),
        );
        let of_run = run.profile(scene.data).notes.warnings.iter();
        of_run.map(move |warning| {
            object(&[vec![run_field.clone()], warning_fields(warning)].concat())
        })
    });
    let (before, after) = (scene.before.unwrap_or(scene.graph), scene.graph);
    object(&[
        ("event", string(&event.name)),
        ("unit", string(&unit_name(event.unit))),
        ("total", costs([before.total, after.total])),
        (
            "unassigned",
            costs([before.unassigned(), after.unassigned()]),
        ),
        (
            "unmatched",
            costs(unmatched_costs(scene, |_| true).unwrap_or_default()),
        ),
        ("functions", array(changed.iter().map(function))),
        ("warnings", array(warnings)),
    ]) + "\n"
}
