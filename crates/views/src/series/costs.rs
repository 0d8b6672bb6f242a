//! What each function costs in each run.

use crate::figures::scene::Scene;
use crate::selection::operands::Operand;
use hashbrown::HashMap;
use profscope_model::profile::{FunctionId, Run, RunId};
use std::rc::Rc;

/// Which cost of a function is meant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum CostKind {
    SelfCost,
    Inclusive,
    /// An own function's self cost with its library calls. It is 0 for any other function.
    WithLibraries,
}

pub(super) struct FunctionCosts {
    pub id: FunctionId,
    self_cost: i64,
    inclusive: i64,
    with_libraries: i64,
}

impl FunctionCosts {
    pub fn get(&self, cost: CostKind) -> i64 {
        match cost {
            CostKind::SelfCost => self.self_cost,
            CostKind::Inclusive => self.inclusive,
            CostKind::WithLibraries => self.with_libraries,
        }
    }
}

pub(super) struct RunCosts {
    pub total: i64,
    /// The time beyond the total in which the program did nothing.
    pub idle: i64,
    /// Whether the run has the event, and lacks no measurements.
    pub is_sound: bool,
    /// The functions that the run has, in the order of their ids.
    pub functions: Vec<FunctionCosts>,
}

impl RunCosts {
    /// `scene` is that of all runs. `on_progress` hears what share of them is done.
    pub fn of_each_run(scene: &Scene, on_progress: &dyn Fn(f32)) -> Vec<Self> {
        let profile = &scene.data.profile;
        let all = Operand {
            parts: (0..profile.parts.len()).collect(),
            ..scene.projection.operands.after.clone()
        };
        let ownership = scene.ownership();
        let of_run = |(done, (operand, run)): (usize, (Operand, &Run))| {
            on_progress(done as f32 / profile.runs.len() as f32);
            let graph = scene.graph_maker().shown(&operand);
            let charges = graph.charges(&ownership.is_own);
            let costs = |id| {
                let node = graph.node(id);
                let self_cost = node.self_cost.unwrap_or(0);
                FunctionCosts {
                    id,
                    self_cost,
                    inclusive: node.inclusive.unwrap_or(self_cost),
                    with_libraries: if ownership.is_own[id.index()] {
                        charges.cost_of(&graph, id)
                    } else {
                        0
                    },
                }
            };
            // A focus narrows the question to what runs within it.
            let unshown = if scene.lens.focus.is_some() {
                graph.unassigned()
            } else {
                0
            };
            Self {
                total: graph.total.saturating_sub(unshown),
                idle: if scene.lens.focus.is_some() {
                    0
                } else {
                    graph.idle
                },
                is_sound: !run.notes.is_incomplete()
                    && operand.selection(scene.data).is_all_recorded(),
                functions: graph.present().map(costs).collect(),
            }
        };
        all.by_run(scene.data)
            .into_iter()
            .zip(&profile.runs)
            .enumerate()
            .map(of_run)
            .collect()
    }

    pub fn of(&self, id: FunctionId) -> Option<&FunctionCosts> {
        let place = self
            .functions
            .binary_search_by_key(&id, |function| function.id)
            .ok()?;
        Some(&self.functions[place])
    }
}

/// For a function that was renamed: all its ids, the latest last.
pub(super) type Renames = HashMap<FunctionId, Vec<FunctionId>>;

/// The costs of all runs, in their order.
#[derive(Clone)]
pub(crate) struct OrderedCosts {
    /// A run's place is its index here.
    pub order: Vec<RunId>,
    /// By the id of a run.
    pub(super) costs: Rc<Vec<RunCosts>>,
    pub(super) renames: Rc<Renames>,
}

impl OrderedCosts {
    pub(super) fn runs(&self) -> impl Iterator<Item = &RunCosts> {
        self.order.iter().map(|run| &self.costs[run.index()])
    }

    pub(super) fn run(&self, place: usize) -> &RunCosts {
        &self.costs[self.order[place].index()]
    }

    pub fn totals(&self) -> Vec<i64> {
        self.runs().map(|run| run.total).collect()
    }

    /// Whether the totals leave out idle time that matters.
    pub fn has_idle_time(&self) -> bool {
        self.runs()
            .any(|run| run.idle > 0 && run.idle >= run.total / 100)
    }

    pub fn name_of_totals(&self) -> &'static str {
        if self.has_idle_time() {
            "In functions"
        } else {
            "Total"
        }
    }

    pub fn idle_at(&self, place: usize) -> i64 {
        self.run(place).idle
    }

    /// The places of the runs that findings may rest on.
    pub fn sound_places(&self) -> Vec<usize> {
        (0..self.order.len())
            .filter(|&place| self.run(place).is_sound)
            .collect()
    }

    /// A function's cost in each run, under whichever name it has there.
    pub fn costs_of(&self, id: FunctionId, cost: CostKind) -> Vec<i64> {
        let ids = self
            .renames
            .get(&id)
            .map_or(std::slice::from_ref(&id), Vec::as_slice);
        let in_run = |run: &RunCosts| {
            ids.iter()
                .find_map(|&id| run.of(id))
                .map_or(0, |function| function.get(cost))
        };
        self.runs().map(in_run).collect()
    }

    /// The functions that have `least_share` of some run, under their latest names, with the costliest first.
    pub fn large_functions(&self, cost: CostKind, least_share: f64) -> Vec<FunctionId> {
        let mut largest = HashMap::<FunctionId, i64>::new();
        for run in self.runs() {
            let least = (least_share * run.total as f64).max(1.0);
            for function in run
                .functions
                .iter()
                .filter(|function| function.get(cost) as f64 >= least)
            {
                let id = self
                    .renames
                    .get(&function.id)
                    .and_then(|ids| ids.last())
                    .unwrap_or(&function.id);
                let known = largest.entry(*id).or_default();
                *known = function.get(cost).max(*known);
            }
        }
        let mut ids: Vec<_> = largest.keys().copied().collect();
        ids.sort_by_key(|id| (std::cmp::Reverse(largest[id]), *id));
        ids
    }
}
