//! The fields of a record, one after the other. Each method gives `None` if the record ends too early.

#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).ok()?)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N as u64)?.try_into().ok()
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// Reads a process or thread id. It is -1 for the kernel, and for a thread that has exited.
    pub fn id(&mut self) -> Option<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// Reads `count` numbers of eight bytes each.
    pub fn words(&mut self, count: u64) -> Option<Words<'a>> {
        Some(Words(self.bytes(count.checked_mul(8)?)?.as_chunks().0))
    }

    /// All that is left, as numbers of eight bytes.
    pub fn all_words(self) -> Words<'a> {
        Words(self.0.as_chunks().0)
    }

    /// A text that ends in a 0, as the last field of a record.
    pub fn text(self) -> String {
        let end = memchr::memchr(0, self.0).unwrap_or(self.0.len());
        String::from_utf8_lossy(&self.0[..end]).into()
    }

    /// Reads a 32-bit length and then a text of that many bytes.
    pub fn counted_text(&mut self) -> Option<String> {
        let length = self.u32()?;
        Some(Fields(self.bytes(length.into())?).text())
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Words<'a>(&'a [[u8; 8]]);

impl Words<'_> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u64> {
        self.0.iter().copied().map(u64::from_le_bytes)
    }

    pub fn get(self, index: usize) -> Option<u64> {
        self.0.get(index).copied().map(u64::from_le_bytes)
    }
}
