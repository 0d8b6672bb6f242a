//! Plain bytes from compressed ones, and ways to take them within the limits.

pub(crate) mod decompress;
mod members;
mod zstd;

pub(crate) use decompress::check_growth;
pub(crate) use members::Member;
pub(crate) use zstd::Zstd;

use profscope_model::{Result, limits};
use std::io::{self, Read};

/// Small enough to stay in the processor's cache while it is read.
pub(crate) const BLOCK_BYTES: usize = 1 << 17;

/// For a format that must be held whole before it can be understood.
pub fn read_all(input: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_up_to(input, limits::WHOLE_FILE_BYTES.most + 1, &mut bytes)?;
    limits::WHOLE_FILE_BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}

/// Appends up to `most` bytes to `bytes`, and returns how many it read.
///
/// It goes in steps, because `read_to_end` clears all the room that is left before each read. With a pipe, which gives
/// little at a time, that takes quadratic time.
pub(crate) fn read_up_to(input: &mut dyn Read, most: u64, bytes: &mut Vec<u8>) -> io::Result<u64> {
    let mut count = 0;
    loop {
        let step = (most - count).min(BLOCK_BYTES as u64);
        match input.take(step).read_to_end(bytes)? {
            0 => return Ok(count),
            more => count += more as u64,
        }
    }
}
