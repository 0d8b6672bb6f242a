//! What the two kinds of JSON share: exact numbers, warnings, and a layout with one list item to a line.

use crate::base::numbers::decimal;
use profscope_model::profile::{Warning, WarningKind};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::value::RawValue;
use std::io::{self, Write};

/// A number that is written digit for digit. As a float, a large cost or one with decimals would lose some.
pub(super) type Number = Box<RawValue>;

pub(super) fn number(digits: impl ToString) -> Number {
    RawValue::from_string(digits.to_string()).expect("a decimal number is valid JSON")
}

pub(super) fn cost(cost: i64, decimals: u8) -> Number {
    number(decimal(cost, decimals))
}

#[derive(Serialize)]
pub(super) struct WarningJson<'a> {
    /// Only in a comparison.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<&'static str>,
    line: Option<u64>,
    message: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    incomplete: bool,
}

impl<'a> WarningJson<'a> {
    pub fn new(warning: &'a Warning, run: Option<&'static str>) -> Self {
        Self {
            run,
            line: warning.line,
            message: &warning.message,
            incomplete: warning.kind == WarningKind::Incomplete,
        }
    }
}

/// So that `grep` and `diff` work on the output.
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
