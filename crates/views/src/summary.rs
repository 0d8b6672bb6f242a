//! What a profile is, whatever the lens.

use crate::data::Data;
use crate::figures::{self, Scale};
use profscope_core::analysis;
use profscope_core::names::{self, ParsedName};
use profscope_core::profile::{Event, Evidence, FunctionKind, PathId, Profile, Unit, Warning};
use profscope_protocol::{EventChoice, Grouping, Summary};

/// Whether names have scopes is judged by this many, since the first screen waits for the answer.
const SAMPLED_NAMES: usize = 2000;
/// A longer title would push the total out of the event picker; the short name stands in for it.
const LONGEST_EVENT_LABEL: usize = 42;

pub(crate) fn event_title(event: &Event) -> String {
    let (name, long_name) = (&event.name, &event.long_name);
    let says_the_same = name.to_lowercase().starts_with(&long_name.to_lowercase());
    match long_name.is_empty() {
        true => name.clone(),
        false if says_the_same => long_name.clone(),
        false => format!("{} ({name})", figures::clipped(long_name, 48)),
    }
}

pub fn warning_text(warning: &Warning) -> String {
    warning.line.map_or_else(|| warning.message.clone(), |line| format!("Line {line}: {}", warning.message))
}

fn fact<'a>(profile: &'a Profile, label: &str) -> Option<&'a str> {
    profile.notes.facts.iter().find(|fact| fact.label == label).map(|fact| &*fact.value)
}

#[inline(never)]
pub(crate) fn summary(data: &Data) -> Summary {
    let (profile, notes) = (&data.profile, &data.profile.notes);
    let parts = profile.default_parts();
    let mut facts = vec![("Format".into(), profile.format.name().into())];
    facts.extend(notes.facts.iter().map(|fact| (fact.label.clone(), fact.value.clone())));
    facts.push(("Functions".into(), figures::count(profile.functions.len())));
    let mut events = Vec::new();
    for (measure, _) in data.measures() {
        let total = parts.iter().map(|&part| measure.total(&profile.parts[part])).fold(0, i64::saturating_add);
        let (event, scale) = (&measure.event, Scale::new(&measure.event, 0));
        let samples = event
            .samples
            .filter(|_| event.unit != Unit::Samples)
            .map(|samples| format!(", from {}", figures::counted(samples as usize, "sample")));
        facts.extend(
            (!measure.is_derived).then(|| (event_title(event), scale.exact(total) + &samples.unwrap_or_default())),
        );
        let title = Some(event_title(event)).filter(|title| title.chars().count() <= LONGEST_EVENT_LABEL);
        let label = format!("{} · {}", title.as_ref().unwrap_or(&event.name), scale.short(total as f64));
        events.push(EventChoice { name: event.name.clone(), label, is_derived: measure.is_derived });
    }
    let other_events = events
        .iter()
        .filter(|_| events.len() > 1)
        .map(|event| (event.name.clone(), event.label.rsplit_once(" · ").map_or("", |label| label.0).into()));
    let rates = analysis::rates(profile).into_iter().map(|rate| (rate.name.into(), rate.name.into()));
    let program = fact(profile, "Command")
        .filter(|_| profile.traits.context_suffixes)
        .and_then(|command| command.split_whitespace().next());
    let label = |(index, part): (usize, &profscope_core::profile::Part)| {
        if part.label.is_empty() { format!("Part {}", index + 1) } else { part.label.clone() }
    };
    let lines = |first, last| if first == last { format!("{first}") } else { format!("{first}–{last}") };
    let creator = fact(profile, "Creator").unwrap_or(profile.format.name());
    Summary {
        format: profile.format.name().into(),
        headline: [Some(creator), fact(profile, "Command")].into_iter().flatten().collect::<Vec<_>>().join(" · "),
        family: format!(
            "{} {} {}",
            profile.format.name(),
            profile.events[0].name,
            program.map_or("", names::base_name)
        ),
        extra_columns: other_events.chain(rates).filter(|_| data.baseline.is_none()).collect(),
        default_event: data.measure(None).0.event.name,
        events,
        parts: profile.parts.iter().enumerate().map(label).collect(),
        snapshot: profile.traits.snapshots.then(|| parts[0] as u32),
        groupings: groupings(data),
        has_graph: profile.traits.evidence != Evidence::Flat,
        has_lines: profile.parts.iter().any(|part| part.sites.has_lines)
            || profile.frames.iter().any(|frame| frame.line > 0),
        has_addresses: profile.parts.iter().any(|part| part.sites.has_addresses),
        foldable: foldable(data).map(String::from),
        has_long_names: sampled_names(profile).any(|name| is_long(&ParsedName::new(&name))),
        is_comparison: data.baseline.is_some(),
        facts,
        warnings: notes.warnings.iter().map(warning_text).collect(),
        skipped: notes
            .skipped
            .iter()
            .map(|run| {
                (
                    lines(run.first, run.last),
                    if run.first == run.last { run.text.clone() } else { "(line numbers)".into() },
                )
            })
            .collect(),
        skipped_lines: notes.skipped_lines.try_into().unwrap_or(u32::MAX),
    }
}

fn sampled_names(profile: &Profile) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    profile
        .function_ids()
        .step_by(profile.functions.len() / SAMPLED_NAMES + 1)
        .map(|id| names::demangled(profile.name(id)))
}

fn is_long(name: &ParsedName) -> bool {
    let has_arguments = name.scopes.iter().chain([&name.own]).any(|segment| !segment.arguments.is_empty());
    has_arguments
        || name.scopes.len() > 1
        || [name.parameters, name.suffix, name.file].iter().any(|part| !part.is_empty())
}

fn foldable(data: &Data) -> Option<&'static str> {
    let baseline_folding = data.baseline.as_ref().and_then(|baseline| baseline.folding.as_ref());
    data.folding.as_ref().or(baseline_folding)?;
    let has_caller = |name| names::context_pieces(name).skip(1).any(|piece| !names::is_depth(piece));
    Some(if data.names_lines() {
        "the lines of each function"
    } else if data.profile.names.iter().any(has_caller) {
        "recursion levels and caller chains"
    } else {
        "recursion levels"
    })
}

fn groupings(data: &Data) -> Vec<Grouping> {
    let profile = &data.profile;
    let functions = || profile.functions.iter();
    let has_calls = profile.traits.evidence != Evidence::Flat
        && functions().all(|function| function.kind == FunctionKind::Function);
    let offered = [
        (Grouping::Package, data.packages().are_several()),
        (Grouping::Object, functions().any(|function| function.object != PathId::UNKNOWN)),
        (Grouping::File, functions().any(|function| function.file != PathId::UNKNOWN)),
        (Grouping::Scope, sampled_names(profile).any(|name| names::scope(&name).is_some())),
        (Grouping::Cycle, has_calls),
    ];
    offered.into_iter().filter(|offer| offer.1).map(|offer| offer.0).collect()
}
