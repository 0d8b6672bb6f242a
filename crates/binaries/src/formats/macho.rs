//! The executables, libraries, dSYM files and object files of macOS.
//!
//! A symbol has no size, and a stripped file keeps only the exported ones. If each reached to the next, it would give
//! its name to the stripped functions behind it. So a symbol also ends where the file's list of function starts, which
//! survives stripping, has its next entry.

use super::{Fault, Tables, universal};
use crate::image::{Format, Image, Section, is_code};
use crate::parsing::{Slices, with_slices};
use crate::source::damaged;
use crate::symbols::{Binding, SymbolTable};
use crate::{Companion, Kind};
use object::macho::{LC_DYSYMTAB, LC_FUNCTION_STARTS, LinkeditDataCommand, LoadCommandType};
use object::read::macho::{LoadCommandData, MachOFile64, Nlist};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolIndex, SymbolKind,
};
use profscope_model::profile::BuildId;
use profscope_model::{Error, Result, limits};
use std::ops::Range;

pub(crate) type MachO<'a> = MachOFile64<'a, LittleEndian, Slices<'a>>;

pub(crate) fn with_parsed<T>(
    file: &Companion,
    work: impl FnOnce(&MachO) -> Result<T>,
) -> Result<T> {
    with_slices(&*file.source, |bytes| {
        work(&MachO::parse(bytes).map_err(|_| damaged())?)
    })
}

/// The executables, libraries or dSYM files among the file's slices.
pub(super) fn open_linked(file: &Companion) -> Result<Vec<Image>> {
    let (mut images, mut has_32_bits) = (Vec::new(), false);
    for slice in universal::slices(file)? {
        let head = slice.source.head(Kind::HEAD_BYTES)?;
        match (&head[..], Kind::of("", &head)) {
            (_, Some(Kind::ObjectFile)) => {}
            ([0xce, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, ..], _) => has_32_bits = true,
            _ => images.push(open(&slice)?),
        }
    }
    if images.is_empty() && has_32_bits {
        return Err(Error::new(
            "It is for a 32-bit or big-endian processor. Profscope reads 64-bit, little-endian Mach-O files.",
        ));
    }
    Ok(images)
}

/// Opens a file that is not universal, or one slice.
pub(crate) fn open(file: &Companion) -> Result<Image> {
    with_parsed(file, |macho| {
        let is_cut_off = macho.segments().any(|segment| {
            let (offset, size) = segment.file_range();
            offset.saturating_add(size) > file.source.size()
        });
        if is_cut_off {
            return Err(damaged());
        }
        let sections: Vec<_> = macho.sections().map(|each| section(&each)).collect();
        let mut segments = macho.segments();
        let text = segments.find(|each| each.name_bytes() == Ok(Some(b"__TEXT")));
        let uuid = macho.mach_uuid().map_err(|_| damaged())?;
        let mut entries = macho.macho_symbol_table().iter();
        Ok(Image {
            build_id: uuid.and_then(|uuid| BuildId::new(&uuid)),
            base_address: text.map_or(0, |text| text.address()),
            // Stripping removes the symbols that are not exported.
            has_symbols: entries.any(|each| each.is_definition() && !each.n_type().is_ext()),
            code_segments: sections.iter().filter_map(Section::as_code).collect(),
            sections,
            ..Image::empty(file, Format::MachO, macho.architecture())
        })
    })
}

fn section<'a>(parsed: &impl ObjectSection<'a>) -> Section {
    let mut section = Section::new(parsed);
    // DWARF's sections get the names that they have in ELF. Mach-O has room for only 16 letters.
    section.name = match section.name.strip_prefix("__debug_") {
        Some("str_offs") => ".debug_str_offsets".into(),
        Some(rest) => format!(".debug_{rest}"),
        None => section.name,
    };
    // A dSYM file lists the sections of its executable, with 0 for their place in the file.
    section.stored = section.stored.filter(|stored| stored.offset != 0);
    section
}

fn command<'a>(
    macho: &MachO<'a>,
    kind: LoadCommandType,
) -> Option<LoadCommandData<'a, LittleEndian>> {
    let mut commands = macho.macho_load_commands().ok()?;
    std::iter::from_fn(|| commands.next().ok()?).find(|command| command.cmd() == kind)
}

/// The numbers that a load command points to, in the variable length of LEB128. Empty without such a command.
pub(crate) fn packed_numbers(macho: &MachO, kind: LoadCommandType) -> Result<Vec<u64>> {
    let Some(command) = command(macho, kind) else {
        return Ok(Vec::new());
    };
    let bytes = command
        .data::<LinkeditDataCommand<LittleEndian>>()
        .and_then(|place| place.data(LittleEndian, macho.data()))
        .map_err(|_| damaged())?;
    let mut rest = gimli::EndianSlice::new(bytes, gimli::LittleEndian);
    Ok(std::iter::from_fn(|| gimli::leb128::read::unsigned(&mut rest).ok()).collect())
}

/// A compiler for macOS puts an underscore before each name of C, C++, Rust and Swift.
pub(crate) fn without_underscore(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"_").unwrap_or(name)
}

