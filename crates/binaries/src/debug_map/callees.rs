//! Which functions an executable's calls lead to. Two builds may differ in nothing but the function that they call, and
//! an object file has only that function's name where the executable has its address.

use crate::formats::macho::{self, MachO};
use crate::source::damaged;
use hashbrown::HashSet;
use memchr::memmem;
use object::LittleEndian;
use object::macho::N_FUN;
use object::read::macho::Nlist;
use profscope_model::{Result, limits};

/// Stands for a symbol's name, since a large program has hundreds of megabytes of those.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NameSum(u32);

impl NameSum {
    /// A name that says nothing of which function is meant.
    pub const ANY: Self = Self(0);

    pub fn of(symbol: &[u8]) -> Self {
        // The assembler's own labels do not reach the executable. The linker has names of its own for code that it has
        // merged, and for the detours that it adds to calls over a long distance.
        let is_detour = |mark: &[u8]| memmem::find(symbol, mark).is_some();
        if matches!(symbol, [b'l' | b'L' | b'<', ..])
            || is_detour(b".island")
            || is_detour(b".thunk.")
        {
            return Self::ANY;
        }
        Self::of_plain(macho::without_underscore(symbol))
    }

    fn of_plain(name: &[u8]) -> Self {
        let mut sum = flate2::Crc::new();
        sum.update(name);
        Self(sum.sum())
    }

    fn at(self, address: u64) -> u64 {
        address ^ u64::from(self.0) << 32
    }
}

#[derive(Default)]
pub(super) struct Callees {
    named_addresses: HashSet<u64>,
    /// Each is a name [at](NameSum::at) its address. Code that the linker has merged has several names.
    names: HashSet<u64>,
}

impl Callees {
    pub fn read(executable: &MachO) -> Result<Self> {
        let (mut callees, mut name_bytes) = (Self::default(), 0);
        let table = executable.macho_symbol_table();
        for symbol in table.iter() {
            if symbol.is_definition() || symbol.n_type().stab() == Some(N_FUN) {
                let name = symbol
                    .name(LittleEndian, table.strings())
                    .map_err(|_| damaged())?;
                name_bytes += name.len() as u64;
                limits::SECTION_BYTES.check(name_bytes)?;
                if !name.is_empty() {
                    callees.add(symbol.n_value(LittleEndian), NameSum::of(name));
                }
            }
        }
        for stub in macho::stubs(executable)?.iter() {
            let name = stub.name.strip_suffix("@plt").unwrap_or_default();
            callees.add(stub.addresses.start, NameSum::of_plain(name.as_bytes()));
        }
        Ok(callees)
    }

    fn add(&mut self, address: u64, name: NameSum) {
        self.named_addresses.insert(address);
        self.names.insert(name.at(address));
    }

    /// This is false only if the executable has other names for the address.
    pub fn may_be_at(&self, name: NameSum, address: u64) -> bool {
        name == NameSum::ANY
            || !self.named_addresses.contains(&address)
            || self.names.contains(&name.at(address))
            || self.names.contains(&NameSum::ANY.at(address))
    }
}
