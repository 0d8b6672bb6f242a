//! The screen of one open profile, and the shortcuts that act on it.

use super::controls::{block, clipped, sentence, when};
use super::details::DetailsPane;
use super::pane_layout::{Edge, divider};
use super::{functions, menus, views};
use crate::command::{Command, Dispatch, Panel};
use crate::dom::{around, find, focus, listen};
use crate::host::DroppedFile;
use crate::listeners::shortcut;
use crate::positions::Positions;
use crate::settings::PaneLayout;
use crate::sources::SourceChoices;
use crate::status::Pane;
use crate::subscription::{QuestionContext, Subscription};
use crate::view_state::{ViewChange, ViewState, ViewTab};
use crate::workspace::{OpenProfile, Stage, Workspace};
use gloo::events::EventListener;
use gloo::utils::document;
use profscope_protocol::{Answer, Focus, Hidden, Overview, Question, Summary};
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;
use web_sys::KeyboardEventInit;
use yew::prelude::*;

/// The part of the workspace that concerns the current profile.
#[derive(Clone)]
pub struct CurrentProfile {
    pub question_context: QuestionContext,

    pub summary: Rc<Summary>,
    pub view_state: Rc<ViewState>,
    pub sources: Rc<Vec<Rc<DroppedFile>>>,
    pub source_choices: Rc<SourceChoices>,
    pub positions: Rc<RefCell<Positions>>,
    pub dispatch: Dispatch,
    pub pane_layout: PaneLayout,
    pub is_hide_menu_open: bool,
    id: u32,
    /// The names of the baseline and of the profile.
    compared: Option<[String; 2]>,
}

impl CurrentProfile {
    /// `None` until the profile is read, and compared if that was asked for.
    pub fn new(workspace: &Workspace, profile: &OpenProfile) -> Option<Self> {
        let (Stage::Ready(worker, summary), None) = (&profile.stage, &profile.comparing) else {
            return None;
        };
        Some(Self {
            question_context: workspace.question_context_of(profile, worker),
            summary: summary.clone(),
            view_state: profile.view_state.clone(),
            sources: workspace.sources.clone(),
            source_choices: profile.source_choices.clone(),
            positions: profile.positions.clone(),
            dispatch: workspace.dispatch.clone(),
            pane_layout: workspace.settings.pane_layout,
            is_hide_menu_open: workspace.panel == Some(Panel::Hide),
            id: profile.id,
            compared: workspace
                .baseline_name(profile)
                .map(|baseline| [baseline.into(), profile.name.clone()]),
        })
    }
}

impl PartialEq for CurrentProfile {
    fn eq(&self, other: &Self) -> bool {
        self.question_context == other.question_context
            && (self.pane_layout, self.is_hide_menu_open)
                == (other.pane_layout, other.is_hide_menu_open)
            && Rc::ptr_eq(&self.view_state, &other.view_state)
            && Rc::ptr_eq(&self.sources, &other.sources)
            && Rc::ptr_eq(&self.source_choices, &other.source_choices)
            && self.compared == other.compared
            && Rc::ptr_eq(&self.summary, &other.summary)
    }
}

/// What every pane is given.
#[derive(Clone, PartialEq)]
pub struct ScreenState {
    current: CurrentProfile,
    /// The user's choice, or else the hottest function.
    pub selected: Option<u32>,
    /// Until then `selected` may be about to change, and nothing that depends on it is asked.
    pub is_settled: bool,
}

impl Deref for ScreenState {
    type Target = CurrentProfile;

    fn deref(&self) -> &CurrentProfile {
        &self.current
    }
}

#[derive(PartialEq, Properties)]
pub struct PaneProps {
    pub screen: Rc<ScreenState>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub current: CurrentProfile,
}

pub enum Message {
    Replied,
    /// With the pane that has the focus, if any.
    Key(String, Option<Pane>),
}

pub struct ProfileScreen {
    overview: Subscription,
    filter_check: Subscription,
    _keys: EventListener,
}

impl ProfileScreen {
    fn selected(&self, view_state: &ViewState) -> Option<u32> {
        view_state
            .selected
            .or_else(|| match &self.overview.reply()?.answer {
                Answer::Overview(overview) => overview.hottest,
                _ => None,
            })
    }

