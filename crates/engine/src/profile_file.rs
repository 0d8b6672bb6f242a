//! Streams a profile's `File` to its reader, and tells the page how far that has come.

use crate::helpers::Helpers;
use crate::slices;
use crate::source::{Source, slice};

use profscope_model::Result;
use profscope_model::profile::Profile;
use profscope_readers::Aids;
use profscope_readers::binaries::Companions;
use profscope_readers::input::Loader;
use profscope_readers::open::ProfileFile;

use web_sys::File;

/// Tells the page what share of all files has been read.
pub struct Progress<'a> {
    total_bytes: f64,

    on_progress: &'a dyn Fn(f32),
}

impl<'a> Progress<'a> {
    pub fn new(files: &[File], on_progress: &'a dyn Fn(f32)) -> Self {
        Self {
            total_bytes: files.iter().map(|file| file.size()).sum(),

            on_progress,
        }
    }

    fn go_to(&self, bytes: f64) {
        (self.on_progress)((bytes / self.total_bytes.max(1.0)).min(1.0) as f32);
    }
}

pub struct BrowserFile<'a> {
    file: &'a File,
    name: String,
    /// Its index among the files of `helpers`.
    place: usize,
    helpers: &'a Helpers,
    /// The size of the files that are read before this one.
    bytes_before: f64,
    progress: &'a Progress<'a>,
}

impl<'a> BrowserFile<'a> {
    pub fn all(
        files: &'a [File],
        names: Vec<String>,
        helpers: &'a Helpers,
        progress: &'a Progress<'a>,
    ) -> Vec<Self> {
        let mut bytes = 0.0;
        let next = |(place, (file, name)): (usize, (&'a File, String))| {
            let bytes_before = bytes;
            bytes += file.size();
            Self {
                file,
                name,
                place,
                helpers,
                bytes_before,
                progress,
            }
        };
        files.iter().zip(names).enumerate().map(next).collect()
    }
}

impl ProfileFile for BrowserFile<'_> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn modified_at(&self) -> Option<i64> {
        Some(self.file.last_modified() as i64)
    }

    async fn read(&self, companions: &Companions) -> Result<Profile> {
        let on_read = |position| self.progress.go_to(self.bytes_before + position);
        if let Some(profile) = self.helpers.take(self.place).await {
            on_read(self.file.size());
            return Ok(profile);
        }
        let aids = Aids {
            companions,
            file: Some(&slices::companion(self.file, &self.file.name())),
        };
        let profile = load(&Source::new(self.file.clone(), &on_read), aids).await;
        // A stream keeps going when its file is overwritten, and would mix two runs. Only a new read notices the
        // change, so read one more byte.
        slice(self.file, 0.0, 1.0).and(profile)
    }
}

async fn load(source: &Source<'_>, aids: Aids<'_>) -> Result<Profile> {
    source.wait_for_bytes().await?;
    let mut loader = Loader::start(source, aids)?;
    loop {
        source.wait_for_bytes().await?;
        if !loader.step()? {
            return loader.finish();
        }
    }
}
