//! One call graph with its figures in every event. Whole graphs of all events together would take too much memory.

use hashbrown::HashMap;
use profscope_analysis::{Accuracy, Call, Graph};
use profscope_model::profile::FunctionId;

#[derive(Default)]
pub(super) struct AllEvents {
    /// By function: whether it occurs in any event.
    is_present: Vec<bool>,
    /// By function: how often it was called.
    pub call_counts: Vec<Option<i64>>,
    /// The calls of any event, each with its worst accuracy. Their costs are in [`EventCosts::calls`].
    pub calls: Vec<Call>,
    pub by_event: Vec<EventCosts>,
}

pub(super) struct EventCosts {
    pub total: i64,
    /// By function.
    pub functions: Vec<FunctionCosts>,
    /// By call: its cost in this event. Calls that only later events have lie past the end.
    calls: Vec<Option<i64>>,
}

pub(super) struct FunctionCosts {
    pub self_cost: Option<i64>,
    pub self_accuracy: Accuracy,
    pub inclusive: Option<i64>,
    pub accuracy: Accuracy,
}

impl AllEvents {
    /// Takes the graph of the next event.
    pub fn add(&mut self, graph: &Graph) {
        self.is_present.resize(graph.nodes.len(), false);
        self.call_counts.resize(graph.nodes.len(), None);
        for id in graph.present() {
            if !std::mem::replace(&mut self.is_present[id.index()], true) {
                self.call_counts[id.index()] = graph.node(id).calls;
            }
        }
        let functions = graph.nodes.iter().map(|node| FunctionCosts {
            self_cost: node.self_cost,
            self_accuracy: node.self_accuracy,
            inclusive: node.inclusive,
            accuracy: node.accuracy,
        });
        let calls = self.add_calls(&graph.calls);
        self.by_event.push(EventCosts {
            total: graph.total,
            functions: functions.collect(),
            calls,
        });
    }

    /// Adds the calls that are new, and returns their costs by index in `self.calls`. Hiding and a focus can leave each
    /// event with other calls, or in another order.
    fn add_calls(&mut self, calls: &[Call]) -> Vec<Option<i64>> {
        let ends = |call: &Call| (call.caller, call.callee);
        let mut places: HashMap<_, usize> = self.calls.iter().map(ends).zip(0..).collect();
        let mut costs = Vec::new();
        for call in calls {
            let place = *places.entry(ends(call)).or_insert_with(|| {
                self.calls.push(*call);
                self.calls.len() - 1
            });
            self.calls[place].accuracy = self.calls[place].accuracy.max(call.accuracy);
            costs.resize(self.calls.len(), None);
            costs[place] = call.cost;
        }
        costs
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        let ids = (0..self.is_present.len() as u32).map(FunctionId);
        ids.filter(|id| self.is_present[id.index()])
    }

    /// The function's costs in each event.
    pub fn costs_of_function(&self, id: FunctionId) -> impl Iterator<Item = &FunctionCosts> {
        self.by_event
            .iter()
            .map(move |event| &event.functions[id.index()])
    }

    /// The cost in each event of the call at index `place`.
    pub fn costs_of_call(&self, place: usize) -> impl Iterator<Item = Option<i64>> {
        self.by_event
            .iter()
            .map(move |event| *event.calls.get(place)?)
    }
}
