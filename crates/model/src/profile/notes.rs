use super::{CompanionNotes, Trial};
use serde::{Deserialize, Serialize};

const MOST_FACTS: usize = 200;
const MOST_WARNINGS: usize = 100;
const MOST_SKIPPED: usize = 500;
const EXCERPT_CHARS: usize = 160;
const FACT_CHARS: usize = 2000;

/// Identifies the facts that code looks up. Lookups go by this key, so that a label can be reworded freely.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FactKey {
    /// The command line of the program that was measured.
    Command,
    /// The program that wrote the file.
    Creator,
}

impl FactKey {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Command => "Command",
            Self::Creator => "Creator",
        }
    }

    pub(super) fn is_private(self) -> bool {
        match self {
            Self::Command => true,
            Self::Creator => false,
        }
    }
}

/// Something that a file says about its run, ready to be shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// `None` for a fact that is only shown.
    pub key: Option<FactKey>,
    pub label: String,
    pub value: String,
    /// Redaction removes it.
    pub private: bool,
}

impl Fact {
    /// The creator of Cachegrind's files, which name none themselves.
    pub const CACHEGRIND: &str = "Cachegrind";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WarningKind {
    /// Measurements are missing or damaged, so a total may be too low. No gate passes on such a profile.
    Incomplete,
    /// No measurements are missing, but the user should know something about them.
    Caution,
    /// A caution that matters only for the timeline and for ranges of time.
    AboutTimes,
}

/// Something that the user should know before trusting the numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    pub line: Option<u64>,
    /// Holds no names or paths from the file, so that redaction can keep it.
    pub message: String,
}

/// Lines that were not part of the profile. Consecutive lines that hold only a number, as in a pasted gutter of line
/// numbers, make one entry.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub first: u64,
    pub last: u64,
    pub text: String,
}

/// What a file says about itself, and what reading it revealed. Each list is bounded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    pub facts: Vec<Fact>,
    pub warnings: Vec<Warning>,
    pub skipped: Vec<Skipped>,
    pub skipped_lines: u64,
    pub companions: CompanionNotes,
    /// A sentence on how this profiler can record the waits that the file lacks. It holds nothing from the file.
    pub how_to_record_waits: Option<String>,
    pub trial: Option<Trial>,
}

impl Notes {
    /// An export of an incomplete profile holds this sentence, and a reader that finds it warns again.
    pub const INCOMPLETE_EXPORT: &str = "The profile is incomplete, so its costs may be too low.";

    /// Like [`Self::INCOMPLETE_EXPORT`], for a profile whose stacks are cut.
    pub const CUT_STACKS_EXPORT: &str =
        "Some stacks lack their outer frames, so inclusive costs are lower bounds.";

    /// The value of the first fact with this key.
    pub fn value_of(&self, key: FactKey) -> Option<&str> {
        let fact = self.facts.iter().find(|fact| fact.key == Some(key))?;
        Some(&fact.value)
    }

    pub(super) fn fact(&mut self, key: Option<FactKey>, label: &str, value: &str, private: bool) {
        let label = excerpt(label, EXCERPT_CHARS);
        let value = excerpt(value, FACT_CHARS);
        let is_new = || {
            !self
                .facts
                .iter()
                .any(|fact| fact.label == label && fact.value == value)
        };
        if !value.is_empty() && self.facts.len() < MOST_FACTS && is_new() {
            self.facts.push(Fact {
                key,
                label,
                value,
                private,
            });
        }
    }

    pub fn is_incomplete(&self) -> bool {
        self.warnings
            .iter()
            .any(|warning| warning.kind == WarningKind::Incomplete)
    }

    /// Adds a warning, unless its message was given before. The first [`WarningKind::Incomplete`] is added even to a
    /// full list, because it decides whether the profile counts as incomplete.
    pub(super) fn warn(&mut self, kind: WarningKind, line: Option<u64>, message: &str) {
        let is_first_loss = kind == WarningKind::Incomplete && !self.is_incomplete();
        let has_room = self.warnings.len() < MOST_WARNINGS || is_first_loss;
        if has_room
            && !self
                .warnings
                .iter()
                .any(|warning| warning.message == message)
        {
            self.warnings.push(Warning {
                kind,
                line,
                message: message.into(),
            });
        }
    }

    pub(super) fn skip(&mut self, line: u64, text: &str) {
        let text = text.trim();
        if text.is_empty() {
            return;
        }
        self.skipped_lines += 1;
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_full = self.skipped.len() >= MOST_SKIPPED;
        match self.skipped.last_mut() {
            Some(run) if run.last + 2 >= line && is_number(&run.text) && is_number(text) => {
                run.last = line
            }
            _ if is_full => {}
            _ => self.skipped.push(Skipped {
                first: line,
                last: line,
                text: excerpt(text, EXCERPT_CHARS),
            }),
        }
    }
}

pub(super) fn excerpt(text: &str, most_chars: usize) -> String {
    let text = text.trim();
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
