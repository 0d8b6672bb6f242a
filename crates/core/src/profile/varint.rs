//! Numbers in one to nine bytes. The first byte has a low 1 for each further one, so writing needs no branch on the
//! length, which could not be predicted.

pub(super) const LONGEST_VARINT: usize = 9;

/// Bytes that start out as zeros, and how many are written. The caller keeps room for the longest number.
pub(super) struct Output<'a>(pub &'a mut [u8], pub usize);

impl Output<'_> {
    #[inline(always)]
    fn put_word(&mut self, word: u64, length: usize) {
        self.0[self.1..][..8].copy_from_slice(&word.to_le_bytes());
        self.1 += length;
    }

    #[inline(always)]
    pub fn put(&mut self, value: u64) {
        if value >> 56 != 0 {
            self.0[self.1] = u8::MAX;
            self.1 += 1;
            return self.put_word(value, 8);
        }
        // Divides by 7.
        let further = ((value | 1).ilog2() * 37) >> 8;
        self.put_word(((value << 1 | 1) << further) - 1, further as usize + 1);
    }

    #[inline(always)]
    pub fn put_signed(&mut self, value: i64) {
        self.put(zigzag(value));
    }

    /// For numbers that are nearly always small.
    #[inline(always)]
    pub fn put_three(&mut self, [first, second, third]: [u64; 3]) {
        if first | second | third < 0x80 {
            self.put_word(first << 1 | second << 9 | third << 17, 3);
        } else {
            self.1 = put_each(self.0, self.1, [first, second, third]);
        }
    }

    #[inline(always)]
    pub fn skip_zeros(&mut self, count: usize) {
        self.1 += count;
    }
}

#[inline(never)]
fn put_each(bytes: &mut [u8], at: usize, values: [u64; 3]) -> usize {
    let mut output = Output(bytes, at);
    for value in values {
        output.put(value);
    }
    output.1
}

/// Makes small negative numbers small.
#[inline(always)]
pub(super) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

/// Past the end it reads zeros.
pub(super) fn take(bytes: &mut &[u8]) -> u64 {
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

pub(super) fn take_signed(bytes: &mut &[u8]) -> i64 {
    let value = take(bytes);
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_length_holds_seven_more_bits_and_reads_back() {
        for bits in 1..=64 {
            for value in [1 << (bits - 1), u64::MAX >> (64 - bits)] {
                let mut bytes = [0; 4 * LONGEST_VARINT];
                let mut output = Output(&mut bytes, 0);
                output.put(value);
                assert_eq!(output.1, usize::div_ceil(bits, 7).min(9));
                output.put_three([0, value, 5]);
                let bytes = &mut &bytes[..];
                assert_eq!([(); 4].map(|()| take(bytes)), [value, 0, value, 5]);
            }
        }
    }
}
