//! The selected function: its whole name, figures, callers and callees.

use super::controls::{block, button, label, pairs, sender, span, swatch, when};
use super::menus::dropdown;
use super::pane_layout::maximise_button;
use super::profile::{PaneProps, ScreenState};
use super::rows::badges;
use super::table::TableView;
use crate::command::{Command, Panel};
use crate::status::Pane;
use crate::subscription::Subscription;
use crate::view_state::{TableId, ViewChange};
use profscope_protocol::{Answer, Details, Focus, Grouping, Hidden, Question, Within};
use yew::prelude::*;

/// The details of the selection, for the panes that need them.
pub struct DetailsSubscription(Subscription);

impl DetailsSubscription {
    pub fn new(pane: Pane, on_reply: Callback<()>) -> Self {
        Self(Subscription::new(pane, on_reply))
    }

    pub fn ask(&self, screen: &ScreenState) {
        match screen.selected {
            None if screen.is_settled => self.0.rest(),
            selected => self.0.ask(
                &screen.question_context,
                selected
                    .filter(|_| screen.is_settled)
                    .map(Question::Details),
            ),
        }
    }

    pub fn get(&self) -> Option<Details> {
        if let Answer::Details(details) = &self.0.reply()?.answer {
            Some(details.clone())
        } else {
            None
        }
    }

    pub fn drawn(&self) {
        self.0.drawn();
    }
}

pub struct DetailsPane(DetailsSubscription);

impl Component for DetailsPane {
    type Message = ();
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        Self(DetailsSubscription::new(
            Pane::Details,
            context.link().callback(|()| ()),
        ))
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let screen = &context.props().screen;
        self.0.ask(screen);
        let tables = [TableId::Callers, TableId::Callees]
            .map(|table_id| html! { <TableView screen={screen.clone()} {table_id} /> });
        // Taking their room at once spares the table above a second size.
        let has_neighbours =
            screen.summary.has_graph && (screen.selected.is_some() || !screen.is_settled);
        html! {
            <section class="details" aria-label="Details">
                { self.0.get().map_or_else(|| empty_heading(screen), |details| heading(screen, &details)) }
                { when(has_neighbours, || block("neighbours", tables.into())) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let screen = &context.props().screen;
        // A link may select a function that the profile does not have.
        if screen.view_state.selected.is_some()
            && self.0.0.is_fresh()
            && self.0.get() == Some(Details::default())
        {
            screen
                .dispatch
                .emit(Command::Correct(ViewChange::Select(None)));
        }
        self.0.drawn();
    }
}

/// A maximised pane keeps its way back even when there is nothing to select.
fn empty_heading(screen: &ScreenState) -> Html {
    when(screen.pane_layout.maximised == Some(Pane::Details), || {
        block("selection", vec![maximise_button(screen, Pane::Details)])
    })
}

fn heading(screen: &ScreenState, details: &Details) -> Html {
    let (dispatch, is_shortened) = (
        &screen.dispatch,
        details.label.to_string() != details.full_name,
    );
    let package = details.package.as_ref().map(|package| {
        let onclick =
            sender(dispatch, ViewChange::Group(Some(Grouping::Package), Some(Within::Group(package.group))).into());
        html! {
            <button type="button" class="link package" title="List the functions of its package" {onclick}>
                { swatch(package.hue) }{ &package.name }
            </button>
        }
    });
    html! {
        <div class="selection">
            <div class="selection-name">
                <h2 title={details.full_name.clone()}>{ label("", &details.label) }</h2>
                { badges(&details.badges) }
                { block("actions", actions(screen, details)) }
            </div>
            { when(is_shortened, || html! { <p class="full-name" title={details.full_name.clone()}>{ &details.full_name }</p> }) }
            <div class="whereabouts">
                { package }
                { when(!details.place.is_empty(), || html! { <span class="place" title={details.place.clone()}><bdi>{ &details.place }</bdi></span> }) }
            </div>
            { pairs("figures", &details.figures) }
        </div>
    }
}

fn actions(screen: &ScreenState, details: &Details) -> Vec<Html> {
    let dispatch = &screen.dispatch;
    let action = |text: &str, title: &str, command: Command| {
        button(text)
            .class("quiet action")
            .title(title)
            .sends(dispatch, command)
    };
    let mut actions = Vec::new();
    if screen.summary.has_graph {
        let focus = ViewChange::Focus(screen.selected.map(Focus::Function));
        actions.push(action(
            "Focus",
            "Keep only what runs within this function (f)",
            focus.into(),
        ));
    }
    if let (Some(cycle), Some(function)) = (details.cycle, screen.selected) {
        // The selection may only be the hottest function, and another event would then move it out of the cycle.
        let members = Command::VisitAnd(
            function,
            ViewChange::Group(Some(Grouping::Cycle), Some(cycle)),
        );
        actions.push(action(
            "Show cycle",
            "List the members of its cycle",
            members,
        ));
    }
    let hide = |(hidden, name): &(Hidden, String)| {
        let text = match hidden {
            Hidden::Package(_) => "Hide package",
            Hidden::File(_) => "Hide file",
            Hidden::Object(_) => "Hide library",
            _ => "Hide function",
        };
        let item = button(text)
            .class("item")
            .title(&format!("Hide {name}; its cost goes to its callers"));
        block(
            "explained",
            vec![
                item.sends(dispatch, ViewChange::Hide(hidden.clone())),
                span("hint clipped", name),
            ],
        )
    };
    actions.push(dropdown(
        dispatch,
        Panel::Hide,
        screen.is_hide_menu_open,
        "Hide",
        &|| details.hideable.iter().map(hide).collect(),
    ));
    actions.push(action(
        "Copy name",
        "Copy its whole name",
        Command::CopyName(details.full_name.clone()),
    ));
    actions.push(maximise_button(screen, Pane::Details));
    actions
}
