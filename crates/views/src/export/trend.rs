//! A series for a terminal, a comment or a program: what is found in it, and then a row for each run.
//! `docs/json.md` describes the fields of the JSON, which are a public interface.

use super::conversion::unit_name;
use super::diff::Style;
use super::document::{Block, Content, Document, Emphasis, Printout, Span, TextColumn, TextTable};
use super::findings::{self, LineJson, text_with_figure};
use super::json_writer::{self, NameJson, Number, WarningJson, accuracy_name};
use super::left_out::LeftOut;
use super::markdown::{LONGEST_REMARK_CHARS, escaped, list_item, row_line, table};
use crate::base::numbers::{UNKNOWN, clipped, count, counted, percent, signed};
use crate::series::history::History;
use crate::series::{Conclusions, CostKind, Kind, SeriesFinding, conclusions};
use crate::texts::profile_info::event_title;
use profscope_protocol::{Priority, RunSpan};
use serde::Serialize;

const BAR_WIDTH: f64 = 24.0;
/// This many rows stay within what GitHub allows a comment.
const MOST_ROWS_OF_COMMENT: usize = 200;

/// `rows` is how many runs are listed at most.
pub(crate) fn write(history: &History, style: Style, rows: usize) -> Printout {
    let found = conclusions(history);
    match style {
        Style::Text => Printout::Document(document(history, &found, rows)),
        Style::Markdown => {
            Printout::Verbatim(markdown(history, &found, rows.min(MOST_ROWS_OF_COMMENT)))
        }
        Style::Json => Printout::Verbatim(json(history, &found, rows)),
    }
}

fn headline(history: &History, found: &Conclusions) -> String {
    format!("{}: {}", event_title(history.scene.event()), found.lead)
}

/// The places of the runs to list: those that the findings are about, and then the latest.
fn listed(history: &History, found: &Conclusions, rows: usize) -> Vec<usize> {
    let named = found
        .findings
        .iter()
        .filter_map(|found| found.finding.runs)
        .flat_map(|runs| {
            [runs.baseline.map(|span| span.last), Some(runs.shown.first)]
                .into_iter()
                .flatten()
                .map(|place| place as usize)
        });
    let mut places = Vec::new();
    for place in named.chain((0..history.order.len()).rev()) {
        if places.len() < rows && !places.contains(&place) {
            places.push(place);
        }
    }
    places.sort();
    places
}

/// The inclusive cost of the first finding's function has a column beside the total.
fn columns(history: &History, found: &Conclusions, places: &[usize]) -> Vec<TextColumn> {
    let (scene, totals) = (history.scene, history.totals());
    let column = |title: &str, content, priority, cell: &dyn Fn(usize) -> String| TextColumn {
        content,
        priority,
        title: title.into(),
        cells: places
            .iter()
            .map(|&place| Span::plain(&cell(place)))
            .collect(),
    };
    let change = |place: usize| {
        let change = totals[place] as f64 / totals[place.checked_sub(1)?] as f64 - 1.0;
        (change.is_finite() && totals[place] != 0 && change.abs() >= 0.0005)
            .then(|| signed(percent(change), change))
    };
    let highest = totals.iter().copied().max().unwrap_or(0).max(1) as f64;
    let (sound, sizes) = (history.sound_places(), &scene.lens.series.sizes);
    let mut columns = vec![
        column("Run", Content::Figures, Priority::Wanted, &|place| {
            count(place + 1)
        }),
        column(
            history.name_of_totals(),
            Content::Figures,
            Priority::Essential,
            &|place| match totals[place] {
                0 if sound.binary_search(&place).is_err() => UNKNOWN.into(),
                total => scene.scale.in_full(total),
            },
        ),
        column("Change", Content::Figures, Priority::Wanted, &|place| {
            change(place).unwrap_or_default()
        }),
    ];
    if sizes.len() == totals.len() {
        columns.insert(
            1,
            column("Size", Content::Figures, Priority::Essential, &|place| {
                sizes[place].to_string()
            }),
        );
    }
    if history.has_idle_time() {
        columns.push(column(
            "Idle",
            Content::Figures,
            Priority::Wanted,
            &|place| scene.scale.in_full(history.idle_at(place)),
        ));
    }
    if let Some(id) = found.findings.iter().find_map(|found| found.function) {
        let (costs, title) = (
            history.costs_of(id, CostKind::Inclusive),
            format!("In {}", clipped(&scene.name(id), 28)),
        );
        columns.push(column(
            &Span::plain(&title).text,
            Content::Figures,
            Priority::Optional,
            &|place| scene.scale.in_full(costs[place]),
        ));
    }
    columns.extend([
        column("", Content::Code, Priority::Optional, &|place| {
            "█".repeat((BAR_WIDTH * totals[place] as f64 / highest).round() as usize)
        }),
        column("File", Content::Names, Priority::Essential, &|place| {
            history.names.names[place].clone()
        }),
    ]);
    columns
}

