//! The profiles that a command names: files, standard input, or those in a folder or an archive.

mod archives;
mod executables;
mod finder;
mod folders;
mod reading;
mod runs;
mod slices;

pub use folders::{newest_profile, side};
pub use reading::{profile, sum};
