//! From the command's files and options to a session and a lens.

use crate::arguments::{Narrowing, Reading};
use crate::tell;
use anyhow::{Context, Result, bail, ensure};
use profscope_core::input;
use profscope_core::profile::{Profile, can_merge, merge};
use profscope_protocol::{Answer, Lens, Pattern, Question};
use profscope_views::{Session, warning_text};
use std::fs::File;
use std::path::{Path, PathBuf};

/// Reads the files and adds them up.
pub fn profile(files: &[PathBuf], reading: &Reading) -> Result<Profile> {
    let read_executable = |path: &Path| -> Result<_> { Ok(input::read_all(&mut File::open(path)?)?) };
    let executable = reading
        .executable
        .as_ref()
        .map(|path| read_executable(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let mut profiles: Vec<(String, Profile)> = Vec::new();
    for path in files {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        // With --separate-threads, Callgrind leaves an empty file that a wildcard picks up.
        if files.len() > 1 && path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
            tell(&format!("warning: {name} is empty and was left out."));
            continue;
        }
        let read = || -> Result<Profile> {
            let executable = executable.as_deref();
            let read = if is_stdin {
                input::read(std::io::stdin(), executable)
            } else {
                input::read(File::open(path)?, executable)
            };
            let profile = read.map_err(with_advice)?;
            profiles.first().map(|(_, first)| can_merge(first, &profile)).transpose()?;
            Ok(profile)
        };
        let profile = read().with_context(|| name.clone())?;
        for warning in &profile.notes.warnings {
            tell(&format!("warning: {name}: {}", warning_text(warning)));
        }
        if let Some(first) = profile.notes.skipped.first() {
            let count = profile.notes.skipped_lines;
            tell(&format!(
                "note: {name}: skipped {count} line(s) that are no part of the profile, from line {} on.",
                first.first
            ));
        }
        profiles.push((name, profile));
    }
    Ok(merge(profiles)?)
}

fn with_advice(error: profscope_core::Error) -> anyhow::Error {
    match error.kind {
        profscope_core::ErrorKind::NeedsExecutable => anyhow::anyhow!("{error} Name it with --executable FILE."),
        profscope_core::ErrorKind::NeedsGmon => {
            anyhow::anyhow!("{error} Give the gmon.out as the file, and this with --executable.")
        }
        _ => error.into(),
    }
}

/// People get a function's levels and lines joined. Programs get the functions as the file has them.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    People,
    Programs,
}

/// The page ignores an option that does not fit the profile; a script must hear of it.
pub fn lens(
    session: &mut Session,
    reading: &Reading,
    narrowing: Option<&Narrowing>,
    audience: Audience,
) -> Result<Lens> {
    let events: Vec<_> = session.summary().events.into_iter().map(|event| event.name).collect();
    if let Some(event) = reading.event.as_ref().filter(|&event| !events.contains(event)) {
        bail!("There is no event `{event}`. Choose one of: {}.", events.join(", "));
    }
    let mut lens = Lens { event: reading.event.clone(), fold: audience == Audience::People, ..Lens::default() };
    if let Some(narrowing) = narrowing {
        narrow(session, narrowing, &mut lens)?;
    }
    Ok(lens)
}

fn narrow(session: &mut Session, narrowing: &Narrowing, lens: &mut Lens) -> Result<()> {
    let text = narrowing.filter.clone().unwrap_or_default();
    // Who names `f'2` means that level, and not all of `f`.
    let names_part =
        narrowing.hide.iter().chain(&narrowing.focus).chain([&text]).any(|name| session.names_part_of_function(name));
    lens.fold = narrowing.fold || lens.fold && !narrowing.no_fold && !names_part;
    lens.filter = Pattern { text, is_regex: narrowing.regex, names_only: narrowing.names_only };
    lens.full_names = narrowing.full_names;
    for name in &narrowing.hide {
        let named = session.named(name);
        ensure!(!named.is_empty(), "There is no function, file, library or package `{name}` to hide.");
        lens.hidden.extend(named);
    }
    lens.focus = narrowing.focus.as_ref().map(|name| session.focus_named(name, lens.fold)).transpose()?;
    if let Answer::FilterError(Some(error)) = session.answer(lens, &Question::FilterError) {
        bail!(error);
    }
    // A comparison prints these itself.
    if !session.summary().is_comparison {
        session.notices(lens).iter().for_each(|notice| tell(&format!("note: {notice}")));
    }
    Ok(())
}
