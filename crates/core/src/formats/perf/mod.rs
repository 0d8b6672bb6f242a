//! The text that `perf script` prints: for each sample a line, and below it the call chain if there is one.

mod syntax;
mod tally;

use super::{Entry, Head, LineReader, Reader};
use crate::profile::{Builder, Evidence, Format};
use crate::{Error, Result, limits};
use syntax::{FrameLine, SampleLine, SourceLine, is_trailer, padded_address, starts_with_address};
use tally::{Sample, Step, Tally};

pub(super) const ENTRY: Entry =
    Entry { format: Format::PerfScript, probe, reader: Reader::Lines(|| Box::<Script>::default()) };

/// A key of `perf script --header`, its label, and whether it is private.
const FACTS: [(&str, &str, bool); 9] = [
    ("cmdline", "Command", true),
    ("hostname", "Host", true),
    ("captured on", "Recorded", true),
    ("os release", "Kernel", true),
    ("perf version", "perf version", false),
    ("arch", "Architecture", false),
    ("cpudesc", "Processor", false),
    ("nrcpus online", "Processors", false),
    ("sample duration", "Duration", false),
];
const DAMAGED: &str = "This line is neither a sample nor a frame, and was left out.";
const ORPHANED: &str = "These frames have no sample line above them, and were left out.";
const CUT_OFF: &str = "The file is cut off within this line. This shows what it holds up to there.";

fn probe(head: &Head) -> bool {
    let lines = || head.text.lines().map(|line| line.as_bytes().trim_ascii_end()).filter(|line| !line.is_empty());
    let is_whole = |text: &[u8]| FrameLine::parse(text).is_some_and(|frame| frame.is_whole());
    lines().zip(lines().skip(1).chain([&[][..]])).any(|(line, next)| match SampleLine::timed(line) {
        Some(sample) => {
            let has_period = sample.period.is_some() && !sample.event.is_empty() && !sample.thread.is_empty();
            let is_tracepoint = sample.event.contains(&b':') && !sample.thread.is_empty();
            let has_frame = sample.frame().is_some_and(|frame| is_whole(frame) || sample.rest.len() > frame.len() + 2);
            has_period || is_tracepoint || has_frame || is_whole(next) || starts_with_address(next, b'\t')
        }
        None => {
            let holds_frame = |line| untimed_frame(&SampleLine::untimed(line)).is_some_and(is_whole);
            let is_chained = |line| starts_with_address(line, b'\t');
            let is_source = next.starts_with(b"  ") && SourceLine::parse(next).is_some();
            is_chained(line) && (is_chained(next) || is_source) || holds_frame(line) && holds_frame(next)
        }
    })
}

/// The frame within a line without a time stamp, if it cannot be chance.
fn untimed_frame<'a>(sample: &SampleLine<'a>) -> Option<&'a [u8]> {
    let is_whole = |text: &&[u8]| FrameLine::parse(text).is_some_and(|frame| frame.is_whole());
    let is_padded = |text: &&[u8]| sample.event.is_empty() || sample.rest.len() > text.len() + 1;
    sample.frame().filter(|text| is_whole(text) || is_padded(text))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Between,
    /// After a sample's first line.
    Opened,
    /// After a line that holds a sample together with its frame.
    Single,
    Chain,
}

#[derive(Default)]
struct Script {
    tally: Tally,
    sample: Sample,
    sample_line: u64,
    state: State,
    after_blank: bool,
    /// The blank line below this sample's first line shows that blank lines do not end it.
    double_spaced: bool,
    /// Samples have time stamps, so a line without one starts none.
    timed: bool,
    /// A line of no known shape. Frames below it make it a sample's first line; samples around it, damage.
    stray: Option<(u64, Vec<u8>)>,
    first_stray_after_sample: Option<u64>,
    has_chains: bool,
    has_frames: bool,
    names_objects: bool,
    first_event: Option<String>,
}

