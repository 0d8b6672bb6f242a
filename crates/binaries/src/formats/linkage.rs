//! In ELF, calls into other files go through a slot of the GOT, and often through a stub of the PLT. Neither has a symbol, so
//! both are named after the relocation that fills the slot.

use super::elf::Elf;
use crate::image::{Image, Section};
use crate::symbols::{Binding, SymbolTable};
use hashbrown::HashMap;
use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};
use profscope_model::profile::Machine;
use profscope_model::{Result, limits};
use std::ops::Range;

const STUB_BYTES: u64 = 16;
/// Starts the name of a stub that leads to whichever version of a function suits the processor.
pub(crate) const INDIRECT: char = '*';

/// What the loader puts into a slot.
pub(crate) enum Slot {
    Symbol(String),
    /// A place in the same file.
    Address(u64),
}

/// What each slot of the GOT holds, by the slot's address.
pub(super) fn slots(image: &Image, file: &Elf) -> Result<HashMap<u64, Slot>> {
    let tables = [".got", ".got.plt"].map(|name| image.section(name));
    let is_slot = |address| {
        tables
            .iter()
            .flatten()
            .any(|table| table.addresses.contains(&address))
    };
    let (mut slots, mut name_bytes) = (HashMap::new(), 0);
    let Some((symbols, relocations)) = file.dynamic_symbol_table().zip(file.dynamic_relocations())
    else {
        return Ok(slots);
    };
    for (address, relocation) in relocations.filter(|(address, _)| is_slot(*address)) {
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => symbols.symbol_by_index(index).ok(),
            _ => None,
        };
        let slot = match symbol.and_then(|symbol| symbol.name_bytes().ok()) {
            Some(name) if !name.is_empty() => {
                name_bytes += name.len() as u64;
                limits::NAME_BYTES.check(name_bytes)?;
                Slot::Symbol(String::from_utf8_lossy(name).into())
            }
            _ => Slot::Address(relocation.addend() as u64),
        };
        slots.insert(address, slot);
    }
    Ok(slots)
}

/// The PLT's stubs, each named `NAME@plt`. `symbols` name the stubs that lead back into the same file.
///
/// A stub is named by where it jumps. perf 6.1 names stubs by their order, so a few names differ from those of
/// `perf script` on purpose.
pub(super) fn stubs(
    image: &Image,
    slots: &HashMap<u64, Slot>,
    symbols: &SymbolTable,
) -> Result<SymbolTable> {
    let (mut stubs, mut name_bytes) = (SymbolTable::default(), 0);
    for section in [".plt", ".plt.sec", ".plt.got"]
        .iter()
        .filter_map(|name| image.section(name))
    {
        let code = image.bytes(section)?;
        let found = match image.machine {
            Machine::X86_64 => x86_stubs(section, &code),
            Machine::Aarch64 => aarch64_stubs(section, &code),
            Machine::Other => Vec::new(),
        };
        for Stub { addresses, slot } in found {
            let name = match slots.get(&slot) {
                Some(Slot::Symbol(name)) => Some(name.clone()),
                Some(&Slot::Address(address)) => symbols
                    .at(address)
                    .map(|symbol| format!("{INDIRECT}{}", symbol.name)),
                None => None,
            };
            if let Some(name) = name {
                name_bytes += name.len() as u64;
                limits::NAME_BYTES.check(name_bytes)?;
                stubs.add(
                    addresses,
                    0,
                    format!("{name}@plt").as_bytes(),
                    Binding::Global,
                );
            }
        }
    }
    Ok(stubs.sealed())
}

struct Stub {
    addresses: Range<u64>,
    slot: u64,
}

/// Finds the stubs of x86-64, each of which holds a `jmp *DISTANCE(%rip)`.
fn x86_stubs(section: &Section, code: &[u8]) -> Vec<Stub> {
    const JUMP: [u8; 2] = [0xff, 0x25];
    const JUMP_BYTES: usize = 6;
    // The stubs of `.plt.got` are half as long as the others, and the section is aligned to their length.
    let size = if section.alignment == 8 {
        8
    } else {
        STUB_BYTES
    };
    let stub = |(bytes, number): (&[u8], u64)| {
        let start = section.addresses.start.checked_add(number * size)?;
        let jump = memchr::memmem::find(bytes, &JUMP)?;
        let distance = i32::from_le_bytes(*bytes[jump + JUMP.len()..].first_chunk()?);
        let next = start.checked_add((jump + JUMP_BYTES) as u64)?;
        Some(Stub {
            addresses: start..start.checked_add(size)?,
            slot: next.checked_add_signed(distance.into())?,
        })
    };
    code.chunks(size as usize)
        .zip(0..)
        .filter_map(stub)
        .collect()
}

/// Finds the stubs of AArch64, each of which starts with `adrp x16, PAGE` and `ldr x17, [x16, #OFFSET]`.
fn aarch64_stubs(section: &Section, code: &[u8]) -> Vec<Stub> {
    let words: Vec<_> = code
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect();
    let stub = |(pair, number): (&[u32], u64)| {
        let (adrp, ldr) = (pair[0], pair[1]);
        if adrp & 0x9f00_001f != 0x9000_0010 || ldr & 0xffc0_03ff != 0xf940_0211 {
            return None;
        }
        let start = section.addresses.start.checked_add(number * 4)?;
        // The signed count of pages has its low two bits at 29 and the others from 5 on.
        let pages = i64::from((adrp << 8) as i32 >> 13) << 2 | i64::from(adrp >> 29 & 3);
        let page = (start & !0xfff).checked_add_signed(pages << 12)?;
        Some(Stub {
            addresses: start..start.checked_add(STUB_BYTES)?,
            slot: page + u64::from(ldr >> 10 & 0xfff) * 8 % 0x1000,
        })
    };
    words.windows(2).zip(0..).filter_map(stub).collect()
}
