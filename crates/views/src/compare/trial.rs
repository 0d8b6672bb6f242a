//! A comparison of two commands that `profscope compare` ran. The clock gives the verdict, and the profiles only explain it.

use super::comparison::Comparison;
use super::turns::Timing;
use crate::base::numbers::{Scale, count, counted, percent, signed};
use crate::figures::change::Change;
use crate::figures::explanation;
use crate::figures::scene::Scene;
use crate::selection::operands::{Operands, Side};
use crate::texts::profile_info::event_title;
use crate::texts::verdict::change_of_total;
use profscope_analysis::Verdict;
use profscope_model::profile::{OutputMatch, Trial};
use profscope_protocol::Slice;
use std::rc::Rc;

/// The profiles explain a change only if their total moved the same way, by at least this part of it. A profiler that counts
/// instructions, for example, cannot see a wait.
const LEAST_SHOWN: f64 = 0.25;

/// `None` unless both sides have one.
pub(crate) fn trials<'a>(scene: &Scene<'a>) -> Option<Operands<&'a Trial>> {
    scene.data.baseline.as_ref()?;
    let of = |side| {
        scene
            .projection
            .operands
            .get(side)
            .profile(scene.data)
            .notes
            .trial
            .as_ref()
    };
    Some(Operands {
        before: Some(of(Side::Before)?),
        after: of(Side::After)?,
    })
}

/// `None` unless the commands were timed, and the lens asks about the time of whole runs.
fn timing(scene: &Scene) -> Option<Timing> {
    let lens = scene.lens;
    let trials = trials(scene)
        .filter(|_| lens.event.is_none() && lens.slice == Slice::default() && !lens.shares)?;
    Timing::of(
        trials.get(Side::Before).elapsed.as_ref()?,
        trials.after.elapsed.as_ref()?,
    )
}

/// Gives the comparison the clock's verdict, if there is one, and takes away causes that do not explain it.
pub(super) fn with_clock(scene: &Scene, of_profiles: Comparison) -> Comparison {
    let Some(timing) = timing(scene) else {
        return of_profiles;
    };
    // A command that fails may not have done its work.
    let is_comparable = trials(scene)
        .is_some_and(|trials| trials.get(Side::Before).exit_code == trials.after.exit_code);
    let verdict = if is_comparable {
        timing.verdict()
    } else {
        Verdict::Unclear
    };
    let shown = of_profiles
        .total
        .change
        .ratio()
        .map(|ratio| (ratio - 1.0) / (timing.after / timing.before - 1.0));
    let explains =
        timing.has_changed() && (explanation::is_partial(scene) || shown >= Some(LEAST_SHOWN));
    Comparison {
        verdict,
        timing: Some(timing),
        explained: if explains {
            of_profiles.explained
        } else {
            Rc::new(None)
        },
        ..of_profiles
    }
}

pub(crate) fn elapsed(timing: &Timing) -> Change {
    Change {
        before: Some(timing.before.round() as i64),
        after: Some(timing.after.round() as i64),
        ..Change::default()
    }
}

pub(super) fn verdict(comparison: &Comparison, timing: &Timing) -> String {
    let change = |ratio: f64| signed(percent(ratio - 1.0), ratio - 1.0);
    let (both, ratio) = (
        elapsed(timing).both(&Scale::NANOSECONDS),
        timing.after / timing.before,
    );
    let by = percent((ratio - 1.0).abs());
    let start = match comparison.verdict {
        Verdict::Slower => format!("Slower. The elapsed time grew by {by}, {both}."),
        Verdict::Faster => format!("Faster. The elapsed time fell by {by}, {both}."),
        Verdict::Same => format!("About the same. The elapsed time is {both}."),
        Verdict::Unclear => format!("Unclear. The elapsed time is {both}."),
    };
    let turns = match timing.outliers {
        0 => counted(timing.turns, "turn"),
        outliers => format!(
            "{}, less {},",
            counted(timing.turns, "turn"),
            counted(outliers, "outlier")
        ),
    };
    let certainty = if timing.has_changed() || timing.high < 10.0 * ratio {
        format!(
            "By {turns} without a profiler, the true change lies between {} and {}, with 99% confidence.",
            change(timing.low),
            change(timing.high)
        )
    } else {
        format!("After {turns} it is not known how much of that is chance.")
    };
    let has_causes = comparison
        .explained()
        .is_some_and(|explained| !explained.explanation.causes.is_empty());
    let end = match comparison.verdict {
        Verdict::Unclear if timing.verdict() == Verdict::Unclear => {
            " More turns, or a quieter machine, would tell more."
        }
        _ if timing.has_changed() && !has_causes => " The profiles do not show why.",
        _ => "",
    };
    format!("{start} {certainty}{end}")
}

/// What the other figures are, which would else pass for the clock's.
pub(super) fn about_profiles(scene: &Scene, comparison: &Comparison) -> Option<String> {
    comparison.timing.filter(|_| scene.functions().len() > 0)?;
    let median = if comparison.run_counts.is_some() {
        "median "
    } else {
        ""
    };
    Some(format!(
        "The functions' figures are from separate, profiled runs, in {}. There the {median}{}.",
        event_title(scene.event()),
        change_of_total(scene, comparison.total.change)
    ))
}

/// Says so if a command did not end with 0.
pub(super) fn failure(scene: &Scene) -> Option<String> {
    let codes = trials(scene)?.map(|_, trial| trial.exit_code);
    match (*codes.get(Side::Before), codes.after) {
        (0, 0) => None,
        (before, after) if before == after => {
            Some(format!("Both commands ended with the exit code {after}."))
        }
        (before, after) => Some(format!(
            "The exit codes differ: {before} before, and {after} after."
        )),
    }
}

/// The sentences about anything that makes a gain doubtful.
pub(super) fn mismatches(scene: &Scene) -> Vec<String> {
    let of_output = trials(scene).and_then(|trials| match trials.after.output {
        OutputMatch::Same { .. } | OutputMatch::Unknown => None,
        OutputMatch::Differs { first_line } => Some(format!(
            "The outputs differ, first in line {}.",
            count(first_line)
        )),
    });
    failure(scene).into_iter().chain(of_output).collect()
}

pub(super) fn about_same_output(scene: &Scene) -> Option<String> {
    match trials(scene)?.after.output {
        OutputMatch::Same { varying_lines: 0 } => Some("Both commands print the same.".into()),
        OutputMatch::Same { varying_lines } => Some(format!(
            "Both commands print the same, but for {} that cannot be compared, because each run differs there.",
            counted(varying_lines, "line")
        )),
        OutputMatch::Unknown => {
            Some("The outputs cannot be compared, because each run differs in every line.".into())
        }
        OutputMatch::Differs { .. } => None,
    }
}
