//! Checks that an object file is the one that an executable was linked from. Each of its functions in the executable
//! must have the same bytes there, apart from those that the linker fills in or may rewrite, and must call the same
//! functions.

use super::callees::{Callees, NameSum};
use crate::Companion;
use crate::formats::macho::{self, MachO};
use crate::image::{Image, is_code};
use crate::lines::Lines;
use crate::source::damaged;
use hashbrown::HashMap;
use object::macho::{ARM64_RELOC_BRANCH26, LC_LINKER_OPTIMIZATION_HINT, X86_64_RELOC_BRANCH};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use profscope_model::profile::Machine;
use profscope_model::{Result, limits};
use std::ops::Range;

/// On x86-64 the linker may change the opcode before an address, to turn a load from the GOT into a `lea`.
const X86_OPCODE_BYTES: u64 = 2;
const AARCH64_INSTRUCTION_BYTES: u64 = 4;

/// A function as the executable's debug map has it.
pub(super) struct LinkedFunction {
    pub symbol: Vec<u8>,
    pub addresses: Range<u64>,
}

pub(super) struct ObjectFile {
    pub lines: Lines,
    image: Image,
    fixups: Fixups,
    /// The address of each symbol that the file defines.
    symbols: HashMap<Vec<u8>, u64>,
}

impl ObjectFile {
    /// `None` if the file is for another processor or has no debug information.
    pub fn read(file: &Companion, machine: Machine) -> Result<Option<Self>> {
        let image = macho::open(file)?;
        if image.machine != machine || !Lines::are_in(&image) {
            return Ok(None);
        }
        macho::with_parsed(file, |macho| {
            let (mut symbols, mut name_bytes) = (HashMap::new(), 0);
            let mut names = vec![NameSum::ANY; macho.macho_symbol_table().len()];
            for symbol in macho.symbols() {
                let name = symbol.name_bytes().unwrap_or_default();
                name_bytes += name.len() as u64;
                limits::SECTION_BYTES.check(name_bytes)?;
                names[symbol.index().0] = NameSum::of(name);
                if symbol.is_definition() {
                    symbols.insert(name.to_vec(), symbol.address());
                }
            }
            Ok(Some(Self {
                lines: Lines::read(&image)?,
                fixups: Fixups::read(macho, machine, &names)?,
                image,
                symbols,
            }))
        })
    }

    /// Where a function of the executable starts in this file. `None` unless it came from here.
    pub fn start_of(
        &self,
        function: &LinkedFunction,
        executable: &Image,
        callees: &Callees,
    ) -> Option<u64> {
        let start = *self.symbols.get(&function.symbol)?;
        let linked = executable.code(&function.addresses)?;
        let compiled = self
            .image
            .code(&(start..start.checked_add(linked.len() as u64)?))?;
        let agrees = |at: usize| {
            let address = start + at as u64;
            match (
                self.fixups.branches.get(&address),
                linked[at..].first_chunk(),
            ) {
                (Some(&callee), Some(&field)) => {
                    let distance = branch_distance(field, executable.machine);
                    let place = function.addresses.start + at as u64;
                    callees.may_be_at(callee, place.wrapping_add_signed(distance))
                }
                _ => linked[at] == compiled[at] || self.fixups.may_change(address),
            }
        };
        (linked.len() == compiled.len() && (0..linked.len()).all(agrees)).then_some(start)
    }
}

/// How far a call or jump leads, from the start of the field that the linker has filled in.
fn branch_distance(field: [u8; 4], machine: Machine) -> i64 {
    let field = i32::from_le_bytes(field);
    match machine {
        Machine::X86_64 => i64::from(field) + 4,
        // The lower 26 bits count instructions, and have a sign.
        _ => i64::from(field << 6 >> 4),
    }
}

/// The places in the code that linking may change.
#[derive(Default)]
struct Fixups {
    /// A bit for each byte, by its address divided by 64.
    bytes: HashMap<u64, u64>,
    /// Where each call or jump leads, by the address of its field.
    branches: HashMap<u64, NameSum>,
}

impl Fixups {
    /// `names` are those of the file's symbols, by their indexes.
    fn read(macho: &MachO, machine: Machine, names: &[NameSum]) -> Result<Self> {
        let mut fixups = Self::default();
        let (lead, branch) = match machine {
            Machine::X86_64 => (X86_OPCODE_BYTES, X86_64_RELOC_BRANCH),
            _ => (0, ARM64_RELOC_BRANCH26),
        };
        for section in macho.sections().filter(is_code) {
            for relocation in section.macho_relocations().map_err(|_| damaged())? {
                let relocation = relocation.info(LittleEndian);
                let start = section
                    .address()
                    .saturating_add(relocation.r_address.into());
                fixups.add(
                    start.saturating_sub(lead)..start.saturating_add(1 << relocation.r_length),
                );
                if relocation.r_type == branch && relocation.r_extern {
                    let callee = names.get(relocation.r_symbolnum as usize);
                    fixups.branches.insert(start, *callee.ok_or_else(damaged)?);
                }
            }
        }
        // On AArch64, hints list instructions that the linker may replace by faster ones. Each hint has a kind, a count
        // and that many addresses.
        let mut hints = macho::packed_numbers(macho, LC_LINKER_OPTIMIZATION_HINT)?.into_iter();
        while let (Some(_kind), Some(count)) = (hints.next(), hints.next()) {
            for start in hints.by_ref().take(count as usize) {
                fixups.add(start..start.saturating_add(AARCH64_INSTRUCTION_BYTES));
            }
        }
        Ok(fixups)
    }

    fn add(&mut self, addresses: Range<u64>) {
        for address in addresses {
            *self.bytes.entry(address / 64).or_default() |= 1 << (address % 64);
        }
    }

    fn may_change(&self, address: u64) -> bool {
        let bits = self.bytes.get(&(address / 64));
        bits.is_some_and(|bits| bits >> (address % 64) & 1 == 1)
    }
}
