//! A sum of files of which only some recorded the event. What the others cost in it is unknown, which is not 0.

use super::{Accuracy, Graph, Selection};
use hashbrown::HashSet;
use std::rc::Rc;

impl Graph {
    /// Marks each figure to which a part without the event should have added: as a lower bound, or as unknown if no
    /// other part adds to it. This graph is the one that `make` gives for the whole selection.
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
        self.mark_links(&recorded, &unrecorded);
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

    fn mark_links(&mut self, recorded: &Self, unrecorded: &Self) {
        let calls = |graph: &Self| {
            graph
                .links
                .iter()
                .map(|link| (link.caller, link.callee))
                .collect::<HashSet<_>>()
        };
        let recorded = calls(recorded);
        let unrecorded = calls(unrecorded);
        for link in self
            .links
            .iter_mut()
            .filter(|link| unrecorded.contains(&(link.caller, link.callee)))
        {
            link.accuracy = link.accuracy.max(Accuracy::AtLeast);
            if !recorded.contains(&(link.caller, link.callee)) {
                link.cost = None;
            }
        }
    }
}
