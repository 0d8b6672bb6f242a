//! A comparison as JSON. `docs/json.md` describes the fields, which are a public interface.

use super::prose;
use super::rows::{Row, Rows, Subject};
use crate::compare::comparison::{Comparison, Judged};
use crate::compare::gate::Judgement;
use crate::compare::{Timing, trial};
use crate::export::conversion::unit_name;
use crate::export::findings::{self, FindingJson};
use crate::export::json_writer::{self, DECIMALS_OF_SECONDS, NameJson, Number, WarningJson};
use crate::export::left_out::LeftOut;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::files::basis::Basis;
use crate::selection::operands::{Operands, Side};
use crate::texts::clock;
use crate::texts::findings::causes;
use profscope_analysis::{Accuracy, Both, Move, Verdict};
use profscope_model::profile::OutputMatch;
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
    #[serde(flatten)]
    rows: RowsJson<'a>,
    left_out: Vec<LeftOut>,
    warnings: Vec<WarningJson<'a>>,
    verdict: &'static str,
    text: String,
    basis: &'static str,
    /// In seconds.
    elapsed: Option<ChangeJson>,
    beside: Option<BesideJson>,
    #[serde(flatten)]
    trial: Option<TrialJson>,
    causes: Vec<FindingJson<'a>>,
    /// The change less the causes. `None` where no causes can be given.
    rest: Option<Number>,
    moved: Vec<MoveJson<'a>>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    failed: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    not_judged: &'a [String],
}

/// What only a comparison of two commands has.
#[derive(Serialize)]
struct TrialJson {
    exit_codes: SidesJson<i32>,
    same_output: Option<bool>,
    varying_lines: Option<usize>,
    timing: Option<TimingJson>,
}

#[derive(Serialize)]
struct TimingJson {
    turns: usize,
    outliers: usize,
    /// The bounds of the true ratio. JSON writes an infinite one as `null`.
    low: f64,
    high: f64,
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
#[serde(rename_all = "lowercase")]
enum RowsJson<'a> {
    Functions(Vec<RowJson<'a>>),
    Groups(Vec<RowJson<'a>>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum SubjectJson<'a> {
    Function(NameJson<'a>),
    Group { name: &'a str, label: &'a str },
}

#[derive(Serialize)]
struct RowJson<'a> {
    #[serde(flatten)]
    subject: SubjectJson<'a>,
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

fn row_json<'a>(scene: &'a Scene, changed: &'a Row) -> RowJson<'a> {
    let decimals = scene.event().decimals;
    let mark = |change: Change| (change.accuracy != Accuracy::Exact).then_some("estimate");
    RowJson {
        subject: match &changed.id {
            Subject::Function(id) => SubjectJson::Function(NameJson::new(scene, *id)),
            Subject::Group { short, whole } => SubjectJson::Group {
                name: whole,
                label: short,
            },
        },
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
    rows: &Rows,
    judgement: &Judgement,
) -> String {
    let event = scene.event();
    let explained = comparison.explained();
    let explanation = explained.map(|explained| &explained.explanation);
    let listed = rows.listed.iter().map(|row| row_json(scene, row)).collect();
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
        elapsed: comparison
            .timing
            .as_ref()
            .map(trial::elapsed)
            .or_else(|| clock::durations(scene))
            .map(|change| ChangeJson::new(change, DECIMALS_OF_SECONDS)),
        trial: trial::trials(scene).map(|trials| TrialJson {
            exit_codes: SidesJson::new(&trials, |trial| trial.exit_code),
            same_output: match trials.after.output {
                OutputMatch::Same { .. } => Some(true),
                OutputMatch::Differs { .. } => Some(false),
                OutputMatch::Unknown => None,
            },
            varying_lines: match trials.after.output {
                OutputMatch::Same { varying_lines } => Some(varying_lines),
                _ => None,
            },
            timing: comparison.timing.map(
                |Timing {
                     turns,
                     outliers,
                     low,
                     high,
                     ..
                 }| TimingJson {
                    turns,
                    outliers,
                    low,
                    high,
                },
            ),
        }),
        beside: clock::beside(scene).map(|beside| BesideJson {
            event: beside.event,
            unit: unit_name(beside.scale.unit),
            change: ChangeJson::new(beside.change, beside.scale.decimals),
        }),
        total: ChangeJson::with_spread(&comparison.total, event.decimals),
        unassigned: ChangeJson::new(comparison.unassigned, event.decimals),
        unmatched: ChangeJson::new(comparison.unmatched, event.decimals),
        rows: if rows.grouping.is_some() {
            RowsJson::Groups(listed)
        } else {
            RowsJson::Functions(listed)
        },
        left_out: Vec::from_iter(rows.left_out_of(rows.listed.len())),
        warnings: WarningJson::all(scene),
        failed: &judgement.breaches,
        not_judged: &judgement.doubts,
    })
}
