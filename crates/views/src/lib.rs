//! Turns a profile into what is shown: tables, pictures and exports. A [`Session`] is the way in.

mod baseline;
mod change;
mod data;
mod details;
pub mod export;
mod figures;
mod filter;
mod findings;
mod forest;
mod groups;
mod labels;
mod memo;
mod naming;
mod outline;
mod overview;
mod packages;
mod pictures;
mod projection;
mod runs;
mod scene;
mod sentence;
mod session;
mod source;
mod start_up;
mod summary;
mod tables;
mod transforms;

pub use figures::printable;
pub use session::Session;
pub use summary::warning_text;
