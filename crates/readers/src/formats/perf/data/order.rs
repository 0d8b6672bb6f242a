//! perf empties the buffer of one processor after the other, so its records are out of order: a sample may come before the
//! mapping that it fell in. Each pass over the buffers is a round, and no record is older than the round before the last.

use super::records::Record;
use std::collections::BTreeMap;

/// If no end of a round releases them, records wait until they take this many bytes. That is the size of the default
/// buffers of 128 processors.
const MOST_WAITING_BYTES: usize = 64 << 20;
/// An estimate of the memory that `waiting` needs for a record, besides the record's bytes.
const OVERHEAD_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct TimeOrder {
    /// By time, and then by arrival.
    waiting: BTreeMap<(u64, u64), Record>,
    waiting_bytes: usize,
    arrivals: u64,
    latest: u64,
    latest_of_last_round: u64,
    /// Nothing before this time can come any more.
    settled: u64,
}

impl TimeOrder {
    pub fn add(&mut self, time: u64, record: Record) {
        self.latest = self.latest.max(time);
        self.arrivals += 1;
        self.waiting_bytes += record.bytes.len() + OVERHEAD_BYTES;
        self.waiting.insert((time, self.arrivals), record);
    }

    pub fn end_round(&mut self) {
        self.settled = std::mem::replace(&mut self.latest_of_last_round, self.latest);
    }

    pub fn end_recording(&mut self) {
        self.settled = u64::MAX;
    }

    /// Takes the earliest record, if no earlier one can still arrive or too many bytes are waiting.
    pub fn next_due(&mut self) -> Option<Record> {
        let first = self.waiting.first_entry()?;
        if first.key().0 > self.settled && self.waiting_bytes <= MOST_WAITING_BYTES {
            return None;
        }
        let record = first.remove();
        self.waiting_bytes -= record.bytes.len() + OVERHEAD_BYTES;
        Some(record)
    }
}
