//! Numbers in one to nine bytes. The number of 1 bits at the low end of the first byte says how many more bytes follow.
//! Unlike LEB128, this lets a number be written as one word, with no branch on its length, which a processor could not
//! predict.

pub(super) const LONGEST_VARINT: usize = 9;

/// Bytes that start out as zeros, and how many are written. The caller keeps room for the longest number.
pub(super) struct Output<'a> {
    pub buffer: &'a mut [u8],
    pub used: usize,
}

impl Output<'_> {
    #[inline(always)]
    fn put_word(&mut self, word: u64, length: usize) {
        self.buffer[self.used..][..8].copy_from_slice(&word.to_le_bytes());
        self.used += length;
    }

    #[inline(always)]
    pub fn put(&mut self, value: u64) {
        if value >> 56 != 0 {
            self.buffer[self.used] = u8::MAX;
            self.used += 1;
            return self.put_word(value, 8);
        }
        // The number of bytes after the first. Each byte holds seven bits of the value, and for numbers below 64,
        // `* 37 >> 8` divides by 7.
        let further = ((value | 1).ilog2() * 37) >> 8;
        self.put_word(((value << 1 | 1) << further) - 1, further as usize + 1);
    }

    #[inline(always)]
    pub fn put_signed(&mut self, value: i64) {
        self.put(zigzag(value));
    }

    /// Writes three numbers, in a single store if each fits in one byte, as they nearly always do.
    #[inline(always)]
    pub fn put_three(&mut self, [first, second, third]: [u64; 3]) {
        if first | second | third < 0x80 {
            self.put_word(first << 1 | second << 9 | third << 17, 3);
        } else {
            self.used = put_each(self.buffer, self.used, [first, second, third]);
        }
    }

    /// Writes numbers that are packed already. They are so few that a call of `memcpy` would cost more than this loop.
    #[inline(always)]
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.buffer[self.used] = byte;
            self.used += 1;
        }
    }

    /// Writes this many zeros. A 0 is one byte of 0, which the buffer holds already.
    #[inline(always)]
    pub fn skip_zeros(&mut self, count: usize) {
        self.used += count;
    }
}

#[inline(never)]
fn put_each(bytes: &mut [u8], at: usize, values: [u64; 3]) -> usize {
    let mut output = Output {
        buffer: bytes,
        used: at,
    };
    for value in values {
        output.put(value);
    }
    output.used
}

/// Maps 0, -1, 1, -2, … to 0, 1, 2, 3, …, so that small negative numbers get short varints too.
#[inline(always)]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

/// Undoes [`zigzag`].
#[inline]
pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// Reads one number and advances `bytes` past it. Past the end of the bytes it reads 0.
#[inline(always)]
pub(super) fn take(bytes: &mut &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk().filter(|word| word[0] != u8::MAX) {
        let word = u64::from_le_bytes(*word);
        let length = word.trailing_ones() + 1;
        *bytes = &bytes[length as usize..];
        let beyond = u64::BITS - 8 * length;
        return word << beyond >> (beyond + length);
    }
    take_bytewise(bytes)
}

/// The slow path of [`take`], for nine-byte numbers and for the end of the buffer, where no whole word is left.
fn take_bytewise(bytes: &mut &[u8]) -> u64 {
    let length = bytes
        .first()
        .map_or(0, |first| first.trailing_ones() as usize + 1);
    let (number, rest) = bytes.split_at(length.min(bytes.len()));
    *bytes = rest;
    let (number, marks) = if number.len() == LONGEST_VARINT {
        (&number[1..], 0)
    } else {
        (number, length)
    };
    number
        .iter()
        .rev()
        .fold(0, |word, &byte| word << 8 | u64::from(byte))
        >> marks
}

/// Advances `bytes` past this many numbers, and gives their bytes.
#[inline(always)]
pub(super) fn take_unread<'a>(bytes: &mut &'a [u8], count: u64) -> &'a [u8] {
    let mut length = 0;
    for _ in 0..count {
        length += bytes[length].trailing_ones() as usize + 1;
    }
    let (taken, rest) = bytes.split_at(length);
    *bytes = rest;
    taken
}

#[inline(always)]
pub(super) fn take_signed(bytes: &mut &[u8]) -> i64 {
    unzigzag(take(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_length_holds_seven_more_bits_and_reads_back() {
        for bits in 1..=64 {
            for value in [1 << (bits - 1), u64::MAX >> (64 - bits)] {
                let mut bytes = [0; 4 * LONGEST_VARINT];
                let mut output = Output {
                    buffer: &mut bytes,
                    used: 0,
                };
                output.put(value);
                assert_eq!(output.used, usize::div_ceil(bits, 7).min(9));
                output.put_three([0, value, 5]);
                let bytes = &mut &bytes[..];
                assert_eq!([(); 4].map(|()| take(bytes)), [value, 0, value, 5]);
            }
        }
    }
}
