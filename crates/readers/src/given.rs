//! Sorts the files that a user gave into profiles, executables and the rest, and adds the profiles up.
//! The page and the command line both do it here, so they follow the same rules.

use profscope_model::profile::{Merged, Merger, Profile};
use profscope_model::{Error, ErrorKind, Result};

/// A file on a disk or in a browser.
pub trait GivenFile {
    fn name(&self) -> String;

    /// Reads it from its start. `executable` is the program that may have written it.
    fn read(&self, executable: Option<&Self>) -> impl Future<Output = Result<Profile>>;
}

/// A file that can be read only together with another, and what it says when it has to go without.
struct Unpaired<'a, F> {
    file: &'a F,
    error: Error,
}

/// Adds up all the files that fit the first good one. Each `gmon.out` is read with the executable among them that fits.
pub async fn open<F: GivenFile>(files: &[F]) -> Result<Merged> {
    let mut merger = Merger::default();
    let mut gmons = Vec::new();
    let mut executables = Vec::new();
    for file in files {
        match file.read(None).await {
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
        merger.add(gmon.file.name(), read_gmon(gmon, &executables).await);
    }
    if gmons.is_empty() {
        for executable in executables {
            merger.add(executable.file.name(), Err(executable.error));
        }
    }
    merger.finish()
}

/// A `gmon.out` does not name its program, so each executable is tried. Any failure leaves it in need of the right one.
async fn read_gmon<F: GivenFile>(
    gmon: &Unpaired<'_, F>,
    executables: &[Unpaired<'_, F>],
) -> Result<Profile> {
    let mut profiles = Vec::new();
    let mut fitting_names = Vec::new();
    let mut refusals = Vec::new();
    for &Unpaired { file, .. } in executables {
        match gmon.file.read(Some(file)).await {
            // Copies of one program, as a build folder may hold, give the same profile.
            Ok(profile) if profiles.contains(&profile) => {}
            Ok(profile) => {
                profiles.push(profile);
                fitting_names.push(file.name());
            }
            Err(error) => refusals.push(format!("It cannot be read with {}. {error}", file.name())),
        }
    }
    let message = match profiles.len() {
        0 if refusals.is_empty() => gmon.error.message.clone(),
        0 => refusals.join("\n"),
        1 => return Ok(profiles.remove(0)),
        _ => format!(
            "It fits each of {}. Add only the executable that wrote it.",
            fitting_names.join(", ")
        ),
    };
    Err(Error {
        message,
        ..gmon.error.clone()
    })
}
