//! Xdebug writes a block for every single call, so the same few lines recur millions of times. Adding them up here
//! costs one look-up a line, and keeps memory from growing with the file.

use crate::limits;
use crate::profile::{Builder, FunctionId, PathId, Place, Site, SiteKind};
use hashbrown::HashMap;

/// When this many sums are held they are handed on, which bounds the table's memory.
const MOST_VALUES: usize = 1 << 22;
const NO_CALLEE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Combiner {
    /// Function and callee, then file and line, to the start of their sums.
    starts: HashMap<(u64, u64), u32>,
    keys: Vec<(u64, u64)>,
    /// For each key: the number of calls, then a cost for each event.
    values: Vec<i64>,
    events: usize,
}

impl Combiner {
    /// Only while nothing is held.
    pub fn set_events(&mut self, events: usize) {
        self.events = events;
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
        let (callee, calls) = call.map_or((NO_CALLEE, 0), |(callee, calls)| (callee.0, calls));
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let key = (pair(function.0, callee), pair(place.file.0, place.line));
        let start = match self.starts.get(&key) {
            Some(&start) => start as usize,
            None => self.insert(key, out),
        };
        let sums = &mut self.values[start..=start + costs.len()];
        let mut overflowed;
        (sums[0], overflowed) = sums[0].overflowing_add(calls);
        for (sum, &cost) in sums[1..].iter_mut().zip(costs) {
            let (new, overflows) = sum.overflowing_add(cost);
            *sum = new;
            overflowed |= overflows;
        }
        if overflowed {
            out.fail(limits::overflow());
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: (u64, u64), out: &mut Builder) -> usize {
        if self.values.len() >= MOST_VALUES {
            self.flush(out);
        }
        let start = self.values.len();
        self.values.resize(start + 1 + self.events, 0);
        self.keys.push(key);
        self.starts.insert(key, start as u32);
        start
    }

    pub fn flush(&mut self, out: &mut Builder) {
        for (&(functions, place), sums) in self.keys.iter().zip(self.values.chunks(1 + self.events)) {
            let place = Place { file: PathId((place >> 32) as u32), line: place as u32, address: 0 };
            let call = Some((FunctionId(functions as u32), sums[0])).filter(|(callee, _)| callee.0 != NO_CALLEE);
            let used = sums[1..].iter().rposition(|&cost| cost != 0).map_or(0, |last| last + 1);
            record(FunctionId((functions >> 32) as u32), place, call, &sums[1..=used], out);
        }
        *self = Self { events: self.events, ..Self::default() };
    }
}

/// Adds a cost line to its function or edge, and notes its place.
#[inline(always)]
pub(super) fn record(
    function: FunctionId,
    place: Place,
    call: Option<(FunctionId, i64)>,
    costs: &[i64],
    out: &mut Builder,
) {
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
