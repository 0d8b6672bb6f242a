//! Writes a `perf.data` as it would come through a pipe, for what this machine's perf or processor cannot record.
//! The layout is that of `include/uapi/linux/perf_event.h`.

#![allow(dead_code)] // Each test file uses its own few of these.

pub const KERNEL_MARK: u64 = -128i64 as u64;
pub const USER_MARK: u64 = -512i64 as u64;
/// The process of all records, and its first thread.
pub const PROCESS: u32 = 7;
pub const IN_PROGRAM: u16 = 2;

/// The fields that a sample may have besides its id, address, thread, time and period.
pub mod field {
    pub const COUNTERS: u64 = 1 << 4;
    pub const CALL_CHAIN: u64 = 1 << 5;
    pub const RAW: u64 = 1 << 10;
    pub const USER_REGISTERS: u64 = 1 << 12;
}
const USUAL_FIELDS: u64 = 1 << 16 | 1 << 8 | 1 << 2 | 1 << 1 | 1;
const GROUP_WITH_IDS: u64 = 1 << 3 | 1 << 2;

#[derive(Clone, Copy, Default)]
pub struct Event {
    pub name: &'static str,
    pub fields: u64,
    pub is_inherited: bool,
    pub user_registers: u64,
    pub most_frames: u16,
}

#[derive(Clone, Default)]
pub struct Sample {
    /// The place of its event.
    pub event: u64,
    pub thread: u32,
    pub time: u64,
    pub period: u64,
    /// The fields that its event has besides the usual ones.
    pub rest: Vec<u8>,
}

/// A stretch of a file that is mapped as code.
#[derive(Clone, Default)]
pub struct Mapping {
    pub path: String,
    pub start: u64,
    pub length: u64,
    pub inode: u64,
    pub generation: u64,
}

pub struct Recording(pub Vec<u8>);

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn call_chain(entries: &[u64]) -> Vec<u8> {
    words(&[&[entries.len() as u64], entries].concat())
}

/// Ended by a 0, and filled up to whole words.
pub fn text(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes
}

pub fn pair(first: u32, second: u32) -> u64 {
    u64::from(second) << 32 | u64::from(first)
}

impl Recording {
    /// The id of each event is its place.
    pub fn of(events: &[Event]) -> Self {
        let mut recording = Self([&b"PERFILE2"[..], &words(&[16])].concat());
        for (id, event) in (0..).zip(events) {
            let mut attributes = [0; 16];
            attributes[0] = pair(1, 128);
            attributes[3] = USUAL_FIELDS | event.fields;
            attributes[4] = GROUP_WITH_IDS;
            attributes[5] = u64::from(event.is_inherited) << 1;
            attributes[10] = event.user_registers;
            attributes[13] = pair(0, event.most_frames.into());
            recording.record(64, 0, &[words(&attributes), words(&[id])]);
            recording.record(78, 0, &[words(&[2, id]), text(event.name)]);
        }
        recording
    }

    pub fn record(&mut self, kind: u32, flags: u16, pieces: &[Vec<u8>]) {
        let body = pieces.concat();
        let size = u32::try_from(8 + body.len()).unwrap();
        self.0
            .extend(words(&[pair(kind, size << 16 | u32::from(flags))]));
        self.0.extend(body);
    }

    pub fn host(&mut self, name: &str, kernel_release: &str) {
        for (feature, value) in [(3, text(name)), (4, text(kernel_release))] {
            let length = (value.len() as u32).to_le_bytes().into();
            self.record(80, 0, &[words(&[feature]), length, value, vec![0; 4]]);
        }
    }

    pub fn map(&mut self, process: u32, mapping: &Mapping) {
        let place = words(&[pair(process, process), mapping.start, mapping.length, 0]);
        let identity = words(&[0, mapping.inode, mapping.generation, 0]);
        self.record(10, IN_PROGRAM, &[place, identity, text(&mapping.path)]);
    }

    pub fn fork(&mut self, child: u32) {
        self.record(
            7,
            0,
            &[words(&[pair(child, PROCESS), pair(child, PROCESS), 0])],
        );
    }

    pub fn sample(&mut self, sample: Sample) {
        let thread = pair(PROCESS, sample.thread);
        let usual = words(&[sample.event, 0, thread, sample.time, sample.period]);
        self.record(9, IN_PROGRAM, &[usual, sample.rest]);
    }

    /// A sample of the first event, which has call chains. Each is later than the one before.
    pub fn stack(&mut self, entries: &[u64]) {
        self.sample(Sample {
            thread: PROCESS,
            time: 1000 * self.0.len() as u64,
            period: 1,
            rest: call_chain(entries),
            ..Sample::default()
        });
    }
}
