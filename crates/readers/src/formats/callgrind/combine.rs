//! Adds cost lines up before the builder sees them.
//!
//! Xdebug writes a block for every single call, so the same lines recur millions of times, and mostly in the same order.
//! Their sums are kept in that order, which spares most cache misses and keeps memory from growing with the file.
//! Callgrind writes each line or instruction once, so of those lines only the function's self cost is added up here.

use super::prefixes::{Prefixes, more_slots};
use hashbrown::DefaultHashBuilder;
use profscope_model::profile::{
    Builder, FunctionId, PathId, Place, Site, SiteKind, add_cost, add_each_cost,
    without_trailing_zeros,
};
use std::hash::BuildHasher;

/// When the table has this many values it is flushed to the builder, which bounds its memory.
const MOST_VALUES: usize = 1 << 22;
const FEWEST_SLOTS: usize = 64;
const NO_CALLEE: u32 = u32::MAX;
/// A row has its function and callee, its file and line, the number of calls, and then a cost for each event.
const KEY_VALUES: usize = 2;
const COSTS_START: usize = KEY_VALUES + 1;
const VACANT: u32 = u32::MAX;
/// 2^64 divided by the golden ratio. Multiplying by it spreads any change of a key over the high bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

type Key = [i64; KEY_VALUES];

/// Holds sums that the builder has not seen yet, so it must be flushed before a part ends.
#[derive(Default)]
pub(super) struct Combiner {
    /// Rows, in the order in which they first came.
    table: Vec<i64>,
    /// Where each row starts, by open addressing: a power of two of slots, at most half of them in use. `HashTable`
    /// is slower here, because it visits the rows in random order when it grows.
    slots: Vec<u32>,
    /// Where the row after the last used one starts. It is tried first, since lines mostly recur in the same order.
    next: usize,
    multipliers: [u64; KEY_VALUES],
    running: Option<FunctionId>,
    /// By event: the self cost of `running` that is not yet handed on.
    running_costs: Vec<i64>,
    /// The known prefixes point to rows of `table`, so they are cleared with it.
    pub prefixes: Prefixes,
}

/// A view of a [`Combiner`]'s table, for adding to rows that already exist.
pub(super) struct Sums<'a>(&'a mut [i64]);

impl Sums<'_> {
    /// Adds to the row that starts at index `row`. Returns `false` if a sum overflows.
    #[inline(always)]
    pub fn add(&mut self, row: usize, calls: i64, costs: &[i64]) -> bool {
        let sums = &mut self.0[row + KEY_VALUES..row + COSTS_START + costs.len()];
        add_cost(&mut sums[0], calls) & add_each_cost(&mut sums[1..], costs)
    }

    /// [`Sums::add`] for exactly two costs, unrolled by hand because the browser's build, optimised for size, would
    /// not.
    #[inline(always)]
    pub fn add_two(&mut self, row: usize, calls: i64, [first, second]: [i64; 2]) -> bool {
        let sums = &mut self.0[row + KEY_VALUES..row + COSTS_START + 2];
        add_cost(&mut sums[0], calls)
            & add_cost(&mut sums[1], first)
            & add_cost(&mut sums[2], second)
    }
}

#[inline(always)]
fn add_to(sums: &mut [i64], costs: &[i64], out: &mut Builder) {
    if !add_each_cost(sums, costs) {
        out.overflowed();
    }
}

impl Combiner {
    /// Resets the combiner for this number of events. Call it only after a flush, because it discards pending sums.
    pub fn set_events(&mut self, events: usize) {
        let hasher = DefaultHashBuilder::default();
        let multipliers = [0, 1].map(|index| hasher.hash_one(index) | 1);
        *self = Self {
            multipliers,
            running_costs: vec![0; events],
            ..Self::default()
        };
        self.resize(FEWEST_SLOTS);
    }

    #[inline(always)]
    fn width(&self) -> usize {
        COSTS_START + self.running_costs.len()
    }

