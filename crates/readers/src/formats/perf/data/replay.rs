//! Goes through the records in the order of their times, and counts the samples.

use super::attributes::{Attributes, field};
use super::damaged;
use super::description::Description;
use super::order::TimeOrder;
use super::processes::Processes;
use super::records::{self, Ending, Record, kind};
use super::sample::{BRANCHES_ARE_CALL_STACK, Moment, RawSample};
use super::stacks::{Context, Mode, Stacks};
use crate::common::reader::Aids;
use crate::formats::perf::LOST_SAMPLES;
use crate::formats::perf::clock::{Stamp, as_printed};
use crate::formats::perf::switches::{Reason, Switch};
use crate::formats::perf::tally::{Sample, Tally};
use hashbrown::HashMap;

use profscope_model::profile::{Builder, Evidence, Machine};
use profscope_model::{Error, Result, limits};
use std::io::Read;

const SWITCHES_OUT: u16 = 1 << 13;
const IS_PREEMPTED: u16 = 1 << 14;
/// The samples were not lost, but dropped by the filter that the user gave with `--filter`.
const WERE_FILTERED: u16 = 1 << 15;
const UPDATE_OF_NAME: u64 = 2;

const DAMAGED_RECORD: &str = "Some records are damaged, and were left out.";

pub(super) struct Replay<'a> {
    aids: Aids<'a>,
    description: Description,
    order: TimeOrder,
    processes: Processes,
    /// Made at the first sample, because only by then has a piped recording described its events.
    stacks: Option<Stacks<'a>>,
    tally: Tally,
    sample: Sample,
    /// What each counter had counted at its last sample.
    counted: HashMap<CounterKey, u64>,
    has_chains: bool,
}

/// What the kernel counts in one place: an event on one processor, and for an inherited event in one thread.
#[derive(PartialEq, Eq, Hash)]
struct CounterKey {
    id: u64,
    thread: Option<i32>,
}

impl<'a> Replay<'a> {
    pub fn new(description: Description, aids: Aids<'a>) -> Self {
        Self {
            aids,
            description,
            order: TimeOrder::default(),
            processes: Processes::default(),
            stacks: None,
            tally: Tally::default(),
            sample: Sample::default(),
            counted: HashMap::new(),
            has_chains: false,
        }
    }

    pub fn run(&mut self, input: &mut dyn Read, out: &mut Builder) -> Result<Ending> {
        let ending = records::read_each(input, &mut |record| {
            if record.kind >= kind::FIRST_OF_PERF {
                self.describe(&record, out)?;
            } else {
                let time = self.moment(&record).and_then(|moment| moment.time);
                self.order.add(time.unwrap_or(0), record);
            }
            self.follow_due_records(out)
        })?;
        self.order.end_recording();
        self.follow_due_records(out)?;
        Ok(ending)
    }

    fn moment(&self, record: &Record) -> Option<Moment> {
        let (description, fields) = (&self.description, record.fields());
        if record.kind == kind::SAMPLE {
            Moment::of_sample(
                fields,
                &description.events[description.event_of_sample(fields)?],
            )
        } else {
            Moment::of_trailer(fields, description.event_of_trailer(fields)?)
        }
    }

    /// Takes one of perf's own records, which have no time.
    fn describe(&mut self, record: &Record, out: &mut Builder) -> Result<()> {
        let mut fields = record.fields();
        match record.kind {
            kind::END_OF_ROUND => self.order.end_round(),
            kind::ATTRIBUTES => {
                let attributes = Attributes::read(&mut fields).ok_or_else(|| damaged("it does not say what was recorded"))?;
                self.description.add_event(attributes, fields.all_words())?;
            }
            kind::FEATURE if let Some(number) = fields.u64() => self.description.add_feature(number, fields, out)?,
            kind::BUILD_ID => drop(self.description.add_build_id(record.flags, fields)),
            kind::EVENT_UPDATE if fields.u64() == Some(UPDATE_OF_NAME) => {
                if let Some(event) = fields.u64().and_then(|id| self.description.event_with_id(id)) {
                    self.description.events[event].name = fields.text();
                }
            }
            kind::PROCESSOR_TRACE => out.warn_file_incomplete(
                "The processor's own trace is not read. Run `perf script > perf.txt`, and open perf.txt.",
            ),
            _ => {}
        }
        Ok(())
    }

