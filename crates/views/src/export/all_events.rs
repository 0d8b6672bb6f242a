//! One call graph with its figures in every event. Whole graphs of all events together would take too much memory.

use hashbrown::HashMap;
use profscope_analysis::{Accuracy, Graph, Link};
use profscope_model::profile::FunctionId;

#[derive(Default)]
pub(super) struct AllEvents {
    /// By function: whether it occurs in any event.
    is_present: Vec<bool>,
    /// By function.
    pub calls: Vec<Option<i64>>,
    /// Those of any event, each with its worst accuracy. Their costs are in [`EventCosts::links`].
    pub links: Vec<Link>,
    pub by_event: Vec<EventCosts>,
}

pub(super) struct EventCosts {
    pub total: i64,
    /// By function.
    pub functions: Vec<FunctionCosts>,
    /// By link. It ends before those that only later events have.
    links: Vec<Option<i64>>,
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
        self.calls.resize(graph.nodes.len(), None);
        for id in graph.present() {
            if !std::mem::replace(&mut self.is_present[id.index()], true) {
                self.calls[id.index()] = graph.node(id).calls;
            }
        }
        let functions = graph.nodes.iter().map(|node| FunctionCosts {
            self_cost: node.self_cost,
            self_accuracy: node.self_accuracy,
            inclusive: node.inclusive,
            accuracy: node.accuracy,
        });
        let links = self.add_links(&graph.links);
        self.by_event.push(EventCosts {
            total: graph.total,
            functions: functions.collect(),
            links,
        });
    }

    /// Gives their costs by link. Hiding and a focus can leave each event with other links, or in another order.
    fn add_links(&mut self, links: &[Link]) -> Vec<Option<i64>> {
        let ends = |link: &Link| (link.caller, link.callee);
        let mut places: HashMap<_, usize> = self.links.iter().map(ends).zip(0..).collect();
        let mut costs = Vec::new();
        for link in links {
            let place = *places.entry(ends(link)).or_insert_with(|| {
                self.links.push(*link);
                self.links.len() - 1
            });
            self.links[place].accuracy = self.links[place].accuracy.max(link.accuracy);
            costs.resize(self.links.len(), None);
            costs[place] = link.cost;
        }
        costs
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        let ids = (0..self.is_present.len() as u32).map(FunctionId);
        ids.filter(|id| self.is_present[id.index()])
    }

    /// By event.
    pub fn costs_of_function(&self, id: FunctionId) -> impl Iterator<Item = &FunctionCosts> {
        self.by_event
            .iter()
            .map(move |event| &event.functions[id.index()])
    }

    /// By event.
    pub fn costs_of_link(&self, place: usize) -> impl Iterator<Item = Option<i64>> {
        self.by_event
            .iter()
            .map(move |event| *event.links.get(place)?)
    }
}
