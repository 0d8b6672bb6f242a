//! A PDB is a small file system. It holds numbered streams, each scattered over blocks of one size, and a directory that
//! lists the blocks of each.

use super::fields::Fields;
use crate::Source;
use crate::source::damaged;
use profscope_model::Result;
use std::rc::Rc;

pub(crate) const MAGIC: &[u8; 32] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
/// The magic and six numbers.
const HEADER_BYTES: u64 = 56;
/// The size that the directory gives to a stream that was deleted.
const DELETED: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Stream {
    file: Rc<dyn Source>,
    block_bytes: u64,
    blocks: Rc<[u32]>,
    size: u64,
}

impl Source for Stream {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let (blocks, within) = (
                &self.blocks[(offset / self.block_bytes) as usize..],
                offset % self.block_bytes,
            );
            // Neighbouring blocks are read at once, because in a browser each read is slow however small it is.
            let needed = (within + buffer.len() as u64).div_ceil(self.block_bytes) as usize;
            let neighbours = blocks[..needed]
                .windows(2)
                .take_while(|pair| pair[0] + 1 == pair[1]);
            let reach = (neighbours.count() as u64 + 1) * self.block_bytes - within;
            let piece;
            (piece, buffer) = buffer.split_at_mut(reach.min(buffer.len() as u64) as usize);
            self.file
                .read_at(u64::from(blocks[0]) * self.block_bytes + within, piece)?;
            offset += piece.len() as u64;
        }
        Ok(())
    }
}

pub(super) struct Streams(Vec<Stream>);

impl Streams {
    pub fn open(file: &Rc<dyn Source>) -> Result<Self> {
        let header = file.slice(0, HEADER_BYTES)?;
        let mut header = Fields(&header).at(MAGIC.len() as u32)?;
        let block_bytes = u64::from(header.u32()?);
        let (_free_blocks, block_count) = (header.u32()?, header.u32()?);
        let directory_bytes = u64::from(header.u32()?);
        if block_bytes < 512 || u64::from(block_count) * block_bytes > file.size() {
            return Err(damaged());
        }
        // No block belongs to two streams, so all streams together are no larger than the file.
        let mut unused_blocks = u64::from(block_count);
        let mut stream = |size: u64, numbers: &mut Fields| {
            let count = size.div_ceil(block_bytes);
            unused_blocks = unused_blocks.checked_sub(count).ok_or_else(damaged)?;
            let block = |_| {
                Some(numbers.u32()?)
                    .filter(|&block| block < block_count)
                    .ok_or_else(damaged)
            };
            Result::Ok(Stream {
                file: file.clone(),
                block_bytes,
                blocks: (0..count).map(block).collect::<Result<_>>()?,
                size,
            })
        };
        // The header is followed by the blocks that hold the list of the directory's blocks.
        let first_block = file.head(block_bytes)?;
        let mut list_blocks = Fields(&first_block).at(HEADER_BYTES as u32 - 4)?;
        let list = stream(directory_bytes.div_ceil(block_bytes) * 4, &mut list_blocks)?.whole()?;
        let directory = stream(directory_bytes, &mut Fields(&list))?.whole()?;
        let mut directory = Fields(&directory);
        // Streams are numbered by 16 bits.
        let count = u16::try_from(directory.u32()?).map_err(|_| damaged())?;
        let mut sizes = directory.take(u32::from(count) * 4)?;
        let mut streams = Vec::new();
        while let Ok(size) = sizes.u32() {
            let size = if size == DELETED { 0 } else { size };
            streams.push(stream(size.into(), &mut directory)?);
        }
        Ok(Self(streams))
    }

    /// `None` if the stream is empty or absent. The number 0xffff, which stands for no stream, is never present.
    pub fn get(&self, number: u16) -> Option<&Stream> {
        self.0
            .get(usize::from(number))
            .filter(|stream| stream.size > 0)
    }

    pub fn needed(&self, number: u16) -> Result<&Stream> {
        self.get(number).ok_or_else(damaged)
    }
}
