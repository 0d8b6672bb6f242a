//! The samples of one thread, packed into about five bytes each until the names are known.

use super::cursor::Cursor;
use super::runtime::Code;
use super::stacks::Stack;
use prost::encoding::encode_varint;

/// A full page is never moved, whereas one long list would need twice its size while it grows.
const PAGE_BYTES: usize = 1 << 15;
const LONGEST_PACKED_SAMPLE: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct ThreadSample {
    pub time: i64,
    /// The nanoseconds that it stands for.
    pub length: i64,
    pub stack: Stack,
    pub code: Code,
}

#[derive(Default)]
pub(super) struct Samples {
    pages: Vec<Vec<u8>>,
    pub count: u64,
    last_time: i64,
    /// The sampler goes through all threads in each round. This is the last round that had this thread.
    last_round: Option<u64>,
}

impl Samples {
    /// `round` is the sampler's current round. A thread's second sample in it shows that the next has begun.
    pub fn add(&mut self, time: i64, stack: Stack, code: Code, round: &mut u64) {
        *round += u64::from(self.last_round == Some(*round));
        // A thread without managed frames is not sampled, and Windows gives an ended thread's id to a new one. The time
        // for which a thread was missing belongs to no stack.
        let follows_last = self.last_round.is_some_and(|last| last + 1 >= *round);
        let time = time.max(self.last_time);
        let page = match self.pages.last_mut() {
            Some(page) if page.len() + LONGEST_PACKED_SAMPLE <= PAGE_BYTES => page,
            _ => self.pages.push_mut(Vec::new()),
        };
        let flags = u64::from(follows_last) << 1 | u64::from(code == Code::Managed);
        encode_varint((time - self.last_time) as u64, page);
        encode_varint(u64::from(stack.0) << 2 | flags, page);
        self.count += 1;
        (self.last_time, self.last_round) = (time, Some(*round));
    }

    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Goes through the samples in the order of time, and frees each page after it.
    pub fn drain(self, mut visit: impl FnMut(ThreadSample)) {
        let mut time = 0;
        for page in self.pages {
            let mut bytes = Cursor(&page);
            while let (Some(distance), Some(rest)) = (bytes.varint(), bytes.varint()) {
                time += distance as i64;
                visit(ThreadSample {
                    time,
                    length: if rest & 2 == 0 { 0 } else { distance as i64 },
                    stack: Stack((rest >> 2) as u32),
                    code: if rest & 1 == 0 {
                        Code::External
                    } else {
                        Code::Managed
                    },
                });
            }
        }
    }
}