    /// Adds a cost line that is expected to recur. Returns the index at which its row starts in the table.
    pub fn add_recurring(
        &mut self,
        function: FunctionId,
        (file, line): (PathId, u32),
        call: Option<(FunctionId, i64)>,
        costs: &[i64],
        out: &mut Builder,
    ) -> usize {
        let (callee, calls) = call.map_or((NO_CALLEE, 0), |(callee, calls)| (callee.0, calls));
        let pair = |high: u32, low: u32| (u64::from(high) << 32 | u64::from(low)) as i64;
        let key = [pair(function.0, callee), pair(file.0, line)];
        let start = if self.has_key(self.next, key) {
            self.next
        } else {
            self.row_of(key, out)
        };
        self.next = start + self.width();
        if !Sums(&mut self.table).add(start, calls, costs) {
            out.overflowed();
        }
        start
    }

    pub fn prefixes_and_sums(&mut self) -> (&Prefixes, Sums<'_>) {
        (&self.prefixes, Sums(&mut self.table))
    }

    pub fn end_of_rows(&self) -> usize {
        self.table.len()
    }

    /// Returns the source line of the row that starts at index `row`.
    pub fn line_of(&self, row: usize) -> u32 {
        self.table[row + 1] as u32
    }

    /// Adds a cost line that is not expected to recur, so it gets no row in the table.
    pub fn add_single(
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
        out.add_site(
            &Site {
                function,
                place,
                kind: SiteKind::SelfCost,
            },
            costs,
        );
    }

    /// The pending self costs by event, if the last self cost given to [`Combiner::add_single`] was this function's.
    #[inline(always)]
    pub fn running_costs(&mut self, function: FunctionId) -> Option<&mut [i64]> {
        (self.running == Some(function)).then_some(&mut self.running_costs)
    }

    fn end_run(&mut self, out: &mut Builder) {
        if let Some(function) = self.running.take() {
            out.add_self_cost(function, &self.running_costs);
            self.running_costs.fill(0);
        }
    }

    #[inline(always)]
    fn has_key(&self, start: usize, key: Key) -> bool {
        matches!(self.table.get(start..), Some(&[first, second, ..]) if first == key[0] && second == key[1])
    }

    /// The key's slot, or the vacant one that it would take.
    #[inline(always)]
    fn slot_of(&self, key: Key) -> usize {
        let mixed = (key[0] as u64).wrapping_mul(self.multipliers[0])
            ^ (key[1] as u64).wrapping_mul(self.multipliers[1]);
        let mut slot = ((mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO) >> 40) as usize;
        loop {
            slot &= self.slots.len() - 1;
            if self.slots[slot] == VACANT || self.has_key(self.slots[slot] as usize, key) {
                return slot;
            }
            slot += 1;
        }
    }

    #[inline(always)]
    fn row_of(&mut self, key: Key, out: &mut Builder) -> usize {
        match self.slots[self.slot_of(key)] {
            VACANT => self.insert(key, out),
            start => start as usize,
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: Key, out: &mut Builder) -> usize {
        if self.table.len() >= MOST_VALUES {
            self.flush(out);
        } else if 2 * self.table.len() >= self.slots.len() * self.width() {
            self.resize(more_slots(self.slots.len()));
        }
        let slot = self.slot_of(key);
        let start = self.table.len();
        self.slots[slot] = start as u32;
        self.table.extend(key);
        self.table.resize(start + self.width(), 0);
        start
    }

    fn resize(&mut self, slots: usize) {
        self.slots = vec![VACANT; slots];
        for start in (0..self.table.len()).step_by(self.width()) {
            let slot = self.slot_of([self.table[start], self.table[start + 1]]);
            self.slots[slot] = start as u32;
        }
    }

    pub fn flush(&mut self, out: &mut Builder) {
        self.end_run(out);
        for row in self.table.chunks(self.width()) {
            let place = Place {
                file: PathId((row[1] >> 32) as u32),
                line: row[1] as u32,
                address: 0,
            };
            let call = Some((FunctionId(row[0] as u32), row[KEY_VALUES]))
                .filter(|(callee, _)| callee.0 != NO_CALLEE);
            record(
                FunctionId((row[0] >> 32) as u32),
                place,
                call,
                without_trailing_zeros(&row[COSTS_START..]),
                out,
            );
        }
        self.table.clear();
        self.prefixes = Prefixes::default();
        self.resize(FEWEST_SLOTS);
    }
}

/// Adds a cost line to its function or edge, and notes its place.
fn record(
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
            out.add_self_cost(function, costs);
            SiteKind::SelfCost
        }
    };
    out.add_site(
        &Site {
            function,
            place,
            kind,
        },
        costs,
    );
}
