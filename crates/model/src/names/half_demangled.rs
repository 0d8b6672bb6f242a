//! Symbols as the tools of macOS and DTrace print them.

use super::demangled;
use std::borrow::Cow;

/// These tools take Rust's older symbols for C++. That leaves `a..b$LT$T$GT$::f::h0123456789abcdef (.llvm.1)`, which is
/// mangled again here, to be read as Rust.
pub fn without_rust_escapes(name: &str) -> Cow<'_, str> {
    const HASH_DIGITS: usize = 16;
    let path = name.split_once(" (.llvm.").map_or(name, |(path, _)| path);
    let is_hash = |digits: &str| {
        digits.len() == HASH_DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    if path.contains(' ')
        || !path
            .rsplit_once("::h")
            .is_some_and(|(_, digits)| is_hash(digits))
    {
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
