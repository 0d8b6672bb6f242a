//! One event of a trace, and the threads that events belong to.

use crate::common::scalar::Scalar;
use crate::common::threads::{ThreadPart, ThreadParts};
use crate::common::units;
use hashbrown::HashMap;
use profscope_model::profile::Builder;
use profscope_model::{Result, limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TraceEvent {
    #[serde(rename = "ph")]
    pub phase: Scalar,
    pub name: Scalar,
    #[serde(rename = "cat", deserialize_with = "Category::read")]
    pub category: Category,
    pub pid: Scalar,
    pub tid: Scalar,
    pub id: Scalar,
    #[serde(rename = "ts")]
    pub time: Scalar,
    #[serde(rename = "dur")]
    pub duration: Scalar,
    /// The stack of a sample, among the trace's `stackFrames`.
    #[serde(rename = "sf")]
    pub stack: Scalar,
    /// The arguments may be any JSON, so they are parsed only for the few events whose arguments matter.
    pub args: Option<Box<RawValue>>,
}

/// What an event's category says about how to read its span.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Category {
    #[default]
    Other,
    /// py-spy and dotnet-trace begin a span whenever a sample differs from the last, so such a span is not a call.
    Sampled,
    /// A kernel, a copy or a wait on a GPU, as PyTorch writes them with `X`. They overlap, but none calls another.
    Device,
    /// The time that clang spends in a header. From version 19 on it is written with `b` and `e`.
    Header,
    /// A span that a script has named, with `performance.measure` or `console.time`.
    UserTiming,
}

impl Category {
    /// Nearly every event has a category, so its text is not copied.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        Ok(match text.trim_matches('"') {
            "py-spy" | "sampleEvent" => Self::Sampled,
            "kernel" | "Kernel" | "gpu_memcpy" | "Memcpy" | "gpu_memset" | "Memset"
            | "cuda_sync" => Self::Device,
            "Source" => Self::Header,
            "blink.user_timing"
            | "blink.console"
            | "node,node.console"
            | "node,node.perf,node.perf.usertiming" => Self::UserTiming,
            _ => Self::Other,
        })
    }
}

impl TraceEvent {
    pub fn args<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.args.as_ref()?.get()).ok()
    }

    pub fn thread(&self) -> ThreadKey {
        let process = Id::of(&self.pid);
        // uftrace gives the main thread no id of its own.
        let thread = if self.tid == Scalar::Absent {
            process.clone()
        } else {
            Id::of(&self.tid)
        };
        ThreadKey { process, thread }
    }
}

pub(super) fn nanoseconds(microseconds: f64) -> Result<i64> {
    units::moment(microseconds, 1000)
}

/// Counts from the first time that it is given, since a trace's own clock may have started centuries ago.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    origin: Option<f64>,
}

impl Clock {
    /// The clock of V8's samples, which is the trace's own.
    pub const ABSOLUTE: Self = Self { origin: Some(0.0) };

    pub fn nanoseconds(&mut self, microseconds: f64) -> Result<i64> {
        nanoseconds(microseconds - *self.origin.get_or_insert(microseconds.trunc()))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Id {
    Number(i64),
    /// Some writers name their threads in place of numbering them.
    Name(String),
}

impl Id {
    pub fn of(value: &Scalar) -> Self {
        value.number().map_or_else(
            || Self::Name(value.text()),
            |number| Self::Number(number as i64),
        )
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ThreadKey {
    pub process: Id,
    thread: Id,
}

/// A value for each thread, in the order in which the threads first appear in the trace.
pub(super) struct ByThread<T> {
    pub list: Vec<(ThreadKey, T)>,
    places: HashMap<ThreadKey, usize>,
}

impl<T> Default for ByThread<T> {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            places: HashMap::new(),
        }
    }
}

impl<T: Default> ByThread<T> {
    pub fn of(&mut self, key: ThreadKey) -> Result<&mut T> {
        limits::PARTS.check(self.list.len() as u64)?;
        let place = *self.places.entry(key).or_insert_with_key(|key| {
            self.list.push((key.clone(), T::default()));
            self.list.len() - 1
        });
        Ok(&mut self.list[place].1)
    }
}

#[derive(Deserialize)]
struct Naming {
    name: String,
}

/// What the trace's metadata calls its threads and processes.
#[derive(Default)]
pub(super) struct Threads {
    thread_names: HashMap<ThreadKey, String>,
    process_names: HashMap<Id, String>,
    parts: ThreadParts,
    /// The threads that have a part.
    pub shown: Vec<ThreadKey>,
}

impl Threads {
    pub fn take_metadata(&mut self, event: &TraceEvent) {
        match (&*event.name.text(), event.args()) {
            ("thread_name", Some(Naming { name })) => {
                self.thread_names.insert(event.thread(), name)
            }
            ("process_name", Some(Naming { name })) => {
                self.process_names.insert(Id::of(&event.pid), name)
            }
            _ => None,
        };
    }

    pub fn start_part(&mut self, key: &ThreadKey, out: &mut Builder) -> ThreadPart {
        // uftrace names each thread as if it were a process.
        let as_process = ThreadKey {
            process: key.thread.clone(),
            thread: key.thread.clone(),
        };
        let stated = self
            .thread_names
            .get(key)
            .or(self.thread_names.get(&as_process));
        let (name, id) = match &key.thread {
            Id::Number(id) => (stated.map_or("", |name| name), Some(*id)),
            Id::Name(name) => (&**stated.unwrap_or(name), None),
        };
        let process = match (&key.process, self.process_names.get(&key.process)) {
            (Id::Number(id), name) => format!("{} {id}", name.map_or("Process", |name| name)),
            (Id::Name(id), name) => name.unwrap_or(id).clone(),
        };
        self.shown.push(key.clone());
        self.parts.start(name, id, &process, out)
    }
}
