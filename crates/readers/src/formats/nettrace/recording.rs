//! What a trace says, kept by thread until its end brings the names. Events are in order only within one thread.

use super::cursor::Cursor;
use super::events::{self, Event};
use super::losses::Losses;
use super::methods::Methods;
use super::runtime::{self, Code, EventType};
use super::samples::Samples;
use super::stacks::{AddressTree, Stack};
use super::stream::{BlockKind, Header};
use hashbrown::HashMap;
use profscope_model::profile::{Coverage, Reading, TimeRange};
use profscope_model::{Result, limits};

pub(super) struct Allocation {
    pub time: i64,
    pub stack: Stack,
    pub bytes: i64,
}

/// A wait for a lock.
pub(super) struct Contention {
    pub range: TimeRange,
    pub stack: Stack,
    pub holder: Option<u64>,
}

pub(super) struct Collection {
    pub time: i64,
    pub generation: u32,
}

#[derive(Default)]
pub(super) struct ThreadRecord {
    pub samples: Samples,
    pub allocations: Vec<Allocation>,
    pub contentions: Vec<Contention>,
    /// The times for which this thread stopped all others, to collect garbage.
    pub pauses: Vec<TimeRange>,
    /// At the end of the trace, this is a wait that is still going on, as in a deadlock.
    pub open_contention: Option<Contention>,
    start_of_pause: Option<i64>,
}

pub(super) struct Recording {
    pub header: Header,
    types: HashMap<u32, EventType>,
    pub stacks: AddressTree,
    pub methods: Methods,
    pub losses: Losses,
    /// By id.
    pub threads: HashMap<u64, ThreadRecord>,
    pub collections: Vec<Collection>,
    pub heap_sizes: Vec<Reading>,
    pub command: Option<String>,
    pub coverage: Coverage,
    /// From the first event of the running program to its last.
    pub span: Option<TimeRange>,
    pub first_sample_time: Option<i64>,
    round_of_samples: u64,
    event_count: u64,
}

impl Recording {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            types: HashMap::new(),
            stacks: AddressTree::default(),
            methods: Methods::default(),
            losses: Losses::default(),
            threads: HashMap::new(),
            collections: Vec::new(),
            heap_sizes: Vec::new(),
            command: None,
            coverage: Coverage::Unknown,
            span: None,
            first_sample_time: None,
            round_of_samples: 0,
            event_count: 0,
        }
    }

    pub fn check_limits(&self) -> Result<()> {
        limits::TRACE_EVENTS.check(self.event_count)?;
        limits::FRAMES.check(self.stacks.node_count() as u64)?;
        limits::FUNCTIONS.check(self.methods.count() as u64)?;
        limits::PARTS.check(self.threads.len() as u64)
    }

    /// Lets the waits that are still going on last until the end. If events were dropped, they may have ended unseen.
    pub fn settle_open_contentions(&mut self) {
        let end = self.span.unwrap_or_default().to;
        for thread in self.threads.values_mut() {
            thread.open_contention.take_if(|_| self.losses.count > 0);
            if let Some(open) = &mut thread.open_contention {
                open.range.to = end;
            }
        }
    }

    /// The runtime names the holder at the start of a wait. If another wait ends meanwhile, the lock may have changed hands,
    /// and that thread is no longer the one that keeps the waiter waiting.
    pub fn forget_passing_holders(&mut self) {
        let all = self.threads.values().flat_map(|thread| &thread.contentions);
        let mut ends: Vec<_> = all.map(|contention| contention.range.to).collect();
        ends.sort_unstable();
        for contention in self
            .threads
            .values_mut()
            .flat_map(|thread| &mut thread.contentions)
        {
            let next_end = ends.get(ends.partition_point(|&end| end <= contention.range.from));
            contention
                .holder
                .take_if(|_| next_end.is_some_and(|&end| end < contention.range.to));
        }
    }

    /// `None` if the block is damaged.
    pub fn add_block(&mut self, kind: BlockKind, block: Cursor) -> Option<()> {
        match kind {
            BlockKind::Metadata => events::visit(block, |event| {
                let (number, described) = EventType::described_by(Cursor(event.payload))?;
                self.types.insert(number, described);
                Some(())
            }),
            BlockKind::Stacks => self.stacks.add_block(block, self.header.pointer_bytes),
            BlockKind::Events => events::visit(block, |event| self.add_event(event)),
            BlockKind::SequencePoint => {
                self.stacks.forget_numbers();
                self.losses.note_sequence_point(block)
            }
        }
    }

    fn add_event(&mut self, event: &Event) -> Option<()> {
        self.losses.note_event(event);
        let (event_type, payload) = (*self.types.get(&event.type_number)?, Cursor(event.payload));
        match event_type {
            EventType::Method => self.methods.add_method(payload)?,
            EventType::ListedMethod => {
                self.methods.has_rundown = true;
                self.methods.add_method(payload)?;
            }
            EventType::Module => self.methods.add_module(payload)?,
            EventType::Process => self.command = payload.at(0).text(),
            EventType::Unread => {}
            _ => self.add_timed_event(event_type, event)?,
        }
        Some(())
    }

    fn add_timed_event(&mut self, event_type: EventType, event: &Event) -> Option<()> {
        let (time, payload) = (self.header.time_of(event.tick), Cursor(event.payload));
        let moment = TimeRange {
            from: time,
            to: time,
        };
        self.span = Some(self.span.map_or(moment, |span| span.hull(moment)));
        self.event_count += 1;
        self.coverage = match (event_type, self.coverage) {
            (EventType::RuntimeStart, _) | (_, Coverage::Whole) => Coverage::Whole,
            (EventType::Sample, so_far) => so_far,
            _ => Coverage::Window,
        };
        let stack = || self.stacks.numbered(event.stack_number);
        let thread = self.threads.entry(event.thread).or_default();
        match event_type {
            EventType::Sample => {
                if let Some(code) = Code::of_sample(payload) {
                    self.first_sample_time.get_or_insert(time);
                    let round = &mut self.round_of_samples;
                    thread.samples.add(time, stack()?, code, round);
                }
            }
            EventType::AllocationTick => thread.allocations.push(Allocation {
                time,
                stack: stack()?,
                bytes: runtime::allocated_bytes(payload)?,
            }),
            EventType::ContentionStart => {
                thread.open_contention = Some(Contention {
                    range: moment,
                    stack: stack()?,
                    holder: runtime::lock_holder(payload, self.header.pointer_bytes),
                });
            }
            EventType::ContentionStop => {
                if let Some(mut contention) = thread.open_contention.take() {
                    let length = runtime::contention_length(payload);
                    let start = contention.range.from;
                    contention.range.to = length.map_or(time, |each| start.saturating_add(each));
                    thread.contentions.push(contention);
                }
            }
            EventType::SuspensionStart => {
                thread.start_of_pause =
                    runtime::is_suspension_for_collector(payload)?.then_some(time);
            }
            EventType::SuspensionEnd => {
                let start = thread.start_of_pause.take();
                let pause = start.map(|from| TimeRange { from, to: time });
                thread.pauses.extend(pause);
            }
            EventType::CollectionStart => self.collections.push(Collection {
                time,
                generation: runtime::generation(payload)?,
            }),
            EventType::HeapSizes => self.heap_sizes.push(Reading {
                time,
                value: runtime::heap_bytes(payload),
            }),
            _ => {}
        }
        Some(())
    }
}
