//! The pane of the views.

use super::source::SourceView;
use crate::command::Command;
use crate::components::basics::controls::{block, button, handler, sender, when};
use crate::components::basics::pane_layout::maximise_button;
use crate::components::basics::screen_state::ScreenState;
use crate::components::widgets::chart::ChartCanvas;
use crate::components::widgets::picture::PictureView;
use crate::components::widgets::table::TableView;
use crate::dom::{aria, focus};
use crate::pane::Pane;
use crate::view_kinds::{TableId, ViewTab};
use crate::view_state::ViewChange;
use profscope_protocol::PictureKind;
use std::rc::Rc;
use yew::prelude::*;

pub fn pane(screen: &Rc<ScreenState>) -> Html {
    let (dispatch, current) = (&screen.dispatch, screen.view_state.tab(&screen.info));
    let offered = ViewTab::offered(&screen.info);
    let tabs = offered.clone().into_iter().map(|tab| {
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
            "ArrowLeft" => offered.len() - 1,
            _ => return None,
        };
        let index = offered.iter().position(|tab| *tab == current)?;
        let next = offered[(index + step) % offered.len()];
        focus(&format!("#tab-{}", next.key()));
        Some(ViewChange::Tab(next).into())
    });
    let content = match screen.view_state.picture(current, screen.selected) {
        Some(PictureKind::Chart(view)) => html! {
            <ChartCanvas key={current.key()} screen={screen.clone()} {view} label={current.title()}
                tools={when(current == ViewTab::Flame && screen.info.has_graph, || directions(screen, current))} />
        },
        Some(kind) => html! {
            <PictureView key={current.key()} screen={screen.clone()} {kind} label={current.title()} />
        },
        None if current == ViewTab::Tree => {
            html! { <TableView screen={screen.clone()} table_id={TableId::Tree} /> }
        }
        None => html! { <SourceView screen={screen.clone()} /> },
    };
    let mut tools = Vec::new();
    if current == ViewTab::Tree && screen.info.has_graph {
        let hottest = button("Hottest path").title("Open the costliest chain of calls (h)");
        tools.push(hottest.sends(dispatch, Command::OpenHottestPath));
        tools.push(directions(screen, current));
    }
    html! {
        <section class="picture" aria-label="Views">
            <div class="view-bar">
                <div role="tablist" aria-label="View" {onkeydown}>{ Html::from_iter(tabs) }</div>
                { block("inline", tools) }
                { maximise_button(screen, Pane::Picture) }
            </div>
            <div role="tabpanel" aria-labelledby={format!("tab-{}", current.key())}>{ content }</div>
        </section>
    }
}

/// Only the flame graph has a sandwich.
fn directions(screen: &ScreenState, tab: ViewTab) -> Html {
    let (view_state, dispatch) = (&screen.view_state, &screen.dispatch);
    let is_sandwich = tab == ViewTab::Flame && view_state.sandwich;
    let direction = |text, bottom_up| {
        button(text)
            .pressed(!is_sandwich && view_state.bottom_up == bottom_up)
            .sends(dispatch, ViewChange::BottomUp(bottom_up))
    };
    let mut buttons = vec![direction("Top-down", false), direction("Bottom-up", true)];
    if tab == ViewTab::Flame {
        let sandwich = button("Sandwich")
            .title("The selected function, with its callers above and its callees below");
        buttons.push(
            sandwich
                .pressed(is_sandwich)
                .sends(dispatch, ViewChange::Sandwich),
        );
    }
    block("switch", buttons)
}
