//! The two streams that lead to all others. The first identifies the PDB and names some streams. The other, called DBI,
//! lists the modules, which are the object files that were linked, and says which code came from which.

use super::fields::Fields;
use super::streams::{Stream, Streams};
use crate::Source;
use crate::source::damaged;
use object::Architecture;
use object::pe::{IMAGE_FILE_MACHINE_AMD64, IMAGE_FILE_MACHINE_ARM64, IMAGE_SCN_MEM_EXECUTE};
use profscope_model::profile::BuildId;
use profscope_model::{Error, Result};
use std::ops::Range;

const INFO_STREAM: u16 = 1;
const DBI_STREAM: u16 = 3;
const DBI_HEADER_BYTES: u64 = 64;
/// The places of two streams' numbers in the list that ends the DBI stream.
const ADDRESS_TRANSLATION: u32 = 3;
const SECTION_HEADERS: u32 = 5;
/// In this version, each contribution has four more bytes.
const LONG_CONTRIBUTIONS: u32 = 0xeffe_0000 + 20_140_516;

/// The header of the DBI stream.
pub(super) struct Index<'a> {
    streams: &'a Streams,
    age: u32,
    pub architecture: Architecture,
    /// The number of the stream that has the public symbols.
    pub symbol_stream: u16,
    /// These three are stretches of the DBI stream.
    modules: Range<u64>,
    contributions: Range<u64>,
    further_streams: Range<u64>,
}

/// Where a module's symbols and lines are.
pub(super) struct ModulePlace {
    /// `None` for a module that was compiled without debug information.
    pub stream: Option<Stream>,
    pub symbol_bytes: u64,
    pub lines: Range<u64>,
}

/// A stretch of code that came from one module.
pub(super) struct Contribution {
    pub addresses: Range<u64>,
    pub module: usize,
}

/// The addresses of the executable's sections. `None` for a section that holds no code.
pub(super) struct Sections(Vec<Option<Range<u64>>>);

impl Sections {
    /// The addresses of the section of code with this number. Sections count from 1.
    pub fn code(&self, section: u16) -> Option<&Range<u64>> {
        self.0.get(usize::from(section).checked_sub(1)?)?.as_ref()
    }

    /// The addresses of `length` bytes at `offset` in a section. `None` unless they start within its code.
    pub fn addresses(&self, section: u16, offset: u32, length: u32) -> Option<Range<u64>> {
        let section = self.code(section)?;
        let start = section.start.saturating_add(offset.into());
        let end = start.saturating_add(length.into()).min(section.end);
        section.contains(&start).then_some(start..end)
    }
}

impl<'a> Index<'a> {
    pub fn read(streams: &'a Streams) -> Result<Self> {
        let dbi = streams.get(DBI_STREAM).ok_or_else(|| {
            Error::new(
                "It is a compiler's PDB, which has only types. Use the PDB that the linker wrote.",
            )
        })?;
        let header = dbi.slice(0, DBI_HEADER_BYTES)?;
        let header = Fields(&header);
        let mut end = DBI_HEADER_BYTES;
        let mut next_part = |size_at| {
            let start = end;
            end += u64::from(header.at(size_at)?.u32()?);
            Result::Ok(start..end)
        };
        let (modules, contributions) = (next_part(24)?, next_part(28)?);
        // The map of sections, the source files, the type servers and the data for Edit and Continue lie between.
        for size_at in [32, 36, 40, 52] {
            next_part(size_at)?;
        }
        Ok(Self {
            streams,
            age: header.at(8)?.u32()?,
            architecture: match object::pe::Machine(header.at(58)?.u16()?) {
                IMAGE_FILE_MACHINE_AMD64 => Architecture::X86_64,
                IMAGE_FILE_MACHINE_ARM64 => Architecture::Aarch64,
                _ => Architecture::Unknown,
            },
            symbol_stream: header.at(20)?.u16()?,
            modules,
            contributions,
            further_streams: next_part(48)?,
        })
    }

    fn part(&self, part: &Range<u64>) -> Result<Vec<u8>> {
        self.streams
            .needed(DBI_STREAM)?
            .slice(part.start, part.end - part.start)
    }

