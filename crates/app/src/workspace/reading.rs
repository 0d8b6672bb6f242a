//! Gives each profile a worker, and sees to what follows: pairing, comparing, and reading again after a death.

use super::batch::Stray;
use super::profile::Fingerprint;
use super::steps::Action;
use super::{
    Baseline, BaselineWorker, Comparing, Effect, InfoKey, Origin, Stage, Topic, WorkerId, Workspace,
};
use crate::sources::is_plainly_source;
use crate::text::counted;
use profscope_protocol::link::name_of_sum;
use profscope_protocol::{Failure, FailureKind, Opened, ProfileInfo, Rejected};
use std::rc::Rc;

const MOST_READS_AT_ONCE: usize = 2;
const MOST_REJECTED_EXPLAINED: usize = 20;

impl Workspace {
    pub(super) fn start_reading_and_comparing(&mut self) {
        for index in 0..self.profiles.len() {
            let reading = self
                .profiles
                .iter()
                .filter(|profile| matches!(profile.stage, Stage::Reading { .. }))
                .count();
            let profile = &self.profiles[index];
            match (&profile.stage, &profile.comparing) {
                (Stage::Queued, _)
                    if reading < MOST_READS_AT_ONCE && !self.awaits_companions(profile) =>
                {
                    self.read(index)
                }
                (Stage::Ready { worker, .. }, Some(Comparing::Wanted(baseline))) => {
                    self.start_comparing(index, *worker, *baseline);
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, index: usize) {
        self.last_ids.worker += 1;
        let worker = WorkerId(self.last_ids.worker);
        let waiting = self.waiting_companions();
        let profile = &mut self.profiles[index];
        if profile.is_named_as_recording() && profile.arrival.batch == self.batch.number {
            let new = profile.lacking(&waiting);
            profile.companions.files.extend(new);
        }
        profile.stage = Stage::Reading { worker, share: 0.0 };
        self.effects.push(profile.reading_in(worker));
    }

    /// Ends the profile's worker, if it has one, and queues it for a new one.
    pub(super) fn read_again(&mut self, id: u32) {
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        let worker = profile.worker();
        profile.stage = Stage::Queued;
        self.effects.extend(worker.map(Effect::EndWorker));
    }

    /// Every profile that lacked a module gets a new worker, which fetches it again.
    pub(super) fn retry_modules(&mut self) {
        for profile in &mut self.profiles {
            if profile.missing_module().is_some() {
                profile.stage = Stage::Queued;
            }
        }
    }

    pub(super) fn progressed(&mut self, worker: WorkerId, new_share: f32) {
        if let Some(profile) = self.profile_of(worker)
            && let Stage::Reading { share, .. } = &mut profile.stage
        {
            *share = new_share;
        }
    }

    pub(super) fn finish_reading(&mut self, worker: WorkerId, outcome: Result<Opened, Failure>) {
        let Some(id) = self.profile_of(worker).map(|profile| profile.id) else {
            return;
        };
        match outcome {
            Ok(opened) => self.opened(id, worker, opened),
            Err(failure) if failure.kind == FailureKind::Died => {
                self.worker_died(worker, failure.message)
            }
            Err(failure) if failure.kind == FailureKind::ModuleMissing => {
                self.effects.push(Effect::EndWorker(worker));
                if let Some(profile) = self.get_mut(id) {
                    profile.stage = Stage::LacksModule(failure.message);
                }
            }
            Err(failure) if self.restore(id, worker, &failure.message) => {}
            Err(failure) => self.refused(id, failure),
        }
    }

    fn opened(&mut self, id: u32, worker: WorkerId, opened: Opened) {
        let Opened {
            info,
            names,
            rejected,
            renumbering,
        } = opened;
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        if profile.comparing.is_none() {
            Rc::make_mut(&mut profile.view_state).keep_to(&info);
        }
        let bytes = profile
            .arrival
            .origin
            .files()
            .iter()
            .map(|file| file.size)
            .sum();
        profile.fingerprint = Some(Fingerprint {
            bytes,
            facts: info.facts.clone(),
        });
        // A redacted report has its baseline too, but no name for it.
        if matches!(profile.arrival.origin, Origin::Report(_)) && info.is_comparison {
            profile
                .baseline
                .get_or_insert_with(|| Baseline::in_report("Saved baseline"));
        }
        profile.take_new_info(worker, info);
        profile.refused = rejected.iter().map(|file| file.name.clone()).collect();
        if let Some(earlier) = profile.earlier.take() {
            return self.carry_on(id, &earlier, renumbering, &rejected);
        }
        let companion_paths = profile.companions.distinct_paths();
        let is_companion = |file: &Rejected| companion_paths.contains(&file.name);
        let (of_companions, rejected): (Vec<_>, Vec<_>) =
            rejected.into_iter().partition(is_companion);
        let is_merge = matches!(&profile.arrival.origin, Origin::Files(files) if files.len() > 1);
        let (name, is_linked) = (profile.name.clone(), profile.arrival.link.is_some());
        if let Some(remark) = profile.arrival.remark.take() {
            self.tell(Topic::Profile(id), remark);
        }
        if is_linked && names.len() > 1 {
            let text = format!("The {} profiles in {name} are added up.", names.len());
            self.tell(Topic::Batch, text);
        } else if is_merge && !is_linked {
            self.name_after_its_files(id, &names);
        }
        self.tell_what_was_used(id, None, &of_companions);
        self.replace_older_tab(id);
        self.report_rejected(rejected);
    }

    /// Only now is it known which of the files were profiles.
    fn name_after_its_files(&mut self, id: u32, names: &[String]) {
        if let Some(profile) = self.get_mut(id) {
            profile.arrival.file_name = name_of_sum(names);
            profile.arrival.path = name_of_sum(names);
        }
        self.name_after_file(id);
    }

    fn report_rejected(&mut self, rejected: Vec<Rejected>) {
        let is_stray = |file: &Rejected| {
            matches!(
                file.failure.kind,
                FailureKind::OtherText | FailureKind::OtherFile | FailureKind::NeedsProfile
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
            self.fail(Topic::Batch, text);
        }
    }

    fn refused(&mut self, id: u32, Failure { kind, message }: Failure) {
        let Some(profile) = self.get(id) else { return };
        let (name, maybe_source) = (profile.name.clone(), profile.arrival.maybe_source);
        let is_linked = profile.arrival.link.is_some();
        // A folder's archives are mostly its libraries.
        let is_in_folder = profile.arrival.path.contains('/') && !is_linked;
        let message = format!("{name}: {message}");
        let file = match &profile.arrival.origin {
            Origin::Files(files) if files.len() == 1 => files[0].clone(),
            Origin::Gmon { gmon, .. } => gmon.clone(),
            Origin::Files(files) if kind == FailureKind::NeedsProfile => {
                self.wait_for_profile(files.clone(), message);
                return self.discard(id);
            }
            _ => return self.give_up(id, message),
        };
        match kind {
            FailureKind::NeedsExecutable => self.wait_for_executable(file, message),
            FailureKind::NeedsProfile => self.wait_for_profile(vec![file], message),
            FailureKind::OtherText if maybe_source => self.take_as_source(file),
            FailureKind::OtherText if is_plainly_source(&file.name) && !is_linked => {
                let stray = Stray { name, message };
                self.batch.loose_sources.push((file, stray));
            }
            FailureKind::Archive if !is_in_folder => return self.unpack(id, file),
            FailureKind::OtherText | FailureKind::OtherFile | FailureKind::Archive => {
                self.batch.failed = true;
                self.batch.strays.push(Stray { name, message });
            }
            _ => return self.give_up(id, message),
        }
        self.discard(id);
    }

    /// The totals in the header and the facts are those of the parts and the run that are shown.
    pub(super) fn update_info(&mut self) {
        let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) else {
            return;
        };
        let lens = self.lens(profile);
        let key = InfoKey::of(&lens);
        if let Some(profile) = self.current_mut()
            && profile.comparing.is_none()
            && profile.info_key != key
        {
            profile.info_key = key;
            self.effects.push(Effect::AskForInfo { worker, lens });
        }
    }

    pub(super) fn info_arrived(&mut self, worker: WorkerId, key: &InfoKey, info: ProfileInfo) {
        if let Some(profile) = self.profile_of(worker)
            && profile.info_key == *key
        {
            profile.stage = Stage::Ready {
                worker,
                info: Rc::new(info),
            };
        }
    }

    /// After its first death a profile is read again unasked. After a later one the user decides.
    pub(super) fn worker_died(&mut self, worker: WorkerId, cause: String) {
        let Some(profile) = self.profile_of(worker) else {
            return;
        };
        profile.give_up_new_companions();
        // The baseline within a saved report comes back with the report. One in another tab must be given again.
        let in_other_tab = profile.baseline.take_if(|baseline| baseline.id.is_some());
        if profile.has_lost_a_worker {
            profile.stage = Stage::Dead(cause);
            profile.comparing = None;
        } else {
            profile.has_lost_a_worker = true;
            profile.stage = Stage::Queued;
            profile.comparing = in_other_tab.map(|baseline| Comparing::Wanted(baseline.id));
            let name = &profile.name;
            let text =
                format!("{name}: its worker stopped, so it is read again in a new one. {cause}");
            let topic = Topic::Death(profile.id);
            self.fail(topic, text);
        }
        self.effects.push(Effect::EndWorker(worker));
    }

    pub(super) fn compare(&mut self, id: u32, baseline: Option<u32>) {
        self.batch.offered = false;
        self.batch.failed = false;
        self.overlays.panel = None;
        self.steps.begin(Action::Single);
        self.show(id);
        if let Some(profile) = self.get_mut(id) {
            profile.comparing = Some(Comparing::Wanted(baseline));
            profile.view_state = Rc::new(profile.view_state.for_other_baseline());
        }
    }

    fn start_comparing(&mut self, index: usize, worker: WorkerId, baseline: Option<u32>) {
        let other = baseline.and_then(|id| self.get(id));
        if other.is_some_and(|other| other.is_loading() || other.missing_module().is_some()) {
            return;
        }
        // A baseline that could not be read has been reported already, and leaves the profile as it is alone.
        let baseline = other.and_then(|other| {
            Some(BaselineWorker {
                worker: other.worker()?,
                baseline: Baseline {
                    id: Some(other.id),
                    name: other.name.clone(),
                    link: other.arrival.link.clone(),
                },
            })
        });
        self.profiles[index].comparing = Some(Comparing::Running);
        self.effects.push(Effect::Compare { worker, baseline });
    }

    pub(super) fn compared(
        &mut self,
        worker: WorkerId,
        baseline: Option<Baseline>,
        outcome: Result<ProfileInfo, Failure>,
    ) {
        let Some(profile) = self.profile_of(worker) else {
            return;
        };
        // Another comparison may have been asked for meanwhile, and is still wanted.
        if matches!(profile.comparing, Some(Comparing::Running)) {
            profile.comparing = None;
        }
        match outcome {
            Ok(info) => {
                Rc::make_mut(&mut profile.view_state).keep_to(&info);
                profile.take_new_info(worker, info);
                profile.baseline = baseline;
            }
            Err(Failure { message, .. }) => {
                let other = baseline.map(|baseline| baseline.name).unwrap_or_default();
                let text = format!(
                    "{} cannot be compared with {other}. {message}",
                    profile.name
                );
                let topic = Topic::Profile(profile.id);
                self.fail(topic, text);
            }
        }
    }
}
