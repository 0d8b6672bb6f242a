//! Costs by line and instruction. A large profile has millions, mostly of small numbers, and only one function's are
//! ever shown at a time; so they are packed as varints, in the order they came, and added up when asked for.

use super::{FunctionId, PathId};
use serde::{Deserialize, Serialize};

/// Chunks double up to the largest size and are never moved, so growing the log copies nothing.
const SMALLEST_CHUNK_BYTES: usize = 1 << 8;
const LARGEST_CHUNK_BYTES: usize = 1 << 21;
const LONGEST_VARINT: usize = 10;
const MOST_FIELDS_BEFORE_COSTS: usize = 8;

const OWN: u64 = 0;
const CALL: u64 = 1;
const JUMP: u64 = 2;
const KIND_MASK: u64 = 3;
const NEW_FILE: u64 = 4;
const COST_COUNT_SHIFT: u32 = 3;

/// Line 0 and address 0 mean unknown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: PathId,
    pub line: u32,
    pub address: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SiteKind {
    Own,
    Call { callee: FunctionId, calls: i64 },
    Jump { to_line: u32, to_address: u64, taken: i64, executed: i64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Site {
    pub function: FunctionId,
    pub place: Place,
    pub kind: SiteKind,
}

/// Consecutive records of one function. Each place is stored relative to the one before it in the run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Run {
    function: FunctionId,
    chunk: u32,
    start: u32,
    records: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sites {
    chunks: Vec<Vec<u8>>,
    runs: Vec<Run>,
    pub has_lines: bool,
    pub has_addresses: bool,
}

/// Where the log ends. It is needed only while a profile is built.
#[derive(Default)]
pub(super) struct SiteWriter {
    last: Place,
    /// How much of the last chunk is written.
    used: usize,
}

/// Room in a chunk, and how much of it is written.
struct Output<'a>(&'a mut [u8], usize);

impl Sites {
    /// Drops the unwritten end of the last chunk.
    pub(super) fn seal(&mut self, writer: &SiteWriter) {
        if let Some(chunk) = self.chunks.last_mut() {
            chunk.truncate(writer.used);
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, writer: &mut SiteWriter, site: &Site, costs: &[i64]) {
        let room = (MOST_FIELDS_BEFORE_COSTS + costs.len()) * LONGEST_VARINT;
        let size = self.chunks.last().map_or(0, Vec::len);
        let fits = writer.used + room <= size;
        if !fits {
            self.seal(writer);
            self.chunks.push(vec![0; (2 * size).clamp(SMALLEST_CHUNK_BYTES, LARGEST_CHUNK_BYTES).max(room)]);
            writer.used = 0;
        }
        let (chunk, last) = (self.chunks.len() - 1, &mut writer.last);
        let bytes = &mut Output(&mut self.chunks[chunk], writer.used);
        match self.runs.last_mut() {
            Some(run) if fits && run.function == site.function => run.records += 1,
            _ => {
                self.runs.push(Run {
                    function: site.function,
                    chunk: chunk as u32,
                    start: writer.used as u32,
                    records: 1,
                });
                *last = Place::default();
            }
        }
        let place = site.place;
        self.has_lines |= place.line != 0;
        self.has_addresses |= place.address != 0;
        let kind = match site.kind {
            SiteKind::Own => OWN,
            SiteKind::Call { .. } => CALL,
            SiteKind::Jump { .. } => JUMP,
        };
        let new_file = if place.file == last.file { 0 } else { NEW_FILE };
        put(bytes, kind | new_file | (costs.len() as u64) << COST_COUNT_SHIFT);
        if new_file != 0 {
            put(bytes, place.file.0.into());
        }
        put_signed(bytes, i64::from(place.line) - i64::from(last.line));
        put_signed(bytes, place.address.wrapping_sub(last.address) as i64);
        match site.kind {
            SiteKind::Own => {}
            SiteKind::Call { callee, calls } => {
                put(bytes, callee.0.into());
                put_signed(bytes, calls);
            }
            SiteKind::Jump { to_line, to_address, taken, executed } => {
                for field in [to_line.into(), to_address.wrapping_sub(place.address) as i64, taken, executed] {
                    put_signed(bytes, field);
                }
            }
        }
        for &cost in costs {
            put_signed(bytes, cost);
        }
        (*last, writer.used) = (place, bytes.1);
    }

    /// Gives each record of the wanted functions, with its costs by event. Trailing costs of 0 may be missing.
    pub fn visit(&self, wanted: impl Fn(FunctionId) -> bool, mut visit: impl FnMut(&Site, &[i64])) {
        let mut costs = Vec::new();
        for run in self.runs.iter().filter(|run| wanted(run.function)) {
            let bytes = &mut self.chunks[run.chunk as usize][run.start as usize..].iter();
            let mut place = Place::default();
            for _ in 0..run.records {
                let head = take(bytes);
                if head & NEW_FILE != 0 {
                    place.file = PathId(take(bytes) as u32);
                }
                place.line = place.line.wrapping_add(take_signed(bytes) as u32);
                place.address = place.address.wrapping_add(take_signed(bytes) as u64);
                let kind = match head & KIND_MASK {
                    OWN => SiteKind::Own,
                    CALL => SiteKind::Call { callee: FunctionId(take(bytes) as u32), calls: take_signed(bytes) },
                    _ => SiteKind::Jump {
                        to_line: take_signed(bytes) as u32,
                        to_address: place.address.wrapping_add(take_signed(bytes) as u64),
                        taken: take_signed(bytes),
                        executed: take_signed(bytes),
                    },
                };
                costs.clear();
                costs.extend((0..head >> COST_COUNT_SHIFT).map(|_| take_signed(bytes)));
                visit(&Site { function: run.function, place, kind }, &costs);
            }
        }
    }
}

#[inline(always)]
fn put(Output(bytes, at): &mut Output, mut value: u64) {
    while value >= 0x80 {
        bytes[*at] = value as u8 | 0x80;
        (*at, value) = (*at + 1, value >> 7);
    }
    bytes[*at] = value as u8;
    *at += 1;
}

#[inline(always)]
fn put_signed(bytes: &mut Output, value: i64) {
    put(bytes, (value << 1 ^ value >> 63) as u64);
}

fn take(bytes: &mut std::slice::Iter<u8>) -> u64 {
    let mut value = 0;
    for (shift, byte) in (0..64).step_by(7).zip(bytes) {
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            break;
        }
    }
    value
}

fn take_signed(bytes: &mut std::slice::Iter<u8>) -> i64 {
    let value = take(bytes);
    (value >> 1) as i64 ^ -((value & 1) as i64)
}
