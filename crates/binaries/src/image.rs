//! The layout of one executable, library or debug file, in terms that do not depend on its format. Opening it reads
//! only its headers and its table of symbols; a section is read when it is asked for.

use crate::Companion;
use crate::source::damaged;
use hashbrown::hash_map::{Entry, HashMap};
use object::{
    Architecture, CompressedFileRange, CompressionFormat, ObjectSection, SectionFlags, SectionKind,
    elf, macho,
};
use profscope_model::profile::{BuildId, FileMapping, Machine};
use profscope_model::{Result, limits};
use std::cell::RefCell;
use std::io::Read;
use std::ops::Range;

const CODE_BLOCK_BYTES: u64 = 1 << 16;
/// The sizes of a page on the processors that are read.
const PAGE_SIZES: [u64; 3] = [1 << 12, 1 << 14, 1 << 16];
const CHECKSUM_BLOCK_BYTES: u64 = 1 << 20;
/// No section that is of use here has a longer name.
const LONGEST_SECTION_NAME: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Elf,
    MachO,
    Pe,
    /// It has no sections and no code.
    Pdb,
}

impl Format {
    /// Whether a file of this format can be the debug file of a binary of that one.
    pub fn serves(self, binary: Self) -> bool {
        self == binary || (self, binary) == (Self::Pdb, Self::Pe)
    }

    /// What the format's own tools call a build id.
    pub fn id_title(self) -> &'static str {
        match self {
            Self::Elf => "build id",
            Self::MachO => "UUID",
            Self::Pe | Self::Pdb => "GUID or age",
        }
    }
}

/// A stretch of the file that is loaded as code.
pub(crate) struct CodeSegment {
    pub offset: u64,
    pub address: u64,
    pub size: u64,
}

pub(crate) struct Section {
    pub name: String,
    pub addresses: Range<u64>,
    pub alignment: u64,
    pub is_code: bool,
    /// `None` where the file has only the section's header, as a debug file has for the code.
    pub stored: Option<CompressedFileRange>,
}

impl Section {
    pub fn new<'a>(section: &impl ObjectSection<'a>) -> Self {
        let name = section.name_bytes().unwrap_or_default();
        Self {
            name: String::from_utf8_lossy(&name[..name.len().min(LONGEST_SECTION_NAME)]).into(),
            addresses: section.address()..section.address().saturating_add(section.size()),
            alignment: section.align(),
            is_code: is_code(section),
            stored: section
                .file_range()
                .and_then(|_| section.compressed_file_range().ok()),
        }
    }

    /// `None` unless the file has code for this section.
    pub fn as_code(&self) -> Option<CodeSegment> {
        let stored = self.stored.filter(|_| self.is_code)?;
        Some(CodeSegment {
            offset: stored.offset,
            address: self.addresses.start,
            size: stored.compressed_size,
        })
    }
}

/// In an ELF debug file the sections of code have no bytes, and only their flags tell them from data.
pub(crate) fn is_code<'a>(section: &impl ObjectSection<'a>) -> bool {
    match section.flags() {
        SectionFlags::Elf { sh_flags, .. } => sh_flags.contains(elf::SHF_EXECINSTR),
        SectionFlags::MachO { flags, .. } => {
            flags.0 & (macho::S_ATTR_PURE_INSTRUCTIONS.0 | macho::S_ATTR_SOME_INSTRUCTIONS.0) != 0
        }
        _ => section.kind() == SectionKind::Text,
    }
}

/// How an executable refers to the debug file that was split off from it.
pub(crate) struct DebugLink {
    pub name: String,
    /// `None` for a PDB, which is known by its build id.
    pub checksum: Option<u32>,
}

pub(crate) struct Image {
    pub file: Companion,
    pub format: Format,
    pub machine: Machine,
    pub build_id: Option<BuildId>,
    pub debug_link: Option<DebugLink>,
    /// The address from which profilers count: that of ELF's first segment, of Mach-O's `__TEXT`, or PE's image base.
    pub base_address: u64,
    /// The entry point. 0 for most libraries, and for any format but ELF.
    pub entry: u64,
    /// Whether the file has a full symbol table. Without one, only exported functions have names.
    pub has_symbols: bool,
    pub sections: Vec<Section>,
    pub code_segments: Vec<CodeSegment>,
    /// The blocks of code that have been read, by their offsets.
    pub code_blocks: RefCell<HashMap<u64, Vec<u8>>>,
}

impl Image {
    /// An image of which nothing more is known. Each format fills in what it has.
    pub fn empty(file: &Companion, format: Format, architecture: Architecture) -> Self {
        Self {
            file: file.clone(),
            format,
            machine: match architecture {
                Architecture::X86_64 => Machine::X86_64,
                Architecture::Aarch64 => Machine::Aarch64,
                _ => Machine::Other,
            },
            build_id: None,
            debug_link: None,
            base_address: 0,
            entry: 0,
            has_symbols: false,
            sections: Vec::new(),
            code_segments: Vec::new(),
            code_blocks: RefCell::default(),
        }
    }

    /// A debug file has no code.
    pub fn has_code(&self) -> bool {
        let lacks_bytes = |section: &Section| {
            section.is_code && section.stored.is_none() && !section.addresses.is_empty()
        };
        !self.code_segments.is_empty() && !self.sections.iter().any(lacks_bytes)
    }

    /// The address of a file offset. Only code segments are searched, because lld lets segments share a page of the
    /// file.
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

    /// The code at these addresses, as far as it lies in the segment in which it starts.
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

    /// Reads code through a cache of blocks. A profile has thousands of small functions, and in a browser each read is
    /// slow however small it is.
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
        let mut with_bytes = self
            .sections
            .iter()
            .filter(|section| section.stored.is_some());
        with_bytes.find(|section| section.name == name)
    }

    /// The checksum of the whole file, as a [`DebugLink`] has it.
    pub fn checksum(&self) -> Result<u32> {
        let (source, mut checksum) = (&self.file.source, flate2::Crc::new());
        for start in (0..source.size()).step_by(CHECKSUM_BLOCK_BYTES as usize) {
            checksum.update(&source.slice(start, CHECKSUM_BLOCK_BYTES.min(source.size() - start))?);
        }
        Ok(checksum.sum())
    }

    /// The bytes of a section, decompressed if they are stored so.
    pub fn bytes(&self, section: &Section) -> Result<Vec<u8>> {
        let stored = section.stored.ok_or_else(damaged)?;
        let bytes = self
            .file
            .source
            .slice(stored.offset, stored.compressed_size)?;
        match stored.format {
            CompressionFormat::None => Ok(bytes),
            format => decompressed(&bytes, format, stored.uncompressed_size),
        }
    }
}

fn decompressed(packed: &[u8], format: CompressionFormat, size: u64) -> Result<Vec<u8>> {
    limits::SECTION_BYTES.check(size)?;
    let decoder: Box<dyn Read> = match format {
        CompressionFormat::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        CompressionFormat::Zstandard => {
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
