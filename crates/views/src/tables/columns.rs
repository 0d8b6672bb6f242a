//! What a column is: its identity, its header, and how a sheet's value is shown in it.

use super::value::Value;
use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use profscope_protocol::{Column, ColumnKind, Priority, Tone};

/// Which column a sheet is asked for. Each sheet has only some of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColumnId {
    Name,
    Place,
    Application,
    SelfCost,
    Inclusive,
    Calls,
    PerCall,
    Iterations,
    PerEntry,
    Inside,
    /// The library call in which an own function spends most.
    MostlyIn,
    /// A function's cost in each run of a series.
    Trend,
    /// How far chance moves the difference between the medians of repeated runs.
    Spread,
    /// How the cost of a line differs from that in the earlier run.
    LineChange,
    Members,
    /// The cost of a call, or of a path in the tree.
    Cost,
    OfParent,
    Position,
    InCalls,
    CallsOfLine,
    Jumps,
    Source,
    Line,
    /// One of the events or rates that the user has added, by its place among them.
    Extra(usize),
}

impl ColumnId {
    /// The column's name in links and on the command line, which sort by it. These names must never change.
    pub fn key(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Place => "place",
            Self::Application => "application",
            Self::SelfCost => "self",
            Self::Inclusive => "inclusive",
            Self::Calls => "calls",
            Self::PerCall => "per-call",
            Self::Iterations => "iterations",
            Self::PerEntry => "per-entry",
            Self::Inside => "inside",
            Self::MostlyIn => "mostly-in",
            Self::Trend => "trend",
            Self::Spread => "spread",
            Self::LineChange => "change",
            Self::Members => "functions",
            Self::Cost => "cost",
            Self::OfParent => "of-parent",
            Self::Position => "position",
            Self::InCalls => "in-calls",
            Self::CallsOfLine => "count",
            Self::Jumps => "jumps",
            Self::Source => "source",
            Self::Line => "line",
            Self::Extra(_) => "extra",
        }
    }
}

/// How a column shows a [`Value::Figure`], which holds both operands.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Form {
    /// The figure of the only operand. Columns whose values are not figures use this form too.
    Single(Tone),
    Both,
    /// `of` is the figure's title, in lower case.
    Difference {
        of: String,
    },
}

#[derive(Clone)]
pub(crate) struct Field {
    pub id: ColumnId,
    pub column: Column,
    pub scale: Scale,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FigureKind {
    SelfCost,
    Inclusive,
    Calls,
}

impl Field {
    /// A column of text or of plain counts, which no narrow pane leaves out.
    pub fn new(id: ColumnId, kind: ColumnKind, title: &str, meaning: &str) -> Self {
        let column = Column {
            key: id.key().into(),
            title: title.into(),
            meaning: meaning.into(),
            kind,
            priority: Priority::Essential,
        };
        Self {
            id,
            column,
            scale: Scale::CALLS,
            form: Form::Single(Tone::Plain),
        }
    }

    pub fn in_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    pub fn with_priority(mut self, priority: Priority) -> Self {
        self.column.priority = priority;
        self
    }

    pub fn optional(self) -> Self {
        self.with_priority(Priority::Optional)
    }

    pub fn at_most_wanted(self) -> Self {
        let priority = self.column.priority.min(Priority::Wanted);
        self.with_priority(priority)
    }

    /// One column for a figure. A comparison gets two: one for both operands, and one for their difference.
    pub(super) fn of_figure(
        scene: &Scene,
        id: ColumnId,
        kind: FigureKind,
        title: &str,
        meaning: &str,
    ) -> Vec<Self> {
        let (column_kind, scale) = match kind {
            FigureKind::Calls => (ColumnKind::Number, Scale::CALLS),
            FigureKind::SelfCost | FigureKind::Inclusive => (ColumnKind::Cost, scene.scale),
        };
        if scene.before.is_none() {
            let tone = if kind == FigureKind::SelfCost {
                Tone::Hot
            } else {
                Tone::Plain
            };
            return vec![Self {
                form: Form::Single(tone),
                scale,
                ..Self::new(id, column_kind, title, meaning)
            }];
        }
        let mut both = Self::new(
            id,
            ColumnKind::Number,
            title,
            &format!("Before → after. {meaning}"),
        );
        both.column.key += "-both";
        let of = title.to_lowercase();
        let meaning = "After less before, and their ratio. It sorts by the size of the change";
        let mut difference = Self::new(id, ColumnKind::Cost, &format!("Δ {of}"), meaning);
        if kind == FigureKind::Calls {
            difference = difference.at_most_wanted();
        }
        vec![
            Self {
                form: Form::Both,
                scale,
                ..both.optional()
            },
            Self {
                form: Form::Difference { of },
                scale,
                ..difference
            },
        ]
    }

    /// What this column holds of a sheet's value.
    pub fn pick(&self, value: Value) -> Value {
        match (value, &self.form) {
            (Value::Figure(change), Form::Single(tone)) => {
                Value::Amount(change.after, change.accuracy, *tone)
            }
            (Value::Figure(change), Form::Difference { .. }) => Value::Difference(change),
            (value, _) => value,
        }
    }
}
