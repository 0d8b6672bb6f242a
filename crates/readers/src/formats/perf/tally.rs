//! Turns the samples of `perf script` or `perf.data` into events, threads and stacks.
//!
//! A sample with an empty call chain counts for `[unknown]`. In a text that was printed without `sym`, functions are
//! named by their addresses.

use super::clock::{Clock, Stamp};
use super::events;
use super::frames::{FrameLine, Home};
use super::printed;
use super::samples::SampleLine;
use super::switches::{Switch, Switches};
use super::target::Target;
use super::threads::{Runner, Threads};
use hashbrown::HashMap;
use profscope_model::names::inlined_java_methods;
use profscope_model::profile::{self, *};
use std::borrow::Cow;

/// Frame lines repeat, so each is parsed once. Their cache starts afresh at this size.
const CACHE_BYTES: usize = 16 << 20;
const CACHE_ENTRY_BYTES: usize = 64;
/// Samples without an object are worth a warning if they are more than one in this many.
const NOTABLE_SHARE: u64 = 100;

const HOW_TO_RECORD_WAITS: &str = "To see what threads wait for, record with \
    `perf record -g --switch-events -e cpu-clock -e context-switches/period=1/`.";

/// What perf calls all the code of an object that has no symbol.
pub(super) const UNKNOWN_NAME: &str = "[unknown]";

/// One frame of a sample.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Step {
    symbol: u32,
    /// The address as printed on the line.
    pub address: u64,
    /// `None` if the line names no object.
    pub object: Option<PathId>,
    /// The line is marked `(inlined)` in place of an object, so the object must be taken from the host frame.
    pub inlined: bool,
    pub file: PathId,
    pub line: u32,
    pub code: FrameCode,
    pub role_of_caller: Role,
}

/// The fields of a sample's first line, in buffers that are used again.
#[derive(Default)]
pub(super) struct Sample {
    pub runner: Runner,
    pub time: Option<Stamp>,
    pub event: Vec<u8>,
    pub period: Option<i64>,
    /// Innermost first.
    pub steps: Vec<Step>,
}

impl Sample {
    pub fn start(&mut self, line: &SampleLine) {
        self.runner.read(line);
        self.time = Stamp::parse(line.time);
        line.event.clone_into(&mut self.event);
        self.period = line.period;
        self.steps.clear();
    }
}

/// A name within an object. It becomes a function only once a sample that holds it is counted.
struct Symbol {
    name: NameId,
    object: PathId,
    function: Option<FunctionId>,
}

/// What the samples of one of perf's events add to.
#[derive(Clone, Copy)]
struct SampledEvent {
    /// The event that gets the periods. The first event of the profile counts all samples.
    event: Option<usize>,
    kind: SampleKindId,
    is_switch: bool,
}

impl SampledEvent {
    fn new(event: Option<usize>, out: &mut Builder) -> Self {
        let of_period = event.map(|event| Contribution::new(event, Basis::Weight));
        let contributions = [Some(Contribution::new(0, Basis::Count)), of_period];
        Self {
            event,
            kind: out.add_sample_kind(SampleKind {
                contributions: contributions.into_iter().flatten().collect(),
                ..SampleKind::default()
            }),
            is_switch: event.is_some_and(|event| events::is_switch(&out.profile().events[event])),
        }
    }
}

