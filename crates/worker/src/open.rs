//! From the files that the user gave to one profile.

use crate::source::{Progress, Source, slice};
use profscope_core::input::Loader;
use profscope_core::profile::{Profile, can_merge, merge};
use profscope_core::{Error, Result, limits};
use std::rc::Rc;
use web_sys::File;

/// Growing wasm memory is slow, however little it grows. Keeping this much free makes it grow seldom.
const HEADROOM_BYTES: usize = 16 << 20;

/// Adds up all the files that fit the first good one, and gives the name of each other one with the reason.
pub async fn open(files: &[File], report: impl Fn(f32) + 'static) -> Result<(Profile, Vec<(String, String)>)> {
    let executable = executable_for_gmon(files)?;
    let files: Vec<_> = files.iter().filter(|&file| executable.as_ref().is_none_or(|(elf, _)| *elf != file)).collect();
    let progress = Rc::new(Progress::new(files.iter().map(|file| file.size()).sum(), report));
    let (mut profiles, mut rejected) = (Vec::<(String, Profile)>::new(), Vec::new());
    let mut bytes_before = 0.0;
    for &file in &files {
        progress.go_to(bytes_before);
        bytes_before += file.size();
        let profile = read_unchanged(file, executable.as_ref().map(|(_, bytes)| &bytes[..]), &progress).await;
        let fitting = profile.and_then(|profile| match profiles.first() {
            Some((_, first)) => can_merge(first, &profile).map(|()| profile),
            None => Ok(profile),
        });
        match fitting {
            Ok(profile) => profiles.push((file.name(), profile)),
            Err(error) => rejected.push((file.name(), error)),
        }
    }
    if profiles.is_empty() && !rejected.is_empty() {
        let (name, error) = rejected.swap_remove(0);
        let message = format!("None of these {} files could be opened. {name}: {error}", files.len());
        return Err(if files.len() == 1 { error } else { Error { message, line: None, ..error } });
    }
    Ok((merge(profiles)?, rejected.into_iter().map(|(name, error)| (name, error.to_string())).collect()))
}

/// The ELF file among `files` and its bytes, if a `gmon.out` is among them too.
fn executable_for_gmon(files: &[File]) -> Result<Option<(&File, Vec<u8>)>> {
    if files.len() < 2 {
        return Ok(None);
    }
    let magics: Vec<_> = files.iter().map(|file| slice(file, 0.0, 4.0).map(|head| head.to_vec()).ok()).collect();
    let starting_with = |magic: &[u8]| -> Vec<&File> {
        files.iter().zip(&magics).filter(|(_, own)| own.as_deref() == Some(magic)).map(|(file, _)| file).collect()
    };
    match (&starting_with(b"gmon")[..], &starting_with(b"\x7fELF")[..]) {
        ([], _) | (_, []) => Ok(None),
        (_, &[file]) => {
            limits::WHOLE_FILE_BYTES.check(file.size() as u64)?;
            Ok(Some((file, slice(file, 0.0, file.size())?.to_vec())))
        }
        _ => Err(Error::new("There are several executables here. Give the gmon.out with only the one that wrote it.")),
    }
}

/// A stream goes on when its file is overwritten, and would mix two runs. Only a new read notices the change.
async fn read_unchanged(file: &File, executable: Option<&[u8]>, progress: &Rc<Progress>) -> Result<Profile> {
    let profile = read(file, executable, progress).await;
    slice(file, 0.0, 1.0).and(profile)
}

async fn read(file: &File, executable: Option<&[u8]>, progress: &Rc<Progress>) -> Result<Profile> {
    let source = Source::new(file.clone(), progress.clone());
    source.wait_for_bytes().await?;
    let mut loader = Loader::start(&source, executable)?;
    loop {
        if file.size() > HEADROOM_BYTES as f64 {
            std::hint::black_box(Vec::<u8>::with_capacity(HEADROOM_BYTES));
        }
        source.wait_for_bytes().await?;
        if !loader.step()? {
            return loader.finish();
        }
    }
}
