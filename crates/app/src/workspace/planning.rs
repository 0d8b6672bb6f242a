//! Follows the plan for files that have been inspected: tabs for the profiles, and a place for every other file.

use super::batch::Stray;
use super::series::{name_and_path, origins};
use super::{Companions, Effect, OpenProfile, Origin, Stage, Topic, WorkerId, Workspace};
use crate::files::{FileHandle, GivenFile};
use profscope_plan::{Content, Given, Plan, has_source_name};
use profscope_protocol::{Failure, Inspection};

fn handles(files: Vec<GivenFile>) -> Vec<FileHandle> {
    files.into_iter().map(|file| file.handle).collect()
}

/// A folder may hold thousands of source files, which are therefore taken by their names and not inspected.
fn is_plain_source(file: &FileHandle) -> bool {
    file.is_from_folder() && has_source_name(&file.name)
}

impl Workspace {
    pub(super) fn inspected(
        &mut self,
        worker: WorkerId,
        outcome: Result<Vec<Inspection>, Failure>,
    ) {
        let Some(tab) = self.profile_of(worker) else {
            return;
        };
        let (id, files, is_from_embedder) =
            (tab.id, tab.arrival.origin.files(), tab.is_from_embedder());
        let inspections = match outcome {
            Ok(inspections) => inspections,
            Err(failure) => return self.finish_reading(worker, Err(failure)),
        };
        let given = |(file, inspection): (FileHandle, Inspection)| Given {
            name: file.name.clone(),
            arrival: file.arrival(),
            handle: file,
            inspection,
        };
        let new: Vec<_> = files.into_iter().zip(inspections).map(given).collect();
        // A gmon.out that was left waiting must not take the executables of a profile that was opened since.
        let shown_wants_files = self.shown_before(id).is_some_and(OpenProfile::wants_files);
        let mut files = self.waiting.partners_of(&new, !shown_wants_files);
        files.retain(|file| file.handle.is_from_embedder == is_from_embedder);
        files.extend(new);
        self.waiting.note(&files, self.batch.number);
        self.follow(id, worker, Plan::new(files));
    }

    /// `id` is the tab that has stood for the files so far, and `worker` the one that has inspected them.
    fn follow(&mut self, id: u32, worker: WorkerId, plan: Plan<FileHandle>) {
        let Some(tab) = self.get(id) else { return };
        let (is_linked, takes_text_as_source) = (
            tab.arrival.link.is_some() || tab.is_from_embedder(),
            tab.arrival.takes_text_as_source,
        );
        let has_profile =
            !plan.profiles.is_empty() || !plan.incomplete.is_empty() || !plan.archives.is_empty();
        let mut archives = handles(plan.archives).into_iter();
        if !plan.profiles.is_empty() {
            self.open_planned(id, worker, plan.profiles, handles(plan.companions));
        } else if let Some(archive) = archives.next() {
            self.unpack(id, archive);
        } else {
            self.discard(id);
        }
        for archive in archives {
            let id = self
                .add(
                    archive.name.clone(),
                    archive.path.clone(),
                    Origin::Given(vec![archive.clone()]),
                )
                .id;
            self.unpack(id, archive);
        }
        for file in &plan.incomplete {
            self.batch.failed = true;
            self.fail(Topic::Batch, Stray::new(file).message);
        }
        let is_text =
            |file: &GivenFile| takes_text_as_source && file.inspection.content == Content::Text;
        let (texts, mut strays): (Vec<_>, Vec<_>) = plan.strays.into_iter().partition(is_text);
        if has_profile {
            self.add_sources(handles(plan.sources));
        } else if self.current().is_some() && !is_linked {
            self.take_as_sources(handles(plan.sources));
        } else {
            // There is no profile that they could be the source of, so the user has opened the wrong files.
            strays.extend(plan.sources);
        }
        self.take_as_sources(handles(texts));
        for stray in strays.iter().filter(|_| !has_profile) {
            self.note_error(&Stray::new(stray).message);
        }
        self.batch.failed |= !strays.is_empty();
        self.batch.strays.extend(strays.iter().map(Stray::new));
    }

