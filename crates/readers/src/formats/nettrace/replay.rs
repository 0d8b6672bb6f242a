//! Feeds the builder with a whole recording, one thread after the other.

use super::measures::{Kinds, Measures, Sampling};
use super::recording::{Collection, Contention, Recording, ThreadRecord};
use super::stacks::NamedStacks;
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::names::COLLECTOR;
use profscope_model::profile::*;

const OLDEST_GENERATION: u32 = 2;
/// Most samples of a long trace are of idle threads. Kept one by one, they would need more memory than the file's size, and would
/// pass the limit beyond which a profile has no elapsed time.
const MOST_SINGLE_SAMPLES: u64 = 1_000_000;
const LARGEST_BATCH: i64 = 32;

const NO_NAMES: &str = "Many methods have no names. .NET lists them when a trace ends, so let the program exit by itself, \
    or stop dotnet-trace before the program.";
const BATCHED: &str = "This trace is so long that up to 32 samples of one wait share one time. A range may count all of those or none.";
const CUT_STACKS: &str = ".NET keeps only the innermost 100 frames of a stack, so outer functions may cost more than is shown.";

pub(super) fn replay(mut recording: Recording, out: &mut Builder) -> Result<()> {
    recording.collections.sort_by_key(|each| each.time);
    recording.forget_passing_holders();
    recording.settle_open_contentions();
    describe(&recording, out);
    let mut threads: Vec<_> = recording
        .threads
        .into_iter()
        .filter(|(_, thread)| has_costs(thread))
        .collect();
    threads.sort_by_key(|(id, _)| *id);
    let sample_count: u64 = threads.iter().map(|(_, thread)| thread.samples.count).sum();
    let largest_batch = if sample_count > MOST_SINGLE_SAMPLES {
        out.warn_about_times(BATCHED);
        LARGEST_BATCH
    } else {
        1
    };
    let mut kinds = Kinds::default();
    let measures = Measures::of(threads.iter().map(|(_, thread)| thread), &mut kinds, out);
    let mut thread_parts = ThreadParts::default();
    let mut start_part = |id: u64| {
        // On Linux, a process has the id of its first thread.
        let is_main = id == u64::from(recording.header.process);
        let name = if is_main { "Main thread" } else { "" };
        (id, thread_parts.start(name, Some(id as i64), "", out))
    };
    let mut replay = Replay {
        parts: threads.iter().map(|(id, _)| start_part(*id)).collect(),
        stacks: recording.stacks.named_by(recording.methods),
        collections: recording.collections,
        sample_counts: vec![0; out.profile().events.len()],
        kinds_by_holder: HashMap::new(),
        largest_batch,
        measures,
        kinds,
    };
    for (id, thread) in threads {
        replay.add_thread(replay.parts[&id], thread, out);
        out.check()?;
    }
    replay.state_sample_counts(out);
    let waits = match measures.sampling {
        Some(_) => WaitRecord::Sampled,
        None => WaitRecord::Unusable,
    };
    out.describe_recording(recording.coverage, waits);
    Ok(())
}

fn has_costs(thread: &ThreadRecord) -> bool {
    !(thread.samples.is_empty()
        && thread.allocations.is_empty()
        && thread.contentions.is_empty()
        && thread.pauses.is_empty())
}

/// States all that is no cost.
fn describe(recording: &Recording, out: &mut Builder) {
    out.set_recorded_at(recording.header.recorded_at);
    out.set_cpu_count(recording.header.cpu_count);
    // Nothing is known about the moments in which the runtime starts, before the first sample.
    let span = recording.span.unwrap_or_default();
    let from = recording.first_sample_time.unwrap_or(span.from);
    out.set_recorded_span(TimeRange { from, ..span });
    if let Some(command) = &recording.command {
        out.keyed_fact(FactKey::Command, command);
    }
    for &reading in &recording.heap_sizes {
        out.add_reading(&CounterKind::Heap, reading);
    }
    if !recording.collections.is_empty() {
        let counts = (0..=OLDEST_GENERATION).map(|generation| {
            let all = recording.collections.iter();
            let count = all.filter(|each| each.generation == generation).count();
            format!("{count} of generation {generation}")
        });
        out.fact("Collections", &Vec::from_iter(counts).join(", "));
    }
    if !recording.methods.has_rundown {
        out.warn_file(NO_NAMES);
    }
    if recording.stacks.has_cut_stacks {
        out.mark_stacks_as_cut();
        out.warn_file(CUT_STACKS);
    }
    if recording.losses.count > 0 {
        out.warn_file_incomplete(&format!(
            "The runtime dropped {} of its events because its buffer was full. Record again with a larger `--buffersize` or \
             DOTNET_EventPipeCircularMB.",
            recording.losses.count
        ));
    }
}

struct Replay {
    /// By the id of a thread.
    parts: HashMap<u64, ThreadPart>,
    stacks: NamedStacks,
    /// In the order of time.
    collections: Vec<Collection>,
    measures: Measures,
    kinds: Kinds,
    kinds_by_holder: HashMap<Option<ThreadId>, SampleKindId>,
    /// By event: how many of its costs were samples, and not waits of a measured length.
    sample_counts: Vec<u64>,
    /// How many samples of one wait may share one time.
    largest_batch: i64,
}

