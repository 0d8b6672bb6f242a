//! Writes a flight recording of one thread and one chunk, for events and settings that no fixture has.

const HEADER_BYTES: usize = 68;
const TICKS_PER_SECOND: u64 = 1000;

/// Each type with its fields and their types. A star marks the key of a constant, and brackets an array. A type's id is
/// its place here plus 2, since 0 and 1 mean the metadata and the constants.
const TYPES: [(&str, &str); 17] = [
    ("long", ""),
    ("java.lang.String", ""),
    ("Class", "name:java.lang.String"),
    (
        "Method",
        "type:Class name:java.lang.String descriptor:java.lang.String",
    ),
    ("Frame", "method:*Method"),
    ("Stack", "frames:[]Frame"),
    ("State", "name:java.lang.String"),
    ("Thread", "javaThreadId:long osThreadId:long"),
    ("jdk.ActiveRecording", "startTime:long"),
    (
        "jdk.ActiveSetting",
        "startTime:long id:long name:java.lang.String value:java.lang.String",
    ),
    ("jdk.ThreadStart", "startTime:long thread:*Thread"),
    (
        "jdk.ExecutionSample",
        "startTime:long sampledThread:*Thread stackTrace:*Stack state:State",
    ),
    (
        "jdk.NativeMethodSample",
        "startTime:long sampledThread:*Thread stackTrace:*Stack",
    ),
    (
        "jdk.ObjectAllocationSample",
        "startTime:long eventThread:*Thread stackTrace:*Stack weight:long",
    ),
    (
        "profiler.WallClockSample",
        "startTime:long sampledThread:*Thread stackTrace:*Stack samples:long",
    ),
    (
        "profiler.Malloc",
        "startTime:long eventThread:*Thread stackTrace:*Stack address:long size:long",
    ),
    ("profiler.Free", "startTime:long address:long"),
];
const THREAD_KEY: u64 = 1;

fn id(name: &str) -> u64 {
    TYPES.iter().position(|&(known, _)| known == name).unwrap() as u64 + 2
}

fn numbers(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &value in values {
        prost::encoding::encode_varint(value, &mut bytes);
    }
    bytes
}

fn text(value: &str) -> Vec<u8> {
    const UTF_8: u64 = 3;
    [numbers(&[UTF_8, value.len() as u64]), value.into()].concat()
}

/// The size counts itself, so it always takes two bytes.
fn sized(body: &[u8]) -> Vec<u8> {
    let size = body.len() + 2;
    assert!(size < 1 << 14);
    [&[size as u8 | 0x80, (size >> 7) as u8], body].concat()
}

#[derive(Default)]
struct Metadata {
    strings: Vec<String>,
}

impl Metadata {
    fn string(&mut self, value: &str) -> u64 {
        self.strings.push(value.into());
        self.strings.len() as u64 - 1
    }

    fn element(
        &mut self,
        name: &str,
        attributes: &[(&str, &str)],
        children: &[Vec<u8>],
    ) -> Vec<u8> {
        let mut values = vec![self.string(name), attributes.len() as u64];
        for (key, value) in attributes {
            values.extend([self.string(key), self.string(value)]);
        }
        values.push(children.len() as u64);
        [numbers(&values), children.concat()].concat()
    }

    fn field(&mut self, declared: &str) -> Vec<u8> {
        let (name, class) = declared.split_once(':').unwrap();
        let class_id = id(class.trim_start_matches(['*', '[', ']'])).to_string();
        let mut attributes = vec![("name", name), ("class", &class_id)];
        attributes.extend(class.starts_with('*').then_some(("constantPool", "true")));
        attributes.extend(class.starts_with('[').then_some(("dimension", "1")));
        self.element("field", &attributes, &[])
    }

