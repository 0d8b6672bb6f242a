//! Sorts the files that a user gave into profiles, their companions and the rest, and adds the profiles up.
//! The page and the command line both do it here, so they follow the same rules.

use crate::input::companion_alone;
use profscope_binaries::Kind;
use profscope_model::profile::{LeftOut, Merged, Merger, Profile, Verdict};
use profscope_model::{Error, ErrorKind, Result};

/// A file on a disk or in a browser.
pub trait GivenFile {
    fn name(&self) -> String;

    /// The name with as many of its folders as are known. It is what a companion goes by.
    fn path(&self) -> String {
        self.name()
    }

    /// Its first [`Kind::HEAD_BYTES`], or all if it has fewer. Empty for a pipe, which gives its bytes only once.
    fn head(&self) -> Vec<u8>;

    /// Reads it from its start. `executable` is the program that may have written it, if it is a `gmon.out`.
    fn read(
        &self,
        executable: Option<&Self>,
        companions: &[&Self],
    ) -> impl Future<Output = Result<Profile>>;
}

/// A file that can be read only together with another, and what it says when it has to go without.
struct Unpaired<'a, F> {
    file: &'a F,
    error: Error,
}

/// Adds up all the files that fit the first good one. Each `gmon.out` is read with the executable among them that fits.
///
/// `added` were given as companions, and are never read as profiles. They may be all the files of a folder.
pub async fn open<F: GivenFile>(files: &[F], added: &[F]) -> Result<Merged> {
    let kind_of = |file: &F| Kind::of(&file.name(), &file.head());
    let kinds: Vec<_> = files.iter().map(kind_of).collect();
    let among_files = files
        .iter()
        .zip(&kinds)
        .filter(|(_, kind)| kind.is_some())
        .map(|(file, _)| file);
    let companions: Vec<_> = among_files.chain(added).collect();
    let mut merger = Merger::default();
    let mut gmons = Vec::new();
    let mut waiting = Vec::new();
    for (file, kind) in files.iter().zip(&kinds) {
        let read = match kind {
            Some(kind) => Err(companion_alone(*kind)),
            None => file.read(None, &companions).await,
        };
        match read {
            Err(error) if error.kind == ErrorKind::NeedsExecutable => {
                gmons.push(Unpaired { file, error })
            }
            Err(error) if error.kind == ErrorKind::NeedsProfile => {
                waiting.push(Unpaired { file, error })
            }
            read => merger.add(file.name(), read),
        }
    }
    if !gmons.is_empty() {
        // A compressed executable is known only once it has been read.
        let unpacked = waiting
            .iter()
            .map(|each| each.file)
            .filter(|file| kind_of(file).is_none());
        let plain = companions
            .iter()
            .copied()
            .filter(|file| kind_of(file) == Some(Kind::Elf));
        let executables: Vec<_> = plain.chain(unpacked).collect();
        for gmon in &gmons {
            merger.add(gmon.file.name(), read_gmon(gmon, &executables).await);
        }
        return merger.finish();
    }
    if !merger.takes_companions() {
        for Unpaired { file, error } in waiting {
            merger.add(file.name(), Err(error));
        }
        return merger.finish();
    }
    let mut merged = merger.finish()?;
    let given = waiting.iter().map(|each| each.file).chain(added);
    let unused: Vec<_> = given
        .filter_map(|file| unused(file, &merged.profile))
        .collect();
    merged.left_out.extend(unused);
    Ok(merged)
}

/// Why a companion has added nothing to the profile, if it has not.
fn unused(file: &impl GivenFile, profile: &Profile) -> Option<LeftOut> {
    let name = file.path();
    let mut error = Error::of_kind(
        ErrorKind::NeedsProfile,
        "The profile has no use for it: it names no file of that name or build id.",
    );
    for each in profile
        .notes
        .companions
        .uses
        .iter()
        .filter(|each| each.name == name)
    {
        let Verdict::Refused(reason) = &each.verdict else {
            return None;
        };
        error = Error::of_kind(ErrorKind::UnfitCompanion, reason);
    }
    Some(LeftOut { name, error })
}

/// A `gmon.out` does not name its program, so each executable is tried. Any failure leaves it in need of the right one.
async fn read_gmon<F: GivenFile>(gmon: &Unpaired<'_, F>, executables: &[&F]) -> Result<Profile> {
    let mut profiles = Vec::new();
    let mut fitting_names = Vec::new();
    let mut refusals = Vec::new();
    for &file in executables {
        match gmon.file.read(Some(file), &[]).await {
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
