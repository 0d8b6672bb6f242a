//! Gives each element its value, from its content or from the earlier element that it refers to, and hands that value to
//! the element around it.

use super::frames::{self, Binary, FrameElement, Loaded, LoneFrame};
use super::rows::{self, Row, Rows, ThreadElement, WeightUnit};
use super::values::{Value, Values};
use crate::common::fields::{address, count};
use profscope_model::profile::{BuildId, Builder, Object, PathId, RecordedPaths};
use profscope_model::{Error, Result};
use quick_xml::escape::unescape;
use quick_xml::events::BytesStart;

const DEEPEST_NESTING: usize = 32;
/// The tables whose rows are samples with named frames.
const SCHEMAS: [&str; 3] = ["time-profile", "cpu-profile", "counters-profile"];
/// macOS keeps the libraries of these folders in one cache, so there is no file that the user could be asked for.
const SHARED_CACHE: [&str; 2] = ["/usr/lib/", "/System/"];
const SECOND_TABLE: &str = "This export has a second table of samples, which is left out. Export one table of one run at a time.";

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Table,
    Schema,
    Row,
    Time,
    Weight(WeightUnit),
    Thread,
    ThreadId,
    ThreadState,
    Process,
    Stack,
    Frame,
    Binary,
    Source,
    Path,
    Other,
}

impl Tag {
    fn named(name: &str) -> Self {
        match name {
            "node" => Self::Table,
            "schema" => Self::Schema,
            "row" => Self::Row,
            "sample-time" => Self::Time,
            "weight" => Self::Weight(WeightUnit::Nanoseconds),
            "cycle-weight" => Self::Weight(WeightUnit::Cycles),
            "thread" => Self::Thread,
            "tid" => Self::ThreadId,
            "thread-state" => Self::ThreadState,
            "process" => Self::Process,
            "backtrace" | "tagged-backtrace" => Self::Stack,
            "frame" => Self::Frame,
            "binary" => Self::Binary,
            "source" => Self::Source,
            "path" => Self::Path,
            _ => Self::Other,
        }
    }
}

/// What has been read of an element that is still open.
enum Content {
    Nothing,
    /// Its text is in [`Elements::text`].
    Text,
    /// Its attributes say all.
    Whole(Value),
    Row(Row),
    Thread(ThreadElement),
    Frame(FrameElement),
    Frames(Vec<LoneFrame>),
}

struct Open {
    tag: Tag,
    id: Option<u64>,
    content: Content,
}

/// What is known of the table that is being read. A table without a schema has that of the one before it.
#[derive(Clone, Copy, Default)]
struct Table {
    has_samples: bool,
    /// An earlier table has given the samples. Another one is of a different run or instrument.
    is_extra: bool,
}

#[derive(Default)]
pub(super) struct Elements {
    /// The outermost first.
    open: Vec<Open>,
    text: String,
    table: Table,
    values: Values,
    processes: Vec<String>,
    binaries: Vec<Binary>,
    frames: Vec<LoneFrame>,
    pub rows: Rows,
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    found.map_or_else(String::new, |found| unescaped(&found.value))
}

fn unescaped(text: &str) -> String {
    unescape(text).unwrap_or(text.into()).into()
}

/// The `id` or the `ref`.
fn number(tag: &BytesStart, name: &str) -> Option<u64> {
    // Most of a file is tags such as `<thread ref="2"/>`, which need no parser of attributes.
    let first = tag.attributes_raw().strip_prefix(' ');
    match first.and_then(|text| text.strip_prefix(name)?.strip_prefix("=\"")) {
        Some(rest) => rest[..rest.bytes().position(|byte| byte == b'"')?]
            .parse()
            .ok(),
        None => attribute(tag, name).parse().ok(),
    }
}

fn address_in(tag: &BytesStart, name: &str) -> Option<u64> {
    address(attribute(tag, name).strip_prefix("0x")?)
}

impl Elements {
    pub fn is_outside_root(&self) -> bool {
        self.open.is_empty()
    }

    pub fn text(&mut self, text: &str) {
        if let Some(Open {
            content: Content::Text,
            ..
        }) = self.open.last()
        {
            self.text += text;
        }
    }

    pub fn empty(&mut self, start: &BytesStart, out: &mut Builder) -> Result<()> {
        let (name, tag) = (start.name().0, Tag::named(start.name().0));
        if tag == Tag::Other {
            return Ok(());
        }
        match number(start, "ref") {
            Some(id) => {
                let value = self.values.get(id)?;
                self.hand_over(tag, value);
                Ok(())
            }
            None => {
                self.open(start, out)?;
                self.close(name, out)
            }
        }
    }

    pub fn open(&mut self, start: &BytesStart, out: &mut Builder) -> Result<()> {
        if self.open.len() >= DEEPEST_NESTING {
            return Err(Error::new("The XML is nested too deeply."));
        }
        let tag = Tag::named(start.name().0);
        let has_value = !matches!(tag, Tag::Other | Tag::Row);
        let id = has_value.then(|| number(start, "id")).flatten();
        // A tool that reformats XML may write a reference with an end tag.
        let reference = (has_value && id.is_none()).then(|| number(start, "ref"));
        let content = match reference.flatten() {
            Some(earlier) => Content::Whole(self.values.get(earlier)?),
            None => self.start_content(tag, start, out),
        };
        self.open.push(Open { tag, id, content });
        Ok(())
    }

