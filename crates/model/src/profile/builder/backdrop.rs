//! What the file says about the current run's time beside its samples. Times are on the clock of the samples.

use super::Builder;
use crate::limits;
use crate::profile::notes::excerpt;
use crate::profile::*;
use hashbrown::HashMap;

/// Finds the rows, names and counters of the one run that a reader describes.
#[derive(Default)]
pub(super) struct BackdropIndex {
    names: HashMap<MarkerKind, HashMap<String, u32>>,
    marker_count: usize,
    reading_count: usize,
}

impl Builder {
    fn backdrop(&mut self) -> &mut Backdrop {
        let (run, backdrops) = (self.run, &mut self.recorder.timeline.backdrops);
        let place = backdrops
            .iter()
            .rposition(|backdrop| backdrop.run == run)
            .unwrap_or_else(|| {
                backdrops.push(Backdrop {
                    run,
                    ..Backdrop::default()
                });
                backdrops.len() - 1
            });
        &mut backdrops[place]
    }

    pub fn describe_recording(&mut self, coverage: Coverage, waits: WaitRecord) {
        let backdrop = self.backdrop();
        (backdrop.coverage, backdrop.waits) = (coverage, waits);
    }

    pub fn set_cpu_count(&mut self, count: u32) {
        self.backdrop().cpu_count = Some(count);
    }

    /// Says from when to when the recording ran, which may be longer than its samples reach.
    pub fn set_recorded_span(&mut self, span: TimeRange) {
        self.backdrop().span =
            Some(span).filter(|span| span.is_within_reach() && span.length() > 0);
    }

    /// For a file without times: says how long the run was recorded for, in nanoseconds.
    pub fn set_duration(&mut self, duration: i64) {
        self.current_run().duration = Some(duration);
    }

    /// Says when the run was recorded, in milliseconds since 1970. The first time that is given counts.
    pub fn set_recorded_at(&mut self, time: i64) {
        // Converters write 0, or the time since the machine started.
        const YEAR_2000: i64 = 946_684_800_000;
        if time >= YEAR_2000 {
            self.current_run().recorded_at.get_or_insert(time);
        }
    }

    fn current_run(&mut self) -> &mut Run {
        if self.profile.runs.is_empty() {
            self.start_run(Run::default());
        }
        &mut self.profile.runs[self.run.index()]
    }

    pub fn add_marker(&mut self, kind: MarkerKind, name: &str, range: TimeRange) {
        let index = &mut self.backdrop_index;
        index.marker_count += 1;
        if index.marker_count > limits::MARKERS {
            return self.warn_file("The markers after the first 1,000,000 are left out.");
        }
        let names = index.names.entry(kind).or_default();
        let next = names.len() as u32;
        let name = excerpt(name, limits::MARKER_NAME_CHARS);
        let number = *names.entry_ref(&name).or_insert(next);
        let rows = &mut self.backdrop().marker_rows;
        let place = rows
            .iter()
            .position(|row| row.kind == kind)
            .unwrap_or_else(|| {
                rows.push(MarkerRow {
                    kind,
                    names: Vec::new(),
                    markers: Vec::new(),
                });
                rows.len() - 1
            });
        rows[place].names.extend((number == next).then_some(name));
        rows[place].markers.push(Marker {
            range,
            name: number,
        });
    }

    pub fn add_reading(&mut self, kind: &CounterKind, reading: Reading) {
        self.backdrop_index.reading_count += 1;
        if self.backdrop_index.reading_count > limits::READINGS {
            return self
                .warn_file("The readings of counters after the first 1,000,000 are left out.");
        }
        if !reading.value.is_finite() {
            return;
        }
        let counters = &mut self.backdrop().counters;
        match counters.iter().position(|counter| counter.kind == *kind) {
            Some(place) => counters[place].readings.push(reading),
            None if counters.len() < limits::COUNTERS => counters.push(Counter {
                kind: kind.clone(),
                readings: vec![reading],
            }),
            None => self.warn_file("The counters after the first 50 are left out."),
        }
    }

    /// Copies the backdrop of a finished profile's run to the builder's `run`.
    pub(in crate::profile) fn copy_backdrop(&mut self, backdrop: &Backdrop, run: RunId) {
        self.recorder.timeline.backdrops.push(Backdrop {
            run,
            ..backdrop.clone()
        });
    }
}
