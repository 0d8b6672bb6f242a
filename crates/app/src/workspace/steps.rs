//! Every change of what is shown is a step that Back undoes and Forward redoes.
//!
//! No command records a step itself. After each event the workspace compares what it shows with the present step, so a
//! new kind of change is undone without any code of its own.

use super::{Baseline, Comparing, Effect, Workspace};
use crate::view_state::{ViewChange, ViewState};
use profscope_protocol::Renumbering;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
struct Step {
    profile: u32,
    baseline: Option<Baseline>,
    view_state: Rc<ViewState>,
}

/// What the user did. Of several in a row, the kinds other than `Single` make one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Single,
    Typing,
    MovingInTable,
    NudgingRange,
}

impl Action {
    pub fn of(change: &ViewChange) -> Self {
        match change {
            ViewChange::Filter(text) if !text.is_empty() => Self::Typing,
            ViewChange::Select(_) => Self::MovingInTable,
            ViewChange::NudgeRange(_) => Self::NudgingRange,
            _ => Self::Single,
        }
    }
}

#[derive(Default)]
pub struct Steps {
    /// By the numbers that the browser's entries hold.
    list: Vec<Step>,
    present: usize,
    /// The browser is at an entry that has no step yet: the page's first, or one that a link has added.
    is_at_new_entry: bool,
    /// An action whose outcome is not yet recorded. Any other difference, such as a correction, amends the present step.
    pending: Option<Action>,
    /// What made the present step, unless the user has come back to it.
    last_action: Option<Action>,
    /// A step for which the browser has been asked to add an entry, until it has answered.
    pushed: Option<Step>,
}

impl Steps {
    pub fn begin(&mut self, action: Action) {
        self.pending = Some(action);
    }

    pub fn arrive_at_new_entry(&mut self) {
        self.is_at_new_entry = true;
    }

    /// Gives the steps of one profile to another that has the same file.
    pub fn renumber(&mut self, old: u32, new: u32) {
        for step in &mut self.list {
            if step.profile == old {
                step.profile = new;
            }
            if let Some(baseline) = &mut step.baseline
                && baseline.id == Some(old)
            {
                baseline.id = Some(new);
            }
        }
    }

    /// The profile was read again, and has other ids.
    pub fn renumber_views(&mut self, profile: u32, renumbering: &Renumbering) {
        for step in self.list.iter_mut().filter(|step| step.profile == profile) {
            Rc::make_mut(&mut step.view_state).renumber(renumbering);
        }
    }

    fn record(&mut self, step: Step) -> Option<Effect> {
        let action = self.pending.take();
        if std::mem::take(&mut self.is_at_new_entry) || self.list.is_empty() {
            self.append(step);
            self.last_action = None;
            return Some(Effect::ReplaceHistory(self.present));
        }
        if self.list[self.present] == step {
            return None;
        }
        let is_new = action
            .is_some_and(|action| action == Action::Single || Some(action) != self.last_action);
        self.last_action = action.or(self.last_action);
        if is_new {
            self.pushed = Some(step);
            Some(Effect::PushHistory(self.present + 1))
        } else {
            self.list[self.present] = step;
            None
        }
    }

    /// A step that got no entry of its own amends the present one.
    pub fn finish_push(&mut self, is_accepted: bool) {
        let Some(step) = self.pushed.take() else {
            return;
        };
        if is_accepted {
            self.append(step);
        } else {
            self.list[self.present] = step;
        }
    }

    /// The steps that were undone are dropped, as the browser drops their entries.
    fn append(&mut self, step: Step) {
        self.list.truncate(self.present + 1);
        self.list.push(step);
        self.present = self.list.len() - 1;
    }
}

impl Workspace {
    pub(super) fn record_step(&mut self) {
        if let Some(profile) = self.current()
            && profile.summary().is_some()
            && profile.comparing.is_none()
        {
            let step = Step {
                profile: profile.id,
                baseline: profile.baseline.clone(),
                view_state: profile.view_state.clone(),
            };
            self.effects.extend(self.steps.record(step));
        }
    }

    /// The browser has gone to the entry of this step.
    pub(super) fn retrace(&mut self, number: usize) {
        let Some(step) = self.steps.list.get(number).cloned() else {
            return;
        };
        let is_backward = number < self.steps.present;
        self.steps = Steps {
            list: std::mem::take(&mut self.steps.list),
            present: number,
            ..Steps::default()
        };
        self.overlays.panel = None;
        self.batch.failed = false;
        if !self.can_show(&step) {
            return self.pass_over(number, is_backward);
        }
        self.show(step.profile);
        let Some(profile) = self.get_mut(step.profile) else {
            return;
        };
        profile.view_state = step.view_state;
        match step.baseline {
            baseline if baseline == profile.baseline && profile.comparing.is_none() => {}
            // Only the saved report itself has its baseline.
            Some(baseline) if baseline.id.is_none() => {
                profile.baseline = Some(baseline);
                self.read_again(step.profile);
            }
            baseline => {
                profile.comparing =
                    Some(Comparing::Wanted(baseline.and_then(|baseline| baseline.id)))
            }
        }
    }

    /// A step is lost with its profile. It is lost with its baseline too, unless the profile's worker still has that.
    fn can_show(&self, step: &Step) -> bool {
        let Some(profile) = self.get(step.profile) else {
            return false;
        };
        let baseline = step.baseline.as_ref().and_then(|baseline| baseline.id);
        step.baseline == profile.baseline || baseline.is_none_or(|id| self.get(id).is_some())
    }

    /// Goes on to the nearest step that can be shown. If there is none, this one becomes what is on the screen.
    fn pass_over(&mut self, number: usize, is_backward: bool) {
        let can_show = |&other: &usize| self.can_show(&self.steps.list[other]);
        let nearest = if is_backward {
            (0..number).rfind(can_show)
        } else {
            (number + 1..self.steps.list.len()).find(can_show)
        };
        if let Some(nearest) = nearest {
            self.effects
                .push(Effect::MoveInHistory(nearest as i32 - number as i32));
        }
    }
}
