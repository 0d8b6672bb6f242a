//! The ways in which profiles come in: files, text, examples, links, reports and merges.

use super::profile::Arrival;
use super::steps::Action;
use super::{
    Baseline, Companions, Comparing, Effect, OpenProfile, Origin, RemoteFile, Stage, Topic,
    Workspace,
};
use crate::files::FileHandle;
use crate::view_state::ViewState;
use profscope_protocol::link::{self, Parameters};
use std::rc::Rc;

/// What the page has to open when it is loaded.
pub enum Start {
    /// The part of the address from `#` on, which may be empty.
    Link(String),
    Report {
        parameters: String,
        profile_count: usize,
    },
}

pub(super) fn name_of_sum(files: &[FileHandle]) -> String {
    let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    link::name_of_sum(&names)
}

impl Workspace {
    /// Adds a tab for a profile, and shows it if it is the first of its batch.
    pub(super) fn add(
        &mut self,
        file_name: String,
        path: String,
        origin: Origin,
    ) -> &mut OpenProfile {
        self.last_ids.profile += 1;
        let id = self.last_ids.profile;
        if self.batch_profiles().next().is_none() {
            self.steps.begin(Action::Single);
            self.show(id);
        }
        let name = self.distinct_name(id, &file_name, &path, origin.is_from_embedder());
        let arrival = Arrival {
            origin,
            file_name,
            path,
            link: None,
            batch: self.batch.number,
            is_pasted: false,
            must_stay_one: false,
            takes_text_as_source: false,
        };
        self.profiles.push_mut(OpenProfile::new(id, name, arrival))
    }

    /// A unique name for the tab of profile `id`. Tabs whose files have the same name are all named by their paths
    /// (`a/perf.data`, `b/perf.data`). If the paths are equal too, a number is added: `perf.data (2)`.
    fn distinct_name(
        &mut self,
        id: u32,
        file_name: &str,
        path: &str,
        is_from_embedder: bool,
    ) -> String {
        // The embedder hears these names in errors, so they must not depend on the user's files.
        let replaced_below = self.embedding.first_new_id().unwrap_or(0);
        let is_rival = |other: &OpenProfile| {
            other.id != id
                && (!is_from_embedder || other.is_from_embedder() && other.id >= replaced_below)
        };
        let mut name = file_name;
        for other in self
            .profiles
            .iter_mut()
            .filter(|other| is_rival(other) && other.arrival.file_name == file_name)
        {
            name = path;
            if other.name == other.arrival.file_name
                && other.arrival.path != path
                && other.is_from_embedder() == is_from_embedder
            {
                other.name.clone_from(&other.arrival.path);
            }
        }
        let is_free = |name: &String| {
            self.profiles
                .iter()
                .all(|other| !is_rival(other) || other.name != *name)
        };
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default()
    }

    /// One tab stands for all the files until they have been inspected.
    pub(super) fn open_files(&mut self, files: Vec<FileHandle>) {
        if self.is_folder_of_current(&files) {
            return self.add_companion_folder(files);
        }
        self.begin_batch();
        let files = self.without_plain_sources(files);
        if files.is_empty() {
            self.batch.failed = true;
            let advice = "To add source files, open a profile's Source view first.";
            return self.fail(
                Topic::Batch,
                format!("No profile is among these files. {advice}"),
            );
        }
        // Set the offer here: with several archives, each is planned separately, so no one plan sees all the profiles.
        self.batch.offered = true;
        let name = name_of_sum(&files);
        let path = match &files[..] {
            [only] => only.path.clone(),
            _ => name.clone(),
        };
        self.add(name, path, Origin::Given(files));
    }

    pub(super) fn refuse_in_report(&mut self) {
        self.overlays.messages.clear();
        self.fail(
            Topic::Batch,
            "This is a saved report, which shows only its own profile. Open others in Profscope itself. \
             Source files can be dropped on the Source view."
                .into(),
        );
    }

    pub(super) fn open_pasted(&mut self, file: FileHandle) {
        self.begin_batch();
        let profile = self.add(
            file.name.clone(),
            file.name.clone(),
            Origin::Given(vec![file]),
        );
        profile.arrival.is_pasted = true;
    }

    pub(super) fn merge(&mut self, ids: &[u32]) {
        let (mut files, mut is_pasted, mut companions) = (Vec::new(), false, Companions::default());
        for profile in ids.iter().filter_map(|id| self.get(*id)) {
            // A file that is part of two of the profiles, as after an earlier merge, counts once.
            for file in profile.arrival.origin.files() {
                if !files.contains(&file) {
                    files.push(file);
                }
            }
            is_pasted |= profile.arrival.is_pasted;
            companions
                .files
                .extend(companions.lacking(&profile.companions.files));
            companions.inlining = companions.inlining.or(profile.companions.inlining);
        }
        self.begin_batch();
        let name = name_of_sum(&files);
        let sum = self.add(name.clone(), name, Origin::Files(files));
        (sum.arrival.is_pasted, sum.companions) = (is_pasted, companions);
    }

    pub(super) fn open_example(&mut self, name: &str, baseline: Option<&str>) {
        self.begin_batch();
        let id = self.fetch_example(name);
        let baseline = baseline.map(|name| self.fetch_example(name));
        self.prepare(id, ViewState::default(), baseline);
    }

    pub(super) fn open_at_start(&mut self, start: Start) {
        match start {
            Start::Link(fragment) => self.start_steps(&fragment),
            Start::Report {
                parameters,
                profile_count,
            } => {
                self.effects.push(self.steps.set_fragment(""));
                self.open_report(&Parameters::parse(&parameters), profile_count);
            }
        }
    }

