//! The whole profile as JSON. `docs/command-line.md` describes the fields, which are a public interface.

use super::{Converted, decimal};
use profscope_core::analysis::{Accuracy, Graph, Measure, Selection};
use profscope_core::profile::{Event, FunctionKind, Unit, Warning, WarningKind};

/// Assembled as text, since a JSON library would pass costs with decimals through floating point.
pub(crate) fn object(fields: &[(&str, String)]) -> String {
    let fields: Vec<_> = fields
        .iter()
        .map(|(name, value)| format!("{}:{value}", string(name)))
        .collect();
    format!("{{{}}}", fields.join(","))
}

pub(crate) fn array(items: impl Iterator<Item = String>) -> String {
    format!("[\n{}\n]", items.collect::<Vec<_>>().join(",\n"))
}

pub(crate) fn string(text: &str) -> String {
    serde_json::to_string(text).expect("any text is valid JSON")
}

pub(crate) fn or_null(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "null".into(), |value| value.to_string())
}

pub fn convert<'a>(selection: Selection<'a>) -> Converted {
    let profile = selection.profile;
    let graph_of = |event| Graph::new(selection.measured_in(&Measure::of_event(profile, event)));
    let first = graph_of(0);
    // By event: the total, each function's self and inclusive cost, and each link's cost.
    let columns = |graph: &Graph| {
        let costs: Vec<_> = graph
            .nodes
            .iter()
            .map(|node| {
                (
                    node.self_cost,
                    node.inclusive,
                    node.accuracy,
                    node.self_accuracy,
                )
            })
            .collect();
        (
            graph.total,
            costs,
            graph.links.iter().map(|link| link.cost).collect::<Vec<_>>(),
        )
    };
    let by_event: Vec<_> = std::iter::once(columns(&first))
        .chain((1..profile.events.len()).map(|event| columns(&graph_of(event))))
        .collect();
    let costs = |cost_of: &dyn Fn(usize) -> Option<i64>| {
        let field = |(index, event): (usize, &'a Event)| {
            (
                &*event.name,
                or_null(cost_of(index).map(|cost| decimal(cost, event.decimals))),
            )
        };
        let is_known = (0..profile.events.len()).any(|event| cost_of(event).is_some());
        or_null(is_known.then(|| {
            object(
                &profile
                    .events
                    .iter()
                    .enumerate()
                    .map(field)
                    .collect::<Vec<_>>(),
            )
        }))
    };

    let mut numbers = vec![0; profile.functions.len()];
    first
        .present()
        .enumerate()
        .for_each(|(number, id)| numbers[id.index()] = number);
    let iterations = profile.iterations(selection.parts);
    let functions = first.present().map(|id| {
        let (function, node) = (profile.function(id), first.node(id));
        let mut fields = vec![
            ("name", string(profile.name(id))),
            ("file", or_null(profile.path(function.file).map(string))),
            ("object", or_null(profile.path(function.object).map(string))),
            ("self", costs(&|event| by_event[event].1[id.index()].0)),
            ("inclusive", costs(&|event| by_event[event].1[id.index()].1)),
            ("calls", or_null(node.calls)),
        ];
        let accuracy = by_event
            .iter()
            .map(|event| event.1[id.index()].2)
            .max()
            .unwrap_or_default();
        fields.extend(accuracy_name(accuracy).map(|name| ("inclusive_is", string(name))));
        let accuracy = by_event
            .iter()
            .map(|event| event.1[id.index()].3)
            .max()
            .unwrap_or_default();
        fields.extend(accuracy_name(accuracy).map(|name| ("self_is", string(name))));
        fields.extend(
            profile
                .path(function.application)
                .map(|path| ("application", string(path))),
        );
        fields.extend((function.kind == FunctionKind::Loop).then(|| ("kind", string("loop"))));
        fields.extend(
            iterations
                .get(&id)
                .map(|count| ("iterations", count.to_string())),
        );
        object(&fields)
    });
    let edges = first.links.iter().enumerate().map(|(index, link)| {
        let mut fields = vec![
            ("caller", numbers[link.caller.index()].to_string()),
            ("callee", numbers[link.callee.index()].to_string()),
            ("calls", or_null(link.calls)),
            ("inclusive", costs(&|event| by_event[event].2[index])),
        ];
        fields.extend(
            accuracy_name(link.accuracy)
                .filter(|_| link.cost.is_some())
                .map(|name| ("inclusive_is", string(name))),
        );
        object(&fields)
    });
    let events = profile.events.iter().map(|event| {
        object(&[
            ("name", string(&event.name)),
            ("unit", string(&unit_name(event.unit))),
        ])
    });
    let warnings = profile
        .notes
        .warnings
        .iter()
        .map(|warning| object(&warning_fields(warning)));
    let text = object(&[
        ("format", string(profile.format.name())),
        ("events", array(events)),
        ("totals", costs(&|event| Some(by_event[event].0))),
        ("functions", array(functions)),
        ("edges", array(edges)),
        ("warnings", array(warnings)),
    ]);
    Converted {
        bytes: (text + "\n").into_bytes(),
        note: None,
    }
}

pub(super) fn warning_fields(warning: &Warning) -> Vec<(&'static str, String)> {
    let mut fields = vec![
        ("line", or_null(warning.line)),
        ("message", string(&warning.message)),
    ];
    fields.extend(
        (warning.kind == WarningKind::Incomplete).then(|| ("incomplete", true.to_string())),
    );
    fields
}

fn accuracy_name(accuracy: Accuracy) -> Option<&'static str> {
    match accuracy {
        Accuracy::Exact => None,
        Accuracy::AtLeast => Some("lower bound"),
        Accuracy::Estimate => Some("estimate"),
        Accuracy::Nested => Some("nested"),
    }
}

pub(crate) fn unit_name(unit: Unit) -> String {
    match unit {
        Unit::Count => "count".into(),
        Unit::Samples => "samples".into(),
        Unit::Bytes => "bytes".into(),
        Unit::SECONDS => "s".into(),
        Unit::MILLISECONDS => "ms".into(),
        Unit::MICROSECONDS => "us".into(),
        Unit::NANOSECONDS => "ns".into(),
        Unit::Time(nanoseconds) => format!("{nanoseconds} ns"),
    }
}
