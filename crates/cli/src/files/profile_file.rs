//! Reads one profile from the disk, a pipe or an archive.

use super::inputs::GivenInput;
use super::telling::Teller;
use crate::terminal::progress::WithProgress;
use profscope_model::profile::Profile;
use profscope_model::{Error, Result};
use profscope_plan::Content;
use profscope_readers::Aids;
use profscope_readers::binaries::Companions;
use profscope_readers::input::read_recorded;
use profscope_readers::open::ProfileFile;
use std::fs::{File, Metadata};

pub(super) struct NamedFile<'a> {
    pub given: &'a GivenInput,
    pub teller: &'a Teller,
}

impl NamedFile<'_> {
    fn read_with(&self, aids: Aids) -> Result<Profile> {
        let (input, name) = (&self.given.handle, &self.given.name);
        if let Some(bytes) = &input.held {
            return read_recorded(bytes.as_slice(), aids);
        }
        if input.is_stdin() {
            return read_recorded(WithProgress::new(std::io::stdin(), name, None), aids);
        }
        let file = File::open(&input.path)?;
        let size = Some(file.metadata()?)
            .filter(Metadata::is_file)
            .map(|file| file.len());
        unless_changed(&file, || {
            read_recorded(WithProgress::new(&file, name, size), aids)
        })
    }
}

impl ProfileFile for NamedFile<'_> {
    fn name(&self) -> String {
        self.given.name.clone()
    }

    fn can_be_read_again(&self) -> bool {
        self.given.handle.as_companion().is_some()
    }

    async fn read(&self, companions: &Companions) -> Result<Profile> {
        let file = self.given.handle.as_companion();
        let aids = Aids {
            companions,
            file: file.as_ref(),
        };
        let profile = self.read_with(aids).map_err(|mut error| {
            if self.given.inspection.content == Content::ProfileNeedingExecutable
                && companions.files().is_empty()
            {
                error.message += " Name it with --executable FILE.";
            }
            error
        })?;
        self.teller.tell_notes(&self.given.name, &profile);
        Ok(profile)
    }

    fn hear_of_naming(&self, named: &Profile) {
        self.teller.tell_notes(&self.given.name, named);
    }
}

/// Fails if the file changes while it is read. A profiler that starts again empties its file, and the part read until
/// then would pass for a short run.
fn unless_changed<T>(file: &File, read: impl FnOnce() -> Result<T>) -> Result<T> {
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
