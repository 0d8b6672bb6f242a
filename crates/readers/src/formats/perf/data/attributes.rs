//! How one event was recorded (`struct perf_event_attr`), which decides the fields of its samples.

use super::fields::Fields;
use crate::formats::perf::cuts::DepthLimit;
use crate::formats::perf::events;

/// The fields that a sample may have, as the bits of [`Attributes::sample_fields`].
pub(super) mod field {
    pub const ADDRESS: u64 = 1 << 0;
    pub const THREAD: u64 = 1 << 1;
    pub const TIME: u64 = 1 << 2;
    pub const DATA_ADDRESS: u64 = 1 << 3;
    pub const COUNTERS: u64 = 1 << 4;
    pub const CALL_CHAIN: u64 = 1 << 5;
    pub const ID: u64 = 1 << 6;
    pub const CPU: u64 = 1 << 7;
    pub const PERIOD: u64 = 1 << 8;
    pub const STREAM_ID: u64 = 1 << 9;
    pub const RAW: u64 = 1 << 10;
    pub const BRANCHES: u64 = 1 << 11;
    pub const USER_REGISTERS: u64 = 1 << 12;
    pub const USER_STACK: u64 = 1 << 13;
    /// The id again, where it can be found without knowing the other fields.
    pub const IDENTIFIER: u64 = 1 << 16;
}

const HARDWARE: u32 = 0;
const SOFTWARE: u32 = 1;
const TRACEPOINT: u32 = 2;

/// The names that perf gives the events, indexed by their `config` numbers.
const HARDWARE_EVENTS: [&str; 10] = [
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
];
const SOFTWARE_EVENTS: [&str; 10] = [
    "cpu-clock",
    "task-clock",
    "page-faults",
    "context-switches",
    "cpu-migrations",
    "minor-faults",
    "major-faults",
    "alignment-faults",
    "emulation-faults",
    "dummy",
];

const IS_INHERITED: u64 = 1 << 1;
const EXCLUDES_USER: u64 = 1 << 4;
const EXCLUDES_KERNEL: u64 = 1 << 5;
const USES_FREQUENCY: u64 = 1 << 10;
const ALL_RECORDS_HAVE_IDS: u64 = 1 << 18;
/// The struct has grown with the kernel. This much of it is read, and what an older one lacks is 0.
const BYTES_READ: usize = 112;

pub(super) struct Attributes {
    /// The event's name as the user wrote it, or a standard name if the file has lost that.
    pub name: String,
    pub is_tracepoint: bool,
    /// The period of samples that state none. 0 if the kernel adjusts the period to reach a frequency.
    pub fixed_period: u64,
    pub sample_fields: u64,
    /// What [`field::COUNTERS`] holds.
    pub counter_fields: u64,
    pub branch_kinds: u64,
    /// A bit for each register that a sample holds, by perf's numbers.
    pub user_registers: u64,
    /// Records other than samples end in some of a sample's fields.
    pub has_trailers: bool,
    /// New threads get counters of their own.
    is_inherited: bool,
    /// The most addresses in a call chain. 0 leaves that to the system.
    most_frames: u16,
}

impl Attributes {
    /// Reads the struct, and advances `fields` past it.
    pub fn read(fields: &mut Fields) -> Option<Self> {
        let size = Fields(fields.0.get(4..)?).u32()?;
        let mut bytes = fields.bytes(size.max(64).into())?.to_vec();
        bytes.resize(BYTES_READ, 0);
        let mut own = Fields(&bytes);
        let (kind, _size, config, period) = (own.u32()?, own.u32()?, own.u64()?, own.u64()?);
        let (sample_fields, counter_fields, flags) = (own.u64()?, own.u64()?, own.u64()?);
        let _wakeups_and_further_config = own.words(3)?;
        let (branch_kinds, user_registers) = (own.u64()?, own.u64()?);
        let _stack_size_clock_and_watermark = own.bytes(20)?;
        Some(Self {
            name: usual_name(kind, config, flags),
            is_tracepoint: kind == TRACEPOINT,
            fixed_period: if flags & USES_FREQUENCY == 0 {
                period
            } else {
                0
            },
            sample_fields,
            counter_fields,
            branch_kinds,
            user_registers,
            has_trailers: flags & ALL_RECORDS_HAVE_IDS != 0,
            is_inherited: flags & IS_INHERITED != 0,
            most_frames: own.u16()?,
        })
    }

    pub fn has(&self, field: u64) -> bool {
        self.sample_fields & field != 0
    }

    /// How many of these fields its samples have.
    pub fn count(&self, fields: u64) -> usize {
        (self.sample_fields & fields).count_ones() as usize
    }

    /// Whether the counters in a sample are those of its thread alone.
    pub fn counts_by_thread(&self) -> bool {
        self.is_inherited && self.has(field::THREAD)
    }

    pub fn depth_limit(&self) -> DepthLimit {
        DepthLimit::of(self.name.as_bytes(), self.most_frames.into())
    }

    /// Newer versions of perf keep the thread, the period and the call chain of an off-CPU sample in its raw data.
    pub fn has_sample_in_raw_data(&self) -> bool {
        self.has(field::RAW) && events::is_off_cpu(self.name.as_bytes())
    }

    /// As with `--call-graph dwarf`.
    pub fn copies_stacks(&self) -> bool {
        self.has(field::USER_REGISTERS) && self.has(field::USER_STACK)
    }
}

/// Derives an event's name from its attributes, for a file that has lost its end, where the names are stored.
fn usual_name(kind: u32, config: u64, flags: u64) -> String {
    let known = match kind {
        HARDWARE => HARDWARE_EVENTS.as_slice(),
        SOFTWARE => &SOFTWARE_EVENTS,
        _ => &[],
    };
    let name = usize::try_from(config)
        .ok()
        .and_then(|config| known.get(config));
    let name = name.map_or_else(
        || format!("event-{kind}-{config:#x}"),
        |name| name.to_string(),
    );
    match flags & (EXCLUDES_USER | EXCLUDES_KERNEL) {
        EXCLUDES_KERNEL => name + ":u",
        EXCLUDES_USER => name + ":k",
        _ => name,
    }
}
