//! The elements of opreport's XML, gathered without regard to their order.

use crate::common::fields::{SECOND_REPORT, address, count};
use crate::formats::opreport::Counter;
use hashbrown::HashMap;
use profscope_model::profile::{Builder, NameId, PathId, Place};
use profscope_model::{Error, Result, limits};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeMap;

const DEEPEST_NESTING: usize = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Class {
    pub event: usize,
    pub cpu: Option<u64>,
}

#[derive(Clone)]
pub(super) struct Count {
    pub class: Class,
    pub samples: i64,
}

/// Whether a symbol is listed for itself, or as a caller or callee of another. The number is that other symbol's index
/// among the `Itself` symbols.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Itself,
    Caller(usize),
    Callee(usize),
}

pub(super) struct Symbol {
    pub id: u64,
    pub role: Role,
    pub application: PathId,
    pub object: PathId,
    pub thread: Option<u64>,
    pub details: Option<(u64, u64)>,
    pub counts: Vec<Count>,
}

/// What a `count` directly inside an element counts.
#[derive(Clone, Copy, Default)]
enum Counted {
    #[default]
    Nothing,
    Total,
    Symbol(usize),
    Detail((u64, u64)),
}

/// What an element and those around it say about its content.
#[derive(Clone, Copy, Default)]
struct Scope {
    application: PathId,
    object: PathId,
    thread: Option<u64>,
    role: Role,
    owner: Option<usize>,
    detailed_symbol: u64,
    counted: Counted,
    /// The class of the enclosing `count` element, if there is one.
    class: Option<Class>,
}

#[derive(Default)]
pub(super) struct Document {
    pub counters: Vec<Counter>,
    pub symbols: Vec<Symbol>,
    pub names: HashMap<u64, (NameId, Place)>,
    /// By symbol and the detail's number.
    pub details: BTreeMap<(u64, u64), (Place, Vec<Count>)>,
    /// The samples of all events together, as the outermost elements state them.
    pub total: i64,
    classes: HashMap<String, Class>,
    /// The event for each pair of an `eventsetup` and a class's unit mask.
    masked_events: HashMap<(usize, String), usize>,
    owners: usize,
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    // Older versions leave the `&` of a C++ name as it is.
    Some(
        attribute
            .normalized_value(XmlVersion::Explicit1_0)
            .unwrap_or(attribute.value.clone())
            .into(),
    )
}

fn number(tag: &BytesStart, name: &str) -> Option<u64> {
    attribute(tag, name)?.trim().parse().ok()
}

fn required(tag: &BytesStart, name: &str) -> Result<u64> {
    number(tag, name)
        .ok_or_else(|| Error::new(format!("This element lacks a number as its `{name}`.")))
}

fn path(tag: &BytesStart, name: &str, out: &mut Builder) -> PathId {
    out.path(&attribute(tag, name).unwrap_or_default())
}

fn place(tag: &BytesStart, address_name: &str, out: &mut Builder) -> Place {
    Place {
        file: path(tag, "file", out),
        line: number(tag, "line")
            .and_then(|line| line.try_into().ok())
            .unwrap_or(0),
        address: attribute(tag, address_name)
            .and_then(|hex| address(hex.trim_start_matches("0x")))
            .unwrap_or(0),
    }
}

impl Document {
    /// `text` starts with the root element, on line `out.line`.
    pub fn read(text: &str, out: &mut Builder) -> Result<Self> {
        let mut document = Self::default();
        let mut scopes = Vec::<Scope>::new();
        let mut reader = quick_xml::Reader::from_str(text);
        let mut position = 0;
        loop {
            let event = reader.read_event();
            let end = (reader.buffer_position() as usize).clamp(position, text.len());
            let (read, rest) = text.as_bytes()[position..].split_at(end - position);
            let scope = scopes.last().copied().unwrap_or_default();
            let result = match event {
                Ok(Event::Eof) => break,
                Ok(Event::Text(_)) | Err(_) if rest.trim_ascii().is_empty() => break,
                Ok(Event::Start(_)) if scopes.len() >= DEEPEST_NESTING => {
                    Err(Error::new("The XML is nested too deeply."))
                }
                Ok(Event::Start(tag)) => document
                    .element(&tag, scope, out)
                    .map(|scope| scopes.push(scope)),
                Ok(Event::Empty(tag)) => document.element(&tag, scope, out).map(|_scope| ()),
                Ok(Event::Text(content)) => document.text(content.into_inner().trim(), scope),
                Ok(Event::End(_)) if scopes.pop().is_some() && scopes.is_empty() => {
                    skip_epilogue(&String::from_utf8_lossy(rest), out);
                    return Ok(document);
                }
                Ok(_) => Ok(()),
                Err(error) => Err(Error::new(format!("The XML is damaged: {error}."))),
            };
            let line_ends = |bytes| memchr::memchr_iter(b'\n', bytes).count() as u64;
            result.map_err(|error| {
                error.at(out.line + line_ends(&read[..read.len() - read.trim_ascii_start().len()]))
            })?;
            out.check()?;
            out.line += line_ends(read);
            position = end;
        }
        out.warn_incomplete("The XML is cut off. This shows what it holds up to there.");
        document.symbols.pop_if(|symbol| symbol.counts.is_empty());
        Ok(document)
    }

