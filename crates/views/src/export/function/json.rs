//! One function as JSON. `docs/json.md` describes the fields, which are a public interface.

use crate::export::conversion::unit_name;
use crate::export::json_writer::{self, NameJson, Number, WarningJson, accuracy_name};
use crate::export::left_out::LeftOut;
use crate::export::text::Page;
use crate::figures::change::Change;
use crate::figures::operand_lines::{OperandLines, Positions};
use crate::figures::scene::{Neighbour, NeighbourCalls, Scene};
use crate::tables::Listed;
use profscope_analysis::CallCost;
use profscope_model::profile::FunctionId;
use serde::Serialize;

#[derive(Serialize)]
struct DescriptionJson<'a, T> {
    event: &'a str,
    unit: String,
    total: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_before: Option<Number>,
    function: FunctionJson<'a>,
    #[serde(flatten)]
    breakdown: T,
    left_out: &'a [LeftOut],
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

/// The figures of the baseline, which are 0 for what it lacks.
#[derive(Serialize)]
struct BeforeJson {
    inclusive: Option<Number>,
    calls: Option<i64>,
    #[serde(rename = "self", skip_serializing_if = "Option::is_none")]
    self_cost: Option<Number>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<BeforeJson>,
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
    /// Against the baseline, with the line's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Number>,
    source: Option<&'a str>,
    callees: Vec<CallsJson<'a>>,
}

fn cost(scene: &Scene, cost: i64) -> Number {
    json_writer::cost(cost, scene.event().decimals)
}

impl<'a> CallsJson<'a> {
    fn new(scene: &'a Scene, id: FunctionId, inclusive: Change, calls: Change) -> Self {
        Self {
            name: NameJson::new(scene, id),
            inclusive: inclusive.after.map(|inclusive| cost(scene, inclusive)),
            calls: calls.after,
            inclusive_is: inclusive.after.and(accuracy_name(inclusive.accuracy)),
            calls_is: calls.after.and(accuracy_name(calls.accuracy)),
            before: scene.before.map(|_| BeforeJson {
                inclusive: inclusive.before.map(|inclusive| cost(scene, inclusive)),
                calls: calls.before,
                self_cost: None,
            }),
        }
    }
}

fn write(scene: &Scene, id: FunctionId, breakdown: impl Serialize, left_out: &[LeftOut]) -> String {
    let self_cost = scene.self_change(id);
    let mut all_calls = CallsJson::new(
        scene,
        id,
        scene.inclusive_change(id),
        scene.calls_change(id),
    );
    if let Some(before) = &mut all_calls.before {
        before.self_cost = self_cost.before.map(|self_cost| cost(scene, self_cost));
    }
    json_writer::to_text(&DescriptionJson {
        event: &scene.event().name,
        unit: unit_name(scene.event().unit),
        total: cost(scene, scene.graph.total),
        total_before: scene.before.map(|graph| cost(scene, graph.total)),
        function: FunctionJson {
            all_calls,
            self_cost: self_cost.after.map(|self_cost| cost(scene, self_cost)),
            self_is: accuracy_name(self_cost.accuracy),
        },
        breakdown,
        left_out,
        warnings: WarningJson::all(scene),
    })
}

pub(super) fn calls(scene: &Scene, id: FunctionId, callers: &Page, callees: &Page) -> String {
    let listed = |kind, page: &Page| {
        let neighbours = scene.neighbours(id, kind);
        let row = |&row_id: &u32| {
            let NeighbourCalls { function, calls } = &neighbours[row_id as usize];
            CallsJson::new(
                scene,
                *function,
                scene.call_cost_change(calls),
                scene.call_count_change(calls),
            )
        };
        page.row_ids().iter().map(row).collect()
    };
    let neighbours = NeighboursJson {
        callers: listed(Neighbour::Caller, callers),
        callees: listed(Neighbour::Callee, callees),
    };
    write(
        scene,
        id,
        neighbours,
        &[&callers.left_out[..], &callees.left_out].concat(),
    )
}

pub(super) fn lines(
    scene: &Scene,
    id: FunctionId,
    positions: Positions,
    listed: &[Listed],
    left_out: &[LeftOut],
) -> String {
    let (data, lines) = (scene.data, OperandLines::of_function(scene, id));
    let callee = |call: &CallCost| CallsJson {
        name: NameJson::new(scene, call.callee),
        inclusive: Some(cost(scene, call.cost)),
        calls: data.profile.capabilities.counts_calls.then_some(call.calls),
        inclusive_is: accuracy_name(lines.accuracy_of_calls(id, call.callee)),
        calls_is: None,
        before: None,
    };
    let instruction = |address| lines.disassembly(id)?.instruction_at(address);
    let line = |Listed {
                    cost: found,
                    change,
                }: &Listed| {
        let (place, path) = (found.place, data.path(found.place.file));
        LineJson {
            file: Some(path).filter(|path| !path.is_empty()),
            line: Some(place.line).filter(|&line| line > 0),
            address: (positions == Positions::Addresses).then(|| format!("{:#x}", place.address)),
            instruction: instruction(place.address).map(|instruction| lines.text_of(instruction)),
            self_cost: cost(scene, found.self_cost),
            difference: change
                .and_then(|change| change.difference())
                .map(|difference| cost(scene, difference)),
            source: data
                .source(place.file)
                .and_then(|source| source.written_line(path, place.line)),
            callees: found.calls.iter().map(callee).collect(),
        }
    };
    write(
        scene,
        id,
        LinesJson {
            lines: listed.iter().map(line).collect(),
        },
        left_out,
    )
}
