//! Adds the samples of one chunk after another to the profile.

use super::allocations::{Block, FirstSamples, NativeHeap};
use super::chunk::{Chunk, Header};
use super::measures::{self, Measure, Target, Targets};
use super::native;
use super::samples::{self, Recorded, ThreadKey};
use super::settings::Settings;
use super::stacks::Stacks;
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::profile::{Builder, FrameId, Sample};
use std::collections::BTreeMap;

/// A batch of samples is spread over its time in at most so many pieces.
const MOST_PIECES: i64 = 32;

/// What lasts from one chunk to the next.
#[derive(Default)]
pub(super) struct Recording {
    settings: Settings,
    parts: ThreadParts,
    threads: HashMap<ThreadKey, ThreadPart>,
    targets: Targets,
    first_samples: FirstSamples,
    native_heap: NativeHeap,
}

impl Recording {
    pub fn add(&mut self, header: &Header, chunk: &Chunk, out: &mut Builder) -> Result<()> {
        self.settings = Settings::read(header, chunk, &self.settings);
        let mut stacks = Stacks::new(chunk, self.settings.most_frames);
        let mut samples = samples::of_chunk(header, chunk, &self.settings, out);
        self.first_samples.remove(header, chunk, &mut samples);
        for sample in &mut samples {
            if sample.measure == Measure::NativeWork && waits(stacks.leaf(sample.event, out), out) {
                sample.measure = Measure::NativeWait;
            }
        }
        native::weigh_work(&mut samples);
        self.add_events(&samples, out);
        self.native_heap.start_chunk(header, chunk);
        for recorded in &samples {
            let target = self
                .targets
                .of(recorded.measure, recorded.weight.is_some(), out);
            let thread = self.thread(chunk, recorded, out);
            let sample = Sample {
                time: recorded.time,
                leaf: stacks.leaf(recorded.event, out),
                kind: target.kind,
                count: recorded.count,
                weight: recorded.weight.unwrap_or(0),
            };
            add_batch(sample, target, thread, out);
            if recorded.measure == Measure::NativeAllocated
                && let Some(address) = chunk.number(recorded.event, "address")
            {
                self.native_heap.allocate(address, Block { sample, thread });
            }
            out.check()?;
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut Builder) {
        for Block { sample, thread } in self.native_heap.leaks() {
            let target = self.targets.of(Measure::NativeLeaked, true, out);
            let kind = target.kind;
            target.add(Sample { kind, ..sample }, thread, out);
        }
        measures::choose_first_event(out);
    }

    /// Adds the events in the order of [`Measure`], whichever was sampled first.
    fn add_events(&mut self, samples: &[Recorded], out: &mut Builder) {
        let mut first_samples = BTreeMap::new();
        for sample in samples {
            first_samples.entry(sample.measure).or_insert(sample);
        }
        for (measure, sample) in first_samples {
            self.targets.of(measure, sample.weight.is_some(), out);
        }
    }

    fn thread<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        sample: &Recorded<'a>,
        out: &mut Builder,
    ) -> ThreadPart {
        *self.threads.entry(sample.thread).or_insert_with(|| {
            let thread = samples::thread_of(chunk, sample.event);
            let name = |field| chunk.text(thread?, field).filter(|name| !name.is_empty());
            let name = name("javaName").or_else(|| name("osName"));
            let id = sample.thread.java.or(sample.thread.system);
            self.parts
                .start(&name.unwrap_or_default(), id.map(|id| id as i64), "", out)
        })
    }
}

fn waits(leaf: Option<FrameId>, out: &Builder) -> bool {
    let profile = out.profile();
    leaf.is_some_and(|leaf| native::is_waiting(profile.name(profile.frames[leaf.index()].function)))
}

/// `batch` has the time and the weight of its first sample. The others follow it, each a period later.
fn add_batch(batch: Sample, target: Target, thread: ThreadPart, out: &mut Builder) {
    let pieces = batch.count.min(MOST_PIECES);
    for piece in 0..pieces {
        let earlier = batch.count * piece / pieces;
        let count = batch.count * (piece + 1) / pieces - earlier;
        let Some(weight) = batch.weight.checked_mul(count) else {
            return out.overflowed();
        };
        let time = batch
            .time
            .saturating_add(batch.weight.saturating_mul(earlier));
        let sample = Sample {
            time,
            count,
            weight,
            ..batch
        };
        target.add(sample, thread, out);
    }
}
