//! A dSYM is a folder that macOS shows as one file. Its debug information is in `Contents/Resources/DWARF`.

use super::folders::files_in;
use crate::terminal::redaction;
use std::path::{Path, PathBuf};

/// The debug files in a dSYM folder. Empty for any other path. They are listed because a renamed dSYM keeps the old
/// name inside.
pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    files_in(&folder.join("Contents/Resources/DWARF")).unwrap_or_default()
}

/// What a path on the command line stands for.
pub(super) fn files_or_itself(path: &Path) -> Vec<PathBuf> {
    let files = files(path);
    files.iter().for_each(|file| redaction::conceal(file));
    if files.is_empty() {
        vec![path.into()]
    } else {
        files
    }
}
