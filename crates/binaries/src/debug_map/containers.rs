//! The files that a debug map names: an object file or a static library of them, either of which may be universal.

use super::object_file::ObjectFile;
use crate::Companion;
use crate::formats::universal;
use crate::parsing::with_slices;
use crate::source::damaged;
use object::read::archive::ArchiveFile;
use profscope_model::profile::Machine;
use profscope_model::{Result, limits};
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The user gave the file.
    Given,
    /// The finder offered it.
    Found,
}

/// One object file.
pub(super) struct Member {
    /// `None` unless it is in a library.
    pub name: Option<String>,
    /// When it was last changed, in seconds since 1970.
    pub date: Option<u64>,
    file: Companion,
    /// A debug map may name one object file any number of times, so it is parsed only once.
    parsed: OnceCell<Result<Option<Rc<ObjectFile>>>>,
}

impl Member {
    /// See [`ObjectFile::read`]. `machine` must be the same each time.
    pub fn parsed(&self, machine: Machine) -> Result<Option<Rc<ObjectFile>>> {
        let read = || Ok(ObjectFile::read(&self.file, machine)?.map(Rc::new));
        self.parsed.get_or_init(read).clone()
    }
}

pub(super) struct Container {
    pub file: Companion,
    pub origin: Origin,
    members: OnceCell<Result<Vec<Member>>>,
}

impl Container {
    pub fn new(file: Companion, origin: Origin) -> Rc<Self> {
        Rc::new(Self {
            file,
            origin,
            members: OnceCell::new(),
        })
    }

    /// The object files of all slices. Several may have one name.
    pub fn members(&self) -> Result<&[Member]> {
        let read = || {
            let mut members = Vec::new();
            for slice in universal::slices(&self.file)? {
                if slice.source.head(8)? == object::archive::MAGIC {
                    add_members_of_library(&slice, &mut members)?;
                } else {
                    members.push(Member {
                        name: None,
                        date: self.file.source.modified_at(),
                        file: slice,
                        parsed: OnceCell::new(),
                    });
                }
            }
            Ok(members)
        };
        self.members
            .get_or_init(read)
            .as_deref()
            .map_err(Clone::clone)
    }
}

fn add_members_of_library(library: &Companion, members: &mut Vec<Member>) -> Result<()> {
    with_slices(&*library.source, |bytes| {
        for member in ArchiveFile::parse(bytes).map_err(|_| damaged())?.members() {
            let member = member.map_err(|_| damaged())?;
            let (offset, size) = member.file_range();
            members.push(Member {
                name: Some(String::from_utf8_lossy(member.name()).into()),
                date: member.date().filter(|&date| date != 0),
                file: library.part(offset, size)?,
                parsed: OnceCell::new(),
            });
            limits::ARCHIVE_ENTRIES.check(members.len() as u64)?;
        }
        Ok(())
    })
}
