//! Turns a profile into what is shown: tables, pictures and exports.

pub mod export;
