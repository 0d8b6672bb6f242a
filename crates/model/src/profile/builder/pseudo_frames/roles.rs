//! Decides which frames of a profile are pseudo-frames, and which thread or process each stack belongs to.

use crate::names::{self, Heading, ProcessName, ThreadName};
use crate::profile::{Frame, FunctionId, PathId, Profile, Unit};

/// Linux cuts a thread's name to this many bytes.
const LONGEST_THREAD_NAME: usize = 15;
/// The least number at the end of a name that is taken for a process id. A lower one, as in `epoch-1`, may well be part
/// of a name that the program chose.
const LEAST_PLAIN_PROCESS_ID: i64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    /// A pseudo-frame. Its cost goes to its nearest caller that is code, or to no function if there is none.
    NoCode,
    /// A pseudo-frame that only marks the recording. Its cost is dropped.
    Marker,
}

/// The process and the thread that a stack belongs to, as far as its pseudo-frames tell.
#[derive(Clone, Copy, Default)]
pub(super) struct Owner<'a> {
    pub process: Option<ProcessName<'a>>,
    pub thread: Option<ThreadName<'a>>,
}

pub(super) struct Roles<'a> {
    /// By frame.
    pub roles: Vec<Role>,
    /// By frame, into `owners`.
    pub owner_numbers: Vec<u32>,
    /// Owner 0 is for the stacks that name no process or thread.
    pub owners: Vec<Owner<'a>>,
}

/// What the outermost frames of all stacks stand for. One name alone may not show that, but all of them together can.
#[derive(Clone, Copy, PartialEq)]
enum Roots {
    Unknown,
    NumberedProcesses,
    ThreadNames,
    /// The spans of a trace. A trace states its threads separately, and the program chose the names of its spans, so
    /// `GET /orders-2024/17` must not be taken for a thread.
    Spans,
}

/// The function's name, if it has no file and no object. Every profiler writes its pseudo-frames without those.
fn placeless_name(profile: &Profile, id: FunctionId) -> Option<&str> {
    let function = profile.function(id);
    (function.file == PathId::UNKNOWN && function.object == PathId::UNKNOWN)
        .then(|| profile.name(id))
}

impl Roots {
    fn of(profile: &Profile) -> Self {
        let frames = &profile.frames;
        let all_roots_are = |fits: fn(&str) -> bool| {
            let mut roots = frames.iter().filter(|frame| frame.parent.is_none());
            roots.all(|root| placeless_name(profile, root.function).is_some_and(fits))
        };
        let may_name_thread = |name: &str| {
            name.len() <= LONGEST_THREAD_NAME
                && !names::is_entry_point(name)
                && !names::is_address(name)
                && !["[unknown]", "clone", "start", "thread_start"].contains(&name)
        };
        // stackcollapse-perf.pl and bcc write a thread's bare name as the outermost frame. It can be recognised because
        // it seems to call an entry point, which no real function does.
        let parent_of = |frame: &Frame| frame.parent.map(|parent| &frames[parent.index()]);
        let is_entered_from_root = |caller: &Frame| {
            let name = profile.name(caller.function);
            // Only a method can call `Thread.run`, and a method's name has a dot.
            let runs_thread = |root: &Frame| {
                name.contains("Thread.run")
                    && names::may_start_thread(name)
                    && !profile.name(root.function).contains('.')
            };
            let root = parent_of(caller).filter(|root| root.parent.is_none());
            root.is_some_and(|root| names::is_entry_point(name) || runs_thread(root))
        };
        let stand_outside_entry = || {
            frames
                .iter()
                .filter_map(parent_of)
                .any(is_entered_from_root)
        };
        let has_process_id = |root: &Frame| {
            let heading = Heading::of_numbered_process(profile.name(root.function));
            matches!(heading, Some(Heading::Process(process)) if process.id.is_none_or(|id| id >= LEAST_PLAIN_PROCESS_ID))
        };
        let mut roots = frames.iter().filter(|frame| frame.parent.is_none());
        if profile.has_every_call() {
            Self::Spans
        } else if !profile.threads.is_empty() {
            Self::Unknown
        } else if all_roots_are(|name| Heading::of_numbered_process(name).is_some())
            && (roots.any(has_process_id) || stand_outside_entry())
        {
            Self::NumberedProcesses
        } else if all_roots_are(may_name_thread) && stand_outside_entry() {
            Self::ThreadNames
        } else {
            Self::Unknown
        }
    }

