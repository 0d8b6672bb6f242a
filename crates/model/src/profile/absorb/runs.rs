//! Copies a profile's runs, with their processes and threads. Threads of different runs stay apart, even if they have
//! the same id.

use super::Scope;
use crate::profile::{Builder, Profile, Run, RunId, Thread, ThreadId};

/// The builder's ids for the runs of a profile. A run is started only once something belongs to it, so that a file
/// whose costs all go to the pool leaves no empty run behind.
pub(super) struct RunMap {
    /// `runs` and `started` are both indexed by the profile's run ids.
    runs: Vec<Run>,
    started: Vec<Option<RunId>>,
}

impl RunMap {
    pub fn new(runs: Vec<Run>) -> Self {
        Self {
            started: vec![None; runs.len()],
            runs,
        }
    }

    pub fn has_name(&self, run: RunId) -> bool {
        !self.runs[run.index()].name.is_empty()
    }

    /// Makes the copy of this run the builder's current one.
    pub fn enter(&mut self, run: RunId, out: &mut Builder) {
        let start = || out.start_run(self.runs[run.index()].clone());
        let copy = *self.started[run.index()].get_or_insert_with(start);
        out.resume_run(copy);
    }

    /// Copies the markers and counters of each run that was started. A run in the pool has no lane to show them beside.
    pub fn absorb_backdrops(&self, out: &mut Builder, profile: &Profile) {
        for backdrop in profile
            .timeline
            .iter()
            .flat_map(|timeline| &timeline.backdrops)
        {
            if let Some(run) = self.started[backdrop.run.index()] {
                out.copy_backdrop(backdrop, run);
            }
        }
    }

    /// Gives the builder's id for each thread of the profile. That of a thread outside the scope means nothing.
    pub fn absorb_threads(
        &mut self,
        out: &mut Builder,
        profile: &Profile,
        scope: &Scope,
    ) -> Vec<ThreadId> {
        let mut processes = Vec::new();
        for process in &profile.processes {
            // A process without a title only stands for its run's name.
            let says_something =
                scope.is_whole() || !process.title.is_empty() || self.has_name(process.run);
            processes.push((scope.has_run(process.run) && says_something).then(|| {
                self.enter(process.run, out);
                out.add_process(process.title.clone())
            }));
        }
        // In a sum, threads without a known process are shown under their file, by giving them a process without a
        // title. If the profile is itself a sum, its threads have such a process already.
        let lacks_process = |thread: &Thread| thread.process.is_none();
        let only_run = RunId(0);
        let of_file =
            (self.has_name(only_run) && profile.threads.iter().any(lacks_process)).then(|| {
                self.enter(only_run, out);
                out.add_process(String::new())
            });
        let absorb = |thread: &Thread| {
            let run = thread.process.map(|id| profile.processes[id.index()].run);
            if !run.is_none_or(|run| scope.has_run(run)) {
                return ThreadId::default();
            }
            out.add_thread(Thread {
                process: thread.process.map_or(of_file, |id| processes[id.index()]),
                ..thread.clone()
            })
        };
        profile.threads.iter().map(absorb).collect()
    }
}
