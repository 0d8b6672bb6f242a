//! Which of the files in a folder are its repeated runs. To take another file for a run, or to miss a run that failed,
//! would both make a gate judge the wrong thing.

use super::inputs::GivenInput;
use super::reading;
use super::telling::Teller;
use crate::options::Reading;
use crate::terminal;
use anyhow::{Result, bail, ensure};
use profscope_model::profile::{Gathering, PartKind, Profile};
use profscope_plan::Content;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

/// perf keeps the recording that it overwrites as `perf.data.old`, and editors and `patch` leave the others.
pub(super) const BACKUP_ENDINGS: [&str; 4] = [".old", ".bak", ".orig", "~"];
/// Extensions that logs and notes have too, so they do not identify a run.
const COMMON_EXTENSIONS: [&str; 5] = ["", "txt", "log", "json", "out"];
/// These endings are ignored when names are compared, because a run that crashed is never compressed.
const COMPRESSED_ENDINGS: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];
/// A flame graph is drawn from a recording, so beside recordings it is no run of its own.
const DRAWN_FORMAT: &str = "flamegraph";

/// Reads the runs among a folder's files. Returns each with the name of its file.
pub(super) fn runs_in(
    folder: &Path,
    files: Vec<GivenInput>,
    reading: &Reading,
) -> Result<Vec<(String, Profile)>> {
    let leave_out = |name: &str, what: &str| {
        let path = folder.join(name);
        terminal::note(&format!("{} is {what}, and is left out.", path.display()));
    };
    let name_in_folder = |file: &GivenInput| {
        let path = &file.handle.path;
        path.strip_prefix(folder)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let is_backup = |file: &GivenInput| {
        BACKUP_ENDINGS
            .iter()
            .any(|ending| file.name.ends_with(ending))
    };
    let (backups, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_backup);
    for file in &backups {
        leave_out(&name_in_folder(file), "a backup");
    }
    let plan = reading::plan(files, reading)?;
    let mut companions = reading::companions(&plan, reading);
    let (mut runs, teller) = (Vec::new(), Teller::new(reading));
    for file in plan.profiles.iter().chain(&plan.incomplete) {
        let run = reading::add_up(&[file], Gathering::Sum, &mut companions, &teller)?.profile;
        teller.tell_companions(&plan, &run, reading);
        runs.push((name_in_folder(file), run));
    }
    let is_drawn = |(_, run): &(String, Profile)| run.format.name() == DRAWN_FORMAT;
    if !runs.iter().all(is_drawn) {
        for (name, _) in runs.extract_if(.., |run| is_drawn(run)) {
            leave_out(&name, "a picture of a run");
        }
    }
    let patterns: Vec<_> = runs.iter().map(|(name, _)| Pattern::of(name)).collect();
    for file in plan.sources.iter().chain(&plan.strays) {
        let (name, inspection) = (name_in_folder(file), &file.inspection);
        // An archive may hold a run, which must not be missed.
        ensure!(
            inspection.content != Content::Archive,
            "{}: {}",
            file.name,
            inspection.refusal
        );
        ensure!(
            !may_be_run(&name, inspection.content, &patterns),
            "One of the runs seems to have failed: {}: {}",
            file.name,
            inspection.refusal
        );
        leave_out(&name, "no profile");
    }
    check_kind(folder, &runs)?;
    Ok(runs)
}

/// Whether a file that is no profile may be a failed run. A program that crashes leaves an empty or broken file, and
/// only its name tells that from a log.
fn may_be_run(name: &str, content: Content, runs: &[Pattern]) -> bool {
    let name = Pattern::of(name);
    let have_one_start = runs.iter().all(|run| run.start == runs[0].start);
    let is_like = |run: &Pattern| {
        // Where the runs are called `alpha` and `beta`, an empty `gamma` is one too.
        let any_start_will_do = !COMMON_EXTENSIONS.contains(&name.extension)
            || content == Content::Other && !have_one_start;
        run.extension == name.extension && (run.start == name.start || any_start_will_do)
    };
    runs.iter().any(is_like)
}

/// What stays the same from the name of one run to that of the next.
struct Pattern<'a> {
    /// The letters that the name starts with, unless they are part of a hexadecimal id.
    start: &'a str,
    /// The extension, or empty if it is an id, as in `callgrind.out.81` and `prof.XkQzP`.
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
