//! The pane of the five views.

use super::source::SourceView;
use crate::command::Command;
use crate::components::basics::controls::{block, button, handler, sender, switch, when};
use crate::components::basics::pane_layout::maximise_button;
use crate::components::basics::screen_state::ScreenState;
use crate::components::widgets::picture::PictureView;
use crate::components::widgets::table::TableView;
use crate::dom::{aria, focus};
use crate::pane::Pane;
use crate::view_state::{TableId, ViewChange, ViewTab};
use profscope_protocol::PictureKind;
use std::rc::Rc;
use yew::prelude::*;

pub fn pane(screen: &Rc<ScreenState>) -> Html {
    let (dispatch, current) = (&screen.dispatch, screen.view_state.tab(&screen.summary));
    let tabs = ViewTab::ALL.map(|tab| {
        html! {
            <button type="button" role="tab" id={format!("tab-{}", tab.key())} aria-selected={aria(tab == current)}
                tabindex={if tab == current { "0" } else { "-1" }} onclick={sender(dispatch, ViewChange::Tab(tab).into())}>
                { tab.title() }
            </button>
        }
    });
    let onkeydown = handler(dispatch, move |event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => ViewTab::ALL.len() - 1,
            _ => return None,
        };
        let index = ViewTab::ALL.iter().position(|tab| *tab == current)?;
        let next = ViewTab::ALL[(index + step) % ViewTab::ALL.len()];
        focus(&format!("#tab-{}", next.key()));
        Some(ViewChange::Tab(next).into())
    });
    let direction = || {
        switch(
            dispatch,
            ["Top-down", "Bottom-up"],
            screen.view_state.bottom_up,
            |up| ViewChange::BottomUp(up).into(),
        )
    };
    let content = match screen.view_state.picture(current) {
        Some(kind) => html! {
            <PictureView key={current.key()} screen={screen.clone()} {kind} label={current.title()} />
        },
        None if current == ViewTab::Tree => {
            html! { <TableView screen={screen.clone()} table_id={TableId::Tree} /> }
        }
        None => html! { <SourceView screen={screen.clone()} /> },
    };
    let mut tools = Vec::new();
    if current == ViewTab::Tree && screen.summary.has_graph {
        let hottest = button("Hottest path").title("Open the costliest chain of calls (h)");
        tools.push(hottest.sends(dispatch, Command::OpenHottestPath));
    }
    if matches!(current, ViewTab::Flame | ViewTab::Tree) && screen.summary.has_graph {
        tools.push(direction());
    }
    html! {
        <section class="picture" aria-label="Views">
            { when(screen.summary.snapshot.is_some(), || html! {
                <div class="timeline">
                    <PictureView screen={screen.clone()} kind={PictureKind::Timeline} label="Heap over time" />
                </div>
            }) }
            <div class="view-bar">
                <div role="tablist" aria-label="View" {onkeydown}>{ Html::from_iter(tabs) }</div>
                { block("inline", tools) }
                { maximise_button(screen, Pane::Picture) }
            </div>
            <div role="tabpanel" aria-labelledby={format!("tab-{}", current.key())}>{ content }</div>
        </section>
    }
}
