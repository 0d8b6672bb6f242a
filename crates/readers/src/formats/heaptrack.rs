//! heaptrack's log of every allocation, as its `src/analyze/accumulatedtracedata.cpp` reads it. Each line is a letter
//! and hexadecimal numbers, most of which are indexes of earlier lines of some kind.

use crate::common::fields::{Fields, address};
use crate::common::heap::{self, Allocated};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use profscope_model::profile::{Builder, FactKey, Format, Frame, FrameCode, FrameId};
use profscope_model::{Error, Result, limits};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("heaptrack", "heaptrack"),
    listed_as: &["heaptrack"],
    probe,
    reader: Reader::Lines(|| Box::<Heaptrack>::default()),
};

/// From this version of the file on, a string starts with its length.
const SIZED_STRINGS: u64 = 3;
/// The first version in which the line about the system follows the command.
const SYSTEM_LINE: u64 = 2;
/// heaptrack keeps 64 addresses of a stack, a few of which are its own.
const DEPTHS_OF_CUT_STACKS: std::ops::RangeInclusive<u32> = 60..=64;

fn probe(head: &Head) -> bool {
    let is_version = |line: &str| {
        line.strip_prefix("v ")
            .is_some_and(|rest| rest.split(' ').all(|word| address(word).is_some()))
    };
    let lines = head.text.lines().map(str::trim_ascii);
    let mut pairs = lines.clone().zip(lines.skip(1));
    pairs.any(|(line, next)| {
        is_version(line) && ["X ", "x ", "I "].iter().any(|kind| next.starts_with(kind))
    })
}

/// What was allocated from one stack so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Until the file ends, `leaked_bytes` holds the bytes that are currently live.
    allocated: Allocated,
    /// How many peaks the program had reached when this tally last changed.
    peaks_seen: u64,
}

impl Tally {
    /// Updates `peak_bytes` lazily. If the program has peaked since this tally last changed, the tally's live bytes at
    /// that peak were the same as its current ones. Call it before each change.
    fn catch_up(&mut self, peaks: u64) {
        if std::mem::replace(&mut self.peaks_seen, peaks) != peaks {
            self.allocated.peak_bytes = self.allocated.leaked_bytes;
        }
    }
}

/// Allocations of one size from one stack.
#[derive(Clone, Copy)]
struct Kind {
    size: i64,
    trace: usize,
}

/// A stack.
#[derive(Clone, Copy)]
struct Trace {
    leaf: FrameId,
    /// The number of addresses in the stack.
    depth: u32,
    /// It reaches the start of its thread.
    is_whole: bool,
}

/// Whether this is the `I` line, which gives the size of a page and the number of pages.
fn is_system_line(kind: &str, rest: &str) -> bool {
    kind == "I" && matches!(numbers(rest).collect::<Vec<_>>()[..], [Some(_), Some(_)])
}

#[derive(Default)]
struct Heaptrack {
    version: Option<u64>,
    /// The command so far, while more lines of it may follow: an argument can hold line ends.
    open_command: Option<String>,
    strings: Vec<String>,
    /// For each address, its frames from the outermost to the one that is inlined deepest.
    addresses: Vec<Vec<Frame>>,
    /// Like strings and addresses, traces count from 1, and 0 is none.
    traces: Vec<Trace>,
    /// Indexed by the number of a trace. Entry 0 is for allocations without a stack.
    tallies: Vec<Tally>,
    kinds: Vec<Kind>,
    live_bytes: i64,
    peak_bytes: i64,
    peaks: u64,
    has_trailer: bool,
    is_in_second_recording: bool,
}

fn numbers(text: &str) -> impl Iterator<Item = Option<u64>> {
    text.split_ascii_whitespace().map(address)
}

/// Looks up an item by its number, counted from 1. Returns `Some(None)` for 0, and `None` if the number is too high.
fn counted<T>(items: &[T], number: u64) -> Option<Option<&T>> {
    match number.checked_sub(1) {
        None => Some(None),
        Some(index) => items.get(usize::try_from(index).ok()?).map(Some),
    }
}

impl Heaptrack {
    /// The address, its object, and a name, a file and a line for each level of inlining. Later fields may be absent.
    fn add_address(&mut self, text: &str, out: &mut Builder) -> Option<()> {
        let numbers: Vec<_> = numbers(text).collect::<Option<_>>()?;
        let [address, object, ref levels @ ..] = numbers[..] else {
            return None;
        };
        let string =
            |number| counted(&self.strings, number).map(|text| text.map_or("", String::as_str));
        let mut frames = Vec::new();
        for level in if levels.is_empty() { &[0] } else { levels }
            .chunks(3)
            .rev()
        {
            let field = |index| level.get(index).copied().unwrap_or(0);
            let (unnamed, file) = (format!("{address:#x}"), string(field(1))?);
            let name = Some(string(field(0))?)
                .filter(|name| !name.is_empty())
                .unwrap_or(&unnamed);
            frames.push(Frame {
                parent: None,
                function: out.function_named(name, file, string(object)?),
                file: out.path(file),
                line: field(2).try_into().ok()?,
                code: FrameCode::UNKNOWN,
            });
        }
        self.addresses.push(frames);
        Some(())
    }

