//! How long a recording ran and whether it holds the whole run, with its collections, heap sizes and loads.

use super::chunk::{Chunk, Header, Value};
use hashbrown::HashMap;
use profscope_model::profile::*;

/// A recording that starts later than this after its JVM, in nanoseconds, was started by hand or with a delay.
const LATEST_START: i64 = 3_000_000_000;
const MILLISECOND: i64 = 1_000_000;

/// A type of the recording's events that is read here.
#[derive(Clone, Copy)]
enum Source {
    Pause,
    Heap,
    Load,
    Jvm,
    Shutdown,
}

impl Source {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "jdk.GCPhasePause" => Self::Pause,
            "jdk.GCHeapSummary" => Self::Heap,
            "jdk.CPULoad" => Self::Load,
            "jdk.JVMInformation" => Self::Jvm,
            "jdk.Shutdown" => Self::Shutdown,
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct BackdropReader {
    span: Option<TimeRange>,
    /// The file is several recordings, one after the other.
    is_joined: bool,
    jvm_start: Option<i64>,
    has_shutdown: bool,
    cpu_count: Option<u64>,
}

impl BackdropReader {
    pub fn add_chunk(&mut self, header: &Header, chunk: &Chunk, out: &mut Builder) {
        let of_chunk = TimeRange {
            from: header.start,
            to: header.end(),
        };
        self.is_joined |= self.span.is_some_and(|span| !header.follows(span.to));
        self.span = Some(self.span.map_or(of_chunk, |span| span.hull(of_chunk)));
        let mut processors = chunk.events_named("jdk.CPUInformation");
        self.cpu_count = processors
            .find_map(|event| chunk.number(event, "hwThreads"))
            .or(self.cpu_count);
        let collections = chunk.events_named("jdk.GarbageCollection");
        let collectors: HashMap<_, _> = collections
            .filter_map(|event| {
                Some((
                    chunk.number(event, "gcId")?,
                    chunk.text(chunk.field(event, "name")?, "name")?,
                ))
            })
            .collect();
        for (source, event) in chunk.events_known(Source::named) {
            self.add_event(source, header, chunk, event, &collectors, out);
        }
    }

    /// `collectors` has the name of each collection, such as `G1New`, by its id. An event that lacks a field is skipped.
    fn add_event<'a>(
        &mut self,
        source: Source,
        header: &Header,
        chunk: &Chunk<'a>,
        event: Value<'a>,
        collectors: &HashMap<u64, String>,
        out: &mut Builder,
    ) -> Option<()> {
        let time = chunk.start_of(header, event)?;
        match source {
            Source::Pause => {
                let name = collectors
                    .get(&chunk.number(event, "gcId")?)
                    .cloned()
                    .or_else(|| chunk.text(event, "name"))?;
                out.add_marker(
                    MarkerKind::Collection,
                    &name,
                    chunk.range_of(header, event)?,
                );
            }
            Source::Heap => out.add_reading(
                &CounterKind::Heap,
                Reading {
                    time,
                    value: chunk.number(event, "heapUsed")? as f64,
                },
            ),
            Source::Load => {
                // The first reading has no earlier one to be measured against, and is all zeros.
                let machine = chunk
                    .float(event, "machineTotal")
                    .filter(|&load| load > 0.0)?;
                let own = chunk.float(event, "jvmUser")? + chunk.float(event, "jvmSystem")?;
                out.add_reading(
                    &CounterKind::LoadOfOthers,
                    Reading {
                        time,
                        value: (machine - own).max(0.0),
                    },
                );
                out.add_reading(
                    &CounterKind::CpuLoad,
                    Reading {
                        time,
                        value: own * self.cpu_count? as f64,
                    },
                );
            }
            Source::Jvm => {
                self.jvm_start =
                    (chunk.number(event, "jvmStartTime")? as i64).checked_mul(MILLISECOND)
            }
            Source::Shutdown => self.has_shutdown = true,
        }
        Some(())
    }

    pub fn finish(&self, waits: WaitRecord, out: &mut Builder) {
        let Some(span) = self.span else {
            return;
        };
        let starts_late = self
            .jvm_start
            .map(|start| span.from.saturating_sub(start) > LATEST_START);
        let coverage = match (starts_late, self.has_shutdown) {
            (Some(true), _) | (Some(false), false) => Coverage::Window,
            (_, true) => Coverage::Whole,
            (None, false) => Coverage::Unknown,
        };
        if let Some(count) = self.cpu_count.and_then(|count| count.try_into().ok()) {
            out.set_cpu_count(count);
        }
        out.set_recorded_span(span);
        out.describe_recording(
            coverage,
            if self.is_joined {
                WaitRecord::Unusable
            } else {
                waits
            },
        );
    }
}
