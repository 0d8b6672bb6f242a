//! The sentences above the findings: how long the run took, how much of that was idle, and what the figures are of.

use super::wording::time;
use crate::base::numbers::{count, percent};
use crate::figures::clock::Clock;
use crate::figures::scene::Scene;
use crate::files::basis::is_about_time;
use profscope_analysis::default_measure;
use profscope_model::profile::{Meaning, Unit, WaitRecord};
use profscope_protocol::Head;

/// A kind of time in which nothing ran is stated from this share on.
const LEAST_STATED: f64 = 0.05;

/// The clock, if the findings are to speak of it. They are not while allocations or cache misses are shown.
pub(crate) fn clock_of_findings(scene: &Scene) -> Option<Clock> {
    let operand = &scene.projection.operands.after;
    let profile = operand.profile(scene.data);
    let is_usual =
        operand.measure.terms == [(default_measure(profile), 1)] && scene.scale.unit != Unit::Bytes;
    let knows_waits = is_about_time(profile)
        || scene.event().meaning.is_worked_out()
        || profile.timeline.is_none()
        || operand
            .runs(scene.data)
            .iter()
            .all(|&run| profile.wait_record(run) == WaitRecord::IdleSamples);
    let is_wanted = scene.before.is_none()
        && knows_waits
        && (is_usual || scene.event().meaning.is_worked_out());
    is_wanted
        .then(|| Clock::of(scene))?
        .filter(|clock| clock.duration > 0)
}

pub(super) fn head(scene: &Scene, clock: Option<&Clock>) -> Option<Head> {
    let mut sentences = Vec::new();
    let lead = clock.map(|clock| {
        sentences.extend(lulls(clock).into_iter().chain(threads(clock)));
        let of_what = match clock.run_count {
            _ if scene.projection.operands.after.cut.is_some() => " in the chosen time".into(),
            1 => String::new(),
            runs => format!(" in {} runs", count(runs)),
        };
        format!("{} elapsed{of_what}.", time(clock.duration))
    });
    let has_lulls = clock.and_then(lulls).is_some();
    // Short lulls are not worth stating, but the reader would wonder about a total that differs from the duration.
    let total = time(scene.graph.total);
    let of_total = format!("Shares are estimates, of {total} in all.");
    let is_all = clock.is_some_and(|clock| time(clock.duration) == total);
    sentences.extend( match scene.event().meaning { _ if scene.graph.total == 0 => None,
            Meaning::Elapsed if clock.is_none() => None,
Meaning::Elapsed if has_lulls => Some("Shares are estimates of the remaining time."),
            Meaning::Elapsed if is_all => Some("Shares are estimates of that time."),
Meaning::Elapsed => Some(&*of_total),
            Meaning::Busy => Some("Shares are estimates of the time that all threads ran or were held up."),
            Meaning::Waiters => Some("These figures are those of the waiters, added up over all threads. The code that makes them wait may be elsewhere."),
            Meaning::Holders => Some("These figures are those of the holders: the time that others waited goes to the code that held the lock."),
            Meaning::Plain if scene.graph.idle > 0 && has_lulls && clock.is_some_and(|clock| clock.idle > 0) => Some("Shares are of the remaining time."),
            Meaning::Plain | Meaning::Active => None,
        }
        .map(String::from),
    );
    (lead.is_some() || !sentences.is_empty()).then(|| Head {
        lead: lead.unwrap_or_default(),
        rest: sentences.join(" "),
    })
}

fn lulls(clock: &Clock) -> Option<String> {
    let share = |amount: i64| amount as f64 / clock.duration as f64;
    let kinds = [
        (clock.idle, "idle"),
        (clock.unexplained, "without a running thread"),
        (clock.without_cpu, "waiting for a CPU"),
    ];
    let large = kinds
        .into_iter()
        .filter(|&(amount, _)| share(amount) >= LEAST_STATED);
    let clauses: Vec<_> = large
        .map(|(amount, what)| format!("{} ({}) {what}", time(amount), percent(share(amount))))
        .collect();
    (!clauses.is_empty()).then(|| format!("That includes {}.", clauses.join(" and ")))
}

fn threads(clock: &Clock) -> Option<String> {
    let running = clock.threads_running.filter(|&running| running >= 0.005)?;
    let digits = if running < 0.095 { 2 } else { 1 };
    match clock.worker_count {
        1 => None,

        0 => Some(format!("On average {running:.digits$} threads ran.")),
        all => Some(format!(
            "On average {running:.digits$} of {} threads ran.",
            count(all)
        )),
    }
}
