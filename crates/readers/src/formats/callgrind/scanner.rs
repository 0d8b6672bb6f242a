//! Reads the numbers and marks of one line, eight bytes at a time. It accepts only their usual shapes.

use super::body::Position;
use super::sparse::{self, SparseCosts};

/// The longest line that the scanner reads. Offsets are taken modulo this length, which avoids every bounds check.
const REACH: usize = 256;
const WORD_BYTES: usize = 8;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// No run of this many digits overflows.
const SAFE_DIGITS: usize = 18;
const SAFE_HEX_DIGITS: usize = 16;

type Window = [u8; REACH + sparse::WINDOW_BYTES];

macro_rules! text {
    ($text:literal) => {
        const { $crate::formats::callgrind::scanner::Text::new($text) }
    };
}
pub(super) use text;

/// A cursor within a line. Its results are valid only once [`Scanner::line_end`] has succeeded.
pub(super) struct Scanner<'a> {
    bytes: &'a Window,
    at: usize,
}

impl<'a> Scanner<'a> {
    /// `None` near the end of a block.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        Some(Self {
            bytes: bytes.first_chunk()?,
            at: 0,
        })
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.bytes[self.at % REACH]
    }

    #[inline(always)]
    fn word(&self) -> u64 {
        self.bytes[self.at % REACH..]
            .first_chunk()
            .map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        // A branch is faster than adding the comparison to `at`: the processor predicts a branch, but waits for a sum.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    #[inline(always)]
    pub fn eat_text(&mut self, text: Text) -> bool {
        if (self.word() ^ text.word) << (64 - 8 * text.length) != 0 {
            return false;
        }
        self.at += text.length;
        true
    }

    #[inline(always)]
    pub fn expect_text(&mut self, text: Text) -> Option<()> {
        self.eat_text(text).then_some(())
    }

    #[inline(always)]
    pub fn sparse_costs(&mut self) -> Option<SparseCosts<'a>> {
        let (costs, length) = SparseCosts::new(self.bytes[self.at % REACH..].first_chunk()?)?;
        self.at += length;
        Some(costs)
    }

    /// Reads eight bytes at once, because a loop over single digits would mispredict at the end of nearly every number.
    #[inline(always)]
    pub fn decimal(&mut self) -> Option<u64> {
        let digits = self.word() ^ (EACH_BYTE * u64::from(b'0'));
        // Adding 0x76 sets the top bit of each byte above 9.
        let others = (digits.wrapping_add(EACH_BYTE * 0x76) | digits) & (EACH_BYTE * 0x80);
        let count = others.trailing_zeros() / 8;
        if count.wrapping_sub(1) >= 7 {
            return self.long_number(10, SAFE_DIGITS);
        }
        self.at += count as usize;
        Some(value_of(digits, count))
    }

    /// Matches a shape such as `+0 `, in which `0` stands for any one digit, and returns that digit. The shape's last
    /// byte is left unread.
    #[inline(always)]
    fn digit_in(&mut self, shape: Text) -> Option<u64> {
        let difference = (self.word() ^ shape.word) as u32 & !(u32::MAX << (8 * shape.length));
        let digit = difference.rotate_right(8 * (shape.length as u32 - 2));
        if digit > 9 {
            return None;
        }
        self.at += shape.length - 1;
        Some(digit.into())
    }

    #[inline(always)]
    fn long_number(&mut self, radix: u8, most_digits: usize) -> Option<u64> {
        let (value, length) = leading_number(&self.bytes[self.at % REACH..], radix);
        self.at += length;
        (1..=most_digits).contains(&length).then_some(value)
    }

    /// Reads an address or a line number, which is either absolute or relative to `base`.
    #[inline(always)]
    fn coordinate(&mut self, base: u64) -> Option<u64> {
        if let Some(step) = self.digit_in(text!("+0 ")) {
            return Some(base.wrapping_add(step));
        }
        if let Some(digit) = self.digit_in(text!("0 ")) {
            return Some(digit);
        }
        if self.eat(b'*') {
            return Some(base);
        }
        if self.eat_text(text!("0x")) {
            return self.long_number(16, SAFE_HEX_DIGITS);
        }
        let is_back = self.eat(b'-');
        let origin = if is_back || self.eat(b'+') { base } else { 0 };
        let offset = self.decimal()?;
        Some(if is_back {
            origin.wrapping_sub(offset)
        } else {
            origin.wrapping_add(offset)
        })
    }

    #[inline(always)]
    pub fn position(&mut self, base: &Position, has_address: bool) -> Option<Position> {
        let mut address = 0;
        if has_address {
            address = self.coordinate(base.address)?;
            self.expect(b' ')?;
        }
        Some(Position {
            address,
            block: 0,
            line: self.coordinate(base.line)?,
        })
    }

    #[inline(always)]
    pub fn skip_to_line_end(&mut self) {
        while self.at < REACH && self.peek() != b'\n' {
            self.at += 1;
        }
    }

    /// Gives the length of all that was read.
    #[inline(always)]
    pub fn line_end(&mut self) -> Option<usize> {
        if !self.eat(b'\n') {
            self.eat(b' ');
            self.eat(b'\r');
            self.expect(b'\n')?;
        }
        (self.at <= REACH).then_some(self.at)
    }
}

/// Up to eight bytes, to be compared at once.
#[derive(Clone, Copy)]
pub(super) struct Text {
    word: u64,
    length: usize,
}

impl Text {
    pub const fn new(text: &str) -> Self {
        let mut bytes = [0; WORD_BYTES];
        bytes
            .split_at_mut(text.len())
            .0
            .copy_from_slice(text.as_bytes());
        Self {
            word: u64::from_le_bytes(bytes),
            length: text.len(),
        }
    }
}

/// The number in the first `count` bytes of a word, which are digits.
#[inline(always)]
pub(super) fn value_of(word: u64, count: u32) -> u64 {
    // Joins neighbours into pairs, then fours, then all eight.
    let digits = (word << (64 - 8 * count)) & (EACH_BYTE * 0x0f);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The value of each byte as a hexadecimal digit. Telling letters from digits by a branch would mispredict.
static DIGIT_VALUES: [u8; 256] = {
    let mut values = [u8::MAX; 256];
    let mut digit = 0;
    while digit < 16 {
        values[b"0123456789abcdef"[digit] as usize] = digit as u8;
        digit += 1;
    }
    values
};

/// The value of the leading digits, and how many they are.
#[inline(never)]
fn leading_number(bytes: &[u8], radix: u8) -> (u64, usize) {
    let digits = bytes
        .iter()
        .map(|&byte| DIGIT_VALUES[usize::from(byte)])
        .take_while(|&digit| digit < radix);
    digits.fold((0, 0), |(value, length), digit| {
        (
            value.wrapping_mul(radix.into()).wrapping_add(digit.into()),
            length + 1,
        )
    })
}
