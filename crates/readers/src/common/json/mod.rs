//! Streams JSON that is too large to hold in memory. A reader walks the outer objects and arrays with a [`Stream`], and
//! lets serde parse one inner value at a time.

mod mend;

use super::reader::Head;
use crate::bytes::read_up_to;
use memchr::memmem;
use mend::Unmendable;
use profscope_model::profile::Builder;
use profscope_model::{Error, Result, limits};
use serde::de::{DeserializeOwned, IgnoredAny};
use std::io::BufRead;

const CHUNK_BYTES: usize = 1 << 20;
/// The fast paths read numbers of at most this many digits, which always fit in 32 bits.
const MOST_DIGITS: u32 = 9;
/// A value that is skipped is walked to this depth, so that only its small parts are ever held.
const WALKED_DEPTH: usize = 4;
const MORE_FOLLOWS: &str = "More JSON follows the profile, and was left out.";
pub(crate) const TOO_DEEP: &str = "it is nested too deeply";

/// The offset where the JSON starts: in the first line that opens an object or a list of objects, after any `>` quote
/// marks of an email.
fn start(bytes: &[u8]) -> Option<usize> {
    let line_starts = [0]
        .into_iter()
        .chain(memchr::memchr2_iter(b'\n', b'\r', bytes).map(|end| end + 1));
    let past_marks = |at: usize| {
        at + bytes[at..]
            .iter()
            .take_while(|byte| b"> \t".contains(byte))
            .count()
    };
    line_starts.map(past_marks).find(|&at| match &bytes[at..] {
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        [b'[', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
        _ => false,
    })
}

/// The offset of `name` as a key. It must be followed by a colon, so that a function of that name does not match.
pub(crate) fn find_key(bytes: &[u8], name: &str) -> Option<usize> {
    let quoted = format!("\"{name}\"");
    memmem::find_iter(bytes, &quoted).find(|at| {
        bytes[at + quoted.len()..]
            .trim_ascii_start()
            .starts_with(b":")
    })
}

/// For a probe: whether the input is JSON that has all of these keys, at any depth.
pub(crate) fn has_keys(head: &Head, keys: &[&str]) -> bool {
    let bytes = head.text.as_bytes();
    start(bytes).is_some_and(|start| {
        keys.iter()
            .all(|key| find_key(&bytes[start..], key).is_some())
    })
}

/// For a probe: the first key of the input's outermost object.
pub(crate) fn first_key<'a>(head: &Head<'a>) -> Option<&'a str> {
    let json = head.text.get(start(head.text.as_bytes())?..)?;
    json.strip_prefix('{')?.split('"').nth(1)
}

/// Reads an array such as `[1,20,3]` and gives its length in bytes. Such stacks are nearly all of a sampled file, and
/// serde takes several times as long for them. Any other spelling gives `None`.
fn plain_indexes(bytes: &[u8], list: &mut Vec<u32>) -> Option<usize> {
    list.clear();
    let (mut number, mut digits) = (0, 0);
    for (at, &byte) in bytes.strip_prefix(b"[")?.iter().enumerate() {
        match byte {
            b'0'..=b'9' if digits < MOST_DIGITS => {
                (number, digits) = (number * 10 + u32::from(byte - b'0'), digits + 1)
            }
            b',' | b']' if digits > 0 => {
                list.push(number);
                (number, digits) = (0, 0);
                if byte == b']' {
                    return Some(at + "[]".len());
                }
            }
            b' ' if digits == 0 => {}
            _ => return None,
        }
    }
    None
}

/// Where in the text that serde was given it found this fault.
fn offset_of(error: &serde_json::Error, text: &[u8]) -> usize {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let before: usize = lines
        .take(error.line().saturating_sub(1))
        .map(<[u8]>::len)
        .sum();
    before + error.column().saturating_sub(1)
}

