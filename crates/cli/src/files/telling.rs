//! What the tool says on standard error about the files that it has read: their warnings, and which were left out.

use super::inputs::{GivenInput, Input};
use crate::options::Reading;
use crate::terminal;
use profscope_model::profile::{Fate, Profile, Warning};
use profscope_plan::{Arrival, Plan};
use profscope_protocol::UnusedCompanion;
use profscope_views::{wanted_files, warning_text};
use std::cell::RefCell;

const MOST_WANTED_NAMED: usize = 8;

/// Remembers the warnings that it has printed, which a sum of their files need not repeat.
#[derive(Default)]
pub(super) struct Teller {
    told: RefCell<Vec<Warning>>,
}

impl Teller {
    /// For one file, as soon as it has been read.
    pub fn tell_notes(&self, name: &str, profile: &Profile) {
        for warning in &profile.notes.warnings {
            terminal::warn(&format!("{name}: {}", warning_text(warning)));
        }
        self.told
            .borrow_mut()
            .extend_from_slice(&profile.notes.warnings);
        if let Some(first) = profile.notes.skipped.first() {
            let (count, line) = (profile.notes.skipped_lines, first.first);
            terminal::note(&format!(
                "{name}: skipped {count} line(s) that are no part of the profile, from line {line} on."
            ));
        }
    }

    /// The warnings that came of adding these files up, or of naming their addresses.
    pub fn tell_later_warnings(&self, names: &[String], profile: &Profile) {
        let start = match names {
            [only] => format!("{only}: "),
            _ => String::new(),
        };
        for warning in &profile.notes.warnings {
            if !self.told.borrow().contains(warning) {
                terminal::warn(&format!("{start}{}", warning_text(warning)));
            }
        }
    }
}

/// Says which of the plan's files have added nothing to the profile. Nobody chose the files of an archive or a folder
/// one by one, so it is no fault that some of those are of no use.
pub(super) fn tell_unused(plan: &Plan<Input>, profile: &Profile) {
    let has_taken_any =
        profile.capabilities.takes_companions || !profile.notes.companions.uses.is_empty();
    let untaken = plan.companions.iter().filter(|_| !has_taken_any);
    let (mut enclosed_count, mut has_untaken_option) = (0, false);
    for file in plan.sources.iter().chain(&plan.strays).chain(untaken) {
        match file.arrival {
            // Only the files of `--executable` were not inspected, and so have no refusal.
            _ if file.inspection.refusal.is_empty() => has_untaken_option = true,
            Arrival::Chosen => leave_out(file, &file.inspection.refusal),
            Arrival::Enclosed => enclosed_count += 1,
        }
    }
    if enclosed_count > 0 {
        terminal::note(&format!(
            "Left out {enclosed_count} file(s) of the archive that are no profile."
        ));
    }
    if has_untaken_option {
        terminal::note("This profile has no addresses, so --executable adds nothing to it.");
    }
}

fn leave_out(file: &GivenInput, reason: &str) {
    terminal::warn(&format!("{} was left out. {reason}", file.name));
}

/// Says which companions were refused and which were matched, and which files are still wanted.
pub(super) fn tell_companions(plan: &Plan<Input>, profile: &Profile, reading: &Reading) {
    let taken = plan
        .companions
        .iter()
        .filter(|_| profile.capabilities.takes_companions);
    for file in taken {
        match profile.notes.companions.fate_of(&file.name) {
            Fate::Refused(reason) => leave_out(file, reason),
            Fate::NotNeeded if file.arrival == Arrival::Chosen => {
                leave_out(file, UnusedCompanion::NOT_NEEDED)
            }
            Fate::NotNeeded | Fate::Used => {}
        }
    }
    // The remaining notes name files that only the profile knows, which redaction could not conceal.
    if reading.redact.is_some() {
        return;
    }
    if let Some(matches) = profile.notes.companions.matches() {
        terminal::note(&matches);
    }
    let mut wanted = wanted_files(profile);
    if wanted.len() > MOST_WANTED_NAMED {
        wanted.truncate(MOST_WANTED_NAMED);
        wanted.push("and more".into());
    }
    if !wanted.is_empty() {
        terminal::note(&format!(
            "For more names, add with --executable: {}.",
            wanted.join(", ")
        ));
    }
}
