//! Turns a profile into what is shown: tables, pictures and exports. A [`Session`] is the way in.

mod change;
mod data;
mod details;
pub mod export;
mod figures;
mod filter;
mod forest;
mod groups;
mod memo;
mod overview;
mod pictures;
mod scene;
mod session;
mod summary;
mod tables;

pub use figures::printable;
pub use session::Session;
pub use summary::warning_text;