    fn follow_due_records(&mut self, out: &mut Builder) -> Result<()> {
        while let Some(record) = self.order.next_due() {
            let is_whole = match record.kind {
                kind::SAMPLE => self.count(&record, out).is_some(),
                kind::SWITCH | kind::SWITCH_OF_CPU => self.switch(&record, out).is_some(),
                kind::MAPPING
                | kind::DETAILED_MAPPING
                | kind::THREAD_NAME
                | kind::FORK
                | kind::KERNEL_SYMBOL => self.processes.follow(&record)?,
                kind::LOST_SAMPLES if record.flags & WERE_FILTERED != 0 => true,
                kind::LOST | kind::LOST_SAMPLES => {
                    out.warn_file_incomplete(LOST_SAMPLES);
                    true
                }
                kind::DEFERRED_CALL_CHAIN => return Err(only_by_script("deferred call chains")),
                _ => true,
            };
            if !is_whole {
                out.warn_file_incomplete(DAMAGED_RECORD);
            }
            out.check()?;
        }
        Ok(())
    }

    fn count(&mut self, record: &Record, out: &mut Builder) -> Option<()> {
        let description = &self.description;
        let event = &description.events[description.event_of_sample(record.fields())?];
        let raw = RawSample::read(record.fields(), event)?;
        if event.has(field::BRANCHES) && event.branch_kinds & BRANCHES_ARE_CALL_STACK != 0 {
            out.fail(only_by_script("the call stacks of `--call-graph lbr`"));
        } else if event.copies_stacks() && description.machine == Some(Machine::Other) {
            out.fail(only_by_script(
                "copied stacks of another processor than x86-64 and AArch64",
            ));
        }
        self.has_chains |=
            event.has(field::CALL_CHAIN) || event.copies_stacks() || event.has_sample_in_raw_data();
        let sample = &mut self.sample;
        let Moment {
            process, thread, ..
        } = raw.moment;
        sample
            .runner
            .set(&self.processes.thread_name(thread), thread, process);
        sample.time = raw.moment.time.and_then(Stamp::of_record);
        sample.steps.clear();
        let mut context = Context {
            description,
            processes: &self.processes,
            tally: &mut self.tally,
            out,
        };
        let stacks = self.stacks.get_or_insert_with(|| {
            let file = self.aids.file.map_or("", |file| &file.name);
            Stacks::new(description, file, self.aids.companions)
        });
        stacks.add_steps(
            &raw,
            event,
            Mode::of_record(record.flags),
            &mut sample.steps,
            &mut context,
        );
        let mut count_as = |event: &Attributes, period: u64| {
            event.name.as_bytes().clone_into(&mut sample.event);
            // `perf script` prints no period for a tracepoint.
            sample.period = (!event.is_tracepoint).then_some(period as i64);
            if sample.period.is_some_and(i64::is_negative) {
                return out.fail(limits::overflow());
            }
            self.tally.count(sample, out);
        };
        if raw.counters.is_empty() {
            count_as(event, raw.period);
        }
        // A group's sample counts once for each event whose counter has risen since the last sample.
        for counter in &raw.counters {
            let counted_event = &description.events[description.event_with_id(counter.id)?];
            let key = CounterKey {
                id: counter.id,
                thread: event.counts_by_thread().then_some(thread),
            };
            let before = self.counted.insert(key, counter.value).unwrap_or(0);
            // A count that falls has started anew, as for a new thread with the id of an old one.
            let increase = counter.value.checked_sub(before).unwrap_or(counter.value);
            if increase > 0 {
                count_as(counted_event, increase);
            }
        }
        Some(())
    }

    fn switch(&mut self, record: &Record, out: &mut Builder) -> Option<()> {
        let moment = self.moment(record)?;
        let switch = match (record.flags & SWITCHES_OUT, record.flags & IS_PREEMPTED) {
            (0, _) => Switch::In,
            (_, 0) => Switch::Out(Reason::Blocked),
            _ => Switch::Out(Reason::Preempted),
        };
        let runner = &mut self.sample.runner;
        runner.set(
            &self.processes.thread_name(moment.thread),
            moment.thread,
            moment.process,
        );
        self.tally
            .switch(runner, moment.time.and_then(as_printed), switch, out);
        Some(())
    }

    pub fn finish(mut self, ending: Ending, out: &mut Builder) -> Result<()> {
        let warning = match ending {
            Ending::Whole => None,
            Ending::CutOff => {
                Some("The recording is cut off. This shows what it holds up to there.")
            }
            Ending::Damaged => {
                Some("The recording is damaged. This shows what it holds up to there.")
            }
            Ending::Killed => {
                Some("perf was killed, or is still recording. This shows what it had written.")
            }
        };
        if let Some(warning) = warning {
            out.warn_file_incomplete(warning);
        }
        let first_event = self.description.events.first().map(|event| &*event.name);
        self.tally.finish(first_event, out);
        if self.has_chains {
            out.set_evidence(Evidence::Stacks);
        }
        if let Some(stacks) = self.stacks {
            stacks.finish(out);
        }
        Ok(())
    }
}

fn only_by_script(what: &str) -> Error {
    Error::new(format!(
        "This perf.data holds {what}, which only perf can read. Run `perf script > perf.txt`, and open perf.txt."
    ))
}
