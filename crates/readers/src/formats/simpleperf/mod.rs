//! What Android's `simpleperf report-sample --protobuf` writes, and Android Studio saves as a `.trace`. The specification
//! is `simpleperf/cmd_report_sample.proto` in <https://android.googlesource.com/platform/system/extras>.
//!
//! Its events are perf's. With `--trace-offcpu`, the samples of `sched:sched_switch` mark waits, and are no CPU time.

mod messages;
mod tables;
mod waits;

use super::perf::{clock_of, describe_event, is_switch};
use crate::bytes;
use crate::common::reader::{Entry, Reader};
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use messages::{Measurement, Recording, Records, broken};
use profscope_model::profile::*;
use profscope_model::{Error, Result, limits};
use prost::Message;
use std::io::BufRead;
use tables::Tables;
use waits::{ThreadWaits, WaitKinds};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("simpleperf", "simpleperf"),
    listed_as: &["simpleperf"],
    // The version follows in two bytes, of which the second is 0. That tells the file from a text with this word.
    probe: |head| matches!(head.bytes.strip_prefix(MAGIC), Some([_, 0, ..])),
    reader: Reader::Whole(read),
};

const MAGIC: &[u8] = b"SIMPLEPERF";
const VERSION: &[u8] = &[1, 0];
/// The event that counts the samples of all the recorded ones.
const SAMPLES: usize = 0;
/// What an idle CPU runs. Only a recording of the whole system has it.
const IDLE_THREAD: u32 = 0;

/// One of the events that were recorded.
#[derive(Clone, Copy)]
struct SampledEvent {
    event: usize,
    kind: SampleKindId,
    is_switch: bool,
}

struct SampledThread {
    part: ThreadPart,
    waits: ThreadWaits,
}

/// The second pass over a file, which adds its samples and waits.
struct Tally<'a> {
    tables: &'a Tables,
    events: Vec<SampledEvent>,
    parts: ThreadParts,
    /// By id.
    threads: HashMap<u32, SampledThread>,
    wait_kinds: Option<WaitKinds>,
    has_callers: bool,
}

fn read(input: &mut dyn BufRead, out: &mut Builder) -> Result<()> {
    let bytes = bytes::read_all(input)?;
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(broken)?;
    let rest = rest.strip_prefix(VERSION).ok_or_else(|| {
        Error::new(
            "This simpleperf file is not of version 1, which is the one that Profscope reads.",
        )
    })?;
    let mut records = Records { rest };
    let tables = Tables::read(records, out)?;
    out.set_evidence(Evidence::Stacks);
    add_facts(&tables.recording, out);
    let mut tally = Tally {
        tables: &tables,
        events: add_events(&tables.recording, out)?,
        parts: ThreadParts::default(),
        threads: HashMap::new(),
        wait_kinds: None,
        has_callers: false,
    };
    while let Some(record) = records.next_record()? {
        let record = Measurement::decode(record).map_err(|_| broken())?;
        if let Some(sample) = record.sample {
            tally.add_sample(&sample, out)?;
        }
        if let Some(switch) = record.switch {
            tally.add_switch(&switch, out);
        }
        out.check()?;
    }
    tally.finish(out);
    Ok(())
}

fn add_facts(recording: &Recording, out: &mut Builder) {
    out.private_fact("App", &String::from_utf8_lossy(&recording.app));
    out.fact("Kind of app", &String::from_utf8_lossy(&recording.app_type));
    out.fact(
        "Android API level",
        &String::from_utf8_lossy(&recording.api_level),
    );
}

