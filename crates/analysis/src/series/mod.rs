//! What follows from many runs of one program. `docs/series.md` has the rules.
//!
//! `kinship` settles whether files are such runs, and `uniting` gives a function the same identity in all of them. The
//! other modules take one figure for each run, in the order of the runs, and say what shape those figures have.

mod growth;
mod kinship;
mod noise;
mod steps;
mod uniting;

pub use growth::{Drift, Power, can_drift, drift, keeps_growing, power_of_growth};
pub use noise::{median, standing_out};
pub use steps::{Step, steps, without_steps};
pub use uniting::settle;
