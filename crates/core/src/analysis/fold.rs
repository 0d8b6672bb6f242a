//! Folding joins Valgrind's `f'2` and `f'caller` into `f`.

use super::graph::{add, united};
use super::{Accuracy, Graph, Link, Node};
use crate::names;
use crate::profile::{Evidence, FunctionId, Profile};
use hashbrown::HashMap;

/// For each function, the one that stands for all its levels and callers: the unsuffixed one if there is one.
pub fn context_representatives(profile: &Profile) -> Vec<FunctionId> {
    let key = |id| (names::without_context(profile.name(id)), profile.function(id).file, profile.function(id).object);
    let keys: Vec<_> = profile.function_ids().map(key).collect();
    let mut representatives = HashMap::new();
    for (id, key) in profile.function_ids().zip(&keys) {
        let representative = representatives.entry(key).or_insert(id);
        if key.0.len() == profile.name(id).len() {
            *representative = id;
        }
    }
    keys.iter().map(|key| representatives[key]).collect()
}

impl Graph {
    /// `is_inner` tells the recursion levels past the first. The first already contains their inclusive cost.
    pub fn folded(&self, representatives: &[FunctionId], is_inner: impl Fn(FunctionId) -> bool) -> Self {
        let of = |id: FunctionId| representatives[id.index()];
        let mut nodes = vec![Node::default(); self.nodes.len()];
        let mut outermost = vec![(None, Accuracy::Exact); self.nodes.len()];
        let mut has_levels = false;
        for id in self.present() {
            let (node, folded) = (self.node(id), &mut nodes[of(id).index()]);
            folded.present = true;
            add(&mut folded.own, node.own);
            add(&mut folded.calls, node.calls);
            if is_inner(id) {
                has_levels = true;
            } else {
                let (inclusive, accuracy) = &mut outermost[of(id).index()];
                add(inclusive, node.inclusive);
                *accuracy = node.accuracy.max(*accuracy);
            }
        }
        let links = self.links.iter().map(|link| Link {
            caller: of(link.caller),
            callee: of(link.callee),
            accuracy: Accuracy::Exact,
            ..*link
        });
        let mut graph = Self::indexed(self.evidence, self.total, nodes, united(links));
        if self.evidence == Evidence::Edges {
            graph.derive_inclusive(|_| false);
        }
        for (node, (inclusive, accuracy)) in graph.nodes.iter_mut().zip(outermost) {
            if has_levels && node.accuracy != Accuracy::Exact && accuracy == Accuracy::Exact && inclusive.is_some() {
                (node.inclusive, node.accuracy) = (inclusive.min(Some(self.total)), accuracy);
            }
        }
        graph
    }
}
