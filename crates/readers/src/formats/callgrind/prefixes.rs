//! Recognises a recurring Xdebug record by its text, without parsing it again.
//!
//! A record's prefix is all that comes before its costs. A large file has millions of records but only some thousand
//! prefixes, so each is parsed once. After that, comparing its bytes is enough to find the sums that its costs go to.
//!
//! ```text
//! cfl=(1)⏎cfn=(5)⏎calls=1 0 0⏎31 270 64⏎
//! └────────── prefix ──────────┘
//! ```

use hashbrown::DefaultHashBuilder;
use profscope_model::profile::{FunctionId, NameId};
use std::cell::Cell;
use std::hash::BuildHasher;
use wide::u8x16;

/// Enough for ids of six digits and lines of five, and the space that follows.
const START_BYTES: usize = 48;
/// `MOST_RECORDS` and `MOST_PROBES` bound memory and time. A record that they exclude is parsed each time it occurs.
const MOST_RECORDS: usize = 1 << 19;
const MOST_PROBES: usize = 16;
const SLOTS_PER_RECORD: usize = 4;
const VACANT: u32 = u32::MAX;

/// The first bytes of what may be a record.
pub(super) type Start = [u8; START_BYTES];

/// A record that has been parsed once, and where its costs go.
pub(super) struct Known {
    start: Start,
    /// The function that the file is in after the record, and whose cost or call it is.
    pub function: FunctionId,
    /// Where its sums start in the [`Combiner`](super::combine::Combiner).
    pub row: u32,
    /// The number of the record that last followed this one, other than the next in the list. It is the second guess.
    detour: Cell<u32>,
    pub prefix_length: u8,
    pub is_call: bool,
}

impl Known {
    /// Whether the text at `start` has this record's prefix. `function` is the current function, since the same call
    /// from another function is another record. The test has no branch, which would mispredict on the kind of record.
    #[inline(always)]
    fn is(&self, start: &Start, function: FunctionId) -> bool {
        let differing = !equal_bytes(&vectors(&self.start), &vectors(start));
        let up_to_space = differing << (63 - self.prefix_length);
        let other_caller = (self.function.0 ^ function.0) * u32::from(self.is_call);
        up_to_space | u64::from(other_caller) == 0
    }
}

#[derive(Default)]
pub(super) struct Prefixes {
    /// In the order in which they were learnt, which is mostly how they come again.
    records: Vec<Known>,
    /// By record: the name on its `fn=` or `cfn=` line.
    names: Vec<NameId>,
    /// A hash table of record numbers, with open addressing. Its length is a power of two.
    slots: Vec<u32>,
    multipliers: [u64; 4],
}

impl Prefixes {
    /// Finds the known record whose prefix is at `start`, and its number. `before` is the number of the previous
    /// record. Two guesses based on it find six records in seven without touching the hash table, which is seldom in
    /// the cache. Even so, waiting for memory is a large part of the time that a record takes.
    #[inline(always)]
    pub fn find(
        &self,
        start: &Start,
        function: FunctionId,
        before: usize,
    ) -> Option<(usize, &Known)> {
        if let Some(next) = self.records.get(before + 1)
            && next.is(start, function)
        {
            return Some((before + 1, next));
        }
        let detour = &self.records.get(before)?.detour;
        let guess = &self.records[detour.get() as usize];
        if guess.is(start, function) {
            return Some((detour.get() as usize, guess));
        }
        let (number, known) = self.look_up(start, function)?;
        detour.set(number as u32);
        Some((number, known))
    }

    #[inline(always)]
    fn look_up(&self, start: &Start, function: FunctionId) -> Option<(usize, &Known)> {
        let hash = self.hash(start, prefix_length(start)?, function);
        for probe in hash..hash + MOST_PROBES {
            let number = *self.slots.get(probe & self.slots.len().wrapping_sub(1))? as usize;
            let known = self.records.get(number)?;
            if known.is(start, function) {
                return Some((number, known));
            }
        }
        None
    }

    /// Returns a record, and the name on its `fn=` or `cfn=` line.
    pub fn get(&self, number: usize) -> (&Known, NameId) {
        (&self.records[number], self.names[number])
    }

