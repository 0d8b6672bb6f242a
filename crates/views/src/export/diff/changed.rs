//! A row of a comparison.

use crate::figures::change::Change;
use crate::figures::scene::{RunState, Scene};
use profscope_model::profile::FunctionId;

/// How one function differs between the runs.
pub(super) struct Changed {
    pub id: FunctionId,
    pub self_cost: Change,
    pub inclusive: Change,
    pub calls: Change,
    /// "new", "gone" or "noise".
    pub note: Option<&'static str>,
}

impl Changed {
    pub fn of(scene: &Scene, id: FunctionId) -> Self {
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
    pub fn sizes(&self) -> [f64; 3] {
        [self.self_cost, self.inclusive, self.calls].map(|change| change.amount().abs())
    }
}
