//! From the files that a command names to one profile.

use super::archives::{Input, inputs_of};
use crate::options::Reading;
use crate::terminal::{self, progress::WithProgress};
use anyhow::{Context, Result, ensure};
use profscope_model::profile::{LeftOut, Merged, Profile, Warning};
use profscope_model::{Error, ErrorKind};
use profscope_readers::given::{self, GivenFile};
use profscope_readers::input;
use profscope_views::warning_text;
use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

/// A file on the command line.
struct NamedFile<'a> {
    path: &'a Path,
    /// Its bytes, if it is from an archive.
    unpacked: Option<&'a [u8]>,
    /// The bytes of `--executable`.
    executable: Option<&'a [u8]>,
    /// The warnings of single files that have been printed, which their sum need not repeat.
    told: &'a RefCell<Vec<Warning>>,
}

impl NamedFile<'_> {
    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// A pipe gives its bytes only once.
    fn can_be_read_again(&self) -> bool {
        self.unpacked.is_some() || !self.is_stdin() && self.path.is_file()
    }

    fn bytes(&self) -> profscope_model::Result<Vec<u8>> {
        self.unpacked
            .map_or_else(|| read_all(self.path), |bytes| Ok(bytes.into()))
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

    async fn read(&self, executable: Option<&Self>) -> profscope_model::Result<Profile> {
        if executable.is_some_and(|file| !file.can_be_read_again() || !self.can_be_read_again()) {
            return Err(Error::new(
                "A pipe can be read only once, so name the executable with --executable FILE.",
            ));
        }
        let among_files = executable.map(Self::bytes).transpose()?;
        let executable = among_files.as_deref().or(self.executable);
        let read = if let Some(bytes) = self.unpacked {
            input::read(bytes, executable)
        } else if self.is_stdin() {
            input::read(
                WithProgress::new(std::io::stdin(), &self.name(), None),
                executable,
            )
        } else {
            let file = File::open(self.path)?;
            let size = Some(file.metadata()?)
                .filter(Metadata::is_file)
                .map(|file| file.len());
            unless_changed(&file, || {
                input::read(WithProgress::new(&file, &self.name(), size), executable)
            })
        };
        let profile = read.map_err(with_advice)?;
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
    let executable = reading
        .executable
        .as_ref()
        .map(|path| read_all(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let told = RefCell::default();
    let files: Vec<_> = inputs
        .iter()
        .map(|input| NamedFile {
            path: &input.path,
            unpacked: input.unpacked.as_deref(),
            executable: executable.as_deref(),
            told: &told,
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
    let opened = pollster::block_on(given::open(&files));
    let merged = match &files[..] {
        [only] => opened.with_context(|| only.name())?,
        _ => opened?,
    };
    // Nobody chose an archive's files one by one, so it is no fault that some are no profiles.
    let unpacked: HashSet<_> = files
        .iter()
        .filter(|file| file.unpacked.is_some())
        .map(GivenFile::name)
        .collect();
    let is_stray =
        |file: &&LeftOut| !file.error.kind.is_about_a_profile() && unpacked.contains(&file.name);
    let (strays, others): (Vec<_>, Vec<_>) = merged.left_out.iter().partition(is_stray);
    if !strays.is_empty() {
        terminal::note(&format!(
            "Left out {} file(s) of the archive that are no profile.",
            strays.len()
        ));
    }
    for LeftOut { name, error } in others {
        terminal::warn(&format!("{name} was left out. {error}"));
    }
    for warning in &merged.profile.notes.warnings {
        if !told.borrow().contains(warning) {
            terminal::warn(&warning_text(warning));
        }
    }
    Ok(merged)
}

fn read_all(path: &Path) -> profscope_model::Result<Vec<u8>> {
    input::read_all(&mut File::open(path)?)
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
        ErrorKind::NeedsGmon => " Give the gmon.out as the file, and this with --executable.",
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
