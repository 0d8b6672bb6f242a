//! What all JSON shares: exact numbers, names, warnings, and a layout with one list item to a line.

use crate::base::numbers::decimal;
use crate::figures::scene::Scene;
use crate::selection::operands::{Operand, Side};
use profscope_analysis::Accuracy;
use profscope_model::profile::{FunctionId, Warning, WarningKind};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::io::{self, Write};

/// A number that is written digit for digit. As a float, a large cost or one with decimals would lose some.
pub(super) type Number = Box<RawValue>;

pub(super) fn number(digits: impl ToString) -> Number {
    RawValue::from_string(digits.to_string()).expect("a decimal number is valid JSON")
}

pub(super) fn cost(cost: i64, decimals: u8) -> Number {
    number(decimal(cost, decimals))
}

/// `None` for an exact figure.
pub(super) fn accuracy_name(accuracy: Accuracy) -> Option<&'static str> {
    match accuracy {
        Accuracy::Exact => None,
        Accuracy::AtLeast => Some("lower bound"),
        Accuracy::Estimate => Some("estimate"),
        Accuracy::Nested => Some("nested"),
    }
}

/// The fields that say which function is meant.
#[derive(Serialize)]
pub(super) struct NameJson<'a> {
    name: Cow<'a, str>,
    /// The name as the text has it, which options and commands take.
    label: String,
    file: Option<&'a str>,
    object: Option<&'a str>,
}

impl<'a> NameJson<'a> {
    pub fn new(scene: &'a Scene, id: FunctionId) -> Self {
        let function = scene.data.function(id);
        let path = |id| Some(scene.data.path(id)).filter(|path| !path.is_empty());
        Self {
            name: scene.written_name(id),
            label: scene.name(id),
            file: path(function.file),
            object: path(function.object),
        }
    }
}

#[derive(Serialize)]
pub(super) struct WarningJson<'a> {
    /// "before" or "after". Only a comparison has this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'static str>,
    line: Option<u64>,
    message: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
}

impl<'a> WarningJson<'a> {
    /// Those of the scene's files. In a comparison, each says which side it is of.
    pub fn all(scene: &'a Scene) -> Vec<Self> {
        let of_side = |(side, operand): (Side, &Operand)| {
            let run = scene.before.map(|_| {
                if side == Side::Before {
                    "before"
                } else {
                    "after"
                }
            });
            operand
                .profile(scene.data)
                .notes
                .warnings
                .iter()
                .map(move |warning| Self::new(warning, run))
        };
        scene.projection.operands.iter().flat_map(of_side).collect()
    }

    pub fn new(warning: &'a Warning, run: Option<&'static str>) -> Self {
        Self {
            run,
            line: warning.line,
            message: &warning.message,
            incomplete: warning.kind == WarningKind::Incomplete,
        }
    }
}

/// Puts each list item on a line of its own, so that `grep` and `diff` work on the output.
struct ItemPerLine;

impl Formatter for ItemPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b"[\n")
    }

    fn begin_array_value<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        writer.write_all(if is_first { b"" } else { b",\n" })
    }

    fn end_array<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b"\n]")
    }
}

pub(super) fn to_text(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut bytes, ItemPerLine))
        .expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("JSON is UTF-8") + "\n"
}

/// Nanoseconds are seconds with this many decimals.
pub(super) const DECIMALS_OF_SECONDS: u8 = 9;

pub(super) fn seconds(nanoseconds: i64) -> Number {
    cost(nanoseconds, DECIMALS_OF_SECONDS)
}
