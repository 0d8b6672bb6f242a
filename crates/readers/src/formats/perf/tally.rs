//! Turns the samples of `perf script` into events, threads and stacks.

use super::events;
use super::frames::{FrameLine, Home};
use super::samples::SampleLine;
use hashbrown::HashMap;
use profscope_model::profile::*;

/// Frame lines repeat, so each is parsed once. Their cache starts afresh at this size.
const CACHE_BYTES: usize = 16 << 20;
const CACHE_ENTRY_BYTES: usize = 64;
/// A recording of a whole system can see any number of short processes. Later ones share a part, which bounds memory.
const MOST_THREADS: usize = 100_000;
/// Samples without an object are worth a warning if they are more than one in this many.
const NOTABLE_SHARE: u64 = 100;

/// One frame of a sample.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step {
    symbol: u32,
    address: u64,
    /// `None` if the line names no object.
    pub object: Option<PathId>,
    pub inlined: bool,
    pub file: PathId,
    pub line: u32,
}

/// The fields of a sample's first line, in buffers that are used again.
#[derive(Default)]
pub(super) struct Sample {
    thread: Vec<u8>,
    event: Vec<u8>,
    period: Option<i64>,
    /// Innermost first.
    pub steps: Vec<Step>,
}

impl Sample {
    pub fn start(&mut self, line: &SampleLine) {
        self.thread.clear();
        for piece in [line.command, b" ", line.thread] {
            self.thread.extend_from_slice(piece);
        }
        line.event.clone_into(&mut self.event);
        self.period = line.period;
        self.steps.clear();
    }
}

/// It becomes a function only once a sample that holds it is counted.
struct Symbol {
    name: NameId,
    object: PathId,
    function: Option<FunctionId>,
}

/// Adds samples to the builder, through caches of the frames, threads and events that it has seen.
#[derive(Default)]
pub(super) struct Tally {
    cache: HashMap<Box<[u8]>, Step>,
    cached_bytes: usize,
    symbols: Vec<Symbol>,
    symbol_index: HashMap<(NameId, PathId), u32>,
    threads: HashMap<Vec<u8>, usize>,
    events: HashMap<Vec<u8>, usize>,
    costs: Vec<i64>,
    /// The stack before, outermost first: the next one mostly starts alike.
    previous: Vec<(Frame, FrameId)>,
    samples: u64,
    /// Those in an inlined function with no real frame at its address, whose object the text does not tell.
    samples_without_object: u64,
}

impl Tally {
    pub fn step(&mut self, line: &[u8], out: &mut Builder) -> Option<Step> {
        self.cache
            .get(line)
            .copied()
            .or_else(|| self.new_step(line, out))
    }

    fn new_step(&mut self, line: &[u8], out: &mut Builder) -> Option<Step> {
        // In a text that is indented with tabs, a thread such as `dd` starts its sample's line like an address.
        if line.starts_with(b"\t") && SampleLine::timed(line).is_some() {
            return None;
        }
        let FrameLine {
            address,
            symbol,
            home,
            ..
        } = FrameLine::parse(line)?;
        let name = match symbol {
            [] => out.name(&format!("{address:#x}")),
            _ => out.name(&String::from_utf8_lossy(symbol)),
        };
        let object = match home {
            Home::Object(b"[unknown]" | b"unknown") => Some(PathId::UNKNOWN),
            Home::Object(object) => Some(out.path(&String::from_utf8_lossy(object))),
            Home::Inlined | Home::Unstated => None,
        };
        let symbol = self.symbol(name, object.unwrap_or_default());
        let step = Step {
            symbol,
            address,
            object,
            inlined: home == Home::Inlined,
            file: PathId::UNKNOWN,
            line: 0,
        };
        self.cached_bytes += line.len() + CACHE_ENTRY_BYTES;
        if self.cached_bytes > CACHE_BYTES {
            self.cache.clear();
            self.cached_bytes = 0;
        }
        self.cache.insert(line.into(), step);
        Some(step)
    }

