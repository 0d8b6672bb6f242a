//! Which symbol an address lies in. Where several would do, the choice is perf's, so that the names are.

use crate::elf::{Elf, Section, records, string_at};
use object::LittleEndian as LE;
use object::elf::{self, Sym64};
use profscope_model::{Result, limits};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

/// From the least to the most preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Binding {
    Weak,
    Local,
    Global,
}

struct Entry {
    /// Empty while its size is unknown.
    addresses: Range<u64>,
    /// A symbol without a size reaches to the next, but not beyond this.
    bound: u64,
    /// Where it starts among the names, each of which ends in a 0.
    name: usize,
    binding: Binding,
}

pub struct Symbol<'a> {
    pub addresses: Range<u64>,
    /// As the file has it, so it may be mangled.
    pub name: Cow<'a, str>,
}

/// Once it is sealed, no two symbols start at one address, and they are in order.
#[derive(Default)]
pub struct SymbolTable {
    entries: Vec<Entry>,
    names: Vec<u8>,
}

impl SymbolTable {
    pub(crate) fn add(&mut self, addresses: Range<u64>, bound: u64, name: &[u8], binding: Binding) {
        self.entries.push(Entry {
            addresses,
            bound,
            name: self.names.len(),
            binding,
        });
        self.names.extend_from_slice(name);
        self.names.push(0);
    }

    /// Adds the functions and labels of a `.symtab` or a `.dynsym`.
    pub(crate) fn add_section(&mut self, elf: &Elf, table: &Section) -> Result<()> {
        let (symbols, names) = (elf.bytes(table)?, elf.bytes(elf.linked(table)?)?);
        for symbol in records::<Sym64<LE>>(&symbols)? {
            let section = elf.sections.get(usize::from(symbol.st_shndx.get(LE).0));
            let Some(section) = section.filter(|section| section.is_code()) else {
                continue;
            };
            let name = symbol.st_name.get(LE) as usize;
            // On Arm, `$x` and `$d` only mark where code and data begin.
            let is_named = !matches!(names.get(name), None | Some(0 | b'$'));
            let kinds = [
                elf::STT_FUNC,
                elf::STT_GNU_IFUNC,
                elf::STT_OBJECT,
                elf::STT_NOTYPE,
            ];
            if is_named && kinds.contains(&symbol.st_type()) {
                let start = symbol.st_value.get(LE);
                self.entries.push(Entry {
                    addresses: start..start.saturating_add(symbol.st_size.get(LE)),
                    bound: section.addresses().end,
                    name: self.names.len() + name,
                    binding: match symbol.st_bind() {
                        elf::STB_WEAK => Binding::Weak,
                        elf::STB_GLOBAL => Binding::Global,
                        _ => Binding::Local,
                    },
                });
            }
        }
        self.names.extend_from_slice(&names);
        self.names.push(0);
        limits::FUNCTIONS.check(self.entries.len() as u64)
    }

    /// Of several names for one address, it keeps the best.
    pub(crate) fn sealed(mut self) -> Self {
        self.entries.sort_by_key(|entry| entry.addresses.start);
        for at in 0..self.entries.len() {
            let next = self
                .entries
                .get(at + 1)
                .map_or(u64::MAX, |next| next.addresses.start);
            let entry = &mut self.entries[at];
            if entry.addresses.is_empty() {
                entry.addresses.end = next.min(entry.bound);
            }
        }
        let rank = |entry: &Entry| {
            let name = string_at(&self.names, entry.name);
            let underscores = name.iter().take_while(|&&byte| byte == b'_').count();
            (
                !entry.addresses.is_empty(),
                entry.binding,
                Reverse(underscores),
                name.len(),
            )
        };
        self.entries.dedup_by(|later, kept| {
            let is_alias = later.addresses.start == kept.addresses.start;
            if is_alias && rank(later) > rank(kept) {
                std::mem::swap(later, kept);
            }
            is_alias
        });
        self
    }

    /// For code that a JIT compiler has written over: the symbol that was added last holds an address.
    pub(crate) fn sealed_with_latest(mut self) -> Self {
        let mut kept = std::collections::BTreeMap::<u64, Entry>::new();
        for entry in self
            .entries
            .into_iter()
            .rev()
            .filter(|entry| !entry.addresses.is_empty())
        {
            let before_end = kept.range(..entry.addresses.end).next_back();
            if before_end.is_none_or(|(_, later)| later.addresses.end <= entry.addresses.start) {
                kept.insert(entry.addresses.start, entry);
            }
        }
        self.entries = kept.into_values().collect();
        self
    }

    pub fn at(&self, address: u64) -> Option<Symbol<'_>> {
        let after = self
            .entries
            .partition_point(|entry| entry.addresses.start <= address);
        // A symbol may lie within a larger one, as a second entry point does.
        let mut nearest = self.entries[..after].iter().rev().take(2);
        nearest
            .find(|entry| entry.addresses.contains(&address))
            .map(|entry| self.symbol(entry))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Symbol<'_>> {
        self.entries.iter().map(|entry| self.symbol(entry))
    }

    fn symbol(&self, entry: &Entry) -> Symbol<'_> {
        Symbol {
            addresses: entry.addresses.clone(),
            name: String::from_utf8_lossy(string_at(&self.names, entry.name)),
        }
    }
}