    /// The heading that the name shows by its form alone. Only such a heading counts below another heading, as a thread
    /// does below its process.
    fn certain_heading(self, name: &str) -> Option<Heading<'_>> {
        let is_owner =
            |heading: &Heading| matches!(heading, Heading::Thread(_) | Heading::Process(_));
        Heading::of(name).filter(|heading| self != Self::Spans || !is_owner(heading))
    }

    fn heading(self, name: &str) -> Option<Heading<'_>> {
        self.certain_heading(name).or_else(|| match self {
            Self::Unknown | Self::Spans => None,
            Self::NumberedProcesses => Heading::of_numbered_process(name),
            Self::ThreadNames => Some(Heading::Thread(ThreadName {
                name,
                ..ThreadName::default()
            })),
        })
    }
}

impl<'a> Roles<'a> {
    /// `None` if all frames are code.
    pub fn of(profile: &'a Profile) -> Option<Self> {
        let mut found = Self::all_code(profile);
        found.find_headings(profile);
        found.find_innermost(profile);
        found.unless_all_code()
    }

    /// [`Roles::of`] for only the frames that end a stack.
    pub fn of_innermost(profile: &'a Profile) -> Option<Self> {
        let mut found = Self::all_code(profile);
        found.find_innermost(profile);
        found.unless_all_code()
    }

    fn all_code(profile: &Profile) -> Self {
        Self {
            roles: vec![Role::Code; profile.frames.len()],
            owner_numbers: vec![0; profile.frames.len()],
            owners: vec![Owner::default()],
        }
    }

    fn unless_all_code(self) -> Option<Self> {
        let has_other = self.roles.iter().any(|&role| role != Role::Code);
        has_other.then_some(self)
    }

    /// Marks the headings: the pseudo-frames at the outer end of a stack. A frame counts as one only if no code calls
    /// it, so that a real function further in may have any name.
    fn find_headings(&mut self, profile: &'a Profile) {
        let roots = Roots::of(profile);
        for (at, frame) in profile.frames.iter().enumerate() {
            let parent = frame.parent.map(|parent| parent.index());
            if let Some(parent) = parent {
                self.owner_numbers[at] = self.owner_numbers[parent];
                if self.roles[parent] == Role::Code {
                    continue;
                }
            }
            let Some(name) = placeless_name(profile, frame.function) else {
                continue;
            };
            let heading = match parent {
                None => roots.heading(name),
                Some(_) => roots.certain_heading(name),
            };
            let outer = self.owners[self.owner_numbers[at] as usize];
            let may_group = outer.process.is_some() && outer.thread.is_none();
            self.roles[at] = match heading {
                Some(Heading::Process(process)) => {
                    let process = Some(process);
                    self.set_owner(at, Owner { process, ..outer });
                    Role::NoCode
                }
                Some(Heading::Thread(thread)) => {
                    let thread = Some(thread);
                    self.set_owner(at, Owner { thread, ..outer });
                    Role::NoCode
                }
                Some(Heading::Root) => Role::NoCode,
                Some(Heading::Recording) => Role::Marker,
                None if may_group && names::is_group_of_threads(name) => Role::NoCode,
                None => Role::Code,
            };
        }
    }

    fn set_owner(&mut self, frame: usize, owner: Owner<'a>) {
        self.owner_numbers[frame] = self.owners.len() as u32;
        self.owners.push(owner);
    }

    /// Marks labels and allocators at the inner end of a stack. One that calls real code stays a frame.
    fn find_innermost(&mut self, profile: &Profile) {
        let units = || profile.events.iter().map(|event| event.unit);
        // Allocators are removed only from pure heap profiles. If time is measured too, they have a cost of their own.
        let measures_heap = units().any(|unit| unit == Unit::Bytes)
            && units().all(|unit| matches!(unit, Unit::Bytes | Unit::Count));
        let is_no_code = |id: FunctionId| {
            let file = profile.paths.get(profile.function(id).file.0);
            placeless_name(profile, id).is_some_and(names::labels_own_time)
                || measures_heap && names::is_allocator(profile.name(id), file)
        };
        let mut verdicts = vec![None; profile.functions.len()];
        let mut calls_code = vec![false; profile.frames.len()];
        for (at, frame) in profile.frames.iter().enumerate().rev() {
            let verdict = &mut verdicts[frame.function.index()];
            if !calls_code[at] && *verdict.get_or_insert_with(|| is_no_code(frame.function)) {
                self.roles[at] = Role::NoCode;
            } else if let Some(parent) = frame.parent {
                calls_code[parent.index()] = true;
            }
        }
    }
}