/// Adds samples to the builder, through caches of the frames, threads and events that it has seen.
#[derive(Default)]
pub(super) struct Tally {
    cache: HashMap<Box<[u8]>, Step>,
    cached_bytes: usize,
    symbols: Vec<Symbol>,
    symbol_index: HashMap<(NameId, PathId), u32>,
    /// For a symbol that stands for several inlined Java methods, the symbols of those methods, innermost first.
    inlined_methods: HashMap<u32, Vec<u32>>,
    threads: Threads,
    switches: Switches,
    clock: Clock,
    lacks_times: bool,
    /// Thread 0 was sampled, which only a recording of the whole system does.
    has_idle_cpu: bool,
    /// By the name that the line gives the event.
    events: HashMap<Vec<u8>, SampledEvent>,
    /// For lines with neither an event nor a period.
    unnamed_event: Option<SampledEvent>,
    costs: Vec<i64>,
    /// The previous sample's stack, outermost first. The next stack mostly starts with the same frames.
    previous: Vec<(Frame, FrameId)>,
    samples: u64,
    /// Samples in an inlined function with no real frame at its address, so that the text does not give their object.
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
        let frame = FrameLine::parse(line)?;
        let name = match frame.symbol {
            [] => format!("{:#x}", frame.address).into(),
            symbol => String::from_utf8_lossy(symbol),
        };
        let path = match frame.home {
            Home::Object(b"[unknown]" | b"unknown") => Some("".into()),
            Home::Object(object) => Some(String::from_utf8_lossy(object)),
            Home::Inlined | Home::Unstated => None,
        };
        let (name_id, object) = (out.name(&name), path.as_ref().map(|path| out.path(path)));
        let symbol = self.symbol(name_id, object.unwrap_or_default());
        self.note_inlined_methods(symbol, out);
        let step = Step {
            symbol,
            address: frame.address,
            object,
            inlined: frame.home == Home::Inlined,
            code: printed::usual_code(&frame, &name, &path.unwrap_or_default(), out),
            role_of_caller: printed::role_of_caller(frame.address, &name),
            ..Step::default()
        };
        self.cached_bytes += line.len() + CACHE_ENTRY_BYTES;
        if self.cached_bytes > CACHE_BYTES {
            self.cache.clear();
            self.cached_bytes = 0;
        }
        self.cache.insert(line.into(), step);
        Some(step)
    }

    /// Makes the step for a frame of a `perf.data`. `name` is a placeholder, except for code that the kernel compiled.
    pub fn recorded_step(
        &mut self,
        name: &str,
        object: &str,
        code: FrameCode,
        out: &mut Builder,
    ) -> Step {
        let object = out.path(object);
        Step {
            symbol: self.symbol(out.name(name), object),
            object: Some(object),
            code,
            ..Step::default()
        }
    }

    pub fn name_of(&self, step: &Step) -> NameId {
        self.symbols[step.symbol as usize].name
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

    /// A symbol of perf-map-agent's may stand for a Java method and those that were inlined into it.
    fn note_inlined_methods(&mut self, symbol: u32, out: &mut Builder) {
        let Symbol { name, object, .. } = self.symbols[symbol as usize];
        let methods = inlined_java_methods(out.profile().names.get(name.0));
        if let Some(methods) = methods.map(|methods| methods.map(String::from).collect::<Vec<_>>())
        {
            let symbols = methods
                .iter()
                .map(|method| self.symbol(out.name(method), object));
            let symbols = symbols.collect();
            self.inlined_methods.insert(symbol, symbols);
        }
    }

    fn with_inlined_methods<'s>(&self, steps: &'s [Step]) -> Cow<'s, [Step]> {
        if self.inlined_methods.is_empty() {
            return steps.into();
        }
        let mut all = Vec::new();
        for &step in steps {
            match self.inlined_methods.get(&step.symbol) {
                Some(methods) => all.extend(methods.iter().map(|&symbol| Step { symbol, ..step })),
                None => all.push(step),
            }
        }
        all.into()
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
        self.has_idle_cpu |= sample.runner.is_idle_cpu();
        let destination = self.threads.enter(&sample.runner, out);
        let sampled = self.event(sample, out);
        let weight = sample.period.unwrap_or(1);
        self.costs.clear();
        self.costs.push(1);
        if let Some(event) = sampled.event {
            out.add_samples(event, 1);
            self.costs.resize(event + 1, 0);
            self.costs[event] = weight;
        }
        let steps = self.with_inlined_methods(&sample.steps);
        let leaf = self.stack(&steps, out).unwrap_or_else(|| {
            let unknown = out.function_named(UNKNOWN_NAME, "", "");
            out.frame_of(None, unknown)
        });
        out.add_stack(leaf, &self.costs);
        let Some(stamp) = sample.time else {
            if !std::mem::replace(&mut self.lacks_times, true) {
                out.give_up_time();
            }
            return;
        };
        let timed = profile::Sample {
            time: self.clock.note(stamp),
            leaf: Some(leaf),
            kind: sampled.kind,
            count: 1,
            weight,
        };
        out.add_sample(destination.track, timed);
        if let Some(thread) = destination.thread {
            self.switches.note_sample(thread, leaf, sampled.is_switch);
        }
    }

    fn event(&mut self, sample: &Sample, out: &mut Builder) -> SampledEvent {
        if out.profile().events.is_empty() {
            out.event(Event::new("samples", "Samples", Unit::Samples));
        }
        if sample.event.is_empty() && sample.period.is_none() {
            return *self
                .unnamed_event
                .get_or_insert_with(|| SampledEvent::new(None, out));
        }
        *self.events.entry_ref(&sample.event[..]).or_insert_with(|| {
            let event = out.event(super::describe_event(&sample.event, sample.period));
            SampledEvent::new(Some(event), out)
        })
    }

    pub fn switch(
        &mut self,
        runner: &Runner,
        time: Option<i64>,
        switch: Switch,
        out: &mut Builder,
    ) {
        // Thread 0 is what an idle CPU runs, on all of them at once.
        let (Some(time), Some(1..)) = (time, runner.id()) else {
            return;
        };
        match self.threads.number_of(runner) {
            Some(thread) => self.switches.switch(thread, switch, time, out),
            None => out.warn_file("The waits of threads after the first 100,000 are left out."),
        }
    }

    /// Completes the events and the threads. `first_event` is the one that the header names first.
    pub fn finish(&mut self, first_event: Option<&str>, out: &mut Builder) {
        self.clock.finish(out);
        let has_waits = self.switches.has_waits() && self.samples > 0 && !self.clock.is_erratic();
        events::conclude(
            first_event,
            |event| has_waits && events::is_switch(event),
            out,
        );
        if has_waits {
            self.switches.finish(&mut self.threads, out);
        }
        self.threads.finish(out);
        self.describe_recording(has_waits, out);
    }

    /// Says which samples show that a thread ran, and what the recording tells of the rest of the time.
    fn describe_recording(&self, has_waits: bool, out: &mut Builder) {
        let clock_of =
            |event: usize, out: &Builder| events::clock_of(&out.profile().events[event].name);
        let mut candidates = out
            .profile()
            .preferred_event
            .into_iter()
            .chain(0..out.profile().events.len());
        let clock = candidates.find_map(|event| clock_of(event, out));
        let Target::Program(coverage) =
            Target::of_command(out.profile().command().unwrap_or_default())
        else {
            return;
        };
        if clock.is_none() || self.has_idle_cpu || self.clock.has_sums() {
            return;
        }
        for sampled in self.events.values() {
            if sampled.event.and_then(|event| clock_of(event, out)) == clock {
                out.set_sample_state(sampled.kind, State::Running);
            }
        }
        if !self.switches.has_stacks() {
            out.tell_how_to_record_waits(HOW_TO_RECORD_WAITS);
        }
        out.describe_recording(
            coverage,
            if has_waits {
                WaitRecord::Every
            } else {
                WaitRecord::Absent
            },
        );
    }

    /// Nearly every recording with DWARF has a few such samples, which are not worth a warning.
    pub fn lacks_many_objects(&self) -> bool {
        self.samples_without_object * NOTABLE_SHARE > self.samples
    }

    /// Whether a stack that was counted starts in the function of this step.
    pub fn is_known_root(&self, step: &Step, out: &Builder) -> bool {
        let name = self.name_of(step);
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
                Some(host) => self.symbol(self.name_of(step), host.object.unwrap_or_default()),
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
                code: step.code,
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
