//! Profiles that are named by their folder: the newest, or each as one of repeated runs.

use super::inputs::{files_of, inspected};
use super::reading;
use super::runs::runs_in;
use crate::options::Reading;
use crate::terminal;
use anyhow::{Context, Result, anyhow};
use profscope_model::profile::{Profile, merge_as_series};
use profscope_plan::Arrival;
use std::path::{Path, PathBuf};

/// The folder's plain files that are not hidden, sorted by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder
        .read_dir()
        .with_context(|| folder.display().to_string())?
    {
        let entry = entry?;
        if entry.path().is_file() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// The newest profile in the current folder. `taken` are files that have another role, such as the baseline.
pub fn newest_profile<'a>(taken: impl Iterator<Item = &'a PathBuf>) -> Result<PathBuf> {
    let taken: Vec<_> = taken.filter_map(|path| path.canonicalize().ok()).collect();
    let mut files = files_in(Path::new("."))?;
    files.retain(|path| path.canonicalize().is_ok_and(|path| !taken.contains(&path)));
    files.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    let newest = files.iter().rev().find(|path| {
        inspected(path, Arrival::Enclosed).is_ok_and(|file| file.inspection.is_known_profile())
    });
    let name = newest.and_then(|path| path.file_name());
    Ok(name
        .context(
            "There is no profile in the current folder. Name one, as in `profscope open FILE`.",
        )?
        .into())
}

/// Reads one operand of a comparison: a profile, or a folder or an archive with a profile for each run.
pub fn side(path: &Path, reading: &Reading) -> Result<Profile> {
    let files = if path.is_dir() {
        let paths = files_in(path)?;
        let inspect = |path: &PathBuf| {
            terminal::redaction::conceal(path);
            inspected(path, Arrival::Enclosed)
        };
        paths.iter().map(inspect).collect::<Result<_>>()?
    } else if inspected(path, Arrival::Chosen)?.is_to_be_unpacked() {
        files_of(path)?
    } else {
        return reading::profile(&[path.into()], reading);
    };
    let runs = runs_in(path, files, reading)?;
    merge_as_series(runs).map_err(|error| {
        anyhow!(
            "{}: These are not runs of one kind. {error}",
            path.display()
        )
    })
}