    /// Opens the plan's profiles. The first one, or the series of all, takes over tab `id` and its worker.
    fn open_planned(
        &mut self,
        id: u32,
        worker: WorkerId,
        profiles: Vec<GivenFile>,
        companions: Vec<FileHandle>,
    ) {
        let Some(tab) = self.get_mut(id) else { return };
        let mut others = origins(profiles, tab.arrival.must_stay_one);
        let origin = others.remove(0);
        if !others.is_empty() {
            // The link names an archive. It would open all the archive's profiles, so it is not this tab's link.
            tab.arrival.link = None;
        }
        let files = origin.files();
        match (&files[..], &tab.arrival.link) {
            ([only], link) => {
                tab.arrival.file_name.clone_from(&only.name);
                if link.is_none() || only.is_from_folder() {
                    tab.arrival.path.clone_from(&only.path);
                }
            }
            (_, Some(_)) => {}
            (_, None) => (tab.arrival.file_name, tab.arrival.path) = name_and_path(&origin),
        }
        tab.companions = Companions::nearest_last(&companions, &files[0]);
        tab.arrival.origin = origin;
        let reading = tab.reading_in(worker);
        self.effects.push(reading);
        self.name_after_file(id);
        self.batch.offered |= !others.is_empty();
        for origin in others {
            self.add_with_companions(origin, &companions);
        }
    }

    /// Has the archive unpacked. Tab `id` waits for the unpacked files.
    fn unpack(&mut self, id: u32, archive: FileHandle) {
        let Some(tab) = self.get_mut(id) else { return };
        let worker = tab.worker();
        tab.stage = Stage::Fetching;
        tab.name.clone_from(&archive.name);
        self.effects.extend(worker.map(Effect::EndWorker));
        self.effects.push(Effect::Unpack {
            profile: id,
            archive,
        });
    }

    /// The files take the archive's place in its tab, so that a link to it keeps its view and its baseline.
    pub(super) fn unpacked(&mut self, id: u32, mut outcome: Result<Vec<FileHandle>, String>) {
        let Some(tab) = self.get(id) else { return };
        let name = tab.name.clone();
        for file in outcome.iter_mut().flatten() {
            file.is_from_embedder = tab.is_from_embedder();
        }
        let files = match outcome {
            Err(message) => return self.give_up(id, format!("{name}: {message}")),
            Ok(files) if files.is_empty() => {
                return self.give_up(id, format!("{name}: This archive holds no files."));
            }
            Ok(files) if files.iter().all(is_plain_source) && self.shown_before(id).is_some() => {
                self.discard(id);
                return self.take_as_sources(files);
            }
            Ok(files) => self.without_plain_sources(files),
        };
        match self.get_mut(id) {
            Some(tab) if !files.is_empty() => {
                (tab.arrival.origin, tab.stage) = (Origin::Given(files), Stage::Queued)
            }
            _ => self.give_up(id, format!("{name}: This archive holds no profile.")),
        }
    }

    /// Returns the files that have to be inspected. Files of a folder or an archive whose names mark them as source
    /// code need no inspection, and are kept as source files unless there is nothing else.
    pub(super) fn without_plain_sources(&mut self, files: Vec<FileHandle>) -> Vec<FileHandle> {
        self.batch.is_folder |= files.iter().any(FileHandle::is_from_folder);
        let (sources, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_plain_source);
        if !others.is_empty() {
            self.add_sources(sources);
        }
        others
    }

    /// The profile that was on the screen before this tab came.
    fn shown_before(&self, id: u32) -> Option<&OpenProfile> {
        self.get(*self.shown.iter().rfind(|other| **other != id)?)
    }
}
