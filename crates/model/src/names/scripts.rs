//! The names that JavaScript's profilers give to scripts and their functions.

use percent_encoding::percent_decode_str;

/// What a function of a script is called if it has no name. Line 0 is unknown.
pub fn anonymous_function(line: u32, column: u32) -> String {
    if line > 0 {
        format!("(anonymous {line}:{column})")
    } else {
        "(anonymous)".into()
    }
}

/// The path of a `file:` URL, written as on the system that it comes from. Any other text stays as it is. V8 names a
/// script by its URL, but users and source files go by its path.
pub fn path_of_url(url: &str) -> String {
    let Some(location) = url.strip_prefix("file://") else {
        return url.into();
    };
    // Drop the query, which programs add to make Node load a module again. A `?` in a file's name would be escaped.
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
