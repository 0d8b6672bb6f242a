//! What every finished profile satisfies, so that analysis and views can index into it without checking.
//!
//! Like `CheckValid` in Go's pprof, it looks at the structure and not at whether the numbers are plausible. A reader
//! refuses a bad file in its own words, so a [`Flaw`] is a mistake in a reader. The packed records of [`Sites`] are
//! not decoded, which would take about as long as reading them did; only their functions are checked.
//!
//! [`Sites`]: super::Sites

use super::{Evidence, FunctionId, LabelledStack, Labels, Part, PathId, Profile, Rows};
use crate::{Error, limits};

/// A broken invariant. Most variants name an item and its dangling reference: `FrameFunction` is a frame whose function
/// does not exist.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    FunctionName,
    FunctionPath,
    EdgeFunction,
    FrameFunction,
    FramePath,
    FrameBeforeParent,
    PreferredEvent,
    PreferredPart,
    RowFunction,
    RowEdge,
    RowFrame,
    SiteFunction,
    CostEvent,
    UnrecordedEvent,
    StacksWithoutEvidence,
    SumsBesideStacks,
    InclusiveWithoutEvidence,
    EdgeCostsWithoutEvidence,
    Thread,
    Run,
    Sample,
    Label,
    TimeBesideLabels,
}

impl Flaw {
    fn description(self) -> &'static str {
        match self {
            Self::FunctionName => "a function has an unknown name",
            Self::FunctionPath => "a function has an unknown path",
            Self::EdgeFunction => "a call joins an unknown function",
            Self::FrameFunction => "a frame is in an unknown function",
            Self::FramePath => "a frame is in an unknown file",
            Self::FrameBeforeParent => "a frame does not come after its parent",
            Self::PreferredEvent => "the event to show first is unknown",
            Self::PreferredPart => "the part to show first is unknown",
            Self::RowFunction => "a figure belongs to an unknown function",
            Self::RowEdge => "a figure belongs to an unknown call",
            Self::RowFrame => "a cost belongs to an unknown frame",
            Self::SiteFunction => "a line belongs to an unknown function",
            Self::CostEvent => "a cost belongs to an unknown event",
            Self::UnrecordedEvent => "an unknown event is marked as not recorded",
            Self::StacksWithoutEvidence => "it has stacks but does not say so",
            Self::SumsBesideStacks => "it has self costs or calls beside its stacks",
            Self::InclusiveWithoutEvidence => "it states inclusive costs but does not say so",
            Self::EdgeCostsWithoutEvidence => "it has costs of calls but is said to be flat",
            Self::Thread => "a thread or its process is unknown",
            Self::Run => "a part or a process belongs to an unknown run",
            Self::Sample => "a sample has an unknown part, frame or event",
            Self::Label => "a labelled cost has an unknown label or frame",
            Self::TimeBesideLabels => "it has both times and labels, which cannot be combined",
        }
    }
}

impl From<Flaw> for Error {
    fn from(flaw: Flaw) -> Self {
        Self::new(format!(
            "Profscope misread this file: {}. Please report this as a bug.",
            flaw.description()
        ))
    }
}

