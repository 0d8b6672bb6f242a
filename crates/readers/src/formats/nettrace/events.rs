//! The events of one block. An event's header usually has only the fields that differ from the previous one's.

use super::cursor::Cursor;

/// The bit of a block's flags that says so.
const HAS_SHORT_HEADERS: u16 = 1;
/// The bits of a short header that say which fields it has.
const HAS_TYPE: u8 = 1;
const HAS_WRITER: u8 = 1 << 1;
const HAS_THREAD: u8 = 1 << 2;
const HAS_STACK: u8 = 1 << 3;
const HAS_ACTIVITY: u8 = 1 << 4;
const HAS_RELATED_ACTIVITY: u8 = 1 << 5;
const HAS_PAYLOAD_SIZE: u8 = 1 << 7;
const ACTIVITY_BYTES: usize = 16;
/// In a long header, the highest bit of the type's number is a flag.
const TYPE_BITS: u32 = u32::MAX >> 1;

#[derive(Clone, Copy, Default)]
pub(super) struct Event<'a> {
    /// The number under which an earlier metadata block describes the event. It is 0 within such a block.
    pub type_number: u32,
    /// The thread that wrote the event. For a sample, that is the sampler.
    pub writer: u64,
    /// How many events the writer has tried to write, this one included.
    pub sequence_number: u32,
    /// The thread that the event is about.
    pub thread: u64,
    pub stack_number: u32,
    pub tick: u64,
    pub payload: &'a [u8],
}

/// Calls `visit` for each event. Gives `None` as soon as the block is damaged, or `visit` gives `None`.
pub(super) fn visit<'a>(
    block: Cursor<'a>,
    mut visit: impl FnMut(&Event<'a>) -> Option<()>,
) -> Option<()> {
    let (mut header, mut rest) = (block, block);
    rest.bytes(header.u16()?.into())?;
    let has_short_headers = header.u16()? & HAS_SHORT_HEADERS != 0;
    let mut event = Event::default();
    while !rest.0.is_empty() {
        if has_short_headers {
            event.read_short(&mut rest)?;
        } else {
            event.read_long(&mut rest)?;
        }
        visit(&event)?;
    }
    Some(())
}

impl<'a> Event<'a> {
    /// Turns the previous event into the next.
    #[inline(always)]
    fn read_short(&mut self, bytes: &mut Cursor<'a>) -> Option<()> {
        let flags = bytes.u8()?;
        if flags & HAS_TYPE != 0 {
            self.type_number = bytes.varint()? as u32;
        }
        if flags & HAS_WRITER != 0 {
            self.sequence_number = self.sequence_number.wrapping_add(bytes.varint()? as u32);
            self.writer = bytes.varint()?;
            let _processor = bytes.varint()?;
        }
        self.sequence_number = self.sequence_number.wrapping_add(1);
        if flags & HAS_THREAD != 0 {
            self.thread = bytes.varint()?;
        }
        if flags & HAS_STACK != 0 {
            self.stack_number = bytes.varint()? as u32;
        }
        self.tick = self.tick.wrapping_add(bytes.varint()?);
        let activities = (flags & (HAS_ACTIVITY | HAS_RELATED_ACTIVITY)).count_ones();
        bytes.bytes(activities as usize * ACTIVITY_BYTES)?;
        let size = match flags & HAS_PAYLOAD_SIZE {
            0 => self.payload.len(),
            _ => bytes.varint()?.try_into().ok()?,
        };
        self.payload = bytes.bytes(size)?;
        Some(())
    }

    fn read_long(&mut self, bytes: &mut Cursor<'a>) -> Option<()> {
        let _event_size = bytes.u32()?;
        self.type_number = bytes.u32()? & TYPE_BITS;
        self.sequence_number = bytes.u32()?;
        self.thread = bytes.u64()?;
        self.writer = bytes.u64()?;
        let _processor = bytes.u32()?;
        self.stack_number = bytes.u32()?;
        self.tick = bytes.u64()?;
        bytes.bytes(2 * ACTIVITY_BYTES)?;
        let size = bytes.u32()? as usize;
        self.payload = bytes.bytes(size)?;
        *bytes = bytes.at(size.next_multiple_of(4) - size);
        Some(())
    }
}
