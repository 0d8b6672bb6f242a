//! The executables and libraries of Windows. Microsoft's tools leave only the names of exports in them, and put all
//! else into a PDB. MinGW's leave symbols and DWARF, which are read as those of ELF are.

use super::Tables;
use crate::Companion;
use crate::image::{DebugLink, Format, Image, Section};
use crate::parsing::{Slices, with_slices};
use crate::source::damaged;
use crate::symbols::{Binding, SymbolTable};
use object::Object;
use object::pe::{IMAGE_DIRECTORY_ENTRY_EXCEPTION, IMAGE_NT_OPTIONAL_HDR32_MAGIC};
use object::read::pe::{PeFile64, optional_header_magic};
use profscope_model::profile::{BuildId, Machine};
use profscope_model::{Error, Result, limits};
use std::ops::Range;

type Pe<'a> = PeFile64<'a, Slices<'a>>;

fn with_parsed<T>(file: &Companion, work: impl FnOnce(&Pe) -> Result<T>) -> Result<T> {
    with_slices(&*file.source, |bytes| {
        if optional_header_magic(bytes) == Ok(IMAGE_NT_OPTIONAL_HDR32_MAGIC) {
            return Err(Error::new(
                "It is for a 32-bit processor, or for .NET. Profscope reads 64-bit PE files, and the PDB of any native program.",
            ));
        }
        work(&Pe::parse(bytes).map_err(|_| damaged())?)
    })
}

pub(super) fn open(file: &Companion) -> Result<Image> {
    with_parsed(file, |pe| {
        let sections: Vec<_> = pe.sections().map(|each| Section::new(&each)).collect();
        let mut stored = sections.iter().filter_map(|section| section.stored);
        if stored.any(|each| each.offset.saturating_add(each.compressed_size) > file.source.size())
        {
            return Err(damaged());
        }
        let pdb = pe.pdb_info().map_err(|_| damaged())?;
        Ok(Image {
            build_id: pdb.and_then(|pdb| BuildId::of_pdb(pdb.guid(), pdb.age())),
            debug_link: pdb.map(|pdb| DebugLink {
                name: String::from_utf8_lossy(pdb.path()).into(),
                checksum: None,
            }),
            base_address: pe.relative_address_base(),
            has_symbols: pe.symbols().next().is_some(),
            code_segments: sections.iter().filter_map(Section::as_code).collect(),
            sections,
            ..Image::empty(file, Format::Pe, pe.architecture())
        })
    })
}

pub(super) fn tables(image: &Image) -> Result<Tables> {
    with_parsed(&image.file, |pe| {
        let mut tables = Tables {
            functions: functions(image, pe)?,
            ..Tables::default()
        };
        let mut symbols = SymbolTable::default();
        if image.has_symbols {
            symbols.add_code_symbols(pe, pe.symbols())?;
        } else {
            add_exports(image, pe, &tables, &mut symbols)?;
        }
        tables.symbols = symbols.sealed();
        Ok(tables)
    })
}

/// The functions that the table for exceptions lists. On x86-64, that is every function that uses the stack.
fn functions(image: &Image, pe: &Pe) -> Result<Vec<Range<u64>>> {
    let directory = pe.data_directory(IMAGE_DIRECTORY_ENTRY_EXCEPTION);
    let Some(directory) = directory.filter(|_| image.machine == Machine::X86_64) else {
        return Ok(Vec::new());
    };
    let bytes = directory
        .data(pe.data(), &pe.section_table())
        .map_err(|_| damaged())?;
    let address = |word| {
        image
            .base_address
            .saturating_add(u32::from_le_bytes(word).into())
    };
    let (entries, _) = bytes.as_chunks::<4>().0.as_chunks();
    limits::FUNCTIONS.check(entries.len() as u64)?;
    let mut functions: Vec<_> = entries
        .iter()
        .map(|&[start, end, _how_to_unwind]| address(start)..address(end))
        .collect();
    functions.sort_by_key(|function| function.start);
    Ok(functions)
}

/// Adds the exports whose end is known. Any other might give its name to the unexported functions behind it.
fn add_exports(image: &Image, pe: &Pe, tables: &Tables, symbols: &mut SymbolTable) -> Result<()> {
    let Some(exports) = pe.export_table().map_err(|_| damaged())? else {
        return Ok(());
    };
    for (pointer, index) in exports.name_iter() {
        let (Ok(name), Ok(distance)) = (
            exports.name_from_pointer(pointer),
            exports.address_by_index(index),
        ) else {
            continue;
        };
        let start = image.base_address.saturating_add(distance.into());
        if let Some(function) = tables.function_at(start).filter(|each| each.start == start) {
            symbols.add(function, 0, name, Binding::Global);
            symbols.check_limits()?;
        }
    }
    Ok(())
}
