//! Java Flight Recorder's files, as the JDK's `jdk.jfr.internal.consumer` reads them. Only samples of execution and of
//! allocation are read. A recording also holds the environment and the machine's processes, and those are never decoded.
//!
//! The crate `jfrs` reads the format too, but it trusts the sizes in a file: a damaged one makes it loop for ever or
//! ask for all memory.

mod chunk;
mod cursor;
mod types;

use super::threads::{ThreadPart, ThreadParts};
use super::{Entry, Reader};
use crate::input::read_up_to;
use chunk::{Chunk, HEADER_BYTES, Header, MAGIC, Value};
use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Error, Result, limits};
use std::io::BufRead;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("jfr", "Java Flight Recorder"),
    listed_as: &["Java Flight Recorder"],
    probe: |head| head.bytes.starts_with(MAGIC),
    reader: Reader::Whole(read),
};

/// A kind of the recording's events that is read, and the event that it adds to.
struct Measured {
    recorded_as: &'static str,
    thread_field: &'static str,
    /// Without one, each counts 1.
    weight_field: Option<&'static str>,
    name: &'static str,
    long_name: &'static str,
}

const MEASURED: [Measured; 5] = [
    Measured {
        recorded_as: "jdk.ExecutionSample",
        thread_field: "sampledThread",
        weight_field: None,
        name: "samples",
        long_name: "Samples",
    },
    Measured {
        recorded_as: "jdk.CPUTimeSample",
        thread_field: "eventThread",
        weight_field: None,
        name: "cpu_time_samples",
        long_name: "Samples by CPU time",
    },
    Measured {
        recorded_as: "jdk.ObjectAllocationSample",
        thread_field: "eventThread",
        weight_field: Some("weight"),
        name: "allocated_bytes",
        long_name: "Allocated, estimated",
    },
    // Java before 16 and async-profiler sample an allocation whenever a thread needs a new buffer for them.
    Measured {
        recorded_as: "jdk.ObjectAllocationInNewTLAB",
        thread_field: "eventThread",
        weight_field: Some("tlabSize"),
        name: "tlab_bytes",
        long_name: "Allocated, estimated",
    },
    Measured {
        recorded_as: "jdk.ObjectAllocationOutsideTLAB",
        thread_field: "eventThread",
        weight_field: Some("allocationSize"),
        name: "tlab_bytes",
        long_name: "Allocated, estimated",
    },
];

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    out.set_evidence(Evidence::Stacks);
    let (mut recording, mut bytes) = (Recording::default(), Vec::new());
    while !input.fill_buf()?.is_empty() {
        let header = read_chunk(input, &mut bytes)?;
        match header
            .as_ref()
            .and_then(|header| Some((header, Chunk::read(header, &bytes)?)))
        {
            Some((header, chunk)) => recording.add(header, &chunk, out)?,
            None if out.profile().events.is_empty() => {
                return Err(Error::new(
                    "This flight recording is damaged or cut off. It is whole only once it has been stopped or dumped.",
                ));
            }
            None => {
                out.warn_file_incomplete(
                    "The recording is damaged or cut off. This shows what it holds up to there.",
                );
                break;
            }
        }
    }
    if let Some(samples) = out
        .profile()
        .events
        .iter()
        .position(|event| event.unit == Unit::Samples)
    {
        out.prefer_event(samples);
    }
    Ok(())
}

/// Fills `bytes` with the next chunk. `None` if that is not whole.
fn read_chunk(input: &mut dyn BufRead, bytes: &mut Vec<u8>) -> Result<Option<Header>> {
    bytes.clear();
    read_up_to(input, HEADER_BYTES as u64, bytes)?;
    let Some(header) = Header::parse(bytes) else {
        return Ok(None);
    };
    if !(1..=2).contains(&header.major_version) {
        return Err(Error::new(
            "This flight recording is in another format than that of OpenJDK 8u262 and later, as Oracle's Java 8 writes one.",
        ));
    }
    limits::WHOLE_FILE_BYTES.check(header.size)?;
    read_up_to(
        input,
        header.size.saturating_sub(HEADER_BYTES as u64),
        bytes,
    )?;
    Ok(Some(header).filter(|header| header.size == bytes.len() as u64))
}

/// What lasts from one chunk to the next.
#[derive(Default)]
struct Recording {
    parts: ThreadParts,
    /// By the ids that Java and the system give them.
    threads: HashMap<[Option<u64>; 2], ThreadPart>,
    /// By the name of their event.
    kinds: HashMap<&'static str, (usize, SampleKindId)>,
}

