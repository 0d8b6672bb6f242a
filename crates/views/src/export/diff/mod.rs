//! A comparison for a terminal, a pull request or a program.

mod json;
mod prose;

use crate::figures::change::Change;
use crate::figures::scene::{RunState, Scene};
use profscope_model::profile::FunctionId;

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

/// How one function differs between the runs.
struct Changed {
    id: FunctionId,
    self_cost: Change,
    inclusive: Change,
    calls: Change,
    /// "new", "gone" or "noise".
    note: Option<&'static str>,
}

impl Changed {
    fn of(scene: &Scene, id: FunctionId) -> Self {
        let self_cost = scene.self_change(id);
        let note = scene
            .run_state(id)
            .map(RunState::word)
            .or(scene.is_noise(self_cost).then_some("noise"));
        Self {
            id,
            self_cost,
            inclusive: scene.inclusive_change(id),
            calls: scene.calls_change(id),
            note,
        }
    }

    /// What the list is sorted by, the most telling first.
    fn sizes(&self) -> [f64; 3] {
        [self.self_cost, self.inclusive, self.calls].map(|change| change.amount().abs())
    }
}

pub(crate) fn differences(scene: &Scene, style: Style, limit: usize) -> Differences {
    let listed = scene
        .functions()
        .filter(|&id| scene.matches.passes(id))
        .map(|id| Changed::of(scene, id));
    let mut changed: Vec<_> = listed
        .filter(|function| function.sizes() != [0.0; 3] || function.note.is_some())
        .collect();
    changed.sort_by(|a, b| {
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
