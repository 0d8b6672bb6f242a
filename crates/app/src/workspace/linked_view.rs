//! The view that a link or a saved report opens with. It gives functions by name or by number, and only the profile's
//! worker can tell their keys.

use super::{Effect, OpenProfile, Stage, WorkerId, Workspace};
use crate::link::ViewParameters;
use profscope_protocol::Failure;
use profscope_protocol::link::Parameters;
use std::rc::Rc;

pub(super) struct LinkedView {
    parameters: String,
    /// The worker that has been asked for the keys. If it dies, its replacement is asked again.
    asked: Option<WorkerId>,
}

impl OpenProfile {
    pub(super) fn take_view_of(&mut self, parameters: &Parameters) {
        self.view_state = Rc::new(parameters.view_state());
        self.positions.borrow_mut().linked_zoom = parameters.chart_zoom();
        self.linked_view = parameters.names_anything().then(|| LinkedView {
            parameters: parameters.text(),
            asked: None,
        });
    }
}

impl Workspace {
    /// Asks the workers for the keys that their links need. A link may name functions that only the baseline has, so a
    /// profile waits until its comparison is done.
    pub(super) fn start_reading_links(&mut self) {
        for profile in &mut self.profiles {
            if let (Stage::Ready { worker, .. }, None, Some(link)) =
                (&profile.stage, &profile.comparing, &mut profile.linked_view)
                && link.asked.replace(*worker) != Some(*worker)
            {
                self.effects.push(Effect::ReadLink {
                    worker: *worker,
                    lens: profile.view_state.lens.clone(),
                    parameters: link.parameters.clone(),
                });
            }
        }
    }

    /// A failure is ignored: a question fails only when its worker dies, and the death is reported separately.
    pub(super) fn link_read(&mut self, worker: WorkerId, outcome: Result<String, Failure>) {
        if let (Some(profile), Ok(parameters)) = (self.profile_of(worker), outcome)
            && profile.linked_view.take().is_some()
        {
            let mut view_state = Parameters::parse(&parameters).view_state();
            if let Some(info) = profile.info() {
                view_state.keep_to(info);
            }
            profile.view_state = Rc::new(view_state);
        }
    }
}
