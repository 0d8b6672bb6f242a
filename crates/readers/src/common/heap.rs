//! What the heap profilers that see every allocation share: their events, and the sign of a stack that is whole.

use profscope_model::names;
use profscope_model::profile::{Builder, Event, Evidence, FrameId, Unit};

/// What was allocated from one stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allocated {
    pub allocations: i64,
    pub bytes: i64,
    /// The bytes that were live when the whole program's heap was at its peak.
    pub peak_bytes: i64,
    /// The bytes that were still live when the program ended.
    pub leaked_bytes: i64,
}

pub(crate) fn add_events(out: &mut Builder) {
    out.event(Event::new("allocations", "Allocations", Unit::Count));
    let bytes = out.event(Event::new(
        "allocated_bytes",
        "Allocated in all",
        Unit::Bytes,
    ));
    out.event(Event::new("peak_bytes", "Live at the peak", Unit::Bytes));
    out.event(Event {
        is_never_freed: true,
        ..Event::new("leaked_bytes", "Live at exit", Unit::Bytes)
    });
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

/// Whether a stack that starts here is whole. Before `main`, the dynamic loader runs the libraries' constructors.
pub(crate) fn is_start_of_thread(name: &str, object: &str) -> bool {
    let library = names::base_name(object);
    names::may_start_thread(name)
        || ["main", "_main", "(below main)"].contains(&name)
        || name.ends_with("::main")
        || library.starts_with("ld-")
}
