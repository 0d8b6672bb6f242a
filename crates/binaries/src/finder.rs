//! How a program that has a file system offers files that the user did not give. Such a file is taken only if it is shown
//! to be the recorded one: its path alone may by now lead to another build, or to a stranger's program.

use crate::Companion;
use object::LittleEndian;
use object::elf::{FileHeader64, NT_GNU_BUILD_ID};
use object::read::elf::NoteIterator;
use profscope_model::profile::{BuildId, Inode, Recording};

/// A file that a recording needs.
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
    /// The list does not say which kernel it is of, so the finder must make sure.
    KernelSymbols { build_id: Option<&'a BuildId> },
    /// The list does not say which machine it is of, so the finder must make sure.
    PerfMap { process: u32 },
}

/// Looks for what a `perf.data` needs.
pub trait Finder {
    /// The files that might be the sought one, the best first.
    fn find(&self, recording: &Recording, sought: &Sought) -> Vec<Companion>;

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
