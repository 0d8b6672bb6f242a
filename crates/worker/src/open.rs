//! From the files that the user gave to one profile.

use crate::source::{Progress, Source, slice};
use profscope_core::input::Loader;
use profscope_core::profile::{Merged, Merger, Profile};
use profscope_core::{Error, ErrorKind, Result, limits};
use std::rc::Rc;
use web_sys::File;

/// A file that can be read only together with another, and what it says when it has to go without.
struct Unpaired<'a> {
    file: &'a File,
    error: Error,
}

/// Adds up all the files that fit the first good one. Each `gmon.out` is read with the executable among them that fits.
pub async fn open(files: &[File], report: impl Fn(f32) + 'static) -> Result<Merged> {
    let progress = Rc::new(Progress::new(
        files.iter().map(|file| file.size()).sum(),
        report,
    ));
    let (mut merger, mut gmons, mut executables) = (Merger::default(), Vec::new(), Vec::new());
    let mut bytes_before = 0.0;
    for file in files {
        progress.go_to(bytes_before);
        bytes_before += file.size();
        match read_unchanged(file, None, &progress).await {
            Err(error) if error.kind == ErrorKind::NeedsExecutable => {
                gmons.push(Unpaired { file, error })
            }
            Err(error) if error.kind == ErrorKind::NeedsGmon => {
                executables.push(Unpaired { file, error })
            }
            read => merger.add(file.name(), read),
        }
    }
    for gmon in &gmons {
        merger.add(
            gmon.file.name(),
            read_gmon(gmon, &executables, &progress).await,
        );
    }
    for executable in executables.into_iter().filter(|_| gmons.is_empty()) {
        merger.add(executable.file.name(), Err(executable.error));
    }
    merger.finish()
}

/// A `gmon.out` does not name its program, so each executable is tried. Any failure leaves it in need of the right one.
async fn read_gmon(
    gmon: &Unpaired<'_>,
    executables: &[Unpaired<'_>],
    progress: &Rc<Progress>,
) -> Result<Profile> {
    let (mut fitting, mut refusals) = (Vec::new(), Vec::new());
    for Unpaired { file, .. } in executables {
        match read_with_executable(gmon.file, file, progress).await {
            Ok(profile) => fitting.push((file.name(), profile)),
            Err(error) => refusals.push(format!("It cannot be read with {}. {error}", file.name())),
        }
    }
    // Copies of one program, as a build folder may hold, give the same profile.
    fitting.dedup_by(|one, other| one.1 == other.1);
    let message = match fitting.len() {
        0 if refusals.is_empty() => gmon.error.message.clone(),
        0 => refusals.join("\n"),
        1 => return Ok(fitting.remove(0).1),
        _ => {
            let names: Vec<_> = fitting.into_iter().map(|(name, _)| name).collect();
            format!(
                "It fits each of {}. Add only the executable that wrote it.",
                names.join(", ")
            )
        }
    };
    Err(Error {
        message,
        ..gmon.error.clone()
    })
}

async fn read_with_executable(
    gmon: &File,
    executable: &File,
    progress: &Rc<Progress>,
) -> Result<Profile> {
    limits::WHOLE_FILE_BYTES.check(executable.size() as u64)?;
    let bytes = slice(executable, 0.0, executable.size())?.to_vec();
    read_unchanged(gmon, Some(&bytes), progress).await
}

/// A stream goes on when its file is overwritten, and would mix two runs. Only a new read notices the change.
async fn read_unchanged(
    file: &File,
    executable: Option<&[u8]>,
    progress: &Rc<Progress>,
) -> Result<Profile> {
    let profile = read(file, executable, progress).await;
    slice(file, 0.0, 1.0).and(profile)
}

async fn read(file: &File, executable: Option<&[u8]>, progress: &Rc<Progress>) -> Result<Profile> {
    let source = Source::new(file.clone(), progress.clone());
    source.wait_for_bytes().await?;
    let mut loader = Loader::start(&source, executable)?;
    loop {
        source.wait_for_bytes().await?;
        if !loader.step()? {
            return loader.finish();
        }
    }
}
