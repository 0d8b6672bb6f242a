//! The layout of one ELF file. Opening it reads only its headers; a section is read when it is asked for.

use crate::source::damaged;
use crate::{BuildId, Companion, FileMapping};
use hashbrown::hash_map::{Entry, HashMap};
use object::elf::{self, CompressionHeader64, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::NoteIterator;
use object::{LittleEndian as LE, Pod, pod};
use profscope_model::{Error, Result, limits};
use std::cell::RefCell;
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

/// A build id is among the first notes, and other notes can be large.
const MOST_NOTE_BYTES: u64 = 4096;
const MOST_NOTE_SECTIONS: usize = 16;
const CODE_BLOCK_BYTES: u64 = 1 << 16;
/// The sizes of a page on the processors that are read.
const PAGE_SIZES: [u64; 3] = [1 << 12, 1 << 14, 1 << 16];
const CHECKSUM_BLOCK_BYTES: u64 = 1 << 20;
/// Section names are searched as text, and no linker writes a longer one that is of use here.
const LONGEST_SECTION_NAME: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    X86_64,
    Aarch64,
    /// Its code gets names and lines, but no callers and no disassembly.
    Other,
}

impl Machine {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::X86_64 => "x86-64",
            Self::Aarch64 => "AArch64",
            Self::Other => "another processor",
        }
    }
}

/// A stretch of the file that is loaded as code.
struct CodeSegment {
    offset: u64,
    address: u64,
    size: u64,
}

pub(crate) struct Section {
    pub name: String,
    pub header: SectionHeader64<LE>,
}

impl Section {
    pub fn addresses(&self) -> Range<u64> {
        let start = self.header.sh_addr.get(LE);
        start..start.saturating_add(self.header.sh_size.get(LE))
    }

    pub fn is_code(&self) -> bool {
        self.header.sh_flags.get(LE).contains(elf::SHF_EXECINSTR)
    }

    /// A debug file keeps the headers of the other sections, but not their bytes.
    fn has_bytes(&self) -> bool {
        self.header.sh_type.get(LE) != elf::SHT_NOBITS
    }
}

/// How an executable refers to the debug file that was split off from it.
pub(crate) struct DebugLink {
    pub name: String,
    pub checksum: u32,
}

pub(crate) struct Elf {
    pub file: Companion,
    pub machine: Machine,
    pub build_id: Option<BuildId>,
    pub sections: Vec<Section>,
    /// Where its first segment lies.
    pub base_address: u64,
    /// Where it starts to run. 0 for most libraries.
    pub entry: u64,
    code_segments: Vec<CodeSegment>,
    /// Those that have been read, by their offsets.
    code_blocks: RefCell<HashMap<u64, Vec<u8>>>,
}

/// The records that fill these bytes.
pub(crate) fn records<T: Pod>(bytes: &[u8]) -> Result<&[T]> {
    pod::slice_from_all_bytes(bytes).map_err(|()| damaged())
}

/// The text that starts at `offset` and ends before a 0.
pub(crate) fn string_at(table: &[u8], offset: usize) -> &[u8] {
    let rest = table.get(offset..).unwrap_or_default();
    &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
}

/// From the bytes of a section of notes, such as the kernel shows in `/sys/kernel/notes`.
pub fn build_id_in_notes(bytes: &[u8]) -> Option<BuildId> {
    let mut notes = NoteIterator::<FileHeader64<LE>>::new(LE, 4, bytes).ok()?;
    while let Ok(Some(note)) = notes.next() {
        if note.name() == b"GNU" && note.n_type(LE) == elf::NT_GNU_BUILD_ID {
            return BuildId::new(note.desc());
        }
    }
    None
}

fn table<T: Pod>(file: &Companion, offset: u64, count: u16) -> Result<Vec<T>> {
    let bytes = file
        .source
        .slice(offset, u64::from(count) * size_of::<T>() as u64)?;
    Ok(records(&bytes)?.to_vec())
}

