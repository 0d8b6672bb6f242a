//! What a profile is, with the totals of the operand and the samples that are shown. It needs no graph.

use super::companions;
use crate::base::kinds::KindTerms;
use crate::base::memo::Memos;
use crate::base::numbers::{self, Scale};
use crate::figures::lanes::Strip;
use crate::figures::scene::Scene;
use crate::files::catalog::Measures;
use crate::files::data::Data;
use crate::files::threads::part_label;
use crate::selection::operands::{Operand, Operands, Origin, Side};
use crate::selection::wording::slice_text;
use profscope_analysis as analysis;
use profscope_model::names::{self, ParsedName};
use profscope_model::profile::{Event, Meaning, PathId, Profile, Unit, Warning, WarningKind};
use profscope_protocol::{self as protocol, EventChoice, Grouping, PartChoice, ProfileInfo, Slice};

/// Whether names have scopes is judged from a sample of this many names, since the first screen waits for the answer.
const SAMPLED_NAMES: usize = 2000;
/// A longer title would push the total out of the event picker; the short name stands in for it.
const LONGEST_EVENT_LABEL: usize = 42;
const LONGEST_LONG_NAME: usize = 48;

pub(crate) fn event_title(event: &Event) -> String {
    let (name, long_name) = (&event.name, &event.long_name);
    let says_the_same = name.to_lowercase().starts_with(&long_name.to_lowercase())
        || event.meaning == Meaning::Elapsed;
    if long_name.is_empty() {
        name.clone()
    } else if says_the_same {
        long_name.clone()
    } else {
        format!(
            "{} ({name})",
            numbers::clipped(long_name, LONGEST_LONG_NAME)
        )
    }
}

/// What the figures are of, for a text or a picture that is seen without the page: the event, and the chosen samples.
pub(crate) fn subject(scene: &Scene) -> String {
    let (title, operands) = (event_title(scene.event()), &scene.projection.operands);
    if operands.compare_within_profile() {
        let [before, after] = [Side::Before, Side::After].map(|side| scene.operand_name(side));
        return format!("{title}, {after} against {before}");
    }
    // A heap is always shown at one snapshot, which is no choice of the user's unless the lens says so.
    let slice = slice_text(scene.data, operands.of_profile())
        .filter(|_| scene.lens.slice != Slice::default());
    slice.map_or_else(|| title.clone(), |slice| format!("{title}, {slice}"))
}

pub fn warning_text(warning: &Warning) -> String {
    warning.line.map_or_else(
        || warning.message.clone(),
        |line| format!("Line {line}: {}", warning.message),
    )
}

/// The warnings of both files, with those about missing measurements first.
pub(crate) fn warnings(data: &Data, operands: &Operands<Operand>) -> Vec<protocol::Warning> {
    let mut warnings = Vec::new();
    for (side, operand) in operands.iter() {
        let prefix = match side {
            Side::Before if operands.compare_within_profile() => continue,
            _ if data.baseline.is_none() => "",
            Side::Before => "Before: ",
            Side::After => "After: ",
        };
        warnings.extend(operand.profile(data).notes.warnings.iter().map(|warning| {
            protocol::Warning {
                text: format!("{prefix}{}", warning_text(warning)),
                is_incomplete: warning.kind == WarningKind::Incomplete,
                is_about_times: warning.kind == WarningKind::AboutTimes,
            }
        }));
    }
    warnings.sort_by_key(|warning| !warning.is_incomplete);
    warnings
}

/// What the `after` operand costs in one measure, over all of the chosen parts.
struct EventTotal {
    /// The event, as the session's own profile names it.
    event: Event,
    is_derived: bool,
    total: i64,
    /// The total before a range or labels leave samples out. `None` without such a cut.
    uncut_total: Option<i64>,
    /// The number of samples behind the total. A file gives it only for all its parts together.
    samples: Option<u64>,
    /// It is a kind of wait that no file has, or it leaves out waits that no file has much of.
    is_pointless: bool,
}

