//! Writes an export or a report without ever destroying what was there.

use crate::terminal::{self, Writing};
use anyhow::{Context, Result, ensure};
use same_file::Handle;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use tempfile::NamedTempFile;

/// The exit code that shells give a program which Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// The hidden file that is being written, if any.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

/// A file, or else standard output.
pub struct Output<'a>(Option<&'a Path>);

impl<'a> Output<'a> {
    /// Fails if the file is one of the inputs.
    pub fn new<'b>(
        path: Option<&'a Path>,
        inputs: impl Iterator<Item = &'b PathBuf>,
    ) -> Result<Self> {
        let path = path.filter(|path| path.as_os_str() != "-");
        if let Some(path) = path {
            check_is_no_input(path, inputs.map(PathBuf::as_path))
                .with_context(|| path.display().to_string())?;
        }
        Ok(Self(path.filter(|path| !is_standard_output(path))))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(&|out| out.write_all(bytes))
    }

    pub fn write_with(&self, write: Writing) -> Result<()> {
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            write(&mut out).and_then(|()| out.flush())
        };
        match self.0 {
            Some(path) => replace(path, &buffered).with_context(|| path.display().to_string()),
            None => terminal::print_with(&buffered),
        }
    }
}

/// A handle to compare files by. `None` unless it is a plain file, because opening a pipe would wait for its other end.
fn handle(path: &Path) -> Option<Handle> {
    path.is_file()
        .then(|| Handle::from_path(path).ok())
        .flatten()
}

/// Whether this is the file that standard output goes to, as `/dev/stdout` may be.
fn is_standard_output(path: &Path) -> bool {
    handle(path).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file))
}

/// Refuses an output that is one of the inputs under any name: by another path, a link, or as standard input.
fn check_is_no_input<'a>(output: &Path, inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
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
fn replace(path: &Path, write: Writing) -> Result<()> {
    let old = path.metadata().ok();
    // A device, a pipe or a link that leads nowhere yet has nothing to lose, and must not be replaced.
    if old.as_ref().map_or(path.is_symlink(), |old| !old.is_file()) {
        return Ok(write(&mut File::create(path)?)?);
    }
    // Through a link, it is the linked file that is meant.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut beside = hidden_file_in(folder)?;
    if let Some(old) = old {
        ensure!(!old.permissions().readonly(), "The file is read-only.");
        beside.as_file().set_permissions(old.permissions())?;
    }
    write(beside.as_file_mut())?;
    beside.as_file().sync_all()?;
    beside.persist(&path)?;
    unfinished().take();
    Ok(())
}

fn unfinished() -> MutexGuard<'static, Option<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Creates a hidden temporary file. Unless it is renamed, it is removed when it is dropped or a signal ends the
/// program.
fn hidden_file_in(folder: &Path) -> Result<NamedTempFile> {
    static WATCH_SIGNALS: Once = Once::new();
    WATCH_SIGNALS.call_once(|| {
        let remove_and_exit = || {
            let path = unfinished();
            if let Some(path) = &*path {
                std::fs::remove_file(path).ok();
            }
            std::process::exit(INTERRUPTED);
        };
        // This fails if the signals are ignored, as under nohup. They then stay ignored.
        ctrlc::try_set_handler(remove_and_exit).ok();
    });
    // Take the lock first, so that the signal handler cannot run between creating the file and noting its name.
    let mut path = unfinished();
    let file = tempfile::Builder::new()
        .prefix(".profscope")
        .make_in(folder, |name| File::create_new(name))?;
    *path = Some(file.path().into());
    Ok(file)
}
