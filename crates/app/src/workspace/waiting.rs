//! Files that are of no use without another, which may come in a later drop: a `gmon.out` waits for its executable, and
//! a companion for its profile.

use super::batch::Stray;
use super::{OpenProfile, Topic, Workspace};
use crate::files::{FileHandle, GivenFile};
use profscope_plan::Content;

/// The most companions to ask for a profile for. Further messages would only repeat the request.
const MOST_REQUESTS: usize = 3;

/// Waiting files of one kind from one batch. Files of that kind from a later batch replace them.
#[derive(Default)]
struct Group {
    files: Vec<GivenFile>,
    batch: u32,
}

impl Group {
    fn add(&mut self, files: Vec<GivenFile>, batch: u32) {
        if !files.is_empty() && self.batch != batch {
            *self = Self {
                files: Vec::new(),
                batch,
            };
        }
        for file in files {
            if !self.files.contains(&file) {
                self.files.push(file);
            }
        }
    }
}

#[derive(Default, PartialEq)]
enum CompanionState {
    /// It is not yet known whether a profile has a use for the companions.
    #[default]
    New,
    /// No open profile takes the companions, and the user has been asked for one that does.
    Asking,
    /// A profile has taken the companions. They are kept only for a `gmon.out` that may still come.
    Taken,
}

#[derive(Default)]
pub struct Waiting {
    /// Profiles that need an executable. They stay here until they have been opened, because the first executable that
    /// the user gives may be the wrong one.
    profiles: Group,
    companions: Group,
    companion_state: CompanionState,
    /// The companions for which the user has already been asked to give a profile, so as not to ask twice.
    asked_for: Vec<FileHandle>,
}

fn has(files: &[GivenFile], content: Content) -> bool {
    files.iter().any(|file| file.inspection.content == content)
}

impl Waiting {
    /// The waiting files that are to be planned together with these new ones. `may_serve_old_profile` is false where
    /// new executables are more likely meant for the profile that is shown.
    pub fn partners_of(&self, new: &[GivenFile], may_serve_old_profile: bool) -> Vec<GivenFile> {
        let has_executable = has(new, Content::Executable);
        let needs_executable = has(new, Content::ProfileNeedingExecutable);
        let has_profile = needs_executable || has(new, Content::Profile);
        if has_profile && self.companion_state != CompanionState::Taken
            || needs_executable && !has_executable
        {
            self.companions.files.clone()
        } else if !has_profile && has_executable && may_serve_old_profile {
            self.profiles.files.clone()
        } else {
            Vec::new()
        }
    }

    /// Notes those of the planned files that may have to wait.
    pub fn note(&mut self, files: &[GivenFile], batch: u32) {
        let of = |contents: &[Content]| -> Vec<_> {
            let is_meant = |file: &&GivenFile| contents.contains(&file.inspection.content);
            files.iter().filter(is_meant).cloned().collect()
        };
        let (profiles, companions) = (
            of(&[Content::ProfileNeedingExecutable]),
            of(&[Content::Executable, Content::Companion]),
        );
        if !companions.is_empty() {
            self.companion_state = if profiles.is_empty() {
                CompanionState::New
            } else {
                CompanionState::Taken
            };
        }
        self.profiles.add(profiles, batch);
        self.companions.add(companions, batch);
    }

    pub fn has_profile_of(&self, batch: u32) -> bool {
        self.profiles.batch == batch && !self.profiles.files.is_empty()
    }

    pub fn note_opened(&mut self, files: &[FileHandle]) {
        self.profiles
            .files
            .retain(|file| !files.contains(&file.handle));
    }
}

impl Workspace {
    /// Gives new companions to the profiles that came with them. If no profile did, they go to the profiles on screen.
    pub(super) fn settle_waiting_companions(&mut self) {
        let Group { files, batch } = &self.waiting.companions;
        if files.is_empty()
            || self.waiting.companion_state != CompanionState::New
            || *batch != self.batch.number
        {
            return;
        }
        let files = files.clone();
        let came_alone = self.batch_profiles().next().is_none();
        let takers = if came_alone {
            self.shown_runs(OpenProfile::takes_companions)
        } else {
            let takers = self.batch_profiles().filter(|each| each.takes_companions());
            takers.map(|profile| profile.id).collect()
        };
        if takers.is_empty() {
            return self.ask_for_profile(&files);
        }
        self.waiting.companion_state = CompanionState::Taken;
        self.batch.failed = false;
        if came_alone && self.batch.is_folder {
            self.batch.strays.clear();
        }
        let handles: Vec<_> = files.into_iter().map(|file| file.handle).collect();
        for id in takers {
            let is_linked = self
                .get(id)
                .is_some_and(|profile| profile.arrival.link.is_some());
            if came_alone {
                self.add_companions(id, &handles);
            } else if !is_linked {
                // A linked archive brings all that it needs, and the link's other archive is another run.
                self.add_companions_of_batch(id, &handles);
            }
        }
    }

    fn ask_for_profile(&mut self, companions: &[GivenFile]) {
        self.batch.failed = true;
        if self.batch.is_folder {
            // Programs that merely lie in a folder are reported as strays, without asking for their profiles.
            self.batch.strays.extend(companions.iter().map(Stray::new));
            self.waiting.companions = Group::default();
            return;
        }
        self.waiting.companion_state = CompanionState::Asking;
        let has_asked = |file: &&GivenFile| self.waiting.asked_for.contains(&file.handle);
        let requests: Vec<_> = companions
            .iter()
            .filter(|file| !has_asked(file))
            .map(Stray::new)
            .collect();
        self.waiting.asked_for = companions.iter().map(|file| file.handle.clone()).collect();
        for request in requests.into_iter().take(MOST_REQUESTS) {
            self.fail(Topic::Batch, request.message);
        }
    }
}
