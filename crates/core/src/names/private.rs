//! What a name or a path may give away about a machine or its user, besides directories.

use super::{base_name, without_directories};

/// A function's name without directories, the secrets of addresses, command lines and process ids.
pub fn name_without_private_parts(name: &str) -> String {
    if is_python_process(name) {
        return "process N".into();
    }
    without_process_ids(&without_directories(&without_url_details(name)))
}

/// The last step of a path or an address, without process ids.
pub fn path_without_private_parts(path: &str) -> String {
    without_process_ids(base_name(&without_url_details(path)))
}

/// With `--subprocesses`, py-spy starts each stack with `process 41:"python run.py --token x"`.
fn is_python_process(name: &str) -> bool {
    let id = name.strip_prefix("process ").and_then(|rest| rest.split_once(":\""));
    id.is_some_and(|(id, _)| id.parse::<u32>().is_ok())
}

/// Cuts each address within a text down to its file. The host, a password, the query and the fragment go.
fn without_url_details(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("://") {
        let (url, following) = after.split_at(after.find([' ', ')', '"']).unwrap_or(after.len()));
        kept += before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let (url, position) = split_position(url);
        let path = url.split(['?', '#', ';']).next().and_then(|place| place.split_once('/')).map(|(_, path)| path);
        kept += path.map(base_name).filter(|file| !file.is_empty()).unwrap_or("(index)");
        kept += position;
        rest = following;
    }
    // A bundler's module has a query without being an address: `./App.vue?vue&token=x`.
    match rest.split_once('?') {
        Some((file, query)) if file.contains('.') && query.contains('=') && !query.contains(' ') => kept + file,
        _ => kept + rest,
    }
}

/// Splits `:line:column` off the end of a place.
fn split_position(place: &str) -> (&str, &str) {
    let without_number = |text| str::rsplit_once(text, ':').filter(|(_, last)| last.parse::<u32>().is_ok());
    let file = without_number(place).map_or(place, |(rest, _)| without_number(rest).map_or(rest, |(file, _)| file));
    // Without a path before it, the number is a port.
    place.split_at(if file.contains('/') { file.len() } else { place.len() })
}

/// OProfile and perf name generated code after its process, and py-spy a stack after its thread.
pub fn without_process_ids(text: &str) -> String {
    ["tgid:", "perf-", "jitted-", "[JIT] tid ", "thread ("].iter().fold(text.into(), |text: String, marker| {
        let mut pieces = text.split(marker);
        let first = pieces.next().unwrap_or("").to_owned();
        pieces.fold(first, |joined, piece| {
            let rest = match piece.strip_prefix("0x") {
                Some(hexadecimal) => hexadecimal.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
                None => piece.trim_start_matches(|c: char| c.is_ascii_digit()),
            };
            format!("{joined}{marker}{}{rest}", if rest.len() < piece.len() { "N" } else { "" })
        })
    })
}
