//! From the files that a command names to one profile.

use super::archives::{Input, inputs_of};
use super::executables::executables;
use super::finder::OnThisMachine;
use super::slices::on_disk;
use crate::options::Reading;
use crate::terminal::{self, progress::WithProgress};
use anyhow::{Context, Result, ensure};
use profscope_model::profile::{LeftOut, Merged, Profile, Warning};
use profscope_model::{Error, ErrorKind};
use profscope_readers::binaries::{Companion, Companions, Kind, Options, Source};
use profscope_readers::given::{self, GivenFile};
use profscope_readers::input::{self, Aids};
use profscope_views::{wanted_files, warning_text};
use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MOST_WANTED_NAMED: usize = 8;

/// A file on the command line.
struct NamedFile<'a> {
    path: &'a Path,
    /// Its bytes, if it is from an archive.
    unpacked: Option<&'a Rc<Vec<u8>>>,
    /// The one file of `--executable`, with which a `gmon.out` is read at once, as it may be a pipe.
    executable: Option<&'a NamedFile<'a>>,
    options: Options,
    /// The warnings of single files that have been printed, which their sum need not repeat.
    told: &'a RefCell<Vec<Warning>>,
}

impl<'a> NamedFile<'a> {
    fn new(input: &'a Input, options: Options, told: &'a RefCell<Vec<Warning>>) -> Self {
        Self {
            path: &input.path,
            unpacked: input.unpacked.as_ref(),
            executable: None,
            options,
            told,
        }
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// A pipe gives its bytes only once.
    fn can_be_read_again(&self) -> bool {
        self.unpacked.is_some() || !self.is_stdin() && self.path.is_file()
    }

    /// `None` for a pipe.
    fn source(&self) -> Option<Rc<dyn Source>> {
        match self.unpacked {
            Some(bytes) => Some(bytes.clone()),
            None if self.is_stdin() => None,
            None => on_disk(self.path),
        }
    }

    fn read_once(&self, aids: Aids) -> profscope_model::Result<Profile> {
        if let Some(bytes) = self.unpacked {
            return input::read_with(bytes.as_slice(), aids);
        }
        if self.is_stdin() {
            let stdin = WithProgress::new(std::io::stdin(), &self.name(), None);
            return input::read_with(stdin, aids);
        }
        let file = File::open(self.path)?;
        let size = Some(file.metadata()?)
            .filter(Metadata::is_file)
            .map(|file| file.len());
        unless_changed(&file, || {
            input::read_with(WithProgress::new(&file, &self.name(), size), aids)
        })
    }
}

impl GivenFile for NamedFile<'_> {
    fn name(&self) -> String {
        if self.is_stdin() {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    fn head(&self) -> Vec<u8> {
        let head = self
            .source()
            .and_then(|source| source.head(Kind::HEAD_BYTES).ok());
        head.unwrap_or_default()
    }

    async fn read(
        &self,
        executable: Option<&Self>,
        companions: &[&Self],
    ) -> profscope_model::Result<Profile> {
        if executable.is_some_and(|file| !file.can_be_read_again() || !self.can_be_read_again()) {
            return Err(Error::new(
                "A pipe can be read only once, so name the executable with --executable FILE.",
            ));
        }
        let companion = |file: &&Self| {
            Some(Companion {
                name: file.name(),
                source: file.source()?,
            })
        };
        let (executable, own) = (
            executable.or(self.executable).and_then(Self::source),
            self.source(),
        );
        let plain_file =
            Some(self.path).filter(|_| self.unpacked.is_none() && self.can_be_read_again());
        let companions = Companions::new(
            companions.iter().filter_map(companion).collect(),
            self.options,
        )
        .with_finder(OnThisMachine::new(plain_file));
        let aids = Aids {
            executable: executable.as_deref(),
            companions: &companions,
            file: own.as_deref(),
        };
        let profile = loop {
            let profile = self.read_once(aids).map_err(with_advice)?;
            if !(companions.wants_another_reading() && self.can_be_read_again()) {
                break profile;
            }
        };
        tell_notes(&self.name(), &profile);
        self.told
            .borrow_mut()
            .extend_from_slice(&profile.notes.warnings);
        Ok(profile)
    }
}

pub fn profile(paths: &[PathBuf], reading: &Reading) -> Result<Profile> {
    Ok(sum(paths, reading)?.profile)
}

/// Reads the files and adds them up.
pub fn sum(paths: &[PathBuf], reading: &Reading) -> Result<Merged> {
    let mut inputs = Vec::new();
    for path in paths {
        inputs.extend(inputs_of(path)?);
    }
    sum_of_inputs(&inputs, reading)
}

pub(super) fn sum_of_inputs(inputs: &[Input], reading: &Reading) -> Result<Merged> {
    let (executables, told) = (executables(&reading.executable)?, RefCell::default());
    let options = Options {
        inlined_code: reading.inlined_code(),
        most_instructions: reading.most_instructions,
    };
    let added: Vec<_> = executables
        .iter()
        .map(|input| NamedFile::new(input, options, &told))
        .collect();
    let executable = added
        .first()
        .filter(|_| matches!(&executables[..], [only] if only.is_chosen));
    let files: Vec<_> = inputs
        .iter()
        .map(|input| NamedFile {
            executable,
            ..NamedFile::new(input, options, &told)
        })
        .collect();
    // A file that cannot be opened ends the command, even among several. A pipe must not be opened twice.
    for file in files
        .iter()
        .filter(|file| !file.is_stdin() && file.unpacked.is_none())
    {
        let metadata = file.path.metadata().with_context(|| file.name())?;
        ensure!(
            !metadata.is_dir(),
            "{}: This is a folder. Name the profiles in it.",
            file.name()
        );
        if file.can_be_read_again() {
            File::open(file.path).with_context(|| file.name())?;
        }
    }
    let opened = pollster::block_on(given::open(&files, &added));
    let merged = match &files[..] {
        [only] => opened.with_context(|| only.name())?,
        _ => opened?,
    };
    tell_left_out(&merged.left_out, inputs, &executables);
    for warning in &merged.profile.notes.warnings {
        if !told.borrow().contains(warning) {
            terminal::warn(&warning_text(warning));
        }
    }
    let profile = &merged.profile;
    if !executables.is_empty()
        && !profile.capabilities.takes_companions
        && profile.format.name() != "gmon"
    {
        terminal::note("This profile has no addresses, so --executable adds nothing to it.");
    }
    if reading.redact.is_none() {
        tell_companions(&merged.profile);
    }
    Ok(merged)
}

/// Nobody chose the files of an archive or a folder one by one, so it is no fault that some are of no use.
fn tell_left_out(left_out: &[LeftOut], inputs: &[Input], executables: &[Input]) {
    let by_chance = |inputs: &[Input]| -> HashSet<_> {
        let not_chosen = inputs.iter().filter(|input| !input.is_chosen);
        not_chosen
            .map(|input| input.path.display().to_string())
            .collect()
    };
    let (unpacked, in_folders) = (by_chance(inputs), by_chance(executables));
    let is_stray = |file: &&LeftOut| {
        let kind = file.error.kind;
        !kind.is_about_a_profile()
            && kind != ErrorKind::UnfitCompanion
            && unpacked.contains(&file.name)
    };
    let (strays, others): (Vec<_>, Vec<_>) = left_out.iter().partition(is_stray);
    if !strays.is_empty() {
        terminal::note(&format!(
            "Left out {} file(s) of the archive that are no profile.",
            strays.len()
        ));
    }
    for LeftOut { name, error } in others {
        if error.kind != ErrorKind::NeedsProfile || !in_folders.contains(name) {
            terminal::warn(&format!("{name} was left out. {error}"));
        }
    }
}

fn tell_companions(profile: &Profile) {
    if let Some(matches) = profile.notes.companions.matches() {
        terminal::note(&matches);
    }
    let mut wanted = wanted_files(profile);
    if wanted.len() > MOST_WANTED_NAMED {
        wanted.truncate(MOST_WANTED_NAMED);
        wanted.push("and more".into());
    }
    if !wanted.is_empty() {
        terminal::note(&format!(
            "For more names, add with --executable: {}.",
            wanted.join(", ")
        ));
    }
}

/// A profiler that starts again empties its file, and what was read until then would pass for a short run.
fn unless_changed<T>(
    file: &File,
    read: impl FnOnce() -> profscope_model::Result<T>,
) -> profscope_model::Result<T> {
    let state = || {
        file.metadata()
            .ok()
            .filter(Metadata::is_file)
            .map(|file| (file.len(), file.modified().ok()))
    };
    let at_start = state();
    let outcome = read();
    if state() != at_start {
        return Err(Error::new(
            "The file changed while it was read. Wait until the profiler has finished writing it.",
        ));
    }
    outcome
}

fn tell_notes(name: &str, profile: &Profile) {
    for warning in &profile.notes.warnings {
        terminal::warn(&format!("{name}: {}", warning_text(warning)));
    }
    if let Some(first) = profile.notes.skipped.first() {
        let (count, line) = (profile.notes.skipped_lines, first.first);
        terminal::note(&format!(
            "{name}: skipped {count} line(s) that are no part of the profile, from line {line} on."
        ));
    }
}

fn with_advice(error: Error) -> Error {
    let advice = match error.kind {
        ErrorKind::NeedsExecutable => " Name it with --executable FILE.",
        ErrorKind::NeedsProfile => " Give the profile as the file, and this with --executable.",
        _ => "",
    };
    Error {
        message: error.message + advice,
        ..error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_file_that_is_emptied_or_grows_while_it_is_read_is_refused() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"main;work 5\n").unwrap();
        let read_while = |change: &dyn Fn(&File)| {
            unless_changed(&file, || {
                change(&file);
                Ok(())
            })
        };
        assert_eq!(read_while(&|_| {}), Ok(()));
        for length in [100, 0] {
            assert!(
                read_while(&|file| file.set_len(length).unwrap())
                    .unwrap_err()
                    .message
                    .contains("changed")
            );
        }
    }
}
