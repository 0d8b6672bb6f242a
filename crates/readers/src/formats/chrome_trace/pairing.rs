//! Makes spans of one thread's `B` and `E` events, which files give in any order and do not always match.

use crate::common::pile::Pile;
use hashbrown::HashSet;
use profscope_model::profile::Builder;

/// An `E` that does not name the innermost open span is sought among this many open spans.
const MOST_SEARCHED: usize = 64;
/// The number of the empty name.
pub(super) const UNNAMED: u32 = 0;

/// A trace may have millions of spans, so the struct is packed: padding would be a sixth of its size.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub(super) struct Span {
    pub start: i64,
    pub end: i64,
    pub name: u32,
}

/// A `B` or an `E`.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub time: i64,
    pub name: u32,
    pub is_begin: bool,
}

#[derive(Default)]
pub(super) struct ThreadSpans {
    pub spans: Pile<Span>,
    pub marks: Pile<Mark>,
    /// The `b` events of clang's headers that have not ended. It writes each right before its `e`.
    pub open_headers: Vec<Mark>,
}

/// Sorts marks by time. A run of adjacent marks with the same time keeps its order. Of two runs with the same time, one
/// that starts with an end comes first, since a span ends before the next one begins.
fn in_order_of_time(marks: Vec<Mark>) -> Vec<Mark> {
    if marks.is_sorted_by_key(|mark| mark.time) {
        return marks;
    }
    let mut runs: Vec<_> = marks.chunk_by(|a, b| a.time == b.time).collect();
    runs.sort_by_key(|run| (run[0].time, run[0].is_begin));
    runs.concat()
}

impl ThreadSpans {
    /// Pairs the marks, and returns all spans. `is_same_name` compares the names of a begin and an end. Comparing their
    /// numbers would not do, because only one of the two events may state a file.
    pub fn into_spans(
        self,
        is_same_name: impl Fn(u32, u32) -> bool,
        out: &mut Builder,
    ) -> Vec<Span> {
        let mut marks = in_order_of_time(self.marks.into_vec(0));
        let mut spans = self
            .spans
            .into_vec(marks.iter().filter(|mark| mark.is_begin).count());
        // Of two spans with the same times, the first is taken for the parent. But clang and VizTracer write a span
        // when it ends, and so after its children.
        let holds_previous =
            |pair: &[Span]| pair[1].start < pair[0].start && pair[1].end >= pair[0].end;
        if spans.windows(2).any(holds_previous) {
            spans.reverse();
        }
        let ends = spans.iter().map(|span| span.end);
        let last_time = ends
            .chain(marks.last().map(|mark| mark.time))
            .max()
            .unwrap_or(0);
        let ended_names: HashSet<_> = marks
            .iter()
            .filter(|mark| !mark.is_begin)
            .map(|mark| mark.name)
            .collect();
        let mut open = Vec::<usize>::new();
        let mut at = 0;
        while let Some(&Mark {
            time,
            name,
            is_begin,
        }) = marks.get(at)
        {
            at += 1;
            if is_begin {
                open.push(spans.len());
                spans.push(Span {
                    start: time,
                    end: last_time,
                    name,
                });
                continue;
            }
            let mut innermost = open.iter().rev().take(MOST_SEARCHED);
            let depth =
                innermost.position(|&span| name == UNNAMED || is_same_name(spans[span].name, name));
            let is_its_beginning =
                |next: &Mark| next.is_begin && next.time == time && next.name == name;
            if depth.is_none() && marks.get(at).is_some_and(is_its_beginning) {
                // A span without length, whose end is written first.
                at -= 1;
                marks.swap(at, at + 1);
                continue;
            }
            // Some writers give an end another name than its beginning.
            let lacks_own_end = |&&span: &&usize| !ended_names.contains(&{ spans[span].name });
            match depth.or(open.last().filter(lacks_own_end).map(|_| 0)) {
                Some(depth) => spans[open.remove(open.len() - 1 - depth)].end = time,
                None => out.warn_file("Some spans end without having begun, as those from before the recording do. They are left out."),
            }
        }
        if !open.is_empty() {
            out.warn_file_incomplete(
                "Some spans never end. They count until their thread's last event.",
            );
        }
        spans
    }
}
