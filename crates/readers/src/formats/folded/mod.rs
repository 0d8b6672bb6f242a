//! Folded stacks, as flame graph tools exchange them: `outer;inner;leaf WEIGHT`.
//!
//! There is no specification. The format is what `flamegraph.pl` reads: <https://github.com/brendangregg/FlameGraph>

mod sums;
mod syntax;

use crate::common::reader::{Entry, LineReader, Reader};
use profscope_model::names::{PlacedName, sampled_line};

use hashbrown::HashMap;
use profscope_model::profile::*;
use profscope_model::{Error, Result};
use std::ops::Range;
use sums::Sums;
use syntax::{Weight, ends_within_command, is_chained, names, probe, split_weight};

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("folded", "folded stacks"),
    listed_as: &["folded stacks"],
    probe,
    reader: Reader::Lines(|| Box::<Folded>::default()),
};

/// No web page has this many lines of its own that end in a number, so any further such lines are taken for stacks.
const MOST_DOUBTFUL: usize = 10_000;
/// A command line that seems longer has lost its closing quote.
const LONGEST_COMMAND_BYTES: usize = 1 << 14;
const DAMAGED: &str = "This line does not end in a weight such as 12 or 12.5, and was left out.";

/// A line such as `idle 5`, `Forks 3` or a weight behind a blank. Whether it is a stack depends on where it stands.
struct Doubtful {
    line: u64,
    text: String,
}

#[derive(Default)]
struct Folded {
    /// The frame, without a parent, for each name.
    frames: HashMap<NameId, Frame>,
    /// The previous stack's text, and each of its names' range and frame. Sorted stacks mostly start with the same
    /// names.
    previous: String,
    previous_frames: Vec<(Range<usize>, FrameId)>,
    /// The start of a stack whose process has a command of several lines.
    unfinished: Option<String>,
    sums: Sums,
    doubtful: Vec<Doubtful>,
    /// From the first line that is surely a stack to the last.
    body: Option<Range<u64>>,
    first_stray_after_body: Option<u64>,
    /// The last line that held nothing but a number, and that number.
    last_number: Option<(u64, u64)>,
    has_furniture: bool,
    has_single_weight: bool,
}

impl LineReader for Folded {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        let mut whole = String::from_utf8_lossy(line);
        if let Some(start) = self.unfinished.take() {
            whole = format!("{start} {whole}").into();
        }
        if whole.len() < LONGEST_COMMAND_BYTES && ends_within_command(&whole) {
            self.unfinished = Some(whole.into_owned());
            return Ok(());
        }
        let text = whole.trim_ascii_start();
        match split_weight(&whole).filter(|_| !text.starts_with("# ")) {
            // A padded line number looks like a weight without a stack, but line numbers count up.
            Some(("", _)) if self.continues_gutter(text, out.line) => self.skip_gutter(text, out),
            Some((stack, weight)) if is_chained(stack) || self.doubtful.len() >= MOST_DOUBTFUL => {
                if let Some(line) = self.first_stray_after_body.take() {
                    out.warn_incomplete_at(line, DAMAGED);
                }
                self.body.get_or_insert(out.line..out.line).end = out.line + 1;
                self.add(stack, weight, out)?;
            }
            Some(_) => self.doubtful.push(Doubtful {
                line: out.line,
                text: whole.to_string(),
            }),
            None if text.is_empty() => {}
            None if text.starts_with('#') => out.skip(text),
            None => {
                let follows_body = self.body.as_ref().is_some_and(|body| body.end == out.line);
                if out.ends_mid_line && follows_body && !text.starts_with("```") {
                    out.warn_incomplete("The file is cut off within this line. This shows what it holds up to there.");
                } else if is_chained(text) {
                    out.warn_incomplete(DAMAGED);
                } else if self.body.is_some() {
                    self.first_stray_after_body.get_or_insert(out.line);
                }
                self.has_furniture = true;
                out.skip(text);
            }
        }
        if let Some(number) = gutter_number(text) {
            self.last_number = Some((out.line, number));
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        if self.unfinished.is_some() {
            out.warn_incomplete(DAMAGED);
        }
        let body = self.body.clone().unwrap_or_default();
        let doubtful = std::mem::take(&mut self.doubtful);
        // Lines that touch the body, directly or through each other, belong to it.
        let mut block = body.clone();
        for above in doubtful.iter().rev() {
            if above.line + 1 == block.start {
                block.start -= 1;
            }
        }
        for below in &doubtful {
            if below.line == block.end {
                block.end += 1;
            }
        }
        for Doubtful { line, text } in &doubtful {
            let Some((stack, weight)) = split_weight(text) else {
                continue;
            };
            out.line = *line;
            let is_known = self.frames.contains_key(&out.name(stack));
            let is_sure = is_known || !self.has_furniture || body.contains(line);
            if !is_sure && block.contains(line) {
                out.warn(
                    "This line was read as a stack, but may belong to the text around the stacks.",
                );
            }
            if is_sure || block.contains(line) {
                self.add(stack, weight, out)
                    .map_err(|error| error.at(*line))?;
            } else {
                out.skip(text);
            }
        }
        out.sort_skipped();
        if !self.has_single_weight && self.body.is_some() {
            return Err(Error::new(
                "Every stack ends in two numbers, as in the output of difffolded.pl. \
                 Open the two files that it was made from, and compare them here.",
            ));
        }
        self.sums.write(out);
        out.set_evidence(Evidence::Stacks);
        Ok(())
    }
}

