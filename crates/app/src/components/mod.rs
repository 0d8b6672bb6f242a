//! The component tree. Components draw the workspace and the worker's answers, and send commands.

mod banners;
mod camera;
mod controls;
mod details;
mod dialogs;
mod findings;
mod functions;
mod header;
mod menus;
mod pane_layout;
mod picture;
mod profile;
mod rows;
mod scrolling;
mod shapes;
mod source;
mod start;
mod table;
mod views;
mod widths;

pub use camera::Camera;

use crate::listeners;
use crate::status::{Busy, Pane, Phase, set_phase};
use crate::workspace::{Stage, Task, Workspace};
use gloo::events::EventListener;
use profile::ProfileScreen;
use yew::prelude::*;

pub struct App {
    workspace: Workspace,
    busy: Option<Busy>,
    /// In which the current tab was last brought into view. The tools of a profile that is ready take room from the tabs.
    revealed_in: Option<(u32, Phase)>,
    leave_guard: Option<EventListener>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Task;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let workspace = Workspace::new(context.link().callback(|task| task));
        Self {
            _listeners: listeners::attach(&workspace.dispatch),
            workspace,
            busy: Some(Busy::new(Pane::Page)),
            revealed_in: None,
            leave_guard: None,
        }
    }

    fn update(&mut self, _: &Context<Self>, task: Task) -> bool {
        self.busy = Some(Busy::new(Pane::Page));
        task(&mut self.workspace);
        self.workspace.advance();
        if self.workspace.phase() == Phase::Loading {
            set_phase(Phase::Loading);
        }
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        let workspace = &self.workspace;
        let profile = workspace.current();
        let current = profile.and_then(|profile| profile::CurrentProfile::new(workspace, profile));
        let content = match (profile, current) {
            (Some(profile), Some(current)) => {
                html! { <ProfileScreen key={profile.id} {current} /> }
            }
            (Some(profile), None) => match &profile.stage {
                Stage::Dead(cause) => banners::death(profile, cause, &workspace.dispatch),
                _ => banners::progress(profile, &workspace.dispatch),
            },
            (None, _) => start::screen(&workspace.dispatch),
        };
        let hint = if workspace.shows_source() {
            "Drop source files or profiles"
        } else {
            "Drop profiles to open them"
        };
        html! {
            <div class="page" data-drop-hint={hint}>
                { header::header(workspace) }
                <main>
                    { banners::banners(workspace) }
                    { content }
                </main>
                { banners::status_bar(workspace) }
                { dialogs::dialog(workspace) }
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let current = self
            .workspace
            .current()
            .map(|profile| (profile.id, self.workspace.phase()));
        if std::mem::replace(&mut self.revealed_in, current) != current {
            header::reveal_current_tab();
        }
        // A file can be opened again, but pasted text may exist nowhere else.
        let has_paste = self
            .workspace
            .profiles
            .iter()
            .any(|profile| profile.is_pasted);
        self.leave_guard = has_paste.then(|| {
            self.leave_guard
                .take()
                .unwrap_or_else(listeners::ask_before_leaving)
        });
        set_phase(self.workspace.phase());
        if !self.workspace.is_busy() {
            self.busy = None;
        }
    }
}
