//! What a recording says about itself: its events, its machine and the build ids of its files. A file has this in
//! sections around its records, and a pipe in records of their own.

use super::attributes::{Attributes, field};
use super::damaged;
use super::fields::{Fields, Words};
use crate::formats::perf::header;
use hashbrown::HashMap;
use profscope_binaries::Source;
use profscope_model::profile::{BuildId, Builder, Host, Machine};
use profscope_model::{Error, Result, limits};

const FILE_HEADER_BYTES: u64 = 104;
const SECTION_BYTES: u64 = 16;
const MOST_FEATURES: u32 = 256;
/// An event has an id for each processor, and may have one for each thread too.
const MOST_IDS: usize = 4_000_000;

/// perf calls the sections at a file's end features. These are the numbers of those that are read.
mod feature {
    pub const BUILD_IDS: u64 = 2;
    pub const HOST: u64 = 3;
    pub const KERNEL_RELEASE: u64 = 4;
    pub const VERSION: u64 = 5;
    pub const ARCHITECTURE: u64 = 6;
    pub const PROCESSOR_COUNT: u64 = 7;
    pub const PROCESSOR: u64 = 8;
    pub const COMMAND: u64 = 11;
    pub const EVENT_NAMES: u64 = 12;
    pub const SAMPLE_TIMES: u64 = 21;
    pub const IS_FOLDER: u64 = 24;
}

#[derive(Clone, Copy)]
pub(super) struct Section {
    pub offset: u64,
    pub size: u64,
}

impl Section {
    fn read(fields: &mut Fields) -> Option<Self> {
        Some(Self {
            offset: fields.u64()?,
            size: fields.u64()?,
        })
    }

    fn bytes(self, file: &dyn Source) -> Option<Vec<u8>> {
        file.slice(self.offset, self.size).ok()
    }
}

pub(super) struct FileHeader {
    /// The size of one event's entry, which holds its attributes and then the section of its ids.
    entry_bytes: u64,
    events: Section,
    pub data: Section,
    /// The numbers of the feature sections that follow the data.
    features: Vec<u64>,
}

impl FileHeader {
    pub fn read(file: &dyn Source) -> Result<Self> {
        let bytes = file.head(FILE_HEADER_BYTES)?;
        let parse = |mut fields: Fields| {
            let _magic_and_size = fields.words(2)?;
            let (entry_bytes, events, data) = (
                fields.u64()?,
                Section::read(&mut fields)?,
                Section::read(&mut fields)?,
            );
            let _unused = Section::read(&mut fields)?;
            let bits = fields.words(u64::from(MOST_FEATURES / 64))?;
            let is_set = |bit: &u64| {
                bits.get(*bit as usize / 64)
                    .is_some_and(|word| word >> (bit % 64) & 1 == 1)
            };
            let features = (0..MOST_FEATURES.into()).filter(is_set).collect();
            Some(Self {
                entry_bytes,
                events,
                data,
                features,
            })
        };
        parse(Fields(&bytes)).ok_or_else(|| damaged("its header is not whole"))
    }
}

#[derive(Default)]
pub(super) struct Description {
    pub events: Vec<Attributes>,
    /// The index into `events` for each event id.
    by_id: HashMap<u64, usize>,
    /// By path. perf lists only the files in which a sample fell, and none at all with `-z` or in a pipe.
    pub build_ids: HashMap<String, BuildId>,
    pub machine: Option<Machine>,
    pub host: Host,
}

impl Description {
    pub fn add_attributes(&mut self, header: &FileHeader, file: &dyn Source) -> Result<()> {
        let unreadable = || damaged("it does not say what was recorded");
        let entries = header
            .events
            .bytes(file)
            .filter(|entries| !entries.is_empty());
        let entries = entries
            .filter(|entries| (SECTION_BYTES..=entries.len() as u64).contains(&header.entry_bytes));
        for entry in entries
            .ok_or_else(unreadable)?
            .chunks_exact(header.entry_bytes as usize)
        {
            let (attributes, ids) = entry.split_at(entry.len() - SECTION_BYTES as usize);
            let ids = Section::read(&mut Fields(ids)).filter(|ids| ids.size / 8 <= MOST_IDS as u64);
            let ids = ids.and_then(|ids| ids.bytes(file)).ok_or_else(unreadable)?;
            let attributes = Attributes::read(&mut Fields(attributes)).ok_or_else(unreadable)?;
            self.add_event(attributes, Fields(&ids).all_words())?;
        }
        Ok(())
    }

    pub fn add_event(&mut self, attributes: Attributes, ids: Words) -> Result<()> {
        self.by_id
            .extend(ids.iter().map(|id| (id, self.events.len())));
        self.events.push(attributes);
        if self.by_id.len() > MOST_IDS {
            return Err(damaged("its events have millions of ids"));
        }
        limits::EVENTS.check(self.events.len() as u64)
    }

    /// Reads the feature sections. Returns whether all of them were there.
    pub fn add_features(
        &mut self,
        header: &FileHeader,
        file: &dyn Source,
        out: &mut Builder,
    ) -> Result<bool> {
        let index = Section {
            offset: header.data.offset.saturating_add(header.data.size),
            size: header.features.len() as u64 * SECTION_BYTES,
        };
        let Some(index) = index.bytes(file) else {
            return Ok(false);
        };
        let (mut index, mut has_all) = (Fields(&index), true);
        for &number in &header.features {
            let section = Section::read(&mut index).filter(|_| number <= feature::IS_FOLDER);
            match section.map(|section| section.bytes(file)) {
                Some(Some(bytes)) => self.add_feature(number, Fields(&bytes), out)?,
                Some(None) => has_all = false,
                None => {}
            }
        }
        Ok(has_all)
    }

