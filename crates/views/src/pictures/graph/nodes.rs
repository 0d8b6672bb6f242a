//! Which functions a call graph shows. They come in levels, from the few that matter most to more and more, and the
//! graph takes the last level that fits its pane.

use crate::figures::outline::{Outline, Phase, weight_of};
use crate::figures::scene::{Neighbour, NeighbourCalls, Scene, largest};
use crate::selection::operands::Pair;
use profscope_analysis::{Call, Graph};
use profscope_model::profile::FunctionId;
use std::rc::Rc;

pub(super) const MOST_NODES: usize = 200;
/// Where cost ends is worth this much more than where it divides: that is the code to change.
const WORTH_OF_SELF_COST: f64 = 1.5;
/// A function whose self cost weighs less than this does not count as a place where cost ends.
const LEAST_WEIGHT: f64 = 0.01;
/// In a profile of no more functions than this, even those without a cost are shown.
const SMALL_PROFILE: usize = 20;
const LONGEST_WAY_UP: usize = 200;

/// The functions of one graph, the most important first.
#[derive(Default, Clone)]
pub(super) struct Chosen {
    pub ids: Vec<FunctionId>,
}

impl Chosen {
    pub fn add(&mut self, ids: impl IntoIterator<Item = FunctionId>) {
        for id in ids {
            if !self.ids.contains(&id) {
                self.ids.push(id);
            }
        }
    }
}

pub(super) struct Levels<'a> {
    scene: &'a Scene<'a>,
    outline: Rc<Outline>,
    /// One threshold for each of the first levels, falling. A level has the phases and the ends of at least its weight.
    least_weights: Vec<f64>,
    /// The functions of most self cost, with their weights.
    ends: Vec<(f64, FunctionId)>,
    /// After the levels of `least_weights`, each further level adds one of these functions.
    others: Vec<FunctionId>,
    /// How many of `others` may be shown before the user asks for more.
    unasked: usize,
}

impl<'a> Levels<'a> {
    /// Where the cost divides, and where it ends.
    pub fn overview(scene: &'a Scene<'a>) -> Self {
        let outline = Outline::of_scene(scene);
        let end = |&id: &FunctionId| {
            (
                WORTH_OF_SELF_COST * outline.share(weight_of(scene, scene.self_change(id))),
                id,
            )
        };
        let mut ends: Vec<_> = scene
            .leaders()
            .iter()
            .map(end)
            .filter(|&(weight, _)| weight >= LEAST_WEIGHT)
            .collect();
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut least_weights: Vec<_> = outline
            .fork_prominences()
            .into_iter()
            .chain(ends.iter().map(|end| end.0))
            .collect();
        least_weights.sort_by(|a, b| b.total_cmp(a));
        least_weights.dedup();
        let mut levels = Self {
            scene,
            outline,
            least_weights,
            ends,
            others: Vec::new(),
            unasked: 0,
        };
        let is_small = scene.functions().len() <= SMALL_PROFILE;
        if levels.outline.is_empty() {
            levels.others = by_size(scene)
                .into_iter()
                .filter(|&id| !is_hook(scene, id))
                .collect();
            levels.unasked = levels.others.len();
        } else if is_small {
            let says_something = |&id: &FunctionId| {
                scene.data.packages().is_program(id) && !only_passes_on(scene, id)
            };
            levels.others = by_size(scene).into_iter().filter(says_something).collect();
            levels.unasked = levels.others.len();
        }
        levels
    }

    /// Appends the remaining functions, the largest first, for when the user asks for more.
    pub fn with_all_others(mut self) -> Self {
        let mut others = Chosen { ids: self.others };
        others.add(by_size(self.scene));
        self.others = others.ids;
        self
    }

    /// Spreads out from `centre` along the heaviest calls: up through callers, and down through callees.
    pub fn around(scene: &'a Scene<'a>, centre: FunctionId, most: usize) -> Self {
        const FADING_PER_STEP: f64 = 0.25;
        struct Lead {
            weight: f64,
            function: FunctionId,
            kind: Neighbour,
            nearness: f64,
        }
        let start = |kind| Lead {
            weight: f64::MAX,
            function: centre,
            kind,
            nearness: 1.0,
        };
        let (mut chosen, mut leads) = (
            Chosen::default(),
            vec![start(Neighbour::Caller), start(Neighbour::Callee)],
        );
        while chosen.ids.len() < most
            && let Some(best) =
                (0..leads.len()).max_by(|&a, &b| leads[a].weight.total_cmp(&leads[b].weight))
        {
            let Lead {
                function,
                kind,
                nearness,
                ..
            } = leads.swap_remove(best);
            if function != centre && chosen.ids.contains(&function) {
                continue;
            }
            chosen.add([function]);
            let mut neighbours = scene.neighbours(function, kind);
            neighbours.retain(|other| other.function != centre);
            neighbours.sort_by(|a, b| {
                call_weight(scene, &b.calls).total_cmp(&call_weight(scene, &a.calls))
            });
            leads.extend(
                neighbours
                    .iter()
                    .take(most)
                    .map(|NeighbourCalls { function, calls }| Lead {
                        weight: call_weight(scene, calls) * nearness,
                        function: *function,
                        kind,
                        nearness: nearness * FADING_PER_STEP,
                    }),
            );
        }
        let (outline, unasked) = (Rc::default(), chosen.ids.len());
        Self {
            scene,
            outline,
            least_weights: Vec::new(),
            ends: Vec::new(),
            others: chosen.ids,
            unasked,
        }
    }

