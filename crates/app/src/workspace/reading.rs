//! Gives each profile a worker, hears what became of its reading, and reads it again after its worker has died.

use super::{Baseline, Comparing, Effect, InfoKey, Origin, Stage, Topic, WorkerId, Workspace};
use crate::text::counted;
use profscope_protocol::link::{name_of_series, name_of_sum};
use profscope_protocol::{Failure, FailureKind, LeftOut, Opened, ProfileInfo, SeriesView};
use std::rc::Rc;

const MOST_READS_AT_ONCE: usize = 2;
const MOST_LEFT_OUT_EXPLAINED: usize = 20;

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
                (Stage::Queued, _) if reading < MOST_READS_AT_ONCE => self.read(index),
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
        let profile = &mut self.profiles[index];
        profile.stage = Stage::Reading { worker, share: 0.0 };
        self.effects.push(match &profile.arrival.origin {
            Origin::Given(files) => Effect::Inspect {
                worker,
                files: files.clone(),
            },
            _ => profile.reading_in(worker),
        });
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
                self.note_error(&failure.message);
                self.effects.push(Effect::EndWorker(worker));
                if let Some(profile) = self.get_mut(id) {
                    profile.stage = Stage::LacksModule(failure.message);
                }
            }
            Err(failure) if self.restore(id, worker, &failure.message) => {}
            Err(failure) => {
                let name = self.get(id).map(|profile| profile.name.clone());
                self.give_up(
                    id,
                    format!("{}: {}", name.unwrap_or_default(), failure.message),
                );
            }
        }
    }

    fn opened(&mut self, id: u32, worker: WorkerId, opened: Opened) {
        let Opened {
            info,
            suggested_runs,
            names,
            left_out,
            unused,
        } = opened;
        let Some(profile) = self.get_mut(id) else {
            return;
        };
        let is_first_reading = profile.revision == 0 && !profile.arrival.must_stay_one;
        if is_first_reading && info.series.is_none() && profile.can_separate() {
            return self.separate(id);
        }
        if profile.comparing.is_none() {
            let view_state = Rc::make_mut(&mut profile.view_state);
            view_state.keep_to(&info);
            if is_first_reading && view_state.lens.series == SeriesView::default() {
                view_state.lens.series.runs = suggested_runs;
            }
        }
        let is_series = info.series.is_some();
        // A redacted report contains its baseline but not the baseline's name.
        if matches!(profile.arrival.origin, Origin::Report(_)) && info.is_comparison {
            profile
                .baseline
                .get_or_insert_with(|| Baseline::in_report("Saved baseline"));
        }
        profile.take_new_info(worker, info);
        profile.unused = unused.iter().map(|file| file.path.clone()).collect();
        if let Some(earlier) = profile.earlier.take() {
            return self.took_companions(id, &earlier, &unused);
        }
        let files = profile.arrival.origin.files();
        let (name, is_linked) = (profile.name.clone(), profile.arrival.link.is_some());
        self.waiting.note_opened(&files);
        if is_linked && names.len() > 1 && !is_series {
            let text = format!("The {} profiles in {name} are added up.", names.len());
            self.tell(Topic::Batch, text);
        } else if files.len() > 1 && !is_linked {
            let base_names = Vec::from_iter(
                names
                    .iter()
                    .map(|name| name.rsplit('/').next().unwrap_or(name).to_owned()),
            );
            self.name_after_its_files(
                id,
                if is_series {
                    name_of_series(&names)
                } else {
                    name_of_sum(&base_names)
                },
            );
        }
        self.tell_what_was_used(id, None, &unused);
        self.replace_older_tab(id);
        self.report_left_out(&left_out);
    }

    /// Names a sum after the files that are really in it, which are known only once they have been read.
    fn name_after_its_files(&mut self, id: u32, name: String) {
        if let Some(profile) = self.get_mut(id) {
            (profile.arrival.file_name, profile.arrival.path) = (name.clone(), name);
        }
        self.name_after_file(id);
    }

    fn report_left_out(&mut self, left_out: &[LeftOut]) {
        if left_out.is_empty() {
            return;
        }
        let mut text = format!("{} left out:", counted(left_out.len(), "file"));
        for (index, LeftOut { name, message }) in left_out.iter().enumerate() {
            text += &format!("\n{name}");
            if index < MOST_LEFT_OUT_EXPLAINED {
                text += &format!(": {message}");
            }
        }
        self.fail(Topic::Batch, text);
    }

    /// Asks for a new `ProfileInfo` if the runs, the slice, `against` or the swap has changed, because the totals in the header
    /// and the facts describe only the samples that are shown.
    pub(super) fn update_info(&mut self) {
        let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) else {
            return;
        };
        let lens = self.lens(profile);
        let key = InfoKey::of(&lens);
        if let Some(profile) = self.current_mut()
            && profile.is_prepared()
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

    /// The first time that a profile's worker dies, the profile is read again automatically. After a later death the
    /// user decides.
    pub(super) fn worker_died(&mut self, worker: WorkerId, cause: String) {
        let Some(profile) = self.profile_of(worker) else {
            return;
        };
        profile.give_up_new_companions();
        // The baseline within a saved report comes back with the report. One in another tab must be given again.
        let in_other_tab = profile.baseline.take_if(|baseline| baseline.id.is_some());
        if profile.has_lost_a_worker {
            profile.stage = Stage::Dead(cause.clone());
            profile.comparing = None;
            self.note_error(&cause);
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
}
