//! Ruby's Marshal format, which `doc/marshal.rdoc` in Ruby's source describes.
//!
//! A value that occurs twice is written once, and later as its number. Symbols have one series of numbers, and all other
//! objects another. So even a value that is skipped, such as the program's own `metadata`, must be counted rightly.

use super::values::{ReadMember, Values};
use profscope_model::{Error, Result, limits};

/// The version of the format, 4.8, and the type of a hash.
pub(super) const START_OF_HASH: &[u8] = b"\x04\x08{";
const VERSION_BYTES: usize = 2;

/// The bytes that start each type of value.
mod tag {
    pub const NIL: u8 = b'0';
    pub const TRUE: u8 = b'T';
    pub const FALSE: u8 = b'F';
    pub const SMALL_INTEGER: u8 = b'i';
    pub const BIG_INTEGER: u8 = b'l';
    pub const FLOAT: u8 = b'f';
    pub const STRING: u8 = b'"';
    pub const REGEXP: u8 = b'/';
    pub const SYMBOL: u8 = b':';
    pub const SYMBOL_LINK: u8 = b';';
    pub const OBJECT_LINK: u8 = b'@';
    pub const ARRAY: u8 = b'[';
    pub const HASH: u8 = b'{';
    pub const HASH_WITH_DEFAULT: u8 = b'}';
    /// Another value, and then its instance variables. A string has its encoding there.
    pub const WITH_VARIABLES: u8 = b'I';
    pub const CLASS: u8 = b'c';
    pub const MODULE: u8 = b'm';
    pub const OBJECT: u8 = b'o';
    pub const STRUCT: u8 = b'S';
    /// An object that has written itself as bytes, as a `Time` does.
    pub const AS_BYTES: u8 = b'u';
    /// An object that has written another value in its place, as a `Date` does.
    pub const AS_VALUE: u8 = b'U';
    pub const EXTENDED: u8 = b'e';
    pub const SUBCLASSED: u8 = b'C';
}

/// What a dump can use of a value.
enum Value<'a> {
    Nil,
    Integer(i64),
    Text(&'a [u8]),
    Other,
}

pub(super) struct Marshal<'a> {
    bytes: &'a [u8],
    at: usize,
    /// By number, where each symbol starts. A file that is held whole is small enough for 32 bits.
    symbols: Vec<u32>,
    /// Likewise for objects. Every id in `raw` is one, so there may be many millions.
    objects: Vec<u32>,
}

fn broken() -> Error {
    Error::new("This stackprof dump is damaged or cut off. Copy it again, as a binary file.")
}

