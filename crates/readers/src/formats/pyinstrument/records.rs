//! The samples of a session. Each is a stack from the outermost frame, and the time since the previous sample.

use super::code::{Attribute, Code, in_line};
use super::{SECONDS, read_time};
use crate::common::json::Stream;
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use profscope_model::Result;
use profscope_model::profile::{Builder, Extent, Frame, Sample, SampleKind};

/// What one text of a stack stands for.
#[derive(Clone, Copy)]
enum Step {
    Thread(ThreadPart),
    /// It has no parent yet.
    Code(Frame),
    /// Its time is that of its caller.
    Label,
}

/// The texts of frames repeat, so each is parsed once.
#[derive(Default)]
struct Steps {
    known: HashMap<String, Step>,
    threads: ThreadParts,
}

impl Steps {
    fn of(&mut self, text: &str, out: &mut Builder) -> Step {
        let known = self.known.entry_ref(text);
        *known.or_insert_with(|| parse(text, &mut self.threads, out))
    }
}

/// The text is an identifier and then attributes, with the byte 1 before each.
fn parse(text: &str, threads: &mut ThreadParts, out: &mut Builder) -> Step {
    let mut fields = text.split('\x01');
    let (mut code, mut line) = (Code::of_identifier(fields.next().unwrap_or_default()), 0);
    if code.is_thread() {
        // The thread's number is an address within Python, which would tell a user nothing.
        return Step::Thread(threads.start(&code.name, None, "", out));
    }
    for attribute in fields.filter_map(Attribute::parse) {
        match attribute {
            Attribute::Class(class) => code.class = class.into(),
            Attribute::RunningLine(number) => line = number,
        }
    }
    code.frame(out)
        .map_or(Step::Label, |frame| Step::Code(in_line(frame, line, out)))
}

pub(super) fn read(stream: &mut Stream, out: &mut Builder) -> Result<()> {
    let kind = out.add_sample_kind(SampleKind::of_weight(SECONDS, Extent::Running(1)));
    let (mut steps, mut thread, mut clock) = (Steps::default(), None, 0i64);
    stream.each_element(|stream| {
        stream.enter_array()?;
        let mut parent = None;
        stream.each_element(|stream| {
            match steps.of(&stream.value::<String>()?, out) {
                Step::Thread(named) => thread = Some(named),
                Step::Code(frame) => parent = Some(out.frame(Frame { parent, ..frame })),
                Step::Label => {}
            }
            out.check()
        })?;
        let sample = Sample {
            time: clock,
            leaf: parent,
            kind,
            count: 1,
            weight: read_time(stream)?,
        };
        if stream.has_element()? {
            return Err(stream.damaged("a sample has more than a stack and a time"));
        }
        // The first releases name no thread.
        let thread = thread.get_or_insert_with(|| steps.threads.start("", None, "", out));
        thread.add(sample, SECONDS, out);
        clock = clock.saturating_add(sample.weight);
        out.check()
    })
}
