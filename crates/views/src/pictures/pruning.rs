//! Which functions and calls a call graph shows.

use crate::scene::Scene;
use hashbrown::{HashMap, HashSet};
use profscope_core::analysis::Link;
use profscope_core::names;
use profscope_core::order::Order;
use profscope_core::profile::FunctionId;
use profscope_protocol::{PictureKind, PictureQuery};

const FEWEST_NODES: usize = 3;
const MOST_NODES: usize = 200;
const MOST_EDGES: usize = 300;
/// The room that a box needs, with its edges, to stay legible.
const AREA_PER_NODE: f32 = 27_000.0;
const SMALLEST_SHARE: f64 = 0.005;
const GROWTH_PER_STEP: f64 = 1.5;
const LONGEST_DETOUR: usize = 200;

pub(crate) struct ShownEdge {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// In the earlier and the later run. Neither, where the edge stands for a path through functions left out.
    pub links: [Option<Link>; 2],
    weight: f64,
}

impl ShownEdge {
    /// It passes through functions that are hidden or left out.
    pub fn is_indirect(&self) -> bool {
        self.links.iter().flatten().all(|link| link.bridged)
    }
}

#[derive(Default)]
pub(crate) struct Pruned {
    pub nodes: Vec<FunctionId>,
    pub edges: Vec<ShownEdge>,
    pub can_grow: bool,
    pub can_shrink: bool,
}

struct Pruner<'a> {
    scene: &'a Scene<'a>,
    /// By function: how much it matters, as a share of all.
    weights: Vec<f64>,
    kept: Vec<FunctionId>,
    is_kept: HashSet<FunctionId>,
}

pub(crate) fn prune(scene: &Scene, query: &PictureQuery) -> Pruned {
    let PictureKind::Graph { detail, around } = query.kind else { return Pruned::default() };
    let selected = super::selection(scene, query);
    let growth = GROWTH_PER_STEP.powi(detail.clamp(-8, 16));
    let fitting = (query.width as f32 * query.height as f32 / AREA_PER_NODE).clamp(9.0, 30.0);
    let budget = ((f64::from(fitting) * growth) as usize).clamp(FEWEST_NODES, MOST_NODES);
    let mut pruner = Pruner { scene, weights: weights(scene), kept: Vec::new(), is_kept: HashSet::new() };
    let candidates = match selected.filter(|_| around) {
        Some(centre) => pruner.keep_around(centre, budget),
        None => pruner.keep_heaviest(budget, detail),
    };
    let can_shrink = pruner.kept.len() > FEWEST_NODES;
    pruner.keep_all(selected);
    let can_grow = pruner.kept.len() < candidates.min(MOST_NODES);
    let edges = pruner.edges(SMALLEST_SHARE / growth.powi(3), selected.filter(|_| around));
    Pruned { nodes: pruner.kept, edges, can_grow, can_shrink }
}

#[inline(never)]
fn weights(scene: &Scene) -> Vec<f64> {
    let counts_calls = scene.graphs().all(|graph| graph.total == 0);
    let weight = |id| {
        let size = |graph: &profscope_core::analysis::Graph| {
            let node = Some(graph.node(id)).filter(|node| node.present)?;
            if counts_calls { node.calls } else { node.inclusive.or(node.own) }
        };
        let size = size(scene.graph).max(scene.before.and_then(size)).unwrap_or(0).unsigned_abs() as f64;
        // In a comparison, what changed comes first; the rest gives it its setting.
        scene.before.map_or(size, |_| {
            0.1 * size + scene.inclusive_change(id).amount().abs().max(scene.own_change(id).amount().abs())
        })
    };
    let weights: Vec<_> = scene.data.ids().map(weight).collect();
    let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    weights.into_iter().map(|weight| weight / largest).collect()
}

/// The `count` largest, largest first.
#[inline(never)]
fn largest(ids: Vec<(f64, FunctionId)>, count: usize) -> impl Iterator<Item = (f64, FunctionId)> {
    let mut kept: Vec<(f64, FunctionId)> = Vec::new();
    for entry in ids {
        if kept.len() < count || kept.last().is_some_and(|last| entry.0 > last.0) {
            kept.insert(kept.partition_point(|other| other.0 >= entry.0), entry);
            kept.truncate(count);
        }
    }
    kept.into_iter()
}