impl LineReader for Script {
    #[inline]
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        if line.is_empty() {
            self.after_blank = true;
            return Ok(());
        }
        let step = if line[0] == b'\t' { self.tally.step(line, out) } else { None };
        match step {
            Some(step) => self.chain(step, line, out)?,
            None => self.other(line, out)?,
        }
        self.after_blank = false;
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        if out.ends_mid_line && self.sample.steps.last().is_some_and(|step| self.lacks_object(step)) {
            self.sample.steps.pop();
            if self.state == State::Single {
                self.state = State::Between;
            }
            out.warn_incomplete(CUT_OFF);
        } else if self.state == State::Opened && self.has_frames && !self.after_blank {
            self.state = State::Between;
            out.warn_incomplete(CUT_OFF);
        }
        self.close(out);
        self.skip_stray(out);
        if !self.has_frames && !out.profile.events.is_empty() {
            return Err(Error::new(
                "This is perf script output, but its samples name no functions. \
                 Record with `perf record -g`, and print with `perf script -F +ip,+sym,+dso`.",
            ));
        }
        tally::prefer_event(self.first_event.as_deref(), &mut out.profile);
        match self.has_chains {
            true => out.profile.traits.evidence = Evidence::Stacks,
            false => tally::flatten(out),
        }
        Ok(())
    }
}

impl Script {
    #[inline]
    fn chain(&mut self, step: Step, line: &[u8], out: &mut Builder) -> Result<()> {
        if self.state != State::Chain || self.after_blank && !self.double_spaced {
            if self.state == State::Opened {
                self.double_spaced = self.after_blank;
            } else if self.state == State::Single && self.timed && !self.after_blank {
                // What looked like the sample's frame was the address of its data.
                self.sample.steps.clear();
            } else if self.timed {
                self.close(out);
                self.skip_stray(out);
                out.warn_incomplete(ORPHANED);
                out.skip(&String::from_utf8_lossy(line));
                return Ok(());
            } else {
                let first = self.stray.take().map(|stray| stray.1).unwrap_or_default();
                self.double_spaced = self.after_blank && !first.is_empty();
                self.open(&SampleLine::untimed(&first), out);
            }
            self.state = State::Chain;
        }
        self.sample.steps.push(step);
        limits::STACK_DEPTH.check(self.sample.steps.len() as u64)
    }

    fn other(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = line.trim_ascii_start();
        if let Some(sample) = SampleLine::timed(line).filter(|_| !line.starts_with(b"# ")) {
            self.timed_sample(&sample, out);
        } else if let [b'#', comment @ ..] = text {
            self.comment(&String::from_utf8_lossy(comment), out);
        } else if is_trailer(text) || matches!(text, [b'|', b'0'..=b'9', ..]) {
            // Registers, machine code and source text add nothing to a profile.
        } else if let Some(step) = self.untabbed_step(line, out) {
            return self.chain(step, line, out);
        } else if !self.source_line(line, out) {
            let sample = SampleLine::untimed(line);
            match untimed_frame(&sample).filter(|_| !self.timed) {
                Some(frame) => self.single(&sample, frame, out),
                None => self.hold_stray(line, out),
            }
        }
        Ok(())
    }

    fn timed_sample(&mut self, sample: &SampleLine, out: &mut Builder) {
        if !self.timed && self.state != State::Between {
            out.warn_incomplete_at(self.sample_line, ORPHANED);
            self.state = State::Between;
        }
        self.timed = true;
        let kind = if sample.event.is_empty() { sample.rest.trim_ascii_start() } else { sample.event };
        if kind.starts_with(b"PERF_RECORD_") {
            self.close(out);
            if kind.starts_with(b"PERF_RECORD_LOST") {
                out.warn_incomplete("perf lost samples while it recorded, so the numbers are too low.");
            }
        } else if let Some(frame) = sample.frame() {
            self.single(sample, frame, out);
        } else {
            self.open(sample, out);
        }
    }