impl Elf {
    pub fn open(file: Companion) -> Result<Rc<Self>> {
        let head = file.source.head(size_of::<FileHeader64<LE>>() as u64)?;
        if matches!(head.get(4..6), Some([1, _] | [_, 2])) {
            return Err(Error::new(
                "It is for a 32-bit or big-endian processor. Profscope reads 64-bit, little-endian ELF files.",
            ));
        }
        let header: &FileHeader64<LE> = pod::from_bytes(&head).map_err(|()| damaged())?.0;
        let segments: Vec<ProgramHeader64<LE>> =
            table(&file, header.e_phoff.get(LE), header.e_phnum.get(LE))?;
        let of_type = |wanted| {
            segments
                .iter()
                .filter(move |each| each.p_type.get(LE) == wanted)
        };
        let sections = read_sections(&file, header)?;
        // A debug file's segments do not say where its bytes are, and a program need not have sections.
        let mut notes: Vec<_> = sections
            .iter()
            .filter(|section| section.header.sh_type.get(LE) == elf::SHT_NOTE)
            .map(|section| {
                (
                    section.header.sh_offset.get(LE),
                    section.header.sh_size.get(LE),
                )
            })
            .collect();
        notes.extend(
            of_type(elf::PT_NOTE).map(|each| (each.p_offset.get(LE), each.p_filesz.get(LE))),
        );
        let build_id = notes
            .into_iter()
            .take(MOST_NOTE_SECTIONS)
            .find_map(|(offset, size)| {
                build_id_in_notes(&file.source.slice(offset, size.min(MOST_NOTE_BYTES)).ok()?)
            });
        let code_segments = of_type(elf::PT_LOAD)
            .filter(|each| each.p_flags.get(LE).contains(elf::PF_X))
            .map(|each| CodeSegment {
                offset: each.p_offset.get(LE),
                address: each.p_vaddr.get(LE),
                size: each.p_filesz.get(LE),
            });
        Ok(Rc::new(Self {
            machine: match header.e_machine.get(LE) {
                elf::EM_X86_64 => Machine::X86_64,
                elf::EM_AARCH64 => Machine::Aarch64,
                _ => Machine::Other,
            },
            base_address: of_type(elf::PT_LOAD)
                .next()
                .map_or(0, |first| first.p_vaddr.get(LE)),
            entry: header.e_entry.get(LE),
            code_segments: code_segments.collect(),
            code_blocks: RefCell::default(),
            build_id,
            sections,
            file,
        }))
    }

    /// Not so for a debug file.
    pub fn has_code(&self) -> bool {
        let lacks_bytes = |section: &Section| section.is_code() && !section.has_bytes();
        !self.code_segments.is_empty() && !self.sections.iter().any(lacks_bytes)
    }

    /// Only a segment of code is looked in: lld lets segments share a page of the file.
    pub fn address_at_offset(&self, offset: u64) -> Option<u64> {
        self.code_segments.iter().find_map(|segment| {
            let within = offset
                .checked_sub(segment.offset)
                .filter(|&at| at < segment.size)?;
            segment.address.checked_add(within)
        })
    }

    /// Whether loading the file maps this stretch of it as code.
    pub fn is_loaded_as(&self, mapping: &FileMapping) -> bool {
        let fits = |segment: &CodeSegment, page: u64| {
            let lead = segment.offset % page;
            let pages = lead.saturating_add(segment.size).div_ceil(page);
            // The loader maps a file's first segment with room for all the others.
            let is_first = mapping.offset == 0 && mapping.length / page > pages;
            mapping.offset == segment.offset - lead && (mapping.length / page == pages || is_first)
        };
        let mut segments = self.code_segments.iter();
        segments.any(|segment| PAGE_SIZES.iter().any(|&page| fits(segment, page)))
    }

    /// As much of it as lies in the segment in which it starts.
    pub fn code(&self, addresses: &Range<u64>) -> Option<Vec<u8>> {
        self.code_segments.iter().find_map(|segment| {
            let within = addresses
                .start
                .checked_sub(segment.address)
                .filter(|&at| at < segment.size)?;
            let length = addresses
                .end
                .checked_sub(addresses.start)?
                .min(segment.size - within);
            self.code_slice(segment.offset.checked_add(within)?, length)
        })
    }

