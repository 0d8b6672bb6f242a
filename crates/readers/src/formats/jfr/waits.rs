//! The events that last: waits for locks, timers and input, and the collector's pauses. The JDK records a wait when it
//! ends, and only if it took longer than a threshold, which is 10 or 20 ms in its usual settings.

use super::chunk::{Chunk, Header, Value};
use super::stacks::Stacks;
use super::threads::Threads;
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::names::{COLLECTOR, is_of_jdk};
use profscope_model::profile::*;
use std::collections::BTreeSet;

/// A type of the recording's events. The profile's events are listed in this order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Source {
    MonitorEnter,
    MonitorWait,
    Park,
    Sleep,
    Socket,
    File,
    Pause,
}

impl Source {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "jdk.JavaMonitorEnter" => Self::MonitorEnter,
            "jdk.JavaMonitorWait" => Self::MonitorWait,
            "jdk.ThreadPark" => Self::Park,
            "jdk.ThreadSleep" => Self::Sleep,
            "jdk.SocketRead" | "jdk.SocketWrite" => Self::Socket,
            "jdk.FileRead" | "jdk.FileWrite" | "jdk.FileForce" => Self::File,
            "jdk.GCPhasePause" => Self::Pause,
            _ => return None,
        })
    }

    fn event(self) -> Event {
        let (name, long_name) = match self {
            Self::MonitorEnter => ("monitor_enter", "Waiting for a monitor"),
            Self::MonitorWait => ("monitor_wait", "Waiting in Object.wait"),
            Self::Park => ("parked", "Time parked"),
            Self::Sleep => ("sleep", "Time asleep"),
            Self::Socket => ("socket_io", "Waiting for sockets"),
            Self::File => ("file_io", "Waiting for files"),
            Self::Pause => ("gc_pause", "Pauses of the collector"),
        };
        let meaning = if self == Self::Pause {
            Meaning::Plain
        } else {
            Meaning::Waiters
        };
        Event {
            meaning,
            is_watched_for: true,
            ..Event::new(name, long_name, Unit::NANOSECONDS)
        }
    }
}

/// What tells one kind of sample from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct KindKey {
    source: Source,
    state: State,
    holder: Option<ThreadId>,
}

#[derive(Default)]
pub(super) struct Waits {
    events: HashMap<Source, usize>,
    kinds: HashMap<KindKey, SampleKindId>,
    /// Waits are not in the order of the samples, so each thread has a second track for them.
    tracks: HashMap<ThreadId, TrackId>,
    /// By leaf: whether the whole stack is the JDK's.
    is_background: HashMap<FrameId, bool>,
}

impl Waits {
    /// `enabled` names the types of events that the chunk's settings switch on.
    pub fn add_chunk<'a>(
        &mut self,
        header: &Header,
        chunk: &Chunk<'a>,
        enabled: &[String],
        stacks: &mut Stacks<'a, '_>,
        threads: &mut Threads,
        out: &mut Builder,
    ) -> Result<()> {
        // A kind of wait that was watched for has a cost even if it never happened, so that runs can be compared in it.
        let watched: BTreeSet<_> = enabled
            .iter()
            .filter_map(|name| Source::named(name))
            .collect();
        for source in watched {
            self.events.insert(source, out.event(source.event()));
        }
        for (source, event) in chunk.events_known(Source::named) {
            let Some(range) = chunk.range_of(header, event) else {
                out.warn_file_incomplete("Some waits are damaged, and are left out.");
                continue;
            };
            let leaf = match source {
                Source::Pause => {
                    let collector = out.function_named(COLLECTOR, "", "");
                    Some(out.frame_of(None, collector))
                }
                _ => stacks.leaf(event, out),
            };
            let holder = (source == Source::MonitorEnter)
                .then(|| chunk.field(event, "previousOwner"))
                .flatten();
            let key = KindKey {
                source,
                state: self.state_of(source, chunk, event, leaf, out.profile()),
                holder: holder.map(|holder| threads.part_of(chunk, Some(holder), out).thread),
            };
            let cost_event = *self
                .events
                .entry(source)
                .or_insert_with(|| out.event(source.event()));
            let kind = *self.kinds.entry(key).or_insert_with(|| {
                out.add_sample_kind(SampleKind {
                    holder: key.holder,
                    ..SampleKind::of_wait(cost_event, key.state)
                })
            });
            let mut thread = threads.part_of(chunk, chunk.field(event, "eventThread"), out);
            thread.track = *self
                .tracks
                .entry(thread.thread)
                .or_insert_with(|| thread.another_track(out));
            thread.add(
                Sample {
                    time: range.from,
                    leaf,
                    kind,
                    count: 1,
                    weight: range.length(),
                },
                cost_event,
                out,
            );
            out.check()?;
        }
        Ok(())
    }

    fn state_of<'a>(
        &mut self,
        source: Source,
        chunk: &Chunk<'a>,
        event: Value<'a>,
        leaf: Option<FrameId>,
        profile: &Profile,
    ) -> State {
        let mut is_background = || {
            leaf.is_some_and(|leaf| {
                *self
                    .is_background
                    .entry(leaf)
                    .or_insert_with(|| is_all_of_jdk(profile, leaf))
            })
        };
        // `LockSupport.parkNanos` without an object to wait for is a way to sleep. A park without a timeout has a negative one.
        let is_timer = || {
            chunk.field(event, "parkedClass").is_none()
                && chunk
                    .number(event, "timeout")
                    .is_some_and(|timeout| timeout as i64 > 0)
        };
        let is_standard_input = || {
            chunk.text(event, "path").is_none_or(|path| path.is_empty())
                && chunk.field(event, "bytesRead").is_some()
        };
        match source {
            Source::MonitorEnter => State::Lock,
            Source::MonitorWait => State::Peer,
            Source::Park if !is_timer() => State::Blocked,
            Source::Park | Source::Sleep if is_background() => State::Peer,
            Source::Park | Source::Sleep => State::Sleep,
            Source::Socket | Source::File if is_background() => State::Input,
            Source::File if is_standard_input() => State::Input,
            Source::Socket | Source::File => State::Io,
            Source::Pause => State::Pause,
        }
    }
}

/// Such a thread is one of the JDK's own, or a server's thread that waits for the next request.
fn is_all_of_jdk(profile: &Profile, leaf: FrameId) -> bool {
    let mut frames =
        std::iter::successors(Some(leaf), |frame| profile.frames[frame.index()].parent);
    frames.all(|frame| is_of_jdk(profile.name(profile.frames[frame.index()].function)))
}
