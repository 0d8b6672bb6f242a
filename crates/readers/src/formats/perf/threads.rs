//! The threads of a recording. Each name under which a thread was sampled gets a part, and they are one thread by its id.

use super::samples::SampleLine;
use super::words::decimal;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, PartKind, Thread, TrackId};
use std::io::Write;

/// A recording of a whole system can see any number of short processes. Later ones share a part, which bounds memory.
const MOST_THREADS: usize = 100_000;

/// The thread that was running, as a sample names it. The buffer is reused from sample to sample.
#[derive(Default)]
pub(super) struct Runner {
    /// The name, a blank and the id, as the line has them.
    label: Vec<u8>,
    name_length: usize,
    process: Option<i64>,
}

impl Runner {
    pub fn read(&mut self, line: &SampleLine) {
        self.label.clear();
        for piece in [line.command, b" ", line.thread] {
            self.label.extend_from_slice(piece);
        }
        self.name_length = line.command.len();
        self.process = decimal(line.process);
    }

    pub fn set(&mut self, name: &str, thread: i32, process: i32) {
        self.label.clear();
        write!(self.label, "{name} {thread}").expect("writing to memory cannot fail");
        self.name_length = name.len();
        self.process = (process >= 0).then_some(process.into());
    }

    fn name(&self) -> &[u8] {
        &self.label[..self.name_length]
    }

    /// Whether this is thread 0, which a CPU runs when it has nothing to do.
    pub fn is_idle_cpu(&self) -> bool {
        self.label.ends_with(b" 0")
    }

    /// The thread's id. `None` if perf printed none, or printed -1 for a thread that had exited.
    pub fn id(&self) -> Option<i64> {
        decimal(self.label.get(self.name_length + 1..)?)
    }
}

/// Where the samples of one runner go.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    part: usize,
    pub track: TrackId,
    /// The thread's number among the [`Threads`]; `None` past `MOST_THREADS`.
    pub thread: Option<usize>,
}

struct SeenThread {
    name: Vec<u8>,
    id: Option<i64>,
    process: Option<i64>,
    parts: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Threads {
    list: Vec<SeenThread>,
    by_id: HashMap<i64, usize>,
    by_label: HashMap<Vec<u8>, Destination>,
    of_later_threads: Option<Destination>,
}

impl Threads {
    /// Makes the runner's part the current one.
    pub fn enter(&mut self, runner: &Runner, out: &mut Builder) -> Destination {
        let destination = match self.by_label.get(&runner.label) {
            Some(&known) => known,
            None if self.by_label.len() < MOST_THREADS => {
                let thread = self.number_of(runner);
                let destination = start_part(label_text(&runner.label), thread, out);
                if let Some(thread) = thread {
                    self.list[thread].parts.push(destination.part);
                }
                self.by_label.insert(runner.label.clone(), destination);
                destination
            }
            None => *self
                .of_later_threads
                .get_or_insert_with(|| start_part("All later threads".into(), None, out)),
        };
        out.resume_part(destination.part);
        destination
    }

    /// Finds or adds the runner's thread, gives it the runner's name, and returns its number. `None` past
    /// `MOST_THREADS`.
    pub fn number_of(&mut self, runner: &Runner) -> Option<usize> {
        if let Some(&known) = runner.id().and_then(|id| self.by_id.get(&id)) {
            runner.name().clone_into(&mut self.list[known].name);
            return Some(known);
        }
        let number = Some(self.list.len()).filter(|&number| number < MOST_THREADS)?;
        self.by_id.extend(runner.id().map(|id| (id, number)));
        self.list.push(SeenThread {
            name: runner.name().into(),
            id: runner.id(),
            process: runner.process,
            parts: Vec::new(),
        });
        Some(number)
    }

    /// Makes the thread's last part the current one. A thread that was never sampled gets its first.
    pub fn enter_last_part(&mut self, thread: usize, out: &mut Builder) {
        let SeenThread {
            name, id, parts, ..
        } = &mut self.list[thread];
        match parts.last() {
            Some(&last) => out.resume_part(last),
            None => parts.push(out.start_part(PartKind::NamedThread, title(name, *id))),
        }
    }

    /// Tells the builder which parts are one thread, and which threads one process.
    pub fn finish(&self, out: &mut Builder) {
        let mut processes = HashMap::new();
        let is_known = |thread: &&SeenThread| thread.id.is_some() || !thread.name.is_empty();
        for thread in self.list.iter().filter(is_known) {
            if thread.parts.is_empty() {
                continue;
            }
            let process = thread.process.map(|id| {
                *processes.entry(id).or_insert_with(|| {
                    // A process goes by the name of its main thread, which has the process's id.
                    let main = self.by_id.get(&id).map_or(thread, |&main| &self.list[main]);
                    out.add_process(title(&main.name, Some(id)))
                })
            });
            let id = out.add_thread(Thread {
                name: label_text(&thread.name),
                id: thread.id,
                process,
            });
            for &part in &thread.parts {
                out.resume_part(part);
                out.set_part_thread(id);
            }
        }
    }
}

fn start_part(label: String, thread: Option<usize>, out: &mut Builder) -> Destination {
    Destination {
        part: out.start_part(PartKind::NamedThread, label),
        track: out.start_track(),
        thread,
    }
}

fn label_text(label: &[u8]) -> String {
    String::from_utf8_lossy(label.trim_ascii()).into()
}

fn title(name: &[u8], id: Option<i64>) -> String {
    let id = id.map(|id| id.to_string()).unwrap_or_default();
    label_text(&[name, b" ", id.as_bytes()].concat())
}
