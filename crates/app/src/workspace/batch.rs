//! The files that came last, and what is left to settle once each of them has been looked at.

use super::{OpenProfile, Origin, Topic, Workspace};
use crate::files::FileHandle;
use crate::text::counted;

const MOST_STRAYS_NAMED: usize = 6;

#[derive(Default)]
pub struct Batch {
    pub number: u32,
    /// Whether a file could not be opened, until the user has moved on.
    pub failed: bool,
    /// Whether to offer comparing or merging them.
    pub offered: bool,
    /// Nobody chose these files one by one, so it is no fault that some are no profiles.
    pub is_folder: bool,
    pub strays: Vec<Stray>,
    /// Texts that are no profiles and have the names of source files, each with what to say if no profile wants it.
    pub loose_sources: Vec<(FileHandle, Stray)>,
}

/// A file that is no profile and does not look like one.
pub struct Stray {
    pub name: String,
    pub message: String,
}

/// A `gmon.out` that waits for its executable, or a companion that waits for its profile.
pub struct UnpairedFile {
    file: FileHandle,
    batch: u32,
    /// What to tell the user, until that is done.
    request: Option<String>,
    /// A profile has taken it as a companion. A `gmon.out` may still come for it.
    is_taken: bool,
}

#[derive(Default)]
pub struct UnpairedFiles {
    gmons: Vec<UnpairedFile>,
    companions: Vec<UnpairedFile>,
}

/// What can be done with the profiles that came together.
pub struct Offer {
    /// Offered where exactly two profiles came.
    pub pair: Option<Pair>,
    /// Those that can be merged: none, or at least two.
    pub family: Vec<u32>,
    /// Whether those name the same program.
    pub is_one_program: bool,
}

/// Two profiles to compare.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    pub before: u32,
    pub after: u32,
}

/// Files that come take the place of those that waited from an earlier batch. One request stands for all of them.
fn wait(unpaired: &mut Vec<UnpairedFile>, files: Vec<FileHandle>, batch: u32, request: String) {
    unpaired.retain(|other| other.batch == batch);
    let mut request = Some(request);
    unpaired.extend(files.into_iter().map(|file| UnpairedFile {
        file,
        batch,
        request: request.take(),
        is_taken: false,
    }));
}

impl Workspace {
    pub(super) fn begin_batch(&mut self) {
        self.batch = Batch {
            number: self.batch.number + 1,
            ..Batch::default()
        };
        self.overlays.messages.clear();
        self.overlays.panel = None;
    }

    pub(super) fn batch_profiles(&self) -> impl Iterator<Item = &OpenProfile> {
        self.profiles
            .iter()
            .filter(|profile| profile.arrival.batch == self.batch.number)
    }

    pub(super) fn last_open_failed(&self) -> bool {
        self.batch.failed && self.batch_profiles().next().is_none()
    }

    pub fn offer(&self) -> Option<Offer> {
        if !self.batch.offered {
            return None;
        }
        let infos: Option<Vec<_>> = self
            .batch_profiles()
            .map(|profile| Some((profile.id, profile.info()?)))
            .collect();
        let infos = infos?;
        let members = |family: &str| {
            infos
                .iter()
                .filter(|(_, info)| info.family.as_deref() == Some(family))
                .collect::<Vec<_>>()
        };
        let families = infos
            .iter()
            .filter_map(|(_, info)| info.family.as_deref().map(members));
        let family = families
            .filter(|members| members.len() > 1)
            .max_by_key(Vec::len)
            .unwrap_or_default();
        let pair = if let [(before, _), (after, _)] = infos[..] {
            Some(Pair { before, after })
        } else {
            None
        };
        (pair.is_some() || !family.is_empty()).then(|| Offer {
            pair,
            is_one_program: family.iter().any(|(_, info)| info.names_program),
            family: family.iter().map(|(id, _)| *id).collect(),
        })
    }

    pub(super) fn wait_for_executable(&mut self, gmon: FileHandle, request: String) {
        wait(
            &mut self.unpaired.gmons,
            vec![gmon],
            self.batch.number,
            request,
        );
        self.batch.failed = true;
    }

    pub(super) fn wait_for_profile(&mut self, companions: Vec<FileHandle>, request: String) {
        wait(
            &mut self.unpaired.companions,
            companions,
            self.batch.number,
            request,
        );
        self.batch.failed = true;
    }

    /// Those that no profile has taken.
    pub(super) fn waiting_companions(&self) -> Vec<FileHandle> {
        let waiting = self
            .unpaired
            .companions
            .iter()
            .filter(|each| !each.is_taken);
        waiting.map(|each| each.file.clone()).collect()
    }

