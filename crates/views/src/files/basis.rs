//! What can be compared between two files that know the time, and which event a profile opens on.

use super::roles::IDLE;
use profscope_analysis::{Measure, Selection, TimeUse, default_measure};
use profscope_model::profile::*;
use serde::{Deserialize, Serialize};

/// Elapsed time says something new if waits or silences have this share of the run, or if this many threads run at once.
const LEAST_WAITING: f64 = 0.02;
const LEAST_PARALLELISM: f64 = 1.15;
/// Two lengths are equal if they differ by less than this share.
const SAME_LENGTH: f64 = 0.02;
/// In nanoseconds. People record windows of 5, 10 or 30 s, and a recorder overshoots by a little.
const ROUND_LENGTH: i64 = 5_000_000_000;
const ROUND_WITHIN: i64 = 250_000_000;
/// A program that does nothing for this share of its time is paced by something else, as a server is.
const PACED: f64 = 0.25;
/// A machine is busy if other programs use this share of it, or if the samples have short gaps in this share of the run.
const BUSY_LOAD: f64 = 0.25;
const BUSY_GAPS: f64 = 0.1;
/// A busy machine is believed to stretch a run by up to this factor.
const MOST_STRETCH: f64 = 3.0;
/// A file without times states its duration only roughly, so it must differ by this factor to count.
const LEAST_RATIO_OF_STATED: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Basis {
    /// The totals of the events, since the files do not know the time or it says nothing new.
    Costs,
    /// How long each run took.
    WholeRuns,
    /// How busy the program was in the same length of time.
    Windows {
        /// The time that is compared, if the windows differ in length and can be cut to it.
        common: Option<TimeRange>,
        /// The lengths differ, and may have been set by the work.
        is_doubtful: bool,
    },
    /// The profiler's own event, because the longer run shared its machine and no waits explain the difference.
    BusyMachine {
        /// It is so much longer that short waits, which the file does not record, are as likely.
        is_doubtful: bool,
    },
}

/// What one run says about its time. Times are in nanoseconds.
struct RunTime {
    span: TimeRange,
    coverage: Coverage,
    /// The time in which the program did nothing, or that its file does not account for.
    quiet: i64,
    /// The time that waits, pauses and long silences account for.
    waiting: i64,
    is_crowded: bool,
}

impl RunTime {
    fn length(&self) -> f64 {
        self.span.length() as f64
    }

    fn is_round(&self) -> bool {
        let length = self.span.length().saturating_add(ROUND_WITHIN);
        self.coverage != Coverage::Whole
            && length >= ROUND_LENGTH
            && length % ROUND_LENGTH <= 2 * ROUND_WITHIN
    }
}

pub(crate) fn divisions(profile: &Profile) -> &[Division] {
    profile
        .timeline
        .as_ref()
        .map_or(&[], |timeline| &timeline.divisions)
}

fn total_of(profile: &Profile, event: usize, parts: &[usize]) -> i64 {
    Selection::new(profile, parts, &Measure::of_event(profile, event)).total()
}

/// Whether the profile has elapsed time, and the event that its profiler puts first is one of time on a CPU. Someone who
/// records cache misses first wants to see those.
pub(crate) fn is_about_time(profile: &Profile) -> bool {
    let kinds = || profile.timeline.iter().flat_map(|timeline| &timeline.kinds);
    let is_running =
        |event| kinds().any(|kind| kind.state == Some(State::Running) && kind.adds_to(event));
    !divisions(profile).is_empty() && profile.preferred_event.is_none_or(is_running)
}

/// Whether a profile that is shown alone opens on elapsed time. Where one thread runs throughout, that would only be the
/// profiler's own figures, less exactly.
pub(crate) fn opens_on_elapsed(profile: &Profile) -> bool {
    let total = |meaning| {
        profile.event_meaning(meaning).map_or(0, |event| {
            total_of(profile, event, &profile.default_parts())
        }) as f64
    };
    let waiting: f64 = divisions(profile)
        .iter()
        .map(|division| division.waiting as f64)
        .sum();
    let misses_samples = divisions(profile)
        .iter()
        .any(|division| profile.wait_record(division.run) == WaitRecord::LongOnes);
    is_about_time(profile) && {
        let elapsed = total(Meaning::Elapsed);
        elapsed > 0.0
            && (misses_samples
                || waiting >= LEAST_WAITING * elapsed
                || total(Meaning::Busy) >= LEAST_PARALLELISM * elapsed)
    }
}

