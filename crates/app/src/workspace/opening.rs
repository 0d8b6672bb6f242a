//! The ways in which profiles come in: files, text, examples, links, reports and merges.

use super::steps::Action;
use super::{Baseline, Comparing, OpenProfile, Origin, Stage, Workspace, task};
use crate::host::{self, DroppedFile};
use crate::link::Parameters;
use crate::sources::is_plainly_source;
use crate::view_state::ViewState;
use gloo::utils::window;
use js_sys::Array;
use std::rc::Rc;
use web_sys::File;

/// More files than this are opened as one merged profile.
const MOST_TABS_AT_ONCE: usize = 12;

impl Workspace {
    /// The first of a batch is shown.
    pub(super) fn add(
        &mut self,
        file_name: String,
        path: String,
        origin: Origin,
    ) -> &mut OpenProfile {
        self.last_id += 1;
        if self.batch_profiles().next().is_none() {
            self.steps.begin(Action::Single);
            self.show(self.last_id);
        }
        let name = self.distinct_name(self.last_id, &file_name, &path);
        self.profiles.push_mut(OpenProfile {
            id: self.last_id,
            name,
            stage: Stage::Queued,
            view_state: Rc::default(),
            baseline: None,
            comparing: None,
            is_pasted: false,
            positions: Rc::default(),
            source_choices: Rc::default(),
            origin,
            file_name,
            path,
            remark: None,
            contents: None,
            summarised: Default::default(),
            link: None,
            batch: self.batch.number,
            revision: 0,
            deaths: 0,
            maybe_source: false,
        })
    }

    /// The name for the tab of profile `id`. Namesakes all go by their paths, and where those are alike too, by numbers.
    fn distinct_name(&mut self, id: u32, file_name: &str, path: &str) -> String {
        let mut name = file_name;
        for other in self
            .profiles
            .iter_mut()
            .filter(|other| other.id != id && other.file_name == file_name)
        {
            name = path;
            if other.name == other.file_name && other.path != path {
                other.name.clone_from(&other.path);
            }
        }
        let is_free = |name: &String| {
            self.profiles
                .iter()
                .all(|other| other.id == id || other.name != *name)
        };
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default()
    }

    fn add_merge(&mut self, files: Vec<File>) -> &mut OpenProfile {
        let name = name_of_merge(&files.iter().map(File::name).collect::<Vec<_>>());
        self.add(name.clone(), name, Origin::Files(files))
    }

    pub(super) fn open_files(&mut self, files: Vec<DroppedFile>) {
        self.begin_batch();
        self.batch.is_folder = files.iter().any(DroppedFile::is_in_folder);
        let is_many = files.len() > MOST_TABS_AT_ONCE;
        let is_source = |each: &DroppedFile| {
            (is_many || each.is_in_folder()) && is_plainly_source(&each.file.name())
        };
        let (sources, files): (Vec<_>, Vec<_>) = files.into_iter().partition(is_source);
        if files.is_empty() {
            self.batch.failed = true;
            let advice = "To add source files, open a profile's Source view first.";
            return self.fail(format!("No profile is among these files. {advice}"));
        }
        self.add_sources(sources);
        if files.len() > MOST_TABS_AT_ONCE {
            self.add_merge(files.into_iter().map(|each| each.file).collect());
            return;
        }
        self.batch.offered = true;
        for DroppedFile { file, path } in files {
            self.add(file.name(), path, Origin::Files(vec![file]));
        }
    }

    pub(super) fn open_text(&mut self, text: &str) {
        let Ok(file) = File::new_with_str_sequence(&Array::of1(&text.into()), "Pasted text") else {
            return;
        };
        self.begin_batch();
        self.add(file.name(), file.name(), Origin::Files(vec![file]))
            .is_pasted = true;
    }

    pub(super) fn merge(&mut self, ids: &[u32]) {
        let (mut files, mut is_pasted) = (Vec::new(), false);
        for profile in ids.iter().filter_map(|id| self.get(*id)) {
            // A file that is in two of them, as after an earlier merge, counts once.
            files.extend(
                profile
                    .origin
                    .files()
                    .into_iter()
                    .filter(|file| !files.contains(file))
                    .collect::<Vec<_>>(),
            );
            is_pasted |= profile.is_pasted;
        }
        self.begin_batch();
        self.add_merge(files).is_pasted = is_pasted;
    }

    pub(super) fn open_example(&mut self, name: &str, baseline: Option<&str>) {
        self.begin_batch();
        let id = self.fetch_example(name);
        let baseline = baseline.map(|name| self.fetch_example(name));
        self.prepare(id, ViewState::default(), baseline);
    }

