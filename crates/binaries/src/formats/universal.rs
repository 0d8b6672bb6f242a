//! A universal file of macOS holds whole files side by side, one for each processor. Each is called a slice.

use crate::Companion;
use crate::parsing::{Slices, with_slices};
use crate::source::damaged;
use object::macho::{FatArch32, FatArch64};
use object::read::macho::{FatArch, MachOFatFile};
use profscope_model::Result;

/// The slices of a universal file, each under the name of the whole. Any other file is its own only slice.
pub(crate) fn slices(file: &Companion) -> Result<Vec<Companion>> {
    match file.source.head(4)?[..] {
        [0xca, 0xfe, 0xba, 0xbe] => {
            with_slices(&*file.source, |bytes| listed::<FatArch32>(file, bytes))
        }
        [0xca, 0xfe, 0xba, 0xbf] => {
            with_slices(&*file.source, |bytes| listed::<FatArch64>(file, bytes))
        }
        _ => Ok(vec![file.clone()]),
    }
}

fn listed<Entry: FatArch>(file: &Companion, bytes: Slices) -> Result<Vec<Companion>> {
    let list = MachOFatFile::<Entry>::parse(bytes).map_err(|_| damaged())?;
    let slice = |entry: &Entry| {
        let (offset, size) = entry.file_range();
        file.part(offset, size)
    };
    list.arches().iter().map(slice).collect()
}
