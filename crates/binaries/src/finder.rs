//! How a program that has a file system offers files that the user did not give. Such a file is taken only if it is shown
//! to be the recorded one: its path alone may by now lead to another build, or to a stranger's program.

use crate::{BuildId, Companion, KernelImage};

/// The machine on which a recording was made. A field is empty where the recording does not say.
#[derive(Clone, Default, PartialEq)]
pub struct Host {
    pub name: String,
    /// As `uname -r` prints it.
    pub kernel_release: String,
}

/// What a file system knows a file by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inode {
    pub number: u64,
    /// It tells a file from a deleted one whose number it was given. It is 0 also where perf could not tell.
    pub generation: u64,
}

/// A stretch of a file that a process mapped as code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileMapping {
    pub inode: Inode,
    pub offset: u64,
    pub length: u64,
}

/// A file that a recording needs.
pub enum Sought<'a> {
    Binary {
        path: &'a str,
        build_id: Option<&'a BuildId>,
    },
    /// The code that the kernel puts into each process, which has no file. Without a build id, the finder must make sure.
    Vdso {
        host: &'a Host,
        build_id: Option<&'a BuildId>,
    },
    /// That of the binary at `path`, which may name it in `link`.
    DebugFile {
        path: &'a str,
        build_id: Option<&'a BuildId>,
        link: Option<&'a str>,
    },
    /// The list does not say which kernel it is of, so the finder must make sure.
    KernelSymbols(&'a KernelImage),
    /// The list does not say which machine it is of, so the finder must make sure.
    PerfMap { host: &'a Host, process: u32 },
}

/// Looks for what one `perf.data` needs.
pub trait Finder {
    /// The files that might be it, the best first.
    fn find(&self, sought: &Sought) -> Vec<Companion>;

    /// Whether a file that it has found is the one that was mapped from this inode, and has not changed since.
    fn is_unchanged(&self, file: &Companion, inode: Inode) -> bool;
}
