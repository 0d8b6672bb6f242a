//! The JSON of the Firefox Profiler, which samply writes too, and Firefox's own raw form. The profiler's
//! `src/types/profile.ts` defines it, and its `docs-developer/CHANGELOG-formats.md` lists the versions. A table is sought
//! wherever any version has it, so the version's number decides nothing.

mod libraries;
mod location;
mod markers;
mod stacks;
mod tables;

use crate::common::json::{self, Stream};
use crate::common::reader::{Entry, Reader};
use crate::common::scalar::Scalar;
use crate::common::threads::ThreadParts;
use crate::common::units;
use libraries::Library;
use profscope_model::profile::*;
use profscope_model::{Error, Result, limits};
use serde::Deserialize;
use stacks::Stacks;
use std::io::BufRead;
use tables::{FileCounter, FileThread, Table, Tables};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("firefox", "Firefox Profiler"),
    listed_as: &["Firefox Profiler"],
    probe: |head| {
        let keys: [&[_]; 3] = [
            &["preprocessedProfileVersion"],
            &["stackTable", "frameTable"],
            &["meta", "interval", "stackwalk"],
        ];
        keys.iter().any(|keys| json::has_keys(head, keys))
    },
    reader: Reader::Whole(read),
};

/// The last version whose changes are known to touch nothing that is read here.
const NEWEST_VERSION: f64 = 80.0;
const MILLISECOND: i64 = 1_000_000;
/// In the raw form, each process holds those that it started.
const MOST_NESTED_PROCESSES: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    preprocessed_profile_version: Option<f64>,
    /// In milliseconds since 1970.
    start_time: Option<f64>,
    product: Scalar,
    symbolicated: Option<bool>,
}

/// A processed profile, or one process of a raw one.
#[derive(Default)]
struct Process {
    meta: Meta,
    libraries: Vec<Library>,
    shared: Tables,
    threads: Vec<FileThread>,
    counters: Vec<FileCounter>,
}

fn too_old() -> Error {
    Error::new(
        "This is from a very old Firefox. Open it in the Firefox Profiler, and download it from there.",
    )
}

/// Adds the process and all within it to `processes`, the outermost last.
fn read_process(stream: &mut Stream, depth: usize, processes: &mut Vec<Process>) -> Result<()> {
    let mut process = Process::default();
    stream.each_member(|stream, key| match key {
        "meta" => stream.value().map(|meta| process.meta = meta),
        "libs" if stream.peek()? == Some(b'[') => {
            stream.value().map(|list| process.libraries = list)
        }
        "shared" => stream.each_member(|stream, key| process.shared.read_member(stream, key)),
        "threads" => stream.each_element(|stream| {
            if stream.peek()? == Some(b'"') {
                return Err(too_old());
            }
            process.threads.push(FileThread::read(stream)?);
            limits::PARTS.check(process.threads.len() as u64)
        }),
        "counters" if stream.peek()? == Some(b'[') => stream.each_element(|stream| {
            process.counters.push(FileCounter::read(stream)?);
            limits::PARTS.check(process.counters.len() as u64)
        }),
        "profileJSON" => Err(too_old()),
        // The older DevTools wrap the profile.
        "profile" if depth == 0 && stream.peek()? == Some(b'{') => {
            read_process(stream, 1, processes)
        }
        "processes" if depth < MOST_NESTED_PROCESSES => {
            stream.each_element(|stream| read_process(stream, depth + 1, processes))
        }
        _ => stream.skip(),
    })?;
    if depth > 0
        || processes.is_empty()
        || process.meta.start_time.is_some()
        || !process.threads.is_empty()
    {
        processes.push(process);
    }
    limits::PARTS.check(processes.len() as u64)
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let (mut stream, mut processes) = (Stream::open(input, "Firefox profile", out)?, Vec::new());
    read_process(&mut stream, 0, &mut processes)?;
    stream.finish(out)?;
    processes.rotate_right(1);
    describe(&processes[0].meta, out);
    out.set_recorded_at(processes[0].meta.start_time.unwrap_or(0.0) as i64);
    add_events(&processes, out);
    let (mut threads, mut heap_count) = (ThreadParts::default(), 0);
    for Process {
        meta,
        libraries,
        shared,
        threads: listed,
        counters,
    } in &processes
    {
        let later_by = meta.start_time.unwrap_or(0.0) - processes[0].meta.start_time.unwrap_or(0.0);
        let mut shared_stacks = shared
            .stacks
            .as_ref()
            .map(|stacks| Stacks::new(shared, stacks, shared));
        for thread in listed
            .iter()
            .filter(|thread| thread.samples.column("stack").length() > 0)
        {
            let mut own_stacks = thread
                .tables
                .stacks
                .as_ref()
                .map(|stacks| Stacks::new(&thread.tables, stacks, shared));
            let stacks = own_stacks.as_mut().or(shared_stacks.as_mut());
            let stacks = stacks.ok_or_else(|| {
                Error::new("This Firefox profile is damaged: it has no table of stacks.")
            })?;
            add_samples(thread, later_by, stacks, libraries, &mut threads, out)?;
            add_markers(thread, shared, later_by, out);
        }
        for counter in counters.iter().filter(|counter| counter.name == "malloc") {
            heap_count += 1;
            add_heap(counter, heap_count, later_by, out);
        }
    }
    if processes[0].meta.symbolicated == Some(false) {
        let warning = "Native code has only addresses here. For names, add the executables, or view it with `samply load` and download the profile from that page.";
        out.warn_if_unmatched(warning);
    }
    Ok(())
}

