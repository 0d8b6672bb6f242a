//! What each thread is called and what code each process has mapped, as the recording goes on.

use super::address_space::{AddressSpace, Mapping};
use super::fields::Fields;
use super::records::{Record, kind};
use hashbrown::HashMap;
use profscope_model::profile::{BuildId, FileMapping, Inode, KERNEL_OBJECT, KernelAnchor};
use profscope_model::{Result, limits};
use std::ops::Range;
use std::rc::Rc;

/// The process under which perf lists the kernel and its modules.
pub(super) const KERNEL: i32 = -1;

/// The flags of a record, whose meaning depends on its kind.
const MAPS_DATA: u16 = 1 << 13;
const MAPPING_HAS_BUILD_ID: u16 = 1 << 14;
const NAMED_BY_EXEC: u16 = 1 << 13;
/// perf made the record up, for a process that was running already and lists its own mappings.
const FORK_IS_MADE_UP: u16 = 1 << 13;
const SYMBOL_IS_GONE: u16 = 1 << 0;

/// Memory that belongs to no file starts with one of these. Its code was written by a JIT compiler.
const ANONYMOUS: [&str; 6] = [
    "//anon",
    "/dev/zero",
    "/anon_hugepage",
    "[stack",
    "[heap]",
    "/SYSV",
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum MappedFile {
    Binary {
        path: String,
        /// With `--buildid-mmap`, the record has this in place of the inode.
        build_id: Option<BuildId>,
        mapping: Option<FileMapping>,
    },
    /// The code that this process compiled.
    Jit(u32),
    /// The kernel, or a module with its path.
    Kernel(String),
    /// One function that the kernel has compiled, such as a BPF program.
    KernelFunction(String),
}

#[derive(Default)]
pub(super) struct Processes {
    pub files: Vec<MappedFile>,
    file_index: HashMap<MappedFile, usize>,
    spaces: HashMap<i32, AddressSpace>,
    thread_names: HashMap<i32, Rc<str>>,
    /// The symbol by which the kernel's mapping is named, and its address.
    pub kernel_anchor: Option<KernelAnchor>,
    /// An upper bound on the number of mappings, names and processes held, to check against the limit.
    entries: u64,
}

impl Processes {
    pub fn space(&self, process: i32) -> Option<&AddressSpace> {
        self.spaces.get(&process)
    }

    /// Returns the thread's name. A thread without one is named as perf does: `swapper` or `:TID`.
    pub fn thread_name(&self, thread: i32) -> Rc<str> {
        let unnamed = || {
            if thread == 0 {
                "swapper".into()
            } else {
                format!(":{thread}").into()
            }
        };
        self.thread_names
            .get(&thread)
            .cloned()
            .unwrap_or_else(unnamed)
    }

    /// Takes a record of a mapping, a name, a fork or a symbol of the kernel. Gives whether it was whole.
    pub fn follow(&mut self, record: &Record) -> Result<bool> {
        let outcome = match record.kind {
            kind::THREAD_NAME => self.rename(record.flags, record.fields()),
            kind::FORK => self.fork(record.flags, record.fields()),
            kind::KERNEL_SYMBOL => self.add_kernel_function(record.fields()),
            _ => self.map(record),
        };
        self.entries += 1;
        limits::MAPPINGS.check(self.entries)?;
        Ok(outcome.is_some())
    }

    fn rename(&mut self, flags: u16, mut fields: Fields) -> Option<()> {
        let (process, thread) = (fields.id()?, fields.id()?);
        self.thread_names.insert(thread, fields.text().into());
        if flags & NAMED_BY_EXEC != 0 {
            self.spaces.remove(&process);
        }
        Some(())
    }

    fn fork(&mut self, flags: u16, mut fields: Fields) -> Option<()> {
        let (process, parent_process) = (fields.id()?, fields.id()?);
        let (thread, parent_thread) = (fields.id()?, fields.id()?);
        match self.thread_names.get(&parent_thread).cloned() {
            Some(name) => self.thread_names.insert(thread, name),
            None => self.thread_names.remove(&thread),
        };
        if process != parent_process && flags & FORK_IS_MADE_UP == 0 {
            let parent = self.spaces.entry(parent_process).or_default();
            self.entries += parent.compact() as u64;
            let inherited = parent.clone();
            self.spaces.insert(process, inherited);
        }
        Some(())
    }

    fn map(&mut self, record: &Record) -> Option<()> {
        let mut fields = record.fields();
        let (process, _thread) = (fields.id()?, fields.id()?);
        let (start, length, offset) = (fields.u64()?, fields.u64()?, fields.u64()?);
        let (mut build_id, mut mapping) = (None, None);
        if record.kind == kind::DETAILED_MAPPING {
            let (identity, _protection_and_flags) = (fields.bytes(24)?, fields.u64()?);
            if record.flags & MAPPING_HAS_BUILD_ID != 0 {
                build_id = BuildId::new(identity[4..].get(..identity[0].into())?);
            } else {
                let mut identity = Fields(identity);
                let (_device, number, generation) =
                    (identity.u64()?, identity.u64()?, identity.u64()?);
                mapping = Some(FileMapping {
                    inode: Inode { number, generation },
                    offset,
                    length,
                });
            }
        }
        let path = fields.text();
        let (file, bias) = match path.strip_prefix(KERNEL_OBJECT) {
            _ if record.flags & MAPS_DATA != 0 => return Some(()),
            Some(anchor) => {
                self.kernel_anchor = Some(KernelAnchor {
                    symbol: anchor.into(),
                    address: offset,
                });
                (MappedFile::Kernel(KERNEL_OBJECT.into()), 0)
            }
            None if process == KERNEL => (MappedFile::Kernel(path), 0),
            None if ANONYMOUS.iter().any(|name| path.starts_with(name)) => {
                (MappedFile::Jit(process as u32), 0)
            }
            None => {
                let offset = if path == "[vdso]" { 0 } else { offset };
                let binary = MappedFile::Binary {
                    path,
                    build_id,
                    mapping,
                };
                (binary, start.wrapping_sub(offset))
            }
        };
        self.add(process, start..start.saturating_add(length), bias, file);
        Some(())
    }

    /// Maps a function that the kernel compiled. An unloaded one stays mapped, which is harmless: no sample falls there
    /// until other code replaces it.
    fn add_kernel_function(&mut self, mut fields: Fields) -> Option<()> {
        let (start, length) = (fields.u64()?, fields.u32()?);
        let (_kind, flags) = (fields.u16()?, fields.u16()?);
        if flags & SYMBOL_IS_GONE == 0 {
            let addresses = start..start.saturating_add(length.into());
            self.add(
                KERNEL,
                addresses,
                0,
                MappedFile::KernelFunction(fields.text()),
            );
        }
        Some(())
    }

    fn add(&mut self, process: i32, Range { start, end }: Range<u64>, bias: u64, file: MappedFile) {
        let file = *self.file_index.entry(file.clone()).or_insert_with(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        if start < end {
            let space = self.spaces.entry(process).or_default();
            space.map(start, Mapping { end, bias, file });
        }
    }
}
