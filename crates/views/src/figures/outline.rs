//! Where a run's cost divides. The call graph and the findings are both drawn from this.
//!
//! Take the call tree and keep only what is prominent enough. What remains is a few stretches in which each function
//! has one callee, and the forks between them. Each stretch is a phase, and one of its functions stands for all of it.
//! If `main` calls `load` (60%) and `save` (35%), and `load` only calls `read`, which only calls `parse`, then the
//! phases are `main`, `load` and `save`. Asking for less prominence adds forks, and so phases.

use crate::base::memo::MemoKey;
use crate::figures::change::Change;
use crate::figures::forest::{CallNode, Forest};
use crate::figures::scene::Scene;
use crate::files::roles::Role;
use profscope_analysis::{Direction, Recursion};
use profscope_model::profile::FunctionId;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// The tree is grown down to this weight, and to no more steps than this, the heaviest first.
const LEAST_WEIGHT: f64 = 0.01;
const MOST_STEPS: usize = 3000;
/// A function can stand for a phase only if it has at least this share of the phase's cost.
const LEAST_SHARE_OF_PHASE: f64 = 0.8;
/// The phase must also hold this share of the function's cost. That rules out a helper such as `forEach`, which runs
/// everywhere.
const LEAST_SHARE_OF_FUNCTION: f64 = 0.55;
/// Rows are scarce in a graph, and the first division says most. So below each fork whose second branch weighs at least
/// `LARGE_FORK`, prominence is multiplied by `FADING_PER_FORK`.
const LARGE_FORK: f64 = 0.08;
const FADING_PER_FORK: f64 = 0.75;
/// In a comparison, a weight is the change plus this share of the cost, so that unchanged code shows as context.
const WEIGHT_OF_UNCHANGED: f64 = 0.1;