fn document(history: &History, found: &Conclusions, rows: usize) -> Document {
    let mut document = Document::default();
    let sentences = found.sentences.iter().map(|sentence| Span::plain(sentence));
    document.add_lines(
        [Span::new(&headline(history, found), Emphasis::Strong)]
            .into_iter()
            .chain(sentences),
    );
    document.add_lines(findings::lines(&Vec::from_iter(
        found.findings.iter().map(|found| found.finding.clone()),
    )));
    let places = listed(history, found, rows);
    document.0.push(Block::Table(TextTable::new(
        columns(history, found, &places),
        LeftOut::by_limit("runs", history.order.len() - places.len()),
    )));
    document
}

fn markdown(history: &History, found: &Conclusions, rows: usize) -> String {
    let sentences = found
        .sentences
        .iter()
        .map(|sentence| escaped(&clipped(sentence, LONGEST_REMARK_CHARS)));
    let mut paragraphs = vec![format!(
        "**{}** {}",
        escaped(&headline(history, found)),
        sentences.collect::<Vec<_>>().join(" ")
    )];
    let item = |found: &SeriesFinding| {
        list_item(&found.finding)
            + &found
                .finding
                .advice
                .as_ref()
                .map(|advice| format!(" {}", escaped(advice)))
                .unwrap_or_default()
    };
    paragraphs.extend((!found.findings.is_empty()).then(|| {
        found
            .findings
            .iter()
            .map(item)
            .collect::<Vec<_>>()
            .join("\n")
    }));
    let places = listed(history, found, rows);
    let mut columns = columns(history, found, &places);
    for column in &mut columns {
        column.title = escaped(&column.title);
    }
    let of_all = if places.len() < history.order.len() {
        format!("{} of ", count(places.len()))
    } else {
        String::new()
    };
    paragraphs.extend([
        format!(
            "<details><summary>{of_all}{}</summary>",
            counted(history.order.len(), "run")
        ),
        table(
            &columns,
            &Vec::from_iter((0..places.len()).map(|row| row_line(&columns, row))),
        ),
        "</details>".into(),
    ]);
    paragraphs.join("\n\n") + "\n"
}

#[derive(Serialize)]
struct TrendJson<'a> {
    event: &'a str,
    unit: String,
    summary: String,
    findings: Vec<FindingJson<'a>>,
    runs: Vec<RunJson<'a>>,
    left_out: Vec<LeftOut>,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct RunJson<'a> {
    /// Counts from 1.
    number: usize,
    name: &'a str,
    total: Number,
    idle: Number,
    size: Option<f64>,
    judged: bool,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    kind: &'static str,
    text: String,
    function: Option<NameJson<'a>>,
    line: Option<LineJson<'a>>,
    event: &'a str,
    cost: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_is: Option<&'static str>,
    advice: Option<&'a str>,
    before: Option<SpanJson>,
    after: Option<SpanJson>,
}

/// Runs count from 1.
#[derive(Serialize)]
struct SpanJson {
    first: u32,
    last: u32,
}

impl<'a> FindingJson<'a> {
    fn new(history: &'a History, found: &'a SeriesFinding) -> Self {
        let (runs, span) = (found.finding.runs, |span: RunSpan| SpanJson {
            first: span.first + 1,
            last: span.last + 1,
        });
        Self {
            kind: match found.kind {
                Kind::Step => "step",
                Kind::Drift => "drift",
                Kind::Leak => "growth",
                Kind::Outlier => "outlier",
                Kind::Superlinear => "superlinear",
            },
            text: text_with_figure(&found.finding),
            function: found.function.map(|id| NameJson::new(history.scene, id)),
            line: found.line.as_ref().map(|(file, number)| LineJson {
                file,
                number: *number,
            }),
            event: &found.event.name,
            cost: found
                .amount
                .map(|amount| json_writer::cost(amount.cost, found.event.decimals)),
            cost_is: found
                .amount
                .and_then(|amount| accuracy_name(amount.accuracy.of_difference())),
            advice: found.finding.advice.as_deref(),
            before: runs.and_then(|runs| runs.baseline).map(span),
            after: runs.map(|runs| span(runs.shown)),
        }
    }
}

fn json(history: &History, found: &Conclusions, rows: usize) -> String {
    let (places, totals) = (listed(history, found, rows), history.totals());
    let (scene, sound) = (history.scene, history.sound_places());
    let (profile, event) = (&scene.data.profile, scene.event());
    let run = |&place: &usize| RunJson {
        number: place + 1,
        name: &profile.runs[history.order[place].index()].name,
        total: json_writer::cost(totals[place], event.decimals),
        idle: json_writer::cost(history.idle_at(place), event.decimals),
        size: scene.lens.series.sizes.get(place).copied(),
        judged: sound.binary_search(&place).is_ok(),
    };
    json_writer::to_text(&TrendJson {
        event: &event.name,
        unit: unit_name(event.unit),
        summary: format!("{} {}", found.lead, found.sentences.join(" ")),
        findings: found
            .findings
            .iter()
            .map(|found| FindingJson::new(history, found))
            .collect(),
        runs: places.iter().map(run).collect(),
        left_out: Vec::from_iter(LeftOut::by_limit("runs", totals.len() - places.len())),
        warnings: profile
            .notes
            .warnings
            .iter()
            .map(|warning| WarningJson::new(warning, None))
            .collect(),
    })
}
