//! Carries out the workspace's effects in the browser, and feeds their outcomes back as events. It decides nothing.

mod exports;
mod source_text;

use crate::command::{Command, Dispatch, SourcePicker};
use crate::dom::{self, browser_file, file_handle, listed_files, listen};
use crate::files::FileHandle;
use crate::question::{GetHottestPath, GetProfileInfo, ReadLink, WriteLink};
use crate::settings::{STORAGE_KEY, Settings};
use crate::worker_client::{Notice, ReadInput, WorkerClient};
use crate::workspace::{
    Companions, CopyKind, Effect, InfoKey, Origin, PageEvent, RemoteFile, Start, WorkerId,
    Workspace,
};
use crate::{font, history, host};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use js_sys::Uint8Array;
use profscope_protocol::Opening;
use profscope_protocol::link::Wording;
use std::collections::HashMap;
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, Storage};
use yew::{Callback, NodeRef};

const TOAST_MS: u32 = 2500;

/// An event on its way to the workspace.
pub struct Input {
    event: PageEvent,
    /// Whether the event is the outcome of a task that has kept the page busy.
    ends_task: bool,
}

pub struct Runner {
    workspace: Workspace,
    send: Callback<Input>,
    dispatch: Dispatch,
    workers: HashMap<WorkerId, WorkerClient>,
    /// The encoded profiles of the saved report, if this page is one.
    report_profiles: Vec<Uint8Array>,
    running_tasks: u32,
    toast_timer: Option<Timeout>,
    file_picker: Option<EventListener>,
    /// The `<input>` that opens profiles.
    pub profile_picker: NodeRef,
}

