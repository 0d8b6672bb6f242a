//! Each command, with its own options.

pub mod compare;
pub mod diff;
pub mod export;
pub mod function;
pub mod info;
pub mod judging;
pub mod manual;
mod next;
pub mod open;
pub mod record;
pub mod report;
pub mod top;
pub mod tree;
pub mod trend;
