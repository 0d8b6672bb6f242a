//! What a name or a path may give away about a machine or its user, besides directories.

use super::{base_name, without_directories};
use std::borrow::Cow;

/// A function's name without directories, the secrets of addresses, command lines and process ids.
pub fn name_without_private_parts(name: &str) -> String {
    if is_python_process(name) {
        return "process N".into();
    }
    // With `--threads`, py-spy starts each stack with `thread (41): name`. Only the name that Python gives stays.
    let thread = name
        .split_once("): ")
        .filter(|(start, _)| start.starts_with("thread ("));
    if thread.is_some_and(|(_, name)| name != "MainThread") {
        return "thread (N)".into();
    }
    let words: Vec<_> = name.split(' ').map(word_without_address).collect();
    without_process_ids(&without_directories(&words.join(" ")))
}

/// The last step of a path or an address, without process ids.
pub fn path_without_private_parts(path: &str) -> String {
    without_process_ids(file_of_address(path))
}

/// With `--subprocesses`, py-spy starts each stack with `process 41:"python run.py --token x"`.
fn is_python_process(name: &str) -> bool {
    let id = name
        .strip_prefix("process ")
        .and_then(|rest| rest.split_once(":\""));
    id.is_some_and(|(id, _)| id.parse::<u32>().is_ok())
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

/// Cuts an address within a name down to its file. The bracket around it and the line after it stay.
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

/// OProfile and perf name generated code after its process, and py-spy a stack after its thread.
pub fn without_process_ids(text: &str) -> String {
    ["tgid:", "perf-", "jitted-", "[JIT] tid ", "thread ("]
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
