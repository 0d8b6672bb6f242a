//! Costs by line and instruction. A large profile has millions, mostly of small numbers, and only one function's are
//! ever shown at a time; so they are packed as varints, in the order they came, and added up when asked for.
//!
//! A record is these numbers:
//!
//! 1. a head, with the kind of site in bits 0 and 1, [`NEW_FILE`] in bit 2, and above that the number of costs;
//! 2. the file, if it is new;
//! 3. the line and the address, each as its distance from the record before;
//! 4. for a call, the callee and the count; for a jump, its target and its two counts;
//! 5. the costs, by event.

use super::varint::{LONGEST_VARINT, Output, take, take_signed, take_unread, zigzag};
use super::{FunctionId, PathId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Chunks double up to the largest size and are never moved, so growing the log copies nothing.
const SMALLEST_CHUNK_BYTES: usize = 1 << 8;
const LARGEST_CHUNK_BYTES: usize = 1 << 21;
const MOST_FIELDS_BEFORE_COSTS: usize = 8;

const SELF_COST: u64 = 0;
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SiteKind {
    SelfCost,
    Call {
        callee: FunctionId,
        calls: i64,
    },
    Jump {
        to_line: u32,
        to_address: u64,
        taken: i64,
        executed: i64,
    },
}

impl SiteKind {
    /// Its bits in the head of a record.
    #[inline(always)]
    fn code(self) -> u64 {
        match self {
            Self::SelfCost => SELF_COST,
            Self::Call { .. } => CALL,
            Self::Jump { .. } => JUMP,
        }
    }

    /// Writes the fields that only calls and jumps have. A jump's target is stored relative to the site's `address`.
    #[inline(always)]
    fn put_fields(self, address: u64, bytes: &mut Output) {
        match self {
            Self::SelfCost => {}
            Self::Call { callee, calls } => {
                bytes.put(callee.0.into());
                bytes.put_signed(calls);
            }
            Self::Jump {
                to_line,
                to_address,
                taken,
                executed,
            } => {
                for field in [
                    to_line.into(),
                    to_address.wrapping_sub(address) as i64,
                    taken,
                    executed,
                ] {
                    bytes.put_signed(field);
                }
            }
        }
    }
}

/// Where in a function something happened: a cost arose, a call was made, or a jump.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub place: Place,
    pub kind: SiteKind,
}

/// Consecutive records of one function. Each place is stored relative to the one before it in the segment.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Segment {
    function: FunctionId,
    chunk: u32,
    start: u32,
    records: u32,
}

/// The log of one part's sites. It only breaks costs down: totals come from the part's rows. No segment crosses from
/// one chunk into the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sites {
    chunks: Vec<ByteBuf>,
    segments: Vec<Segment>,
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

impl SiteWriter {
    /// A writer for a finished log, to which nothing will be added. Sealing the log with it cuts nothing off.
    pub fn at_end_of(sites: &Sites) -> Self {
        Self {
            used: sites.chunks.last().map_or(0, |chunk| chunk.len()),
            ..Self::default()
        }
    }
}

/// Appends self costs and jumps to the last segment, for the Callgrind reader's tightest loop. It writes the same bytes
/// as [`Sites::push`], but never starts a chunk or a segment and never changes the file.
pub struct SelfCostRecords<'a> {
    bytes: Output<'a>,
    last: Place,
    records: u32,
    /// All ones while the log has no line yet, and else 0. Masking a line with it tells, without a branch, whether that
    /// line would be the first.
    first_line_mask: u64,
    /// Like `first_line_mask`, for addresses.
    first_address_mask: u64,
}

