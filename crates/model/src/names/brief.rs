//! Symbols as perf prints them, so that a `perf.data` and the text of `perf script` name the same functions.
//!
//! perf demangles with GNU's library, which spells a few things differently from `cpp_demangle`.

use super::{Bounded, demangled_symbol, may_be_mangled};
use cpp_demangle::{DemangleOptions, Symbol};
use std::borrow::Cow;

/// `cpp_demangle` writes a cast before a number, where GNU writes a suffix: `(unsigned long)4` becomes `4ul`.
const LITERALS: [(&str, &str); 5] = [
    ("(unsigned long long)", "ull"),
    ("(unsigned long)", "ul"),
    ("(unsigned int)", "u"),
    ("(long long)", "ll"),
    ("(long)", "l"),
];
/// The standard classes that GNU abbreviates, each with the template arguments that follow `char` and its traits.
const ABBREVIATIONS: [(&str, &str); 4] = [
    ("istream", ""),
    ("ostream", ""),
    ("iostream", ""),
    ("string", ", std::allocator<char>"),
];

/// The demangled name without parameters, return type or the suffix of a compiler's clone.
pub fn demangled_briefly(name: &str) -> Cow<'_, str> {
    if may_be_mangled(name) {
        demangled_symbol(name, write_cpp)
    } else {
        name.into()
    }
}

fn write_cpp(symbol: &str, text: &mut Bounded) -> Option<()> {
    let without_clone = symbol.split('.').next()?;
    // If `cpp_demangle` cannot parse a function's type, it still returns the name that comes before the type.
    let (parsed, _unread) = Symbol::with_tail(without_clone.as_bytes()).ok()?;
    // A thunk keeps the parameters of the function that it leads to.
    let is_thunk = symbol.starts_with("_ZT") || symbol.starts_with("_ZGT");
    let options = DemangleOptions::new();
    parsed
        .structured_demangle(
            text,
            &if is_thunk {
                options
            } else {
                options.no_params().no_return_type()
            },
        )
        .ok()?;
    let mut name = text.0.as_str();
    for qualifier in [" &&", " &", " const"].iter().filter(|_| !is_thunk) {
        name = name.strip_suffix(qualifier).unwrap_or(name);
    }
    text.0 = with_abbreviations(with_suffixed_literals(without_empty_packs(
        &with_spaced_function_types(name),
    )));
    Some(())
}

fn without_empty_packs(name: &str) -> String {
    name.replace(", , ", ", ")
        .replace(", >", ">")
        .replace(", )", ")")
}

/// `function<void(int)>` becomes `function<void (int)>`.
fn with_spaced_function_types(name: &str) -> String {
    let (mut spaced, mut depth) = (String::new(), 0usize);
    for (at, c) in name.char_indices() {
        let follows_type =
            name[..at].ends_with(|c: char| c.is_alphanumeric() || "_>*&".contains(c));
        let is_lambda = name[..at].ends_with("{lambda");
        if c == '(' && depth > 0 && follows_type && !is_lambda && !names_function(&name[at..]) {
            spaced.push(' ');
        }
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        spaced.push(c);
    }
    spaced
}

/// Whether the parameters that start `text` are those of a function that holds a lambda or a local class.
fn names_function(text: &str) -> bool {
    let mut depth = 0isize;
    let end = text.find(|c| {
        depth += isize::from(c == '(') - isize::from(c == ')');
        depth == 0
    });
    let rest = &text[end.map_or(text.len(), |end| end + 1)..];
    ["::", " const::", "()"]
        .iter()
        .any(|sign| rest.starts_with(sign))
}

fn with_suffixed_literals(mut name: String) -> String {
    for (cast, suffix) in LITERALS {
        let mut pieces = name.split(cast);
        let mut changed = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .find(|c: char| !c.is_ascii_digit() && c != '-')
                .unwrap_or(piece.len())
            {
                0 => changed.extend([cast, piece]),
                end => changed.extend([&piece[..end], suffix, &piece[end..]]),
            }
        }
        name = changed;
    }
    name
}

/// Abbreviates standard classes as GNU does (`std::string`). Their constructors and destructors keep the long name.
fn with_abbreviations(mut name: String) -> String {
    for (short, arguments) in ABBREVIATIONS {
        if !name.contains(short) {
            continue;
        }
        let (abbreviated, long) = (
            format!("std::{short}"),
            format!("std::basic_{short}<char, std::char_traits<char>{arguments} >"),
        );
        name = name
            .replace(&format!("{long} >"), &format!("{long}>"))
            .replace(&long, &abbreviated);
        for tilde in ["", "~"] {
            let own = format!("{long}::{tilde}basic_{short}");
            name = name
                .replace(&format!("{abbreviated}::{tilde}basic_{short}"), &own)
                .replace(&format!("{abbreviated}::{tilde}{short}"), &own);
        }
    }
    name
}

#[cfg(test)]
mod tests {
    /// The names are those of `c++filt --no-params --no-verbose`.
    #[test]
    fn symbols_are_spelt_as_gnu_spells_them() {
        for line in include_str!("../../../../tests/fixtures/perf_data/src/names.txt").lines() {
            let (symbol, name) = line.split_once('\t').unwrap();
            assert_eq!(super::demangled_briefly(symbol), name);
        }
    }
}
