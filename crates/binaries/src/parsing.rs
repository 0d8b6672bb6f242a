//! Lets the `object` crate parse a file that is read in slices.

use crate::Source;
use object::read::{ReadCache, ReadCacheOps, ReadRef};
use profscope_model::Result;
use std::ops::Range;

/// Names are read in blocks of twice this size, so a name of up to this length is always found whole.
const NAME_BLOCK_BYTES: u64 = 1 << 18;

/// What is parsed borrows from a cache of the bytes that were read, so it lives only as long as `work` runs. Symbols
/// are therefore parsed anew when they are needed, which for most files of a build folder is never.
pub(crate) fn with_slices<T>(
    source: &dyn Source,
    work: impl FnOnce(Slices) -> Result<T>,
) -> Result<T> {
    let cache = ReadCache::new(Cursor {
        source,
        position: 0,
    });
    work(Slices(&cache))
}

struct Cursor<'a> {
    source: &'a dyn Source,
    position: u64,
}

/// The cache checks each range against the size of the file before it reads.
impl ReadCacheOps for Cursor<'_> {
    fn len(&mut self) -> std::result::Result<u64, ()> {
        Ok(self.source.size())
    }

    fn seek(&mut self, position: u64) -> std::result::Result<u64, ()> {
        self.position = position;
        Ok(position)
    }

    fn read(&mut self, buffer: &mut [u8]) -> std::result::Result<usize, ()> {
        self.read_exact(buffer).map(|()| buffer.len())
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> std::result::Result<(), ()> {
        self.source.read_at(self.position, buffer).map_err(drop)?;
        self.position += buffer.len() as u64;
        Ok(())
    }
}

/// What is needed of the cache, without the lifetime of its source.
trait Cache {
    fn size(&self) -> std::result::Result<u64, ()>;
    fn bytes(&self, offset: u64, size: u64) -> std::result::Result<&[u8], ()>;
}

impl Cache for ReadCache<Cursor<'_>> {
    fn size(&self) -> std::result::Result<u64, ()> {
        self.len()
    }

    fn bytes(&self, offset: u64, size: u64) -> std::result::Result<&[u8], ()> {
        profscope_model::limits::SECTION_BYTES
            .check(size)
            .map_err(drop)?;
        self.read_bytes_at(offset, size)
    }
}

/// Reads names in blocks. `ReadCache` alone would read each name separately, which is slow in a browser, and would give
/// up on names of more than 4 kB.
#[derive(Clone, Copy)]
pub(crate) struct Slices<'a>(&'a dyn Cache);

impl<'a> ReadRef<'a> for Slices<'a> {
    fn len(self) -> std::result::Result<u64, ()> {
        self.0.size()
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> std::result::Result<&'a [u8], ()> {
        self.0.bytes(offset, size)
    }

    fn read_bytes_at_until(self, range: Range<u64>, end: u8) -> std::result::Result<&'a [u8], ()> {
        let start = range.start - range.start % NAME_BLOCK_BYTES;
        let size = range.end.checked_sub(start).ok_or(())?;
        let block = self.0.bytes(start, size.min(2 * NAME_BLOCK_BYTES))?;
        let rest = block.get((range.start - start) as usize..).ok_or(())?;
        Ok(&rest[..memchr::memchr(end, rest).ok_or(())?])
    }
}
