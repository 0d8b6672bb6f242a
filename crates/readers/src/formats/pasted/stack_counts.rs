//! Stacks with their counts, as bpftrace, DTrace and bcc print a map: a frame to a line with the innermost first, and then
//! the count. bpftrace puts each stack between `@name[` and `]: count`, and DTrace has the count alone on a line. So has
//! bcc, below a line with the process.

use super::{Fit, Layout, TableReader, indentation, starts_with_words};
use crate::common::fields::{address, count, is_digits, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use profscope_model::names::without_rust_escapes;
use profscope_model::profile::{Builder, Event, Evidence, Format, Unit};
use profscope_model::{Error, Result, limits};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("stack-counts", "stack counts"),
    listed_as: &["bcc", "bpftrace", "DTrace"],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<StackCounts>>::default()),
};

/// The least indentation of DTrace's counts. A web page's line numbers are not indented that far.
const COUNT_INDENTATION: usize = 8;
const SHORTEST_ADDRESS: usize = 6;
const DTRACE_HEADING: &str = "CPU ID FUNCTION:NAME";
/// What bcc's tools print before their stacks. Only `offcputime` has this title, and it adds up microseconds.
const BCC_TITLES: [&str; 3] = ["Sampling at ", OFF_CPU_TITLE, "^C"];
const OFF_CPU_TITLE: &str = "Tracing off-CPU time (us)";
/// With `-d`, bcc prints this line between the kernel's frames and the program's.
const BCC_DELIMITER: &str = "--";

fn probe(head: &Head) -> bool {
    let lines = head.text.lines().map(str::trim_ascii);
    let mut pairs = lines.clone().zip(lines.skip(1));
    pairs.any(|(line, next)| is_digits(next) && is_bcc_process(line))
        || has_map_or_dtrace_stack(head)
}

/// `-   till (70)`
fn is_bcc_process(line: &str) -> bool {
    let process = line
        .strip_prefix("- ")
        .and_then(|rest| rest.strip_suffix(')'));
    process
        .and_then(|open| open.rsplit_once(" ("))
        .is_some_and(|(_, id)| is_digits(id))
}

fn has_map_or_dtrace_stack(head: &Head) -> bool {
    let (mut is_in_map, mut frames) = (false, 0);
    let has_heading = head
        .text
        .lines()
        .any(|line| starts_with_words(line, DTRACE_HEADING));
    let fewest_frames = if has_heading { 1 } else { 2 };
    head.text.lines().map(str::trim_ascii).any(|line| {
        let is_end = if is_in_map {
            closing_count(line).is_some() && opened_map(line).is_none()
        } else {
            frames >= fewest_frames && is_digits(line)
        };
        is_in_map = opened_map(line).map_or(is_in_map, |_| closing_count(line).is_none());
        frames = if is_dtrace_frame(line) {
            frames + usize::from(line.contains('`'))
        } else {
            0
        };
        is_end
    })
}

/// The map's name and what follows the bracket.
fn opened_map(line: &str) -> Option<(&str, &str)> {
    let (name, keys) = line.strip_prefix('@')?.split_once('[')?;
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        .then_some((name, keys))
}

fn closing_count(line: &str) -> Option<&str> {
    Some(line.rsplit_once("]: ")?.1).filter(|count| is_digits(count))
}

/// ``object`name+0x1c``, or an address.
fn is_dtrace_frame(line: &str) -> bool {
    match line.split_once('`') {
        Some((object, name)) => {
            !object.is_empty()
                && !name.is_empty()
                && !name.contains('`')
                && !object.contains([';', ':', ' '])
        }
        None => line.starts_with("0x") && !line.contains(' '),
    }
}

/// A line that may be a frame. Whether it is one shows only when the count comes.
struct Waiting {
    line: u64,
    indentation: usize,
    text: String,
}

#[derive(Default)]
struct StackCounts {
    waiting: Vec<Waiting>,
    /// Within an entry of bpftrace's: the name of its map.
    open_map: Option<String>,
    /// Each map is an event.
    maps: Vec<String>,
    has_dtrace_stack: bool,
    /// The indentation of bcc's frames, once one of its stacks has been read.
    bcc_indentation: Option<usize>,
    counts_time_off_cpu: bool,
}

