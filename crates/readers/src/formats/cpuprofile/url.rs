//! V8 names a script by its URL, where people and source files go by its path.

use percent_encoding::percent_decode_str;

/// The path of a `file:` URL, as the system that it is from writes it. Any other text stays as it is.
pub(in crate::formats) fn to_path(url: &str) -> String {
    let Some(location) = url.strip_prefix("file://") else {
        return url.into();
    };
    // A query makes Node load a module anew. A question mark in a file's name is escaped.
    let location = location
        .split_once('?')
        .map_or(location, |(location, _)| location);
    let location = location
        .strip_prefix("localhost")
        .filter(|path| path.starts_with('/'))
        .unwrap_or(location);
    let path = percent_decode_str(location).decode_utf8_lossy();
    let unrooted = path.trim_start_matches('/');
    let has_drive = matches!(unrooted.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let has_host = !path.starts_with('/') || path.starts_with("//");
    if has_drive {
        unrooted.replace('/', r"\")
    } else if has_host && unrooted.contains('/') {
        format!(r"\\{}", unrooted.replace('/', r"\"))
    } else {
        path.into()
    }
}
