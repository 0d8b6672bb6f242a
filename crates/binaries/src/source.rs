//! An executable may have gigabytes, of which a profile needs a few tables and functions. So it is read in slices.

use profscope_model::{Error, Result, limits};
use std::rc::Rc;

pub(crate) fn damaged() -> Error {
    Error::new("It is damaged or cut off.")
}

/// A file that can be read anywhere.
pub trait Source {
    fn size(&self) -> u64;

    /// Fills all of `buffer`. It is asked only for bytes that the file has.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// When the file was last changed, in seconds since 1970.
    fn modified_at(&self) -> Option<u64> {
        None
    }

    /// Fails if the file ends before these bytes do.
    fn slice(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        if offset
            .checked_add(length)
            .is_none_or(|end| end > self.size())
        {
            return Err(damaged());
        }
        limits::SECTION_BYTES.check(length)?;
        let mut bytes = vec![0; length as usize];
        self.read_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// Up to `length` bytes from the start.
    fn head(&self, length: u64) -> Result<Vec<u8>> {
        self.slice(0, length.min(self.size()))
    }

    fn whole(&self) -> Result<Vec<u8>> {
        limits::WHOLE_FILE_BYTES.check(self.size())?;
        self.slice(0, self.size())
    }
}

/// A file within a file, such as a member of a library.
pub(crate) struct Part {
    whole: Rc<dyn Source>,
    offset: u64,
    size: u64,
}

impl Part {
    pub fn new(whole: Rc<dyn Source>, offset: u64, size: u64) -> Result<Self> {
        match offset.checked_add(size) {
            Some(end) if end <= whole.size() => Ok(Self {
                whole,
                offset,
                size,
            }),
            _ => Err(damaged()),
        }
    }
}

impl Source for Part {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.whole.read_at(self.offset + offset, buffer)
    }
}

/// Bytes in memory.
impl<T: std::ops::Deref<Target = [u8]>> Source for T {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self[offset as usize..][..buffer.len()]);
        Ok(())
    }
}
