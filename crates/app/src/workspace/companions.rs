//! Executables and the other files that explain a profile's addresses. The profile is read again with them, in the worker
//! that has it, which says how the ids have changed. So the view stays, and so does the profile if the reading fails.

use super::{Comparing, Effect, OpenProfile, Stage, Topic, WorkerId, Workspace};
use crate::files::{DroppedFile, FileHandle};
use crate::sources::is_plainly_source;
use profscope_protocol::{Inlining, ProfileInfo, Rejected, Renumbering};
use std::collections::HashMap;
use std::rc::Rc;

/// What a profile is read with, besides its own files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Companions {
    pub files: Vec<FileHandle>,
    /// `None` until the user chooses.
    pub inlining: Option<Inlining>,
}

impl Companions {
    /// What the worker calls each file when it says which it left out. Two files may have one path, as when a program
    /// is dropped again after a build. Each later one then starts with one more `/`, which changes no match by name.
    pub fn distinct_paths(&self) -> Vec<String> {
        let mut counts = HashMap::<&str, usize>::new();
        let mut paths = Vec::new();
        for file in &self.files {
            let earlier_count = counts.entry(&file.path).or_default();
            paths.push("/".repeat(*earlier_count) + &file.path);
            *earlier_count += 1;
        }
        paths
    }
}

/// What a profile was before it began to be read again.
pub(super) struct Earlier {
    pub companions: Companions,
    pub info: Rc<ProfileInfo>,
    pub refused: Vec<String>,
}

impl OpenProfile {
    /// The name only decides when it is read.
    pub(super) fn is_named_as_recording(&self) -> bool {
        self.arrival
            .file_name
            .split('.')
            .skip(1)
            .any(|ending| ending == "data")
    }

    /// Those of the files that it does not have yet.
    pub(super) fn lacking(&self, files: &[FileHandle]) -> Vec<FileHandle> {
        files
            .iter()
            .filter(|file| !self.companions.files.contains(file))
            .cloned()
            .collect()
    }

    pub(super) fn takes_companions(&self) -> bool {
        self.info().is_some_and(|info| info.companions.are_taken)
    }

    fn has_inlined_code(&self) -> bool {
        self.info()
            .is_some_and(|info| info.companions.inlining.is_some())
    }

    pub(super) fn reading_in(&self, worker: WorkerId) -> Effect {
        Effect::Read {
            worker,
            origin: self.arrival.origin.clone(),
            companions: self.companions.clone(),
        }
    }

    pub(super) fn wants_files(&self) -> bool {
        self.info()
            .is_some_and(|info| !info.companions.wanted.is_empty())
    }

    /// Goes back to the companions that it had, and gives the summary that it had with them.
    pub(super) fn give_up_new_companions(&mut self) -> Option<Rc<ProfileInfo>> {
        let Earlier {
            companions, info, ..
        } = self.earlier.take()?;
        self.companions = companions;
        Some(info)
    }
}

impl Workspace {
    /// What comes with a `perf.data` is mostly its binaries. It waits until that is known, and is then read only once.
    pub(super) fn awaits_companions(&self, profile: &OpenProfile) -> bool {
        let is_undecided = |other: &OpenProfile| {
            other.arrival.batch == profile.arrival.batch
                && other.is_loading()
                && !other.is_named_as_recording()
        };
        profile.is_named_as_recording() && self.profiles.iter().any(is_undecided)
    }

    /// Whether the current profile wants files, and these are the folder that it is from. If the profile has had files
    /// from a folder before, the user drops that again for the new profiles in it.
    pub(super) fn is_folder_of_current(&self, dropped: &[DroppedFile]) -> bool {
        let Some(profile) = self.current().filter(|profile| profile.wants_files()) else {
            return false;
        };
        let own = profile.arrival.origin.files();
        let is_own = |each: &DroppedFile| {
            own.iter()
                .any(|own| own.name == each.file.name && own.seems_same(&each.file))
        };
        !own.iter()
            .chain(&profile.companions.files)
            .any(FileHandle::is_from_folder)
            && dropped
                .iter()
                .any(|each| each.is_in_folder() && is_own(each))
    }

