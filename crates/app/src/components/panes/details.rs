//! The selected function: its whole name, figures, callers and callees.

use crate::components::basics::controls::{
    block, button, dropdown, label, pairs, sender, span, swatch, when,
};

use crate::command::{Command, Panel};
use crate::components::basics::pane_layout::maximise_button;
use crate::components::basics::screen_state::{PaneProps, ScreenState};
use crate::components::widgets::rows::badges;
use crate::components::widgets::table::TableView;
use crate::pane::Pane;
use crate::question::GetDetails;
use crate::subscription::Subscription;
use crate::view_kinds::TableId;
use crate::view_state::ViewChange;
use profscope_protocol::{Details, Focus, Grouping, Hidden, Standing, Within};
use yew::prelude::*;

pub struct DetailsPane {
    details: Subscription<GetDetails>,
}

impl Component for DetailsPane {
    type Message = ();
    type Properties = PaneProps;

    fn create(context: &Context<Self>) -> Self {
        let details = Subscription::new(Pane::Details, context.link().callback(|()| ()));
        context.props().screen.ask_for_details(&details);
        Self { details }
    }

    fn changed(&mut self, context: &Context<Self>, _: &PaneProps) -> bool {
        context.props().screen.ask_for_details(&self.details);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let screen = &context.props().screen;
        let heading = match self.details.reply() {
            Some(reply) => heading(screen, &reply.answer),
            None => empty_heading(screen),
        };
        let tables = [TableId::Callers, TableId::Callees]
            .map(|table_id| html! { <TableView screen={screen.clone()} {table_id} /> });
        // Reserve the space for callers and callees from the start, so that the table above is not resized twice.
        let has_neighbours =
            screen.info.has_graph && (screen.selected.is_some() || !screen.is_settled);
        html! {
            <section class="details" aria-label="Details">
                { heading }
                { when(has_neighbours, || block("neighbours", tables.into())) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let screen = &context.props().screen;
        // A link may select a function that the profile does not have.
        if screen.view_state.selected.is_some()
            && self.details.is_fresh()
            && self
                .details
                .reply()
                .is_some_and(|reply| reply.answer == Details::default())
        {
            screen
                .dispatch
                .emit(Command::AmendStep(ViewChange::Select(None)));
        }
        self.details.drawn();
    }
}

/// The heading when nothing is selected. A maximised pane still needs its button to show all panes again.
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
                { when(details.standing != Standing::Own, || span("hint", "library")) }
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
    if screen.info.has_graph {
        let focus = ViewChange::Focus(screen.selected.map(Focus::Function));
        actions.push(action(
            "Focus",
            "Keep only what runs within this function (f)",
            focus.into(),
        ));
    }
    if let (Standing::Folded, Some(function)) = (details.standing, screen.selected) {
        actions.push(action(
            "Unfold",
            "Show the library functions that it calls",
            ViewChange::Unfold(function).into(),
        ));
    }
    if let (Some(cycle), Some(function)) = (details.cycle, screen.selected) {
        // Select the function explicitly. If it is selected only as the hottest, choosing another event could move the
        // selection out of the cycle.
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
        screen.menu == Some(Panel::Hide),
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
