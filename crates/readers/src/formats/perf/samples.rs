//! The first line of a sample. Every field is optional (`-F`), but their order is fixed:
//!
//! ```text
//! COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: TRACE-OR-DATA ADDRESS SYMBOL+0xOFFSET (OBJECT) TRAILERS
//! ```
//!
//! With call chains, address, symbol and object move to lines of their own, each behind a tab, innermost first.

use super::frames::{FrameLine, leading_frame, padded_address, starts_with_address};
use super::trailers::without_branch_target;
use super::words::{ADDRESS_WIDTH, decimal, is_digits, split_last_word, words};
use std::ops::Range;

/// perf pads a period to this width, and a thread id to less.
const PERIOD_WIDTH: usize = 10;
/// No thread has a longer name. perf pads the name to this width, unless a call chain follows.
const COMMAND_WIDTH: usize = 16;
/// perf prints a time with this many decimals, or more.
const TIME_DECIMALS: usize = 6;
/// A thread's name has at most 15 bytes, so the time and the event come within this many words.
const MOST_LEADING_WORDS: usize = 16;

#[derive(Default)]
pub(super) struct SampleLine<'a> {
    pub command: &'a [u8],
    /// Empty unless `-F +pid` was given.
    pub process: &'a [u8],
    pub thread: &'a [u8],
    /// `SECONDS.FRACTION`, or empty.
    pub time: &'a [u8],
    pub period: Option<i64>,
    pub event: &'a [u8],
    /// What follows those fields.
    pub rest: &'a [u8],
}

/// How many decimals the word has, if it is a time stamp: `SECONDS.FRACTION:`.
fn time_decimals(word: &[u8]) -> Option<usize> {
    let number = word.strip_suffix(b":")?;
    let point = number.iter().position(|&byte| byte == b'.')?;
    (is_digits(&number[..point]) && is_digits(&number[point + 1..]))
        .then_some(number.len() - point - 1)
}

/// The name of a thread or of a function may hold a word such as `1.5:`. So a time with fewer decimals than perf's own
/// counts only if the line has no other, and if it follows a thread's id.
fn find_time(line: &[u8]) -> Option<Range<usize>> {
    let mut short = None;
    for word in words(line).take(MOST_LEADING_WORDS) {
        match time_decimals(&line[word.clone()]) {
            Some(TIME_DECIMALS..) => return Some(word),
            Some(_) => short = short.or(Some(word)),
            None => {}
        }
    }
    short.filter(|time| {
        !SampleLine::of_thread(&line[..time.start]).thread.is_empty()
            && !starts_with_address(line, b'\t')
    })
}

/// Takes away the `2024-05-01 10:00:01.123456` that `-F +tod` prints.
fn without_time_of_day(fields: &[u8]) -> &[u8] {
    if !fields.contains(&b':') {
        return fields;
    }
    let (before, time) = split_last_word(fields);
    if !matches!(time, [_, _, b':', _, _, b':', _, _, b'.', ..]) {
        return fields;
    }
    match split_last_word(before) {
        (before, [_, _, _, _, b'-', _, _, b'-', _, _]) => before,
        _ => fields,
    }
}

/// Whether the line starts with a thread's name in the padding that perf gives it where no call chain follows.
pub(super) fn has_padded_command(line: &[u8], sample: &SampleLine) -> bool {
    let indent = line.len() - line.trim_ascii_start().len();
    indent > 0 && indent + sample.command.len() == COMMAND_WIDTH
}

fn is_processor(word: &[u8]) -> bool {
    matches!(word, [b'[', number @ .., b']'] if is_thread(number))
}

/// `TID` or `PID/TID`; either is -1 once the thread has gone.
fn is_thread(word: &[u8]) -> bool {
    word.splitn(2, |&byte| byte == b'/')
        .all(|id| is_digits(id.strip_prefix(b"-").unwrap_or(id)))
}

impl<'a> SampleLine<'a> {
    /// Parses a line that has a time stamp, which no other kind of line resembles.
    pub fn timed(line: &'a [u8]) -> Option<Self> {
        let time = find_time(line)?;
        let mut sample = Self {
            time: &line[time.start..time.end - 1],
            ..Self::of_thread(&line[..time.start])
        };
        if line.starts_with(b"#") && sample.command.len() > COMMAND_WIDTH {
            // The header quotes the command line, which may hold anything.
            return None;
        }
        let mut words =
            words(&line[time.end..]).map(|word| time.end + word.start..time.end + word.end);
        let mut end = time.end;
        let mut word = words.next();
        if let Some(number) = word.clone().filter(|word| is_digits(&line[word.clone()])) {
            word = words.next();
            let is_address = number.end - time.end > ADDRESS_WIDTH;
            if !is_address {
                (sample.period, end) = (Some(decimal(&line[number.clone()])?), number.end);
            }
        }
        if let Some(event) = word.filter(|word| line[word.end - 1] == b':') {
            (sample.event, end) = (&line[event.start..event.end - 1], event.end);
        }
        sample.rest = &line[end..];
        Some(sample)
    }

