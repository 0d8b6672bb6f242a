//! Valgrind's Massif: snapshots of the heap, some with a tree that leads from each allocation out to its callers.
//!
//! `massif/ms_main.c` of Valgrind writes it. The manual explains snapshots and trees, but not the file's syntax:
//! <https://valgrind.org/docs/manual/ms-manual.html>

mod places;

use crate::common::fields::{count, real};
use crate::common::reader::{Entry, Head, LineReader, Reader};
use places::Places;
use profscope_model::profile::*;
use profscope_model::{Error, ErrorKind, Result};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("massif", "Massif"),
    listed_as: &["Massif"],
    probe,
    reader: Reader::Lines(|| Box::<Massif>::default()),
};

/// For each size of a snapshot: its key in the file, and its event's name and title. Only the first size has a tree.
const SIZES: [(&str, &str, &str); 3] = [
    ("mem_heap_B", "heap", "Useful heap bytes"),
    (
        "mem_heap_extra_B",
        "heap_extra",
        "Allocator overhead and padding",
    ),
    ("mem_stacks_B", "stacks", "Stack bytes"),
];
/// A snapshot without a tree is worth a warning only if it is this many percent larger than the one that opens, because
/// Massif lets its own peak be 1% too low.
const NOTABLE_PERCENT: i128 = 2;
/// Each node's stack is walked anew, so depth costs time. Massif itself stops at 200 calls.
const DEEPEST_TREE: usize = 2000;

fn probe(head: &Head) -> bool {
    let has = |key| {
        head.text.lines().any(|line| {
            line.trim()
                .strip_prefix(key)
                .is_some_and(|value| !value.contains(' '))
        })
    };
    head.text.contains("mem_heap_B=") && has("snapshot=") && has("mem_heap_B=")
}

/// A snapshot whose `heap_tree=` line is still to come.
#[derive(Default)]
struct Heading {
    number: i64,
    time: Option<i64>,
    sizes: [Option<i64>; 3],
}

/// The snapshot with the highest priority opens first; fields are compared in order. Size outranks the peak mark, since
/// Massif marks a peak only when memory is freed: in a program that leaks, later snapshots are far larger.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Priority {
    has_tree: bool,
    bytes: i128,
    is_marked_as_peak: bool,
}

/// A node of the tree whose children are being read.
struct Node {
    /// `None` for the root, which stands for `malloc` and its kin.
    place: Option<Frame>,
    children_to_come: u64,
    /// What no child has claimed: the bytes of the stack that has this node as its outermost frame.
    bytes: i64,
}

#[derive(Default)]
struct Massif {
    heading: Option<Heading>,
    /// The sizes of the snapshot whose tree is being read.
    sizes: Option<[i64; 3]>,
    expects_root: bool,
    path: Vec<Node>,
    places: Places,
    best: Option<Priority>,
    largest_bytes: i128,
    /// heaptrack writes seconds with a fraction, which are kept as milliseconds.
    has_times_in_seconds: bool,
    first_stray_after_snapshot: Option<u64>,
}

