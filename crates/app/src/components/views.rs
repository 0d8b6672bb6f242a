//! The pane of the five views.

use super::controls::{block, button, handler, sender, switch, when};
use super::picture::PictureView;
use super::profile::Scene;
use super::room::maximise_button;
use super::source::SourceView;
use super::table::TableView;
use crate::command::Command;
use crate::dom::{aria, focus};
use crate::status::Pane;
use crate::view::{Change, Grid, Tab};
use profscope_protocol::PictureKind;
use std::rc::Rc;
use yew::prelude::*;

pub fn pane(scene: &Rc<Scene>) -> Html {
    let (dispatch, current) = (&scene.dispatch, scene.view.tab(&scene.summary));
    let tabs = Tab::ALL.map(|tab| {
        html! {
            <button type="button" role="tab" id={format!("tab-{}", tab.key())} aria-selected={aria(tab == current)}
                tabindex={if tab == current { "0" } else { "-1" }} onclick={sender(dispatch, Change::Tab(tab).into())}>
                { tab.title() }
            </button>
        }
    });
    let onkeydown = handler(dispatch, move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => Tab::ALL.len() - 1,
            _ => return None,
        };
        let next = Tab::ALL[(current as usize + step) % Tab::ALL.len()];
        focus(&format!("#tab-{}", next.key()));
        Some(Change::Tab(next).into())
    });
    let direction = || {
        switch(
            dispatch,
            ["Top-down", "Bottom-up"],
            scene.view.bottom_up,
            |up| Change::BottomUp(up).into(),
        )
    };
    let content = match scene.view.picture(current) {
        Some(kind) => html! {
            <PictureView key={current.key()} scene={scene.clone()} {kind} label={current.title()} />
        },
        None if current == Tab::Tree => {
            html! { <TableView scene={scene.clone()} grid={Grid::Tree} /> }
        }
        None => html! { <SourceView scene={scene.clone()} /> },
    };
    let mut tools = Vec::new();
    if current == Tab::Tree && scene.summary.has_graph {
        let hottest = button("Hottest path").title("Open the costliest chain of calls (h)");
        tools.push(hottest.sends(dispatch, Command::OpenHottestPath));
    }
    if matches!(current, Tab::Flame | Tab::Tree) && scene.summary.has_graph {
        tools.push(direction());
    }
    html! {
        <section class="picture" aria-label="Views">
            { when(scene.summary.snapshot.is_some(), || html! {
                <div class="timeline">
                    <PictureView scene={scene.clone()} kind={PictureKind::Timeline} label="Heap over time" />
                </div>
            }) }
            <div class="view-bar">
                <div role="tablist" aria-label="View" {onkeydown}>{ Html::from_iter(tabs) }</div>
                { block("inline", tools) }
                { maximise_button(scene, Pane::Picture) }
            </div>
            <div role="tabpanel" aria-labelledby={format!("tab-{}", current.key())}>{ content }</div>
        </section>
    }
}
