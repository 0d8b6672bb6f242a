//! With `--redact`, messages must not give away the paths of the files either, since they end up in logs. Many places put
//! a path into a message, so each is replaced here, on its way out.

use crate::options::Redact;
use std::path::{Path, is_separator};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

struct Replacement {
    path: String,
    stand_in: String,
}

static LEVEL: OnceLock<Redact> = OnceLock::new();
static REPLACEMENTS: Mutex<Vec<Replacement>> = Mutex::new(Vec::new());

fn replacements() -> MutexGuard<'static, Vec<Replacement>> {
    REPLACEMENTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Until this is called, nothing is concealed.
pub fn start(level: Redact) {
    LEVEL.get_or_init(|| level);
}

/// Makes later messages show only the last part of this path or, with [`Redact::Names`], a number.
pub fn conceal(path: &Path) {
    let (Some(level), Some(name)) = (LEVEL.get(), path.file_name()) else {
        return;
    };
    let mut replacements = replacements();
    let stand_in = match level {
        Redact::Paths => name.display().to_string(),
        Redact::Names => format!("(file {})", replacements.len() + 1),
    };
    let path = path.display().to_string();
    let path = path.trim_end_matches(is_separator).to_owned();
    replacements.push(Replacement { path, stand_in });
}

pub(super) fn concealed(message: &str) -> String {
    let replacements = replacements();
    let (mut text, mut rest) = (String::new(), message);
    while let Some(next) = rest.chars().next() {
        let is_at_word = !text.ends_with(|c: char| c.is_alphanumeric() || is_separator(c));
        let fitting = replacements
            .iter()
            .filter(|each| is_at_word && each.starts(rest));
        // The path of a file may start with that of its folder.
        if let Some(longest) = fitting.max_by_key(|each| each.path.len()) {
            text += &longest.stand_in;
            rest = &rest[longest.path.len()..];
        } else {
            text.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    text
}

impl Replacement {
    /// Whether `text` starts with this path. A path that is a bare word, such as `before`, matches only where messages
    /// put paths: before a colon or a slash, or at the end.
    fn starts(&self, text: &str) -> bool {
        let is_bare_word = self.path.chars().all(char::is_alphanumeric);
        text.strip_prefix(&self.path).is_some_and(|after| {
            !is_bare_word || after.is_empty() || after.starts_with(|c| c == ':' || is_separator(c))
        })
    }
}
