//! Keeps `data-state` and `data-busy` up to date, for tests and benchmarks, and for work that waits until the page is at rest.

use crate::dom::{find, set_root_attribute};
use crate::pane::Pane;
use crate::workspace::Phase;
use gloo::utils::document_element;
use std::cell::RefCell;

#[derive(Default)]
struct Status {
    phase: Phase,
    /// Whether the table and the picture have been drawn in this phase.
    drawn: bool,
    /// How many [`Busy`] marks each [`Pane`] has.
    waiting: [u32; 6],
}

thread_local!(static STATUS: RefCell<Status> = RefCell::default());

impl Status {
    fn publish(&mut self) {
        self.drawn |= [Pane::Functions, Pane::Findings, Pane::Picture, Pane::Lanes]
            .iter()
            .all(|&pane| self.waiting[pane as usize] == 0);
        let state = match self.phase {
            Phase::Empty => "empty",
            Phase::Showing(_) if self.drawn => "ready",
            Phase::Showing(_) | Phase::Loading => "loading",
            Phase::Error => "error",
        };
        set_root_attribute("data-state", Some(state));
        let _ = document_element().toggle_attribute_with_force("data-busy", self.waiting != [0; 6]);
        for (selector, waiting) in [
            "section.functions",
            "section.details",
            ".findings",
            "section.picture",
            "section.strip",
        ]
        .iter()
        .zip(self.waiting)
        {
            if let Some(pane) = find(selector) {
                let _ = pane.toggle_attribute_with_force("data-busy", waiting > 0);
            }
        }
    }
}

pub fn set_phase(phase: Phase) {
    STATUS.with_borrow_mut(|status| {
        status.drawn &= status.phase == phase;
        status.phase = phase;
        status.publish();
    });
}

/// Marks a pane as busy until this value is dropped.
pub struct Busy(Pane);

impl Busy {
    pub fn new(pane: Pane) -> Self {
        count(pane, 1);
        Self(pane)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        count(self.0, -1);
    }
}

fn count(pane: Pane, step: i32) {
    STATUS.with_borrow_mut(|status| {
        let marks = &mut status.waiting[pane as usize];
        let was_busy = *marks > 0;
        *marks = marks.saturating_add_signed(step);
        if was_busy != (*marks > 0) {
            status.publish();
        }
    });
}
