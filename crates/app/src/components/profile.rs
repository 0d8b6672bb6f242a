//! The screen of one open profile, and the shortcuts that act on it.

use super::controls::{block, clipped, sentence, when};
use super::details::DetailsPane;
use super::room::{Edge, divider};
use super::{functions, menus, views};
use crate::command::{Command, Dispatch, Panel};
use crate::dom::{around, find, focus, listen};
use crate::host::DroppedFile;
use crate::inquiry::{Inquiry, Subject};
use crate::listeners::shortcut;
use crate::positions::Positions;
use crate::settings::Room;
use crate::sources::SourceChoices;
use crate::status::Pane;
use crate::view::{Change, Tab, View};
use crate::workspace::{Profile, Stage, Workspace};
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
pub struct Shown {
    pub subject: Subject,
    /// Until then `summary` is made up.
    pub is_read: bool,
    pub summary: Rc<Summary>,
    pub view: Rc<View>,
    pub sources: Rc<Vec<Rc<DroppedFile>>>,
    pub source_choices: Rc<SourceChoices>,
    pub positions: Rc<RefCell<Positions>>,
    pub dispatch: Dispatch,
    pub room: Room,
    pub is_hide_menu_open: bool,
    id: u32,
    /// The names of the baseline and of the profile.
    compared: Option<[String; 2]>,
}

impl Shown {
    /// During a long read the panes are laid out unseen, so that less is left to do when it ends.
    pub fn new(workspace: &Workspace, profile: &Profile) -> Option<Self> {
        let (bridge, summary) = match &profile.stage {
            _ if profile.comparing.is_some() => return None,
            Stage::Ready(bridge, summary) => (bridge, summary.clone()),
            Stage::Reading(bridge, share) if *share > 0.0 => (
                bridge,
                Rc::new(Summary {
                    has_graph: true,
                    ..Summary::default()
                }),
            ),
            _ => return None,
        };
        Some(Self {
            subject: workspace.subject_of(profile, bridge),
            is_read: !profile.is_loading(),
            summary,
            view: profile.view.clone(),
            sources: workspace.sources.clone(),
            source_choices: profile.source_choices.clone(),
            positions: profile.positions.clone(),
            dispatch: workspace.dispatch.clone(),
            room: workspace.settings.room,
            is_hide_menu_open: workspace.panel == Some(Panel::Hide),
            id: profile.id,
            compared: workspace
                .baseline_name(profile)
                .map(|baseline| [baseline.into(), profile.name.clone()]),
        })
    }
}

impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        self.subject == other.subject
            && self.is_read == other.is_read
            && (self.room, self.is_hide_menu_open) == (other.room, other.is_hide_menu_open)
            && Rc::ptr_eq(&self.view, &other.view)
            && Rc::ptr_eq(&self.sources, &other.sources)
            && Rc::ptr_eq(&self.source_choices, &other.source_choices)
            && self.compared == other.compared
            && (!self.is_read || Rc::ptr_eq(&self.summary, &other.summary))
    }
}

/// What every pane is given.
#[derive(Clone, PartialEq)]
pub struct Scene {
    shown: Shown,
    /// The user's choice, or else the hottest function.
    pub selected: Option<u32>,
    /// Until then `selected` may be about to change, and nothing that depends on it is asked.
    pub is_settled: bool,
}

impl Deref for Scene {
    type Target = Shown;

    fn deref(&self) -> &Shown {
        &self.shown
    }
}

#[derive(PartialEq, Properties)]
pub struct SceneProps {
    pub scene: Rc<Scene>,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub shown: Shown,
}

pub enum Message {
    Replied,
    /// With the pane that has the focus, if any.
    Key(String, Option<Pane>),
}

pub struct ProfileScreen {
    overview: Inquiry,
    filter_check: Inquiry,
    _keys: EventListener,
}

impl ProfileScreen {
    fn selected(&self, view: &View) -> Option<u32> {
        view.selected
            .or_else(|| match &self.overview.reply()?.answer {
                Answer::Overview(overview) => overview.hottest,
                _ => None,
            })
    }

