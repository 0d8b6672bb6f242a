//! Adds up the chosen parts of a profile into the nodes and calls of a [`Graph`].

use super::graph::add;
use super::joining::representative;
use super::{Accuracy, Call, Graph, Joining, Measure, Node, Paths, Selection, StackTree, Topology};
use profscope_model::names;
use profscope_model::profile::{Evidence, FunctionId, Part, Profile};
use std::cell::OnceCell;
use std::rc::Rc;

const NO_CALL: u32 = u32::MAX;

/// The nodes and calls of a graph while parts are added to them.
struct Sums<'a> {
    profile: &'a Profile,
    joining: Option<&'a Joining>,
    call_accuracy: Accuracy,
    nodes: Vec<Node>,
    calls: Vec<Call>,
    call_of_edge: Vec<u32>,
    /// By function, when joining: the inclusive cost of its first recursion level, which contains that of the others.
    /// `None` where even that level calls itself.
    first_levels: Vec<Option<i64>>,
}

impl Graph {
    /// The graph of a selection, without joining. It has the same calls in the same order for every measure of the same
    /// parts.
    pub fn new(selection: Selection) -> Self {
        let make = |selection: Selection| Self::with_joining(selection, None, &OnceCell::new());
        let mut graph = make(selection);
        if !selection.is_all_recorded() {
            graph.mark_unrecorded(selection, |selection| Rc::new(make(selection)));
        }
        graph
    }

    /// The graph of a profile with stacks. The same `paths` can be reused for every selection.
    pub fn of_stacks(selection: Selection, paths: &Paths) -> Self {
        StackTree::new(selection, paths)
            .into_graph(selection.profile.functions.len(), selection.total())
    }

    /// The graph of a selection, with functions joined. `topology` is a cache: pass the same cell again for the same
    /// parts and joining, so that it is computed only once. The caller must [mark what is
    /// unrecorded](Self::mark_unrecorded), after any hiding and focusing.
    pub fn with_joining(
        selection: Selection,
        joining: Option<&Joining>,
        topology: &OnceCell<Rc<Topology>>,
    ) -> Self {
        let Selection {
            profile, measure, ..
        } = selection;
        let capabilities = profile.capabilities;
        if capabilities.evidence == Evidence::Stacks {
            return Self::of_stacks(selection, &Paths::of_frames(&profile.frames, joining));
        }
        let mut sums = Sums::new(selection, joining);
        for part in selection.chosen_parts() {
            sums.add_part(part, measure);
        }
        let Sums {
            mut nodes,
            calls,
            call_accuracy,
            first_levels,
            ..
        } = sums;
        if selection.is_whole() {
            for id in profile.used_function_ids() {
                nodes[representative(joining, id).index()].present = true;
            }
        }
        let topology = topology
            .get_or_init(|| Topology::new(nodes.len(), &calls))
            .clone();
        let mut graph = Self::with_topology(
            topology.clone(),
            capabilities.evidence,
            selection.total(),
            nodes,
            calls,
        );
        graph.count_calls(profile);
        match joining.filter(|joining| joining.has_levels()) {
            _ if capabilities.evidence != Evidence::Edges => graph.qualify_stated(call_accuracy),
            Some(joining) => {
                graph.derive_inclusive(|id| !joining.recurses(id));
                graph.take_first_levels(&first_levels);
            }
            None if joining.is_some() => graph.derive_inclusive(|_| false),
            None => {
                let first_levels = topology
                    .first_levels
                    .get_or_init(|| graph.first_levels(profile));
                graph.derive_inclusive(|id| first_levels.get(id.index()) == Some(&true));
            }
        }
        if capabilities.has_cut_stacks {
            graph.mark_as_lower_bounds();
        }
        graph
    }

    /// By function: whether it is a member of a cycle and the first level of its recursion. Callgrind gives the deeper
    /// levels other names (`f'2`), so a first level is never on a stack twice. Empty if the profile has no levels.
    fn first_levels(&self, profile: &Profile) -> Vec<bool> {
        let may_separate = profile.capabilities.context_suffixes && !self.cycles.is_empty();
        if !may_separate || !profile.names.iter().any(names::is_recursion_level) {
            return Vec::new();
        }
        let is_first =
            |id| self.node(id).cycle.is_some() && !names::is_recursion_level(profile.name(id));
        profile.function_ids().map(is_first).collect()
    }

