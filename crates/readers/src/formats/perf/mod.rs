//! The text that `perf script` prints: for each sample a line, and below it the call chain if there is one.
//!
//! Which fields a line has depends on `-F`, and nothing in the text says so. The source is the only specification:
//! <https://github.com/torvalds/linux/blob/master/tools/perf/builtin-script.c>

mod clock;
mod cuts;
pub(super) mod data;
mod events;
mod frames;
mod header;
mod printed;
mod probe;
mod samples;
mod switches;
mod tally;
mod target;
mod threads;
mod trailers;
mod words;

pub(super) use events::{clock_of, describe as describe_event, is_switch};

use crate::common::reader::{Entry, LineReader, Reader};
use cuts::Cuts;
use frames::{FrameLine, SourceLine, padded_address, starts_with_address};
use header::Header;
use printed::PrintedAddresses;
use probe::probe;
use profscope_model::profile::{Builder, Evidence, Format};
use profscope_model::{Error, Result, limits};
use samples::{SampleLine, has_padded_command};
use switches::Switch;
use tally::{Sample, Step, Tally};
use threads::Runner;
use trailers::is_trailer_line;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("perf-script", "perf script"),
    listed_as: &["perf script"],
    probe,
    reader: Reader::Lines(|| Box::<Script>::default()),
};

const DAMAGED: &str = "This line is neither a sample nor a frame, and was left out.";
const ORPHANED: &str = "These frames have no sample line above them, and were left out.";
const CUT_OFF: &str = "The file is cut off within this line. This shows what it holds up to there.";
const ENDS_EARLY: &str =
    "The samples end before the header's last one: the file is cut off or filtered.";
const LOST_SAMPLES: &str = "perf lost samples while it recorded, so the numbers are too low.";
const NO_OBJECT: &str = "perf names no object for some inlined functions, so costs by object are too low. \
                         `perf script --no-inline` names them all.";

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

struct Stray {
    line: u64,
    text: Vec<u8>,
}

impl Stray {
    fn is_comment(&self) -> bool {
        self.text.trim_ascii_start().starts_with(b"#")
    }
}

#[derive(Default)]
struct Script {
    addresses: PrintedAddresses,
    header: Header,
    tally: Tally,
    cuts: Cuts,
    sample: Sample,
    sample_line: u64,
    state: State,
    after_blank: bool,
    /// The blank line below this sample's first line shows that blank lines do not end it.
    double_spaced: bool,
    /// An earlier call chain was closed by a blank line, as perf closes each.
    closes_chains: bool,
    /// This sample's first line shows that no call chain belongs to it.
    is_chainless: bool,
    /// Samples have time stamps, so a line without one starts none.
    timed: bool,
    /// The last line of no known shape. If frames follow, it was a sample's first line. Between samples it is damage.
    stray: Option<Stray>,
    first_stray_after_sample: Option<u64>,
    has_chains: bool,
    has_frames: bool,
    names_objects: bool,
}

impl LineReader for Script {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        if line.is_empty() {
            self.after_blank = true;
            return Ok(());
        }
        let step = if line[0] == b'\t' {
            self.tally.step(line, out)
        } else {
            None
        };
        match step {
            Some(step) => self.chain(step, line, out)?,
            None => match SampleLine::timed(line) {
                Some(sample) => self.timed_sample(line, &sample, out),
                // Below a call chain, trailing fields take the place of the blank line.
                None if self.may_trail() && is_trailer_line(line) => {
                    self.after_blank |= self.state == State::Chain;
                    return Ok(());
                }
                None if self.is_source_text(line) => return Ok(()),
                None => self.other(line, out)?,
            },
        }
        self.after_blank = false;
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.check_ending(out);
        self.close(out);
        self.skip_stray(out);
        if !self.has_frames && !out.profile().events.is_empty() {
            return Err(Error::new(
                "This is perf script output, but its samples name no functions. \
                 Record with `perf record -g`, and print with `perf script -F +ip,+sym,+dso`.",
            ));
        }
        if self.names_objects && self.tally.lacks_many_objects() {
            out.warn_file(NO_OBJECT);
        }
        self.tally.finish(self.header.first_event.as_deref(), out);
        // Without call chains a sample says nothing about callers, so the profile stays flat.
        if self.has_chains {
            out.set_evidence(Evidence::Stacks);
            self.cuts.finish(out);
        }
        if self.names_objects {
            out.take_companions();
        }
        Ok(())
    }
}

