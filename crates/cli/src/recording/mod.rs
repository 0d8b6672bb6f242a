//! Runs a user's program, with a profiler or without one.

mod choosing;
mod heaptrack;
mod invocation;
mod launching;
mod outputs;
mod program;
mod py_spy;
mod remedy;
mod running;
mod saving;
mod shell_words;
mod shield;
pub mod turns;

pub use choosing::{Choice, Wish, choose};
pub use invocation::{Invocation, quoted};
pub use launching::{Recorded, Recorder, uses_perf};
pub use program::Target;
pub use py_spy::exec_traceable;
pub use running::{Signals, Streams};
pub use saving::{Destination, keep_executables};
pub use shell_words::parse_command;
