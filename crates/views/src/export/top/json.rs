//! `top` as JSON. `docs/json.md` describes the fields, which are a public interface.

use super::request::{Recording, Request};
use crate::export::conversion::unit_name;
use crate::export::findings::{self, FindingJson};
use crate::export::json_writer::{self, NameJson, Number, WarningJson, accuracy_name, seconds};
use crate::export::left_out::LeftOut;
use crate::export::text::Page;
use crate::figures::clock::Clock;
use crate::figures::scene::Scene;
use crate::tables::{ColumnId, Value};
use crate::texts::findings::{clock_of_findings, head, items};
use crate::texts::overview::notices;
use crate::texts::own_summary::own_summary;
use serde::Serialize;

#[derive(Serialize)]
struct TopJson<'a> {
    event: &'a str,
    unit: String,
    total: Number,
    /// `elapsed`, `idle` and `unexplained` are in seconds.
    elapsed: Option<Number>,
    idle: Option<Number>,
    unexplained: Option<Number>,
    threads_running: Option<Number>,
    summary: Option<String>,
    own_code: String,
    findings: Vec<FindingJson<'a>>,
    rows: Vec<RowJson<'a>>,
    left_out: &'a [LeftOut],
    next: &'a [String],
    notices: Vec<String>,
    warnings: Vec<WarningJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<&'a Recording>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum SubjectJson<'a> {
    Function(NameJson<'a>),
    Group {
        name: String,
        label: String,
        functions: Option<Number>,
    },
}

#[derive(Serialize)]
struct RowJson<'a> {
    #[serde(flatten)]
    subject: Option<SubjectJson<'a>>,
    #[serde(rename = "self")]
    self_cost: Option<Number>,
    inclusive: Option<Number>,
    calls: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iterations: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive_is: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    calls_is: Option<&'static str>,
}

impl<'a> RowJson<'a> {
    fn new(scene: &'a Scene, page: &Page, row_id: u32) -> Self {
        let field = |id| page.sheet.fields.iter().find(|field| field.id == id);
        let value = |id| field(id).map(|field| page.sheet.value(row_id, field));
        let number = |id| match value(id)? {
            Value::Amount(amount, ..) => {
                Some(json_writer::cost(amount?, field(id)?.scale.decimals))
            }
            _ => None,
        };
        let mark = |id| accuracy_name(value(id)?.accuracy());
        Self {
            subject: value(ColumnId::Name).and_then(|name| match name {
                Value::Group { short, whole, .. } => Some(SubjectJson::Group {
                    name: whole,
                    label: short,
                    functions: number(ColumnId::Members),
                }),
                name => Some(SubjectJson::Function(NameJson::new(
                    scene,
                    name.function()?,
                ))),
            }),
            self_cost: number(ColumnId::SelfCost),
            inclusive: number(ColumnId::Inclusive),
            calls: number(ColumnId::Calls),
            iterations: number(ColumnId::Iterations),
            self_is: mark(ColumnId::SelfCost),
            inclusive_is: mark(ColumnId::Inclusive),
            calls_is: mark(ColumnId::Calls),
        }
    }
}

pub(super) fn write(of_table: &Scene, page: &Page, request: &Request) -> String {
    of_table.unfolded(|scene| {
        let (event, clock, of_findings) =
            (scene.event(), Clock::of(scene), clock_of_findings(scene));
        json_writer::to_text(&TopJson {
            event: &event.name,
            unit: unit_name(event.unit),
            total: json_writer::cost(scene.graph.total, event.decimals),
            elapsed: clock.map(|clock| seconds(clock.duration)),
            idle: of_findings.map(|clock| seconds(clock.idle)),
            unexplained: of_findings.map(|clock| seconds(clock.unexplained)),
            threads_running: of_findings
                .and_then(|clock| clock.threads_running)
                .map(json_writer::number),
            summary: head(scene).map(|head| head.text()),
            own_code: own_summary(scene).text,
            findings: findings::json(scene, &items(scene)),
            rows: page
                .row_ids()
                .iter()
                .map(|&row_id| RowJson::new(of_table, page, row_id))
                .collect(),
            left_out: &page.left_out,
            next: &request.next,
            notices: notices(scene),
            warnings: WarningJson::all(scene),
            recording: request.recording.as_ref(),
        })
    })
}
