//! The whole profile as JSON. `docs/command-line.md` describes the fields, which are a public interface.

use super::conversion::unit_name;
use super::converted::Converted;
use super::json_writer::{self, WarningJson};
use profscope_analysis::{Accuracy, Graph, Measure, Selection};
use profscope_model::profile::{Event, FunctionId, FunctionKind};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
struct ProfileJson<'a> {
    format: &'a str,
    events: Vec<EventJson<'a>>,
    totals: Option<ByEvent<'a>>,
    functions: Vec<FunctionJson<'a>>,
    edges: Vec<EdgeJson<'a>>,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct EventJson<'a> {
    name: &'a str,
    unit: String,
}

#[derive(Serialize)]
struct FunctionJson<'a> {
    name: &'a str,
    file: Option<&'a str>,
    object: Option<&'a str>,
    #[serde(rename = "self")]
    self_cost: Option<ByEvent<'a>>,
    inclusive: Option<ByEvent<'a>>,
    calls: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    application: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iterations: Option<i64>,
}

#[derive(Serialize)]
struct EdgeJson<'a> {
    /// Into the list of functions.
    caller: usize,
    callee: usize,
    calls: Option<i64>,
    inclusive: Option<ByEvent<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_is: Option<&'static str>,
}

/// An object with each event's name and a cost in it.
struct ByEvent<'a> {
    events: &'a [Event],
    costs: Vec<Option<i64>>,
}

impl<'a> ByEvent<'a> {
    /// `None` if no cost is known.
    fn new(events: &'a [Event], costs: impl Iterator<Item = Option<i64>>) -> Option<Self> {
        let costs: Vec<_> = costs.collect();
        costs
            .iter()
            .any(Option::is_some)
            .then_some(Self { events, costs })
    }
}

impl Serialize for ByEvent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let costs = self.events.iter().zip(&self.costs);
        serializer.collect_map(costs.map(|(event, cost)| {
            (
                &event.name,
                cost.map(|cost| json_writer::cost(cost, event.decimals)),
            )
        }))
    }
}

/// What is kept of one event's graph. The graphs of all events together would take too much memory.
struct EventCosts {
    total: i64,
    /// By function.
    functions: Vec<FunctionCosts>,
    /// By link, which are in the same order for every event.
    links: Vec<Option<i64>>,
}

struct FunctionCosts {
    self_cost: Option<i64>,
    self_accuracy: Accuracy,
    inclusive: Option<i64>,
    accuracy: Accuracy,
}

impl EventCosts {
    fn of(graph: &Graph) -> Self {
        let functions = graph.nodes.iter().map(|node| FunctionCosts {
            self_cost: node.self_cost,
            self_accuracy: node.self_accuracy,
            inclusive: node.inclusive,
            accuracy: node.accuracy,
        });
        Self {
            total: graph.total,
            functions: functions.collect(),
            links: graph.links.iter().map(|link| link.cost).collect(),
        }
    }
}

pub fn convert(selection: Selection) -> Converted {
    let (profile, events) = (selection.profile, &selection.profile.events[..]);
    let graph_of = |event| Graph::new(selection.measured_in(&Measure::of_event(profile, event)));
    let graph = graph_of(0);
    let mut by_event = vec![EventCosts::of(&graph)];
    by_event.extend((1..events.len()).map(|event| EventCosts::of(&graph_of(event))));

    let iterations = profile.iterations(selection.parts);
    let function_json = |id: FunctionId| {
        let function = profile.function(id);
        let costs = || by_event.iter().map(|event| &event.functions[id.index()]);
        FunctionJson {
            name: profile.name(id),
            file: profile.path(function.file),
            object: profile.path(function.object),
            self_cost: ByEvent::new(events, costs().map(|costs| costs.self_cost)),
            inclusive: ByEvent::new(events, costs().map(|costs| costs.inclusive)),
            calls: graph.node(id).calls,
            inclusive_is: costs()
                .map(|costs| costs.accuracy)
                .max()
                .and_then(accuracy_name),
            self_is: costs()
                .map(|costs| costs.self_accuracy)
                .max()
                .and_then(accuracy_name),
            application: profile.path(function.application),
            kind: kind_name(function.kind),
            iterations: iterations.get(&id).copied(),
        }
    };
    let mut places_in_list = vec![0; profile.functions.len()];
    for (place, id) in graph.present().enumerate() {
        places_in_list[id.index()] = place;
    }
    let edges = graph
        .links
        .iter()
        .enumerate()
        .map(|(index, link)| EdgeJson {
            caller: places_in_list[link.caller.index()],
            callee: places_in_list[link.callee.index()],
            calls: link.calls,
            inclusive: ByEvent::new(events, by_event.iter().map(|event| event.links[index])),
            inclusive_is: accuracy_name(link.accuracy).filter(|_| link.cost.is_some()),
        });
    let json = ProfileJson {
        format: profile.format.name(),
        events: events
            .iter()
            .map(|event| EventJson {
                name: &event.name,
                unit: unit_name(event.unit),
            })
            .collect(),
        totals: ByEvent::new(events, by_event.iter().map(|event| Some(event.total))),
        functions: graph.present().map(function_json).collect(),
        edges: edges.collect(),
        warnings: profile
            .notes
            .warnings
            .iter()
            .map(|warning| WarningJson::new(warning, None))
            .collect(),
    };
    Converted {
        bytes: json_writer::to_text(&json).into_bytes(),
        note: None,
    }
}

fn kind_name(kind: FunctionKind) -> Option<&'static str> {
    match kind {
        FunctionKind::Function => None,
        FunctionKind::Loop => Some("loop"),
    }
}

fn accuracy_name(accuracy: Accuracy) -> Option<&'static str> {
    match accuracy {
        Accuracy::Exact => None,
        Accuracy::AtLeast => Some("lower bound"),
        Accuracy::Estimate => Some("estimate"),
        Accuracy::Nested => Some("nested"),
    }
}
