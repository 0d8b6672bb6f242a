//! Elapsed time: each instant of a run is divided among the threads that hold the run up. `docs/elapsed.md` has the rules.
//!
//! `gather` collects each thread's samples and waits, and `cover` makes stints of them. `roles` decides which stints hold
//! the run up, and `sweep` goes through time and divides it. The profile keeps the result, which `stints` reads back for
//! `holders`, `time_use` and the views.

mod cover;
mod edges;
mod gather;
mod holders;
mod roles;
mod stints;
mod sweep;
mod time_use;

pub use holders::{Deed, Holding, holdings};
pub use stints::{SharedStint, visit_stints};
pub use time_use::TimeUse;

use profscope_model::profile::{Backdrop, DividedRun, Meaning, Profile, Timeline, WaitRecord};

/// Whether [`add_elapsed`] would change the profile. In a sum, every run must allow it.
pub fn can_add_elapsed(profile: &Profile) -> bool {
    let Some(timeline) = &profile.timeline else {
        return false;
    };
    let is_usable = |backdrop: &Backdrop| {
        !matches!(
            backdrop.waits,
            WaitRecord::Unusable | WaitRecord::IdleSamples
        )
    };
    let is_name_taken = profile
        .events
        .iter()
        .any(|event| ["elapsed", "busy"].contains(&&*event.name));
    // Rounded times no longer tell which threads ran together.
    timeline.step.is_none()
        && !is_name_taken
        && profile.event_meaning(Meaning::Elapsed).is_none()
        && timeline
            .backdrops
            .iter()
            .filter(|backdrop| is_usable(backdrop))
            .count()
            == profile.runs.len()
}

/// Adds the events `elapsed` and `busy`, if the profile's times allow it. Its addresses must have their names, since
/// those tell what a thread waits for.
pub fn add_elapsed(profile: &mut Profile) {
    let Some(timeline) = profile
        .timeline
        .as_ref()
        .filter(|_| can_add_elapsed(profile))
    else {
        return;
    };
    let (parts, mut states) = (profile.parts_by_run(), gather::StackStates::new(profile));
    let mut backdrops: Vec<_> = timeline.backdrops.iter().collect();
    backdrops.sort_by_key(|backdrop| backdrop.run);
    let divide = |backdrop: &Backdrop| {
        divide(
            profile,
            timeline,
            backdrop,
            &parts[backdrop.run.index()],
            &mut states,
        )
    };
    let runs = backdrops.into_iter().map(divide).collect();
    profile.add_elapsed(runs);
}

fn divide(
    profile: &Profile,
    timeline: &Timeline,
    backdrop: &Backdrop,
    parts: &[usize],
    states: &mut gather::StackStates,
) -> DividedRun {
    let span = timeline.span_of(backdrop.run, parts);
    let recording = gather::recording(profile, timeline, parts, states);
    let sample_count = recording.running_samples;
    let covered = cover::stints(recording, backdrop, span);
    let mut divided = sweep::divide(
        roles::cast(covered.stints, covered.threads, span),
        backdrop,
        span,
        covered.interval,
    );
    divided.division.sample_count = sample_count;
    divided
}
