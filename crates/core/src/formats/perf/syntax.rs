//! The shapes of the lines that `perf script` prints. Every field is optional (`-F`), but their order is fixed:
//!
//! ```text
//! COMM PID/TID [CPU] MISC TIME: PERIOD EVENT: TRACE-OR-DATA ADDRESS SYMBOL+0xOFFSET (OBJECT)
//! ```
//!
//! With call chains, the last three move to lines of their own, each behind a tab, innermost first.

use std::ops::Range;

/// perf pads a period to this width, and a thread id to less.
const PERIOD_WIDTH: usize = 10;
const ADDRESS_WIDTH: usize = 16;
/// A thread's name has at most 15 bytes, so the time and the event come within this many words.
const MOST_LEADING_WORDS: usize = 16;
/// Fields that follow the frame, or the call chain.
const TRAILERS: [&[u8]; 3] = [b"ilen:", b"insn:", b"ABI:"];

#[derive(Default)]
pub(super) struct SampleLine<'a> {
    pub command: &'a [u8],
    pub thread: &'a [u8],
    pub period: Option<i64>,
    pub event: &'a [u8],
    /// What follows those fields.
    pub rest: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home<'a> {
    Object(&'a [u8]),
    Inlined,
    Unstated,
}

pub(super) struct FrameLine<'a> {
    pub address: u64,
    /// Without its offset; empty if symbols were not printed.
    pub symbol: &'a [u8],
    pub has_offset: bool,
    pub home: Home<'a>,
}

fn words(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line[end..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        end = line[start..].iter().position(u8::is_ascii_whitespace).map_or(line.len(), |length| start + length);
        Some(start..end)
    })
}

fn is_digits(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

fn decimal(word: &[u8]) -> Option<i64> {
    let push = |sum: i64, &digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
    is_digits(word).then(|| word.iter().try_fold(0, push))?
}

fn hexadecimal(word: &[u8]) -> Option<u64> {
    let push = |sum: u64, &digit: &u8| Some(sum << 4 | u64::from(char::from(digit).to_digit(16)?));
    (1..=ADDRESS_WIDTH).contains(&word.len()).then(|| word.iter().try_fold(0, push))?
}

fn is_time(word: &[u8]) -> bool {
    let [number @ .., b':'] = word else { return false };
    let point = number.iter().position(|&byte| byte == b'.');
    point.is_some_and(|point| is_digits(&number[..point]) && is_digits(&number[point + 1..]))
}

fn is_processor(word: &[u8]) -> bool {
    matches!(word, [b'[', number @ .., b']'] if is_thread(number))
}

/// `TID` or `PID/TID`; either is -1 once the thread has gone.
fn is_thread(word: &[u8]) -> bool {
    word.splitn(2, |&byte| byte == b'/').all(|id| is_digits(id.strip_prefix(b"-").unwrap_or(id)))
}

/// The text before the last word, with its padding, and that word.
fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    text.split_at(text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1))
}

impl<'a> SampleLine<'a> {
    /// A line with a time stamp, which no other line resembles.
    pub fn timed(line: &'a [u8]) -> Option<Self> {
        let mut words = words(line);
        let time = words.by_ref().take(MOST_LEADING_WORDS).find(|word| is_time(&line[word.clone()]))?;
        let mut sample = Self::of_thread(&line[..time.start]);
        let (mut end, mut word) = (time.end, words.next());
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

    /// Any text passes for a line without a time stamp: only a frame in or below it shows that it is one.
    pub fn untimed(line: &'a [u8]) -> Self {
        let frame = padded_address(line).unwrap_or(line.len());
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
        let event = words(&line[..frame]).take(MOST_LEADING_WORDS).find(is_event);
        let fields = &line[..event.as_ref().map_or(frame, |event| event.start)];
        let (before, last) = split_last_word(fields);
        let previous = split_last_word(before).1;
        let width = before.len() - before.trim_ascii_end().len() + last.len();
        let follows_thread = is_processor(previous) || is_thread(previous) && previous.len() > 2;
        let period = decimal(last).filter(|_| width >= PERIOD_WIDTH || follows_thread);
        let mut sample =
            Self { period, rest: &line[frame..], ..Self::of_thread(if period.is_some() { before } else { fields }) };
        if let Some(event) = event {
            (sample.event, sample.rest) = (&line[event.start..event.end - 1], &line[event.end..]);
        }
        sample
    }

    /// From `COMM PID/TID [CPU] MISC`.
    fn of_thread(mut fields: &'a [u8]) -> Self {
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
                let thread = ids.rsplit(|&byte| byte == b'/').next().unwrap_or(ids);
                Self { command: before.trim_ascii(), thread, ..Self::default() }
            }
            _ => Self { command: fields.trim_ascii(), ..Self::default() },
        }
    }

    /// The text of the frame that the line itself holds, where there is no call chain.
    pub fn frame(&self) -> Option<&'a [u8]> {
        let mut rest = self.rest;
        if rest.last() != Some(&b')') {
            rest =
                &rest[..words(rest).find(|word| is_trailer(&rest[word.clone()])).map_or(rest.len(), |word| word.start)];
        }
        let text = rest[padded_address(rest).unwrap_or(0)..].trim_ascii();
        let is_tracepoint = self.event.contains(&b':') && text.len() < rest.trim_ascii().len();
        let frame = FrameLine::parse(text)?;
        (!is_tracepoint || frame.is_whole()).then_some(text)
    }
}

