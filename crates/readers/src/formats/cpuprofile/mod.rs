//! V8's `.cpuprofile`, from Node or Chrome: a tree of calls, and for each sample the node that was running.
//!
//! It is the `Profile` type of the DevTools protocol:
//! <https://chromedevtools.github.io/devtools-protocol/tot/Profiler/#type-Profile>

mod depth;
mod functions;
mod json;
mod packed;
mod places;
mod timing;
mod tree;

pub(super) use depth::FrameLimit;
pub(super) use functions::Functions;
pub(super) use json::{Node, Recording};
pub(super) use tree::{Tree, fill_gaps};

use crate::common::reader::{Entry, Head, Reader};
use json::Child;
use profscope_model::profile::*;
use profscope_model::{Error, Result};
use std::io::BufRead;
use timing::{Cost, TimedSamples, share};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("cpuprofile", ".cpuprofile"),
    listed_as: &[".cpuprofile"],
    probe,
    reader: Reader::Whole(read),
};

const MICROSECONDS_PER_SECOND: f64 = 1e6;
const NANOSECONDS_PER_MICROSECOND: i64 = 1000;

fn probe(head: &Head) -> bool {
    let Some(start) = json::start(head.text.as_bytes()) else {
        return false;
    };
    let has = |key| crate::common::json::find_key(&head.text.as_bytes()[start..], key).is_some();
    // Chrome's traces and V8's heap profiles hold call frames too.
    let is_kin = || has("traceEvents") || has("ph") || has("selfSize");
    (has("nodes") || has("head"))
        && (has("functionName") || has("samples") && has("startTime"))
        && !is_kin()
}

fn damaged(what: &str) -> Error {
    Error::new(format!("This profile of V8 is damaged: {what}."))
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let mut recording = json::parse(input, out)?;
    unnest(&mut recording);
    if recording.starts.count() == 0 {
        for time in std::mem::take(&mut recording.timestamps) {
            recording.starts.push(time - recording.start_time);
        }
    }
    let track = out.start_track();
    let mut functions = Functions::default();
    add_recording(&Tree::of(&recording)?, &mut functions, track, out)?;
    FrameLimit::OF_SAMPLES.check(out);
    Ok(())
}

/// Adds the events for samples and for time, and returns the latter. A file of several recordings calls this first,
/// because only some of them may have times.
pub(super) fn add_both_events(out: &mut Builder) -> usize {
    out.event(Event::new("samples", "Samples", Unit::Samples));
    let time = out.event(Event::new("microseconds", "Time", Unit::MICROSECONDS));
    out.prefer_event(time);
    time
}

/// Adds the recording to the current part, whose track is `track`.
pub(super) fn add_recording(
    tree: &Tree,
    functions: &mut Functions,
    track: TrackId,
    out: &mut Builder,
) -> Result<()> {
    let recording = tree.recording;
    let nodes = &recording.nodes;
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        has_builtins: true,
        // V8 resumes an async function on an empty stack, which the general check would take for a cut. `FrameLimit`
        // detects V8's cuts instead.
        knows_cut_stacks: true,
        ..out.profile().capabilities
    });
    out.event(Event::new("samples", "Samples", Unit::Samples));
    let frames = add_frames(tree, functions, out)?;
    let timing::Costs {
        by_node,
        idle_time,
        samples: timed,
    } = timing::costs(recording, &tree.places, out)?;
    let samples: i64 = by_node.iter().map(|cost| cost.samples).sum();
    if samples == 0 && out.profile().functions.is_empty() {
        return Err(Error::new(
            "This .cpuprofile holds no samples. The program may have ended before any were taken.",
        ));
    }
    let mut outside = Cost {
        samples: 0,
        time: idle_time,
    };
    for ((node, frame), &cost) in nodes
        .iter()
        .zip(frames.iter().copied())
        .zip(&by_node)
        .filter(|(_, cost)| cost.samples > 0)
    {
        match frame {
            Some(frame) => {
                out.add_stack(frame, &cost.by_event());
                add_lines(node, frame, cost, out);
            }
            None => {
                outside.samples += cost.samples;
                outside.time = outside.time.saturating_add(cost.time);
            }
        }
    }
    if by_node.iter().any(|cost| cost.time > 0) || out.profile().events.len() > 1 {
        let time = add_both_events(out);
        out.add_samples(time, samples as u64);
        // The start only aligns this thread with the others, so a start that is out of range becomes 0, not an error.
        let start = crate::common::units::moment(recording.start_time, NANOSECONDS_PER_MICROSECOND);
        if let Some(timed) = &timed {
            add_times(timed, &frames, time, track, start.unwrap_or(0), out)?;
        }
    }
    if timed.is_none() {
        out.give_up_time();
    }
    let event_count = out.profile().events.len();
    out.set_unassigned(&[outside.samples, outside.time][..event_count]);
    Ok(())
}

