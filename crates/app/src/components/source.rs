//! Cost by line or instruction, and the matching of the user's source files to the profile's.

use super::controls::{block, button, span, when};
use super::details::DetailsInquiry;
use super::profile::{Scene, SceneProps};
use super::table::TableView;
use crate::command::Command;
use crate::dom::counted;
use crate::host::DroppedFile;
use crate::inquiry::Inquiry;
use crate::sources::Resolution;
use crate::status::Pane;
use crate::view::{Change, Grid, Listing};
use profscope_protocol::{Answer, Question, SourceFile};
use std::rc::Rc;
use yew::prelude::*;

const MOST_CANDIDATES_SHOWN: usize = 12;
const MOST_QUESTIONS: usize = 3;

pub enum Message {
    Replied,
    ShowHottest,
}

pub struct SourceView {
    details: DetailsInquiry,
    costliest_files: Inquiry,
    jumps: u32,
}

/// Asks which file is meant where that is in doubt. The question stays, so that the answer can be changed.
fn question(scene: &Scene, wanted: &SourceFile) -> Option<Html> {
    let Resolution { source, candidates } = scene.source_choices.resolve(wanted, &scene.sources);
    candidates.first()?;
    let answer = |text: &str, candidate: Option<&Rc<DroppedFile>>| {
        let is_chosen = candidate
            .zip(source.as_ref())
            .is_some_and(|(candidate, source)| Rc::ptr_eq(candidate, source));
        button(text).pressed(is_chosen).sends(
            &scene.dispatch,
            Command::ChooseSource(wanted.clone(), candidate.cloned()),
        )
    };
    let mut items = vec![span("", &format!("Which file is {}?", wanted.path))];
    for (index, candidate) in candidates.iter().enumerate().take(MOST_CANDIDATES_SHOWN) {
        // Of loose files the browser tells only the name, so namesakes go by the order in which they were added.
        let text = match candidates[..index]
            .iter()
            .filter(|earlier| earlier.path == candidate.path)
            .count()
        {
            0 => candidate.path.clone(),
            earlier => format!("{} ({})", candidate.path, earlier + 1),
        };
        items.push(answer(&text, Some(candidate)));
    }
    items.extend(source.is_some().then(|| answer("None of these", None)));
    Some(block("notice inline", items))
}

fn too_short(file: &SourceFile) -> Html {
    let text = format!(
        "The text of {} ends before lines that have costs: it is another file, or another version.",
        file.path
    );
    span("notice", &text)
}

/// What is listed, of what the profile has.
fn listing(scene: &Scene) -> Listing {
    match scene.view.listing {
        Listing::Instructions if !scene.summary.has_addresses => Listing::Lines,
        Listing::CostliestLines if !scene.summary.has_lines => Listing::Lines,
        listing => listing,
    }
}

fn listing_switch(scene: &Scene) -> Html {
    let offered = [
        (Listing::Lines, "Lines", true),
        (
            Listing::Instructions,
            "Instructions",
            scene.summary.has_addresses,
        ),
        (
            Listing::CostliestLines,
            "Costliest lines",
            scene.summary.has_lines,
        ),
    ];
    let sides = offered.into_iter().filter(|offer| offer.2);
    block(
        "switch",
        sides
            .map(|(kind, text, _)| {
                button(text)
                    .pressed(listing(scene) == kind)
                    .sends(&scene.dispatch, Change::Listing(kind))
            })
            .collect(),
    )
}

impl SourceView {
    /// The files whose text the table would show.
    fn files(&self, scene: &Scene) -> Vec<SourceFile> {
        if listing(scene) != Listing::CostliestLines {
            return self
                .details
                .get()
                .map(|details| details.source_files)
                .unwrap_or_default();
        }
        match self
            .costliest_files
            .reply()
            .as_ref()
            .map(|reply| &reply.answer)
        {
            Some(Answer::Files(files)) => files.clone(),
            _ => Vec::new(),
        }
    }
}

impl Component for SourceView {
    type Message = Message;
    type Properties = SceneProps;

    fn create(context: &Context<Self>) -> Self {
        let details = DetailsInquiry::new(
            Pane::Picture,
            context.link().callback(|()| Message::Replied),
        );
        let costliest_files = Inquiry::new(
            Pane::Picture,
            context.link().callback(|()| Message::Replied),
        );
        Self {
            details,
            costliest_files,
            jumps: 0,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let scene = &context.props().scene;
        match message {
            // Choosing the function anew forgets the line that was asked for, and the table then finds the hottest.
            Message::ShowHottest if scene.view.line.is_some() => {
                scene.dispatch.emit(Change::Select(scene.selected).into())
            }
            Message::ShowHottest => self.jumps += 1,
            Message::Replied => {}
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let scene = &context.props().scene;
        let dispatch = &scene.dispatch;
        self.details.ask(scene);
        let grid = match listing(scene) {
            Listing::Lines => Grid::Lines,
            Listing::Instructions => Grid::Instructions,
            Listing::CostliestLines => Grid::CostliestLines,
        };
        if grid == Grid::CostliestLines {
            self.costliest_files.ask(
                &scene.subject,
                scene.is_read.then_some(Question::CostliestFiles),
            );
        } else {
            self.costliest_files.rest();
        }
        let files = self.files(scene);
        let add = |text, folder| {
            button(text)
                .title("Source is read on this device only")
                .sends(dispatch, Command::PickSources { folder })
        };
        let tools = vec![
            listing_switch(scene),
            when(grid != Grid::CostliestLines, || {
                let hottest = button("Hottest").title("Go to the hottest row of this function");
                hottest.calls(context.link().callback(|_| Message::ShowHottest))
            }),
            span("spacer", ""),
            add("Add source files", false),
            add("Add a folder", true),
        ];
        let mut notices: Vec<Html> = files
            .iter()
            .filter_map(|file| question(scene, file))
            .take(MOST_QUESTIONS)
            .collect();
        notices.extend(
            files
                .iter()
                .filter(|file| file.is_too_short)
                .take(MOST_QUESTIONS)
                .map(too_short),
        );
        let is_unmatched = |file: &SourceFile| {
            let Resolution { source, candidates } =
                scene.source_choices.resolve(file, &scene.sources);
            !file.has_text && source.is_none() && candidates.is_empty()
        };
        if let Some(first) = files
            .first()
            .filter(|_| !scene.sources.is_empty() && files.iter().all(is_unmatched))
        {
            let text = format!(
                "{} is not among the {} added.",
                first.path,
                counted(scene.sources.len(), "source file")
            );
            notices.push(span("notice", &text));
        }
        html! {
            <>
                { when(scene.summary.has_lines || scene.summary.has_addresses, || block("bar wrapping", tools)) }
                { block("notices", notices) }
                <TableView key={grid.key()} scene={scene.clone()} {grid} jumps={self.jumps} />
            </>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let scene = &context.props().scene;
        for wanted in self.files(scene) {
            if let Some(source) = scene.source_choices.to_give(&wanted, &scene.sources) {
                scene.dispatch.emit(Command::GiveSource(wanted, source));
            }
        }
        self.details.drawn();
        self.costliest_files.drawn();
    }
}
