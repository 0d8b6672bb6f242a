//! The user's source files. Only handles are kept; a file is read when the Source view needs it.

use super::{Workspace, task};
use crate::command::Command;
use crate::dom::{listed_files, listen};
use crate::host::DroppedFile;
use crate::inquiry::Subject;
use crate::sources::is_plainly_source;
use crate::view::Tab;
use gloo::utils::document;
use std::collections::BTreeSet;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement};

const MOST_SOURCE_BYTES: f64 = 32e6;

impl Workspace {
    pub fn shows_source(&self) -> bool {
        self.current().is_some_and(|profile| profile.summary().is_some() && profile.view.tab == Some(Tab::Source))
    }

    pub(super) fn take_drop(&mut self, dropped: &[DroppedFile]) {
        if !self.shows_source() {
            return self.open_files(dropped.iter().map(|each| each.file.clone()).collect());
        }
        let in_folder = |each: &DroppedFile| each.path.contains('/');
        let is_source_tree = dropped.iter().any(|each| in_folder(each) && is_plainly_source(&each.path));
        let is_source =
            |each: &DroppedFile| (is_source_tree && in_folder(each)) || is_plainly_source(&each.file.name());
        self.add_sources(dropped.iter().filter(|each| is_source(each)));
        let others: Vec<File> = dropped.iter().filter(|each| !is_source(each)).map(|each| each.file.clone()).collect();
        if !others.is_empty() {
            let first_new = self.profiles.len();
            self.open_files(others);
            self.profiles[first_new..].iter_mut().for_each(|profile| profile.maybe_source = true);
        }
    }

    /// A file takes the place of an earlier one with its path.
    pub(super) fn add_sources<'a>(&mut self, files: impl Iterator<Item = &'a DroppedFile>) {
        let files: Vec<_> =
            files.map(|each| Rc::new(DroppedFile { file: each.file.clone(), path: each.path.clone() })).collect();
        let paths: BTreeSet<&str> = files.iter().map(|each| each.path.as_str()).collect();
        let kept = self.sources.iter().filter(|each| !paths.contains(each.path.as_str()));
        self.sources = Rc::new(kept.chain(&files).cloned().collect());
    }

    pub(super) fn add_loose_source(&mut self, file: File) {
        self.tell(format!("{} is not a profile, so it was taken as a source file.", file.name()));
        self.add_sources([DroppedFile { path: file.name(), file }].iter());
    }

    pub(super) fn pick_sources(&mut self, folder: bool) {
        let Ok(input) = document().create_element("input").map(JsCast::unchecked_into::<HtmlInputElement>) else {
            return;
        };
        input.set_type("file");
        input.set_multiple(true);
        input.set_webkitdirectory(folder);
        let (picker, dispatch) = (input.clone(), self.dispatch.clone());
        let picked = move |_: &_| dispatch.emit(Command::AddSources(listed_files(picker.files()).into()));
        self.source_picker = Some(listen(&input, "change", picked));
        input.click();
    }

    pub(super) fn give_source(&mut self, file_id: u32, file: File) {
        let (Some(profile), Some(Subject { bridge, .. })) = (self.current(), self.subject()) else { return };
        let id = profile.id;
        if file.size() > MOST_SOURCE_BYTES {
            return self.fail(format!("{} is above the limit of 32 MB for a source file.", file.name()));
        }
        self.spawn(Box::pin(async move {
            let outcome = match JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string()) {
                Some(text) => bridge.add_source(file_id, text).await.map_err(|failure| failure.message),
                None => Err(format!("{} could not be read. If it has changed, add it again.", file.name())),
            };
            task(move |workspace| match outcome {
                Ok(()) => workspace.get_mut(id).into_iter().for_each(|profile| profile.revision += 1),
                Err(message) => workspace.fail(message),
            })
        }));
    }
}
