//! What a profile is and what can be chosen in it, for a terminal or a program. `docs/json.md` describes the fields,
//! which are a public interface.

use super::conversion::unit_name;
use super::document::{Block, Content, Document, Emphasis, Printout, Span, TextColumn, TextTable};
use super::function::Style;
use super::json_writer::{self, Number, WarningJson, seconds};
use super::left_out::LeftOut;
use crate::base::numbers::{Scale, count};
use crate::figures::clock::Clock;
use crate::figures::scene::Scene;
use crate::files::threads::Thread;
use crate::texts::companions;
use crate::texts::profile_info::{event_title, warning_text};
use profscope_analysis::{Measure, Selection};
use profscope_protocol::Priority;
use serde::Serialize;
use std::cmp::Reverse;

struct Info<'a> {
    facts: Vec<FactJson>,
    /// In nanoseconds.
    duration: Option<i64>,
    events: Vec<Total<Measure>>,
    /// The costliest, in the scene's event.
    threads: Vec<Total<&'a Thread>>,
    threads_left_out: Option<LeftOut>,
    /// Each as `--label` takes it.
    labels: Vec<String>,
    labels_left_out: Option<LeftOut>,
}

struct Total<T> {
    of: T,
    cost: i64,
}

/// `limit` is how many threads are listed at most, and how many labels.
pub(crate) fn write(scene: &Scene, style: Style, limit: usize) -> Printout {
    let info = Info::new(scene, limit);
    match style {
        Style::Text => Printout::Document(info.document(scene)),
        Style::Json => Printout::Verbatim(info.json(scene)),
    }
}

impl<'a> Info<'a> {
    fn new(scene: &'a Scene, limit: usize) -> Self {
        let (data, operand) = (scene.data, &scene.projection.operands.after);
        let (profile, selection) = (&*data.profile, operand.selection(data));
        let stated = profile
            .notes
            .facts
            .iter()
            .map(|fact| (fact.label.clone(), fact.value.clone()));
        let events = data.measures().into_iter().map(|measures| Total {
            cost: selection.measured_in(&measures.profile).total(),
            of: measures.profile,
        });

        let has_threads = !profile.capabilities.snapshots
            && (data.threads().list.len() > 1 || !profile.threads.is_empty());
        let of_thread = |thread: &'a Thread| Total {
            of: thread,
            cost: Selection {
                parts: &thread.parts,
                ..selection
            }
            .total(),
        };
        let mut threads = Vec::from_iter(
            data.threads()
                .having(&operand.parts)
                .into_iter()
                .filter(|_| has_threads)
                .map(of_thread),
        );
        threads.sort_by_key(|thread| Reverse(thread.cost));
        let threads_left_out =
            LeftOut::by_limit("threads", threads.drain(limit.min(threads.len())..).count());

