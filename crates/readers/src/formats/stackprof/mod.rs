//! The dump of Ruby's stackprof: one hash, written with Marshal or as JSON. The source is the only specification:
//! <https://github.com/tmm1/stackprof/blob/master/ext/stackprof/stackprof.c>
//!
//! Every dump has `frames`, with the sums of each function. Only one that was recorded with `raw: true` has the stacks
//! and their times. The header's `samples` also counts samples without a stack, which stackprof keeps nowhere, so the
//! total is the sum over the functions.

mod dump;
mod durations;
mod marshal;
mod stacks;
mod sums;
mod values;

use crate::bytes;
use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Head, Reader};
use dump::{Dump, Mode};
use marshal::Marshal;
use profscope_model::profile::{Builder, Event, Format, Unit};
use profscope_model::{Error, Result};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("stackprof", "stackprof"),
    listed_as: &["stackprof"],
    probe,
    reader: Reader::Whole(read),
};

const TITLE: &str = "stackprof dump";
/// The event that every dump has.
const SAMPLES: usize = 0;
/// The keys of the header lie within this many bytes of the start of a marshalled dump.
const HEADER_BYTES: usize = 256;
/// Missed samples are worth a warning from this share of all that were due.
const NOTABLE_MISSED_SHARE: f64 = 0.1;

fn probe(head: &Head) -> bool {
    if head.bytes.starts_with(marshal::START_OF_HASH) {
        let header = &head.bytes[..head.bytes.len().min(HEADER_BYTES)];
        let has = |key: &str| memchr::memmem::find(header, key.as_bytes()).is_some();
        return has("mode") && has("interval") && has("samples");
    }
    // A trace may hold any keys within its events, so the first one must be stackprof's too.
    let is_own = |key: &str| ["version", "mode", "frames"].contains(&key) || key.starts_with("raw");
    json::first_key(head).is_some_and(is_own)
        && (json::has_keys(head, &["mode", "missed_samples"])
            || json::has_keys(head, &["frames", "total_samples"]))
}

/// `what` completes "This stackprof dump is damaged: …".
fn damaged(what: &str) -> Error {
    Error::new(format!("This {TITLE} is damaged: {what}."))
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let dump = read_dump(input, out)?;
    let long_name = match dump.mode {
        Mode::Cpu => "Samples of CPU time",
        Mode::Wall => "Samples of wall time",
        Mode::Object => "Sampled allocations",
        Mode::Custom => "Samples",
    };
    out.event(Event::new("samples", long_name, Unit::Samples));
    out.prefer_event(SAMPLES);
    add_notes(&dump, out);
    if dump.raw.is_empty() {
        sums::add(&dump, out)
    } else {
        stacks::add(&dump, out)
    }
}

fn read_dump(input: &mut dyn BufRead, out: &mut Builder) -> Result<Dump> {
    if input.fill_buf()?.starts_with(marshal::START_OF_HASH) {
        let bytes = bytes::read_all(input)?;
        let mut marshal = Marshal::new(&bytes);
        let dump = Dump::read(&mut marshal, out)?;
        if !marshal.rest().trim_ascii().is_empty() {
            out.warn_file_incomplete("More data follows the profile, and was left out.");
        }
        Ok(dump)
    } else {
        let mut stream = Stream::open(input, TITLE, out)?;
        let dump = Dump::read(&mut stream, out)?;
        stream.finish(out)?;
        Ok(dump)
    }
}

fn add_notes(dump: &Dump, out: &mut Builder) {
    let interval = match (dump.mode, dump.interval) {
        (Mode::Custom, _) | (_, 0) => String::new(),
        (Mode::Object, 1) => "every allocation".into(),
        (Mode::Object, objects) => format!("one in {objects} allocations"),
        (Mode::Cpu | Mode::Wall, microseconds) => format!("{microseconds} µs"),
    };
    out.fact("Interval asked for", &interval);
    let (taken, missed) = (dump.samples as f64, dump.missed_samples as f64);
    // In object mode, the allocations between two samples count as missed.
    if dump.mode != Mode::Object
        && missed > 0.0
        && missed >= NOTABLE_MISSED_SHARE * (taken + missed)
    {
        out.warn_file(&format!(
            "stackprof missed {:.0}% of its samples. It misses them during a long call to C, and while other threads run.",
            100.0 * missed / (taken + missed)
        ));
    }
}
