//! From the command's options to a lens.

use crate::options::{Filtering, Naming, Narrowing, Reading};
use crate::terminal;
use anyhow::{Result, anyhow, bail, ensure};
use profscope_model::profile::FunctionId;
use profscope_protocol::{
    Answer, Grouping, Lens, OwnRule, Pattern, Question, Slice, TableKind, TableQuery,
};
use profscope_views::Session;

/// The options of a command that say how a profile is looked at.
pub struct Wishes<'a> {
    pub reading: &'a Reading,
    pub narrowing: &'a Narrowing,
    pub filtering: Option<&'a Filtering>,
    /// Only the commands that print names have these options.
    pub naming: Option<&'a Naming>,
    /// The functions that the command names in other ways.
    pub functions: Vec<&'a str>,
    pub joins_names: bool,
}

impl<'a> Wishes<'a> {
    pub fn new(reading: &'a Reading, narrowing: &'a Narrowing) -> Self {
        Self {
            reading,
            narrowing,
            filtering: None,
            naming: None,
            functions: Vec::new(),
            joins_names: !narrowing.folding.no_fold,
        }
    }

    /// Builds the lens. An option that does not fit the profile is an error here, although the page would ignore it,
    /// because a script must find out.
    pub fn lens(&self, session: &mut Session) -> Result<Lens> {
        let filter = self
            .filtering
            .map_or_else(Pattern::default, |filtering| Pattern {
                text: filtering.filter.clone().unwrap_or_default(),
                is_regex: filtering.regex,
                names_only: filtering.names_only,
            });
        if self.joins_names {
            self.refuse_parts_of_functions(session, &filter.text)?;
        }
        let mut lens = Lens {
            event: event(session, self.reading)?,
            slice: slice(session, self.reading)?,
            joins_names: self.joins_names,
            full_names: self.naming.is_some_and(|naming| naming.full_names),
            unique_names: self.naming.is_some(),
            filter,
            ..Lens::default()
        };
        for name in &self.narrowing.hide {
            let named = Some(session.named(name))
                .filter(|named| !named.is_empty())
                .ok_or_else(|| {
                    anyhow!("There is no function, file, library or package `{name}` to hide.")
                });
            let problem = "A name after --hide fits nothing.";
            lens.hidden.extend(discreet(named, self.reading, problem)?);
        }
        for (names, is_own) in [
            (&self.narrowing.own, true),
            (&self.narrowing.not_own, false),
        ] {
            for name in names {
                let named = Some(session.code_named(name))
                    .filter(|named| !named.is_empty())
                    .ok_or_else(|| {
                        anyhow!("There is no package `{name}`, and no path that contains it.")
                    });
                let named = discreet(
                    named,
                    self.reading,
                    "A name after --own or --not-own fits nothing.",
                )?;
                lens.own_code
                    .rules
                    .extend(named.into_iter().map(|code| OwnRule { code, is_own }));
            }
        }
        if let Some(name) = &self.narrowing.focus {
            let focus = session.focus_named(name, lens.joins_names);
            let problem = "The name after --focus fits no function or package, or several.";
            lens.focus = Some(discreet(focus, self.reading, problem)?);
        }
        if lens.filter.is_regex
            && let Answer::FilterError(Some(error)) = session.answer(&lens, &Question::FilterError)
        {
            let problem = "The filter is no regular expression.";
            return discreet(Err(anyhow!(error)), self.reading, problem);
        }
        if lens.slice != Slice::default()
            && let Some(lacking) = session.lacking_in_baseline(&lens)
        {
            bail!("The baseline has {lacking}, so the same samples cannot be chosen in both runs.");
        }
        Ok(lens)
    }

    /// Refuses a name such as `f'2` while names are joined, because it would silently stand for all of `f`.
    fn refuse_parts_of_functions(&self, session: &Session, filter: &str) -> Result<()> {
        let Narrowing { hide, focus, .. } = self.narrowing;
        let narrowing = hide.iter().chain(focus).map(String::as_str);
        let mut names = narrowing.chain([filter]).chain(self.functions.clone());
        match names.find_map(|name| Some((name, session.whole_function_of(name)?))) {
            Some((part, whole)) => discreet(
                Err(anyhow!(
                    "`{part}` is only a part of `{whole}`, and the parts are joined. Name `{whole}`, or add --no-fold \
                     to keep the parts apart."
                )),
                self.reading,
                "A name is that of a part of a function, which needs --no-fold.",
            ),
            None => Ok(()),
        }
    }
}

/// With `--redact`, replaces an error with `problem`. An error about a name repeats that name and lists others, and
/// standard error ends up in logs.
fn discreet<T>(
    found: Result<T, impl Into<anyhow::Error>>,
    reading: &Reading,
    problem: &str,
) -> Result<T> {
    found.map_err(|error| match reading.redact {
        Some(_) => anyhow!("{problem} Without --redact, this message says more."),
        None => error.into(),
    })
}

pub fn function_named(
    session: &Session,
    lens: &Lens,
    name: &str,
    reading: &Reading,
) -> Result<FunctionId> {
    let problem = "The name of the function fits none, or several.";
    discreet(session.function_named(lens, name), reading, problem)
}

pub fn tell_notices(session: &Session, lens: &Lens, reading: &Reading) {
    for notice in session.notices(lens, reading.redaction()) {
        terminal::note(&notice);
    }
}

/// A query for the first `rows` rows of the function table, in its default order.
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
            .info()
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
        let Some(all) = session.info().time else {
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
        let problem = "A name or id after --thread fits no thread.";
        let parts = discreet(session.parts_of_thread(name), reading, problem)?;
        slice.parts.get_or_insert_default().extend(parts);
    }
    for label in &reading.label {
        let problem = "No sample has one of the labels after --label.";
        let id = discreet(session.label(&label.key, &label.value), reading, problem)?;
        slice.labels.chosen.push(id);
    }
    Ok(slice)
}