impl Pruner<'_> {
    fn keep_all(&mut self, ids: impl IntoIterator<Item = FunctionId>) {
        self.kept.extend(ids.into_iter().filter(|&id| self.is_kept.insert(id)));
    }

    fn own_share(&self, id: FunctionId) -> f64 {
        let own = self.scene.own_change(id);
        self.scene
            .scale
            .share(if self.scene.before.is_some() { own.amount() } else { own.after.unwrap_or(0) as f64 })
            .abs()
    }

    /// Gives the number of functions that it chose from.
    fn keep_heaviest(&mut self, budget: usize, detail: i32) -> usize {
        let (scene, start_up) = (self.scene, self.start_up());
        let is_hook = |id| {
            scene.node(id).own.is_none() && scene.data.raw_name(id).starts_with("__cyg_profile_func_") && detail < 4
        };
        let candidates: Vec<_> =
            scene.functions().filter(|id| !(start_up.contains(id) && detail < 4 || is_hook(*id))).collect();
        // A small graph is shown whole; in a large one, nothing trivial is shown unless asked for.
        let has_counts = candidates.iter().any(|&id| scene.node(id).calls.is_some()) || scene.graph.total == 0;
        let smallest = match candidates.len() <= budget {
            _ if detail > 0 => 0.0,
            true if has_counts => 0.0,
            true => f64::MIN_POSITIVE,
            false => SMALLEST_SHARE,
        };
        let ranked =
            |key: &dyn Fn(FunctionId) -> f64| largest(candidates.iter().map(|&id| (key(id), id)).collect(), budget);
        let hottest: Vec<_> =
            ranked(&|id| self.own_share(id)).take(budget * 2 / 5).filter(|entry| entry.0 >= SMALLEST_SHARE).collect();
        let heaviest: Vec<_> = ranked(&|id| self.weights[id.index()]).filter(|entry| entry.0 >= smallest).collect();
        let shrunk = if detail < 0 {
            budget.min((heaviest.len() as f64 * GROWTH_PER_STEP.powi(detail)) as usize)
        } else {
            budget
        };
        let budget = shrunk.max(FEWEST_NODES);
        for (_, id) in hottest.into_iter().take(budget / 2).chain(heaviest) {
            if self.kept.len() < budget && !self.is_kept.contains(&id) {
                // Functions without costs would all be pruned, and the loops within them would float.
                let way_in = if scene.graph.has_call_costs() { Vec::new() } else { self.way_up(id).0 };
                self.keep_all(
                    [id].into_iter().chain(way_in.into_iter().filter(|&id| scene.node(id).inclusive.is_none()).take(4)),
                );
            }
        }
        candidates.len()
    }

    /// What only leads to `main`, or else the chain of roots that do nothing but pass everything on.
    fn start_up(&self) -> HashSet<FunctionId> {
        let (scene, graph) = (self.scene, self.scene.graph);
        let is_idle = |id: FunctionId| self.own_share(id) < 2.0 * SMALLEST_SHARE;
        let is_main = |&id: &FunctionId| {
            let name = names::without_context(scene.data.raw_name(id));
            ["main", "_main", "{main}", "main.main"].contains(&name) || name.ends_with("::main")
        };
        let heavy = || {
            scene
                .functions()
                .filter(|id| self.weights[id.index()] > 0.0 && graph.node(*id).inclusive >= Some(graph.total / 20))
        };
        let mut above = HashSet::new();
        // Of `main` and Rust's `program::main`, the inner one.
        if let Some(main) = heavy().filter(is_main).min_by_key(|&id| graph.node(id).inclusive) {
            let mut waiting = vec![main];
            while let Some(id) = waiting.pop() {
                let callers = graph.callers(id).map(|link| link.caller);
                let is_outside = |&caller: &FunctionId| {
                    graph.node(caller).cycle.is_none_or(|cycle| Some(cycle) != graph.node(main).cycle)
                };
                waiting.extend(
                    callers
                        .filter(|&caller| caller != main && is_idle(caller))
                        .filter(is_outside)
                        .filter(|&caller| above.insert(caller)),
                );
            }
            return above;
        }
        let mut next = heavy().find(|&id| graph.callers(id).next().is_none() && self.weights[id.index()] > 0.9);
        let passes_on = |id| {
            graph
                .callees(id)
                .find(|link| is_idle(id) && link.cost.is_some_and(|cost| scene.scale.share(cost as f64) > 0.98))
        };
        while let Some((id, link)) = next.and_then(|id| Some((id, passes_on(id)?))) {
            next = Some(link.callee).filter(|&callee| passes_on(callee).is_some() && above.insert(id));
        }
        above
    }

    /// Spreads out along the heaviest calls: up through callers, and down through callees.
    fn keep_around(&mut self, centre: FunctionId, budget: usize) -> usize {
        const FADING_PER_STEP: f64 = 0.25;
        self.keep_all([centre]);
        let mut frontier = Vec::new();
        let mut reached = vec![(centre, true, 1.0), (centre, false, 1.0)];
        loop {
            for (id, upwards, nearness) in reached.drain(..) {
                let neighbours =
                    self.scene.neighbours(id, upwards).into_iter().filter(|(other, _)| !self.is_kept.contains(other));
                let weighed = neighbours
                    .map(|(other, links)| ((self.link_weight(other, &links) + 1e-6) * nearness, other))
                    .collect();
                frontier.extend(
                    largest(weighed, budget)
                        .map(|(weight, other)| (weight, other, upwards, nearness * FADING_PER_STEP)),
                );
            }
            frontier.retain(|entry| !self.is_kept.contains(&entry.1));
            match frontier.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| self.kept.len() < budget) {
                Some(&(_, id, upwards, nearness)) => {
                    self.keep_all([id]);
                    reached.push((id, upwards, nearness));
                }
                None => return self.kept.len() + frontier.len(),
            }
        }
    }

    /// Where calls have no cost, their count, or else the weight of the function at the other end.
    fn link_weight(&self, other: FunctionId, links: &[Option<Link>; 2]) -> f64 {
        let of = |link: &Link| match (link.cost.filter(|_| self.scene.graph.total != 0), link.calls) {
            (Some(cost), calls) => self.scene.scale.share(cost as f64).abs() + calls.unwrap_or(0) as f64 * 1e-15,
            (None, calls) => self.weights[other.index()].max(SMALLEST_SHARE) + calls.unwrap_or(0) as f64 * 1e-15,
        };
        links.iter().flatten().map(of).fold(0.0, f64::max)
    }

    /// The heaviest callers from `id` up, and the kept function that they reach.
    fn way_up(&self, id: FunctionId) -> (Vec<FunctionId>, Option<FunctionId>) {
        let mut way = Vec::new();
        while way.len() < LONGEST_DETOUR {
            let at = way.last().copied().unwrap_or(id);
            let callers = self
                .scene
                .neighbours(at, true)
                .into_iter()
                .filter(|(caller, _)| *caller != id && !way.contains(caller));
            match callers.max_by(|a, b| self.link_weight(a.0, &a.1).total_cmp(&self.link_weight(b.0, &b.1))) {
                Some((caller, _)) if self.is_kept.contains(&caller) => return (way, Some(caller)),
                Some((caller, _)) => way.push(caller),
                None => break,
            }
        }
        (way, None)
    }

    /// Each function keeps its heaviest way in; other edges must earn their place.
    fn edges(&self, smallest: f64, centre: Option<FunctionId>) -> Vec<ShownEdge> {
        let (mut needed, mut optional) = (Vec::new(), Vec::new());
        let order: HashMap<_, _> = self.kept.iter().zip(0..).collect();
        for &callee in &self.kept {
            let callers = self
                .scene
                .neighbours(callee, true)
                .into_iter()
                .filter(|(caller, _)| *caller != callee && self.is_kept.contains(caller));
            let mut edges: Vec<_> = callers
                .map(|(caller, links)| ShownEdge { caller, callee, weight: self.link_weight(callee, &links), links })
                .collect();
            edges.order_by(|a, b| a.weight.total_cmp(&b.weight).then(order[&b.caller].cmp(&order[&a.caller])));
            let inclusive = self.scene.scale.share(self.scene.node(callee).inclusive.unwrap_or(0) as f64);
            let is_explained =
                edges.last().is_some_and(|edge| edge.weight * 4.0 >= inclusive || !self.scene.graph.has_call_costs());
            let detour = if is_explained {
                None
            } else {
                self.way_up(callee).1.filter(|caller| edges.iter().all(|edge| edge.caller != *caller))
            };
            needed.extend(
                detour
                    .map(|caller| ShownEdge { caller, callee, links: [None; 2], weight: 0.0 })
                    .or_else(|| edges.pop()),
            );
            optional.extend(edges);
        }
        let is_small = self.kept.len() == self.scene.functions().take(self.kept.len() + 1).count();
        let rank = |edge: &ShownEdge| {
            if [Some(edge.caller), Some(edge.callee)].contains(&centre) { f64::MAX } else { edge.weight }
        };
        optional.retain(|edge| is_small || rank(edge) >= smallest);
        optional.order_by(|a, b| rank(b).total_cmp(&rank(a)));
        optional.truncate((self.kept.len() * 7 / 4).clamp(12, MOST_EDGES).saturating_sub(needed.len()));
        needed.extend(optional);
        needed
    }
}