    /// Replaces the lower bounds of a cycle's members by the costs of their first levels.
    fn take_first_levels(&mut self, first_levels: &[Option<i64>]) {
        for (node, &first_level) in self.nodes.iter_mut().zip(first_levels) {
            // A dump in the middle of a run may hold a deeper level without the first.
            if node.accuracy == Accuracy::AtLeast && first_level >= node.inclusive {
                node.inclusive = first_level.min(Some(self.total));
                node.accuracy = Accuracy::Exact;
            }
        }
    }
}

impl<'a> Sums<'a> {
    fn new(selection: Selection<'a>, joining: Option<&'a Joining>) -> Self {
        let profile = selection.profile;
        let blank = Node {
            self_cost: (!profile.capabilities.absent_is_unknown).then_some(0),
            self_accuracy: selection.accuracy_of_stacks(),
            ..Node::default()
        };
        Self {
            profile,
            joining,
            call_accuracy: if profile.capabilities.estimates_edges {
                Accuracy::Estimate
            } else {
                Accuracy::Exact
            },
            nodes: vec![blank; profile.functions.len()],
            calls: Vec::with_capacity(if joining.is_some() {
                0
            } else {
                profile.edges.len()
            }),
            call_of_edge: vec![NO_CALL; profile.edges.len()],
            first_levels: vec![Some(0); joining.map_or(0, |_| profile.functions.len())],
        }
    }

    /// The node that takes a function's figures. This also marks the node as present.
    fn node(&mut self, function: usize) -> &mut Node {
        let node =
            &mut self.nodes[representative(self.joining, FunctionId(function as u32)).index()];
        node.present = true;
        node
    }

    fn first_level(&mut self, id: FunctionId) -> Option<&mut Option<i64>> {
        let joining = self.joining.filter(|joining| !joining.is_inner(id))?;
        Some(&mut self.first_levels[joining.representative(id).index()])
    }

    fn add_part(&mut self, part: &Part, measure: &Measure) {
        for (function, cost) in measure.rows(&part.self_cost, 0) {
            add(&mut self.node(function).self_cost, Some(cost));
            if let Some(Some(sum)) = self.first_level(FunctionId(function as u32)) {
                *sum = sum.saturating_add(cost);
            }
        }
        let has_call_costs = !measure
            .events()
            .any(|event| self.profile.events[event].has_self_costs_only);
        for (function, cost) in measure.rows(&part.inclusive, 0).filter(|_| has_call_costs) {
            add(&mut self.node(function).inclusive, Some(cost));
        }
        for (row, &function) in part.calls.ids().iter().enumerate() {
            add(
                &mut self.node(function as usize).calls,
                Some(part.calls.get(row, 0)),
            );
        }
        let counts_calls = self.profile.capabilities.counts_calls;
        for (row, (number, cost)) in measure.rows(&part.edges, Part::FIRST_EDGE_COST).enumerate() {
            let edge = self.profile.edges[number];
            let call = self.call(number);
            add(
                &mut call.count,
                counts_calls.then(|| part.edges.get(row, Part::EDGE_CALLS)),
            );
            add(
                &mut call.cost,
                (edge.has_cost && has_call_costs).then_some(cost),
            );
            if let Some(sum) = self.first_level(edge.caller) {
                *sum = sum
                    .filter(|_| edge.caller != edge.callee)
                    .map(|sum| sum.saturating_add(cost));
            }
        }
    }

    fn call(&mut self, edge: usize) -> &mut Call {
        let number = self.joining.map_or(edge, |joining| joining.edge(edge));
        if self.call_of_edge[number] == NO_CALL {
            self.call_of_edge[number] = self.calls.len() as u32;
            let edge = self.profile.edges[number];
            let caller = representative(self.joining, edge.caller);
            let callee = representative(self.joining, edge.callee);
            self.nodes[caller.index()].present = true;
            self.nodes[callee.index()].present = true;
            self.calls
                .push(Call::between(caller, callee, self.call_accuracy));
        }
        &mut self.calls[self.call_of_edge[number] as usize]
    }
}
