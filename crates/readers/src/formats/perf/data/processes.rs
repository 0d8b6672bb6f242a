//! What each thread is called and what code each process has mapped, as the recording goes on.

use super::fields::Fields;
use super::records::{Record, kind};
use hashbrown::HashMap;
use profscope_binaries::BuildId;
use profscope_model::profile::KERNEL_OBJECT;
use profscope_model::{Result, limits};
use std::collections::BTreeMap;
use std::rc::Rc;

/// The process under which perf lists the kernel and its modules.
pub(super) const KERNEL: i32 = -1;

/// The flags of a record, whose meaning depends on its kind.
const MAPS_DATA: u16 = 1 << 13;
const MAPPING_HAS_BUILD_ID: u16 = 1 << 14;
const NAMED_BY_EXEC: u16 = 1 << 13;
/// perf made the record up, for a process that was running already and lists its own mappings.
const FORK_IS_MADE_UP: u16 = 1 << 13;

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
    /// With its build id, if `--buildid-mmap` put that into the record.
    Binary(String, Option<BuildId>),
    /// The code that this process compiled.
    Jit(u32),
    /// The kernel, or a module with its path.
    Kernel(String),
}

#[derive(Clone, Copy)]
struct Mapping {
    end: u64,
    /// An address less this is a place in the file.
    bias: u64,
    file: usize,
}

/// Where an address leads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FilePlace {
    /// Into [`Processes::files`].
    pub file: usize,
    /// In a binary, the offset. Lists of symbols go by the address itself.
    pub offset: u64,
}

/// By start. No two overlap.
#[derive(Clone, Default)]
pub(super) struct AddressSpace(BTreeMap<u64, Mapping>);

impl AddressSpace {
    pub fn place(&self, address: u64) -> Option<FilePlace> {
        let (_, mapping) = self.0.range(..=address).next_back()?;
        (address < mapping.end).then(|| FilePlace {
            file: mapping.file,
            offset: address.wrapping_sub(mapping.bias),
        })
    }

    /// It cuts into those that it overlaps.
    fn map(&mut self, start: u64, new: Mapping) {
        let below = self.0.range(..new.end).rev();
        let overlapped: Vec<_> = below
            .take_while(|(_, old)| old.end > start)
            .map(|(&start, &old)| (start, old))
            .collect();
        for (old_start, old) in overlapped {
            self.0.remove(&old_start);
            if old_start < start {
                self.0.insert(old_start, Mapping { end: start, ..old });
            }
            if old.end > new.end {
                self.0.insert(new.end, old);
            }
        }
        self.0.insert(start, new);
    }
}

#[derive(Default)]
pub(super) struct Processes {
    pub files: Vec<MappedFile>,
    file_index: HashMap<MappedFile, usize>,
    /// A child shares its parent's until either changes it.
    spaces: HashMap<i32, Rc<AddressSpace>>,
    thread_names: HashMap<i32, Rc<str>>,
    /// The symbol by which the kernel's mapping is named, and its address.
    pub kernel_anchor: Option<(String, u64)>,
    /// How many mappings, names and processes are held at most.
    entries: u64,
}

impl Processes {
    pub fn space(&self, process: i32) -> Option<&AddressSpace> {
        self.spaces.get(&process).map(|space| &**space)
    }

    /// As perf has it.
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

    /// Takes a record of a mapping, a name or a fork. Gives whether it was whole.
    pub fn follow(&mut self, record: &Record) -> Result<bool> {
        let outcome = match record.kind {
            kind::THREAD_NAME => self.rename(record.flags, record.fields()),
            kind::FORK => self.fork(record.flags, record.fields()),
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
            let inherited = self.spaces.get(&parent_process).cloned();
            self.spaces.insert(process, inherited.unwrap_or_default());
        }
        Some(())
    }

    fn map(&mut self, record: &Record) -> Option<()> {
        let mut fields = record.fields();
        let (process, _thread) = (fields.id()?, fields.id()?);
        let (start, length, offset) = (fields.u64()?, fields.u64()?, fields.u64()?);
        let mut build_id = None;
        if record.kind == kind::DETAILED_MAPPING {
            let (identity, _protection_and_flags) = (fields.bytes(24)?, fields.u64()?);
            if record.flags & MAPPING_HAS_BUILD_ID != 0 {
                build_id = BuildId::new(identity[4..].get(..identity[0].into())?);
            }
        }
        let path = fields.text();
        let (file, bias) = match path.strip_prefix(KERNEL_OBJECT) {
            _ if record.flags & MAPS_DATA != 0 => return Some(()),
            Some(anchor) => {
                self.kernel_anchor = Some((anchor.into(), offset));
                (MappedFile::Kernel(KERNEL_OBJECT.into()), 0)
            }
            None if process == KERNEL => (MappedFile::Kernel(path), 0),
            None if ANONYMOUS.iter().any(|name| path.starts_with(name)) => {
                (MappedFile::Jit(process as u32), 0)
            }
            None if path == "[vdso]" => (MappedFile::Binary(path, build_id), start),
            None => (
                MappedFile::Binary(path, build_id),
                start.wrapping_sub(offset),
            ),
        };
        let file = *self.file_index.entry(file.clone()).or_insert_with(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        let end = start.saturating_add(length);
        let space = self.spaces.entry(process).or_default();
        if Rc::strong_count(space) > 1 {
            self.entries += space.0.len() as u64;
        }
        if start < end {
            Rc::make_mut(space).map(start, Mapping { end, bias, file });
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_cuts_into_older_ones_whose_rest_keeps_its_offsets() {
        let mut space = AddressSpace::default();
        let mapping = |end, bias, file| Mapping { end, bias, file };
        space.map(100, mapping(200, 100, 0));
        space.map(210, mapping(220, 0, 1));
        space.map(140, mapping(150, 130, 2));
        space.map(190, mapping(230, 190, 3));
        let place = |address| space.place(address).map(|place| (place.file, place.offset));
        assert_eq!(
            [99, 139, 140, 150, 189, 215, 230].map(place),
            [
                None,
                Some((0, 39)),
                Some((2, 10)),
                Some((0, 50)),
                Some((0, 89)),
                Some((3, 25)),
                None
            ]
        );
    }
}
