//! Reads the costs of a line, most of which are 0, without a loop over its bytes.
//!
//! SIMD comparisons give masks with one bit for each byte. A few shifts then tell where the numbers start and which
//! of them are a lone `0`, so that only the others are parsed. Here the first byte, which is the lowest bit, is on the
//! left, and `_` is a space:
//!
//! ```text
//! bytes    _12_0_0_305
//! digits   01101010111
//! starts   01001010100    four columns
//! unread   01000000100    12 in column 0, and 305 in column 3
//! ```

use super::scanner::value_of;
use wide::u8x32;

/// Costs that take this many bytes or more are left to the general way.
const MAPPED_BYTES: usize = 64;
/// A number is loaded as eight bytes, which may reach past the mapped ones.
pub(super) const WINDOW_BYTES: usize = MAPPED_BYTES + 8;

/// An iterator over the column and the value of each cost that is not 0.
pub(super) struct SparseCosts<'a> {
    bytes: &'a [u8; WINDOW_BYTES],
    /// A bit for each digit.
    digits: u64,
    /// A bit for the first digit of each number.
    starts: u64,
    /// Those of `starts` whose number is no lone `0` and has not been given yet.
    unread: u64,
}

impl<'a> SparseCosts<'a> {
    /// `bytes` start after a line's position. Gives the costs and how many bytes they take, or `None` unless each is one
    /// space and then one to eight digits.
    #[inline(always)]
    pub fn new(bytes: &'a [u8; WINDOW_BYTES]) -> Option<(Self, usize)> {
        let [mut spaces, mut digits, mut zeros] = map(bytes.first_chunk()?);
        if spaces | digits == u64::from(u32::MAX) {
            let more = map(bytes[32..].first_chunk()?);
            spaces |= more[0] << 32;
            digits |= more[1] << 32;
            zeros |= more[2] << 32;
        }
        let length = (spaces | digits).trailing_ones() as usize;
        let within = 1u64.checked_shl(length as u32)? - 1;
        let starts = (spaces & within) << 1;
        let digits = digits & within;
        // A bit is set in these where two, four or nine digits in a row begin.
        let pairs = digits & digits >> 1;
        let fours = pairs & pairs >> 2;
        let nines = fours & fours >> 4 & digits >> 8;
        // Each space must be followed by a number, and each number must follow a space.
        let is_usual = starts == digits & !(digits << 1) && nines == 0;
        is_usual.then_some((
            Self {
                bytes,
                digits,
                starts,
                unread: starts & (pairs | !zeros),
            },
            length,
        ))
    }

    /// How many costs the line has, zeros included.
    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.starts.count_ones() as usize
    }
}

impl Iterator for SparseCosts<'_> {
    type Item = (usize, i64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.unread == 0 {
            return None;
        }
        let start = self.unread.trailing_zeros();
        // The column is the number of starts before this one.
        let column = (self.starts << (63 - start)).count_ones() - 1;
        self.unread &= self.unread - 1;
        let word = u64::from_le_bytes(*self.bytes[start as usize..].first_chunk()?);
        Some((
            column as usize,
            value_of(word, (self.digits >> start).trailing_ones()) as i64,
        ))
    }
}

/// Three masks with a bit for each byte: the spaces, the digits, and the digits that are `0`.
#[inline(always)]
fn map(bytes: &[u8; 32]) -> [u64; 3] {
    let bytes = u8x32::from_array(*bytes);
    let digits = bytes - u8x32::splat(b'0');
    let spaces = bytes.simd_eq(u8x32::splat(b' ')).to_bitmask();
    let zeros = digits.simd_eq(u8x32::splat(0)).to_bitmask();
    [
        spaces.into(),
        digits
            .min(u8x32::splat(9))
            .simd_eq(digits)
            .to_bitmask()
            .into(),
        zeros.into(),
    ]
}