impl LineReader for Massif {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let line = String::from_utf8_lossy(line.trim_ascii_start());
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        if let Some((children, bytes, label)) = split_node(&line) {
            let is_cut = out.ends_mid_line && !label.ends_with([')', '?', '.']);
            return if is_cut {
                Ok(())
            } else {
                self.node(children, bytes, label, out)
            };
        }
        match line
            .split_once([':', '='])
            .map(|(key, value)| (key, value.trim()))
        {
            Some(("desc", "(none)")) => {}
            // The six "snapshots" of an xtree report are six different measures of one moment.
            Some(("desc", "xtree.produce_report")) => {
                return Err(Error::new(
                    "This is an xtree memory report in Massif's format. \
                     Write it to a file whose name ends in .kcg (--xtree-memory-file), and open that.",
                ));
            }
            Some(("desc", options)) => out.private_fact("Options", options),
            Some(("cmd", command)) => out.keyed_fact(FactKey::Command, command),
            Some(("time_unit", unit)) => {
                self.has_times_in_seconds = unit == "s";
                out.set_clock(clock(unit));
            }
            Some((key, value)) if self.field(key, value, out)? => {}
            _ => {
                out.skip(&line);
                if out.ends_mid_line && "snapshot=".starts_with(&*line) {
                    self.heading = Some(Heading::default());
                } else if self.best.is_some() {
                    self.first_stray_after_snapshot.get_or_insert(out.line);
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.end_snapshot(
            "The file is cut off within its last snapshot. This shows what it holds up to there.",
            out,
        );
        if self
            .best
            .is_some_and(|best| self.largest_bytes * 100 > best.bytes * (100 + NOTABLE_PERCENT))
        {
            out.warn_file(
                "The largest snapshot has no tree, so a smaller one opens first. \
                 Record with --detailed-freq=1 to give every snapshot a tree.",
            );
        }
        out.set_capabilities(Capabilities {
            evidence: Evidence::Stacks,
            snapshots: true,
            ..Capabilities::default()
        });
        if !out.profile().events.is_empty() {
            out.prefer_event(0);
        }
        Ok(())
    }
}

impl Massif {
    /// Takes a `key=value` line. Returns `false` if the key is not one of a snapshot's.
    fn field(&mut self, key: &str, value: &str, out: &mut Builder) -> Result<bool> {
        let required = |number: Option<i64>| match number {
            Some(number) => Ok(number),
            None if out.ends_mid_line => Ok(0),
            None => Err(Error::new(format!(
                "Massif writes a whole number after `{key}=`, but this is not one."
            ))),
        };
        let number = || required(count(value));
        let size = SIZES.iter().position(|size| size.0 == key);
        match (key, size, &mut self.heading) {
            ("snapshot", ..) => {
                let number = number()?;
                self.end_snapshot("The snapshot above this line is incomplete.", out);
                if let Some(line) = self.first_stray_after_snapshot.take() {
                    out.warn_incomplete_at(
                        line,
                        "This line is no part of a snapshot, and was left out.",
                    );
                }
                self.heading = Some(Heading {
                    number,
                    ..Heading::default()
                });
            }
            ("time", _, Some(heading)) if self.has_times_in_seconds => {
                heading.time = Some(required(
                    real(value).map(|seconds| (seconds * 1000.0).round() as i64),
                )?);
            }
            ("time", _, Some(heading)) => heading.time = Some(number()?),
            (_, Some(size), Some(heading)) => heading.sizes[size] = Some(number()?),
            ("heap_tree", ..) if ["empty", "detailed", "peak"].contains(&value) => {
                self.start_snapshot(value, out)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn start_snapshot(&mut self, tree: &str, out: &mut Builder) -> Result<()> {
        let Some(Heading {
            number,
            time: Some(time),
            sizes: [Some(heap), extra, stacks],
        }) = self.heading.take()
        else {
            return Err(Error::new(
                "The snapshot that ends here lacks its `snapshot=`, `time=` or `mem_heap_B=` line.",
            ));
        };
        if extra.and(stacks).is_none() {
            out.warn_incomplete("This snapshot lacks one of its sizes, which was taken as 0.");
        }
        for (_, name, long_name) in SIZES {
            out.event(Event::new(name, long_name, Unit::Bytes));
        }
        let sizes = [heap, extra.unwrap_or(0), stacks.unwrap_or(0)];
        let part = out.start_part(
            PartKind::Snapshot,
            format!(
                "Snapshot {number}{}",
                if tree == "peak" { " (peak)" } else { "" }
            ),
        );
        out.set_part_time(time);
        self.sizes = Some(sizes);
        self.expects_root = tree != "empty";
        let bytes = sizes.into_iter().map(i128::from).sum();
        self.largest_bytes = self.largest_bytes.max(bytes);
        // With --heap=no a tree is a root without children, which shows nothing.
        let priority = Some(Priority {
            has_tree: self.expects_root && heap > 0,
            bytes,
            is_marked_as_peak: tree == "peak",
        });
        if priority > self.best {
            self.best = priority;
            out.prefer_part(part);
        }
        Ok(())
    }

    fn end_snapshot(&mut self, if_incomplete: &str, out: &mut Builder) {
        if self.heading.take().is_some() || self.expects_root || !self.path.is_empty() {
            out.warn_incomplete(if_incomplete);
        }
        self.expects_root = false;
        while !self.path.is_empty() {
            self.leave_node(out);
        }
        for (event, size) in self.sizes.take().into_iter().flatten().enumerate() {
            out.state_total(event, size);
        }
    }

    /// The counts of children give the tree its shape, so lost indentation does no harm.
    fn node(&mut self, children: u64, bytes: i64, label: &str, out: &mut Builder) -> Result<()> {
        let place = match self.path.last_mut() {
            Some(parent) if parent.bytes < bytes => {
                return Err(Error::new(
                    "This node holds more bytes than its parent has left. A line may be missing.",
                ));
            }
            Some(parent) => {
                parent.bytes -= bytes;
                parent.children_to_come -= 1;
                Some(self.places.frame(label, out))
            }
            None if std::mem::take(&mut self.expects_root) => {
                if self.sizes.is_some_and(|sizes| sizes[0] != bytes) {
                    out.warn_incomplete(
                        "The size of this tree differs from its snapshot's `mem_heap_B`.",
                    );
                }
                None
            }
            None => {
                return Err(Error::new(
                    "This node belongs to no heap tree. A line above may be missing or doubled.",
                ));
            }
        };
        if self.path.len() > DEEPEST_TREE {
            let message = "This input has a heap tree more than 2,000 calls deep, which is Profscope's limit.";
            return Err(Error::of_kind(ErrorKind::PastLimit, message));
        }
        self.path.push(Node {
            place,
            children_to_come: children,
            bytes,
        });
        while self
            .path
            .last()
            .is_some_and(|node| node.children_to_come == 0)
        {
            self.leave_node(out);
        }
        Ok(())
    }

    fn leave_node(&mut self, out: &mut Builder) {
        if let Some(&Node {
            bytes: bytes @ 1.., ..
        }) = self.path.last()
        {
            let places = self.path.iter().rev().filter_map(|node| node.place);
            if let Some(leaf) = places.fold(None, |parent, place| {
                Some(out.frame(Frame { parent, ..place }))
            }) {
                out.add_stack(leaf, &[bytes]);
            }
        }
        self.path.pop();
    }
}

fn clock(unit: &str) -> Event {
    match unit {
        "i" => Event::new(unit, "Instructions executed", Unit::Count),
        "ms" | "s" => Event::new("ms", "Time", Unit::MILLISECONDS),
        "B" => Event::new(unit, "Bytes allocated and freed", Unit::Bytes),
        _ => Event::new(unit, "", Unit::Count),
    }
}

/// `nCHILDREN: BYTES LABEL`
fn split_node(line: &str) -> Option<(u64, i64, &str)> {
    let (children, rest) = line.strip_prefix('n')?.split_once(':')?;
    let (bytes, label) = rest.trim_start().split_once([' ', '\t'])?;
    Some((
        children.parse().ok()?,
        bytes.parse().ok().filter(|&bytes| bytes >= 0)?,
        label.trim_start(),
    ))
}
