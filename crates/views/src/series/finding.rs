//! One finding about a series.

use super::history::History;
use crate::figures::scene::Scene;
use crate::selection::transforms::Amount;
use crate::texts::findings::{Item, finished};
use profscope_model::profile::{Event, FunctionId};
use profscope_protocol::{Finding, RunChoice};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Step,
    Drift,
    /// Memory that keeps growing.
    Leak,
    /// A run that costs far more than the usual one.
    Outlier,
    /// A cost that grows faster than the input.
    Superlinear,
}

/// It is worked out in a scene of some runs, and keeps what outlasts that scene.
pub(crate) struct SeriesFinding {
    pub kind: Kind,
    pub finding: Finding,
    /// Its id in the series.
    pub function: Option<FunctionId>,
    /// The path of a file, and a line in it.
    pub line: Option<(String, u32)>,
    /// A change in `event`, which for a comparison may be another than that of the bars.
    pub amount: Option<Amount>,
    pub event: Event,
}

impl SeriesFinding {
    /// `scene` compares the `runs`.
    pub(super) fn of_items(
        history: &History,
        scene: &Scene,
        kind: Kind,
        runs: RunChoice,
        items: &[Item],
    ) -> Vec<Self> {
        let keep = |(item, finding): (&Item, Finding)| Self {
            kind,
            finding: Finding {
                runs: Some(runs),
                ..finding
            },
            function: item.function.and_then(|id| history.function_of(scene, id)),
            line: item
                .place
                .filter(|place| place.line > 0)
                .map(|place| (scene.data.path(place.file).into(), place.line)),
            amount: item.amount,
            event: scene.event().clone(),
        };
        items.iter().zip(finished(scene, items)).map(keep).collect()
    }

    pub(super) fn size(&self) -> u64 {
        self.amount.map_or(0, |amount| amount.cost.unsigned_abs())
    }
}
