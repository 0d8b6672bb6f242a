//! Symbols as the tools of macOS and DTrace print them.

use super::{demangled, is_rust_hash};
use std::borrow::Cow;

/// These tools take Rust's older symbols for C++. That leaves `a..b$LT$T$GT$::f::h0123456789abcdef (.llvm.1)`, which is
/// mangled again here, to be read as Rust.
pub fn without_rust_escapes(name: &str) -> Cow<'_, str> {
    let path = name.split_once(" (.llvm.").map_or(name, |(path, _)| path);
    let ends_in_hash = path
        .rfind("::h")
        .is_some_and(|at| is_rust_hash(&path[at..]));
    if path.contains(' ') || !ends_in_hash {
        return name.into();
    }
    let segments = path
        .split("::")
        .map(|segment| format!("{}{segment}", segment.len()));
    match demangled(&format!("_ZN{}E", segments.collect::<String>())) {
        Cow::Owned(readable) => readable.into(),
        Cow::Borrowed(_) => name.into(),
    }
}
