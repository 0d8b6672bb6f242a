//! The open profiles and all else that the page remembers.
//!
//! [`Workspace::update`] takes a [`PageEvent`] and returns the [`Effect`]s to carry out. It touches no browser itself,
//! so it is tested natively. The runner does the work and reports back with events. Nothing else changes the workspace,
//! except that panes note their scroll positions, which must cause no rendering.

mod batch;
mod companion_news;
mod companions;
mod comparing;
mod effect;
mod embedding;
mod linked_view;
mod messages;
mod opening;
mod planning;
mod profile;
mod reading;
mod saving;
mod series;
mod source_files;
mod steps;
#[cfg(test)]
mod tests;
mod waiting;

pub use batch::{Offer, Pair};
pub use companions::Companions;
pub use effect::{
    BaselineWorker, CopyKind, Destination, Effect, ExportJob, PageEvent, RemoteFile, WorkerId,
};
pub use embedding::Handover;
pub use opening::Start;
pub use profile::{Baseline, Comparing, InfoKey, OpenProfile, Origin, Stage};

use crate::command::{Command, Panel};
use crate::files::FileHandle;
use crate::settings::Settings;
use crate::view_state::ViewChange;
use messages::{Message, Topic};
use profscope_protocol::{Key, Lens, Redact};
use std::rc::Rc;
use steps::{Action, Steps};

/// What the page as a whole is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Empty,
    Loading,
    /// The id of the profile that is shown.
    Showing(u32),
    Error,
}

/// What the Export menu has been told to leave out or put in.
#[derive(Default)]
pub struct ExportOptions {
    pub redact: Option<Redact>,
    pub include_source: bool,
    pub include_disassembly: bool,
}

/// What lies above or over the panes.
#[derive(Default)]
pub struct Overlays {
    messages: Vec<Message>,
    pub panel: Option<Panel>,
    pub toast: Option<String>,
    /// The text of the licences. Empty until their dialog is first opened.
    pub licences: String,
}

#[derive(Default)]
struct LastIds {
    profile: u32,
    worker: u32,
}

#[derive(Default)]
pub struct Workspace {
    /// In the order of their tabs.
    pub profiles: Vec<OpenProfile>,
    pub sources: Rc<Vec<Rc<FileHandle>>>,
    pub settings: Settings,
    pub export_options: ExportOptions,
    pub overlays: Overlays,
    /// Whether this page is a saved report. A report has no readers, so it cannot open other profiles.
    pub is_report: bool,
    /// The profiles that have been shown, the current one last.
    shown: Vec<u32>,
    last_ids: LastIds,
    batch: batch::Batch,
    waiting: waiting::Waiting,
    steps: Steps,
    embedding: embedding::Embedding,
    /// The effects collected during the present update. Empty between updates.
    effects: Vec<Effect>,
}

impl Workspace {
    pub fn new(settings: Settings, start: Start) -> (Self, Vec<Effect>) {
        let mut workspace = Self {
            settings,
            is_report: matches!(start, Start::Report { .. }),
            ..Self::default()
        };
        workspace.open_at_start(start);
        let effects = workspace.finish_update();
        (workspace, effects)
    }

    #[must_use]
    pub fn update(&mut self, event: PageEvent) -> Vec<Effect> {
        self.note_subject(&event);
        match event {
            PageEvent::Handover(handover) => self.take_handover(handover),
            PageEvent::SelectionTold => {}
            PageEvent::Command(command) => self.run(command),
            PageEvent::Unpacked { profile, outcome } => self.unpacked(profile, outcome),
            PageEvent::Fetched { profile, outcome } => self.fetched(profile, outcome),
            PageEvent::Licences(text) => self.overlays.licences = text,
            PageEvent::Progress { worker, share } => self.progressed(worker, share),
            PageEvent::Inspected { worker, outcome } => self.inspected(worker, outcome),
            PageEvent::Read { worker, outcome } => self.finish_reading(worker, outcome),
            PageEvent::WorkerDied { worker, cause } => self.worker_died(worker, cause),
            PageEvent::Compared {
                worker,
                baseline,
                outcome,
            } => self.compared(worker, baseline, outcome),
            PageEvent::InfoArrived {
                worker,
                key,
                outcome,
            } => {
                if let Ok(info) = outcome {
                    self.info_arrived(worker, &key, info);
                }
            }
            PageEvent::LinkRead { worker, outcome } => self.link_read(worker, outcome),
            PageEvent::HottestPath { worker, outcome } => {
                if let Ok(path) = outcome {
                    self.open_path(worker, path);
                }
            }
            PageEvent::SourceSent { worker, outcome } => self.source_sent(worker, outcome),
            PageEvent::Exported {
                worker,
                destination,
                outcome,
            } => self.exported(worker, &destination, outcome),
            PageEvent::Copied {
                kind,
                text,
                outcome,
            } => self.copied(kind, &text, outcome),
            PageEvent::ToastExpired => self.overlays.toast = None,
            PageEvent::HistoryPushed { is_accepted } => self.steps.finish_push(is_accepted),
        }
        self.forget_subject();
        self.finish_update()
    }

