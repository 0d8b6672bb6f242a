//! Writes an export to a file without ever destroying what was there.

use anyhow::{Result, ensure};
use same_file::Handle;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// Only of a plain file: opening a pipe to look at it would wait for its other end.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file()
        .then(|| Handle::from_path(path).ok())
        .flatten()
}

/// Whether this is `-`, or the file that standard output goes to, as `/dev/stdout` may be.
pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
        || handle(path).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file))
}

/// Refuses an output that is one of the inputs under any name: by another path, a link, or as standard input.
pub fn check_is_no_input<'a>(output: &Path, inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let Some(existing) = handle(output) else {
        return Ok(());
    };
    for input in inputs {
        let input = if input == Path::new("-") {
            Handle::stdin().ok()
        } else {
            handle(input)
        };
        ensure!(
            input.as_ref() != Some(&existing),
            "This is also an input, which would be lost. Choose another name."
        );
    }
    Ok(())
}

/// Writes beside the file and then renames, so that a failure leaves the old file whole.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let old = path.metadata().ok();
    // A device, a pipe or a link that leads nowhere yet has nothing to lose, and must not be replaced.
    if old.as_ref().map_or(path.is_symlink(), |old| !old.is_file()) {
        return Ok(fs::write(path, bytes)?);
    }
    // Through a link, it is the linked file that is meant.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut beside = tempfile::Builder::new()
        .prefix(".profscope")
        .make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        ensure!(!old.permissions().readonly(), "The file is read-only.");
        beside.as_file().set_permissions(old.permissions())?;
    }
    beside.as_file_mut().write_all(bytes)?;
    beside.as_file().sync_all()?;
    beside.persist(&path)?;
    Ok(())
}
