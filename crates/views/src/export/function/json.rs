//! One function as JSON. `docs/command-line.md` describes the fields, which are a public interface.

use crate::export::conversion::unit_name;
use crate::export::json_writer::{self, NameJson, Number, WarningJson, accuracy_name};
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::{Neighbour, Scene};
use profscope_analysis::{CallCost, PlaceCost};
use profscope_model::profile::FunctionId;
use serde::Serialize;

#[derive(Serialize)]
struct DescriptionJson<'a, T> {
    event: &'a str,
    unit: String,
    total: Number,
    function: FunctionJson<'a>,
    #[serde(flatten)]
    breakdown: T,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct FunctionJson<'a> {
    #[serde(flatten)]
    all_calls: CallsJson<'a>,
    #[serde(rename = "self")]
    self_cost: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_is: Option<&'static str>,
}

/// Some calls from or to the function that it names.
#[derive(Serialize)]
struct CallsJson<'a> {
    #[serde(flatten)]
    name: NameJson<'a>,
    inclusive: Option<Number>,
    calls: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls_is: Option<&'static str>,
}

#[derive(Serialize)]
struct NeighboursJson<'a> {
    callers: Vec<CallsJson<'a>>,
    callees: Vec<CallsJson<'a>>,
}

#[derive(Serialize)]
struct LinesJson<'a> {
    lines: Vec<LineJson<'a>>,
}

#[derive(Serialize)]
struct LineJson<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    /// In hexadecimal: many readers of JSON would round so large a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<&'a str>,
    #[serde(rename = "self")]
    self_cost: Number,
    source: Option<&'a str>,
    callees: Vec<CallsJson<'a>>,
}

fn cost(scene: &Scene, cost: i64) -> Number {
    json_writer::cost(cost, scene.event().decimals)
}

fn write(scene: &Scene, id: FunctionId, breakdown: impl Serialize) -> String {
    let node = scene.graph.node(id);
    let warnings = scene.data.profile.notes.warnings.iter();
    json_writer::to_text(&DescriptionJson {
        event: &scene.event().name,
        unit: unit_name(scene.event().unit),
        total: cost(scene, scene.graph.total),
        function: FunctionJson {
            all_calls: CallsJson {
                name: NameJson::new(scene, id),
                inclusive: node.inclusive.map(|inclusive| cost(scene, inclusive)),
                calls: node.calls,
                inclusive_is: accuracy_name(node.accuracy),
                calls_is: accuracy_name(node.calls_accuracy),
            },
            self_cost: node.self_cost.map(|self_cost| cost(scene, self_cost)),
            self_is: accuracy_name(node.self_accuracy),
        },
        breakdown,
        warnings: warnings
            .map(|warning| WarningJson::new(warning, None))
            .collect(),
    })
}

pub(super) fn calls(scene: &Scene, id: FunctionId, limit: usize) -> String {
    let listed = |kind| {
        let neighbours = scene.neighbours(id, kind).into_iter();
        let mut calls: Vec<_> = neighbours
            .filter_map(|neighbour| Some((neighbour.function, neighbour.calls.after?)))
            .collect();
        calls.sort_by_key(|(_, call)| std::cmp::Reverse((call.cost, call.count)));
        calls.truncate(limit);
        let calls = calls.into_iter().map(|(function, call)| CallsJson {
            name: NameJson::new(scene, function),
            inclusive: call.cost.map(|inclusive| cost(scene, inclusive)),
            calls: call.count,
            inclusive_is: call.cost.and(accuracy_name(call.accuracy)),
            calls_is: call.count.and(accuracy_name(call.calls_accuracy)),
        });
        calls.collect()
    };
    let neighbours = NeighboursJson {
        callers: listed(Neighbour::Caller),
        callees: listed(Neighbour::Callee),
    };
    write(scene, id, neighbours)
}

pub(super) fn lines(scene: &Scene, id: FunctionId, positions: Positions) -> String {
    let (data, lines) = (scene.data, OperandLines::of_function(scene, id));
    let callee = |call: &CallCost| CallsJson {
        name: NameJson::new(scene, call.callee),
        inclusive: Some(cost(scene, call.cost)),
        calls: data.profile.capabilities.counts_calls.then_some(call.calls),
        inclusive_is: accuracy_name(lines.accuracy_of_calls(id, call.callee)),
        calls_is: None,
    };
    let instruction = |address| lines.disassembly(id)?.instruction_at(address);
    let line = |found: &PlaceCost| {
        let (place, path) = (found.place, data.path(found.place.file));
        LineJson {
            file: Some(path).filter(|path| !path.is_empty()),
            line: Some(place.line).filter(|&line| line > 0),
            address: (positions == Positions::Addresses).then(|| format!("{:#x}", place.address)),
            instruction: instruction(place.address).map(|instruction| lines.text_of(instruction)),
            self_cost: cost(scene, found.self_cost),
            source: data
                .source(place.file)
                .and_then(|source| source.written_line(path, place.line)),
            callees: found.calls.iter().map(callee).collect(),
        }
    };
    let places = lines.places(id, &lines.operand().measure, positions);
    let lines = places.iter().map(line).collect();
    write(scene, id, LinesJson { lines })
}
