//! The open profiles and all else that the page remembers.

mod batch;
mod opening;
mod reading;
mod saving;
mod sourcing;
mod steps;

pub use batch::Offer;

use crate::command::{Command, Dispatch, Panel};
use crate::dom;
use crate::host::DroppedFile;
use crate::positions::Positions;
use crate::settings::Settings;
use crate::sources::SourceChoices;
use crate::status::Phase;
use crate::subscription::QuestionContext;
use crate::view_state::{ViewChange, ViewState};
use crate::worker_client::WorkerClient;
use gloo::events::EventListener;
use js_sys::Uint8Array;
use profscope_protocol::{Answer, Lens, Question, Redact, Summary};
use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use steps::{Action, Steps};
use web_sys::File;
use yew::Callback;

/// A change to the workspace that comes from outside: a command, or the end of some work.
pub type Task = Box<dyn FnOnce(&mut Workspace)>;

/// Kept so that the profile can be read again.
#[derive(Clone)]
pub enum Origin {
    Files(Vec<File>),
    /// One of the executables may have written it.
    Gmon {
        gmon: File,
        executables: Vec<File>,
    },
    Report(Uint8Array),
}

impl Origin {
    pub fn files(&self) -> Vec<File> {
        match self {
            Self::Files(files) => files.clone(),
            Self::Gmon { gmon, executables } => {
                [gmon].into_iter().chain(executables).cloned().collect()
            }
            Self::Report(_) => Vec::new(),
        }
    }
}

pub enum Stage {
    Fetching,
    Queued,
    Reading(WorkerClient, f32),
    Ready(WorkerClient, Rc<Summary>),
    Dead(String),
}

#[derive(Clone, PartialEq)]
pub struct Baseline {
    /// `None` for the baseline within a saved report, which has no tab.
    pub id: Option<u32>,
    pub name: String,
    pub link: Option<String>,
}

pub enum Comparing {
    /// Starts once both are read.
    Wanted(Option<u32>),
    Running,
}

pub struct OpenProfile {
    pub id: u32,
    /// As on its tab. No two open profiles have the same.
    pub name: String,
    pub stage: Stage,
    pub view_state: Rc<ViewState>,
    pub baseline: Option<Baseline>,
    pub comparing: Option<Comparing>,
    pub is_pasted: bool,
    pub positions: Rc<RefCell<Positions>>,
    pub source_choices: Rc<SourceChoices>,
    origin: Origin,
    /// The file's own name, and that with the folders that are known. The latter tells it from a namesake.
    file_name: String,
    path: String,
    /// What to tell the user once it is open.
    remark: Option<String>,
    /// Once it is read: enough to tell whether a link gives the same file again.
    contents: Option<reading::Contents>,
    /// What the summary's facts and totals are of.
    summarised: reading::Summarised,
    /// Its path on this host.
    link: Option<String>,
    /// Files that came together share it.
    batch: u32,
    revision: u32,
    /// How many of its workers have died.
    deaths: u32,
    /// If it turns out to be no profile, it is source with an unusual name.
    maybe_source: bool,
}

impl OpenProfile {
    pub fn summary(&self) -> Option<&Rc<Summary>> {
        if let Stage::Ready(_, summary) = &self.stage {
            Some(summary)
        } else {
            None
        }
    }

    pub fn worker(&self) -> Option<&WorkerClient> {
        if let Stage::Ready(worker, _) | Stage::Reading(worker, _) = &self.stage {
            Some(worker)
        } else {
            None
        }
    }

    pub fn is_loading(&self) -> bool {
        matches!(
            self.stage,
            Stage::Fetching | Stage::Queued | Stage::Reading(..)
        )
    }

    pub fn can_merge(&self) -> bool {
        self.summary().is_some() && !matches!(self.origin, Origin::Report(_))
    }
}

pub struct Message {
    pub text: String,
    pub is_error: bool,
}

pub struct Workspace {
    pub dispatch: Dispatch,
    pub profiles: Vec<OpenProfile>,
    pub messages: Vec<Message>,
    pub panel: Option<Panel>,
    pub settings: Settings,
    pub redact: Option<Redact>,
    pub include_source: bool,
    pub sources: Rc<Vec<Rc<DroppedFile>>>,
    pub toast: Option<String>,
    pub licences: String,
    post: Callback<Task>,
    /// The profiles that have been shown, the current one last.
    shown: Vec<u32>,
    last_id: u32,
    batch: batch::Batch,
    unpaired: batch::UnpairedFiles,
    steps: Steps,
    running_tasks: u32,
    toast_timer: Option<gloo::timers::callback::Timeout>,
    source_picker: Option<EventListener>,
}