    /// A frame of a call chain whose tab was turned into spaces, or lost.
    fn untabbed_step(&mut self, line: &[u8], out: &mut Builder) -> Option<Step> {
        // A command such as `dd` looks like an address too.
        let frame = FrameLine::parse(line).filter(|_| padded_address(line).is_none_or(|start| start == 0))?;
        let is_due = match self.state {
            State::Opened => true,
            State::Chain => !self.after_blank || self.double_spaced,
            State::Between | State::Single => false,
        };
        let is_own_sample = !self.timed && !self.has_chains && starts_with_address(line, b' ');
        let starts_untimed_chain = !self.timed && self.stray.is_some() && line.starts_with(b"    ");
        let is_likely = frame.has_offset || !frame.symbol.is_empty() && (line[0] == b' ' || !self.names_objects);
        let is_frame = is_due && is_likely || !is_own_sample && (frame.is_whole() || starts_untimed_chain && is_likely);
        is_frame.then(|| self.tally.step(line, out))?
    }

    fn source_line(&mut self, line: &[u8], out: &mut Builder) -> bool {
        let is_due = self.state != State::Between && (!self.after_blank || self.double_spaced);
        let (true, Some(step), Some(source)) = (is_due, self.sample.steps.last_mut(), SourceLine::parse(line)) else {
            return false;
        };
        (step.file, step.line) = (out.path(&String::from_utf8_lossy(source.file)), source.line);
        step.inlined |= source.inlined;
        true
    }

    fn single(&mut self, sample: &SampleLine, frame: &[u8], out: &mut Builder) {
        self.open(sample, out);
        self.sample.steps.extend(self.tally.step(frame, out));
        self.state = State::Single;
    }

    fn open(&mut self, sample: &SampleLine, out: &mut Builder) {
        self.close(out);
        self.skip_stray(out);
        if let Some(line) = self.first_stray_after_sample.take() {
            out.warn_incomplete_at(line, DAMAGED);
        }
        self.sample.start(sample);
        (self.state, self.sample_line) = (State::Opened, out.line);
    }

    fn close(&mut self, out: &mut Builder) {
        if self.state == State::Between {
            return;
        }
        let steps = &self.sample.steps;
        self.has_chains |= self.state == State::Chain;
        self.has_frames |= !steps.is_empty();
        self.names_objects = self.names_objects || steps.iter().any(|step| step.object.is_some());
        if steps.iter().any(|step| self.lacks_object(step)) {
            out.warn_incomplete_at(self.sample_line, "A frame of this sample names no object: it may be damaged.");
        }
        self.tally.count(&self.sample, out);
        self.sample.steps.clear();
        self.state = State::Between;
    }

    fn lacks_object(&self, step: &Step) -> bool {
        self.names_objects && step.object.is_none() && !step.inlined
    }

    fn hold_stray(&mut self, line: &[u8], out: &mut Builder) {
        let is_within_chain = matches!(self.state, State::Opened | State::Chain) && !self.after_blank;
        if out.ends_mid_line && self.state != State::Between && !line.starts_with(b"```") {
            out.warn_incomplete(CUT_OFF);
        }
        if !is_within_chain {
            self.close(out);
        }
        self.skip_stray(out);
        self.stray = Some((out.line, line.into()));
    }

    fn skip_stray(&mut self, out: &mut Builder) {
        if let Some((line, text)) = self.stray.take() {
            out.profile.notes.skip(line, &String::from_utf8_lossy(&text));
            if self.sample_line > 0 && line > self.sample_line {
                self.first_stray_after_sample.get_or_insert(line);
            }
        }
    }

    fn comment(&mut self, comment: &str, out: &mut Builder) {
        let Some((key, value)) = comment.split_once(':') else { return };
        if let Some(event) = value.trim().strip_prefix("name = ").filter(|_| key.trim() == "event") {
            self.first_event.get_or_insert_with(|| event.split(", ").next().unwrap_or(event).into());
        }
        if let Some(&(_, label, private)) = FACTS.iter().find(|fact| fact.0 == key.trim()) {
            out.profile.notes.fact(label, value, private);
        }
    }
}
