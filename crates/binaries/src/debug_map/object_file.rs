//! Checks that an object file is the one that an executable was linked from. Each of its functions in the executable
//! must have the same bytes there, apart from those that the linker fills in or may rewrite.

use crate::Companion;
use crate::formats::macho::{self, MachO};
use crate::image::{Image, is_code};
use crate::lines::Lines;
use crate::source::damaged;
use hashbrown::{HashMap, HashSet};
use object::macho::LC_LINKER_OPTIMIZATION_HINT;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use profscope_model::Result;
use profscope_model::profile::Machine;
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
    /// The address in the object file of each linked function, in their order.
    pub starts: Vec<u64>,
}

impl ObjectFile {
    /// `None` unless `functions` of the executable came from this file.
    pub fn if_linked(
        file: &Companion,
        functions: &[LinkedFunction],
        executable: &Image,
    ) -> Result<Option<Self>> {
        let image = macho::open(file)?;
        if image.machine != executable.machine || !Lines::are_in(&image) {
            return Ok(None);
        }
        let starts = macho::with_parsed(file, |macho| {
            let defined = macho.symbols().filter(ObjectSymbol::is_definition);
            let symbols: HashMap<_, _> = defined
                .filter_map(|symbol| Some((symbol.name_bytes().ok()?, symbol.address())))
                .collect();
            let changeable = changeable_bytes(macho, image.machine)?;
            let start_if_same = |function: &LinkedFunction| {
                let start = *symbols.get(&function.symbol[..])?;
                let linked = executable.code(&function.addresses)?;
                let compiled = image.code(&(start..start.checked_add(linked.len() as u64)?))?;
                let agrees = |at: usize| {
                    linked[at] == compiled[at] || changeable.contains(&(start + at as u64))
                };
                (linked.len() == compiled.len() && (0..linked.len()).all(agrees)).then_some(start)
            };
            Ok(functions
                .iter()
                .map(start_if_same)
                .collect::<Option<Vec<_>>>())
        })?;
        let with_lines = |starts| {
            let lines = Lines::read(&image)?;
            Ok(Self { lines, starts })
        };
        starts.map(with_lines).transpose()
    }
}

/// The addresses of the bytes of code that linking may change.
fn changeable_bytes(macho: &MachO, machine: Machine) -> Result<HashSet<u64>> {
    let mut bytes = HashSet::new();
    let lead = if machine == Machine::X86_64 {
        X86_OPCODE_BYTES
    } else {
        0
    };
    for section in macho.sections().filter(is_code) {
        for relocation in section.macho_relocations().map_err(|_| damaged())? {
            let relocation = relocation.info(LittleEndian);
            let start = section
                .address()
                .saturating_add(relocation.r_address.into());
            bytes
                .extend(start.saturating_sub(lead)..start.saturating_add(1 << relocation.r_length));
        }
    }
    // On AArch64, hints list instructions that the linker may replace by faster ones. Each hint has a kind, a count and
    // that many addresses.
    let mut hints = macho::packed_numbers(macho, LC_LINKER_OPTIMIZATION_HINT)?.into_iter();
    while let (Some(_kind), Some(count)) = (hints.next(), hints.next()) {
        for start in hints.by_ref().take(count as usize) {
            bytes.extend(start..start.saturating_add(AARCH64_INSTRUCTION_BYTES));
        }
    }
    Ok(bytes)
}
