//! A `File` as `Read`. A stream is about twice as fast as `FileReaderSync`, and fetches while the last chunk is parsed.
//! But a stream can be awaited only between a loader's steps. If a step needs more bytes than have arrived, the stream
//! is dropped and the rest of the file is read in synchronous slices.
//!
//! A worker that may not read files itself gets their bytes from the page, through a [`relay::Relay`].

mod relay;

use js_sys::{ArrayBuffer, RangeError, Uint8Array};
use profscope_model::{Error, ErrorKind, Result};
use relay::relay;
use std::cell::{Cell, RefCell};
use std::io::{self, Read};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

const CHUNK_BYTES: u32 = 4 << 20;
/// More than `Loader::start` reads of a plain file, so that such a file stays on the stream.
const FIRST_CHUNK_BYTES: u32 = 128 << 10;

/// Runs `attempt`, within which all reading of `files` must happen. If the attempt needed bytes that the relay had not
/// fetched, they are fetched and the attempt is repeated.
pub async fn reading<T>(files: &[File], attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
    if let Some(relay) = relay() {
        JsFuture::from(relay.begin(files.iter().collect()))
            .await
            .map_err(unreadable)?;
    }
    loop {
        let outcome = attempt().await;
        let Some(relay) = relay() else { return outcome };
        let has_more = JsFuture::from(relay.fetch_missed())
            .await
            .is_ok_and(|fetched| fetched.is_truthy());
        if !has_more {
            relay.end();
            return outcome;
        }
    }
}

pub struct Source<'a> {
    file: File,
    stream: RefCell<Option<ReadableStreamByobReader>>,
    /// What has been fetched and not yet read.
    unread: RefCell<Uint8Array>,
    /// Where in the file `unread` starts.
    position: Cell<f64>,
    /// Called with the new position after each read.
    on_read: &'a dyn Fn(f64),
}

impl<'a> Source<'a> {
    /// For a reader that never awaits.
    pub fn of_slices(file: File, on_read: &'a dyn Fn(f64)) -> Self {
        Self {
            file,
            stream: RefCell::new(None),
            unread: RefCell::new(Uint8Array::new_with_length(0)),
            position: Cell::new(0.0),
            on_read,
        }
    }

    pub fn new(file: File, on_read: &'a dyn Fn(f64)) -> Self {
        let stream = RefCell::new(open_stream(&file));
        let size = file.size().clamp(1.0, CHUNK_BYTES.into()) as u32;
        let unread = RefCell::new(Uint8Array::new(&ArrayBuffer::new(size)).subarray(0, 0));
        Self {
            file,
            stream,
            unread,
            position: Cell::new(0.0),
            on_read,
        }
    }

    /// Awaits the next chunk, if the last is used up and the stream is alive.
    pub async fn wait_for_bytes(&self) -> Result<()> {
        if let Some(relay) = relay() {
            let fetched = JsFuture::from(relay.read_ahead(&self.file, self.position.get()));
            return fetched.await.map(drop).map_err(unreadable);
        }
        let mut chunk = self.unread.borrow().clone();
        let Some(stream) = self.stream.borrow().clone().filter(|_| chunk.length() == 0) else {
            return Ok(());
        };
        let wanted = if self.position.get() == 0.0 {
            FIRST_CHUNK_BYTES
        } else {
            1
        };
        let mut filled = 0;
        while filled < wanted.min(chunk.buffer().byte_length()) {
            let room = Uint8Array::new_with_byte_offset(&chunk.buffer(), filled);
            let result = JsFuture::from(stream.read_with_array_buffer_view(&room))
                .await
                .map_err(unreadable)?;
            let result: ReadableStreamReadResult = result.unchecked_into();
            // A read takes the buffer away and hands it back under a new view.
            chunk = result.get_value().unchecked_into();
            filled += chunk.length();
            if result.get_done() == Some(true) {
                self.stream.take();
                break;
            }
        }
        self.unread
            .replace(Uint8Array::new_with_byte_offset_and_length(
                &chunk.buffer(),
                0,
                filled,
            ));
        Ok(())
    }

    fn drop_stream(&self) {
        if let Some(stream) = self.stream.take() {
            // Cancelling a broken stream rejects, and a rejection that nobody handles would end the worker.
            let cancelled = JsFuture::from(stream.cancel());
            wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
        }
    }
}

impl Read for &Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (mut unread, position, size) = (
            self.unread.borrow_mut(),
            self.position.get(),
            self.file.size(),
        );
        if unread.length() == 0 && position < size && !buffer.is_empty() {
            self.drop_stream();
            let chunk = match relay() {
                Some(relay) => relay.read_on(&self.file, position).map_err(not_relayed),
                None => slice(
                    &self.file,
                    position,
                    size.min(position + f64::from(CHUNK_BYTES)),
                ),
            };
            *unread = chunk.map_err(io::Error::other)?;
            if unread.length() == 0 {
                return Err(io::Error::other(unreadable(JsValue::UNDEFINED)));
            }
        }
        let count = unread.length().min(buffer.len() as u32);
        unread
            .subarray(0, count)
            .copy_to(&mut buffer[..count as usize]);
        *unread = unread.subarray(count, unread.length());
        self.position.set(position + f64::from(count));
        (self.on_read)(self.position.get());
        Ok(count as usize)
    }
}

impl Drop for Source<'_> {
    fn drop(&mut self) {
        self.drop_stream();
    }
}

/// Opens a stream that fills our own buffer. `None` if a relay is in use or the browser has no such streams.
fn open_stream(file: &File) -> Option<ReadableStreamByobReader> {
    if relay().is_some() {
        return None;
    }
    // An empty piece is tried first, because WebKit loads all of a stream into memory even if nobody reads it.
    ReadableStreamByobReader::new(&file.slice_with_f64_and_f64(0.0, 0.0).ok()?.stream()).ok()?;
    ReadableStreamByobReader::new(&file.stream()).ok()
}

pub fn slice(file: &File, start: f64, end: f64) -> Result<Uint8Array> {
    if let Some(relay) = relay() {
        return relay.slice(file, start, end).map_err(not_relayed);
    }
    let bytes =
        || FileReaderSync::new()?.read_as_array_buffer(&file.slice_with_f64_and_f64(start, end)?);
    bytes()
        .map(|buffer| Uint8Array::new(&buffer))
        .map_err(unreadable)
}

/// Converts a relay's error. A `RangeError` means that the relay's limit was passed, and has a message for the user.
fn not_relayed(error: JsValue) -> Error {
    match error.dyn_into::<RangeError>() {
        Ok(refusal) => Error {
            kind: ErrorKind::PastLimit,
            ..Error::new(refusal.message())
        },
        Err(error) => unreadable(error),
    }
}

/// The error for a failed read. It lists every cause, because browsers do not say reliably which one applies.
pub fn unreadable(_: JsValue) -> Error {
    Error::new(
        "The file could not be read: it was changed, moved or deleted after it was chosen, or may not be read. \
         If the profiler is still writing it, wait until it has finished. Then open it again.",
    )
}