    fn command_for(
        &self,
        key: &str,
        pane: Option<Pane>,
        Shown {
            view,
            summary,
            room,
            ..
        }: &Shown,
    ) -> Option<Command> {
        let tab = view.tab(summary);
        let zoom = if tab == Tab::Flame {
            &view.flame_zoom
        } else {
            &view.treemap_zoom
        };
        let maximise = |maximised| Some(Command::Room(Room { maximised, ..*room }));
        let change = match key {
            // The views gain most from more room.
            "m" => {
                return maximise(
                    room.maximised
                        .is_none()
                        .then_some(pane.unwrap_or(Pane::Picture)),
                );
            }
            // A table of groups need not list the selected function, so the key is for the row at its cursor.
            "x" | "f"
                if view.grouping.is_some() && pane.is_none_or(|pane| pane == Pane::Functions) =>
            {
                pass_to_table(key);
                return None;
            }
            "h" => return Some(Command::OpenHottestPath),
            "x" => Change::Hide(Hidden::Function(self.selected(view)?)),
            "f" => view.toggling_focus(Focus::Function(self.selected(view)?)),
            "Escape" if !view.lens.filter.text.is_empty() => Change::Filter(String::new()),
            "Escape" if matches!(tab, Tab::Flame | Tab::Treemap) && !zoom.is_empty() => {
                Change::Zoom(Vec::new())
            }
            "Escape" if tab == Tab::Graph && !view.revealed.is_empty() => Change::CloseChains,
            "Escape" if room.maximised.is_some() => return maximise(None),
            "Escape" if view.within.is_some() => Change::Group(view.grouping, None),
            "Escape" => view.lens.focus.map(|_| Change::Focus(None))?,
            _ => Change::Tab(*Tab::ALL.get(key.parse::<usize>().ok()?.checked_sub(1)?)?),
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
    if let (Some(grid), Ok(event)) = (
        find(".functions .grid"),
        KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &options),
    ) {
        wasm_bindgen_futures::spawn_local(async move {
            let _ = grid.focus();
            let _ = grid.dispatch_event(&event);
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
        let inquiry = || {
            Inquiry::new(
                Pane::Functions,
                context.link().callback(|()| Message::Replied),
            )
        };
        Self {
            overview: inquiry(),
            filter_check: inquiry(),
            _keys: keys,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Message::Key(key, pane) = message else {
            return true;
        };
        let shown = &context.props().shown;
        self.command_for(&key, pane, shown)
            .filter(|_| shown.is_read)
            .into_iter()
            .for_each(|command| shown.dispatch.emit(command));
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let shown = &context.props().shown;
        self.overview
            .ask(&shown.subject, shown.is_read.then_some(Question::Overview));
        let (reply, nothing) = (self.overview.reply(), Overview::default());
        let overview = match reply.as_ref().map(|reply| &reply.answer) {
            Some(Answer::Overview(overview)) => overview,
            _ => &nothing,
        };
        match shown.is_read && shown.view.lens.filter.is_regex {
            true => self
                .filter_check
                .ask(&shown.subject, Some(Question::FilterError)),
            false => self.filter_check.rest(),
        }
        let check = self.filter_check.reply();
        let filter_error = match check.as_ref().map(|reply| &reply.answer) {
            Some(Answer::FilterError(error)) => error.as_deref(),
            _ => None,
        };
        let is_settled =
            shown.is_read && (shown.view.selected.is_some() || self.overview.is_fresh());
        let scene = Rc::new(Scene {
            shown: shown.clone(),
            selected: self.selected(&shown.view),
            is_settled,
        });
        let class = classes!(
            "profile",
            shown.summary.is_comparison.then_some("comparison"),
            (!shown.is_read).then_some("unseen")
        );
        let room = shown.room;
        let style = format!(
            "--tables-width:{}%;--details-height:{}%",
            Edge::TablesWidth.size(room),
            Edge::DetailsHeight.size(room)
        );
        html! {
            <div {class}>
                { when(shown.summary.is_comparison, || verdict(shown, overview)) }
                <div class="panes" {style} data-maximised={room.maximised_name()}>
                    { functions::pane(&scene, overview, filter_error) }
                    { when(shown.summary.has_graph, || divider(&shown.dispatch, room, Edge::DetailsHeight)) }
                    <DetailsPane scene={scene.clone()} />
                    { divider(&shown.dispatch, room, Edge::TablesWidth) }
                    { views::pane(&scene) }
                </div>
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.overview.drawn();
        self.filter_check.drawn();
    }
}

fn verdict(shown: &Shown, overview: &Overview) -> Html {
    let names = shown.compared.as_ref().map(|[baseline, own]| {
        let (before, after) = if shown.view.lens.swapped {
            (own, baseline)
        } else {
            (baseline, own)
        };
        clipped("hint", &format!("Before: {before} · After: {after}"))
    });
    let verdict = html! { <p class="verdict">{ overview.verdict.as_ref().map(|verdict| sentence(&shown.dispatch, verdict)) }</p> };
    let text = vec![verdict, names.unwrap_or_default()];
    let controls = menus::comparison_controls(&shown.dispatch, shown.id, &shown.view);
    block(
        "verdict-bar",
        vec![block("verdict-text", text), block("inline", controls)],
    )
}
