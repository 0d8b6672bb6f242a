//! The spans of a trace: `X` events, and `B` with `E`. Each lies within the spans of its thread that hold it.

use super::event::{ByThread, Category, Clock, Threads, TraceEvent, nanoseconds};
use super::nesting::Nesting;
use super::pairing::{Mark, Span, ThreadSpans, UNNAMED};
use crate::common::scalar::Scalar;
use hashbrown::HashMap;
use profscope_model::names::path_of_url;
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
    is_on_device: bool,
}

impl SpanName {
    fn function(&self, out: &mut Builder) -> FunctionId {
        // VizTracer writes `parse (json/decoder.py:12)`.
        let in_name = names::sampled_line(&self.name).filter(|_| self.file.is_empty());
        let file = path_of_url(in_name.map_or(&self.file, |placed| placed.file));
        out.function_named(&self.name, &file, "")
    }
}

#[derive(Default)]
pub(super) struct Spans {
    threads: ByThread<ThreadSpans>,
    /// The number of each span name. They start at 1, since 0 is `UNNAMED`.
    names: HashMap<SpanName, u32>,
    pub clock: Clock,
    /// The spans were made from samples, so counting them does not count calls.
    are_sampled: bool,
    has_untimed: bool,
    has_totals: bool,
}

impl Spans {
    pub fn take(&mut self, phase: &str, event: TraceEvent) -> Result<()> {
        let thread = event.thread();
        let duration = if phase == "X" {
            event.duration.number().filter(|&duration| duration >= 0.0)
        } else {
            Some(0.0)
        };
        let (Some(time), Some(duration)) = (event.time.number(), duration) else {
            self.has_untimed = true;
            return Ok(());
        };
        let (time, duration) = (self.clock.nanoseconds(time)?, nanoseconds(duration)?);
        let mentions = |key| {
            event
                .args
                .as_ref()
                .is_some_and(|args| args.get().contains(key))
        };
        // React Native makes such spans from the samples of Hermes.
        self.are_sampled |= event.category == Category::Sampled
            || phase == "B" && mentions("\"allocatedCategory\"");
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
                let name = SpanName {
                    name,
                    file,
                    is_on_device: phase == "X" && event.category == Category::Device,
                };
                *self.names.entry(name).or_insert(next)
            }
            _ => UNNAMED,
        };
        let thread = self.threads.of(thread)?;
        let mark = Mark {
            time,
            name,
            is_begin: phase.eq_ignore_ascii_case("B"),
        };
        match phase {
            "X" => thread.spans.push(Span {
                start: time,
                end: time + duration,
                name,
            }),
            "b" => thread.open_headers.push(mark),
            "e" => {
                if let Some(begin) = thread.open_headers.pop() {
                    thread.spans.push(Span {
                        start: begin.time,
                        end: time.max(begin.time),
                        name: begin.name,
                    });
                }
            }
            _ => thread.marks.push(mark),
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
            is_on_device: false,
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
            let mut nesting = Nesting::new(threads.start_part(&key, out), kind, rounding);
            for span in spans {
                let name = span.name as usize;
                let function = *functions[name].get_or_insert_with(|| names[name].function(out));
                let frame = if names[name].is_on_device {
                    nesting.add_leaf(span, function, out)
                } else {
                    nesting.begin(span, function, out)
                };
                if !self.are_sampled {
                    out.count_stack_calls(frame, 1);
                }
                out.check()?;
            }
            nesting.finish(out);
        }
        Ok(())
    }
}
