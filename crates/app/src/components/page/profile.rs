//! The screen of one open profile, and the shortcuts that act on it.

use crate::command::Command;
use crate::components::basics::controls::{block, button, clipped, sentence, switch, when};
use crate::components::basics::key_relay::KeyRelay;
use crate::components::basics::pane_layout::{Divider, divider};
use crate::components::basics::screen_state::{ComparedNames, CurrentProfile, ScreenState};
use crate::components::panes::details::DetailsPane;
use crate::components::panes::{functions, strip, views};
use crate::dom::{around, find, focus, listen};
use crate::listeners::shortcut;
use crate::pane::Pane;
use crate::question::{GetFilterError, GetOverview};
use crate::settings::PaneLayout;
use crate::subscription::Subscription;
use crate::view_kinds::ViewTab;
use crate::view_state::{ViewChange, ViewState};
use gloo::events::EventListener;
use gloo::utils::document;
use profscope_protocol::{Focus, Hidden, Key, Overview, RunChoice};
use std::rc::Rc;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub current: CurrentProfile,
}

pub enum Message {
    Replied,
    /// A shortcut key, and the pane that has the focus, if any.
    Key(String, Option<Pane>),
}

pub struct ProfileScreen {
    overview: Subscription<GetOverview>,
    filter_check: Subscription<GetFilterError>,
    table_keys: KeyRelay,
    _keys: EventListener,
}

impl ProfileScreen {
    fn selected(&self, view_state: &ViewState) -> Option<Key> {
        view_state
            .selected
            .or_else(|| self.overview.reply()?.answer.hottest)
    }

    fn ask(&self, current: &CurrentProfile) {
        self.overview.ask(&current.question_context, GetOverview);
        if current.view_state.lens.filter.is_regex {
            self.filter_check
                .ask(&current.question_context, GetFilterError);
        } else {
            self.filter_check.clear();
        }
    }

    fn command_for(
        &self,
        key: &str,
        pane: Option<Pane>,
        CurrentProfile {
            view_state,
            info,
            pane_layout,
            ..
        }: &CurrentProfile,
    ) -> Option<Command> {
        let tab = view_state.tab(info);
        let zoom = if tab == ViewTab::Flame {
            &view_state.flame_zoom
        } else {
            &view_state.treemap_zoom
        };
        let maximise = |maximised| {
            Some(Command::PaneLayout(PaneLayout {
                maximised,
                ..*pane_layout
            }))
        };
        let change = match key {
            // If no pane has the focus, maximise the views, which gain most from more space.
            "m" => {
                return maximise(
                    pane_layout
                        .maximised
                        .is_none()
                        .then_some(pane.unwrap_or(Pane::Picture)),
                );
            }
            // A table of groups need not list the selected function, so the key is for the row at its cursor.
            "x" | "f"
                if view_state.grouping.is_some()
                    && pane.is_none_or(|pane| pane == Pane::Functions) =>
            {
                self.table_keys.pass(key);
                return None;
            }
            "c" => {
                let is_folded = view_state.lens.own_code.is_folded;
                let has_both = self.overview.reply()?.answer.own_code.has_both;
                (is_folded || has_both).then_some(ViewChange::FoldLibraries(!is_folded))?
            }
            "h" => return Some(Command::OpenHottestPath),
            "x" => ViewChange::Hide(Hidden::Function(self.selected(view_state)?)),
            "f" => view_state.toggling_focus(Focus::Function(self.selected(view_state)?)),
            "Escape" if !view_state.lens.filter.text.is_empty() => {
                ViewChange::Filter(String::new())
            }
            "Escape" if matches!(tab, ViewTab::Flame | ViewTab::Treemap) && !zoom.is_empty() => {
                ViewChange::Zoom(Vec::new())
            }
            "Escape" if tab == ViewTab::Graph && !view_state.revealed.is_empty() => {
                ViewChange::CloseChains
            }
            "Escape" if pane_layout.maximised.is_some() => return maximise(None),
            "Escape" if view_state.within.is_some() => ViewChange::Group(view_state.grouping, None),
            "Escape" if view_state.lens.focus.is_some() => ViewChange::Focus(None),
            "Escape" => view_state
                .lens
                .slice
                .range
                .map(|_| ViewChange::Range(None))?,
            _ => {
                let tab = ViewTab::ALL.get(key.parse::<usize>().ok()?.checked_sub(1)?);
                ViewChange::Tab(*tab.filter(|tab| ViewTab::offered(info).contains(tab))?)
            }
        };
        Some(change.into())
    }
}

fn pane_of(event: &Event) -> Option<Pane> {
    let panes = [
        ("section.functions", Pane::Functions),
        ("section.details", Pane::Details),
        ("section.picture", Pane::Picture),
    ];
    panes
        .into_iter()
        .find(|(selector, _)| around(event, selector).is_some())
        .map(|(_, pane)| pane)
}

