//! Code that has no file is named by a list in text: the kernel's by kallsyms, and a JIT compiler's by a perf map.

use crate::symbols::Binding;
use crate::symbols::SymbolTable;
use crate::{Companion, Companions, Kind, Sought};
use profscope_model::profile::{Builder, KernelAnchor, Object, ObjectKind, Verdict};
use profscope_model::{Error, Result, limits};

/// The kernel's list gives no sizes, so a symbol reaches to the next, but at most this far. The gap between the kernel
/// and its modules is larger.
const LONGEST_KERNEL_FUNCTION: u64 = 1 << 20;

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').split(['\n', '\r'])
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word.trim_start_matches("0x"), 16).ok()
}

/// The symbols of an object that has no file, at the addresses that they had in the recording.
pub(crate) fn symbols_of(
    object: &Object,
    companions: &Companions,
    out: &mut Builder,
) -> Option<SymbolTable> {
    match object.kind {
        ObjectKind::File { .. } | ObjectKind::FileAt(_) => None,
        ObjectKind::CompiledAtRunTime { process } => {
            let (kind, sought) = (Kind::PerfMap(process), Sought::PerfMap { process });
            first_usable(object, companions, kind, &sought, out, &read_perf_map)
        }
        ObjectKind::Kernel(ref anchor) => {
            let build_id = object.build_id.as_ref();
            let sought = Sought::KernelSymbols { build_id };
            let read = |text: &str| read_kernel_symbols(text, anchor);
            first_usable(object, companions, Kind::KernelSymbols, &sought, out, &read)
        }
    }
}

fn first_usable(
    object: &Object,
    companions: &Companions,
    kind: Kind,
    sought: &Sought,
    out: &mut Builder,
    read: &dyn Fn(&str) -> Result<SymbolTable>,
) -> Option<SymbolTable> {
    let read_file = |file: &Companion| read(&String::from_utf8_lossy(&file.source.whole()?));
    for file in companions.of_kind(kind).rev() {
        match read_file(file) {
            Ok(table) => {
                out.note_companion(&file.name, Verdict::MatchedByName);
                return Some(table);
            }
            Err(error) => out.note_companion(&file.name, Verdict::Refused(error.to_string())),
        }
    }
    let found = companions.find(object.recording.as_ref()?, sought);
    found.iter().find_map(|file| {
        let table = read_file(file).ok()?;
        let verdict = match sought {
            Sought::KernelSymbols { build_id: Some(_) } => Verdict::MatchedByBuildId,
            _ => Verdict::MatchedByName,
        };
        out.note_companion(&file.name, verdict);
        Some(table)
    })
}

/// A line is `ADDRESS TYPE NAME`, and then `[MODULE]` unless it is of the kernel itself.
fn read_kernel_symbols(text: &str, kernel: &KernelAnchor) -> Result<SymbolTable> {
    let symbols = || {
        lines(text).filter_map(|line| {
            let mut words = line.split_ascii_whitespace();
            Some((
                hexadecimal(words.next()?)?,
                words.next()?,
                words.next()?,
                words.next(),
            ))
        })
    };
    let anchor = symbols().find(|&(_, _, name, _)| name == kernel.symbol);
    let shift =
        match anchor.ok_or_else(|| Error::new("It is not of the kernel that was recorded."))? {
            (0, ..) => {
                return Err(Error::new(
                    "Its addresses are all 0. Copy /proc/kallsyms as root.",
                ));
            }
            _ if kernel.address == 0 => 0,
            (address, ..) => kernel.address.wrapping_sub(address),
        };
    let mut table = SymbolTable::default();
    for (count, (address, kind, name, module)) in (1..).zip(symbols()) {
        limits::FUNCTIONS.check(count)?;
        let binding = match kind {
            "T" => Binding::Global,
            "t" => Binding::Local,
            "W" | "w" => Binding::Weak,
            _ => continue,
        };
        // If the kernel has moved, as after a restart, each module has moved by another distance, so skip the modules.
        if (module.is_none() || shift == 0) && !name.starts_with('$') {
            let start = address.wrapping_add(shift);
            table.add(
                start..start,
                start.saturating_add(LONGEST_KERNEL_FUNCTION),
                name.as_bytes(),
                binding,
            );
        }
    }
    Ok(table.sealed())
}

/// A line is `START SIZE NAME`, and a name may hold spaces. The last line may be cut, as the program writes until it ends.
fn read_perf_map(text: &str) -> Result<SymbolTable> {
    let mut table = SymbolTable::default();
    for (count, line) in (1..).zip(lines(text)) {
        limits::FUNCTIONS.check(count)?;
        let mut words = line.trim().splitn(3, ' ');
        let mut number = || hexadecimal(words.next()?);
        if let (Some(start), Some(size), Some(name)) = (number(), number(), words.next()) {
            table.add(
                start..start.saturating_add(size),
                0,
                name.as_bytes(),
                Binding::Global,
            );
        }
    }
    let table = table.sealed_with_latest();
    if table.iter().next().is_none() {
        return Err(Error::new("It names no code."));
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_at(table: &SymbolTable, address: u64) -> Option<String> {
        table.at(address).map(|symbol| symbol.name.into())
    }

    #[test]
    fn kernel_symbols_move_with_their_anchor_and_modules_are_then_left_out() {
        let text = "ffffffff81000000 T _text\nffffffff81000100 t alias\nffffffff81000100 t work\n\
                    ffffffff81000200 T next\nffffffffc0000000 t probe\t[driver]\n";
        let at = |address| KernelAnchor {
            symbol: "_text".into(),
            address,
        };
        let unmoved = read_kernel_symbols(text, &at(0xffffffff81000000)).unwrap();
        assert_eq!(name_at(&unmoved, 0xffffffff810001ff).unwrap(), "work");
        assert_eq!(name_at(&unmoved, 0xffffffffc0000010).unwrap(), "probe");
        assert_eq!(name_at(&unmoved, 0xffffffffa0000000), None);
        let moved = read_kernel_symbols(text, &at(0xffffffff91000000)).unwrap();
        assert_eq!(name_at(&moved, 0xffffffff91000200).unwrap(), "next");
        assert_eq!(name_at(&moved, 0xffffffffd0000010), None);
        let hidden = read_kernel_symbols("0000000000000000 T _text\n", &at(1));
        assert!(hidden.err().unwrap().message.contains("as root"));
    }

    #[test]
    fn the_code_that_was_written_last_holds_an_address() {
        let table =
            read_perf_map("100 40 old one\r200 10 kept\r\n120 40 JS:*new a.js:1\r\n3").unwrap();
        let names = [0x110, 0x130, 0x20f, 0x210].map(|address| name_at(&table, address));
        assert_eq!(
            names,
            [
                None,
                Some("JS:*new a.js:1".into()),
                Some("kept".into()),
                None
            ]
        );
    }
}
