//! What tells perf's text from other text.

use super::frames::{
    FrameLine, SourceLine, is_frame_behind_blanks, padded_address, starts_with_address,
};
use super::samples::SampleLine;
use crate::common::reader::Head;

pub(super) fn probe(head: &Head) -> bool {
    let lines = || {
        head.text
            .lines()
            .map(|line| line.as_bytes().trim_ascii_end())
            .filter(|line| !line.is_empty())
    };
    lines()
        .zip(lines().skip(1).chain([&[][..]]))
        .any(|(line, next)| match SampleLine::timed(line) {
            Some(sample) => is_timed_sample(&sample, next),
            None => {
                is_untimed_chain(line, next) || is_untimed_sample(line) && is_untimed_sample(next)
            }
        })
}

fn is_whole_frame(text: &[u8]) -> bool {
    FrameLine::parse(text).is_some_and(|frame| frame.is_whole())
}

/// An address, a name and an object, however they are indented.
fn is_named_frame(line: &[u8]) -> bool {
    FrameLine::parse(line).is_some_and(|frame| frame.is_whole() && !frame.symbol.is_empty())
}

/// A log may have such time stamps too, so this line or the next must show another of perf's fields.
fn is_timed_sample(sample: &SampleLine, next: &[u8]) -> bool {
    let has_period =
        sample.period.is_some() && !sample.event.is_empty() && !sample.thread.is_empty();
    let is_tracepoint = sample.event.contains(&b':') && !sample.thread.is_empty();
    let has_frame = sample
        .frame()
        .is_some_and(|frame| is_whole_frame(frame) || sample.rest.len() > frame.len() + 2);
    has_period
        || is_tracepoint
        || has_frame
        || is_whole_frame(next)
        || starts_with_address(next, b'\t')
}

/// A tab and a padded address are perf's alone. Without the tab, a frame needs a sample's first line above it.
fn is_untimed_chain(line: &[u8], next: &[u8]) -> bool {
    if starts_with_address(line, b'\t') {
        return starts_with_address(next, b'\t')
            || next.starts_with(b"  ") && SourceLine::parse(next).is_some();
    }
    let names_thread_or_event =
        |sample: SampleLine| !sample.thread.is_empty() || !sample.event.is_empty();
    (starts_with_address(next, b'\t') || is_frame_behind_blanks(next) || is_named_frame(next))
        && names_thread_or_event(SampleLine::untimed(line))
}

fn is_untimed_sample(line: &[u8]) -> bool {
    let sample = SampleLine::untimed(line);
    let names_thread_and_event = !sample.thread.is_empty() && !sample.event.is_empty();
    sample.untimed_frame().is_some_and(|frame| {
        is_whole_frame(frame) || names_thread_and_event && padded_address(line).is_some()
    })
}
