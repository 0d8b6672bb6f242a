//! What a name or a path may give away about a machine or its user, besides directories.

use super::{Heading, base_name, sampled_line, without_directories};
use std::borrow::Cow;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A function's name without directories, the hosts and queries of URLs, command lines and process ids.
pub fn name_without_private_parts(name: &str) -> String {
    // Threads and processes that head a stack have become parts already, but a call graph or a table may list them as
    // functions.
    match Heading::of(name) {
        Some(Heading::Process(_)) => return "process N".into(),
        Some(Heading::Thread(_)) => return "thread (N)".into(),
        _ => {}
    }
    let words: Vec<_> = name.split(' ').map(word_without_address).collect();
    let mut name = words.join(" ");
    if let Some(placed) = sampled_line(&name).filter(|placed| placed.file.contains(SEPARATORS)) {
        name = name.replacen(placed.file, base_name(placed.file), 1);
    }
    without_process_ids(&without_directories(&without_absolute_folders(&name)))
}

/// Cuts each absolute path down to its file name, even if its folders' names contain spaces or brackets.
fn without_absolute_folders(name: &str) -> String {
    let starts_path = |&at: &usize| {
        let follows_opening = at == 0 || name[..at].ends_with(['(', '[', '{', '<', ' ', ':', '"']);
        follows_opening && root_length(&name[at..]).is_some() && !is_behind_drive(name, at)
    };
    let mut starts = name.char_indices().map(|(at, _)| at).filter(starts_path);
    let mut next = starts.next();
    let mut short = name[..next.unwrap_or(name.len())].to_owned();
    while let Some(start) = next {
        next = starts.next();
        let text = &name[start..next.unwrap_or(name.len())];
        let rest = &text[root_length(text).unwrap_or(0)..];
        // The path ends at a colon, which a line follows, or at the backtick that DTrace puts between object and
        // function.
        let path = rest.split([':', '`']).next().unwrap_or(rest);
        short += &rest[path.rfind(SEPARATORS).map_or(0, |last| last + 1)..];
    }
    short
}

/// The length of the `/` or `C:\` that an absolute path starts with. A `/` before a space, a round bracket or `=`
/// starts no path: it may be a division, as in `operator/(int)`.
fn root_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => Some(r"C:\".len()),
        [b'/' | b'\\', next, ..] if !b" ()=".contains(next) => Some("/".len()),
        _ => None,
    }
}

fn is_behind_drive(name: &str, at: usize) -> bool {
    let before = name[..at].strip_suffix(':');
    let rest = before.and_then(|before| before.strip_suffix(|c: char| c.is_ascii_alphabetic()));
    rest.is_some_and(|rest| !rest.ends_with(char::is_alphanumeric))
}

/// The file name of a path or a URL, without process ids.
pub fn path_without_private_parts(path: &str) -> String {
    without_process_ids(file_of_address(path))
}

/// The file's name alone: no folder, host, password, query or fragment.
fn file_of_address(address: &str) -> &str {
    if address.starts_with("data:") {
        return "(inline)";
    }
    if let Some((_, rest)) = address
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains(['?', '#']))
    {
        let path = rest
            .split(['?', '#', ';'])
            .next()
            .and_then(|place| place.split_once('/'));
        return path
            .map(|(_, path)| base_name(path))
            .filter(|file| !file.is_empty())
            .unwrap_or("(index)");
    }
    // In a plain path a `#` may be part of a folder's name, as in `C#/Main.cs`.
    let end = query_start(address).or_else(|| address.find('?').filter(|&at| at > 0));
    base_name(&address[..end.unwrap_or(address.len())])
}

/// Where `?key=value` or `#key=value` starts. Ruby's `empty?` and `List#name=` have neither.
fn query_start(text: &str) -> Option<usize> {
    let start = text.find(['?', '#'])?;
    let (key, value) = text[start + 1..].split_once('=')?;
    (key.starts_with(char::is_alphanumeric) && !key.contains('/') && !value.is_empty())
        .then_some(start)
}

/// Cuts a URL within a name down to its file name. The brackets around the URL and the line after it stay.
fn word_without_address(word: &str) -> Cow<'_, str> {
    let start = match word.find("://") {
        Some(end_of_scheme) => word[..end_of_scheme]
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
            .len(),
        None if query_start(word).is_some() || word.starts_with("data:") => {
            usize::from(word.starts_with('('))
        }
        None => return word.into(),
    };
    let (before, place) = word.split_at(start.min(query_start(word).unwrap_or(start)));
    let closing = if before.contains('(') && place.ends_with(')') {
        ")"
    } else {
        ""
    };
    let (address, position) = split_position(&place[..place.len() - closing.len()]);
    [before, file_of_address(address), position, closing]
        .concat()
        .into()
}

/// Splits `:line:column` off the end of a place.
fn split_position(place: &str) -> (&str, &str) {
    let without_number =
        |text| str::rsplit_once(text, ':').filter(|(_, last)| last.parse::<u32>().is_ok());
    let file = without_number(place).map_or(place, |(rest, _)| {
        without_number(rest).map_or(rest, |(file, _)| file)
    });
    place.split_at(file.len())
}

/// Replaces process ids by `N`, as in `perf-N.map`. OProfile and perf name generated code after its process.
pub fn without_process_ids(text: &str) -> String {
    ["tgid:", "perf-", "jitted-", "[JIT] tid "]
        .iter()
        .fold(text.into(), |text: String, marker| {
            let mut pieces = text.split(marker);
            let first = pieces.next().unwrap_or("").to_owned();
            pieces.fold(first, |joined, piece| {
                let rest = match piece.strip_prefix("0x") {
                    Some(hexadecimal) => {
                        hexadecimal.trim_start_matches(|c: char| c.is_ascii_hexdigit())
                    }
                    None => piece.trim_start_matches(|c: char| c.is_ascii_digit()),
                };
                format!(
                    "{joined}{marker}{}{rest}",
                    if rest.len() < piece.len() { "N" } else { "" }
                )
            })
        })
}
