//! The costs of a line in which most are 0, found from a map of its bytes. With all the numbers' places known
//! beforehand, the processor reads several at once and the zeros cost nothing.

use super::scanner::value_of;
use wide::u8x32;

/// A line with more is left to the general way.
const MAPPED_BYTES: usize = 64;
pub(super) const WINDOW_BYTES: usize = MAPPED_BYTES + 8;

/// Gives each cost that is not 0, after its column. The maps have a bit for each byte.
pub(super) struct SparseCosts<'a> {
    bytes: &'a [u8; WINDOW_BYTES],
    digits: u64,
    starts: u64,
    unread: u64,
}

impl<'a> SparseCosts<'a> {
    /// Takes numbers of up to eight digits, each after one space, and gives their length too.
    #[inline(always)]
    pub fn new(bytes: &'a [u8; WINDOW_BYTES]) -> Option<(Self, usize)> {
        let [mut spaces, mut digits, mut zeros] = map(bytes.first_chunk()?);
        if spaces | digits == u64::from(u32::MAX) {
            let more = map(bytes[32..].first_chunk()?);
            (spaces, digits, zeros) = (
                spaces | more[0] << 32,
                digits | more[1] << 32,
                zeros | more[2] << 32,
            );
        }
        let length = (spaces | digits).trailing_ones() as usize;
        let within = 1u64.checked_shl(length as u32)? - 1;
        let (starts, digits) = ((spaces & within) << 1, digits & within);
        let pairs = digits & digits >> 1;
        let fours = pairs & pairs >> 2;
        let nines = fours & fours >> 4 & digits >> 8;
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

    /// Zeros included.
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
        let column = (self.starts << (63 - start)).count_ones() - 1;
        self.unread &= self.unread - 1;
        let word = u64::from_le_bytes(*self.bytes[start as usize..].first_chunk()?);
        Some((
            column as usize,
            value_of(word, (self.digits >> start).trailing_ones()) as i64,
        ))
    }
}

/// Where the spaces, the digits and the zeros are.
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