impl Runner {
    /// The caller must pass every `Input` that `send` receives to [`Runner::handle`].
    pub fn start(send: Callback<Input>) -> Self {
        let settings = load_settings();
        show_theme(settings);
        let (start, report_profiles) = match host::report() {
            Some(report) => (
                Start::Report {
                    parameters: report.parameters,
                    profile_count: report.profiles.len(),
                },
                report.profiles,
            ),
            None => (Start::Link(dom::address_fragment()), Vec::new()),
        };
        let (workspace, effects) = Workspace::new(settings, start);
        let mut runner = Self {
            workspace,
            dispatch: send.reform(|command| Input {
                event: PageEvent::Command(command),
                ends_task: false,
            }),
            send,
            workers: HashMap::new(),
            report_profiles,
            running_tasks: 0,
            toast_timer: None,
            file_picker: None,
            profile_picker: NodeRef::default(),
        };
        for effect in effects {
            runner.carry_out(effect);
        }
        host::listen_to_embedder(runner.event_sender().reform(PageEvent::Handover));
        runner
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn dispatch(&self) -> &Dispatch {
        &self.dispatch
    }

    /// The client of a worker. It exists from the worker's first effect until [`Effect::EndWorker`], and the workspace
    /// uses no id outside that time, so the lookup cannot fail.
    pub fn worker(&self, id: WorkerId) -> WorkerClient {
        self.workers[&id].clone()
    }

    pub fn is_busy(&self) -> bool {
        self.running_tasks > 0 || self.workspace.is_loading()
    }

    pub fn handle(&mut self, input: Input) {
        if input.ends_task {
            self.running_tasks -= 1;
        }
        self.update(input.event);
    }

    fn update(&mut self, event: PageEvent) {
        for effect in self.workspace.update(event) {
            self.carry_out(effect);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::PickProfiles => {
                if let Some(input) = self.profile_picker.cast::<HtmlInputElement>() {
                    input.click();
                }
            }
            Effect::PickSources(picker) => self.pick_files(picker, Command::AddSources),
            Effect::PickCompanionFolder => {
                self.pick_files(SourcePicker::Folder, Command::AddCompanionFolder)
            }
            Effect::Fetch { profile, file } => self.spawn(async move {
                let file = match file {
                    RemoteFile::Example(name) => host::example(&name).await,
                    RemoteFile::Link(path) => host::fetch_profile(&path).await,
                };
                PageEvent::Fetched {
                    profile,
                    outcome: file.map(file_handle),
                }
            }),
            Effect::Unpack { profile, archive } => self.spawn(async move {
                let outcome = host::unpack(browser_file(&archive)).await;
                PageEvent::Unpacked { profile, outcome }
            }),
            Effect::FetchLicences => self.spawn(async {
                PageEvent::Licences(host::notices().await.unwrap_or_else(|message| message))
            }),
            Effect::Inspect { worker, files } => self.inspect(worker, &files),
            Effect::Read {
                worker,
                origin,
                companions,
            } => self.read(worker, &origin, &companions),
            Effect::EndWorker(worker) => {
                if let Some(client) = self.workers.remove(&worker) {
                    client.end();
                }
            }
            Effect::Compare { worker, baseline } => {
                let client = self.worker(worker);
                let other = baseline.as_ref().map(|other| self.worker(other.worker));
                self.spawn(async move {
                    PageEvent::Compared {
                        worker,
                        baseline: baseline.map(|other| other.baseline),
                        outcome: client.compare_with(other.as_ref()).await,
                    }
                });
            }
            Effect::AskForInfo { worker, lens } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    PageEvent::InfoArrived {
                        worker,
                        key: InfoKey::of(&lens),
                        outcome: client.ask(lens, &GetProfileInfo).await,
                    }
                });
            }
            Effect::FindHottestPath {
                worker,
                lens,
                bottom_up,
            } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    let outcome = client.ask(lens, &GetHottestPath { bottom_up }).await;
                    PageEvent::HottestPath { worker, outcome }
                });
            }
            Effect::SendSource {
                worker,
                file,
                source,
            } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    let outcome = source_text::send_source(&client, file, source.as_ref()).await;
                    PageEvent::SourceSent { worker, outcome }
                });
            }
            Effect::Export(job) => {
                let client = self.worker(job.worker);
                self.spawn(async move {
                    let outcome = exports::export(&client, &job).await;
                    PageEvent::Exported {
                        worker: job.worker,
                        destination: job.destination,
                        outcome,
                    }
                });
            }
            Effect::CopyName(name) => self.spawn(copied(CopyKind::Name, name)),
            Effect::CopyLink {
                worker,
                lens,
                parameters,
            } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    let link = client
                        .ask(lens, &WriteLink(parameters, Wording::Names))
                        .await;
                    match link {
                        Ok(link) => {
                            copied(CopyKind::Link, dom::address_with(&format!("#{link}"))).await
                        }
                        Err(failure) => PageEvent::Command(Command::Fail(failure.message)),
                    }
                });
            }
            Effect::ReadLink {
                worker,
                lens,
                parameters,
            } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    let outcome = client.ask(lens, &ReadLink(parameters)).await;
                    PageEvent::LinkRead { worker, outcome }
                });
            }
            Effect::StartToastTimer => {
                let send = self.event_sender();
                self.toast_timer = Some(Timeout::new(TOAST_MS, move || {
                    send.emit(PageEvent::ToastExpired)
                }));
            }
            Effect::SaveSettings(settings) => {
                show_theme(settings);
                save_settings(settings);
            }
            Effect::AnswerEmbedder(errors) => host::answer_embedder(&errors.join("\n")),
            Effect::TellSelection {
                worker,
                lens,
                question,
            } => {
                let client = self.worker(worker);
                self.spawn(async move {
                    if let Ok(Some(selected)) = client.ask(lens, &question).await {
                        host::tell_selection(&selected);
                    }
                    PageEvent::SelectionTold
                });
            }
            Effect::ReplaceHistory(entry) => history::replace(&entry),
            Effect::PushHistory(number) => self.update(PageEvent::HistoryPushed {
                is_accepted: history::push(number),
            }),
        }
    }

    /// A callback for events that end no task, so that the page does not count as busy while it waits for them.
    fn event_sender(&self) -> Callback<PageEvent> {
        self.send.reform(|event| Input {
            event,
            ends_task: false,
        })
    }

    /// The page counts as busy until the task's event has been handled.
    fn spawn(&mut self, task: impl Future<Output = PageEvent> + 'static) {
        self.running_tasks += 1;
        let send = self.send.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let event = task.await;
            send.emit(Input {
                event,
                ends_task: true,
            });
        });
    }

    /// The worker of this id, which is started if it is new.
    fn started(&mut self, worker: WorkerId) -> WorkerClient {
        let notify = self.event_sender().reform(move |notice| match notice {
            Notice::Progress(share) => PageEvent::Progress { worker, share },
            Notice::Died(cause) => PageEvent::WorkerDied { worker, cause },
        });
        let known = self.workers.entry(worker);
        known.or_insert_with(|| WorkerClient::start(notify)).clone()
    }

    fn inspect(&mut self, worker: WorkerId, files: &[FileHandle]) {
        let paths = files.iter().map(|file| file.path.clone()).collect();
        let files: Vec<_> = files.iter().map(browser_file).collect();
        let inspecting = self.started(worker).inspect(&files, paths);
        self.spawn(async move {
            let outcome = inspecting.await;
            PageEvent::Inspected { worker, outcome }
        });
    }

    fn read(&mut self, worker: WorkerId, origin: &Origin, companions: &Companions) {
        let client = self.started(worker);
        let files = [origin.files(), companions.files.clone()].concat();
        let own_paths = origin.files().into_iter().map(|file| file.path);
        let opening = Opening {
            paths: own_paths.chain(companions.distinct_paths()).collect(),
            companion_count: companions.files.len() as u32,
            may_be_series: matches!(origin, Origin::Runs(_)),
            inlining: companions.inlining,
        };
        let input = match origin {
            Origin::Report(index) => ReadInput::Report(self.report_profiles[*index].clone()),
            _ => ReadInput::Files(files.iter().map(browser_file).cloned().collect(), opening),
        };
        let reading = client.open(input);
        self.spawn(async move {
            font::prepare();
            let outcome = reading.await;
            PageEvent::Read { worker, outcome }
        });
    }

    fn pick_files(&mut self, picker: SourcePicker, command: fn(Vec<FileHandle>) -> Command) {
        let Ok(input) = document().create_element("input") else {
            return;
        };
        let input: HtmlInputElement = input.unchecked_into();
        input.set_type("file");
        input.set_multiple(true);
        input.set_webkitdirectory(picker == SourcePicker::Folder);
        let (element, dispatch) = (input.clone(), self.dispatch.clone());
        self.file_picker = Some(listen(&input, "change", move |_| {
            dispatch.emit(command(listed_files(element.files())));
        }));
        input.click();
    }
}

async fn copied(kind: CopyKind, text: String) -> PageEvent {
    let outcome = host::copy_text(&text).await;
    PageEvent::Copied {
        kind,
        text,
        outcome,
    }
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn load_settings() -> Settings {
    let stored = storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()?);
    Settings::parse(&stored.unwrap_or_default())
}

/// Where storage is blocked, the settings last until the page closes.
fn save_settings(settings: Settings) {
    if let Some(storage) = storage() {
        let _ = storage.set_item(STORAGE_KEY, &settings.text());
    }
}

fn show_theme(settings: Settings) {
    let theme = Some(settings.theme).filter(|theme| !theme.is_empty());
    dom::set_root_attribute("data-theme", theme);
}
