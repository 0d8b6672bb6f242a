//! The lines above a table, which say what its columns count.

use super::layout::Layout;
use super::words::Words;
use crate::common::fields::{count, single_spaced};
use profscope_model::profile::{Builder, Event, PartKind, Unit};
use profscope_model::{Result, limits};

const TIMER: &str = "Profiling through timer interrupt";
/// The ways in which a report gives each thread, process or processor a column of its own.
const SEPARATIONS: [Separation; 3] = [
    Separation {
        phrase: "Samples on CPU",
        title_prefix: "cpu:",
        noun: "CPU",
        kind: PartKind::Cpu,
    },
    Separation {
        phrase: "Processes with a thread ID of",
        title_prefix: "tid:",
        noun: "Thread",
        kind: PartKind::NumberedThread,
    },
    Separation {
        phrase: "Processes with a thread group ID of",
        title_prefix: "tgid:",
        noun: "Process",
        kind: PartKind::Process,
    },
];
const LONGEST_STATEMENT: usize = 200;

struct Separation {
    /// Comes before the id in a line above the table.
    phrase: &'static str,
    /// Comes before the id in the title of a summary's column.
    title_prefix: &'static str,
    noun: &'static str,
    kind: PartKind,
}

impl Separation {
    fn part(&self, id: &str) -> ColumnPart {
        ColumnPart {
            kind: self.kind,
            label: format!("{} {id}", self.noun),
        }
    }
}

/// The part that a column of the table becomes.
struct ColumnPart {
    kind: PartKind,
    label: String,
}

#[derive(Clone, Default)]
pub(in crate::formats) struct Counter {
    pub name: String,
    pub description: String,
    pub mask: String,
    /// How many events one sample stands for.
    pub period: Option<i64>,
}

/// Adds an event for each counter, and tells those of one name apart.
pub(in crate::formats) fn add_events(counters: &[Counter], out: &mut Builder) -> Result<()> {
    limits::EVENTS.check(counters.len() as u64)?;
    for (index, counter) in counters.iter().enumerate() {
        let mut name = counter.name.clone();
        if counters
            .iter()
            .any(|other| other.name == counter.name && other.mask != counter.mask)
        {
            name = format!("{name}:{}", counter.mask);
        }
        while out.profile().events.iter().any(|event| event.name == name) {
            name = format!("{name} {}", index + 1);
        }
        out.event(Event::new(&name, &counter.description, Unit::Samples));
        if let Some(period) = counter.period {
            out.fact("Event", &format!("{name}, one sample for every {period}"));
        }
    }
    Ok(())
}

#[derive(Default)]
pub(super) struct Preamble {
    cpu: Option<String>,
    counters: Vec<Counter>,
    parts: Vec<ColumnPart>,
}

impl Preamble {
    pub fn may_start(mut words: Words) -> bool {
        match words.peek() {
            "CPU:" => true,
            "Counted" => words.eat("Counted") && words.take(Some).is_some() && words.eat("events"),
            _ => words.eat(TIMER) || SEPARATIONS.iter().any(|known| words.eat(known.phrase)),
        }
    }

    pub fn has_events(&self) -> bool {
        !self.counters.is_empty()
    }

    /// Takes one statement, if one starts here.
    pub fn take(&mut self, words: &mut Words) -> bool {
        let mut ahead = *words;
        let found = self.statement(&mut ahead).is_some();
        if found {
            *words = ahead;
        }
        found
    }

    fn statement(&mut self, words: &mut Words) -> Option<()> {
        if words.eat("CPU:") {
            *self = Self {
                cpu: Some(take_cpu(words)?),
                ..Self::default()
            };
        } else if words.eat("Counted") {
            self.counters.push(take_counter(words)?);
        } else if words.eat(TIMER) {
            self.counters.push(Counter {
                name: "TIMER".into(),
                description: "Timer interrupts".into(),
                ..Counter::default()
            });
        } else {
            let separation = SEPARATIONS.iter().find(|known| words.eat(known.phrase))?;
            let id = words.take(|word| (count(word).is_some() || word == "all").then_some(word))?;
            self.parts.push(separation.part(id));
        }
        Some(())
    }

    pub fn check_size(&self) -> Result<()> {
        limits::EVENTS.check(self.counters.len() as u64)?;
        limits::PARTS.check(self.parts.len() as u64)
    }

    /// Adds the events or parts, and tells whether the columns are parts. `titles` are those of a summary's columns.
    pub fn describe(mut self, groups: usize, titles: &[String], out: &mut Builder) -> Result<bool> {
        out.fact("CPU", self.cpu.as_deref().unwrap_or(""));
        let part_of = |title: &String| {
            SEPARATIONS
                .iter()
                .find_map(|known| Some(known.part(title.strip_prefix(known.title_prefix)?)))
        };
        if self.parts.is_empty() {
            self.parts = titles.iter().filter_map(part_of).collect();
        }
        let are_parts = self.parts.len() == groups && self.counters.len() <= 1;
        let events = if are_parts { 1 } else { groups };
        limits::EVENTS.check(events as u64)?;
        if self.counters.len() != events {
            if events > 1 && titles.len() != events {
                out.warn_file("The report does not say what each column counts, so the columns are kept apart.");
            }
            let titled =
                |column: usize| titles.get(column).filter(|_| !are_parts)?.split(':').next();
            let counter = |column| Counter {
                name: titled(column).unwrap_or("samples").into(),
                ..Counter::default()
            };
            self.counters = (0..events).map(counter).collect();
        }
        add_events(&self.counters, out)?;
        if are_parts {
            for part in self.parts {
                out.start_part(part.kind, part.label);
            }
        }
        out.check().map(|()| are_parts)
    }
}

fn take_cpu(words: &mut Words) -> Option<String> {
    let first = *words;
    for _ in 0..LONGEST_STATEMENT {
        let is_wrapped = ["speed", "MHz", "(estimated)"].contains(&words.peek())
            || first.until(*words).ends_with("speed");
        if words.starts_line() && !is_wrapped
            || Preamble::may_start(*words)
            || Layout::may_start(*words)
        {
            return Some(single_spaced(first.until(*words)));
        }
        words.pass();
    }
    None
}

/// `EVENT events (text) with a unit mask of 0x00 (text) count N`, where the texts can hold anything.
fn take_counter(words: &mut Words) -> Option<Counter> {
    let mut counter = Counter {
        name: words.take(Some)?.into(),
        ..Counter::default()
    };
    words.eat("events").then_some(())?;
    let first = *words;
    let mut description = None;
    for _ in 0..LONGEST_STATEMENT {
        let text = first.until(*words);
        let mut ahead = *words;
        if ahead.eat("with a unit mask of") {
            description = Some(text);
            counter.mask = ahead.peek().into();
        } else if (text.is_empty()
            || text.ends_with(')')
            || description.is_some() && text.ends_with(&counter.mask))
            && ahead.eat("count")
        {
            counter.period = ahead.take(count);
        }
        // Someone may have shortened the line.
        if counter.period.is_some()
            || words.at_end()
            || Preamble::may_start(*words)
            || Layout::may_start(*words)
        {
            let text = description.unwrap_or(text);
            counter.description = single_spaced(
                text.strip_prefix('(')
                    .and_then(|text| text.strip_suffix(')'))
                    .unwrap_or(""),
            );
            *words = if counter.period.is_some() {
                ahead
            } else {
                *words
            };
            return Some(counter);
        }
        words.pass();
    }
    None
}
