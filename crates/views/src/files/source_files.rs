//! The source files that a profile names, described so that the page can tell which of the user's files each is.

use crate::base::memo::{MemoKey, Memos};
use crate::files::data::Data;
use hashbrown::{HashMap, HashSet};
use profscope_model::profile::{PathId, Profile};
use profscope_protocol::SourceFile;

/// Only generated code has more files of one name, and listing them would not change which file fits best.
const MOST_NAMESAKES: usize = 200;

/// Describes each file that occurs in `lines`, in the order of first occurrence. Pass the most important first.
pub(crate) fn describe(data: &Data, lines: impl Iterator<Item = (PathId, u32)>) -> Vec<SourceFile> {
    let (mut files, mut last_lines) = (Vec::new(), HashMap::new());
    for (file, line) in lines.filter(|&(file, line)| file != PathId::UNKNOWN && line > 0) {
        let last = last_lines.entry(file).or_insert_with(|| {
            files.push(file);
            line
        });
        *last = line.max(*last);
    }
    let names: HashSet<_> = files.iter().map(|&file| data.short_path(file)).collect();
    let mut by_name: HashMap<&str, Vec<PathId>> = HashMap::new();
    for path in (0..data.path_count() as u32)
        .map(PathId)
        .filter(|&path| names.contains(data.short_path(path)))
    {
        by_name.entry(data.short_path(path)).or_default().push(path);
    }
    let described = |file: PathId| {
        // The baseline may have been built in another folder, so its copy of a file does not count as a namesake.
        let is_rival = |&&other: &&PathId| {
            other != file && data.is_of_profile(other) == data.is_of_profile(file)
        };
        let namesakes = by_name[data.short_path(file)]
            .iter()
            .filter(is_rival)
            .take(MOST_NAMESAKES);
        let (path, text) = (data.path(file), data.source(file));
        SourceFile {
            id: file.0,
            path: path.into(),
            namesakes: namesakes.map(|&other| data.path(other).into()).collect(),
            has_text: text.is_some(),
            // Python and PHP may put a cost on the line after the last.
            is_too_short: text
                .is_some_and(|text| text.line_count(path) + 1 < last_lines[&file] as usize),
        }
    };
    files.iter().copied().map(described).collect()
}

/// Finding the last lines visits every site of the profile, so they are remembered.
#[derive(PartialEq)]
struct LastLinesKey;

impl MemoKey for LastLinesKey {
    type Value = Vec<(PathId, u32)>;
}

pub(crate) fn all(data: &Data, memos: &Memos) -> Vec<SourceFile> {
    let lines = memos.get(LastLinesKey, || {
        let mut lines = last_lines(&data.profile);
        if let Some(baseline) = &data.baseline {
            let in_session = |(file, line): (PathId, u32)| (baseline.paths[file.index()], line);
            lines.extend(last_lines(&baseline.profile).into_iter().map(in_session));
        }
        lines
    });
    describe(data, lines.iter().copied())
}

/// Whether the text of a function in this file can be shown without costs by line, as cProfile has none. In Python, the
/// indentation tells where a function ends.
pub(crate) fn shows_definitions(path: &str) -> bool {
    path.ends_with(".py")
}

fn last_lines(profile: &Profile) -> Vec<(PathId, u32)> {
    let mut last_lines = vec![0; profile.paths.count()];
    let mut note =
        |file: PathId, line: u32| last_lines[file.index()] = line.max(last_lines[file.index()]);
    for function in &profile.functions {
        if shows_definitions(profile.paths.get(function.file.0)) {
            note(function.file, function.line);
        }
    }
    for frame in &profile.frames {
        note(frame.file, frame.line);
    }
    for part in &profile.parts {
        part.sites
            .visit(|_| true, |site, _| note(site.place.file, site.place.line));
    }
    (0..).map(PathId).zip(last_lines).collect()
}
