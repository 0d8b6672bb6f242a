//! The user's source files. Only handles are kept; a file is read when the Source view needs it.

use super::{Effect, OpenProfile, Topic, WorkerId, Workspace};
use crate::files::FileHandle;
use crate::view_kinds::ViewTab;
use profscope_plan::has_source_name;
use profscope_protocol::SourceFile;
use std::collections::HashMap;
use std::rc::Rc;

impl Workspace {
    pub fn shows_source(&self) -> bool {
        self.current().is_some_and(|profile| {
            profile.info().is_some() && profile.view_state.tab == Some(ViewTab::Source)
        })
    }

    pub(super) fn take_drop(&mut self, dropped: Vec<FileHandle>) {
        if self.is_report {
            // A saved report has no readers to inspect files, so only a drop on the Source view is accepted.
            return if self.shows_source() {
                self.add_sources(dropped)
            } else {
                self.refuse_in_report()
            };
        }
        if !self.shows_source() {
            return self.open_files(dropped);
        }
        let is_source_tree = dropped
            .iter()
            .any(|each| each.is_from_folder() && has_source_name(&each.path));
        if is_source_tree && self.current().is_some_and(OpenProfile::wants_files) {
            return self.add_companion_folder(dropped);
        }
        let is_source = |each: &FileHandle| {
            is_source_tree && each.is_from_folder() || has_source_name(&each.name)
        };
        let (sources, others): (Vec<_>, Vec<_>) = dropped.into_iter().partition(is_source);
        self.add_sources(sources);
        if !others.is_empty() {
            let first_new = self.profiles.len();
            self.open_files(others);
            for profile in &mut self.profiles[first_new..] {
                profile.arrival.takes_text_as_source = true;
            }
        }
    }

    /// Adds source files. A file from a folder replaces an earlier file with the same path. A loose file has only a
    /// name, which different files may share, so it replaces an earlier one only if it seems to be the same file.
    pub(super) fn add_sources(&mut self, files: Vec<FileHandle>) {
        if files.is_empty() {
            return;
        }
        let by_path: HashMap<&str, &FileHandle> = files
            .iter()
            .map(|each| (each.path.as_str(), each))
            .collect();
        let is_replaced = |old: &FileHandle| {
            by_path
                .get(old.path.as_str())
                .is_some_and(|new| new.is_from_folder() || new.seems_same(old))
        };
        let kept: Vec<_> = self
            .sources
            .iter()
            .filter(|old| !is_replaced(old))
            .cloned()
            .collect();
        self.sources = Rc::new(
            kept.into_iter()
                .chain(files.into_iter().map(Rc::new))
                .collect(),
        );
    }

    /// Adds the files as source files and says so, because the user may have meant to open them as profiles.
    pub(super) fn take_as_sources(&mut self, files: Vec<FileHandle>) {
        let text = match &files[..] {
            [] => return,
            [only] => format!(
                "{} is not a profile, so it was taken as a source file.",
                only.name
            ),
            _ => format!(
                "{} files are no profiles, so they were taken as source files.",
                files.len()
            ),
        };
        self.tell(Topic::Batch, text);
        self.add_sources(files);
    }

    pub(super) fn choose_source(&mut self, wanted: &SourceFile, source: Option<Rc<FileHandle>>) {
        if let Some(profile) = self.current_mut() {
            Rc::make_mut(&mut profile.source_choices).note_answer(wanted, source.clone());
        }
        self.give_source(wanted, source);
    }

    pub(super) fn give_source(&mut self, wanted: &SourceFile, source: Option<Rc<FileHandle>>) {
        let (Some(worker), Some(profile)) = (self.current_worker(), self.current_mut()) else {
            return;
        };
        Rc::make_mut(&mut profile.source_choices).note_given(wanted, source.clone());
        self.effects.push(Effect::SendSource {
            worker,
            file: wanted.id,
            source: source.as_deref().cloned(),
        });
    }

    pub(super) fn source_sent(&mut self, worker: WorkerId, outcome: Result<(), String>) {
        let Some(profile) = self.profile_of(worker) else {
            return;
        };
        let topic = Topic::Profile(profile.id);
        match outcome {
            Ok(()) => profile.revision += 1,
            Err(message) => self.fail(topic, message),
        }
    }
}
