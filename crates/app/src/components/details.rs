//! The selected function: its exact figures, callers and callees.

use super::controls::{block, button, clipped, pairs, when};
use super::profile::{Scene, SceneProps};
use super::rows::badges;
use super::table::TableView;
use crate::inquiry::Inquiry;
use crate::status::Pane;
use crate::view::{Change, Grid};
use profscope_protocol::{Answer, Details, Grouping, Hidden, Question};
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
            selected => self.0.ask(&scene.subject, selected.filter(|_| scene.is_settled).map(Question::Details)),
        }
    }

    pub fn get(&self) -> Option<Details> {
        if let Answer::Details(details) = &self.0.reply()?.answer { Some(details.clone()) } else { None }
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
        Self(DetailsInquiry::new(Pane::Details, context.link().callback(|()| ())))
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let scene = &context.props().scene;
        self.0.ask(scene);
        let tables = [Grid::Callers, Grid::Callees].map(|grid| html! { <TableView scene={scene.clone()} {grid} /> });
        // Taking their room at once spares the table above a second size.
        let has_neighbours = scene.summary.has_graph && (scene.selected.is_some() || !scene.is_settled);
        html! {
            <section class="details" aria-label="Details">
                { self.0.get().map(|details| heading(scene, &details)) }
                { when(has_neighbours, || block("neighbours", tables.into())) }
            </section>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        let scene = &context.props().scene;
        // A link may select a function that the profile does not have.
        if scene.view.selected.is_some() && self.0.0.is_fresh() && self.0.get() == Some(Details::default()) {
            scene.dispatch.emit(Change::Select(None).into());
        }
        self.0.drawn();
    }
}

fn heading(scene: &Scene, details: &Details) -> Html {
    let action =
        |text: &str, title: &str, change| button(text).class("quiet").title(title).sends(&scene.dispatch, change);
    let mut actions = Vec::new();
    if scene.summary.has_graph {
        actions.push(action("Focus", "Keep only what runs within this function (f)", Change::Focus(scene.selected)));
    }
    if details.cycle.is_some() {
        let members = Change::Group(Some(Grouping::Cycle), details.cycle);
        actions.push(action("Show cycle", "List the members of its cycle", members));
    }
    for (hidden, name) in &details.hideable {
        let text = match hidden {
            Hidden::Function(_) => "Hide function",
            Hidden::File(_) => "Hide file",
            Hidden::Object(_) => "Hide library",
        };
        actions.push(action(text, &format!("Hide {name}; its cost goes to its callers"), Change::Hide(*hidden)));
    }
    html! {
        <div class="selection">
            <div class="selection-name">
                <h2 title={details.name.clone()}>{ &details.name }</h2>
                { badges(&details.badges) }
                { clipped("hint", &details.place) }
                { block("actions", actions) }
            </div>
            { pairs("figures", &details.figures) }
        </div>
    }
}
