//! The XML that `xctrace export` makes of a recording of Instruments. It has no specification.
//!
//! Each row of a table is one sample. A value, such as a thread, a frame or a whole stack, is written once with an `id`,
//! and later only as a `ref` to that. Versions of Xcode nest the stack differently, so an element is known by its name and
//! its parent, and all other elements are passed over.

mod elements;
mod frames;
mod rows;
mod titles;
mod values;

pub(super) use titles::{is_process_title, thread_in_title};

use crate::common::fields::SECOND_REPORT;
use crate::common::reader::{Entry, Head, LineReader, Reader};
use elements::Elements;
use profscope_model::profile::{Builder, Evidence, Format};
use profscope_model::{Error, Result, limits};
use quick_xml::events::Event;

pub(super) const ENTRY: Entry = Entry {
    format: &Format::new("xctrace", "Instruments"),
    listed_as: &["Instruments"],
    probe,
    reader: Reader::Lines(|| Box::<Export>::default()),
};

const ROOT: &str = "<trace-query-result";
/// The root of what `xctrace export --toc` writes.
const ROOT_OF_CONTENTS: &str = "<trace-toc";
const NO_SAMPLES: &str = "This export of Instruments has no samples with named frames. Record with the Time Profiler, and run \
    `xctrace export --input FILE.trace --xpath '/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]' > profile.xml` \
    with Xcode 14.3 or later.";

fn probe(head: &Head) -> bool {
    head.text.lines().any(|line| root_in(line).is_some())
}

/// The line from the root element on, if the document starts in it.
fn root_in(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    let after_declaration = line
        .strip_prefix("<?xml")
        .and_then(|rest| rest.split_once("?>"));
    let line = after_declaration.map_or(line, |(_, rest)| rest.trim_ascii_start());
    let rest = line
        .strip_prefix(ROOT)
        .or(line.strip_prefix(ROOT_OF_CONTENTS))?;
    let after_tag = rest.strip_prefix("/>").or(rest.strip_prefix('>'))?;
    (after_tag.trim_ascii().is_empty() || after_tag.trim_ascii().starts_with('<')).then_some(line)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Before,
    Document,
    After,
}

#[derive(Default)]
struct Export {
    section: Section,
    elements: Elements,
    /// The start of a tag that goes on in the next line.
    unfinished: String,
}

impl LineReader for Export {
    fn line(&mut self, line: &[u8], out: &mut Builder) -> Result<()> {
        // The lossy decoder is slow, and few lines need it.
        let text = match str::from_utf8(line) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(line),
        };
        if self.section == Section::Document {
            return self.read(&text, out);
        }
        match (self.section, root_in(&text)) {
            (Section::Before, Some(root))
                if root.starts_with(ROOT_OF_CONTENTS) || root[ROOT.len()..].starts_with('/') =>
            {
                return Err(Error::new(NO_SAMPLES));
            }
            (Section::Before, Some(root)) => {
                self.section = Section::Document;
                return self.read(root, out);
            }
            (_, Some(_)) => out.warn_incomplete(SECOND_REPORT),
            _ if text.is_empty() || text.trim_ascii_start().starts_with("<?xml") => {}
            _ => out.skip(&text),
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Builder) -> Result<()> {
        let is_whole = self.section == Section::After;
        if is_whole && (out.profile().functions.is_empty() || out.profile().events.is_empty()) {
            return Err(Error::new(NO_SAMPLES));
        }
        if !is_whole {
            out.warn_file_incomplete("The XML is cut off. This shows what it holds up to there.");
        }
        out.set_evidence(Evidence::Stacks);
        self.elements.rows.finish(out);
        Ok(())
    }
}

impl Export {
    fn read(&mut self, line: &str, out: &mut Builder) -> Result<()> {
        if self.unfinished.is_empty() {
            return self.read_tags(line, out);
        }
        // A mail program breaks a line in place of a space.
        self.unfinished.extend([" ", line]);
        limits::WRAPPED_TAG_BYTES.check(self.unfinished.len() as u64)?;
        if !line.contains('>') {
            return Ok(());
        }
        let joined = std::mem::take(&mut self.unfinished);
        self.read_tags(&joined, out)
    }

    /// The parser sees one line at a time, so it is `Elements` that checks whether the tags match.
    fn read_tags(&mut self, text: &str, out: &mut Builder) -> Result<()> {
        let mut parser = quick_xml::Reader::from_str(text);
        let config = parser.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        loop {
            let start = parser.buffer_position() as usize;
            match parser.read_event() {
                Ok(Event::Start(tag)) => self.elements.open(&tag, out)?,
                Ok(Event::Empty(tag)) => self.elements.empty(&tag, out)?,
                Ok(Event::End(tag)) => {
                    self.elements.close(tag.name().0, out)?;
                    if self.elements.is_outside_root() {
                        self.section = Section::After;
                        return Ok(());
                    }
                }
                Ok(Event::Text(content)) => self.elements.text(&content.into_inner()),
                Ok(Event::GeneralRef(entity)) => {
                    self.elements.text(&format!("&{};", entity.into_inner()));
                }
                Ok(Event::Eof) => return Ok(()),
                Ok(_) => {}
                Err(quick_xml::Error::Syntax(_)) => {
                    self.unfinished = text.get(start..).unwrap_or_default().into();
                    return Ok(());
                }
                Err(error) => return Err(Error::new(format!("The XML is damaged: {error}."))),
            }
        }
    }
}