    fn add_trace(&mut self, address: u64, parent: u64, out: &mut Builder) -> Option<()> {
        let parent = counted(&self.traces, parent)?.copied();
        let frames = counted(&self.addresses, address)??;
        let mut leaf = parent.map(|parent| parent.leaf);
        for &frame in frames {
            leaf = Some(out.frame(Frame {
                parent: leaf,
                ..frame
            }));
        }
        let starts_thread = || {
            let (profile, outermost) = (out.profile(), frames[0].function);
            let object = profile.path(profile.function(outermost).object);
            heap::is_start_of_thread(profile.name(outermost), object.unwrap_or_default())
        };
        self.traces.push(Trace {
            leaf: leaf?,
            depth: parent.map_or(0, |parent| parent.depth) + 1,
            is_whole: parent.map_or_else(starts_thread, |parent| parent.is_whole),
        });
        Some(())
    }

    /// `sign` is 1 for an allocation and -1 for freeing one.
    fn change(&mut self, kind: u64, sign: i64) -> Option<()> {
        let Kind { size, trace } = *self.kinds.get(usize::try_from(kind).ok()?)?;
        let tally = &mut self.tallies[trace];
        tally.catch_up(self.peaks);
        let allocated = &mut tally.allocated;
        allocated.leaked_bytes = allocated
            .leaked_bytes
            .checked_add(sign * size)
            .filter(|&live| live >= 0)?;
        self.live_bytes = self.live_bytes.checked_add(sign * size)?;
        if sign > 0 {
            allocated.allocations += 1;
            allocated.bytes = allocated.bytes.checked_add(size)?;
        }
        if self.live_bytes > self.peak_bytes {
            self.peak_bytes = self.live_bytes;
            self.peaks += 1;
        }
        Some(())
    }

    /// `None` if the line is damaged.
    fn take(&mut self, kind: &str, rest: &str, out: &mut Builder) -> Option<()> {
        let mut numbers = numbers(rest);
        match kind {
            "+" => self.change(numbers.next()??, 1)?,
            "-" => self.change(numbers.next()??, -1)?,
            "s" => {
                let mut fields = Fields(rest);
                if self.version >= Some(SIZED_STRINGS) {
                    fields.take(address)?;
                }
                self.strings.push(fields.rest().into());
            }
            "i" => self.add_address(rest, out)?,
            "t" => self.add_trace(numbers.next()??, numbers.next()??, out)?,
            "a" => {
                let size = numbers.next()??.try_into().ok()?;
                let trace = usize::try_from(numbers.next()??)
                    .ok()
                    .filter(|&trace| trace <= self.traces.len())?;
                self.tallies.resize(self.traces.len() + 1, Tally::default());
                self.kinds.push(Kind { size, trace });
            }
            "X" if self.version >= Some(SYSTEM_LINE) => self.open_command = Some(rest.into()),
            "X" => out.keyed_fact(FactKey::Command, rest),
            "#" => self.has_trailer |= rest.starts_with("strings:"),
            // The clock, the resident memory, the system, attaching, and suppressions.
            "c" | "R" | "I" | "A" | "S" | "" => {}
            _ => return None,
        }
        Some(())
    }
}

impl LineReader for Heaptrack {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let (kind, rest) = text.split_once(' ').unwrap_or((&text, ""));
        if let Some(command) = self.open_command.take_if(|_| is_system_line(kind, rest)) {
            out.keyed_fact(FactKey::Command, &command);
        }
        if let Some(command) = &mut self.open_command {
            command.extend([" ", &text]);
            return limits::LINE_BYTES.check(command.len() as u64);
        }
        match kind {
            "v" if self.version.is_none() => {
                self.version = numbers(rest)
                    .nth(1)
                    .flatten()
                    .filter(|&version| version > 0);
                if self.version.is_none() {
                    return Err(Error::new(
                        "This is from heaptrack before 1.0, whose files Profscope does not read.",
                    ));
                }
            }
            _ if self.is_in_second_recording => {}
            "v" => {
                self.is_in_second_recording = true;
                out.warn_incomplete("A second recording starts here, and is left out.");
            }
            _ if self.version.is_none() || self.has_trailer && kind != "#" => out.skip(&text),
            "x" | "m" => {
                return Err(Error::new(
                    "This is a raw heaptrack file, which has no names. Run `heaptrack --interpret FILE` where it was recorded.",
                ));
            }
            // The last line of a file that is cut off may have lost digits.
            _ if out.ends_mid_line && kind != "#" => {}
            _ => self
                .take(kind, rest, out)
                .ok_or_else(|| Error::new("This line of the heaptrack file is damaged."))?,
        }
        limits::FRAMES.check(
            self.traces
                .len()
                .max(self.kinds.len())
                .max(self.addresses.len())
                .max(self.strings.len()) as u64,
        )
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        heap::add_events(out);
        for (trace, tally) in self
            .tallies
            .iter_mut()
            .enumerate()
            .filter(|(_, tally)| tally.allocated.allocations > 0)
        {
            tally.catch_up(self.peaks);
            tally.allocated.add_to(
                trace.checked_sub(1).map(|index| self.traces[index].leaf),
                out,
            );
        }
        let deepest = self
            .traces
            .iter()
            .max_by_key(|trace| (trace.depth, !trace.is_whole));
        if deepest
            .is_some_and(|trace| !trace.is_whole && DEPTHS_OF_CUT_STACKS.contains(&trace.depth))
        {
            out.mark_stacks_as_cut();
            out.warn_file(
                "heaptrack has cut deep stacks, so outer functions may cost more than is shown.",
            );
        }
        if !self.has_trailer {
            out.warn_file_incomplete("The file is cut off. This shows what it holds up to there, so what seems leaked may have been freed later.");
        }
        Ok(())
    }
}