    fn open_report(&mut self, parameters: &Parameters, profile_count: usize) {
        for index in 0..profile_count {
            let name = parameters.get(link::NAME).unwrap_or("Saved report");
            let profile = self.add(name.into(), name.into(), Origin::Report(index));
            profile.take_view_of(parameters);
            profile.baseline = parameters.get(link::BASELINE_NAME).map(Baseline::in_report);
        }
    }

    pub(super) fn follow_link(&mut self, fragment: &str) {
        let parameters = Parameters::parse(fragment);
        let Some(path) = parameters.get("profile") else {
            return;
        };
        self.begin_batch();
        let must_stay_one = parameters.get("baseline").is_some() || parameters.is_copied();
        let id = self.fetch_link(path, must_stay_one);
        let baseline = parameters.get("baseline").map(|other| {
            if other == path {
                id
            } else {
                self.fetch_link(other, must_stay_one)
            }
        });
        self.show(id);
        self.prepare(id, ViewState::default(), baseline);
        if let Some(profile) = self.get_mut(id) {
            profile.take_view_of(&parameters);
        }
    }

    pub(super) fn prepare(&mut self, id: u32, view_state: ViewState, baseline: Option<u32>) {
        if let Some(profile) = self.get_mut(id) {
            profile.comparing = baseline.map(|baseline| Comparing::Wanted(Some(baseline)));
            (profile.view_state, profile.linked_view) = (Rc::new(view_state), None);
        }
    }

    fn fetch_example(&mut self, name: &str) -> u32 {
        self.fetch(name, RemoteFile::Example(name.into())).id
    }

    /// Adds a tab for a link and returns its id. The file is always fetched, because it may have changed since it was
    /// last opened. An older tab of the same link stays until the new one has been read.
    fn fetch_link(&mut self, path: &str, must_stay_one: bool) -> u32 {
        let profile = self.fetch(path, RemoteFile::Link(path.into()));
        profile.arrival.link = Some(path.into());
        profile.arrival.must_stay_one = must_stay_one;
        profile.id
    }

    /// A link's profile has been read, and takes the place of an older tab of that link.
    pub(super) fn replace_older_tab(&mut self, id: u32) {
        let Some(new) = self
            .profiles
            .iter()
            .position(|profile| profile.id == id && profile.arrival.link.is_some())
        else {
            return;
        };
        let is_older = |other: &OpenProfile| {
            other.id < id && other.arrival.link == self.profiles[new].arrival.link
        };
        let Some(old) = self.profiles.iter().position(is_older) else {
            return;
        };
        let old_id = self.profiles[old].id;
        if self.is_current(old_id) {
            // The user has gone back to the older tab while the link was loading, and keeps the view of that tab.
            let older = &self.profiles[old];
            let view_state = ViewState::clone(&older.view_state);
            let baseline = older
                .baseline
                .as_ref()
                .and_then(|baseline| self.newest_tab_of(baseline));
            self.prepare(id, view_state, baseline);
        }
        self.profiles.swap(old, new);
        for shown in self.shown.iter_mut().filter(|shown| **shown == old_id) {
            *shown = id;
        }
        self.close(old_id);
        self.steps.move_to_other_tab(old_id, id);
        // The file may have changed, so every profile that had the older tab as its baseline is compared again.
        for profile in &mut self.profiles {
            if profile
                .baseline
                .as_ref()
                .is_some_and(|baseline| baseline.id == Some(old_id))
            {
                profile.comparing = Some(Comparing::Wanted(Some(id)));
            }
        }
        self.name_after_file(id);
    }

    /// The id of the newest tab that holds this baseline. If the baseline's link has been followed again, the tab with
    /// `baseline.id` is about to be replaced by that newer one.
    fn newest_tab_of(&self, baseline: &Baseline) -> Option<u32> {
        let has_its_link = |profile: &&OpenProfile| {
            baseline.link.is_some() && profile.arrival.link == baseline.link
        };
        let ids = self
            .profiles
            .iter()
            .filter(has_its_link)
            .map(|profile| profile.id);
        ids.max().or(baseline.id)
    }

    /// Adds a tab that waits for its file.
    fn fetch(&mut self, name: &str, file: RemoteFile) -> &mut OpenProfile {
        let id = self
            .add(name.into(), name.into(), Origin::Given(Vec::new()))
            .id;
        self.effects.push(Effect::Fetch { profile: id, file });
        let profile = self.profiles.last_mut().expect("it was just added");
        profile.stage = Stage::Fetching;
        profile
    }

    pub(super) fn fetched(&mut self, id: u32, outcome: Result<FileHandle, String>) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        match outcome {
            Ok(file) => {
                profile.arrival.file_name = file.name.clone();
                profile.arrival.origin = Origin::Given(vec![file]);
                profile.stage = Stage::Queued;
                self.name_after_file(id);
            }
            Err(message) => self.give_up(id, message),
        }
    }

    pub(super) fn name_after_file(&mut self, id: u32) {
        let Some(profile) = self.get(id) else { return };
        let (file_name, path) = (
            profile.arrival.file_name.clone(),
            profile.arrival.path.clone(),
        );
        let name = self.distinct_name(id, &file_name, &path, profile.is_from_embedder());
        if let Some(profile) = self.get_mut(id) {
            profile.name = name;
        }
    }

    pub(super) fn give_up(&mut self, id: u32, message: String) {
        self.batch.failed = true;
        self.discard(id);
        self.fail(Topic::Batch, message);
    }
}
