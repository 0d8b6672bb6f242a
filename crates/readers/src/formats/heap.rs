//! The events of the heap profilers that see every allocation.

use profscope_model::profile::{Builder, Event, Evidence, FrameId, Unit};

/// What was allocated from one stack.
#[derive(Clone, Copy, Default)]
pub(super) struct Allocated {
    pub allocations: i64,
    pub bytes: i64,
    /// Live when the program as a whole had the most.
    pub peak_bytes: i64,
    /// Live when it ended.
    pub leaked_bytes: i64,
}

pub(super) fn add_events(out: &mut Builder) {
    out.event(Event::new("allocations", "Allocations", Unit::Count));
    let bytes = out.event(Event::new(
        "allocated_bytes",
        "Allocated in all",
        Unit::Bytes,
    ));
    out.event(Event::new("peak_bytes", "Live at the peak", Unit::Bytes));
    out.event(Event::new("leaked_bytes", "Live at exit", Unit::Bytes));
    out.prefer_event(bytes);
    out.set_evidence(Evidence::Stacks);
}

impl Allocated {
    pub fn add_to(self, leaf: Option<FrameId>, out: &mut Builder) {
        out.add_to_leaf(
            leaf,
            &[
                self.allocations,
                self.bytes,
                self.peak_bytes,
                self.leaked_bytes,
            ],
        );
    }
}