/// Returns the events in the order in which samples refer to them.
fn add_events(recording: &Recording, out: &mut Builder) -> Result<Vec<SampledEvent>> {
    // The first releases do not name their one event.
    let names = match &recording.events[..] {
        [] => &[Vec::new()],
        names => names,
    };
    limits::EVENTS.check(names.len() as u64)?;
    let long_name = match names {
        [_] => "Samples",
        _ => "Samples of all events together",
    };
    out.event(Event::new("samples", long_name, Unit::Samples));
    let add = |name: &Vec<u8>| {
        let described = describe_event(name, Some(1));
        let is_switch = is_switch(&described);
        let event = out.event(described);
        let kind = out.add_sample_kind(SampleKind {
            contributions: vec![
                Contribution::new(SAMPLES, Basis::Count),
                Contribution::new(event, Basis::Weight),
            ],
            ..SampleKind::default()
        });
        SampledEvent {
            event,
            kind,
            is_switch,
        }
    };
    Ok(names.iter().map(add).collect())
}

impl Tally<'_> {
    /// Gives the thread a part, if it has none yet.
    fn enter_thread(&mut self, id: u32, out: &mut Builder) -> &mut SampledThread {
        self.threads.entry(id).or_insert_with(|| {
            let listed = self.tables.threads.get(&id);
            let name = String::from_utf8_lossy(listed.map_or(&[], |thread| &thread.name));
            let process = listed.map(|thread| self.tables.process_title(thread.process));
            SampledThread {
                part: self
                    .parts
                    .start(&name, Some(id.into()), &process.unwrap_or_default(), out),
                waits: ThreadWaits::default(),
            }
        })
    }

    fn add_sample(&mut self, sample: &messages::Sample, out: &mut Builder) -> Result<()> {
        let sampled = *self.events.get(sample.event as usize).ok_or_else(broken)?;
        if sample.period < 0 {
            return Err(limits::overflow());
        }
        // Every wait ends in the kernel, whose names Android hides. So a wait goes to the last frame before those.
        let (mut leaf, mut leaf_of_wait) = (None, None);
        for call in sample.calls.iter().rev() {
            let function = self.tables.function(call, out)?;
            leaf = Some(out.frame_of(leaf, function));
            if !self.tables.is_unnamed_kernel(call) {
                leaf_of_wait = leaf;
            }
        }
        self.has_callers |= sample.calls.len() > 1;
        let timed = Sample {
            time: sample.time,
            leaf,
            kind: sampled.kind,
            count: 1,
            weight: sample.period,
        };
        let thread = self.enter_thread(sample.thread, out);
        thread
            .waits
            .note_sample(leaf_of_wait.or(leaf), sampled.is_switch);
        thread.part.add(timed, sampled.event, out);
        out.add_to_leaf_in(SAMPLES, leaf, 1);
        out.add_samples(sampled.event, 1);
        Ok(())
    }

    fn add_switch(&mut self, switch: &messages::Switch, out: &mut Builder) {
        if switch.thread == IDLE_THREAD {
            return;
        }
        let mut kinds = self.wait_kinds;
        let thread = self.enter_thread(switch.thread, out);
        thread.waits.switch(switch, thread.part, &mut kinds, out);
        self.wait_kinds = kinds;
    }

    /// Chooses the event to open on, and says what the recording tells of the time in which threads did not run.
    fn finish(&self, out: &mut Builder) {
        if !self.has_callers {
            out.warn_file(
                "The samples have no callers. Record with `-g`, and give `--show-callchain` to `report-sample`.",
            );
        }
        if let Some(first) = self.events.iter().find(|sampled| !sampled.is_switch) {
            out.prefer_event(first.event);
        }
        let is_clock =
            |sampled: &&SampledEvent| clock_of(&out.profile().events[sampled.event].name).is_some();
        let is_one_program = !self.threads.contains_key(&IDLE_THREAD)
            && (!self.tables.recording.app.is_empty() || out.profile().processes.len() <= 1);
        let Some(clock) = self.events.iter().find(is_clock).filter(|_| is_one_program) else {
            return;
        };
        out.set_sample_state(clock.kind, State::Running);
        if self.wait_kinds.is_some() {
            out.describe_recording(Coverage::Unknown, WaitRecord::Every);
        } else {
            out.describe_recording(Coverage::Unknown, WaitRecord::Absent);
            out.tell_how_to_record_waits(
                "To see what threads wait for, record with `--trace-offcpu`.",
            );
        }
    }
}
