//! The executables, libraries and debug files of Linux.

use super::{Fault, Tables, linkage};
use crate::Companion;
use crate::image::{CodeSegment, DebugLink, Format, Image, Section};
use crate::parsing::{Slices, with_slices};
use crate::source::damaged;
use crate::symbols::SymbolTable;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSegment};
use profscope_model::profile::BuildId;
use profscope_model::{Error, Result};

pub(super) type Elf<'a> = ElfFile64<'a, LittleEndian, Slices<'a>>;

fn with_parsed<T>(file: &Companion, work: impl FnOnce(&Elf) -> Result<T>) -> Result<T> {
    with_slices(&*file.source, |bytes| {
        work(&Elf::parse(bytes).map_err(|_| damaged())?)
    })
}

pub(super) fn open(file: &Companion) -> Result<Image> {
    // Bytes 4 and 5 of an ELF file give its word size and its byte order.
    if matches!(file.source.head(6)?.get(4..), Some([1, _] | [_, 2])) {
        return Err(Error::new(
            "It is for a 32-bit or big-endian processor. Profscope reads 64-bit, little-endian ELF files.",
        ));
    }
    with_parsed(file, |elf| {
        let code_segments = elf
            .segments()
            .filter(|segment| segment.permissions().executable())
            .map(|segment| {
                let (offset, size) = segment.file_range();
                CodeSegment {
                    offset,
                    address: segment.address(),
                    size,
                }
            });
        let debug_link = elf.gnu_debuglink().ok().flatten();
        Ok(Image {
            build_id: elf.build_id().ok().flatten().and_then(BuildId::new),
            debug_link: debug_link.map(|(name, checksum)| DebugLink {
                name: String::from_utf8_lossy(name).into(),
                checksum: Some(checksum),
            }),
            base_address: elf.segments().next().map_or(0, |first| first.address()),
            entry: elf.entry(),
            has_symbols: elf.symbol_table().is_some(),
            sections: elf.sections().map(|each| Section::new(&each)).collect(),
            code_segments: code_segments.collect(),
            ..Image::empty(file, Format::Elf, elf.architecture())
        })
    })
}

pub(super) fn tables(main: &Image, debug: Option<&Image>) -> std::result::Result<Tables, Fault> {
    let mut symbols = SymbolTable::default();
    let mut files = debug.into_iter().chain([main]);
    if let Some(image) = files.find(|image| image.has_symbols) {
        with_parsed(&image.file, |elf| {
            symbols.add_code_symbols(elf, elf.symbols())
        })
        .map_err(Fault::of(image))?;
    }
    let slots = with_parsed(&main.file, |elf| {
        symbols.add_code_symbols(elf, elf.dynamic_symbols())?;
        linkage::slots(main, elf)
    });
    let (slots, symbols) = (slots.map_err(Fault::of(main))?, symbols.sealed());
    Ok(Tables {
        stubs: linkage::stubs(main, &slots, &symbols).map_err(Fault::of(main))?,
        symbols,
        slots,
        functions: Vec::new(),
    })
}