    /// Starts any work that the event has made possible, so that the individual event handlers need not.
    fn finish_update(&mut self) -> Vec<Effect> {
        // Files that wait for the module are not inspected yet, and may hold the profile that a companion waits for.
        let lacks_module = self
            .batch_profiles()
            .any(|profile| profile.missing_module().is_some());
        if !self.is_loading() && !lacks_module {
            self.settle_batch();
        }
        self.start_reading_and_comparing();
        self.start_reading_links();
        self.answer_embedder();
        self.tell_selection();
        self.update_info();
        self.record_step();
        std::mem::take(&mut self.effects)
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

    fn is_current(&self, id: u32) -> bool {
        self.current().is_some_and(|current| current.id == id)
    }

    /// The name to show for the profile's baseline. That is the present name of the baseline's tab, which may have
    /// changed since the comparison began, or the remembered name if the tab is closed.
    pub fn baseline_name<'a>(&'a self, profile: &'a OpenProfile) -> Option<&'a str> {
        let baseline = profile.baseline.as_ref()?;
        Some(
            baseline
                .id
                .and_then(|id| self.get(id))
                .map_or(&baseline.name, |tab| &tab.name),
        )
    }

    fn profile_of(&mut self, worker: WorkerId) -> Option<&mut OpenProfile> {
        self.profiles
            .iter_mut()
            .find(|profile| profile.worker() == Some(worker))
    }

    /// The worker of the current profile, once that is read.
    fn current_worker(&self) -> Option<WorkerId> {
        match self.current()?.stage {
            Stage::Ready { worker, .. } => Some(worker),
            _ => None,
        }
    }

    /// The profile's lens, with the settings that all profiles share.
    pub fn lens(&self, profile: &OpenProfile) -> Lens {
        Lens {
            full_names: self.settings.full_names,
            syntax: self.settings.syntax,
            ..profile.view_state.lens.clone()
        }
    }

    pub fn phase(&self) -> Phase {
        match self.current() {
            Some(profile) if self.waits_for_module(profile).is_some() => Phase::Error,
            Some(profile) if profile.is_loading() => Phase::Loading,
            Some(OpenProfile {
                stage: Stage::Dead(_),
                ..
            }) => Phase::Error,
            Some(profile) if !profile.is_prepared() => Phase::Loading,
            _ if self.last_open_failed() => Phase::Error,
            Some(profile) => Phase::Showing(profile.id),
            None => Phase::Empty,
        }
    }

    /// If `profile` cannot be shown because the worker's module could not be fetched, returns the profile that lacks
    /// the module: `profile` itself, or the baseline that it waits for.
    pub fn waits_for_module<'a>(&'a self, profile: &'a OpenProfile) -> Option<&'a OpenProfile> {
        let baseline = match profile.comparing {
            Some(Comparing::Wanted(Some(id))) => self.get(id),
            _ => None,
        };
        [profile]
            .into_iter()
            .chain(baseline)
            .find(|each| each.missing_module().is_some())
    }

    pub fn is_loading(&self) -> bool {
        self.profiles.iter().any(OpenProfile::is_loading)
    }

    pub fn has_pasted_profile(&self) -> bool {
        self.profiles
            .iter()
            .any(|profile| profile.arrival.is_pasted)
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::PickProfiles | Command::OpenFiles(_) | Command::OpenPasted(_)
                if self.is_report =>
            {
                self.refuse_in_report()
            }
            Command::PickProfiles => self.effects.push(Effect::PickProfiles),
            Command::OpenFiles(files) => self.open_files(files),
            Command::Dropped(files) => self.take_drop(files),
            Command::OpenPasted(file) => self.open_pasted(file),
            Command::OpenExample(name, baseline) => self.open_example(name, baseline),
            Command::FollowLink(fragment) => {
                self.effects.push(self.steps.follow_link(&fragment));
                self.follow_link(&fragment);
            }
            Command::Show(id) => {
                self.batch.failed = false;
                self.steps.begin(Action::Single);
                self.show(id);
            }
            Command::Close(id) => self.close_tab(id),
            Command::ReadAgain(id) => self.read_again(id),
            Command::RetryModules => self.retry_modules(),
            Command::Merge(ids) => self.merge(&ids),
            Command::Separate(id) => {
                self.begin_batch();
                self.separate(id)
            }
            Command::Compare { profile, baseline } => self.compare(profile, baseline),
            Command::DismissOffer => self.batch.offered = false,
            Command::DismissMessage(index) => self.dismiss(index),
            Command::Fail(text) => self.fail(Topic::Batch, text),
            Command::ChangeView(change) => self.act(Action::of(&change), [change]),
            Command::AmendStep(change) => self.change(change),
            Command::Visit(function) => {
                self.act(Action::Single, [ViewChange::Select(Some(function))])
            }
            Command::VisitAnd(function, change) => {
                self.act(Action::Single, [ViewChange::Select(Some(function)), change])
            }
            Command::Retrace(entry) => self.retrace(entry),
            Command::RestartSteps(fragment) => self.start_steps(&fragment),
            Command::OpenHottestPath => self.find_hottest_path(),
            Command::PickSources(picker) => self.effects.push(Effect::PickSources(picker)),
            Command::PickCompanionFolder => self.effects.push(Effect::PickCompanionFolder),
            Command::AddCompanionFolder(files) => self.add_companion_folder(files),
            Command::DismissWantedFiles => {
                if let Some(profile) = self.current_mut() {
                    profile.hides_wanted_files = true;
                }
            }
            Command::Inlining(inlining) => self.set_inlining(inlining),
            Command::Syntax(syntax) => self.set_settings(Settings {
                syntax,
                ..self.settings
            }),
            Command::AddSources(files) => self.add_sources(files),
            Command::GiveSource(wanted, source) => self.give_source(&wanted, Some(source)),
            Command::ChooseSource(wanted, source) => self.choose_source(&wanted, source),
            Command::Save(export, ending) => self.save(export, &ending),
            Command::SaveReport => self.save_report(),
            Command::CopyTable(query) => self.copy_table(query),
            Command::CopyLink => self.copy_link(),
            Command::CopyName(name) => self.effects.push(Effect::CopyName(name)),
            Command::Redact(redact) => self.export_options.redact = redact,
            Command::IncludeSource(include) => self.export_options.include_source = include,
            Command::IncludeDisassembly(include) => {
                self.export_options.include_disassembly = include
            }
            Command::Panel(panel) => self.open_panel(panel),
            Command::Settings(settings) => self.set_settings(settings),
            Command::PaneLayout(pane_layout) => self.set_settings(Settings {
                pane_layout,
                ..self.settings
            }),
        }
    }