/// The name and the object.
fn parse_frame(text: &str) -> (&str, &str) {
    let (mut object, mut name) = text.split_once('`').unwrap_or(("", text));
    // In its `perf` mode, bpftrace writes "ADDRESS name+12 (object)".
    if let Some((first, rest)) = name.split_once(' ')
        && first.len() >= SHORTEST_ADDRESS
        && address(first).is_some()
    {
        (name, object) = rest
            .strip_suffix(')')
            .and_then(|open| open.rsplit_once(" ("))
            .unwrap_or((rest, ""));
    }
    let is_offset = |offset: &str| {
        offset
            .strip_prefix("0x")
            .map_or(is_digits(offset), |digits| address(digits).is_some())
    };
    let without_offset = name
        .rsplit_once('+')
        .filter(|(name, offset)| !name.is_empty() && is_offset(offset));
    (without_offset.map_or(name, |(name, _)| name), object)
}

impl StackCounts {
    /// Adds a stack whose frames are all the waiting lines.
    fn add_stack(&mut self, map: &str, count: i64, out: &mut Builder) -> Result<Fit> {
        let event = self
            .maps
            .iter()
            .position(|known| known == map)
            .unwrap_or(self.maps.len());
        if event == self.maps.len() {
            limits::EVENTS.check(event as u64 + 1)?;
            self.maps.push(map.into());
        }
        let mut leaf = None;
        for frame in self.waiting.drain(..).rev() {
            let (name, object) = parse_frame(&frame.text);
            let function = out.function_named(&without_rust_escapes(name), "", object);
            leaf = Some(out.frame_of(leaf, function));
        }
        let mut costs = vec![0; event + 1];
        costs[event] = count;
        out.add_to_leaf(leaf, &costs);
        Ok(Fit::Row)
    }

    /// DTrace prints a key that follows the stack, such as the program's name, on the line of the count.
    fn count_after_key(&self, line: &str) -> Option<i64> {
        let (key, last_word) = line.rsplit_once(' ')?;
        let ends_stack = match self.waiting.last() {
            Some(above) => is_dtrace_frame(&above.text),
            // Only its padding tells the line of an empty stack from other text.
            None => {
                self.has_dtrace_stack && key.len() - key.trim_ascii_end().len() >= COUNT_INDENTATION
            }
        };
        count(last_word).filter(|_| ends_stack && self.open_map.is_none() && !key.contains('`'))
    }

    /// Skips the first `count` waiting lines as text that belongs to no stack.
    fn skip(&mut self, count: usize, out: &mut Builder) {
        for stray in self.waiting.drain(..count) {
            out.skip_at(stray.line, &stray.text);
        }
    }

    /// Ends one of bcc's stacks. Its frames are the lines directly above the process's line that have the same
    /// indentation.
    fn take_bcc_count(&mut self, process: &Waiting, count: i64, out: &mut Builder) -> Result<Fit> {
        let above = self.waiting.iter().rev().zip((0..process.line).rev());
        let frames = above.take_while(|(frame, line)| {
            frame.line == *line
                && frame.indentation == process.indentation
                && !BCC_TITLES.iter().any(|title| frame.text.starts_with(title))
        });
        self.skip(self.waiting.len() - frames.count(), out);
        self.waiting.retain(|frame| frame.text != BCC_DELIMITER);
        self.bcc_indentation = Some(process.indentation);
        self.add_stack("", count, out)
    }

