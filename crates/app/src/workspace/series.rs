//! Which of the profiles that came together share a tab, as the runs of a series.

use super::opening::name_of_sum;
use super::profile::MOST_TABS_AT_ONCE;
use super::{Companions, Origin, Workspace};
use crate::files::{FileHandle, GivenFile};
use profscope_protocol::link::name_of_series;

/// Two profiles get a tab each, and the offer to compare them.
const FEWEST_RUNS: usize = 3;

/// The origin of each tab for these profiles, of which there is at least one.
pub(super) fn origins(profiles: Vec<GivenFile>, must_stay_one: bool) -> Vec<Origin> {
    let have_one_format = profiles.iter().all(|file| {
        // A damaged file has no format, and must not break up the series that it belongs to.
        let format = &file.inspection.format;
        format.is_empty()
            || profiles
                .iter()
                .map(|other| &other.inspection.format)
                .find(|other| !other.is_empty())
                == Some(format)
    });
    let known_count = profiles
        .iter()
        .filter(|file| !file.inspection.format.is_empty())
        .count();
    let files: Vec<_> = profiles.into_iter().map(|file| file.handle).collect();
    if let Some(groups) = two_groups(&files).filter(|_| have_one_format && !must_stay_one) {
        groups.map(Origin::Runs).into()
    } else if have_one_format && known_count >= FEWEST_RUNS {
        vec![Origin::Runs(files)]
    } else if must_stay_one || files.len() > MOST_TABS_AT_ONCE {
        vec![Origin::Files(files)]
    } else {
        files
            .into_iter()
            .map(|file| Origin::Files(vec![file]))
            .collect()
    }
}

/// The files of two folders with several in each, which are the repeated runs of a baseline and then those of a change.
fn two_groups(files: &[FileHandle]) -> Option<[Vec<FileHandle>; 2]> {
    let folder = |file: &FileHandle| {
        file.path
            .rsplit_once('/')
            .map(|(folder, _)| folder.to_lowercase())
    };
    let (first, second): (Vec<_>, Vec<_>) = files
        .iter()
        .cloned()
        .partition(|file| folder(file) == folder(&files[0]));
    if first.len() < 2
        || second.len() < 2
        || second.iter().any(|file| folder(file) != folder(&second[0]))
    {
        return None;
    }
    // By name, `after` and `new` would come first.
    let is_earlier = |group: &[FileHandle]| {
        let name = folder(&group[0]).unwrap_or_default();
        ["before", "base", "old"].iter().any(|word| {
            name.rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with(word))
        })
    };
    Some(if is_earlier(&second) && !is_earlier(&first) {
        [second, first]
    } else {
        [first, second]
    })
}

/// What a tab is called, and what tells it from others of that name.
pub(super) fn name_and_path(origin: &Origin) -> (String, String) {
    let files = origin.files();
    let name = match (origin, &files[..]) {
        (_, [only]) => return (only.name.clone(), only.path.clone()),
        (Origin::Runs(_), _) => {
            name_of_series(&Vec::from_iter(files.iter().map(|file| file.path.clone())))
        }
        _ => name_of_sum(&files),
    };
    (name.clone(), name)
}

impl Workspace {
    pub(super) fn add_with_companions(&mut self, origin: Origin, companions: &[FileHandle]) {
        let companions = Companions::nearest_last(companions, &origin.files()[0]);
        let (name, path) = name_and_path(&origin);
        self.add(name, path, origin).companions = companions;
    }

    /// Replaces a tab by one for each of its files.
    pub(super) fn separate(&mut self, id: u32) {
        let Some(tab) = self.get(id) else { return };
        let (files, companions) = (tab.arrival.origin.files(), tab.companions.files.clone());
        self.close(id);
        self.batch.offered = true;
        for file in files {
            self.add_with_companions(Origin::Files(vec![file]), &companions);
        }
    }
}
