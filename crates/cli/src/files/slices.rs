//! A file on the disk that is read wherever a reader needs it.

use profscope_model::Result;
use profscope_readers::binaries::{Companion, Source};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::UNIX_EPOCH;

/// The file is opened for each read, since a folder may hold more files than a process may have open.
struct Slices {
    path: PathBuf,
    size: u64,
}

impl Source for Slices {
    fn size(&self) -> u64 {
        self.size
    }

    fn modified_at(&self) -> Option<u64> {
        let time = self.path.metadata().ok()?.modified().ok()?;
        Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(file.read_exact(buffer)?)
    }
}

/// `None` unless it is a plain file: opening a pipe or a device could wait for ever.
pub(super) fn on_disk(path: &Path) -> Option<Rc<dyn Source>> {
    let size = path.metadata().ok().filter(|file| file.is_file())?.len();
    Some(Rc::new(Slices {
        path: path.into(),
        size,
    }))
}

pub(super) fn companion_on_disk(path: &Path) -> Option<Companion> {
    Some(Companion {
        name: path.display().to_string(),
        source: on_disk(path)?,
    })
}
