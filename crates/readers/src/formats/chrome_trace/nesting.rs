//! Makes stacks of one thread's spans, so that each span's inclusive cost is its length.

use super::pairing::Span;
use crate::common::threads::ThreadPart;
use profscope_model::profile::{Builder, FrameId, FunctionId, Sample, SampleKindId};

/// The most open spans that may outlast an outer span. Each needs a new frame when the outer one ends, which takes
/// time.
const MOST_OUTLASTING: usize = 64;

#[derive(Clone, Copy)]
struct OpenSpan {
    end: i64,
    function: FunctionId,
    frame: FrameId,
    /// The earliest end of this span and of those outside it.
    first_end: i64,
    /// How many of this span and those outside it end later than some span further out.
    outlasting: usize,
}

/// Walks along one thread's time, and gives each stretch of it to the innermost span.
pub(super) struct Nesting {
    part: ThreadPart,
    kind: SampleKindId,
    /// The outermost first.
    open: Vec<OpenSpan>,
    /// All time before this has been assigned to frames.
    clock: i64,
    /// An overlap of up to this many nanoseconds is taken for the writer's rounding.
    rounding: i64,
}

impl Nesting {
    pub fn new(part: ThreadPart, kind: SampleKindId, rounding: i64) -> Self {
        Self {
            part,
            kind,
            open: Vec::new(),
            clock: i64::MIN,
            rounding,
        }
    }

    /// Spans must come in the order of their starts. Gives the span's frame.
    pub fn begin(&mut self, span: Span, function: FunctionId, out: &mut Builder) -> FrameId {
        self.run_until(span.start, out);
        // Through rounding, a span may seem to begin just before its predecessor ends. Close that one: it is no parent.
        while let Some(last) = self.open.last() {
            let (within, beyond) = (last.end - span.start, span.end - last.end);
            if within > self.rounding || within >= beyond {
                break;
            }
            self.open.pop();
        }
        let end = self.end_among_open(span.end, out);
        self.push(end, function, out)
    }

    /// For a span that calls nothing, and that keeps all of its length whatever runs beside it.
    pub fn add_leaf(&mut self, span: Span, function: FunctionId, out: &mut Builder) -> FrameId {
        self.run_until(span.start, out);
        let frame = out.frame_of(self.open.last().map(|parent| parent.frame), function);
        self.add_stretch(span.start, span.end, frame, out);
        self.clock = self.clock.max(span.end);
        frame
    }

    pub fn finish(mut self, out: &mut Builder) {
        self.run_until(i64::MAX, out);
    }

    fn end_among_open(&self, end: i64, out: &mut Builder) -> i64 {
        let Some(parent) = self.open.last().filter(|parent| parent.first_end < end) else {
            return end;
        };
        if end - parent.first_end <= self.rounding {
            return parent.first_end;
        }
        if parent.outlasting >= MOST_OUTLASTING {
            out.warn_file_incomplete(
                "Too many spans of one thread overlap without nesting. Some are cut where an earlier one ends.",
            );
            return parent.first_end;
        }
        out.warn_file(
            "Some spans of one thread overlap without nesting. While they do, the later one counts as called by the earlier.",
        );
        end
    }

    fn push(&mut self, end: i64, function: FunctionId, out: &mut Builder) -> FrameId {
        let parent = self.open.last();
        let frame = out.frame_of(parent.map(|parent| parent.frame), function);
        let first_end = parent.map_or(end, |parent| parent.first_end.min(end));
        let outlasting = parent.map_or(0, |parent| parent.outlasting);
        self.open.push(OpenSpan {
            end,
            function,
            frame,
            first_end,
            outlasting: outlasting + usize::from(end > first_end),
        });
        frame
    }

    fn run_until(&mut self, time: i64, out: &mut Builder) {
        while let Some(&innermost) = self.open.last() {
            let until = innermost.first_end.min(time);
            self.add_stretch(self.clock, until, innermost.frame, out);
            self.clock = self.clock.max(until);
            if innermost.first_end > time {
                break;
            }
            self.close_at(innermost.first_end, out);
        }
        self.clock = self.clock.max(time);
    }

    /// Closes the spans that end at `time`. Inner spans that last longer are reopened under the spans that stay open.
    fn close_at(&mut self, time: i64, out: &mut Builder) {
        let mut going_on = Vec::new();
        while let Some(span) = self.open.pop_if(|span| span.first_end <= time) {
            if span.end > time {
                going_on.push(span);
            }
        }
        for span in going_on.into_iter().rev() {
            self.push(span.end, span.function, out);
        }
    }

    fn add_stretch(&self, from: i64, to: i64, frame: FrameId, out: &mut Builder) {
        if to > from {
            let sample = Sample {
                time: from,
                leaf: Some(frame),
                kind: self.kind,
                count: 1,
                weight: to - from,
            };
            self.part.add(sample, 0, out);
        }
    }
}
