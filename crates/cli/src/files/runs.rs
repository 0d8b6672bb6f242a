//! Which of the files in a folder are its repeated runs. To take another file for a run, or to miss a run that failed,
//! would both make a gate judge the wrong thing.

use super::archives::Input;
use super::reading;
use crate::options::Reading;
use crate::terminal;
use anyhow::{Result, bail, ensure};
use profscope_model::profile::{PartKind, Profile};
use profscope_model::{Error, ErrorKind};
use std::collections::HashSet;
use std::path::Path;

/// perf keeps the recording that it overwrites as `perf.data.old`, and editors and `patch` leave the others.
const BACKUP_ENDINGS: [&str; 4] = [".old", ".bak", ".orig", "~"];
/// Runs share these with logs and notes.
const COMMON_EXTENSIONS: [&str; 4] = ["", "txt", "log", "json"];
/// A flame graph is drawn from a recording, so beside recordings it is no run of its own.
const DRAWN_FORMAT: &str = "flamegraph";

/// Each with the name of its file.
pub(super) fn runs_in(
    folder: &Path,
    files: Vec<Input>,
    reading: &Reading,
) -> Result<Vec<(String, Profile)>> {
    let leave_out = |name: &str, what: &str| {
        let path = folder.join(name);
        terminal::note(&format!("{} is {what}, and is left out.", path.display()));
    };
    let (mut runs, mut others) = (Vec::new(), Vec::new());
    for file in files {
        let name = file.path.strip_prefix(folder).unwrap_or(&file.path);
        let name = name.display().to_string();
        if BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            leave_out(&name, "a backup");
            continue;
        }
        match reading::sum_of_inputs(&[file], reading) {
            Ok(sum) => runs.push((name, sum.profile)),
            Err(error) => match error.downcast_ref::<Error>().map(|error| error.kind) {
                Some(kind) if !kind.is_about_a_profile() => others.push((name, kind, error)),
                _ => return Err(error),
            },
        }
    }
    let is_drawn = |(_, run): &(String, Profile)| run.format.name() == DRAWN_FORMAT;
    if !runs.iter().all(is_drawn) {
        for (name, _) in runs.extract_if(.., |run| is_drawn(run)) {
            leave_out(&name, "a picture of a run");
        }
    }
    for (name, kind, error) in others {
        if runs.iter().any(|(run, _)| may_be_run(&name, kind, run)) {
            return Err(error.context("One of the runs seems to have failed"));
        }
        leave_out(&name, "no profile");
    }
    check_kind(folder, &runs)?;
    Ok(runs)
}

/// A program that crashes leaves an empty or broken file, which only its name tells from a log.
fn may_be_run(name: &str, kind: ErrorKind, run: &str) -> bool {
    let has_same_extension = extension(name) == extension(run);
    let is_named_alike = without_ids(name) == without_ids(run);
    match kind {
        ErrorKind::OtherFile => is_named_alike || has_same_extension,
        ErrorKind::OtherText => {
            is_named_alike || has_same_extension && !COMMON_EXTENSIONS.contains(&extension(name))
        }
        // An executable is what it is, whatever it is called.
        _ => false,
    }
}

fn extension(name: &str) -> &str {
    let extension = Path::new(name).extension();
    extension.and_then(|text| text.to_str()).unwrap_or_default()
}

/// The words of a name, less the numbers, times and hexadecimal ids that tell one run from the next.
fn without_ids(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric());
    let plain = words.filter(|word| !word.chars().all(|c| c.is_ascii_hexdigit()));
    plain
        .map(|word| word.replace(|c: char| c.is_ascii_digit(), ""))
        .collect()
}

fn check_kind(folder: &Path, runs: &[(String, Profile)]) -> Result<()> {
    let folder = folder.display();
    let Some((first_name, first)) = runs.first() else {
        bail!("{folder}: This folder holds no profile.");
    };
    // A recording and its conversion would count as two runs that agree perfectly.
    if let Some((name, other)) = runs.iter().find(|(_, run)| run.format != first.format) {
        bail!(
            "{folder}: These are not runs of one kind: {first_name} is {} output, and {name} is {} output. Keep one \
             file for each run there.",
            first.format_title(),
            other.format_title()
        );
    }
    let share_of_a_run = |(_, run): &(String, Profile)| match &run.parts[..] {
        [part] if [PartKind::NumberedThread, PartKind::Dump].contains(&part.kind) => {
            Some(part.label.clone())
        }
        _ => None,
    };
    let shares: HashSet<_> = runs.iter().filter_map(share_of_a_run).collect();
    ensure!(
        shares.len() < 2,
        "{folder}: These files are threads or dumps of a run, and not repeated runs. Add up those of each run with \
         `profscope export FILE… --to callgrind`."
    );
    Ok(())
}
