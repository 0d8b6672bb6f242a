//! The runtime's events that Profscope reads. A trace describes neither their names nor their fields, so they are known by
//! provider and id, and laid out as in the runtime's `ClrEtwAll.man`. Later versions of an event only add fields at its end.

use super::cursor::Cursor;

const SAMPLER: &str = "Microsoft-DotNETCore-SampleProfiler";
const RUNTIME: &str = "Microsoft-Windows-DotNETRuntime";
/// It lists the methods and modules when the trace ends.
const RUNDOWN: &str = "Microsoft-Windows-DotNETRuntimeRundown";
const EVENT_PIPE: &str = "Microsoft-DotNETCore-EventPipe";

/// The reasons for stopping all threads that are the collector's. The sampler stops them too, for each round of samples.
const REASONS_OF_COLLECTOR: [u32; 2] = [1, 6];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EventType {
    Sample,
    /// The runtime writes one after about every 100 kB.
    AllocationTick,
    ContentionStart,
    ContentionStop,
    SuspensionStart,
    SuspensionEnd,
    CollectionStart,
    HeapSizes,
    /// A method that has just been compiled.
    Method,
    /// A method of the rundown, which also has those that were compiled ahead of time.
    ListedMethod,
    Module,
    /// Only a trace that began with the program has it.
    RuntimeStart,
    Process,
    /// Any other event of the runtime.
    OfRuntime,
    Unread,
}

impl EventType {
    /// Reads the payload of an event in a metadata block. Gives the number that later events refer to, and their type.
    pub fn described_by(mut payload: Cursor) -> Option<(u32, Self)> {
        let (number, provider, id) = (payload.u32()?, payload.text()?, payload.u32()?);
        let described = match (&*provider, id) {
            (SAMPLER, 0) => Self::Sample,
            (RUNTIME, 1) => Self::CollectionStart,
            (RUNTIME, 3) => Self::SuspensionEnd,
            (RUNTIME, 4) => Self::HeapSizes,
            (RUNTIME, 9) => Self::SuspensionStart,
            (RUNTIME, 10) => Self::AllocationTick,
            (RUNTIME, 81) => Self::ContentionStart,
            (RUNTIME, 91) => Self::ContentionStop,
            (RUNTIME, 143) => Self::Method,
            (RUNDOWN, 143 | 144) => Self::ListedMethod,
            (RUNTIME, 152) | (RUNDOWN, 153 | 154) => Self::Module,
            (RUNTIME, 187) => Self::RuntimeStart,
            (RUNTIME, _) => Self::OfRuntime,
            (EVENT_PIPE, 1) => Self::Process,
            _ => Self::Unread,
        };
        Some((number, described))
    }
}

/// Where the sampler found a thread.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Code {
    /// The thread waits, or runs native code, of which the runtime's own is a part.
    External,
    Managed,
}

impl Code {
    /// `None` for a sample that failed.
    pub fn of_sample(mut payload: Cursor) -> Option<Self> {
        match payload.u32()? {
            1 => Some(Self::External),
            2 => Some(Self::Managed),
            _ => None,
        }
    }
}

/// The bytes allocated since the previous tick.
pub(super) fn allocated_bytes(payload: Cursor) -> Option<i64> {
    payload.at(10).u64()?.try_into().ok()
}

/// The thread that holds the lock when a contention starts. .NET says that from version 8 on.
pub(super) fn lock_holder(payload: Cursor, pointer_bytes: usize) -> Option<u64> {
    payload.at(3 + 2 * pointer_bytes).u64()
}

/// How long a contention lasted, in nanoseconds.
pub(super) fn contention_length(payload: Cursor) -> Option<i64> {
    let length = f64::from_bits(payload.at(3).u64()?);
    (length >= 0.0).then_some(length.round() as i64)
}

pub(super) fn is_suspension_for_collector(mut payload: Cursor) -> Option<bool> {
    Some(REASONS_OF_COLLECTOR.contains(&payload.u32()?))
}

/// The oldest generation that a collection takes in.
pub(super) fn generation(payload: Cursor) -> Option<u32> {
    payload.at(4).u32()
}

/// The bytes on the heap after a collection: in three generations, in large objects and, from .NET 5 on, in pinned ones.
pub(super) fn heap_bytes(payload: Cursor) -> f64 {
    let sizes = [0, 16, 32, 48, 94].map(|offset| payload.at(offset).u64().unwrap_or(0) as f64);
    sizes.iter().sum()
}
