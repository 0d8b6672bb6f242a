//! The ways out: downloads, reports and the clipboard.

use super::sourcing::send_all_sources;
use super::{Workspace, task};
use crate::host;
use crate::link::Parameters;
use crate::view_state::ViewState;
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use js_sys::{Array, Uint8Array};
use profscope_protocol::{Export, TableQuery};
use web_sys::Blob;

const TOAST_MS: u32 = 2500;

enum Destination {
    Download(String),
    Report { name: String, view_state: String },
    Clipboard,
}

impl Workspace {
    /// A file's name may tell as much as its content, so redaction drops it too.
    fn file_name(&self, ending: &str) -> String {
        let name = self
            .current()
            .filter(|_| self.redact.is_none())
            .map_or("profile", |profile| &profile.name);
        format!("{name}.{ending}")
    }

    pub(super) fn save(&mut self, export: Export, ending: &str) {
        self.export(export, Destination::Download(self.file_name(ending)));
    }

    pub(super) fn copy_table(&mut self, query: TableQuery) {
        self.export(Export::Tsv(query), Destination::Clipboard);
    }

    pub(super) fn save_report(&mut self) {
        let Some(profile) = self.current() else {
            return;
        };
        let mut parameters = Parameters::default();
        let mut view_state = ViewState::clone(&profile.view_state);
        if self.redact.is_some() {
            view_state.lens.filter.text.clear();
            view_state.lens.replace_patterns_by_lists();
        } else {
            parameters.add("name", &profile.name);
            parameters.add(
                "baseline-name",
                self.baseline_name(profile).unwrap_or_default(),
            );
        }
        parameters.add_view(&view_state);
        let destination = Destination::Report {
            name: self.file_name("html"),
            view_state: parameters.text(),
        };
        self.export(
            Export::Report {
                with_source: self.include_source && self.redact.is_none(),
            },
            destination,
        );
    }

    fn export(&mut self, export: Export, destination: Destination) {
        let (Some(question_context), Some(profile)) = (self.question_context(), self.current())
        else {
            return;
        };
        let (redact, choices, sources) = (
            self.redact,
            profile.source_choices.clone(),
            self.sources.clone(),
        );
        self.panel = None;
        self.spawn(Box::pin(async move {
            let mut faults = Vec::new();
            if export == (Export::Report { with_source: true }) {
                faults = send_all_sources(&question_context, &choices, &sources).await;
            }
            let unread = (!faults.is_empty())
                .then(|| format!("The report lacks some source. {}", faults.join(" ")));
            let outcome = match question_context
                .worker
                .export(question_context.lens, export, redact)
                .await
            {
                Ok((bytes, note)) => deliver(bytes, &destination).await.map(|()| note.or(unread)),
                Err(failure) => Err(failure.message),
            };
            task(move |workspace| match (outcome, destination) {
                (Err(message), _) => workspace.fail(message),
                (Ok(Some(note)), _) => workspace.tell(note),
                (Ok(None), Destination::Clipboard) => workspace.flash("Table copied"),
                (Ok(None), _) => {}
            })
        }));
    }

    pub(super) fn copy_link(&mut self) {
        self.panel = None;
        if self.redact.is_some() {
            return self.tell(
                "No link was copied: a link opens the original file, with all its paths and names. Use Save report \
                 to share a redacted profile."
                    .into(),
            );
        }
        let Some(link) = self.link() else {
            return self.tell(
                "A link can only name profiles that are published on the same site as the viewer, and opened as \
                 #profile=path. To share a profile from your device, use Save report."
                    .into(),
            );
        };
        self.spawn(Box::pin(async move {
            let outcome = host::copy_text(&link).await;
            task(move |workspace| match outcome {
                Ok(()) => workspace.flash("Link copied"),
                Err(message) => workspace.tell(format!("{message} The link is {link}")),
            })
        }));
    }

    pub(super) fn copy_name(&mut self, name: String) {
        self.spawn(Box::pin(async move {
            let outcome = host::copy_text(&name).await;
            task(move |workspace| match outcome {
                Ok(()) => workspace.flash("Name copied"),
                Err(message) => workspace.tell(format!("{message} The name is {name}")),
            })
        }));
    }

    fn link(&self) -> Option<String> {
        let profile = self.current()?;
        let mut parameters = Parameters::default();
        parameters.add("profile", profile.link.as_ref()?);
        if let Some(baseline) = &profile.baseline {
            parameters.add("baseline", baseline.link.as_ref()?);
        }
        parameters.add_view(&profile.view_state);
        let address = window().location().href().ok()?;
        Some(format!(
            "{}#{}",
            address.split('#').next()?,
            parameters.text()
        ))
    }

    fn flash(&mut self, text: &str) {
        let post = self.post.clone();
        self.toast = Some(text.into());
        self.toast_timer = Some(Timeout::new(TOAST_MS, move || {
            post.emit(task(|workspace| workspace.toast = None))
        }));
    }
}

async fn deliver(bytes: Uint8Array, destination: &Destination) -> Result<(), String> {
    match destination {
        Destination::Download(name) => {
            // Without a type of its own a download may be given `.txt` as well.
            let options = web_sys::BlobPropertyBag::new();
            options.set_type("application/octet-stream");
            let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&bytes), &options);
            host::download(
                name,
                &blob.map_err(|_| "The export is too large for this browser.")?,
            );
        }
        Destination::Report { name, view_state } => {
            host::download(name, &host::assemble_report(view_state, &[bytes]).await?)
        }
        Destination::Clipboard => {
            host::copy_text(&String::from_utf8_lossy(&bytes.to_vec())).await?
        }
    }
    Ok(())
}