impl Script {
    /// Whether a line of trailing fields can come here. Elsewhere, a line that starts like one is a sample of a thread
    /// with such a name.
    fn may_trail(&self) -> bool {
        self.timed || self.state == State::Chain && (!self.after_blank || self.double_spaced)
    }

    /// What `-F +srccode` prints: `|`, a line number that is padded to eight places, and that line.
    fn is_source_text(&self, line: &[u8]) -> bool {
        let [b'|', rest @ ..] = line.trim_ascii_start() else {
            return false;
        };
        let is_padded = || words::is_digits(rest[..rest.len().min(9)].trim_ascii_end());
        rest.first().is_some_and(u8::is_ascii_digit) && (self.timed || is_padded())
    }

    /// Whether the text ends in the first line of a sample that has no time stamp. With its frames cut off, such a line
    /// can be recognised only by its thread.
    fn ends_in_untimed_sample(&self, out: &Builder) -> bool {
        let Some(stray) = self
            .stray
            .as_ref()
            .filter(|_| !self.timed && self.has_chains)
        else {
            return false;
        };
        let SampleLine {
            command, process, ..
        } = SampleLine::untimed(&stray.text);
        let mut labels = out.profile().parts.iter().map(|part| part.label.as_bytes());
        // `PID/TID` marks even a thread that has had no sample yet.
        !process.is_empty() || !command.is_empty() && labels.any(|label| label.starts_with(command))
    }

