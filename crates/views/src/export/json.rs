//! The whole profile as JSON. `docs/json.md` describes the fields, which are a public interface.

use super::all_events::AllEvents;
use super::conversion::{all_events, converted_events, unit_name};
use super::converted::Converted;
use super::json_writer::{self, WarningJson, accuracy_name};
use profscope_analysis::{Graph, Selection};
use profscope_model::profile::{Event, FunctionId, FunctionKind, Overloads};
use serde::{Serialize, Serializer};
use std::borrow::Cow;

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
    name: Cow<'a, str>,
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
    /// `caller` and `callee` are indices into the list of functions.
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

pub fn convert(selection: Selection) -> Converted {
    let (profile, mut figures) = (selection.profile, AllEvents::default());
    for measure in all_events(selection) {
        figures.add(&Graph::new(selection.measured_in(&measure)));
    }
    let overloads = Overloads::of(profile);
    let name = |id| overloads.bare_name(profile, id).unwrap_or(profile.name(id));
    write(selection, &figures, &|id| name(id).into())
}

/// `figures` are the selection's, and may have had joining, focus and hiding applied.
pub(super) fn write<'a>(
    selection: Selection<'a>,
    figures: &AllEvents,
    name: &dyn Fn(FunctionId) -> Cow<'a, str>,
) -> Converted {
    let (profile, events) = (selection.profile, converted_events(selection));
    let iterations = profile.iterations(selection.parts);
    let function_json = |id: FunctionId| {
        let function = profile.function(id);
        let costs = || figures.costs_of_function(id);
        FunctionJson {
            name: name(id),
            file: profile.path(function.file),
            object: profile.path(function.object),
            self_cost: ByEvent::new(events, costs().map(|costs| costs.self_cost)),
            inclusive: ByEvent::new(events, costs().map(|costs| costs.inclusive)),
            calls: figures.call_counts[id.index()],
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
    for (place, id) in figures.functions().enumerate() {
        places_in_list[id.index()] = place;
    }
    let edges = figures
        .calls
        .iter()
        .enumerate()
        .map(|(index, call)| EdgeJson {
            caller: places_in_list[call.caller.index()],
            callee: places_in_list[call.callee.index()],
            calls: call.count,
            inclusive: ByEvent::new(events, figures.costs_of_call(index)),
            inclusive_is: accuracy_name(call.accuracy).filter(|_| call.cost.is_some()),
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
        totals: ByEvent::new(
            events,
            figures.by_event.iter().map(|event| Some(event.total)),
        ),
        functions: figures.functions().map(function_json).collect(),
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
