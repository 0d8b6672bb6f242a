//! The ways out: downloads, reports and the clipboard.

use super::{CopyKind, Destination, Effect, ExportJob, Topic, WorkerId, Workspace};
use crate::link::ViewParameters;
use crate::view_state::ViewState;
use profscope_protocol::link::{self, Parameters};
use profscope_protocol::{Export, TableQuery};

impl Workspace {
    /// The name for a download. A profile's file name may reveal as much as its content, so redaction drops it too.
    fn file_name(&self, ending: &str) -> String {
        let name = self
            .current()
            .filter(|_| self.export_options.redact.is_none())
            .map_or("profile", |profile| &profile.name);
        format!("{name}.{ending}")
    }

    pub(super) fn save(&mut self, export: Export, ending: &str) {
        self.export(
            export,
            Destination::Download {
                name: self.file_name(ending),
            },
        );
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
        if self.export_options.redact.is_some() {
            view_state.lens.redact();
        } else {
            parameters.add(link::NAME, &profile.name);
            parameters.add(
                link::BASELINE_NAME,
                self.baseline_name(profile).unwrap_or_default(),
            );
        }
        parameters.add_view(&view_state);
        parameters.add_chart_zoom(profile.positions.borrow().shown_zoom);
        let destination = Destination::Report {
            name: self.file_name("html"),
            parameters: parameters.text(),
        };
        self.export(
            Export::Report {
                with_source: self.export_options.include_source
                    && self.export_options.redact.is_none(),
                with_disassembly: self.export_options.include_disassembly,
            },
            destination,
        );
    }

    fn export(&mut self, export: Export, destination: Destination) {
        let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) else {
            return;
        };
        let job = ExportJob {
            worker,
            lens: self.lens(profile).for_export(&export),
            export,
            redact: self.export_options.redact,
            destination,
            source_choices: profile.source_choices.clone(),
            sources: self.sources.clone(),
        };
        self.begin_export();
        self.effects.push(Effect::Export(Box::new(job)));
    }

    /// Closes the menu and removes the messages about the last export. Returns the topic for messages about this one.
    fn begin_export(&mut self) -> Topic {
        self.overlays.panel = None;
        let topic = self
            .current()
            .map_or(Topic::Batch, |profile| Topic::Export(profile.id));
        self.forget_messages(topic);
        topic
    }

    pub(super) fn exported(
        &mut self,
        worker: WorkerId,
        destination: &Destination,
        outcome: Result<Option<String>, String>,
    ) {
        // If the tab was closed meanwhile, nobody waits for the outcome. If the worker died, that is reported
        // separately.
        let Some(id) = self.profile_of(worker).map(|profile| profile.id) else {
            return;
        };
        match outcome {
            Err(message) => self.fail(Topic::Export(id), message),
            Ok(Some(note)) => self.tell(Topic::Export(id), note),
            Ok(None) if *destination == Destination::Clipboard => self.show_toast("Table copied"),
            Ok(None) => {}
        }
    }

    pub(super) fn copy_link(&mut self) {
        let topic = self.begin_export();
        if self.export_options.redact.is_some() {
            return self.tell(
                topic,
                "No link was copied: a link opens the original file, with all its paths and names. Use Save report \
                 to share a redacted profile."
                    .into(),
            );
        }
        let Some(parameters) = self.link_parameters() else {
            return self.tell(
                topic,
                "A link can only name profiles that are published on the same site as the viewer, and opened as \
                 #profile=path. To share a profile from your device, or one that you added executables to, use Save report."
                    .into(),
            );
        };
        if let (Some(profile), Some(worker)) = (self.current(), self.current_worker()) {
            self.effects.push(Effect::CopyLink {
                worker,
                lens: self.lens(profile),
                parameters: parameters.text(),
            });
        }
    }

    /// If the clipboard refused the text, a message shows the text so that the user can copy it by hand.
    pub(super) fn copied(&mut self, kind: CopyKind, text: &str, outcome: Result<(), String>) {
        let topic = self.begin_export();
        match (kind, outcome) {
            (CopyKind::Link, Ok(())) => self.show_toast("Link copied"),
            (CopyKind::Name, Ok(())) => self.show_toast("Name copied"),
            (CopyKind::Link, Err(message)) => {
                self.tell(topic, format!("{message} The link is {text}"))
            }
            (CopyKind::Name, Err(message)) => {
                self.tell(topic, format!("{message} The name is {text}"))
            }
        }
    }

    /// `None` unless the profile and its baseline were both opened by links.
    fn link_parameters(&self) -> Option<Parameters> {
        let profile = self.current()?;
        let mut parameters = Parameters::default();
        parameters.add("profile", profile.arrival.link.as_ref()?);
        if let Some(baseline) = &profile.baseline {
            parameters.add("baseline", baseline.link.as_ref()?);
        }
        parameters.add_view(&profile.view_state);
        parameters.add_chart_zoom(profile.positions.borrow().shown_zoom);
        Some(parameters)
    }

    fn show_toast(&mut self, text: &str) {
        self.overlays.toast = Some(text.into());
        self.effects.push(Effect::StartToastTimer);
    }
}
