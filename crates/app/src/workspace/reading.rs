//! Gives each profile a worker, and sees to what follows: pairing, comparing, and reading again after a death.

use super::batch::Stray;
use super::opening::name_of_merge;
use super::steps::Action;
use super::{Baseline, Comparing, OpenProfile, Origin, Stage, Workspace, task};
use crate::dom::counted;
use crate::subscription::QuestionContext;
use crate::worker_client::{Failure, FailureKind, Input, Notice, Opened, Rejected, WorkerClient};
use profscope_protocol::{Answer, Question, Summary};
use std::rc::Rc;

const MOST_READS_AT_ONCE: usize = 2;
const MOST_REJECTED_EXPLAINED: usize = 20;

/// The choices that a profile's summary depends on.
#[derive(Clone, Default, PartialEq)]
pub struct Summarised {
    parts: Option<Vec<u32>>,
    swapped: bool,
}

#[derive(PartialEq)]
pub struct Contents {
    bytes: f64,
    /// They include the number of functions and every total.
    facts: Vec<(String, String)>,
}

impl OpenProfile {
    /// Its worker has a new profile or a new baseline.
    fn take_new_summary(&mut self, worker: WorkerClient, summary: Summary) {
        self.stage = Stage::Ready(worker, Rc::new(summary));
        self.summarised = Summarised::default();
        self.revision += 1;
        Rc::make_mut(&mut self.source_choices).forget_given();
    }
}

impl Workspace {
    /// Starts whatever can start now.
    pub fn advance(&mut self) {
        if !self.profiles.iter().any(OpenProfile::is_loading) {
            self.settle_batch();
        }
        for index in 0..self.profiles.len() {
            let reading = self
                .profiles
                .iter()
                .filter(|profile| matches!(profile.stage, Stage::Reading(..)))
                .count();
            let profile = &self.profiles[index];
            match (&profile.stage, &profile.comparing) {
                (Stage::Queued, _) if reading < MOST_READS_AT_ONCE => self.read(index),
                (Stage::Ready(worker, _), Some(Comparing::Wanted(baseline))) => {
                    self.start_comparing(index, worker.clone(), *baseline);
                }
                _ => {}
            }
        }
        self.update_summary();
        self.record_step();
    }

    fn read(&mut self, index: usize) {
        let profile = &mut self.profiles[index];
        let (id, deaths) = (profile.id, profile.deaths);
        let worker = WorkerClient::start(
            self.post
                .reform(move |notice| task(move |workspace| workspace.notice(id, deaths, notice))),
        );
        profile.stage = Stage::Reading(worker.clone(), 0.0);
        let input = match &profile.origin {
            Origin::Report(bytes) => Input::Report(bytes.clone()),
            origin => Input::Files(origin.files()),
        };
        self.spawn(Box::pin(async move {
            let outcome = worker.open(input).await;
            task(move |workspace| match outcome {
                // The profile may have been closed meanwhile.
                _ if workspace.get(id).and_then(OpenProfile::worker) != Some(&worker) => {}
                Ok(opened) => workspace.opened(id, worker, opened),
                Err(Failure {
                    kind: FailureKind::Died,
                    message,
                }) => workspace.notice(id, deaths, Notice::Died(message)),
                Err(failure) => workspace.refused(id, failure),
            })
        }));
    }