    /// Warns if the text is cut off, and drops the frame or sample that the cut left incomplete.
    fn check_ending(&mut self, out: &mut Builder) {
        let last = self.sample.steps.last();
        let is_open = !self.after_blank && !self.is_chainless;
        if out.ends_mid_line && last.is_some_and(|step| self.lacks_object(step)) {
            self.sample.steps.pop();
            if self.state == State::Single {
                self.state = State::Between;
            }
            out.warn_incomplete(CUT_OFF);
        } else if self.state == State::Opened && self.has_frames && is_open {
            self.state = State::Between;
            out.warn_incomplete(CUT_OFF);
        } else if self.ends_in_untimed_sample(out) {
            out.warn_incomplete(CUT_OFF);
        } else if self.state == State::Chain && self.closes_chains && is_open {
            // A copy often loses the last blank line. Its last chain is whole if it starts where others do.
            let is_root = |step| cuts::is_end_of_copy(step) || self.tally.is_known_root(step, out);
            if last.is_some_and(|step| !is_root(step)) {
                out.warn_incomplete(CUT_OFF);
            }
        }
        if self.header.misses_last_samples() {
            out.warn_file_incomplete(ENDS_EARLY);
        }
    }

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
                let first = self
                    .stray
                    .take()
                    .map(|stray| stray.text)
                    .unwrap_or_default();
                self.double_spaced = self.after_blank && !first.is_empty();
                self.open(&SampleLine::untimed_above(&first, line), out);
            }
            self.state = State::Chain;
        }
        self.sample.steps.push(step);
        limits::STACK_DEPTH.check(self.sample.steps.len() as u64)
    }

    fn other(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let text = line.trim_ascii_start();
        if let [b'#', comment @ ..] = text {
            self.header.comment(&String::from_utf8_lossy(comment), out);
            self.commented_sample(line, out);
        } else if text.starts_with(b"PERF_RECORD_") {
            self.other_record(text, out);
        } else if let Some(step) = self.untabbed_step(line, out) {
            return self.chain(step, line, out);
        } else if !self.source_line(line, out) {
            self.untimed_sample(line, out);
        }
        Ok(())
    }

    fn untimed_sample(&mut self, line: &[u8], out: &mut Builder) {
        let sample = SampleLine::untimed(line);
        match sample.untimed_frame().filter(|_| !self.timed) {
            Some(frame) => self.single(&sample, frame, out),
            None => self.hold_stray(line, out),
        }
    }

    /// A thread's name may start with `#`. Without a time stamp, only a frame in or below its line shows that.
    fn commented_sample(&mut self, line: &[u8], out: &mut Builder) {
        if line == b"#" {
            // This ends the header, none of whose lines starts a sample.
            self.skip_stray(out);
        } else if !self.timed {
            self.untimed_sample(line, out);
        }
    }

    /// A record that is no sample.
    fn other_record(&mut self, kind: &[u8], out: &mut Builder) {
        self.close(out);
        if kind.starts_with(b"PERF_RECORD_LOST") {
            out.warn_incomplete(LOST_SAMPLES);
        }
    }

    fn timed_sample(&mut self, line: &[u8], sample: &SampleLine, out: &mut Builder) {
        if !self.timed && self.state != State::Between {
            out.warn_incomplete_at(self.sample_line, ORPHANED);
            self.state = State::Between;
        }
        self.timed = true;
        let kind = if sample.event.is_empty() {
            sample.rest.trim_ascii_start()
        } else {
            sample.event
        };
        if kind.starts_with(b"PERF_RECORD_") {
            self.other_record(kind, out);
            if let Some(switch) = Switch::parse(kind) {
                let mut runner = Runner::default();
                runner.read(sample);
                self.tally
                    .switch(&runner, clock::nanoseconds(sample.time), switch, out);
            }
            return;
        }
        self.header.note_sample(sample.time);
        match sample.frame() {
            Some(frame) => self.single(sample, frame, out),
            None => {
                self.open(sample, out);
                self.is_chainless = has_padded_command(line, sample) && !out.ends_mid_line;
            }
        }
    }

    /// A frame of a call chain whose tab was turned into spaces, or lost.
    fn untabbed_step(&mut self, line: &[u8], out: &mut Builder) -> Option<Step> {
        // A command such as `dd` looks like an address too.
        let frame = FrameLine::parse(line)
            .filter(|_| padded_address(line).is_none_or(|start| start == 0))?;
        let is_due = match self.state {
            State::Opened => true,
            State::Chain => !self.after_blank || self.double_spaced,
            State::Between | State::Single => false,
        };
        let is_own_sample = !self.timed && !self.has_chains && starts_with_address(line, b' ');
        let starts_untimed_chain = !self.timed && self.stray.is_some() && line.starts_with(b"    ");
        let is_likely = frame.offset.is_some()
            || !frame.symbol.is_empty() && (line[0] == b' ' || !self.names_objects);
        let is_frame = is_due && is_likely
            || !is_own_sample && (frame.is_whole() || starts_untimed_chain && is_likely);
        is_frame.then(|| self.tally.step(line, out))?
    }

    fn source_line(&mut self, line: &[u8], out: &mut Builder) -> bool {
        let is_due = self.state != State::Between && (!self.after_blank || self.double_spaced);
        if !is_due {
            return false;
        }
        let (Some(step), Some(source)) = (self.sample.steps.last_mut(), SourceLine::parse(line))
        else {
            return false;
        };
        step.file = out.path(&String::from_utf8_lossy(source.file));
        step.line = source.line;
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
        self.state = State::Opened;
        self.sample_line = out.line;
        self.is_chainless = false;
    }

    fn close(&mut self, out: &mut Builder) {
        if self.state == State::Between {
            return;
        }
        let steps = &self.sample.steps;
        self.has_chains |= self.state == State::Chain;
        self.closes_chains |= self.state == State::Chain && self.after_blank;
        self.has_frames |= !steps.is_empty();
        self.names_objects = self.names_objects || steps.iter().any(|step| step.object.is_some());
        if steps.iter().any(|step| self.lacks_object(step)) {
            out.warn_incomplete_at(
                self.sample_line,
                "A frame of this sample names no object: it may be damaged.",
            );
        }
        if self.state == State::Chain {
            let limit = self.header.depth_limit(&self.sample.event);
            self.cuts
                .note_printed(&mut self.sample.steps, limit, &self.tally, out);
        }
        self.addresses.settle(&mut self.sample.steps, out);
        self.tally.count(&self.sample, out);
        self.sample.steps.clear();
        self.state = State::Between;
    }

    fn lacks_object(&self, step: &Step) -> bool {
        self.names_objects && step.object.is_none() && !step.inlined
    }

    fn hold_stray(&mut self, line: &[u8], out: &mut Builder) {
        let is_within_chain =
            matches!(self.state, State::Opened | State::Chain) && !self.after_blank;
        if out.ends_mid_line && self.state != State::Between && !line.starts_with(b"```") {
            out.warn_incomplete(CUT_OFF);
        }
        if !is_within_chain {
            self.close(out);
        }
        self.skip_stray(out);
        self.stray = Some(Stray {
            line: out.line,
            text: line.into(),
        });
    }

    fn skip_stray(&mut self, out: &mut Builder) {
        if let Some(Stray { line, text }) = self.stray.take().filter(|stray| !stray.is_comment()) {
            out.skip_at(line, &String::from_utf8_lossy(&text));
            if self.sample_line > 0 && line > self.sample_line {
                self.first_stray_after_sample.get_or_insert(line);
            }
        }
    }
}
