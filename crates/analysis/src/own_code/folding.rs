//! Folds each library call into its entry, which then has the whole call as its self cost.

use crate::graph::{add, merged_calls};
use crate::{Call, Graph, Node, Recursion};
use profscope_model::profile::FunctionId;

#[derive(Clone, Copy)]
pub struct Folding<'a> {
    /// By function.
    pub is_own: &'a [bool],
    /// The entries that stay unfolded.
    pub opened: &'a [FunctionId],
}

/// How far a frame of a stack is from own code.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Depth {
    /// Above all own code, or beneath a folded entry.
    #[default]
    Folded,
    Own,
    Entry,
    /// An opened entry, or a library function beneath one.
    Opened,
}

impl Folding<'_> {
    /// The depth of a frame of `function` whose caller is at depth `above`.
    pub fn depth(&self, above: Depth, function: FunctionId) -> Depth {
        match above {
            _ if self.is_own[function.index()] => Depth::Own,
            Depth::Own if self.opened.contains(&function) => Depth::Opened,
            Depth::Own => Depth::Entry,
            Depth::Opened => Depth::Opened,
            Depth::Entry | Depth::Folded => Depth::Folded,
        }
    }
}

impl Graph {
    /// The graph of own functions and their library calls. Cost outside own code becomes [`Graph::unassigned`].
    pub fn folded(&self, folding: Folding) -> Self {
        let Some(stacks) = &self.stacks else {
            return self.with_folded_calls(folding);
        };
        let mut depths = Vec::<Depth>::with_capacity(stacks.nodes.len());
        let shown = stacks.nodes.iter().map(|node| {
            let above = node
                .parent()
                .map_or(Depth::Folded, |at| depths[at as usize]);
            let depth = folding.depth(above, node.function);
            depths.push(depth);
            (depth != Depth::Folded).then_some(node.function)
        });
        stacks
            .rebuilt(shown, Recursion::Kept)
            .into_graph(self.nodes.len(), self.total)
    }

    /// Without stacks it is not known for which caller a library calls back. So an entry gets no callees, and the own
    /// functions on either side of it are joined as they are by hiding.
    fn with_folded_calls(&self, Folding { is_own, opened }: Folding) -> Self {
        let library_callees = |id| {
            self.callees(id)
                .map(|call| call.callee)
                .filter(|callee| !is_own[callee.index()])
        };
        let mut is_shown = self.reached(opened.iter().copied(), library_callees);
        for (is_shown, is_own) in is_shown.iter_mut().zip(is_own) {
            *is_shown |= is_own;
        }
        let without_libraries = self.hiding(|id| !is_shown[id.index()]);
        let mut nodes: Vec<_> = (self.nodes.iter().zip(&is_shown))
            .map(|(&node, &is_shown)| if is_shown { node } else { Node::default() })
            .collect();
        let mut calls = without_libraries.calls;
        let charges = self.charges(&is_shown);
        for direct in self
            .calls
            .iter()
            .filter(|call| is_shown[call.caller.index()] && !is_shown[call.callee.index()])
        {
            calls.push(Call {
                cost: None,
                accuracy: Default::default(),
                ..*direct
            });
            let entry = &mut nodes[direct.callee.index()];
            entry.present = true;
            add(&mut entry.calls, direct.count);
            entry.calls_accuracy = entry.calls_accuracy.max(direct.calls_accuracy);
            add(&mut entry.self_cost, direct.cost.map(|_| 0));
            entry.inclusive = entry.self_cost;
        }
        for charge in charges.all() {
            calls.push(Call {
                cost: Some(charge.cost),
                ..Call::between(charge.caller, charge.entry, charge.accuracy)
            });
            let entry = &mut nodes[charge.entry.index()];
            add(&mut entry.self_cost, Some(charge.cost));
            entry.self_accuracy = entry.self_accuracy.max(charge.accuracy);
            (entry.inclusive, entry.accuracy) = (entry.self_cost, entry.self_accuracy);
        }
        Self {
            has_guessed_calls: self.has_guessed_calls || without_libraries.has_guessed_calls,
            root: self.root.filter(|root| is_shown[root.index()]),
            ..Self::indexed(self.evidence, self.total, nodes, merged_calls(calls))
        }
    }
}