pub(crate) struct Stream<'a> {
    input: &'a mut dyn BufRead,
    /// What messages call the file.
    title: &'static str,
    buffer: Vec<u8>,
    at: usize,
    /// The line that the buffer starts in.
    line: u64,
    /// How many bytes of that line are before the buffer.
    column: u64,
    has_ended: bool,
    /// The input ended in the middle of a value, and that is the error that was returned.
    pub is_cut_off: bool,
    /// Whether to repair strings with unescaped backslashes or invalid UTF-8, instead of refusing the file.
    pub mends_strings: bool,
    /// At least one string was repaired.
    pub has_mended: bool,
}

impl<'a> Stream<'a> {
    /// Skips the text before the JSON, which starts a line.
    pub fn open(
        input: &'a mut dyn BufRead,
        title: &'static str,
        out: &mut Builder,
    ) -> Result<Self> {
        Self::open_at(start, input, title, out)
    }

    /// Like [`Self::open`], with `start` to find the offset of the JSON in the first bytes of the input.
    pub fn open_at(
        start: fn(&[u8]) -> Option<usize>,
        input: &'a mut dyn BufRead,
        title: &'static str,
        out: &mut Builder,
    ) -> Result<Self> {
        let mut stream = Self {
            input,
            title,
            buffer: Vec::new(),
            at: 0,
            line: 1,
            column: 0,
            has_ended: false,
            is_cut_off: false,
            mends_strings: false,
            has_mended: false,
        };
        while !stream.has_ended {
            stream.fill()?;
            if let Some(offset) = start(&stream.buffer) {
                stream.skip_text(offset, out);
                return Ok(stream);
            }
        }
        Err(stream.damaged("it does not start as JSON does"))
    }

    /// For JSON within a web page. Unlike [`Self::open_at`], it does not list the page's lines as skipped.
    pub fn open_embedded(
        start: fn(&[u8]) -> Option<usize>,
        input: &'a mut dyn BufRead,
        title: &'static str,
    ) -> Result<Self> {
        let mut unlisted = Builder::default();
        Self::open_at(start, input, title, &mut unlisted)
    }

    /// Like [`Self::finish`] for a file with secrets: it does not list the lines that it skips.
    pub fn finish_unlisted(self, out: &mut Builder) -> Result<()> {
        let mut unlisted = Builder::default();
        if self.skip_rest(|text| start(text).is_some(), &mut unlisted)? {
            out.warn_file_incomplete(MORE_FOLLOWS);
        }
        Ok(())
    }

    /// Skips the text after the JSON, and warns if that holds more JSON.
    pub fn finish(self, out: &mut Builder) -> Result<()> {
        if self.skip_rest(|text| start(text).is_some(), out)? {
            out.warn_file_incomplete(MORE_FOLLOWS);
        }
        Ok(())
    }

    /// Skips the text after the JSON. Stops and returns `true` as soon as `is_more` holds for a chunk of that text.
    pub fn skip_rest(mut self, is_more: fn(&[u8]) -> bool, out: &mut Builder) -> Result<bool> {
        loop {
            self.fill()?;
            let has_more = is_more(&self.buffer);
            if has_more || self.has_ended {
                self.skip_text(self.buffer.len(), out);
                return Ok(has_more);
            }
            self.skip_text(memchr::memrchr(b'\n', &self.buffer).unwrap_or(0), out);
        }
    }

    fn skip_text(&mut self, end: usize, out: &mut Builder) {
        for (text, line) in self.buffer[..end]
            .split(|&byte| byte == b'\n')
            .zip(self.line..)
        {
            out.skip_at(
                line,
                String::from_utf8_lossy(text).trim_start_matches(['>', ' ']),
            );
        }
        self.at = end;
    }

    fn current_line(&self) -> u64 {
        self.line + memchr::memchr_iter(b'\n', &self.buffer[..self.at]).count() as u64
    }

    /// The column, in bytes and counted from 1. After an error, it is the column of the fault.
    pub fn current_column(&self) -> u64 {
        match memchr::memrchr(b'\n', &self.buffer[..self.at]) {
            Some(line_end) => (self.at - line_end) as u64,
            None => self.column + self.at as u64 + 1,
        }
    }