    /// Lines above the first sure frame belong to the stack if they are indented as it is, as Java's frames are.
    fn take_dtrace_count(&mut self, text: &str, count: i64, out: &mut Builder) -> Result<Fit> {
        let Some(first) = self
            .waiting
            .iter()
            .position(|line| is_dtrace_frame(&line.text))
        else {
            let is_empty_stack = self.waiting.is_empty()
                && (self.has_dtrace_stack || indentation(text) >= COUNT_INDENTATION);
            let is_indented = |line: &Waiting| line.indentation >= COUNT_INDENTATION;
            if is_empty_stack || self.has_dtrace_stack && self.waiting.iter().all(is_indented) {
                return self.add_stack("", count, out);
            }
            self.skip(self.waiting.len(), out);
            return Ok(Fit::Stray);
        };
        let usual = self.waiting[first].indentation;
        let above = self.waiting[..first].iter().rev();
        self.skip(
            first
                - above
                    .take_while(|line| usual > 0 && line.indentation == usual)
                    .count(),
            out,
        );
        self.has_dtrace_stack = true;
        self.add_stack("", count, out)
    }
}

impl Layout for StackCounts {
    fn name_in<'a>(&self, _: &'a str) -> Option<&'a str> {
        None
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        let (line, closing) = (text.trim_ascii_start(), closing_count(text).and_then(count));
        if let Some((map, keys)) = opened_map(line) {
            if self.open_map.take().is_some() {
                out.warn_incomplete("The stack above this line has no count, so it is left out.");
            }
            self.skip(self.waiting.len(), out);
            let has_empty_stack = keys.starts_with([']', ',']) || keys.contains(", ]");
            match closing {
                Some(count) if has_empty_stack => return self.add_stack(map, count, out),
                Some(_) => out.skip(text),
                None => self.open_map = Some(map.into()),
            }
        } else if let Some(count) = closing
            && let Some(map) = self.open_map.take()
        {
            return self.add_stack(&map, count, out);
        } else if let Some(count) = count(line).filter(|_| self.open_map.is_none()) {
            return match self.waiting.pop_if(|above| is_bcc_process(&above.text)) {
                Some(process) => self.take_bcc_count(&process, count, out),
                None => self.take_dtrace_count(text, count, out),
            };
        } else if starts_with_words(line, OFF_CPU_TITLE) {
            self.counts_time_off_cpu = true;
        } else if let Some(count) = self.count_after_key(line) {
            return self.take_dtrace_count(text, count, out);
        } else if line.starts_with("value") && line.contains("- Distribution -") {
            return Err(Error::new(
                "This text has a histogram for each stack. Have DTrace print `count()` or `sum()` instead of `quantize()`.",
            ));
        } else if !line.is_empty() && !line.starts_with(',') {
            limits::STACK_DEPTH.check(self.waiting.len() as u64)?;
            self.waiting.push(Waiting {
                line: out.line,
                indentation: indentation(text),
                text: single_spaced(line),
            });
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let is_of_stack = |line: &Waiting| {
            // A cut may leave too little of a frame to tell it by anything but its place.
            let is_placed_as_frame = self.has_dtrace_stack && line.indentation >= COUNT_INDENTATION;
            let is_placed_as_of_bcc =
                line.indentation > 0 && self.bcc_indentation == Some(line.indentation);
            is_dtrace_frame(&line.text)
                || is_placed_as_frame
                || is_placed_as_of_bcc
                || line.text == "@"
        };
        if self.open_map.is_some() || self.waiting.iter().any(is_of_stack) {
            out.warn_file_incomplete(
                "The text is cut off within a stack. This shows what it holds up to there.",
            );
        }
        self.skip(self.waiting.len(), out);
        out.set_evidence(Evidence::Stacks);
        if self.counts_time_off_cpu {
            out.event(Event::new(
                "offcpu-time",
                "Time off the CPU",
                Unit::MICROSECONDS,
            ));
            return Ok(());
        }
        out.event(Event::new("samples", "Samples", Unit::Samples));
        // A map's name may be private, and redaction keeps the names of events. So the events are numbered instead.
        for number in 2..=self.maps.len() {
            out.event(Event::new(&format!("map{number}"), "", Unit::Count));
        }
        if self.maps.iter().any(|map| !map.is_empty()) {
            out.private_fact("Maps", &format!("@{}", self.maps.join(", @")));
        }
        out.fact(
            "Samples",
            "whatever the script added up, which the text does not say",
        );
        Ok(())
    }
}
