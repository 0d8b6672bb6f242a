//! A tree of calls, each with its inclusive time. In `-r json` a call has `function`, `file_path`, `line_no` and
//! `class_name`. In a report it has an `identifier`, and `attributes` with the time in which each was seen.
//!
//! The tree is as deep as the program's stacks, so nothing here recurses.

use super::code::{Attribute, Code, in_line};
use super::read_time;
use crate::common::json::Stream;
use crate::common::scalar::Scalar;
use profscope_model::profile::{Builder, Frame, FrameId};
use profscope_model::{Result, limits};

/// Times are rounded to whole microseconds, so each may be off by this many nanoseconds.
const ROUNDING: i64 = 500;

/// All times are in nanoseconds.
#[derive(Clone, Copy)]
struct LineTime {
    line: u32,
    time: i64,
}

/// A call whose object has not been read to its end.
#[derive(Default)]
struct OpenCall {
    /// Among all calls.
    place: usize,
    code: Code,
    time: Option<i64>,
    /// The inclusive time of each line.
    lines: Vec<LineTime>,
    /// How long `code.class` was seen. Of several classes, pyinstrument shows the one that was seen longest.
    time_of_class: i64,
    children: i64,
    time_of_children: i64,
    /// That of the children that are functions, and not labels such as `[self]`.
    time_of_callees: i64,
}

/// A call as it goes into the profile.
#[derive(Default)]
struct Call {
    /// The place of its parent, which comes before it.
    parent: Option<usize>,
    /// It has no parent yet. `None` for a call that is no function.
    frame: Option<Frame>,
    self_times: Vec<LineTime>,
}

pub(super) fn read(stream: &mut Stream, out: &mut Builder) -> Result<()> {
    // A recording without samples has `null` for its tree.
    if stream.peek()? == Some(b'n') {
        return stream.skip();
    }
    let calls = read_calls(stream, out)?;
    let mut leaves = Vec::<Option<FrameId>>::with_capacity(calls.len());
    for call in calls {
        let parent = call.parent.and_then(|parent| leaves[parent]);
        let frame = call.frame.map(|frame| Frame { parent, ..frame });
        for LineTime { line, time } in call.self_times {
            let leaf = frame.map(|frame| out.frame(in_line(frame, line, out)));
            out.add_to_leaf(leaf.or(parent), &[time]);
        }
        leaves.push(frame.map(|frame| out.frame(frame)).or(parent));
        out.check()?;
    }
    Ok(())
}

/// Lists each call after its parent.
fn read_calls(stream: &mut Stream, out: &mut Builder) -> Result<Vec<Call>> {
    let (mut calls, mut ancestors) = (Vec::new(), Vec::<OpenCall>::new());
    let mut current = OpenCall::start(stream, &mut calls)?;
    loop {
        if current.read_up_to_children(stream)? {
            limits::STACK_DEPTH.check(ancestors.len() as u64)?;
            ancestors.push(current);
        } else {
            let place = current.place;
            calls[place] = current.close(ancestors.last_mut(), stream, out)?;
        }
        let Some(parent) = ancestors.pop() else {
            return Ok(calls);
        };
        current = if stream.has_element()? {
            ancestors.push(parent);
            OpenCall::start(stream, &mut calls)?
        } else {
            parent
        };
    }
}

impl OpenCall {
    /// Enters the next object, and keeps a place for it.
    fn start(stream: &mut Stream, calls: &mut Vec<Call>) -> Result<Self> {
        limits::FRAMES.check(calls.len() as u64)?;
        stream.enter_object()?;
        calls.push(Call::default());
        Ok(Self {
            place: calls.len() - 1,
            ..Self::default()
        })
    }

    /// Returns `true` within the list of children, and `false` at the end of the call's object.
    fn read_up_to_children(&mut self, stream: &mut Stream) -> Result<bool> {
        while let Some(key) = stream.next_key()? {
            match &*key {
                "identifier" => {
                    self.code = Code {
                        class: std::mem::take(&mut self.code.class),
                        ..Code::of_identifier(&stream.value::<String>()?)
                    }
                }
                "attributes" => {
                    stream.each_member(|stream, key| self.read_attribute(stream, key))?
                }
                "function" => self.code.name = stream.value::<Scalar>()?.text(),
                "file_path" => self.code.file = stream.value::<Scalar>()?.text(),
                "class_name" => self.code.class = stream.value::<Scalar>()?.text(),
                "line_no" => {
                    self.code.first_line = stream.value::<Scalar>()?.number().unwrap_or(0.0) as u32
                }
                "time" => self.time = Some(read_time(stream)?),
                "children" => return stream.enter_array().map(|()| true),
                _ => stream.skip()?,
            }
        }
        Ok(false)
    }

    fn read_attribute(&mut self, stream: &mut Stream, key: &str) -> Result<()> {
        let time = read_time(stream)?;
        match Attribute::parse(key) {
            Some(Attribute::Class(class)) if time > self.time_of_class => {
                (self.code.class, self.time_of_class) = (class.into(), time)
            }
            Some(Attribute::RunningLine(line)) => self.lines.push(LineTime { line, time }),
            _ => {}
        }
        Ok(())
    }

    /// Completes the call, and adds its time to that of its parent's children.
    fn close(self, parent: Option<&mut Self>, stream: &Stream, out: &mut Builder) -> Result<Call> {
        let time = self
            .time
            .ok_or_else(|| stream.damaged("a call has no time"))?;
        let rest = time - self.time_of_children;
        let is_rounding = self.children > 0 && rest.abs() <= ROUNDING * (self.children + 1);
        if rest < 0 && !is_rounding {
            return Err(stream.damaged("a call took less time than those within it"));
        }
        // The time of a label stays with the call that it labels, so that it can be shared among that call's lines.
        let time_of_labels = self.time_of_children - self.time_of_callees;
        let self_time = time_of_labels + if is_rounding { 0 } else { rest };
        let mut frame = self.code.frame(out);
        out.check()?;
        // The tree does not say which callee belongs to which line, so a line is known only if it is the only one.
        if let [only] = self.lines[..] {
            frame = frame.map(|frame| in_line(frame, only.line, out));
        }
        let is_label = frame.is_none() && self.children == 0 && parent.is_some();
        let self_times = match self_time {
            _ if is_label => Vec::new(),
            0 => Vec::new(),
            time if self.time_of_callees == 0 => share_among(self.lines, time),
            time => vec![LineTime { line: 0, time }],
        };
        let parent = parent.map(|parent| {
            parent.children += 1;
            parent.time_of_children = parent.time_of_children.saturating_add(time);
            if !is_label {
                parent.time_of_callees = parent.time_of_callees.saturating_add(time);
            }
            parent.place
        });
        Ok(Call {
            parent,
            frame,
            self_times,
        })
    }
}

/// The self time of each line of a call without callees. The times of lines are not rounded, so the last line makes up
/// for the difference. A call without lines has all of its time in line 0.
fn share_among(mut lines: Vec<LineTime>, self_time: i64) -> Vec<LineTime> {
    let last = lines.pop().map_or(0, |last| last.line);
    let mut rest = self_time;
    for line in &mut lines {
        line.time = line.time.min(rest);
        rest -= line.time;
    }
    lines.push(LineTime {
        line: last,
        time: rest,
    });
    lines
}
