//! speedscope's own JSON, which py-spy, pyinstrument, rbspy and dotnet-trace write:
//! <https://www.speedscope.app/file-format-schema.json>

mod events;
mod file;
mod python_waits;

use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::threads::{ThreadPart, ThreadParts};
use crate::common::units;
use file::{File, FileFrame, Recording, StackId};
use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Error, Result, limits};
use python_waits::ActiveTime;
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("speedscope", "speedscope"),
    listed_as: &["speedscope"],
    probe,
    reader: Reader::Whole(read),
};

/// These exporters give a frame the line that was running. The others give the line where the function starts.
const LINE_SAMPLERS: [&str; 4] = ["py-spy", "rbspy", "austin", "memray"];

fn probe(head: &Head) -> bool {
    let has = |keys: &[&str]| json::has_keys(head, keys);
    head.text.contains("speedscope.app")
        && has(&["$schema"])
        && (has(&["profiles"]) || has(&["shared"]))
        || has(&["profiles", "unit", "startValue"])
        || has(&["shared", "frames", "profiles"])
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let mut stream = Stream::open(input, "speedscope file", out)?;
    let mut file = File::read(&mut stream)?;
    stream.finish(out)?;
    out.keyed_fact(FactKey::Creator, &file.exporter);
    out.set_capabilities(Capabilities {
        evidence: Evidence::Stacks,
        // Frames that open and close are whole stacks, unless dotnet-trace made them from samples.
        knows_cut_stacks: file.recordings.iter().any(|recording| recording.is_evented)
            && !file.exporter.contains("TraceEvent"),
        ..Capabilities::default()
    });
    let leaves = add_stacks(&mut file, out)?;
    let untimed = file
        .recordings
        .iter()
        .filter(|recording| time_unit(recording).is_none());
    let numbers = untimed.flat_map(|recording| recording.numbers.iter().copied());
    let untimed_decimals = units::decimals_for(numbers, out);
    file.recordings
        .retain(|recording| !recording.stacks.is_empty());
    let active = file
        .recordings
        .first()
        .filter(|_| is_of_py_spy(&file))
        .map(|first| {
            let of_all = Scale::of(first, untimed_decimals, out).event;
            ActiveTime::new(&file.recordings, &leaves, of_all, out)
        });
    let mut threads = ThreadParts::default();
    for (place, recording) in file.recordings.into_iter().enumerate() {
        let (name, id) = thread_of(&recording.name);
        let thread = threads.start(name, id, "", out);
        let scale = Scale::of(&recording, untimed_decimals, out);
        let also_in = |stack| {
            active
                .as_ref()
                .filter(|active| active.counts(place, stack))
                .map(|active| active.event)
        };
        add_recording(&recording, &leaves, thread, scale, &also_in, out)?;
        out.check()?;
    }
    Ok(())
}

fn is_of_py_spy(file: &File) -> bool {
    file.exporter.starts_with("py-spy")
        && file
            .recordings
            .iter()
            .all(|recording| recording.unit == "seconds" && !recording.is_evented)
}

/// py-spy writes `Thread 6712 "name"`, with `Process 6710 ` before it if it follows subprocesses.
fn thread_of(title: &str) -> (&str, Option<i64>) {
    let parts = title
        .split_once("Thread ")
        .filter(|(before, _)| before.is_empty() || before.starts_with("Process "))
        .and_then(|(_, rest)| rest.strip_suffix('"')?.split_once(" \""));
    parts
        .and_then(|(id, name)| Some((name, Some(id.parse().ok()?))))
        .unwrap_or((title, None))
}

/// Turns the frames that the file lists into the model's frames, still without parents.
struct Frames {
    has_running_lines: bool,
    /// speedscope itself has saved the file again, which loses the name of the original exporter.
    is_saved_again: bool,
    /// By function and column. In minified code, only the column tells functions of the same name apart.
    functions: HashMap<(Function, u32), FunctionId>,
}

impl Frames {
    fn new(exporter: &str) -> Self {
        let exporter = exporter.to_lowercase();
        Self {
            has_running_lines: LINE_SAMPLERS
                .iter()
                .any(|sampler| exporter.starts_with(sampler)),
            is_saved_again: exporter.starts_with("speedscope@"),
            functions: HashMap::new(),
        }
    }

    fn of(&mut self, listed: &FileFrame, out: &mut Builder) -> Frame {
        let file = out.path(listed.file.as_deref().unwrap_or_default());
        let [line, column] = [listed.line, listed.column].map(|at| at.unwrap_or(0.0) as u32);
        // In a file that was saved again, the meaning of a line is unknown. Without a column it is taken for a running
        // line, since no line sampler writes columns. Wrongly merging two functions of one name does less harm than
        // splitting every function by its lines.
        let is_running_line = self.has_running_lines || self.is_saved_again && column == 0;
        let (running_line, first_line, column) = if is_running_line {
            (line, 0, 0)
        } else {
            (0, line, column)
        };
        let function = Function {
            name: out.name(listed.name.as_deref().unwrap_or("(unnamed)")),
            file,
            line: first_line,
            ..Function::default()
        };
        let known = self.functions.entry((function, column));
        Frame {
            parent: None,
            function: *known.or_insert_with(|| out.distinct_function(function)),
            file: if running_line > 0 {
                file
            } else {
                PathId::UNKNOWN
            },
            line: running_line,
            code: FrameCode::UNKNOWN,
        }
    }
}

