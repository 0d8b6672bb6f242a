//! What was seen of a command apart from its profile, when it took turns with another command.

use serde::{Deserialize, Serialize};

/// Each side of such a comparison has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// By turn: the nanoseconds that the command took without a profiler. `None` if something else than time is compared.
    pub elapsed: Option<Vec<i64>>,
    /// The first exit code that was not 0, or else 0.
    pub exit_code: i32,
    pub output: OutputMatch,
}

/// How the standard outputs of the two commands compare. Lines count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum OutputMatch {
    /// They are the same, apart from so many lines that differ between two runs of one command too.
    Same {
        varying_lines: usize,
    },
    Differs {
        first_line: usize,
    },
    /// Every line differs between two runs of one command.
    Unknown,
}