    fn event() -> Vec<u8> {
        let mut metadata = Self::default();
        let classes = TYPES.map(|(name, fields)| {
            let fields: Vec<_> = fields
                .split_whitespace()
                .map(|field| metadata.field(field))
                .collect();
            metadata.element(
                "class",
                &[("name", name), ("id", &id(name).to_string())],
                &fields,
            )
        });
        let types = metadata.element("metadata", &[], &classes);
        let root = metadata.element("root", &[], &[types]);
        let strings = metadata.strings.iter().flat_map(|string| text(string));
        let start = numbers(&[0, 0, 0, 0, metadata.strings.len() as u64]);
        sized(&[start, strings.collect(), root].concat())
    }
}

/// Each event comes a tick after the last, and each stack is one method of the class `Till`.
#[derive(Default)]
pub struct Recording {
    events: Vec<Vec<u8>>,
    methods: Vec<String>,
    is_virtual: bool,
}

impl Recording {
    pub fn of_virtual_thread() -> Self {
        Self {
            is_virtual: true,
            ..Self::default()
        }
    }

    fn event(&mut self, name: &str, fields: &[Vec<u8>]) {
        let start = numbers(&[id(name), self.events.len() as u64]);
        self.events.push(sized(&[start, fields.concat()].concat()));
    }

    fn sample(&mut self, name: &str, method: &str, more_fields: Vec<u8>) {
        self.methods.push(method.into());
        let stack_key = self.methods.len() as u64;
        self.event(name, &[numbers(&[THREAD_KEY, stack_key]), more_fields]);
    }

    pub fn setting(&mut self, event: &str, name: &str, value: &str) {
        self.event(
            "jdk.ActiveSetting",
            &[numbers(&[id(event)]), text(name), text(value)],
        );
    }

    pub fn start_thread(&mut self) {
        self.event("jdk.ThreadStart", &[numbers(&[THREAD_KEY])]);
    }

    pub fn execution(&mut self, method: &str, state: &str) {
        self.sample("jdk.ExecutionSample", method, text(state));
    }

    pub fn native(&mut self, method: &str) {
        self.sample("jdk.NativeMethodSample", method, Vec::new());
    }

    pub fn allocation(&mut self, weight: u64) {
        self.sample("jdk.ObjectAllocationSample", "grow", numbers(&[weight]));
    }

    pub fn batch(&mut self, method: &str, samples: u64) {
        self.sample("profiler.WallClockSample", method, numbers(&[samples]));
    }

    pub fn malloc(&mut self, method: &str, address: u64, size: u64) {
        self.sample("profiler.Malloc", method, numbers(&[address, size]));
    }

    pub fn free(&mut self, address: u64) {
        self.event("profiler.Free", &[numbers(&[address])]);
    }

    /// A method and its stack have the same key.
    fn constants(&self) -> Vec<u8> {
        let (count, system_id) = (self.methods.len() as u64, u64::from(!self.is_virtual));
        let mut body = numbers(&[1, 0, 0, 0, 0, 3]);
        body.extend(numbers(&[id("Thread"), 1, THREAD_KEY, 1, system_id]));
        body.extend(numbers(&[id("Stack"), count]));
        for key in 1..=count {
            body.extend(numbers(&[key, 1, key]));
        }
        body.extend(numbers(&[id("Method"), count]));
        for (method, key) in self.methods.iter().zip(1..) {
            body.extend([numbers(&[key]), text("Till"), text(method), text("()V")].concat());
        }
        sized(&body)
    }

    pub fn bytes(&self) -> Vec<u8> {
        const HAS_SHORT_NUMBERS: u32 = 1;
        let body = [Metadata::event(), self.constants(), self.events.concat()].concat();
        let (size, metadata_offset) = ((HEADER_BYTES + body.len()) as u64, HEADER_BYTES as u64);
        let fields = [size, 0, metadata_offset, 0, 0, 0, TICKS_PER_SECOND].map(u64::to_be_bytes);
        [
            &b"FLR\0\0\x02\0\0"[..],
            &fields.concat(),
            &HAS_SHORT_NUMBERS.to_be_bytes(),
            &body,
        ]
        .concat()
    }
}
