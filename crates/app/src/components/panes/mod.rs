//! The panes of one profile.

pub mod details;
mod findings;
pub mod functions;
mod own_code;
mod source;
pub mod strip;
pub mod views;
