//! For the formats that name their threads: a part and a track for each.

use hashbrown::HashMap;
use profscope_model::profile::{Builder, PartKind, ProcessId, Sample, Thread, ThreadId, TrackId};

#[derive(Default)]
pub(crate) struct ThreadParts {
    processes: HashMap<String, ProcessId>,
}

/// Where the costs and the times of one thread go.
#[derive(Clone, Copy)]
pub(crate) struct ThreadPart {
    part: usize,
    pub thread: ThreadId,
    pub track: TrackId,
}

impl ThreadParts {
    /// Makes the new part the current one. The name and the process may be empty.
    pub fn start(
        &mut self,
        name: &str,
        id: Option<i64>,
        process: &str,
        out: &mut Builder,
    ) -> ThreadPart {
        let name = if name.is_empty() { "Thread" } else { name };
        let label = id.map_or_else(|| name.into(), |id| format!("{name} {id}"));
        let part = out.start_part(PartKind::NamedThread, label);
        let process = Some(process).filter(|process| !process.is_empty());
        let process = process.map(|title| {
            *self
                .processes
                .entry_ref(title)
                .or_insert_with(|| out.add_process(title.into()))
        });
        let thread = out.add_thread(Thread {
            name: name.into(),
            id,
            process,
        });
        out.set_part_thread(thread);
        ThreadPart {
            part,
            thread,
            track: out.start_track(),
        }
    }
}

impl ThreadPart {
    pub fn another_track(self, out: &mut Builder) -> TrackId {
        out.resume_part(self.part);
        out.start_track()
    }

    /// The same thread, with its samples going to a track from [`Self::another_track`].
    pub fn on_track(self, track: TrackId) -> Self {
        Self { track, ..self }
    }

    /// Adds a sample whose weight is its cost in `event`, and that costs nothing else.
    pub fn add(self, sample: Sample, event: usize, out: &mut Builder) {
        out.resume_part(self.part);
        out.add_to_leaf_in(event, sample.leaf, sample.weight);
        out.add_sample(self.track, sample);
    }
}
