//! Where a binary's source lines and inlined functions come from.

use crate::Companions;
use crate::debug_map::DebugMap;
use crate::formats::Fault;
use crate::image::{Format, Image};
use crate::lines::{Level, Line, Lines};
use crate::pdb::Pdb;
use crate::symbols::Symbol;
use profscope_model::profile::Builder;
use std::rc::Rc;

const UNREAD_PARTS: &str = "Parts of a PDB are damaged or in a form that Profscope does not read, so some code may lack names, lines or inlined functions.";

pub(crate) enum DebugInfo {
    Absent,
    /// DWARF in the binary itself, its debug file or its dSYM.
    Dwarf(Lines),
    /// DWARF in the object files that a Mach-O binary was linked from.
    InObjectFiles(DebugMap),
    Pdb(Box<Pdb>),
}

impl DebugInfo {
    pub fn is_in(image: &Image) -> bool {
        image.format == Format::Pdb || Lines::are_in(image)
    }

    pub fn read(
        main: &Rc<Image>,
        debug: Option<&Image>,
        companions: &Companions,
    ) -> Result<Self, Fault> {
        let mut files = debug.into_iter().chain([&**main]);
        match files.find(|image| Self::is_in(image)) {
            Some(image) if image.format == Format::Pdb => Pdb::read(&image.file, main.base_address)
                .map(|pdb| Self::Pdb(Box::new(pdb)))
                .map_err(Fault::of(image)),
            Some(image) => Lines::read(image)
                .map(Self::Dwarf)
                .map_err(Fault::of(image)),
            None if main.format == Format::MachO => DebugMap::read(main, companions)
                .map(|map| map.map_or(Self::Absent, Self::InObjectFiles))
                .map_err(Fault::of(main)),
            None => Ok(Self::Absent),
        }
    }

    /// Only a PDB has symbols of its own.
    pub fn symbol_at(&self, address: u64) -> Option<Symbol<'_>> {
        match self {
            Self::Pdb(pdb) => pdb.symbol_at(address),
            _ => None,
        }
    }

    /// The DWARF that describes an address, and the address that the code has there.
    fn dwarf_at(&self, address: u64) -> Option<(&Lines, u64)> {
        match self {
            Self::Dwarf(lines) => Some((lines, address)),
            Self::InObjectFiles(map) => map.follow(address),
            Self::Absent | Self::Pdb(_) => None,
        }
    }

    /// See [`Lines::line`].
    pub fn line(&self, address: u64) -> Line<'_> {
        match (self, self.dwarf_at(address)) {
            (Self::Pdb(pdb), _) => pdb.line(address),
            (_, Some((lines, address))) => lines.line(address),
            (_, None) => Line::default(),
        }
    }

    /// See [`Lines::levels`].
    pub fn levels(&self, address: u64) -> Vec<Level<'_>> {
        match (self, self.dwarf_at(address)) {
            (Self::Pdb(pdb), _) => pdb.levels(address),
            (_, Some((lines, address))) => lines.levels(address),
            (_, None) => Vec::new(),
        }
    }

    pub fn lacks_object_files(&self) -> bool {
        matches!(self, Self::InObjectFiles(map) if map.lacks_files())
    }

    /// Object files and the parts of a PDB are read when an address leads to them. This notes what came of that.
    pub fn note_late_reading(&self, out: &mut Builder) {
        match self {
            Self::InObjectFiles(map) => map.note_files(out),
            Self::Pdb(pdb) if pdb.has_unread_parts() => out.warn_file(UNREAD_PARTS),
            _ => {}
        }
    }
}
