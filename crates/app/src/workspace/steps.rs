//! Every change of what is shown is a step that Back undoes and Forward redoes.
//!
//! No command records a step itself. After each event the workspace compares what it shows with the present step, so a
//! new kind of change is undone without any code of its own.
//!
//! The browser's entries tell only how far the user has gone, and in which direction. They are not tied to steps, since
//! steps are lost when a profile is closed, and a page cannot remove entries. Nor may it jump over them: a jump of its
//! own adds to a press of Back that is under way, and the two together can leave the page, with all that is open.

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

#[derive(Clone, Copy)]
enum Direction {
    Back,
    Forward,
}

#[derive(Default)]
pub struct Steps {
    /// Those that Back returns to, the nearest last.
    past: Vec<Step>,
    /// `None` until a profile has been shown.
    present: Option<Step>,
    /// Those that Forward returns to, the nearest last.
    undone: Vec<Step>,
    /// The number of the browser's present entry. Each entry has one more than the entry before it.
    entry: usize,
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
        for step in self.all_mut() {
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
        for step in self.all_mut().filter(|step| step.profile == profile) {
            Rc::make_mut(&mut step.view_state).renumber(renumbering);
        }
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.past
            .iter_mut()
            .chain(&mut self.present)
            .chain(&mut self.undone)
    }

    fn record(&mut self, step: Step) -> Option<Effect> {
        let action = self.pending.take();
        if std::mem::take(&mut self.is_at_new_entry) || self.present.is_none() {
            self.append(step);
            self.last_action = None;
            return Some(Effect::ReplaceHistory(self.entry));
        }
        if self.present.as_ref() == Some(&step) {
            return None;
        }
        let is_new = action
            .is_some_and(|action| action == Action::Single || Some(action) != self.last_action);
        self.last_action = action.or(self.last_action);
        if is_new {
            self.pushed = Some(step);
            Some(Effect::PushHistory(self.entry + 1))
        } else {
            self.present = Some(step);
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
            self.present = Some(step);
        }
    }

    /// The steps that were undone are dropped, as the browser drops their entries.
    fn append(&mut self, step: Step) {
        self.undone.clear();
        if let Some(previous) = self.present.replace(step) {
            self.past.push(previous);
            self.entry += 1;
        }
    }

    /// Takes one step for each entry that the browser has moved by, and forgets what the user was in the middle of.
    fn go_to_entry(&mut self, entry: usize, can_show: &dyn Fn(&Step) -> bool) {
        let direction = if entry < self.entry {
            Direction::Back
        } else {
            Direction::Forward
        };
        for _ in 0..entry.abs_diff(self.entry) {
            self.take_step(direction, can_show);
        }
        self.entry = entry;
        self.is_at_new_entry = false;
        self.pending = None;
        self.last_action = None;
    }

    /// Goes to the nearest step that can be shown and looks different, if there is one. Those on the way are dropped.
    fn take_step(&mut self, direction: Direction, can_show: &dyn Fn(&Step) -> bool) {
        let (ahead, behind) = match direction {
            Direction::Back => (&mut self.past, &mut self.undone),
            Direction::Forward => (&mut self.undone, &mut self.past),
        };
        while let Some(step) = ahead.pop() {
            if can_show(&step) && self.present.as_ref() != Some(&step) {
                if let Some(left) = self.present.replace(step) {
                    behind.push(left);
                }
                return;
            }
        }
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

    /// The browser has gone to the entry of this number.
    pub(super) fn retrace(&mut self, entry: usize) {
        let mut steps = std::mem::take(&mut self.steps);
        steps.go_to_entry(entry, &|step| self.can_show(step));
        self.steps = steps;
        self.overlays.panel = None;
        self.batch.failed = false;
        let Some(step) = self
            .steps
            .present
            .clone()
            .filter(|step| self.can_show(step))
        else {
            return;
        };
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
}
