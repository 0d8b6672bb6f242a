//! A speedscope file, read into compact tables. The list of frames may come last in the file, so stacks refer to frames
//! only by index until all is read.

use super::events;
use crate::common::json::Stream;
use profscope_model::prefix_tree::NodeIndex;
use profscope_model::{Result, limits};
use serde::Deserialize;

/// A stack, by its place among [`File::stacks`]. 0 is the empty stack.
pub(super) type StackId = u32;

/// A frame on top of a shorter stack.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Stack {
    pub below: StackId,
    pub frame: u32,
}

#[derive(Deserialize)]
pub(super) struct FileFrame {
    pub name: Option<String>,
    pub file: Option<String>,
    pub line: Option<f64>,
    #[serde(rename = "col")]
    pub column: Option<f64>,
}

/// One of the file's profiles, which is usually a thread.
#[derive(Default)]
pub(super) struct Recording {
    pub name: String,
    pub unit: String,
    pub start: f64,
    pub end: Option<f64>,
    pub is_evented: bool,
    /// Some frame closes while one that it called stays open.
    pub has_overlaps: bool,
    /// The profile has more weights than samples, and the weights differ, so it is a guess which belong to its samples.
    pub has_doubtful_weights: bool,
    /// The stack of each sample. In an evented profile, the stack that is open after each time that has events.
    pub stacks: Vec<StackId>,
    /// The weight of each sample, or the time of each moment.
    pub numbers: Vec<f64>,
}

#[derive(Default)]
pub(super) struct File {
    pub exporter: String,
    pub frames: Vec<FileFrame>,
    pub stacks: Vec<Stack>,
    pub recordings: Vec<Recording>,
}

pub(super) struct Stacks {
    list: Vec<Stack>,
    index: NodeIndex,
}

impl Stacks {
    /// `None` for the empty stack.
    pub fn innermost(&self, stack: StackId) -> Option<Stack> {
        (stack != 0).then(|| self.list[stack as usize])
    }

    pub fn push(&mut self, below: StackId, frames: &[u32]) -> Result<StackId> {
        limits::FRAMES.check(self.list.len() as u64)?;
        limits::STACK_DEPTH.check(frames.len() as u64)?;
        let push = |below, &frame| {
            self.index
                .find_or_add(&mut self.list, Some(below), Stack { below, frame })
        };
        Ok(frames.iter().fold(below, push))
    }
}

impl Recording {
    fn read(stream: &mut Stream, stacks: &mut Stacks) -> Result<Self> {
        let (mut recording, mut frames) = (Self::default(), Vec::new());
        stream.each_member(|stream, key| match key {
            "name" => stream
                .value()
                .map(|name: Option<_>| recording.name = name.unwrap_or_default()),
            "unit" => stream.value().map(|unit| recording.unit = unit),
            "startValue" => stream
                .value()
                .map(|start: Option<_>| recording.start = start.unwrap_or_default()),
            "endValue" => stream.value().map(|end| recording.end = end),
            "samples" => stream.each_element(|stream| {
                stream.indexes(&mut frames)?;
                recording.stacks.push(stacks.push(0, &frames)?);
                Ok(())
            }),
            "weights" => {
                recording.stacks.shrink_to_fit();
                recording.numbers.reserve_exact(recording.stacks.len());
                stream.each_element(|stream| {
                    stream.value().map(|weight| recording.numbers.push(weight))
                })
            }
            "events" => events::read(stream, stacks, &mut recording),
            _ => stream.skip(),
        })?;
        let (count, weights) = (recording.stacks.len(), &mut recording.numbers);
        if weights.len() < count {
            return Err(stream.damaged("a profile has fewer weights than samples"));
        }
        // rbspy gives each process the weights of all processes.
        recording.has_doubtful_weights =
            weights.len() > count && weights.iter().any(|&weight| weight != weights[0]);
        weights.truncate(count);
        recording.stacks.shrink_to_fit();
        recording.numbers.shrink_to_fit();
        Ok(recording)
    }
}

impl File {
    pub fn read(stream: &mut Stream) -> Result<Self> {
        let mut file = Self::default();
        let mut stacks = Stacks {
            list: vec![Stack::default()],
            index: NodeIndex::default(),
        };
        stream.each_member(|stream, key| match key {
            "exporter" => stream
                .value()
                .map(|exporter: Option<_>| file.exporter = exporter.unwrap_or_default()),
            "shared" => stream.each_member(|stream, key| match key {
                "frames" => stream
                    .each_element(|stream| stream.value().map(|frame| file.frames.push(frame))),
                _ => stream.skip(),
            }),
            "profiles" => stream.each_element(|stream| {
                file.recordings.push(Recording::read(stream, &mut stacks)?);
                limits::PARTS.check(file.recordings.len() as u64)
            }),
            _ => stream.skip(),
        })?;
        file.stacks = stacks.list;
        file.stacks.shrink_to_fit();
        Ok(file)
    }
}
