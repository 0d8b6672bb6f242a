//! With `--redact`, messages must not give away the paths on the command line either, since they end up in logs. Many
//! places put a path into a message, so each is replaced here, on its way out.

use crate::options::Redact;
use std::path::{Path, is_separator};
use std::sync::OnceLock;

struct Replacement {
    path: String,
    stand_in: String,
}

/// The longest path first, since a file's may start with that of its folder.
static REPLACEMENTS: OnceLock<Vec<Replacement>> = OnceLock::new();

/// From now on, messages have only the last part of each of these paths, or with [`Redact::Names`] its number.
pub fn conceal<'a>(paths: impl Iterator<Item = &'a Path>, level: Redact) {
    let replacement = |(path, number): (&Path, usize)| Replacement {
        path: path.display().to_string(),
        stand_in: match (level, path.file_name()) {
            (Redact::Paths, Some(name)) => name.display().to_string(),
            _ => format!("(file {number})"),
        } + if path.as_os_str().to_string_lossy().ends_with(is_separator) {
            "/"
        } else {
            ""
        },
    };
    let mut replacements: Vec<_> = paths.zip(1..).map(replacement).collect();
    // A bare word, a dot or a slash could not be told from the rest of a sentence.
    replacements.retain(|Replacement { path, .. }| {
        path.contains(|c| c == '.' || is_separator(c)) && path.contains(char::is_alphanumeric)
    });
    replacements.sort_by_key(|each| std::cmp::Reverse(each.path.len()));
    REPLACEMENTS.get_or_init(|| replacements);
}

pub(super) fn concealed(message: &str) -> String {
    let replacements = REPLACEMENTS.get().into_iter().flatten();
    replacements.fold(message.into(), |message, each| {
        message.replace(&each.path, &each.stand_in)
    })
}