fn event_totals(data: &Data, operand: &Operand) -> Vec<EventTotal> {
    let event_total = |measures: Measures| {
        let in_run = measures
            .baseline
            .as_ref()
            .filter(|_| operand.origin == Origin::Baseline)
            .unwrap_or(&measures.profile);
        let selection = operand.selection(data).measured_in(in_run);
        let uncut = analysis::Selection {
            excerpt: None,
            ..selection
        };
        EventTotal {
            is_pointless: in_run.event.is_watched_for
                && data.profiles().all(|profile| {
                    let event = profile
                        .events
                        .iter()
                        .position(|event| event.name == in_run.event.name);
                    event
                        .is_none_or(|event| profile.parts.iter().all(|part| part.total(event) == 0))
                })
                || in_run.event.meaning == Meaning::Active && !data.has_idle_threads(),
            total: selection.total(),
            uncut_total: operand.cut.as_ref().map(|_| uncut.total()),
            samples: in_run
                .event
                .samples
                .filter(|_| selection.is_whole() && !in_run.event.meaning.is_worked_out()),
            is_derived: in_run.is_derived || in_run.event.meaning.is_worked_out(),
            event: measures.profile.event,
        }
    };
    data.measures().into_iter().map(event_total).collect()
}

impl EventTotal {
    fn fact(&self) -> (String, String) {
        let samples = self.samples.filter(|_| self.event.unit != Unit::Samples);
        let samples = samples
            .map(|samples| format!(", from {}", numbers::counted(samples as usize, "sample")));
        (
            event_title(&self.event),
            Scale::new(&self.event, 0).exact(self.total) + &samples.unwrap_or_default(),
        )
    }

    fn short_title(&self) -> String {
        let title = Some(event_title(&self.event))
            .filter(|title| title.chars().count() <= LONGEST_EVENT_LABEL);
        title.unwrap_or_else(|| self.event.name.clone())
    }

    fn choice(&self) -> EventChoice {
        let short = |cost: i64| Scale::new(&self.event, 0).short(cost as f64);
        let of_all = self
            .uncut_total
            .map(|total| format!(" of {}", short(total)));
        let label = format!(
            "{} · {}{}",
            self.short_title(),
            short(self.total),
            of_all.unwrap_or_default()
        );
        EventChoice {
            name: self.event.name.clone(),
            label,
            is_derived: self.is_derived,
            has_cost: self.total != 0,
            is_offered: !self.is_pointless,
        }
    }
}

fn facts(data: &Data, operand: &Operand, totals: &[EventTotal]) -> Vec<(String, String)> {
    let profile = operand.profile(data);
    let mut facts = vec![("Format".into(), profile.format_title().into())];
    facts.extend(
        profile
            .notes
            .facts
            .iter()
            .map(|fact| (fact.label.clone(), fact.value.clone())),
    );
    facts.extend(companions::facts(profile));
    let functions = profile.used_function_ids();
    facts.push(("Functions".into(), numbers::count(functions.count())));
    facts.extend(slice_text(data, operand).map(|text| ("Totals are of".into(), text)));
    facts.extend(
        totals
            .iter()
            .filter(|total| !total.is_derived && !total.is_pointless)
            .map(EventTotal::fact),
    );
    facts
}

