//! A timeline recording that Safari's Web Inspector has exported. The format is that of `exportData` in
//! `Source/WebInspectorUI/UserInterface/Models/TimelineRecording.js`: <https://github.com/WebKit/WebKit>
//!
//! Older files have one list of samples. Newer ones, which state the same version, have a list for each page and worker.
//! Beside the samples, `records` holds every request with its headers and cookies. Nothing in it is ever read.

use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::scalar::Scalar;
use crate::common::threads::ThreadParts;
use crate::common::units;
use profscope_model::names::{anonymous_function, path_of_url};
use profscope_model::profile::*;
use profscope_model::{Error, Result, limits};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("safari", "Safari"),
    listed_as: &["Safari"],
    probe,
    reader: Reader::Whole(read),
};

const SAMPLES: usize = 0;
const SECONDS: usize = 1;
const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

const NO_SAMPLES: &str = "This Safari recording holds no samples of JavaScript. \
    Record again with the timeline \"JavaScript & Events\" switched on, while a script runs.";

/// The samples come after `records`, which may be very long, so an earlier key must suffice.
fn probe(head: &Head) -> bool {
    matches!(
        json::first_key(head),
        Some("version" | "recording" | "overview")
    ) && ["instrumentTypes", "sampleStackTraces", "stackTraces"]
        .iter()
        .any(|key| json::has_keys(head, &["recording", key]))
}

/// The samples of a page or a worker.
#[derive(Default)]
struct Target {
    name: String,
    traces: Vec<Trace>,
    /// For each trace, in seconds. The time between them is idle.
    durations: Vec<Option<f64>>,
}

struct Trace {
    /// In nanoseconds.
    time: i64,
    leaf: Option<FrameId>,
    /// The line that the innermost function was running. 0 is unknown.
    running_line: u32,
}

/// One frame of a trace.
struct Call {
    function: FunctionId,
    running_line: u32,
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    out.event(Event::new("samples", "Samples", Unit::Samples));
    out.event(Event {
        decimals: 9,
        ..Event::new("seconds", "Time", Unit::SECONDS)
    });
    out.prefer_event(SECONDS);
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        // An async function resumes on an empty stack, which the general check would take for a cut.
        knows_cut_stacks: true,
        ..Capabilities::default()
    });
    let mut stream = Stream::open(input, "Safari recording", out)?;
    stream.each_member(|stream, key| match key {
        "recording" => read_recording(stream, out),
        _ => stream.skip(),
    })?;
    if out.profile().parts.is_empty() {
        return Err(Error::new(NO_SAMPLES));
    }
    // What follows could be a second recording, with its cookies.
    stream.finish_unlisted(out)
}

fn read_recording(stream: &mut Stream, out: &mut Builder) -> Result<()> {
    let kind = out.add_sample_kind(SampleKind {
        contributions: vec![
            Contribution::new(SAMPLES, Basis::Count),
            Contribution::new(SECONDS, Basis::Weight),
        ],
        ..SampleKind::default()
    });
    let mut only_page = Target {
        name: "Page".into(),
        ..Target::default()
    };
    stream.each_member(|stream, key| match key {
        "sampleStackTraces" => only_page.read_traces(stream, out),
        "sampleDurations" => only_page.read_durations(stream),
        "samples" => stream.each_element(|stream| Target::read(stream, out)?.add(kind, out)),
        _ => stream.skip(),
    })?;
    only_page.add(kind, out)
}

impl Target {
    fn read(stream: &mut Stream, out: &mut Builder) -> Result<Self> {
        let mut target = Self::default();
        stream.each_member(|stream, key| match key {
            "stackTraces" => target.read_traces(stream, out),
            "durations" => target.read_durations(stream),
            "target" => stream.each_member(|stream, key| match key {
                "name" => stream
                    .value::<Scalar>()
                    .map(|name| target.name = name.text()),
                _ => stream.skip(),
            }),
            _ => stream.skip(),
        })?;
        Ok(target)
    }

    fn read_traces(&mut self, stream: &mut Stream, out: &mut Builder) -> Result<()> {
        stream.each_element(|stream| Trace::read(stream, out).map(|trace| self.traces.push(trace)))
    }