pub(super) fn tables(main: &Image, debug: Option<&Image>) -> std::result::Result<Tables, Fault> {
    let read = with_parsed(&main.file, |macho| {
        Ok((function_starts(main, macho)?, stubs(macho)?))
    });
    let (mut starts, stubs) = read.map_err(Fault::of(main))?;
    let mut symbols = SymbolTable::default();
    // A dSYM file has all the symbols that its executable had before it was stripped.
    let named = debug.filter(|debug| debug.has_symbols).unwrap_or(main);
    with_parsed(&named.file, |macho| {
        add_symbols(macho, &mut starts, &mut symbols)
    })
    .map_err(Fault::of(named))?;
    let mut functions = Vec::new();
    let mut rest = &starts[..];
    let mut code: Vec<_> = main.sections.iter().filter(|each| each.is_code).collect();
    code.sort_by_key(|section| section.addresses.start);
    for Section { addresses, .. } in code {
        let before_end;
        (before_end, rest) = rest.split_at(rest.partition_point(|&start| start < addresses.end));
        let within = before_end.iter().filter(|start| addresses.contains(start));
        functions.extend(within.map(|&start| extent(start, &starts, addresses.end)));
    }
    Ok(Tables {
        symbols: symbols.sealed(),
        stubs,
        functions,
        ..Tables::default()
    })
}

/// Each entry of the list is the distance from the function before, and 0 ends it.
fn function_starts(image: &Image, macho: &MachO) -> Result<Vec<u64>> {
    let distances = packed_numbers(macho, LC_FUNCTION_STARTS)?;
    limits::FUNCTIONS.check(distances.len() as u64)?;
    let distances = distances.into_iter().take_while(|&distance| distance != 0);
    let starts = distances.scan(image.base_address, |address, distance| {
        *address = address.checked_add(distance)?;
        Some(*address)
    });
    Ok(starts.collect())
}

/// From `start` to the next of the sorted `starts`, or to the end of the section.
fn extent(start: u64, starts: &[u64], section_end: u64) -> Range<u64> {
    let next = starts.get(starts.partition_point(|&other| other <= start));
    start..next.map_or(section_end, |&next| next.min(section_end))
}

/// Adds the symbols of code to `table`, and their addresses to `starts`, which it leaves sorted.
fn add_symbols(macho: &MachO, starts: &mut Vec<u64>, table: &mut SymbolTable) -> Result<()> {
    let in_code = || {
        macho.symbols().filter_map(|symbol| {
            let section = macho.section_by_index(symbol.section_index()?).ok()?;
            let addresses = section.address()..section.address().saturating_add(section.size());
            // The symbol of the file's header claims to be in the first section, but lies before it.
            let is_function = is_code(&section)
                && addresses.contains(&symbol.address())
                && symbol.kind() != SymbolKind::Section;
            is_function.then_some((symbol, addresses.end))
        })
    };
    starts.extend(in_code().map(|(symbol, _)| symbol.address()));
    starts.sort_unstable();
    starts.dedup();
    for (symbol, section_end) in in_code() {
        let name = without_underscore(symbol.name_bytes().map_err(|_| damaged())?);
        if !name.is_empty() {
            let addresses = extent(symbol.address(), starts, section_end);
            table.add(addresses, section_end, name, Binding::of(&symbol));
            table.check_limits()?;
        }
    }
    Ok(())
}

/// The stubs through which calls into other files go. They are named `NAME@plt`, like those of ELF. A section of stubs
/// says how long each is, and where their symbols start in the table of indirect symbols.
pub(crate) fn stubs(macho: &MachO) -> Result<SymbolTable> {
    let mut stubs = SymbolTable::default();
    let Some(Ok(Some(tables))) = command(macho, LC_DYSYMTAB).map(LoadCommandData::dysymtab) else {
        return Ok(stubs);
    };
    let indirect = tables
        .indirect_symbols(LittleEndian, macho.data())
        .map_err(|_| damaged())?;
    for section in macho.sections() {
        let header = section.macho_section();
        let stub_bytes = u64::from(header.reserved2.get(LittleEndian));
        let has_stubs = matches!(section.name_bytes(), Ok(b"__stubs" | b"__auth_stubs"));
        if !has_stubs || stub_bytes == 0 {
            continue;
        }
        let entries = indirect
            .iter()
            .skip(header.reserved1.get(LittleEndian) as usize);
        for (entry, number) in entries.zip(0..section.size() / stub_bytes) {
            let symbol = macho.symbol_by_index(SymbolIndex(entry.get(LittleEndian).0 as usize));
            if let Ok(name) = symbol.and_then(|symbol| symbol.name_bytes()) {
                let start = section.address().saturating_add(number * stub_bytes);
                let name = [without_underscore(name), b"@plt"].concat();
                stubs.add(
                    start..start.saturating_add(stub_bytes),
                    0,
                    &name,
                    Binding::Global,
                );
                stubs.check_limits()?;
            }
        }
    }
    Ok(stubs.sealed())
}