    fn command_for(
        &self,
        key: &str,
        pane: Option<Pane>,
        CurrentProfile {
            view_state,
            summary,
            pane_layout,
            ..
        }: &CurrentProfile,
    ) -> Option<Command> {
        let tab = view_state.tab(summary);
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
            // The views gain most from more room.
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
                pass_to_table(key);
                return None;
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
            "Escape" => view_state.lens.focus.map(|_| ViewChange::Focus(None))?,
            _ => ViewChange::Tab(*ViewTab::ALL.get(key.parse::<usize>().ok()?.checked_sub(1)?)?),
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

/// Moves the focus to the function table, which takes the key once the present event is over.
pub fn pass_to_table(key: &str) {
    let options = KeyboardEventInit::new();
    options.set_key(key);
    options.set_bubbles(true);
    options.set_cancelable(true);
    if let (Some(table), Ok(event)) = (
        find(".functions .grid"),
        KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &options),
    ) {
        wasm_bindgen_futures::spawn_local(async move {
            let _ = table.focus();
            let _ = table.dispatch_event(&event);
        });
    }
}

impl Component for ProfileScreen {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let link = context.link().clone();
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
                    pass_to_table(key);
                }
                Some("Escape") if find(".menu-items").is_some() => {}
                Some(key) => link.send_message(Message::Key(key.into(), pane_of(event))),
                None => {}
            }
        });
        let subscription = || {
            Subscription::new(
                Pane::Functions,
                context.link().callback(|()| Message::Replied),
            )
        };
        Self {
            overview: subscription(),
            filter_check: subscription(),
            _keys: keys,
        }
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
        self.overview
            .ask(&current.question_context, Some(Question::Overview));
        let (reply, nothing) = (self.overview.reply(), Overview::default());
        let overview = match reply.as_ref().map(|reply| &reply.answer) {
            Some(Answer::Overview(overview)) => overview,
            _ => &nothing,
        };
        if current.view_state.lens.filter.is_regex {
            self.filter_check
                .ask(&current.question_context, Some(Question::FilterError));
        } else {
            self.filter_check.rest();
        }
        let check = self.filter_check.reply();
        let filter_error = match check.as_ref().map(|reply| &reply.answer) {
            Some(Answer::FilterError(error)) => error.as_deref(),
            _ => None,
        };
        let is_settled = current.view_state.selected.is_some() || self.overview.is_fresh();
        let screen = Rc::new(ScreenState {
            current: current.clone(),
            selected: self.selected(&current.view_state),
            is_settled,
        });
        let class = classes!(
            "profile",
            current.summary.is_comparison.then_some("comparison")
        );
        let pane_layout = current.pane_layout;
        let style = format!(
            "--tables-width:{}%;--details-height:{}%",
            Edge::TablesWidth.size(pane_layout),
            Edge::DetailsHeight.size(pane_layout)
        );
        html! {
            <div {class}>
                { when(current.summary.is_comparison, || verdict(current, overview)) }
                <div class="panes" {style} data-maximised={pane_layout.maximised_name()}>
                    { functions::pane(&screen, overview, filter_error) }
                    { when(current.summary.has_graph, || divider(&current.dispatch, pane_layout, Edge::DetailsHeight)) }
                    <DetailsPane screen={screen.clone()} />
                    { divider(&current.dispatch, pane_layout, Edge::TablesWidth) }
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
    let names = current.compared.as_ref().map(|[baseline, own]| {
        let (before, after) = if current.view_state.lens.swapped {
            (own, baseline)
        } else {
            (baseline, own)
        };
        clipped("hint", &format!("Before: {before} · After: {after}"))
    });
    let verdict = html! { <p class="verdict">{ overview.verdict.as_ref().map(|verdict| sentence(&current.dispatch, verdict)) }</p> };
    let text = vec![verdict, names.unwrap_or_default()];
    let controls = menus::comparison_controls(&current.dispatch, current.id, &current.view_state);
    block(
        "verdict-bar",
        vec![block("verdict-text", text), block("inline", controls)],
    )
}