impl Workspace {
    pub fn new(post: Callback<Task>) -> Self {
        let dispatch =
            post.reform(|command| Box::new(|workspace: &mut Self| workspace.run(command)) as Task);
        let mut workspace = Self {
            dispatch,
            profiles: Vec::new(),
            messages: Vec::new(),
            panel: None,
            settings: Settings::load(),
            redact: None,
            include_source: false,
            sources: Rc::default(),
            toast: None,
            licences: String::new(),
            post,
            shown: Vec::new(),
            last_id: 0,
            batch: batch::Batch::default(),
            unpaired: batch::UnpairedFiles::default(),
            steps: Steps::default(),
            running_tasks: 0,
            toast_timer: None,
            source_picker: None,
        };
        workspace.open_at_start();
        workspace.advance();
        workspace
    }

    pub fn get(&self, id: u32) -> Option<&OpenProfile> {
        self.profiles.iter().find(|profile| profile.id == id)
    }

    fn get_mut(&mut self, id: u32) -> Option<&mut OpenProfile> {
        self.profiles.iter_mut().find(|profile| profile.id == id)
    }

    pub fn current(&self) -> Option<&OpenProfile> {
        let shown = self.shown.last().and_then(|id| self.get(*id));
        shown.or(self.profiles.first())
    }

    /// The baseline's tab may have been renamed since, or closed.
    pub fn baseline_name<'a>(&'a self, profile: &'a OpenProfile) -> Option<&'a str> {
        let baseline = profile.baseline.as_ref()?;
        Some(
            baseline
                .id
                .and_then(|id| self.get(id))
                .map_or(&baseline.name, |tab| &tab.name),
        )
    }

    pub fn question_context(&self) -> Option<QuestionContext> {
        let profile = self.current()?;
        let Stage::Ready(worker, _) = &profile.stage else {
            return None;
        };
        Some(self.question_context_of(profile, worker))
    }

    pub fn question_context_of(
        &self,
        profile: &OpenProfile,
        worker: &WorkerClient,
    ) -> QuestionContext {
        let lens = Lens {
            full_names: self.settings.full_names,
            ..profile.view_state.lens.clone()
        };
        QuestionContext {
            worker: worker.clone(),
            lens,
            revision: profile.revision,
        }
    }

    pub fn phase(&self) -> Phase {
        match self.current() {
            Some(profile) if profile.is_loading() || profile.comparing.is_some() => Phase::Loading,
            Some(OpenProfile {
                stage: Stage::Dead(_),
                ..
            }) => Phase::Error,
            _ if self.last_open_failed() => Phase::Error,
            Some(profile) => Phase::Showing(profile.id),
            None => Phase::Empty,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running_tasks > 0 || self.profiles.iter().any(OpenProfile::is_loading)
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::PickProfiles => dom::find("input[type=file]")
                .iter()
                .for_each(|input| input.click()),
            Command::OpenFiles(files) => self.open_files(files),
            Command::Dropped(files) => self.take_drop(files),
            Command::OpenText(text) => self.open_text(&text),
            Command::OpenExample(name, baseline) => self.open_example(name, baseline),
            Command::FollowLink => {
                self.steps.arrive_at_new_entry();
                self.follow_link();
            }
            Command::Show(id) => {
                self.batch.failed = false;
                self.steps.begin(Action::Single);
                self.show(id);
            }
            Command::Close(id) => {
                self.batch.failed = false;
                self.close(id);
            }
            Command::ReadAgain(id) => self
                .get_mut(id)
                .into_iter()
                .for_each(|profile| profile.stage = Stage::Queued),
            Command::Merge(ids) => self.merge(&ids),
            Command::Compare { profile, baseline } => self.compare(profile, baseline),
            Command::DismissOffer => self.batch.offered = false,
            Command::DismissMessage(index) => self.dismiss(index),
            Command::Fail(text) => self.fail(text),
            Command::ChangeView(change) => self.act(Action::of(&change), [change]),
            Command::Correct(change) => self.change(change),
            Command::Visit(function) => {
                self.act(Action::Single, [ViewChange::Select(Some(function))])
            }
            Command::VisitAnd(function, change) => {
                self.act(Action::Single, [ViewChange::Select(Some(function)), change])
            }
            Command::Retrace(step) => self.retrace(step),
            Command::OpenHottestPath => self.open_hottest_path(),
            Command::PickSources { folder } => self.pick_sources(folder),
            Command::AddSources(files) => self.add_sources(files),
            Command::GiveSource(wanted, source) => self.give_source(&wanted, Some(source)),
            Command::ChooseSource(wanted, source) => self.choose_source(&wanted, source),
            Command::Save(export, ending) => self.save(export, &ending),
            Command::SaveReport => self.save_report(),
            Command::CopyTable(query) => self.copy_table(query),
            Command::CopyLink => self.copy_link(),
            Command::CopyName(name) => self.copy_name(name),
            Command::Redact(redact) => self.redact = redact,
            Command::IncludeSource(include) => self.include_source = include,
            Command::Panel(panel) => self.open_panel(panel),
            Command::Settings(settings) => {
                settings.save();
                self.settings = settings;
            }
            Command::PaneLayout(pane_layout) => self.run(Command::Settings(Settings {
                pane_layout,
                ..self.settings
            })),
        }
    }

