//! `key: value` lines, which say what was measured and divide a file into parts.

mod parts;

use super::body::{Body, Columns};
use super::events::{self, Producer};
use super::{Callgrind, plain};
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Capabilities, Evidence, Fact, FactKey, Formula};
use profscope_model::{Error, Result, limits};

#[derive(Default)]
pub(super) struct Header {
    /// Body lines have come since the last header, and no total has closed them.
    pub in_body: bool,
    pub is_cut: bool,
    /// A total that the file states has shown how much cost is missing.
    pub has_stated_loss: bool,
    /// The last part ended without a total, which its producer may never write.
    pub may_be_cut_unseen: bool,
    /// The current part has begun, so the next header line starts another.
    has_part: bool,
    labels: Labels,
    /// The total that closes the current part, once it has been read.
    total: Option<StatedTotal>,
    has_summary: bool,
    /// By column: the `summary:` above a part's body, which is all that tells the total of a part that is cut off.
    announced_total: Vec<i64>,
    /// A part's header has begun, and its body is still to come.
    awaits_body: bool,
    has_command: bool,
    /// The file has a line that Cachegrind never writes.
    pub has_callgrind_keys: bool,
    /// By event: what the builder's part held before the current part began.
    carried: Vec<i64>,
    /// The number of a line that fitted no shape. It gets a warning only if the body goes on after it.
    stray_line: Option<u64>,
    long_names: HashMap<String, String>,
}

/// A `totals:` line, or the `summary:` line that ends a Cachegrind file.
struct StatedTotal {
    line: u64,
    /// By column.
    costs: Vec<i64>,
}

/// What the header has said of the part to come.
#[derive(Default)]
struct Labels {
    thread: Option<String>,
    dump: Option<String>,
    trigger: Option<String>,
}

impl Header {
    pub fn is_closed(&self) -> bool {
        self.total.is_some()
    }

    pub fn note_stray_line(&mut self, out: &Builder) {
        if self.in_body {
            self.stray_line.get_or_insert(out.line);
        }
    }

    /// Whether a body is being read, and no stray line is waiting for its warning.
    pub fn is_in_clean_body(&self) -> bool {
        self.in_body && self.stray_line.is_none()
    }

    pub fn confirm_body(&mut self, out: &mut Builder) {
        if let Some(line) = self.stray_line.take() {
            out.warn_incomplete_at(
                line,
                "This line is within the profile but fits no part of its format, so it was skipped.",
            );
        }
    }

    /// Cachegrind does not name itself. Its header is a command and events that start with `Ir`, and it has no calls.
    fn is_from_cachegrind(&self, body: &Body, out: &Builder) -> bool {
        let starts_with_instructions = out
            .profile()
            .events
            .first()
            .is_some_and(|event| event.name == "Ir");
        self.has_command
            && !self.has_callgrind_keys
            && starts_with_instructions
            && !body.saw_call_count
    }

    pub fn conclude(&self, body: &Body, out: &mut Builder) {
        if self.is_from_cachegrind(body, out) {
            out.keyed_fact(FactKey::Creator, Fact::CACHEGRIND);
        }
        let ends_in_header =
            self.awaits_body && matches!(body.producer, Producer::Callgrind | Producer::Xdebug);
        if self.is_cut || ends_in_header {
            out.warn_incomplete("The file is cut off. This shows what it holds up to there.");
        }
        self.apply_long_names(out);
        let events = &out.profile().events;
        // gperftools puts the number of samples where the number of calls belongs.
        let counts_samples =
            body.producer == Producer::Unknown && events.iter().all(|event| event.name == "Hits");
        if let Some(time) = events.iter().position(|event| event.name == "microseconds") {
            out.prefer_event(time);
        }
        out.set_capabilities(Capabilities {
            has_cut_stacks: out.profile().capabilities.has_cut_stacks,
            evidence: if body.producer == Producer::Xtree {
                Evidence::Stacks
            } else {
                Evidence::Edges
            },
            counts_calls: body.saw_call_count && !counts_samples,
            states_program: body.producer.is_callgrind(),
            context_suffixes: body.producer.is_callgrind(),
            ..Capabilities::default()
        });
    }

    /// An `event:` line may come before or after the `events:` line, so its long name is used only at the end.
    fn apply_long_names(&self, out: &mut Builder) {
        for event in 0..out.profile().events.len() {
            let Some(long_name) = self.long_names.get(&out.profile().events[event].name) else {
                continue;
            };
            if let Some(unit) = events::unit_of_long_name(long_name) {
                out.set_unit(event, unit);
            }
            if out.profile().events[event].long_name.is_empty() {
                out.set_long_name(event, events::without_bare_unit(long_name));
            }
        }
    }
}

