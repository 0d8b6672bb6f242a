//! The costliest lines of the whole program.

use super::listing::source_line;
use super::{NO_LINES_AT_ALL, RunLines};
use crate::scene::Scene;
use crate::source::{CodeLine, files};
use crate::tables::fields::{by, field, text};
use crate::tables::{Sheet, Value};
use profscope_core::analysis::LineCost;
use profscope_protocol::{ColumnKind, Row, SourceFile, SourceLine};
use std::rc::Rc;

/// Each file among them is read from the user's disk, and few would look further down.
const MOST_LINES: usize = 200;

fn costliest<'a>(scene: &'a Scene<'a>) -> &'a [LineCost] {
    scene
        .projection
        .derived
        .line_costs
        .get_or_init(|| RunLines::of_later_run(scene).costliest(MOST_LINES))
}

pub(crate) fn costliest_files(scene: &Scene) -> Vec<SourceFile> {
    files::describe(
        scene.data,
        costliest(scene).iter().map(|line| (line.file, line.line)),
    )
}

pub(crate) fn sheet<'a>(scene: &'a Scene<'a>) -> Sheet<'a> {
    let lines = costliest(scene);
    let Some(first) = lines.first() else {
        return Sheet::with_note(NO_LINES_AT_ALL);
    };
    let line = move |key: u32| lines[key as usize];
    let place = move |key| {
        let LineCost { file, line, .. } = line(key);
        Value::Text(
            format!("{}:{line}", scene.data.short_path(file)),
            format!("{}:{line}", scene.data.path(file)),
        )
    };
    let text_of = |line: &LineCost| {
        let mut text = source_line(scene, line.file, line.line)?;
        text.outdent(usize::MAX);
        Some(text)
    };
    let texts: Rc<Vec<Option<CodeLine>>> = Rc::new(lines.iter().map(text_of).collect());
    let code_width = texts
        .iter()
        .flatten()
        .map(|text| text.text().chars().count())
        .max();
    let mut fields = vec![
        field(
            ("self", "Self", "The cost of this line"),
            ColumnKind::Cost,
            scene.scale,
            move |key| Value::Heat(line(key).self_cost, first.self_cost),
        ),
        text(
            (
                "line",
                "Line",
                "Click a row to see the line within its function",
            ),
            ColumnKind::Text,
            place,
        ),
        text(
            ("name", "Function", "The function that the line ran in"),
            ColumnKind::Name,
            move |key| Value::Function(line(key).function),
        ),
    ];
    if code_width.is_some() {
        let source = move |key: u32| {
            texts[key as usize]
                .clone()
                .map_or(Value::Blank, |text| Value::Code(String::new(), text))
        };
        fields.push(text(
            ("source", "Source", "The line itself"),
            ColumnKind::Code,
            source,
        ));
    }
    let row = move |key| {
        let LineCost {
            function,
            file,
            line,
            ..
        } = line(key);
        Row {
            function: Some(function.0),
            line: Some(SourceLine { file: file.0, line }),
            ..Row::default()
        }
    };
    let sum = lines
        .iter()
        .fold(0, |sum, line| line.self_cost.saturating_add(sum));
    let extent = format!(
        "These {} have {} of the cost.",
        crate::figures::counted(lines.len(), "line"),
        scene.scale.percent(sum)
    );
    Sheet {
        keys: (0..lines.len() as u32).collect(),
        fields,
        row: Some(Box::new(row)),
        sort: by("self"),
        code_width: code_width.unwrap_or(0),
        note: RunLines::of_later_run(scene).note().unwrap_or(extent),
        ..Sheet::default()
    }
}
