//! Finds the symbol that an address lies in. Where several would do, it prefers them as perf does, so that the names
//! agree with perf's.

use crate::image::is_code;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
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

impl Binding {
    pub fn of<'a>(symbol: &impl ObjectSymbol<'a>) -> Self {
        if symbol.is_weak() {
            Self::Weak
        } else if symbol.is_global() {
            Self::Global
        } else {
            Self::Local
        }
    }
}

struct Entry {
    /// Empty while its size is unknown.
    addresses: Range<u64>,
    /// A symbol without a size reaches to the next, but not beyond this.
    bound: u64,
    /// The offset of the name in [`SymbolTable::names`], where each name ends in a 0.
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

    /// Adds the functions and labels among some symbols of this file.
    pub(crate) fn add_code_symbols<'a>(
        &mut self,
        file: &impl Object<'a>,
        symbols: impl Iterator<Item = impl ObjectSymbol<'a>>,
    ) -> Result<()> {
        for symbol in symbols {
            let section = symbol.section_index();
            let section = section.and_then(|index| file.section_by_index(index).ok());
            let Some(section) = section.filter(is_code) else {
                continue;
            };
            let is_place = !matches!(
                symbol.kind(),
                SymbolKind::Section | SymbolKind::File | SymbolKind::Tls
            );
            // On Arm, `$x` and `$d` only mark where code and data begin.
            let name = symbol.name_bytes().unwrap_or_default();
            if is_place && !matches!(name, [] | [b'$', ..]) {
                let start = symbol.address();
                let bound = section.address().saturating_add(section.size());
                self.add(
                    start..start.saturating_add(symbol.size()),
                    bound,
                    name,
                    Binding::of(&symbol),
                );
                self.check_limits()?;
            }
        }
        Ok(())
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        limits::SECTION_BYTES.check(self.names.len() as u64)?;
        limits::FUNCTIONS.check(self.entries.len() as u64)
    }

    /// Sorts the symbols and keeps the best name for each address. Code that the linker has merged has several symbols,
    /// and none is more right than another, so the name that is kept may differ from perf's.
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

    /// Seals the table of a JIT compiler, which may overwrite its code. Where symbols overlap, the last one added wins.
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

/// The text that starts at `offset` and ends before a 0.
fn string_at(table: &[u8], offset: usize) -> &[u8] {
    let rest = &table[offset..];
    &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
}
