//! Executables and the other files that explain a profile's addresses. The profile is read again with them, in the worker
//! that has it, which says how the ids have changed. So the view stays, and so does the profile if the reading fails.

use super::{Comparing, Effect, OpenProfile, Stage, WorkerId, Workspace};
use crate::files::{DroppedFile, FileHandle};
use crate::sources::is_plainly_source;
use crate::text::counted;
use profscope_protocol::{FailureKind, Inlining, Rejected, Renumbering, Summary};
use std::rc::Rc;

/// Of more files than this, most are there by chance, and those without a use are not named.
const MOST_EXPLAINED: usize = 6;

/// What a profile is read with, besides its own files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Companions {
    pub files: Vec<FileHandle>,
    /// `None` until the user chooses.
    pub inlining: Option<Inlining>,
}

/// What a profile was before it began to be read again.
pub(super) struct Earlier {
    companions: Companions,
    summary: Rc<Summary>,
    refused: Vec<String>,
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
        self.summary()
            .is_some_and(|summary| summary.companions.are_taken)
    }

    pub(super) fn reading_in(&self, worker: WorkerId) -> Effect {
        Effect::Read {
            worker,
            origin: self.arrival.origin.clone(),
            companions: self.companions.clone(),
        }
    }

    pub(super) fn wants_files(&self) -> bool {
        self.summary()
            .is_some_and(|summary| !summary.companions.wanted.is_empty())
    }

    /// Goes back to the companions that it had, and gives the summary that it had with them.
    pub(super) fn give_up_new_companions(&mut self) -> Option<Rc<Summary>> {
        let Earlier {
            companions,
            summary,
            ..
        } = self.earlier.take()?;
        self.companions = companions;
        Some(summary)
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
        if let Some(id) = self
            .current()
            .map(|profile| profile.id)
            .filter(|_| !others.is_empty())
        {
            self.add_companions(
                id,
                others.into_iter().map(DroppedFile::into_handle).collect(),
            );
        }
    }

    pub(super) fn add_companions(&mut self, id: u32, files: Vec<FileHandle>) {
        self.read_with(id, |companions| companions.files.extend(files));
    }

    pub(super) fn set_inlining(&mut self, inlining: Inlining) {
        self.overlays.panel = None;
        if let Some(id) = self.current().map(|profile| profile.id) {
            self.read_with(id, |companions| companions.inlining = Some(inlining));
        }
    }

    fn read_with(&mut self, id: u32, change: impl FnOnce(&mut Companions)) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        let Stage::Ready { worker, summary } = &profile.stage else {
            return;
        };
        let worker = *worker;
        profile.earlier = Some(Earlier {
            companions: profile.companions.clone(),
            summary: summary.clone(),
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
        let Some(summary) = profile.give_up_new_companions() else {
            return false;
        };
        profile.stage = Stage::Ready { worker, summary };
        let text = format!(
            "{} could not be read again, and stays as it was. {message}",
            profile.name
        );
        self.fail(text);
        true
    }

    /// The profile has been read with new companions. Without a renumbering, that was in a new worker.
    pub(super) fn carry_on(
        &mut self,
        id: u32,
        earlier: &Earlier,
        renumbering: Option<Renumbering>,
        rejected: Vec<Rejected>,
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

    pub(super) fn tell_what_was_used(
        &mut self,
        id: u32,
        earlier: Option<&Earlier>,
        mut rejected: Vec<Rejected>,
    ) {
        let Some(profile) = self.get(id) else { return };
        let new = &profile.companions.files
            [earlier.map_or(0, |earlier| earlier.companions.files.len())..];
        let matches = profile
            .summary()
            .and_then(|summary| summary.companions.matches.clone());
        let matches = matches.filter(|matches| {
            earlier
                .is_none_or(|earlier| earlier.summary.companions.matches.as_ref() != Some(matches))
        });
        let count = new.len();
        rejected.retain(|Rejected { name, failure }| {
            match new.iter().find(|new| new.path == *name) {
                Some(new) => {
                    failure.kind != FailureKind::NeedsProfile
                        || count <= MOST_EXPLAINED && !new.is_from_folder()
                }
                // An earlier file that is no longer matched, as when it was built again, must not go without a word.
                None => {
                    failure.kind != FailureKind::NeedsProfile
                        && earlier.is_none_or(|earlier| !earlier.refused.contains(name))
                }
            }
        });
        for Rejected { name, failure } in rejected.iter().take(MOST_EXPLAINED) {
            self.fail(format!("{name} was left out. {}", failure.message));
        }
        match matches {
            Some(matches) => self.tell(matches),
            None if earlier.is_some() && count > 0 && rejected.is_empty() => self.tell(format!(
                "Nothing new for this profile is among the {} added.",
                counted(count, "file")
            )),
            None => {}
        }
    }
}
