//! With `--idle`, py-spy samples every thread, so the idle workers of a pool have most of the time. The event `active`
//! leaves out the samples in which a thread only waits for another one, or sleeps in the background.

use super::file::{Recording, StackId};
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

/// A heartbeat lives for this share of the run, and is on one line for this share of its life.
const NEARLY_ALL: f64 = 0.9;

pub(super) struct ActiveTime {
    pub event: usize,
    /// By stack.
    is_wait: Vec<bool>,
    /// The recording of the main thread, if its waits count. Where no other thread works, they are what holds the run up.
    held_up: Option<usize>,
    /// By recording: the stack in which a heartbeat sleeps.
    sleeps: Vec<Option<StackId>>,
}

impl ActiveTime {
    /// `of_all` is the event that has all samples. There must be a recording.
    pub fn new(
        recordings: &[Recording],
        leaves: &[Option<FrameId>],
        of_all: usize,
        out: &mut Builder,
    ) -> Self {
        let profile = out.profile();
        let by_stack = |test: &dyn Fn(FrameId) -> bool| {
            Vec::from_iter(leaves.iter().map(|leaf| leaf.is_some_and(test)))
        };
        let (is_wait, is_select) = (
            by_stack(&|leaf| is_wait(profile, leaf)),
            by_stack(&|leaf| is_in(profile, leaf, SELECTORS)),
        );
        let main = (0..recordings.len())
            .min_by_key(|&place| Reverse(recordings[place].stacks.len()))
            .unwrap_or(0);
        let (of_main, length) = (
            &recordings[main].stacks,
            recordings[main].stacks.len() as f64,
        );

        // py-spy cannot see `time.sleep`. But a thread that the main thread never waits for holds nothing up.
        let unhindered = of_main
            .iter()
            .filter(|&&stack| !is_wait[stack as usize] && !is_select[stack as usize])
            .count();
        let may_be_heartbeat = |place: usize| {
            place != main
                && unhindered.min(recordings[place].stacks.len()) as f64 >= NEARLY_ALL * length
        };
        let sleeps = (0..recordings.len())
            .map(|place| {
                may_be_heartbeat(place)
                    .then(|| usual_stack(&recordings[place].stacks))
                    .flatten()
            })
            .collect();

        let event = out.event(Event {
            name: "active".into(),
            long_name: "Time without waits for other threads".into(),
            meaning: Meaning::Active,
            ..profile.events[of_all].clone()
        });
        let mut active = Self {
            event,
            is_wait,
            held_up: None,
            sleeps,
        };
        let counted = |active: &Self, place: usize| {
            recordings[place]
                .stacks
                .iter()
                .filter(|&&stack| active.counts(place, stack))
                .count()
        };
        let all_counted = |active: &Self| {
            (0..recordings.len())
                .map(|place| counted(active, place))
                .sum::<usize>()
        };
        let work_of_main = counted(&active, main);
        if 2 * (all_counted(&active) - work_of_main) < of_main.len() - work_of_main {
            active.held_up = Some(main);
        }
        let all: usize = recordings
            .iter()
            .map(|recording| recording.stacks.len())
            .sum();
        if (all - all_counted(&active)) as f64 >= LEAST_WAITING * all as f64 {
            out.prefer_event(event);
        }
        active
    }

    /// Whether a sample counts, by the place of its recording.
    pub fn counts(&self, recording: usize, stack: StackId) -> bool {
        self.held_up == Some(recording)
            || !self.is_wait[stack as usize] && self.sleeps[recording] != Some(stack)
    }
}

/// The stack that nearly all of these samples have.
fn usual_stack(stacks: &[StackId]) -> Option<StackId> {
    let mut stacks = stacks.to_vec();
    let middle = stacks.len() / 2;
    let median = *stacks.select_nth_unstable(middle).1;
    let count = stacks.iter().filter(|&&stack| stack == median).count();
    (count as f64 >= NEARLY_ALL * stacks.len() as f64).then_some(median)
}

fn is_in(profile: &Profile, frame: FrameId, module: &str) -> bool {
    let function = profile.function(profile.frames[frame.index()].function);
    let path = profile.paths.get(function.file.0).replace('\\', "/");
    path.strip_suffix(module)
        .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}

fn is_wait(profile: &Profile, leaf: FrameId) -> bool {
    let frame = profile.frames[leaf.index()]
        .parent
        .filter(|_| is_in(profile, leaf, SELECTORS))
        .unwrap_or(leaf);
    // Newer releases of py-spy put the class before a method's name.
    let name = profile
        .name(profile.frames[frame.index()].function)
        .rsplit('.')
        .next()
        .unwrap_or_default();
    WAITS
        .iter()
        .any(|(module, names)| names.contains(&name) && is_in(profile, frame, module))
}
