//! The threads that a recording's events name.

use super::chunk::{Chunk, Value};
use crate::common::threads::{ThreadPart, ThreadParts};
use hashbrown::HashMap;
use profscope_model::profile::Builder;

/// The ids that Java and the system give to a thread. A virtual thread has only the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ThreadKey {
    pub java: Option<u64>,
    pub system: Option<u64>,
}

impl ThreadKey {
    pub fn of<'a>(chunk: &Chunk<'a>, thread: Option<Value<'a>>) -> Self {
        let id = |field| chunk.number(thread?, field).filter(|&id| id > 0);
        Self {
            java: id("javaThreadId"),
            system: id("osThreadId"),
        }
    }

    pub fn is_virtual(self) -> bool {
        self.java.is_some() && self.system.is_none()
    }
}

#[derive(Default)]
pub(super) struct Threads {
    parts: ThreadParts,
    known: HashMap<ThreadKey, ThreadPart>,
    /// By the key of a thread's constant in the current chunk, which is quicker to find than its ids.
    in_chunk: HashMap<Option<u64>, ThreadPart>,
}

impl Threads {
    pub fn start_chunk(&mut self) {
        self.in_chunk.clear();
    }

    /// The part of a thread, which is started if it is new. Events without a thread share one.
    pub fn part_of<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        thread: Option<Value<'a>>,
        out: &mut Builder,
    ) -> ThreadPart {
        let find = || {
            let key = ThreadKey::of(chunk, thread);
            *self.known.entry(key).or_insert_with(|| {
                let name = |field| chunk.text(thread?, field).filter(|name| !name.is_empty());
                let name = name("javaName").or_else(|| name("osName"));
                let id = key.java.or(key.system).map(|id| id as i64);
                self.parts.start(&name.unwrap_or_default(), id, "", out)
            })
        };
        *self
            .in_chunk
            .entry(thread.and_then(|thread| thread.key))
            .or_insert_with(find)
    }
}
