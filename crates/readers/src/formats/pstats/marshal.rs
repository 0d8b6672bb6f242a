//! As much of Python's `marshal` format as a profile needs: `Python/marshal.c` in CPython.

use std::rc::Rc;

/// A profile is a dict of tuples, each with a dict of tuples. Only the code of a script is nested more deeply.
const MOST_DEPTH: usize = 64;
/// In a type byte: the value gets a number, by which later ones can repeat it.
const IS_NUMBERED: u8 = 0x80;
const LONG_DIGIT_BITS: u32 = 15;

#[derive(Clone)]
pub(super) enum Value {
    /// The marker that ends a dict.
    End,
    Integer(i64),
    Real(f64),
    Text(Rc<str>),
    Tuple(Rc<[Value]>),
    Dict(Rc<[(Value, Value)]>),
    /// The module `profile` writes the script's compiled code where a function's name belongs.
    Code,
    /// Whatever a profile has no use for, such as the constants of that code.
    Other,
}

/// Each method gives `None` for data that is damaged or cut off.
pub(super) struct Decoder<'a> {
    pub rest: &'a [u8],
    numbered: Vec<Option<Value>>,
    /// The interned strings, which are the only values that Python 2 can refer back to.
    interned: Vec<Value>,
    /// How many numbers start a code object. It depends on Python's version.
    code_numbers: Option<usize>,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            numbered: Vec::new(),
            interned: Vec::new(),
            code_numbers: None,
        }
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.rest.split_off(..N)?.try_into().ok()
    }

    fn short_length(&mut self) -> Option<usize> {
        self.array().map(|[length]| length.into())
    }

    fn length(&mut self) -> Option<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    fn text(&mut self, length: usize) -> Option<Rc<str>> {
        Some(String::from_utf8_lossy(self.rest.split_off(..length)?).into())
    }

    /// Reads a long integer: a count of 15-bit digits that carries the number's sign, and then the digits, lowest
    /// first.
    fn long(&mut self) -> Option<Value> {
        let count = i32::from_le_bytes(self.array()?);
        let length = (count.unsigned_abs() as usize).checked_mul(2)?;
        let (digits, _) = self.rest.split_off(..length)?.as_chunks();
        let size = digits.iter().rev().try_fold(0i64, |higher, &digit| {
            let shifted = higher.checked_mul(1 << LONG_DIGIT_BITS)?;
            shifted.checked_add(u16::from_le_bytes(digit).into())
        });
        Some(size.map_or(Value::Other, |size| {
            Value::Integer(size * i64::from(count.signum()))
        }))
    }

    /// Skips a code object. Its fields must still be decoded, since later values may refer back to them.
    fn code(&mut self, depth: usize) -> Option<Value> {
        const NUMBER_BYTES: usize = 4;
        // Python 3.8 to 3.10 write six numbers, and other versions five. After five comes the type byte `s`, which a
        // script's sixth number never starts with.
        let has_five = self.rest.get(5 * NUMBER_BYTES)? & !IS_NUMBERED == b's';
        let numbers = *self
            .code_numbers
            .get_or_insert(if has_five { 5 } else { 6 });
        self.rest.split_off(..numbers * NUMBER_BYTES)?;
        let fields: Vec<_> = (0..8)
            .map(|_| self.value(depth + 1))
            .collect::<Option<_>>()?;
        let _first_line = self.length()?;
        let _line_table = self.value(depth + 1)?;
        // From 3.11 on, the fifth field is bytes in place of a tuple, and a table of exceptions comes last.
        if matches!(fields[4], Value::Text(_)) {
            self.value(depth + 1)?;
        }
        Some(Value::Code)
    }

    fn tuple(&mut self, length: usize, depth: usize) -> Option<Value> {
        (0..length)
            .map(|_| self.value(depth + 1))
            .collect::<Option<_>>()
            .map(Value::Tuple)
    }

    fn dict(&mut self, depth: usize) -> Option<Value> {
        let mut entries = Vec::new();
        loop {
            match self.value(depth + 1)? {
                Value::End => return Some(Value::Dict(entries.into())),
                key => entries.push((key, self.value(depth + 1)?)),
            }
        }
    }

    pub fn value(&mut self, depth: usize) -> Option<Value> {
        let [kind] = self.array().filter(|_| depth <= MOST_DEPTH)?;
        // A container gets its number before its contents do.
        let number = (kind & IS_NUMBERED != 0).then_some(self.numbered.len());
        self.numbered.extend(number.map(|_| None));
        let value = match kind & !IS_NUMBERED {
            b'0' => Value::End,
            b'i' => Value::Integer(i32::from_le_bytes(self.array()?).into()),
            b'I' => Value::Integer(i64::from_le_bytes(self.array()?)),
            b'l' => self.long()?,
            b'c' => self.code(depth)?,
            // None, the truth values and the ellipsis; a complex number; a slice.
            b'N' | b'T' | b'F' | b'.' => Value::Other,
            b'y' => self.array::<16>().map(|_| Value::Other)?,
            b':' => self.tuple(3, depth).map(|_| Value::Other)?,
            b'g' => Value::Real(f64::from_le_bytes(self.array()?)),
            b'f' => Value::Real(
                self.short_length()
                    .and_then(|length| self.text(length))?
                    .parse()
                    .ok()?,
            ),
            b'z' | b'Z' => Value::Text(self.short_length().and_then(|length| self.text(length))?),
            b'a' | b'A' | b'u' | b's' => {
                Value::Text(self.length().and_then(|length| self.text(length))?)
            }
            b't' => {
                let text = Value::Text(self.length().and_then(|length| self.text(length))?);
                self.interned.push(text.clone());
                text
            }
            b')' => self
                .short_length()
                .and_then(|length| self.tuple(length, depth))?,
            b'(' | b'[' | b'<' | b'>' => {
                self.length().and_then(|length| self.tuple(length, depth))?
            }
            b'{' => self.dict(depth)?,
            b'r' => self
                .length()
                .and_then(|number| self.numbered.get(number)?.clone())?,
            b'R' => self
                .length()
                .and_then(|number| self.interned.get(number).cloned())?,
            _ => return None,
        };
        if let Some(number) = number {
            // A dict with entries cannot be referred back to. No profile does that, and it could make a small file very
            // slow.
            self.numbered[number] = Some(if value.holds_entries() {
                Value::Other
            } else {
                value.clone()
            });
        }
        Some(value)
    }
}

impl Value {
    fn holds_entries(&self) -> bool {
        let is_filled_dict =
            |value: &Self| matches!(value, Self::Dict(entries) if !entries.is_empty());
        match self {
            // This also keeps tuples from being nested any deeper by repetition.
            Self::Tuple(items) => items
                .iter()
                .any(|item| is_filled_dict(item) || matches!(item, Self::Tuple(_))),
            value => is_filled_dict(value),
        }
    }
}
