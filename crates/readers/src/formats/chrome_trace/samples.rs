//! The trace format's own samples, which Hermes writes for React Native: a list of them, and a tree of `stackFrames`.

use super::event::{ByThread, Clock, Id, Threads, TraceEvent};
use crate::common::json::Stream;
use crate::common::scalar::Scalar;
use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Error, Result};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
struct StackFrame {
    name: Scalar,
    parent: Scalar,
}

#[derive(Default)]
pub(super) struct Samples {
    /// The samples of each thread, as pairs of a time and the id of the innermost frame.
    threads: ByThread<Vec<(i64, Id)>>,
    stack_frames: HashMap<Id, StackFrame>,
    added: HashMap<Id, FrameId>,
    pub clock: Clock,
}

impl Samples {
    pub fn is_empty(&self) -> bool {
        self.threads.list.is_empty() || self.stack_frames.is_empty()
    }

    pub fn read_samples(&mut self, stream: &mut Stream) -> Result<()> {
        stream.each_element(|stream| {
            let sample: TraceEvent = stream.value()?;
            let time = sample.time.number();
            let time = time.ok_or_else(|| stream.damaged("a sample has no time"))?;
            let time = self.clock.nanoseconds(time)?;
            self.threads
                .of(sample.thread())?
                .push((time, Id::of(&sample.stack)));
            Ok(())
        })
    }

    pub fn read_frames(&mut self, stream: &mut Stream) -> Result<()> {
        if stream.peek()? != Some(b'{') {
            return stream.skip();
        }
        stream.each_member(|stream, id| {
            self.stack_frames
                .insert(Id::of(&Scalar::Text(id.into())), stream.value()?);
            Ok(())
        })
    }

    fn frame(&mut self, leaf: Id, out: &mut Builder) -> Result<Option<FrameId>> {
        let damaged = || {
            Error::new(
                "This Chrome trace is damaged: a stack frame is missing, or is its own ancestor.",
            )
        };
        let (mut new, mut next) = (Vec::new(), Some(leaf));
        while let Some(id) = next.take_if(|id| !self.added.contains_key(id)) {
            let frame = self
                .stack_frames
                .get(&id)
                .filter(|_| new.len() < self.stack_frames.len())
                .ok_or_else(damaged)?;
            next = (frame.parent != Scalar::Absent).then(|| Id::of(&frame.parent));
            new.push((id, frame));
        }
        let mut parent = next.map(|id| self.added[&id]);
        for (id, frame) in new.into_iter().rev() {
            let function = out.function_named(&frame.name.text(), "", "");
            parent = Some(
                *self
                    .added
                    .entry(id)
                    .or_insert(out.frame_of(parent, function)),
            );
        }
        out.check().map(|()| parent)
    }

    /// A sample lasts until its thread's next.
    pub fn write(mut self, threads: &mut Threads, out: &mut Builder) -> Result<()> {
        out.event(Event::new("samples", "Samples", Unit::Samples));
        let time_event = out.event(Event {
            decimals: 3,
            ..Event::new("microseconds", "Time", Unit::MICROSECONDS)
        });
        out.prefer_event(time_event);
        let kind = out.add_sample_kind(SampleKind {
            contributions: vec![
                Contribution::new(0, Basis::Count),
                Contribution::new(time_event, Basis::Weight),
            ],
            ..SampleKind::default()
        });
        for (thread, mut samples) in std::mem::take(&mut self.threads.list) {
            let track = threads.start_part(&thread, out).track;
            out.add_samples(time_event, samples.len() as u64);
            samples.sort_by_key(|&(time, _)| time);
            let mut samples = samples.into_iter().peekable();
            while let Some((time, leaf)) = samples.next() {
                let (leaf, weight) = (
                    self.frame(leaf, out)?,
                    samples.peek().map_or(0, |&(next, _)| next - time),
                );
                out.add_to_leaf(leaf, &[1, weight]);
                out.add_sample(
                    track,
                    Sample {
                        time,
                        leaf,
                        kind,
                        count: 1,
                        weight,
                    },
                );
            }
        }
        Ok(())
    }
}
