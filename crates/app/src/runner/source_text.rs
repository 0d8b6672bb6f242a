//! Reads the user's source files for a worker.

use crate::dom::browser_file;
use crate::files::FileHandle;
use crate::question::GetSourceFiles;
use crate::worker_client::WorkerClient;
use crate::workspace::ExportJob;
use wasm_bindgen_futures::JsFuture;

const MOST_SOURCE_BYTES: u64 = 32_000_000;

/// Gives the worker the text of every file that is known to be one of the profile's, whether or not it has been shown.
/// Returns a message for each file that could not be read.
pub async fn send_all_sources(worker: &WorkerClient, job: &ExportJob) -> Vec<String> {
    let files = worker.ask(job.lens.clone(), &GetSourceFiles).await;
    let mut faults = Vec::new();
    for wanted in files.unwrap_or_default() {
        if let Some(source) = job.source_choices.to_give(&wanted, &job.sources)
            && let Err(fault) = send_source(worker, wanted.id, Some(&source)).await
        {
            faults.push(fault);
        }
    }
    faults
}

pub async fn send_source(
    worker: &WorkerClient,
    file: u32,
    source: Option<&FileHandle>,
) -> Result<(), String> {
    let text = match source {
        Some(source) => Some(text_of(source).await?),
        None => None,
    };
    let outcome = worker.set_source(file, text).await;
    outcome.map_err(|failure| failure.message)
}

async fn text_of(file: &FileHandle) -> Result<String, String> {
    let name = &file.name;
    if file.size > MOST_SOURCE_BYTES {
        return Err(format!(
            "{name} is above the limit of 32 MB for a source file."
        ));
    }
    let text = JsFuture::from(browser_file(file).text()).await.ok();
    text.and_then(|text| text.as_string())
        .ok_or_else(|| format!("{name} could not be read. If it has changed, add it again."))
}
