//! Adds the samples and waits of one chunk after another to the profile.

use super::allocations::{Block, FirstSamples, NativeHeap};
use super::backdrop::BackdropReader;
use super::chunk::{Chunk, Header};
use super::measures::{self, Measure, Sampler, Target, Targets};
use super::native;
use super::samples::{self, Recorded};
use super::settings::Settings;
use super::stacks::Stacks;
use super::threads::Threads;
use super::waits::Waits;
use crate::common::threads::ThreadPart;
use profscope_model::Result;
use profscope_model::profile::{Builder, FrameId, Sample, WaitRecord};
use std::collections::BTreeMap;

/// A batch of samples is spread over its time in at most so many pieces.
const MOST_PIECES: i64 = 32;

/// What lasts from one chunk to the next.
#[derive(Default)]
pub(super) struct Recording {
    settings: Settings,
    threads: Threads,
    waits: Waits,
    backdrop: BackdropReader,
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
        self.threads.start_chunk();
        for recorded in &samples {
            let target = self
                .targets
                .of(recorded.measure, recorded.weight.is_some(), out);
            let thread =
                self.threads
                    .part_of(chunk, samples::thread_of(chunk, recorded.event), out);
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
        self.backdrop.add_chunk(header, chunk, out);
        self.waits.add_chunk(
            header,
            chunk,
            &self.settings.enabled,
            &mut stacks,
            &mut self.threads,
            out,
        )
    }

    pub fn finish(mut self, out: &mut Builder) {
        for Block { sample, thread } in self.native_heap.leaks() {
            let target = self.targets.of(Measure::NativeLeaked, true, out);
            let kind = target.kind;
            target.add(Sample { kind, ..sample }, thread, out);
        }
        measures::choose_first_event(out);
        let waits = match self.targets.choose_sampler(out) {
            Sampler::Wall => WaitRecord::Sampled,
            Sampler::Cpu if self.settings.is_of_async_profiler => WaitRecord::Absent,
            Sampler::Cpu => WaitRecord::LongOnes,
            Sampler::WithoutPeriod => WaitRecord::Unusable,
        };
        match waits {
            WaitRecord::Absent => out.tell_how_to_record_waits("To see what threads wait for, add `--wall 10ms` to async-profiler's options."),
            WaitRecord::LongOnes => out.tell_how_to_record_waits(
                "The JDK leaves out waits below a threshold. To see them, add `locking-threshold=1ms,socket-threshold=1ms,file-threshold=1ms` \
                 to the options of the recording.",
            ),
            _ => {}
        }
        self.backdrop.finish(waits, out);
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
