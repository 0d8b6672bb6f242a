//! The spans of a trace: `X` events, and `B` with `E`. Each is one call, within the spans of its thread that hold it.

use super::event::{ByThread, Threads, TraceEvent, nanoseconds};
use crate::formats::scalar::Scalar;
use crate::formats::threads::ThreadPart;
use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Result, limits};
use std::cmp::Reverse;

/// Writers round a start and a duration apart, so a span may seem to outlast its parent by a microsecond or two.
const ROUNDING_NANOSECONDS: i64 = 2000;
/// An end that names another span than the innermost is matched among so many.
const MOST_SEARCHED: usize = 64;
/// The number of the empty name.
const UNNAMED: u32 = 0;

#[derive(Clone, Copy)]
struct Span {
    start: i64,
    end: i64,
    name: u32,
}

/// A `B` or an `E`.
#[derive(Clone, Copy)]
struct Mark {
    time: i64,
    name: u32,
    is_begin: bool,
}

#[derive(Default)]
struct ThreadSpans {
    spans: Vec<Span>,
    marks: Vec<Mark>,
}

#[derive(Default)]
pub(super) struct Spans {
    threads: ByThread<ThreadSpans>,
    /// Each with its number, from 1.
    names: HashMap<String, u32>,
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
        let name = match event.name {
            // clang repeats its spans as sums, each on a thread of its own.
            Scalar::Text(name)
                if name.starts_with("Total ")
                    && event
                        .args
                        .is_some_and(|args| args.get().contains("\"avg ms\"")) =>
            {
                self.has_totals = true;
                return Ok(());
            }
            Scalar::Text(name) if !name.is_empty() => {
                let next = self.names.len() as u32 + 1;
                limits::FUNCTIONS.check(next.into())?;
                *self.names.entry(name).or_insert(next)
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
        let mut names = vec!["(unnamed)"; self.names.len() + 1];
        for (name, &number) in &self.names {
            names[number as usize] = name;
        }
        let mut functions = vec![None; names.len()];
        let kind = out.add_sample_kind(SampleKind::of_weight(event, Extent::Running(1)));
        for (key, thread) in self.threads.list {
            let mut spans = thread.into_spans(out);
            if spans.is_empty() {
                continue;
            }
            spans.sort_by_key(|span| (span.start, Reverse(span.end)));
            let mut nesting = Nesting {
                part: threads.start_part(&key, out),
                kind,
                open: Vec::new(),
                clock: i64::MIN,
            };
            for span in spans {
                let name = span.name as usize;
                let function =
                    *functions[name].get_or_insert_with(|| out.function_named(names[name], "", ""));
                nesting.begin(span, function, out);
                out.check()?;
            }
            nesting.run_until(i64::MAX, out);
        }
        Ok(())
    }
}

impl ThreadSpans {
    /// Pairs each end with a beginning.
    fn into_spans(mut self, out: &mut Builder) -> Vec<Span> {
        // Of two spans with the same times, the first is taken for the parent. But clang and VizTracer write a span
        // when it ends, and so after its children.
        let holds_previous =
            |pair: &[Span]| pair[1].start < pair[0].start && pair[1].end >= pair[0].end;
        if self.spans.windows(2).any(holds_previous) {
            self.spans.reverse();
        }
        // A file need not be in the order of time.
        if !self.marks.is_sorted_by_key(|mark| mark.time) {
            self.marks.sort_by_key(|mark| mark.time);
        }
        let ends = self.spans.iter().map(|span| span.end);
        let last_time = ends
            .chain(self.marks.last().map(|mark| mark.time))
            .max()
            .unwrap_or(0);
        let mut open = Vec::<usize>::new();
        for Mark {
            time,
            name,
            is_begin,
        } in self.marks
        {
            if is_begin {
                open.push(self.spans.len());
                self.spans.push(Span {
                    start: time,
                    end: last_time,
                    name,
                });
            } else if open.is_empty() {
                out.warn_file("Some spans began before the recording, and are left out.");
            } else {
                let mut innermost = open.iter().rev().take(MOST_SEARCHED);
                let depth =
                    innermost.position(|&span| name == UNNAMED || self.spans[span].name == name);
                self.spans[open.remove(open.len() - 1 - depth.unwrap_or(0))].end = time;
            }
        }
        if !open.is_empty() {
            out.warn_file_incomplete(
                "Some spans never end. They count until their thread's last event.",
            );
        }
        self.spans
    }
}

/// Walks along one thread's time, and gives each stretch of it to the innermost span.
struct Nesting {
    part: ThreadPart,
    kind: SampleKindId,
    /// Each open span's end, and its frame.
    open: Vec<(i64, FrameId)>,
    clock: i64,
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
        if span.end - end > ROUNDING_NANOSECONDS {
            out.warn_file("Some spans of one thread overlap without nesting. Each is cut where the earlier one ends.");
        }
        let frame = out.frame_of(parent.map(|(_, frame)| frame), function);
        out.count_stack_calls(frame, 1);
        self.open.push((end, frame));
    }
}
