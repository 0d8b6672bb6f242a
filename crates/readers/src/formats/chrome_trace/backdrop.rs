//! A trace's markers and counters: collections, long tasks, the spans that a program has named, and the heap's size.

use super::event::{Category, Clock, Id, ThreadKey, TraceEvent};
use crate::common::scalar::Scalar;
use hashbrown::HashMap;
use profscope_model::limits;
use profscope_model::profile::{Builder, CounterKind, MarkerKind, Reading, TimeRange};
use serde::Deserialize;
use std::collections::BTreeMap;

/// The web's standard calls a task long from this many microseconds on.
const LONG_TASK: f64 = 50_000.0;

/// Times are in microseconds on the trace's own clock.
struct TracedMarker {
    thread: ThreadKey,
    kind: MarkerKind,
    name: String,
    start: f64,
    end: f64,
}

struct TracedReading {
    process: Id,
    kind: CounterKind,
    time: f64,
    value: f64,
}

/// What pairs the beginning of a marker with its end.
#[derive(PartialEq, Eq, Hash)]
struct OpenKey {
    process: Id,
    name: String,
    id: String,
}

#[derive(Deserialize)]
struct HeapArguments {
    data: Heap,
}

#[derive(Deserialize)]
struct Heap {
    #[serde(rename = "jsHeapSizeUsed")]
    used: f64,
}

#[derive(Default)]
pub(super) struct TracedBackdrop {
    markers: Vec<TracedMarker>,
    readings: Vec<TracedReading>,
    /// The starts of the markers that have not ended, the innermost last.
    open: HashMap<OpenKey, Vec<f64>>,
}

impl TracedBackdrop {
    /// Takes any event, and keeps those that are markers or readings.
    pub fn take(&mut self, phase: &str, event: &TraceEvent) -> Option<()> {
        let (Scalar::Text(name), Some(time)) = (&event.name, event.time.number()) else {
            return None;
        };
        let kind = match (phase, &**name) {
            ("C", _) => {
                for (series, value) in event.args::<BTreeMap<String, Scalar>>()? {
                    let title = if series == "value" || series == *name {
                        name.clone()
                    } else {
                        format!("{name} {series}")
                    };
                    self.add_reading(event, CounterKind::Named(title), time, value.number());
                }
                return None;
            }
            ("I" | "i", "UpdateCounters") => {
                let heap = event
                    .args::<HeapArguments>()
                    .map(|arguments| arguments.data.used);
                self.add_reading(event, CounterKind::Heap, time, heap);
                return None;
            }
            ("X" | "B" | "E", "MinorGC" | "MajorGC") => MarkerKind::Collection,
            ("X", "RunTask") if event.duration.number()? >= LONG_TASK => MarkerKind::LongTask,
            ("X" | "b" | "e", _) if event.category == Category::UserTiming => MarkerKind::Span,
            _ => return None,
        };
        let thread = event.thread();
        let key = || OpenKey {
            process: thread.process.clone(),
            name: name.clone(),
            id: event.id.text(),
        };
        let (start, end) = match phase {
            "X" => (time, time + event.duration.number()?),
            "B" | "b" if self.open.len() < limits::MARKERS => {
                self.open.entry(key()).or_default().push(time);
                return None;
            }
            _ => (self.open.get_mut(&key())?.pop()?, time),
        };
        // One more than the limit is kept, so that the builder warns.
        if self.markers.len() <= limits::MARKERS {
            self.markers.push(TracedMarker {
                thread,
                kind,
                name: name.clone(),
                start,
                end,
            });
        }
        Some(())
    }

    fn add_reading(
        &mut self,
        event: &TraceEvent,
        kind: CounterKind,
        time: f64,
        value: Option<f64>,
    ) {
        if let Some(value) = value.filter(|_| self.readings.len() <= limits::READINGS) {
            self.readings.push(TracedReading {
                process: Id::of(&event.pid),
                kind,
                time,
                value,
            });
        }
    }

    /// Adds what belongs to the `shown` threads or their processes. `clock` is that of their samples.
    pub fn write(self, shown: &[ThreadKey], mut clock: Clock, out: &mut Builder) {
        let mut nanoseconds = |time| clock.nanoseconds(time).ok();
        let threads: hashbrown::HashSet<_> = shown.iter().collect();
        for marker in self
            .markers
            .iter()
            .filter(|marker| threads.contains(&marker.thread))
        {
            if let (Some(from), Some(to)) = (nanoseconds(marker.start), nanoseconds(marker.end)) {
                out.add_marker(marker.kind, &marker.name, TimeRange { from, to });
            }
        }
        // The readings of two processes would make one jagged line, so a counter is that of the first process that has it.
        let processes: hashbrown::HashSet<_> = shown.iter().map(|thread| &thread.process).collect();
        let mut owners = HashMap::new();
        for reading in self
            .readings
            .iter()
            .filter(|reading| processes.contains(&reading.process))
        {
            if *owners.entry(&reading.kind).or_insert(&reading.process) == &reading.process
                && let Some(time) = nanoseconds(reading.time)
            {
                out.add_reading(
                    &reading.kind,
                    Reading {
                        time,
                        value: reading.value,
                    },
                );
            }
        }
    }
}