    /// None of its files is opened as a profile. Its source files are kept too.
    pub(super) fn add_companion_folder(&mut self, dropped: Vec<DroppedFile>) {
        self.begin_batch();
        let (sources, others): (Vec<_>, Vec<_>) = dropped
            .into_iter()
            .partition(|each| is_plainly_source(&each.file.name));
        self.add_sources(sources);
        let files: Vec<_> = others.into_iter().map(DroppedFile::into_handle).collect();
        if files.is_empty() {
            return;
        }
        for id in self.shown_runs(OpenProfile::takes_companions) {
            self.add_companions(id, files.clone());
        }
    }

    /// The ids of the current profile and of its baseline, as far as they pass the test. What gives only one of the
    /// two other names would show as a change.
    pub(super) fn shown_runs(&self, test: fn(&OpenProfile) -> bool) -> Vec<u32> {
        let current = self.current();
        let baseline = current.and_then(|profile| self.get(profile.baseline.as_ref()?.id?));
        let runs = current.into_iter().chain(baseline).filter(|run| test(run));
        runs.map(|run| run.id).collect()
    }

    pub(super) fn add_companions(&mut self, id: u32, files: Vec<FileHandle>) {
        self.read_with(id, |companions| companions.files.extend(files));
    }

    pub(super) fn set_inlining(&mut self, inlining: Inlining) {
        self.overlays.panel = None;
        for id in self.shown_runs(OpenProfile::has_inlined_code) {
            self.read_with(id, |companions| companions.inlining = Some(inlining));
        }
    }

    fn read_with(&mut self, id: u32, change: impl FnOnce(&mut Companions)) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        let Stage::Ready { worker, info } = &profile.stage else {
            return;
        };
        let worker = *worker;
        profile.earlier = Some(Earlier {
            companions: profile.companions.clone(),
            info: info.clone(),
            refused: profile.refused.clone(),
        });
        change(&mut profile.companions);
        profile.stage = Stage::Reading { worker, share: 0.0 };
        let effect = profile.reading_in(worker);
        self.effects.push(effect);
    }

    /// Gives whether the profile was being read with new companions. It is then as it was before.
    pub(super) fn restore(&mut self, id: u32, worker: WorkerId, message: &str) -> bool {
        let Some(profile) = self.get_mut(id) else {
            return false;
        };
        let Some(info) = profile.give_up_new_companions() else {
            return false;
        };
        profile.stage = Stage::Ready { worker, info };
        let text = format!(
            "{} could not be read again, and stays as it was. {message}",
            profile.name
        );
        self.fail(Topic::Profile(id), text);
        true
    }

    /// The profile has been read with new companions. Without a renumbering, that was in a new worker.
    pub(super) fn carry_on(
        &mut self,
        id: u32,
        earlier: &Earlier,
        renumbering: Option<Renumbering>,
        rejected: &[Rejected],
    ) {
        let renumbering = renumbering.unwrap_or_default();
        self.steps.renumber_views(id, &renumbering);
        for profile in &mut self.profiles {
            let baseline = profile.baseline.as_ref().map(|baseline| baseline.id);
            if profile.id == id {
                Rc::make_mut(&mut profile.view_state).renumber(&renumbering);
                // A link would open the file without them, under other ids.
                profile.arrival.link = None;
            } else if baseline == Some(Some(id)) {
                profile.view_state = Rc::new(profile.view_state.for_other_baseline());
            } else {
                continue;
            }
            profile.comparing = profile.comparing.take().or(baseline.map(Comparing::Wanted));
        }
        self.tell_what_was_used(id, Some(earlier), rejected);
    }
}
