//! Each command, with its own options.

pub mod diff;
pub mod export;
pub mod function;
pub mod manual;
pub mod open;
pub mod report;
pub mod top;
pub mod trend;
