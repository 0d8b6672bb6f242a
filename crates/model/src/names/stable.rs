//! The parts of a name that survive a rebuild.

use super::{base_name, demangled, dotnet, is_rust_hash, without_directories};

/// What GCC and LLVM append to a specialised copy of a function.
const CLONE_SUFFIXES: [&str; 7] = [
    ".isra",
    ".constprop",
    ".part",
    ".lto_priv",
    ".llvm",
    ".localalias",
    ".cold",
];

pub(super) fn is_clone_suffix(text: &str) -> bool {
    CLONE_SUFFIXES.iter().any(|suffix| {
        text.strip_prefix(suffix)
            .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    })
}

/// A name without directories, symbol versions, Rust's hash and the compiler's clone suffixes.
pub fn stable_name(name: &str) -> String {
    // cProfile's file has Python's built-in functions in angle brackets, and its table has them in braces.
    if let Some(inner) = name
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        && (inner.starts_with("built-in ") || inner.starts_with("method "))
    {
        return stable_name(&["<", inner, ">"].concat());
    }
    if let Some(stable) = dotnet::without_positions(name) {
        return stable;
    }
    // Ruby calls a class that has no name by its address: `#<Class:0x7f3c>#parse`.
    if let Some((kind, rest)) = name.split_once(":0x").filter(|_| name.starts_with("#<")) {
        return [
            kind,
            rest.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
        ]
        .concat();
    }
    let name = demangled(name);
    let name = without_directories(&name);
    let stable_piece = |piece: &str| {
        let is_noise = |&(at, _): &(usize, char)| {
            let rest = &piece[at..];
            let is_version =
                rest.starts_with("@@") || rest.starts_with("@GLIBC") || rest.starts_with("@CXXABI");
            is_version
                || is_clone_suffix(rest)
                || rest.starts_with(" [clone ")
                || is_rust_hash(rest)
        };
        let end = piece
            .char_indices()
            .skip(1)
            .filter(|(_, c)| "@. :".contains(*c))
            .find(is_noise)
            .map_or(piece.len(), |(at, _)| at);
        // Keep `.cold`: the cold half of a function is different code from its hot half, and must not match it.
        format!(
            "{}{}",
            &piece[..end],
            if piece[end..].contains(".cold") {
                ".cold"
            } else {
                ""
            }
        )
    };
    super::context_pieces(&name)
        .map(stable_piece)
        .collect::<Vec<_>>()
        .join("'")
}

/// `{closure:shop.php:6-8}` becomes `{closure:shop.php:}`.
pub fn without_line_numbers(name: &str) -> String {
    let mut pieces = name.split(':');
    let first = pieces.next().unwrap_or("").to_owned();
    pieces.fold(first, |joined, piece| {
        joined + ":" + piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-')
    })
}

/// `libc` for both `libc-2.20.so` and `/lib/libc.so.6`; a Cargo binary loses its hash.
pub fn library_stem(path: &str) -> &str {
    let base = base_name(path);
    let is_noise = |&(at, _): &(usize, &str)| {
        let (mark, rest) = base[at..].split_at(1);
        let is_hash =
            rest.len() >= 16 && rest.bytes().take(16).all(|byte| byte.is_ascii_hexdigit());
        let is_ending = mark == "."
            && ["so", "dylib", "dll", "exe"].contains(&rest.split('.').next().unwrap_or(""));
        is_ending
            || is_hash
            || rest.starts_with(|c: char| c.is_ascii_digit())
            || mark == "-" && rest.starts_with("linux")
    };
    &base[..base
        .match_indices(['-', '.'])
        .find(is_noise)
        .map_or(base.len(), |(at, _)| at)]
}
