//! The `.prof` file of Python's cProfile: one marshalled dict, which `Lib/pstats.py` in CPython reads. It has each
//! function's times and calls, and those of each of its callers, but no stacks. The module `profile`, yappi, pyinstrument
//! and Python's sampling profiler write it too.

mod marshal;
mod sampled;

use crate::bytes;
use crate::common::reader::{Entry, Head, Reader};
use crate::common::units;
use marshal::{Decoder, Value};
use profscope_model::profile::*;
use profscope_model::{Error, Result};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("pstats", "cProfile"),
    listed_as: &["cProfile"],
    probe,
    reader: Reader::Whole(read),
};

const SECOND: i64 = 1_000_000_000;
/// A key can be repeated in five bytes, so a very long one could make a small file very slow.
const LONGEST_KEY_BYTES: usize = 1 << 14;
/// The file of a built-in function.
const NO_FILE: &str = "~";

/// The format has no magic bytes, but a file starts with a dict whose first key is a tuple of three.
fn probe(head: &Head) -> bool {
    matches!(
        head.bytes,
        [b'{' | 0xfb, b')' | 0xa9, 3, ..] | [b'{' | 0xfb, b'(' | 0xa8, 3, 0, 0, 0, ..]
    )
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let bytes = bytes::read_all(input)?;
    let mut decoder = Decoder::new(&bytes);
    let damaged =
        || Error::new("This cProfile file is damaged or cut off. Copy it again, as a binary file.");
    let Some(Value::Dict(entries)) = decoder.value(0) else {
        return Err(damaged());
    };
    if !decoder.rest.trim_ascii().is_empty() {
        out.warn_file_incomplete("More data follows the profile, and was left out.");
    }
    out.event(Event {
        decimals: 9,
        ..Event::new("seconds", "Time", Unit::SECONDS)
    });
    if entries.iter().any(|(key, _)| sampled::is_mark(key)) {
        sampled::add_lines(&entries, out).ok_or_else(damaged)?;
        return out.check();
    }
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stated,
        counts_calls: true,
        ..Capabilities::default()
    });
    for (key, figures) in entries.iter() {
        add_function(key, figures, out).ok_or_else(damaged)?;
        out.check()?;
    }
    Ok(())
}

/// A key is the file, the first line and the name.
fn function(key: &Value, out: &mut Builder) -> Option<Function> {
    let Value::Tuple(key) = key else { return None };
    let [Value::Text(file), Value::Integer(line), name] = &key[..] else {
        return None;
    };
    let name: &str = match name {
        Value::Text(name) => name,
        Value::Code => "<code object>",
        _ => return None,
    };
    (file.len() + name.len() <= LONGEST_KEY_BYTES).then_some(())?;
    Some(Function {
        name: out.name(name),
        file: out.path(if &**file == NO_FILE { "" } else { file }),
        line: (*line).try_into().unwrap_or(0),
        ..Function::default()
    })
}

fn nanoseconds(seconds: &Value) -> Option<i64> {
    match *seconds {
        Value::Real(seconds) if seconds.is_finite() => units::scaled(seconds, SECOND).ok(),
        Value::Integer(seconds) => seconds.checked_mul(SECOND),
        _ => None,
    }
}

/// What the file states for one key.
struct Figures<'a> {
    /// The calls that are not recursive, and all calls. Other writers than cProfile mean other things by them.
    counts: [i64; 2],
    /// In nanoseconds.
    self_time: i64,
    inclusive_time: i64,
    callers: &'a [(Value, Value)],
}

impl<'a> Figures<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        let Value::Tuple(figures) = value else {
            return None;
        };
        let [
            Value::Integer(first),
            Value::Integer(second),
            self_time,
            inclusive_time,
            Value::Dict(callers),
        ] = &figures[..]
        else {
            return None;
        };
        Some(Self {
            counts: [*first, *second],
            self_time: nanoseconds(self_time)?,
            inclusive_time: nanoseconds(inclusive_time)?,
            callers,
        })
    }
}

fn add_function(key: &Value, figures: &Value, out: &mut Builder) -> Option<()> {
    let figures = Figures::of(figures)?;
    // yappi has the two counts the other way round.
    let calls = figures.counts.into_iter().max()?;
    let callee = function(key, out)?;
    let callee = out.function(callee);
    out.add_self_cost(callee, &[figures.self_time]);
    out.state_inclusive(callee, &[figures.inclusive_time]);
    // pyinstrument samples, and writes -1 for every count.
    if calls < 0 {
        out.set_capabilities(Capabilities {
            counts_calls: false,
            ..out.profile().capabilities
        });
    } else {
        out.state_calls(callee, calls);
    }
    for (caller, figures) in figures.callers {
        let caller = function(caller, out)?;
        let caller = out.function(caller);
        match figures {
            // The older module `profile` has only a count.
            Value::Integer(calls) => out.add_edge(caller, callee, (*calls).max(0), None),
            // Here all calls come first, where a function's own figures start with those that are not recursive.
            Value::Tuple(figures) => {
                let [Value::Integer(calls), _, _, inclusive_time] = &figures[..] else {
                    return None;
                };
                out.add_edge(
                    caller,
                    callee,
                    (*calls).max(0),
                    Some(&[nanoseconds(inclusive_time)?]),
                );
            }
            _ => return None,
        }
    }
    Some(())
}
