//! From the paths on the command line to the files that a plan is made of. An archive or a dSYM folder stands for the files
//! in it.

use super::dsym;
use super::slices::on_disk;
use crate::terminal::redaction;
use anyhow::{Context, Result, bail, ensure};
use profscope_plan::{Arrival, Content, Given, Inspection};
use profscope_readers::binaries::{Companion, Source};
use profscope_readers::input::{self, archive};
use rayon::prelude::*;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use walkdir::WalkDir;

/// A file to read: one on the disk, a pipe, or one from an archive.
#[derive(Clone)]
pub(super) struct Input {
    /// For a file from an archive, the archive's path and then its own.
    pub path: PathBuf,
    /// The bytes of a file that cannot be read from the disk.
    pub held: Option<Rc<Vec<u8>>>,
    /// For a file from an archive: when it was last changed, in milliseconds since 1970.
    pub stated_date: Option<i64>,
}

pub(super) type GivenInput = Given<Input>;

impl Input {
    fn on_disk(path: &Path) -> Self {
        Self {
            path: path.into(),
            held: None,
            stated_date: None,
        }
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_stdin() {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    /// The file for random access. `None` for a pipe, which gives its bytes only once.
    pub fn as_companion(&self) -> Option<Companion> {
        let source: Rc<dyn Source> = match &self.held {
            Some(bytes) => bytes.clone(),
            None if self.is_stdin() => return None,
            None => on_disk(&self.path)?,
        };
        let name = self.name();
        Some(Companion { name, source })
    }

    fn given(self, arrival: Arrival, inspection: Inspection) -> GivenInput {
        Given {
            name: self.name(),
            handle: self,
            arrival,
            inspection,
        }
    }
}

/// The file itself or, if it is an archive, the files in it, sorted by name.
pub(super) fn files_of(path: &Path) -> Result<Vec<GivenInput>> {
    files_of_all(&[path.into()], Arrival::Chosen)
}

/// [`files_of`] for each path. The files are inspected on all cores.
pub(super) fn files_of_all(paths: &[PathBuf], arrival: Arrival) -> Result<Vec<GivenInput>> {
    let paths: Vec<_> = paths
        .iter()
        .flat_map(|path| dsym::files_or_itself(path))
        .collect();
    let inspections: Vec<_> = match &paths[..] {
        [only] => vec![inspection(only)],
        _ => paths.par_iter().map(|path| inspection(path)).collect(),
    };
    let mut files = Vec::new();
    for (path, inspection) in paths.iter().zip(inspections) {
        let file = Input::on_disk(path).given(arrival, inspection?);
        files.extend(if file.is_to_be_unpacked() {
            files_in_archive(path)?
        } else {
            vec![file]
        });
    }
    Ok(files)
}

fn files_in_archive(path: &Path) -> Result<Vec<GivenInput>> {
    let inspect = |input: Input| {
        let (name, bytes) = (input.name(), input.held.clone().unwrap_or_default());
        let inspection = input::inspect(&name, bytes.as_slice());
        input.given(Arrival::Enclosed, inspection)
    };
    Ok(unpacked(path)?.into_iter().map(inspect).collect())
}

/// Finds out what a file holds. A file that cannot be opened ends the command, even if it is one of several. A pipe can
/// be read only once, so it is assumed to be a profile.
pub(super) fn inspected(path: &Path, arrival: Arrival) -> Result<GivenInput> {
    Ok(Input::on_disk(path).given(arrival, inspection(path)?))
}

fn inspection(path: &Path) -> Result<Inspection> {
    let input = Input::on_disk(path);
    let name = input.name();
    let mut inspection = Inspection::profile();
    if !input.is_stdin() {
        let metadata = path.metadata().with_context(|| name.clone())?;
        // A recording of Instruments is a folder, and this file in it gets the advice on how to export it.
        // To open anything but a plain file could wait for ever.
        let form = path.join("form.template");
        if form.is_file()
            && let Ok(form) = File::open(form)
        {
            bail!("{name}: {}", input::inspect(&name, form).refusal);
        }
        ensure!(
            !metadata.is_dir(),
            "{name}: This is a folder. Name the profiles in it."
        );
        if metadata.is_file() {
            inspection = input::inspect(&name, File::open(path).with_context(|| name.clone())?);
        }
    }
    Ok(inspection)
}

fn unpacked(path: &Path) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    let mut take = |file: archive::Unpacked| {
        inputs.push(Input {
            path: path.join(file.path.trim_start_matches('/')),
            held: Some(Rc::new(file.bytes)),
            stated_date: Some(file.modified_at),
        });
    };
    archive::unpack(File::open(path)?, &mut take).with_context(|| path.display().to_string())?;
    ensure!(
        !inputs.is_empty(),
        "{}: This archive holds no files.",
        path.display()
    );
    inputs.sort_by(|a, b| a.path.cmp(&b.path));
    for input in &inputs {
        redaction::conceal(&input.path);
    }
    Ok(inputs)
}

/// The files that `--executable` names, by themselves or by their folder or archive. The user has said what they are,
/// so they are not inspected.
pub(super) fn executables(paths: &[PathBuf]) -> Result<Vec<GivenInput>> {
    let mut all = Vec::new();
    for path in paths {
        let (inputs, arrival) = if path.is_dir() {
            (files_under(path), Arrival::Enclosed)
        } else if !path.is_file() {
            let pipe = held_pipe(path).with_context(|| path.display().to_string())?;
            (vec![pipe], Arrival::Chosen)
        } else if inspected(path, Arrival::Chosen)?.is_to_be_unpacked() {
            (unpacked(path)?, Arrival::Enclosed)
        } else {
            (vec![Input::on_disk(path)], Arrival::Chosen)
        };
        let declared =
            |input: Input| input.given(arrival, Inspection::new(Content::Executable, ""));
        all.extend(inputs.into_iter().map(declared));
    }
    Ok(all)
}

/// All files below the folder. Hidden folders count, since debug files lie in `.debug` and `.build-id`. Links to files
/// count too, since a library is often a link.
fn files_under(folder: &Path) -> Vec<Input> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.flatten().filter(|entry| entry.path().is_file());
    files.map(|entry| Input::on_disk(entry.path())).collect()
}

fn held_pipe(path: &Path) -> Result<Input> {
    Ok(Input {
        path: path.into(),
        stated_date: None,
        held: Some(Rc::new(profscope_readers::read_all(&mut File::open(
            path,
        )?)?)),
    })
}