/// `None` unless every run says how long it was recorded for.
fn run_times(profile: &Profile) -> Option<Vec<RunTime>> {
    let event = default_measure(profile);
    let nanoseconds = |cost: i64| match profile.events[event].unit {
        Unit::Time(unit) => Some(
            (cost as f64 * unit as f64 / 10f64.powi(profile.events[event].decimals.into())) as i64,
        ),
        _ => None,
    };
    let is_idle = |&frame: &FrameId| profile.name(profile.frames[frame.index()].function) == IDLE;
    let roots = (0..)
        .zip(&profile.frames)
        .filter(|(_, frame)| frame.parent.is_none());
    let idle_frames: Vec<_> = roots
        .map(|(number, _)| FrameId(number))
        .filter(is_idle)
        .collect();
    let time_of = |(parts, number): (Vec<usize>, u32)| {
        let run = RunId(number);
        let Some(timeline) = &profile.timeline else {
            let duration = profile.runs[run.index()].duration?;
            let quiet = duration.saturating_sub(nanoseconds(total_of(profile, event, &parts))?);
            return Some(RunTime {
                span: TimeRange {
                    from: 0,
                    to: duration,
                },
                coverage: Coverage::Unknown,
                quiet,
                waiting: 0,
                is_crowded: false,
            });
        };
        let backdrop = timeline.backdrop(run)?;
        let mut time = RunTime {
            span: timeline.span_of(run, &parts),
            coverage: backdrop.coverage,
            quiet: 0,
            waiting: 0,
            is_crowded: false,
        };
        if backdrop.waits == WaitRecord::IdleSamples {
            let idle = Selection::new(profile, &parts, &Measure::of_event(profile, event))
                .cost_of_leaves(&idle_frames);
            time.quiet = nanoseconds(idle)? / parts.len().max(1) as i64;
            return Some(time);
        }
        let division = timeline
            .divisions
            .get(run.index())
            .filter(|_| is_about_time(profile))?;
        let lulls = TimeUse::of([division], &[TimeRange::ALWAYS]);
        (time.quiet, time.waiting) = (
            lulls.in_lulls(),
            division.waiting + lulls.idle + lulls.unexplained,
        );
        time.is_crowded = backdrop.mean_of(&CounterKind::LoadOfOthers) >= Some(BUSY_LOAD)
            || backdrop.waits == WaitRecord::Absent
                && lulls.gaps as f64 >= BUSY_GAPS * time.length();
        Some(time)
    };
    profile
        .parts_by_run()
        .into_iter()
        .zip(0..)
        .map(time_of)
        .collect()
}

fn mean(runs: &[RunTime], figure: impl Fn(&RunTime) -> f64) -> f64 {
    runs.iter().map(figure).sum::<f64>() / runs.len() as f64
}

impl Basis {
    pub fn between(first: &Profile, second: &Profile) -> Self {
        let (Some(of_first), Some(of_second)) = (run_times(first), run_times(second)) else {
            return Self::Costs;
        };
        let profiles = [first, second];
        let [has_times, are_divided] = [
            |profile: &Profile| profile.timeline.is_some(),
            |profile: &Profile| !divisions(profile).is_empty(),
        ]
        .map(|has| profiles.into_iter().all(has));
        let (mut shorter, mut longer) = (&of_first[..], &of_second[..]);
        if mean(shorter, RunTime::length) > mean(longer, RunTime::length) {
            (shorter, longer) = (longer, shorter);
        }
        let all = || shorter.iter().chain(longer);
        let (short, long) = (
            mean(shorter, RunTime::length),
            mean(longer, RunTime::length),
        );
        let are_equal = all().all(|run| {
            run.length() >= (1.0 - SAME_LENGTH) * long
                && run.length() <= (1.0 + SAME_LENGTH) * short
        });
        let are_round = all().all(RunTime::is_round);
        let is_quiet = |share: f64| all().any(|run| run.quiet as f64 >= share * run.length());
        // A server may be started, loaded and stopped under the profiler. Equal runs of any other program differ in less.
        let work = |runs| mean(runs, |run| run.length() - run.quiet as f64);
        let is_paced = are_equal
            && is_quiet(PACED)
            && (all().any(|run| run.coverage != Coverage::Whole)
                || (work(longer) - work(shorter)).abs() >= SAME_LENGTH * long);
        let are_windows = all().any(|run| run.coverage == Coverage::Window);
        if are_windows || are_round || is_paced {
            // Whole runs can last 5 s and 10 s too, and cutting them would hide what became slower.
            let common = all().map(|run| run.span).reduce(TimeRange::intersection);
            let common = common.filter(|common| {
                are_windows && are_round && has_times && !are_equal && common.length() > 0
            });
            return Self::Windows {
                common,
                is_doubtful: !are_equal && common.is_none(),
            };
        }
        if !has_times {
            let waits = long >= LEAST_RATIO_OF_STATED * short && is_quiet(0.5);
            return if waits { Self::WholeRuns } else { Self::Costs };
        }
        if !are_divided {
            let has_idle_samples = |profile: &Profile| divisions(profile).is_empty();
            return if profiles.into_iter().all(has_idle_samples) {
                Self::WholeRuns
            } else {
                Self::Costs
            };
        }
        let more_waiting =
            mean(longer, |run| run.waiting as f64) - mean(shorter, |run| run.waiting as f64);
        if longer.iter().any(|run| run.is_crowded) && more_waiting < (long - short) / 2.0 {
            Self::BusyMachine {
                is_doubtful: long > MOST_STRETCH * short,
            }
        } else if profiles.into_iter().any(opens_on_elapsed)
            || all().any(|run| run.waiting as f64 >= LEAST_WAITING * run.length())
        {
            Self::WholeRuns
        } else {
            Self::Costs
        }
    }

    /// The worked-out event that two profiles are compared in. `None` stands for the profiler's own.
    pub fn event<'a>(self, mut profiles: impl Iterator<Item = &'a Profile>) -> Option<Meaning> {
        match self {
            Self::WholeRuns => Some(Meaning::Elapsed),
            Self::Windows { .. } => profiles
                .any(|profile| {
                    divisions(profile)
                        .iter()
                        .any(|division| division.waiting > 0)
                })
                .then_some(Meaning::Busy),
            Self::Costs | Self::BusyMachine { .. } => None,
        }
    }
}
