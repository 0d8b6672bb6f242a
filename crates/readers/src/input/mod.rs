//! From one file as people have it to a profile: decompress, decode, clean, detect the format, and feed its reader.

pub mod archive;
mod cleanup;
mod diagnose;
mod foreign;
mod gutter;
mod head;
mod loader;
mod log_prefix;

pub use head::inspect;
pub use loader::{Loader, read_recorded};
