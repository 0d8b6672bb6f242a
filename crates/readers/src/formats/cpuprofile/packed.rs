//! The two lists of a recording that have an entry for each sample, in two or three bytes an entry.

use profscope_model::profile::{unzigzag, zigzag};
use prost::encoding::{decode_varint, encode_varint};
use serde::Deserialize;

/// Chunks are never moved, so growing a list copies nothing.
const CHUNK_BYTES: usize = 1 << 16;
const LONGEST_VARINT: usize = 10;

#[derive(Default, Deserialize)]
#[serde(from = "Vec<u64>")]
pub(in crate::formats) struct Numbers {
    chunks: Vec<Vec<u8>>,
    count: usize,
}

impl Numbers {
    pub fn push(&mut self, number: u64) {
        match self.chunks.last_mut() {
            Some(chunk) if chunk.len() + LONGEST_VARINT <= CHUNK_BYTES => {
                encode_varint(number, chunk)
            }
            _ => {
                self.chunks.push(Vec::new());
                return self.push(number);
            }
        }
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let (mut chunks, mut rest) = (self.chunks.iter(), &[][..]);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                if rest.is_empty() {
                    rest = chunks.next()?;
                }
                // Nearly all numbers take one or two bytes, which a call of the library would take several times as long for.
                let (number, length) = match *rest {
                    [low @ ..0x80, ..] => (low.into(), 1),
                    [low, high @ ..0x80, ..] => (u64::from(high) << 7 | u64::from(low & 0x7f), 2),
                    _ => return decode_varint(&mut rest).ok(),
                };
                rest = &rest[length..];
                Some(number)
            },
        )
    }
}

impl From<Vec<u64>> for Numbers {
    fn from(list: Vec<u64>) -> Self {
        let mut numbers = Self::default();
        list.into_iter().for_each(|number| numbers.push(number));
        numbers
    }
}

/// When each sample was taken, in whole microseconds since the recording started.
#[derive(Default, Deserialize)]
#[serde(from = "Vec<f64>")]
pub(in crate::formats) struct Starts {
    /// The difference of each time from the one before, zigzag-encoded.
    steps: Numbers,
    /// The sum of the deltas. Rounding each by itself would let the error grow.
    clock: f64,
    last: i64,
    /// Some time is too large to be held.
    pub has_overflowed: bool,
}

impl Starts {
    pub fn push_delta(&mut self, delta: f64) {
        self.clock += delta;
        self.push(self.clock);
    }

    pub fn push(&mut self, time: f64) {
        self.has_overflowed |= time.abs() >= i64::MAX as f64;
        let time = time.round() as i64;
        let step = time.wrapping_sub(std::mem::replace(&mut self.last, time));
        self.steps.push(zigzag(step));
    }

    pub fn count(&self) -> usize {
        self.steps.count()
    }

    pub fn iter(&self) -> impl Iterator<Item = i64> {
        self.steps.iter().scan(0i64, |time, step| {
            *time = time.wrapping_add(unzigzag(step));
            Some(*time)
        })
    }
}

impl From<Vec<f64>> for Starts {
    fn from(deltas: Vec<f64>) -> Self {
        let mut starts = Self::default();
        deltas
            .into_iter()
            .for_each(|delta| starts.push_delta(delta));
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_across_chunks() {
        let list: Vec<_> = (0..50_000)
            .map(|number| u64::MAX >> (number % 64))
            .collect();
        assert!(Numbers::from(list.clone()).iter().eq(list));
    }

    #[test]
    fn fractions_of_deltas_add_up() {
        let starts = Starts::from(vec![0.4, 0.4, 0.4, -3.0, 10.0]);
        assert_eq!(starts.iter().collect::<Vec<_>>(), [0, 1, 1, -2, 8]);
    }
}
