//! Notices the events that the runtime dropped because its buffer was full. Each thread numbers the events that it tries
//! to write, so a dropped one leaves a gap.

use super::cursor::Cursor;
use super::events::Event;
use hashbrown::HashMap;

#[derive(Default)]
pub(super) struct Losses {
    /// The writer of the last event, and that event's number. Most events have the same writer as the one before.
    writer: u64,
    last_number: u32,
    /// The same for the other writers.
    last_numbers: HashMap<u64, u32>,
    pub count: u64,
}

impl Losses {
    #[inline(always)]
    pub fn note_event(&mut self, event: &Event) {
        self.reach(event.writer, event.sequence_number.wrapping_sub(1));
        self.last_number = event.sequence_number;
    }

    /// A sequence point states how far each writer had got, which shows the losses that no event follows.
    pub fn note_sequence_point(&mut self, mut block: Cursor) -> Option<()> {
        let _tick = block.u64()?;
        for _ in 0..block.u32()? {
            self.reach(block.u64()?, block.u32()?);
        }
        Some(())
    }

    /// Says that the writer's events up to this number should have been seen. A lower number than the last is that of a
    /// new thread with an old one's id.
    #[inline(always)]
    fn reach(&mut self, writer: u64, number: u32) {
        if writer != self.writer {
            self.last_numbers.insert(self.writer, self.last_number);
            self.writer = writer;
            self.last_number = self.last_numbers.get(&writer).copied().unwrap_or(0);
        }
        self.count += u64::from(number.saturating_sub(self.last_number));
        self.last_number = self.last_number.max(number);
    }
}
