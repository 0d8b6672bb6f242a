//! What the conversions to other profilers' formats share.

use super::{Subject, decimal};
use profscope_core::analysis::Measure;
use profscope_core::profile::{Event, PathId, Profile, Unit};

/// The name for cost that belongs to no function, in a format whose total is the sum of its functions.
pub(super) const UNASSIGNED: &str = "(unassigned)";

/// Sentences about what a conversion estimated or left out, each said once.
#[derive(Default)]
pub(super) struct Remarks(pub Vec<&'static str>);

impl Remarks {
    pub fn add(&mut self, sentence: &'static str) {
        if !self.0.contains(&sentence) {
            self.0.push(sentence);
        }
    }

    pub fn note(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(" "))
    }
}

pub(super) fn all_events(profile: &Profile) -> Vec<Measure> {
    (0..profile.events.len()).map(|event| Measure::of_event(profile, event)).collect()
}

pub(super) fn total(subject: &Subject, measure: &Measure) -> i64 {
    subject.parts.iter().fold(0, |sum, &part| measure.total(&subject.profile.parts[part]).saturating_add(sum))
}

/// For a format of whole numbers: the event's name, with the size of one step if that is a fraction.
pub(super) fn name_with_step(event: &Event, remarks: &mut Remarks) -> String {
    if event.decimals == 0 {
        return event.name.clone();
    }
    remarks.add("Costs are whole numbers of the step in the event's name.");
    let unit = match event.unit {
        Unit::SECONDS => "s",
        Unit::MILLISECONDS => "ms",
        _ => "",
    };
    format!("{}_({}{unit})", event.name, decimal(1, event.decimals))
}

/// A name on one line.
pub(super) fn plain(name: &str) -> String {
    let name = name.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ");
    if name.trim().is_empty() { "???".into() } else { name.trim().into() }
}

/// By function: its file or, where only its lines have one, that of the first.
pub(super) fn home_files(profile: &Profile) -> Vec<PathId> {
    let mut files: Vec<_> = profile.functions.iter().map(|function| function.file).collect();
    let mut offer = |function: usize, file| {
        if files[function] == PathId::UNKNOWN {
            files[function] = file;
        }
    };
    profile.frames.iter().for_each(|frame| offer(frame.function.index(), frame.file));
    for part in &profile.parts {
        let is_homeless = |id| profile.function(id).file == PathId::UNKNOWN;
        part.sites.visit(is_homeless, |site, _| offer(site.function.index(), site.place.file));
    }
    files
}
