//! Bytes in, a [`profile::Profile`] out, and the numbers that follow from it.
//! Nothing here touches a browser, a file system or a clock.

pub mod analysis;
mod error;
mod formats;
pub mod input;
pub mod limits;
pub mod names;
pub mod order;
pub mod profile;

pub use error::{Error, ErrorKind, Result};
pub use formats::pprof::messages as pprof_messages;
