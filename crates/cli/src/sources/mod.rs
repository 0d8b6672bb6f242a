//! Gives a session the source files of this machine.
//!
//! A profile may come from anyone and name any file. So no file is shown unless, with all links resolved, it lies under
//! the current folder or one that the user has named. A file elsewhere is at most compared with its copy there.

mod locating;

use crate::options::SourceFolders;
use crate::terminal;
use anyhow::{Context, Result, ensure};
use profscope_protocol::{Answer, Lens, Question, SourceFile};
use profscope_views::Session;
use std::path::{Path, PathBuf};

/// The page has the same limit for one file.
const MOST_BYTES_OF_A_FILE: u64 = 32_000_000;
const MOST_BYTES_IN_ALL: u64 = 256_000_000;
const MOST_NAMED: usize = 3;

/// The folders that may be read, with all links resolved. An earlier one wins.
pub struct Roots(Vec<PathBuf>);

impl Roots {
    pub fn new(folders: &SourceFolders) -> Result<Self> {
        let mut roots = Vec::new();
        for folder in &folders.source {
            let root = folder
                .canonicalize()
                .with_context(|| format!("--source {}", folder.display()))?;
            ensure!(
                root.is_dir(),
                "--source {}: This is not a folder.",
                folder.display()
            );
            roots.push(root);
        }
        roots.extend(Path::new(".").canonicalize());
        Ok(Self(roots))
    }

    pub fn add_all_to(&self, session: &mut Session) {
        let files = source_files(session);
        self.add(session, &files);
        match source_files(session)
            .iter()
            .filter(|file| file.has_text)
            .count()
        {
            0 if files.is_empty() => {}
            0 => terminal::note(
                "None of the profile's source files was found. Name their folder with --source DIR.",
            ),
            found => terminal::note(&format!(
                "Found {found} of the {} source files that the profile names.",
                files.len()
            )),
        }
    }

    pub fn add_some_to(&self, session: &mut Session, wanted: &[SourceFile]) {
        let lacking = self.add(session, wanted);
        if !lacking.is_empty() {
            terminal::note(&format!(
                "Not under the current folder or a --source DIR: {}.",
                listed(&lacking)
            ));
        }
    }

    /// Gives the session the text of the wanted files. Returns the paths of those that were not found.
    fn add(&self, session: &mut Session, wanted: &[SourceFile]) -> Vec<String> {
        // Locate all files and not only the wanted ones: together they show best where the program was built.
        let all = source_files(session);
        let paths: Vec<_> = all.iter().map(|file| &*file.path).collect();
        let located = locating::locate(&self.0, &paths);
        let is_moved = |(path, _): &(&&str, &PathBuf)| {
            locating::is_absolute(path) && !Path::new(path).exists()
        };
        if let [(path, file)] = located.iter().filter(is_moved).collect::<Vec<_>>()[..]
            && wanted.iter().any(|wanted| wanted.path == *path)
        {
            terminal::warn(&format!(
                "Taking {} for {path}, by its name alone.",
                file.display()
            ));
        }
        let (mut lacking, mut unusable, mut room) = (Vec::new(), Vec::new(), MOST_BYTES_IN_ALL);
        for file in wanted {
            match located.get(&*file.path).map(|path| read(path, &mut room)) {
                Some(Some(text)) => session.set_source(file.id, Some(text)),
                Some(None) => unusable.push(file.path.clone()),
                None => lacking.push(file.path.clone()),
            }
        }
        if !unusable.is_empty() {
            terminal::warn(&format!(
                "Left out as unreadable, binary or too large: {}.",
                listed(&unusable)
            ));
        }
        let mut too_short = Vec::new();
        for file in source_files(session)
            .into_iter()
            .filter(|file| file.is_too_short)
        {
            session.set_source(file.id, None);
            too_short.push(file.path);
        }
        if !too_short.is_empty() {
            terminal::warn(&format!(
                "Left out, since the file here ends before a line that has a cost: {}.",
                listed(&too_short)
            ));
        }
        lacking
    }
}

fn source_files(session: &mut Session) -> Vec<SourceFile> {
    match session.answer(&Lens::default(), &Question::SourceFiles) {
        Answer::Files(files) => files,
        _ => Vec::new(),
    }
}

/// `room` is how many bytes may still be read.
fn read(path: &Path, room: &mut u64) -> Option<String> {
    let size = Some(path.metadata().ok()?.len()).filter(|&size| size <= MOST_BYTES_OF_A_FILE)?;
    *room = room.checked_sub(size)?;
    let bytes = std::fs::read(path)
        .ok()
        .filter(|bytes| !bytes.contains(&0))?;
    Some(
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .into(),
    )
}

fn listed(paths: &[String]) -> String {
    let named = paths[..paths.len().min(MOST_NAMED)].join(", ");
    match paths.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