    /// Companions are for the profiles that came with them or next after them. If none did, they are for those that are shown.
    fn give_companions(&mut self) {
        let is_new = |each: &UnpairedFile| !each.is_taken && each.batch == self.batch.number;
        let came_alone =
            self.batch_profiles().next().is_none() && self.unpaired.companions.iter().any(is_new);
        let takers = if came_alone {
            self.shown_runs(OpenProfile::takes_companions)
        } else {
            let takers = self.batch_profiles().filter(|each| each.takes_companions());
            takers.map(|profile| profile.id).collect()
        };
        let files = self.waiting_companions();
        if takers.is_empty() || files.is_empty() {
            return;
        }
        for each in &mut self.unpaired.companions {
            (each.request, each.is_taken) = (None, true);
        }
        self.batch.failed = false;
        if came_alone && self.batch.is_folder {
            self.batch.strays.clear();
        }
        for id in takers {
            let new = self.get(id).map(|profile| profile.lacking(&files));
            if let Some(new) = new.filter(|new| !new.is_empty()) {
                self.add_companions(id, new);
            }
        }
    }

    /// To be called when no profile is loading.
    pub(super) fn settle_batch(&mut self) {
        self.settle_loose_sources();
        let has_new_gmon = self
            .unpaired
            .gmons
            .iter()
            .any(|gmon| gmon.batch == self.batch.number);
        // A gmon.out that was left waiting must not take the executables of a profile that was opened since.
        if !has_new_gmon && self.current().is_some_and(OpenProfile::wants_files) {
            self.give_companions();
        }
        let is_free = |companion: &UnpairedFile| has_new_gmon || !companion.is_taken;
        if !self.unpaired.gmons.is_empty() && self.unpaired.companions.iter().any(is_free) {
            return self.pair_files();
        }
        self.give_companions();
        if self.batch.is_folder {
            // A folder's programs are not worth a request for a gmon.out.
            let stray = |waiting: UnpairedFile| {
                Some(Stray {
                    name: waiting.file.name.clone(),
                    message: waiting.request?,
                })
            };
            self.batch
                .strays
                .extend(self.unpaired.companions.drain(..).filter_map(stray));
        }
        let unpaired = self
            .unpaired
            .gmons
            .iter_mut()
            .chain(&mut self.unpaired.companions);
        for request in unpaired
            .filter_map(|waiting| waiting.request.take())
            .collect::<Vec<_>>()
        {
            self.fail(Topic::Batch, request);
        }
        self.report_strays();
    }

    /// They are source if there is a profile that they can be the source of. Else the user has opened the wrong file.
    fn settle_loose_sources(&mut self) {
        let came_with_profile =
            self.batch_profiles().next().is_some() || !self.unpaired.gmons.is_empty();
        for (file, stray) in std::mem::take(&mut self.batch.loose_sources) {
            if came_with_profile {
                self.add_loose_source(file);
            } else if self.current().is_some() {
                self.take_as_source(file);
            } else {
                self.batch.failed = true;
                self.batch.strays.push(stray);
            }
        }
    }

    /// The worker tries each executable. A `gmon.out` that fits none comes back to wait for the right one.
    fn pair_files(&mut self) {
        let UnpairedFiles {
            gmons,
            companions: executables,
        } = std::mem::take(&mut self.unpaired);
        let names: Vec<_> = executables
            .iter()
            .map(|waiting| waiting.file.name.clone())
            .collect();
        for gmon in gmons {
            let name = gmon.file.name.clone();
            let came_apart = executables
                .iter()
                .any(|executable| executable.batch != gmon.batch);
            let executables = executables
                .iter()
                .map(|waiting| waiting.file.clone())
                .collect();
            let profile = self.add(
                name.clone(),
                name.clone(),
                Origin::Gmon {
                    gmon: gmon.file,
                    executables,
                },
            );
            profile.arrival.remark =
                came_apart.then(|| format!("{name} was read with {}.", names.join(" or ")));
        }
    }

    fn report_strays(&mut self) {
        let strays = std::mem::take(&mut self.batch.strays);
        let has_profile = self.batch_profiles().next().is_some() || !self.unpaired.gmons.is_empty();
        // Files that merely lay beside the profiles get one message for all.
        let came_by_chance = self.batch.is_folder || (has_profile && strays.len() > 1);
        if !came_by_chance {
            for stray in strays {
                self.fail(Topic::Batch, stray.message);
            }
            return;
        }
        if strays.is_empty() {
            return;
        }
        let mut names: Vec<_> = strays
            .iter()
            .take(MOST_STRAYS_NAMED)
            .map(|stray| stray.name.as_str())
            .collect();
        if strays.len() > names.len() {
            names.push("…");
        }
        let names = names.join(", ");
        if has_profile {
            let count = counted(strays.len(), "file");
            self.tell(
                Topic::Batch,
                format!("Left out {count} without a profile: {names}"),
            );
        } else {
            self.fail(
                Topic::Batch,
                format!("No profile is among these files: {names}"),
            );
        }
    }
}
