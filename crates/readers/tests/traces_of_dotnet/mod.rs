//! Writes a small `.nettrace`, with a block for each event. Its clock ticks once a millisecond.
#![allow(dead_code)] // Each test file uses its own few of these.

use prost::encoding::encode_varint;

pub const EXTERNAL: u32 = 1;
pub const MANAGED: u32 = 2;
/// A method that the rundown leaves out.
pub const UNLISTED: &str = "";
const SAMPLE: u32 = 1;
const CONTENTION_START: u32 = 3;
const METHOD: u32 = 2;
const METHOD_BYTES: u64 = 0x100;

#[derive(Clone)]
pub struct Trace {
    bytes: Vec<u8>,
    pointer_bytes: usize,
    has_long_headers: bool,
    methods: Vec<String>,
    event_count: u32,
}

fn text(text: &str) -> Vec<u8> {
    text.encode_utf16()
        .chain([0])
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

impl Trace {
    pub fn new(pointer_bytes: usize, has_long_headers: bool) -> Self {
        let mut trace = Self {
            bytes: b"Nettrace\x14\0\0\0!FastSerialization.1".into(),
            pointer_bytes,
            has_long_headers,
            methods: Vec::new(),
            event_count: 0,
        };
        trace.start_object("Trace");
        trace.bytes.extend([0; 24]);
        trace
            .bytes
            .extend(words(&[1000, 0, pointer_bytes as u32, 5, 2, 0]));
        trace.bytes.push(6);
        for (number, provider, id) in [
            (SAMPLE, "Microsoft-DotNETCore-SampleProfiler", 0),
            (METHOD, "Microsoft-Windows-DotNETRuntimeRundown", 144),
            (CONTENTION_START, "Microsoft-Windows-DotNETRuntime", 81),
        ] {
            let block = trace.block_of_event(
                0,
                0,
                0,
                &[words(&[number]), text(provider), words(&[id])].concat(),
            );
            trace.block("MetadataBlock", &block);
        }
        trace
    }

    /// `stack` starts with the outermost method. One without a dot in its name is of the class `Shop`.
    pub fn sample(&mut self, thread: u32, millisecond: u32, stack: &[&str], code: u32) {
        self.repeat(thread, millisecond, stack, code, 1);
    }

    fn stack(&mut self, stack: &[&str]) {
        let mut block = words(&[1, 1, (stack.len() * self.pointer_bytes) as u32]);
        for name in stack.iter().rev() {
            if !self.methods.iter().any(|known| known == name) {
                self.methods.push(name.to_string());
            }
            let number = self.methods.iter().position(|known| known == name).unwrap();
            let address = (number as u64 + 1) * METHOD_BYTES + 7;
            block.extend(&address.to_le_bytes()[..self.pointer_bytes]);
        }
        self.block("StackBlock", &block);
    }

    /// Samples one stack in `count` successive milliseconds. More than one sample needs short headers.
    pub fn repeat(&mut self, thread: u32, millisecond: u32, stack: &[&str], code: u32, count: u32) {
        self.stack(stack);
        let mut block = self.block_of_event(SAMPLE, thread, millisecond, &words(&[code]));
        for _ in 1..count {
            // No flags, and one tick later.
            block.extend([0, 1].into_iter().chain(code.to_le_bytes()));
        }
        self.event_count += count - 1;
        self.block("EventBlock", &block);
        self.block("SPBlock", &[0; 12]);
    }

    pub fn start_contention(&mut self, thread: u32, millisecond: u32, stack: &[&str]) {
        self.stack(stack);
        let block = self.block_of_event(CONTENTION_START, thread, millisecond, &[0; 3]);
        self.block("EventBlock", &block);
    }

    pub fn drop_events(&mut self, count: u32) {
        self.event_count += count;
    }

    pub fn finish(mut self) -> Vec<u8> {
        for (name, number) in self
            .methods
            .clone()
            .iter()
            .zip(1..)
            .filter(|(name, _)| *name != UNLISTED)
        {
            let (class, method) = name.rsplit_once('.').unwrap_or(("Shop", name));
            let size = METHOD_BYTES as u32;
            let numbers = words(&[0, 0, 0, 0, number * size, 0, size, 0, 0]);
            let block = self.block_of_event(
                METHOD,
                0,
                0,
                &[numbers, text(class), text(method), text("void  ()")].concat(),
            );
            self.block("EventBlock", &block);
        }
        self.without_rundown()
    }

    pub fn without_rundown(mut self) -> Vec<u8> {
        self.bytes.push(1);
        self.bytes
    }

    /// Ends with the start of a block that claims this size.
    pub fn with_block_of(mut self, size: u32) -> Vec<u8> {
        self.start_object("EventBlock");
        [self.bytes, words(&[size])].concat()
    }

    /// The type 0 is for metadata. All events have one writer.
    fn block_of_event(
        &mut self,
        type_number: u32,
        thread: u32,
        tick: u32,
        payload: &[u8],
    ) -> Vec<u8> {
        let (earlier, size) = (self.event_count, payload.len() as u32);
        self.event_count += u32::from(type_number != 0);
        let mut block = vec![4, 0, u8::from(!self.has_long_headers), 0];
        if self.has_long_headers {
            block.extend(words(&[
                0,
                type_number,
                earlier + 1,
                thread,
                0,
                9,
                0,
                0,
                1,
                tick,
                0,
            ]));
            block.extend([0; 32].into_iter().chain(size.to_le_bytes()));
            block.extend(payload);
            block.resize(block.len().next_multiple_of(4), 0);
        } else {
            block.push(0b1000_1111);
            for number in [type_number, earlier, 9, 0, thread, 1, tick, size] {
                encode_varint(number.into(), &mut block);
            }
            block.extend(payload);
        }
        block
    }

    fn block(&mut self, name: &str, content: &[u8]) {
        self.start_object(name);
        self.bytes.extend(words(&[content.len() as u32]));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.bytes.extend(content.iter().chain(&[6]));
    }

    fn start_object(&mut self, name: &str) {
        self.bytes.extend(
            [
                &[5, 5, 1][..],
                &words(&[4, 4, name.len() as u32]),
                name.as_bytes(),
                &[6],
            ]
            .concat(),
        );
    }
}
