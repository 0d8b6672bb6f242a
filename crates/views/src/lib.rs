//! Turns a profile into what is shown: tables, pictures and exports.

pub mod export;
mod session;

pub use session::Session;