fn describe(meta: &Meta, out: &mut Builder) {
    out.set_evidence(Evidence::Stacks);
    out.private_fact("Program", &meta.product.text());
    if meta.preprocessed_profile_version > Some(NEWEST_VERSION) {
        out.warn_file("This version of the format is newer than those that Profscope knows. Check a figure in the Firefox Profiler.");
    }
}

fn event_of(samples: &Table) -> Event {
    match &*samples.weight_type {
        "tracing-ms" => Event {
            decimals: 6,
            ..Event::new("milliseconds", "Time", Unit::MILLISECONDS)
        },
        "bytes" => Event::new("bytes", "Bytes", Unit::Bytes),
        _ => Event::new("samples", "Samples", Unit::Samples),
    }
}

/// Adds the events of all threads. An event that is not a time gets as many decimals as any thread's weights need.
fn add_events(processes: &[Process], out: &mut Builder) {
    let threads = processes.iter().flat_map(|process| &process.threads);
    let tables = threads
        .map(|thread| &thread.samples)
        .filter(|samples| samples.column("stack").length() > 0);
    let is_time = |event: &Event| matches!(event.unit, Unit::Time(_));
    let weights = tables
        .clone()
        .filter(|samples| !is_time(&event_of(samples)))
        .map(|samples| samples.column("weight"))
        .flat_map(|column| (0..column.length()).filter_map(move |row| column.number(row)));
    let decimals = units::decimals_for(weights, out);
    for mut event in tables.map(event_of) {
        if !is_time(&event) {
            event.decimals = decimals;
        }
        out.event(event);
    }
}

/// `later_by` is how many milliseconds after the first process this thread's clock starts.
fn add_samples(
    thread: &FileThread,
    later_by: f64,
    stacks: &mut Stacks,
    libraries: &[Library],
    threads: &mut ThreadParts,
    out: &mut Builder,
) -> Result<()> {
    let samples = &thread.samples;
    let event = out.event(event_of(samples));
    let factor = 10i64.pow(out.profile().events[event].decimals.into());
    let kind = out.add_sample_kind(SampleKind::of_weight(event, Extent::Instant));
    let process = format!("{} {}", thread.process_name, thread.process_id.text());
    let part = threads.start(
        &thread.name,
        thread.id.number().map(|id| id as i64),
        process.trim(),
        out,
    );
    let [stack_rows, times, gaps, weights] =
        ["stack", "time", "timeDeltas", "weight"].map(|name| samples.column(name));
    let mut clock = 0.0;
    for row in 0..stack_rows.length().max(times.length()) {
        match times
            .number(row)
            .or(gaps.number(row).map(|gap| clock + gap))
        {
            Some(time) => clock = time,
            None => out.give_up_time(),
        }
        let weight = weights.number(row).unwrap_or(1.0);
        let sample = Sample {
            time: units::moment(clock + later_by, MILLISECOND)?,
            leaf: stack_rows
                .index(row)
                .map(|stack| stacks.leaf(stack, libraries, out))
                .transpose()?
                .flatten(),
            kind,
            count: 1,
            weight: units::scaled(weight, factor)?,
        };
        part.add(sample, event, out);
        out.check()?;
    }
    Ok(())
}

fn add_markers(thread: &FileThread, shared: &Tables, later_by: f64, out: &mut Builder) {
    let strings = thread
        .tables
        .strings
        .as_deref()
        .or(shared.strings.as_deref())
        .unwrap_or_default();
    for marker in &thread.markers {
        let name = match &marker.name {
            Scalar::Number(index) => strings.get(*index as usize).cloned().unwrap_or_default(),
            name => name.text(),
        };
        if let [Ok(from), Ok(to)] =
            [marker.start, marker.end].map(|time| units::moment(time + later_by, MILLISECOND))
        {
            out.add_marker(marker.kind, &name, TimeRange { from, to });
        }
    }
}

/// Each process has a counter of the bytes that it has allocated and not freed since the recording started.
fn add_heap(counter: &FileCounter, number: usize, later_by: f64, out: &mut Builder) {
    let kind = if number == 1 {
        CounterKind::Heap
    } else {
        CounterKind::Named(format!("Heap bytes of process {number}"))
    };
    let [times, gaps, changes] =
        ["time", "timeDeltas", "count"].map(|name| counter.samples.column(name));
    let (mut clock, mut value) = (0.0, 0.0);
    for row in 0..changes.length() {
        clock = times
            .number(row)
            .unwrap_or(clock + gaps.number(row).unwrap_or(0.0));
        value += changes.number(row).unwrap_or(0.0);
        if let Ok(time) = units::moment(clock + later_by, MILLISECOND) {
            out.add_reading(&kind, Reading { time, value });
        }
    }
}
