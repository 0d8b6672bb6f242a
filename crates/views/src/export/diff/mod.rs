//! A comparison for a terminal, a pull request or a program.

mod changed;
mod json;
mod prose;

use crate::figures::scene::Scene;
use changed::Changed;
use profscope_model::order::SharedSort;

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

pub(crate) fn differences(scene: &Scene, style: Style, limit: usize) -> Differences {
    let listed = scene
        .functions()
        .filter(|&id| scene.matches.passes(id))
        .map(|id| Changed::of(scene, id));
    let mut changed: Vec<_> = listed
        .filter(|function| function.sizes() != [0.0; 3] || function.note.is_some())
        .collect();
    changed.order_by(|a, b| {
        b.sizes()
            .partial_cmp(&a.sizes())
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let left_out = changed.len().saturating_sub(limit);
    changed.truncate(limit);
    let text = match style {
        Style::Text => prose::text(scene, &changed, left_out),
        Style::Markdown => prose::markdown(scene, &changed, left_out),
        Style::Json => json::write(scene, &changed),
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