impl SelfCostRecords<'_> {
    /// Whether [`Self::push`] can write this record. If not, it is for [`Sites::push`]: either the chunk is full, or
    /// the record is the first with a line or an address, which [`Sites`] has to note.
    #[inline(always)]
    pub fn takes(&self, line: u32, address: u64, columns: usize) -> bool {
        let is_first =
            u64::from(line) & self.first_line_mask | address & self.first_address_mask != 0;
        self.bytes.used + most_bytes(columns) <= self.bytes.buffer.len() && !is_first
    }

    /// Writes a record of `columns` costs. `costs` gives the column and the value of each that is not 0, in order.
    /// `on_cost` is called with each too, so that the caller can add them up in the same pass.
    #[inline(always)]
    pub fn push(
        &mut self,
        line: u32,
        address: u64,
        columns: usize,
        costs: impl Iterator<Item = (usize, i64)>,
        mut on_cost: impl FnMut(usize, i64),
    ) {
        let bytes = &mut self.bytes;
        let last = &mut self.last;
        let head = SELF_COST | (columns as u64) << COST_COUNT_SHIFT;
        let [line_step, address_step] = steps(line, address, last);
        bytes.put_three([head, line_step, address_step]);
        last.line = line;
        last.address = address;
        self.records += 1;
        let mut written = 0;
        for (column, cost) in costs {
            on_cost(column, cost);
            bytes.skip_zeros(column - written);
            bytes.put_signed(cost);
            written = column + 1;
        }
        bytes.skip_zeros(columns - written);
    }

    /// Writes a record without costs, such as that of a jump.
    #[inline(always)]
    pub fn push_costless(&mut self, line: u32, address: u64, kind: SiteKind) {
        let [line_step, address_step] = steps(line, address, &self.last);
        self.bytes.put_three([kind.code(), line_step, address_step]);
        kind.put_fields(address, &mut self.bytes);
        self.last.line = line;
        self.last.address = address;
        self.records += 1;
    }
}

impl Sites {
    /// The function of each segment.
    pub(super) fn functions(&self) -> impl Iterator<Item = FunctionId> {
        self.segments.iter().map(|segment| segment.function)
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum::<usize>() + size_of_val(&self.segments[..])
    }

    /// Frees spare capacity. Call it only after [`Self::seal`].
    pub(super) fn shrink_to_fit(&mut self) {
        self.chunks
            .iter_mut()
            .for_each(|chunk| chunk.shrink_to_fit());
        self.segments.shrink_to_fit();
    }

    /// Drops the unwritten end of the last chunk.
    pub(super) fn seal(&mut self, writer: &SiteWriter) {
        if let Some(chunk) = self.chunks.last_mut() {
            chunk.truncate(writer.used);
        }
    }