    pub fn learn(&mut self, start: &Start, name: NameId, function: FunctionId, row: usize) {
        let is_new = self.records.len() < MOST_RECORDS && self.look_up(start, function).is_none();
        let Some(length) = prefix_length(start).filter(|_| is_new) else {
            return;
        };
        self.records.push(Known {
            start: *start,
            function,
            row: row as u32,
            detour: Cell::new(0),
            prefix_length: length as u8,
            is_call: is_call(start),
        });
        self.names.push(name);
        if SLOTS_PER_RECORD * self.records.len() <= self.slots.len() {
            return self.give_slot(self.records.len() - 1);
        }
        let hasher = DefaultHashBuilder::default();
        self.multipliers = std::array::from_fn(|index| hasher.hash_one(index) | 1);
        self.slots = vec![VACANT; more_slots(self.slots.len()).max(MOST_PROBES)];
        for number in 0..self.records.len() {
            self.give_slot(number);
        }
    }

    fn give_slot(&mut self, number: usize) {
        let known = &self.records[number];
        let hash = self.hash(&known.start, known.prefix_length.into(), known.function);
        let mut slots = (hash..hash + MOST_PROBES).map(|probe| probe % self.slots.len());
        if let Some(slot) = slots.find(|&slot| self.slots[slot] == VACANT) {
            self.slots[slot] = number as u32;
        }
    }

    /// Hashes the 8-byte words of a prefix that hold its two ids and its line, and for a call also the caller.
    #[inline(always)]
    fn hash(&self, start: &Start, prefix_length: usize, function: FunctionId) -> usize {
        let last_word = prefix_length.saturating_sub(8);
        let caller = u64::from(function.0) * u64::from(is_call(start));
        let sum = (word_at(start, last_word.min(5)) ^ caller << 32)
            .wrapping_mul(self.multipliers[0])
            ^ word_at(start, last_word.min(13)).wrapping_mul(self.multipliers[1])
            ^ word_at(start, last_word).wrapping_mul(self.multipliers[2]);
        // Only the high bits of a product depend on all of a word.
        ((sum ^ sum >> 32).wrapping_mul(self.multipliers[3]) >> 40) as usize
    }
}

/// How many slots a hash table grows to. Each growth puts all entries in anew, so a small table grows in large steps. That
/// matters to a folder of short requests, whose every file fills its tables from nothing.
pub(super) fn more_slots(count: usize) -> usize {
    count * if count < 1 << 15 { 8 } else { 2 }
}

#[inline(always)]
fn is_call(start: &Start) -> bool {
    start[0] == b'c'
}

#[inline(always)]
fn word_at(start: &Start, at: usize) -> u64 {
    start[at..]
        .first_chunk()
        .map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

/// Where the first space after the third line end is. Whether the text is a record is not checked.
#[inline(always)]
fn prefix_length(start: &Start) -> Option<usize> {
    let text = vectors(start);
    let mut line_ends = equal_bytes(&text, &[u8x16::splat(b'\n'); 3]);
    // Each of these clears the lowest bit.
    line_ends &= line_ends.wrapping_sub(1);
    line_ends &= line_ends.wrapping_sub(1);
    let from_third_end = line_ends | line_ends.wrapping_neg();
    let spaces = equal_bytes(&text, &[u8x16::splat(b' '); 3]) & from_third_end;
    (spaces != 0).then_some(spaces.trailing_zeros() as usize)
}

#[inline(always)]
fn vectors(start: &Start) -> [u8x16; 3] {
    let (parts, _) = start.as_chunks();
    [
        u8x16::from_array(parts[0]),
        u8x16::from_array(parts[1]),
        u8x16::from_array(parts[2]),
    ]
}

/// Returns a mask with a bit set for each byte that is equal in both. The first byte has the lowest bit.
#[inline(always)]
fn equal_bytes(ours: &[u8x16; 3], theirs: &[u8x16; 3]) -> u64 {
    u64::from(ours[0].simd_eq(theirs[0]).to_bitmask())
        | u64::from(ours[1].simd_eq(theirs[1]).to_bitmask()) << 16
        | u64::from(ours[2].simd_eq(theirs[2]).to_bitmask()) << 32
}
