//! Follows the open frames of an evented profile. Writers sort their events only by rounded times, so events of the
//! same time come in any order, and an event may lie slightly before the previous one.

use super::file::{Recording, StackId, Stacks};
use crate::common::json::Stream;
use hashbrown::HashMap;
use profscope_model::Result;
use serde::Deserialize;

/// If a frame closes before its callees, it is searched for among at most this many open frames.
const MOST_SEARCHED: usize = 64;
/// A step back in time of more than this share of the recording's length is damage, and not rounding.
const LONGEST_STEP_BACK: f64 = 0.01;

#[derive(Deserialize)]
struct FrameEvent {
    #[serde(rename = "type")]
    change: Change,
    at: f64,
    frame: u32,
}

#[derive(Deserialize)]
enum Change {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

/// The events of one time that are not yet applied to the stack.
#[derive(Default)]
struct Moment {
    stack: StackId,
    opened: Vec<u32>,
    /// How often each frame closes.
    closed: HashMap<u32, usize>,
}

/// Reads the events, and adds to the recording one stack for each distinct time.
pub(super) fn read(
    stream: &mut Stream,
    stacks: &mut Stacks,
    recording: &mut Recording,
) -> Result<()> {
    let (mut moment, mut longest_step_back) = (Moment::default(), 0f64);
    stream.each_element(|stream| {
        let event: FrameEvent = stream.value()?;
        match recording.numbers.last() {
            Some(&now) if event.at <= now => {
                // Times that were rounded to whole numbers may step back by 1, however short the recording is.
                let is_rounded = event.at.fract() == 0.0 && now - event.at == 1.0;
                if !is_rounded {
                    longest_step_back = longest_step_back.max(now - event.at);
                }
            }
            Some(_) => {
                moment.end(stream, stacks, recording)?;
                recording.numbers.push(event.at);
            }
            None => recording.numbers.push(event.at),
        }
        moment.take(&event, stacks);
        Ok(())
    })?;
    let (Some(first), Some(last)) = (recording.numbers.first(), recording.numbers.last()) else {
        return Ok(());
    };
    if longest_step_back > (last - first) * LONGEST_STEP_BACK {
        return Err(stream.damaged("its events are not in the order of time"));
    }
    recording.is_evented = true;
    moment.end(stream, stacks, recording)
}

impl Moment {
    fn take(&mut self, event: &FrameEvent, stacks: &Stacks) {
        let innermost = stacks.innermost(self.stack);
        match (&event.change, innermost) {
            (Change::Open, _) => self.opened.push(event.frame),
            (Change::Close, _) if self.opened.last() == Some(&event.frame) => {
                self.opened.pop();
            }
            (Change::Close, Some(top)) if top.frame == event.frame => self.stack = top.below,
            (Change::Close, _) => *self.closed.entry(event.frame).or_default() += 1,
        }
    }

    /// Uses up one pending close event of the frame, and returns whether there was one.
    fn closes(&mut self, frame: u32) -> bool {
        match self.closed.remove(&frame) {
            Some(count @ 2..) => self.closed.insert(frame, count - 1).is_none(),
            count => count.is_some(),
        }
    }

    fn end(
        &mut self,
        stream: &Stream,
        stacks: &mut Stacks,
        recording: &mut Recording,
    ) -> Result<()> {
        if !self.closed.is_empty() {
            self.close_out_of_order(stream, stacks, recording)?;
        }
        self.stack = stacks.push(self.stack, &self.opened)?;
        self.opened.clear();
        recording.stacks.push(self.stack);
        Ok(())
    }

    fn close_out_of_order(
        &mut self,
        stream: &Stream,
        stacks: &Stacks,
        recording: &mut Recording,
    ) -> Result<()> {
        while let Some(top) = stacks.innermost(self.stack)
            && self.closes(top.frame)
        {
            self.stack = top.below;
        }
        let mut opened = std::mem::take(&mut self.opened);
        opened.retain(|&frame| !self.closes(frame));
        let mut outlasting = Vec::new();
        while !self.closed.is_empty() {
            let top = stacks
                .innermost(self.stack)
                .filter(|_| outlasting.len() < MOST_SEARCHED)
                .ok_or_else(|| stream.damaged("a frame is closed that is not open"))?;
            self.stack = top.below;
            if !self.closes(top.frame) {
                outlasting.push(top.frame);
                recording.has_overlaps = true;
            }
        }
        self.opened = outlasting.into_iter().rev().chain(opened).collect();
        Ok(())
    }
}