impl<'a> Marshal<'a> {
    /// `bytes` must begin with [`START_OF_HASH`].
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::starting_at(VERSION_BYTES, bytes)
    }

    fn starting_at(at: usize, bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            at,
            symbols: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.rest().get(..length).ok_or_else(broken)?;
        self.at += length;
        Ok(taken)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// The first byte is either a small number itself, or says how many bytes follow and whether they are negative.
    fn small_integer(&mut self) -> Result<i64> {
        const OFFSET: i64 = 5;
        let first = i64::from(self.byte()? as i8);
        if first.abs() >= OFFSET {
            return Ok(first - OFFSET * first.signum());
        }
        let digits = self.take(first.unsigned_abs() as usize)?;
        let sign_bits = if first < 0 { -1 } else { 0 };
        Ok(digits
            .iter()
            .rfold(sign_bits, |higher, &digit| higher << 8 | i64::from(digit)))
    }

    fn count(&mut self) -> Result<usize> {
        self.small_integer()?.try_into().map_err(|_| broken())
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    /// A sign, a count of pairs of bytes, and those bytes from the lowest.
    fn big_integer(&mut self) -> Result<Value<'a>> {
        let sign = if self.byte()? == b'-' { -1 } else { 1 };
        let length = self.count()?.saturating_mul(2);
        let digits = self.take(length)?;
        let size = (length <= size_of::<i64>()).then(|| {
            digits
                .iter()
                .rfold(0, |higher, &digit| higher << 8 | i64::from(digit))
        });
        Ok(match size {
            Some(size @ 0..) => Value::Integer(sign * size),
            _ => Value::Other,
        })
    }

    /// The earlier value that starts at `start`. A dump repeats only texts and numbers.
    fn repeated(&self, start: Option<&u32>) -> Result<Value<'a>> {
        let mut earlier = Self::starting_at(*start.ok_or_else(broken)? as usize, self.bytes);
        match earlier.byte()? {
            tag::SYMBOL | tag::STRING => earlier.counted_bytes().map(Value::Text),
            tag::BIG_INTEGER => earlier.big_integer(),
            _ => Ok(Value::Other),
        }
    }

    /// Consumes the tag of a container, and gives the container its number before its contents get theirs.
    fn enter(&mut self, container: u8) -> bool {
        let is_next = self.rest().first() == Some(&container);
        if is_next {
            self.objects.push(self.at as u32);
            self.at += 1;
        }
        is_next
    }

    /// Skips a count, and that many groups of `group_size` values.
    fn skip_groups(&mut self, group_size: usize, depth: u64) -> Result<()> {
        let values = self.count()?.saturating_mul(group_size);
        (0..values).try_for_each(|_| self.value(depth).map(drop))
    }

    fn value(&mut self, depth: u64) -> Result<Value<'a>> {
        limits::MARSHAL_DEPTH.check(depth)?;
        let (start, inner) = (self.at as u32, depth + 1);
        match self.byte()? {
            tag::NIL => Ok(Value::Nil),
            tag::TRUE | tag::FALSE => Ok(Value::Other),
            tag::SMALL_INTEGER => self.small_integer().map(Value::Integer),
            tag::SYMBOL => {
                self.symbols.push(start);
                self.counted_bytes().map(Value::Text)
            }
            tag::SYMBOL_LINK => {
                let number = self.count()?;
                self.repeated(self.symbols.get(number))
            }
            tag::OBJECT_LINK => {
                let number = self.count()?;
                self.repeated(self.objects.get(number))
            }
            tag::WITH_VARIABLES => self.value_with_variables(inner),
            tag::EXTENDED | tag::SUBCLASSED => {
                let _name = self.value(inner)?;
                self.value(inner)
            }
            tag => {
                self.objects.push(start);
                self.object(tag, inner)
            }
        }
    }

    fn value_with_variables(&mut self, depth: u64) -> Result<Value<'a>> {
        let is_numbered_last = self.rest().first() == Some(&tag::AS_BYTES);
        let value = self.value(depth)?;
        let postponed = self.objects.pop_if(|_| is_numbered_last);
        self.skip_groups(2, depth)?;
        self.objects.extend(postponed);
        Ok(value)
    }

    /// What follows the tag of a value that has a number among the objects.
    fn object(&mut self, tag: u8, depth: u64) -> Result<Value<'a>> {
        match tag {
            tag::STRING => return self.counted_bytes().map(Value::Text),
            tag::BIG_INTEGER => return self.big_integer(),
            tag::FLOAT | tag::CLASS | tag::MODULE => {
                self.counted_bytes()?;
            }
            tag::REGEXP => {
                self.counted_bytes()?;
                let _options = self.byte()?;
            }
            tag::ARRAY => self.skip_groups(1, depth)?,
            tag::HASH => self.skip_groups(2, depth)?,
            tag::HASH_WITH_DEFAULT => {
                self.skip_groups(2, depth)?;
                self.value(depth)?;
            }
            tag::OBJECT | tag::STRUCT => {
                let _class = self.value(depth)?;
                self.skip_groups(2, depth)?;
            }
            tag::AS_BYTES => {
                let _class = self.value(depth)?;
                self.counted_bytes()?;
            }
            tag::AS_VALUE => {
                let _class = self.value(depth)?;
                self.value(depth)?;
            }
            _ => return Err(broken()),
        }
        Ok(Value::Other)
    }
}

impl Values for Marshal<'_> {
    fn members(&mut self, read: &mut ReadMember) -> Result<()> {
        if !self.enter(tag::HASH) {
            return match self.value(0)? {
                Value::Nil => Ok(()),
                _ => Err(broken()),
            };
        }
        for _ in 0..self.count()? {
            let key = self.text()?;
            read(self, &key)?;
        }
        Ok(())
    }

    fn integers(&mut self) -> Result<Vec<i64>> {
        let is_array = self.enter(tag::ARRAY);
        let mut integers = Vec::new();
        for _ in 0..if is_array { self.count()? } else { 1 } {
            match self.value(0)? {
                Value::Integer(number) => integers.push(number),
                Value::Nil if !is_array => {}
                _ => return Err(broken()),
            }
        }
        Ok(integers)
    }

    fn text(&mut self) -> Result<String> {
        match self.value(0)? {
            Value::Nil | Value::Other => Ok(String::new()),
            Value::Integer(number) => Ok(number.to_string()),
            Value::Text(bytes) => {
                limits::MARSHAL_TEXT_BYTES.check(bytes.len() as u64)?;
                Ok(String::from_utf8_lossy(bytes).into())
            }
        }
    }

    fn skip_value(&mut self) -> Result<()> {
        self.value(0).map(drop)
    }
}
