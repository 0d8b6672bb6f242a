//! A comparison as JSON. `docs/command-line.md` describes the fields, which are a public interface.

use super::changed::Changed;
use crate::export::conversion::unit_name;
use crate::export::json_writer::{self, Number, WarningJson};
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::selection::runs::{Runs, Side};
use crate::texts::overview::unmatched_costs;
use profscope_analysis::Accuracy;
use serde::Serialize;
use std::borrow::Cow;

#[derive(Serialize)]
struct ComparisonJson<'a> {
    event: &'a str,
    unit: String,
    total: ChangeJson,
    unassigned: ChangeJson,
    unmatched: ChangeJson,
    functions: Vec<FunctionJson<'a>>,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct FunctionJson<'a> {
    name: Cow<'a, str>,
    file: Option<&'a str>,
    object: Option<&'a str>,
    note: Option<&'static str>,
    #[serde(rename = "self")]
    self_cost: ChangeJson,
    inclusive: ChangeJson,
    calls: ChangeJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls_is: Option<&'static str>,
}

#[derive(Serialize)]
struct ChangeJson {
    before: Option<Number>,
    after: Option<Number>,
    difference: Option<Number>,
    ratio: Option<Number>,
}

impl ChangeJson {
    fn new(change: Change, decimals: u8) -> Self {
        let cost = |cost: Option<i64>| cost.map(|cost| json_writer::cost(cost, decimals));
        Self {
            before: cost(change.before),
            after: cost(change.after),
            difference: cost(change.difference()),
            ratio: change.absolute().ratio().map(json_writer::number),
        }
    }
}

fn function_json<'a>(scene: &'a Scene, changed: &Changed) -> FunctionJson<'a> {
    let (function, decimals) = (scene.data.function(changed.id), scene.event().decimals);
    let path = |id| Some(scene.data.path(id)).filter(|path| !path.is_empty());
    let mark = |change: Change| (change.accuracy != Accuracy::Exact).then_some("estimate");
    FunctionJson {
        name: scene.written_name(changed.id),
        file: path(function.file),
        object: path(function.object),
        note: changed.note,
        self_cost: ChangeJson::new(changed.self_cost, decimals),
        inclusive: ChangeJson::new(changed.inclusive, decimals),
        calls: ChangeJson::new(changed.calls, 0),
        self_is: mark(changed.self_cost),
        inclusive_is: mark(changed.inclusive),
        calls_is: mark(changed.calls),
    }
}

pub(super) fn write(scene: &Scene, changed: &[Changed]) -> String {
    let (event, graphs) = (scene.event(), &scene.projection.graphs);
    let costs = |costs: Runs<i64>| ChangeJson::new(Change::between(&costs), event.decimals);
    let mut warnings = Vec::new();
    for (side, run) in scene.projection.runs.iter() {
        let name = if side == Side::Before {
            "before"
        } else {
            "after"
        };
        warnings.extend(
            run.profile(scene.data)
                .notes
                .warnings
                .iter()
                .map(|warning| WarningJson::new(warning, Some(name))),
        );
    }
    json_writer::to_text(&ComparisonJson {
        event: &event.name,
        unit: unit_name(event.unit),
        total: costs(graphs.map(|_, graph| graph.total)),
        unassigned: costs(graphs.map(|_, graph| graph.unassigned())),
        unmatched: costs(unmatched_costs(scene, |_| true)),
        functions: changed
            .iter()
            .map(|changed| function_json(scene, changed))
            .collect(),
        warnings,
    })
}
