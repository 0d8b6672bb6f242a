//! The functions of an ELF file, and whether a `gmon.out` can have come from it.

use super::mismatch;
use super::records::{Machine, Records};
use object::{
    Architecture, Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind, SymbolKind,
};
use profscope_model::{Error, Result, limits};
use std::ops::Range;

const PAGE_BYTES: u64 = 4096;
/// The C library rounds the end of the histogram up.
const MOST_ROUNDING: u64 = 16;
/// The call of `mcount` ends a function's prologue.
const LONGEST_PROLOGUE: u64 = 256;
const PROFILING_SYMBOLS: [&str; 5] = [
    "mcount",
    "monstartup",
    "_mcleanup",
    "__fentry__",
    "gmon_out",
];

pub(super) struct Symbol<'a> {
    pub name: &'a [u8],
    /// The source file of a static function. Empty for a global one.
    pub file: &'a [u8],
    /// The function's addresses. They reach up to the next symbol, as in gprof.
    pub range: Range<u64>,
}

pub(super) struct Executable<'a> {
    elf: object::File<'a>,
    /// In the order of their addresses.
    pub symbols: Vec<Symbol<'a>>,
}

impl<'a> Executable<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let elf = object::File::parse(bytes).map_err(|error| {
            Error::new(format!("The executable is damaged or cut off: {error}."))
        })?;
        let symbols = functions(&elf);
        limits::FUNCTIONS.check(symbols.len() as u64)?;
        if symbols.is_empty() {
            return Err(Error::new(
                "The executable has no symbols. Use the file as it was before it was stripped.",
            ));
        }
        Ok(Self { elf, symbols })
    }

    pub fn machine(&self) -> Machine {
        Machine {
            pointer_bytes: if self.elf.is_64() { 8 } else { 4 },
            little_endian: self.elf.is_little_endian(),
        }
    }

    pub fn symbol_at(&self, address: u64) -> Option<usize> {
        let index = self
            .symbols
            .partition_point(|symbol| symbol.range.end <= address);
        self.symbols
            .get(index)
            .filter(|symbol| symbol.range.contains(&address))
            .map(|_| index)
    }

    fn address_of(&self, name: &str) -> Option<u64> {
        self.elf
            .symbols()
            .find(|symbol| !symbol.is_undefined() && symbol.name() == Ok(name))
            .map(|symbol| symbol.address())
    }

    /// Checks that the records fit this executable. Returns what to subtract from their addresses to match its symbols.
    pub fn load_bias(&self, records: &Records) -> Result<u64> {
        let profiles = |name: &str| PROFILING_SYMBOLS.iter().any(|known| name.contains(known));
        if !self
            .elf
            .symbols()
            .any(|symbol| symbol.name().is_ok_and(profiles))
        {
            return Err(mismatch("the executable was not built with -pg"));
        }
        let bias = match records
            .histograms
            .iter()
            .map(|histogram| histogram.high)
            .max()
        {
            Some(high) => self
                .bias_of_histograms(high, records)
                .ok_or_else(|| mismatch("they differ in where the code lies"))?,
            None => 0,
        };
        // Calls into a shared library that was built with -pg are recorded too, and say nothing here.
        let landings: Vec<_> = records
            .arcs
            .iter()
            .filter_map(|arc| self.follows_mcount(arc.to.wrapping_sub(bias)))
            .collect();
        let strays = landings.iter().filter(|&&fits| !fits).count();
        if strays * 50 > landings.len()
            || landings.is_empty() && records.histograms.is_empty() && !records.arcs.is_empty()
        {
            return Err(mismatch(
                "the recorded calls do not lead to the starts of its functions",
            ));
        }
        Ok(bias)
    }

    fn bias_of_histograms(&self, high: u64, records: &Records) -> Option<u64> {
        // The start-up code of -pg samples up to `etext`. A program that starts the profiler itself may choose any range.
        if let Some(end) = self
            .address_of("__gmon_start__")
            .and(self.address_of("etext"))
        {
            let beyond = high.checked_sub(end)?;
            let bias = beyond - beyond % PAGE_BYTES;
            // Older C libraries write a PIE's addresses as it was loaded; newer ones subtract the load address.
            let start = self.address_of("__executable_start").unwrap_or(0);
            let has_moved = self.elf.kind() == ObjectKind::Dynamic
                && records.histograms[0].low >= start.checked_add(bias)?;
            return (beyond % PAGE_BYTES < MOST_ROUNDING && (bias == 0 || has_moved))
                .then_some(bias);
        }
        let code = self.symbols.first()?.range.start..self.symbols.last()?.range.end;
        records
            .histograms
            .iter()
            .any(|histogram| histogram.low < code.end && code.start < histogram.high)
            .then_some(0)
    }

    /// Whether `mcount` can have returned to this address. `None` if it is outside the code.
    fn follows_mcount(&self, address: u64) -> Option<bool> {
        let offset = address - self.symbols[self.symbol_at(address)?].range.start;
        if !matches!(
            self.elf.architecture(),
            Architecture::X86_64 | Architecture::X86_64_X32 | Architecture::I386
        ) {
            return Some(offset <= LONGEST_PROLOGUE);
        }
        let mut code = self
            .elf
            .sections()
            .filter(|section| section.kind() == SectionKind::Text);
        let before =
            code.find_map(|section| section.data_range(address.checked_sub(6)?, 6).ok()?);
        // A direct call, one through the GOT, or one through a register. A file of debug symbols has no code to ask.
        let is_call = |bytes: &[u8]| {
            matches!(
                bytes,
                [_, 0xe8, ..] | [0xff, 0x15 | 0x90..=0x97, ..] | [.., 0xff, 0xd0..=0xd7]
            )
        };
        Some(before.map_or(offset <= LONGEST_PROLOGUE, is_call))
    }
}

fn functions<'a>(elf: &object::File<'a>) -> Vec<Symbol<'a>> {
    let thumb_bit = u64::from(elf.architecture() == Architecture::Arm);
    let mut file: &[u8] = b"";
    let mut ranked = Vec::new();
    for symbol in elf.symbols() {
        let name = symbol.name_bytes().unwrap_or_default();
        let is_function = symbol.kind() == SymbolKind::Text;
        let is_label = symbol.kind() == SymbolKind::Unknown && symbol.is_global();
        let section = symbol
            .section_index()
            .and_then(|index| elf.section_by_index(index).ok());
        match section.filter(|section| section.kind() == SectionKind::Text) {
            Some(section) if (is_function || is_label) && !name.is_empty() => {
                let range =
                    symbol.address() & !thumb_bit..section.address().saturating_add(section.size());
                // Of several names for one address, gprof takes a global one, a function, and few underscores.
                let underscores = name
                    .iter()
                    .take(2)
                    .take_while(|&&byte| byte == b'_')
                    .count();
                let rank = (range.start, symbol.is_local(), !is_function, underscores);
                ranked.push((
                    rank,
                    Symbol {
                        name,
                        file: if symbol.is_local() { file } else { b"" },
                        range,
                    },
                ));
            }
            _ if symbol.kind() == SymbolKind::File => file = name,
            _ => {}
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.dedup_by_key(|(rank, _)| rank.0);
    let mut symbols: Vec<_> = ranked.into_iter().map(|(_, symbol)| symbol).collect();
    for next in 1..symbols.len() {
        symbols[next - 1].range.end = symbols[next].range.start;
    }
    symbols.pop_if(|last| last.range.is_empty());
    symbols
}
