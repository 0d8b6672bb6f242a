//! What a comparison says about the clock: what it has compared, and the figure that stands beside that.

use crate::base::numbers::Scale;
use crate::figures::change::Change;
use crate::figures::scene::Scene;
use crate::files::basis::{Basis, divisions};
use crate::selection::operands::{Operand, Operands};
use profscope_analysis::{Measure, TimeUse, Verdict, default_measure};
use profscope_model::profile::Meaning;

/// If elapsed time moved by this share and is not what was compared, the runs are not called the same.
const LEAST_MOVE: f64 = 0.1;
/// The time that the machine took away is mentioned from this share of a run on.
const LEAST_TAKEN: f64 = 0.02;

/// A second figure of both runs. With repeated runs it is that of the median ones.
pub(crate) struct Beside {
    pub event: String,
    title: String,
    pub change: Change,
    pub scale: Scale,
}

/// The median over the runs of each side. `None` if some run lacks the figure.
fn medians(scene: &Scene, figure: impl Fn(&Operand) -> Option<i64>) -> Option<Change> {
    let of_side = |sum: &Operand| {
        let runs = sum.by_run(scene.data);
        let mut figures = runs
            .iter()
            .filter(|run| !run.parts.is_empty())
            .map(&figure)
            .collect::<Option<Vec<_>>>()?;
        figures.sort();
        Some(
            figures
                .get(figures.len().checked_sub(1)? / 2)?
                .midpoint(figures[figures.len() / 2]),
        )
    };
    let Operands { before, after } = scene.projection.operands.map(|_, sum| of_side(sum));
    Some(Change {
        before: Some(before??),
        after: Some(after?),
        ..Change::default()
    })
}

/// How long the runs were recorded for, in nanoseconds, whatever part of them is compared.
pub(crate) fn durations(scene: &Scene) -> Option<Change> {
    scene.data.baseline.as_ref()?;
    medians(scene, |operand| {
        let (profile, run) = (
            operand.profile(scene.data),
            *operand.whole_runs(scene.data)?.first()?,
        );
        match &profile.timeline {
            Some(timeline) => Some(timeline.span_of(run, &operand.parts).length()),
            None => profile.runs[run.index()].duration,
        }
    })
}

fn counts_idle(scene: &Scene) -> bool {
    scene.graphs().any(|graph| scene.counted_idle(graph) != 0)
}

/// What the profiler itself measured, where the comparison is about more than that.
pub(crate) fn beside(scene: &Scene) -> Option<Beside> {
    if scene.data.baseline.is_none()
        || !scene.event().meaning.is_worked_out() && !counts_idle(scene)
    {
        return None;
    }
    let event = &scene.data.profile.events[default_measure(&scene.data.profile)];
    let is_running_time = scene.data.profile.preferred_event.is_some();
    let change = medians(scene, |operand| {
        let profile = operand.profile(scene.data);
        let measure = Measure::of_event(profile, default_measure(profile));
        let selection = operand.selection(scene.data).measured_in(&measure);
        let is_comparable =
            is_running_time && measure.event.matches(event) && measure.event.step() == event.step();
        is_comparable
            .then(|| selection.total() - selection.cost_of_leaves(&operand.idle_frames(scene.data)))
    })?;
    let title = match &*event.long_name {
        "" => &event.name,
        "Time" => "Time running",
        title => title,
    };
    Some(Beside {
        event: event.name.clone(),
        title: title.into(),
        change,
        scale: Scale::new(event, 0),
    })
}

/// What the total of a comparison is called within a sentence.
pub(crate) fn name_of_total(scene: &Scene) -> &'static str {
    match scene.event().meaning {
        Meaning::Busy => "busy time",
        Meaning::Elapsed if scene.basis() == Basis::WholeRuns => "elapsed time",
        // The idle times of several threads add up to more than the clock shows.
        _ if counts_idle(scene)
            && scene
                .data
                .profiles()
                .all(|profile| profile.parts.len() == profile.runs.len()) =>
        {
            "elapsed time"
        }
        _ => "total",
    }
}

fn has_duration_moved(scene: &Scene) -> bool {
    durations(scene)
        .and_then(|change| change.ratio())
        .is_some_and(|ratio| (ratio - 1.0).abs() >= LEAST_MOVE)
}

