//! The costliest lines of the whole program. A row's id is its rank.

use super::listing::source_line;
use crate::base::memo::MemoKey;
use crate::base::numbers::counted;
use crate::figures::operand_lines::OperandLines;
use crate::figures::scene::Scene;
use crate::files::source::CodeLine;
use crate::files::source_files;
use crate::tables::columns::{ColumnId, Field};
use crate::tables::sheet::{Empty, Sheet, Surroundings};
use crate::tables::value::Value;
use profscope_analysis::LineCost;
use profscope_protocol::{ColumnKind, Row, SourceFile, SourceLine};
use std::rc::Rc;

/// The list is short because the file of each line is read from the user's disk, and few users look further down.
const MOST_LINES: usize = 200;

#[derive(PartialEq)]
struct CostliestKey;

impl MemoKey for CostliestKey {
    type Value = Vec<LineCost>;
}

fn costliest(scene: &Scene) -> Rc<Vec<LineCost>> {
    scene.projection.memos.get(CostliestKey, || {
        OperandLines::of_after(scene).costliest(MOST_LINES)
    })
}

pub(crate) fn costliest_files(scene: &Scene) -> Vec<SourceFile> {
    source_files::describe(
        scene.data,
        costliest(scene).iter().map(|line| (line.file, line.line)),
    )
}

struct CostliestSheet<'a> {
    scene: &'a Scene<'a>,
    /// Never empty.
    lines: Rc<Vec<LineCost>>,
    /// By line: its source text, if the user has added its file.
    texts: Vec<Option<CodeLine>>,
}

pub(crate) fn sheet<'a>(scene: &'a Scene<'a>) -> Box<dyn Sheet + 'a> {
    let lines = costliest(scene);
    if lines.is_empty() {
        let lost = OperandLines::of_after(scene).lost_to_range();
        return Box::new(Empty(lost.unwrap_or("No line has a cost in this event.")));
    }
    let text_of = |line: &LineCost| {
        let mut text = source_line(scene, line.file, line.line)?;
        text.outdent(usize::MAX);
        Some(text)
    };
    Box::new(CostliestSheet {
        scene,
        texts: lines.iter().map(text_of).collect(),
        lines,
    })
}

impl Sheet for CostliestSheet<'_> {
    fn fields(&self) -> Vec<Field> {
        let mut fields = vec![
            Field::new(
                ColumnId::SelfCost,
                ColumnKind::Cost,
                "Self",
                "The cost of this line",
            )
            .in_scale(self.scene.scale),
            Field::new(
                ColumnId::Line,
                ColumnKind::Text,
                "Line",
                "Click a row to see the line within its function",
            ),
            Field::new(
                ColumnId::Name,
                ColumnKind::Name,
                "Function",
                "The function that the line ran in",
            ),
        ];
        if self.texts.iter().any(Option::is_some) {
            fields.push(Field::new(
                ColumnId::Source,
                ColumnKind::Code,
                "Source",
                "The line itself",
            ));
        }
        fields
    }

    fn keys(&self) -> Vec<u32> {
        (0..self.lines.len() as u32).collect()
    }

    fn value(&self, row_id: u32, column: ColumnId) -> Value {
        let (
            data,
            LineCost {
                function,
                file,
                line,
                self_cost,
            },
        ) = (self.scene.data, self.lines[row_id as usize]);
        match (column, &self.texts[row_id as usize]) {
            (ColumnId::SelfCost, _) => Value::Heat(self_cost, self.lines[0].self_cost),
            (ColumnId::Line, _) => Value::Text(
                format!("{}:{line}", data.short_path(file)),
                format!("{}:{line}", data.path(file)),
            ),
            (ColumnId::Name, _) => Value::Function(function),
            (ColumnId::Source, Some(text)) => Value::Code(String::new(), text.clone()),
            _ => Value::Blank,
        }
    }

    fn row(&self, row_id: u32) -> Row {
        let LineCost {
            function,
            file,
            line,
            ..
        } = self.lines[row_id as usize];
        Row {
            function: Some(self.scene.key(function)),
            line: Some(SourceLine {
                file: self.scene.data.keys().of_path(file),
                line,
            }),
            ..Row::default()
        }
    }

    fn surroundings(&self) -> Surroundings {
        let sum = self
            .lines
            .iter()
            .map(|line| line.self_cost)
            .fold(0, i64::saturating_add);
        let extent = format!(
            "These {} have {} of the cost.",
            counted(self.lines.len(), "line"),
            self.scene.scale.percent(sum)
        );
        Surroundings {
            code_width: self
                .texts
                .iter()
                .flatten()
                .map(|text| text.text().chars().count())
                .max()
                .unwrap_or(0),
            note: OperandLines::of_after(self.scene).note().unwrap_or(extent),
            ..Surroundings::default()
        }
    }

    fn usual_sort(&self) -> Option<ColumnId> {
        Some(ColumnId::SelfCost)
    }
}
