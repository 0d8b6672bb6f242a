//! A profile's costs are kept apart by thread, dump, run or snapshot, so that the user can choose among them.

use super::{Notes, ProcessId, Profile, Rows, RunId, Sites, ThreadId};
use serde::{Deserialize, Serialize};

/// One execution of a program. A file holds one, and a sum has one for each of its files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The name of its file. It is empty in a profile that is no sum, and for the run of a [`PartKind::Pool`].
    pub name: String,
    /// In nanoseconds: how long a profile of CPU time was recorded for, if the file says so and has no timeline.
    pub duration: Option<i64>,
    /// In milliseconds since 1970: when it was recorded, if its file says so.
    pub recorded_at: Option<i64>,
    /// In milliseconds since 1970: when its file was last changed.
    pub modified_at: Option<i64>,
    /// A later profile of the same process holds all of its costs again, so it counts in no sum.
    pub is_superseded: bool,
    /// If any run is superseded, the snapshots of one process have the same number here.
    pub process: u32,
    /// In a series: what its own file says. The profile's notes are those of all runs together.
    pub notes: Notes,
    /// In a series: by the name of a sampled event, how many samples the run has of it.
    pub samples: Vec<(String, u64)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// The process's name and id. In a sum, threads without a known process get a process with an empty title, which
    /// stands for their run.
    pub title: String,
    pub run: RunId,
}

/// What a [`Part`] stands for. Code decides by the kind; the part's label is only for display.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartKind {
    /// One run of a program, or all that a file holds.
    #[default]
    Run,
    /// A thread that is known by its number. Callgrind writes a file for each.
    NumberedThread,
    /// A thread that is known by its name and id, as perf's are.
    NamedThread,
    Process,
    Cpu,
    /// One of the stretches of a run that Callgrind was told to write out.
    Dump,
    /// The heap at one moment.
    Snapshot,
    /// The runs or dumps that a large sum had no room to keep apart.
    Pool {
        members: u32,
    },
}

/// A thread that is known by its name or id. It has a part for each name under which it was sampled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// The last name that the thread had. A thread starts with its parent's name, and often takes its own soon after.
    pub name: String,
    pub id: Option<i64>,
    pub process: Option<ProcessId>,
}

/// The measurements of one thread, dump, run or snapshot. Unless noted, a column is an event.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub kind: PartKind,
    pub run: RunId,
    /// What tells the part from the others of its run. [`Profile::part_title`] adds the name of the run.
    pub label: String,
    pub thread: Option<ThreadId>,
    /// When a snapshot was taken, in the unit of [`Profile::clock`](super::Profile::clock).
    pub time: Option<i64>,
    /// Self cost by function. Empty where there are stacks.
    pub self_cost: Rows,
    /// By edge: the number of calls in column [`Part::EDGE_CALLS`], and the events from [`Part::FIRST_EDGE_COST`] on.
    pub edges: Rows,
    /// Self cost by frame.
    pub stacks: Rows,
    /// By frame, one column: how often it was entered. Empty unless the file has every call, as a trace does.
    pub stack_calls: Rows,
    /// By [`LabelledStack`](super::LabelledStack): those shares of the stacks' costs that have labels.
    pub labelled: Rows,
    /// Inclusive cost by function, as the file states it.
    pub inclusive: Rows,
    /// By function, one column: all its calls, as the file states them.
    pub calls: Rows,
    /// By loop, one column: how often it went round.
    pub iterations: Rows,
    /// By event: what the file's total has beyond the self costs.
    pub unassigned: Vec<i64>,
    /// The events that this part's file did not record. Its costs in them are unknown, not 0.
    pub unrecorded: Vec<usize>,
    pub sites: Sites,
}

impl Part {
    /// The column of [`Part::edges`] that holds the number of calls.
    pub const EDGE_CALLS: usize = 0;
    /// The column of [`Part::edges`] that holds the cost in the first event.
    pub const FIRST_EDGE_COST: usize = 1;

    /// About how much memory its larger tables take.
    pub(super) fn bytes(&self) -> usize {
        self.self_cost.bytes() + self.edges.bytes() + self.stacks.bytes() + self.sites.bytes()
    }

    pub fn total(&self, event: usize) -> i64 {
        let assigned = self
            .self_cost
            .sum(event)
            .saturating_add(self.stacks.sum(event));
        assigned.saturating_add(self.unassigned.get(event).copied().unwrap_or(0))
    }
}

impl Profile {
    /// For a sum of the files that the processes of one execution have written. Their times have no common clock.
    pub fn into_one_run(mut self) -> Self {
        if self.runs.len() > 1 {
            (self.runs, self.series, self.timeline) = (vec![Run::default()], None, None);
            self.parts.iter_mut().for_each(|part| part.run = RunId(0));
            self.processes
                .iter_mut()
                .for_each(|process| process.run = RunId(0));
        }
        self
    }

    /// Such as `second.out: thread 2` in a sum, and `thread 2` in a single file.
    pub fn part_title(&self, part: usize) -> String {
        self.title_in_run(self.parts[part].run, &self.parts[part].label)
    }

    /// Such as `second.data: nginx 4100` in a sum, and `nginx 4100` in a single file.
    pub fn process_title(&self, process: ProcessId) -> String {
        let process = &self.processes[process.index()];
        self.title_in_run(process.run, &process.title)
    }

    /// By run: its parts.
    pub fn parts_by_run(&self) -> Vec<Vec<usize>> {
        let mut parts = vec![Vec::new(); self.runs.len()];
        for (index, part) in self.parts.iter().enumerate() {
            parts[part.run.index()].push(index);
        }
        parts
    }

    fn title_in_run(&self, run: RunId, title: &str) -> String {
        match (&*self.runs[run.index()].name, title) {
            ("", only) | (only, "") => only.into(),
            (run, title) => format!("{run}: {title}"),
        }
    }
}
