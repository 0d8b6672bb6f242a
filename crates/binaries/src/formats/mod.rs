//! The formats of executables and debug files. Each says how a file is laid out, as an [`Image`], and what its code is
//! called, as [`Tables`].

mod elf;
pub(crate) mod linkage;
pub(crate) mod macho;
mod pe;
pub(crate) mod universal;

use crate::image::{Format, Image};
use crate::ranges::holder;
use crate::symbols::SymbolTable;
use crate::{Companion, Kind, pdb};
use hashbrown::HashMap;
use linkage::Slot;
use profscope_model::{Error, Result};
use std::ops::Range;
use std::rc::Rc;

/// The images in a file. A universal file has one for each processor, and a file that is neither an executable nor a
/// debug file has none.
pub(crate) fn open(file: &Companion, kind: Kind) -> Result<Vec<Rc<Image>>> {
    let images = match kind {
        Kind::Elf => vec![elf::open(file)?],
        Kind::MachO => macho::open_linked(file)?,
        Kind::Pe => vec![pe::open(file)?],
        Kind::Pdb => vec![pdb::open(file)?],
        Kind::ObjectFile | Kind::KernelSymbols | Kind::PerfMap(_) | Kind::SourceMap => Vec::new(),
    };
    Ok(images.into_iter().map(Rc::new).collect())
}

/// A file of a binary that turned out to be unusable.
pub(crate) struct Fault {
    pub file: String,
    pub error: Error,
}

impl Fault {
    /// Makes a fault of an error that came of reading this file.
    pub fn of(image: &Image) -> impl FnOnce(Error) -> Self {
        let file = image.file.name.clone();
        |error| Self { file, error }
    }
}

/// What a binary's own tables say of its code.
#[derive(Default)]
pub(crate) struct Tables {
    pub symbols: SymbolTable,
    /// The code through which calls into other files go.
    pub stubs: SymbolTable,
    /// What each slot of the GOT holds, by the slot's address.
    pub slots: HashMap<u64, Slot>,
    /// Where functions lie, named or not, in order. Empty for ELF, whose unwind tables tell that.
    pub functions: Vec<Range<u64>>,
}

impl Tables {
    pub fn read(main: &Image, debug: Option<&Image>) -> std::result::Result<Self, Fault> {
        match main.format {
            Format::Elf => elf::tables(main, debug),
            Format::MachO => macho::tables(main, debug),
            Format::Pe => pe::tables(main).map_err(Fault::of(main)),
            Format::Pdb => Ok(Self::default()),
        }
    }

    pub fn function_at(&self, address: u64) -> Option<Range<u64>> {
        holder(&self.functions, address, |each| each).cloned()
    }
}