/// One function on one path of the call tree.
struct Step {
    function: FunctionId,
    /// The step's [`weight_of`], as a share of the weight of all roots.
    weight: f64,
    /// Its weight, faded by the forks above it.
    prominence: f64,
    /// The heaviest first.
    children: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Outline {
    steps: Vec<Step>,
    /// The heaviest first.
    roots: Vec<usize>,
    /// The weight of all roots, before it is made a share.
    whole: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Phase {
    pub function: FunctionId,
    pub weight: f64,
    /// Most of the function's inclusive cost lies in this phase, so its figure can be given for the phase.
    pub is_distinct: bool,
    /// The step at which it forks or ends.
    last: usize,
}

/// How much a cost matters; in a comparison, how much its change does.
pub(crate) fn weight_of(scene: &Scene, cost: Change) -> f64 {
    let size = cost.after.max(cost.before).unwrap_or(0).max(0) as f64;
    if scene.before.is_some() {
        WEIGHT_OF_UNCHANGED * size + cost.amount().abs()
    } else {
        size
    }
}

#[derive(PartialEq)]
struct OutlineKey {
    shares: bool,
}

impl MemoKey for OutlineKey {
    type Value = Outline;
}

impl Outline {
    pub fn of_scene(scene: &Scene) -> Rc<Self> {
        scene.projection.memos.get(
            OutlineKey {
                shares: scene.lens.shares,
            },
            || Self::new(scene),
        )
    }

    fn new(scene: &Scene) -> Self {
        let Some(forest) = Forest::with_recursion(scene, Direction::TopDown, Recursion::Collapsed)
        else {
            return Self::default();
        };
        let roots = forest.children(None);
        let whole = roots
            .iter()
            .map(|root| weight_of(scene, root.change(scene)))
            .sum();
        let (mut outline, mut call_nodes) = (
            Self {
                whole,
                ..Self::default()
            },
            Vec::new(),
        );
        outline.roots = outline.add(scene, roots, &mut call_nodes);
        let by_weight = |outline: &Self, step: usize| (outline.steps[step].weight.to_bits(), step);
        let mut waiting: BinaryHeap<_> = outline
            .roots
            .iter()
            .map(|&root| by_weight(&outline, root))
            .collect();
        while let Some((_, step)) = waiting.pop().filter(|_| outline.steps.len() < MOST_STEPS) {
            let children = outline.add(
                scene,
                forest.children(Some(&call_nodes[step])),
                &mut call_nodes,
            );
            waiting.extend(children.iter().map(|&child| by_weight(&outline, child)));
            outline.steps[step].children = children;
        }
        // Children have higher indices than their parent, so this visits them first.
        for step in (0..outline.steps.len()).rev() {
            outline.join_rounds_of_cycle(scene, step);
        }
        outline.fade();
        outline
    }

    /// The steps from `first` on that hold nearly all of its weight.
    fn trunk(&self, first: usize) -> impl Iterator<Item = &Step> {
        let least = LEAST_SHARE_OF_PHASE * self.steps[first].weight;
        let steps = std::iter::successors(Some(&self.steps[first]), |step| {
            Some(&self.steps[*step.children.first()?])
        });
        steps.take_while(move |step| step.weight >= least)
    }

    /// Members of one cycle that lead on to the same function are no fork: a work-stealing pool, say, reaches the same
    /// work by several ways round. The heaviest of them takes the weight of the others.
    fn join_rounds_of_cycle(&mut self, scene: &Scene, parent: usize) {
        let mut kept: Vec<usize> = Vec::new();
        for child in std::mem::take(&mut self.steps[parent].children) {
            let cycle = |step: usize| scene.node(self.steps[step].function).cycle;
            let meet = |other: usize| {
                let functions: hashbrown::HashSet<_> =
                    self.trunk(other).map(|step| step.function).collect();
                self.trunk(child)
                    .any(|step| functions.contains(&step.function))
            };
            match kept.iter().copied().find(|&other| {
                cycle(child).is_some() && cycle(other) == cycle(child) && meet(other)
            }) {
                Some(other) => self.multiply(
                    other,
                    1.0 + self.steps[child].weight / self.steps[other].weight,
                ),
                None => kept.push(child),
            }
        }
        kept.sort_by(|&a, &b| self.steps[b].weight.total_cmp(&self.steps[a].weight));
        self.steps[parent].children = kept;
    }

    /// Scales the weight of a step and of all below it.
    fn multiply(&mut self, top: usize, factor: f64) {
        let mut waiting = vec![top];
        while let Some(step) = waiting.pop() {
            self.steps[step].weight *= factor;
            waiting.extend(&self.steps[step].children);
        }
    }

    /// The branches of a fork are as prominent as the fork. Only what lies within them fades.
    fn fade(&mut self) {
        struct Visit {
            step: usize,
            factor: f64,
            factor_within: f64,
        }
        let mut waiting: Vec<_> = self
            .roots
            .iter()
            .map(|&step| Visit {
                step,
                factor: 1.0,
                factor_within: 1.0,
            })
            .collect();
        while let Some(Visit {
            step,
            factor,
            factor_within,
        }) = waiting.pop()
        {
            self.steps[step].prominence = self.steps[step].weight * factor;
            let children = &self.steps[step].children;
            let is_large_fork = children
                .get(1)
                .is_some_and(|&lesser| self.steps[lesser].weight >= LARGE_FORK);
            let faded = if is_large_fork {
                factor_within * FADING_PER_FORK
            } else {
                factor_within
            };
            waiting.extend(children.iter().map(|&step| Visit {
                step,
                factor: factor_within,
                factor_within: faded,
            }));
        }
    }

    /// Makes steps of the siblings that weigh enough, and gives them with the heaviest first.
    fn add(
        &mut self,
        scene: &Scene,
        siblings: Vec<CallNode>,
        call_nodes: &mut Vec<CallNode>,
    ) -> Vec<usize> {
        let mut added = Vec::new();
        for call_node in siblings {
            let weight = self.share(weight_of(scene, call_node.change(scene)));
            if weight >= LEAST_WEIGHT {
                added.insert(
                    added.partition_point(|&other: &usize| self.steps[other].weight >= weight),
                    self.steps.len(),
                );
                self.steps.push(Step {
                    function: call_node.function,
                    weight,
                    prominence: weight,
                    children: Vec::new(),
                });
                call_nodes.push(call_node);
            }
        }
        added
    }

    /// Whether there is no outline, as in a file whose calls have no costs.
    pub fn is_empty(&self) -> bool {
        self.whole == 0.0
    }

    /// Converts a result of [`weight_of`] to a share of the whole, which is how the phases are weighed.
    pub fn share(&self, weight: f64) -> f64 {
        if self.whole > 0.0 {
            weight / self.whole
        } else {
            0.0
        }
    }

    /// The thresholds for [`Self::phases`]: lowering `least_prominence` to any of these values adds a phase.
    pub fn fork_prominences(&self) -> Vec<f64> {
        let (mut found, mut waiting) = (Vec::new(), self.roots.clone());
        found.extend(self.roots.iter().map(|&root| self.steps[root].prominence));
        while let Some(step) = waiting.pop() {
            let children = &self.steps[step].children;
            found.extend(
                children
                    .iter()
                    .skip(1)
                    .map(|&child| self.steps[child].prominence),
            );
            waiting.extend(children);
        }
        found
    }

    /// The phases that `parent` divides into, or those at the top. The heaviest is first.
    pub fn phases(
        &self,
        scene: &Scene,
        parent: Option<&Phase>,
        least_prominence: f64,
    ) -> Vec<Phase> {
        let firsts = parent.map_or(&self.roots, |parent| &self.steps[parent.last].children);
        self.prominent(firsts, least_prominence)
            .iter()
            .map(|&first| self.phase(scene, first, least_prominence))
            .collect()
    }

    fn prominent<'a>(&self, siblings: &'a [usize], least: f64) -> &'a [usize] {
        &siblings[..siblings.partition_point(|&step| self.steps[step].prominence >= least)]
    }

    fn phase(&self, scene: &Scene, first: usize, least_prominence: f64) -> Phase {
        let only_child =
            |&step: &usize| match self.prominent(&self.steps[step].children, least_prominence) {
                [only] => Some(*only),
                _ => None,
            };
        let stretch: Vec<_> = std::iter::successors(Some(first), only_child).collect();
        let last = stretch[stretch.len() - 1];
        let forks = !self
            .prominent(&self.steps[last].children, least_prominence)
            .is_empty();
        let candidates: Vec<_> = self
            .trunk(first)
            .take(if forks { stretch.len() } else { usize::MAX })
            .collect();
        let is_distinct = |step: &Step| {
            step.weight
                >= LEAST_SHARE_OF_FUNCTION
                    * self.share(weight_of(scene, scene.inclusive_change(step.function)))
        };
        let packages = scene.data.packages();
        let is_of_program = |step: &Step| packages.is_program(step.function) && is_distinct(step);
        // A Rust program has two `main`s: the C one that starts it, and its own. The inner one stands for the phase.
        let main = candidates
            .iter()
            .rfind(|step| packages.role(step.function) == Role::Main && is_distinct(step));
        let step = main
            .or_else(|| {
                candidates
                    .iter()
                    .find(|step| is_of_program(step) && !scene.is_anonymous(step.function))
            })
            .or_else(|| candidates.iter().find(|step| is_of_program(step)))
            .or_else(|| candidates.iter().find(|step| is_distinct(step)))
            .map_or(&self.steps[first], |step| step);
        Phase {
            function: step.function,
            weight: self.steps[first].weight,
            is_distinct: is_distinct(step),
            last,
        }
    }
}
