//! V8's `.heapprofile`: a tree of calls, with an estimate of the bytes that each still held at the end. It is the
//! `SamplingHeapProfile` of the DevTools protocol.

use super::cpuprofile::{FrameLimit, Functions, Node};
use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Reader};
use crate::common::units;
use profscope_model::profile::{Builder, Event, Evidence, Format, Unit};
use profscope_model::{Result, limits};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("heapprofile", ".heapprofile"),
    listed_as: &[".heapprofile"],
    probe: |head| json::has_keys(head, &["head", "selfSize", "callFrame"]),
    reader: Reader::Whole(read),
};

/// The protocol's answer wraps the profile in `profile`, and a whole message wraps that in `result`.
const MOST_WRAPPERS: usize = 2;

#[derive(Default)]
struct Call {
    parent: Option<usize>,
    call_frame: Box<Node>,
    bytes: f64,
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let (mut stream, mut calls) = (Stream::open(input, ".heapprofile", out)?, Vec::new());
    find_tree(&mut stream, MOST_WRAPPERS, &mut calls)?;
    stream.finish(out)?;

    out.event(Event::new(
        "bytes",
        "Live at the end, estimated",
        Unit::Bytes,
    ));
    out.set_evidence(Evidence::Stacks);
    out.warn_file("V8 samples allocations and scales them up, so these bytes are estimates.");
    let (mut functions, mut frames) = (Functions::default(), Vec::new());
    for Call {
        parent,
        call_frame,
        bytes,
    } in calls
    {
        let is_root = parent.is_none() && call_frame.function_name == "(root)";
        let node = Node {
            call_frame: Some(call_frame),
            ..Node::default()
        };
        let frame = (!is_root).then(|| {
            let function = functions.of(&node, out);
            out.frame_of(parent.and_then(|parent| frames[parent]), function)
        });
        frames.push(frame);
        if bytes > 0.0 {
            out.add_to_leaf(frame, &[units::scaled(bytes, 1)?]);
        }
        out.check()?;
    }
    FrameLimit::OF_ALLOCATIONS.check(out);
    Ok(())
}

fn find_tree(stream: &mut Stream, wrappers: usize, calls: &mut Vec<Call>) -> Result<()> {
    stream.each_member(|stream, key| match key {
        "head" => read_tree(stream, calls),
        "profile" | "result" if wrappers > 0 => find_tree(stream, wrappers - 1, calls),
        _ => stream.skip(),
    })
}

/// Lists each call after its parent. The tree is as deep as the program's stacks, so this does not recurse.
fn read_tree(stream: &mut Stream, calls: &mut Vec<Call>) -> Result<()> {
    let (mut parent, mut is_at_call) = (None, true);
    loop {
        // If no further child follows, go on reading the members of the parent's own object.
        let current = match parent {
            Some(parent) if !is_at_call => parent,
            _ => {
                limits::FRAMES.check(calls.len() as u64)?;
                stream.enter_object()?;
                calls.push(Call {
                    parent,
                    ..Call::default()
                });
                calls.len() - 1
            }
        };
        parent = loop {
            match stream.next_key()?.as_deref() {
                Some("callFrame") => calls[current].call_frame = stream.value()?,
                Some("selfSize") => calls[current].bytes = stream.value()?,
                Some("children") => {
                    stream.enter_array()?;
                    break Some(current);
                }
                Some(_) => stream.skip()?,
                None => break calls[current].parent,
            }
        };
        if parent.is_none() {
            return Ok(());
        }
        is_at_call = stream.has_element()?;
    }
}
