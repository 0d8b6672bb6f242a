//! Keeps a recording as one file.

use super::launching::Recorded;
use crate::options::{Reading, Telling};
use crate::{files, terminal};
use anyhow::{Context, Result, ensure};
use profscope_model::profile::Profile;
use profscope_protocol::{Export, Lens};
use profscope_views::Session;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::NamedTempFile;

/// The files in these folders do not change when a program is built again.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr", "/lib", "/lib64"];

pub struct Destination<'a> {
    /// Without one, the file gets the first free name of the form `profile-1.EXTENSION`.
    path: Option<&'a Path>,
    may_overwrite: bool,
}

impl<'a> Destination<'a> {
    /// Fails now, and not after a long run, if the file cannot be written.
    pub fn new(path: Option<&'a Path>, may_overwrite: bool) -> Result<Self> {
        if let Some(path) = path {
            let name = path.display();
            ensure!(
                path != "-",
                "A profile cannot go to standard output, which is the program's. Name a file."
            );
            ensure!(path.is_file() || !path.exists(), "{name} is no plain file.");
            ensure!(
                may_overwrite || !path.exists(),
                "{name} exists. Choose another name, or add --force to replace it."
            );
        }
        let destination = Self {
            path,
            may_overwrite,
        };
        destination.unfinished()?;
        Ok(destination)
    }

    /// Only the user may read it, since a recording of perf holds copies of the program's stack.
    fn unfinished(&self) -> Result<NamedTempFile> {
        let folder = self
            .path
            .and_then(Path::parent)
            .filter(|folder| *folder != "")
            .unwrap_or(Path::new("."));
        let file = tempfile::Builder::new()
            .prefix(".profscope")
            .tempfile_in(folder);
        file.map_err(|error| io::Error::from(error.kind()))
            .with_context(|| format!("No file can be written in {}", folder.display()))
    }

    /// The program may have removed the folder, as a clean build does. Its recording is not lost for that.
    pub fn save(&self, recorded: &Recorded) -> Result<PathBuf> {
        if let Err(error) = self.unfinished()
            && self.path.is_some()
        {
            terminal::warn(&format!(
                "{error:#}. The profile goes to the current folder."
            ));
            return Self {
                path: None,
                may_overwrite: false,
            }
            .write(recorded);
        }
        self.write(recorded)
    }

    /// The files of several processes or workers are added up.
    fn write(&self, recorded: &Recorded) -> Result<PathBuf> {
        let mut file = self.unfinished()?;
        let extension = if let [only] = &recorded.files[..] {
            io::copy(&mut File::open(only)?, &mut file)?;
            recorded.recipe.extension
        } else {
            let sum = files::profile(
                &recorded.files,
                &Reading::default().of_recording(recorded.recipe, Telling::WithoutMatches),
            )?;
            let has_stacks = sum.parts.iter().any(|part| !part.stacks.is_empty());
            let (export, extension) = if has_stacks {
                (Export::Pprof, "pb.gz")
            } else {
                (Export::Callgrind, "callgrind")
            };
            file.write_all(
                &Session::new(sum)
                    .export(&Lens::default().for_export(&export), &export, None)?
                    .bytes,
            )?;
            extension
        };
        let mut path = self
            .path
            .map_or_else(|| free_name(extension), PathBuf::from);
        loop {
            match if self.may_overwrite {
                file.persist(&path)
            } else {
                file.persist_noclobber(&path)
            } {
                Ok(_) => return Ok(path),
                // The name was taken while the program ran.
                Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {
                    (file, path) = (failure.file, free_name(extension))
                }
                Err(failure) => {
                    return Err(failure.error).with_context(|| path.display().to_string());
                }
            }
        }
    }
}

/// Its number is higher than that of any recording here, so that the numbers give the order.
fn free_name(extension: &str) -> PathBuf {
    let number = |name: &str| {
        name.strip_prefix("profile-")?
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let highest = entries
        .filter_map(|entry| number(entry.file_name().to_str()?))
        .max()
        .unwrap_or(0);
    format!("profile-{}.{extension}", u64::from(highest) + 1).into()
}

/// A recording of perf has only addresses, and the next build will replace the executables that give them names. perf usually
/// keeps those in its cache for that reason, but not with the options that make it fast. If this fails, only a later look at
/// the recording lacks names, and it says so.
pub fn keep_executables(profile: &Profile) {
    let objects = BTreeSet::from_iter(
        profile
            .functions
            .iter()
            .map(|function| profile.paths.get(function.object.0)),
    );
    let is_own = |path: &Path| {
        path.is_absolute()
            && path.is_file()
            && !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
    };
    for object in objects
        .into_iter()
        .filter(|object| is_own(Path::new(object)))
    {
        Command::new("perf")
            .args(["buildid-cache", "--add", object])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
            .ok();
    }
}
