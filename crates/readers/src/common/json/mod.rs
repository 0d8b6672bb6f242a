//! JSON that is too large to hold. A reader walks its outer objects and arrays here, and has serde parse one inner value
//! at a time.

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
/// More might not fit 32 bits.
const MOST_DIGITS: u32 = 9;
/// A value that is skipped is walked to this depth, so that only its small parts are ever held.
const WALKED_DEPTH: usize = 4;
pub(crate) const TOO_DEEP: &str = "it is nested too deeply";

/// Where the first line starts that opens an object or a list of objects, behind any marks of a mail.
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

/// Where `name` is a key. A function of that name is a value, which no colon follows.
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
    /// The input ended within a value, which is then the error that was given.
    pub is_cut_off: bool,
    /// Strings may hold bare backslashes and bytes that are no text.
    pub mends_strings: bool,
    /// Some did.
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

    /// `start` finds the JSON in the start of the input.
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

    /// Skips the text behind the JSON.
    pub fn finish(self, out: &mut Builder) -> Result<()> {
        if self.skip_rest(|text| start(text).is_some(), out)? {
            out.warn_file_incomplete("More JSON follows the profile, and was left out.");
        }
        Ok(())
    }

    /// The same, but only tells whether `is_more` holds for some lines of that text. It stops at those.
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

    /// From 1, in bytes. After an error, that of the fault.
    pub fn current_column(&self) -> u64 {
        match memchr::memrchr(b'\n', &self.buffer[..self.at]) {
            Some(line_end) => (self.at - line_end) as u64,
            None => self.column + self.at as u64 + 1,
        }
    }

    /// Forgets what has been used, and reads at least as much again as is left.
    fn fill(&mut self) -> Result<()> {
        self.line = self.current_line();
        self.column = self.current_column() - 1;
        self.buffer.drain(..std::mem::take(&mut self.at));
        limits::JSON_VALUE_BYTES.check(self.buffer.len() as u64)?;
        // One byte past the limit shows that a value passes it.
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

    /// The next byte that is no white space and no comma. Writers of traces leave commas where JSON allows none.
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

    /// Passes `byte` if it comes next.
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

    /// The key of the next value, or `None` once the object is left.
    pub fn next_key(&mut self) -> Result<Option<String>> {
        if self.eat(b'}')? {
            return Ok(None);
        }
        let key = self.value()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// `false` once the array is left.
    pub fn has_element(&mut self) -> Result<bool> {
        Ok(!self.eat(b']')?)
    }

    /// Has `read` take each element of an array. `null` has none.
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

    /// Has `read` take the value of each key of an object. `null` has none.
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

    /// Refuses with `fault` if the strings were not what was wrong.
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

    /// The inner error is a fault within the value, whose start is then still next.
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
                // A number that ends with the buffer after its sign or its point is not yet invalid.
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

    /// Moves to a fault in the next value, and says what it is.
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

    /// Reads an array of indexes into `list`, in place of what that held.
    pub fn indexes(&mut self, list: &mut Vec<u32>) -> Result<()> {
        self.peek()?;
        match plain_indexes(&self.buffer[self.at..], list) {
            Some(length) => self.at += length,
            None => *list = self.value()?,
        }
        Ok(())
    }

    /// Gives `take` each number of an array, which may have millions. Here a comma must be between two, since a mail that
    /// wraps a long line may have split one.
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
