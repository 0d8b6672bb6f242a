//! Which edges join the functions that a call graph shows.

use super::nodes::call_weight;
use crate::figures::scene::Scene;
use crate::selection::operands::Pair;
use profscope_analysis::Call;
use profscope_model::profile::FunctionId;

const MOST_EDGES: usize = 300;
/// Besides each function's way in, an edge is drawn if it carries `LEAST_SHARE` of the total and
/// `LEAST_SHARE_OF_CALLEE` of its callee's inclusive cost.
const LEAST_SHARE: f64 = 0.01;
const LEAST_SHARE_OF_CALLEE: f64 = 0.15;

#[derive(Clone)]
pub(crate) struct ShownEdge {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub calls: Pair<Call>,
    /// The functions that it stands for, on its costliest path. Empty for a direct call.
    pub through: Vec<FunctionId>,
    weight: f64,
}

impl ShownEdge {
    /// Whether the edge passes through functions that are hidden or left out.
    pub fn is_indirect(&self) -> bool {
        self.calls.values().all(|call| call.bridged)
    }
}

/// How many of the edges beyond each function's way in are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Density {
    /// The heavy ones that lead on, so that the graph reads from top to bottom.
    Sparse,
    /// Lighter ones too, and calls that lead back.
    Dense,
    /// Dense, with every call to and from this function, and direct calls only.
    Around(FunctionId),
}

/// An edge for every pair of `nodes` that a call joins or, if `with_chains`, a chain of calls.
fn all_edges(scene: &Scene, nodes: &[FunctionId], with_chains: bool) -> Vec<ShownEdge> {
    let mut edges: Vec<ShownEdge> = Vec::new();
    let mut index = hashbrown::HashMap::new();
    let is_shown: hashbrown::HashSet<_> = nodes.iter().copied().collect();
    let blank = |call: &Call| ShownEdge {
        caller: call.caller,
        callee: call.callee,
        calls: Pair::NEITHER,
        through: Vec::new(),
        weight: 0.0,
    };
    for (side, graph) in scene.projection.graphs.iter() {
        let calls = nodes.iter().flat_map(|&id| graph.callees(id));
        for call in
            calls.filter(|call| call.caller != call.callee && is_shown.contains(&call.callee))
        {
            let at = *index
                .entry((call.caller, call.callee))
                .or_insert(edges.len());
            edges.resize(edges.len().max(at + 1), blank(call));
            edges[at].calls.set(side, graph.counted_once(call));
        }
    }
    let mut chains: Vec<ShownEdge> = edges.clone();
    for (side, graph) in scene.projection.graphs.iter().filter(|_| with_chains) {
        for route in graph.routes(nodes) {
            let at = *index
                .entry((route.call.caller, route.call.callee))
                .or_insert(chains.len());
            chains.resize(chains.len().max(at + 1), blank(&route.call));
            chains[at].calls.set(side, route.call);
            chains[at].through = route.through;
        }
    }
    // If the direct call carries at least half the weight, the edge shows that call alone, so that its figures match
    // the list of callers. Otherwise the edge stands for all chains.
    for (at, mut chain) in chains.into_iter().enumerate() {
        chain.weight = call_weight(scene, &chain.calls);
        match edges.get_mut(at) {
            None => edges.push(chain),
            Some(call) => {
                call.weight = call_weight(scene, &call.calls);
                if call.weight < chain.weight / 2.0 {
                    *call = chain;
                }
            }
        }
    }
    edges
}

/// Chooses the edges to draw between `nodes`, which has the most important first. Each function keeps one way in from
/// the top if it has any. Further edges are added by weight, as `density` allows.
pub(super) fn edges(
    scene: &Scene,
    nodes: &[FunctionId],
    tops: &[FunctionId],
    density: Density,
) -> Vec<ShownEdge> {
    let mut spare = all_edges(scene, nodes, !matches!(density, Density::Around(_)));
    spare.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut shown = ways_in(nodes, tops, &mut spare);
    let most = (nodes.len() * 7 / 4).clamp(12, MOST_EDGES);
    let is_whole = scene.functions().len() == nodes.len();
    if let Density::Around(centre) = density {
        spare.sort_by_key(|edge| edge.caller != centre && edge.callee != centre);
    }
    for edge in spare {
        let inclusive = scene
            .scale
            .share(scene.node(edge.callee).inclusive.unwrap_or(0) as f64);
        let is_wanted = match density {
            _ if is_whole || scene.graph.total == 0 => true,
            Density::Around(centre) if edge.caller == centre || edge.callee == centre => true,
            Density::Around(_) | Density::Dense => edge.weight >= LEAST_SHARE_OF_CALLEE * inclusive,
            Density::Sparse => {
                edge.weight >= LEAST_SHARE.max(LEAST_SHARE_OF_CALLEE * inclusive)
                    && !leads(&shown, edge.callee, edge.caller)
            }
        };
        if is_wanted && shown.len() < most {
            shown.push(edge);
        }
    }
    shown
}

/// Builds a spanning tree that reaches every function from the top by heavy edges. Its edges are removed from `edges`,
/// which must have the heaviest first, and returned.
fn ways_in(
    nodes: &[FunctionId],
    tops: &[FunctionId],
    edges: &mut Vec<ShownEdge>,
) -> Vec<ShownEdge> {
    let is_uncalled = |id: &FunctionId| edges.iter().all(|edge| edge.callee != *id);
    let mut reached: hashbrown::HashSet<_> = nodes
        .iter()
        .copied()
        .filter(is_uncalled)
        .chain(tops.first().copied())
        .collect();
    let mut taken = Vec::new();
    loop {
        match edges
            .iter()
            .position(|edge| reached.contains(&edge.caller) && !reached.contains(&edge.callee))
        {
            Some(at) => {
                reached.insert(edges[at].callee);
                taken.push(edges.remove(at));
            }
            // The unreached functions are in a cycle or are called only from one, so the first of them becomes a root.
            None => match nodes.iter().find(|id| !reached.contains(*id)) {
                Some(&id) => drop(reached.insert(id)),
                None => return taken,
            },
        }
    }
}

fn leads(edges: &[ShownEdge], from: FunctionId, to: FunctionId) -> bool {
    let (mut reached, mut next) = (vec![from], 0);
    while let Some(&id) = reached.get(next) {
        for edge in edges.iter().filter(|edge| edge.caller == id) {
            if !reached.contains(&edge.callee) {
                reached.push(edge.callee);
            }
        }
        next += 1;
    }
    reached.contains(&to)
}