    /// Runs `work` while the page counts as busy, and then the task that it gives.
    fn spawn(&mut self, work: Pin<Box<dyn Future<Output = Task>>>) {
        self.running_tasks += 1;
        let post = self.post.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let finish = work.await;
            post.emit(Box::new(|workspace| {
                workspace.running_tasks -= 1;
                finish(workspace);
            }));
        });
    }

    fn show(&mut self, id: u32) {
        self.shown.retain(|other| *other != id);
        self.shown.push(id);
    }

    /// The profile that was seen before it takes its place.
    fn close(&mut self, id: u32) {
        self.get(id)
            .and_then(OpenProfile::worker)
            .into_iter()
            .for_each(WorkerClient::end);
        self.profiles.retain(|profile| profile.id != id);
        self.shown.retain(|other| *other != id);
    }

    /// Closes a tab that never showed a profile. The next of the files that came with it takes its place.
    fn discard(&mut self, id: u32) {
        let was_current = self.shown.last() == Some(&id);
        self.close(id);
        let next = self.batch_profiles().next().map(|profile| profile.id);
        if let Some(next) = next.filter(|_| was_current) {
            self.show(next);
        }
    }

    fn current_mut(&mut self) -> Option<&mut OpenProfile> {
        self.get_mut(self.current()?.id)
    }

    /// Changes the view as one step of Back.
    fn act<const N: usize>(&mut self, action: Action, changes: [ViewChange; N]) {
        self.batch.failed = false;
        self.panel.take_if(|panel| *panel == Panel::Hide);
        self.steps.begin(action);
        for change in changes {
            self.change(change);
        }
    }

    fn change(&mut self, change: ViewChange) {
        if let Some(profile) = self.current_mut() {
            Rc::make_mut(&mut profile.view_state).apply(change);
        }
    }

    fn open_hottest_path(&mut self) {
        let (Some(profile), Some(QuestionContext { worker, lens, .. })) =
            (self.current(), self.question_context())
        else {
            return;
        };
        let (id, question) = (
            profile.id,
            Question::HottestPath {
                bottom_up: profile.view_state.bottom_up,
                from: Vec::new(),
            },
        );
        self.spawn(Box::pin(async move {
            let answer = worker.ask(lens, question).await;
            task(move |workspace| {
                if let (Ok(Answer::Path(path)), Some(profile)) = (answer, workspace.get_mut(id)) {
                    Rc::make_mut(&mut profile.view_state).apply(ViewChange::OpenPath(path));
                    workspace.steps.begin(Action::Single);
                }
            })
        }));
    }

    fn open_panel(&mut self, panel: Option<Panel>) {
        self.panel = panel;
        if panel == Some(Panel::Licences) && self.licences.is_empty() {
            self.spawn(Box::pin(async {
                let text = crate::host::notices()
                    .await
                    .unwrap_or_else(|message| message);
                task(|workspace| workspace.licences = text)
            }));
        }
    }

    fn fail(&mut self, text: String) {
        self.messages.push(Message {
            text,
            is_error: true,
        });
    }

    fn tell(&mut self, text: String) {
        self.messages.retain(|message| message.text != text);
        self.messages.push(Message {
            text,
            is_error: false,
        });
    }

    fn dismiss(&mut self, index: usize) {
        if index < self.messages.len() {
            self.messages.remove(index);
        }
        self.batch.failed &= !self.messages.is_empty();
    }
}

fn task(change: impl FnOnce(&mut Workspace) + 'static) -> Task {
    Box::new(change)
}
