//! The usual lines, read in one pass over their bytes. They average a dozen bytes, so finding each line's end first
//! would cost as much as reading it. Anything unusual is left, untouched, to `plain`.

use super::body::{Body, Jump, Key, Position};
use crate::profile::Builder;

/// No run of this many digits overflows.
const SAFE_DIGITS: usize = 18;
const SAFE_HEX_DIGITS: usize = 16;

/// Past the end of the block it reads 0, which no shape accepts.
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        // A branch, since the processor can run ahead of one but must wait for a sum.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    /// Eight bytes at once: a loop over the digits would mispredict at the end of nearly every number.
    #[inline(always)]
    fn decimal(&mut self) -> Option<u64> {
        const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
        let Some(&bytes) = self.bytes.get(self.at..).and_then(<[u8]>::first_chunk) else { return self.long_decimal() };
        let digits = u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'));
        if digits & 0xff <= 9 && digits & 0xf000 != 0 {
            self.at += 1;
            return Some(digits & 0xff);
        }
        // Adding 0x76 sets the top bit of each byte above 9.
        let others = (digits.wrapping_add(EACH_BYTE * 0x76) | digits) & (EACH_BYTE * 0x80);
        let count = others.trailing_zeros() / 8;
        if count.wrapping_sub(1) >= 7 {
            return self.long_decimal();
        }
        self.at += count as usize;
        // Joins neighbours into pairs, then fours, then all eight.
        let digits = digits << (64 - 8 * count);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
    }

    #[inline(always)]
    fn long_decimal(&mut self) -> Option<u64> {
        let (value, length) = long_decimal(self.bytes.get(self.at..)?);
        self.at += length;
        (1..=SAFE_DIGITS).contains(&length).then_some(value)
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let start = self.at;
        let decimal = self.decimal()?;
        if decimal != 0 || self.at != start + 1 || !self.eat(b'x') {
            return Some(decimal);
        }
        let mut value = 0u64;
        while let Some(digit) = char::from(self.peek()).to_digit(16) {
            value = value << 4 | u64::from(digit);
            self.at += 1;
        }
        (1..=SAFE_HEX_DIGITS).contains(&(self.at - start - 2)).then_some(value)
    }

    #[inline(always)]
    fn coordinate(&mut self, base: u64) -> Option<u64> {
        let sign = self.peek();
        if sign >= b'0' {
            return self.number();
        }
        self.at += 1;
        if sign == b'*' {
            return Some(base);
        }
        let offset = self.decimal()?;
        match sign {
            b'+' => Some(base.wrapping_add(offset)),
            b'-' => Some(base.wrapping_sub(offset)),
            _ => None,
        }
    }

    #[inline(always)]
    fn position(&mut self, base: &Position, has_address: bool) -> Option<Position> {
        let mut address = 0;
        if has_address {
            address = self.coordinate(base.address)?;
            self.expect(b' ')?;
        }
        Some(Position { address, block: 0, line: self.coordinate(base.line)? })
    }

    #[inline(always)]
    fn line_end(&mut self) -> Option<()> {
        if self.eat(b'\n') {
            return Some(());
        }
        self.eat(b' ');
        self.eat(b'\r');
        self.expect(b'\n')
    }
}

/// The value of the leading digits, and how many they are.
#[inline(never)]
fn long_decimal(bytes: &[u8]) -> (u64, usize) {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit());
    digits
        .fold((0, 0), |(value, length), digit| (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), length + 1))
}

impl Body {
    /// Reads lines for as long as they have a usual shape, and gives the rest of the block.
    #[inline(never)]
    pub fn quick_lines<'a>(&mut self, block: &'a [u8], out: &mut Builder) -> &'a [u8] {
        if self.columns.block || !self.columns.line {
            return block;
        }
        let mut scanner = Scanner { bytes: block, at: 0 };
        loop {
            let start = scanner.at;
            out.line += 1;
            if self.quick_line(&mut scanner, out).is_none() {
                out.line -= 1;
                return &block[start..];
            }
        }
    }

    #[inline(always)]
    fn quick_line(&mut self, scanner: &mut Scanner, out: &mut Builder) -> Option<()> {
        let rest = scanner.bytes.get(scanner.at..)?;
        let first = *rest.first()?;
        if first <= b'9' {
            return if first < b' ' { scanner.line_end() } else { self.quick_cost_line(scanner, out) };
        }
        if self.at.call.is_some() {
            return None;
        }
        match rest.first_chunk::<6>()? {
            [b'f', b'l', b'=', b'(', ..] => self.quick_name(scanner, Key::File, 4),
            [b'f', b'n', b'=', b'(', ..] => self.quick_name(scanner, Key::Function, 4),
            [b'f', b'i' | b'e', b'=', b'(', ..] => self.quick_name(scanner, Key::InlinedFile, 4),
            [b'c', b'f', b'l' | b'i', b'=', b'(', _] => self.quick_name(scanner, Key::CalleeFile, 5),
            [b'c', b'f', b'n', b'=', b'(', _] => self.quick_name(scanner, Key::Callee, 5),
            [b'c', b'o', b'b', b'=', b'(', _] => self.quick_name(scanner, Key::CalleeObject, 5),
            [b'j', b'f', b'i', b'=', b'(', _] => self.quick_name(scanner, Key::JumpFile, 5),
            b"calls=" => self.quick_call(scanner, out),
            [b'j', kind @ .., b'=', _] if kind == b"ump" || kind == b"cnd" => self.quick_jump(scanner, kind[0] == b'c'),
            _ => None,
        }
    }

    #[inline(always)]
    fn quick_name(&mut self, scanner: &mut Scanner, key: Key, skip: usize) -> Option<()> {
        scanner.at += skip;
        let id = scanner.decimal()?;
        scanner.expect(b')')?;
        scanner.line_end()?;
        self.set(key, self.aliases[key.table()].get(id)?);
        Some(())
    }

    #[inline(always)]
    fn quick_cost_line(&mut self, scanner: &mut Scanner, out: &mut Builder) -> Option<()> {
        let position = scanner.position(&self.at.position, self.columns.address)?;
        let (costs, mut used) = (&mut self.costs[..], 0);
        while scanner.eat(b' ') && scanner.peek() > b' ' {
            *costs.get_mut(used)? =
                if scanner.eat(b'-') { -(scanner.long_decimal()? as i64) } else { scanner.decimal()? as i64 };
            used += 1;
        }
        scanner.line_end()?;
        if !self.has_function() {
            return None;
        }
        self.cost_line(position, used, out);
        Some(())
    }

    #[inline(always)]
    fn quick_call(&mut self, scanner: &mut Scanner, out: &mut Builder) -> Option<()> {
        scanner.at += b"calls=".len();
        let calls = scanner.decimal()?;
        scanner.expect(b' ')?;
        // The target is the callee's first line, which its own lines tell as well.
        while !matches!(scanner.peek(), b'\n' | 0) {
            scanner.at += 1;
        }
        scanner.expect(b'\n')?;
        self.call(calls as i64, out);
        Some(())
    }

    #[inline(always)]
    fn quick_jump(&mut self, scanner: &mut Scanner, is_conditional: bool) -> Option<()> {
        scanner.at += b"jump=".len();
        let taken = scanner.decimal()? as i64;
        let executed =
            if is_conditional { scanner.expect(b'/').and_then(|()| scanner.decimal())? as i64 } else { taken };
        scanner.expect(b' ')?;
        let target = scanner.position(&self.at.position, self.columns.address)?;
        scanner.line_end()?;
        self.at.jump = Some(Jump { target, taken, executed });
        Some(())
    }
}
