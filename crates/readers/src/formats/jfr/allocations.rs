//! What only the order of allocations tells: which samples reach back before the recording, and what was never freed.

use super::chunk::{Chunk, Header};
use super::measures::Measure;
use super::samples::Recorded;
use super::threads::ThreadKey;
use crate::common::threads::ThreadPart;
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::Sample;

/// An early sample of a virtual thread is taken for its carrier's first if it is this many times heavier than any later
/// sample.
const OUTWEIGHING: i64 = 10;

/// Removes each thread's first allocation sample. A JDK sample weighs all that its thread has allocated since the
/// previous one, so the first includes all that came before the recording, which may be days of work (JDK-8307488).
#[derive(Default)]
pub(super) struct FirstSamples {
    /// The threads whose next sample reaches back no further than the recording does.
    covered: HashSet<ThreadKey>,
    end_of_last_chunk: Option<i64>,
}

impl FirstSamples {
    /// Takes a chunk's samples in the order of their times, and removes those that reach back.
    pub fn remove(&mut self, header: &Header, chunk: &Chunk, samples: &mut Vec<Recorded>) {
        let last_end = self.end_of_last_chunk.replace(header.end());
        if last_end.is_none_or(|last_end| !header.follows(last_end)) {
            self.covered.clear();
            remove_first_of_carriers(samples);
        }
        for start in chunk.events_named("jdk.ThreadStart") {
            let thread = ThreadKey::of(chunk, chunk.field(start, "thread"));
            self.covered.insert(thread);
        }
        samples.retain(|sample| {
            sample.measure != Measure::Allocated
                || sample.thread.is_virtual()
                || !self.covered.insert(sample.thread)
        });
    }
}

/// Removes the samples of virtual threads that seem to be the first of their carrier thread. The weight is counted per
/// carrier, which a sample does not name, so an outsized weight is the only sign.
fn remove_first_of_carriers(samples: &mut Vec<Recorded>) {
    let is_meant =
        |sample: &Recorded| sample.measure == Measure::Allocated && sample.thread.is_virtual();
    let meant: Vec<_> = samples.iter().filter(|sample| is_meant(sample)).collect();
    let later = &meant[meant.len().div_ceil(4)..];
    if let Some(heaviest) = later.iter().filter_map(|sample| sample.weight).max() {
        let most = heaviest.saturating_mul(OUTWEIGHING);
        samples.retain(|sample| !is_meant(sample) || sample.weight <= Some(most));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Block {
    pub sample: Sample,
    pub thread: ThreadPart,
}

/// The blocks of `malloc` that async-profiler has seen and that are not freed yet.
#[derive(Default)]
pub(super) struct NativeHeap {
    /// By address.
    live: HashMap<u64, Block>,
    /// By address: when it was last freed in the current chunk.
    freed: HashMap<u64, i64>,
    /// Whether any free was recorded. With the option `nofree` none is, and nothing is known about leaks.
    has_frees: bool,
}

impl NativeHeap {
    /// Call it before the chunk's allocations.
    pub fn start_chunk(&mut self, header: &Header, chunk: &Chunk) {
        self.freed.clear();
        for free in chunk.events_named("profiler.Free") {
            let time = chunk.start_of(header, free);
            if let (Some(address), Some(time)) = (chunk.number(free, "address"), time) {
                let last = self.freed.entry(address).or_insert(time);
                *last = time.max(*last);
                self.live.remove(&address);
                self.has_frees = true;
            }
        }
    }

    pub fn allocate(&mut self, address: u64, block: Block) {
        if self.freed.get(&address) < Some(&block.sample.time) {
            self.live.insert(address, block);
        }
    }

    /// Returns the blocks that were never freed, in the order of their allocation.
    pub fn leaks(&self) -> Vec<Block> {
        let mut leaks: Vec<_> = self.live.iter().filter(|_| self.has_frees).collect();
        leaks.sort_by_key(|&(&address, block)| (block.sample.time, address));
        leaks.into_iter().map(|(_, &block)| block).collect()
    }
}
