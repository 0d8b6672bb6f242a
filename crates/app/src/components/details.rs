//! The selected function: its whole name, figures, callers and callees.

use super::controls::{block, button, label, pairs, sender, span, swatch, when};
use super::menus::dropdown;
use super::profile::{Scene, SceneProps};
use super::room::maximise_button;
use super::rows::badges;
use super::table::TableView;
use crate::command::{Command, Panel};
use crate::inquiry::Inquiry;
use crate::status::Pane;
use crate::view::{Change, Grid};
use profscope_protocol::{Answer, Details, Focus, Grouping, Hidden, Question, Within};
use yew::prelude::*;

/// The details of the selection, for the panes that need them.
pub struct DetailsInquiry(Inquiry);

impl DetailsInquiry {
    pub fn new(pane: Pane, on_reply: Callback<()>) -> Self {
        Self(Inquiry::new(pane, on_reply))
    }

    pub fn ask(&self, scene: &Scene) {
        match scene.selected {
            None if scene.is_settled => self.0.rest(),
            selected => self.0.ask(
                &scene.subject,
                selected.filter(|_| scene.is_settled).map(Question::Details),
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

pub struct DetailsPane(DetailsInquiry);

impl Component for DetailsPane {
    type Message = ();
    type Properties = SceneProps;

    fn create(context: &Context<Self>) -> Self {
        Self(DetailsInquiry::new(
            Pane::Details,
            context.link().callback(|()| ()),
        ))
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let scene = &context.props().scene;
        self.0.ask(scene);
        let tables = [Grid::Callers, Grid::Callees]
            .map(|grid| html! { <TableView scene={scene.clone()} {grid} /> });
        // Taking their room at once spares the table above a second size.
        let has_neighbours =
            scene.summary.has_graph && (scene.selected.is_some() || !scene.is_settled);
        html! {
            <section class="details" aria-label="Details">
                { self.0.get().map_or_else(|| empty_heading(scene), |details| heading(scene, &details)) }
                { when(has_neighbours, || block("neighbours", tables.into())) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let scene = &context.props().scene;
        // A link may select a function that the profile does not have.
        if scene.view.selected.is_some()
            && self.0.0.is_fresh()
            && self.0.get() == Some(Details::default())
        {
            scene.dispatch.emit(Command::Correct(Change::Select(None)));
        }
        self.0.drawn();
    }
}

/// A maximised pane keeps its way back even when there is nothing to select.
fn empty_heading(scene: &Scene) -> Html {
    when(scene.room.maximised == Some(Pane::Details), || {
        block("selection", vec![maximise_button(scene, Pane::Details)])
    })
}

fn heading(scene: &Scene, details: &Details) -> Html {
    let (dispatch, is_shortened) = (
        &scene.dispatch,
        details.label.to_string() != details.full_name,
    );
    let package = details.package.as_ref().map(|package| {
        let onclick =
            sender(dispatch, Change::Group(Some(Grouping::Package), Some(Within::Group(package.group))).into());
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
                { block("actions", actions(scene, details)) }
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

fn actions(scene: &Scene, details: &Details) -> Vec<Html> {
    let dispatch = &scene.dispatch;
    let action = |text: &str, title: &str, command: Command| {
        button(text)
            .class("quiet action")
            .title(title)
            .sends(dispatch, command)
    };
    let mut actions = Vec::new();
    if scene.summary.has_graph {
        let focus = Change::Focus(scene.selected.map(Focus::Function));
        actions.push(action(
            "Focus",
            "Keep only what runs within this function (f)",
            focus.into(),
        ));
    }
    if let (Some(cycle), Some(function)) = (details.cycle, scene.selected) {
        // The selection may only be the hottest function, and another event would then move it out of the cycle.
        let members =
            Command::VisitAnd(function, Change::Group(Some(Grouping::Cycle), Some(cycle)));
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
                item.sends(dispatch, Change::Hide(hidden.clone())),
                span("hint clipped", name),
            ],
        )
    };
    actions.push(dropdown(
        dispatch,
        Panel::Hide,
        scene.is_hide_menu_open,
        "Hide",
        &|| details.hideable.iter().map(hide).collect(),
    ));
    actions.push(action(
        "Copy name",
        "Copy its whole name",
        Command::CopyName(details.full_name.clone()),
    ));
    actions.push(maximise_button(scene, Pane::Details));
    actions
}
