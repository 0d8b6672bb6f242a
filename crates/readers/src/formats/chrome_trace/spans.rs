//! The spans of a trace: `X` events, and `B` with `E`. Each is one call, within the spans of its thread that hold it.

use super::event::{ByThread, Threads, TraceEvent, nanoseconds};
use super::pairing::{Mark, Span, ThreadSpans, UNNAMED};
use crate::formats::cpuprofile::url;
use crate::formats::scalar::Scalar;
use crate::formats::threads::ThreadPart;
use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Result, limits, names};
use serde::Deserialize;
use std::cmp::Reverse;

/// Writers round a start and a duration apart, so a span may seem to outlast its parent by a microsecond or two.
const ROUNDING_NANOSECONDS: i64 = 2000;

/// Where py-spy and Hermes say which file a span's function is in.
#[derive(Deserialize)]
struct Origin {
    #[serde(alias = "url")]
    filename: String,
}

#[derive(PartialEq, Eq, Hash)]
struct SpanName {
    name: String,
    file: String,
}

impl SpanName {
    fn function(&self, out: &mut Builder) -> FunctionId {
        // VizTracer writes `parse (json/decoder.py:12)`.
        let in_name = names::sampled_line(&self.name).filter(|_| self.file.is_empty());
        let file = url::to_path(in_name.map_or(&self.file, |placed| placed.file));
        out.function_named(&self.name, &file, "")
    }
}

#[derive(Default)]
pub(super) struct Spans {
    threads: ByThread<ThreadSpans>,
    /// Each with its number, from 1.
    names: HashMap<SpanName, u32>,
    has_untimed: bool,
    has_totals: bool,
}

impl Spans {
    pub fn take(&mut self, phase: &str, event: TraceEvent) -> Result<()> {
        let thread = event.thread();
        let duration = if phase == "X" {
            nanoseconds(&event.duration).filter(|&duration| duration >= 0)
        } else {
            Some(0)
        };
        let (Some(time), Some(duration)) = (nanoseconds(&event.time), duration) else {
            self.has_untimed = true;
            return Ok(());
        };
        let mentions = |key| {
            event
                .args
                .as_ref()
                .is_some_and(|args| args.get().contains(key))
        };
        let is_total = mentions("\"avg ms\"");
        let origin =
            (mentions("\"filename\"") || mentions("\"url\"")).then(|| event.args::<Origin>());
        let name = match event.name {
            // clang repeats its spans as sums, each on a thread of its own.
            Scalar::Text(name) if is_total && name.starts_with("Total ") => {
                self.has_totals = true;
                return Ok(());
            }
            Scalar::Text(name) if !name.is_empty() => {
                let next = self.names.len() as u32 + 1;
                limits::FUNCTIONS.check(next.into())?;
                let file = origin
                    .flatten()
                    .map(|origin| origin.filename)
                    .unwrap_or_default();
                *self.names.entry(SpanName { name, file }).or_insert(next)
            }
            _ => UNNAMED,
        };
        let thread = self.threads.of(thread)?;
        match phase {
            "X" => thread.spans.push(Span {
                start: time,
                end: time + duration,
                name,
            }),
            _ => thread.marks.push(Mark {
                time,
                name,
                is_begin: phase == "B",
            }),
        }
        Ok(())
    }

    pub fn write(self, threads: &mut Threads, out: &mut Builder) -> Result<()> {
        let event = out.event(Event {
            decimals: 3,
            ..Event::new("microseconds", "Time", Unit::MICROSECONDS)
        });
        if self.has_untimed {
            out.warn_file_incomplete("Some spans have no time or no duration, and are left out.");
        }
        if self.has_totals {
            out.fact(
                "Left out",
                "clang's \"Total\" rows, which repeat the other spans",
            );
        }
        let unnamed = SpanName {
            name: "(unnamed)".into(),
            file: String::new(),
        };
        let mut names = vec![&unnamed; self.names.len() + 1];
        for (name, &number) in &self.names {
            names[number as usize] = name;
        }
        let mut functions = vec![None; names.len()];
        let kind = out.add_sample_kind(SampleKind::of_weight(event, Extent::Running(1)));
        for (key, thread) in self.threads.list {
            let rounding = if thread.spans.is_empty() {
                0
            } else {
                ROUNDING_NANOSECONDS
            };
            let mut spans = thread.into_spans(
                |begun, ended| names[begun as usize].name == names[ended as usize].name,
                out,
            );
            if spans.is_empty() {
                continue;
            }
            spans.sort_by_key(|span| (span.start, Reverse(span.end)));
            let mut nesting = Nesting {
                part: threads.start_part(&key, out),
                kind,
                open: Vec::new(),
                clock: i64::MIN,
                rounding,
            };
            for span in spans {
                let name = span.name as usize;
                let function = *functions[name].get_or_insert_with(|| names[name].function(out));
                nesting.begin(span, function, out);
                out.check()?;
            }
            nesting.run_until(i64::MAX, out);
        }
        Ok(())
    }
}

/// Walks along one thread's time, and gives each stretch of it to the innermost span.
struct Nesting {
    part: ThreadPart,
    kind: SampleKindId,
    /// Each open span's end, and its frame.
    open: Vec<(i64, FrameId)>,
    clock: i64,
    /// By how much a span may outlast its parent without a warning.
    rounding: i64,
}

impl Nesting {
    fn run_until(&mut self, time: i64, out: &mut Builder) {
        while let Some(&(end, frame)) = self.open.last() {
            let until = end.min(time);
            if until > self.clock {
                let sample = Sample {
                    time: self.clock,
                    leaf: Some(frame),
                    kind: self.kind,
                    count: 1,
                    weight: until - self.clock,
                };
                self.part.add(sample, 0, out);
                self.clock = until;
            }
            if end > time {
                break;
            }
            self.open.pop();
        }
        self.clock = time;
    }

    fn begin(&mut self, span: Span, function: FunctionId, out: &mut Builder) {
        self.run_until(span.start, out);
        let parent = self.open.last().copied();
        let end = parent.map_or(span.end, |(end, _)| end.min(span.end));
        if span.end - end > self.rounding {
            out.warn_file("Some spans of one thread overlap without nesting. Each is cut where the earlier one ends.");
        }
        let frame = out.frame_of(parent.map(|(_, frame)| frame), function);
        out.count_stack_calls(frame, 1);
        self.open.push((end, frame));
    }
}