    pub fn close(&mut self, name: &str, out: &mut Builder) -> Result<()> {
        let Some(Open { tag, id, content }) = self.open.pop_if(|open| open.tag == Tag::named(name))
        else {
            return Err(Error::new(
                "The XML is damaged: an element ends here that is not open.",
            ));
        };
        let value = match content {
            Content::Nothing => return Ok(()),
            Content::Row(row) => {
                match self.table {
                    Table {
                        has_samples: false, ..
                    } => {}
                    Table { is_extra: true, .. } => out.warn_file_incomplete(SECOND_TABLE),
                    _ => self.rows.add(row, out),
                }
                return Ok(());
            }
            Content::Whole(value) => value,
            Content::Text => self.value_of_text(tag, out)?,
            Content::Thread(thread) => Value::Thread(self.rows.add_thread(thread)),
            Content::Frames(frames) => Value::Stack(frames::leaf_of(&frames, out)),
            Content::Frame(frame) => {
                self.frames.push(frame.finish(out));
                Value::Frame(self.frames.len() - 1)
            }
        };
        if let Some(id) = id {
            self.values.insert(id, value)?;
        }
        self.hand_over(tag, value);
        Ok(())
    }

    fn start_content(&mut self, tag: Tag, start: &BytesStart, out: &mut Builder) -> Content {
        match tag {
            Tag::Table => {
                self.table.is_extra = !out.profile().events.is_empty();
                Content::Nothing
            }
            Tag::Schema => {
                self.table.has_samples = SCHEMAS.contains(&&*attribute(start, "name"));
                Content::Nothing
            }
            Tag::Other => Content::Nothing,
            Tag::Row => Content::Row(Row::default()),
            Tag::Time | Tag::Weight(_) | Tag::ThreadId | Tag::ThreadState | Tag::Path => {
                self.text.clear();
                Content::Text
            }
            Tag::Thread => Content::Thread(ThreadElement {
                title: attribute(start, "fmt"),
                ..ThreadElement::default()
            }),
            Tag::Process => {
                self.processes.push(attribute(start, "fmt"));
                Content::Whole(Value::Process(self.processes.len() - 1))
            }
            Tag::Stack => Content::Frames(Vec::new()),
            Tag::Frame => Content::Frame(FrameElement {
                name: attribute(start, "name"),
                address: address_in(start, "addr"),
                is_marked_inlined: attribute(start, "inlined") == "true",
                ..FrameElement::default()
            }),
            Tag::Binary => {
                self.binaries.push(binary(start, out));
                Content::Whole(Value::Binary(self.binaries.len() - 1))
            }
            Tag::Source => {
                let line = attribute(start, "line").parse().unwrap_or(0);
                Content::Whole(Value::Source(PathId::UNKNOWN, line))
            }
        }
    }

    fn value_of_text(&self, tag: Tag, out: &mut Builder) -> Result<Value> {
        let text = self.text.trim_ascii();
        Ok(match tag {
            Tag::Path => Value::Path(out.path(&unescaped(text))),
            Tag::ThreadState => Value::State(rows::state_named(text)),
            _ => Value::Number(count(text).ok_or_else(|| {
                Error::new("A time, a weight or a thread's id in this row is not a number.")
            })?),
        })
    }

    /// Gives the value of an element to the one around it.
    fn hand_over(&mut self, tag: Tag, value: Value) {
        let Some(outer) = self.open.last_mut() else {
            return;
        };
        match (&mut outer.content, tag, value) {
            (Content::Row(row), Tag::Time, Value::Number(time)) => row.time = Some(time),
            (Content::Row(row), Tag::Weight(unit), Value::Number(weight)) => {
                (row.unit, row.weight) = (Some(unit), weight);
            }
            (Content::Row(row), _, Value::Thread(thread)) => row.thread = Some(thread),
            (Content::Row(row), _, Value::State(state)) => row.state = Some(state),
            (Content::Row(row), _, Value::Stack(leaf)) => row.leaf = leaf,
            (Content::Thread(thread), Tag::ThreadId, Value::Number(id)) => thread.id = Some(id),
            (Content::Thread(thread), _, Value::Process(process)) => {
                thread.process.clone_from(&self.processes[process]);
            }
            (Content::Frames(frames), _, Value::Frame(frame)) => frames.push(self.frames[frame]),
            // Xcode 26 has a `backtrace` within the `tagged-backtrace`.
            (content @ Content::Frames(_), _, Value::Stack(_)) => *content = Content::Whole(value),
            (Content::Frame(frame), _, Value::Binary(binary)) => {
                frame.binary = Some(self.binaries[binary]);
            }
            (Content::Frame(frame), _, Value::Source(file, line)) => {
                (frame.file, frame.line) = (file, line);
            }
            (Content::Whole(Value::Source(file, _)), _, Value::Path(path)) => *file = path,
            _ => {}
        }
    }
}

fn binary(start: &BytesStart, out: &mut Builder) -> Binary {
    let path = match attribute(start, "path") {
        path if path.is_empty() => attribute(start, "name"),
        path => path,
    };
    let uuid = BuildId::from_hex(&attribute(start, "UUID").replace('-', ""));
    let is_in_file = !SHARED_CACHE.iter().any(|folder| path.starts_with(folder));
    let loaded = uuid
        .zip(address_in(start, "load-addr"))
        .filter(|_| is_in_file);
    Binary {
        path: out.path(&path),
        loaded: loaded.map(|(uuid, address)| Loaded {
            object: out.object(Object::file_at(
                &path,
                Some(uuid),
                RecordedPaths {
                    binary: path.clone(),
                    ..RecordedPaths::default()
                },
            )),
            address,
        }),
    }
}
