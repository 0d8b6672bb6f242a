//! The profiles that a command names: files, standard input, or those in a folder or an archive.

mod finder;
mod folders;
mod inputs;
mod profile_file;
mod reading;
mod runs;
mod slices;
mod telling;

pub use folders::{newest_profile, side};
pub use reading::{profile, sum};