/// Makes the parentless frame for a name. A name with a line, such as `run (a.py:3)`, stays a function of its own, as
/// the file has it. Folding can later join it to the function's other lines.
pub(super) fn named_frame(name: &str, out: &mut Builder) -> Frame {
    let function = Function {
        name: out.name(name),
        ..Function::default()
    };
    let mut frame = Frame {
        parent: None,
        function: out.distinct_function(function),
        file: PathId::UNKNOWN,
        line: 0,
        code: FrameCode::UNKNOWN,
    };
    if let Some(PlacedName {
        file,
        line: Some(line),
        ..
    }) = sampled_line(name)
    {
        frame.file = out.path(file);
        frame.line = line;
        out.set_capabilities(Capabilities {
            names_lines: true,
            ..out.profile().capabilities
        });
    }
    frame
}

/// `12` or `12.`
fn gutter_number(text: &str) -> Option<u64> {
    text.strip_suffix('.').unwrap_or(text).parse().ok()
}

impl Folded {
    fn continues_gutter(&self, text: &str, line: u64) -> bool {
        let before = gutter_number(text).and_then(|number| number.checked_sub(1));
        before.is_some_and(|before| self.last_number == Some((line - 1, before)))
    }

    /// Skips a line number, and also the one before it, which was held as a doubtful stack until this one came.
    fn skip_gutter(&mut self, text: &str, out: &mut Builder) {
        if let Some(first) = self.doubtful.pop_if(|first| first.line + 1 == out.line) {
            out.skip_at(first.line, &first.text);
        }
        self.has_furniture = true;
        out.skip(text);
    }

    fn add(&mut self, stack: &str, weight: Weight, out: &mut Builder) -> Result<()> {
        if stack.is_empty() {
            return self.sums.add(None, weight);
        }
        self.has_single_weight = self.has_single_weight || split_weight(stack).is_none();
        let leaf = self.stack(stack, out).unwrap_or_else(|| {
            let unknown = out.function_named("[unknown]", "", "");
            out.frame_of(None, unknown)
        });
        self.sums.add(Some(leaf), weight)
    }

    fn stack(&mut self, stack: &str, out: &mut Builder) -> Option<FrameId> {
        let mut parent = None;
        let mut depth = 0;
        for name in names(stack) {
            let start = name.as_ptr().addr() - stack.as_ptr().addr();
            let place = start..start + name.len();
            match self.previous_frames.get_mut(depth) {
                Some(known) if self.previous[known.0.clone()] == *name => known.0 = place,
                _ => {
                    let frame = *self
                        .frames
                        .entry(out.name(name))
                        .or_insert_with(|| named_frame(name, out));
                    self.previous_frames.truncate(depth);
                    self.previous_frames
                        .push((place, out.frame(Frame { parent, ..frame })));
                }
            }
            parent = Some(self.previous_frames[depth].1);
            depth += 1;
        }
        self.previous_frames.truncate(depth);
        stack.clone_into(&mut self.previous);
        parent
    }
}