    pub fn build_id(&self) -> Result<Option<BuildId>> {
        let info = self.streams.needed(INFO_STREAM)?.slice(8, 20)?;
        let mut info = Fields(&info);
        // The first stream's age also grows when a tool adds to the PDB after linking. The executable has the DBI's.
        let (latest_age, guid) = (info.u32()?, info.array()?);
        let age = if self.age == 0 { latest_age } else { self.age };
        Ok(BuildId::of_pdb(guid, age))
    }

    /// The paths of source files, each ending in a 0. Lines refer to them by their offsets.
    pub fn paths(&self) -> Result<Vec<u8>> {
        const PATHS_HEADER_BYTES: u64 = 12;
        let info = self.streams.needed(INFO_STREAM)?.whole()?;
        let mut info = Fields(&info).at(28)?;
        let name_bytes = info.u32()?;
        let names = info.take(name_bytes)?;
        let (count, _capacity) = (info.u32()?, info.u32()?);
        // A hash table follows. Two sets of bits say which of its buckets are in use, and which were.
        for _ in 0..2 {
            let words = info.u32()?;
            info.skip(words.saturating_mul(4))?;
        }
        for _ in 0..count {
            let (name, number) = (names.at(info.u32()?)?, info.u32()?);
            if name.0.starts_with(b"/names\0")
                && let Some(stream) = self.streams.get(number as u16)
            {
                return stream.slice(
                    PATHS_HEADER_BYTES,
                    stream.size().saturating_sub(PATHS_HEADER_BYTES),
                );
            }
        }
        Ok(Vec::new())
    }

    /// `base_address` is where the executable asks to be loaded.
    pub fn sections(&self, base_address: u64) -> Result<Sections> {
        let numbers = self.part(&self.further_streams)?;
        let stream = |place: u32| {
            self.streams
                .get(Fields(&numbers).at(place * 2).ok()?.u16().ok()?)
        };
        if stream(ADDRESS_TRANSLATION).is_some() {
            return Err(Error::new(
                "Its program was rearranged after linking, and Profscope does not read the table (OMAP) that says how.",
            ));
        }
        let headers = stream(SECTION_HEADERS).ok_or_else(damaged)?.whole()?;
        let section = |header: &[u8; 40]| {
            let mut header = Fields(header).at(8)?;
            let (size, start) = (
                header.u32()?,
                base_address.saturating_add(header.u32()?.into()),
            );
            let is_code = header.at(20)?.u32()? & IMAGE_SCN_MEM_EXECUTE.0 != 0;
            Ok(is_code.then(|| start..start.saturating_add(size.into())))
        };
        let sections = headers.as_chunks().0.iter().map(section);
        sections.collect::<Result<_>>().map(Sections)
    }

    pub fn modules(&self) -> Result<Vec<ModulePlace>> {
        let bytes = self.part(&self.modules)?;
        let (mut rest, mut modules) = (Fields(&bytes), Vec::new());
        while !rest.is_empty() {
            let mut header = rest.take(64)?.at(34)?;
            let stream = self.streams.get(header.u16()?).cloned();
            let (symbol_bytes, old_line_bytes) =
                (u64::from(header.u32()?), u64::from(header.u32()?));
            let start = symbol_bytes + old_line_bytes;
            modules.push(ModulePlace {
                stream,
                symbol_bytes,
                lines: start..start + u64::from(header.u32()?),
            });
            let (name, library) = (rest.name()?, rest.name()?);
            rest.skip_padding(name.len() + library.len() + 2);
        }
        Ok(modules)
    }

    /// The contributions of code, in the order of their addresses.
    pub fn contributions(&self, sections: &Sections) -> Result<Vec<Contribution>> {
        let bytes = self.part(&self.contributions)?;
        let (mut rest, mut contributions) = (Fields(&bytes), Vec::new());
        let entry_bytes = if rest.u32() == Ok(LONG_CONTRIBUTIONS) {
            32
        } else {
            28
        };
        while let Ok(mut entry) = rest.take(entry_bytes) {
            let (section, _padding) = (entry.u16()?, entry.u16()?);
            let (offset, length, _flags) = (entry.u32()?, entry.u32()?, entry.u32()?);
            let module = entry.u16()?.into();
            let addresses = sections.addresses(section, offset, length);
            let addresses = addresses.filter(|addresses| !addresses.is_empty());
            contributions.extend(addresses.map(|addresses| Contribution { addresses, module }));
        }
        contributions.sort_by_key(|each| each.addresses.start);
        Ok(contributions)
    }
}
