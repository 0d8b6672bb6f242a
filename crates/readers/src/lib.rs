//! Bytes in, a profile out. Nothing here touches a browser, a file system or a clock.
//!
//! The modules are layers. Each uses only those before it in this list, which `tests/layers.rs` checks:
//! `bytes`, `common`, `formats`, `input`, `open`.

mod bytes;
mod common;
mod formats;
pub mod input;
pub mod open;

pub use bytes::read_all;
pub use common::reader::Aids;
pub use profscope_binaries as binaries;
