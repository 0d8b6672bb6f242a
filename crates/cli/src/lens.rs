//! From the command's options to a lens.

use crate::options::{Filtering, Naming, Narrowing, Reading};
use crate::terminal;
use anyhow::{Result, bail, ensure};
use profscope_protocol::{Answer, Grouping, Lens, Pattern, Question, Slice, TableKind, TableQuery};
use profscope_views::Session;

/// People get a function's levels and lines joined. Programs get the functions as the file has them.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    People,
    Programs,
}

/// The options of a command that say how a profile is looked at.
pub struct Wishes<'a> {
    pub reading: &'a Reading,
    pub narrowing: &'a Narrowing,
    pub filtering: Option<&'a Filtering>,
    pub naming: Option<&'a Naming>,
    /// The functions that the command names in other ways.
    pub functions: Vec<&'a str>,
    pub audience: Audience,
}

impl<'a> Wishes<'a> {
    pub fn new(reading: &'a Reading, narrowing: &'a Narrowing, audience: Audience) -> Self {
        Self {
            reading,
            narrowing,
            filtering: None,
            naming: None,
            functions: Vec::new(),
            audience,
        }
    }

    /// The page ignores an option that does not fit the profile; a script must hear of it.
    pub fn lens(&self, session: &mut Session) -> Result<Lens> {
        let filter = self
            .filtering
            .map_or_else(Pattern::default, |filtering| Pattern {
                text: filtering.filter.clone().unwrap_or_default(),
                is_regex: filtering.regex,
                names_only: filtering.names_only,
            });
        let mut lens = Lens {
            event: event(session, self.reading)?,
            slice: slice(session, self.reading)?,
            fold: self.folds(session, &filter.text),
            full_names: self.naming.is_some_and(|naming| naming.full_names),
            filter,
            ..Lens::default()
        };
        for name in &self.narrowing.hide {
            let named = session.named(name);
            ensure!(
                !named.is_empty(),
                "There is no function, file, library or package `{name}` to hide."
            );
            lens.hidden.extend(named);
        }
        if let Some(name) = &self.narrowing.focus {
            lens.focus = Some(session.focus_named(name, lens.fold)?);
        }
        if lens.filter.is_regex
            && let Answer::FilterError(Some(error)) = session.answer(&lens, &Question::FilterError)
        {
            bail!(error);
        }
        if lens.slice != Slice::default()
            && let Some(lacking) = session.lacking_in_baseline(&lens)
        {
            bail!("The baseline has {lacking}, so the same samples cannot be chosen in both runs.");
        }
        Ok(lens)
    }

    fn folds(&self, session: &Session, filter: &str) -> bool {
        let Narrowing {
            hide,
            focus,
            folding,
        } = self.narrowing;
        // Who names `f'2` means that level, and not all of `f`.
        let mut names = hide
            .iter()
            .chain(focus)
            .map(String::as_str)
            .chain([filter])
            .chain(self.functions.clone());
        folding.fold
            || self.audience == Audience::People
                && !folding.no_fold
                && !names.any(|name| session.names_part_of_function(name))
    }
}

pub fn tell_notices(session: &Session, lens: &Lens) {
    for notice in session.notices(lens) {
        terminal::note(&notice);
    }
}

/// From its first row on, in its usual order.
pub fn function_table(grouping: Option<Grouping>, rows: u32) -> TableQuery {
    TableQuery {
        kind: TableKind::Functions {
            grouping,
            within: None,
            extras: Vec::new(),
        },
        sort: None,
        first_row: 0,
        rows,
        find: None,
    }
}

fn event(session: &Session, reading: &Reading) -> Result<Option<String>> {
    if let Some(event) = &reading.event {
        let events: Vec<_> = session
            .summary()
            .events
            .into_iter()
            .map(|event| event.name)
            .collect();
        ensure!(
            events.contains(event),
            "There is no event `{event}`. Choose one of: {}.",
            events.join(", ")
        );
    }
    Ok(reading.event.clone())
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