/// Adds the frames of the file's stacks to the profile, and returns the innermost frame of each stack.
fn add_stacks(file: &mut File, out: &mut Builder) -> Result<Vec<Option<FrameId>>> {
    let mut new_frames = Frames::new(&file.exporter);
    let stacks = std::mem::take(&mut file.stacks);
    let (mut frames, mut leaves) = (
        vec![None; file.frames.len()],
        Vec::with_capacity(stacks.len()),
    );
    leaves.push(None);
    out.expect_frames(stacks.len());
    for stack in &stacks[1..] {
        let index = stack.frame as usize;
        let known = frames.get_mut(index);
        let known = known.ok_or_else(|| {
            Error::new("This speedscope file is damaged: a stack names a frame that is missing.")
        })?;
        let frame = *known.get_or_insert_with(|| new_frames.of(&file.frames[index], out));
        let parent = leaves[stack.below as usize];
        leaves.push(Some(out.frame(Frame { parent, ..frame })));
        out.check()?;
    }
    Ok(leaves)
}

/// The nanoseconds in one of the recording's units, or `None` if its unit is not a time.
fn time_unit(recording: &Recording) -> Option<u64> {
    match units::parse(&recording.unit)
        .filter(|multiple| multiple.factor == 1)?
        .unit
    {
        Unit::Time(nanoseconds) => Some(nanoseconds),
        _ => None,
    }
}

/// How a recording's numbers become costs. Times are stored as nanoseconds.
#[derive(Clone, Copy)]
struct Scale {
    event: usize,
    factor: i64,
    is_time: bool,
}

impl Scale {
    fn of(recording: &Recording, untimed_decimals: u8, out: &mut Builder) -> Self {
        let time_unit = time_unit(recording);
        let (long_name, unit) = match (time_unit, &*recording.unit) {
            (Some(nanoseconds), _) => ("Time", Unit::Time(nanoseconds)),
            (None, "bytes") => ("Bytes", Unit::Bytes),
            _ => ("Weight", Unit::Count),
        };
        let decimals = time_unit.map_or(untimed_decimals, |unit| unit.ilog10() as u8);
        let name = if recording.unit.is_empty() {
            "none"
        } else {
            &recording.unit
        };
        Self {
            event: out.event(Event {
                decimals,
                ..Event::new(name, long_name, unit)
            }),
            factor: 10i64.pow(decimals.into()),
            is_time: time_unit.is_some(),
        }
    }

    fn apply(self, number: f64) -> Result<i64> {
        units::scaled(number, self.factor)
    }

    fn distance(self, from: f64, to: f64) -> Result<i64> {
        let distance = self.apply(to)?.checked_sub(self.apply(from)?);
        distance.ok_or_else(limits::overflow)
    }
}

/// `also_in` gives the second event that a stack's samples count in, if there is one. It is the same for all.
fn add_recording(
    recording: &Recording,
    leaves: &[Option<FrameId>],
    thread: ThreadPart,
    scale: Scale,
    also_in: &dyn Fn(StackId) -> Option<usize>,
    out: &mut Builder,
) -> Result<()> {
    let plain = SampleKind::of_weight(scale.event, Extent::Running(1));
    let (plain_kind, mut double_kind) = (out.add_sample_kind(plain.clone()), None);
    if !scale.is_time {
        out.give_up_time();
    } else if !recording.is_evented {
        out.warn_about_times("The samples have an order but no times. The timeline lays them end to end, without any pause.");
    }
    if recording.has_overlaps {
        out.warn_file("Some frames close while one that they called stays open. That one then counts as their caller's.");
    }
    if recording.has_doubtful_weights {
        out.warn_file("A profile has more weights than samples. Its first ones are used, and may belong to other samples.");
    }
    // A start that is out of range makes the builder give up the times, and leaves the costs whole.
    let mut clock = scale.apply(recording.start).unwrap_or(i64::MAX);
    for (index, (&stack, &number)) in recording.stacks.iter().zip(&recording.numbers).enumerate() {
        let leaf = leaves[stack as usize];
        let (time, weight) = match recording.numbers.get(index + 1) {
            _ if !recording.is_evented => (clock, scale.apply(number)?),
            _ if leaf.is_none() => continue,
            Some(&next) => (scale.apply(number)?, scale.distance(number, next)?),
            None => {
                out.warn_file_incomplete(
                    "Some frames are never closed, so the recording may be cut off.",
                );
                let end = recording.end.unwrap_or(number).max(number);
                (scale.apply(number)?, scale.distance(number, end)?)
            }
        };
        if weight < 0 {
            out.give_up_time();
        }
        if weight != 0 {
            let second = also_in(stack);
            let kind = second.map_or(plain_kind, |event| {
                *double_kind.get_or_insert_with(|| {
                    let mut kind = plain.clone();
                    kind.contributions
                        .push(Contribution::new(event, Basis::Weight));
                    out.add_sample_kind(kind)
                })
            });
            thread.add(
                Sample {
                    time,
                    leaf,
                    kind,
                    count: 1,
                    weight,
                },
                scale.event,
                out,
            );
            if let Some(event) = second {
                out.add_to_leaf_in(event, leaf, weight);
            }
        }
        clock = clock.saturating_add(weight);
    }
    Ok(())
}
