//! What the conversions to other profilers' formats share.

use crate::base::numbers::decimal;
use profscope_analysis::{Accuracy, Measure, Selection};
use profscope_model::profile::{Event, Evidence, Notes, PathId, Profile, Unit};

/// The name for cost that belongs to no function, in a format whose total is the sum of its functions.
pub(super) const UNASSIGNED: &str = "(unassigned)";

/// Sentences about what a conversion estimated or left out, each said once.
#[derive(Default)]
pub(super) struct Remarks(pub Vec<String>);

impl Remarks {
    /// Starts with remarks on what the profile has that none of the other formats can hold.
    pub fn about(selection: Selection) -> Self {
        let (profile, mut remarks) = (selection.profile, Self::default());
        if profile.notes.is_incomplete() {
            remarks.add(Notes::INCOMPLETE_EXPORT);
        }
        if selection
            .chosen_parts()
            .any(|part| !part.unrecorded.is_empty())
        {
            remarks.add("A file that did not record an event counts as 0 in it.");
        }
        if profile.capabilities.evidence == Evidence::Stated {
            remarks.add(
                "The profile's inclusive costs are left out: readers derive them from the calls.",
            );
        }
        if selection
            .chosen_parts()
            .any(|part| !part.iterations.is_empty())
        {
            remarks.add("Loops become functions, without their iterations.");
        }
        if !profile.labels.list.is_empty() {
            remarks.add("Labels are left out.");
        }
        if selection.measure.event.meaning.is_worked_out() {
            remarks.add("Elapsed and busy time are estimates.");
        } else if selection.accuracy_of_stacks() != Accuracy::Exact {
            remarks.add("The stacks of waits are estimates.");
        }
        if profile.capabilities.has_cut_stacks {
            remarks.add(Notes::CUT_STACKS_EXPORT);
        }
        remarks
    }

    pub fn add(&mut self, sentence: &str) {
        if !self.0.iter().any(|said| said == sentence) {
            self.0.push(sentence.into());
        }
    }

    pub fn note(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(" "))
    }
}

/// The events that a conversion holds: those that the file states and, if one of them is chosen, the worked-out ones that
/// follow them.
pub(super) fn converted_events<'a>(selection: Selection<'a>) -> &'a [Event] {
    let events = &selection.profile.events;
    let is_left_out = |event: &Event| {
        event.meaning.is_worked_out() && !selection.measure.event.meaning.is_worked_out()
    };
    &events[..events.iter().position(is_left_out).unwrap_or(events.len())]
}

pub(super) fn all_events(selection: Selection) -> Vec<Measure> {
    let events = 0..converted_events(selection).len();
    events
        .map(|event| Measure::of_event(selection.profile, event))
        .collect()
}

/// The unit's name in JSON exports.
pub(super) fn unit_name(unit: Unit) -> String {
    match unit {
        Unit::Count | Unit::Percent => "count".into(),
        Unit::Samples => "samples".into(),
        Unit::Bytes => "bytes".into(),
        Unit::SECONDS => "s".into(),
        Unit::MILLISECONDS => "ms".into(),
        Unit::MICROSECONDS => "us".into(),
        Unit::NANOSECONDS => "ns".into(),
        Unit::Time(nanoseconds) => format!("{nanoseconds} ns"),
    }
}

/// The size of one stored step, as in `10ns` or `bytes`. `None` for a plain count.
pub(super) fn unit_symbol(unit: Unit) -> Option<String> {
    match unit {
        Unit::Count | Unit::Percent => None,
        unit => Some(unit_name(unit).replace(' ', "")),
    }
}

/// An event's name without the unit that it may end in, as Xdebug's `Time_(10ns)` and pprof's `cpu(ms)` do.
pub(super) fn name_without_unit(event: &Event) -> &str {
    let stem = event
        .name
        .strip_suffix(')')
        .and_then(|open| open.rsplit_once('('))
        .map(|(stem, _)| stem);
    stem.map(|stem| stem.trim_end_matches('_'))
        .filter(|stem| !stem.is_empty())
        .unwrap_or(&event.name)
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
    let name = name.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'),
        " ",
    );
    if name.trim().is_empty() {
        "???".into()
    } else {
        name.trim().into()
    }
}

/// By function: its file. A function without one gets the file of the first of its lines that has one.
pub(super) fn home_files(profile: &Profile) -> Vec<PathId> {
    let mut files: Vec<_> = profile
        .functions
        .iter()
        .map(|function| function.file)
        .collect();
    let mut offer = |function: usize, file| {
        if files[function] == PathId::UNKNOWN {
            files[function] = file;
        }
    };
    for frame in profile.frames.iter() {
        offer(frame.function.index(), frame.file);
    }
    for part in &profile.parts {
        let is_homeless = |id| profile.function(id).file == PathId::UNKNOWN;
        part.sites.visit(is_homeless, |site, _| {
            offer(site.function.index(), site.place.file)
        });
    }
    files
}
