//! As much of Python's `marshal` format as a profile needs: `Python/marshal.c` in CPython.

use std::rc::Rc;

/// A profile is a dict of tuples, each with a dict of tuples.
const MOST_DEPTH: usize = 6;
/// In a type byte: the value gets a number, by which later ones can repeat it.
const IS_NUMBERED: u8 = 0x80;
const LONG_DIGIT_BITS: u32 = 15;

#[derive(Clone)]
pub(super) enum Value {
    /// It ends a dict.
    End,
    Integer(i64),
    Real(f64),
    Text(Rc<str>),
    Tuple(Rc<[Value]>),
    Dict(Rc<[(Value, Value)]>),
}

/// Each method gives `None` for data that is damaged or cut off.
pub(super) struct Decoder<'a> {
    pub rest: &'a [u8],
    numbered: Vec<Option<Value>>,
    /// Python 2 numbers only its names.
    interned: Vec<Value>,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            numbered: Vec::new(),
            interned: Vec::new(),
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

    /// A count of digits with the number's sign, and the digits from the lowest on.
    fn long(&mut self) -> Option<i64> {
        let count = i32::from_le_bytes(self.array()?);
        let mut number = 0i64;
        for place in 0..count.unsigned_abs() {
            let digit = i64::from(u16::from_le_bytes(self.array()?));
            number = number
                .checked_add(digit.checked_mul(2i64.checked_pow(place * LONG_DIGIT_BITS)?)?)?;
        }
        Some(number * i64::from(count.signum()))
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
            b'l' => Value::Integer(self.long()?),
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
            b'(' | b'[' => self.length().and_then(|length| self.tuple(length, depth))?,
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
            // No profile repeats a dict with entries, and one that did could make a small file very slow.
            self.numbered[number] = Some(value.clone()).filter(|value| !value.holds_entries());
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