    fn opened(
        &mut self,
        id: u32,
        worker: WorkerClient,
        Opened {
            summary,
            names,
            rejected,
        }: Opened,
    ) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        if profile.comparing.is_none() {
            Rc::make_mut(&mut profile.view_state).keep_to(&summary);
        }
        let bytes = profile.origin.files().iter().map(|file| file.size()).sum();
        profile.contents = Some(Contents {
            bytes,
            facts: summary.facts.clone(),
        });
        profile.take_new_summary(worker, summary);
        let is_merge = matches!(&profile.origin, Origin::Files(files) if files.len() > 1);
        if let Some(remark) = profile.remark.take() {
            self.tell(remark);
        }
        if is_merge {
            self.name_after_its_files(id, &names);
        }
        self.replace_older_tab(id);
        self.report_rejected(rejected);
    }

    /// Only now is it known which of the files were profiles.
    fn name_after_its_files(&mut self, id: u32, names: &[String]) {
        if let Some(profile) = self.get_mut(id) {
            (profile.file_name, profile.path) = (name_of_merge(names), name_of_merge(names));
        }
        self.name_after_file(id);
    }

    fn report_rejected(&mut self, rejected: Vec<Rejected>) {
        let is_stray = |file: &Rejected| {
            matches!(
                file.failure.kind,
                FailureKind::OtherText | FailureKind::OtherFile | FailureKind::NeedsGmon
            )
        };
        let (strays, faulty): (Vec<_>, Vec<_>) = rejected.into_iter().partition(is_stray);
        let stray = |Rejected { name, failure }| Stray {
            message: format!("{name} was left out. {}", failure.message),
            name,
        };
        self.batch.strays.extend(strays.into_iter().map(stray));
        if !faulty.is_empty() {
            let mut text = format!("{} left out:", counted(faulty.len(), "file"));
            for (index, Rejected { name, failure }) in faulty.iter().enumerate() {
                text += &format!("\n{name}");
                if index < MOST_REJECTED_EXPLAINED {
                    text += &format!(": {}", failure.message);
                }
            }
            self.fail(text);
        }
    }

    fn refused(&mut self, id: u32, Failure { kind, message }: Failure) {
        let Some(profile) = self.get(id) else { return };
        let (name, maybe_source) = (profile.name.clone(), profile.maybe_source);
        let message = format!("{name}: {message}");
        let file = match &profile.origin {
            Origin::Files(files) if files.len() == 1 => files[0].clone(),
            Origin::Gmon { gmon, .. } => gmon.clone(),
            _ => return self.give_up(id, message),
        };
        match kind {
            FailureKind::NeedsExecutable => self.wait_for_executable(file, message),
            FailureKind::NeedsGmon => self.wait_for_gmon(file, message),
            FailureKind::OtherText if maybe_source => self.add_loose_source(file),
            FailureKind::OtherText | FailureKind::OtherFile => {
                self.batch.failed = true;
                self.batch.strays.push(Stray { name, message });
            }
            _ => return self.give_up(id, message),
        }
        self.discard(id);
    }

    /// The totals in the header and the facts are those of the parts and the run that are shown.
    fn update_summary(&mut self) {
        let Some(QuestionContext { worker, lens, .. }) = self.question_context() else {
            return;
        };
        let wanted = Summarised {
            parts: lens.parts.clone(),
            swapped: lens.swapped,
        };
        let is_outdated = |profile: &&mut OpenProfile| {
            profile.comparing.is_none() && profile.summarised != wanted
        };
        let Some(profile) = self.current_mut().filter(is_outdated) else {
            return;
        };
        profile.summarised = wanted.clone();
        let id = profile.id;
        self.spawn(Box::pin(async move {
            let answer = worker.ask(lens, Question::Summary).await;
            task(move |workspace| {
                let is_unchanged = |each: &&mut OpenProfile| {
                    each.worker() == Some(&worker) && each.summarised == wanted
                };
                if let (Ok(Answer::Summary(summary)), Some(profile)) =
                    (answer, workspace.get_mut(id).filter(is_unchanged))
                {
                    profile.stage = Stage::Ready(worker, Rc::new(summary));
                }
            })
        }));
    }

    /// `deaths` tells which of the profile's workers speaks.
    fn notice(&mut self, id: u32, deaths: u32, notice: Notice) {
        let Some(profile) = self.get_mut(id).filter(|profile| profile.deaths == deaths) else {
            return;
        };
        match (notice, &mut profile.stage) {
            (Notice::Progress(share), Stage::Reading(_, progress)) => *progress = share,
            (Notice::Progress(_), _) => {}
            (Notice::Died(cause), _) => {
                profile.deaths += 1;
                let in_other_tab = profile.baseline.take_if(|baseline| baseline.id.is_some());
                profile.comparing = in_other_tab.map(|baseline| Comparing::Wanted(baseline.id));
                if deaths == 0 {
                    profile.stage = Stage::Queued;
                    let text = format!(
                        "{}: its worker stopped, so it is read again in a new one. {cause}",
                        profile.name
                    );
                    self.fail(text);
                } else {
                    (profile.stage, profile.comparing) = (Stage::Dead(cause), None);
                }
            }
        }
    }

    pub(super) fn compare(&mut self, id: u32, baseline: Option<u32>) {
        (self.batch.offered, self.batch.failed, self.panel) = (false, false, None);
        self.steps.begin(Action::Single);
        self.show(id);
        if let Some(profile) = self.get_mut(id) {
            profile.comparing = Some(Comparing::Wanted(baseline));
            profile.view_state = Rc::new(profile.view_state.for_other_baseline());
        }
    }

    fn start_comparing(&mut self, index: usize, worker: WorkerClient, baseline: Option<u32>) {
        let other = baseline.and_then(|id| self.get(id));
        if other.is_some_and(OpenProfile::is_loading) {
            return;
        }
        // A baseline that could not be read has been reported already, and leaves the profile as it is alone.
        let other_worker = other.and_then(OpenProfile::worker).cloned();
        let baseline = other.filter(|_| other_worker.is_some());
        let baseline = baseline.map(|other| Baseline {
            id: Some(other.id),
            name: other.name.clone(),
            link: other.link.clone(),
        });
        let id = self.profiles[index].id;
        self.profiles[index].comparing = Some(Comparing::Running);
        self.spawn(Box::pin(async move {
            let outcome = worker.compare_with(other_worker.as_ref()).await;
            task(move |workspace| {
                let Some(profile) = workspace
                    .get_mut(id)
                    .filter(|each| each.worker() == Some(&worker))
                else {
                    return;
                };
                profile
                    .comparing
                    .take_if(|comparing| matches!(comparing, Comparing::Running));
                match outcome {
                    Ok(summary) => {
                        Rc::make_mut(&mut profile.view_state).keep_to(&summary);
                        profile.take_new_summary(worker, summary);
                        profile.baseline = baseline;
                    }
                    Err(Failure { message, .. }) => {
                        let other = baseline.map(|baseline| baseline.name).unwrap_or_default();
                        let text = format!(
                            "{} cannot be compared with {other}. {message}",
                            profile.name
                        );
                        workspace.fail(text);
                    }
                }
            })
        }));
    }
}