/// `frames` are by node, and `time_event` is the event of the samples' lengths. `start` is in nanoseconds.
fn add_times(
    samples: &TimedSamples,
    frames: &[Option<FrameId>],
    time_event: usize,
    track: TrackId,
    start: i64,
    out: &mut Builder,
) -> Result<()> {
    let lasting = Contribution::new(time_event, Basis::Weight);
    let running = out.add_sample_kind(SampleKind {
        contributions: vec![Contribution::new(0, Basis::Count), lasting],
        ..SampleKind::default()
    });
    let waiting = out.add_sample_kind(SampleKind {
        contributions: vec![lasting],
        extent: Extent::Waiting(NANOSECONDS_PER_MICROSECOND),
        ..SampleKind::default()
    });
    out.describe_recording(Coverage::Unknown, WaitRecord::IdleSamples);
    let nanoseconds = |microseconds: i64| {
        microseconds
            .saturating_mul(NANOSECONDS_PER_MICROSECOND)
            .saturating_add(start)
    };
    samples.visit(&mut |timed| {
        let sample = Sample {
            time: nanoseconds(timed.start),
            leaf: frames[timed.node],
            kind: running,
            count: 1,
            weight: timed.length,
        };
        out.add_sample(track, sample);
        if timed.idle > 0 {
            let wait = Sample {
                time: nanoseconds(timed.start + timed.length),
                leaf: None,
                kind: waiting,
                count: 1,
                weight: timed.idle,
            };
            out.add_sample(track, wait);
        }
    })
}

/// Converts the old nested form to a flat list of nodes, and its seconds to microseconds.
fn unnest(recording: &mut Recording) {
    let Some(head) = recording.head.take() else {
        return;
    };
    recording.start_time *= MICROSECONDS_PER_SECOND;
    recording.end_time *= MICROSECONDS_PER_SECOND;
    let mut waiting = vec![head];
    while let Some(mut node) = waiting.pop() {
        if recording.samples.is_empty() {
            node.id = recording.nodes.len() as u64;
        }
        for child in std::mem::take(&mut node.children) {
            if let Child::Nested(child) = child {
                waiting.push(Node {
                    parent: Some(node.id),
                    ..*child
                });
            }
        }
        recording.nodes.push(node);
    }
}

/// The frame of each node; `(root)` has none.
fn add_frames(
    tree: &Tree,
    functions: &mut Functions,
    out: &mut Builder,
) -> Result<Vec<Option<FrameId>>> {
    let nodes = &tree.recording.nodes;
    let mut frames = vec![None; nodes.len()];
    for &at in &tree.order {
        let parent = tree.parents[at];
        if parent.is_some() || nodes[at].call().function_name != "(root)" {
            let function = functions.of(&nodes[at], out);
            frames[at] = Some(out.frame_of(parent.and_then(|parent| frames[parent]), function));
        }
        out.check()?;
    }
    Ok(frames)
}

/// V8 counts samples by line but does not time them, so each gets an even share of its node's time.
fn add_lines(node: &Node, frame: FrameId, Cost { samples, time }: Cost, out: &mut Builder) {
    if node
        .position_ticks
        .iter()
        .map(|line| i64::from(line.ticks))
        .sum::<i64>()
        > samples
    {
        return;
    }
    let function = out.profile().frames[frame.index()].function;
    let mut counted = 0;
    for line in &node.position_ticks {
        let ticks = i64::from(line.ticks);
        let time = share(time, counted + ticks, samples) - share(time, counted, samples);
        counted += ticks;
        if let Ok(line @ 1..) = u32::try_from(line.line) {
            let site = Site {
                function,
                place: Place {
                    file: out.profile().function(function).file,
                    line,
                    address: 0,
                },
                kind: SiteKind::SelfCost,
            };
            out.add_site(
                &site,
                &Cost {
                    samples: ticks,
                    time,
                }
                .by_event(),
            );
        }
    }
}
