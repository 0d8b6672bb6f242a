//! A comparison as JSON. `docs/command-line.md` describes the fields, which are a public interface.

use super::prose;
use crate::compare::comparison::{Changed, Comparison, Judged};
use crate::compare::gate::Judgement;
use crate::export::conversion::unit_name;
use crate::export::findings::{self, FindingJson};
use crate::export::json_writer::{self, DECIMALS_OF_SECONDS, NameJson, Number, WarningJson};
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::files::basis::Basis;
use crate::selection::operands::{Operands, Side};
use crate::texts::clock;
use crate::texts::findings::causes;
use profscope_analysis::{Accuracy, Both, Move, Verdict};
use serde::Serialize;

#[derive(Serialize)]
struct ComparisonJson<'a> {
    event: &'a str,
    unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<SidesJson<usize>>,
    total: ChangeJson,
    unassigned: ChangeJson,
    unmatched: ChangeJson,
    functions: Vec<FunctionJson<'a>>,
    warnings: Vec<WarningJson<'a>>,
    verdict: &'static str,
    text: String,
    basis: &'static str,
    /// In seconds.
    elapsed: Option<ChangeJson>,
    beside: Option<BesideJson>,
    causes: Vec<FindingJson<'a>>,
    /// The change less the causes. `None` where no causes can be given.
    rest: Option<Number>,
    moved: Vec<MoveJson<'a>>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    failed: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    not_judged: &'a [String],
}

#[derive(Serialize)]
struct BesideJson {
    event: String,
    unit: String,
    #[serde(flatten)]
    change: ChangeJson,
}

#[derive(Serialize)]
struct MoveJson<'a> {
    text: String,
    function: NameJson<'a>,
}

impl<'a> MoveJson<'a> {
    fn new(scene: &'a Scene, moved: &Move) -> Self {
        let (Move::Renamed(Both {
            after: function, ..
        })
        | Move::Inlined { function, .. }
        | Move::Split { function, .. }
        | Move::CalledElsewhere(function)) = *moved;
        Self {
            text: causes::move_clause(moved)
                .text(".")
                .sentence(scene)
                .to_string(),
            function: NameJson::new(scene, function),
        }
    }
}

#[derive(Serialize)]
struct FunctionJson<'a> {
    #[serde(flatten)]
    name: NameJson<'a>,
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
    #[serde(flatten)]
    spread: Option<SpreadJson>,
}

#[derive(Serialize)]
struct SpreadJson {
    low: SidesJson<Number>,
    high: SidesJson<Number>,
    beyond_spread: bool,
}

#[derive(Serialize)]
struct SidesJson<T> {
    before: T,
    after: T,
}

impl<T> SidesJson<T> {
    fn new<U>(sides: &Operands<U>, make: impl Fn(&U) -> T) -> Self {
        Self {
            before: make(sides.get(Side::Before)),
            after: make(&sides.after),
        }
    }
}

impl ChangeJson {
    fn new(change: Change, decimals: u8) -> Self {
        let cost = |cost: Option<i64>| cost.map(|cost| json_writer::cost(cost, decimals));
        Self {
            before: cost(change.before),
            after: cost(change.after),
            difference: cost(change.difference()),
            ratio: change.absolute().ratio().map(json_writer::number),
            spread: None,
        }
    }

    fn with_spread(judged: &Judged, decimals: u8) -> Self {
        let spreads = judged.scatter.as_ref().map(|scatter| &scatter.spreads);
        let spread = spreads.map(|spreads| SpreadJson {
            low: SidesJson::new(spreads, |spread| json_writer::cost(spread.low, decimals)),
            high: SidesJson::new(spreads, |spread| json_writer::cost(spread.high, decimals)),
            beyond_spread: !judged.is_noise && judged.change.amount() != 0.0,
        });
        Self {
            spread,
            ..Self::new(judged.change, decimals)
        }
    }
}

fn function_json<'a>(scene: &'a Scene, changed: &Changed) -> FunctionJson<'a> {
    let decimals = scene.event().decimals;
    let mark = |change: Change| (change.accuracy != Accuracy::Exact).then_some("estimate");
    FunctionJson {
        name: NameJson::new(scene, changed.id),
        note: changed.note(scene),
        self_cost: ChangeJson::with_spread(&changed.self_cost, decimals),
        inclusive: ChangeJson::with_spread(&changed.inclusive, decimals),
        calls: ChangeJson::new(changed.calls, 0),
        self_is: mark(changed.self_cost.change),
        inclusive_is: mark(changed.inclusive.change),
        calls_is: mark(changed.calls),
    }
}

pub(super) fn write(
    scene: &Scene,
    comparison: &Comparison,
    rows: usize,
    judgement: &Judgement,
) -> String {
    let event = scene.event();
    let explained = comparison.explained();
    let explanation = explained.map(|explained| &explained.explanation);
    let mut warnings = Vec::new();
    for (side, operand) in scene.projection.operands.iter() {
        let name = if side == Side::Before {
            "before"
        } else {
            "after"
        };
        warnings.extend(
            operand
                .profile(scene.data)
                .notes
                .warnings
                .iter()
                .map(|warning| WarningJson::new(warning, Some(name))),
        );
    }
    json_writer::to_text(&ComparisonJson {
        event: &event.name,
        unit: unit_name(event.unit),
        runs: comparison
            .run_counts
            .as_ref()
            .map(|counts| SidesJson::new(counts, |&count| count)),
        verdict: match comparison.verdict {
            Verdict::Slower => "slower",
            Verdict::Faster => "faster",
            Verdict::Same => "same",
            Verdict::Unclear => "unclear",
        },
        text: prose::headline(scene, comparison).to_string(),
        causes: findings::json(
            scene,
            &explained
                .map(|explained| causes::causes(scene, explained))
                .unwrap_or_default(),
        ),
        rest: explanation.map(|explanation| json_writer::cost(explanation.rest, event.decimals)),
        moved: explanation
            .iter()
            .flat_map(|explanation| &explanation.moves)
            .map(|moved| MoveJson::new(scene, moved))
            .collect(),
        basis: match scene.basis() {
            Basis::Costs => "costs",
            Basis::WholeRuns => "whole_runs",
            Basis::Windows { .. } => "windows",
            Basis::BusyMachine { .. } => "busy_machine",
        },
        elapsed: clock::durations(scene).map(|change| ChangeJson::new(change, DECIMALS_OF_SECONDS)),
        beside: clock::beside(scene).map(|beside| BesideJson {
            event: beside.event,
            unit: unit_name(beside.scale.unit),
            change: ChangeJson::new(beside.change, beside.scale.decimals),
        }),
        total: ChangeJson::with_spread(&comparison.total, event.decimals),
        unassigned: ChangeJson::new(comparison.unassigned, event.decimals),
        unmatched: ChangeJson::new(comparison.unmatched, event.decimals),
        functions: comparison
            .listed(scene)
            .iter()
            .take(rows)
            .map(|changed| function_json(scene, changed))
            .collect(),
        warnings,
        failed: &judgement.breaches,
        not_judged: &judgement.doubts,
    })
}