    pub(super) fn open_at_start(&mut self) {
        let Some(report) = host::report() else {
            return self.follow_link();
        };
        let parameters = Parameters::parse(&report.view_state);
        for bytes in report.profiles {
            let name = parameters.get("name").unwrap_or("Saved report");
            let profile = self.add(name.into(), name.into(), Origin::Report(bytes));
            profile.view_state = Rc::new(parameters.view_state());
            profile.baseline = parameters.get("baseline-name").map(|name| Baseline {
                id: None,
                name: name.into(),
                link: None,
            });
        }
    }

    pub(super) fn follow_link(&mut self) {
        let parameters = Parameters::parse(&window().location().hash().unwrap_or_default());
        let Some(path) = parameters.get("profile") else {
            return;
        };
        self.begin_batch();
        let id = self.fetch_link(path);
        let baseline = parameters.get("baseline").map(|other| {
            if other == path {
                id
            } else {
                self.fetch_link(other)
            }
        });
        self.show(id);
        self.prepare(id, parameters.view_state(), baseline);
    }

    fn prepare(&mut self, id: u32, view_state: ViewState, baseline: Option<u32>) {
        if let Some(profile) = self.get_mut(id) {
            profile.comparing = baseline.map(|baseline| Comparing::Wanted(Some(baseline)));
            profile.view_state = Rc::new(view_state);
        }
    }

    fn fetch_example(&mut self, name: &str) -> u32 {
        let (id, name) = (
            self.add(name.into(), name.into(), Origin::Files(Vec::new()))
                .id,
            name.to_owned(),
        );
        self.fetch(id, async move { host::example(&name).await });
        id
    }

    /// The file may have changed since it was last opened, so it is always fetched. An older tab of it stays until then.
    fn fetch_link(&mut self, path: &str) -> u32 {
        let profile = self.add(path.into(), path.into(), Origin::Files(Vec::new()));
        profile.link = Some(path.into());
        let (id, path) = (profile.id, path.to_owned());
        self.fetch(id, async move { host::fetch_profile(&path).await });
        id
    }

    /// A link's profile has been read, and takes the place of an older tab of that link.
    pub(super) fn replace_older_tab(&mut self, id: u32) {
        let Some(new) = self
            .profiles
            .iter()
            .position(|profile| profile.id == id && profile.link.is_some())
        else {
            return;
        };
        let is_older = |other: &OpenProfile| other.id < id && other.link == self.profiles[new].link;
        let Some(old) = self.profiles.iter().position(is_older) else {
            return;
        };
        let (old_id, is_unchanged) = (
            self.profiles[old].id,
            self.profiles[old].contents == self.profiles[new].contents,
        );
        self.profiles.swap(old, new);
        for shown in self.shown.iter_mut().filter(|shown| **shown == old_id) {
            *shown = id;
        }
        self.close(old_id);
        // Views name functions by their numbers, which mean other functions in a file that has changed.
        if is_unchanged {
            self.steps.renumber(old_id, id);
        }
        for profile in &mut self.profiles {
            let Some(baseline) = profile
                .baseline
                .as_mut()
                .filter(|baseline| baseline.id == Some(old_id))
            else {
                continue;
            };
            if is_unchanged {
                baseline.id = Some(id);
            } else {
                profile.comparing = Some(Comparing::Wanted(Some(id)));
                profile.view_state = Rc::new(profile.view_state.for_other_baseline());
            }
        }
        self.name_after_file(id);
    }

    fn fetch(&mut self, id: u32, file: impl Future<Output = Result<File, String>> + 'static) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        profile.stage = Stage::Fetching;
        self.spawn(Box::pin(async move {
            let file = file.await;
            task(move |workspace| match file {
                _ if workspace.get(id).is_none() => {}
                Ok(file) => workspace.fetched(id, file),
                Err(message) => workspace.give_up(id, message),
            })
        }));
    }

    fn fetched(&mut self, id: u32, file: File) {
        if let Some(profile) = self.get_mut(id) {
            profile.file_name = file.name();
            (profile.origin, profile.stage) = (Origin::Files(vec![file]), Stage::Queued);
        }
        self.name_after_file(id);
    }

    pub(super) fn name_after_file(&mut self, id: u32) {
        let Some(OpenProfile {
            file_name, path, ..
        }) = self.get(id)
        else {
            return;
        };
        let name = self.distinct_name(id, &file_name.clone(), &path.clone());
        if let Some(profile) = self.get_mut(id) {
            profile.name = name;
        }
    }

    pub(super) fn give_up(&mut self, id: u32, message: String) {
        self.batch.failed = true;
        self.discard(id);
        self.fail(message);
    }
}

pub(super) fn name_of_merge(names: &[String]) -> String {
    match names {
        [first, rest @ ..] if !rest.is_empty() => format!("{first} + {} more", rest.len()),
        _ => names.concat(),
    }
}
