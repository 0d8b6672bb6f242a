//! Which samples the threads and labels that were typed on the command line stand for.

use crate::files::data::Data;
use crate::files::threads::Thread;
use crate::selection::wording::label_text;
use profscope_model::profile::PartKind;
use profscope_model::{Error, Result};

/// The parts of all threads that have this name or id. A name that a thread had only for a while counts only if nothing
/// else fits, since every thread starts with the name of its parent.
pub(crate) fn parts_of_thread(data: &Data, name: &str) -> Result<Vec<u32>> {
    let (profile, threads) = (&data.profile, &data.threads().list);
    let is_meant = |thread: &&Thread| {
        thread.name == name
            || thread.title() == name
            || thread.id.is_some_and(|id| id.to_string() == name)
    };
    let mut parts: Vec<_> = threads
        .iter()
        .filter(is_meant)
        .flat_map(|thread| &thread.parts)
        .copied()
        .collect();
    if parts.is_empty() {
        let is_meant = |&part: &usize| {
            let part = &profile.parts[part];
            let (start, number) = part.label.rsplit_once(' ').unwrap_or_default();
            match part.kind {
                PartKind::NamedThread => start == name,
                PartKind::NumberedThread => number == name,
                _ => false,
            }
        };
        parts.extend((0..profile.parts.len()).filter(is_meant));
    }
    match &parts[..] {
        [] if threads.len() < 2 && profile.threads.is_empty() => Err(Error::new(format!(
            "There is no thread `{name}`: this profile does not tell threads apart."
        ))),
        [] => Err(no_such("thread", name, threads.iter().map(Thread::title))),
        _ => Ok(parts.into_iter().map(|part| part as u32).collect()),
    }
}

/// The id of the label `key=value`. An empty value stands for the samples that lack the key.
pub(crate) fn label(data: &Data, key: &str, value: &str) -> Result<u32> {
    let labels = &data.profile.labels;
    let found = labels
        .list
        .iter()
        .position(|label| label.key == key && label.value == value);
    let typed = format!("{key}={value}");
    let is_listed = |other_key: &str| other_key == key || !labels.has_key(key);
    match found {
        Some(id) => Ok(id as u32),
        None if labels.list.is_empty() => Err(Error::new(format!(
            "There is no label `{typed}`: this profile has no labels."
        ))),
        None => {
            let others = labels
                .list
                .iter()
                .filter(|label| !label.value.is_empty() && is_listed(&label.key));
            Err(no_such("label", &typed, others.map(label_text)))
        }
    }
}

fn no_such(noun: &str, typed: &str, mut candidates: impl Iterator<Item = String>) -> Error {
    const MOST_LISTED: usize = 20;
    let listed: Vec<_> = candidates.by_ref().take(MOST_LISTED).collect();
    let more = match candidates.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    Error::new(format!(
        "There is no {noun} `{typed}`. Choose one of: {}{more}.",
        listed.join(", ")
    ))
}