fn require(holds: bool, otherwise: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Finds the first flaw, in one pass over the tables.
pub(super) fn structure(profile: &Profile) -> Result<(), Flaw> {
    tables(profile)?;
    preferences(profile)?;
    for part in &profile.parts {
        row_ids(profile, part)?;
        events(profile, part)?;
    }
    threads(profile)?;
    runs(profile)?;
    samples(profile)?;
    labels(profile)?;
    evidence(profile)
}

fn threads(profile: &Profile) -> Result<(), Flaw> {
    let mut threads = profile.parts.iter().filter_map(|part| part.thread);
    let mut processes = profile.threads.iter().filter_map(|thread| thread.process);
    require(
        threads.all(|id| id.index() < profile.threads.len())
            && processes.all(|id| id.index() < profile.processes.len()),
        Flaw::Thread,
    )
}

fn runs(profile: &Profile) -> Result<(), Flaw> {
    let of_parts = profile.parts.iter().map(|part| part.run);
    let mut runs = of_parts.chain(profile.processes.iter().map(|process| process.run));
    require(runs.all(|id| id.index() < profile.runs.len()), Flaw::Run)
}

fn samples(profile: &Profile) -> Result<(), Flaw> {
    let Some(timeline) = &profile.timeline else {
        return Ok(());
    };
    let frames = profile.sampled_frames().len();
    for track in &timeline.tracks {
        let has_frames = track.highest_leaf.is_none_or(|leaf| leaf.index() < frames);
        require(has_frames && track.part < profile.parts.len(), Flaw::Sample)?;
    }
    let mut contributions = timeline.kinds.iter().flat_map(|kind| &kind.contributions);
    require(
        contributions.all(|contribution| contribution.event < profile.events.len()),
        Flaw::Sample,
    )?;
    let mut holders = timeline.kinds.iter().filter_map(|kind| kind.holder);
    require(
        holders.all(|id| id.index() < profile.threads.len()),
        Flaw::Thread,
    )?;
    // A timed sample holds no labels, so a range of one label could not be added up.
    require(profile.labels.list.is_empty(), Flaw::TimeBesideLabels)
}

fn labels(profile: &Profile) -> Result<(), Flaw> {
    let Labels { list, sets, stacks } = &profile.labels;
    let is_sound = |stack: &LabelledStack| {
        let has_frame = stack
            .leaf
            .is_none_or(|leaf| leaf.index() < profile.frames.len());
        has_frame && stack.set.index() < sets.len()
    };
    let mut rows = profile.parts.iter().flat_map(|part| part.labelled.ids());
    require(
        sets.iter().flatten().all(|id| id.index() < list.len())
            && stacks.iter().all(is_sound)
            && rows.all(|&id| (id as usize) < stacks.len()),
        Flaw::Label,
    )
}

fn tables(profile: &Profile) -> Result<(), Flaw> {
    let is_function = |id: FunctionId| id.index() < profile.functions.len();
    let is_path = |id: PathId| id.index() < profile.paths.count();
    for function in &profile.functions {
        require(
            function.name.index() < profile.names.count(),
            Flaw::FunctionName,
        )?;
        let paths = [function.file, function.object, function.application];
        require(paths.into_iter().all(is_path), Flaw::FunctionPath)?;
    }
    for edge in &profile.edges {
        require(is_function(edge.caller), Flaw::EdgeFunction)?;
        require(is_function(edge.callee), Flaw::EdgeFunction)?;
    }
    for (index, frame) in profile.frames.iter().enumerate() {
        require(is_function(frame.function), Flaw::FrameFunction)?;
        require(is_path(frame.file), Flaw::FramePath)?;
        let follows_parent = frame.parent.is_none_or(|parent| parent.index() < index);
        require(follows_parent, Flaw::FrameBeforeParent)?;
    }
    Ok(())
}

fn preferences(profile: &Profile) -> Result<(), Flaw> {
    if let Some(event) = profile.preferred_event {
        require(event < profile.events.len(), Flaw::PreferredEvent)?;
    }
    if let Some(part) = profile.preferred_part {
        require(part < profile.parts.len(), Flaw::PreferredPart)?;
    }
    Ok(())
}

fn row_ids(profile: &Profile, part: &Part) -> Result<(), Flaw> {
    let are_below = |rows: &Rows, count: usize| rows.ids().iter().all(|&id| (id as usize) < count);
    let functions = profile.functions.len();
    for rows in [
        &part.self_cost,
        &part.inclusive,
        &part.calls,
        &part.iterations,
    ] {
        require(are_below(rows, functions), Flaw::RowFunction)?;
    }
    require(are_below(&part.edges, profile.edges.len()), Flaw::RowEdge)?;
    require(
        are_below(&part.stacks, profile.frames.len())
            && are_below(&part.stack_calls, profile.frames.len()),
        Flaw::RowFrame,
    )?;
    require(
        part.sites.functions().all(|id| id.index() < functions),
        Flaw::SiteFunction,
    )
}

fn events(profile: &Profile, part: &Part) -> Result<(), Flaw> {
    let count = profile.events.len();
    let has_further_costs = part.self_cost.has_values_from(count)
        || part.stacks.has_values_from(count)
        || part.inclusive.has_values_from(count)
        || part.edges.has_values_from(Part::FIRST_EDGE_COST + count)
        || part.unassigned.iter().skip(count).any(|&cost| cost != 0);
    // A file that names no event at all is at fault itself, and the loader says so.
    require(count == 0 || !has_further_costs, Flaw::CostEvent)?;
    require(
        part.unrecorded.iter().all(|&event| event < count),
        Flaw::UnrecordedEvent,
    )
}

/// Analysis reads only the tables that the evidence names, so a cost in another would be lost or counted twice.
fn evidence(profile: &Profile) -> Result<(), Flaw> {
    let evidence = profile.capabilities.evidence;
    if evidence == Evidence::Stacks {
        let has_self_costs = profile.parts.iter().any(|part| !part.self_cost.is_empty());
        require(
            !has_self_costs && profile.edges.is_empty(),
            Flaw::SumsBesideStacks,
        )?;
    } else {
        let has_no_stacks = profile.frames.is_empty() || profile.awaits_names();
        require(has_no_stacks, Flaw::StacksWithoutEvidence)?;
    }
    if evidence != Evidence::Stated {
        let has_inclusive = profile.parts.iter().any(|part| !part.inclusive.is_empty());
        require(!has_inclusive, Flaw::InclusiveWithoutEvidence)?;
    }
    if evidence == Evidence::Flat {
        let has_edge_costs = profile.edges.iter().any(|edge| edge.has_cost);
        require(!has_edge_costs, Flaw::EdgeCostsWithoutEvidence)?;
    }
    Ok(())
}

/// Fails unless every sum of self costs fits an `i64`, whichever parts and functions it takes.
pub(super) fn sums_fit(profile: &Profile) -> Result<(), Error> {
    for event in 0..profile.events.len() {
        let mut magnitude = 0;
        for part in &profile.parts {
            let unassigned = part.unassigned.get(event).copied().unwrap_or(0);
            magnitude += part.self_cost.magnitude(event);
            magnitude += part.stacks.magnitude(event);
            magnitude += u128::from(unassigned.unsigned_abs());
        }
        if magnitude > i64::MAX as u128 {
            return Err(limits::overflow());
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
