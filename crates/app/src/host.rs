//! The host object of `www/js/types.d.ts`. An error is a sentence for the user.

use crate::dom::file_handle;
use crate::files::FileHandle;
use crate::workspace::Handover;
use js_sys::{Array, Promise, Uint8Array};
use profscope_protocol::Selected;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DataTransfer, File, Worker};
use yew::Callback;

/// What a saved report holds.
pub struct SavedReport {
    /// Parameters in the form of a link's, which say what view the report opens with.
    pub parameters: String,
    pub profiles: Vec<Uint8Array>,
}

mod js {
    use super::*;

    #[wasm_bindgen]
    extern "C" {
        pub type Host;
        #[wasm_bindgen(thread_local_v2, js_name = profscope)]
        pub static HOST: Host;
        #[wasm_bindgen(method, getter)]
        pub fn hosted(host: &Host) -> bool;
        #[wasm_bindgen(method, getter)]
        pub fn report(host: &Host) -> Option<Report>;
        #[wasm_bindgen(method, js_name = startWorker)]
        pub fn start_worker(host: &Host) -> Worker;
        #[wasm_bindgen(method, catch)]
        pub fn example(host: &Host, name: &str) -> Result<Promise, JsValue>;
        #[wasm_bindgen(method, catch, js_name = assembleReport)]
        pub fn assemble_report(
            host: &Host,
            view: &str,
            profiles: &Array,
        ) -> Result<Promise, JsValue>;
        #[wasm_bindgen(method, catch, js_name = fetchProfile)]
        pub fn fetch_profile(host: &Host, path: &str) -> Result<Promise, JsValue>;
        #[wasm_bindgen(method, catch, js_name = droppedFiles)]
        pub fn dropped_files(host: &Host, transfer: &DataTransfer) -> Result<Promise, JsValue>;
        #[wasm_bindgen(method, catch)]
        pub fn unpack(host: &Host, archive: &File) -> Result<Promise, JsValue>;
        #[wasm_bindgen(method)]
        pub fn download(host: &Host, name: &str, data: &Blob);
        #[wasm_bindgen(method, catch)]
        pub fn notices(host: &Host) -> Result<Promise, JsValue>;

        #[wasm_bindgen(method, getter)]
        pub fn embedder(host: &Host) -> Option<Embedder>;

        pub type Embedder;
        #[wasm_bindgen(method)]
        pub fn listen(embedder: &Embedder, take: JsValue);
        #[wasm_bindgen(method)]
        pub fn answer(embedder: &Embedder, errors: &str);
        #[wasm_bindgen(method)]
        pub fn select(embedder: &Embedder, function: &str, file: Option<&str>, line: Option<u32>);

        pub type Report;
        #[wasm_bindgen(method, getter)]
        pub fn view(report: &Report) -> String;
        #[wasm_bindgen(method, getter)]
        pub fn profiles(report: &Report) -> Array;

        pub type Dropped;
        #[wasm_bindgen(method, getter)]
        pub fn file(dropped: &Dropped) -> File;
        #[wasm_bindgen(method, getter)]
        pub fn path(dropped: &Dropped) -> String;

        #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
        pub fn write_text(text: &str) -> Result<Promise, JsValue>;
    }
}

/// Whether this is the site, and not the single file.
pub fn hosted() -> bool {
    js::HOST.with(js::Host::hosted)
}

pub fn is_framed() -> bool {
    js::HOST.with(js::Host::embedder).is_some()
}

pub fn listen_to_embedder(take: Callback<Handover>) {
    if let Some(embedder) = js::HOST.with(js::Host::embedder) {
        let take = Closure::<dyn Fn(Array, Array, String)>::new(move |files, baseline, view| {
            take.emit(Handover {
                files: handles(&files),
                baseline: handles(&baseline),
                view,
            })
        });
        embedder.listen(take.into_js_value());
    }
}

pub fn answer_embedder(errors: &str) {
    if let Some(embedder) = js::HOST.with(js::Host::embedder) {
        embedder.answer(errors);
    }
}

pub fn tell_selection(selected: &Selected) {
    if let Some(embedder) = js::HOST.with(js::Host::embedder) {
        embedder.select(&selected.function, selected.file.as_deref(), selected.line);
    }
}

pub fn report() -> Option<SavedReport> {
    let report = js::HOST.with(js::Host::report)?;
    Some(SavedReport {
        parameters: report.view(),
        profiles: report
            .profiles()
            .iter()
            .map(JsCast::unchecked_into)
            .collect(),
    })
}

pub fn start_worker() -> Worker {
    js::HOST.with(js::Host::start_worker)
}

pub async fn example(name: &str) -> Result<File, String> {
    settled(js::HOST.with(|host| host.example(name)))
        .await
        .map(JsCast::unchecked_into)
}

pub async fn assemble_report(view: &str, profiles: &[Uint8Array]) -> Result<Blob, String> {
    let profiles = profiles.iter().collect();
    settled(js::HOST.with(|host| host.assemble_report(view, &profiles)))
        .await
        .map(JsCast::unchecked_into)
}

pub async fn fetch_profile(path: &str) -> Result<File, String> {
    settled(js::HOST.with(|host| host.fetch_profile(path)))
        .await
        .map(JsCast::unchecked_into)
}

/// Call this inside the drop handler, and await it later: the browser empties the transfer afterwards.
pub fn dropped_files(
    transfer: &DataTransfer,
) -> impl Future<Output = Result<Vec<FileHandle>, String>> + use<> {
    listed_files(js::HOST.with(|host| host.dropped_files(transfer)))
}

/// The files in a zip or tar file.
pub async fn unpack(archive: &File) -> Result<Vec<FileHandle>, String> {
    listed_files(js::HOST.with(|host| host.unpack(archive))).await
}

async fn listed_files(promise: Result<Promise, JsValue>) -> Result<Vec<FileHandle>, String> {
    Ok(handles(settled(promise).await?.unchecked_ref()))
}

fn handles(files: &Array) -> Vec<FileHandle> {
    let handle = |dropped: js::Dropped| FileHandle {
        path: dropped.path(),
        ..file_handle(dropped.file())
    };
    files
        .iter()
        .map(JsCast::unchecked_into)
        .map(handle)
        .collect()
}

pub fn download(name: &str, data: &Blob) {
    js::HOST.with(|host| host.download(name, data));
}

pub async fn notices() -> Result<String, String> {
    settled(js::HOST.with(js::Host::notices))
        .await
        .map(|text| text.as_string().unwrap_or_default())
}

pub async fn copy_text(text: &str) -> Result<(), String> {
    match settled(js::write_text(text)).await {
        Ok(_) => Ok(()),
        Err(_) => Err("The browser did not let Profscope use the clipboard.".into()),
    }
}

async fn settled(promise: Result<Promise, JsValue>) -> Result<JsValue, String> {
    let outcome = match promise {
        Ok(promise) => JsFuture::from(promise).await,
        Err(error) => Err(error),
    };
    outcome.map_err(|error| match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => "The browser refused, and gave no reason.".into(),
    })
}
