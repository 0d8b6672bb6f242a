//! The quiet rows above the threads: markers and counters.

use super::entry::{Entry, Members};
use crate::base::numbers::{clipped, count};
use profscope_model::profile::{Backdrop, CounterKind, MarkerKind, Profile};

/// More rows than this are folded into one.
const MOST_ROWS: usize = 4;
const LONGEST_NAME: usize = 80;

pub(super) fn backdrop_entries(profile: &Profile) -> Vec<Entry> {
    let backdrops = profile
        .timeline
        .iter()
        .flat_map(|timeline| &timeline.backdrops);
    let entries: Vec<_> = backdrops
        .enumerate()
        .flat_map(|(number, backdrop)| of_run(profile, number, backdrop))
        .collect();
    if entries.len() <= MOST_ROWS && profile.runs.len() == 1 || entries.is_empty() {
        return entries;
    }
    let name = format!("Markers and counters ({})", count(entries.len()));
    vec![Entry {
        children: entries,
        ..Entry::new(name.clone(), name, 0, Members::Heading)
    }]
}

fn of_run(profile: &Profile, number: usize, backdrop: &Backdrop) -> Vec<Entry> {
    let entry = |name: &str, members| {
        let name = match &*profile.runs[backdrop.run.index()].name {
            "" => clipped(name, LONGEST_NAME),
            run => format!("{run}: {}", clipped(name, LONGEST_NAME)),
        };
        Entry::new(name.clone(), name, 0, members)
    };
    let markers = backdrop
        .marker_rows
        .iter()
        .enumerate()
        .map(|(row, markers)| {
            let name = match markers.kind {
                MarkerKind::Collection => "GC pauses",
                MarkerKind::LongTask => "Long tasks",
                MarkerKind::Span => "Spans",
            };
            entry(
                name,
                Members::Markers {
                    backdrop: number,
                    row,
                },
            )
        });
    // One reading makes no line.
    let lines = backdrop
        .counters
        .iter()
        .enumerate()
        .filter(|(_, counter)| counter.readings.len() > 1);
    let counters = lines.filter_map(|(counter, readings)| {
        let name = match &readings.kind {
            CounterKind::Heap => "Heap",
            CounterKind::CpuLoad => "CPU load",
            // It only tells whether two runs can be compared.
            CounterKind::LoadOfOthers => return None,
            CounterKind::Named(name) => name,
        };
        Some(entry(
            name,
            Members::Counter {
                backdrop: number,
                counter,
            },
        ))
    });
    markers.chain(counters).collect()
}
