//! From the files that a command names to a series.

use super::dsym;
use super::folders::{files_in, side};
use super::inputs::{GivenInput, files_of_all};
use super::reading::{Sum, gather};
use super::runs::BACKUP_ENDINGS;
use crate::options::{Ordering, Reading};
use crate::terminal;
use anyhow::{Result, ensure};
use profscope_model::profile::{Gathering, Profile, RunOrder};
use profscope_plan::{Arrival, commonest_format};
use std::path::PathBuf;

/// Two files that are named together are added up, as two threads of a run would be.
const FEWEST_FILES_OF_SERIES: usize = 3;

/// The order of files that are named one by one. A folder or an archive has none of its own.
pub fn order_as_named(paths: &[PathBuf]) -> Option<RunOrder> {
    (paths.len() > 1).then_some(RunOrder::Given)
}

/// Without an order, the runs take that of their times or names.
pub fn series(paths: &[PathBuf], order: Option<RunOrder>, reading: &Reading) -> Result<Sum> {
    gather_series(runs(paths)?, order, reading)
}

fn gather_series(
    files: Vec<GivenInput>,
    order: Option<RunOrder>,
    reading: &Reading,
) -> Result<Sum> {
    let sum = gather(
        of_commonest_format(files),
        Gathering::Series(order),
        reading,
    )?;
    let lacks_times =
        order.is_some_and(|order| sum.profile.series.is_some() && !sum.profile.has_order(order));
    ensure!(
        !lacks_times,
        "These files have no such times, or all have the same. Choose another --order."
    );
    Ok(sum)
}

/// A sum keeps what fits its first file, which in a folder of runs may be a stray.
fn of_commonest_format(mut files: Vec<GivenInput>) -> Vec<GivenInput> {
    if let Some(format) = commonest_format(&files).map(String::from) {
        let is_stray = |file: &mut GivenInput| !["", &format].contains(&&*file.inspection.format);
        for stray in files.extract_if(.., is_stray) {
            terminal::warn(&format!(
                "{} was left out. It is of another format than most of the runs.",
                stray.name
            ));
        }
    }
    files
}

/// The profile that `open` and `report` show, or its baseline. Where two sides are compared, each is read as `diff` reads it.
pub fn for_page(
    paths: &[PathBuf],
    ordering: &Ordering,
    is_compared: bool,
    reading: &Reading,
) -> Result<Sum> {
    if let ([path], true) = (paths, is_compared) {
        return Ok(Sum {
            profile: side(path, reading)?,
            names: vec![path.display().to_string()],
        });
    }
    // A shell sorts what a pattern finds, so such a list says nothing about the order of the runs.
    let letters = |path: &PathBuf| {
        path.to_string_lossy()
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let is_sorted = paths.is_sorted() || paths.is_sorted_by_key(letters);
    let (files, order) = (
        runs(paths)?,
        ordering
            .order()
            .or(order_as_named(paths).filter(|_| !is_sorted || ordering.has_sizes())),
    );
    let count = files
        .iter()
        .filter(|file| file.inspection.is_known_profile())
        .count();
    if count >= FEWEST_FILES_OF_SERIES || ordering.has_sizes() {
        gather_series(files, order, reading)
    } else {
        gather(files, Gathering::Sum, reading)
    }
}

/// The files, with those of a folder in its place.
fn runs(paths: &[PathBuf]) -> Result<Vec<GivenInput>> {
    let mut files = Vec::new();
    let holds_runs = |path: &PathBuf| path.is_dir() && dsym::files(path).is_empty();
    for paths in paths.chunk_by(|a, b| !holds_runs(a) && !holds_runs(b)) {
        match paths {
            [folder] if holds_runs(folder) => {
                let mut paths = files_in(folder)?;
                paths.retain(|path| {
                    !BACKUP_ENDINGS
                        .iter()
                        .any(|ending| path.to_string_lossy().ends_with(ending))
                });
                ensure!(
                    !paths.is_empty(),
                    "{}: This folder holds no profile. The folders within it are not searched.",
                    folder.display()
                );
                paths
                    .iter()
                    .for_each(|path| terminal::redaction::conceal(path));
                files.extend(files_of_all(&paths, Arrival::Enclosed)?);
            }
            _ => files.extend(files_of_all(paths, Arrival::Chosen)?),
        }
    }
    Ok(files)
}

/// A shell lists `run-10` before `run-9`, which is seldom what the user means.
pub fn tell_of_misplaced_numbers(profile: &Profile, ordering: &Ordering) {
    let given = profile.runs_in(RunOrder::Given);
    let is_of_pattern = profile
        .series
        .is_some_and(|series| series.order == RunOrder::Given)
        && given.is_sorted_by_key(|run| &profile.runs[run.index()].name);
    if ordering.order().is_none() && is_of_pattern && profile.do_numbers_contradict(RunOrder::Given)
    {
        terminal::note(
            "The files are given as a shell sorts them, with 10 before 9. To read numbers as numbers, add --order name.",
        );
    }
}
