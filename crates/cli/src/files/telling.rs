//! What the tool says on standard error about the files that it has read: their warnings, and which were left out.

use super::inputs::{GivenInput, Input};
use crate::options::{Reading, Telling};
use crate::terminal;
use profscope_model::profile::{Fate, Profile, Verdict, Warning, WarningKind};
use profscope_plan::{Arrival, Plan};
use profscope_protocol::UnusedCompanion;
use profscope_views::{wanted_files, warning_text};
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;

const MOST_WANTED_NAMED: usize = 8;
const MOST_REFUSED_NAMED: usize = 8;

/// Says each thing once, although a file may be read twice and the runs of a folder have much in common.
#[derive(Default)]
pub(super) struct Teller {
    telling: Telling,
    has_range: bool,
    printed: RefCell<HashSet<String>>,
    /// The warnings of single files, which a sum of those files need not repeat.
    told: RefCell<Vec<Warning>>,
}

impl Teller {
    pub fn new(reading: &Reading) -> Self {
        Self {
            telling: reading.telling,
            has_range: reading.time.is_some(),
            ..Self::default()
        }
    }

    fn warnings<'a>(&self, profile: &'a Profile) -> impl Iterator<Item = &'a Warning> {
        profile
            .notes
            .warnings
            .iter()
            .filter(|warning| self.has_range || warning.kind != WarningKind::AboutTimes)
    }

    fn is_news(&self, text: &str) -> bool {
        self.telling != Telling::Nothing && self.printed.borrow_mut().insert(text.into())
    }

    fn warn(&self, text: &str) {
        if self.is_news(text) {
            terminal::warn(text);
        }
    }

    fn note(&self, text: &str) {
        if self.is_news(text) {
            terminal::note(text);
        }
    }

    fn leave_out(&self, file: &GivenInput, reason: &str) {
        self.warn(&format!("{} was left out. {reason}", file.name));
    }

    /// For one file, as soon as it has been read.
    pub fn tell_notes(&self, name: &str, profile: &Profile) {
        for warning in self.warnings(profile) {
            self.warn(&format!("{name}: {}", warning_text(warning)));
        }
        self.told
            .borrow_mut()
            .extend_from_slice(&profile.notes.warnings);
        if let Some(first) = profile.notes.skipped.first() {
            let (count, line) = (profile.notes.skipped_lines, first.first);
            self.note(&format!(
                "{name}: skipped {count} line(s) that are no part of the profile, from line {line} on."
            ));
        }
    }

    /// The warnings that came of adding these files up, or of naming their addresses.
    pub fn tell_later_warnings(&self, files: &[&GivenInput], profile: &Profile) {
        if let [only] = files {
            return self.tell_notes(&only.name, profile);
        }
        for warning in self.warnings(profile) {
            if !self.told.borrow().contains(warning) {
                self.warn(&warning_text(warning));
            }
        }
    }

    /// Says which of the plan's files have added nothing to the profile. Nobody chose the files of an archive or a folder
    /// one by one, so it is no fault that some of those are of no use.
    pub fn tell_unused(&self, plan: &Plan<Input>, profile: &Profile) {
        let untaken = plan
            .companions
            .iter()
            .filter(|_| !has_taken_companions(profile));
        let mut enclosed_count = 0;
        for file in plan.sources.iter().chain(&plan.strays).chain(untaken) {
            match file.arrival {
                // `tell_companions` speaks of the files of `--executable`.
                _ if is_of_option(file) => {}
                Arrival::Chosen => self.leave_out(file, &file.inspection.refusal),
                Arrival::Enclosed => enclosed_count += 1,
            }
        }
        if enclosed_count > 0 {
            self.note(&format!(
                "Left out {enclosed_count} file(s) of the archive or folder that are no profile."
            ));
        }
    }

    /// Says which companions were refused and which were matched, and which files are still wanted.
    pub fn tell_companions(&self, plan: &Plan<Input>, profile: &Profile, reading: &Reading) {
        if !has_taken_companions(profile) && plan.companions.iter().any(is_of_option) {
            self.note("This profile has no addresses, so --executable adds nothing to it.");
        }
        let taken = plan
            .companions
            .iter()
            .filter(|_| profile.capabilities.takes_companions);
        for file in taken {
            match profile.notes.companions.fate_of(&file.name) {
                Fate::Refused(reason) => self.leave_out(file, reason),
                Fate::NotNeeded if file.arrival == Arrival::Chosen => {
                    self.leave_out(file, UnusedCompanion::NOT_NEEDED)
                }
                Fate::NotNeeded | Fate::Used => {}
            }
        }
        for (name, reason) in refused_finds(plan, profile).take(MOST_REFUSED_NAMED) {
            // Redaction cannot conceal a path that the command line does not have.
            let name = if reading.redact.is_some() {
                "A file"
            } else {
                name
            };
            self.warn(&format!("{name} was found, but left out. {reason}"));
        }
        // The remaining notes name files that only the profile knows, which redaction could not conceal.
        if reading.redact.is_some() {
            return;
        }
        if let Some(matches) = profile
            .notes
            .companions
            .matches()
            .filter(|_| self.telling == Telling::All)
        {
            self.note(&matches);
        }
        let mut wanted = wanted_files(profile);
        // The tool starts a program through `env`, which is nothing to the user.
        wanted.retain(|file| {
            self.telling == Telling::All || !file.starts_with("the debug file of env")
        });
        if wanted.len() > MOST_WANTED_NAMED {
            wanted.truncate(MOST_WANTED_NAMED);
            wanted.push("and more".into());
        }
        if !wanted.is_empty() {
            self.note(&format!(
                "For more names, add with --executable: {}.",
                wanted.join(", ")
            ));
        }
    }
}

/// The files that the tool found by itself and did not use, each with the reason.
fn refused_finds<'a>(
    plan: &'a Plan<Input>,
    profile: &'a Profile,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let notes = &profile.notes.companions;
    // The tool may find a file that was also given, under another path.
    let is_given = |found: &Path| {
        let mut given = plan.companions.iter().map(|file| &file.handle.path);
        given.any(|path| {
            path.file_name() == found.file_name()
                && path.canonicalize().ok() == found.canonicalize().ok()
        })
    };
    notes
        .uses
        .iter()
        .filter_map(move |each| match &each.verdict {
            Verdict::Refused(reason)
                if notes.fate_of(&each.name) != Fate::Used && !is_given(Path::new(&each.name)) =>
            {
                Some((&*each.name, &**reason))
            }
            _ => None,
        })
}

/// Whether `--executable` gave this file. Only those were not inspected, and so have no refusal.
fn is_of_option(file: &GivenInput) -> bool {
    file.inspection.refusal.is_empty()
}

fn has_taken_companions(profile: &Profile) -> bool {
    profile.capabilities.takes_companions || !profile.notes.companions.uses.is_empty()
}
