//! pyinstrument's own files, which hold the wall time of one thread. Its source describes them, in `session.py`,
//! `frame_info.py` and `renderers/`: <https://github.com/joerick/pyinstrument>
//!
//! A `.pyisession` has every sample. `-r json` writes a pruned tree, and the HTML report holds a whole one.

mod code;
mod records;
mod tree;

use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::scalar::Scalar;
use crate::common::units;
use memchr::memmem;
use profscope_model::Result;
use profscope_model::profile::*;
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("pyinstrument", "pyinstrument"),
    listed_as: &["pyinstrument"],
    probe,
    reader: Reader::Whole(read),
};

/// The only event.
const SECONDS: usize = 0;
const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
const MILLISECONDS_PER_SECOND: i64 = 1000;
/// The keys that may come first, also in a file whose keys a tool has sorted or reversed.
const OUTER_KEYS: [&str; 7] = [
    "start_time",
    "cpu_time",
    "session",
    "sys_prefixes",
    "frame_records",
    "frame_tree",
    "root_frame",
];
/// What comes before the data in a report, in newer and in older releases.
const ASSIGNMENTS: [&str; 2] = ["const sessionData = {", "window.profileSession = {"];

const PRUNED: &str = "pyinstrument leaves small functions out of this tree, and their time counts for their callers. \
    Its session (`-r pyisession`) has them all.";

fn probe(head: &Head) -> bool {
    let text = head.text.as_bytes();
    if is_page(text) {
        return start_in_page(text).is_some() && head.text.contains("\"sample_count\"");
    }
    let has = |keys: &[&str]| json::has_keys(head, keys);
    // A trace may hold any keys within its events, so the first one must be pyinstrument's too.
    json::first_key(head).is_some_and(|key| OUTER_KEYS.contains(&key))
        && (has(&["frame_records"])
            || has(&["sample_count", "start_call_stack"])
            || has(&["root_frame", "cpu_time"])
            || has(&["frame_tree", "identifier"]))
}

fn is_page(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_start();
    ["<!doctype html", "<html"].iter().any(|tag| {
        let found = start.get(..tag.len());
        found.is_some_and(|found| found.eq_ignore_ascii_case(tag.as_bytes()))
    })
}

/// The offset of the JSON in a report.
fn start_in_page(page: &[u8]) -> Option<usize> {
    ASSIGNMENTS.iter().find_map(|assignment| {
        memmem::find(page, assignment.as_bytes()).map(|at| at + assignment.len() - "{".len())
    })
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    out.event(Event {
        decimals: 9,
        ..Event::new("seconds", "Time", Unit::SECONDS)
    });
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        knows_cut_stacks: true,
        ..Capabilities::default()
    });
    if is_page(input.fill_buf()?) {
        let mut stream = Stream::open_embedded(start_in_page, input, "pyinstrument report")?;
        return read_profile(&mut stream, out);
    }
    let mut stream = Stream::open(input, "pyinstrument file", out)?;
    read_profile(&mut stream, out)?;
    stream.finish(out)
}

fn read_profile(stream: &mut Stream, out: &mut Builder) -> Result<()> {
    stream.each_member(|stream, key| match key {
        "frame_records" => records::read(stream, out),
        "frame_tree" => tree::read(stream, out),
        "root_frame" => {
            out.warn_file(PRUNED);
            out.set_capabilities(Capabilities {
                omits_functions: true,
                ..out.profile().capabilities
            });
            tree::read(stream, out)
        }
        "session" => stream.each_member(|stream, key| read_detail(stream, key, out)),
        _ => read_detail(stream, key, out),
    })
}

/// Reads the value of a key that describes the whole recording.
fn read_detail(stream: &mut Stream, key: &str, out: &mut Builder) -> Result<()> {
    match key {
        "sample_count" => {
            let count = stream.value::<Scalar>()?.number();
            out.set_samples(SECONDS, count.map(|count| count as u64));
        }
        "start_time" => {
            let seconds = stream.value::<Scalar>()?.number().unwrap_or(0.0);
            out.set_recorded_at(units::scaled(seconds, MILLISECONDS_PER_SECOND).unwrap_or(0));
        }
        "program" | "target_description" => {
            let target = stream.value::<Scalar>()?.text();
            match target.strip_prefix("Program: ") {
                Some(command) => out.keyed_fact(FactKey::Command, command),
                None => out.private_fact("Target", &target),
            }
        }
        _ => stream.skip()?,
    }
    Ok(())
}

/// Reads a number of seconds, and gives it in nanoseconds.
fn read_time(stream: &mut Stream) -> Result<i64> {
    let seconds: f64 = stream.value()?;
    if seconds < 0.0 {
        return Err(stream.damaged("a time is negative"));
    }
    units::moment(seconds, NANOSECONDS_PER_SECOND)
}
