//! Which kind of file a profile came from, and what that kind is called.

use super::{Fact, Profile};
use serde::{Deserialize, Serialize};

/// It serves to name a file. What can be shown of a profile follows from its [`Capabilities`](super::Capabilities).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Callgrind,
    Gprof,
    Opreport,
    Loops,
    PerfScript,
    Folded,
    Pprof,
    Cpuprofile,
    Massif,
    Gmon,
}

struct Names {
    for_programs: &'static str,
    for_people: &'static str,
}

impl Format {
    fn names(self) -> Names {
        let (for_programs, for_people) = match self {
            Self::Callgrind => ("callgrind", "Callgrind"),
            Self::Gprof => ("gprof", "gprof"),
            Self::Opreport => ("opreport", "opreport"),
            Self::Loops => ("loops", "loop profiler"),
            Self::Folded => ("folded", "folded stacks"),
            Self::PerfScript => ("perf-script", "perf script"),
            Self::Pprof => ("pprof", "pprof"),
            Self::Cpuprofile => ("cpuprofile", ".cpuprofile"),
            Self::Massif => ("massif", "Massif"),
            Self::Gmon => ("gmon", "gmon.out"),
        };
        Names {
            for_programs,
            for_people,
        }
    }

    /// For programs: the command line's JSON holds it. People get [`Profile::format_title`].
    pub fn name(self) -> &'static str {
        self.names().for_programs
    }
}

impl Profile {
    /// What people call this kind of file. Several tools write Callgrind's format, and their users know it by the
    /// tool's name.
    pub fn format_title(&self) -> &'static str {
        let creator = self.creator().unwrap_or("");
        match self.format {
            Format::Callgrind if creator == Fact::CACHEGRIND => Fact::CACHEGRIND,
            Format::Callgrind if creator.starts_with("xdebug") => "Xdebug",
            format => format.names().for_people,
        }
    }
}
