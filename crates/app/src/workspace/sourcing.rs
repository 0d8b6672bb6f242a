//! The user's source files. Only handles are kept; a file is read when the Source view needs it.

use super::{Workspace, task};
use crate::command::Command;
use crate::dom::{listed_files, listen};
use crate::host::DroppedFile;
use crate::sources::{SourceChoices, is_plainly_source};
use crate::subscription::QuestionContext;
use crate::view_state::ViewTab;
use crate::worker_client::WorkerClient;
use gloo::utils::document;
use profscope_protocol::{Answer, Question, SourceFile};
use std::collections::HashMap;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement};

const MOST_SOURCE_BYTES: f64 = 32e6;

impl Workspace {
    pub fn shows_source(&self) -> bool {
        self.current().is_some_and(|profile| {
            profile.summary().is_some() && profile.view_state.tab == Some(ViewTab::Source)
        })
    }

    pub(super) fn take_drop(&mut self, dropped: Vec<DroppedFile>) {
        if !self.shows_source() {
            return self.open_files(dropped);
        }
        let is_source_tree = dropped
            .iter()
            .any(|each| each.is_in_folder() && is_plainly_source(&each.path));
        let is_source = |each: &DroppedFile| {
            is_source_tree && each.is_in_folder() || is_plainly_source(&each.file.name())
        };
        let (sources, others): (Vec<_>, Vec<_>) = dropped.into_iter().partition(is_source);
        self.add_sources(sources);
        if !others.is_empty() {
            let first_new = self.profiles.len();
            self.open_files(others);
            self.profiles[first_new..]
                .iter_mut()
                .for_each(|profile| profile.maybe_source = true);
        }
    }

    /// A file of a folder takes the place of an earlier one with its path. Of a loose file only the name is known, and
    /// an earlier one of that name may be another file.
    pub(super) fn add_sources(&mut self, files: Vec<DroppedFile>) {
        let by_path: HashMap<&str, &DroppedFile> = files
            .iter()
            .map(|each| (each.path.as_str(), each))
            .collect();
        let looks = |file: &File| (file.size(), file.last_modified());
        let is_replaced = |old: &DroppedFile| {
            by_path
                .get(old.path.as_str())
                .is_some_and(|new| new.is_in_folder() || looks(&new.file) == looks(&old.file))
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

    pub(super) fn add_loose_source(&mut self, file: File) {
        self.tell(format!(
            "{} is not a profile, so it was taken as a source file.",
            file.name()
        ));
        self.add_sources(vec![DroppedFile {
            path: file.name(),
            file,
        }]);
    }

    pub(super) fn pick_sources(&mut self, folder: bool) {
        let Ok(input) = document()
            .create_element("input")
            .map(JsCast::unchecked_into::<HtmlInputElement>)
        else {
            return;
        };
        input.set_type("file");
        input.set_multiple(true);
        input.set_webkitdirectory(folder);
        let (picker, dispatch) = (input.clone(), self.dispatch.clone());
        let picked = move |_: &_| dispatch.emit(Command::AddSources(listed_files(picker.files())));
        self.source_picker = Some(listen(&input, "change", picked));
        input.click();
    }

    pub(super) fn choose_source(&mut self, wanted: &SourceFile, source: Option<Rc<DroppedFile>>) {
        if let Some(profile) = self.current_mut() {
            Rc::make_mut(&mut profile.source_choices).note_answer(wanted, source.clone());
        }
        self.give_source(wanted, source);
    }

    pub(super) fn give_source(&mut self, wanted: &SourceFile, source: Option<Rc<DroppedFile>>) {
        let (Some(QuestionContext { worker, .. }), Some(profile)) =
            (self.question_context(), self.current_mut())
        else {
            return;
        };
        Rc::make_mut(&mut profile.source_choices).note_given(wanted, source.clone());
        let (id, file) = (profile.id, wanted.id);
        self.spawn(Box::pin(async move {
            let outcome = send_source(&worker, file, source.as_deref()).await;
            task(move |workspace| match outcome {
                Ok(()) => workspace
                    .get_mut(id)
                    .into_iter()
                    .for_each(|profile| profile.revision += 1),
                Err(message) => workspace.fail(message),
            })
        }));
    }
}

/// Gives the worker the text of every file that is known to be one of the profile's, whether or not it has been shown.
/// Tells what could not be read.
pub(super) async fn send_all_sources(
    question_context: &QuestionContext,
    choices: &SourceChoices,
    sources: &[Rc<DroppedFile>],
) -> Vec<String> {
    let Ok(Answer::Files(files)) = question_context
        .worker
        .ask(question_context.lens.clone(), Question::SourceFiles)
        .await
    else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for wanted in files {
        if let Some(source) = choices.to_give(&wanted, sources) {
            faults.extend(
                send_source(&question_context.worker, wanted.id, Some(&source))
                    .await
                    .err(),
            );
        }
    }
    faults
}

async fn send_source(
    worker: &WorkerClient,
    file: u32,
    source: Option<&DroppedFile>,
) -> Result<(), String> {
    let text = match source {
        Some(source) => Some(text_of(&source.file).await?),
        None => None,
    };
    worker
        .set_source(file, text)
        .await
        .map_err(|failure| failure.message)
}

async fn text_of(file: &File) -> Result<String, String> {
    if file.size() > MOST_SOURCE_BYTES {
        return Err(format!(
            "{} is above the limit of 32 MB for a source file.",
            file.name()
        ));
    }
    let text = JsFuture::from(file.text())
        .await
        .ok()
        .and_then(|text| text.as_string());
    text.ok_or_else(|| {
        format!(
            "{} could not be read. If it has changed, add it again.",
            file.name()
        )
    })
}
