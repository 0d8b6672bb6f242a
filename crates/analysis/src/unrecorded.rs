//! Handles a sum of files of which only some recorded the event. The other files' costs in it are unknown, and not 0.

use super::{Accuracy, Graph, Selection};
use hashbrown::HashSet;
use std::rc::Rc;

impl Graph {
    /// Marks each figure that a part without the event would have added to: as a lower bound, or as unknown if no other
    /// part adds to it. `make` must build a graph in the same way as this one was built from the whole `selection`.
    pub fn mark_unrecorded(&mut self, selection: Selection, make: impl Fn(Selection) -> Rc<Self>) {
        let has_event = |&part: &usize| {
            selection
                .measure
                .is_recorded_in(&selection.profile.parts[part])
        };
        let (with_event, without_event): (Vec<_>, Vec<_>) =
            selection.parts.iter().copied().partition(has_event);
        let recorded = make(Selection {
            parts: &with_event,
            ..selection
        });
        let unrecorded = make(Selection {
            parts: &without_event,
            ..selection
        });
        self.mark_functions(&recorded, &unrecorded);
        self.mark_calls(&recorded, &unrecorded);
    }

    fn mark_functions(&mut self, recorded: &Self, unrecorded: &Self) {
        for id in unrecorded.present() {
            let node = &mut self.nodes[id.index()];
            node.self_accuracy = node.self_accuracy.max(Accuracy::AtLeast);
            node.accuracy = node.accuracy.max(Accuracy::AtLeast);
            if !recorded.node(id).present {
                node.self_cost = None;
                node.inclusive = None;
            }
        }
    }

    fn mark_calls(&mut self, recorded: &Self, unrecorded: &Self) {
        let calls = |graph: &Self| {
            graph
                .calls
                .iter()
                .map(|call| (call.caller, call.callee))
                .collect::<HashSet<_>>()
        };
        let recorded = calls(recorded);
        let unrecorded = calls(unrecorded);
        for call in self
            .calls
            .iter_mut()
            .filter(|call| unrecorded.contains(&(call.caller, call.callee)))
        {
            call.accuracy = call.accuracy.max(Accuracy::AtLeast);
            if !recorded.contains(&(call.caller, call.callee)) {
                call.cost = None;
            }
        }
    }
}