/// Where the padding of the last address starts. A data address or a weight may come before it, padded alike.
pub(super) fn padded_address(text: &[u8]) -> Option<usize> {
    let (mut found, mut start) = (None, 0);
    for word in words(text) {
        if word.end - start > ADDRESS_WIDTH && hexadecimal(&text[word.clone()]).is_some() {
            found = Some(start);
        }
        start = word.end;
    }
    found
}

pub(super) fn is_trailer(text: &[u8]) -> bool {
    TRAILERS.iter().any(|trailer| text.starts_with(trailer))
}

/// Whether the line starts with an address in perf's padding, behind `indent`.
pub(super) fn starts_with_address(line: &[u8], indent: u8) -> bool {
    let first = words(line).next().filter(|word| word.end == 1 + ADDRESS_WIDTH);
    line.first() == Some(&indent) && first.is_some_and(|word| hexadecimal(&line[word]).is_some())
}

impl<'a> FrameLine<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let word = words(line).next()?;
        let address = hexadecimal(&line[word.clone()])?;
        let rest = &line[word.end..];
        let (symbol, home) = match split_brackets(rest) {
            Some((symbol, b"inlined")) => (symbol, Home::Inlined),
            Some((symbol, object)) => (symbol, Home::Object(without_offset(object))),
            None => (rest, Home::Unstated),
        };
        let (written, symbol) = (symbol.trim_ascii(), without_offset(symbol.trim_ascii()));
        Some(Self { address, symbol, has_offset: symbol.len() < written.len(), home })
    }

    /// Whether it ends as only perf's frames do.
    pub fn is_whole(&self) -> bool {
        match self.home {
            Home::Object(object) => matches!(object, [b'/' | b'[', ..]),
            home => home == Home::Inlined,
        }
    }
}

/// Splits `text (inner)`. Both may hold brackets of their own, as in `f(int) (/bin/a (deleted))`.
fn split_brackets(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_suffix(b")")?;
    let mut depth = 1usize;
    let open = memchr::memchr2_iter(b'(', b')', text).rev().find(|&at| {
        depth = if text[at] == b')' { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    text[..open].last().is_some_and(u8::is_ascii_whitespace).then(|| (&text[..open], &text[open + 1..]))
}

fn without_offset(text: &[u8]) -> &[u8] {
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    text[..text.len() - digits].strip_suffix(b"+0x").unwrap_or(text)
}

/// What `-F +srcline` prints below a frame.
pub(super) struct SourceLine<'a> {
    /// Empty, with line 0, where perf found no line.
    pub file: &'a [u8],
    pub line: u32,
    pub inlined: bool,
}

impl<'a> SourceLine<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (text, inlined) = line.strip_suffix(b" (inlined)").map_or((line, false), |text| (text, true));
        let text = text.trim_ascii();
        let unknown = Self { file: b"", line: 0, inlined };
        // Without a line, perf prints `OBJECT[ADDRESS]` or `SYMBOL+OFFSET`.
        if let Some(text) = text.strip_suffix(b"]") {
            return hexadecimal(&text[memchr::memrchr(b'[', text)? + 1..]).map(|_| unknown);
        }
        let mark = memchr::memrchr2(b':', b'+', text)?;
        let (file, number) = (&text[..mark], u32::try_from(decimal(&text[mark + 1..])?).ok()?);
        let is_known = text[mark] == b':' && number > 0 && file != b"??";
        (line.starts_with(b" ") || !file.contains(&b' ')).then_some(if is_known {
            Self { file, line: number, inlined }
        } else {
            unknown
        })
    }
}
