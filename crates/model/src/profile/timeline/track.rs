//! The samples of one thread, packed into about five bytes each.
//!
//! A record is a row of varints. Most have only two: the leaf, and the microseconds since the record before. A record
//! that needs more sets the lowest bit of the leaf. A head then follows the leaf, which holds the kind and says what
//! else there is.

use super::{Sample, TimeRange};
use crate::profile::varint::{LONGEST_VARINT, Output, take, take_signed};
use crate::profile::{FrameId, SampleKindId};
use serde::{Deserialize, Serialize};

/// A range unpacks whole blocks, so this bounds the work that is wasted at each of its ends.
const BLOCK_BYTES: usize = 4096;
const LONGEST_RECORD: usize = 5 * LONGEST_VARINT;
const MICROSECOND: i64 = 1000;
/// The bits of a head. A weight is written only where it changes, and a count where it is not 1.
const HAS_WEIGHT: u64 = 1;
const HAS_COUNT: u64 = 2;
const HAS_NANOSECONDS: u64 = 4;
const KIND_SHIFT: u32 = 3;

/// Records that can be unpacked without those before them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Block {
    /// A range that covers all samples of the block. A file's samples need not be in order of time.
    span: TimeRange,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

/// The values of the previous record. The next record of the block stores only how it differs from them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Previous {
    time: i64,
    weight: i64,
    kind: SampleKindId,
}

impl Previous {
    /// The head that is implied when a record has none: the same kind and weight as the previous record, a count of 1,
    /// and a gap in whole microseconds.
    fn usual_head(self) -> u64 {
        u64::from(self.kind.0) << KIND_SHIFT
    }
}

/// Where a track's samples come from. Both layers cover the same time, so a reader of single samples wants only one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    #[default]
    Recorded,
    /// Stretches of [`Extent::Shared`](super::Extent::Shared).
    Shares,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub layer: Layer,
    /// Into [`Profile::parts`](crate::profile::Profile::parts).
    pub(in crate::profile) part: usize,
    /// The highest of its leaves, so that they can be checked without being unpacked.
    pub(in crate::profile) highest_leaf: Option<FrameId>,
    blocks: Vec<Block>,
    previous: Previous,
}

impl Track {
    pub(super) fn of_part(part: usize) -> Self {
        Self {
            part,
            ..Self::default()
        }
    }

    /// Appends a sample that lasts until `end`.
    pub(super) fn push(&mut self, sample: &Sample, end: i64) {
        let is_full = |block: &Block| block.bytes.len() + LONGEST_RECORD > BLOCK_BYTES;
        if self.blocks.last().is_none_or(is_full) {
            self.start_block(sample.time);
        }
        let has_weight = sample.weight != self.previous.weight;
        let has_count = sample.count != 1;
        let mut record = Output {
            buffer: &mut [0; LONGEST_RECORD],
            used: 0,
        };
        let gap = sample.time - self.previous.time;
        let has_nanoseconds = gap % MICROSECOND != 0;
        let head = u64::from(sample.kind.0) << KIND_SHIFT
            | (u64::from(has_weight) * HAS_WEIGHT)
            | (u64::from(has_count) * HAS_COUNT)
            | (u64::from(has_nanoseconds) * HAS_NANOSECONDS);
        let has_head = head != self.previous.usual_head();
        record.put(sample.leaf.map_or(0, |leaf| u64::from(leaf.0) + 1) << 1 | u64::from(has_head));
        if has_head {
            record.put(head);
        }
        record.put_signed(if has_nanoseconds {
            gap
        } else {
            gap / MICROSECOND
        });
        if has_weight {
            record.put_signed(sample.weight);
        }
        if has_count {
            record.put_signed(sample.count);
        }
        if let Some(block) = self.blocks.last_mut() {
            block.bytes.extend(&record.buffer[..record.used]);
            block.span.from = block.span.from.min(sample.time);
            block.span.to = block.span.to.max(end);
        }
        self.highest_leaf = self.highest_leaf.max(sample.leaf);
        self.previous = Previous {
            time: sample.time,
            weight: sample.weight,
            kind: sample.kind,
        };
    }

    fn start_block(&mut self, time: i64) {
        // Most threads of a whole system have only a few samples, so the first block starts small.
        let capacity = if self.blocks.is_empty() {
            0
        } else {
            BLOCK_BYTES
        };
        if let Some(full) = self.blocks.last_mut() {
            full.bytes.shrink_to(BLOCK_BYTES);
        }
        self.blocks.push(Block {
            span: TimeRange {
                from: time,
                to: time,
            },
            bytes: Vec::with_capacity(capacity),
        });
        self.previous = Previous::default();
    }

    /// The times of each block.
    pub(super) fn spans(&self) -> impl Iterator<Item = TimeRange> {
        self.blocks.iter().map(|block| block.span)
    }

    /// Gives the samples of every block that reaches into the range.
    pub(super) fn visit_near(&self, range: TimeRange, mut visit: impl FnMut(Sample)) {
        for block in &self.blocks {
            if block.span.intersection(range).length() != 0 {
                block.visit(&mut visit);
            }
        }
    }

    /// Gives the samples of about one block in `parts`, from the middle of the track.
    pub(super) fn visit_middle(&self, parts: usize, mut visit: impl FnMut(Sample)) {
        for block in self
            .blocks
            .iter()
            .skip(self.blocks.len() / 2)
            .take(self.blocks.len().div_ceil(parts))
        {
            block.visit(&mut visit);
        }
    }

    /// Visits all samples, and frees each block as soon as its samples have been visited.
    pub(super) fn drain(self, mut visit: impl FnMut(Sample)) {
        for block in self.blocks {
            block.visit(&mut visit);
        }
    }
}

impl Block {
    fn visit(&self, visit: &mut impl FnMut(Sample)) {
        let bytes = &mut &self.bytes[..];
        let mut previous = Previous::default();
        while !bytes.is_empty() {
            let first = take(bytes);
            let leaf = (first >> 1).checked_sub(1);
            let head = if first & 1 != 0 {
                take(bytes)
            } else {
                previous.usual_head()
            };
            previous.kind = SampleKindId((head >> KIND_SHIFT) as u32);
            previous.time += take_signed(bytes)
                * if head & HAS_NANOSECONDS != 0 {
                    1
                } else {
                    MICROSECOND
                };
            if head & HAS_WEIGHT != 0 {
                previous.weight = take_signed(bytes);
            }
            let has_count = head & HAS_COUNT != 0;
            visit(Sample {
                time: previous.time,
                leaf: leaf.map(|leaf| FrameId(leaf as u32)),
                kind: previous.kind,
                count: if has_count { take_signed(bytes) } else { 1 },
                weight: previous.weight,
            });
        }
    }
}