    fn show(&mut self, id: u32) {
        self.shown.retain(|other| *other != id);
        self.shown.push(id);
    }

    fn close_tab(&mut self, id: u32) {
        self.batch.failed = false;
        let was_shown = self.is_current(id);
        self.close(id);
        if self.batch_profiles().next().is_none() {
            self.forget_messages(Topic::Batch);
        }
        if was_shown {
            self.restore_address();
        }
    }

    /// Closes a profile. If it was the current one, the profile that was shown before it becomes current.
    fn close(&mut self, id: u32) {
        if let Some(worker) = self.get(id).and_then(OpenProfile::worker) {
            self.effects.push(Effect::EndWorker(worker));
        }
        self.profiles.retain(|profile| profile.id != id);
        self.shown.retain(|other| *other != id);
        for topic in [Topic::Profile(id), Topic::Export(id), Topic::Death(id)] {
            self.forget_messages(topic);
        }
    }

    /// Closes a tab that never showed a profile. If the tab was current, another tab of the batch is shown.
    fn discard(&mut self, id: u32) {
        let was_current = self.shown.last() == Some(&id);
        self.close(id);
        let next = self.batch_profiles().next().map(|profile| profile.id);
        if was_current && let Some(next) = next {
            self.show(next);
        }
    }

    fn current_mut(&mut self) -> Option<&mut OpenProfile> {
        self.get_mut(self.current()?.id)
    }

    /// Applies the changes to the view as one step, which one press of Back undoes.
    fn act<const N: usize>(&mut self, action: Action, changes: [ViewChange; N]) {
        self.batch.failed = false;
        self.overlays.panel.take_if(|panel| *panel == Panel::Hide);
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

    fn set_settings(&mut self, settings: Settings) {
        self.settings = settings;
        self.effects.push(Effect::SaveSettings(settings));
    }

    fn find_hottest_path(&mut self) {
        if let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) {
            self.effects.push(Effect::FindHottestPath {
                worker,
                lens: self.lens(profile),
                bottom_up: profile.view_state.bottom_up,
            });
        }
    }

    fn open_path(&mut self, worker: WorkerId, path: Vec<Key>) {
        if let Some(profile) = self.profile_of(worker) {
            Rc::make_mut(&mut profile.view_state).apply(ViewChange::OpenPath(path));
            self.steps.begin(Action::Single);
        }
    }

    fn open_panel(&mut self, panel: Option<Panel>) {
        self.overlays.panel = panel;
        if panel == Some(Panel::Licences) && self.overlays.licences.is_empty() {
            self.effects.push(Effect::FetchLicences);
        }
    }
}
