//! Lets a program with a file system offer files that the user did not give. Such a file is used only if it is proved
//! to be the recorded one, because its path may since have come to hold another build or an unrelated program.

use crate::Companion;
use object::LittleEndian;
use object::elf::{FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::NoteIterator;
use profscope_model::profile::{BuildId, Inode, Object, RecordedPaths, Recording};

/// A file that a `perf.data` needs.
pub enum Sought<'a> {
    Binary {
        path: &'a str,
        build_id: Option<&'a BuildId>,
    },
    /// The code that the kernel puts into each process, which has no file. Without a build id, the finder must make sure.
    Vdso { build_id: Option<&'a BuildId> },
    /// The debug file of the binary at `path`, which may name it in `link`.
    DebugFile {
        path: &'a str,
        build_id: Option<&'a BuildId>,
        link: Option<&'a str>,
    },
    /// A kallsyms list does not say which kernel it belongs to, so the finder must check that.
    KernelSymbols { build_id: Option<&'a BuildId> },
    /// A perf map does not say which machine it comes from, so the finder must check that.
    PerfMap { process: u32 },
}

/// What leads to a file that any other profile needs. Its build id or its code will show whether it is the right one.
pub enum Trail<'a> {
    Binary(&'a RecordedPaths),
    /// A dSYM, a PDB or the debug file of an ELF binary.
    DebugFile {
        recorded: &'a RecordedPaths,
        /// The name of the binary's own file, if that is at hand.
        binary: Option<&'a str>,
        /// The name or path that the binary states for its debug file.
        link: Option<&'a str>,
    },
    /// An object file or a static library, at the `path` that the debug map of the file `executable` has for it.
    ObjectFile {
        path: &'a str,
        executable: &'a str,
    },
}

/// Looks for what a profile needs.
pub trait Finder {
    /// The files that might be the sought one, the best first.
    fn find(&self, recording: &Recording, sought: &Sought) -> Vec<Companion>;

    /// Learns which objects the profile in this file has. A sum no longer says which of its files an object came from.
    fn hear_of(&self, file: &str, objects: &[Object]);

    /// The files that the trail may lead to, the best first. `build_id` is that of the binary which they are to explain.
    fn follow(&self, build_id: &BuildId, trail: &Trail) -> Vec<Companion>;

    /// Whether a file that it has found is the one that was mapped from this inode, and has not changed since.
    fn is_unchanged(&self, recording: &Recording, file: &Companion, inode: Inode) -> bool;
}

/// From the bytes of a section of ELF notes, such as the running kernel shows in `/sys/kernel/notes`.
pub fn build_id_in_notes(bytes: &[u8]) -> Option<BuildId> {
    let mut notes = NoteIterator::<FileHeader64<LittleEndian>>::new(LittleEndian, 4, bytes).ok()?;
    while let Ok(Some(note)) = notes.next() {
        if note.name() == b"GNU" && note.n_type(LittleEndian) == NT_GNU_BUILD_ID {
            return BuildId::new(note.desc());
        }
    }
    None
}
