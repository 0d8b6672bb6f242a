//! From the command's options to a lens.

use crate::arguments::{Narrowing, Reading};
use crate::tell;
use anyhow::{Result, bail, ensure};
use profscope_protocol::{Answer, Lens, Pattern, Question, Slice};
use profscope_views::Session;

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
        slice: slice(session, reading)?,
        fold: audience == Audience::People,
        ..Lens::default()
    };
    if let Some(narrowing) = narrowing {
        narrow(session, narrowing, &mut lens)?;
    }
    if lens.slice != Slice::default()
        && let Some(lacking) = session.lacking_in_baseline(&lens)
    {
        bail!("The baseline has {lacking}, so the same samples cannot be chosen in both runs.");
    }
    Ok(lens)
}

fn slice(session: &Session, reading: &Reading) -> Result<Slice> {
    let mut slice = Slice {
        range: reading.time,
        ..Slice::default()
    };
    if let Some(range) = slice.range {
        let Some(all) = session.summary().time else {
            bail!(
                "This profile does not say when its samples were taken, so --time cannot be applied."
            );
        };
        ensure!(
            range.from < all.to && all.from < range.to,
            "Nothing was recorded from {range}. This profile lasts from {all}."
        );
    }
    for name in &reading.thread {
        slice
            .parts
            .get_or_insert_default()
            .extend(session.parts_of_thread(name)?);
    }
    for label in &reading.label {
        slice
            .labels
            .chosen
            .push(session.label(&label.key, &label.value)?);
    }
    Ok(slice)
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
