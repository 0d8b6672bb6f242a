//! Every change of what is shown is a step that Back undoes and Forward redoes.
//!
//! No command records a step itself. After each event the workspace compares what it shows with the present step, so a
//! new kind of change is undone without any code of its own.
//!
//! The browser's entries tell only how far the user has gone, and in which direction. They are not tied to steps, since
//! steps are lost when a profile is closed, and a page cannot remove entries. The page does not jump over them either:
//! its jump would add to a press of Back that is under way, and the two together can leave the page.

use super::{Baseline, Comparing, Effect, Workspace};
use crate::command::HistoryEntry;
use crate::view_state::{ViewChange, ViewState};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
struct Step {
    profile: u32,
    baseline: Option<Baseline>,
    view_state: Rc<ViewState>,
    /// The fragment of the page's address. Back restores it, so that a reload opens the link that this step belongs to.
    fragment: String,
}

/// The kind of thing that the user did. Consecutive actions of the same kind, such as typed letters, make one step.
/// Each `Single` action is a step of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Single,
    Typing,
    MovingInTable,
    NudgingRange,
    NudgingRuns,
}

impl Action {
    pub fn of(change: &ViewChange) -> Self {
        match change {
            ViewChange::Filter(text) if !text.is_empty() => Self::Typing,
            ViewChange::Select(_) => Self::MovingInTable,
            ViewChange::NudgeRange(_) => Self::NudgingRange,
            ViewChange::NudgeRuns(_) => Self::NudgingRuns,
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
    /// The steps that Back returns to, the nearest last.
    past: Vec<Step>,
    /// `None` from the start, or from following a link, until a profile is shown.
    present: Option<Step>,
    /// The steps that Forward returns to, the nearest last.
    undone: Vec<Step>,
    /// The history entry that the browser is at.
    entry: HistoryEntry,
    /// The user's action whose outcome is not yet recorded. A change that has no action, such as an automatic
    /// correction of the view, amends the present step instead of adding one.
    pending: Option<Action>,
    /// The action that made the present step. `None` if the user reached the step with Back or Forward.
    last_action: Option<Action>,
    /// A step for which the browser has been asked to add an entry, until it has answered.
    pushed: Option<Step>,
}

impl Steps {
    /// Gives the effect that writes the present entry, with its number, to the browser.
    pub fn set_fragment(&mut self, fragment: &str) -> Effect {
        self.entry.fragment = fragment.into();
        Effect::ReplaceHistory(self.entry.clone())
    }

    pub fn begin(&mut self, action: Action) {
        self.pending = Some(action);
    }

    /// The browser has added an entry for a link. For a link to the present address, it has replaced the entry instead.
    pub fn follow_link(&mut self, fragment: &str) -> Effect {
        if fragment == self.entry.fragment {
            self.present = None;
        } else {
            self.add_entry();
        }
        self.set_fragment(fragment)
    }

    /// Moves the steps of profile `old` to profile `new`, which the same link has opened again.
    pub fn move_to_other_tab(&mut self, old: u32, new: u32) {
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

    fn all_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.past
            .iter_mut()
            .chain(&mut self.present)
            .chain(&mut self.undone)
    }

    fn record(&mut self, step: Step) -> Option<Effect> {
        let action = self.pending.take();
        if self.present.is_none() {
            self.present = Some(step);
            self.last_action = None;
            return None;
        }
        if self.present.as_ref() == Some(&step) {
            return None;
        }
        let is_new = action
            .is_some_and(|action| action == Action::Single || Some(action) != self.last_action);
        self.last_action = action.or(self.last_action);
        if is_new {
            self.pushed = Some(step);
            Some(Effect::PushHistory(self.entry.number + 1))
        } else {
            self.present = Some(step);
            None
        }
    }

    /// Makes the pushed step the present one. If the browser refused a new entry, it overwrites the present step.
    pub fn finish_push(&mut self, is_accepted: bool) {
        let Some(step) = self.pushed.take() else {
            return;
        };
        if is_accepted {
            self.add_entry();
        }
        self.present = Some(step);
    }

    /// Notes that the browser has added an entry. The undone steps are dropped, as the browser drops their entries.
    fn add_entry(&mut self) {
        self.undone.clear();
        if let Some(previous) = self.present.take() {
            self.past.push(previous);
        }
        self.entry.number += 1;
    }

    /// Retraces one step for each entry that the browser has moved by, and forgets what the user was in the middle of.
    fn go_to_entry(&mut self, entry: HistoryEntry, can_show: &dyn Fn(&Step) -> bool) {
        let direction = if entry.number < self.entry.number {
            Direction::Back
        } else {
            Direction::Forward
        };
        for _ in 0..entry.number.abs_diff(self.entry.number) {
            self.retrace_one(direction, can_show);
        }
        self.entry = entry;
        self.pending = None;
        self.last_action = None;
    }

    /// Goes to the nearest step that can be shown and differs from the present one, if there is such a step. The steps
    /// on the way are dropped.
    ///
    /// Two steps can be equal after a profile is closed, because the present step then becomes whatever was shown
    /// before that profile.
    fn retrace_one(&mut self, direction: Direction, can_show: &dyn Fn(&Step) -> bool) {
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
            && profile.info().is_some()
            && profile.is_prepared()
        {
            let step = Step {
                profile: profile.id,
                baseline: profile.baseline.clone(),
                view_state: profile.view_state.clone(),
                fragment: self.steps.entry.fragment.clone(),
            };
            self.effects.extend(self.steps.record(step));
        }
    }

    /// The browser has gone to an entry that it has been at before.
    pub(super) fn retrace(&mut self, entry: HistoryEntry) {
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
        if step.fragment != self.steps.entry.fragment {
            self.effects.push(self.steps.set_fragment(&step.fragment));
        }
        self.show(step.profile);
        let Some(profile) = self.get_mut(step.profile) else {
            return;
        };
        profile.view_state = step.view_state;
        match step.baseline {
            baseline if baseline == profile.baseline && profile.comparing.is_none() => {}
            // This baseline has no tab: it is inside the saved report, so the report must be read again.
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

    /// The browser's present entry becomes the first step, and shows its link if it has one.
    pub(super) fn start_steps(&mut self, fragment: &str) {
        self.steps = Steps::default();
        self.effects.push(self.steps.set_fragment(fragment));
        self.follow_link(fragment);
    }

    /// The shown profile was closed, so the address goes back to that of the last step that is left.
    pub(super) fn restore_address(&mut self) {
        let last = self.steps.past.iter().rfind(|step| self.can_show(step));
        if let Some(fragment) = last.map(|step| step.fragment.clone()) {
            self.effects.push(self.steps.set_fragment(&fragment));
        }
    }

    /// A step cannot be shown once its profile is closed. The same holds once its baseline is closed, unless the
    /// profile's worker still holds that baseline.
    fn can_show(&self, step: &Step) -> bool {
        let Some(profile) = self.get(step.profile) else {
            return false;
        };
        let baseline = step.baseline.as_ref().and_then(|baseline| baseline.id);
        step.baseline == profile.baseline || baseline.is_none_or(|id| self.get(id).is_some())
    }
}
