//! Gives a profile another tab's profile as its baseline.

use super::steps::Action;
use super::{Baseline, BaselineWorker, Comparing, Effect, Topic, WorkerId, Workspace};
use profscope_protocol::{Failure, ProfileInfo};
use std::rc::Rc;

impl Workspace {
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

    pub(super) fn start_comparing(
        &mut self,
        index: usize,
        worker: WorkerId,
        baseline: Option<u32>,
    ) {
        let other = baseline.and_then(|id| self.get(id));
        if other.is_some_and(|other| other.is_loading() || other.missing_module().is_some()) {
            return;
        }
        if let Some(other) = other.map(|other| other.id)
            && self.share_companions(self.profiles[index].id, other)
        {
            return;
        }
        let other = baseline.and_then(|id| self.get(id));
        // If the baseline could not be read, the user has been told already, and the profile is shown without it.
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