pub(crate) fn profile_info(
    data: &Data,
    operands: &Operands<Operand>,
    memos: &Memos,
) -> ProfileInfo {
    // Facts and totals describe the `after` operand, which the views show. What can be chosen depends on the session's
    // own profile.
    let (profile, shown) = (&data.profile, operands.after.profile(data));
    let (notes, totals) = (&shown.notes, event_totals(data, &operands.after));
    let other_events = totals
        .iter()
        .filter(|total| totals.len() > 1 && !total.is_pointless)
        .map(|total| (total.event.name.clone(), total.short_title()));
    let rates = analysis::rates(profile)
        .into_iter()
        .map(|rate| (rate.name.into(), rate.name.into()));
    let program = profile
        .command()
        .filter(|_| profile.capabilities.states_program)
        .and_then(|command| command.split_whitespace().next());
    let counts_since_start = profile.events.iter().any(|event| event.counts_since_start);
    let part_choice = |part: usize| PartChoice {
        label: part_label(profile, part),
        lacks_stacks: profile.capabilities.snapshots && profile.parts[part].stacks.is_empty(),
    };
    let lines = |first, last| {
        if first == last {
            format!("{first}")
        } else {
            format!("{first}–{last}")
        }
    };
    let creator = shown.creator().unwrap_or(shown.format_title());
    ProfileInfo {
        format: shown.format_title().into(),
        headline: [Some(creator), shown.command()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · "),
        family: (!counts_since_start).then(|| {
            format!(
                "{} {} {}",
                profile.format.name(),
                profile.events[0].name,
                program.map_or("", names::base_name)
            )
        }),
        names_program: program.is_some(),
        extra_columns: other_events
            .chain(rates)
            .filter(|_| operands.before.is_none())
            .collect(),
        default_event: data.measure(None).profile.event.name,
        events: totals.iter().map(EventTotal::choice).collect(),
        parts: (0..profile.parts.len()).map(part_choice).collect(),
        snapshot: profile
            .capabilities
            .snapshots
            .then(|| profile.default_parts()[0] as u32),
        time: operands.time_of_lanes(data),
        label_count: profile.labels.list.len() as u32,
        lane_count: Strip::new(data, operands, memos).rows(&[]).len() as u32,
        series: None,
        groupings: groupings(data),
        has_graph: data.profiles().any(Profile::records_calls),
        has_lines: data.profiles().any(has_lines),
        has_addresses: data.profiles().any(has_addresses),
        companions: companions::info(data),
        joinable: joinable(data).map(String::from),
        has_long_names: sampled_names(profile).any(|name| is_long(&ParsedName::new(&name))),
        is_comparison: operands.before.is_some(),
        facts: facts(data, &operands.after, &totals),
        warnings: warnings(data, operands),
        skipped: notes
            .skipped
            .iter()
            .map(|stretch| {
                (
                    lines(stretch.first, stretch.last),
                    if stretch.first == stretch.last {
                        stretch.text.clone()
                    } else {
                        "(line numbers)".into()
                    },
                )
            })
            .collect(),
        skipped_lines: notes.skipped_lines.try_into().unwrap_or(u32::MAX),
    }
}

pub(super) fn has_lines(profile: &Profile) -> bool {
    profile.parts.iter().any(|part| part.sites.has_lines)
        || profile.frames.iter().any(|frame| frame.line > 0)
}

fn has_addresses(profile: &Profile) -> bool {
    profile.parts.iter().any(|part| part.sites.has_addresses)
        || !profile.addresses.locations.is_empty()
}

fn sampled_names(profile: &Profile) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    profile
        .function_ids()
        .step_by(profile.functions.len() / SAMPLED_NAMES + 1)
        .map(|id| names::demangled(profile.name(id)))
}

fn is_long(name: &ParsedName) -> bool {
    let has_arguments = name
        .scopes
        .iter()
        .chain([&name.own])
        .any(|segment| !segment.arguments.is_empty());
    has_arguments
        || name.scopes.len() > 1
        || [name.parameters, name.suffix, name.file]
            .iter()
            .any(|part| !part.is_empty())
}

fn joinable(data: &Data) -> Option<&'static str> {
    let baseline_joining = data
        .baseline
        .as_ref()
        .and_then(|baseline| baseline.joining.as_ref());
    data.joining.as_ref().or(baseline_joining)?;
    let has_caller = |name| {
        names::context_pieces(name)
            .skip(1)
            .any(|piece| !names::is_depth(piece))
    };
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
    let has_calls = profile.records_calls() && !KindTerms::of_profile(profile).iterates;
    let offered = [
        (Grouping::Package, data.packages().are_several()),
        (
            Grouping::Object,
            functions().any(|function| function.object != PathId::UNKNOWN),
        ),
        (
            Grouping::File,
            functions().any(|function| function.file != PathId::UNKNOWN),
        ),
        (
            Grouping::Scope,
            sampled_names(profile).any(|name| ParsedName::new(&name).class().is_some()),
        ),
        (Grouping::Cycle, has_calls),
    ];
    offered
        .into_iter()
        .filter(|offer| offer.1)
        .map(|offer| offer.0)
        .collect()
}
