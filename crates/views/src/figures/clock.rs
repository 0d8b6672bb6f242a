//! How long the chosen samples took by the clock, and in how much of that time nothing ran.

use crate::base::numbers::Scale;
use crate::figures::scene::Scene;
use crate::figures::time_split::TimeSplit;
use crate::files::basis::divisions;
use crate::selection::operands::Side;
use profscope_analysis::{Measure, TimeUse, default_measure};
use profscope_model::profile::{CounterKind, Meaning, WaitRecord};

/// The JDK reads the load once a second, which misses a short burst. So a load of fewer CPUs than this is no limit.
const LEAST_LOAD: f64 = 0.25;

/// Times are in nanoseconds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
    /// In a sum, that of all chosen runs together.
    pub duration: i64,
    pub run_count: usize,
    /// The program waits for input.
    pub idle: i64,
    /// No thread runs, and the file does not say why.
    pub unexplained: i64,
    /// Threads could run, but other programs have the CPUs.
    pub without_cpu: i64,
    /// How many threads ran on average, if the file tells, and how many did some of the work. The latter may be 0 for
    /// unknown.
    pub threads_running: Option<f64>,
    pub worker_count: usize,
}

impl Clock {
    /// That of the scene's `after` operand. `None` if its file does not know the time. `scene` must be unfolded.
    pub fn of(scene: &Scene) -> Option<Self> {
        let (data, operand) = (scene.data, &scene.projection.operands.after);
        let (profile, runs, ranges) = (operand.profile(data), operand.runs(data), operand.ranges());
        let mut clock = Self {
            run_count: runs.len(),
            ..Self::default()
        };
        let Some(timeline) = &profile.timeline else {
            clock.duration = operand.stated_duration(data)?;
            clock.threads_running = Some(scene.graph.total as f64 / clock.duration as f64);
            clock.unexplained = scene.graph.idle.max(0);
            return Some(clock);
        };
        let parts_by_run = profile.parts_by_run();
        let spans = runs
            .iter()
            .map(|&run| timeline.span_of(run, &parts_by_run[run.index()]));
        let lengths = spans.flat_map(|span| {
            ranges
                .iter()
                .map(move |&range| span.intersection(range).length())
        });
        clock.duration = lengths.fold(0, i64::saturating_add);
        if divisions(profile).is_empty() {
            // Each of V8's threads has idle samples of its own.
            let measure = Measure::of_event(profile, default_measure(profile));
            let idle = operand
                .selection(data)
                .measured_in(&measure)
                .cost_of_leaves(&operand.idle_frames(data));
            let threads_of_run = (operand.parts.len() / runs.len().max(1)).max(1);
            let idle = Scale::new(&measure.event, 0)
                .nanoseconds(idle as f64)
                .unwrap_or(0.0);
            clock.idle = ((idle / threads_of_run as f64) as i64).min(clock.duration);
            return Some(clock);
        }
        let split = TimeSplit::of(scene, Side::After);
        // The JDK takes a thread that waits for a CPU for one that runs, so the CPUs and its own figure of the load are limits.
        let backdrop = runs.first().and_then(|&run| timeline.backdrop(run));
        let load = backdrop
            .filter(|_| runs.len() == 1 && operand.cut.is_none())
            .and_then(|backdrop| backdrop.mean_of(&CounterKind::CpuLoad));
        let limits = load.filter(|&load| load >= LEAST_LOAD).into_iter().chain(
            backdrop
                .and_then(|backdrop| backdrop.cpu_count)
                .map(f64::from),
        );
        clock.threads_running = Some(limits.fold(
            split.running as f64 / clock.duration.max(1) as f64,
            f64::min,
        ));
        clock.worker_count = split.worker_count;
        let whole = operand.divisions(data);
        if let Some(elapsed) = profile
            .event_meaning(Meaning::Elapsed)
            .filter(|_| !whole.is_empty())
        {
            let lulls = TimeUse::of(whole, &ranges);
            (clock.idle, clock.unexplained) = (lulls.idle, lulls.unexplained + lulls.gaps);
            if runs
                .iter()
                .all(|&run| profile.wait_record(run) == WaitRecord::Every)
            {
                let shared = operand
                    .selection(data)
                    .measured_in(&Measure::of_event(profile, elapsed))
                    .total();
                clock.without_cpu = (clock.duration - lulls.in_lulls() - shared).max(0);
            }
        }
        Some(clock)
    }
}