impl Replay {
    fn add_thread(&mut self, part: ThreadPart, thread: ThreadRecord, out: &mut Builder) {
        // Each sort of record has a track of its own, because a track packs best if it is in the order of time.
        if let Some(events) = self.measures.contention {
            let track = part.another_track(out);
            for contention in &thread.contentions {
                let holder = self.holder_of(contention);
                let kind = self.kinds_by_holder.entry(holder);
                let kind = *kind.or_insert_with(|| events.kind(holder, &mut self.kinds, out));
                let leaf = self.stacks.leaf(contention.stack, out);
                let wait = wait(contention.range, leaf, kind);
                self.add(track, wait, out);
                self.add(
                    track,
                    Sample {
                        kind: events.start,
                        weight: 1,
                        ..wait
                    },
                    out,
                );
            }
        }
        // The runtime's own figures leave such a wait out, so it has no cost. It still counts in elapsed time.
        if let Some(open) = &thread.open_contention {
            let kind = SampleKind {
                extent: Extent::Waiting(1),
                state: Some(State::Lock),
                holder: self.holder_of(open),
                contributions: Vec::new(),
            };
            let (track, kind) = (part.another_track(out), self.kinds.add(kind, out));
            let leaf = self.stacks.leaf(open.stack, out);
            self.add(track, wait(open.range, leaf, kind), out);
        }
        if let Some(kind) = self.measures.pause {
            let (track, collector) = (
                part.another_track(out),
                out.function_named(COLLECTOR, "", ""),
            );
            let leaf = Some(out.frame_of(None, collector));
            for &pause in &thread.pauses {
                self.add(track, wait(pause, leaf, kind), out);
                out.add_marker(MarkerKind::Collection, &self.name_of_pause(pause), pause);
            }
        }
        if let Some(kind) = self.measures.allocation {
            let track = part.another_track(out);
            for allocation in &thread.allocations {
                let leaf = self.stacks.leaf(allocation.stack, out);
                let sample = Sample {
                    time: allocation.time,
                    leaf,
                    kind,
                    count: 1,
                    weight: allocation.bytes,
                };
                self.add_sampled(track, sample, out);
            }
        }
        if let Some(sampling) = self.measures.sampling {
            let track = part.another_track(out);
            self.add_samples(sampling, track, thread, out);
        }
    }

    fn holder_of(&self, contention: &Contention) -> Option<ThreadId> {
        Some(self.parts.get(&contention.holder?)?.thread)
    }

    fn add_samples(
        &mut self,
        sampling: Sampling,
        track: TrackId,
        thread: ThreadRecord,
        out: &mut Builder,
    ) {
        let contentions = thread.contentions.iter().chain(&thread.open_contention);
        let mut locked = contentions.map(|each| each.range).peekable();
        let mut batch = None::<Sample>;
        thread.samples.drain(|sample| {
            let leaf = self.stacks.leaf(sample.stack, out);
            // In .NET 8 and before, a wait for a lock has no frame of its own.
            while locked.next_if(|range| range.to <= sample.time).is_some() {}
            let is_locked = locked
                .peek()
                .is_some_and(|range| range.contains(sample.time));
            let kind = sampling.kind(sample.code, || {
                is_locked || leaf.is_some_and(|leaf| self.stacks.is_wait(leaf, out))
            });
            let goes_on = |batch: &&mut Sample| {
                batch.count < self.largest_batch
                    && (batch.leaf, batch.kind) == (leaf, kind)
                    && sampling.is_waiting(kind)
                    && sample.length > 0
            };
            if let Some(batch) = batch.as_mut().filter(goes_on) {
                batch.count += 1;
                batch.weight += sample.length;
            } else if let Some(ended) = batch.replace(Sample {
                time: sample.time,
                leaf,
                kind,
                count: 1,
                weight: sample.length,
            }) {
                self.add_sampled(track, ended, out);
            }
        });
        if let Some(last) = batch {
            self.add_sampled(track, last, out);
        }
    }

    fn add(&self, track: TrackId, sample: Sample, out: &mut Builder) {
        for contribution in self.kinds.contributions(sample.kind) {
            out.add_to_leaf_in(contribution.event, sample.leaf, contribution.of(&sample));
        }
        out.add_sample(track, sample);
    }

    fn add_sampled(&mut self, track: TrackId, sample: Sample, out: &mut Builder) {
        for contribution in self.kinds.contributions(sample.kind) {
            self.sample_counts[contribution.event] += sample.count.unsigned_abs();
        }
        self.add(track, sample, out);
    }

    fn state_sample_counts(&self, out: &mut Builder) {
        for (event, &count) in self.sample_counts.iter().enumerate() {
            if count > 0 && out.profile().events[event].unit != Unit::Samples {
                out.set_samples(event, Some(count));
            }
        }
    }

    /// A collection in the background stops the program a second time, long after it has started.
    fn name_of_pause(&self, pause: TimeRange) -> String {
        let before = |time| self.collections.partition_point(|each| each.time < time);
        let within = self.collections.get(before(pause.from)..before(pause.to));
        match within.and_then(|within| within.iter().map(|each| each.generation).max()) {
            Some(generation) => format!("Generation {generation}"),
            None => "Background collection".into(),
        }
    }
}

fn wait(range: TimeRange, leaf: Option<FrameId>, kind: SampleKindId) -> Sample {
    Sample {
        time: range.from,
        leaf,
        kind,
        count: 1,
        weight: range.length(),
    }
}
