//! Executables and the other files that explain a profile's addresses, as the page deals with them.

use serde::{Deserialize, Serialize};

/// Under whose name the cost of inlined code goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inlining {
    OwnName,
    HostName,
}

/// How x86 instructions are written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

/// How the files of a request are to be read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// The path of each file: first the profiles, then the companions. A browser's `File` knows only its name.
    pub paths: Vec<String>,
    pub companion_count: u32,
    /// Several profiles become a series if they are runs of one program. Otherwise they are only added up.
    pub may_be_series: bool,
    /// `None` follows the convention of the profiler's own tools.
    pub inlining: Option<Inlining>,
}

impl Opening {
    pub fn profile_count(&self) -> usize {
        self.paths
            .len()
            .saturating_sub(self.companion_count as usize)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CompanionInfo {
    /// Whether companions could add anything to this profile.
    pub are_taken: bool,
    /// The files that the profile lacks, such as "libc.so.6 (31%)", the costliest first.
    pub wanted: Vec<String>,
    /// A sentence on which files were used, and how each was recognised.
    pub matches: Option<String>,
    /// `None` unless some cost is known to lie in inlined code.
    pub inlining: Option<Inlining>,
    pub has_disassembly: bool,
    pub has_both_syntaxes: bool,
}