    /// A profile has thousands of small functions, and in a browser each read is slow however small it is.
    fn code_slice(&self, offset: u64, length: u64) -> Option<Vec<u8>> {
        let (source, mut blocks) = (&self.file.source, self.code_blocks.borrow_mut());
        let end = offset
            .checked_add(length)
            .filter(|&end| end <= source.size())?;
        let mut bytes = Vec::new();
        for start in (offset - offset % CODE_BLOCK_BYTES..end).step_by(CODE_BLOCK_BYTES as usize) {
            let block = match blocks.entry(start) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    source
                        .slice(start, CODE_BLOCK_BYTES.min(source.size() - start))
                        .ok()?,
                ),
            };
            bytes.extend(
                &block[offset.saturating_sub(start) as usize
                    ..(end - start).min(CODE_BLOCK_BYTES) as usize],
            );
        }
        Some(bytes)
    }

    /// `None` also where the file has only the section's header.
    pub fn section(&self, name: &str) -> Option<&Section> {
        let mut with_bytes = self.sections.iter().filter(|section| section.has_bytes());
        with_bytes.find(|section| section.name == name)
    }

    /// The section in which a table of symbols has its names, or relocations have their symbols.
    pub fn linked(&self, section: &Section) -> Result<&Section> {
        self.sections
            .get(section.header.sh_link.get(LE) as usize)
            .ok_or_else(damaged)
    }

    pub fn debug_link(&self) -> Option<DebugLink> {
        let bytes = self.bytes(self.section(".gnu_debuglink")?).ok()?;
        Some(DebugLink {
            name: String::from_utf8_lossy(string_at(&bytes, 0)).into(),
            checksum: u32::from_le_bytes(*bytes.last_chunk()?),
        })
    }

    /// That of the whole file, as a [`DebugLink`] has it.
    pub fn checksum(&self) -> Result<u32> {
        let (source, mut checksum) = (&self.file.source, flate2::Crc::new());
        for start in (0..source.size()).step_by(CHECKSUM_BLOCK_BYTES as usize) {
            checksum.update(&source.slice(start, CHECKSUM_BLOCK_BYTES.min(source.size() - start))?);
        }
        Ok(checksum.sum())
    }

    /// Decompressed, if it is stored so.
    pub fn bytes(&self, Section { header, .. }: &Section) -> Result<Vec<u8>> {
        let stored = self
            .file
            .source
            .slice(header.sh_offset.get(LE), header.sh_size.get(LE))?;
        if header.sh_flags.get(LE).contains(elf::SHF_COMPRESSED) {
            decompressed(&stored)
        } else {
            Ok(stored)
        }
    }
}

fn read_sections(file: &Companion, header: &FileHeader64<LE>) -> Result<Vec<Section>> {
    let headers: Vec<SectionHeader64<LE>> =
        table(file, header.e_shoff.get(LE), header.e_shnum.get(LE))?;
    let names = match headers.get(usize::from(header.e_shstrndx.get(LE).0)) {
        Some(names) => file
            .source
            .slice(names.sh_offset.get(LE), names.sh_size.get(LE))?,
        None => Vec::new(),
    };
    let section = |header: SectionHeader64<LE>| {
        let rest = names
            .get(header.sh_name.get(LE) as usize..)
            .unwrap_or_default();
        let name = string_at(&rest[..rest.len().min(LONGEST_SECTION_NAME)], 0);
        Section {
            name: String::from_utf8_lossy(name).into(),
            header,
        }
    };
    Ok(headers.into_iter().map(section).collect())
}

fn decompressed(stored: &[u8]) -> Result<Vec<u8>> {
    let (header, packed) =
        pod::from_bytes::<CompressionHeader64<LE>>(stored).map_err(|()| damaged())?;
    let size = header.ch_size.get(LE);
    limits::SECTION_BYTES.check(size)?;
    let decoder: Box<dyn Read> = match header.ch_type.get(LE) {
        elf::ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        elf::ELFCOMPRESS_ZSTD => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|_| damaged())?)
        }
        _ => return Err(damaged()),
    };
    let mut bytes = Vec::new();
    match decoder.take(size).read_to_end(&mut bytes) {
        Ok(count) if count as u64 == size => Ok(bytes),
        _ => Err(damaged()),
    }
}
