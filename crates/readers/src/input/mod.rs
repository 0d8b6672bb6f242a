//! From one file as people have it to a profile: decompress, decode, clean, detect the format, and feed its reader.
//!
//! One thread reads a file. Threads cannot share memory without HTTP headers that a plain static host does not send,
//! and the second half of a Callgrind file uses names that the first half defines.

pub mod archive;
mod cleanup;
mod diagnose;
mod foreign;
mod gutter;
mod head;
mod loader;
mod log_prefix;

pub use crate::bytes::decompress::{decompressed, is_compressed};
pub use head::inspect;
pub use loader::{Loader, MOST_BYTES_READ_AHEAD, read_recorded, read_unaided};