        let labels = profile
            .labels
            .list
            .iter()
            .filter(|label| !label.value.is_empty());
        Self {
            facts: stated
                .chain(companions::facts(profile))
                .map(|(name, value)| FactJson { name, value })
                .collect(),
            duration: Clock::of(scene).map(|clock| clock.duration),
            events: events.collect(),
            threads,
            threads_left_out,
            labels_left_out: LeftOut::by_limit("labels", labels.clone().skip(limit).count()),
            labels: labels
                .take(limit)
                .map(|label| format!("{}={}", label.key, label.value))
                .collect(),
        }
    }

    fn document(&self, scene: &Scene) -> Document {
        let profile = &scene.data.profile;
        let mut lines = vec![Span::new(
            &format!("Format: {}", profile.format_title()),
            Emphasis::Strong,
        )];
        lines.extend(
            self.facts
                .iter()
                .map(|fact| Span::plain(&format!("{}: {}", fact.name, fact.value))),
        );
        lines.push(Span::plain(&match self.duration {
            Some(duration) => format!("Duration: {}", Scale::NANOSECONDS.exact(duration)),
            None => "Duration: not in the file".into(),
        }));
        lines.push(Span::plain(&format!(
            "Functions: {}",
            count(scene.functions().len())
        )));
        let mut document = Document::default();
        document.add_lines(lines);
        document.add_lines(profile.notes.warnings.iter().map(|warning| {
            Span::new(
                &format!("Warning: {}", warning_text(warning)),
                Emphasis::Worse,
            )
        }));

        let mut add_table = |columns, left_out| {
            document
                .0
                .push(Block::Table(TextTable::new(columns, left_out)))
        };
        let meaning = |Total { of: measure, .. }: &Total<Measure>| {
            let title = Some(&*measure.event.long_name).filter(|title| !title.is_empty());
            let shown = (measure.event.name == scene.event().name).then_some("(shown)");
            Vec::from_iter(title.into_iter().chain(shown)).join(" ")
        };
        add_table(
            vec![
                column("--event", Content::Code, &self.events, |event| {
                    event.of.event.name.clone()
                }),
                column("Total", Content::Figures, &self.events, |event| {
                    Scale::new(&event.of.event, 0).exact(event.cost)
                }),
                column("Meaning", Content::Code, &self.events, meaning),
            ],
            None,
        );
        if !self.threads.is_empty() {
            let title = Span::plain(&event_title(scene.event())).text;
            add_table(
                vec![
                    column(&title, Content::Figures, &self.threads, |thread| {
                        scene.scale.in_full(thread.cost)
                    }),
                    column("--thread", Content::WholeNames, &self.threads, |thread| {
                        thread.of.title()
                    }),
                ],
                self.threads_left_out,
            );
        }
        if !self.labels.is_empty() {
            add_table(
                vec![column(
                    "--label",
                    Content::WholeNames,
                    &self.labels,
                    String::clone,
                )],
                self.labels_left_out,
            );
        }
        document
    }

    fn json(&self, scene: &Scene) -> String {
        let profile = &scene.data.profile;
        let events = self.events.iter().map(
            |Total {
                 of: Measure { event, .. },
                 cost,
             }| EventJson {
                name: &event.name,
                title: &event.long_name,
                unit: unit_name(event.unit),
                total: json_writer::cost(*cost, event.decimals),
            },
        );
        let threads = self
            .threads
            .iter()
            .map(|Total { of: thread, cost }| ThreadJson {
                name: &thread.name,
                id: thread.id,
                label: thread.title(),
                total: json_writer::cost(*cost, scene.event().decimals),
            });
        json_writer::to_text(&InfoJson {
            format: profile.format.name(),
            facts: &self.facts,
            duration: self.duration.map(seconds),
            functions: scene.functions().len(),
            event: &scene.event().name,
            events: events.collect(),
            threads: threads.collect(),
            labels: &self.labels,
            left_out: self
                .threads_left_out
                .into_iter()
                .chain(self.labels_left_out)
                .collect(),
            warnings: WarningJson::all(scene),
        })
    }
}

fn column<T>(title: &str, content: Content, rows: &[T], cell: impl Fn(&T) -> String) -> TextColumn {
    TextColumn {
        content,
        priority: Priority::Essential,
        title: title.into(),
        cells: rows.iter().map(|row| Span::plain(&cell(row))).collect(),
    }
}

#[derive(Serialize)]
struct InfoJson<'a> {
    format: &'a str,
    facts: &'a [FactJson],
    /// In seconds.
    duration: Option<Number>,
    functions: usize,
    event: &'a str,
    events: Vec<EventJson<'a>>,
    threads: Vec<ThreadJson<'a>>,
    labels: &'a [String],
    left_out: Vec<LeftOut>,
    warnings: Vec<WarningJson<'a>>,
}

#[derive(Serialize)]
struct FactJson {
    name: String,
    value: String,
}

#[derive(Serialize)]
struct EventJson<'a> {
    name: &'a str,
    title: &'a str,
    unit: String,
    total: Number,
}

#[derive(Serialize)]
struct ThreadJson<'a> {
    name: &'a str,
    id: Option<i64>,
    label: String,
    total: Number,
}
