//! The runs under a profiler, which give a comparison of two commands its causes.

use crate::options::Reading;
use crate::recording::turns::Contest;
use crate::recording::{Recorded, Recorder, Signals, Streams};
use crate::terminal::progress::Stages;
use crate::{files, terminal};
use anyhow::{Result, ensure};
use profscope_model::profile::{Builder, Event, Format, Profile, Trial, Unit, merge_as_series};

/// The recordings of the earlier command, and those of the later. A turn that a signal has cut short does not count.
pub(super) fn record_in_turns(
    contest: &Contest,
    recorder: &Recorder,
    runs: usize,
    signals: &Signals,
    stages: &Stages,
) -> Result<[Vec<Recorded>; 2]> {
    let (mut sides, discarded) = ([Vec::new(), Vec::new()], tempfile::tempfile()?);
    for run in 0..runs {
        stages.show(
            &format!(
                "Profiling with {}, {} of {runs}",
                recorder.recipe.title,
                run + 1
            ),
            run as f64 / runs as f64,
        );
        for (contender, recordings) in [&contest.before, &contest.after]
            .into_iter()
            .zip(&mut sides)
            .filter(|_| !signals.have_come())
        {
            recordings.push(recorder.record(
                &contender.target,
                Streams::Captured {
                    output: &discarded,
                    errors: &discarded,
                },
                signals,
                &|_| {},
            )?);
        }
        if signals.have_come() {
            sides
                .iter_mut()
                .for_each(|recordings| recordings.truncate(run));
            break;
        }
    }
    Ok(sides)
}

pub(super) fn tell_what_ran(recorder: &Recorder, recordings: &[Vec<Recorded>; 2]) {
    match recordings[0].len() {
        0 => terminal::note("It was interrupted before the profiled runs."),
        1 => terminal::note(&format!(
            "Each command was profiled once, with {}.",
            recorder.recipe.title
        )),
        count => terminal::note(&format!(
            "Each command was profiled {count} times, with {}.",
            recorder.recipe.title
        )),
    }
}

/// The profiles of the earlier and of the later command. The clock's verdict holds without them, so if there is one and they
/// cannot be read, they are left empty.
pub(super) fn profiles(
    recordings: &[Vec<Recorded>; 2],
    trials: [Trial; 2],
    reading: &Reading,
) -> Result<[Profile; 2]> {
    let read = || -> Result<_> {
        Ok([
            side(&recordings[0], &trials[0], reading)?,
            side(&recordings[1], &trials[1], reading)?,
        ])
    };
    let (is_timed, has_recordings) = (trials[0].elapsed.is_some(), !recordings[0].is_empty());
    ensure!(
        is_timed || has_recordings,
        "There is no profile to compare."
    );
    let mut profiles = match has_recordings.then(read) {
        Some(Ok(profiles)) => profiles,
        Some(Err(error)) if is_timed => {
            terminal::warn(&format!("No causes can be given. {error:#}").replace('\n', " "));
            [empty()?, empty()?]
        }
        Some(Err(error)) => return Err(error),
        None => [empty()?, empty()?],
    };
    for (profile, trial) in profiles.iter_mut().zip(trials) {
        profile.notes.trial = Some(trial);
    }
    Ok(profiles)
}

fn side(recordings: &[Recorded], trial: &Trial, reading: &Reading) -> Result<Profile> {
    let read = |(recorded, number): (&Recorded, usize)| {
        // Such a run has not done the work that was timed.
        ensure!(
            recorded.exit_code == 0 || trial.exit_code != 0,
            "A command ended with the exit code {} under {}, but with 0 without it.",
            recorded.exit_code,
            recorded.recipe.title
        );
        recorded.check()?;
        Ok((
            format!("run {number}"),
            files::profile(&recorded.files, &recorded.reading(reading.clone()))?.into_one_run(),
        ))
    };
    let runs = recordings
        .iter()
        .zip(1..)
        .map(read)
        .collect::<Result<Vec<_>>>()?;
    let of_runs = Vec::from_iter(runs.iter().flat_map(|(_, run)| run.notes.warnings.clone()));
    let mut sum = merge_as_series(runs)?;
    // All runs were recorded alike. So if one lacks an event, such as a kind of wait, it has had none.
    sum.notes.warnings.retain(|warning| {
        of_runs
            .iter()
            .any(|of_run| warning.message.ends_with(&of_run.message))
    });
    Ok(sum)
}

/// Carries a trial that has no profile.
fn empty() -> Result<Profile> {
    let mut builder = Builder::new(Format::new("none", "No profile"));
    builder.event(Event::new("samples", "", Unit::Samples));
    Ok(builder.finish()?)
}
