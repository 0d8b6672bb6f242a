//! Companions are executables and the other files that explain a profile's addresses. When some are added, the
//! profile's worker names the addresses again. The view stays valid, because it refers to functions by key. If the
//! naming fails, the profile stays as it was.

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
    /// The companions of one plan, for one of its profiles. Of two files with one name the later is taken, so those
    /// that lie nearest to the profile come last: `old/app` for `old/perf.data`, and `new/app` for `new/perf.data`.
    pub(super) fn nearest_last(files: &[FileHandle], profile: &FileHandle) -> Self {
        let shared_folders = |file: &FileHandle| {
            let steps = file.path.split('/').zip(profile.path.split('/'));
            steps.take_while(|(own, other)| own == other).count()
        };
        let mut files = files.to_vec();
        files.sort_by_key(shared_folders);
        Self {
            files,
            inlining: None,
        }
    }

    /// Returns the members of `files` that are not yet among the companions.
    pub fn lacking(&self, files: &[FileHandle]) -> Vec<FileHandle> {
        let lacking = files.iter().filter(|file| !self.files.contains(file));
        lacking.cloned().collect()
    }

    /// A unique path for each file, by which the worker reports the files that it left out. Two files may have the same
    /// path, as when a program is dropped again after a build. Each repeat gets one more leading `/` (`app`, `/app`,
    /// `//app`), which does not affect matching by name.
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
    /// The companions come from the other profile of a comparison, so the user is not told if some do not fit.
    Comparison,
    /// The companions came in the same drop as the profile, which had others already. The user is not told either.
    Neighbour,
}

/// A profile's state before it got new companions, kept to report what changed or to undo a failed naming.
pub(super) struct Earlier {
    pub companions: Companions,
    pub info: Rc<ProfileInfo>,
    pub unused: Vec<String>,
    pub cause: Cause,
}

impl OpenProfile {
    /// The companions that the profile has made use of.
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

    /// Restores the earlier companions and returns the earlier `ProfileInfo`. `None` if no naming was under way.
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
    /// Whether the drop is the folder that the current profile came from, given to supply the files that the profile
    /// wants. If the profile already has files from a folder, the answer is no: the user is then dropping the folder
    /// again to open the new profiles in it.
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

    /// Adds a folder's files as companions and source files. None of them is opened as a profile.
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

    /// The ids of the current profile and its baseline, if they pass `test`. Changes to naming must apply to both runs,
    /// or a function that is named differently in one would show as a change in cost.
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

    /// [`Self::add_companions`] for files that came in one drop with the profile. The companions from the profile's own
    /// folder or archive stay the last, so they win over namesakes from another.
    pub(super) fn add_companions_of_batch(&mut self, id: u32, files: &[FileHandle]) {
        let Some(mut companions) = self.get(id).map(|profile| profile.companions.clone()) else {
            return;
        };
        let cause = if companions.files.is_empty() {
            Cause::User
        } else {
            Cause::Neighbour
        };
        companions.files.splice(0..0, companions.lacking(files));
        self.name_again(id, companions, cause);
    }

    /// Before two profiles are compared, each gets the companions that the other uses, and the same choice of inlining.
    /// Otherwise a function that has a name in only one run would show as a change. Returns whether either profile has
    /// to be named again first.
    pub(super) fn share_companions(&mut self, id: u32, baseline: u32) -> bool {
        let (Some(own), Some(other)) = (self.get(id), self.get(baseline)) else {
            return false;
        };
        let inlining = own.companions.inlining.or(other.companions.inlining);
        let shared = |taker: &OpenProfile, giver: &OpenProfile| {
            let mut companions = taker.companions.clone();
            // If the taker has a file of the same name, that is most likely the right build for its run.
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

    /// Has the profile's worker name the addresses with these companions. Returns false, and does nothing, if the
    /// profile is not ready or the companions are unchanged.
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

    /// Undoes a failed naming with new companions, and tells the user. Returns false if no naming was under way.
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

    /// Finishes a naming with new companions. A profile that uses this one as its baseline still holds a copy with the
    /// old names, so it is compared again.
    pub(super) fn took_companions(
        &mut self,
        id: u32,
        earlier: &Earlier,
        unused: &[UnusedCompanion],
    ) {
        for profile in &mut self.profiles {
            if profile.id == id {
                // A link would open the file without these companions, and so without the functions that it names.
                profile.arrival.link = None;
            }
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