    pub fn add_feature(&mut self, number: u64, fields: Fields, out: &mut Builder) -> Result<()> {
        if number == feature::IS_FOLDER {
            return Err(Error::new(
                "This is one file of the folder that `perf record --threads` writes. Run `perf script > perf.txt`, and open perf.txt.",
            ));
        }
        if self.read_feature(number, fields, out).is_none() {
            out.warn_file("Some of what the file says about itself is damaged, and was left out.");
        }
        Ok(())
    }

    fn read_feature(&mut self, number: u64, mut fields: Fields, out: &mut Builder) -> Option<()> {
        let (key, value) = match number {
            feature::BUILD_IDS => return self.add_build_ids(fields),
            feature::EVENT_NAMES => return self.add_names(fields),
            feature::HOST => ("hostname", fields.counted_text()?),
            feature::KERNEL_RELEASE => ("os release", fields.counted_text()?),
            feature::VERSION => ("perf version", fields.counted_text()?),
            feature::ARCHITECTURE => ("arch", fields.counted_text()?),
            feature::PROCESSOR => ("cpudesc", fields.counted_text()?),
            feature::PROCESSOR_COUNT => {
                let (_available, online) = (fields.u32()?, fields.u32()?);
                ("nrcpus online", online.to_string())
            }
            feature::COMMAND => {
                let words: Option<Vec<_>> =
                    (0..fields.u32()?).map(|_| fields.counted_text()).collect();
                ("cmdline", words?.join(" "))
            }
            feature::SAMPLE_TIMES => {
                let (first, last) = (fields.u64()?, fields.u64()?);
                let microseconds = last.saturating_sub(first) / 1000;
                if microseconds == 0 {
                    return Some(());
                }
                (
                    "sample duration",
                    format!("{}.{:03} ms", microseconds / 1000, microseconds % 1000),
                )
            }
            _ => return Some(()),
        };
        header::add_fact(key, &value, out);
        match (number, &*value) {
            (feature::HOST, _) => self.host.name = value,
            (feature::KERNEL_RELEASE, _) => self.host.kernel_release = value,
            (feature::ARCHITECTURE, "x86_64") => self.machine = Some(Machine::X86_64),
            (feature::ARCHITECTURE, "aarch64" | "arm64") => self.machine = Some(Machine::Aarch64),
            (feature::ARCHITECTURE, _) => self.machine = Some(Machine::Other),
            _ => {}
        }
        Some(())
    }

    fn add_build_ids(&mut self, mut fields: Fields) -> Option<()> {
        while !fields.0.is_empty() {
            let (_kind, flags, size) = (fields.u32()?, fields.u16()?, fields.u16()?);
            self.add_build_id(flags, Fields(fields.bytes(size.checked_sub(8)?.into())?))?;
        }
        Some(())
    }

    /// Reads one build id record. `fields` is the record without its header, and `flags` come from that header.
    pub fn add_build_id(&mut self, flags: u16, mut fields: Fields) -> Option<()> {
        const STATES_LENGTH: u16 = 1 << 15;
        let (_process, id, length) = (fields.id()?, fields.bytes(20)?, fields.bytes(4)?[0]);
        let id = if flags & STATES_LENGTH == 0 {
            id
        } else {
            id.get(..length.into())?
        };
        self.build_ids
            .extend(BuildId::new(id).map(|id| (fields.text(), id)));
        Some(())
    }

    /// Reads the names of the events, which are stored in the same order as the events.
    fn add_names(&mut self, mut fields: Fields) -> Option<()> {
        let (count, attribute_bytes) = (fields.u32()?, fields.u32()?);
        for event in self.events.iter_mut().take(count as usize) {
            fields.bytes(attribute_bytes.into())?;
            let id_count = fields.u32()?;
            event.name = fields.counted_text()?;
            fields.words(id_count.into())?;
        }
        Some(())
    }

    pub fn event_with_id(&self, id: u64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// perf makes sure that the id has the same place in the samples of all events.
    pub fn event_of_sample(&self, sample: Fields) -> Option<usize> {
        let first = self.events.first()?;
        let place = match self.events.len() {
            1 => return Some(0),
            _ if first.has(field::IDENTIFIER) => 0,
            _ if first.has(field::ID) => {
                first.count(field::ADDRESS | field::THREAD | field::TIME | field::DATA_ADDRESS)
            }
            _ => return None,
        };
        self.event_with_id(sample.all_words().get(place)?)
    }

    /// Finds the event that decides which sample fields end a record that is not a sample. The records that perf
    /// synthesises have no id, and use the first event.
    pub fn event_of_trailer(&self, record: Fields) -> Option<&Attributes> {
        let first = self.events.first()?;
        let id = record
            .all_words()
            .iter()
            .next_back()
            .filter(|_| first.has(field::IDENTIFIER));
        let event = id.and_then(|id| self.event_with_id(id));
        Some(event.map_or(first, |event| &self.events[event])).filter(|event| event.has_trailers)
    }
}
