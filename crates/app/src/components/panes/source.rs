//! Cost by line or instruction, and the matching of the user's source files to the profile's.

use crate::components::basics::controls::{block, button, span, switch, when};

use crate::command::{Command, SourcePicker};
use crate::components::basics::screen_state::{PaneProps, ScreenState};
use crate::components::widgets::table::TableView;
use crate::files::FileHandle;
use crate::pane::Pane;
use crate::question::{GetCostliestFiles, GetDetails};
use crate::sources::Resolution;
use crate::subscription::Subscription;
use crate::text::counted;
use crate::view_kinds::{Listing, TableId};
use crate::view_state::ViewChange;
use profscope_protocol::{SourceFile, Syntax};
use std::rc::Rc;
use yew::prelude::*;

const MOST_CANDIDATES_SHOWN: usize = 12;
const MOST_QUESTIONS: usize = 3;

pub enum Message {
    Replied,
    ShowHottest,
}

pub struct SourceView {
    details: Subscription<GetDetails>,
    costliest_files: Subscription<GetCostliestFiles>,
    jumps: u32,
}

/// Asks which file is meant where that is in doubt. The question stays, so that the answer can be changed.
fn question(screen: &ScreenState, wanted: &SourceFile) -> Option<Html> {
    let Resolution { source, candidates } = screen.source_choices.resolve(wanted, &screen.sources);
    if candidates.is_empty() {
        return None;
    }
    let answer = |text: &str, candidate: Option<&Rc<FileHandle>>| {
        let is_chosen = candidate
            .zip(source.as_ref())
            .is_some_and(|(candidate, source)| Rc::ptr_eq(candidate, source));
        button(text).pressed(is_chosen).sends(
            &screen.dispatch,
            Command::ChooseSource(wanted.clone(), candidate.cloned()),
        )
    };
    let mut items = vec![span("", &format!("Which file is {}?", wanted.path))];
    for (index, candidate) in candidates.iter().enumerate().take(MOST_CANDIDATES_SHOWN) {
        // A loose file has only a name, so files of the same name are numbered in the order in which they were added.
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

/// The listing to show: the user's choice, or lines if the profile has no data for that choice.
fn listing(screen: &ScreenState) -> Listing {
    match screen.view_state.listing {
        Listing::Instructions if !screen.info.has_addresses => Listing::Lines,
        Listing::CostliestLines if !screen.info.has_lines => Listing::Lines,
        listing => listing,
    }
}

fn listing_switch(screen: &ScreenState) -> Html {
    let mut offered = vec![(Listing::Lines, "Lines")];
    if screen.info.has_addresses {
        offered.push((Listing::Instructions, "Instructions"));
    }
    if screen.info.has_lines {
        offered.push((Listing::CostliestLines, "Costliest lines"));
    }
    block(
        "switch",
        offered
            .into_iter()
            .map(|(kind, text)| {
                button(text)
                    .pressed(listing(screen) == kind)
                    .sends(&screen.dispatch, ViewChange::Listing(kind))
            })
            .collect(),
    )
}

fn syntax_switch(screen: &ScreenState) -> Html {
    let is_intel = screen.question_context.lens.syntax == Syntax::Intel;
    switch(&screen.dispatch, ["AT&T", "Intel"], is_intel, |intel| {
        Command::Syntax(if intel { Syntax::Intel } else { Syntax::Att })
    })
}

impl SourceView {
    /// The files whose text the table would show.
    fn files(&self, screen: &ScreenState) -> Vec<SourceFile> {
        let files = if listing(screen) == Listing::CostliestLines {
            self.costliest_files
                .reply()
                .map(|reply| reply.answer.clone())
        } else {
            self.details
                .reply()
                .map(|reply| reply.answer.source_files.clone())
        };
        files.unwrap_or_default()
    }

    fn ask(&self, screen: &ScreenState) {
        screen.ask_for_details(&self.details);
        if listing(screen) == Listing::CostliestLines {
            self.costliest_files
                .ask(&screen.question_context, GetCostliestFiles);
        } else {
            self.costliest_files.clear();
        }
    }
}

impl Component for SourceView {
    type Message = Message;
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        let details = Subscription::new(
            Pane::Picture,
            context.link().callback(|()| Message::Replied),
        );
        let costliest_files = Subscription::new(
            Pane::Picture,
            context.link().callback(|()| Message::Replied),
        );
        let component = Self {
            details,
            costliest_files,
            jumps: 0,
        };
        component.ask(&context.props().screen);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &PaneProps) -> bool {
        self.ask(&context.props().screen);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let screen = &context.props().screen;
        match message {
            // Choosing the function anew forgets the line that was asked for, and the table then finds the hottest.
            Message::ShowHottest if screen.view_state.line.is_some() => screen
                .dispatch
                .emit(ViewChange::Select(screen.selected).into()),
            Message::ShowHottest => self.jumps += 1,
            Message::Replied => {}
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let screen = &context.props().screen;
        let dispatch = &screen.dispatch;

        let table_id = match listing(screen) {
            Listing::Lines => TableId::Lines,
            Listing::Instructions => TableId::Instructions,
            Listing::CostliestLines => TableId::CostliestLines,
        };

        let files = self.files(screen);
        let add = |text, picker| {
            button(text)
                .title("Source is read on this device only")
                .sends(dispatch, Command::PickSources(picker))
        };
        let has_costs = screen.info.has_lines || screen.info.has_addresses;
        let tools = vec![
            when(has_costs, || listing_switch(screen)),
            when(has_costs && table_id != TableId::CostliestLines, || {
                let hottest = button("Hottest").title("Go to the hottest row of this function");
                hottest.calls(context.link().callback(|_| Message::ShowHottest))
            }),
            when(
                table_id == TableId::Instructions && screen.info.companions.has_both_syntaxes,
                || syntax_switch(screen),
            ),
            span("spacer", ""),
            add("Add source files", SourcePicker::Files),
            add("Add a folder", SourcePicker::Folder),
        ];
        let mut notices: Vec<Html> = files
            .iter()
            .filter_map(|file| question(screen, file))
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
                screen.source_choices.resolve(file, &screen.sources);
            !file.has_text && source.is_none() && candidates.is_empty()
        };
        if let Some(first) = files
            .first()
            .filter(|_| !screen.sources.is_empty() && files.iter().all(is_unmatched))
        {
            let text = format!(
                "{} is not among the {} added.",
                first.path,
                counted(screen.sources.len(), "source file")
            );
            notices.push(span("notice", &text));
        }
        html! {
            <>
                { when(has_costs || !files.is_empty(), || block("bar wrapping", tools)) }
                { block("notices", notices) }
                <TableView key={table_id.key()} screen={screen.clone()} {table_id} jumps={self.jumps} />
            </>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let screen = &context.props().screen;
        for wanted in self.files(screen) {
            if let Some(source) = screen.source_choices.to_give(&wanted, &screen.sources) {
                screen.dispatch.emit(Command::GiveSource(wanted, source));
            }
        }
        self.details.drawn();
        self.costliest_files.drawn();
    }
}
