//! The root component. It owns the runner, and draws the workspace after each event.

use super::profile::ProfileScreen;
use super::{banners, dialogs, header, start};
use crate::components::basics::screen_state::CurrentProfile;
use crate::listeners;
use crate::pane::Pane;
use crate::runner::{Input, Runner};
use crate::status::{Busy, set_phase};
use crate::workspace::{Phase, Stage};
use gloo::events::EventListener;
use yew::prelude::*;

pub struct App {
    runner: Runner,
    busy: Option<Busy>,
    /// The profile and the phase for which the current tab was last scrolled into view. The phase matters because a
    /// ready profile adds tools to the header, which take space from the tabs.
    revealed_in: Option<(u32, Phase)>,
    leave_guard: Option<EventListener>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Input;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let runner = Runner::start(context.link().callback(|input| input));
        Self {
            _listeners: listeners::attach(runner.dispatch()),
            runner,
            busy: Some(Busy::new(Pane::Page)),
            revealed_in: None,
            leave_guard: None,
        }
    }

    fn update(&mut self, _: &Context<Self>, input: Input) -> bool {
        self.busy = Some(Busy::new(Pane::Page));
        self.runner.handle(input);
        if self.runner.workspace().phase() == Phase::Loading {
            set_phase(Phase::Loading);
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let workspace = self.runner.workspace();
        let dispatch = self.runner.dispatch();
        let profile = workspace.current();
        let current = profile.and_then(|profile| CurrentProfile::new(&self.runner, profile));
        let lacking = profile.and_then(|profile| workspace.waits_for_module(profile));
        let content = match (profile, current, lacking) {
            (_, _, Some(lacking)) => banners::missing_module(lacking, dispatch),
            (Some(profile), Some(current), None) => {
                html! { <ProfileScreen key={profile.id} {current} /> }
            }
            (Some(profile), None, None) => match &profile.stage {
                Stage::Dead(cause) => banners::death(profile, cause, dispatch),
                _ => banners::progress(workspace, profile, dispatch),
            },
            (None, ..) if workspace.is_report => Html::default(),
            (None, ..) => start::screen(dispatch),
        };
        let hint = match (workspace.shows_source(), workspace.is_report) {
            (true, true) => "Drop source files",
            (true, false) => "Drop source files or profiles",
            (false, true) => "A saved report opens no other profiles",
            (false, false) => "Drop profiles to open them",
        };
        html! {
            <div class="page" data-drop-hint={hint}>
                { header::header(workspace, dispatch, &self.runner.profile_picker) }
                <main>
                    { banners::banners(workspace, dispatch) }
                    { content }
                </main>
                { banners::status_bar(workspace, dispatch) }
                { dialogs::dialog(workspace, dispatch) }
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let workspace = self.runner.workspace();
        let current = workspace
            .current()
            .map(|profile| (profile.id, workspace.phase()));
        if self.revealed_in != current {
            self.revealed_in = current;
            header::reveal_current_tab();
        }
        // A file can be opened again, but pasted text may exist nowhere else.
        if workspace.has_pasted_profile() && !crate::host::is_framed() {
            self.leave_guard
                .get_or_insert_with(listeners::ask_before_leaving);
        } else {
            self.leave_guard = None;
        }
        set_phase(workspace.phase());
        if !self.runner.is_busy() {
            self.busy = None;
        }
    }
}
