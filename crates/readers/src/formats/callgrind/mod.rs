//! The callgrind family: Callgrind, Cachegrind, xtree memory reports, Xdebug and several converters.
//! <https://valgrind.org/docs/manual/cl-format.html>
//!
//! ```text
//! events: Ir
//! fl=(1) main.c
//! fn=(1) main
//! 10 4            line 10 costs 4
//! cfn=(2) work
//! calls=3 20
//! +1 900          three calls from line 11 cost 900 in all; never self cost, even if the count is 0
//! ```
//!
//! `plain` reads any line. `quick`, `runs` and `xdebug` read the few shapes that make up nearly all of a large file, and all
//! drive the same state in `body`.
//!
//! The `#[inline]` attributes in these modules, and in what they call in `profile`, are for the browser. Its build
//! optimises for size, so the steps of a line are marked `always` to keep calls out of the loop. And it runs a wasm
//! function unoptimised until it has compiled it a second time, which takes long for a large one, so each loop and each
//! rare path is marked `never` to stay a small function of its own.
//!
//! Costs by line are read in the same pass as the rest. Skipping them would save a little time, but a second pass would
//! have to read them just when the user starts to click, from a file that may be gone by then.

mod aliases;
mod body;
mod combine;
mod events;
mod gaps;
mod header;
mod plain;
mod prefixes;
mod quick;
mod repair;
mod runs;
mod scanner;
mod sparse;
mod xdebug;

use crate::common::reader::{Entry, Head, LineReader, Reader};
use profscope_model::Result;
use profscope_model::names::is_address;
use profscope_model::profile::{Builder, Format, PathId, Profile};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::CALLGRIND,
    listed_as: &["callgrind", "Xdebug"],
    probe,
    reader: Reader::Lines(|| Box::<Callgrind>::default()),
};

/// `events:` is the one required line, but prose can have it too; something else of the format must be there.
fn probe(head: &Head) -> bool {
    const OTHER_KEYS: [&str; 7] = [
        "fn=",
        "fl=",
        "ob=",
        "# callgrind format",
        "creator: ",
        "positions: ",
        "summary: ",
    ];
    let lines = || head.text.lines().map(str::trim_start);
    // A thread or a function may be named `events:`. Then the rest of a sample, or of a stack, is on its line.
    let is_event_name = |word: &str| !word.ends_with(':') && !word.contains(';');
    let is_events = |line: &str| {
        line.strip_prefix("events:")
            .is_some_and(|names| names.split_ascii_whitespace().all(is_event_name))
    };
    lines().any(is_events) && lines().any(|line| OTHER_KEYS.iter().any(|key| line.starts_with(key)))
}

/// One of Valgrind's events, with its title and its unit.
pub(super) fn event_named(name: &str) -> profscope_model::profile::Event {
    events::describe(name, events::Producer::Callgrind)
}

/// Whether a binary would add anything: lines to the addresses of sites, or names to functions without a symbol.
fn has_addresses(profile: &Profile) -> bool {
    profile.parts.iter().any(|part| part.sites.has_addresses)
        || profile.functions.iter().any(|function| {
            function.object != PathId::UNKNOWN && is_address(profile.names.get(function.name.0))
        })
}

#[derive(Default)]
struct Callgrind {
    header: header::Header,
    body: body::Body,
}

impl LineReader for Callgrind {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        self.plain_line(line.trim_ascii_start(), out)
    }

    fn lines(&mut self, mut block: &[u8], out: &mut Builder) -> Result<()> {
        loop {
            // A last line without a line end may be cut off, and only `plain` handles that.
            if self.header.is_in_clean_body() && !out.ends_mid_line {
                block = self.body.quick_lines(block, out);
            }
            let Some(end) = memchr::memchr(b'\n', block) else {
                return Ok(());
            };
            out.line += 1;
            self.line(block[..end].trim_ascii_end(), out)?;
            block = &block[end + 1..];
        }
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.end_part(out);
        self.header.conclude(&self.body, out);
        if !self.body.producer.is_callgrind() {
            repair::unite_callees(&self.body, out)?;
        } else if has_addresses(out.profile()) {
            out.take_companions();
            out.mark_addresses_as_in_sites();
        }
        if self.header.may_be_cut_unseen && gaps::has_calls_into_nothing(out.profile()) {
            out.warn_file_incomplete(
                "Costly calls lead to functions that the file does not hold. It may be cut off.",
            );
        }
        if gaps::has_cut_stacks(out.profile()) {
            out.mark_stacks_as_cut();
            out.warn_file("Deep stacks are cut, so outer functions may cost more than is shown. Add --num-callers=100.");
        }
        if out.profile().notes.is_incomplete() && !self.header.has_stated_loss {
            gaps::add_lost_costs(out);
        }
        Ok(())
    }
}

#[cfg(test)]
mod twin_tests;
