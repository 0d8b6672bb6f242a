//! A `File` of which only some parts are needed. All of this must be used within [`reading`](crate::source::reading).

use crate::source::{slice, unreadable};
use profscope_model::Result;
use profscope_readers::binaries::{Companion, Source};
use std::io::{self, BufReader, Read};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::File;

/// The size of the first read of a file's start, which is enough to recognise nearly every file. Each later read
/// doubles the amount read.
const FIRST_READ_BYTES: u64 = 1 << 16;
const LARGEST_READ_BYTES: u64 = 1 << 20;

struct Slices(File);

impl Source for Slices {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn modified_at(&self) -> Option<u64> {
        Some((self.0.last_modified() / 1000.0) as u64)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let bytes = slice(
            &self.0,
            offset as f64,
            (offset + buffer.len() as u64) as f64,
        )?;
        if bytes.length() as usize != buffer.len() {
            return Err(unreadable(JsValue::UNDEFINED));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

/// Wraps a file for random access.
pub fn companion(file: &File, path: &str) -> Companion {
    Companion {
        name: path.into(),
        source: Rc::new(Slices(file.clone())),
    }
}

/// Reads a file from its start in growing pieces, for a reader that will most likely stop early.
pub fn start_of(file: &File) -> impl Read {
    let slices = Slices(file.clone());
    let capacity = slices.size().clamp(1, LARGEST_READ_BYTES) as usize;
    BufReader::with_capacity(
        capacity,
        Start {
            slices,
            position: 0,
        },
    )
}

struct Start {
    slices: Slices,
    position: u64,
}

impl Read for Start {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.slices.size() - self.position;
        let count = left
            .min(self.position.max(FIRST_READ_BYTES))
            .min(buffer.len() as u64);
        if count > 0 {
            let read = self
                .slices
                .read_at(self.position, &mut buffer[..count as usize]);
            read.map_err(io::Error::other)?;
        }
        self.position += count;
        Ok(count as usize)
    }
}
