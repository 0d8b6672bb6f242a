//! The report of macOS's `sample`, which Activity Monitor's "Sample Process" shows too. It has no specification.
//!
//! It is a tree for each thread. A line's count includes those below it, and its depth is the column of that count.

use super::{Fit, Layout, TableReader, has_shape, has_two_rows, starts_with_words};
use crate::common::fields::{Fields, count, single_spaced};
use crate::common::reader::{Entry, Head, Reader};
use crate::common::threads::ThreadParts;
use profscope_model::names::without_rust_escapes;
use profscope_model::profile::{
    Builder, Event, Evidence, Format, Frame, FrameCode, FrameId, PathId, Unit,
};
use profscope_model::{Error, Result};

pub(in crate::formats) const ENTRY: Entry = Entry {
    format: &Format::new("sample", "macOS sample"),
    listed_as: &["macOS sample"],
    probe,
    reader: Reader::Lines(|| Box::<TableReader<Report>>::default()),
};

const TITLE: &str = "Analysis of sampling";
const GUIDES: [char; 5] = [' ', '+', '!', ':', '|'];
const COLUMNS_PER_LEVEL: usize = 2;
const THREAD: &str = "Thread_";

fn probe(head: &Head) -> bool {
    let is_frame = |line: &str| {
        has_shape(line.trim_start_matches(GUIDES), "9a")
            && line.contains(" (in ")
            && line.contains(" [0x")
    };
    head.text.lines().any(|line| starts_with_words(line, TITLE)) || has_two_rows(head, is_frame)
}

struct Line<'a> {
    column: usize,
    count: i64,
    subject: &'a str,
}

impl<'a> Line<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let content = text.trim_start_matches(GUIDES);
        let mut fields = Fields(content);
        let count = fields.take(count)?;
        (!fields.rest().is_empty()).then(|| Self {
            column: text.len() - content.len(),
            count,
            subject: fields.rest(),
        })
    }
}

/// A line whose children may still follow.
struct Open {
    column: usize,
    /// `None` for a thread.
    frame: Option<FrameId>,
    /// The part of its count that its children have not claimed so far.
    rest: i64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Start,
    Header,
    Tree,
    /// The lists that sum the tree up.
    AfterTree,
}

#[derive(Default)]
struct Report {
    section: Section,
    threads: ThreadParts,
    open: Vec<Open>,
    has_thread: bool,
}

/// `name  (in object) + 12  [0x100a02464]  file.c:47`
fn frame(subject: &str, parent: Option<FrameId>, out: &mut Builder) -> Result<FrameId> {
    if !subject.contains("  ") {
        return Err(Error::new(
            "This report of `sample` has lost the spaces that say who calls whom. Copy it again from the original text.",
        ));
    }
    let (code, addresses) = subject.split_once(" [0x").unwrap_or((subject, ""));
    let (name, object) = match code.rsplit_once(" (in ") {
        Some((name, rest)) => (
            name,
            rest.rsplit_once(')').map_or(rest, |(object, _)| object),
        ),
        None => (code, ""),
    };
    let object = if object == "<unknown binary>" {
        ""
    } else {
        object
    };
    let place = addresses
        .split_once(']')
        .and_then(|(_, place)| place.trim_ascii().rsplit_once(':'));
    let (file, line) = match place.map(|(file, line)| (file, line.parse())) {
        Some((file, Ok(line @ 1..))) => (out.path(file), line),
        _ => (PathId::UNKNOWN, 0),
    };
    let function = out.function_named(&without_rust_escapes(&single_spaced(name)), "", object);
    Ok(out.frame(Frame {
        parent,
        function,
        file,
        line,
        code: FrameCode::UNKNOWN,
    }))
}

impl Report {
    /// Closes the open lines from this column on. The samples that a line's children did not claim are its self cost.
    fn close_from(&mut self, column: usize, out: &mut Builder) {
        while let Some(open) = self.open.pop_if(|open| open.column >= column) {
            if open.rest > 0 {
                out.add_to_leaf(open.frame, &[open.rest]);
            }
        }
    }

