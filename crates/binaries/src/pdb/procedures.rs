//! The functions of a PDB. A module lists its procedures with their sizes, also the static ones. The linker lists the
//! public symbols, which are all that is known of code without debug information.

use super::fields::{Fields, Record};
use super::index::{Contribution, ModulePlace, Sections};
use super::inlined::InlineSites;
use super::streams::Stream;
use crate::Source;
use crate::ranges::holder;
use crate::symbols::{Binding, SymbolTable};
use hashbrown::HashMap;
use profscope_model::Result;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

/// Local and global procedures, each with a type or with an id.
const PROCEDURES: [u16; 4] = [0x110f, 0x1110, 0x1146, 0x1147];
const THUNK: u16 = 0x1102;
/// A part of a procedure that an optimiser has moved away from the rest.
const SEPARATED_CODE: u16 = 0x1132;
const PUBLIC: u16 = 0x110e;
/// A module's symbols follow a signature of this length.
const SIGNATURE_BYTES: u32 = 4;
/// The stream of public symbols holds all global names, so it is read in pieces. Each is longer than any record.
const PIECE_BYTES: u64 = 1 << 20;

pub(super) struct Procedure {
    pub addresses: Range<u64>,
    /// Qualified, and without parameters.
    pub name: Rc<str>,
    /// The stretch of the module's stream that describes its variables and what was inlined into it.
    pub records: Range<u64>,
    /// Read from `records` when it is first needed.
    pub inline_sites: OnceCell<InlineSites>,
}

/// A module's procedures, in the order of their addresses. Of several that the linker has merged, the first is kept.
pub(super) fn of_module(place: &ModulePlace, sections: &Sections) -> Result<Vec<Procedure>> {
    let Some(stream) = place.stream.as_ref().filter(|_| place.symbol_bytes > 0) else {
        return Ok(Vec::new());
    };
    let bytes = stream.slice(0, place.symbol_bytes)?;
    let mut rest = Fields(&bytes).at(SIGNATURE_BYTES)?;
    let (mut procedures, mut names) = (Vec::new(), HashMap::<_, Rc<str>>::new());
    while !rest.is_empty() {
        let Record { kind, mut fields } = rest.record()?;
        let mut records = 0..0;
        let (addresses, name) = if PROCEDURES.contains(&kind) {
            let (_parent, end, _next) = (fields.u32()?, fields.u32()?, fields.u32()?);
            records = (bytes.len() - rest.0.len()) as u64..end.into();
            let length = fields.u32()?;
            fields.skip(12)?;
            let (offset, section, _flags) = (fields.u32()?, fields.u16()?, fields.u8()?);
            let name = Rc::<str>::from(fields.text()?);
            names
                .entry((section, offset))
                .or_insert_with(|| name.clone());
            (sections.addresses(section, offset, length), Some(name))
        } else if kind == THUNK {
            fields.skip(12)?;
            let (offset, section, length, _sort) =
                (fields.u32()?, fields.u16()?, fields.u16()?, fields.u8()?);
            (
                sections.addresses(section, offset, length.into()),
                Some(fields.text()?.into()),
            )
        } else if kind == SEPARATED_CODE {
            fields.skip(8)?;
            let (length, _flags, offset, parent_offset) =
                (fields.u32()?, fields.u32()?, fields.u32()?, fields.u32()?);
            let (section, parent_section) = (fields.u16()?, fields.u16()?);
            (
                sections.addresses(section, offset, length),
                names.get(&(parent_section, parent_offset)).cloned(),
            )
        } else {
            continue;
        };
        if let Some((addresses, name)) = addresses.filter(|each| !each.is_empty()).zip(name) {
            procedures.push(Procedure {
                addresses,
                name,
                records,
                inline_sites: OnceCell::new(),
            });
        }
    }
    procedures.sort_by_key(|procedure| procedure.addresses.start);
    procedures.dedup_by_key(|procedure| procedure.addresses.start);
    Ok(procedures)
}

/// The public symbols of code. They have no size, so each reaches to the next, but not beyond its contribution.
pub(super) fn public_symbols(
    stream: &Stream,
    sections: &Sections,
    contributions: &[Contribution],
) -> Result<SymbolTable> {
    let (mut table, mut position) = (SymbolTable::default(), 0);
    while position < stream.size() {
        let piece = stream.slice(position, PIECE_BYTES.min(stream.size() - position))?;
        let mut rest = Fields(&piece);
        // A record that the piece cuts off starts the next piece.
        let mut record = Some(rest.record()?);
        let mut unread = rest.0.len();
        while let Some(Record { kind, mut fields }) = record {
            unread = rest.0.len();
            record = rest.record().ok();
            if kind != PUBLIC {
                continue;
            }
            let (_flags, offset, section) = (fields.u32()?, fields.u32()?, fields.u16()?);
            if let Some((start, code)) = sections
                .addresses(section, offset, 0)
                .zip(sections.code(section))
            {
                let contribution = holder(contributions, start.start, |each| &each.addresses);
                let bound = contribution.map_or(code.end, |each| each.addresses.end);
                table.add(start, bound, fields.name()?, Binding::Global);
                table.check_limits()?;
            }
        }
        position += (piece.len() - unread) as u64;
    }
    Ok(table.sealed())
}
