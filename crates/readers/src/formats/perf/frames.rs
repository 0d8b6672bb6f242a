//! A frame, `ADDRESS SYMBOL+0xOFFSET (OBJECT)`, and the source line that may stand below it.

use super::trailers::without_trailers;
use super::words::{ADDRESS_WIDTH, decimal, hexadecimal, words};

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
    pub offset: Option<u64>,
    pub home: Home<'a>,
}

/// Where the padding of the last address starts. A data address or a weight may come before it, padded alike.
pub(super) fn padded_address(text: &[u8]) -> Option<usize> {
    let mut found = None;
    let mut start = 0;
    for word in words(text) {
        if word.end - start > ADDRESS_WIDTH && hexadecimal(&text[word.clone()]).is_some() {
            found = Some(start);
        }
        start = word.end;
    }
    found
}

/// Whether the line starts with an address in perf's padding, behind `indent`.
pub(super) fn starts_with_address(line: &[u8], indent: u8) -> bool {
    let first = words(line)
        .next()
        .filter(|word| word.end == 1 + ADDRESS_WIDTH);
    line.first() == Some(&indent) && first.is_some_and(|word| hexadecimal(&line[word]).is_some())
}

/// Whether the line is a frame of a call chain whose tab was turned into four or eight blanks.
pub(super) fn is_frame_behind_blanks(line: &[u8]) -> bool {
    let is_aligned = words(line)
        .next()
        .is_some_and(|word| [4, 8].contains(&word.end.saturating_sub(ADDRESS_WIDTH)));
    let has_name = |frame: FrameLine| {
        frame
            .symbol
            .first()
            .is_some_and(|first| !first.is_ascii_digit())
    };
    line.starts_with(b"    ") && is_aligned && FrameLine::parse(line).is_some_and(has_name)
}

/// The frame that starts `text`, without the fields that follow it.
pub(super) fn leading_frame(text: &[u8]) -> &[u8] {
    // An object ends the frame, whatever comes behind it: fields of any kind, also those that perf has yet to add.
    let objects = || memchr::memmem::find_iter(text, b" (").filter(|at| is_object(&text[at + 2..]));
    let follows_offset = |&at: &usize| without_offset(&text[..at]).len() < at;
    let object = objects().find(follows_offset).or_else(|| objects().next());
    match object.and_then(|at| Some(at + bracketed_length(&text[at..])?)) {
        Some(end) => &text[..end],
        None => without_trailers(text),
    }
}

/// The length up to the bracket that closes the first one. A path need not have its brackets in pairs.
fn bracketed_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0isize;
    let paired = memchr::memchr2_iter(b'(', b')', text).find(|&at| {
        depth += if text[at] == b'(' { 1 } else { -1 };
        depth <= 0 && text.get(at + 1).is_none_or(u8::is_ascii_whitespace)
    });
    paired
        .or_else(|| memchr::memrchr(b')', text))
        .map(|at| at + 1)
}

/// An object is a whole path, or a name such as `[vdso]`.
fn is_object(text: &[u8]) -> bool {
    matches!(text, [b'/' | b'[', ..])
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
        let written = symbol.trim_ascii();
        let symbol = without_offset(symbol.trim_ascii());
        Some(Self {
            address,
            symbol,
            offset: written[symbol.len()..]
                .strip_prefix(b"+0x")
                .and_then(hexadecimal),
            home,
        })
    }

    /// Whether the frame ends in an object or in `(inlined)`, as only perf's frames do.
    pub fn is_whole(&self) -> bool {
        match self.home {
            Home::Object(object) => is_object(object),
            home => home == Home::Inlined,
        }
    }
}

/// Splits `text (inner)`. Both may hold brackets of their own, as in `f(int) (/bin/a (deleted))`.
fn split_brackets(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_suffix(b")")?;
    let mut depth = 1usize;
    let paired = memchr::memchr2_iter(b'(', b')', text).rev().find(|&at| {
        depth = if text[at] == b')' {
            depth + 1
        } else {
            depth - 1
        };
        depth == 0
    });
    let paired = paired.filter(|&open| text[..open].last().is_some_and(u8::is_ascii_whitespace));
    let is_sure = |&open: &usize| is_object(&text[open + 1..]) || &text[open + 1..] == b"inlined";
    // Where the brackets of a path are not in pairs, its first slash shows where it starts.
    let unpaired = || memchr::memmem::rfind(text, b" (/").map(|blank| blank + 1);
    let open = paired.filter(is_sure).or_else(unpaired).or(paired)?;
    Some((&text[..open], &text[open + 1..]))
}

fn without_offset(text: &[u8]) -> &[u8] {
    let digits = text
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_hexdigit())
        .count();
    text[..text.len() - digits]
        .strip_suffix(b"+0x")
        .unwrap_or(text)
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
        let line = without_trailers(line);
        let (text, inlined) = line
            .strip_suffix(b" (inlined)")
            .map_or((line, false), |text| (text, true));
        let text = text.trim_ascii();
        let unknown = Self {
            file: b"",
            line: 0,
            inlined,
        };
        // Without a line, perf prints `OBJECT[ADDRESS]` or `SYMBOL+OFFSET`.
        if let Some(text) = text.strip_suffix(b"]") {
            return hexadecimal(&text[memchr::memrchr(b'[', text)? + 1..]).map(|_| unknown);
        }
        let mark = memchr::memrchr2(b':', b'+', text)?;
        let file = &text[..mark];
        let number = u32::try_from(decimal(&text[mark + 1..])?).ok()?;
        let is_known = text[mark] == b':' && number > 0 && file != b"??";
        (line.starts_with(b" ") || !file.contains(&b' ')).then_some(if is_known {
            Self {
                file,
                line: number,
                inlined,
            }
        } else {
            unknown
        })
    }
}