    fn read_durations(&mut self, stream: &mut Stream) -> Result<()> {
        stream.each_element(|stream| {
            let duration = stream.value::<Scalar>()?.number();
            if duration.is_some_and(|seconds| seconds < 0.0) {
                return Err(stream.damaged("a duration is negative"));
            }
            self.durations.push(duration);
            Ok(())
        })
    }

    fn add(self, kind: SampleKindId, out: &mut Builder) -> Result<()> {
        if self.durations.len() != self.traces.len() {
            return Err(Error::new(
                "This Safari recording is damaged: it does not have one duration for each sample.",
            ));
        }
        if self.traces.is_empty() {
            return Ok(());
        }
        let thread = ThreadParts::default().start(&self.name, None, "", out);
        out.add_samples(SECONDS, self.traces.len() as u64);
        for (trace, duration) in self.traces.iter().zip(self.durations) {
            if duration.is_none() {
                out.warn_file_incomplete("Some samples have no duration, so the time is too low.");
            }
            let weight = units::moment(duration.unwrap_or(0.0), NANOSECONDS_PER_SECOND)?;
            trace.add_costs(&[1, weight], out);
            let sample = Sample {
                time: trace.time,
                leaf: trace.leaf,
                kind,
                count: 1,
                weight,
            };
            out.add_sample(thread.track, sample);
        }
        out.check()
    }
}

impl Trace {
    fn read(stream: &mut Stream, out: &mut Builder) -> Result<Self> {
        let (mut seconds, mut calls) = (None, Vec::new());
        stream.each_member(|stream, key| match key {
            "timestamp" => stream.value().map(|time| seconds = Some(time)),
            "stackFrames" => stream.each_element(|stream| {
                calls.push(Call::read(stream, out)?);
                limits::STACK_DEPTH.check(calls.len() as u64)
            }),
            _ => stream.skip(),
        })?;
        let seconds = seconds.ok_or_else(|| stream.damaged("a sample has no time"))?;
        // The calls start at the innermost.
        let leaf = calls.iter().rfold(None, |parent, call| {
            Some(out.frame_of(parent, call.function))
        });
        out.check()?;
        Ok(Self {
            time: units::moment(seconds, NANOSECONDS_PER_SECOND)?,
            leaf,
            running_line: calls.first().map_or(0, |call| call.running_line),
        })
    }

    /// The running line becomes a site and is no part of the frame, because source maps move only sites.
    fn add_costs(&self, costs: &[i64], out: &mut Builder) {
        out.add_to_leaf(self.leaf, costs);
        if let Some(leaf) = self.leaf.filter(|_| self.running_line > 0) {
            let function = out.profile().frames[leaf.index()].function;
            let site = Site {
                function,
                place: Place {
                    file: out.profile().function(function).file,
                    line: self.running_line,
                    address: 0,
                },
                kind: SiteKind::SelfCost,
            };
            out.add_site(&site, costs);
        }
    }
}

impl Call {
    fn read(stream: &mut Stream, out: &mut Builder) -> Result<Self> {
        let (mut name, mut script) = (String::new(), String::new());
        let (mut line, mut column, mut running_line) = (0, 0, 0);
        stream.each_member(|stream, key| {
            match key {
                "name" => name = stream.value::<Scalar>()?.text(),
                "url" => script = path_of_url(&stream.value::<Scalar>()?.text()),
                "line" => line = read_position(stream)?,
                "column" => column = read_position(stream)?,
                "expressionLocation" => stream.each_member(|stream, key| match key {
                    "line" => read_position(stream).map(|line| running_line = line),
                    _ => stream.skip(),
                })?,
                _ => stream.skip()?,
            }
            Ok(())
        })?;
        if name.is_empty() {
            name = anonymous_function(line, column);
        }
        // A script with a path may have a source map.
        if script.contains(['/', '\\']) {
            out.take_companions();
        }
        let function = Function {
            name: out.name(&name),
            file: out.path(&script),
            line,
            column,
            ..Function::default()
        };
        Ok(Self {
            function: out.function(function),
            running_line: if script.is_empty() { 0 } else { running_line },
        })
    }
}

/// A line or a column, from 1. A built-in function has -1, which becomes 0.
fn read_position(stream: &mut Stream) -> Result<u32> {
    Ok(stream.value::<Scalar>()?.number().unwrap_or(0.0) as u32)
}
