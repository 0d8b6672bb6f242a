//! Bytes in, a profile out. Nothing here touches a browser, a file system or a clock.

pub mod archive;
mod formats;
pub mod given;
pub mod input;

pub use profscope_binaries as binaries;