impl Recording {
    fn add(&mut self, header: &Header, chunk: &Chunk, out: &mut Builder) -> Result<()> {
        let measured_as = |name: &str| {
            MEASURED
                .iter()
                .find(|measured| measured.recorded_as == name)
        };
        let types = chunk.types.0.iter();
        let measured: HashMap<_, _> = types
            .filter_map(|(&id, declared)| Some((id, measured_as(&declared.name)?)))
            .collect();
        let mut stacks = Stacks::default();
        for value in chunk.events() {
            let Some(measured) = measured.get(&value.type_id) else {
                continue;
            };
            let weight = measured
                .weight_field
                .map_or(Some(1), |field| chunk.number(value, field)?.try_into().ok());
            let time = chunk
                .number(value, "startTime")
                .and_then(|ticks| header.time_of(ticks));
            let (Some(weight), Some(time)) = (weight, time) else {
                out.warn_file_incomplete("Some samples are damaged, and are left out.");
                continue;
            };
            let (event, kind) = self.kind(measured, out);
            let leaf = chunk
                .field(value, "stackTrace")
                .and_then(|stack| stacks.leaf(chunk, stack, out));
            let thread = self.thread(chunk, chunk.field(value, measured.thread_field), out);
            thread.add(
                Sample {
                    time,
                    leaf,
                    kind,
                    count: 1,
                    weight,
                },
                event,
                out,
            );
            if measured.weight_field.is_some() {
                out.add_samples(event, 1);
            }
            out.check()?;
        }
        Ok(())
    }

    fn kind(&mut self, measured: &Measured, out: &mut Builder) -> (usize, SampleKindId) {
        *self.kinds.entry(measured.name).or_insert_with(|| {
            let unit = measured.weight_field.map_or(Unit::Samples, |_| Unit::Bytes);
            let event = out.event(Event::new(measured.name, measured.long_name, unit));
            (
                event,
                out.add_sample_kind(SampleKind::of_weight(event, Extent::Instant)),
            )
        })
    }

    fn thread<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        thread: Option<Value<'a>>,
        out: &mut Builder,
    ) -> ThreadPart {
        let ids = ["javaThreadId", "osThreadId"]
            .map(|field| chunk.number(thread?, field).filter(|&id| id > 0));
        *self.threads.entry(ids).or_insert_with(|| {
            let name = |field| chunk.text(thread?, field).filter(|name| !name.is_empty());
            let name = name("javaName")
                .or_else(|| name("osName"))
                .unwrap_or_default();
            self.parts
                .start(&name, ids[0].or(ids[1]).map(|id| id as i64), "", out)
        })
    }
}

/// Those of one chunk, by the keys of their constants.
#[derive(Default)]
struct Stacks {
    leaves: HashMap<u64, Option<FrameId>>,
    functions: HashMap<u64, FunctionId>,
}

impl Stacks {
    fn leaf<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        stack: Value<'a>,
        out: &mut Builder,
    ) -> Option<FrameId> {
        if let Some(&leaf) = self.leaves.get(&stack.key?) {
            return leaf;
        }
        if chunk.number(stack, "truncated") == Some(1) {
            out.warn_file(
                "Deep stacks are cut, so outer functions may cost more than is shown. Add -XX:FlightRecorderOptions:stackdepth=1024.",
            );
        }
        let mut leaf = None;
        for frame in chunk
            .items(stack, "frames")
            .unwrap_or_default()
            .into_iter()
            .rev()
        {
            let method = chunk.field(frame, "method");
            let function = match method.and_then(|method| Some((method, method.key?))) {
                Some((method, key)) => *self
                    .functions
                    .entry(key)
                    .or_insert_with(|| function(chunk, method, out)),
                None => out.function_named("[unknown]", "", ""),
            };
            let file = out.profile().function(function).file;
            let line = chunk
                .number(frame, "lineNumber")
                .and_then(|line| u32::try_from(line as i32).ok());
            let (file, line) = line
                .filter(|&line| line > 0 && file != PathId::UNKNOWN)
                .map_or((PathId::UNKNOWN, 0), |line| (file, line));
            leaf = Some(out.frame(Frame {
                parent: leaf,
                function,
                file,
                line,
                code: FrameCode::UNKNOWN,
            }));
        }
        self.leaves.insert(stack.key?, leaf);
        leaf
    }
}

/// A recording names no source files. Java's rule is that a class is in the file of its outermost class.
fn function<'a>(chunk: &Chunk<'a>, method: Value<'a>, out: &mut Builder) -> FunctionId {
    let name = chunk
        .text(method, "name")
        .unwrap_or_else(|| "[unknown]".into());
    let class = chunk
        .field(method, "type")
        .and_then(|class| chunk.text(class, "name"))
        .unwrap_or_default();
    // async-profiler gives native code its library as a class.
    if class.is_empty()
        || class.ends_with(".so")
        || class.contains(".so.")
        || class.ends_with(".dylib")
    {
        return out.function_named(&name, "", &class);
    }
    // The address in a lambda's class differs from run to run.
    let class = class
        .split_once("$$Lambda")
        .map_or(class.clone(), |(outer, _)| format!("{outer}$$Lambda"));
    let outermost = class
        .split('$')
        .next()
        .unwrap_or_default()
        .replace('.', "/");
    out.function_named(
        &format!("{}.{name}", class.replace('/', ".")),
        &format!("{outermost}.java"),
        "",
    )
}
