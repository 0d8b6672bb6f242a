//! The figures of a comparison: those of two runs, or the medians of repeated ones.

use super::spread::{Margins, Scatter};
use super::turns::Timing;
use crate::figures::change::Change;
use crate::figures::explanation::{self, Explained};
use crate::figures::scene::Scene;
use crate::selection::operands::Operands;
use crate::texts::overview::unmatched_costs;
use crate::texts::verdict;
use profscope_analysis::Verdict;
use profscope_model::profile::FunctionId;
use std::rc::Rc;

pub(crate) struct Comparison {
    /// How many runs each side has, where either is a folder of them.
    pub run_counts: Option<Operands<usize>>,
    pub verdict: Verdict,
    /// The times of runs without a profiler. If there are any, they have given the verdict.
    pub timing: Option<Timing>,
    pub explained: Rc<Option<Explained>>,
    pub total: Judged,
    /// The total that a limit is checked on. It differs from `total` for heaps, whose largest snapshots may have no
    /// stacks to show.
    pub largest_total: Change,
    /// Whether the total of any run is 0.
    pub has_empty_run: bool,
    pub unassigned: Change,
    pub unmatched: Change,
    /// Every function of either side.
    pub functions: Vec<Changed>,
}

/// A change, and what tells whether it is more than chance.
#[derive(Clone)]
pub(crate) struct Judged {
    pub change: Change,
    /// `None` unless a side has repeated runs.
    pub scatter: Option<Scatter>,
    /// Whether the change is within the spread of repeated runs or, for single runs, within sampling noise.
    pub is_noise: bool,
}

impl Judged {
    /// How far chance can move the change. The margins are 0 for single runs.
    pub fn margins(&self) -> Margins {
        let of_runs = self.scatter.as_ref().map(|scatter| scatter.margins);
        of_runs.unwrap_or_default()
    }
}

/// How one function differs between the sides, or one group of them.
#[derive(Clone)]
pub(crate) struct Changed<Id = FunctionId> {
    pub id: Id,
    pub self_cost: Judged,
    pub inclusive: Judged,
    pub calls: Change,
}

impl Comparison {
    pub fn explained(&self) -> Option<&Explained> {
        self.explained.as_ref().as_ref()
    }

    pub fn of_single_runs(scene: &Scene) -> Self {
        let judged = |change| Judged {
            change,
            scatter: None,
            is_noise: scene.is_noise(change),
        };
        let changed = |id| Changed {
            id,
            self_cost: judged(scene.self_change(id)),
            inclusive: judged(scene.inclusive_change(id)),
            calls: scene.calls_change(id),
        };
        let (operands, graphs) = (&scene.projection.operands, &scene.projection.graphs);
        let explained = explanation::of_scene(scene);
        Self {
            verdict: verdict::of_single_runs(
                scene,
                explained
                    .as_ref()
                    .as_ref()
                    .map(|explained| &explained.explanation),
            ),
            explained,
            run_counts: None,
            timing: None,
            total: Judged {
                is_noise: scene.is_total_noise(),
                ..judged(scene.total_change())
            },
            largest_total: if scene
                .data
                .profiles()
                .any(|profile| profile.capabilities.snapshots)
            {
                Change::between(&operands.map(|_, operand| operand.largest_total(scene.data)))
            } else {
                scene.total_change()
            },
            has_empty_run: scene.graphs().any(|graph| scene.compared_total(graph) == 0),
            unassigned: Change::between(&graphs.map(|_, graph| graph.unassigned())),
            unmatched: Change::between(&unmatched_costs(scene, |_| true)),
            functions: scene.functions().map(changed).collect(),
        }
    }
}

impl<Id> Changed<Id> {
    /// The sort key: the sizes of the changes in self cost, inclusive cost and calls, in that order.
    pub fn sizes(&self) -> [f64; 3] {
        [self.self_cost.change, self.inclusive.change, self.calls]
            .map(|change| change.amount().abs())
    }
}
