//! `worker.wasm`: holds one open profile. It tells every format and reads Callgrind's, whose files are the largest, so
//! that those are never copied. Any other file goes on to `readers.wasm`, as does one that is not plain or gzipped,
//! or that has companions.

use js_sys::{Array, Date, Promise, Uint8Array};
use profscope_model::profile::{Merged, Profile};
use profscope_model::{Error, ErrorKind, Result};
use profscope_protocol::{Inlining, Opening};
use profscope_readers::binaries::Companions;
use profscope_readers::given::{self, GivenFile};
use profscope_readers::input::ReaderSet;
use profscope_web_readers::{head, read_file, reading};
use profscope_worker::OnProgress;
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

const PROGRESS_INTERVAL_MS: f64 = 150.0;

// `www/js/types.d.ts` explains these.
#[wasm_bindgen(js_namespace = profscopeWorker)]
extern "C" {
    #[wasm_bindgen(js_name = readInModule)]
    fn js_read_in_module(
        file: &File,
        executable: Option<&File>,
        companions: Array,
        opening: Uint8Array,
        on_read: &Closure<dyn Fn(f64)>,
    ) -> Promise;
    #[wasm_bindgen(js_name = dropReaders)]
    fn drop_readers();
}

fn main() {
    profscope_worker::serve(|files, opening, on_progress| {
        Box::pin(open(files, opening, on_progress))
    });
}

async fn open(files: Vec<File>, opening: Opening, on_progress: OnProgress) -> Result<Merged> {
    let first_added = files.len().saturating_sub(opening.added_count as usize);
    let progress = Rc::new(Progress {
        total_bytes: files[..first_added].iter().map(|file| file.size()).sum(),
        told_at: Cell::new(Date::now()),
        on_progress,
    });
    let mut given = Vec::new();
    let mut bytes_before = 0.0;
    for (file, path) in files.iter().zip(opening.paths) {
        given.push(BrowserFile {
            file: file.clone(),
            path,
            inlining: opening.inlining,
            bytes_before,
            progress: progress.clone(),
        });
        bytes_before += file.size();
    }
    let (given, added) = given.split_at(first_added);
    let merged = reading(&files, async || given::open(given, added).await).await;
    drop_readers();
    merged
}

/// Tells the page what share of all files has been read, a few times a second.
struct Progress {
    total_bytes: f64,
    told_at: Cell<f64>,
    on_progress: OnProgress,
}

impl Progress {
    fn go_to(&self, bytes: f64) {
        let now = Date::now();
        if now - self.told_at.get() >= PROGRESS_INTERVAL_MS {
            self.told_at.set(now);
            (self.on_progress)((bytes / self.total_bytes.max(1.0)).min(1.0) as f32);
        }
    }
}

struct BrowserFile {
    file: File,
    path: String,
    inlining: Option<Inlining>,
    /// The size of the files that are read before this one.
    bytes_before: f64,
    progress: Rc<Progress>,
}

impl GivenFile for BrowserFile {
    fn name(&self) -> String {
        self.file.name()
    }

    fn path(&self) -> String {
        self.path.clone()
    }

    fn head(&self) -> Vec<u8> {
        head(&self.file)
    }

    async fn read(&self, executable: Option<&Self>, companions: &[&Self]) -> Result<Profile> {
        let progress = self.progress.clone();
        let bytes_before = self.bytes_before;
        let on_read = move |position| progress.go_to(bytes_before + position);
        // No reader of this module has a use for an executable, or for any other companion.
        let none = Companions::default();
        if companions.is_empty() {
            match read_file(
                &self.file,
                None,
                &none,
                &ReaderSet::OF_WORKER_MODULE,
                &on_read,
            )
            .await
            {
                Err(error) if error.kind == ErrorKind::NeedsReadersModule => {}
                outcome => return outcome,
            }
        }
        let on_read = Closure::new(on_read);
        let opening = Opening {
            paths: companions
                .iter()
                .map(|companion| companion.path())
                .collect(),
            added_count: companions.len() as u32,
            inlining: self.inlining,
        };
        decoded(js_read_in_module(
            &self.file,
            executable.map(|executable| &executable.file),
            companions.iter().map(|companion| &companion.file).collect(),
            Uint8Array::from(&profscope_protocol::encode(&opening)[..]),
            &on_read,
        ))
        .await
    }
}

async fn decoded(reading: Promise) -> Result<Profile> {
    let bytes = JsFuture::from(reading)
        .await
        // Such as a lack of memory. It ends the worker, as it would in this module.
        .unwrap_or_else(|exception| wasm_bindgen::throw_val(exception))
        .unchecked_into::<Uint8Array>()
        .to_vec();
    profscope_protocol::decode(&bytes).unwrap_or_else(|| {
        Err(Error::new(
            "The profile did not arrive whole. Open it again.",
        ))
    })
}
