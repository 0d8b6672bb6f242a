//! The JSON of Valgrind's DHAT, which Rust's `dhat` crate writes too. The comments in Valgrind's `dhat/dh_main.c`
//! describe it.

use crate::common::heap::{self, Allocated};
use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Reader};
use profscope_model::profile::{
    Builder, Event, Evidence, FactKey, Format, Frame, FrameCode, PathId, Unit,
};
use profscope_model::{Error, Result};
use serde::Deserialize;
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("dhat", "DHAT"),
    listed_as: &["DHAT"],
    probe: |head| json::has_keys(head, &["dhatFileVersion"]),
    reader: Reader::Whole(read),
};

/// Rust's `dhat` crate keeps this many addresses of a stack, unless it is told otherwise.
const USUAL_DEPTH_OF_RUST: usize = 10;

/// A "program point": a stack, and what was allocated from it.
#[derive(Deserialize)]
struct Point {
    #[serde(rename = "tb")]
    bytes: i64,
    #[serde(rename = "tbk")]
    blocks: i64,
    #[serde(rename = "gb")]
    peak_bytes: Option<i64>,
    #[serde(rename = "eb")]
    bytes_at_exit: Option<i64>,
    /// Indexes into the table of frames, the innermost first.
    #[serde(rename = "fs")]
    frames: Vec<usize>,
}

/// `0x10942C: shelves(int) (shop.cpp:33)`. The last bracket may be `(in OBJECT)`, or absent.
#[derive(Default)]
struct Code<'a> {
    address: &'a str,
    name: &'a str,
    file: &'a str,
    line: u32,
    object: &'a str,
}

impl<'a> Code<'a> {
    fn parse(text: &'a str) -> Self {
        let (address, rest) = text
            .split_once(": ")
            .filter(|(address, _)| address.starts_with("0x"))
            .unwrap_or(("", text));
        let mut code = Self {
            address,
            name: rest,
            ..Self::default()
        };
        let bracketed = rest.strip_suffix(')').unwrap_or_default();
        if let Some((name, object)) = bracketed.split_once(" (in ") {
            (code.name, code.object) = (name, object);
        } else if let Some((name, mut place)) = bracketed.rsplit_once(" (") {
            // Rust's crate adds a column.
            while let Some((start, Ok(number))) = place
                .rsplit_once(':')
                .map(|(start, number)| (start, number.parse()))
            {
                (code.name, code.file, code.line, place) = (name, start, number, start);
            }
        }
        if code.name == "???" && !address.is_empty() {
            code.name = address;
        }
        code
    }

    /// Valgrind's own `malloc` and `operator new` end every stack, and would have all of the self cost.
    fn is_allocator(&self) -> bool {
        self.object.contains("vgpreload_") || self.file.starts_with("vg_replace_")
    }

    fn frame(&self, out: &mut Builder) -> Frame {
        Frame {
            parent: None,
            function: out.function_named(self.name, self.file, self.object),
            file: if self.line > 0 {
                out.path(self.file)
            } else {
                PathId::UNKNOWN
            },
            line: self.line,
            code: FrameCode::UNKNOWN,
        }
    }
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let mut stream = Stream::open(input, "DHAT file", out)?;
    let (mut points, mut texts, mut mode) =
        (Vec::<Point>::new(), Vec::<String>::new(), String::new());
    stream.each_member(|stream, key| match key {
        "pps" => stream.each_element(|stream| stream.value().map(|point| points.push(point))),
        "ftbl" => stream.each_element(|stream| stream.value().map(|text| texts.push(text))),
        "mode" => stream.value().map(|text| mode = text),
        "cmd" => stream
            .value()
            .map(|command: String| out.keyed_fact(FactKey::Command, &command)),
        "aps" => Err(Error::new(
            "This is from DHAT before Valgrind 3.17, whose files Profscope does not read.",
        )),
        _ => stream.skip(),
    })?;
    stream.finish(out)?;

    let is_heap = mode.ends_with("heap");
    if is_heap {
        heap::add_events(out);
    } else {
        add_other_events(&mode, out);
    }
    let codes: Vec<_> = texts.iter().map(|text| Code::parse(text)).collect();
    let mut frames = vec![None; codes.len()];
    for point in &points {
        if point.frames.iter().any(|&index| index >= codes.len()) {
            return Err(Error::new(
                "This DHAT file is damaged: a stack names a frame that is missing.",
            ));
        }
        let has_allocator =
            matches!(point.frames[..], [innermost, _, ..] if codes[innermost].is_allocator());
        let mut leaf = None;
        for &index in point.frames[usize::from(has_allocator)..].iter().rev() {
            let frame = *frames[index].get_or_insert_with(|| codes[index].frame(out));
            leaf = Some(out.frame(Frame {
                parent: leaf,
                ..frame
            }));
        }
        if is_heap {
            let allocated = Allocated {
                allocations: point.blocks,
                bytes: point.bytes,
                peak_bytes: point.peak_bytes.unwrap_or(0),
                leaked_bytes: point.bytes_at_exit.unwrap_or(0),
            };
            allocated.add_to(leaf, out);
        } else {
            out.add_to_leaf(leaf, &[point.blocks, point.bytes]);
        }
        out.check()?;
    }
    note_cut_stacks(&points, &codes, mode.starts_with("rust"), out);
    Ok(())
}

/// Counts a stack's addresses, on which the depth limit is set. Functions inlined at one address count once.
fn count_addresses(point: &Point, codes: &[Code]) -> usize {
    let (mut count, mut innermost) = (0, None);
    for &index in &point.frames {
        // A recursive call comes from the same address too, and then the same functions start again.
        let is_inlined_into =
            |first: usize| first != index && codes[first].address == codes[index].address;
        if !innermost.is_some_and(is_inlined_into) {
            (count, innermost) = (count + 1, Some(index));
        }
    }
    count
}

/// Warns if stacks are cut. The file states no limit, so the sign is that the deepest stacks miss a thread's start.
fn note_cut_stacks(points: &[Point], codes: &[Code], is_of_rust: bool, out: &mut Builder) {
    let depths: Vec<_> = points
        .iter()
        .map(|point| count_addresses(point, codes))
        .collect();
    let deepest = depths.iter().copied().max().unwrap_or(0);
    let deepest_points = points
        .iter()
        .zip(depths)
        .filter(|&(_, depth)| depth == deepest);
    let mut roots = deepest_points.filter_map(|(point, _)| Some(&codes[*point.frames.last()?]));
    // Rust's crate also removes the outer frames that all stacks share.
    if is_of_rust && deepest < USUAL_DEPTH_OF_RUST
        || roots.all(|root| heap::is_start_of_thread(root.name, root.object))
    {
        return;
    }
    let remedy = if is_of_rust {
        "Build the profiler with trim_backtraces(None)"
    } else {
        "Add --num-callers=100"
    };
    out.mark_stacks_as_cut();
    out.warn_file(&format!(
        "Stacks are cut at {deepest} frames, so outer functions may cost more than is shown. {remedy}."
    ));
}

/// DHAT can also count what is copied, or whatever the program tells it.
fn add_other_events(mode: &str, out: &mut Builder) {
    let [count, amount] = if mode == "copy" {
        [
            Event::new("copies", "Copies", Unit::Count),
            Event::new("copied_bytes", "Copied", Unit::Bytes),
        ]
    } else {
        [
            Event::new("events", "Events", Unit::Count),
            Event::new("units", "Units", Unit::Count),
        ]
    };
    out.event(count);
    let amount = out.event(amount);
    out.prefer_event(amount);
    out.set_evidence(Evidence::Stacks);
}
