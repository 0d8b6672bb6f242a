//! Says what is to be done with the files that a user gave. The page and the command line both follow this plan.
//!
//! The `readers` crate [inspects](Inspection) the start of each file, and [`Plan::new`] is a pure function of the
//! results. No file is read as a profile in order to learn that it is none.

mod source_names;
/// The format of a series among these files: one that at least three have, and more than half of all that have any.
pub fn commonest_format<H>(files: &[Given<H>]) -> Option<&str> {
    const FEWEST_RUNS: usize = 3;
    let mut formats: Vec<_> = files
        .iter()
        .map(|file| &*file.inspection.format)
        .filter(|format| !format.is_empty())
        .collect();
    formats.sort_unstable();
    let middle = *formats.get(formats.len() / 2)?;
    let count = formats.iter().filter(|&&format| format == middle).count();
    (count >= FEWEST_RUNS && 2 * count > formats.len()).then_some(middle)
}

#[cfg(test)]
mod tests;

pub use source_names::has_source_name;

use serde::{Deserialize, Serialize};

/// What a file holds, as far as its start shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// Measurements, which may yet turn out to be unreadable.
    Profile,
    /// A `gmon.out`, which cannot be read at all without the executable that wrote it.
    ProfileNeedingExecutable,
    /// An executable, a library or a debug file.
    Executable,
    /// Any other file that explains a profile's addresses, such as a list of symbols, a source map or an object file of macOS.
    Companion,
    /// A zip or tar file.
    Archive,
    /// Text that shows no sign of any profiler, such as source code or a log.
    Text,
    /// A picture, an ELF object file, an empty file or the like.
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub content: Content,
    /// What to tell the user if nothing can be done with the file. Empty for a profile that may open.
    pub refusal: String,
    /// The name of a profile's format. Empty if it is not known.
    pub format: String,
}

impl Inspection {
    pub fn new(content: Content, refusal: impl Into<String>) -> Self {
        Self {
            content,
            refusal: refusal.into(),
            format: String::new(),
        }
    }

    pub fn profile() -> Self {
        Self::new(Content::Profile, "")
    }

    /// Whether it starts as the output of a profiler that Profscope reads.
    pub fn is_known_profile(&self) -> bool {
        self.content == Content::ProfileNeedingExecutable
            || self.content == Content::Profile && self.refusal.is_empty()
    }
}

/// How a file came to be among those that were given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// The user named, picked or dropped this very file.
    Chosen,
    /// It lay in a folder or an archive, so it is no fault if it is of no use.
    Enclosed,
}

/// A file, with a handle of the host's choice.
#[derive(Debug, Clone, PartialEq)]
pub struct Given<Handle> {
    pub handle: Handle,
    pub name: String,
    pub arrival: Arrival,
    pub inspection: Inspection,
}

impl<Handle> Given<Handle> {
    /// The archives in a folder are mostly its libraries, such as Java's, and are left alone.
    pub fn is_to_be_unpacked(&self) -> bool {
        self.inspection.content == Content::Archive && self.arrival == Arrival::Chosen
    }
}

/// Each given file is in exactly one list, and the lists keep the order in which the files were given.
#[derive(Debug, PartialEq)]
pub struct Plan<Handle> {
    /// Each is to be opened with all the companions. It takes those that fit it.
    pub profiles: Vec<Given<Handle>>,
    /// Profiles that cannot be opened until an executable is given too.
    pub incomplete: Vec<Given<Handle>>,
    pub companions: Vec<Given<Handle>>,
    /// They are to be unpacked, and their files to get a plan in turn.
    pub archives: Vec<Given<Handle>>,
    pub sources: Vec<Given<Handle>>,
    /// The files of no use.
    pub strays: Vec<Given<Handle>>,
}

impl<Handle> Plan<Handle> {
    pub fn new(files: Vec<Given<Handle>>) -> Self {
        let has_executable = files
            .iter()
            .any(|file| file.inspection.content == Content::Executable);
        let mut plan = Self {
            profiles: Vec::new(),
            incomplete: Vec::new(),
            companions: Vec::new(),
            archives: Vec::new(),
            sources: Vec::new(),
            strays: Vec::new(),
        };
        for file in files {
            let list = match file.inspection.content {
                Content::ProfileNeedingExecutable if !has_executable => &mut plan.incomplete,
                Content::Profile | Content::ProfileNeedingExecutable => &mut plan.profiles,
                Content::Executable | Content::Companion => &mut plan.companions,
                Content::Archive if file.is_to_be_unpacked() => &mut plan.archives,
                Content::Text if has_source_name(&file.name) => &mut plan.sources,
                Content::Archive | Content::Text | Content::Other => &mut plan.strays,
            };
            list.push(file);
        }
        plan
    }
}
