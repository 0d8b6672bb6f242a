//! The columns that several tables share.

use super::{Field, Value};
use crate::change::Change;
use crate::figures::Scale;
use crate::scene::Scene;
use profscope_protocol::{Column, ColumnKind, Priority, Sort, Tone};
use std::rc::Rc;

/// A column's key, title and meaning.
pub(super) type Heading<'h> = (&'h str, &'h str, &'h str);

pub(super) fn field<'a>(
    (key, title, meaning): Heading,
    kind: ColumnKind,
    scale: Scale,
    value: impl Fn(u32) -> Value + 'a,
) -> Field<'a> {
    let column = Column {
        key: key.into(),
        title: title.into(),
        meaning: meaning.into(),
        kind,
        priority: Priority::Essential,
    };
    Field {
        column,
        scale,
        value: Box::new(value),
    }
}

pub(super) fn text<'a>(
    heading: Heading,
    kind: ColumnKind,
    value: impl Fn(u32) -> Value + 'a,
) -> Field<'a> {
    field(heading, kind, Scale::CALLS, value)
}

pub(super) fn number<'a>(heading: Heading, value: impl Fn(u32) -> Value + 'a) -> Field<'a> {
    field(heading, ColumnKind::Number, Scale::CALLS, value)
}

pub(super) fn with_priority(priority: Priority, mut field: Field) -> Field {
    field.column.priority = priority;
    field
}

pub(super) fn optional(field: Field) -> Field {
    with_priority(Priority::Optional, field)
}

pub(super) fn wanted(mut field: Field) -> Field {
    field.column.priority = field.column.priority.min(Priority::Wanted);
    field
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FigureKind {
    SelfCost,
    Inclusive,
    Calls,
}

/// One column for a figure; in a comparison, one for both runs and one for their difference.
pub(super) fn figure<'a>(
    scene: &Scene,
    heading: Heading,
    figure: FigureKind,
    change: impl Fn(u32) -> Change + 'a,
) -> Vec<Field<'a>> {
    let (key, title, meaning) = heading;
    let (kind, scale) = if figure == FigureKind::Calls {
        (ColumnKind::Number, Scale::CALLS)
    } else {
        (ColumnKind::Cost, scene.scale)
    };
    let change: Rc<dyn Fn(u32) -> Change + 'a> = Rc::new(move |row| {
        if figure == FigureKind::Calls {
            change(row).absolute()
        } else {
            change(row)
        }
    });
    if scene.before.is_none() {
        let tone = if figure == FigureKind::SelfCost {
            Tone::Hot
        } else {
            Tone::Plain
        };
        return vec![field(heading, kind, scale, move |row| {
            let change = change(row);
            Value::Amount(change.after, change.accuracy, tone)
        })];
    }
    let both = change.clone();
    let both = field(
        (
            &format!("{key}-both"),
            title,
            &format!("Before → after. {meaning}"),
        ),
        ColumnKind::Number,
        scale,
        move |row| Value::Both(both(row)),
    );
    let heading = (
        key,
        &*format!("Δ {}", title.to_lowercase()),
        "After less before, and their ratio. It sorts by the size of the change",
    );
    let difference = field(heading, ColumnKind::Cost, scale, move |row| {
        Value::Difference(change(row))
    });
    vec![
        optional(both),
        if figure == FigureKind::Calls {
            wanted(difference)
        } else {
            difference
        },
    ]
}

pub(super) fn by(column: &str) -> Option<Sort> {
    Some(Sort {
        column: column.into(),
        descending: true,
    })
}
