//! The [`profile::Profile`] that every format is read into, the builder that makes one, and what a function's name
//! means. Nothing here touches a browser, a file system or a clock.

pub mod components;
mod error;
pub mod limits;
pub mod names;
pub mod order;
pub mod prefix_tree;
pub mod profile;

pub use error::{Error, ErrorKind, Result};
