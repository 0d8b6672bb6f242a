//! From the command's files and options to a session and a lens.

use crate::arguments::{Narrowing, Reading};
use crate::tell;
use anyhow::{Context, Result, bail, ensure};
use profscope_core::profile::{LeftOut, Merged, Merger, Profile};
use profscope_core::{Error, ErrorKind, input};
use profscope_protocol::{Answer, Lens, Pattern, Question};
use profscope_views::{Session, warning_text};
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};

/// Reads the files and adds them up.
pub fn profile(files: &[PathBuf], reading: &Reading) -> Result<Profile> {
    let read_executable =
        |path: &Path| -> Result<_> { Ok(input::read_all(&mut File::open(path)?)?) };
    let executable = reading
        .executable
        .as_ref()
        .map(|path| read_executable(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let (mut merger, mut told) = (Merger::default(), Vec::new());
    for path in files {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let read = if is_stdin {
            input::read(std::io::stdin(), executable.as_deref())
        } else {
            // A name that is mistyped ends the command, even among several.
            let file = File::open(path).with_context(|| name.clone())?;
            unless_changed(&file, || input::read(&file, executable.as_deref()))
        };
        let read = read.map_err(with_advice);
        if let Ok(profile) = &read {
            tell_notes(&name, profile);
            told.extend(profile.notes.warnings.iter().cloned());
        } else if files.len() == 1 {
            return read.context(name);
        }
        merger.add(name, read);
    }
    let Merged {
        profile, left_out, ..
    } = merger.finish()?;
    for LeftOut { name, error } in left_out {
        tell(&format!("warning: {name} was left out. {error}"));
    }
    for warning in profile
        .notes
        .warnings
        .iter()
        .filter(|warning| !told.contains(warning))
    {
        tell(&format!("warning: {}", warning_text(warning)));
    }
    Ok(profile)
}

/// A profiler that starts again empties its file, and what was read until then would pass for a short run.
fn unless_changed<T>(
    file: &File,
    read: impl FnOnce() -> profscope_core::Result<T>,
) -> profscope_core::Result<T> {
    let state = || {
        file.metadata()
            .ok()
            .filter(Metadata::is_file)
            .map(|file| (file.len(), file.modified().ok()))
    };
    let at_start = state();
    let outcome = read();
    if state() != at_start {
        return Err(Error::new(
            "The file changed while it was read. Wait until the profiler has finished writing it.",
        ));
    }
    outcome
}

fn tell_notes(name: &str, profile: &Profile) {
    for warning in &profile.notes.warnings {
        tell(&format!("warning: {name}: {}", warning_text(warning)));
    }
    if let Some(first) = profile.notes.skipped.first() {
        let (count, line) = (profile.notes.skipped_lines, first.first);
        tell(&format!(
            "note: {name}: skipped {count} line(s) that are no part of the profile, from line {line} on."
        ));
    }
}

fn with_advice(error: Error) -> Error {
    let advice = match error.kind {
        ErrorKind::NeedsExecutable => " Name it with --executable FILE.",
        ErrorKind::NeedsGmon => " Give the gmon.out as the file, and this with --executable.",
        _ => "",
    };
    Error {
        message: error.message + advice,
        ..error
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
    let events: Vec<_> = session
        .summary()
        .events
        .into_iter()
        .map(|event| event.name)
        .collect();
    if let Some(event) = reading
        .event
        .as_ref()
        .filter(|&event| !events.contains(event))
    {
        bail!(
            "There is no event `{event}`. Choose one of: {}.",
            events.join(", ")
        );
    }
    let mut lens = Lens {
        event: reading.event.clone(),
        fold: audience == Audience::People,
        ..Lens::default()
    };
    if let Some(narrowing) = narrowing {
        narrow(session, narrowing, &mut lens)?;
    }
    Ok(lens)
}

fn narrow(session: &mut Session, narrowing: &Narrowing, lens: &mut Lens) -> Result<()> {
    let text = narrowing.filter.clone().unwrap_or_default();
    // Who names `f'2` means that level, and not all of `f`.
    let names_part = narrowing
        .hide
        .iter()
        .chain(&narrowing.focus)
        .chain([&text])
        .any(|name| session.names_part_of_function(name));
    lens.fold = narrowing.fold || lens.fold && !narrowing.no_fold && !names_part;
    lens.filter = Pattern {
        text,
        is_regex: narrowing.regex,
        names_only: narrowing.names_only,
    };
    lens.full_names = narrowing.full_names;
    for name in &narrowing.hide {
        let named = session.named(name);
        ensure!(
            !named.is_empty(),
            "There is no function, file, library or package `{name}` to hide."
        );
        lens.hidden.extend(named);
    }
    lens.focus = narrowing
        .focus
        .as_ref()
        .map(|name| session.focus_named(name, lens.fold))
        .transpose()?;
    if let Answer::FilterError(Some(error)) = session.answer(lens, &Question::FilterError) {
        bail!(error);
    }
    // A comparison prints these itself.
    if !session.summary().is_comparison {
        for notice in session.notices(lens) {
            tell(&format!("note: {notice}"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_file_that_is_emptied_or_grows_while_it_is_read_is_refused() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(b"main;work 5\n").unwrap();
        let read_while = |change: &dyn Fn(&File)| {
            unless_changed(&file, || {
                change(&file);
                Ok(())
            })
        };
        assert_eq!(read_while(&|_| {}), Ok(()));
        for length in [100, 0] {
            assert!(
                read_while(&|file| file.set_len(length).unwrap())
                    .unwrap_err()
                    .message
                    .contains("changed")
            );
        }
    }
}
