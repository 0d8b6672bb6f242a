//! The profiles that a command names: files, standard input, or those in a folder or an archive.

mod decompressing;
mod dsym;
mod finder;
mod folders;
mod inputs;
mod profile_file;
mod read_ahead;
mod reading;
mod runs;
mod series;
mod slices;
mod telling;

pub use folders::{files_in, newest_profile, side};
pub use reading::profile;
pub use series::{for_page, order_as_named, series, tell_of_misplaced_numbers};