    /// Drops the consumed bytes and reads more. It reads at least as much as is left, so that a long value, which is
    /// parsed again after each fill, needs few attempts.
    fn fill(&mut self) -> Result<()> {
        self.line = self.current_line();
        self.column = self.current_column() - 1;
        self.buffer.drain(..std::mem::take(&mut self.at));
        limits::JSON_VALUE_BYTES.check(self.buffer.len() as u64)?;
        // Read up to one byte past the limit, so that the next check notices a value that exceeds it.
        let room = limits::JSON_VALUE_BYTES.most as usize + 1 - self.buffer.len();
        let wanted = self.buffer.len().max(CHUNK_BYTES).min(room);
        self.buffer.reserve_exact(wanted);
        self.has_ended = read_up_to(self.input, wanted as u64, &mut self.buffer)? < wanted as u64;
        Ok(())
    }

    /// `what` completes "This file is damaged: …".
    pub fn damaged(&self, what: &str) -> Error {
        Error::new(format!("This {} is damaged: {what}.", self.title)).at(self.current_line())
    }

    fn cut_off(&mut self) -> Error {
        self.is_cut_off = true;
        Error::new(format!(
            "This {} is cut off. Save or copy it again.",
            self.title
        ))
    }

    /// The next byte that is neither white space nor a comma. Writers of traces leave commas where JSON allows none.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        while self.peek_past_space()? == Some(b',') {
            self.at += 1;
        }
        Ok(self.buffer.get(self.at).copied())
    }

    fn peek_past_space(&mut self) -> Result<Option<u8>> {
        loop {
            match self.buffer.get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(&byte) => return Ok(Some(byte)),
                None if self.has_ended => return Ok(None),
                None => self.fill()?,
            }
        }
    }

    /// Consumes `byte` if it comes next, and returns whether it did.
    fn eat(&mut self, byte: u8) -> Result<bool> {
        let is_next = self.peek()?.ok_or_else(|| self.cut_off())? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte)? {
            Ok(())
        } else {
            Err(self.damaged(&format!("`{}` is expected here", char::from(byte))))
        }
    }

    pub fn enter_object(&mut self) -> Result<()> {
        self.expect(b'{')
    }

    pub fn enter_array(&mut self) -> Result<()> {
        self.expect(b'[')
    }

    /// The key of the next value. At the end of the object, it consumes the `}` and returns `None`.
    pub fn next_key(&mut self) -> Result<Option<String>> {
        if self.eat(b'}')? {
            return Ok(None);
        }
        let key = self.value()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// Whether the array has another element. At the end of the array, it consumes the `]`.
    pub fn has_element(&mut self) -> Result<bool> {
        Ok(!self.eat(b']')?)
    }

    /// Calls `read` for each element of an array. `null` counts as an empty array.
    pub fn each_element(&mut self, mut read: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.peek()? == Some(b'n') {
            return self.value();
        }
        self.enter_array()?;
        while self.has_element()? {
            read(self)?;
        }
        Ok(())
    }

    /// Calls `read` with each key of an object, to read that key's value. `null` counts as an empty object.
    pub fn each_member(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        if self.peek()? == Some(b'n') {
            return self.value();
        }
        self.enter_object()?;
        while let Some(key) = self.next_key()? {
            read(self, &key)?;
        }
        Ok(())
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        match self.parse()? {
            Ok(value) => Ok(value),
            Err(fault) if self.mends_strings => self.mended_value(&fault),
            Err(fault) => Err(self.refusal(&fault)),
        }
    }

    /// Parses the next value again with its strings repaired. If that fails too, it reports the original `fault`.
    #[cold]
    fn mended_value<T: DeserializeOwned>(&mut self, fault: &serde_json::Error) -> Result<T> {
        let mended = loop {
            match mend::value(&self.buffer[self.at..]) {
                Ok(mended) => break mended,
                Err(Unmendable::Unfinished) if !self.has_ended => self.fill()?,
                Err(_) => return Err(self.refusal(fault)),
            }
        };
        let value = serde_json::from_slice(&mended.text).map_err(|_| self.refusal(fault))?;
        self.at += mended.length;
        self.has_mended = true;
        Ok(value)
    }

    /// Parses the next value. The inner error is a fault within the value, and leaves the stream at the value's start.
    fn parse<T: DeserializeOwned>(&mut self) -> Result<serde_json::Result<T>> {
        self.peek()?;
        loop {
            let rest = &self.buffer[self.at..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
            match values.next() {
                // A number at the end of the buffer may have more digits.
                Some(Ok(value)) if values.byte_offset() < rest.len() || self.has_ended => {
                    self.at += values.byte_offset();
                    return Ok(Ok(value));
                }
                // A syntax error at the very end of the buffer may only be a number that is cut after its sign or its
                // point.
                Some(Err(error))
                    if error.is_data()
                        || error.is_syntax() && offset_of(&error, rest) + 1 < rest.len() =>
                {
                    return Ok(Err(error));
                }
                _ if self.has_ended => return Err(self.cut_off()),
                _ => self.fill()?,
            }
        }
    }

    /// Moves to the position of a fault in the next value, and returns an error that describes it.
    fn refusal(&mut self, fault: &serde_json::Error) -> Error {
        self.at += offset_of(fault, &self.buffer[self.at..]);
        // serde_json has no codes for its faults, only their texts.
        let text = fault.to_string();
        let column = self.current_column();
        self.damaged(&if text.starts_with("recursion limit") {
            TOO_DEEP.into()
        } else if fault.is_data() {
            "a value is missing or of the wrong kind".into()
        } else if text.starts_with("invalid escape") {
            format!("the string at column {column} has a backslash that is not doubled")
        } else if text.starts_with("invalid unicode") {
            format!("the string at column {column} has bytes that are not UTF-8")
        } else {
            format!("it is no valid JSON at column {column}")
        })
    }

    /// Reads an array of indexes into `list`, replacing its contents.
    pub fn indexes(&mut self, list: &mut Vec<u32>) -> Result<()> {
        self.peek()?;
        match plain_indexes(&self.buffer[self.at..], list) {
            Some(length) => self.at += length,
            None => *list = self.value()?,
        }
        Ok(())
    }

    /// Calls `take` with each number of an array, which may have millions. Unlike elsewhere, exactly one comma must
    /// separate them: an email that wraps a long line may have split one number in two.
    pub fn each_number(&mut self, mut take: impl FnMut(f64)) -> Result<()> {
        self.enter_array()?;
        if self.peek_past_space()? == Some(b']') {
            return self.expect(b']');
        }
        loop {
            let digits = self.buffer[self.at..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit());
            let (number, length) = digits
                .take(MOST_DIGITS as usize)
                .fold((0u32, 0), |(number, length), digit| {
                    (number * 10 + u32::from(digit - b'0'), length + 1)
                });
            if length > 0 && self.buffer.get(self.at + length) == Some(&b',') {
                self.at += length + ",".len();
                take(number.into());
                continue;
            }
            if self.peek_past_space()? == Some(b',') {
                return Err(self.damaged("a number is expected here"));
            }
            take(self.value()?);
            match self.peek_past_space()? {
                Some(b',') => self.at += 1,
                _ => return self.expect(b']'),
            }
        }
    }

    pub fn skip(&mut self) -> Result<()> {
        self.skip_walking(WALKED_DEPTH)
    }

    fn skip_walking(&mut self, depth: usize) -> Result<()> {
        match self.peek()? {
            Some(b'[') if depth > 0 => self.each_element(|stream| stream.skip_walking(depth - 1)),
            Some(b'{') if depth > 0 => self.each_member(|stream, _| stream.skip_walking(depth - 1)),
            _ => self.value::<IgnoredAny>().map(drop),
        }
    }
}
