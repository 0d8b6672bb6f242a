//! speedscope's own JSON, which py-spy, pyinstrument, rbspy and dotnet-trace write:
//! <https://www.speedscope.app/file-format-schema.json>

mod file;

use super::json::{self, Stream};
use super::threads::{ThreadPart, ThreadParts};
use super::{Entry, Head, Reader, units};
use file::{File, FileFrame, Recording};
use profscope_model::profile::*;
use profscope_model::{Error, Result};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("speedscope", "speedscope"),
    listed_as: &["speedscope"],
    probe,
    reader: Reader::Whole(read),
};

/// For weights that are no times and not whole.
const FRACTION_DECIMALS: u8 = 6;
/// These write the line that was running, where others write the one that the function starts in.
const LINE_SAMPLERS: [&str; 2] = ["py-spy", "rbspy"];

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
    out.set_evidence(Evidence::Stacks);
    let leaves = add_stacks(&mut file, out)?;
    let is_fraction = |number: &f64| number.fract() != 0.0;
    let mut untimed = file
        .recordings
        .iter()
        .filter(|recording| time_unit(recording).is_none());
    let has_fractions = untimed.any(|recording| recording.numbers.iter().any(is_fraction));
    let mut threads = ThreadParts::default();
    for recording in file
        .recordings
        .into_iter()
        .filter(|recording| !recording.stacks.is_empty())
    {
        let (name, id) = thread_of(&recording.name);
        let thread = threads.start(name, id, "", out);
        add_recording(
            &recording,
            &leaves,
            thread,
            Scale::of(&recording, has_fractions, out),
            out,
        );
        out.check()?;
    }
    Ok(())
}

/// py-spy writes `Thread 6712 "name"`.
fn thread_of(title: &str) -> (&str, Option<i64>) {
    let parts = title
        .strip_prefix("Thread ")
        .and_then(|rest| rest.strip_suffix('"')?.split_once(" \""));
    parts
        .and_then(|(id, name)| Some((name, Some(id.parse().ok()?))))
        .unwrap_or((title, None))
}

/// The innermost frame of each of the file's stacks.
fn add_stacks(file: &mut File, out: &mut Builder) -> Result<Vec<Option<FrameId>>> {
    let has_lines = LINE_SAMPLERS
        .iter()
        .any(|sampler| file.exporter.starts_with(sampler));
    let frame = |FileFrame { name, file, line }: &FileFrame, out: &mut Builder| {
        let file = file.as_deref().unwrap_or_default();
        let line = line.filter(|_| has_lines).unwrap_or(0.0) as u32;
        Frame {
            parent: None,
            function: out.function_named(name.as_deref().unwrap_or("(unnamed)"), file, ""),
            file: if line > 0 {
                out.path(file)
            } else {
                PathId::UNKNOWN
            },
            line,
            code: FrameCode::UNKNOWN,
        }
    };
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
        let frame = *known.get_or_insert_with(|| frame(&file.frames[index], out));
        let parent = leaves[stack.below as usize];
        leaves.push(Some(out.frame(Frame { parent, ..frame })));
        out.check()?;
    }
    Ok(leaves)
}

/// In nanoseconds.
fn time_unit(recording: &Recording) -> Option<u64> {
    match units::parse(&recording.unit)
        .filter(|multiple| multiple.factor == 1)?
        .unit
    {
        Unit::Time(nanoseconds) => Some(nanoseconds),
        _ => None,
    }
}

/// How a recording's numbers become costs. Those of a time are nanoseconds.
#[derive(Clone, Copy)]
struct Scale {
    event: usize,
    factor: i64,
    is_time: bool,
}

impl Scale {
    fn of(recording: &Recording, has_fractions: bool, out: &mut Builder) -> Self {
        let time_unit = time_unit(recording);
        let (long_name, unit) = match (time_unit, &*recording.unit) {
            (Some(nanoseconds), _) => ("Time", Unit::Time(nanoseconds)),
            (None, "bytes") => ("Bytes", Unit::Bytes),
            _ => ("Weight", Unit::Count),
        };
        let decimals = time_unit
            .map_or(if has_fractions { FRACTION_DECIMALS } else { 0 }, |unit| {
                unit.ilog10() as u8
            });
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

    fn apply(self, number: f64) -> i64 {
        units::nanoseconds(number, self.factor)
    }
}

fn add_recording(
    recording: &Recording,
    leaves: &[Option<FrameId>],
    thread: ThreadPart,
    scale: Scale,
    out: &mut Builder,
) {
    let kind = out.add_sample_kind(SampleKind::of_weight(scale.event, Extent::Running(1)));
    if !scale.is_time {
        out.give_up_time();
    } else if !recording.is_evented {
        out.warn_file("The samples have an order but no times. The timeline lays them end to end, without any pause.");
    }
    let mut clock = scale.apply(recording.start);
    for (index, (&stack, &number)) in recording.stacks.iter().zip(&recording.numbers).enumerate() {
        let leaf = leaves[stack as usize];
        let (time, weight) = match recording.numbers.get(index + 1) {
            _ if !recording.is_evented => (clock, scale.apply(number)),
            _ if leaf.is_none() => continue,
            Some(&next) => (scale.apply(number), scale.apply(next) - scale.apply(number)),
            None => {
                out.warn_file_incomplete(
                    "Some frames are never closed, so the recording may be cut off.",
                );
                let end = recording.end.unwrap_or(number).max(number);
                (scale.apply(number), scale.apply(end) - scale.apply(number))
            }
        };
        if weight < 0 {
            out.give_up_time();
        }
        if weight != 0 {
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
        }
        clock = clock.saturating_add(weight);
    }
}
