//! With `--idle`, py-spy samples every thread, so the idle workers of a pool have most of the time. The event `active`
//! leaves out the samples in which a thread only waits for another one.

use super::file::Recording;
use profscope_model::profile::{Builder, Event, FrameId, Meaning, Profile};
use std::cmp::Reverse;

/// The innermost functions of a thread that waits for a thread or a process, by the end of their file's path.
const WAITS: [(&str, &[&str]); 8] = [
    (
        "threading.py",
        &["wait", "join", "_wait_for_tstate_lock", "_shutdown"],
    ),
    ("concurrent/futures/thread.py", &["_worker"]),
    ("multiprocessing/pool.py", &["_handle_tasks"]),
    ("multiprocessing/synchronize.py", &["__enter__", "wait"]),
    ("multiprocessing/connection.py", &["_recv", "wait"]),
    ("multiprocessing/popen_fork.py", &["poll"]),
    ("multiprocessing/resource_tracker.py", &["main"]),
    ("subprocess.py", &["_try_wait", "_communicate"]),
];
/// Its function is a means of waiting for anything, so the caller decides.
const SELECTORS: &str = "selectors.py";
/// A profile opens on `active` if that leaves out this share of the time.
const LEAST_WAITING: f64 = 0.02;

pub(super) struct ActiveTime {
    pub event: usize,
    /// By stack.
    is_wait: Vec<bool>,
    /// The recording of the main thread, if its waits count. Where no other thread works, they are what holds the run up.
    held_up: Option<usize>,
}

impl ActiveTime {
    /// `of_all` is the event that has all samples.
    pub fn new(
        recordings: &[Recording],
        leaves: &[Option<FrameId>],
        of_all: usize,
        out: &mut Builder,
    ) -> Self {
        let profile = out.profile();
        let is_wait = Vec::from_iter(
            leaves
                .iter()
                .map(|leaf| leaf.is_some_and(|leaf| is_wait(profile, leaf))),
        );
        let count = |recording: &Recording, waiting: bool| {
            recording
                .stacks
                .iter()
                .filter(|&&stack| is_wait[stack as usize] == waiting)
                .count()
        };
        let count_all = |waiting| {
            recordings
                .iter()
                .map(|recording| count(recording, waiting))
                .sum::<usize>()
        };
        let (waiting, working) = (count_all(true), count_all(false));

        let main =
            (0..recordings.len()).min_by_key(|&place| Reverse(recordings[place].stacks.len()));
        let held_up = main.filter(|&main| {
            2 * (working - count(&recordings[main], false)) < count(&recordings[main], true)
        });
        let left_out = waiting - held_up.map_or(0, |main| count(&recordings[main], true));

        let event = out.event(Event {
            name: "active".into(),
            long_name: "Time without waits for other threads".into(),
            meaning: Meaning::Active,
            ..profile.events[of_all].clone()
        });
        if left_out as f64 >= LEAST_WAITING * (waiting + working) as f64 {
            out.prefer_event(event);
        }
        Self {
            event,
            is_wait,
            held_up,
        }
    }

    /// Whether a sample counts, by the places of its recording and its stack.
    pub fn counts(&self, recording: usize, stack: usize) -> bool {
        !self.is_wait[stack] || self.held_up == Some(recording)
    }
}

fn is_wait(profile: &Profile, leaf: FrameId) -> bool {
    let is_in = |frame: FrameId, module: &str| {
        let function = &profile.functions[profile.frames[frame.index()].function.index()];
        let path = profile.paths.get(function.file.0).replace('\\', "/");
        path.strip_suffix(module)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    let frame = profile.frames[leaf.index()]
        .parent
        .filter(|_| is_in(leaf, SELECTORS))
        .unwrap_or(leaf);
    // Newer releases of py-spy put the class before a method's name.
    let name = profile
        .name(profile.frames[frame.index()].function)
        .rsplit('.')
        .next()
        .unwrap_or_default();
    WAITS
        .iter()
        .any(|(module, names)| names.contains(&name) && is_in(frame, module))
}