    fn symbol(&mut self, name: NameId, object: PathId) -> u32 {
        *self.symbol_index.entry((name, object)).or_insert_with(|| {
            self.symbols.push(Symbol {
                name,
                object,
                function: None,
            });
            self.symbols.len() as u32 - 1
        })
    }

    fn function(&mut self, symbol: u32, out: &mut Builder) -> FunctionId {
        let Symbol {
            name,
            object,
            function,
        } = &mut self.symbols[symbol as usize];
        *function.get_or_insert_with(|| {
            out.function(Function {
                name: *name,
                object: *object,
                ..Function::default()
            })
        })
    }

    pub fn count(&mut self, sample: &Sample, out: &mut Builder) {
        self.samples += 1;
        self.enter_thread(&sample.thread, out);
        if out.profile().events.is_empty() {
            out.event(Event::new("samples", "Samples", Unit::Samples));
        }
        self.costs.clear();
        self.costs.push(1);
        if !sample.event.is_empty() || sample.period.is_some() {
            let event = *self
                .events
                .entry_ref(&sample.event[..])
                .or_insert_with(|| out.event(events::describe(&sample.event, sample.period)));
            out.add_samples(event, 1);
            self.costs.resize(event + 1, 0);
            self.costs[event] = sample.period.unwrap_or(1);
        }
        let leaf = self.stack(&sample.steps, out).unwrap_or_else(|| {
            let unknown = out.function_named("[unknown]", "", "");
            out.frame_of(None, unknown)
        });
        out.add_stack(leaf, &self.costs);
    }

    fn enter_thread(&mut self, thread: &[u8], out: &mut Builder) {
        if let Some(&part) = self.threads.get(thread) {
            out.resume_part(part);
        } else if self.threads.len() < MOST_THREADS {
            self.threads.insert(
                thread.into(),
                out.start_part(
                    PartKind::NamedThread,
                    String::from_utf8_lossy(thread.trim_ascii()).into(),
                ),
            );
        } else if out.profile().parts.len() == MOST_THREADS {
            out.start_part(PartKind::NamedThread, "All later threads".into());
        } else {
            out.resume_part(MOST_THREADS);
        }
    }

    /// Nearly every recording with DWARF has a few such samples, which are not worth a warning.
    pub fn lacks_many_objects(&self) -> bool {
        self.samples_without_object * NOTABLE_SHARE > self.samples
    }

    /// Whether a stack that was counted starts in the function of this step.
    pub fn is_known_root(&self, step: &Step, out: &Builder) -> bool {
        let name = self.symbols[step.symbol as usize].name;
        out.profile().frames.iter().any(|frame| {
            frame.parent.is_none() && out.profile().function(frame.function).name == name
        })
    }

    fn stack(&mut self, steps: &[Step], out: &mut Builder) -> Option<FrameId> {
        let mut parent = None;
        let mut host = None::<&Step>;
        for (depth, step) in steps.iter().rev().enumerate() {
            // An inlined frame names no object: it lies in that of the real frame at its address.
            let symbol = match host.filter(|host| step.inlined && host.address == step.address) {
                Some(host) => self.symbol(
                    self.symbols[step.symbol as usize].name,
                    host.object.unwrap_or_default(),
                ),
                None => step.symbol,
            };
            if !step.inlined {
                host = Some(step);
            }
            let frame = Frame {
                parent,
                function: self.function(symbol, out),
                file: step.file,
                line: step.line,
            };
            if self
                .previous
                .get(depth)
                .is_none_or(|known| known.0 != frame)
            {
                self.previous.truncate(depth);
                self.previous.push((frame, out.frame(frame)));
            }
            parent = Some(self.previous[depth].1);
        }
        if let Some(leaf) = steps.first().filter(|leaf| leaf.inlined) {
            self.samples_without_object +=
                u64::from(host.is_none_or(|host| host.address != leaf.address));
        }
        parent
    }
}
