//! Adds cost lines up before the builder sees them.
//!
//! Xdebug writes a block for every single call, so the same few lines recur millions of times. A table that holds each
//! key beside its sums takes one cache miss a line, and keeps memory from growing with the file. Valgrind writes each
//! instruction once, so of those lines only the function's self cost is added up here.

use crate::limits;
use crate::profile::{Builder, FunctionId, PathId, Place, Site, SiteKind};
use hashbrown::DefaultHashBuilder;
use std::hash::BuildHasher;

/// A table of this many values is handed on, not grown, which bounds its memory.
const MOST_VALUES: usize = 1 << 22;
const FEWEST_ROWS: usize = 64;
const NO_CALLEE: u32 = u32::MAX;
/// A row has its function and callee, its file and line, the number of calls, and then a cost for each event.
const KEY_VALUES: usize = 2;
const COSTS_START: usize = KEY_VALUES + 1;
/// No function has the largest id.
const VACANT: i64 = -1;

type Key = [i64; KEY_VALUES];

#[derive(Default)]
pub(super) struct Combiner {
    /// Open addressing, at most half full, with a power of two of rows.
    table: Vec<i64>,
    rows: usize,
    /// Where each row in use starts, in the order of the file.
    starts: Vec<usize>,
    multipliers: [u64; KEY_VALUES],
    running: Option<FunctionId>,
    /// By event: the self cost of `running` that is not yet handed on.
    running_costs: Vec<i64>,
}

#[inline(always)]
fn add_to(sums: &mut [i64], costs: &[i64], out: &mut Builder) {
    for (sum, &cost) in sums.iter_mut().zip(costs) {
        let new = sum.wrapping_add(cost);
        if (*sum ^ new) & (cost ^ new) < 0 {
            out.fail(limits::overflow());
        }
        *sum = new;
    }
}

impl Combiner {
    /// Only while nothing is held.
    pub fn set_events(&mut self, events: usize) {
        let hasher = DefaultHashBuilder::default();
        let multipliers = [0, 1].map(|index| hasher.hash_one(index) | 1);
        *self = Self { multipliers, running_costs: vec![0; events], ..Self::default() };
        self.resize(FEWEST_ROWS);
    }

    #[inline(always)]
    fn width(&self) -> usize {
        COSTS_START + self.running_costs.len()
    }

    #[inline(always)]
    pub fn add(
        &mut self,
        function: FunctionId,
        place: Place,
        call: Option<(FunctionId, i64)>,
        costs: &[i64],
        out: &mut Builder,
    ) {
        if place.address != 0 {
            return self.add_instruction(function, place, call, costs, out);
        }
        let (callee, calls) = call.map_or((NO_CALLEE, 0), |(callee, calls)| (callee.0, calls));
        let pair = |high: u32, low: u32| (u64::from(high) << 32 | u64::from(low)) as i64;
        let key = [pair(function.0, callee), pair(place.file.0, place.line)];
        let mut start = self.find(key);
        if self.table[start] == VACANT {
            start = self.insert(key, out);
        }
        let (count, sums) = self.table[start + KEY_VALUES..start + COSTS_START + costs.len()].split_at_mut(1);
        add_to(count, &[calls], out);
        add_to(sums, costs, out);
    }

    #[inline(always)]
    fn add_instruction(
        &mut self,
        function: FunctionId,
        place: Place,
        call: Option<(FunctionId, i64)>,
        costs: &[i64],
        out: &mut Builder,
    ) {
        if call.is_some() {
            return record(function, place, call, costs, out);
        }
        if self.running != Some(function) {
            self.end_run(out);
            self.running = Some(function);
        }
        add_to(&mut self.running_costs, costs, out);
        out.add_site(&Site { function, place, kind: SiteKind::Own }, costs);
    }

    fn end_run(&mut self, out: &mut Builder) {
        if let Some(function) = self.running.take() {
            out.add_own(function, &self.running_costs);
            self.running_costs.fill(0);
        }
    }

    /// The start of the key's row, or of the vacant one that it would take.
    #[inline(always)]
    fn find(&self, key: Key) -> usize {
        let mixed =
            (key[0] as u64).wrapping_mul(self.multipliers[0]) ^ (key[1] as u64).wrapping_mul(self.multipliers[1]);
        let mut row = ((mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        loop {
            let start = (row & (self.rows - 1)) * self.width();
            let held = self.table[start];
            if held == key[0] && self.table[start + 1] == key[1] || held == VACANT {
                return start;
            }
            row += 1;
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: Key, out: &mut Builder) -> usize {
        if 2 * self.starts.len() >= self.rows {
            if self.table.len() >= MOST_VALUES { self.flush(out) } else { self.resize(2 * self.rows) }
        }
        let start = self.find(key);
        self.table[start..start + KEY_VALUES].copy_from_slice(&key);
        self.starts.push(start);
        start
    }

    fn resize(&mut self, rows: usize) {
        let width = self.width();
        let old = std::mem::replace(&mut self.table, vec![0; rows * width]);
        self.rows = rows;
        self.table.iter_mut().step_by(width).for_each(|first| *first = VACANT);
        for index in 0..self.starts.len() {
            let row = &old[self.starts[index]..][..width];
            let start = self.find([row[0], row[1]]);
            self.table[start..start + width].copy_from_slice(row);
            self.starts[index] = start;
        }
    }

    pub fn flush(&mut self, out: &mut Builder) {
        self.end_run(out);
        let width = self.width();
        for start in self.starts.drain(..) {
            let row = &mut self.table[start..start + width];
            let place = Place { file: PathId((row[1] >> 32) as u32), line: row[1] as u32, address: 0 };
            let call = Some((FunctionId(row[0] as u32), row[KEY_VALUES])).filter(|(callee, _)| callee.0 != NO_CALLEE);
            let costs = &row[COSTS_START..];
            let used = costs.iter().rposition(|&cost| cost != 0).map_or(0, |last| last + 1);
            record(FunctionId((row[0] >> 32) as u32), place, call, &costs[..used], out);
            row.fill(0);
            row[0] = VACANT;
        }
    }
}

/// Adds a cost line to its function or edge, and notes its place.
fn record(function: FunctionId, place: Place, call: Option<(FunctionId, i64)>, costs: &[i64], out: &mut Builder) {
    let kind = match call {
        Some((callee, calls)) => {
            out.add_edge(function, callee, calls, Some(costs));
            SiteKind::Call { callee, calls }
        }
        None => {
            out.add_own(function, costs);
            SiteKind::Own
        }
    };
    out.add_site(&Site { function, place, kind }, costs);
}