    /// How many levels there are to choose from by the size of the pane.
    pub fn unasked_count(&self) -> usize {
        self.least_weights.len() + self.unasked
    }

    pub fn count(&self) -> usize {
        self.least_weights.len() + self.others.len()
    }

    /// The functions of a level, and the phases at the top among them. Levels count from 0.
    pub fn functions(&self, level: usize) -> (Chosen, Vec<FunctionId>) {
        let (mut chosen, mut tops) = (Chosen::default(), Vec::new());
        if let Some(&least_weight) = self.least_weights.get(level).or(self.least_weights.last()) {
            let mut phases: Vec<Phase> = self.outline.phases(self.scene, None, least_weight);
            tops.extend(phases.iter().map(|phase| phase.function));
            let mut next = 0;
            while let Some(&phase) = phases.get(next).filter(|_| next < MOST_NODES) {
                phases.extend(self.outline.phases(self.scene, Some(&phase), least_weight));
                next += 1;
            }
            chosen.add(phases.iter().map(|phase| phase.function));
            chosen.add(
                self.ends
                    .iter()
                    .take_while(|end| end.0 >= least_weight)
                    .map(|end| end.1),
            );
        }
        for &id in self
            .others
            .iter()
            .take((level + 1).saturating_sub(self.least_weights.len()))
        {
            chosen.add([id]);
            // A loop report gives no cost for functions, so a loop's function is added here. Otherwise the loop would
            // have no caller.
            if self.scene.terms(id).iterates {
                chosen.add(
                    way_up(self.scene, id)
                        .into_iter()
                        .take_while(|&id| self.scene.node(id).inclusive.is_none())
                        .take(1),
                );
            }
        }
        chosen.ids.truncate(MOST_NODES);
        (chosen, tops)
    }
}

/// The largest functions, by inclusive cost, or by calls where nothing has a cost.
fn by_size(scene: &Scene) -> Vec<FunctionId> {
    let size = |id| {
        let cost = weight_of(scene, scene.inclusive_change(id))
            .max(weight_of(scene, scene.self_change(id)));
        ((cost, scene.node(id).calls), id)
    };
    largest(scene.functions().map(size), MOST_NODES)
}

/// Whether this is one of the hooks that `-finstrument-functions` calls from every function.
fn is_hook(scene: &Scene, id: FunctionId) -> bool {
    scene.node(id).self_cost.is_none() && scene.data.raw_name(id).starts_with("__cyg_profile_func_")
}

fn only_passes_on(scene: &Scene, id: FunctionId) -> bool {
    let is_idle = scene.scale.share(weight_of(scene, scene.self_change(id))) < LEAST_WEIGHT;
    let calls_one = |graph: &Graph| graph.callees(id).filter(|call| call.callee != id).count() == 1;
    is_idle && scene.graphs().any(calls_one)
}

/// The share of the total that a call carries, in the operand where that is larger. The number of calls breaks ties.
pub(super) fn call_weight(scene: &Scene, calls: &Pair<Call>) -> f64 {
    /// Small enough that the count only decides between equal costs.
    const WEIGHT_OF_CALL: f64 = 1e-15;
    let weight = |call: &Call| {
        scene.scale.share(call.cost.unwrap_or(0) as f64).abs()
            + (1 + call.count.unwrap_or(0).max(0) as u64) as f64 * WEIGHT_OF_CALL
    };
    calls.values().map(weight).fold(0.0, f64::max)
}

/// The heaviest callers from `id` up to a root, the nearest first.
pub(super) fn way_up(scene: &Scene, id: FunctionId) -> Vec<FunctionId> {
    let mut way = Vec::new();
    while way.len() < LONGEST_WAY_UP {
        let callers = scene
            .neighbours(way.last().copied().unwrap_or(id), Neighbour::Caller)
            .into_iter();
        let callers =
            callers.filter(|caller| caller.function != id && !way.contains(&caller.function));
        match callers
            .max_by(|a, b| call_weight(scene, &a.calls).total_cmp(&call_weight(scene, &b.calls)))
        {
            Some(caller) => way.push(caller.function),
            None => break,
        }
    }
    way
}
