//! Has the worker write an export, and hands it to the user.

use super::source_text::send_all_sources;
use crate::host;
use crate::question::WriteLink;
use crate::worker_client::WorkerClient;
use crate::workspace::{Destination, ExportJob};
use js_sys::{Array, Uint8Array};
use profscope_protocol::Export;
use profscope_protocol::link::Wording;
use web_sys::Blob;

/// A success may come with a note on what was estimated or left out.
pub async fn export(worker: &WorkerClient, job: &ExportJob) -> Result<Option<String>, String> {
    let mut unread = Vec::new();
    if matches!(
        job.export,
        Export::Report {
            with_source: true,
            ..
        }
    ) {
        unread = send_all_sources(worker, job).await;
    }
    let exported = worker
        .export(job.lens.clone(), job.export.clone(), job.redact)
        .await;
    let (bytes, note) = exported.map_err(|failure| failure.message)?;
    deliver(bytes, worker, job).await?;
    if note.is_none() && !unread.is_empty() {
        return Ok(Some(format!(
            "The report lacks some source. {}",
            unread.join(" ")
        )));
    }
    Ok(note)
}

async fn deliver(bytes: Uint8Array, worker: &WorkerClient, job: &ExportJob) -> Result<(), String> {
    match &job.destination {
        Destination::Download { name } => {
            // Without an explicit MIME type, a browser may append `.txt` to the download's name.
            let options = web_sys::BlobPropertyBag::new();
            options.set_type("application/octet-stream");
            let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&bytes), &options);
            host::download(
                name,
                &blob.map_err(|_| "The export is too large for this browser.")?,
            );
        }
        Destination::Report { name, parameters } => {
            // A key is a digest of a real name, which a redacted report must not hold. So reports use numbers.
            let numbered = WriteLink(parameters.clone(), Wording::Numbers);
            let numbered = worker.ask(job.lens.clone(), &numbered).await;
            let parameters = numbered.map_err(|failure| failure.message)?;
            host::download(name, &host::assemble_report(&parameters, &[bytes]).await?)
        }
        Destination::Clipboard => {
            host::copy_text(&String::from_utf8_lossy(&bytes.to_vec())).await?
        }
    }
    Ok(())
}
