//! Spells the names of Microsoft's compiler as those of other C++ compilers are spelt: qualified, without parameters, and
//! without the `` `quotes' `` that the rest of Profscope would take for the start of Valgrind's suffix.

use msvc_demangler::DemangleFlags;
use profscope_model::names::base_name;
use std::borrow::Cow;

/// The demangler recurses on a name's nesting, so a longer symbol stays mangled.
const LONGEST_SYMBOL_BYTES: usize = 512;
/// A digit may repeat an earlier part of the name, and so double its length. A symbol with more stays mangled.
const MOST_DIGITS: usize = 16;

/// `name` is a procedure's name from a PDB, or a symbol, which starts with `?` if it is mangled.
pub(crate) fn plain(name: &str) -> Cow<'_, str> {
    let name = demangled(name).map_or(Cow::Borrowed(name), Cow::Owned);
    if name.contains('`') {
        without_quotes(&name).into()
    } else {
        name
    }
}

fn demangled(symbol: &str) -> Option<String> {
    let digits = symbol.bytes().filter(u8::is_ascii_digit);
    if !symbol.starts_with('?')
        || symbol.len() > LONGEST_SYMBOL_BYTES
        || digits.count() > MOST_DIGITS
    {
        return None;
    }
    let flags =
        DemangleFlags::NAME_ONLY | DemangleFlags::NO_CLASS_TYPE | DemangleFlags::NO_MS_KEYWORDS;
    msvc_demangler::demangle(symbol, flags).ok()
}

fn without_quotes(name: &str) -> String {
    // Where each quotation that is still open starts in `plain`.
    let (mut plain, mut starts) = (String::new(), Vec::new());
    let mut rest = name;
    while let Some(at) = rest.find(['`', '\'']) {
        plain.push_str(&rest[..at]);
        if let Some((unnamed, after)) = unnamed_type(&rest[at..]) {
            plain.push_str(&unnamed);
            rest = after;
            continue;
        }
        // An inner quotation may start with an apostrophe too, as in `dynamic initializer for 'table''.
        let opens = rest[at..].starts_with('`') || rest[..at].ends_with(' ');
        rest = &rest[at + 1..];
        if opens {
            starts.push(plain.len());
            continue;
        }
        let Some(start) = starts.pop() else {
            continue;
        };
        let quoted = &plain[start..];
        if matches!(quoted, "anonymous namespace" | "anonymous-namespace") {
            plain.replace_range(start.., "(anonymous namespace)");
        } else if quoted.bytes().all(|byte| byte.is_ascii_digit()) {
            // This numbers a block within a function.
            plain.truncate(start);
            rest = rest.strip_prefix("::").unwrap_or(rest);
        } else if starts.is_empty() && !rest.starts_with("::") {
            // This describes a function that the compiler made.
            plain.insert(start, '{');
            plain.push('}');
        }
    }
    // clang closes both quotations of `dynamic initializer for 'table' with one apostrophe.
    if let (Some(&start), "") = (starts.first(), rest) {
        plain.insert(start, '{');
        plain.push('}');
    }
    plain + rest
}

/// clang calls a type without a name after its place, as in `` `lambda at src\a.cpp:20:14' ``. If `text` starts with such
/// a name, this gives `{lambda a_cpp#L20C14}` and the text behind it. The folders go, because they may be private and
/// hold any character. So do `.` and `:`, because short names take what precedes those for a namespace.
fn unnamed_type(text: &str) -> Option<(String, &str)> {
    let text = text.strip_prefix('`')?;
    let (kind, _) = text.split(['`', '\'']).next()?.split_once(" at ")?;
    if kind != "lambda" && !kind.starts_with("unnamed ") && !kind.starts_with("anonymous ") {
        return None;
    }
    let place = &text[kind.len() + " at ".len()..];
    for (end, _) in place.match_indices('\'') {
        if let Some((before, column)) = split_off_number(&place[..end])
            && let Some((path, line)) = split_off_number(before)
        {
            let file = base_name(path).replace(|c: char| !c.is_alphanumeric(), "_");
            let name = format!("{{{kind} {file}#L{line}C{column}}}");
            return Some((name, &place[end + 1..]));
        }
    }
    // The compiler has cut off a long name within the path.
    Some((format!("{{{kind}}}"), ""))
}

/// Splits `a.cpp:20` into `a.cpp` and `20`.
fn split_off_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (before, number) = text.split_at(text.len() - digits);
    Some((before.strip_suffix(':').filter(|_| digits > 0)?, number))
}

#[cfg(test)]
mod tests {
    use super::plain;

    /// The names are those of llvm-undname, without types and parameters.
    #[test]
    fn symbols_are_qualified_and_lose_their_parameters() {
        for (symbol, name) in [
            ("?grind@Stone@mill@@QEAAII@Z", "mill::Stone::grind"),
            ("??1Stone@mill@@UEAA@XZ", "mill::Stone::~Stone"),
            ("??$sift@H@mill@@YAHH@Z", "mill::sift<int>"),
            ("?hop@?A0x1B2C3D4E@@YAXXZ", "(anonymous namespace)::hop"),
            ("memcpy", "memcpy"),
            ("?broken", "?broken"),
        ] {
            assert_eq!(plain(symbol), name);
        }
    }

    #[test]
    fn quotes_are_replaced() {
        for (quoted, name) in [
            ("`anonymous namespace'::hop", "(anonymous namespace)::hop"),
            (
                "run<`anonymous-namespace'::Job>",
                "run<(anonymous namespace)::Job>",
            ),
            (
                "`main'::`2'::<lambda_1>::operator()",
                "main::<lambda_1>::operator()",
            ),
            (
                "Stone::`scalar deleting destructor'",
                "Stone::{scalar deleting destructor}",
            ),
            (
                "`dynamic initializer for 'table''",
                "{dynamic initializer for table}",
            ),
        ] {
            assert_eq!(plain(quoted), name);
        }
    }

    /// The quoted names are in the forms that llvm-pdbutil shows for clang's PDBs.
    #[test]
    fn the_names_of_clang_lose_their_folders_and_quotes() {
        for (quoted, name) in [
            (
                r"f<`lambda at C:\Acme (old)\src\a.cpp:20:14'>",
                "f<{lambda a_cpp#L20C14}>",
            ),
            (
                r"f<`lambda at O'Brien `x\it's.h:2:1'>::g",
                "f<{lambda it_s_h#L2C1}>::g",
            ),
            (
                "f<`lambda at /a/b.c:1:2',`unnamed struct at /a/c.c:3:4'>",
                "f<{lambda b_c#L1C2},{unnamed struct c_c#L3C4}>",
            ),
            (
                "`anonymous namespace'::f<`lambda at a.c:1:2'>",
                "(anonymous namespace)::f<{lambda a_c#L1C2}>",
            ),
            ("f<`lambda at /home/secret/cut", "f<{lambda}"),
            (
                "`dynamic initializer for 'table'",
                "{dynamic initializer for table}",
            ),
            (
                "ns::`dynamic atexit destructor for 'table'",
                "ns::{dynamic atexit destructor for table}",
            ),
        ] {
            assert_eq!(plain(quoted), name);
        }
    }

    #[test]
    fn a_symbol_that_would_nest_or_grow_without_bound_stays_mangled() {
        let nested = |depth, repeats| {
            format!(
                "?f@{}H{}@YAXXZ",
                "?$a@V".repeat(depth),
                format!("{repeats}@@").repeat(depth)
            )
        };
        for symbol in [nested(10_000, ""), nested(20, "00000000")] {
            assert_eq!(plain(&symbol), symbol);
        }
    }
}