impl Callgrind {
    pub(super) fn header_item(
        &mut self,
        key: &str,
        value: &str,
        out: &mut Builder,
    ) -> Result<bool> {
        if [
            "version",
            "creator",
            "part",
            "pid",
            "thread",
            "positions",
            "events",
        ]
        .contains(&key)
        {
            self.end_part(out);
            self.header.awaits_body = true;
            self.header.has_callgrind_keys |= key != "events";
        }
        match key {
            "version" => {}
            "creator" => {
                let earlier = std::mem::replace(&mut self.body.producer, Producer::of(value));
                if !out.profile().parts.is_empty()
                    && (earlier == Producer::Xtree) != (self.body.producer == Producer::Xtree)
                {
                    return Err(Error::new(
                        "This file joins a memory report and a call graph. Open each by itself.",
                    ));
                }
                out.keyed_fact(FactKey::Creator, value);
            }
            "cmd" => {
                self.header.has_command = true;
                out.keyed_fact(FactKey::Command, value);
            }
            "pid" => out.private_fact("Process", value),
            "part" => self.header.labels.dump = Some(value.into()),
            "thread" => self.header.labels.thread = Some(value.into()),
            "desc" => self.description(value, out),
            "positions" => self.body.columns = columns(value)?,
            "events" => self.events(value, out)?,
            "event" => self.event(value, out)?,
            "summary" | "totals" | "total" if !self.body.costs.is_empty() => {
                self.total(key, value, out)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn description(&mut self, value: &str, out: &mut Builder) {
        match value
            .split_once(':')
            .map(|(label, text)| (label.trim(), text.trim()))
        {
            Some(("Trigger", trigger)) => self.header.labels.trigger = Some(trigger.into()),
            Some(("Timerange", _)) => {}
            Some((_, remark)) if out.take_remark_of_export(remark) => {}
            Some((label @ ("I1 cache" | "D1 cache" | "LL cache" | "L2 cache"), text)) => {
                out.fact(
                    label,
                    &text.split_whitespace().collect::<Vec<_>>().join(" "),
                );
            }
            _ => out.private_fact("Description", value),
        }
    }

    fn events(&mut self, value: &str, out: &mut Builder) -> Result<()> {
        let names: Vec<_> = value.split_ascii_whitespace().collect();
        limits::EVENTS.check(names.len() as u64)?;
        if names.is_empty() || (1..names.len()).any(|index| names[..index].contains(&names[index]))
        {
            return Err(Error::new(
                "The `events:` line must name one or more events, each once.",
            ));
        }
        let events = names
            .iter()
            .map(|name| out.event(events::describe(name, self.body.producer)))
            .collect();
        self.body.set_events(events, out.profile().events.len());
        Ok(())
    }

    /// `event: NAME [= formula] [: long name]`
    fn event(&mut self, value: &str, out: &mut Builder) -> Result<()> {
        let (definition, long_name) = value
            .split_once(':')
            .map_or((value, ""), |(left, right)| (left, right.trim()));
        match definition.split_once('=') {
            None => {
                let earlier = self
                    .header
                    .long_names
                    .insert(definition.trim().into(), long_name.into());
                let unit = events::unit_of_long_name(long_name);
                if earlier.is_some_and(|earlier| events::unit_of_long_name(&earlier) != unit) {
                    return Err(Error::new(
                        "This file joins runs that measure an event in different units. Open each by itself.",
                    ));
                }
            }
            Some((name, formula)) => match events::terms(formula) {
                Some(terms) => {
                    out.redefine_formula(Formula {
                        name: name.trim().into(),
                        long_name: long_name.into(),
                        terms,
                    });
                }
                None => out
                    .warn("This event's formula is not a sum of events, so the event is left out."),
            },
        }
        limits::EVENTS.check(
            self.header
                .long_names
                .len()
                .max(out.profile().formulas.len()) as u64,
        )
    }

    /// `totals:` closes a part and is exact. `summary:` is only a note, except where it ends a Cachegrind file.
    fn total(&mut self, key: &str, value: &str, out: &mut Builder) {
        let is_cachegrind = self.body.producer == Producer::Unknown
            && self.header.in_body
            && out.profile().events[self.body.event_of_column(0)].name == "Ir";
        self.header.has_summary |= key == "summary";
        self.header.has_callgrind_keys |= key == "summary" && !self.header.has_part;
        let costs = value
            .split_ascii_whitespace()
            .map_while(plain::cost)
            .collect();
        if key != "summary" || is_cachegrind {
            self.begin_body(out);
            self.header.in_body = false;
            self.header.total = Some(StatedTotal {
                line: out.line,
                costs,
            });
        } else if !self.header.has_part {
            self.header.announced_total = costs;
        }
    }
}

fn columns(value: &str) -> Result<Columns> {
    let mut names = value.split_ascii_whitespace().peekable();
    let [address, block, line] =
        ["instr", "bb", "line"].map(|name| names.next_if_eq(&name).is_some());
    if names.next().is_some() || !(address || block || line) {
        return Err(Error::new(
            "`positions:` must name one or more of instr, bb and line, in that order.",
        ));
    }
    Ok(Columns {
        address,
        block,
        line,
    })
}
