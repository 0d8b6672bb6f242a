//! The stacks of a run that no cause has claimed yet.

use crate::StackTree;
use hashbrown::HashMap;
use profscope_model::profile::FunctionId;

#[derive(Clone)]
pub(super) struct Unclaimed<'a> {
    pub stacks: &'a StackTree,
    /// By node.
    pub self_costs: Vec<i64>,
}

/// A function's unclaimed inclusive cost in one run.
#[derive(Clone, Copy, Default)]
pub(super) struct Presence {
    pub cost: i64,
    /// The sum of cost times depth, for the mean depth at which it runs.
    pub moment: f64,
}

/// The stacks of one function, by the callee that they go on to and by the candidate that they come from.
#[derive(Default)]
pub(super) struct Claim {
    pub by_callee: HashMap<Option<FunctionId>, i64>,
    pub by_caller: HashMap<Option<FunctionId>, i64>,
}

impl<'a> Unclaimed<'a> {
    pub fn new(stacks: &'a StackTree) -> Self {
        Self {
            stacks,
            self_costs: stacks.nodes.iter().map(|node| node.self_cost).collect(),
        }
    }

    pub fn presences(&self, function_count: usize) -> Vec<Presence> {
        let nodes = &self.stacks.nodes;
        let mut totals = self.self_costs.clone();
        for (at, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent().map(|parent| parent as usize) {
                totals[parent] = totals[parent].saturating_add(totals[at]);
            }
        }
        let mut presences = vec![Presence::default(); function_count];
        let (mut counted_until, mut depths) = (
            vec![0; function_count],
            Vec::<u32>::with_capacity(nodes.len()),
        );
        for (at, node) in nodes.iter().enumerate() {
            depths.push(
                node.parent()
                    .map_or(0, |parent| depths[parent as usize] + 1),
            );
            let function = node.function.index();
            if at >= counted_until[function] {
                counted_until[function] = self.stacks.end(at);
                presences[function].cost = presences[function].cost.saturating_add(totals[at]);
                presences[function].moment += totals[at] as f64 * f64::from(depths[at]);
            }
        }
        presences
    }

    pub fn claim(&mut self, id: FunctionId, is_candidate: &[bool]) -> Claim {
        let (nodes, mut claim) = (&self.stacks.nodes, Claim::default());
        let mut nearest = Vec::<Option<FunctionId>>::with_capacity(nodes.len());
        for node in nodes {
            let above = node.parent().and_then(|parent| nearest[parent as usize]);
            nearest.push(
                Some(node.function)
                    .filter(|id| is_candidate[id.index()])
                    .or(above),
            );
        }
        for top in self
            .stacks
            .outermost(id)
            .into_iter()
            .map(|top| top as usize)
        {
            let caller = nodes[top]
                .parent()
                .and_then(|parent| nearest[parent as usize]);
            let mut callees = Vec::<Option<FunctionId>>::new();
            for (node, self_cost) in nodes[top..self.stacks.end(top)]
                .iter()
                .zip(&mut self.self_costs[top..])
            {
                let callee = match node.parent().map(|parent| parent as usize) {
                    Some(parent) if node.function != id => {
                        callees[parent - top].or(Some(node.function))
                    }
                    _ => None,
                };
                callees.push(callee);
                let cost = std::mem::take(self_cost);
                if cost != 0 {
                    for sum in [
                        claim.by_callee.entry(callee).or_default(),
                        claim.by_caller.entry(caller).or_default(),
                    ] {
                        *sum = sum.saturating_add(cost);
                    }
                }
            }
        }
        claim
    }

    /// Takes out all stacks with a kept function, and gives their cost by the last such function.
    pub fn claim_kept(&mut self, is_kept: &[bool]) -> Vec<i64> {
        let mut costs = vec![0i64; is_kept.len()];
        let mut last = Vec::<Option<FunctionId>>::with_capacity(self.self_costs.len());
        for (node, self_cost) in self.stacks.nodes.iter().zip(&mut self.self_costs) {
            let above = node.parent().and_then(|parent| last[parent as usize]);
            let owner = Some(node.function)
                .filter(|id| is_kept[id.index()])
                .or(above);
            last.push(owner);
            if let Some(owner) = owner {
                costs[owner.index()] =
                    costs[owner.index()].saturating_add(std::mem::take(self_cost));
            }
        }
        costs
    }
}