    /// Calls `add` only if the last record is in this function and file.
    #[inline(always)]
    pub(super) fn extend_segment(
        &mut self,
        writer: &mut SiteWriter,
        (function, file): (FunctionId, PathId),
        add: impl FnOnce(&mut SelfCostRecords),
    ) {
        let segment = self
            .segments
            .last_mut()
            .filter(|segment| segment.function == function && writer.last.file == file);
        let (Some(segment), Some(chunk)) = (segment, self.chunks.last_mut()) else {
            return;
        };
        let mask_unless = |has_any: bool| if has_any { 0 } else { u64::MAX };
        let mut records = SelfCostRecords {
            bytes: Output {
                buffer: chunk,
                used: writer.used,
            },
            last: writer.last,
            records: segment.records,
            first_line_mask: mask_unless(self.has_lines),
            first_address_mask: mask_unless(self.has_addresses),
        };
        add(&mut records);
        writer.used = records.bytes.used;
        writer.last = records.last;
        segment.records = records.records;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, writer: &mut SiteWriter, site: &Site, costs: &[i64]) {
        let room = most_bytes(costs.len());
        let size = self.chunks.last().map_or(0, |chunk| chunk.len());
        let fits = writer.used + room <= size;
        if !fits {
            self.seal(writer);
            let length = (2 * size)
                .clamp(SMALLEST_CHUNK_BYTES, LARGEST_CHUNK_BYTES)
                .max(room);
            self.chunks.push(vec![0; length].into());
            writer.used = 0;
        }
        let chunk = self.chunks.len() - 1;
        let last = &mut writer.last;
        let bytes = &mut Output {
            buffer: &mut self.chunks[chunk],
            used: writer.used,
        };
        match self.segments.last_mut() {
            Some(segment) if fits && segment.function == site.function => segment.records += 1,
            _ => {
                self.segments.push(Segment {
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
        let new_file = if place.file == last.file { 0 } else { NEW_FILE };
        bytes.put(site.kind.code() | new_file | (costs.len() as u64) << COST_COUNT_SHIFT);
        if new_file != 0 {
            bytes.put(place.file.0.into());
        }
        let [line_step, address_step] = steps(place.line, place.address, last);
        bytes.put(line_step);
        bytes.put(address_step);
        site.kind.put_fields(place.address, bytes);
        for &cost in costs {
            bytes.put_signed(cost);
        }
        *last = place;
        writer.used = bytes.used;
    }

    /// The same log with other ids for its functions and files. All other numbers are copied without being read, which is
    /// several times faster than visiting and pushing each record.
    pub(super) fn renumbered(&self, functions: &[FunctionId], paths: &[PathId]) -> Self {
        let mut copy = Self {
            chunks: Vec::new(),
            segments: self.segments.clone(),
            ..*self
        };
        for segments in copy.segments.chunk_by_mut(|a, b| a.chunk == b.chunk) {
            let old = &self.chunks[segments[0].chunk as usize];
            // An id takes at most five bytes, and a record has at most two.
            let records: usize = segments
                .iter()
                .map(|segment| segment.records as usize)
                .sum();
            let mut chunk = vec![0; old.len() + 8 * records + LONGEST_VARINT];
            let out = &mut Output {
                buffer: &mut chunk,
                used: 0,
            };
            for segment in segments {
                let bytes = &mut &old[segment.start as usize..];
                *segment = Segment {
                    function: functions[segment.function.index()],
                    chunk: copy.chunks.len() as u32,
                    start: out.used as u32,
                    ..*segment
                };
                for _ in 0..segment.records {
                    let head = take(bytes);
                    out.put(head);
                    if head & NEW_FILE != 0 {
                        out.put(paths[take(bytes) as usize].0.into());
                    }
                    let costs = head >> COST_COUNT_SHIFT;
                    let rest = match head & KIND_MASK {
                        SELF_COST => 2 + costs,
                        CALL => {
                            out.put_bytes(take_unread(bytes, 2));
                            out.put(functions[take(bytes) as usize].0.into());
                            1 + costs
                        }
                        _ => 6 + costs,
                    };
                    out.put_bytes(take_unread(bytes, rest));
                }
            }
            let used = out.used;
            copy.chunks.push(chunk[..used].to_vec().into());
        }
        copy
    }

    /// Gives each record of the wanted functions, with its costs by event. Trailing costs of 0 may be missing.
    pub fn visit(&self, wanted: impl Fn(FunctionId) -> bool, mut visit: impl FnMut(&Site, &[i64])) {
        let mut costs = Vec::new();
        for segment in self
            .segments
            .iter()
            .filter(|segment| wanted(segment.function))
        {
            let bytes = &mut &self.chunks[segment.chunk as usize][segment.start as usize..];
            let mut place = Place::default();
            for _ in 0..segment.records {
                let head = take(bytes);
                if head & NEW_FILE != 0 {
                    place.file = PathId(take(bytes) as u32);
                }
                place.line = place.line.wrapping_add(take_signed(bytes) as u32);
                place.address = place.address.wrapping_add(take_signed(bytes) as u64);
                let kind = match head & KIND_MASK {
                    SELF_COST => SiteKind::SelfCost,
                    CALL => SiteKind::Call {
                        callee: FunctionId(take(bytes) as u32),
                        calls: take_signed(bytes),
                    },
                    _ => SiteKind::Jump {
                        to_line: take_signed(bytes) as u32,
                        to_address: place.address.wrapping_add(take_signed(bytes) as u64),
                        taken: take_signed(bytes),
                        executed: take_signed(bytes),
                    },
                };
                costs.clear();
                costs.extend((0..head >> COST_COUNT_SHIFT).map(|_| take_signed(bytes)));
                visit(
                    &Site {
                        function: segment.function,
                        place,
                        kind,
                    },
                    &costs,
                );
            }
        }
    }
}

/// The room that any record with this many costs fits in.
#[inline(always)]
fn most_bytes(cost_count: usize) -> usize {
    (MOST_FIELDS_BEFORE_COSTS + cost_count) * LONGEST_VARINT
}

/// The zigzag-encoded distances of a line and an address from those of the last place.
#[inline(always)]
fn steps(line: u32, address: u64, last: &Place) -> [u64; 2] {
    [
        zigzag(i64::from(line) - i64::from(last.line)),
        zigzag(address.wrapping_sub(last.address) as i64),
    ]
}
