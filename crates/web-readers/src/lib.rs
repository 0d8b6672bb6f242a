//! Gives a browser's `File` to the readers. The two programs in `bin` are WebAssembly modules that run in one worker.

mod source;

pub use source::reading;

use profscope_model::profile::Profile;
use profscope_model::{Result, limits};
use profscope_readers::archive;
use profscope_readers::input::{Loader, ReaderSet};
use source::{Source, slice};
use web_sys::File;

/// Must be called within [`reading`]. `on_read` hears how many bytes of `file` have been read so far.
pub async fn read_file(
    file: &File,
    executable: Option<&File>,
    reader_set: &ReaderSet,
    on_read: &dyn Fn(f64),
) -> Result<Profile> {
    let executable = executable.map(read_all).transpose()?;
    let source = Source::new(file.clone(), on_read);
    let profile = load(&source, executable.as_deref(), reader_set).await;
    // A stream goes on when its file is overwritten, and would mix two runs. Only a new read notices the change.
    slice(file, 0.0, 1.0).and(profile)
}

async fn load(
    source: &Source<'_>,
    executable: Option<&[u8]>,
    reader_set: &ReaderSet,
) -> Result<Profile> {
    source.wait_for_bytes().await?;
    let mut loader = Loader::start(source, executable, reader_set)?;
    loop {
        source.wait_for_bytes().await?;
        if !loader.step()? {
            return loader.finish();
        }
    }
}

/// Gives `take` the path and the bytes of each file in an archive. Must be called within [`reading`].
pub fn unpack_file(file: &File, take: &mut dyn FnMut(String, Vec<u8>)) -> Result<()> {
    archive::unpack(&Source::new(file.clone(), &drop), take)
}

fn read_all(file: &File) -> Result<Vec<u8>> {
    limits::WHOLE_FILE_BYTES.check(file.size() as u64)?;
    Ok(slice(file, 0.0, file.size())?.to_vec())
}
