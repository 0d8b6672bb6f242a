//! Which of the profiles that came together share a tab, as the runs of a series.

use super::opening::name_of_sum;
use super::profile::MOST_TABS_AT_ONCE;
use super::{Companions, Origin, Workspace};
use crate::files::{FileHandle, GivenFile};
use profscope_plan::commonest_format;
use profscope_protocol::link::name_of_series;

/// The origin of each tab for these profiles, of which there is at least one.
pub(super) fn origins(mut profiles: Vec<GivenFile>, must_stay_one: bool) -> Vec<Origin> {
    let handles =
        |profiles: Vec<GivenFile>| Vec::from_iter(profiles.into_iter().map(|file| file.handle));
    let Some(format) = commonest_format(&profiles).map(String::from) else {
        return without_series(handles(profiles), must_stay_one);
    };
    // A damaged file has no format, and is named by the series that it belongs to.
    let is_stray =
        |file: &mut GivenFile| !must_stay_one && !["", &format].contains(&&*file.inspection.format);
    let strays = handles(profiles.extract_if(.., is_stray).collect());
    let runs = handles(profiles);
    let mut origins = match two_groups(&runs).filter(|_| !must_stay_one) {
        Some(groups) => groups.map(Origin::Runs).into(),
        None => vec![Origin::Runs(runs)],
    };
    origins.extend(without_series(strays, false));
    origins
}

fn without_series(files: Vec<FileHandle>, must_stay_one: bool) -> Vec<Origin> {
    if must_stay_one || files.len() > MOST_TABS_AT_ONCE {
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
