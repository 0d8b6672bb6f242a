//! The findings for a terminal and as JSON. `docs/json.md` describes the fields, which are a public interface.

use super::document::{Emphasis, Span};
use super::json_writer::{self, NameJson, Number, accuracy_name, seconds};
use crate::figures::scene::Scene;
use crate::texts::findings::{Item, finished};
use profscope_protocol::{Finding, Tone};
use serde::Serialize;

/// One line for each finding, with the figures aligned, and one more for its advice.
pub(super) fn lines(findings: &[Finding]) -> Vec<Span> {
    let width = findings
        .iter()
        .map(|finding| finding.figure.chars().count())
        .max()
        .unwrap_or(0);
    let mut lines = Vec::new();
    for finding in findings {
        let emphasis = match finding.tone {
            _ if finding.headline.0.is_empty() => Emphasis::Plain,
            Tone::Worse => Emphasis::Worse,
            Tone::Better => Emphasis::Better,
            Tone::Hot | Tone::Plain => Emphasis::Plain,
        };
        lines.push(match &*finding.figure {
            "" => Span::plain(&finding.text()),
            figure => Span::new(&format!("{figure:>width$}  {}", finding.text()), emphasis),
        });
        lines.extend(
            finding
                .advice
                .iter()
                .map(|advice| Span::new(&format!("{:width$}  {advice}", ""), Emphasis::Better)),
        );
    }
    lines
}

#[derive(Serialize)]
pub(super) struct FindingJson<'a> {
    text: String,
    function: Option<NameJson<'a>>,
    line: Option<LineJson<'a>>,
    /// A cost or, in a comparison, its change.
    cost: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost_is: Option<&'static str>,
    advice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<RangeJson>,
}

/// In seconds.
#[derive(Serialize)]
struct RangeJson {
    from: Number,
    to: Number,
}

#[derive(Serialize)]
pub(super) struct LineJson<'a> {
    pub file: &'a str,
    pub number: u32,
}

pub(super) fn text_with_figure(finding: &Finding) -> String {
    match &*finding.figure {
        "" => finding.text(),
        figure => format!("{figure}: {}", finding.text()),
    }
}

pub(super) fn json<'a>(scene: &'a Scene, items: &[Item]) -> Vec<FindingJson<'a>> {
    let convert = |(item, finding): (&Item, Finding)| FindingJson {
        text: text_with_figure(&finding),
        function: item.function.map(|id| NameJson::new(scene, id)),
        line: item
            .place
            .filter(|place| place.line > 0)
            .map(|place| LineJson {
                file: scene.data.path(place.file),
                number: place.line,
            }),
        cost: item
            .amount
            .map(|amount| json_writer::cost(amount.cost, scene.event().decimals)),
        cost_is: item
            .amount
            .and_then(|amount| accuracy_name(amount.accuracy)),
        range: finding.range.map(|range| RangeJson {
            from: seconds(range.from),
            to: seconds(range.to),
        }),
        advice: finding.advice,
    };
    items
        .iter()
        .zip(finished(scene, items))
        .map(convert)
        .collect()
}
