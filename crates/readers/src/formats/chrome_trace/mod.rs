//! The Trace Event Format, which DevTools, VizTracer, uftrace, `clang -ftime-trace` and many others write. Of all that a
//! trace may hold, one thing gives the costs: V8's samples if it has any, else its own samples, else its spans. Markers
//! and counters are kept beside them.

mod backdrop;
mod event;
mod nesting;
mod pairing;
mod samples;
mod spans;
mod v8;

use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::scalar::Scalar;
use backdrop::TracedBackdrop;
use event::{Category, Clock, Threads, TraceEvent};
use profscope_model::profile::{Builder, Evidence, Format};
use profscope_model::{Error, Result};
use samples::Samples;
use spans::Spans;
use std::io::BufRead;
use v8::V8Profiles;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("chrome-trace", "Chrome trace"),
    listed_as: &["Chrome traces"],
    probe,
    reader: Reader::Whole(read),
};

/// The most of an input that a probe is ever shown.
const LONGEST_HEAD_BYTES: usize = 8 << 20;
/// What may come before the events and be very long. DevTools puts the page's scripts and source maps into `metadata`.
const LONG_MEMBERS: [&str; 4] = ["metadata", "otherData", "stackFrames", "systemTraceEvents"];

fn probe(head: &Head) -> bool {
    let may_hide_events = head.bytes.len() >= LONGEST_HEAD_BYTES
        && json::first_key(head).is_some_and(|key| LONG_MEMBERS.contains(&key));
    json::has_keys(head, &["traceEvents"])
        || json::has_keys(head, &["ph", "ts"]) && is_list(head.text)
        || may_hide_events
}

/// Whether the text is a bare list whose first `ph` is a single letter. Other JSON may have the keys `ph` and `ts` too.
fn is_list(text: &str) -> bool {
    let phase = json::find_key(text.as_bytes(), "ph").and_then(|at| text[at..].split('"').nth(3));
    phase.is_some_and(|phase| phase.len() == 1)
        && text.find('[') < text.find('{')
        && text.contains('[')
}

#[derive(Default)]
struct Trace {
    threads: Threads,
    spans: Spans,
    v8_profiles: V8Profiles,
    samples: Samples,
    backdrop: TracedBackdrop,
}

impl Trace {
    fn read_event(&mut self, stream: &mut Stream) -> Result<()> {
        let mut event: TraceEvent = stream.value()?;
        let Scalar::Text(phase) = std::mem::take(&mut event.phase) else {
            return Ok(());
        };
        self.backdrop.take(&phase, &event);
        match (&*phase, &event.name) {
            ("X" | "B" | "E", _) => self.spans.take(&phase, event)?,
            ("b" | "e", _) if event.category == Category::Header => {
                self.spans.take(&phase, event)?
            }
            ("M", _) => self.threads.take_metadata(&event),
            ("P" | "I" | "i", Scalar::Text(name))
                if ["Profile", "ProfileChunk", "CpuProfile"].contains(&&**name) =>
            {
                self.v8_profiles.take(name, &event)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn read(&mut self, stream: &mut Stream) -> Result<()> {
        if stream.peek()? == Some(b'[') {
            stream.enter_array()?;
            // A bare list may lack its end, so that a program that crashes still leaves a trace.
            while stream.peek()?.is_some() && stream.has_element()? {
                self.read_event(stream)?;
            }
            return Ok(());
        }
        let mut has_events = false;
        stream.each_member(|stream, key| {
            has_events |= ["traceEvents", "samples"].contains(&key);
            match key {
                "traceEvents" => stream.each_element(|stream| self.read_event(stream)),
                "samples" => self.samples.read_samples(stream),
                "stackFrames" => self.samples.read_frames(stream),
                _ => stream.skip(),
            }
        })?;
        if !has_events {
            return Err(Error::new(
                "This JSON is no Chrome trace: its outermost object has no `traceEvents`.",
            ));
        }
        Ok(())
    }
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let (mut stream, mut trace) = (Stream::open(input, "Chrome trace", out)?, Trace::default());
    stream.mends_strings = true;
    let outcome = trace.read(&mut stream);
    if stream.has_mended {
        out.warn_file("Some strings are not escaped as JSON requires. Their backslashes are kept, and bytes that are no text are replaced.");
    }
    match outcome {
        Err(_) if stream.is_cut_off => {
            out.warn_file_incomplete("The file is cut off. This shows what it holds up to there.")
        }
        outcome => outcome.and_then(|()| stream.finish(out))?,
    }
    out.set_evidence(Evidence::Stacks);
    let Trace {
        mut threads,
        spans,
        mut v8_profiles,
        samples,
        backdrop,
    } = trace;
    let v8_profiles = v8_profiles.sound_ones(out);
    let clock = if !v8_profiles.is_empty() {
        drop(spans);
        out.fact(
            "Read from the trace",
            "the samples of JavaScript, and not the browser's spans",
        );
        v8::write(&v8_profiles, &mut threads, out)?;
        Clock::ABSOLUTE
    } else if !samples.is_empty() {
        let clock = samples.clock;
        samples.write(&mut threads, out)?;
        clock
    } else {
        out.fact(
            "Read from the trace",
            "its spans, whose time includes waiting",
        );
        let clock = spans.clock;
        spans.write(&mut threads, out)?;
        clock
    };
    backdrop.write(&threads.shown, clock, out);
    Ok(())
}
