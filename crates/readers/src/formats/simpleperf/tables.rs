//! The first pass over a file. It collects the symbols and the threads, which come after the samples that need them.

use super::messages::{self, Call, Description, Recording, Records, broken};
use hashbrown::HashMap;
use profscope_model::profile::{Builder, Function, FunctionId, KERNEL_OBJECT, NameId, PathId};
use profscope_model::{Error, Result, limits};
use prost::Message;

/// What perf calls all the code of an object that has no symbol.
const UNKNOWN_NAME: &str = "[unknown]";

/// In bytes. Android allows no longer name for a package.
const LONGEST_PROCESS_NAME: usize = 255;

/// An executable, a library, or a file of Java's code.
struct Object {
    path: PathId,
    is_kernel: bool,
    symbols: Vec<NameId>,
}

#[derive(Default)]
pub(super) struct Tables {
    pub recording: Recording,
    /// By id.
    pub threads: HashMap<u32, messages::Thread>,
    objects: HashMap<u32, Object>,
    symbol_count: u64,
}

impl Tables {
    pub fn read(mut records: Records, out: &mut Builder) -> Result<Self> {
        let mut tables = Self::default();
        while let Some(record) = records.next_record()? {
            let record = Description::decode(record).map_err(|_| broken())?;
            if record.losses.is_some_and(|losses| losses.lost_samples > 0) {
                out.warn_file_incomplete(
                    "simpleperf lost samples while it recorded, so the numbers are too low.",
                );
            }
            if let Some(file) = record.file {
                tables.add_object(&file, out)?;
            }
            if let Some(thread) = record.thread {
                tables.threads.insert(thread.id, thread);
                limits::PARTS.check(tables.threads.len() as u64)?;
            }
            if let Some(recording) = record.recording {
                tables.recording = recording;
            }
        }
        if !records.rest.trim_ascii().is_empty() {
            out.warn_file_incomplete("More data follows the profile, and was left out.");
        }
        Ok(tables)
    }

    fn add_object(&mut self, file: &messages::File, out: &mut Builder) -> Result<()> {
        // The code without a name counts as one more symbol.
        self.symbol_count += file.symbols.len() as u64 + 1;
        limits::FUNCTIONS.check(self.symbol_count)?;
        let path = out.path(&String::from_utf8_lossy(&file.path));
        let symbols = file.symbols.iter();
        let symbols = symbols.map(|name| out.name(&String::from_utf8_lossy(name)));
        let symbols = symbols.collect();
        let object = Object {
            path,
            is_kernel: file.path == KERNEL_OBJECT.as_bytes(),
            symbols,
        };
        self.objects.insert(file.id, object);
        out.check()
    }

    /// Java's overloads have one name, and so become one function.
    pub fn function(&self, call: &Call, out: &mut Builder) -> Result<FunctionId> {
        let missing = || {
            Error::new(
                "This simpleperf file is damaged: a stack names a file or a symbol that is missing.",
            )
        };
        let object = self.objects.get(&call.file).ok_or_else(missing)?;
        let name = match usize::try_from(call.symbol) {
            Ok(symbol) => *object.symbols.get(symbol).ok_or_else(missing)?,
            Err(_) => out.name(UNKNOWN_NAME),
        };
        Ok(out.function(Function {
            name,
            object: object.path,
            ..Function::default()
        }))
    }

    pub fn is_unnamed_kernel(&self, call: &Call) -> bool {
        call.symbol < 0
            && self
                .objects
                .get(&call.file)
                .is_some_and(|object| object.is_kernel)
    }

    /// Such as `com.example.shop 4100`. A process has the name of its first thread.
    pub fn process_title(&self, process: u32) -> String {
        let first_thread = self.threads.get(&process);
        let name = first_thread.map_or(&b"Process"[..], |thread| &thread.name);
        // The title is repeated for every thread, so it is kept short.
        let name = &name[..name.len().min(LONGEST_PROCESS_NAME)];
        format!("{} {process}", String::from_utf8_lossy(name))
    }
}
