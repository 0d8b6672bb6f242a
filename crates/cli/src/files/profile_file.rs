//! Reads one profile from the disk, a pipe or an archive.

use super::decompressing::with_plain_bytes;
use super::inputs::GivenInput;
use super::read_ahead::{ReadAhead, unless_changed};
use super::telling::Teller;
use crate::terminal::progress::WithProgress;
use profscope_model::Result;
use profscope_model::profile::Profile;
use profscope_plan::Content;
use profscope_readers::Aids;
use profscope_readers::binaries::Companions;
use profscope_readers::input::read_recorded;
use profscope_readers::open::ProfileFile;
use std::fs::{File, Metadata};
use std::time::UNIX_EPOCH;

pub(super) struct NamedFile<'a> {
    pub given: &'a GivenInput,
    pub teller: &'a Teller,
    pub ahead: &'a ReadAhead,
    /// Its index among the files of `ahead`.
    pub place: usize,
}

impl NamedFile<'_> {
    fn read_with(&self, aids: Aids) -> Result<Profile> {
        let (input, name) = (&self.given.handle, &self.given.name);
        if let Some(profile) = self.ahead.take(self.place) {
            return Ok(profile);
        }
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
            with_plain_bytes(WithProgress::new(&file, name, size), |plain| {
                read_recorded(plain, aids)
            })
        })
    }
}

impl ProfileFile for NamedFile<'_> {
    fn name(&self) -> String {
        self.given.name.clone()
    }

    fn modified_at(&self) -> Option<i64> {
        if self.given.handle.held.is_some() {
            return self.given.handle.stated_date;
        }
        let time = self.given.handle.path.metadata().ok()?.modified().ok()?;
        time.duration_since(UNIX_EPOCH)
            .ok()?
            .as_millis()
            .try_into()
            .ok()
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
        companions.tell_finder_of(&self.given.name, &profile.addresses.objects);
        self.teller.tell_notes(&self.given.name, &profile);
        Ok(profile)
    }

    fn hear_of_naming(&self, named: &Profile) {
        self.teller.tell_notes(&self.given.name, named);
    }
}