    /// `Thread_81207: name`, or `Thread_81201   DispatchQueue_1: name  (serial)`
    fn start_thread(&mut self, subject: &str, out: &mut Builder) {
        let (id, name) = subject.split_at(
            subject
                .find(|c: char| !c.is_ascii_digit())
                .unwrap_or(subject.len()),
        );
        let name = name
            .split_once(": ")
            .map_or(name, |(_, name)| name)
            .trim_end_matches("(serial)");
        self.close_from(0, out);
        self.threads
            .start(&single_spaced(name), id.parse().ok(), "", out);
        self.has_thread = true;
    }

    fn take_line(&mut self, line: &Line, out: &mut Builder) -> Result<Fit> {
        let mut leaf = None;
        if let Some(thread) = line
            .subject
            .strip_prefix(THREAD)
            .filter(|_| !line.subject.contains(" [0x"))
        {
            self.start_thread(thread, out);
        } else if line.subject.contains(" [0x") {
            self.close_from(line.column, out);
            leaf = Some(frame(
                line.subject,
                self.open.last().and_then(|parent| parent.frame),
                out,
            )?);
            if !self.has_thread {
                out.warn_file_incomplete(
                    "This text starts within a thread's tree, so it shows only a part of the run.",
                );
            }
        } else {
            return Ok(Fit::Stray);
        }
        if let Some(parent) = self.open.last_mut() {
            if line.column != parent.column + COLUMNS_PER_LEVEL {
                out.warn_incomplete("This line is not one level below its caller, so a line may be missing above it.");
            }
            parent.rest -= line.count;
            if parent.rest < 0 {
                return Err(Error::new(
                    "This line has more samples than its caller has left. Copy the text again with its indentation.",
                ));
            }
        }
        self.open.push(Open {
            column: line.column,
            frame: leaf,
            rest: line.count,
        });
        self.section = Section::Tree;
        Ok(Fit::Row)
    }
}

impl Layout for Report {
    fn name_in<'a>(&self, text: &'a str) -> Option<&'a str> {
        let subject = Line::parse(text)
            .filter(|_| self.section != Section::AfterTree)?
            .subject;
        let is_whole =
            subject.starts_with(THREAD) || subject.contains(" [0x") && subject.contains(']');
        Some(if is_whole { THREAD } else { "" })
    }

    fn take(&mut self, text: &str, out: &mut Builder) -> Result<Fit> {
        let starts = |words| starts_with_words(text, words);
        match (self.section, Line::parse(text)) {
            (Section::Tree | Section::AfterTree, _) if starts(TITLE) || starts("Call graph:") => {
                return Ok(Fit::StartsSecondReport);
            }
            (Section::AfterTree, _) => {}
            (_, Some(line)) => return self.take_line(&line, out),
            (Section::Tree, _)
                if starts("Total number in stack")
                    || starts("Sort by top")
                    || starts("Binary Images:") =>
            {
                self.section = Section::AfterTree;
            }
            (Section::Start, _) if starts(TITLE) || starts("Call graph:") => {
                self.section = Section::Header
            }
            (Section::Header, _) => match text.split_once(':') {
                Some(("Path", program)) => out.private_fact("Program", program),
                Some(("OS Version", system)) => out.fact("System", system),
                _ => {}
            },
            _ => return Ok(Fit::Stray),
        }
        Ok(Fit::Furniture)
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        self.close_from(0, out);
        if self.section == Section::Tree {
            out.warn_file_incomplete(
                "This text ends within the call graph, so calls or whole threads may be missing.",
            );
        }
        out.event(Event::new("samples", "Samples", Unit::Samples));
        out.set_evidence(Evidence::Stacks);
        out.fact("Samples", "of all threads, whether they ran or waited");
        Ok(())
    }
}
