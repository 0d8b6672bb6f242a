//! A zip or tar file stands for the files in it.

use crate::terminal::redaction;
use anyhow::{Context, Result, ensure};
use profscope_readers::archive;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A file to read: one on the disk, or one from an archive.
pub(super) struct Input {
    /// For a file from an archive, the archive's path and then its own.
    pub path: PathBuf,
    pub unpacked: Option<Rc<Vec<u8>>>,
    /// The user named this very file, so it is worth a word if it is of no use.
    pub is_chosen: bool,
}

impl Input {
    pub fn on_disk(path: PathBuf) -> Self {
        Self {
            path,
            unpacked: None,
            is_chosen: true,
        }
    }
}

/// A pipe is not looked at, since it gives its bytes only once.
pub(super) fn is_archive(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(archive::is_archive)
}

/// The file itself, or else those in it by name.
pub(super) fn inputs_of(path: &Path) -> Result<Vec<Input>> {
    if !is_archive(path) {
        return Ok(vec![Input::on_disk(path.into())]);
    }
    let mut inputs = Vec::new();
    let mut take = |name: String, bytes| {
        inputs.push(Input {
            path: path.join(name.trim_start_matches('/')),
            unpacked: Some(Rc::new(bytes)),
            is_chosen: false,
        });
    };
    archive::unpack(File::open(path)?, &mut take).with_context(|| path.display().to_string())?;
    ensure!(
        !inputs.is_empty(),
        "{}: This archive holds no files.",
        path.display()
    );
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    for input in &inputs {
        redaction::conceal(&input.path);
    }
    Ok(inputs)
}