impl Component for ProfileScreen {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
        let table_keys = KeyRelay::default();
        let relay = table_keys.clone();
        let keys = listen(&document(), "keydown", move |event| {
            match shortcut(event).as_deref() {
                Some("/") if find("[data-maximised]:not([data-maximised=functions])").is_none() => {
                    event.prevent_default();
                    focus(".filter input");
                }
                Some(key @ ("ArrowDown" | "ArrowUp"))
                    if around(event, ".menu, .grid").is_none() =>
                {
                    event.prevent_default();
                    relay.pass(key);
                }
                Some("[") => focus(".handle.from"),
                Some("]") => focus(".handle.to"),
                Some("Escape") if find(".menu-items").is_some() => {}
                Some(key) => link.send_message(Message::Key(key.into(), pane_of(event))),
                None => {}
            }
        });
        let on_reply = context.link().callback(|()| Message::Replied);
        let component = Self {
            overview: Subscription::new(Pane::Functions, on_reply.clone()),
            filter_check: Subscription::new(Pane::Functions, on_reply),
            table_keys,
            _keys: keys,
        };
        component.ask(&context.props().current);
        component
    }

    fn changed(&mut self, context: &Context<Self>, _: &Props) -> bool {
        self.ask(&context.props().current);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Message::Key(key, pane) = message else {
            return true;
        };
        let current = &context.props().current;
        if let Some(command) = self.command_for(&key, pane, current) {
            current.dispatch.emit(command);
        }
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let current = &context.props().current;
        let (reply, nothing) = (self.overview.reply(), Overview::default());
        let overview = reply.as_ref().map_or(&nothing, |reply| &reply.answer);
        let check = self.filter_check.reply();
        let filter_error = check.as_ref().and_then(|reply| reply.answer.as_deref());
        let is_settled = current.view_state.selected.is_some() || self.overview.is_fresh();
        let screen = Rc::new(ScreenState {
            current: current.clone(),
            selected: self.selected(&current.view_state),
            is_settled,
            table_keys: self.table_keys.clone(),
        });
        let class = classes!(
            "profile",
            current.info.is_comparison.then_some("comparison")
        );
        let pane_layout = current.pane_layout;
        let style = format!(
            "--tables-width:{}%;--details-height:{}%",
            Divider::TablesWidth.size(pane_layout),
            Divider::DetailsHeight.size(pane_layout)
        );
        html! {
            <div {class} {style}>
                { strip::pane(&screen) }
                { when(current.info.is_comparison, || verdict(current, overview)) }
                <div class="panes" data-maximised={pane_layout.maximised_name()}>
                    { functions::pane(&screen, overview, filter_error) }
                    { when(current.info.has_graph, || divider(&current.dispatch, pane_layout, Divider::DetailsHeight)) }
                    <DetailsPane screen={screen.clone()} />
                    { divider(&current.dispatch, pane_layout, Divider::TablesWidth) }
                    { views::pane(&screen) }
                </div>
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.overview.drawn();
        self.filter_check.drawn();
    }
}

fn verdict(current: &CurrentProfile, overview: &Overview) -> Html {
    let names = current
        .compared
        .as_ref()
        .map(|ComparedNames { baseline, own }| {
            let (before, after) = if current.view_state.lens.swapped {
                (own, baseline)
            } else {
                (baseline, own)
            };
            format!("Before: {before} · After: {after}")
        });
    let names = names
        .as_ref()
        .or(overview.sides.as_ref())
        .map(|names| clipped("hint", names));
    let verdict = html! { <p class="verdict">{ overview.verdict.as_ref().map(|verdict| sentence(&current.dispatch, verdict)) }</p> };
    let text = vec![verdict, names.unwrap_or_default()];
    let controls = comparison_controls(current);
    block(
        "verdict-bar",
        vec![block("verdict-text", text), block("inline", controls)],
    )
}

/// The controls of a comparison, which stand beside its verdict.
fn comparison_controls(current: &CurrentProfile) -> Vec<Html> {
    let (dispatch, view_state) = (&current.dispatch, &current.view_state);
    let stop = match current.compared {
        Some(_) => Command::Compare {
            profile: current.id,
            baseline: None,
        },
        None => match view_state
            .lens
            .series
            .runs
            .filter(|runs| runs.compared().is_some())
        {
            Some(runs) => ViewChange::Runs(Some(RunChoice::alone(runs.shown))).into(),
            None => ViewChange::StopComparingWithin.into(),
        },
    };
    vec![
        button("Swap")
            .title("Exchange before and after")
            .sends(dispatch, ViewChange::Swap),
        switch(
            dispatch,
            ["Absolute", "Shares"],
            view_state.lens.shares,
            |shares| ViewChange::Shares(shares).into(),
        ),
        button("Stop comparing").sends(dispatch, stop),
    ]
}
