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
use std::ffi::OsStr;
use std::path::Path;

/// perf keeps the recording that it overwrites as `perf.data.old`, and editors and `patch` leave the others.
const BACKUP_ENDINGS: [&str; 4] = [".old", ".bak", ".orig", "~"];
/// Runs share these with logs and notes.
const COMMON_EXTENSIONS: [&str; 5] = ["", "txt", "log", "json", "out"];
/// A run that crashes is never compressed.
const COMPRESSED_ENDINGS: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];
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
        terminal::redaction::conceal(&file.path);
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
        if may_be_run(&name, kind, &runs) {
            return Err(error.context("One of the runs seems to have failed"));
        }
        leave_out(&name, "no profile");
    }
    check_kind(folder, &runs)?;
    Ok(runs)
}

/// A program that crashes leaves an empty or broken file, which only its name tells from a log.
fn may_be_run(name: &str, kind: ErrorKind, runs: &[(String, Profile)]) -> bool {
    let name = Pattern::of(name);
    let runs: Vec<_> = runs.iter().map(|(run, _)| Pattern::of(run)).collect();
    let have_one_start = runs.iter().all(|run| run.start == runs[0].start);
    let is_like = |run: &Pattern| {
        // Where the runs are called `alpha` and `beta`, an empty `gamma` is one too.
        let any_start_will_do = !COMMON_EXTENSIONS.contains(&name.extension)
            || kind == ErrorKind::OtherFile && !have_one_start;
        run.extension == name.extension && (run.start == name.start || any_start_will_do)
    };
    // An executable is what it is, whatever it is called.
    [ErrorKind::OtherFile, ErrorKind::OtherText].contains(&kind) && runs.iter().any(is_like)
}

/// What stays the same from the name of one run to that of the next.
struct Pattern<'a> {
    /// The letters that it starts with, unless they are part of a hexadecimal id.
    start: &'a str,
    /// Empty if it is an id, as in `callgrind.out.81` and `prof.XkQzP`.
    extension: &'a str,
}

impl<'a> Pattern<'a> {
    fn of(name: &'a str) -> Self {
        let is_hexadecimal = |word: &str| word.chars().all(|c| c.is_ascii_hexdigit());
        let name = Path::new(name)
            .file_name()
            .and_then(OsStr::to_str)
            .unwrap_or(name);
        let mut endings = COMPRESSED_ENDINGS.iter();
        let name = endings
            .find_map(|ending| name.strip_suffix(ending))
            .unwrap_or(name);
        let first_word = name.split(|c: char| !c.is_alphanumeric()).next();
        let start = first_word
            .filter(|word| !is_hexadecimal(word))
            .and_then(|word| word.split(|c: char| c.is_ascii_digit()).next());
        let extension = name.rsplit_once('.').map(|(_, extension)| extension);
        let is_word = |text: &&str| text.chars().all(|c| c.is_ascii_lowercase());
        Self {
            start: start.unwrap_or_default(),
            extension: extension.filter(is_word).unwrap_or_default(),
        }
    }
}

fn check_kind(folder: &Path, runs: &[(String, Profile)]) -> Result<()> {
    let path = |name: &str| folder.join(name).display().to_string();
    let folder = folder.display();
    let Some((first_name, first)) = runs.first() else {
        bail!("{folder}: This folder holds no profile.");
    };
    // A recording and its conversion would count as two runs that agree perfectly.
    if let Some((name, other)) = runs.iter().find(|(_, run)| run.format != first.format) {
        bail!(
            "{folder}: These are not runs of one kind: {} is {} output, and {} is {} output. Keep one \
             file for each run there.",
            path(first_name),
            first.format_title(),
            path(name),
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
