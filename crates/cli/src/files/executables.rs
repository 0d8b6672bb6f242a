//! The files that `--executable` names, by themselves or by their folder or archive.

use super::archives::{Input, inputs_of, is_archive};
use anyhow::{Context, Result};
use profscope_readers::input;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use walkdir::WalkDir;

pub(super) fn executables(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if path.is_dir() {
            inputs.extend(files_under(path).map(|path| Input {
                is_chosen: false,
                ..Input::on_disk(path)
            }));
        } else if is_archive(path) {
            inputs.extend(inputs_of(path)?);
        } else {
            inputs.push(chosen_file(path).with_context(|| path.display().to_string())?);
        }
    }
    Ok(inputs)
}

/// Hidden folders count too, since debug files lie in `.debug` and `.build-id`. A library is often a link.
fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    entries
        .filter_map(|entry| Some(entry.ok()?.into_path()))
        .filter(|path| path.is_file())
}

/// A pipe can be read only once, so its bytes are kept.
fn chosen_file(path: &Path) -> Result<Input> {
    let mut file = File::open(path)?;
    let mut input = Input::on_disk(path.into());
    if !path.is_file() {
        input.unpacked = Some(Rc::new(input::read_all(&mut file)?));
    }
    Ok(input)
}
