//! Gives a browser's `File` to the readers. The two programs in `bin` are WebAssembly modules that run in one worker.

mod source;

pub use source::reading;

use profscope_model::Result;
use profscope_model::profile::{InlinedCode, Profile};
use profscope_protocol::{Inlining, Opening};
use profscope_readers::archive;
use profscope_readers::binaries::{self, Companion, Companions, Kind, Options};
use profscope_readers::input::{Aids, Loader, ReaderSet};
use source::{Source, slice};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::File;

/// A file that is read wherever a reader needs it.
struct Slices(File);

impl binaries::Source for Slices {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let bytes = slice(
            &self.0,
            offset as f64,
            (offset + buffer.len() as u64) as f64,
        )?;
        if bytes.length() as usize != buffer.len() {
            return Err(source::unreadable(JsValue::UNDEFINED));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

/// Must be called within [`reading`]. Empty if it cannot be read.
pub fn head(file: &File) -> Vec<u8> {
    slice(file, 0.0, Kind::HEAD_BYTES as f64).map_or_else(|_| Vec::new(), |bytes| bytes.to_vec())
}

pub fn companions(
    files: Vec<File>,
    Opening {
        paths, inlining, ..
    }: Opening,
) -> Companions {
    let companion = |(file, name)| Companion {
        name,
        source: Rc::new(Slices(file)),
    };
    let options = Options {
        inlined_code: inlining.map(|inlining| match inlining {
            Inlining::OwnName => InlinedCode::OwnName,
            Inlining::HostName => InlinedCode::HostName,
        }),
        ..Options::default()
    };
    Companions::new(
        files.into_iter().zip(paths).map(companion).collect(),
        options,
    )
}

/// Must be called within [`reading`]. `on_read` hears how many bytes of `file` have been read so far.
pub async fn read_file(
    file: &File,
    executable: Option<File>,
    companions: &Companions,
    reader_set: &ReaderSet,
    on_read: &dyn Fn(f64),
) -> Result<Profile> {
    let (executable, slices) = (executable.map(Slices), Slices(file.clone()));
    let aids = Aids {
        executable: executable
            .as_ref()
            .map(|file| file as &dyn binaries::Source),
        companions,
        file: Some(&slices),
    };
    let profile = loop {
        let source = Source::new(file.clone(), on_read);
        let profile = load(&source, aids, reader_set).await;
        if profile.is_err() || !companions.wants_another_reading() {
            break profile;
        }
    };
    // A stream goes on when its file is overwritten, and would mix two runs. Only a new read notices the change.
    slice(file, 0.0, 1.0).and(profile)
}

async fn load(source: &Source<'_>, aids: Aids<'_>, reader_set: &ReaderSet) -> Result<Profile> {
    source.wait_for_bytes().await?;
    let mut loader = Loader::start(source, aids, reader_set)?;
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