    fn element(&mut self, tag: &BytesStart, outer: Scope, out: &mut Builder) -> Result<Scope> {
        let mut scope = Scope {
            counted: Counted::Nothing,
            class: None,
            ..outer
        };
        let text = |name| attribute(tag, name).unwrap_or_default();
        match tag.name().0 {
            "profile" => out.fact("CPU", &text("processor")),
            "eventsetup" | "timersetup" => {
                let name = attribute(tag, "eventname").unwrap_or("TIMER".into());
                let period = count(&text("setupcount"));
                self.counters.push(Counter {
                    name,
                    mask: hexadecimal(text("unitmask")),
                    period,
                    ..Counter::default()
                });
            }
            "class" => {
                let class = Class {
                    event: self.event(tag)?,
                    cpu: number(tag, "cpu"),
                };
                self.classes.insert(text("name"), class);
            }
            "binary" | "process" if outer.role == Role::Itself => {
                scope.application = path(tag, "name", out);
                scope.object = scope.application;
                scope.counted = Counted::Total;
            }
            "thread" => scope.thread = number(tag, "tid"),
            "module" | "binary" => scope.object = path(tag, "name", out),
            "callers" => scope.role = outer.owner.map_or(outer.role, Role::Caller),
            "callees" => scope.role = outer.owner.map_or(outer.role, Role::Callee),
            "symbol" if outer.role == Role::Itself || text("self") != "true" => {
                let Scope {
                    role,
                    application,
                    object,
                    thread,
                    ..
                } = scope;
                let details = number(tag, "detaillo").zip(number(tag, "detailhi"));
                let id = required(tag, "idref")?;
                scope.counted = Counted::Symbol(self.symbols.len());
                self.symbols.push(Symbol {
                    id,
                    role,
                    application,
                    object,
                    thread,
                    details,
                    counts: Vec::new(),
                });
                if role == Role::Itself {
                    scope.owner = Some(self.owners);
                    self.owners += 1;
                }
            }
            "symboldata" => {
                self.names.insert(
                    required(tag, "id")?,
                    (out.name(&text("name")), place(tag, "startingaddr", out)),
                );
            }
            "symboldetails" => scope.detailed_symbol = required(tag, "id")?,
            "detaildata" => {
                let key = (scope.detailed_symbol, required(tag, "id")?);
                self.details
                    .insert(key, (place(tag, "vmaoffset", out), Vec::new()));
                scope.counted = Counted::Detail(key);
            }
            "count" => {
                (scope.class, scope.counted) = (Some(self.class(&text("class"))?), outer.counted)
            }
            _ => {}
        }
        limits::EVENTS.check(self.counters.len() as u64)?;
        limits::FUNCTIONS.check(self.owners.max(self.names.len()) as u64)?;
        Ok(scope)
    }

    /// A setup that was recorded with several unit masks becomes an event for each.
    fn event(&mut self, class: &BytesStart) -> Result<usize> {
        let setup = usize::try_from(number(class, "event").unwrap_or(0)).unwrap_or(usize::MAX);
        let counter = self.counters.get(setup).cloned();
        let counter =
            counter.ok_or_else(|| Error::new("This class names an event that the setup lacks."))?;
        let Some(mask) = attribute(class, "mask").map(hexadecimal) else {
            return Ok(setup);
        };
        let is_first = !self.masked_events.values().any(|&event| event == setup);
        Ok(*self
            .masked_events
            .entry((setup, mask.clone()))
            .or_insert_with(|| {
                if is_first {
                    self.counters[setup].mask = mask;
                    return setup;
                }
                self.counters.push(Counter { mask, ..counter });
                self.counters.len() - 1
            }))
    }

    fn class(&mut self, name: &str) -> Result<Class> {
        if self.counters.is_empty() {
            self.counters.push(Counter {
                name: "samples".into(),
                ..Counter::default()
            });
        }
        let only = (name.is_empty() || self.classes.is_empty() && self.counters.len() == 1)
            .then(Class::default);
        self.classes
            .get(name)
            .copied()
            .or(only)
            .ok_or_else(|| Error::new("This count is of a class that is not declared."))
    }

    fn text(&mut self, text: &str, scope: Scope) -> Result<()> {
        let Some(class) = scope.class else {
            return Ok(());
        };
        let samples =
            count(text).ok_or_else(|| Error::new("This count is not a number of samples."))?;
        match scope.counted {
            Counted::Nothing => {}
            Counted::Total => self.total = self.total.saturating_add(samples),
            Counted::Symbol(index) => self.symbols[index].counts.push(Count { class, samples }),
            Counted::Detail(key) => self
                .details
                .entry(key)
                .or_default()
                .1
                .push(Count { class, samples }),
        }
        Ok(())
    }
}

/// Formats a unit mask as the text report does, such as `0x01`.
fn hexadecimal(mask: String) -> String {
    count(&mask).map_or(mask, |mask| format!("{mask:#04x}"))
}

fn skip_epilogue(text: &str, out: &mut Builder) {
    for line in text.lines() {
        if line.contains("<profile") {
            out.warn_incomplete(SECOND_REPORT);
        }
        out.skip(line);
        out.line += 1;
    }
}
