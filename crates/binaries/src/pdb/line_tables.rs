//! A module's source lines. The table gives the line of a procedure itself, so for inlined code it gives the line of
//! the outermost call.

use super::fields::Fields;
use super::index::{ModulePlace, Sections};
use crate::Source;
use crate::ranges::holder;
use hashbrown::HashMap;
use profscope_model::Result;
use std::ops::Range;

/// The kinds of subsection.
const LINES: u32 = 0xf2;
const FILES: u32 = 0xf4;
const INLINED_FUNCTIONS: u32 = 0xf6;
/// These two numbers are no lines. They tell a debugger whether to step into the code.
const STEPPING_MARKS: [u32; 2] = [0xfe_efee, 0xf0_0f00];

#[derive(Clone, Copy)]
pub(super) struct SourcePlace {
    /// The offset of the file's entry among the module's files.
    pub file: u32,
    pub line: u32,
}

struct Row {
    address: u64,
    place: SourcePlace,
}

/// The lines of one stretch of code, in the order of their addresses.
struct Sequence {
    addresses: Range<u64>,
    rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct LineTables {
    sequences: Vec<Sequence>,
    /// Each entry starts with the offset of the file's path.
    files: Vec<u8>,
    /// Where each inlined function starts in the source, by its id.
    inlined_functions: HashMap<u32, SourcePlace>,
}

impl LineTables {
    pub fn read(place: &ModulePlace, sections: &Sections) -> Result<Self> {
        let mut tables = Self::default();
        let Some(stream) = &place.stream else {
            return Ok(tables);
        };
        let bytes = stream.slice(place.lines.start, place.lines.end - place.lines.start)?;
        let mut rest = Fields(&bytes);
        while !rest.is_empty() {
            let (kind, length) = (rest.u32()?, rest.u32()?);
            let fields = rest.take(length)?;
            rest.skip_padding(length as usize);
            match kind {
                LINES => tables.sequences.extend(sequence(fields, sections)?),
                FILES => tables.files = fields.0.into(),
                INLINED_FUNCTIONS => tables.add_inlined_functions(fields)?,
                _ => {}
            }
        }
        // Of functions that the linker has merged, the first gives the lines, as it gives the name.
        tables.sequences.sort_by_key(|each| each.addresses.start);
        tables.sequences.dedup_by_key(|each| each.addresses.start);
        Ok(tables)
    }

    fn add_inlined_functions(&mut self, mut fields: Fields) -> Result<()> {
        let has_further_files = fields.u32()? == 1;
        while !fields.is_empty() {
            let (id, file, line) = (fields.u32()?, fields.u32()?, fields.u32()?);
            self.inlined_functions
                .insert(id, SourcePlace { file, line });
            if has_further_files {
                let count = fields.u32()?;
                fields.skip(count.saturating_mul(4))?;
            }
        }
        Ok(())
    }

    pub fn place_at(&self, address: u64) -> Option<SourcePlace> {
        let rows = &holder(&self.sequences, address, |each| &each.addresses)?.rows;
        let (before, rest) = rows.split_at(rows.partition_point(|row| row.address < address));
        // Where several lines start at one instruction, it has the first of them, as in llvm-symbolizer.
        let row = rest
            .first()
            .filter(|row| row.address == address)
            .or(before.last())?;
        (!STEPPING_MARKS.contains(&row.place.line)).then_some(row.place)
    }

    pub fn start_of_inlined(&self, id: u32) -> Option<SourcePlace> {
        self.inlined_functions.get(&id).copied()
    }

    /// The offset of the file's path among all paths of the PDB.
    pub fn path_offset(&self, place: SourcePlace) -> Result<u32> {
        Fields(&self.files).at(place.file)?.u32()
    }
}

/// `None` for code that the linker has dropped.
fn sequence(mut fields: Fields, sections: &Sections) -> Result<Option<Sequence>> {
    const BLOCK_HEADER_BYTES: u32 = 12;
    const LINE_BITS: u32 = 0xff_ffff;
    let (offset, section, _flags, length) =
        (fields.u32()?, fields.u16()?, fields.u16()?, fields.u32()?);
    let Some(addresses) = sections.addresses(section, offset, length) else {
        return Ok(None);
    };
    let mut rows = Vec::new();
    // There is a block for each source file. Its lines may be followed by columns.
    while !fields.is_empty() {
        let (file, count, block_bytes) = (fields.u32()?, fields.u32()?, fields.u32()?);
        let mut block = fields.take(block_bytes.saturating_sub(BLOCK_HEADER_BYTES))?;
        for _ in 0..count {
            let address = addresses.start.saturating_add(block.u32()?.into());
            let line = block.u32()? & LINE_BITS;
            rows.push(Row {
                address,
                place: SourcePlace { file, line },
            });
        }
    }
    rows.sort_by_key(|row| row.address);
    Ok(Some(Sequence { addresses, rows }))
}
