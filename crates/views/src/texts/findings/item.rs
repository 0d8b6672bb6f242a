//! One finding before its functions have their short names.

use super::wording::{rounded, time};
use crate::base::numbers::{mark, signed};
use crate::figures::scene::Scene;
use crate::figures::sentence::Draft;
use crate::files::catalog::short_file;
use crate::selection::operands::Side;
use crate::selection::transforms::Amount;
use profscope_analysis::{Spending, lines_of_spending};
use profscope_model::names::FileClues;
use profscope_model::profile::{FunctionId, PathId, Place, TimeRange};
use profscope_protocol::{Finding, SourceLine, Tone};

#[derive(Default)]
pub(crate) struct Item {
    /// A cost or, in a comparison, a change. A remark has none.
    pub amount: Option<Amount>,
    /// In nanoseconds, for a finding about a stretch of time instead of a cost.
    pub duration: Option<i64>,
    /// The time that the finding is about, which a click chooses.
    pub range: Option<TimeRange>,
    /// The function to edit.
    pub function: Option<FunctionId>,
    pub headline: Draft,
    pub evidence: Draft,
    pub advice: Option<String>,
    /// Where in the function the cost arises. [`locate`] turns it into `place`.
    pub spending: Option<Spending>,
    pub place: Option<Place>,
}

impl Item {
    pub fn remark(text: Draft) -> Self {
        Self {
            evidence: text,
            ..Self::default()
        }
    }

    pub fn cost(&self) -> i64 {
        self.amount.map_or(0, |amount| amount.cost)
    }

    /// Adds a sentence, which must not have its full stop yet.
    pub fn add_evidence(&mut self, sentence: impl Into<Option<Draft>>) {
        if let Some(sentence) = sentence.into() {
            let gap = if self.evidence.is_empty() { "" } else { " " };
            self.evidence = std::mem::take(&mut self.evidence)
                .text(gap)
                .then(sentence)
                .text(".");
        }
    }
}

/// Gives each item the costliest line of its spending, or else the line at which its function starts.
pub(crate) fn locate(scene: &Scene, items: &mut [Item]) {
    let (data, joins_names) = (scene.data, scene.lens.joins_names);
    for side in [Side::After, Side::Before] {
        let side_of = |spending: Spending| match spending.callee.map(|callee| scene.side_of(callee))
        {
            Some(Side::Before) => Side::Before,
            _ => scene.side_of(spending.function),
        };
        let mut wanting: Vec<_> = items
            .iter_mut()
            .filter(|item| {
                item.spending
                    .is_some_and(|spending| side_of(spending) == side)
            })
            .collect();
        if wanting.is_empty() {
            continue;
        }
        let operand = scene.projection.operands.get(side);
        let joining = operand.joining(data, joins_names);
        let in_file = |shared| operand.id_in_file(data, shared, joins_names);
        let spendings =
            wanting
                .iter()
                .filter_map(|item| item.spending)
                .map(|Spending { function, callee }| Spending {
                    function: in_file(function),
                    callee: callee.map(in_file),
                });
        let lines = lines_of_spending(operand.selection(data), joining, &Vec::from_iter(spendings));
        for (item, lines) in wanting.iter_mut().zip(lines) {
            let Some(function) = item
                .spending
                .map(|spending| data.function(spending.function))
            else {
                continue;
            };
            let lines = lines.into_iter().map(|place| Place {
                file: operand.shared_path(data, place.file),
                ..place
            });
            // The lines of an inlined header are not the function's, and a profiler may even give a header as its file.
            let is_editable = |file| {
                let clues = FileClues::of(data.path(file));
                file != PathId::UNKNOWN
                    && (clues.language.is_some() || !clues.is_of_system && !clues.is_dependency)
            };
            let has_file = is_editable(function.file);
            let fits = |place: &Place| {
                if has_file {
                    place.file == function.file
                } else {
                    is_editable(place.file)
                }
            };
            let start = Place {
                file: function.file,
                line: function.line,
                address: 0,
            };
            item.place = lines.chain([start]).find(fits);
        }
    }
}

fn place_text(scene: &Scene, place: Place) -> String {
    let file = short_file(scene.data.path(place.file));
    match place.line {
        0 => file.into(),
        line => format!("{file}:{line}"),
    }
}

/// The findings, with short names that tell all their functions apart.
pub(crate) fn finished(scene: &Scene, items: &[Item]) -> Vec<Finding> {
    let labels = scene.short_names(
        items
            .iter()
            .flat_map(|item| item.headline.functions().chain(item.evidence.functions())),
    );
    let largest = items
        .iter()
        .map(|item| item.cost().unsigned_abs())
        .max()
        .unwrap_or(0)
        .max(1);
    let finish = |item: &Item| {
        let (figure, bar, tone) = match item.amount {
            None => (
                item.duration.map(time).unwrap_or_default(),
                0.0,
                Tone::Plain,
            ),
            Some(Amount { cost, accuracy }) if scene.before.is_none() => (
                scene.scale.marked_percent(cost, accuracy),
                scene.scale.share(cost as f64),
                Tone::Hot,
            ),
            Some(Amount { cost, accuracy }) => {
                let mark = mark(accuracy.of_difference());
                let figure = signed(scene.scale.compact().short(cost as f64), cost as f64);
                (
                    format!("{mark}{figure}"),
                    cost.unsigned_abs() as f64 / largest as f64,
                    if cost > 0 { Tone::Worse } else { Tone::Better },
                )
            }
        };
        // The short name of an anonymous function holds its place already.
        let is_told = |place: &String| {
            item.function
                .is_some_and(|id| labels.of(id).to_string().contains(place))
        };
        let place = item
            .place
            .map(|place| place_text(scene, place))
            .filter(|place| !is_told(place));
        Finding {
            figure,
            bar: bar.clamp(0.0, 1.0) as f32,
            tone,
            headline: item.headline.labelled(scene, &labels),
            place: place.unwrap_or_default(),
            evidence: item.evidence.labelled(scene, &labels),
            advice: item.advice.clone(),
            range: item.range.map(rounded),
            runs: None,
            function: item.function.map(|id| scene.key(id)),
            line: item
                .place
                .filter(|place| place.line > 0)
                .map(|place| SourceLine {
                    file: scene.data.keys().of_path(place.file),
                    line: place.line,
                }),
        }
    };
    items.iter().map(finish).collect()
}
