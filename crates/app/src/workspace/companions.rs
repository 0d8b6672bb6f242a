//! Executables and the other files that explain a profile's addresses. The profile's worker names the addresses anew
//! with them. The view stays, since it names functions by key, and so does the profile if the naming fails.

use super::{Comparing, Effect, OpenProfile, Stage, Topic, WorkerId, Workspace};
use crate::files::FileHandle;
use profscope_plan::has_source_name;
use profscope_protocol::{Inlining, ProfileInfo, UnusedCompanion};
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
    /// Those of the files that are not among these yet.
    pub fn lacking(&self, files: &[FileHandle]) -> Vec<FileHandle> {
        let lacking = files.iter().filter(|file| !self.files.contains(file));
        lacking.cloned().collect()
    }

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

/// Why a profile gets other companions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    User,
    /// They are those of the profile that it is compared with, so it is no news if some do not fit.
    Comparison,
}

/// What a profile was before it was given other companions.
pub(super) struct Earlier {
    pub companions: Companions,
    pub info: Rc<ProfileInfo>,
    pub unused: Vec<String>,
    pub cause: Cause,
}

impl OpenProfile {
    /// The companions that it has made use of.
    fn used_companions(&self) -> impl Iterator<Item = &FileHandle> {
        let files = self
            .companions
            .files
            .iter()
            .zip(self.companions.distinct_paths());
        files
            .filter(|(_, path)| !self.unused.contains(path))
            .map(|(file, _)| file)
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

    /// Goes back to the companions that it had, and gives the information that it had with them.
    pub(super) fn give_up_new_companions(&mut self) -> Option<Rc<ProfileInfo>> {
        let Earlier {
            companions,
            info,
            cause,
            ..
        } = self.earlier.take()?;
        self.has_failed_to_share |= cause == Cause::Comparison;
        self.companions = companions;
        Some(info)
    }
}

impl Workspace {
    /// Whether the current profile wants files, and these are the folder that it is from. If the profile has had files
    /// from a folder before, the user drops that again for the new profiles in it.
    pub(super) fn is_folder_of_current(&self, dropped: &[FileHandle]) -> bool {
        let Some(profile) = self.current().filter(|profile| profile.wants_files()) else {
            return false;
        };
        let own = profile.arrival.origin.files();
        let is_own = |each: &FileHandle| {
            own.iter()
                .any(|own| own.name == each.name && own.seems_same(each))
        };
        !own.iter()
            .chain(&profile.companions.files)
            .any(FileHandle::is_from_folder)
            && dropped
                .iter()
                .any(|each| each.is_from_folder() && is_own(each))
    }

    /// None of its files is opened as a profile. Its source files are kept too.
    pub(super) fn add_companion_folder(&mut self, dropped: Vec<FileHandle>) {
        self.begin_batch();
        let (sources, others): (Vec<_>, Vec<_>) = dropped
            .into_iter()
            .partition(|each| has_source_name(&each.name));
        self.add_sources(sources);
        for id in self.shown_runs(OpenProfile::takes_companions) {
            self.add_companions(id, &others);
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

    /// Gives a profile those of the files that it does not have yet.
    pub(super) fn add_companions(&mut self, id: u32, files: &[FileHandle]) {
        let Some(mut companions) = self.get(id).map(|profile| profile.companions.clone()) else {
            return;
        };
        companions.files.extend(companions.lacking(files));
        self.name_again(id, companions, Cause::User);
    }

    /// Before two profiles are compared, each gets the files that have named the other, and the same choice of
    /// inlining. Else a function that has a name on only one side would show as a change. Gives whether either
    /// profile has to be named again first.
    pub(super) fn share_companions(&mut self, id: u32, baseline: u32) -> bool {
        let (Some(own), Some(other)) = (self.get(id), self.get(baseline)) else {
            return false;
        };
        let inlining = own.companions.inlining.or(other.companions.inlining);
        let shared = |taker: &OpenProfile, giver: &OpenProfile| {
            let mut companions = taker.companions.clone();
            // A file of the same name is most likely the build of that run.
            let has_namesake = |file: &FileHandle| {
                taker
                    .companions
                    .files
                    .iter()
                    .any(|own| own.name == file.name)
            };
            let lacking = giver.used_companions().filter(|file| !has_namesake(file));
            companions.files.extend(lacking.cloned());
            companions.inlining = inlining;
            (taker.takes_companions() && giver.takes_companions() && !taker.has_failed_to_share)
                .then_some((taker.id, companions))
        };
        let mut has_begun = false;
        for (id, companions) in [shared(own, other), shared(other, own)]
            .into_iter()
            .flatten()
        {
            has_begun |= self.name_again(id, companions, Cause::Comparison);
        }
        has_begun
    }

    pub(super) fn set_inlining(&mut self, inlining: Inlining) {
        self.overlays.panel = None;
        for id in self.shown_runs(OpenProfile::has_inlined_code) {
            let files = self.get(id).map(|profile| profile.companions.files.clone());
            let companions = Companions {
                files: files.unwrap_or_default(),
                inlining: Some(inlining),
            };
            self.name_again(id, companions, Cause::User);
        }
    }

    /// Gives whether the profile's worker has been set to work, which it is only if the companions are others.
    fn name_again(&mut self, id: u32, companions: Companions, cause: Cause) -> bool {
        let Some(profile) = self
            .get_mut(id)
            .filter(|profile| profile.companions != companions)
        else {
            return false;
        };
        let Stage::Ready { worker, info } = &profile.stage else {
            return false;
        };
        let worker = *worker;
        profile.earlier = Some(Earlier {
            info: info.clone(),
            companions: std::mem::replace(&mut profile.companions, companions),
            unused: profile.unused.clone(),
            cause,
        });
        profile.stage = Stage::Reading { worker, share: 0.0 };
        let effect = profile.reading_in(worker);
        self.effects.push(effect);
        true
    }

    /// Gives whether the profile was being given new companions. It is then as it was before.
    pub(super) fn restore(&mut self, id: u32, worker: WorkerId, message: &str) -> bool {
        let Some(profile) = self.get_mut(id) else {
            return false;
        };
        let Some(info) = profile.give_up_new_companions() else {
            return false;
        };
        profile.stage = Stage::Ready { worker, info };
        let text = format!(
            "{} could not be named again, and stays as it was. {message}",
            profile.name
        );
        self.fail(Topic::Profile(id), text);
        true
    }

    /// The profile has new names. Whatever it is the baseline of still has the old ones, and is compared again.
    pub(super) fn took_companions(
        &mut self,
        id: u32,
        earlier: &Earlier,
        unused: &[UnusedCompanion],
    ) {
        for profile in &mut self.profiles {
            if profile
                .baseline
                .as_ref()
                .is_some_and(|baseline| baseline.id == Some(id))
            {
                profile.comparing.get_or_insert(Comparing::Wanted(Some(id)));
            }
        }
        self.tell_what_was_used(id, Some(earlier), unused);
    }
}