/// Two runs cannot be called the same if the clock says otherwise and may be right.
pub(crate) fn within_basis(scene: &Scene, verdict: Verdict) -> Verdict {
    match (scene.basis(), verdict) {
        (
            Basis::Windows {
                is_doubtful: true, ..
            },
            _,
        ) => Verdict::Unclear,
        (Basis::BusyMachine { .. }, Verdict::Same) if has_duration_moved(scene) => Verdict::Unclear,
        (Basis::Costs, Verdict::Faster) if hides_longer_run(scene) => Verdict::Unclear,
        _ => verdict,
    }
}

/// A thread's share of the elapsed time leaves out the time in which it is idle, so it can fall while the thread takes longer.
fn hides_longer_run(scene: &Scene) -> bool {
    let is_of_some_threads = scene.event().meaning == Meaning::Elapsed
        && scene
            .projection
            .operands
            .after
            .whole_runs(scene.data)
            .is_none();
    let lengths = || {
        medians(scene, |operand| {
            let run = *operand.runs(scene.data).first()?;
            Some(
                divisions(operand.profile(scene.data))
                    .get(run.index())?
                    .span
                    .length(),
            )
        })?
        .ratio()
    };
    is_of_some_threads && lengths().is_some_and(|ratio| ratio >= 1.0 + LEAST_MOVE)
}

/// The sentences that follow the change of the total, each with a space before it.
pub(crate) fn remarks(scene: &Scene) -> String {
    let clock = Scale::NANOSECONDS;
    let durations = durations(scene);
    let lengths = durations.map_or_else(String::new, |change| change.both(&clock));
    let length = |nanoseconds: Option<i64>| clock.short(nanoseconds.unwrap_or(0) as f64);
    let beside = beside(scene)
        .map(|beside| format!(" {}: {}.", beside.title, beside.change.both(&beside.scale)));
    let of_basis = match scene.basis() {
        Basis::Windows {
            common: Some(common),
            ..
        } => format!(
            " The recordings are windows of different lengths, {lengths}, so {} of each are compared.",
            length(Some(common.length()))
        ),
        Basis::Windows {
            is_doubtful: true, ..
        } => format!(
            " The recordings last {lengths}. If they are whole runs, that is the change. If they are windows of a longer run, compare their shares."
        ),
        Basis::Windows { .. } => format!(
            " Both recordings last {}, so the work within that time is compared, and not the time.",
            length(durations.and_then(|change| change.after))
        ),
        Basis::BusyMachine { is_doubtful: true } => format!(
            " Elapsed time is {lengths}, and the files do not show whether waits or a busy machine made the difference."
        ),
        Basis::BusyMachine { is_doubtful: false } => format!(
            " Elapsed time, {lengths}, is not compared, because a busy machine may have stretched it."
        ),
        Basis::WholeRuns => taken_by_machine(scene).unwrap_or_default(),
        Basis::Costs if scene.event().meaning == Meaning::Elapsed && !scene.lens.shares => {
            " That leaves out idle time, and the time of whatever is not chosen.".into()
        }
        Basis::Costs
            if scene.lens.event.is_none()
                && scene.lens.slice.range.is_none()
                && has_duration_moved(scene) =>
        {
            format!(" Elapsed time: {lengths}.")
        }
        Basis::Costs => String::new(),
    };
    beside.unwrap_or_default() + &of_basis
}

fn taken_by_machine(scene: &Scene) -> Option<String> {
    let is_divided = scene.event().meaning == Meaning::Elapsed
        && scene
            .data
            .profiles()
            .all(|profile| !divisions(profile).is_empty());
    let taken = medians(scene, |operand| {
        let total = is_divided.then(|| operand.selection(scene.data).total())?;
        let duration = TimeUse::of(operand.divisions(scene.data), &operand.ranges()).duration;
        Some((duration - total - operand.time_beyond(scene.data, total)).max(0))
    })?;
    let durations = durations(scene)?;
    let longest = durations.before.max(durations.after)?;
    (taken.before.max(taken.after)? as f64 >= LEAST_TAKEN * longest as f64).then(|| {
        format!(
            " The clock showed {}, which includes {} of waiting for a CPU.",
            durations.both(&Scale::NANOSECONDS),
            taken.both(&Scale::NANOSECONDS)
        )
    })
}
