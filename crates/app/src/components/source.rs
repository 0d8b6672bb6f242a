//! Cost by line or instruction, and the matching of the user's source files to the profile's.

use super::controls::{block, button, span, switch, when};
use super::details::DetailsInquiry;
use super::profile::{Scene, SceneProps};
use super::table::TableView;
use crate::command::Command;
use crate::dom::counted;
use crate::host::DroppedFile;
use crate::sources::best_matches;
use crate::status::Pane;
use crate::view::{Change, Grid};
use profscope_protocol::SourceFile;
use std::rc::Rc;
use yew::prelude::*;

const MOST_CANDIDATES_SHOWN: usize = 12;

pub enum Message {
    Replied,
    ShowHottest,
}

pub struct SourceView {
    details: DetailsInquiry,
    /// What has been sent to the worker for each of the profile's files.
    given: Vec<(u32, Rc<DroppedFile>)>,
    jumps: u32,
}

fn candidates<'a>(scene: &'a Scene, wanted: &SourceFile) -> Vec<&'a Rc<DroppedFile>> {
    let matches = best_matches(&wanted.path, scene.sources.iter().map(|source| source.path.as_str()));
    matches.into_iter().map(|index| &scene.sources[index]).collect()
}

/// Asks which file is meant where several fit equally well.
fn question(scene: &Scene, wanted: &SourceFile) -> Option<Html> {
    let candidates = Some(candidates(scene, wanted)).filter(|all| all.len() > 1 && !wanted.has_text)?;
    let choices = candidates
        .iter()
        .take(MOST_CANDIDATES_SHOWN)
        .map(|source| button(&source.path).sends(&scene.dispatch, Command::GiveSource(wanted.id, source.file.clone())));
    Some(block(
        "notice inline",
        [span("", &format!("Which file is {}?", wanted.path))].into_iter().chain(choices).collect(),
    ))
}

impl Component for SourceView {
    type Message = Message;
    type Properties = SceneProps;

    fn create(context: &Context<Self>) -> Self {
        let details = DetailsInquiry::new(Pane::Picture, context.link().callback(|()| Message::Replied));
        Self { details, given: Vec::new(), jumps: 0 }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        self.jumps += u32::from(matches!(message, Message::ShowHottest));
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let scene = &context.props().scene;
        let dispatch = &scene.dispatch;
        self.details.ask(scene);
        let files = self.details.get().map(|details| details.source_files).unwrap_or_default();
        let by_instruction = scene.view.instructions && scene.summary.has_addresses;
        let grid = if by_instruction { Grid::Instructions } else { Grid::Lines };
        let add = |text, folder| {
            button(text).title("Source is read on this device only").sends(dispatch, Command::PickSources { folder })
        };
        let tools = vec![
            when(scene.summary.has_addresses, || {
                switch(dispatch, ["Lines", "Instructions"], by_instruction, |on| Change::Instructions(on).into())
            }),
            button(if by_instruction { "Hottest instruction" } else { "Hottest line" })
                .calls(context.link().callback(|_| Message::ShowHottest)),
            span("spacer", ""),
            add("Add source files", false),
            add("Add a folder", true),
        ];
        let mut notices: Vec<Html> = files.iter().filter_map(|file| question(scene, file)).collect();
        let is_unmatched = |file: &SourceFile| !file.has_text && candidates(scene, file).is_empty();
        if let Some(first) = files.first().filter(|_| !scene.sources.is_empty() && files.iter().all(is_unmatched)) {
            let text =
                format!("{} is not among the {} added.", first.path, counted(scene.sources.len(), "source file"));
            notices.push(span("notice", &text));
        }
        html! {
            <>
                { when(!files.is_empty() || scene.summary.has_addresses, || block("bar wrapping", tools)) }
                { block("notices", notices) }
                <TableView key={grid.key()} scene={scene.clone()} {grid} jumps={self.jumps} />
            </>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let scene = &context.props().scene;
        for wanted in self.details.get().map(|details| details.source_files).unwrap_or_default() {
            let [source] = candidates(scene, &wanted)[..] else { continue };
            if !self.given.iter().any(|(id, given)| *id == wanted.id && Rc::ptr_eq(given, source)) {
                self.given.push((wanted.id, source.clone()));
                scene.dispatch.emit(Command::GiveSource(wanted.id, source.file.clone()));
            }
        }
        self.details.drawn();
    }
}
