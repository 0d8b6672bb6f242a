//! The executables, libraries and other code that a profile's addresses lie in, and what the profile says to identify
//! each. The `binaries` crate looks for the matching files by that.

use super::BuildId;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Object {
    /// The object's path, as the profile's functions have it.
    pub path: String,
    pub build_id: Option<BuildId>,
    pub kind: ObjectKind,
    /// Only a `perf.data` says where it was recorded.
    pub recording: Option<Recording>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ObjectKind {
    /// An executable or a library, with the first of its mappings in which a sample fell.
    File { mapping: Option<FileMapping> },
    /// An executable or a library of which the profile says where it lay. Files there are used if they have its build id.
    FileAt(RecordedPaths),
    /// The code that a JIT compiler wrote in this process. A perf map names it.
    CompiledAtRunTime { process: u32 },
    /// The kernel or one of its modules. A copy of `/proc/kallsyms` names it.
    Kernel(KernelAnchor),
}

/// Where an object's files lay on the recorded machine. A field is empty where the profile does not say.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RecordedPaths {
    pub binary: String,
    /// Such as the path of a PDB.
    pub debug_file: String,
}

/// A symbol such as `_text`, and where it lay. The kernel is loaded at another address each time it starts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KernelAnchor {
    pub symbol: String,
    pub address: u64,
}

/// The `perf.data` that an object was recorded in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Recording {
    /// The name of the `perf.data`. It is empty if the recording came through a pipe.
    pub file: String,
    pub host: Host,
    pub machine: Option<Machine>,
}

/// The machine on which a recording was made. A field is empty where the recording does not say.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Host {
    pub name: String,
    /// As `uname -r` prints it.
    pub kernel_release: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Machine {
    X86_64,
    Aarch64,
    /// Code for any other processor gets names and lines, but no callers and no disassembly.
    Other,
}

impl Machine {
    pub fn title(self) -> &'static str {
        match self {
            Self::X86_64 => "x86-64",
            Self::Aarch64 => "AArch64",
            Self::Other => "another processor",
        }
    }
}

/// What a file system knows a file by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inode {
    pub number: u64,
    /// Tells a file from a deleted one whose inode number it reuses. perf writes 0 if it could not find out.
    pub generation: u64,
}

/// A stretch of a file that a process mapped as code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileMapping {
    pub inode: Inode,
    pub offset: u64,
    pub length: u64,
}

/// Two objects with equal identities are the same code, also in different files of a sum.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Build {
        path: String,
        build_id: BuildId,
    },
    /// One path may stand for several files in one recording, as in containers or after a new build. And
    /// between two recordings, a file may have been overwritten in place.
    File {
        path: String,
        recording: Option<Recording>,
        inode: Option<Inode>,
    },
    /// The addresses of the kernel and of JIT-compiled code hold only for one recording.
    OfRecording(Object),
}

impl Object {
    /// An executable or a library of which the profile says no more than this.
    pub fn file(path: &str, build_id: Option<BuildId>) -> Self {
        Self {
            path: path.into(),
            build_id,
            kind: ObjectKind::File { mapping: None },
            recording: None,
        }
    }

    /// An executable or a library that may be looked for where it lay. `path` is as the profile's functions have it.
    pub fn file_at(path: &str, build_id: Option<BuildId>, recorded: RecordedPaths) -> Self {
        Self {
            kind: ObjectKind::FileAt(recorded),
            ..Self::file(path, build_id)
        }
    }

    pub fn recorded_paths(&self) -> Option<&RecordedPaths> {
        match &self.kind {
            ObjectKind::FileAt(recorded) => Some(recorded),
            _ => None,
        }
    }

    pub fn mapping(&self) -> Option<FileMapping> {
        match self.kind {
            ObjectKind::File { mapping } => mapping,
            _ => None,
        }
    }

    pub(super) fn identity(&self) -> Identity {
        let path = self.path.clone();
        match (&self.kind, self.build_id.clone()) {
            (ObjectKind::File { .. } | ObjectKind::FileAt(_), Some(build_id)) => {
                Identity::Build { path, build_id }
            }
            (ObjectKind::File { .. } | ObjectKind::FileAt(_), None) => Identity::File {
                path,
                recording: self.recording.clone(),
                inode: self.mapping().map(|mapping| mapping.inode),
            },
            _ => Identity::OfRecording(self.clone()),
        }
    }
}
