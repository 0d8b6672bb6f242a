//! What a file says about itself, and what reading it revealed.

use super::Builder;
use crate::profile::{FactKey, Notes, WarningKind};

impl Builder {
    /// Adds a fact that code can look up by its key. The key determines the label, and whether the fact is private.
    pub fn keyed_fact(&mut self, key: FactKey, value: &str) {
        self.profile
            .notes
            .fact(Some(key), key.label(), value, key.is_private());
    }

    /// A fact that is only shown.
    pub fn fact(&mut self, label: &str, value: &str) {
        self.profile.notes.fact(None, label, value, false);
    }

    /// A fact that redaction removes: a command line, a process id, a host, a path.
    pub fn private_fact(&mut self, label: &str, value: &str) {
        self.profile.notes.fact(None, label, value, true);
    }

    /// Gives a [`WarningKind::Caution`] about the current line. No warning may hold a name or path from the file.
    pub fn warn(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Caution, self.current_line(), message);
    }

    /// Gives a [`WarningKind::Caution`] about the file as a whole.
    pub fn warn_file(&mut self, message: &str) {
        self.profile.notes.warn(WarningKind::Caution, None, message);
    }

    pub fn warn_about_times(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::AboutTimes, None, message);
    }

    /// Says that measurements are missing or damaged at the current line. This makes a gate fail, so it is not for
    /// anything that a profiler writes when all went well.
    pub fn warn_incomplete(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, self.current_line(), message);
    }

    /// [`Builder::warn_incomplete`] for an earlier line, which only later ones have shown to be damaged.
    pub fn warn_incomplete_at(&mut self, line: u64, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, Some(line), message);
    }

    /// [`Builder::warn_incomplete`] where no one line is at fault.
    pub fn warn_file_incomplete(&mut self, message: &str) {
        self.profile
            .notes
            .warn(WarningKind::Incomplete, None, message);
    }

    /// An export may hold a remark that its profile was incomplete or had cut stacks. If `remark` is one of those, this
    /// repeats the warning and returns `true`.
    pub fn take_remark_of_export(&mut self, remark: &str) -> bool {
        match remark {
            Notes::INCOMPLETE_EXPORT => self.warn_file_incomplete(remark),
            Notes::CUT_STACKS_EXPORT => {
                self.mark_stacks_as_cut();
                self.warn_file(remark);
            }
            _ => return false,
        }
        true
    }

    fn current_line(&self) -> Option<u64> {
        Some(self.line).filter(|&line| line > 0)
    }

    /// Lists the current line as no part of the profile.
    pub fn skip(&mut self, text: &str) {
        self.profile.notes.skip(self.line, text);
    }

    /// [`Builder::skip`] for an earlier line, which only later ones have shown to be no part of the profile.
    pub fn skip_at(&mut self, line: u64, text: &str) {
        self.profile.notes.skip(line, text);
    }

    /// Sorts the skipped lines by line number, for a reader that reports them out of order.
    pub fn sort_skipped(&mut self) {
        self.profile
            .notes
            .skipped
            .sort_by_key(|skipped| skipped.first);
    }

    /// Takes over the notes of a profile that is merged in. Line numbers belong to one file, so only the first file
    /// that has skipped lines gets them listed.
    pub(in crate::profile) fn add_notes(&mut self, more: &Notes) {
        let notes = &mut self.profile.notes;
        for fact in &more.facts {
            notes.fact(fact.key, &fact.label, &fact.value, fact.private);
        }
        for warning in &more.warnings {
            notes.warn(warning.kind, warning.line, &warning.message);
        }
        if notes.skipped.is_empty() {
            notes.skipped.clone_from(&more.skipped);
        }
        notes.skipped_lines += more.skipped_lines;
        notes.companions.absorb(&more.companions);
        notes.how_to_record_waits = notes
            .how_to_record_waits
            .take()
            .or(more.how_to_record_waits.clone());
    }

    /// The sentence is shown only if much of the run is unexplained.
    pub fn tell_how_to_record_waits(&mut self, sentence: &str) {
        self.profile.notes.how_to_record_waits = Some(sentence.into());
    }
}