    /// Parses a line without a time stamp. Any text parses: only a frame in or below the line shows that it is a
    /// sample.
    pub fn untimed(line: &'a [u8]) -> Self {
        Self::untimed_above(line, line)
    }

    /// `frame_line` holds the sample's first frame, whose padding tells whether the text has kept its blanks.
    pub fn untimed_above(line: &'a [u8], frame_line: &[u8]) -> Self {
        let frame = padded_address(without_branch_target(line)).unwrap_or(line.len());
        // The colon of a name such as `tmux: server` is followed by more of the name.
        let is_event = |word: &Range<usize>| {
            let name = &line[word.clone()];
            let after = line[word.end..frame].trim_ascii();
            name.strip_suffix(b":").is_some_and(|name| {
                name.contains(&b':')
                    || after.is_empty()
                    || FrameLine::parse(after).is_some_and(|frame| frame.is_whole())
            })
        };
        let event = words(&line[..frame])
            .take(MOST_LEADING_WORDS)
            .find(is_event);
        let fields = &line[..event.as_ref().map_or(frame, |event| event.start)];
        let (before, last) = split_last_word(fields);
        let previous = split_last_word(before).1;
        let width = before.len() - before.trim_ascii_end().len() + last.len();
        // If the padding is lost, a period is recognised by the thread id before it, though a name can end in a number
        // too.
        let is_padded = padded_address(frame_line).is_some();
        let follows_thread =
            !is_padded && (is_processor(previous) || is_thread(previous) && previous.len() > 2);
        let period = decimal(last).filter(|_| width >= PERIOD_WIDTH || follows_thread);
        let mut sample = Self {
            period,
            rest: &line[frame..],
            ..Self::of_thread(if period.is_some() { before } else { fields })
        };
        if let Some(event) = event {
            (sample.event, sample.rest) = (&line[event.start..event.end - 1], &line[event.end..]);
        }
        sample
    }

    /// From `COMM PID/TID [CPU] MISC`.
    fn of_thread(fields: &'a [u8]) -> Self {
        let mut fields = without_time_of_day(fields);
        let (before, last) = split_last_word(fields);
        let is_id = |word| is_thread(word) || is_processor(word);
        if last.iter().all(|flag| b"KUHGgMESp".contains(flag)) && is_id(split_last_word(before).1) {
            fields = before;
        }
        let (before, last) = split_last_word(fields);
        if is_processor(last) {
            fields = before;
        }
        match split_last_word(fields) {
            (before, ids) if is_thread(ids) => {
                let mut ids = ids.rsplit(|&byte| byte == b'/');
                Self {
                    command: before.trim_ascii(),
                    thread: ids.next().unwrap_or_default(),
                    process: ids.next().unwrap_or_default(),
                    ..Self::default()
                }
            }
            _ => Self {
                command: fields.trim_ascii(),
                ..Self::default()
            },
        }
    }

    /// Returns the frame within a line without a time stamp, but only if its object or padding shows that it is one.
    pub fn untimed_frame(&self) -> Option<&'a [u8]> {
        let is_whole = |text: &&[u8]| FrameLine::parse(text).is_some_and(|frame| frame.is_whole());
        let is_padded = |text: &&[u8]| self.event.is_empty() || self.rest.len() > text.len() + 1;
        self.frame()
            .filter(|text| is_whole(text) || is_padded(text))
    }

    /// The text of the frame that the line itself holds, where there is no call chain.
    pub fn frame(&self) -> Option<&'a [u8]> {
        let rest = without_branch_target(self.rest);
        let (before, text) = rest.split_at(padded_address(rest).unwrap_or(0));
        let text = text.trim_ascii();
        if FrameLine::parse(text)?.is_whole() {
            return Some(text);
        }
        // The fields of a tracepoint may end in what looks like an address and a name.
        let is_tracepoint = self.event.contains(&b':') && !before.trim_ascii().is_empty();
        let text = leading_frame(text);
        (!is_tracepoint || FrameLine::parse(text)?.is_whole()).then_some(text)
    }
}
