//! The most that one profile may hold. `docs/limits.md` lists these for users.

use crate::{Error, ErrorKind};

const MIB: u64 = 1 << 20;

/// A bound on memory or time, with the words that tell the user which one an input has passed.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: u64,
    /// Completes "This input has …".
    excess: &'static str,
}

pub const LINE_BYTES: Limit = Limit {
    most: 64 * MIB,
    excess: "a line of more than 64 MiB",
};
pub const NAME_BYTES: Limit = Limit {
    most: 512 * MIB,
    excess: "more than 512 MiB of distinct names",
};
pub const FUNCTIONS: Limit = Limit {
    most: 4_000_000,
    excess: "more than 4,000,000 functions",
};
pub const EDGES: Limit = Limit {
    most: 16_000_000,
    excess: "more than 16,000,000 pairs of caller and callee",
};
pub const EVENTS: Limit = Limit {
    most: 256,
    excess: "more than 256 events",
};
pub const FRAMES: Limit = Limit {
    most: 16_000_000,
    excess: "more than 16,000,000 distinct stack frames",
};
pub const STACK_DEPTH: Limit = Limit {
    most: 1_000_000,
    excess: "a stack more than 1,000,000 frames deep",
};
pub const PARTS: Limit = Limit {
    most: 1_000_000,
    excess: "more than 1,000,000 threads, dumps or snapshots",
};
/// The events of a .NET trace are kept until its end, where the names are.
pub const TRACE_EVENTS: Limit = Limit {
    most: 100_000_000,
    excess: "more than 100,000,000 events in a .NET trace",
};
/// A later row of Instruments' XML may refer to any earlier value, so all are kept. Most are the times of samples.
pub const XML_VALUES: Limit = Limit {
    most: 16_000_000,
    excess: "more than 16,000,000 distinct times, weights, frames and stacks in its XML",
};
pub const WRAPPED_TAG_BYTES: Limit = Limit {
    most: 64 << 10,
    excess: "an XML tag of more than 64 KiB that spans several lines",
};
pub const LABELS: Limit = Limit {
    most: 4_000_000,
    excess: "more than 4,000,000 distinct labels",
};
/// An input with more samples and waits than this is not refused. Its times are made coarser instead.
pub const TIMED_SAMPLES: usize = 8_000_000;
/// A file with more markers, counters or readings of counters is not refused. The later ones are left out, with a warning.
pub const MARKERS: usize = 1_000_000;
pub const COUNTERS: usize = 50;
pub const READINGS: usize = 1_000_000;
/// A longer name of a marker is cut.
pub const MARKER_NAME_CHARS: usize = 200;
pub const DECOMPRESSED_BYTES: Limit = Limit {
    most: 16 * 1024 * MIB,
    excess: "more than 16 GiB once unpacked",
};
/// For zstd, xz and bzip2. Most profiles shrink 5 to 50 times, but perf's text of one deep, hot stack shrinks 3,000
/// times.
pub const COMPRESSION_RATIO: Limit = Limit {
    most: 8_000,
    excess: "a compression ratio of more than 8,000 to 1",
};
/// gzip needs a lower limit, because it cannot exceed 1,032 to 1. On perf's text of one hot stack it reaches about 130.
pub const GZIP_RATIO: Limit = Limit {
    most: 800,
    excess: "a compression ratio of more than 800 to 1",
};
/// The ratios apply once this much is decompressed.
pub const COMPRESSION_RATIO_FROM: u64 = 128 * MIB;
/// For formats that must be held whole before they can be understood.
pub const WHOLE_FILE_BYTES: Limit = Limit {
    most: 1024 * MIB,
    excess: "more than 1 GiB in a format that must be held whole",
};
/// JSON is streamed, but each inner value, such as an event or a stack, is held whole.
pub const JSON_VALUE_BYTES: Limit = Limit {
    most: 256 * MIB,
    excess: "a single value of more than 256 MiB in its JSON",
};
/// stackprof's own values are nested four deep. Only a program's `metadata` can be deeper.
pub const MARSHAL_DEPTH: Limit = Limit {
    most: 100,
    excess: "Ruby values that are nested more than 100 deep",
};
/// Marshal can repeat a text in two bytes, so a very long one could make a small file very slow.
pub const MARSHAL_TEXT_BYTES: Limit = Limit {
    most: 16 << 10,
    excess: "a name or path of more than 16 KiB in Ruby's Marshal format",
};
/// A record holds one sample, or the symbols that were sampled in one library. Decoded, it is many times larger.
pub const SIMPLEPERF_RECORD_BYTES: Limit = Limit {
    most: 32 * MIB,
    excess: "a simpleperf record of more than 32 MiB",
};
/// The files of an archive are held in memory.
pub const ARCHIVE_BYTES: Limit = Limit {
    most: 1024 * MIB,
    excess: "more than 1 GiB of files in an archive",
};
pub const ARCHIVE_ENTRIES: Limit = Limit {
    most: 100_000,
    excess: "more than 100,000 files in an archive",
};
/// An executable is read one section at a time, and each section, such as its debug information, is held whole.
pub const SECTION_BYTES: Limit = Limit {
    most: 1024 * MIB,
    excess: "a section of more than 1 GiB",
};
/// The mappings of all processes in a `perf.data`. If a process changes the mappings that it inherited, they count
/// again.
pub const MAPPINGS: Limit = Limit {
    most: 16_000_000,
    excess: "more than 16,000,000 mappings of code",
};
/// An input with more instructions than this is not refused. Its cheaper functions get no disassembly instead.
pub const INSTRUCTIONS: usize = 300_000;

impl Limit {
    pub fn check(self, amount: u64) -> Result<(), Error> {
        if amount <= self.most {
            return Ok(());
        }
        Err(Error::of_kind(
            ErrorKind::PastLimit,
            format!(
                "This input has {}, which is Profscope's limit.",
                self.excess
            ),
        ))
    }
}

pub fn overflow() -> Error {
    Error::of_kind(
        ErrorKind::PastLimit,
        "The costs overflow: they add up to more than 2^63 - 1, which is Profscope's limit.",
    )
}
