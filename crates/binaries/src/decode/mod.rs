//! Bytes of code to instructions, written as objdump writes them.

mod aarch64;
mod x86;

use crate::binary::Binary;
use profscope_model::profile::Machine;
use std::ops::Range;

/// Only generated code has longer functions. Anything beyond this length is not decoded.
const LONGEST_FUNCTION_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Onward,
    Call,
    /// A jump with its target, or `None` if the target is computed at run time.
    Jump(Option<u64>),
}

pub(crate) struct Decoded {
    pub addresses: Range<u64>,
    pub flow: Flow,
    /// `text` and `intel_text` are empty unless [`Detail::Text`] was asked for.
    pub text: String,
    pub intel_text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Where each instruction lies and where it leads, which is much quicker than writing it.
    Outline,
    Text,
}

/// `None` if the binary has no such code, or is for a processor that is not known.
pub(crate) fn function(
    binary: &Binary,
    addresses: &Range<u64>,
    detail: Detail,
) -> Option<Vec<Decoded>> {
    let start = addresses.start;
    let code = binary.code(
        &(start
            ..addresses
                .end
                .min(start.checked_add(LONGEST_FUNCTION_BYTES)?)),
    )?;
    match binary.machine() {
        Machine::X86_64 => Some(x86::decode(&code, start, binary, detail)),
        Machine::Aarch64 => Some(aarch64::decode(&code, start, binary, detail)),
        Machine::Other => None,
    }
}

/// Such as `1250 <scatter+0x10>`.
fn target_text(address: u64, binary: &Binary) -> String {
    let Some(symbol) = binary.symbol_at(address) else {
        return format!("{address:x}");
    };
    let name = binary.brief(&symbol.name);
    match address - symbol.addresses.start {
        0 => format!("{address:x} <{name}>"),
        offset => format!("{address:x} <{name}+{offset:#x}>"),
    }
}
