//! Source lines and inlined functions, from DWARF.

use crate::image::Image;
use crate::source::damaged;
use gimli::{EndianRcSlice, LittleEndian, SectionId};
use profscope_model::{Error, Result};

/// The DWARF sections to load. The others describe types and variables, and are often the larger part.
const NEEDED_SECTIONS: [SectionId; 10] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugAranges,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

pub(crate) type Reader = EndianRcSlice<LittleEndian>;

pub(crate) fn reader(bytes: Vec<u8>) -> Reader {
    Reader::new(bytes.into(), LittleEndian)
}

/// Line 0 is unknown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<'a> {
    pub file: &'a str,
    pub number: u32,
}

impl<'a> Line<'a> {
    fn new(location: Option<addr2line::Location<'a>>) -> Self {
        let known = location.and_then(|location| Some((location.file?, location.line?)));
        known.map_or_else(Self::default, |(file, number)| Self { file, number })
    }
}

/// One of the nested functions that an instruction belongs to through inlining, and the source line in that function.
pub(crate) struct Level<'a> {
    /// It may be mangled.
    pub name: Option<String>,
    pub line: Line<'a>,
}

pub(crate) struct Lines(addr2line::Context<Reader>);

impl Lines {
    pub fn are_in(image: &Image) -> bool {
        image.section(SectionId::DebugInfo.name()).is_some()
    }

    pub fn read(image: &Image) -> Result<Self> {
        let dwarf = gimli::Dwarf::load(|id| {
            let section = image
                .section(id.name())
                .filter(|_| NEEDED_SECTIONS.contains(&id));
            let bytes = section.map(|section| image.bytes(section)).transpose()?;
            Ok::<_, Error>(reader(bytes.unwrap_or_default()))
        })?;
        addr2line::Context::from_dwarf(dwarf)
            .map(Self)
            .map_err(|_| damaged())
    }

    /// The source line of the address, in the innermost inlined function.
    pub fn line(&self, address: u64) -> Line<'_> {
        Line::new(self.0.find_location(address).ok().flatten())
    }

    /// The functions at this address, the innermost first. Each but the last was inlined into the next. Empty if DWARF
    /// does not say.
    pub fn levels(&self, address: u64) -> Vec<Level<'_>> {
        let levels = || {
            let (mut levels, mut frames) =
                (Vec::new(), self.0.find_frames(address).skip_all_loads()?);
            while let Some(frame) = frames.next()? {
                let name = frame
                    .function
                    .map(|function| function.raw_name().map(String::from));
                levels.push(Level {
                    name: name.transpose()?,
                    line: Line::new(frame.location),
                });
            }
            gimli::Result::Ok(levels)
        };
        levels().unwrap_or_default()
    }
}
